//! Many rolls of a program: in columns where it can run there, and otherwise one by one.

use super::{Batch, BatchPlan, Output, RolledTotals, RowsOfResults};
use crate::{Fallible, Generator, Machine, OpenCounts, Prepared, Span};

impl Prepared {
    /// Fills `totals` with independent rolls: in columns if the program can run there, else one by one.
    pub fn fill(
        &self,
        batch: &mut Batch,
        machine: &mut Machine,
        mut generator: &mut dyn Generator,
        mut totals: &mut [i64],
    ) -> Fallible<()> {
        self.fill_in_columns(batch, generator, totals.len(), &mut totals)?;
        for total in totals {
            *total = self.roll(machine, &mut generator)?;
        }
        Ok(())
    }

    /// Adds to `totals` the very rolls that [`fill`](Self::fill) would give a slice of this length.
    pub fn append(
        &self,
        batch: &mut Batch,
        machine: &mut Machine,
        mut generator: &mut dyn Generator,
        rolls: usize,
        totals: &mut RolledTotals,
    ) -> Fallible<()> {
        for _ in self.fill_in_columns(batch, generator, rolls, totals)?..rolls {
            totals.wide.push(self.roll(machine, &mut generator)?);
        }
        Ok(())
    }

    /// Appends the rows of the very rolls that [`fill`](Self::fill) would give a slice of this length.
    pub fn fill_rows(
        &self,
        batch: &mut Batch,
        machine: &mut Machine,
        generator: &mut dyn Generator,
        rolls: usize,
        rows: &mut Vec<i64>,
    ) -> Fallible<()> {
        self.for_each_row(batch, machine, generator, rolls, &mut |row| {
            rows.extend(row)
        })
    }

    /// Hands `take` those rows one at a time, since each may have a million elements.
    pub fn for_each_row(
        &self,
        batch: &mut Batch,
        machine: &mut Machine,
        mut generator: &mut dyn Generator,
        rolls: usize,
        take: &mut dyn FnMut(&[i64]),
    ) -> Fallible<()> {
        let mut output = RowsOfResults {
            row: Vec::new(),
            take,
        };
        let done = self.fill_in_columns(batch, generator, rolls, &mut output)?;
        let RowsOfResults { mut row, take } = output;
        for _ in done..rolls {
            row.clear();
            self.roll_row(machine, &mut generator, &mut row)?;
            take(&row);
        }
        Ok(())
    }

    /// Makes as many of the `rolls` as columns serve for, and says how many that was.
    fn fill_in_columns(
        &self,
        batch: &mut Batch,
        generator: &mut dyn Generator,
        rolls: usize,
        output: &mut impl Output,
    ) -> Fallible<usize> {
        let Some((columns, rolls)) = self.batch_plan().columns_for(rolls) else {
            return Ok(0);
        };
        batch
            .fill(self.code(), columns, generator, rolls, output)
            .map(|()| rolls)
    }

    /// The same program, with the counts of some terms left open, if it is a plain sum that allows that.
    /// Each is given by the span of its dice, with the place of its count among the values of a roll.
    pub fn with_open_counts(&self, open: &[(Span, usize)]) -> Option<OpenCounts> {
        self.scalar.with_open_counts(self.code(), open)
    }

    /// How `fill` runs the program, and why, in words.
    pub fn fill_strategy(&self) -> String {
        self.batch_plan().to_string()
    }

    fn batch_plan(&self) -> &BatchPlan {
        self.batch
            .get_or_init(|| Box::new(BatchPlan::new(self.code())))
    }
}
