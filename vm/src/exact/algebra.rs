//! The engine's arithmetic on distributions, for a language that computes with them and has no bytecode.

use std::ops::Range;

use super::budget::{Budget, Reservation, price};
use super::cancelled_or;
pub use super::chance::Chance;
use super::dist::{CountChances, Dist, Mixture};
use super::fractions::{FractionOdds, in_lowest_terms};
use super::pool::GroupedPool;
pub use super::rational::Rational;
use super::{Answer, Odds, checked};
use crate::{Binary, Faces, Fallible, Limits, Problem};

/// No chance over this is dropped as too faint for a float.
const SAFE_CHANCE: f64 = 1e-290;
/// Rounding errors double with each squaring, so chances are scaled back once their sum is this far from 1.
const LARGEST_DRIFT: f64 = 1e-13;

/// The budget of work and memory that some distributions share.
pub struct Workspace(Budget);

/// Memory that counts against a [`Workspace`] until this is dropped.
pub struct HeldMemory<'w>(Reservation<'w>);

impl Workspace {
    /// One for work in `C`. A thread can have only one for fractions at a time.
    pub fn new<C: Chance>(limits: Limits) -> Self {
        let budget = Budget::new(limits, 0.0, false);
        Self(if C::IS_EXACT {
            budget.metered()
        } else {
            budget
        })
    }

    /// Pays for so many `items` at a `price`, whose unit is one multiplication in a vectorised loop.
    #[inline]
    pub fn charge(&self, items: impl TryInto<u64>, price: u64) -> Fallible<()> {
        self.0.charge(items, price).map_err(cancelled_or)
    }

    /// Reserves room for so many `items`.
    pub fn hold(&self, items: impl TryInto<u64>, bytes_each: usize) -> Fallible<HeldMemory<'_>> {
        self.0.reserve(items, bytes_each).map(HeldMemory)
    }

    /// Whether memory can be spared for results that may be asked for again.
    pub fn has_spare_memory(&self) -> bool {
        self.0.has_spare_memory()
    }

    /// The work so far.
    pub fn work_done(&self) -> u64 {
        self.0.work_done()
    }

    /// The `problem` that stopped some work, or the cancellation that was its true cause.
    pub fn true_cause(problem: Problem) -> Problem {
        cancelled_or(problem)
    }

    /// Each number of hits among `dice`, in ascending order, with its chance. Only the ratio of `hit` to `miss` matters.
    pub fn binomial<C: Chance>(&self, dice: u64, hit: &C, miss: &C) -> Fallible<Vec<(u64, C)>> {
        let mut chances = CountChances::default();
        chances.set_binomial(dice, hit, miss, &self.0)?;
        Ok(chances.outcomes().collect())
    }
}

impl HeldMemory<'_> {
    /// Reserves room for so many more `items`.
    pub fn grow(&mut self, items: impl TryInto<u64>, bytes_each: usize) -> Fallible<()> {
        self.0.grow(items, bytes_each)
    }
}

/// The distribution of a whole number. It is cheap to clone.
#[derive(Clone)]
pub struct RandomNumber<'w, C> {
    dist: Dist<'w, C>,
    /// The least chance of any possible value, or 0 if some may have been dropped as too faint. Fractions have 1.
    faintest: f64,
}

impl<'w, C: Chance> RandomNumber<'w, C> {
    /// A number that is always `value`.
    pub fn certain(value: i64) -> Self {
        Self {
            dist: Dist::Certain(value),
            faintest: 1.0,
        }
    }

    /// A fair die with the faces from `low` to `high`.
    pub fn fair(low: i64, high: i64, workspace: &'w Workspace) -> Fallible<Self> {
        Self::of(
            Dist::of_faces(&Faces::run(low, high), &workspace.0)?,
            1.0,
            workspace,
        )
    }

