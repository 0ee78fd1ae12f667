//! What one pool keeps: its total, or else a list of every multiset that it can be.
//!
//! Take `4d6kh3`, and ask how many dice show 6, then how many of the rest show 5, and so on down. That places
//! the dice in sorted order, so each die's rank is known as it is placed, and with it whether the die is kept.
//! Once three are placed the fourth cannot matter, and that path is finished.
//!
//! It is right for the same reason as the [walk](crate::exact::walk), which reads pools in any way. Here the state is
//! known beforehand: how many dice of each group are placed. So this needs no circuit, can start from either end,
//! and can carry any [`Accumulator`] of what was kept.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::grouped::{Worth, overlap};
use super::{GroupedPool, MultisetMixture, ValueCount};
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::dist::{CountChances, Dist, Mixture};
use crate::{Binary, Fallible};

/// So many kept dice that show one value.
#[derive(Clone, Copy)]
pub(super) struct KeptDice {
    pub value: i64,
    pub count: u64,
    pub worth: Worth,
}

/// What is worked out about the kept dice, over all the paths that reach one state. Its chances
/// add up to the chance of that state.
pub(super) trait Accumulator<'b, C>: Sized {
    /// The same, once no more paths are added to it.
    type Closed;

    /// One that no path has reached.
    fn empty(budget: &'b Budget) -> Self;
    /// Where it starts: certainly no dice.
    fn start(budget: &'b Budget) -> Fallible<Self::Closed>;
    /// Adds the paths `so_far`, each going on with `chance` to keep `dice`.
    fn add_paths(&mut self, so_far: &Self::Closed, dice: KeptDice, chance: &C) -> Fallible<()>;
    fn close(self) -> Fallible<Self::Closed>;
}

/// How many dice of each group have been placed.
type Placed = SmallVec<[u64; 4]>;

/// The pool must keep at least one die.
pub(super) fn accumulate<'b, C: Chance, A: Accumulator<'b, C>>(
    pool: &GroupedPool<'b, C>,
    budget: &'b Budget,
) -> Fallible<A> {
    // Start from the end that gets past the kept dice sooner, and count ranks from that end.
    let size = pool.size();
    let from_top = size - pool.kept.start <= pool.kept.end;
    let kept = if from_top {
        size - pool.kept.end..size - pool.kept.start
    } else {
        pool.kept.clone()
    };

    let face_count: usize = pool.groups.iter().map(|group| group.die.size()).sum();
    budget.charge(face_count, price::ALLOCATION)?;
    let _faces_memory = budget.reserve(face_count, 2 * size_of::<GroupFace<C>>())?;

    let mut states: Vec<(Placed, A::Closed)> =
        vec![(smallvec![0; pool.groups.len()], A::start(budget)?)];
    let mut finished = A::empty(budget);
    let mut showing = CountChances::default();
    for face in faces_in_order(pool, from_top) {
        let group = &pool.groups[face.group];
        let mut next_states = BTreeMap::<Placed, A>::new();
        let mut next_memory = Reservation::empty(budget);
        for (placed, so_far) in &states {
            // The dice that show this face take the next ranks.
            let rank: u64 = placed.iter().sum();
            let kept_up_to = |end| KeptDice {
                value: face.value,
                count: overlap(&(rank..end), &kept),
                worth: group.worth,
            };

            showing.set_binomial(
                group.count - placed[face.group],
                &face.chance,
                &face.chance_to_come,
                budget,
            )?;
            // All counts that fill the last kept rank keep the same dice, so they finish as one.
            let mut finishing_chance = C::ZERO;
            for (shown, chance) in showing.outcomes() {
                if rank + shown >= kept.end {
                    finishing_chance.add(&chance);
                    continue;
                }
                budget.charge(
                    price::ALLOCATION + price::OPERATION * placed.len() as u64,
                    1,
                )?;
                let mut now_placed = placed.clone();
                now_placed[face.group] += shown;
                let known_states = next_states.len();
                let state = next_states
                    .entry(now_placed)
                    .or_insert_with(|| A::empty(budget));
                state.add_paths(so_far, kept_up_to(rank + shown), &chance)?;
                let state_bytes = 4 * size_of::<A>() + 2 * size_of_val(placed.as_slice());
                next_memory.grow(next_states.len() - known_states, state_bytes)?;
            }
            if finishing_chance.is_possible() {
                finished.add_paths(so_far, kept_up_to(kept.end), &finishing_chance)?;
            }
        }
        states = next_states
            .into_iter()
            .map(|(placed, state)| Ok((placed, state.close()?)))
            .collect::<Fallible<_>>()?;
    }
    Ok(finished)
}

/// A value of one group's die.
struct GroupFace<C> {
    value: i64,
    group: usize,
    chance: C,
    /// The chance of that die's faces that come later.
    chance_to_come: C,
}

fn faces_in_order<C: Chance>(pool: &GroupedPool<C>, from_top: bool) -> Vec<GroupFace<C>> {
    let mut faces = Vec::new();
    for (group, dice) in pool.groups.iter().enumerate() {
        faces.extend(dice.die.outcomes().map(|(value, chance)| GroupFace {
            value,
            group,
            chance,
            chance_to_come: C::ZERO,
        }));
    }
    faces.sort_by_key(|face| (face.value, face.group));
    if from_top {
        faces.reverse();
    }
    // Summed from the far end, since taking each from 1 would lose the faint ones.
    let mut to_come = vec![C::ZERO; pool.groups.len()];
    for face in faces.iter_mut().rev() {
        face.chance_to_come = to_come[face.group].clone();
        to_come[face.group].add(&face.chance);
    }
    faces
}

/// Accumulates the total of the kept dice.
impl<'b, C: Chance> Accumulator<'b, C> for Mixture<'b, C> {
    type Closed = Dist<'b, C>;

    fn empty(budget: &'b Budget) -> Self {
        Self::new(budget)
    }

    fn start(_: &'b Budget) -> Fallible<Dist<'b, C>> {
        Ok(Dist::Certain(0))
    }

    fn add_paths(&mut self, so_far: &Dist<'b, C>, dice: KeptDice, chance: &C) -> Fallible<()> {
        // A dropped die must not raise an overflow.
        let each = if dice.count == 0 {
            0
        } else {
            dice.worth.of(dice.value)?
        };
        self.add_shifted(
            so_far,
            Binary::Multiply.apply(each, dice.count as i64)?,
            chance,
        )
    }

    fn close(self) -> Fallible<Dist<'b, C>> {
        self.finish_partial()
    }
}

/// Accumulates the values of the kept dice.
impl<'b, C: Chance> Accumulator<'b, C> for MultisetMixture<'b, C> {
    type Closed = Self;

    fn empty(budget: &'b Budget) -> Self {
        Self::new(budget)
    }

    fn start(budget: &'b Budget) -> Fallible<Self> {
        Self::of_no_dice(budget)
    }

    fn add_paths(&mut self, so_far: &Self, dice: KeptDice, chance: &C) -> Fallible<()> {
        let more = ValueCount {
            value: dice.value,
            count: dice.count,
        };
        so_far
            .outcomes()
            .try_for_each(|(values, share)| self.add_extended(values, more, share.times(chance)))
    }

    fn close(self) -> Fallible<Self> {
        Ok(self)
    }
}
