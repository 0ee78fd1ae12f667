//! A pool that depends on the dice, as so many elements of each value.
//!
//! Sources stay whole for as long as they can, so that counting a d1000 does not look at each face.

use std::cell::OnceCell;
use std::rc::Rc;

use smallvec::SmallVec;

use super::Stop;
use super::circuit::{Circuit, WireBounds};
use super::number::Number;
use super::source::SourceId;
use crate::Faces;
use crate::exact::pool::Worth;

/// A running count of more terms than this gets a wire, so that the next need not copy them all.
const MAX_RUNNING_TERMS: usize = 8;

/// So many elements that have one value.
#[derive(Clone)]
pub(in crate::exact) struct Item {
    pub value: Number,
    pub count: Number,
}

/// How many elements of a pool have a known value.
#[derive(Clone)]
pub(in crate::exact) struct SymbolicCount {
    pub value: i64,
    pub count: Number,
    /// How many have that value or a higher one.
    pub(super) running_count: Number,
}

/// What kind of dice the elements are. Only some modifiers ask.
#[derive(Clone, PartialEq)]
pub(in crate::exact) enum DiceKind {
    /// Their faces, if they are dice of one kind.
    Known(Option<Faces>),
    DependsOnDice,
}

#[derive(Clone)]
pub(in crate::exact) struct SymbolicPool {
    /// Every die of these is an element.
    pub(super) sources: SmallVec<[SourceId; 2]>,
    /// The other elements. Two items may have the same value.
    pub(super) items: Rc<[Item]>,
    pub length: Number,
    pub worth: Worth,
    pub kind: DiceKind,
    tallies: OnceCell<Rc<[SymbolicCount]>>,
}

