//! A pool of dice, and the ways to read one.

use smallvec::SmallVec;

use super::faces::Faces;
use super::rank::sort;
use super::source::Context;
use crate::problem::{Fallible, Problem};

bitflags::bitflags! {
    /// What has happened to a die.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// It is the wild die, or the wild die changed it.
        const WILD = 1;
        /// `min` raised it.
        const RAISED = 1 << 1;
        /// `max` lowered it.
        const LOWERED = 1 << 2;
        /// It earned another die.
        const EXPLODED = 1 << 3;
        /// Its extra dice were added into it.
        const COMPOUNDED = 1 << 4;
        /// Its extra dice count 1 less.
        const PENETRATED = 1 << 5;
        /// `r` replaced it.
        const REROLLED = 1 << 6;
        /// `ro` replaced it.
        const REROLLED_ONCE = 1 << 7;
        /// `rr` replaced it.
        const REROLLED_ABOVE = 1 << 8;
        /// `u` replaced it.
        const UNIQUE = 1 << 9;
        /// `uo` replaced it.
        const UNIQUE_ONCE = 1 << 10;
        /// It is the copy that `a` made.
        const AGAIN = 1 << 11;
        /// It does not count.
        const DROPPED = 1 << 12;
        /// It met the target.
        const SUCCESS = 1 << 13;
        /// It met the failure's compare point.
        const FAILURE = 1 << 14;
        /// `cs` marked it.
        const CRITICAL_SUCCESS = 1 << 15;
        /// `cf` marked it.
        const CRITICAL_FAILURE = 1 << 16;
        /// It is worth its success or failure, not its value.
        const SCORED = 1 << 17;
        /// Its worth counts against the total.
        const SUBTRACTED = 1 << 18;
        /// Its `place` is in the history of a replay.
        const REPLAYED = 1 << 19;
        /// It is worth minus its value.
        const NEGATED = 1 << 20;
    }
}

/// One element of a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Die {
    /// The value shown.
    pub value: i64,
    /// What has happened to it.
    pub flags: Flags,
    /// In a list, the place where the element was written. See also [`draw`](Self::draw).
    pub place: u32,
}

impl Die {
    /// A die to which nothing has happened.
    pub fn new(value: i64) -> Self {
        Self {
            value,
            flags: Flags::empty(),
            place: 0,
        }
    }

    /// In a [`Replay`](crate::Replay), which of its history is the face that this die stands on.
    #[inline]
    pub fn draw(&self) -> Option<u32> {
        self.flags.contains(Flags::REPLAYED).then_some(self.place)
    }

    /// Whether the die still counts.
    #[inline]
    pub fn is_kept(&self) -> bool {
        !self.flags.contains(Flags::DROPPED)
    }

    #[inline]
    fn worth(&self) -> i128 {
        let has = |flag| i128::from(self.flags.contains(flag));
        let worth = if self.flags.contains(Flags::SCORED) {
            has(Flags::SUCCESS) - has(Flags::FAILURE)
        } else if self.flags.contains(Flags::NEGATED) {
            -i128::from(self.value)
        } else {
            self.value.into()
        };
        if !self.is_kept() {
            0
        } else if self.flags.contains(Flags::SUBTRACTED) {
            -worth
        } else {
            worth
        }
    }
}

/// The sum of what the kept dice are worth.
#[inline]
pub fn total(dice: &[Die]) -> Fallible<i64> {
    let mut sum = 0;
    let mut flags = Flags::empty();
    for die in dice {
        // Multiplying takes no branch on which dice were dropped.
        sum += i128::from(die.value * i64::from(die.is_kept()));
        flags |= die.flags;
    }
    if flags.intersects(Flags::SCORED | Flags::SUBTRACTED | Flags::NEGATED) {
        sum = dice.iter().map(Die::worth).sum();
    }
    i64::try_from(sum).map_err(|_| Problem::overflow())
}

pub(crate) type Dice = Vec<Die>;

/// Ordinary pools have no more dice than this.
const USUAL_ROOM: usize = 64;

pub(crate) type Values = SmallVec<[i64; 64]>;

/// The dice that have not been dropped.
#[inline]
pub(super) fn kept_mut(dice: &mut [Die]) -> impl Iterator<Item = &mut Die> {
    dice.iter_mut().filter(|die| die.is_kept())
}

/// The dice of a term, or a list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pool {
    pub dice: Dice,
    /// The faces of every die, if they are of one kind.
    pub faces: Option<Faces>,
}

