//! A die whose faces are worked out from a column of indices.

use super::sampler::WordBuffers;
use super::words::LanePacking;
use crate::batch::lanes::column::{Column, Lane};
use crate::rules::faces::{Faces, Test};

/// A die: where its indices come from, and the way from an index to a face.
#[derive(Clone, Debug)]
pub(in crate::batch) struct ColumnDie {
    /// Indexes the word buffers.
    pub(super) buffer: usize,
    pub(super) low: i64,
    uneven: Uneven,
    /// Whether it comes from 16-bit words, and has consecutive faces.
    pub(super) is_simple: bool,
}

/// How the faces differ from consecutive numbers.
#[derive(Clone, Debug)]
enum Uneven {
    /// From each index on, they are higher by so much.
    Jumps(Vec<(i64, i64)>),
    Table(Vec<i64>),
}

/// Past this many jumps, looking each face up is quicker.
const MAX_JUMPS: usize = 16;

impl ColumnDie {
    /// The die made of the faces that are not `refused`, which is what rerolling those comes to.
    pub fn new(faces: &Faces, refused: Test, buffers: &mut WordBuffers) -> Option<Self> {
        let (low, high) = faces.ends_passing(refused.opposite())?;
        let uneven = match faces.listed() {
            None => Uneven::Jumps(
                refused
                    .ends_within(low, high)
                    .map(|(from, to)| (from - low, to - from + 1))
                    .into_iter()
                    .collect(),
            ),
            Some(listed) => {
                let table: Vec<_> = listed
                    .iter()
                    .copied()
                    .filter(|&face| !refused.passes(face))
                    .collect();
                let jumps: Vec<_> = (1..)
                    .zip(table.windows(2))
                    .map(|(index, pair)| (index, pair[1] - pair[0] - 1))
                    .filter(|&(_, by)| by != 0)
                    .collect();
                if jumps.len() > MAX_JUMPS {
                    Uneven::Table(table)
                } else {
                    Uneven::Jumps(jumps)
                }
            }
        };
        let size = faces.passing(refused.opposite());
        let is_simple = LanePacking::best(size).is_some()
            && matches!(&uneven, Uneven::Jumps(jumps) if jumps.is_empty());
        Some(Self {
            buffer: buffers.index_for(size),
            low,
            uneven,
            is_simple,
        })
    }

    #[inline(always)]
    pub(super) fn faces_of<L: Lane>(&self, indices: &Column<L>) -> Column<L> {
        let mut faces = *indices;
        match &self.uneven {
            Uneven::Table(table) => faces.update(|index| L::wrap(table[index.into() as usize])),
            Uneven::Jumps(jumps) => {
                faces.update(|index| index.plus(L::wrap(self.low)));
                for &(from, by) in jumps {
                    faces.merge(indices, |face, index| {
                        face.plus(L::mask(index >= L::wrap(from)) & L::wrap(by))
                    });
                }
            }
        }
        faces
    }
}
