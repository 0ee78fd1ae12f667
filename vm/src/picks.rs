//! Best play, as the rolling engines need it: for each place that chooses, a table from what is known there to the pick.
//!
//! The exact engine makes the tables (`exact/engine/game`). A table is keyed by just those *features* of a roll that
//! its picks depend on, so most have one or two.

use hashbrown::HashMap;

/// Where a roll holds a value when it comes to a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Slot(u16),
    /// On its stack, with so many values above it.
    Stack(usize),
}

/// One number that is read from a roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Number(Location),
    /// How many elements of a pool have this value.
    Count(Location, i64),
    /// How many elements a list has.
    Length(Location),
    /// The element of a list that has this index, or else 0.
    Element(Location, usize),
}

#[derive(Debug)]
pub(crate) struct PickTable {
    /// The instruction that chooses.
    pub at: usize,
    pub features: Vec<Feature>,
    /// Whether a feature counts the faces of dice that have a target.
    pub reads_scored_dice: bool,
    pub index: PickIndex,
    /// The elements of each pick, highest first. There are none if best play never comes here.
    pub picks: Vec<Box<[i64]>>,
}

/// Leads from the values of the features to one of the picks. Values that best play never has may lead to any.
#[derive(Debug)]
pub(crate) enum PickIndex {
    /// A cell for each combination of values.
    Dense {
        axes: Vec<Axis>,
        cells: PackedCells,
    },
    Sparse(HashMap<Box<[i64]>, u32>),
}

/// The values of one feature of a dense index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub low: i64,
    pub high: i64,
    /// How far apart the cells of neighbouring values are.
    pub stride: u32,
}

impl Axis {
    #[inline(always)]
    pub fn offset(self, value: i64) -> u32 {
        (value.max(self.low).min(self.high) - self.low) as u32 * self.stride
    }
}

/// Most choices have two picks, and a bit for each cell keeps even a million cells in the processor's cache.
#[derive(Debug)]
pub(crate) struct PackedCells {
    words: Vec<u32>,
    /// A cell has 2 to this power of bits.
    log_bits: u32,
}

impl PackedCells {
    pub fn new(cells: &[u16]) -> Self {
        let highest = cells.iter().copied().max().unwrap_or(0).max(1);
        let log_bits = (highest.ilog2() + 1).next_power_of_two().ilog2();
        let pack = |cells: &[u16]| {
            cells
                .iter()
                .rfold(0, |word, &cell| word << (1 << log_bits) | u32::from(cell))
        };
        Self {
            words: cells.chunks(32 >> log_bits).map(pack).collect(),
            log_bits,
        }
    }

    #[inline(always)]
    pub fn get(&self, offset: u32) -> u32 {
        self.cell_in(self.word_of(offset), offset)
    }

    /// The word that has the cell at an `offset`.
    #[inline(always)]
    pub fn word_of(&self, offset: u32) -> u32 {
        self.words[(offset >> (5 - self.log_bits)) as usize]
    }

    #[inline(always)]
    pub fn cell_in(&self, word: u32, offset: u32) -> u32 {
        let bits = 1 << self.log_bits;
        (word >> ((offset << self.log_bits) % 32)) & ((1 << bits) - 1)
    }
}

impl PickIndex {
    #[inline]
    pub fn find(&self, key: &[i64]) -> usize {
        match self {
            Self::Dense { axes, cells } => {
                let offsets = axes
                    .iter()
                    .zip(key)
                    .map(|(axis, &value)| axis.offset(value));
                cells.get(offsets.sum()) as usize
            }
            Self::Sparse(picks) => picks.get(key).map_or(0, |&pick| pick as usize),
        }
    }

    /// For an index of one feature: each of its values with the pick, in ascending order.
    pub fn along_one_feature(&self) -> Vec<(i64, i64)> {
        let mut entries: Vec<_> = match self {
            Self::Dense { axes, cells } => (axes[0].low..=axes[0].high)
                .zip((0..).map(|offset| cells.get(offset).into()))
                .collect(),
            Self::Sparse(picks) => picks
                .iter()
                .map(|(key, &pick)| (key[0], pick.into()))
                .collect(),
        };
        entries.sort_unstable();
        entries
    }
}
