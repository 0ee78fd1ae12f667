//! A pool in every lane: one column for each die, with `ABSENT` where a lane has none.

use super::column::{Column, Lane, LaneTest};
use crate::Test;
use crate::rules::score::Scoring;
use crate::stream::LANES;

#[derive(Debug, Default)]
pub(crate) struct Rows<L> {
    /// Those past `len` are spare, and hold junk.
    columns: Vec<Column<L>>,
    len: usize,
    /// Whether any value may be `ABSENT`, in a lane that was active when the pool was made.
    pub has_holes: bool,
}

impl<L: Lane> Rows<L> {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
        self.has_holes = false;
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn all(&self) -> &[Column<L>] {
        &self.columns[..self.len]
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [Column<L>] {
        &mut self.columns[..self.len]
    }

    /// Adds a row, which the caller must fill.
    #[inline(always)]
    pub fn grow(&mut self) -> &mut Column<L> {
        if self.len == self.columns.len() {
            self.add_spare();
        }
        self.len += 1;
        &mut self.columns[self.len - 1]
    }

    #[cold]
    fn add_spare(&mut self) {
        // By a little at a time, since a row is large and the count of them grows slowly.
        if self.columns.len() == self.columns.capacity() {
            self.columns.reserve_exact(self.columns.len() / 8 + 4);
        }
        self.columns.push(Column::zero());
    }

    #[inline(always)]
    pub fn extend(&mut self, rows: &[Column<L>], has_holes: bool) {
        for row in rows {
            *self.grow() = *row;
        }
        self.has_holes |= has_holes;
    }

    /// Becomes `other` in the lanes that `kept` leaves out.
    #[inline(always)]
    pub fn keep_or(&mut self, kept: &Column<L>, other: &Self) {
        self.has_holes |= other.has_holes || self.len != other.len;
        while self.len < other.len {
            *self.grow() = Column::splat(L::ABSENT);
        }
        let (shared, longer) = self.all_mut().split_at_mut(other.len);
        for (row, other) in shared.iter_mut().zip(other.all()) {
            row.merge_two(other, kept, |own, other, kept| kept.choose(own, other));
        }
        for row in longer {
            row.merge(kept, |own, kept| kept.choose(own, L::ABSENT));
        }
    }

    /// Changes each value that is there, given its lane's `operand`.
    #[inline(always)]
    pub fn change(&mut self, operand: &Column<L>, change: impl Fn(L, L) -> L) {
        for row in self.all_mut() {
            row.merge(operand, |value, operand| {
                value.present().choose(change(value, operand), value)
            });
        }
    }

    /// Makes the values of the last `dice` rows stand twice where `matches` says so.
    #[inline(always)]
    pub fn double(&mut self, dice: usize, operand: &Column<L>, matches: impl Fn(L, L) -> L) {
        self.has_holes = true;
        for row in self.len - dice..self.len {
            let mut copy = self.columns[row];
            copy.merge(operand, |value, operand| {
                matches(value, operand).choose(value, L::ABSENT)
            });
            *self.grow() = copy;
        }
    }

    /// Adds what each die is worth to `total`.
    #[inline(always)]
    pub fn add_worth(&self, scoring: Option<&LaneScoring<L>>, total: &mut Column<L>) {
        for row in self.all() {
            match scoring {
                None => total.merge(row, |total, value| total.plus(value & value.present())),
                Some(scoring) => total.merge(row, |total, value| {
                    total.plus(scoring.worth(value) & value.present())
                }),
            }
        }
    }

    /// How many values of each lane pass `test` against that lane's `operand`.
    /// It is given `ABSENT` values too.
    #[inline(always)]
    pub fn count(&self, operand: &Column<L>, test: impl Fn(L, L) -> bool) -> Column<L> {
        let mut count = Column::<L>::zero();
        let (pairs, odd) = self.all().as_chunks::<2>();
        for [first, second] in pairs {
            for lane in 0..LANES {
                let passes = |row: &Column<L>| L::mask(test(row.0[lane], operand.0[lane]));
                count.0[lane] = count.0[lane].minus(passes(first)).minus(passes(second));
            }
        }
        for row in odd {
            count.merge_two(row, operand, |count, value, operand| {
                count.minus(L::mask(test(value, operand)))
            });
        }
        count
    }

    #[inline(always)]
    pub fn lengths(&self) -> Column<L> {
        if self.has_holes {
            self.count(&Column::zero(), |value, _| value != L::ABSENT)
        } else {
            Column::splat(L::wrap(self.len as i64))
        }
    }

    /// The lowest and highest value in any lane, or `None` if there is none.
    #[inline(always)]
    pub fn extremes(&self) -> Option<(L, L)> {
        let mut highest = Column::splat(L::ABSENT);
        let mut lowest_negated = Column::splat(L::ABSENT);
        for row in self.all() {
            highest.merge(row, L::max);
            lowest_negated.merge(row, |best, value| best.max(value.negated()));
        }
        let highest = highest.fold(L::ABSENT, L::max);
        (highest != L::ABSENT)
            .then_some((lowest_negated.fold(L::ABSENT, L::max).negated(), highest))
    }

    /// The values of one lane.
    pub fn lane(&self, lane: usize) -> impl Iterator<Item = i64> {
        self.all()
            .iter()
            .map(move |row| row.0[lane])
            .filter(|&value| value != L::ABSENT)
            .map(Into::into)
    }

    /// Sets one value in each of some `lanes`. Each names its own row, which is at most one past the last.
    pub fn set_in_lanes(&mut self, lanes: &Column<L>, rows: &Column<L>, values: &Column<L>) {
        for lane in lanes.nonzero_lanes() {
            self.set(lane, rows.0[lane].into() as usize, values.0[lane]);
        }
    }

    /// Sets value number `row` of one lane, in a pool that is being filled lane by lane.
    pub fn set(&mut self, lane: usize, row: usize, value: L) {
        if row == self.len {
            *self.grow() = Column::splat(L::ABSENT);
        }
        self.columns[row].0[lane] = value;
        self.has_holes = true;
    }
}

/// A [`Scoring`] for lanes.
#[derive(Clone, Copy)]
pub(crate) struct LaneScoring<L> {
    pub success: LaneTest<L>,
    failure: LaneTest<L>,
    pub has_failures: bool,
}

impl<L: Lane> LaneScoring<L> {
    #[inline(always)]
    pub fn new(scoring: Scoring) -> Self {
        Self {
            success: LaneTest::new(scoring.success),
            failure: LaneTest::new(scoring.failure),
            has_failures: scoring.failure != Test::NEVER,
        }
    }

    #[inline(always)]
    pub fn worth(&self, value: L) -> L {
        self.success
            .passes(value)
            .choose(L::ONE, self.failure.passes(value))
    }
}
