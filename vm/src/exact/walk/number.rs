//! A number that depends on the dice, in a form that lets the walk forget the most.
//!
//! A **sum** of multiples of wires stays open to more terms, which are later added in the order in which
//! the walk comes to them. So only a running total is carried, however the program bracketed them.
//!
//! A **ladder** is a number such as the third highest die, told by whether it reaches each value that it
//! can have. The walk learns each of those bits at the face itself. So two ladders are compared a rung at
//! a time, and neither number is ever carried.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::Stop;
use super::circuit::{Circuit, Gate, WeightedWire, Wire, WireBounds};
use crate::exact::budget::price;

type Terms = SmallVec<[WeightedWire; 2]>;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::exact) struct Number {
    form: AffineForm,
    pub bounds: WireBounds,
}

#[derive(Clone, Debug, PartialEq)]
enum AffineForm {
    /// The terms are in the order of their wires, and each depends on some dice.
    Sum { constant: i64, terms: Terms },
    /// Every value that it can have but the lowest, in ascending order.
    Ladder(Rc<[Rung]>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rung {
    pub value: i64,
    /// 1 if the number is at least that, or else 0.
    pub is_reached: Number,
}

impl Number {
    /// A small constant, such as a count of dice.
    pub fn of(value: i64) -> Self {
        Self {
            form: AffineForm::Sum {
                constant: value,
                terms: Terms::new(),
            },
            bounds: WireBounds::only(value),
        }
    }

    /// Any constant that a circuit can hold.
    pub fn checked(value: i64) -> Result<Self, Stop> {
        WireBounds::new(value.into(), value.into()).map(|_| Self::of(value))
    }

    /// The value, if there is only one.
    pub fn certain(&self) -> Option<i64> {
        (self.bounds.low == self.bounds.high).then_some(self.bounds.low)
    }

    /// The number whose values are those of the `rungs`, in ascending order. The first is surely reached.
    pub(super) fn ladder(rungs: impl IntoIterator<Item = Rung>) -> Self {
        let mut rungs = rungs.into_iter();
        let mut low = rungs.next().expect("a number has a value").value;
        let mut unsure: Vec<Rung> = Vec::new();
        for rung in rungs {
            match rung.is_reached.certain() {
                Some(0) => break,
                Some(_) => {
                    low = rung.value;
                    unsure.clear();
                }
                None if rung.value == unsure.last().map_or(low, |below| below.value) => {}
                None => unsure.push(rung),
            }
        }
        match &unsure[..] {
            [] => Self::of(low),
            [only] if (low, only.value) == (0, 1) => only.is_reached.clone(),
            [.., top] => Self {
                bounds: WireBounds {
                    low,
                    high: top.value,
                },
                form: AffineForm::Ladder(unsure.into()),
            },
        }
    }

    /// Whether it has its rungs at hand. So does any number with no more than two values.
    pub(super) fn is_ladder(&self) -> bool {
        matches!(self.form, AffineForm::Ladder(_)) || self.bounds.span() <= 1
    }

    /// Whether it is a ladder, and more than a constant or a bit.
    pub(super) fn has_rungs(&self) -> bool {
        matches!(self.form, AffineForm::Ladder(_))
    }

    pub(super) fn is_bit(&self) -> bool {
        self.bounds.low >= 0 && self.bounds.high <= 1
    }

    pub(super) fn term_count(&self) -> usize {
        match &self.form {
            AffineForm::Sum { constant: _, terms } => terms.len(),
            AffineForm::Ladder(rungs) => rungs.len(),
        }
    }

    /// The same number, which its maker knows to be within `bounds`.
    pub(super) fn known_within(mut self, bounds: WireBounds) -> Self {
        if !self.has_rungs() {
            self.bounds = self.bounds.within(bounds);
        }
        self.certain().map_or(self, Self::of)
    }
}

impl Circuit<'_> {
    /// The number on the wire of a `gate`.
    pub(super) fn gate(&mut self, gate: Gate, bounds: WireBounds) -> Result<Number, Stop> {
        if bounds.span() == 0 {
            return Ok(Number::of(bounds.low));
        }
        let wire = self.add(gate, bounds)?;
        Ok(Number {
            form: AffineForm::Sum {
                constant: 0,
                terms: smallvec![WeightedWire { wire, scale: 1 }],
            },
            bounds,
        })
    }

    /// A wire that holds the `number`.
    pub fn wire(&mut self, number: &Number) -> Result<Wire, Stop> {
        match &number.form {
            AffineForm::Ladder(_) => self.sum([(number, 1)]).and_then(|sum| self.wire(&sum)),
            AffineForm::Sum { constant, terms } => match (*constant, &terms[..]) {
                (constant, []) => self.add(Gate::Constant(constant), number.bounds),
                (0, &[WeightedWire { wire, scale: 1 }]) => Ok(wire),
                (constant, terms) => self.add(
                    Gate::Sum {
                        constant,
                        terms: terms.into(),
                    },
                    number.bounds,
                ),
            },
        }
    }

    /// The same number, as a sum of at most one term.
    pub(super) fn shortened(&mut self, number: &Number) -> Result<Number, Stop> {
        if number.certain().is_some() {
            return Ok(number.clone());
        }
        let terms = smallvec![WeightedWire {
            wire: self.wire(number)?,
            scale: 1
        }];
        Ok(Number {
            form: AffineForm::Sum { constant: 0, terms },
            bounds: number.bounds,
        })
    }

    /// The sum of some numbers, each times a scale.
    pub fn sum<'n>(
        &self,
        parts: impl IntoIterator<Item = (&'n Number, i64)>,
    ) -> Result<Number, Stop> {
        let mut sum = OpenSum::default();
        let mut low = 0_i128;
        let mut high = 0_i128;
        for (number, scale) in parts {
            self.budget
                .charge(1 + number.term_count(), price::OPERATION)?;
            let [least, most] = number.bounds.scaled(scale);
            low += least;
            high += most;
            // Checked at each part, so that a sum which overflows on its way is declined too.
            WireBounds::new(low, high)?;
            sum.add(number, scale).ok_or(Stop::Declined)?;
        }
        sum.close(WireBounds::new(low, high)?).ok_or(Stop::Declined)
    }

    pub(super) fn minus(&self, left: &Number, right: &Number) -> Result<Number, Stop> {
        self.sum([(left, 1), (right, -1)])
    }

    /// The opposite of a bit.
    pub(super) fn not(&self, bit: &Number) -> Result<Number, Stop> {
        self.minus(&Number::of(1), bit)
    }

    /// 1 if the `number` is at least `value`, or else 0.
    pub(super) fn reaches(&mut self, number: &Number, value: i64) -> Result<Number, Stop> {
        let WireBounds { low, high } = number.bounds;
        if value <= low || value > high {
            return Ok(Number::of((value <= low).into()));
        }
        match &number.form {
            AffineForm::Ladder(rungs) => Ok(rungs
                [rungs.partition_point(|rung| rung.value < value)]
            .is_reached
            .clone()),
            AffineForm::Sum {
                constant: _,
                terms: _,
            } if low + 1 == high => self.minus(number, &Number::of(low)),
            AffineForm::Sum { constant, terms: _ } => {
                // Without its constant, the sum is shared by all the tests of it.
                let wire = self
                    .minus(number, &Number::of(*constant))
                    .and_then(|rest| self.wire(&rest))?;
                self.gate(Gate::Reaches(wire, value - constant), WireBounds::BIT)
            }
        }
    }

    /// A rung for each value that the `number` may have, the lowest too.
    pub(super) fn rungs(&mut self, number: &Number) -> Result<Vec<Rung>, Stop> {
        let mut all = vec![Rung {
            value: number.bounds.low,
            is_reached: Number::of(1),
        }];
        if let AffineForm::Ladder(rungs) = &number.form {
            self.budget.charge(rungs.len(), price::OPERATION)?;
            all.extend_from_slice(rungs);
            return Ok(all);
        }
        self.reserve::<Rung>(number.bounds.span())?;
        for value in number.bounds.low + 1..=number.bounds.high {
            all.push(Rung {
                value,
                is_reached: self.reaches(number, value)?,
            });
        }
        Ok(all)
    }

    /// Pays for a list of so many `items`, which may last as long as the circuit.
    pub(super) fn reserve<T>(&mut self, items: impl TryInto<u64>) -> Result<(), Stop> {
        let items = items.try_into().unwrap_or(u64::MAX);
        self.memory.grow(items, size_of::<T>())?;
        Ok(self.budget.charge(items, price::OPERATION)?)
    }
}

/// A sum in the making. Its methods give `None` on overflow.
#[derive(Default)]
struct OpenSum {
    constant: i64,
    terms: Terms,
}

impl OpenSum {
    fn add(&mut self, number: &Number, scale: i64) -> Option<()> {
        match &number.form {
            AffineForm::Sum { constant, terms } => {
                self.constant = self.constant.checked_add(constant.checked_mul(scale)?)?;
                for &WeightedWire { wire, scale: own } in terms {
                    self.terms.push(WeightedWire {
                        wire,
                        scale: own.checked_mul(scale)?,
                    });
                }
            }
            AffineForm::Ladder(rungs) => {
                let mut below = number.bounds.low;
                self.add(&Number::of(below), scale)?;
                for Rung { value, is_reached } in rungs.iter() {
                    self.add(is_reached, (value - below).checked_mul(scale)?)?;
                    below = *value;
                }
            }
        }
        Some(())
    }

    fn close(mut self, bounds: WireBounds) -> Option<Number> {
        WireBounds::new(self.constant.into(), self.constant.into()).ok()?;
        self.terms.sort_unstable_by_key(|term| term.wire);
        let mut terms = Terms::new();
        for alike in self.terms.chunk_by(|a, b| a.wire == b.wire) {
            let scale = alike
                .iter()
                .try_fold(0, |sum, term| term.scale.checked_add(sum))?;
            if scale != 0 {
                terms.push(WeightedWire {
                    wire: alike[0].wire,
                    scale,
                });
            }
        }
        Some(match (terms.is_empty(), bounds.span()) {
            (true, _) => Number::of(self.constant),
            (false, 0) => Number::of(bounds.low),
            (false, _) => Number {
                form: AffineForm::Sum {
                    constant: self.constant,
                    terms,
                },
                bounds,
            },
        })
    }
}
