//! Makes the nodes of arithmetic, and leaves out those that constants, bounds or a simple identity make needless.
//!
//! Lanes wrap, so an identity of sums holds whatever the values are. A comparison gives a *mask*, which is -1 where it
//! holds and 0 elsewhere. The language's 1 or 0 is a negated mask, and the negation usually cancels where it is used.

use super::graph::{ALL, Graph, ONE, Value, ZERO};
use super::{LaneOp, Operation};
use crate::analysis::Interval;
use crate::{Binary, Compare, Rounding, Unary};

/// Numbers within this of 0 fit the narrowest lanes, and so does the sum of two.
const SMALL: i128 = 16_000;
/// A quotient up to this is found by comparing the dividend with each multiple of the divisor.
const MAX_QUOTIENT_COMPARED: i64 = 3;

impl LaneOp {
    /// The operation that gives the same with its operands swapped.
    fn mirrored(self) -> Self {
        match self {
            Self::Subtract => Self::SubtractFrom,
            Self::SubtractFrom => Self::Subtract,
            Self::Greater => Self::Less,
            Self::Less => Self::Greater,
            Self::AndNot => Self::NotAnd,
            Self::NotAnd => Self::AndNot,
            Self::Add
            | Self::Multiply
            | Self::Min
            | Self::Max
            | Self::Equal
            | Self::And
            | Self::Or
            | Self::Xor => self,
            Self::ShiftRight => unreachable!("a shift is by a constant"),
        }
    }

    fn bounds(self, a: Interval, b: Interval) -> Interval {
        let mask_of = |compare| a.binary(Binary::Compare(compare), b).unary(Unary::Negate);
        let or_zero = |bounds: Interval| bounds.union(Interval::exactly(0));
        let bounds = match self {
            Self::Add => a.binary(Binary::Add, b),
            Self::Subtract => a.binary(Binary::Subtract, b),
            Self::SubtractFrom => b.binary(Binary::Subtract, a),
            Self::Multiply => a.binary(Binary::Multiply, b),
            Self::Min => a.binary(Binary::Min, b),
            Self::Max => a.binary(Binary::Max, b),
            Self::Greater => mask_of(Compare::Greater),
            Self::Less => mask_of(Compare::Less),
            Self::Equal => mask_of(Compare::Equal),
            Self::And if is_mask(b) => or_zero(a),
            // Either the first operand is a mask, or the second is a constant that is not negative.
            Self::And | Self::NotAnd => or_zero(b),
            Self::AndNot => or_zero(a),
            Self::Or | Self::Xor => Interval::outer(-1, 0),
            Self::ShiftRight => {
                Interval::outer(a.low.value >> b.low.value, a.high.value >> b.low.value)
            }
        };
        bounds.loose()
    }
}

fn is_mask(bounds: Interval) -> bool {
    bounds.low.value >= -1 && bounds.high.value <= 0
}

impl Graph {
    fn lanewise(&mut self, op: LaneOp, a: Value, b: Value) -> Value {
        let bounds = op.bounds(self.bounds(a), self.bounds(b));
        match (a, b) {
            (Value::Constant(a), Value::Constant(b)) => Value::Constant(op.apply(a, b)),
            (Value::Constant(a), _) => {
                self.pure(Operation::WithConstant(op.mirrored(), a), &[b], bounds)
            }
            (_, Value::Constant(b)) => self.pure(Operation::WithConstant(op, b), &[a], bounds),
            _ => self.pure(Operation::Pair(op), &[a, b], bounds),
        }
    }

    /// The operands of a `value`, if it was made by `op`.
    fn operands(&self, value: Value, op: LaneOp) -> Option<(Value, Value)> {
        let (operation, inputs) = self.definition(value)?;
        if let Operation::WithConstant(found, constant) = operation {
            return (found == op).then(|| (inputs[0], Value::Constant(constant)));
        }
        (operation == Operation::Pair(op)).then(|| (inputs[0], inputs[1]))
    }