    /// A result in which no possible value has a chance under `floor`.
    fn of(mut dist: Dist<'w, C>, floor: f64, workspace: &'w Workspace) -> Fallible<Self> {
        if C::IS_EXACT {
            return Ok(Self {
                dist,
                faintest: 1.0,
            });
        }
        workspace.charge(dist.size(), price::ELEMENT)?;
        let chances = dist.outcomes().map(|(_, chance)| chance.to_f64());
        let (sum, least) = chances.fold((0.0, 1.0_f64), |(sum, least), chance| {
            (sum + chance, least.min(chance))
        });
        if (sum - 1.0).abs() > LARGEST_DRIFT {
            let mut scaled = Mixture::new(&workspace.0);
            scaled.add(&dist, &C::from_f64(1.0 / sum))?;
            dist = scaled.finish()?;
        }
        let faintest = if floor > SAFE_CHANCE { least } else { 0.0 };
        Ok(Self { dist, faintest })
    }

    /// Each value with its chance, in ascending order.
    pub fn outcomes(&self) -> impl DoubleEndedIterator<Item = (i64, C)> + Clone {
        self.dist.outcomes()
    }

    /// How many values `outcomes` passes over, impossible ones included.
    pub fn size(&self) -> usize {
        self.dist.size()
    }

    /// Whether `outcomes` is sure to have every possible value. In floats, those with a chance under 1e-300 are dropped.
    pub fn is_complete(&self) -> bool {
        self.faintest > 0.0
    }

    /// A bound under the chance of any one roll of `count` such dice.
    pub fn faintest_roll(&self, count: u64) -> f64 {
        self.faintest.power(count)
    }

    /// Whether the two have the same chances, bit for bit.
    pub fn is_same(&self, other: &Self) -> bool {
        self.dist.is_same(&other.dist) && self.is_complete() == other.is_complete()
    }

    /// A function of this number.
    pub fn map(
        &self,
        workspace: &'w Workspace,
        change: impl FnMut(i64) -> Fallible<i64>,
    ) -> Fallible<Self> {
        Self::of(
            self.dist.map(&workspace.0, change)?,
            self.faintest,
            workspace,
        )
    }

    /// An operator on this and an independent number.
    pub fn binary(
        &self,
        operator: Binary,
        right: &Self,
        workspace: &'w Workspace,
    ) -> Fallible<Self> {
        let dist = self.dist.binary(operator, &right.dist, &workspace.0)?;
        Self::of(dist, self.faintest * right.faintest, workspace)
    }

    /// The sum of `count` independent copies.
    pub fn sum_of(&self, count: u64, workspace: &'w Workspace) -> Fallible<Self> {
        Self::of(
            self.dist.sum_of(count, &workspace.0)?,
            self.faintest_roll(count),
            workspace,
        )
    }

    /// The sum of the `kept` ranks, counting from the lowest, among so many dice of each of these `kinds`.
    pub fn sum_of_ranks(
        kinds: &[(&Self, u64)],
        kept: Range<u64>,
        workspace: &'w Workspace,
    ) -> Fallible<Self> {
        let mut pool = GroupedPool::default();
        let mut floor = 1.0;
        for &(die, count) in kinds {
            pool = pool.with(&die.dist, count);
            floor *= die.faintest_roll(count);
        }
        pool.kept = kept;
        Self::of(pool.total(&workspace.0)?, floor, workspace)
    }

