//! A function of one number that is constant over runs of its values, looked up in every lane.

use super::column::{Column, Lane};

/// A table with an entry for each value may have this many, beyond two for each run.
const MAX_SPARE_ENTRIES: u64 = 1_024;

#[derive(Debug)]
pub(in crate::batch) enum Table {
    /// An entry for each value from `first` on. The entries at the two ends serve for the values beyond them.
    Dense { first: i64, entries: Vec<i64> },
    /// An entry for each run. The first run has no start.
    Sparse {
        later_starts: Vec<i64>,
        entries: Vec<i64>,
    },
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
        let first = later_starts.first().map_or(low, |start| start - 1);
        let last = later_starts.last().copied().unwrap_or(low);
        if last.abs_diff(first) > MAX_SPARE_ENTRIES + 2 * entries.len() as u64 {
            return Self::Sparse {
                later_starts,
                entries,
            };
        }
        let entry_of = |value: i64| entries[later_starts.partition_point(|&start| start <= value)];
        Self::Dense {
            first,
            entries: (first..=last).map(entry_of).collect(),
        }
    }

    /// The lowest and the highest entry.
    pub fn extremes(&self) -> (i64, i64) {
        let (Self::Dense { entries, .. } | Self::Sparse { entries, .. }) = self;
        entries
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), &entry| {
                (low.min(entry), high.max(entry))
            })
    }

    /// Replaces each value with its entry.
    #[inline(always)]
    pub fn apply<L: Lane>(&self, values: &mut Column<L>) {
        match self {
            Self::Dense { first, entries }
                if L::wrap(*first).into() == *first && entries.len() < 1 << 15 =>
            {
                let low = L::wrap(*first);
                let high = L::saturate(first + (entries.len() as i64 - 1));
                values.update(|value| value.max(low).min(high).minus(low));
                values.update(|index| L::wrap(entries[index.into() as usize]));
            }
            Self::Dense { first, entries } => values.update(|value| {
                let index = value
                    .into()
                    .saturating_sub(*first)
                    .clamp(0, entries.len() as i64 - 1);
                L::wrap(entries[index as usize])
            }),
            Self::Sparse {
                later_starts,
                entries,
            } => {
                values.update(|value| {
                    L::wrap(entries[later_starts.partition_point(|&start| start <= value.into())])
                });
            }
        }
    }
}
