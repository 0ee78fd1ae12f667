//! Many rolls of a program: in columns where it can run there, and otherwise one by one.

use super::{Batch, BatchPlan, Output, RolledTotals, RowsOfResults};
use crate::{Fallible, Generator, Machine, OpenCounts, Prepared, SLICE, SLICE_WITH_LOOPS, Span};

impl Prepared {
    /// Fills `totals` with independent rolls: in columns if the program can run there, else one by one.
    pub fn fill(
        &self,
        batch: &mut Batch,
        machine: &mut Machine,
        generator: &mut dyn Generator,
        mut totals: &mut [i64],
    ) -> Fallible<()> {
        self.put_rolls(batch, machine, generator, totals.len(), &mut totals)
    }

    /// Adds to `totals` the very rolls that [`fill`](Self::fill) would give a slice of this length.
    pub fn append(
        &self,
        batch: &mut Batch,
        machine: &mut Machine,
        generator: &mut dyn Generator,
        rolls: usize,
        totals: &mut RolledTotals,
    ) -> Fallible<()> {
        self.put_rolls(batch, machine, generator, rolls, totals)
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
        generator: &mut dyn Generator,
        rolls: usize,
        take: &mut dyn FnMut(&[i64]),
    ) -> Fallible<()> {
        self.put_rolls(
            batch,
            machine,
            generator,
            rolls,
            &mut RowsOfResults {
                row: Vec::new(),
                take,
            },
        )
    }

    /// Gives `output` so many `rolls`.
    fn put_rolls(
        &self,
        batch: &mut Batch,
        machine: &mut Machine,
        mut generator: &mut dyn Generator,
        rolls: usize,
        output: &mut impl Output,
    ) -> Fallible<()> {
        let columns = self.batch_plan()?.columns_for(rolls);
        let single_rolls = columns.map_or(rolls, |plan| plan.needs_a_single_roll().into());
        for _ in 0..single_rolls {
            output.put_single(self, machine, &mut generator)?;
        }
        match columns {
            Some(plan) => batch.fill(self.code(), plan, generator, rolls - single_rolls, output),
            None => Ok(()),
        }
    }

    /// How many totals a simulation asks for at a time.
    pub fn slice_len(&self) -> usize {
        let has_queues = self
            .batch_plan()
            .ok()
            .and_then(|plan| plan.columns_for(SLICE))
            .is_some_and(|plan| plan.tape.segments.len() > 1);
        if has_queues { SLICE_WITH_LOOPS } else { SLICE }
    }

    /// The same program, with the counts of some terms left open, if it is a plain sum that allows that.
    /// Each is given by the span of its dice, with the place of its count among the values of a roll.
    pub fn with_open_counts(&self, open: &[(Span, usize)]) -> Option<OpenCounts> {
        self.scalar.with_open_counts(self.code(), open)
    }

    /// How `fill` runs the program, and why, in words.
    pub fn fill_strategy(&self) -> String {
        self.batch_plan().map_or_else(
            |problem| format!("not at all, because {}", problem.message()),
            BatchPlan::to_string,
        )
    }

    #[inline]
    fn batch_plan(&self) -> Fallible<&BatchPlan> {
        if let Some(plan) = self.batch.get() {
            return Ok(plan);
        }
        // Solving can be cancelled, and that must not decide the plan, which a seed depends on.
        if self.code().has_choices() {
            self.code().pick_tables()?;
        }
        Ok(self
            .batch
            .get_or_init(|| Box::new(BatchPlan::new(self.code()))))
    }
}