impl Circuit<'_> {
    /// A plain list of all the dice of some `sources`, and of some `items`.
    pub fn pool(
        &mut self,
        sources: &[SourceId],
        mut items: Vec<Item>,
    ) -> Result<SymbolicPool, Stop> {
        items.retain(|item| item.count.certain() != Some(0));
        self.reserve::<Item>(items.len() + sources.len() + 1)?;
        let dice = Number::of(
            sources
                .iter()
                .map(|&source| self.sources[source].size as i64)
                .sum(),
        );
        let length = self.sum(
            items
                .iter()
                .map(|item| (&item.count, 1))
                .chain([(&dice, 1)]),
        )?;
        let sources = sources.into();
        let kind = DiceKind::Known(None);
        Ok(SymbolicPool {
            sources,
            items: items.into(),
            length,
            worth: Worth::default(),
            kind,
            tallies: OnceCell::new(),
        })
    }

    /// A plain list of some `items`, which are no more than the elements of the `whole`.
    pub fn part_of(
        &mut self,
        whole: &SymbolicPool,
        items: Vec<Item>,
    ) -> Result<SymbolicPool, Stop> {
        let mut part = self.pool(&[], items)?;
        part.length = part.length.known_within(WireBounds {
            low: 0,
            high: whole.length.bounds.high,
        });
        Ok(part)
    }

    /// All the elements of the `pool`, those of its sources too.
    pub(super) fn items(&mut self, pool: &SymbolicPool) -> Result<Vec<Item>, Stop> {
        let faces: usize = pool
            .sources
            .iter()
            .map(|&source| self.sources[source].faces.len())
            .sum();
        self.reserve::<Item>(faces + pool.items.len())?;
        let mut items = pool.items.to_vec();
        for &source in &pool.sources {
            for place in 0..self.sources[source].faces.len() {
                let value = Number::of(self.sources[source].faces[place]);
                items.push(Item {
                    value,
                    count: self.count_of(source, place..place + 1)?,
                });
            }
        }
        Ok(items)
    }

    /// One for each value that the `pool` may hold, highest first.
    pub fn tallies(&mut self, pool: &SymbolicPool) -> Result<Rc<[SymbolicCount]>, Stop> {
        if let Some(known) = pool.tallies.get() {
            return Ok(known.clone());
        }
        let mut counts = Vec::new();
        for item in self.items(pool)? {
            self.spread(item, &mut counts)?;
        }
        counts.sort_by_key(|&(value, _)| std::cmp::Reverse(value));
        self.reserve::<SymbolicCount>(counts.len())?;

        let within_pool = WireBounds {
            low: 0,
            high: pool.length.bounds.high,
        };
        let mut tallies = Vec::new();
        let mut running_count = Number::of(0);
        for alike in counts.chunk_by(|(a, _), (b, _)| a == b) {
            let count = self
                .sum(alike.iter().map(|(_, count)| (count, 1)))?
                .known_within(within_pool);
            running_count = self
                .sum([(&running_count, 1), (&count, 1)])?
                .known_within(within_pool);
            if running_count.term_count() > MAX_RUNNING_TERMS + pool.sources.len() {
                running_count = self.shortened(&running_count)?;
            }
            tallies.push(SymbolicCount {
                value: alike[0].0,
                count,
                running_count: running_count.clone(),
            });
        }
        if let (Some(lowest), Some(_)) = (tallies.last_mut(), pool.length.certain()) {
            lowest.running_count = pool.length.clone();
        }
        Ok(pool.tallies.get_or_init(|| tallies.into()).clone())
    }

    /// Adds to `counts` how many elements an item gives of each value that it may have.
    fn spread(
        &mut self,
        Item { value, count }: Item,
        counts: &mut Vec<(i64, Number)>,
    ) -> Result<(), Stop> {
        if let Some(value) = value.certain() {
            counts.push((value, count));
            return Ok(());
        }
        let mut passes = Number::of(0);
        for rung in self.rungs(&value)?.into_iter().rev() {
            let is_there = self
                .minus(&rung.is_reached, &passes)?
                .known_within(WireBounds::BIT);
            self.reserve::<(i64, Number)>(2)?;
            counts.push((rung.value, self.times(&is_there, &count)?));
            passes = rung.is_reached;
        }
        Ok(())
    }

    /// The elements of both pools.
    pub fn join(
        &mut self,
        left: &SymbolicPool,
        right: &SymbolicPool,
    ) -> Result<SymbolicPool, Stop> {
        let sources = [&left.sources[..], &right.sources[..]].concat();
        let mut joined = self.pool(&sources, [&left.items[..], &right.items[..]].concat())?;
        joined.length = self.sum([(&left.length, 1), (&right.length, 1)])?;
        joined.kind = match (&left.kind, &right.kind) {
            (left, right) if left == right => left.clone(),
            (DiceKind::Known(_), DiceKind::Known(_)) => DiceKind::Known(None),
            (DiceKind::DependsOnDice, _) | (_, DiceKind::DependsOnDice) => DiceKind::DependsOnDice,
        };
        let fits = joined.length.bounds.high as u64 <= self.budget.limits.dice;
        if fits && left.worth == right.worth {
            Ok(joined.worth(left.worth))
        } else {
            Err(Stop::Declined)
        }
    }

    /// `then` where the `bit` is 1, and `otherwise` where it is 0.
    pub fn choose_pool(
        &mut self,
        bit: &Number,
        then: &SymbolicPool,
        otherwise: &SymbolicPool,
    ) -> Result<SymbolicPool, Stop> {
        let mut items = Vec::new();
        for (pool, is_chosen) in [(then, bit.clone()), (otherwise, self.not(bit)?)] {
            for Item { value, count } in self.items(pool)? {
                items.push(Item {
                    value,
                    count: self.times(&is_chosen, &count)?,
                });
            }
        }
        let mut chosen = self.pool(&[], items)?;
        chosen.length = self.choose(bit, &then.length, &otherwise.length)?;
        chosen.kind = if then.kind == otherwise.kind {
            then.kind.clone()
        } else {
            DiceKind::DependsOnDice
        };
        if then.worth == otherwise.worth {
            Ok(chosen.worth(then.worth))
        } else {
            Err(Stop::Declined)
        }
    }
}

impl SymbolicPool {
    /// The same elements, with another worth.
    pub fn worth(self, worth: Worth) -> Self {
        Self { worth, ..self }
    }

    /// The same elements, as a plain list.
    pub fn plain(&self) -> Self {
        Self {
            worth: Worth::default(),
            kind: DiceKind::Known(None),
            ..self.clone()
        }
    }

    /// Whether the value of some item depends on the dice.
    pub(super) fn has_unknown_values(&self) -> bool {
        self.items.iter().any(|item| item.value.certain().is_none())
    }
}
