//! What a traced roll writes down: a flat list of dice, and which result each belongs to.

use std::ops::Range;

use smallvec::SmallVec;

use crate::rules::pool::Dice;
use crate::{Die, ErrorKind, Fallible, Flags, Limits, Problem, Site};

/// An entry with one of these flags is no die. It is an input of the roll, or a value of the row that it ended with,
/// or else closes the note that its `place` names.
const INPUT: Flags = Flags::from_bits_retain(1 << 27);
const ROW: Flags = Flags::from_bits_retain(1 << 28);
const RUNS: Flags = Flags::from_bits_retain(1 << 29);
const NUMBER: Flags = Flags::from_bits_retain(1 << 30);
const POOL: Flags = Flags::from_bits_retain(1 << 31);
/// More entries than this are moved and not copied.
const MAX_COPIED: usize = 4_096;

/// The results of a roll, in the order in which they became known.
///
/// Dice and notes share one list, so that a copy is one allocation, or none for a few dice.
#[derive(Clone, Debug)]
pub struct TraceLog(SmallVec<[Die; 6]>);

/// A record in the making. Its memory serves from roll to roll.
#[derive(Debug, Default)]
pub struct Recorder {
    entries: Vec<Die>,
    /// Room that is spoken for by the text of `repeat` rounds.
    reserved: u64,
    /// How many entries say how often a block ran. The text of their rounds has paid for them.
    blocks: u64,
}

/// A result in a [`Recorder`].
#[derive(Clone, Debug)]
pub enum Noted {
    /// A number.
    Number(i64),
    /// A pool, as a range of its recorder's entries.
    Pool(Range<u32>),
    /// How often a block is about to run: the rounds of a `repeat`, the elements of a `for`, or 1 or 0 after a test.
    Runs(u64),
}

impl TraceLog {
    /// What the ranges of [`Noted::Pool`] index.
    pub fn entries(&self) -> &[Die] {
        &self.0
    }

    /// The row of the result, which is empty unless that is a record.
    pub fn row(&self) -> Vec<i64> {
        self.values_flagged(ROW)
    }

    /// What a [`Replay`](crate::Replay) of the roll needs.
    pub fn inputs(&self) -> Vec<i64> {
        self.values_flagged(INPUT)
    }

    fn values_flagged(&self, flags: Flags) -> Vec<i64> {
        self.0
            .iter()
            .filter(|entry| entry.flags == flags)
            .map(|entry| entry.value)
            .collect()
    }

    /// Each result with the name that it was noted under.
    pub fn notes(&self) -> impl Iterator<Item = (u32, Noted)> {
        let mut start = 0;
        (0..)
            .zip(&self.0)
            .filter(|(_, entry)| entry.flags.intersects(RUNS | NUMBER | POOL))
            .map(move |(at, entry)| {
                let dice = std::mem::replace(&mut start, at + 1)..at;
                let noted = match entry.flags {
                    NUMBER => Noted::Number(entry.value),
                    RUNS => Noted::Runs(entry.value as u64),
                    _ => Noted::Pool(dice),
                };
                (entry.place, noted)
            })
    }
}

impl Recorder {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.reserved = 0;
        self.blocks = 0;
    }

    /// The record of the last roll, with the words or faces that decided it. An ordinary one is copied, so that the
    /// memory serves again.
    #[inline(always)]
    pub fn finish(&mut self, inputs: &[i64]) -> TraceLog {
        let input = |&value: &i64| Die {
            value,
            flags: INPUT,
            place: 0,
        };
        if let ([only], len @ ..=5) = (inputs, self.entries.len()) {
            let entry = |at| self.entries.get(at).copied().unwrap_or(input(only));
            return TraceLog(SmallVec::from_buf_and_len(
                std::array::from_fn(entry),
                len + 1,
            ));
        }
        self.entries.extend(inputs.iter().map(input));
        TraceLog(match self.entries.len() {
            ..=MAX_COPIED => SmallVec::from_slice(&self.entries),
            _ => SmallVec::from_vec(std::mem::take(&mut self.entries)),
        })
    }

    #[inline]
    pub(super) fn number(&mut self, site: Site, value: i64, limits: &Limits) -> Fallible<()> {
        self.write(site, &[], value, NUMBER, limits)
    }

    pub(super) fn row(&mut self, row: &[i64]) {
        self.entries.extend(row.iter().map(|&value| Die {
            value,
            flags: ROW,
            place: 0,
        }));
    }

    #[inline]
    pub(super) fn runs(&mut self, site: Site, runs: u64) {
        if let Some(place) = site.note {
            self.entries.push(Die {
                value: runs as i64,
                flags: RUNS,
                place,
            });
            self.blocks += 1;
        }
    }

    #[inline(always)]
    pub(super) fn pool(&mut self, site: Site, dice: &[Die], limits: &Limits) -> Fallible<()> {
        self.write(site, dice, 0, POOL, limits)
    }

    /// Where to push the dice of a pool one by one. A call of `pool` with no more dice then closes it.
    #[inline(always)]
    pub(super) fn open_pool(&mut self) -> &mut Vec<Die> {
        &mut self.entries
    }

    /// Notes a pool that is no longer needed. A large one gives up its memory, since a copy would
    /// push it out of the cache.
    #[inline(always)]
    pub(super) fn spent_pool(
        &mut self,
        site: Site,
        dice: &mut Dice,
        limits: &Limits,
    ) -> Fallible<()> {
        if dice.len() > MAX_COPIED && self.entries.is_empty() && site.note.is_some() {
            self.entries = std::mem::take(dice);
        }
        self.pool(site, dice, limits)
    }

    #[inline(always)]
    fn write(
        &mut self,
        site: Site,
        dice: &[Die],
        value: i64,
        flags: Flags,
        limits: &Limits,
    ) -> Fallible<()> {
        let Some(place) = site.note else {
            return Ok(());
        };
        self.check_room(dice.len() as u64 + 1, site, limits)?;
        // Growing once spares a large pool a second copy for its last entry.
        self.entries.reserve(dice.len() + 1);
        self.entries.extend_from_slice(dice);
        self.entries.push(Die {
            value,
            flags,
            place,
        });
        Ok(())
    }

    /// Each round repeats the text of its body, which grows with what the rounds `cost`.
    pub(super) fn reserve_text(
        &mut self,
        site: Site,
        rounds: u64,
        cost: u64,
        limits: &Limits,
    ) -> Fallible<()> {
        let room = rounds.saturating_mul(cost / 2);
        self.check_room(room, site, limits)?;
        self.reserved += room;
        Ok(())
    }

    #[inline]
    fn check_room(&self, wanted: u64, site: Site, limits: &Limits) -> Fallible<()> {
        let most = limits.dice.saturating_mul(4).saturating_add(1 << 16);
        if wanted
            .saturating_add(self.reserved)
            .saturating_add(self.entries.len() as u64 - self.blocks)
            > most
        {
            return Err(too_long(most).at(site.span));
        }
        Ok(())
    }
}

#[cold]
fn too_long(most: u64) -> Problem {
    Problem::new(
        ErrorKind::Limit,
        format!(
            "the trace of this roll would pass the limit of {most} entries, which follows from the dice limit; the total alone can still be rolled"
        ),
    )
}
