//! Picking dice by value and by rank at once, and keeping or dropping those.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::faces::{Faces, Point, Test};
use super::points::{AnyOf, Points};
use super::pool::{Die, Flags};
use crate::problem::Fallible;

/// Places in a pool, in order.
pub(super) type Places = SmallVec<[usize; 16]>;

/// The kept dice that any of its parts picks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// Those that meet one of these.
    pub points: Points,
    /// Those on their top face.
    pub has_top_face: bool,
    /// So many of the highest. Among equals, the earliest are picked.
    pub highest: u32,
    /// So many of the lowest, likewise.
    pub lowest: u32,
}

impl Choice {
    /// The dice that meet one point, or else those on their top face.
    pub fn of(when: Option<Point>) -> Fallible<Self> {
        let mut choice = Self {
            has_top_face: when.is_none(),
            ..Self::default()
        };
        when.into_iter()
            .try_for_each(|when| choice.points.push(when))?;
        Ok(choice)
    }

    /// Whether it picks a die by how it compares with the others.
    pub fn has_ranks(&self) -> bool {
        self.highest > 0 || self.lowest > 0
    }

    /// The values that it picks whatever their rank, where each is `scale` times what it stands for.
    pub(crate) fn values(&self, faces: Option<&Faces>, scale: i64) -> AnyOf {
        let test = |Point { compare, number }: Point| match number.checked_mul(scale) {
            Some(scaled) => Test::new(compare, scaled),
            // Every value is on the same side of it as 0 is.
            None if compare.holds(0, number) => Test::ALWAYS,
            None => Test::NEVER,
        };
        let top_face = faces
            .filter(|_| self.has_top_face)
            .map(|faces| Test::equal_to(faces.high()));
        self.points.iter().map(test).chain(top_face).collect()
    }

    /// The dice that it picks, given its [`values`](Self::values).
    pub(super) fn pick(&self, values: &AnyOf, dice: &[Die]) -> Places {
        let kept = || (0..dice.len()).filter(|&at| dice[at].is_kept());
        let mut picked: Places = kept().filter(|&at| values.passes(dice[at].value)).collect();
        if self.has_ranks() {
            let mut ranked: Places = kept().collect();
            ranked.sort_unstable_by_key(|&at| (Reverse(dice[at].value), at));
            picked.extend(ranked.iter().copied().take(self.highest as usize));
            ranked.sort_unstable_by_key(|&at| (dice[at].value, at));
            picked.extend(ranked.iter().copied().take(self.lowest as usize));
            picked.sort_unstable();
            picked.dedup();
        }
        picked
    }
}

/// Drops the dice that are picked, or all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter<N = i64> {
    /// Which are picked.
    pub choice: Choice,
    /// Whether those are the ones that stay.
    pub keeps: bool,
    /// Where the values are the numerators of fractions: their denominator, which is above 0.
    pub scale: Option<N>,
}

impl<N> Filter<N> {
    pub(super) fn map<M>(self, convert: impl FnMut(N) -> M) -> Filter<M> {
        let Self {
            choice,
            keeps,
            scale,
        } = self;
        Filter {
            choice,
            keeps,
            scale: scale.map(convert),
        }
    }
}

impl Filter {
    pub(crate) fn values(&self) -> AnyOf {
        self.choice.values(None, self.scale.unwrap_or(1))
    }

    pub(super) fn apply(&self, dice: &mut [Die]) {
        let mut picked = self
            .choice
            .pick(&self.values(), dice)
            .into_iter()
            .peekable();
        for (at, die) in dice.iter_mut().enumerate() {
            if picked.next_if_eq(&at).is_some() != self.keeps {
                die.flags |= Flags::DROPPED;
            }
        }
    }
}
