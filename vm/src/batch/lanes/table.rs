//! A function of one number that is constant over runs of its values, looked up in every lane.

use fearless_simd::{prelude::*, u8x32};

use super::column::{Column, Lane};
use crate::Simd;
use crate::stream::LANES;

/// A table with an entry for each value may have this many, beyond two for each run.
const MAX_SPARE_ENTRIES: u64 = 1_024;
/// The entries that one shuffle of bytes chooses among.
const PAGE: usize = 16;
const MAX_PAGES: usize = 8;

#[derive(Debug)]
pub(in crate::batch) struct Table {
    /// The lowest value of each run but the first.
    later_starts: Vec<i64>,
    /// One for each run.
    entries: Vec<i64>,
    /// With a layout by value, the first value. The entries at the two ends serve for the values beyond them.
    first: i64,
    layout: TableLayout,
}

#[derive(Debug)]
enum TableLayout {
    /// A byte for each value, which says how far its entry is above the `lowest`. Each page is there twice, to fill a
    /// vector.
    Bytes {
        pages: Vec<[u8; 2 * PAGE]>,
        lowest: i64,
    },
    /// An entry for each value.
    Dense(Vec<i64>),
    /// The runs are searched.
    Sparse,
}

impl Table {
    /// Each of the `runs` is its lowest value and its entry, in ascending order. Only values from `low` to `high` count.
    pub fn new(runs: impl Iterator<Item = (i64, i64)>, low: i64, high: i64) -> Self {
        let mut later_starts = Vec::new();
        let mut entries = Vec::new();
        for (start, entry) in runs {
            if entries.is_empty() || start <= low {
                entries = vec![entry];
            } else if start <= high && entries.last() != Some(&entry) {
                later_starts.push(start);
                entries.push(entry);
            }
        }
        let first = later_starts.first().map_or(0, |start| start - 1);
        let last = later_starts.last().copied().unwrap_or(0);
        let mut table = Self {
            later_starts,
            entries,
            first,
            layout: TableLayout::Sparse,
        };

        let fits_lanes = first > -(1 << 14) && last < 1 << 14;
        if !fits_lanes || last.abs_diff(first) > MAX_SPARE_ENTRIES + 2 * table.entries.len() as u64
        {
            return table;
        }
        let (lowest, highest) = table.extremes();
        let len = (last - first + 1) as usize;
        table.layout = if len <= PAGE * MAX_PAGES && highest.abs_diff(lowest) <= u8::MAX.into() {
            let byte = |index: usize| (table.entry(first + index as i64) - lowest) as u8;
            let page = |start| std::array::from_fn(|offset| byte(start + offset % PAGE));
            TableLayout::Bytes {
                pages: (0..len).step_by(PAGE).map(page).collect(),
                lowest,
            }
        } else {
            TableLayout::Dense((first..=last).map(|value| table.entry(value)).collect())
        };
        table
    }

    #[inline(always)]
    pub fn entry(&self, value: i64) -> i64 {
        self.entries[self.later_starts.partition_point(|&start| start <= value)]
    }

    /// The lowest and the highest entry.
    pub fn extremes(&self) -> (i64, i64) {
        self.entries
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), &entry| {
                (low.min(entry), high.max(entry))
            })
    }

    /// About how many simple operations a look-up is worth.
    pub fn cost(&self) -> usize {
        match &self.layout {
            TableLayout::Bytes { pages, lowest: _ } => 2 + pages.len(),
            TableLayout::Dense(_) => 14,
            TableLayout::Sparse => 100,
        }
    }

    /// Sets the column `output` to the entry of each value in the column `input`.
    #[inline(always)]
    pub fn apply<L: Lane>(
        &self,
        columns: &mut [Column<L>],
        input: usize,
        output: usize,
        simd: Simd,
    ) {
        let first = L::wrap(self.first);
        let index_among = |len: usize, value: L| {
            let last = first.plus(L::wrap(len as i64 - 1));
            value.max(first).min(last).minus(first).into()
        };
        match &self.layout {
            TableLayout::Bytes { pages, lowest } => {
                let mut bytes = [0; LANES];
                for (byte, &value) in bytes.iter_mut().zip(&columns[input].0) {
                    *byte = index_among(PAGE * pages.len(), value) as u8;
                }
                look_up_bytes(pages, &mut bytes, simd);
                let lowest = L::wrap(*lowest);
                for (entry, byte) in columns[output].0.iter_mut().zip(bytes) {
                    *entry = L::wrap(byte.into()).plus(lowest);
                }
            }
            TableLayout::Dense(entries) => {
                columns[output] = columns[input];
                columns[output].update(|value| L::wrap(index_among(entries.len(), value)));
                columns[output].update(|index| L::wrap(entries[index.into() as usize]));
            }
            TableLayout::Sparse => {
                columns[output] = columns[input];
                columns[output].update(|value| L::wrap(self.entry(value.into())));
            }
        }
    }
}

/// Replaces each index with that byte of the `pages`.
#[inline(always)]
fn look_up_bytes(pages: &[[u8; 2 * PAGE]], indices: &mut [u8; LANES], simd: Simd) {
    fearless_simd::dispatch!(simd.level(), simd => {
        for indices in indices.as_chunks_mut::<{ 2 * PAGE }>().0 {
            let whole = u8x32::from_slice(simd, indices);
            let offsets = whole & u8x32::splat(simd, PAGE as u8 - 1);
            let mut to_page = whole - offsets;
            let mut found = u8x32::from_slice(simd, &pages[0]).swizzle_dyn_within_blocks(offsets);
            for page in &pages[1..] {
                to_page -= u8x32::splat(simd, PAGE as u8);
                let is_here = to_page.simd_eq(u8x32::splat(simd, 0));
                found = is_here.select(u8x32::from_slice(simd, page).swizzle_dyn_within_blocks(offsets), found);
            }
            found.store_slice(indices);
        }
    });
}