    /// The other value, if `mask` compares `value` with it for equality.
    pub fn equal_where(&self, mask: Value, value: Value) -> Option<Value> {
        let (a, b) = self.operands(mask, LaneOp::Equal)?;
        [(a, b), (b, a)]
            .into_iter()
            .find_map(|(own, other)| (own == value).then_some(other))
    }

    /// The ways in which a `value` is some number with a change added, or else taken away. One is itself and 0.
    fn as_changes(
        &self,
        value: Value,
        op: LaneOp,
    ) -> impl Iterator<Item = (Value, Value)> + Clone + use<> {
        let operands = self.operands(value, op);
        let swapped = operands.filter(|_| op == LaneOp::Add).map(|(a, b)| (b, a));
        [Some((value, ZERO)), operands, swapped]
            .into_iter()
            .flatten()
    }

    /// A selection between two changes of one number, as that number with a selected change. So a field that each arm
    /// of a `match` moves by its own amount takes one addition.
    fn select_change(&mut self, mask: Value, then: Value, otherwise: Value) -> Option<Value> {
        use LaneOp::{Add, Subtract};
        for (then_op, otherwise_op) in [
            (Add, Add),
            (Subtract, Subtract),
            (Add, Subtract),
            (Subtract, Add),
        ] {
            for (base, mut then_change) in self.as_changes(then, then_op) {
                let mut changes = self.as_changes(otherwise, otherwise_op);
                let Some((_, mut otherwise_change)) =
                    changes.find(|&(other, _)| other == base && base.node().is_some())
                else {
                    continue;
                };
                if then_op == Subtract && otherwise_op == Subtract {
                    let change = self.select(mask, then_change, otherwise_change);
                    return Some(self.subtract(base, change));
                }
                if then_op == Subtract {
                    then_change = self.negate(then_change);
                }
                if otherwise_op == Subtract {
                    otherwise_change = self.negate(otherwise_change);
                }
                let change = self.select(mask, then_change, otherwise_change);
                return Some(self.add(base, change));
            }
        }
        None
    }

    /// `x`, if `value` is `-x`.
    fn negation_of(&self, value: Value) -> Option<Value> {
        let (negated, from) = self.operands(value, LaneOp::SubtractFrom)?;
        (from == ZERO).then_some(negated)
    }

    /// The mask that is set where `value` is 1, if `value` is plainly 1 or 0.
    fn mask_behind(&self, value: Value) -> Option<Value> {
        match value {
            ZERO => Some(ZERO),
            ONE => Some(ALL),
            Value::Constant(_) | Value::Node(_) => self
                .negation_of(value)
                .filter(|&mask| is_mask(self.bounds(mask))),
        }
    }

    /// The mask that `mask` is the opposite of, if it was made so.
    fn opposite_of(&self, mask: Value) -> Option<Value> {
        let (opposite, flipped) = self.operands(mask, LaneOp::Xor)?;
        (flipped == ALL).then_some(opposite)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        for (a, b) in [(a, b), (b, a)] {
            if b == ZERO {
                return a;
            }
            if let Some(negated) = self.negation_of(b) {
                return self.subtract(a, negated);
            }
            if let Some((whole, part)) = self.operands(a, LaneOp::Subtract)
                && part == b
            {
                return whole;
            }
            if let (Some((base, Value::Constant(first))), Value::Constant(second)) =
                (self.operands(a, LaneOp::Add), b)
            {
                return self.add(base, Value::Constant(first.wrapping_add(second)));
            }
            if let Some((part, whole)) = self.operands(a, LaneOp::SubtractFrom)
                && part == b
            {
                return whole;
            }
        }
        self.lanewise(LaneOp::Add, a, b)
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        if a == b {
            return ZERO;
        }
        if let Value::Constant(b) = b {
            return self.add(a, Value::Constant(b.wrapping_neg()));
        }
        if let Some(negated) = self.negation_of(b) {
            return self.add(a, negated);
        }
        self.lanewise(LaneOp::Subtract, a, b)
    }