impl Pool {
    /// An empty pool that ordinary rolls will not outgrow.
    pub fn with_usual_room() -> Self {
        Self {
            dice: Dice::with_capacity(USUAL_ROOM),
            faces: None,
        }
    }

    /// Replaces the pool with `count` fresh dice.
    #[inline(always)]
    pub fn roll(&mut self, count: u64, faces: &Faces, context: &mut Context) -> Fallible<()> {
        context.allowance.spend_dice(count)?;
        self.faces = Some(faces.clone());
        if count as usize > self.dice.capacity() {
            self.dice = Dice::with_capacity(count as usize + count as usize / 8);
        }
        // Dice left from an earlier roll are written over.
        self.dice.resize(count as usize, Die::new(0));
        context.draw_base_dice(faces, &mut self.dice)
    }

    /// Replaces the pool with a list of numbers.
    #[inline]
    pub fn list(&mut self, values: impl IntoIterator<Item = i64>) {
        self.faces = None;
        self.dice.clear();
        for (place, value) in (0..).zip(values) {
            self.dice.push(Die {
                place,
                ..Die::new(value)
            });
        }
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.faces.clone_from(&other.faces);
        self.dice.clear();
        self.dice.extend_from_slice(&other.dice);
    }

    /// Becomes the `other` pool, which is left with junk.
    #[inline]
    pub fn take_from(&mut self, other: &mut Self) {
        // Unused room must not pass from pool to pool, or each would end up with as much as the largest.
        if other.dice.capacity() <= 4 * other.dice.len().max(USUAL_ROOM) {
            std::mem::swap(self, other);
        } else {
            self.release();
            self.copy_from(other);
        }
    }

    /// Makes the pool the list of its kept values.
    pub fn make_plain(&mut self) {
        self.faces = None;
        let dice = &mut self.dice[..];
        let mut kept = 0;
        // Which dice were dropped is random, so each is written, and the next one takes the place of a dropped one.
        for index in 0..dice.len() {
            let die = dice[index];
            dice[kept] = Die::new(die.value);
            kept += usize::from(die.is_kept());
        }
        self.dice.truncate(kept);
    }

    #[inline]
    pub(super) fn has_dropped(&self) -> bool {
        let flags = self.dice.iter().fold(0, |all, die| all | die.flags.bits());
        flags & Flags::DROPPED.bits() != 0
    }

    #[inline]
    pub(super) fn remove_dropped(&mut self) {
        if self.has_dropped() {
            self.dice.retain(|die| die.is_kept());
        }
    }

    /// The kept values, in room that seldom needs allocating.
    #[inline(always)]
    pub(crate) fn values(&self) -> Values {
        let mut values = Values::new();
        values.extend(self.kept());
        values
    }

    /// Gives back the memory of an unusually large pool that is no longer needed.
    #[inline]
    pub fn release(&mut self) {
        const MAX_KEPT: usize = 1 << 18;
        if self.dice.capacity() > MAX_KEPT {
            self.dice = Dice::new();
        }
    }

    pub fn kept(&self) -> impl Iterator<Item = i64> {
        self.dice
            .iter()
            .filter(|die| die.is_kept())
            .map(|die| die.value)
    }

    pub fn join(&mut self, other: &Pool) {
        self.dice.extend_from_slice(&other.dice);
        if self.faces != other.faces {
            self.faces = None;
        }
    }

    /// The `rank`-th highest value, or 0 if there is none.
    pub fn nth(&self, rank: i64) -> i64 {
        // The best two are asked for most, and can be found in one pass with no branch.
        if let 1 | 2 = rank {
            let mut best = [i64::MIN; 2];
            let mut len = 0;
            for value in self.kept() {
                best = [best[0].max(value), best[1].max(best[0].min(value))];
                len += 1;
            }
            return if rank <= len {
                best[rank as usize - 1]
            } else {
                0
            };
        }
        let mut values = self.values();
        match usize::try_from(rank) {
            Ok(rank) if (1..=values.len()).contains(&rank) => {
                *values.select_nth_unstable_by(rank - 1, |a, b| b.cmp(a)).1
            }
            _ => 0,
        }
    }

    /// The most frequent value: the higher on a tie, and 0 for no dice.
    pub fn commonest(&self) -> i64 {
        let mut values = self.values();
        sort(&mut values);
        let mut commonest = (0, 0);
        let mut copies = 0;
        let mut previous = 0;
        for &value in &values {
            copies = 1 + copies * usize::from(value == previous);
            commonest =
                std::hint::select_unpredictable(copies >= commonest.0, (copies, value), commonest);
            previous = value;
        }
        commonest.1
    }
}