    /// Of `count` such dice, the sum of those with these `ranks`, which ascend from 0 for the highest die and may repeat.
    pub fn sum_of_picks(
        &self,
        count: u64,
        ranks: &[u64],
        workspace: &'w Workspace,
    ) -> Fallible<Self> {
        let budget = &workspace.0;
        let picks_within = |dice: Range<u64>| {
            (ranks.partition_point(|&rank| rank < dice.end)
                - ranks.partition_point(|&rank| rank < dice.start)) as i64
        };
        let dice_that_matter = ranks.last().map_or(0, |last| last + 1);
        let _states_memory = budget.reserve(dice_that_matter + 1, 3 * size_of::<Mixture<C>>())?;
        let _faces_memory = budget.reserve(self.size(), size_of::<(i64, C, C)>())?;
        let mut lower = C::ZERO;
        let mut faces = Vec::new();
        for (value, chance) in self.outcomes() {
            faces.push((value, chance.clone(), lower.clone()));
            lower.add(&chance);
        }

        // Each face in turn is given its dice, from the highest down. A state is how many have been given so far.
        let mut states = vec![(0, Dist::Certain(0))];
        let mut finished = Mixture::new(budget);
        let mut showing = CountChances::default();
        for (value, chance, lower) in faces.into_iter().rev() {
            let mut next = std::collections::BTreeMap::new();
            for (placed, sum) in &states {
                showing.set_binomial(count - placed, &chance, &lower, budget)?;
                for (shown, chance) in showing.outcomes() {
                    budget.charge(1, price::ROW)?;
                    let gain =
                        Binary::Multiply.apply(value, picks_within(*placed..placed + shown))?;
                    let state = if placed + shown >= dice_that_matter {
                        &mut finished
                    } else {
                        next.entry(placed + shown)
                            .or_insert_with(|| Mixture::new(budget))
                    };
                    state.add_shifted(sum, gain, &chance)?;
                }
            }
            states = next
                .into_iter()
                .map(|(placed, sum)| Ok((placed, sum.finish_partial()?)))
                .collect::<Fallible<_>>()?;
        }
        Self::of(finished.finish()?, self.faintest_roll(count), workspace)
    }
}

impl RandomNumber<'_, f64> {
    /// As a result, which is paid for.
    pub fn to_odds(&self, workspace: &Workspace) -> Fallible<Odds> {
        let total = checked(self.dist.clone(), &workspace.0)?;
        Ok(Odds {
            outcomes: total.outcomes().collect(),
            rows: None,
            tail: 0.0,
            given: None,
            is_complete: self.is_complete(),
            work: 0,
        })
    }
}

impl RandomNumber<'_, Rational> {
    /// As a result in lowest terms, which is paid for.
    pub fn to_fractions(&self, workspace: &Workspace) -> Fallible<FractionOdds> {
        let total = checked(self.dist.clone(), &workspace.0)?;
        in_lowest_terms(
            Answer {
                total,
                record: None,
                given: None,
            },
            &workspace.0,
        )
    }
}

/// A weighted sum of random numbers, in the making.
pub struct Blend<'w, C> {
    workspace: &'w Workspace,
    mixture: Mixture<'w, C>,
    weight: C,
    /// Bounds under the weights, and under the chances within any one part.
    weight_floor: f64,
    chance_floor: f64,
}

impl<'w, C: Chance> Blend<'w, C> {
    /// One with no parts yet. No part that can happen has a weight under `weight_floor`.
    pub fn new(weight_floor: f64, workspace: &'w Workspace) -> Self {
        Self {
            workspace,
            mixture: Mixture::new(&workspace.0),
            weight: C::ZERO,
            weight_floor,
            chance_floor: 1.0,
        }
    }

    /// Adds a part that is certain.
    #[inline]
    pub fn add_value(&mut self, value: i64, weight: C) -> Fallible<()> {
        self.weight.add(&weight);
        self.mixture.add_value(value, weight)
    }

    /// Adds a part.
    pub fn add(&mut self, part: &RandomNumber<C>, weight: &C) -> Fallible<()> {
        self.weight.add(weight);
        self.chance_floor = self.chance_floor.min(part.faintest);
        self.mixture.add(&part.dist, weight)
    }

    /// Whether no weight can have been rounded to 0.
    pub fn has_every_weight(&self) -> bool {
        C::IS_EXACT || self.weight_floor > SAFE_CHANCE
    }

    /// The sum of the weights so far.
    pub fn weight(&self) -> &C {
        &self.weight
    }

    /// The blend, with its weights scaled to add up to 1. It is `None` if it has no parts.
    pub fn finish(self) -> Fallible<Option<RandomNumber<'w, C>>> {
        // Arithmetic on fractions that the budget did not cover gives zeros, which must not pass for no parts.
        self.workspace.charge(1, price::ALLOCATION)?;
        if !self.weight.is_possible() {
            return Ok(None);
        }
        let dist = self.mixture.finish_given(&self.weight.reduced())?;
        RandomNumber::of(dist, self.weight_floor * self.chance_floor, self.workspace).map(Some)
    }
}
