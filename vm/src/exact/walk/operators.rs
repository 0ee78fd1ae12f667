//! The operators, on numbers that depend on the dice. Each keeps a ladder a ladder where it can.
//!
//! A gate cannot fail. So an operator that may fail gives `None`, and is left to the rest of the engine.

use super::Stop;
use super::circuit::{Circuit, Gate, WireBounds};
use super::number::{Number, Rung};
use crate::{Binary, Compare, Extreme, Fallible, Unary};

impl Circuit<'_> {
    pub fn unary(&mut self, operator: Unary, number: &Number) -> Result<Option<Number>, Stop> {
        if number.is_ladder() {
            return self.tabulated(number, |value| operator.apply(value));
        }
        let negated = self.sum([(number, -1)])?;
        Ok(Some(match operator {
            Unary::Negate => negated,
            Unary::Abs => {
                let larger = self.extreme(Extreme::Highest, &[number.clone(), negated])?;
                larger.known_within(WireBounds {
                    low: 0,
                    high: i64::MAX,
                })
            }
            Unary::NegateOdd => {
                let is_odd = self
                    .divided(Binary::Remainder, number, &Number::of(2))?
                    .expect("2 is not 0");
                self.choose(&is_odd, &negated, number)?
            }
        }))
    }

    pub fn binary(
        &mut self,
        operator: Binary,
        left: &Number,
        right: &Number,
    ) -> Result<Option<Number>, Stop> {
        match (left.certain(), right.certain()) {
            (Some(left), Some(right)) => {
                return operator
                    .apply(left, right)
                    .ok()
                    .map(Number::checked)
                    .transpose();
            }
            // A comparison reads just one or two rungs.
            _ if matches!(operator, Binary::Compare(_)) => {}
            (None, Some(right)) if left.has_rungs() => {
                return self.tabulated(left, |left| operator.apply(left, right));
            }
            (Some(left), None) if right.has_rungs() => {
                return self.tabulated(right, |right| operator.apply(left, right));
            }
            _ => {}
        }
        Ok(Some(match operator {
            Binary::Add => self.sum([(left, 1), (right, 1)])?,
            Binary::Subtract => self.minus(left, right)?,
            Binary::Multiply => self.times(left, right)?,
            Binary::Min => self.least(left, right)?,
            Binary::Max => self.greatest(left, right)?,
            Binary::Compare(compare) => self.compare(compare, left, right)?,
            Binary::Divide(_) | Binary::Remainder => return self.divided(operator, left, right),
            Binary::Power => return Ok(None),
        }))
    }

    /// A `function` of a number, from what it makes of each value.
    fn tabulated(
        &mut self,
        number: &Number,
        function: impl Fn(i64) -> Fallible<i64>,
    ) -> Result<Option<Number>, Stop> {
        let mut rungs = self.rungs(number)?;
        let mut bounds = None;
        for rung in &mut rungs {
            let Ok(value) = function(rung.value) else {
                return Ok(None);
            };
            let own = Number::checked(value)?.bounds;
            rung.value = value;
            bounds = Some(own.hull(bounds.unwrap_or(own)));
        }
        if rungs.is_sorted_by_key(|rung| rung.value) {
            self.reserve::<Rung>(rungs.len())?;
            return Ok(Some(Number::ladder(rungs)));
        }
        let below = [0].into_iter().chain(rungs.iter().map(|rung| rung.value));
        let sum = self.sum(
            rungs
                .iter()
                .zip(below)
                .map(|(rung, below)| (&rung.is_reached, rung.value - below)),
        )?;
        Ok(bounds.map(|bounds| sum.known_within(bounds)))
    }

    pub fn times(&mut self, left: &Number, right: &Number) -> Result<Number, Stop> {
        for (factor, other) in [(left, right), (right, left)] {
            match factor.certain() {
                Some(1) => return Ok(other.clone()),
                Some(scale) => return self.sum([(other, scale)]),
                None => {}
            }
        }
        for (factor, other) in [(left, right), (right, left)] {
            if factor.is_bit() {
                return self.choose(factor, other, &Number::of(0));
            }
        }
        let [a, b] = left.bounds.scaled(right.bounds.low);
        let [c, d] = left.bounds.scaled(right.bounds.high);
        let gate = Gate::Binary(Binary::Multiply, self.wire(left)?, self.wire(right)?);
        self.gate(gate, WireBounds::new(a.min(c), b.max(d))?)
    }

    /// A quotient or a remainder.
    fn divided(
        &mut self,
        operator: Binary,
        dividend: &Number,
        divisor: &Number,
    ) -> Result<Option<Number>, Stop> {
        let WireBounds { low, high } = divisor.bounds;
        if low <= 0 && 0 <= high {
            return Ok(None);
        }
        let bounds = if operator == Binary::Remainder {
            WireBounds {
                low: (low + 1).min(0),
                high: (high - 1).max(0),
            }
        } else {
            // With a divisor of one sign, a quotient is at its ends where its operands are.
            let ends = |dividend| -> Fallible<WireBounds> {
                Ok(WireBounds::only(operator.apply(dividend, low)?)
                    .hull(WireBounds::only(operator.apply(dividend, high)?)))
            };
            ends(dividend.bounds.low)?.hull(ends(dividend.bounds.high)?)
        };
        let gate = Gate::Binary(operator, self.wire(dividend)?, self.wire(divisor)?);
        self.gate(gate, bounds).map(Some)
    }

    /// 1 if the comparison holds, or else 0.
    pub fn compare(
        &mut self,
        compare: Compare,
        left: &Number,
        right: &Number,
    ) -> Result<Number, Stop> {
        match compare {
            Compare::AtLeast => self.at_least(left, right),
            Compare::AtMost => self.at_least(right, left),
            Compare::Less => self.at_least(left, right).and_then(|bit| self.not(&bit)),
            Compare::Greater => self.at_least(right, left).and_then(|bit| self.not(&bit)),
            Compare::NotEqual => self
                .compare(Compare::Equal, left, right)
                .and_then(|bit| self.not(&bit)),
            Compare::Equal => {
                let reaches = self.at_least(left, right)?;
                let passes = self.compare(Compare::Greater, left, right)?;
                Ok(self.minus(&reaches, &passes)?.known_within(WireBounds::BIT))
            }
        }
    }

    fn at_least(&mut self, left: &Number, right: &Number) -> Result<Number, Stop> {
        if let Some(right) = right.certain() {
            return self.reaches(left, right);
        }
        if let Some(left) = left.certain() {
            return self.reaches(right, left + 1).and_then(|bit| self.not(&bit));
        }
        if !(left.is_ladder() && right.is_ladder()) {
            return self
                .minus(left, right)
                .and_then(|lead| self.reaches(&lead, 0));
        }
        // The left falls short if it does not reach the rung that the right stops at. These cases exclude one another,
        // so they make a sum. A count of many comparisons then carries one running total, and not a bit for each.
        let mut falls_short = Vec::new();
        let mut goes_higher = Number::of(0);
        for Rung { value, is_reached } in self.rungs(right)?.into_iter().rev() {
            let stops_here = self
                .minus(&is_reached, &goes_higher)?
                .known_within(WireBounds::BIT);
            let keeps_up = self.reaches(left, value)?;
            falls_short.push(self.choose(&keeps_up, &Number::of(0), &stops_here)?);
            goes_higher = is_reached;
        }
        let falls_short = self
            .sum(falls_short.iter().map(|bit| (bit, 1)))?
            .known_within(WireBounds::BIT);
        self.not(&falls_short)
    }

    pub(super) fn least(&mut self, left: &Number, right: &Number) -> Result<Number, Stop> {
        self.extreme(Extreme::Lowest, &[left.clone(), right.clone()])
    }

    pub(super) fn greatest(&mut self, left: &Number, right: &Number) -> Result<Number, Stop> {
        self.extreme(Extreme::Highest, &[left.clone(), right.clone()])
    }

    /// The highest or the lowest of one or more `numbers`.
    pub(super) fn extreme(&mut self, end: Extreme, numbers: &[Number]) -> Result<Number, Stop> {
        let better = |a: i64, b: i64| end.pick((a.min(b), a.max(b)));
        let both = |a: WireBounds, b: WireBounds| WireBounds {
            low: better(a.low, b.low),
            high: better(a.high, b.high),
        };
        let bounds = numbers
            .iter()
            .map(|number| number.bounds)
            .reduce(both)
            .expect("there is a number");

        // A number that can do no better than another is sure to does not matter.
        let worst = |it: WireBounds| end.pick((it.high, it.low));
        let best = |it: WireBounds| end.pick((it.low, it.high));
        let assured = worst(bounds);
        let mut rivals: Vec<_> = numbers
            .iter()
            .filter(|it| better(best(it.bounds), assured) != assured)
            .collect();
        let assured = Number::of(assured);
        if rivals.iter().all(|it| worst(it.bounds) != worst(bounds)) {
            rivals.push(&assured);
        }

        match rivals[..] {
            [only] => Ok(only.clone()),
            [a, b] if a.is_ladder() && b.is_ladder() && (a.has_rungs() || b.has_rungs()) => {
                self.rung_by_rung([a, b], |circuit, bits| circuit.extreme(end, &bits))
            }
            _ => {
                let mut wires = rivals
                    .into_iter()
                    .map(|it| self.wire(it))
                    .collect::<Result<Vec<_>, _>>()?;
                wires.sort_unstable();
                self.gate(Gate::Extreme(end, wires.into()), bounds)
            }
        }
    }

    /// `then` where the `bit` is 1, and `otherwise` where it is 0.
    pub fn choose(
        &mut self,
        bit: &Number,
        then: &Number,
        otherwise: &Number,
    ) -> Result<Number, Stop> {
        match (bit.certain(), then.certain(), otherwise.certain()) {
            (Some(0), _, _) => Ok(otherwise.clone()),
            (Some(_), _, _) => Ok(then.clone()),
            (None, Some(1), Some(0)) => Ok(bit.clone()),
            (None, Some(0), Some(1)) => self.not(bit),
            _ if then == otherwise => Ok(then.clone()),
            _ if then.is_ladder()
                && otherwise.is_ladder()
                && !(then.is_bit() && otherwise.is_bit()) =>
            {
                self.rung_by_rung([then, otherwise], |circuit, [then, otherwise]| {
                    circuit.choose(bit, &then, &otherwise)
                })
            }
            _ => {
                let gate = Gate::Choose(self.wire(bit)?, self.wire(then)?, self.wire(otherwise)?);
                self.gate(gate, then.bounds.hull(otherwise.bounds))
            }
        }
    }

    /// A ladder that has the values of two others. `join` tells from their bits whether it reaches each.
    fn rung_by_rung(
        &mut self,
        [a, b]: [&Number; 2],
        mut join: impl FnMut(&mut Self, [Number; 2]) -> Result<Number, Stop>,
    ) -> Result<Number, Stop> {
        let mut rungs = self.rungs(a)?;
        rungs.append(&mut self.rungs(b)?);
        rungs.sort_by_key(|rung| rung.value);
        rungs.dedup_by_key(|rung| rung.value);
        self.reserve::<Rung>(rungs.len())?;
        for rung in &mut rungs {
            let bits = [self.reaches(a, rung.value)?, self.reaches(b, rung.value)?];
            rung.is_reached = join(self, bits)?;
        }
        Ok(Number::ladder(rungs))
    }
}
