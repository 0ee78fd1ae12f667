//! A circuit: gates that work out numbers from how many dice show each face or higher.
//!
//! No gate can fail, and equal gates are made only once. So two spellings of one question often come to
//! the very same gates.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Stop;
use super::source::{DiceSource, SourceId};
use crate::exact::budget::{Budget, Reservation, price};
use crate::{Binary, Extreme};

/// No value in a circuit is further from 0, so none of its sums can overflow.
const LARGEST: i128 = 1 << 61;

/// The lowest and the highest that a value can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::exact) struct WireBounds {
    pub low: i64,
    pub high: i64,
}

impl WireBounds {
    pub const BIT: Self = Self { low: 0, high: 1 };

    pub fn new(low: i128, high: i128) -> Result<Self, Stop> {
        if low < -LARGEST || high > LARGEST {
            return Err(Stop::Declined);
        }
        Ok(Self {
            low: low as i64,
            high: high as i64,
        })
    }

    pub fn only(value: i64) -> Self {
        Self {
            low: value,
            high: value,
        }
    }

    /// How far the highest is above the lowest.
    pub fn span(self) -> u64 {
        self.high.abs_diff(self.low)
    }

    /// The least that covers both.
    pub fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// The part of these that is inside `other`, or else the end of `other` that is nearest.
    pub fn within(self, other: Self) -> Self {
        Self {
            low: other.clamp(self.low),
            high: other.clamp(self.high),
        }
    }

    #[inline]
    pub fn clamp(self, value: i64) -> i64 {
        value.max(self.low).min(self.high)
    }

    /// The ends of a multiple of the value, the lower first.
    pub fn scaled(self, scale: i64) -> [i128; 2] {
        let [a, b] = [self.low, self.high].map(|end| i128::from(end) * i128::from(scale));
        [a.min(b), a.max(b)]
    }
}

/// The output of a gate. A gate reads only wires that were made before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::exact) struct Wire(u32);

impl Wire {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A multiple of a wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct WeightedWire {
    pub wire: Wire,
    pub scale: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    /// How many dice of a source show one of its highest `faces` faces.
    Count {
        source: SourceId,
        faces: usize,
    },
    Constant(i64),
    Sum {
        constant: i64,
        terms: Rc<[WeightedWire]>,
    },
    Extreme(Extreme, Rc<[Wire]>),
    /// 1 if the wire is at least the number, or else 0.
    Reaches(Wire, i64),
    /// An operator that cannot fail within the bounds of its operands.
    Binary(Binary, Wire, Wire),
    /// The second wire if the first is 1, and the third if it is 0.
    Choose(Wire, Wire, Wire),
}

impl Gate {
    pub fn for_each_input(&self, mut visit: impl FnMut(Wire)) {
        match *self {
            Self::Count {
                source: _,
                faces: _,
            }
            | Self::Constant(_) => {}
            Self::Sum {
                constant: _,
                ref terms,
            } => terms.iter().for_each(|term| visit(term.wire)),
            Self::Extreme(_, ref wires) => wires.iter().copied().for_each(visit),
            Self::Reaches(wire, _) => visit(wire),
            Self::Binary(_, left, right) => [left, right].into_iter().for_each(visit),
            Self::Choose(bit, then, otherwise) => {
                [bit, then, otherwise].into_iter().for_each(visit)
            }
        }
    }
}

pub(in crate::exact) struct Circuit<'b> {
    pub(super) gates: Vec<(Gate, WireBounds)>,
    wires: HashMap<Gate, Wire>,
    pub(super) sources: Vec<DiceSource>,
    pub(super) budget: &'b Budget,
    pub(super) memory: Reservation<'b>,
}

impl<'b> Circuit<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        let memory = Reservation::empty(budget);
        Self {
            gates: Vec::with_capacity(64),
            wires: HashMap::with_capacity(64),
            sources: Vec::new(),
            budget,
            memory,
        }
    }

    pub(super) fn bounds(&self, wire: Wire) -> WireBounds {
        self.gates[wire.index()].1
    }

    /// The wire of a `gate`, whose value is within these `bounds` however the dice fall.
    pub(super) fn add(&mut self, gate: Gate, bounds: WireBounds) -> Result<Wire, Stop> {
        let mut inputs = 0_u64;
        gate.for_each_input(|_| inputs += 1);
        self.budget
            .charge(price::ROW + price::ELEMENT * inputs, 1)?;
        if let Gate::Sum { constant, terms } = &gate {
            // The terms may be added in any order.
            let reach = |term: &WeightedWire| {
                self.bounds(term.wire)
                    .scaled(term.scale)
                    .map(i128::abs)
                    .into_iter()
                    .max()
            };
            let reach = terms
                .iter()
                .filter_map(reach)
                .fold(i128::from(*constant).abs(), i128::saturating_add);
            WireBounds::new(-reach, reach)?;
        }
        let next = Wire(self.gates.len().try_into().map_err(|_| Stop::Declined)?);
        let wire = *self.wires.entry(gate.clone()).or_insert(next);
        if wire == next {
            // Twice its place in the list and in the map, which grow.
            self.memory.grow(
                4 * size_of::<(Gate, WireBounds)>() as u64
                    + inputs * size_of::<WeightedWire>() as u64,
                1,
            )?;
            self.gates.push((gate, bounds));
        }
        Ok(wire)
    }
}
