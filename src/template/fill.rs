//! Many rolls of a template, each with its own values.
//!
//! Rows with the same key have the same program, and their rolls are alike and independent. So each such group is
//! one ordinary `fill`, whose totals are then dealt out to its rows in order. The shifts are added last.
//! A sum whose keys only count a few dice needs no groups, since each lane can have its own count.

use dicevm_vm::{Batch, Grouping, OpenCounts, ROWS_GROUPED_AT_ONCE, Simd, add_column};

use super::{Shift, Template, TemplateData, misuse};
use crate::generator::in_bulk;
use crate::{Error, ErrorKind, Generator, Roller};

impl<G: Generator> Roller<G> {
    /// Fills `totals` with a roll for each row of the `columns`: one for each of the template's
    /// [parameters](Template::params), as long as `totals`. It is as fair as [`fill`](Self::fill).
    ///
    /// ```
    /// let damage = dicevm::Compiler::new().template("(@n)d6+@m")?;
    /// let (mut roller, mut totals) = (dicevm::Roller::new(), [0; 3]);
    /// roller.fill_with(&damage, &[&[1, 8, 0], &[2, -1, 7]], &mut totals)?;
    /// assert_eq!(totals[2], 7);
    ///
    /// let error = roller.fill_with(&damage, &[&[1, -8, 0], &[2, -1, 7]], &mut totals).unwrap_err();
    /// assert_eq!(error.row(), Some(1));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    ///
    /// It is quickest with many rows for each set of values, leaving aside those that are only added to the total.
    /// An error gives the [`row`](Error::row) of values that failed, and then the totals mean nothing.
    pub fn fill_with(
        &mut self,
        template: &Template,
        columns: &[&[i64]],
        totals: &mut [i64],
    ) -> Result<(), Error> {
        let template = &*template.0;
        template.check_arity(columns.len(), "columns")?;
        if let Some((name, column)) = template
            .names
            .iter()
            .zip(columns)
            .find(|(_, it)| it.len() != totals.len())
        {
            let values = column.len();
            let rows = totals.len();
            return Err(misuse(format!(
                "the column for `@{name}` has length {values}, but the totals have {rows}"
            )));
        }
        let mut memory = FillMemory::default();
        for (first, totals) in (0..)
            .step_by(ROWS_GROUPED_AT_ONCE)
            .zip(totals.chunks_mut(ROWS_GROUPED_AT_ONCE))
        {
            let columns = columns
                .iter()
                .map(|column| &column[first..][..totals.len()])
                .collect();
            let mut stretch = Stretch {
                template,
                columns,
                first,
                memory: &mut memory,
            };
            stretch
                .fill_and_shift(self, totals)
                .unwrap_or_else(|| stretch.fill_as_bound(self, totals))?;
        }
        Ok(())
    }

    /// The same as [`fill_with`](Self::fill_with), for totals that may be fractions.
    pub fn fill_values_with(
        &mut self,
        template: &Template,
        columns: &[&[i64]],
        values: &mut [f64],
    ) -> Result<(), Error> {
        let mut totals = vec![0; values.len()];
        match self.fill_with(template, columns, &mut totals) {
            Ok(()) => values
                .iter_mut()
                .zip(totals)
                .for_each(|(value, total)| *value = total as f64),
            Err(error) if error.kind() == ErrorKind::Fraction => {
                // Each set of values has a denominator of its own, so each row is rolled alone.
                for (row, value) in values.iter_mut().enumerate() {
                    let params: Vec<i64> = columns.iter().map(|column| column[row]).collect();
                    let total = template
                        .bind(&params)
                        .and_then(|program| self.roll_total(&program));
                    *value = total.map_err(|error| error.in_row(row))?.to_f64();
                }
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn fill_sum(&mut self, sum: &OpenCounts, columns: &[&[i64]], totals: &mut [i64]) -> Option<()> {
        let batch = self
            .batch
            .get_or_insert_with(|| Box::new(Batch::new(Simd::chosen())));
        in_bulk(&mut self.generator, |generator| {
            sum.fill(batch, generator, columns, totals)
        })
    }
}

/// The rows that are grouped together.
struct Stretch<'a> {
    template: &'a TemplateData,
    columns: Vec<&'a [i64]>,
    /// Its place among all the rows.
    first: usize,
    memory: &'a mut FillMemory,
}

#[derive(Default)]
struct FillMemory {
    grouping: Grouping,
    /// The totals of each group in turn.
    rolled: Vec<i64>,
}

impl Stretch<'_> {
    /// The quick way. It is `None` if some row needs the program that is bound to all its values.
    fn fill_and_shift(
        &mut self,
        roller: &mut Roller<impl Generator>,
        totals: &mut [i64],
    ) -> Option<Result<(), Error>> {
        let template = self.template;
        let sum = template
            .only_sum
            .as_ref()
            .filter(|_| !template.keys.is_empty());
        let filled = sum
            .and_then(|(sum, _)| roller.fill_sum(sum, &self.columns, totals))
            .map(Ok)
            .or_else(|| {
                let keys: Vec<_> = template
                    .keys
                    .iter()
                    .map(|&place| self.columns[place])
                    .collect();
                let fill = |values: &[i64], totals: &mut [i64]| {
                    template.with_unshifted(values, |it| roller.fill(it, totals))
                };
                self.fill_groups(&keys, totals, fill)
            })?;
        let add = |&Shift { place, scale }| {
            add_column(totals, self.columns[place], scale, Simd::chosen())
        };
        template.shifts.iter().all(add).then_some(filled)
    }

    fn fill_as_bound(
        &mut self,
        roller: &mut Roller<impl Generator>,
        totals: &mut [i64],
    ) -> Result<(), Error> {
        let template = self.template;
        let fill = |values: &[i64], totals: &mut [i64]| {
            Some(
                template
                    .bind(values)
                    .and_then(|program| roller.fill(&program, totals)),
            )
        };
        self.fill_groups(&self.columns.clone(), totals, fill)
            .expect("every group is bound")
    }

    /// Groups the rows by these `keys`, and has `fill` roll each group, given the values of its first row.
    fn fill_groups(
        &mut self,
        keys: &[&[i64]],
        totals: &mut [i64],
        mut fill: impl FnMut(&[i64], &mut [i64]) -> Option<Result<(), Error>>,
    ) -> Option<Result<(), Error>> {
        let FillMemory { grouping, rolled } = self.memory;
        grouping.regroup(keys, totals.len(), Simd::chosen());
        let is_one_group = grouping.groups().len() == 1;
        rolled.resize(if is_one_group { 0 } else { totals.len() }, 0);
        let mut values = Vec::new();
        let mut room = if is_one_group {
            &mut *totals
        } else {
            &mut rolled[..]
        };
        for group in grouping.groups() {
            values.clear();
            values.extend(self.columns.iter().map(|column| column[group.first_row]));
            if let Err(error) = fill(
                &values,
                room.split_off_mut(..group.size)
                    .expect("the groups have every row"),
            )? {
                return Some(Err(error.in_row(self.first + group.first_row)));
            }
        }
        if !is_one_group {
            grouping.deal(rolled, totals);
        }
        Some(Ok(()))
    }
}