    pub fn negate(&mut self, value: Value) -> Value {
        self.subtract(ZERO, value)
    }

    pub fn sum(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        values
            .into_iter()
            .fold(ZERO, |sum, value| self.add(sum, value))
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        for (a, b) in [(a, b), (b, a)] {
            if let Some(mask) = self.mask_behind(b) {
                return self.masked(a, mask);
            }
        }
        self.lanewise(LaneOp::Multiply, a, b)
    }

    pub fn min(&mut self, a: Value, b: Value) -> Value {
        if a == b || self.high(a) <= self.low(b) {
            return a;
        }
        if self.high(b) <= self.low(a) {
            return b;
        }
        if let (Some(a), Some(b)) = (self.mask_behind(a), self.mask_behind(b)) {
            let both = self.masked(a, b);
            return self.negate(both);
        }
        self.lanewise(LaneOp::Min, a, b)
    }

    pub fn max(&mut self, a: Value, b: Value) -> Value {
        if a == b || self.high(a) <= self.low(b) {
            return b;
        }
        if self.high(b) <= self.low(a) {
            return a;
        }
        if let (Some(a), Some(b)) = (self.mask_behind(a), self.mask_behind(b)) {
            let either = self.or(a, b);
            return self.negate(either);
        }
        self.lanewise(LaneOp::Max, a, b)
    }

    /// `value` where `mask` is set, and 0 elsewhere. Of two masks, it is the lanes that both have.
    pub fn masked(&mut self, value: Value, mask: Value) -> Value {
        if mask == ALL || value == mask {
            return value;
        }
        if value == ALL {
            return mask;
        }
        if mask == ZERO || value == ZERO {
            return ZERO;
        }
        if let Some(inner) = self.mask_behind(value) {
            let both = self.masked(inner, mask);
            return self.negate(both);
        }
        // Tests of one small number are put together first, since they may then come to one operation or none.
        if let Some((Operation::Pair(op @ (LaneOp::And | LaneOp::AndNot)), &[outer, test])) =
            self.definition(value)
            && is_mask(self.bounds(test))
            && self.function(Operation::Pair(op), &[outer, test]).is_none()
            && self.function(Operation::Pair(op), &[mask, test]).is_some()
        {
            let test = if op == LaneOp::And {
                test
            } else {
                self.not(test)
            };
            let tests = self.masked(test, mask);
            return self.masked(outer, tests);
        }
        if let Some(opposite) = self.opposite_of(mask) {
            return self.lanewise(LaneOp::AndNot, value, opposite);
        }
        if let Some(opposite) = self.opposite_of(value) {
            return self.lanewise(LaneOp::AndNot, mask, opposite);
        }
        self.lanewise(LaneOp::And, value, mask)
    }

    /// `value` where `mask` is clear, and 0 elsewhere.
    pub fn unless(&mut self, value: Value, mask: Value) -> Value {
        let opposite = self.not(mask);
        self.masked(value, opposite)
    }

