//! A pool of a known size, as groups of alike and independent dice, with a window of kept ranks.
//!
//! `4d6kh3` is one group of four d6, and the window `1..4`. Keeping and dropping only move the
//! window, so they cost nothing until the pool is read.

use std::ops::Range;

use super::Multiset;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::rules::score::Scoring;
use crate::{Faces, Fallible, Unary};

/// How many groups are searched for a like one. Few, so that building a long list stays linear.
const MAX_GROUPS_SEARCHED: usize = 8;

/// What a die's value counts as in a total.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::exact) struct Worth {
    pub scoring: Option<Scoring>,
    pub subtracted: bool,
}

impl Worth {
    pub fn of(self, value: i64) -> Fallible<i64> {
        let worth = self.scoring.map_or(value, |scoring| scoring.worth(value));
        if self.subtracted {
            Unary::Negate.apply(worth)
        } else {
            Ok(worth)
        }
    }
}

/// Some independent dice with one distribution.
#[derive(Clone)]
pub(in crate::exact) struct DiceGroup<'b, C> {
    pub die: Dist<'b, C>,
    pub count: u64,
    pub worth: Worth,
}

impl<'b, C: Chance> DiceGroup<'b, C> {
    /// Dice that are worth their values.
    pub fn new(die: Dist<'b, C>, count: u64) -> Self {
        Self {
            die,
            count,
            worth: Worth::default(),
        }
    }

    /// The chance, at most, that one of the dice is in its tail.
    pub fn tail(&self) -> f64 {
        self.die.tail() * self.count as f64
    }
}

#[derive(Clone, Default)]
pub(in crate::exact) struct GroupedPool<'b, C> {
    /// Of equal values, those of an earlier group rank lower.
    pub groups: Vec<DiceGroup<'b, C>>,
    /// The ranks that are kept, counting from the lowest.
    pub kept: Range<u64>,
    /// The faces of every die, if they are of one kind.
    pub faces: Option<Faces>,
    /// Whether every order of the dice is as likely as any other. The order itself is not kept.
    pub is_exchangeable: bool,
}

impl<'b, C: Chance> GroupedPool<'b, C> {
    /// `count` independent copies of `die`.
    pub fn alike(die: &Dist<'b, C>, count: u64, faces: Option<Faces>) -> Self {
        Self {
            faces,
            is_exchangeable: true,
            ..Self::default()
        }
        .with(die, count)
    }

    /// A plain list of just these values.
    pub fn list(values: &Multiset) -> Self {
        Self::default().showing(values)
    }

    /// The pool with `count` more dice. All of its dice must be kept.
    pub fn with(mut self, die: &Dist<'b, C>, count: u64) -> Self {
        self.add(DiceGroup::new(die.clone(), count));
        self
    }

    fn add(&mut self, group: DiceGroup<'b, C>) {
        self.kept.end += group.count;
        // Merging changes which of two equal values ranks lower. That is harmless only among dice of one worth.
        let same_worth = self
            .groups
            .iter_mut()
            .rev()
            .take_while(|other| other.worth == group.worth);
        if let Some(like) = same_worth
            .take(MAX_GROUPS_SEARCHED)
            .find(|other| other.die.is_same(&group.die))
        {
            like.count += group.count;
        } else if group.count > 0 {
            self.groups.push(group);
        }
    }

    /// The dice of both pools, all of which must be kept.
    pub(super) fn join(&self, other: &Self) -> Self {
        let mut joined = Self {
            is_exchangeable: false,
            ..self.clone()
        };
        if joined.faces != other.faces {
            joined.faces = None;
        }
        for group in &other.groups {
            joined.add(group.clone());
        }
        joined
    }

    /// An empty pool for dice of the same kind.
    pub fn emptied(&self) -> Self {
        Self {
            faces: self.faces.clone(),
            ..Self::default()
        }
    }

    /// A pool of the same kind and worth, whose dice show just these values.
    pub fn showing(&self, values: &Multiset) -> Self {
        let worth = self
            .groups
            .first()
            .map_or(Worth::default(), |group| group.worth);
        let tallies = values.tallies().iter();
        let groups = tallies
            .map(|tally| DiceGroup {
                die: Dist::Certain(tally.value),
                count: tally.count,
                worth,
            })
            .collect();
        Self {
            groups,
            kept: 0..values.size(),
            ..self.emptied()
        }
    }

    /// The pool with `change` made to the distribution of each die.
    pub fn map_dice(
        mut self,
        mut change: impl FnMut(&Dist<'b, C>) -> Fallible<Dist<'b, C>>,
    ) -> Fallible<Self> {
        for group in &mut self.groups {
            group.die = change(&group.die)?;
        }
        Ok(self)
    }

    /// The pool with every die counted as a success, a failure or neither.
    pub fn scored(mut self, scoring: Scoring) -> Self {
        for group in &mut self.groups {
            group.worth.scoring = Some(scoring);
        }
        self
    }

    /// How many dice it has, dropped ones included.
    pub fn size(&self) -> u64 {
        self.groups.iter().map(|group| group.count).sum()
    }

    pub fn keeps_all(&self) -> bool {
        self.kept == (0..self.size())
    }

    /// The chance, at most, that one of the dice is in its tail.
    pub fn tail(&self) -> f64 {
        self.groups.iter().map(DiceGroup::tail).sum()
    }
}

/// How many ranks two windows share.
pub(super) fn overlap(a: &Range<u64>, b: &Range<u64>) -> u64 {
    a.end.min(b.end).saturating_sub(a.start.max(b.start))
}
