//! Lists whose order matters, each of which is known by its number. A pool forgets its order, but a `for` that has a
//! choice in it must not, and nor must a choice between options that are equally good.

use super::pools::PoolTable;
use super::rows::RowTable;
use crate::Fallible;
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;

/// The number of a sequence. That of the empty one is 0.
pub(super) type SequenceId = i64;

#[derive(Clone, Copy)]
pub(super) enum SequenceOp {
    /// A pool to its elements, the lowest first.
    Ascending,
    Descending,
    /// A pool to a 0 for each of its elements.
    Blanks,
    /// A number and a sequence to the longer sequence that starts with the number.
    Prepend,
    First,
    /// All but the first element.
    Rest,
}

/// Each row is the first element of a sequence, and the number of the rest.
pub(in crate::exact) struct Sequences<'b>(RowTable<'b>);

impl<'b> Sequences<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self(RowTable::new(2, budget))
    }

    fn prepend(&mut self, element: i64, rest: SequenceId) -> Fallible<SequenceId> {
        Ok(SequenceId::from(self.0.intern(&[element, rest])?) + 1)
    }

    fn split(&self, sequence: SequenceId) -> Option<(i64, SequenceId)> {
        let row = self.0.row(u32::try_from(sequence - 1).ok()?);
        Some((row[0], row[1]))
    }

    pub(super) fn of(&mut self, elements: &[i64]) -> Fallible<SequenceId> {
        elements
            .iter()
            .try_rfold(0, |rest, &element| self.prepend(element, rest))
    }

    pub fn elements(&self, sequence: SequenceId) -> impl Iterator<Item = i64> {
        std::iter::successors(self.split(sequence), |&(_, rest)| self.split(rest))
            .map(|(first, _)| first)
    }

    /// The result of a step, given its `first` and `last` operands.
    pub(super) fn apply(
        &mut self,
        op: SequenceOp,
        first: i64,
        last: i64,
        pools: &PoolTable,
    ) -> Fallible<i64> {
        match op {
            SequenceOp::Ascending => self.of(&pools.elements(last)?),
            SequenceOp::Descending => pools
                .elements(last)?
                .into_iter()
                .try_fold(0, |rest, element| self.prepend(element, rest)),
            SequenceOp::Blanks => (0..pools.len(last)).try_fold(0, |rest, _| self.prepend(0, rest)),
            SequenceOp::Prepend => self.prepend(first, last),
            SequenceOp::First => Ok(self.split(last).expect("it is not empty").0),
            SequenceOp::Rest => Ok(self.split(last).expect("it is not empty").1),
        }
    }

    /// Hands `take` each different order of some ascending `elements`. All have the same chance.
    pub(super) fn for_each_order<C: Chance>(
        &mut self,
        mut elements: Vec<i64>,
        take: &mut dyn FnMut(&[i64], C),
    ) -> Fallible<()> {
        let mut orders = vec![self.of(&elements)?];
        // The usual step to the next order, as a dictionary would list them.
        while let Some(place) = elements.windows(2).rposition(|pair| pair[0] < pair[1]) {
            elements[place + 1..].reverse();
            let larger = place
                + 1
                + elements[place + 1..].partition_point(|&later| later <= elements[place]);
            elements.swap(place, larger);
            orders.push(self.of(&elements)?);
        }
        let chance = C::ratio(1, orders.len() as u64);
        orders
            .into_iter()
            .for_each(|order| take(&[order], chance.clone()));
        Ok(())
    }
}