    pub fn not(&mut self, mask: Value) -> Value {
        self.opposite_of(mask)
            .unwrap_or_else(|| self.lanewise(LaneOp::Xor, mask, ALL))
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (ZERO, other) | (other, ZERO) => other,
            (ALL, _) | (_, ALL) => ALL,
            _ if a == b => a,
            _ => self.lanewise(LaneOp::Or, a, b),
        }
    }

    /// The mask of the lanes in which a condition is not 0.
    pub fn truth(&mut self, condition: Value) -> Value {
        self.compare(Compare::NotEqual, condition, ZERO)
    }

    /// The mask of the lanes in which `a` compares so with `b`.
    pub fn compare(&mut self, compare: Compare, a: Value, b: Value) -> Value {
        if a == b {
            return if compare.holds(0, 0) { ALL } else { ZERO };
        }
        match (a, b) {
            (Value::Constant(a), Value::Constant(b)) => {
                return Value::Constant(-i64::from(compare.holds(a, b)));
            }
            (Value::Constant(_), _) => return self.compare(compare.mirrored(), b, a),
            (_, Value::Constant(constant)) => {
                if let Some(mask) = self.compare_with_constant(compare, a, constant) {
                    return mask;
                }
            }
            _ => {}
        }
        let (op, is_opposite) = match compare {
            Compare::Equal => (LaneOp::Equal, false),
            Compare::NotEqual => (LaneOp::Equal, true),
            Compare::Greater => (LaneOp::Greater, false),
            Compare::AtMost => (LaneOp::Greater, true),
            Compare::Less => (LaneOp::Less, false),
            Compare::AtLeast => (LaneOp::Less, true),
        };
        let mask = self.lanewise(op, a, b);
        if is_opposite { self.not(mask) } else { mask }
    }

    /// The comparison in a form that takes fewer operations, if it has one.
    fn compare_with_constant(
        &mut self,
        compare: Compare,
        value: Value,
        constant: i64,
    ) -> Option<Value> {
        if let Some(mask) = self.mask_behind(value) {
            let [if_set, if_clear] =
                [1, 0].map(|bit| Value::Constant(-i64::from(compare.holds(bit, constant))));
            return Some(self.select(mask, if_set, if_clear));
        }
        if i128::from(constant).abs() >= SMALL {
            return None;
        }
        if let Some((base, Value::Constant(offset))) = self.operands(value, LaneOp::Add)
            && self.definition(base).is_some()
            && self.bounds(base).magnitude() < SMALL
            && i128::from(offset).abs() < SMALL
        {
            return Some(self.compare(compare, base, Value::Constant(constant - offset)));
        }
        let (strict, bound) = match compare {
            Compare::AtLeast => (Compare::Greater, constant - 1),
            Compare::AtMost => (Compare::Less, constant + 1),
            Compare::NotEqual if self.low(value) == constant => (Compare::Greater, constant),
            Compare::NotEqual | Compare::Equal | Compare::Less | Compare::Greater => return None,
        };
        Some(self.compare(strict, value, Value::Constant(bound)))
    }

    pub fn is_positive(&mut self, value: Value) -> Value {
        self.compare(Compare::Greater, value, ZERO)
    }

    /// `then` where `mask` is set, and `otherwise` elsewhere.
    pub fn select(&mut self, mask: Value, then: Value, otherwise: Value) -> Value {
        if mask == ALL || then == otherwise {
            return then;
        }
        if mask == ZERO {
            return otherwise;
        }
        if let Some(opposite) = self.opposite_of(mask) {
            return self.select(opposite, otherwise, then);
        }
        if let (Some(then), Some(otherwise)) = (self.mask_behind(then), self.mask_behind(otherwise))
        {
            let selected = self.select(mask, then, otherwise);
            return self.negate(selected);
        }
        if otherwise == ZERO {
            return self.masked(then, mask);
        }
        if then == ZERO {
            return self.unless(otherwise, mask);
        }
        if then == ALL && is_mask(self.bounds(otherwise)) {
            return self.or(mask, otherwise);
        }
        if let Some(changed) = self.select_change(mask, then, otherwise) {
            return changed;
        }
        // Two arms in a row that leave a field as it is need only one selection.
        if let Some((operation, &[inner, kept, ..])) = self.definition(otherwise)
            && kept == then
        {
            let last = if let Operation::ConstantIfClear(last) = operation {
                Some(Value::Constant(last))
            } else if operation == Operation::Select {
                self.definition(otherwise).map(|(_, inputs)| inputs[2])
            } else {
                None
            };
            if let Some(last) = last {
                let either = self.or(mask, inner);
                return self.select(either, then, last);
            }
        }
        let bounds = self.bounds(then).union(self.bounds(otherwise)).loose();
        match (then, otherwise) {
            (Value::Constant(high), Value::Constant(low))
                if let Some(difference) = high.checked_sub(low) =>
            {
                let change = self.masked(Value::Constant(difference), mask);
                self.add(change, otherwise)
            }
            (Value::Constant(then), _) => {
                let otherwise = Value::Node(self.in_register(otherwise));
                self.pure(Operation::ConstantIfSet(then), &[mask, otherwise], bounds)
            }
            (_, Value::Constant(otherwise)) => {
                self.pure(Operation::ConstantIfClear(otherwise), &[mask, then], bounds)
            }
            _ => self.pure(Operation::Select, &[mask, then, otherwise], bounds),
        }
    }

    pub fn unary(&mut self, operator: Unary, value: Value) -> Value {
        let negated = self.negate(value);
        match operator {
            Unary::Negate => negated,
            Unary::Abs => self.max(value, negated),
            Unary::NegateOdd => {
                let low_bit = self.lanewise(LaneOp::And, value, ONE);
                let is_odd = self.negate(low_bit);
                self.select(is_odd, negated, value)
            }
        }
    }

    /// The result of an operator, unless it may fail or has no simple form in lanes.
    pub fn binary(&mut self, operator: Binary, a: Value, b: Value) -> Option<Value> {
        Some(match operator {
            Binary::Add => self.add(a, b),
            Binary::Subtract => self.subtract(a, b),
            Binary::Multiply => self.multiply(a, b),
            Binary::Min => self.min(a, b),
            Binary::Max => self.max(a, b),
            Binary::Compare(compare) => {
                let mask = self.compare(compare, a, b);
                self.negate(mask)
            }
            Binary::Divide(_) | Binary::Remainder | Binary::Power if let Some(a) = a.constant() => {
                Value::Constant(operator.apply(a, b.constant()?).ok()?)
            }
            Binary::Divide(Rounding::Down) => self.quotient(a, b.constant()?)?,
            Binary::Divide(Rounding::TowardZero) if self.low(a) >= 0 => {
                self.quotient(a, b.constant()?)?
            }
            Binary::Remainder => self.remainder(a, b.constant()?)?,
            Binary::Power if b == Value::Constant(2) => self.multiply(a, a),
            Binary::Divide(_) | Binary::Power => return None,
        })
    }

    /// The quotient rounded down, where that needs no division.
    fn quotient(&mut self, dividend: Value, divisor: i64) -> Option<Value> {
        if divisor <= 0 || i128::from(divisor) >= SMALL {
            return None;
        }
        if divisor.count_ones() == 1 {
            return Some(self.lanewise(
                LaneOp::ShiftRight,
                dividend,
                Value::Constant(divisor.ilog2().into()),
            ));
        }
        let lowest = self.low(dividend).div_euclid(divisor);
        let highest = self.high(dividend).div_euclid(divisor);
        if highest - lowest > MAX_QUOTIENT_COMPARED {
            return None;
        }
        let mut quotient = Value::Constant(lowest);
        for multiple in lowest + 1..=highest {
            let reaches = self.compare(
                Compare::AtLeast,
                dividend,
                Value::Constant(multiple * divisor),
            );
            quotient = self.subtract(quotient, reaches);
        }
        Some(quotient)
    }

    fn remainder(&mut self, dividend: Value, divisor: i64) -> Option<Value> {
        let quotient = self.quotient(dividend, divisor)?;
        if divisor.count_ones() == 1 {
            return Some(self.lanewise(LaneOp::And, dividend, Value::Constant(divisor - 1)));
        }
        let multiple = self.multiply(quotient, Value::Constant(divisor));
        if multiple.constant().is_some() {
            return Some(self.subtract(dividend, multiple));
        }
        let bounds = Interval::outer(0, (divisor - 1).into());
        Some(self.pure(
            Operation::Pair(LaneOp::Subtract),
            &[dividend, multiple],
            bounds,
        ))
    }
}
