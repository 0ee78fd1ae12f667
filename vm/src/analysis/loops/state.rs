//! What is known of a loop's state: an interval for each number in it, and two for each pool.

use crate::analysis::PoolBounds;
use crate::analysis::interval::{Interval, UNBOUNDED};
use crate::analysis::pool::AbstractPool;
use crate::analysis::record::AbstractRecord;

/// Its parts are its numbers, then the rounds done, and then the length and the elements of each pool.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct AbstractState {
    pub parts: Vec<Interval>,
    /// Which part is the rounds done.
    pub rounds_part: usize,
}

impl AbstractState {
    pub fn new(record: &AbstractRecord, rounds: Interval) -> Self {
        let of_pools = record
            .pools
            .iter()
            .flat_map(|pool| [pool.len(), pool.element()]);
        let parts = record
            .numbers
            .iter()
            .map(|number| number.interval)
            .chain([rounds])
            .chain(of_pools);
        Self {
            parts: parts.map(Interval::loose).collect(),
            rounds_part: record.numbers.len(),
        }
    }

    /// Its numbers, and then the rounds done.
    pub fn numbers(&self) -> &[Interval] {
        &self.parts[..=self.rounds_part]
    }

    pub fn pools(&self) -> Vec<PoolBounds> {
        let pools = self.parts[self.rounds_part + 1..].as_chunks().0;
        pools
            .iter()
            .map(|&[len, element]| PoolBounds::new(len, element, len.high.value as f64))
            .collect()
    }

    /// Leaves out the states in which a number or a length is further from 0 than `cap`, or a length is over `max_len`.
    pub fn cap(&mut self, cap: i128, max_len: i128) {
        for part in self.parts_that_can_be_cut() {
            let highest = if part > self.rounds_part {
                cap.min(max_len)
            } else {
                cap
            };
            self.tighten(part, Interval::outer(-cap, highest));
        }
    }

    pub fn rounds(&self) -> Interval {
        self.parts[self.rounds_part]
    }

    /// The values of the loop's names. The last number is the rounds done.
    pub fn record(&self) -> AbstractRecord {
        let (numbers, pools) = self.parts.split_at(self.rounds_part + 1);
        AbstractRecord {
            numbers: numbers.iter().map(|&number| number.into()).collect(),
            pools: pools
                .as_chunks()
                .0
                .iter()
                .map(|&[len, element]| AbstractPool::within(len, element))
                .collect(),
        }
    }

    pub fn is_bounded(&self) -> bool {
        self.parts
            .iter()
            .all(|part| part.low.is_finite() && part.high.is_finite())
    }

    /// Covers every state.
    pub fn anything(&self) -> Self {
        let parts = (0..self.parts.len())
            .map(|part| Interval::outer(self.floor(part), UNBOUNDED))
            .collect();
        Self {
            parts,
            rounds_part: self.rounds_part,
        }
    }

    /// The parts that stand for one number each. The elements of a pool may lie on both sides of a cut.
    pub fn parts_that_can_be_cut(&self) -> impl Iterator<Item = usize> + use<> {
        (0..=self.rounds_part).chain((self.rounds_part + 1..self.parts.len()).step_by(2))
    }

    /// The least that a part can be. Rounds and lengths are counts.
    fn floor(&self, part: usize) -> i128 {
        let is_a_length = part > self.rounds_part && (part - self.rounds_part) % 2 == 1;
        if part == self.rounds_part || is_a_length {
            0
        } else {
            -UNBOUNDED
        }
    }

    /// Covers both.
    pub fn or(&self, other: &Self) -> Self {
        let parts = self
            .parts
            .iter()
            .zip(&other.parts)
            .map(|(a, &b)| a.union(b))
            .collect();
        Self {
            parts,
            rounds_part: self.rounds_part,
        }
    }

    /// Gives up each bound that is not where it was `before`.
    pub fn widen(&mut self, before: &Self) {
        for (part, before) in before.parts.iter().enumerate() {
            let Interval { low, high, .. } = self.parts[part];
            let low = if low == before.low {
                low.value
            } else {
                self.floor(part)
            };
            self.parts[part] = Interval::outer(
                low,
                if high == before.high {
                    high.value
                } else {
                    UNBOUNDED
                },
            );
        }
    }

    /// Takes in other `bounds` that are known to cover a part too.
    pub fn tighten(&mut self, part: usize, bounds: Interval) {
        let known = self.parts[part];
        let low = known.low.value.max(bounds.low.value);
        let high = known.high.value.min(bounds.high.value);
        // Bounds that share nothing describe no roll at all, and then any will do.
        if low <= high {
            self.parts[part] = Interval::outer(low, high);
        }
    }

    pub fn tighten_all(&mut self, bounds: &Self) {
        bounds
            .parts
            .iter()
            .enumerate()
            .for_each(|(part, &bounds)| self.tighten(part, bounds));
    }
}
