//! What is known of a pool before it is rolled.
//!
//! A real pool fits an [`AbstractPool`] if its kept elements can be put into `count` groups, each a
//! single element within `single` or a whole explosion within `chain`. The length, the elements and
//! the total are all bounded from that. `count` is an interval, so the length need not be known.
//!
//! Chains are kept apart for precision alone. The dice of `1d6!` are 6, …, 6 and then 1 to 5, so
//! its lowest die is at most 5. [`AbstractPool::widen`] gives that knowledge up, and is always safe.

use super::die::AbstractDie;
use super::interval::Interval;
use super::number::AbstractNumber;
use crate::{Binary, Faces};

/// The dice of an explosion: the one that set it off, those that carried it on, and the last.
#[derive(Clone, Copy, Debug)]
pub(super) struct ExplosionChain {
    pub first: Interval,
    pub middle: Interval,
    pub last: Interval,
    /// How many middle dice the whole pool has.
    pub middles: Interval,
}

#[derive(Clone, Debug)]
pub(super) struct AbstractPool {
    /// The kept elements, with each chain as one.
    pub count: Interval,
    /// An element that is not in a chain, if there can be one.
    pub single: Option<Interval>,
    pub chain: Option<ExplosionChain>,
    /// The most elements, dropped ones included.
    pub rows: f64,
    pub die: AbstractDie,
    /// Where the sides are rolled, the die with the fewest.
    pub smallest_die: Option<Faces>,
    /// Whether the groups are alike and independent, so that all can be at one end together.
    /// If not, no element's end is marked as reached, since a total would inherit the mark.
    pub is_independent: bool,
    /// Whether dice rank by one number and count as another.
    pub is_weighted: bool,
    /// Whether columns hold the dice in their true order.
    pub is_in_order: bool,
    /// Whether the die may have one list of faces in one roll, and other faces in another.
    pub has_varying_list: bool,
    /// The total, where more is known than follows from the elements.
    pub known_total: Option<AbstractNumber>,
}

/// The union of those that are there.
pub(super) fn union(a: Option<Interval>, b: Option<Interval>) -> Option<Interval> {
    a.into_iter().chain(b).reduce(Interval::union)
}

impl AbstractPool {
    pub fn dice(count: Interval, die: AbstractDie) -> Self {
        let face = die.interval();
        Self {
            die,
            ..Self::copies(count, face)
        }
    }

    /// So many independent numbers, which are not dice.
    pub fn copies(count: Interval, element: Interval) -> Self {
        Self {
            count,
            single: Some(element),
            chain: None,
            rows: count.high.value as f64,
            die: AbstractDie::Within(Interval::exactly(1)),
            smallest_die: None,
            is_independent: true,
            is_weighted: false,
            is_in_order: true,
            has_varying_list: false,
            known_total: None,
        }
    }

    /// The results of so many independent `rounds`, which are all alike.
    pub fn results(rounds: AbstractNumber, each: AbstractNumber) -> Self {
        let total = rounds.binary(Binary::Multiply, each);
        Self {
            known_total: Some(total),
            ..Self::copies(rounds.interval, each.interval)
        }
    }

    /// So many numbers that may depend on one another.
    pub fn within(count: Interval, element: Interval) -> Self {
        Self {
            is_independent: false,
            ..Self::copies(count.loose(), element.loose())
        }
    }

    pub fn list(items: &[AbstractNumber]) -> Self {
        let any_item = items
            .iter()
            .map(|item| item.interval)
            .reduce(Interval::union)
            .unwrap_or(Interval::exactly(0));
        let mut element = any_item.loose();
        // The one mark that is kept: if an item passes any value, so does the highest of the list.
        element.high.reached = any_item.grows_without_bound();
        Self {
            is_independent: false,
            known_total: items
                .iter()
                .copied()
                .reduce(|sum, item| sum.binary(Binary::Add, item)),
            ..Self::copies(Interval::exactly(items.len() as i64), element)
        }
    }

    /// The elements of both pools.
    pub fn join(&self, other: &Self) -> Self {
        let count = self.len().binary(Binary::Add, other.len());
        self.mixed(
            other,
            count,
            self.rows + other.rows,
            self.total().binary(Binary::Add, other.total()),
        )
    }

