//! Rows of numbers, grouped so that equal rows can be rolled together.

use hashbrown::HashMap;

use crate::Simd;
use crate::simd::vectorized;
use crate::stream::ROWS_GROUPED_AT_ONCE;

/// Rows that lie in a box of at most so many points are numbered by their place in it, with no hashing.
const LARGEST_BOX: u64 = 4_096;

/// Equal rows have the same one, and no others do.
type Label = u16;
const _: () = assert!(ROWS_GROUPED_AT_ONCE <= 1 << Label::BITS && LARGEST_BOX <= 1 << Label::BITS);

/// Some rows that are equal.
#[derive(Clone, Copy, Debug)]
pub struct RowGroup {
    /// The place of the first.
    pub first_row: usize,
    /// How many there are.
    pub size: usize,
}

/// The rows of some columns, in groups. Its memory serves again for other rows.
#[derive(Debug, Default)]
pub struct Grouping {
    labels: Vec<Label>,
    groups: Vec<RowGroup>,
    /// By label: how many rows are in the groups before its own.
    starts: Vec<u32>,
}

impl Grouping {
    /// Each of the `columns` has so many `rows`, which are from 1 to [`ROWS_GROUPED_AT_ONCE`].
    pub fn regroup(&mut self, columns: &[&[i64]], rows: usize, simd: Simd) {
        let Self {
            labels,
            groups,
            starts,
        } = self;
        groups.clear();
        if columns.is_empty() {
            return groups.push(RowGroup {
                first_row: 0,
                size: rows,
            });
        }
        labels.resize(rows, 0);
        let kinds = label_by_box(columns, labels, simd)
            .unwrap_or_else(|| label_by_hashing(columns, labels));
        let mut sizes = vec![0_u32; kinds];
        labels
            .iter()
            .for_each(|&label| sizes[usize::from(label)] += 1);
        starts.resize(kinds, 0);
        let mut grouped = 0;
        for (first_row, &label) in labels.iter().enumerate() {
            let size = std::mem::take(&mut sizes[usize::from(label)]);
            if size > 0 {
                groups.push(RowGroup {
                    first_row,
                    size: size as usize,
                });
                starts[usize::from(label)] = grouped;
                grouped += size;
            }
            if grouped as usize == rows {
                break;
            }
        }
    }

    /// In the order of their first rows.
    pub fn groups(&self) -> &[RowGroup] {
        &self.groups
    }

    /// Gives each row one of the `results`, which has those of each group in turn.
    pub fn deal(&mut self, results: &[i64], rows: &mut [i64]) {
        let starts = &mut self.starts[..];
        for (row, &label) in rows.iter_mut().zip(&self.labels) {
            let next = &mut starts[usize::from(label)];
            *row = results[*next as usize];
            *next += 1;
        }
    }
}

/// Labels each row by its place in the smallest box around them all, unless that is large. Returns its size.
fn label_by_box(columns: &[&[i64]], labels: &mut [Label], simd: Simd) -> Option<usize> {
    labels.fill(0);
    let mut size = 1_u64;
    for column in columns {
        let (low, high) = small_range_of(column, simd)?;
        let step = size as Label;
        size =
            Some(size * (u64::from(high.abs_diff(low)) + 1)).filter(|&size| size <= LARGEST_BOX)?;
        vectorized!(simd, {
            for (label, &value) in labels.iter_mut().zip(*column) {
                *label = label.wrapping_add(
                    (value as Label)
                        .wrapping_sub(low as Label)
                        .wrapping_mul(step),
                );
            }
        });
    }
    Some(size as usize)
}

/// Labels each row by its number among the different rows. Returns how many of those there are.
fn label_by_hashing(columns: &[&[i64]], labels: &mut [Label]) -> usize {
    let mut numbers = HashMap::<(Label, i64), Label>::new();
    labels.fill(0);
    // Each column splits the groups of those before it.
    for column in columns {
        numbers.clear();
        for (label, &value) in labels.iter_mut().zip(*column) {
            let next = numbers.len() as Label;
            *label = *numbers.entry((*label, value)).or_insert(next);
        }
    }
    numbers.len()
}

/// Whether every value is in `-2^30..2^30`.
#[inline(always)]
pub fn are_small(values: &[i64]) -> bool {
    values
        .iter()
        .fold(0, |bits, value| bits | value.wrapping_add(1 << 30))
        >> 31
        == 0
}

/// The lowest and highest of a `column`, if its values [`are_small`].
fn small_range_of(column: &[i64], simd: Simd) -> Option<(i32, i32)> {
    vectorized!(simd, {
        // SIMD has no maximum of 64 bits.
        let widen =
            |(low, high): (i32, i32), &value: &i64| (low.min(value as i32), high.max(value as i32));
        are_small(column).then(|| column.iter().fold((i32::MAX, i32::MIN), widen))
    })
}

/// Adds each value of a `column`, times `scale`, to its total. Returns whether the values [`are_small`].
pub fn add_column(totals: &mut [i64], column: &[i64], scale: i64, simd: Simd) -> bool {
    vectorized!(simd, {
        let rows = totals.iter_mut().zip(column);
        match scale {
            1 => rows.for_each(|(total, value)| *total = total.wrapping_add(*value)),
            -1 => rows.for_each(|(total, value)| *total = total.wrapping_sub(*value)),
            _ => rows
                .for_each(|(total, value)| *total = total.wrapping_add(value.wrapping_mul(scale))),
        }
        are_small(column)
    })
}
