//! Arithmetic on independent random numbers.
//!
//! Any operator can be applied to every pair of outcomes. Sums (`convolve.rs`) and operators that
//! only compare (`order.rs`) have quicker ways.

use super::convolve::{convolve, widest_multiplied_die};
use super::order::{Winner, by_order};
use super::{Dist, Mixture};
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::{Binary, Fallible, Problem, Unary};

/// Past this many faces, adding one die at a time by sliding windows is quicker than doubling.
const fn widest_doubled_die<C: Chance>() -> usize {
    if C::IS_EXACT {
        widest_multiplied_die::<C>()
    } else {
        80
    }
}

impl<'b, C: Chance> Dist<'b, C> {
    pub fn binary(&self, operator: Binary, right: &Self, budget: &'b Budget) -> Fallible<Self> {
        match (operator, self, right) {
            (Binary::Add, _, _) => self.plus(right, budget),
            (_, _, &Self::Certain(right)) => self.map(budget, |left| operator.apply(left, right)),
            (_, &Self::Certain(left), _) => right.map(budget, |right| operator.apply(left, right)),
            // The lowest number of all has no negative.
            (Binary::Subtract, _, Self::Random(pmf)) if pmf.first > i64::MIN => self.plus(
                &right.map(budget, |value| Unary::Negate.apply(value))?,
                budget,
            ),
            (Binary::Min, _, _) => by_order(self, operator, right, Winner::Smaller, budget),
            (Binary::Max | Binary::Compare(_), _, _) => {
                by_order(self, operator, right, Winner::Larger, budget)
            }
            (Binary::Multiply, _, _) => self.pairwise(operator, right, price::ELEMENT, budget),
            (Binary::Subtract | Binary::Divide(_) | Binary::Remainder | Binary::Power, _, _) => {
                self.pairwise(operator, right, price::OPERATION, budget)
            }
        }
    }

    /// The operator on every pair of outcomes.
    fn pairwise(
        &self,
        operator: Binary,
        right: &Self,
        pair_price: u64,
        budget: &'b Budget,
    ) -> Fallible<Self> {
        let pairs = (self.outcomes().count() as u64).saturating_mul(right.size() as u64);
        budget.charge(pairs, pair_price)?;
        let mut mixture = Mixture::with_tail(self.tail() + right.tail(), budget);

        // The ends of the operands give a good guess at the range, which saves growing by steps.
        let mut low = i64::MAX;
        let mut high = i64::MIN;
        for left_end in self.ends() {
            for right_end in right.ends() {
                let corner = operator.apply(left_end, right_end)?;
                low = low.min(corner);
                high = high.max(corner);
            }
        }
        if low <= high {
            mixture.make_room(low, high, pairs)?;
        }

        for (left, left_chance) in self.outcomes() {
            right.outcomes().try_for_each(|(right, right_chance)| {
                mixture.add_value(
                    operator.apply(left, right)?,
                    left_chance.times(&right_chance),
                )
            })?;
        }
        mixture.finish()
    }

    pub fn plus(&self, right: &Self, budget: &'b Budget) -> Fallible<Self> {
        match (self, right) {
            (Self::Certain(left), Self::Certain(right)) => {
                Binary::Add.apply(*left, *right).map(Self::Certain)
            }
            (Self::Certain(0), other) | (other, Self::Certain(0)) => Ok(other.clone()),
            (&Self::Certain(shift), other) | (other, &Self::Certain(shift)) => {
                let mut mixture = Mixture::new(budget);
                mixture.add_shifted(other, shift, &C::ONE)?;
                mixture.finish()
            }
            (Self::Random(a), Self::Random(b)) if a.is_dense() && b.is_dense() => {
                convolve(a, b, budget)
            }
            (Self::Random(_), Self::Random(_)) => {
                self.pairwise(Binary::Add, right, price::ELEMENT, budget)
            }
        }
    }

    /// The sum of `count` independent copies.
    pub fn sum_of(&self, count: u64, budget: &'b Budget) -> Fallible<Self> {
        if count == 0 {
            return Ok(Self::Certain(0));
        }
        if count == 1 {
            return Ok(self.clone());
        }
        match self {
            Self::Certain(value) => {
                let sum = i128::from(*value) * i128::from(count);
                i64::try_from(sum)
                    .map(Self::Certain)
                    .map_err(|_| Problem::overflow())
            }
            Self::Random(pmf) if pmf.is_uniform_and_wider_than(widest_doubled_die::<C>()) => {
                // Checked as a whole first, so that a hopeless sum is refused at once.
                budget.check_work(
                    u128::from(count).pow(2).saturating_mul(self.size() as u128) / 2,
                    price::ELEMENT,
                )?;
                (1..count).try_fold(self.clone(), |sum, _| sum.plus(self, budget))
            }
            Self::Random(_) => {
                let half = self.sum_of(count / 2, budget)?;
                let doubled = half.plus(&half, budget)?;
                if count % 2 == 1 {
                    doubled.plus(self, budget)
                } else {
                    Ok(doubled)
                }
            }
        }
    }

    /// The sum of a random number of independent copies. No count may be under 0.
    pub fn random_sum_of(&self, count: &Self, budget: &'b Budget) -> Fallible<Self> {
        if let Some(count) = count.certain() {
            return self.sum_of(count as u64, budget);
        }
        let mut mixture = Mixture::with_tail(count.tail(), budget);
        // The counts ascend, so each sum builds on the one before.
        let mut sum = Self::Certain(0);
        let mut summed = 0;
        for (count, chance) in count.outcomes() {
            sum = sum.plus(&self.sum_of((count - summed) as u64, budget)?, budget)?;
            summed = count;
            mixture.add(&sum, &chance)?;
        }
        mixture.finish()
    }
}