    /// A pool that is one or the other.
    pub fn either(&self, other: &Self) -> Self {
        let total = self.total().interval.union(other.total().interval).loose();
        self.mixed(
            other,
            self.len().union(other.len()).loose(),
            self.rows.max(other.rows),
            total.into(),
        )
    }

    /// `count` elements, each from one pool or the other.
    fn mixed(&self, other: &Self, count: Interval, rows: f64, total: AbstractNumber) -> Self {
        let has_list = self.die.listed_len() + other.die.listed_len() > 0;
        let lists_differ = has_list && self.die.faces() != other.die.faces();
        Self {
            rows,
            die: self.die.either(&other.die),
            is_independent: false,
            is_weighted: self.is_weighted || other.is_weighted,
            is_in_order: self.is_in_order && other.is_in_order,
            has_varying_list: self.has_varying_list || other.has_varying_list || lists_differ,
            known_total: Some(total),
            ..Self::copies(count, self.element().union(other.element()).loose())
        }
    }

    /// The pool as a name sees it. Two readings of it are not independent, so only bounds remain.
    pub fn shared(mut self) -> Self {
        self.known_total = Some(self.total().interval.loose().into());
        self.widen();
        self
    }

    /// How many elements are kept. A group has two at most, beside its middle dice.
    pub fn len(&self) -> Interval {
        let Some(chain) = self.chain else {
            return self.count;
        };
        let most = 2 * self.count.high.value + chain.middles.high.value;
        Interval::outer(self.count.low.value, most)
    }

    /// Any kept element.
    pub fn element(&self) -> Interval {
        let in_chain = self
            .chain
            .map(|chain| chain.first.union(chain.middle).union(chain.last));
        union(self.single, in_chain).unwrap_or(Interval::exactly(0))
    }

    /// The element of some rank from 1, which is 0 if the pool is too short to have it.
    pub fn ranked(&self, rank: Interval) -> Interval {
        let is_always_there = rank.low.value >= 1 && rank.high.value <= self.len().low.value;
        if is_always_there {
            self.element().loose()
        } else {
            self.element().union(Interval::exactly(0)).loose()
        }
    }

    pub fn total(&self) -> AbstractNumber {
        self.known_total
            .unwrap_or_else(|| self.sum_of(self.count).into())
    }

    /// The sum of `count` groups: each without its middle dice, and then all the middle dice.
    ///
    /// A sum of n numbers within an interval is within n times the interval, though they differ.
    pub fn sum_of(&self, count: Interval) -> Interval {
        let group = union(
            self.single,
            self.chain
                .map(|chain| chain.first.binary(Binary::Add, chain.last)),
        );
        let sum = count.binary(Binary::Multiply, group.unwrap_or(Interval::exactly(0)));
        let Some(chain) = self.chain else { return sum };
        if count.high.value <= 0 {
            return sum;
        }
        // Middle dice either add nothing to an end, or carry it past any bound. For that, some roll must have a die.
        let sum = sum.binary(
            Binary::Add,
            chain.middles.binary(Binary::Multiply, chain.middle),
        );
        sum.loose_unless(count.high.reached)
    }

    /// Keeps only bounds on the length and the elements. Every element becomes a group of its own,
    /// so any pool that fitted still does.
    pub fn widen(&mut self) {
        let len = self.len();
        let element = self.element();
        self.count = len.loose();
        self.single = Some(element.loose());
        self.chain = None;
        self.is_independent = false;
    }

    /// Changes every element, given a function that covers what may become of one.
    pub fn map_elements(&mut self, change: impl Fn(Interval) -> Interval) {
        let is_independent = self.is_independent;
        let change = |element| change(element).loose_unless(is_independent);
        self.single = self.single.map(change);
        self.chain = self.chain.map(
            |ExplosionChain {
                 first,
                 middle,
                 last,
                 middles,
             }| ExplosionChain {
                first: change(first),
                middle: change(middle),
                last: change(last),
                middles,
            },
        );
    }
}
