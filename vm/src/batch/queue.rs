//! Rolls that wait for a segment, packed with no gaps. Each takes along the registers that it still needs.

use fearless_simd::{i8x32, prelude::*, u8x32};

use super::lanes::column::{Column, Lane};
use super::machine::Registers;
use super::tape::{Carried, Register};
use crate::stream::LANES;
use crate::{Faces, Simd};

/// So few lanes are quicker to copy one by one than to pack with shuffles.
const FEW_LANES: usize = 24;
/// The 16-bit lanes that one shuffle packs.
const GROUP: usize = 8;

/// For each set of lanes in a group, the shuffle of bytes that brings them to its front.
static PACKING_SHUFFLES: [[u8; 2 * GROUP]; 1 << GROUP] = {
    let mut shuffles = [[0; 2 * GROUP]; 1 << GROUP];
    let mut set = 0;
    while set < shuffles.len() {
        let mut packed = 0;
        let mut lane = 0;
        while lane < GROUP {
            if set >> lane & 1 == 1 {
                shuffles[set][2 * packed] = 2 * lane as u8;
                shuffles[set][2 * packed + 1] = 2 * lane as u8 + 1;
                packed += 1;
            }
            lane += 1;
        }
        set += 1;
    }
    shuffles
};

/// Some of the lanes of a block, as a bit for each.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LaneSet([u64; LANES / 64]);

impl LaneSet {
    #[inline(always)]
    pub fn of<L: Lane>(mask: &Column<L>, simd: Simd) -> Self {
        fearless_simd::dispatch!(simd.level(), simd => {
            let mut bytes = [0_i8; LANES];
            for (byte, &lane) in bytes.iter_mut().zip(&mask.0) {
                *byte = lane.into().clamp(-128, 127) as i8;
            }
            let mut bits = [0; LANES / 64];
            for (half, bytes) in bytes.as_chunks::<32>().0.iter().enumerate() {
                let is_set = i8x32::from_slice(simd, bytes).simd_lt(i8x32::splat(simd, 0));
                bits[half / 2] |= is_set.to_bitmask() << (32 * (half % 2));
            }
            Self(bits)
        })
    }

    /// The first so many lanes.
    pub fn first(lanes: usize) -> Self {
        Self(std::array::from_fn(|word| {
            u64::MAX.unbounded_shr(64 - lanes.saturating_sub(64 * word).min(64) as u32)
        }))
    }

    #[inline(always)]
    pub fn among(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline(always)]
    pub fn first_lane(self) -> Option<usize> {
        let word = self.0.iter().position(|&bits| bits != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    /// Makes `mask` the mask of these lanes.
    #[inline(always)]
    pub fn write_mask<L: Lane>(self, mask: &mut Column<L>) {
        const BITS: [u16; 16] = [
            1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768,
        ];
        let bytes = self.groups();
        for (lanes, &bits) in mask
            .0
            .as_chunks_mut::<16>()
            .0
            .iter_mut()
            .zip(bytes.as_chunks().0)
        {
            let bits = u16::from_le_bytes(bits);
            for (lane, bit) in lanes.iter_mut().zip(BITS) {
                *lane = L::mask(bits & bit == bit);
            }
        }
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    fn groups(self) -> [u8; LANES / GROUP] {
        bytemuck::cast(self.0.map(u64::to_le_bytes))
    }
}

/// How to pack some lanes of any column. It is worked out once for all the columns of a block.
#[derive(Debug)]
struct Packer {
    len: usize,
    /// The shuffle for each group of lanes.
    shuffles: [[u8; 2 * GROUP]; LANES / GROUP],
    /// With shuffles, where each group goes. Otherwise, each lane.
    offsets: [u8; LANES],
    simd: Option<Simd>,
}

impl Default for Packer {
    fn default() -> Self {
        Self {
            len: 0,
            shuffles: Default::default(),
            offsets: [0; LANES],
            simd: None,
        }
    }
}

impl Packer {
    #[inline(always)]
    fn prepare<L>(&mut self, lanes: LaneSet, simd: Simd) {
        self.len = lanes.len();
        self.simd = (self.len > FEW_LANES && size_of::<L>() == 2).then_some(simd);
        let mut packed = 0;
        if self.simd.is_some() {
            for (index, group) in lanes.groups().into_iter().enumerate() {
                self.shuffles[index] = PACKING_SHUFFLES[usize::from(group)];
                self.offsets[index] = packed as u8;
                packed += group.count_ones() as usize;
            }
            return;
        }
        for (start, mut bits) in (0..).step_by(64).zip(lanes.0) {
            while bits != 0 {
                self.offsets[packed % LANES] = (start + bits.trailing_zeros()) as u8;
                packed += 1;
                bits &= bits - 1;
            }
        }
    }

    /// Writes the lanes of `column` to `queued` from `start` on. It may write junk after them.
    #[inline(always)]
    fn pack<L: Lane>(&self, column: &Column<L>, queued: &mut Vec<L>, start: usize) {
        const ROOM: usize = LANES + GROUP;
        if queued.len() < start + ROOM {
            queued.resize(start + 2 * ROOM, L::ZERO);
        }
        let room = &mut queued[start..start + ROOM];
        let Some(simd) = self.simd else {
            for (packed, &lane) in room.iter_mut().zip(&self.offsets[..self.len]) {
                *packed = column.0[usize::from(lane)];
            }
            return;
        };
        let room = &mut bytemuck::cast_slice_mut::<L, u8>(room)[..2 * ROOM];
        let lanes = &bytemuck::cast_slice::<L, u8>(&column.0)[..2 * LANES];
        fearless_simd::dispatch!(simd.level(), simd => {
            // A vector holds two groups.
            for pair in 0..LANES / GROUP / 2 {
                let bytes = 4 * GROUP * pair..4 * GROUP * (pair + 1);
                let shuffles = u8x32::from_slice(simd, &self.shuffles.as_flattened()[bytes.clone()]);
                let (first, second) = u8x32::from_slice(simd, &lanes[bytes]).swizzle_dyn_within_blocks(shuffles).split();
                first.store_slice(&mut room[2 * usize::from(self.offsets[2 * pair])..][..2 * GROUP]);
                second.store_slice(&mut room[2 * usize::from(self.offsets[2 * pair + 1])..][..2 * GROUP]);
            }
        });
    }
}

/// The vectors are longer than the queue, and hold junk past its end.
#[derive(Debug, Default)]
pub(super) struct Queue<L> {
    len: usize,
    numbers: Vec<Vec<L>>,
    pools: Vec<QueuedPool<L>>,
    packer: Packer,
}

#[derive(Debug, Default)]
struct QueuedPool<L> {
    rows: Vec<Vec<L>>,
    /// The lowest and the highest face of its die, if the plan tracks dice.
    faces: [Vec<L>; 2],
    listed_faces: Option<Faces>,
}

/// What a roll takes along into a queue.
#[derive(Clone, Copy)]
pub(super) struct Cargo<'a> {
    pub carried: &'a Carried,
    /// The register of the roll's position, if the order of the results matters.
    pub position: Option<Register>,
    pub tracks_dice: bool,
}

impl Cargo<'_> {
    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.position
            .iter()
            .chain(&self.carried.numbers)
            .map(|&register| register as usize)
    }
}

impl<L: Lane> Queue<L> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Empties the queue, and makes it ready for this `cargo`.
    pub fn reset(&mut self, cargo: Cargo) {
        self.len = 0;
        self.numbers.resize_with(cargo.numbers().count(), Vec::new);
        self.pools.clear();
        self.pools
            .resize_with(cargo.carried.pools.len(), QueuedPool::default);
    }

    /// Adds the rolls in these `lanes` of the registers.
    #[inline(always)]
    pub fn push(&mut self, lanes: LaneSet, registers: &Registers<L>, cargo: Cargo, simd: Simd) {
        self.packer.prepare::<L>(lanes, simd);
        let packer = &self.packer;
        for (queued, register) in self.numbers.iter_mut().zip(cargo.numbers()) {
            packer.pack(&registers.numbers[register], queued, self.len);
        }
        if !self.pools.is_empty() {
            self.push_pools(registers, cargo);
        }
        self.len += self.packer.len;
    }

    #[inline(never)]
    fn push_pools(&mut self, registers: &Registers<L>, cargo: Cargo) {
        let packer = &self.packer;
        let absent = Column::splat(L::ABSENT);
        for (queued, &register) in self.pools.iter_mut().zip(&cargo.carried.pools) {
            let held = &registers.pools[register as usize];
            let rows = held.rows.all();
            if rows.len() > queued.rows.len() {
                queued.rows.resize(rows.len(), vec![L::ABSENT; self.len]);
            }
            for (index, row) in queued.rows.iter_mut().enumerate() {
                packer.pack(rows.get(index).unwrap_or(&absent), row, self.len);
            }
            if cargo.tracks_dice {
                packer.pack(&held.die.low, &mut queued.faces[0], self.len);
                packer.pack(&held.die.high, &mut queued.faces[1], self.len);
                queued.listed_faces = held.die.listed.clone().or(queued.listed_faces.take());
            }
        }
    }

    /// Moves a block's worth of rolls to the first lanes of the registers, and says how many they are.
    #[inline(always)]
    pub fn pop(&mut self, registers: &mut Registers<L>, cargo: Cargo) -> usize {
        let lanes = self.len.min(LANES);
        self.len -= lanes;
        let start = self.len;
        self.load(
            lanes,
            registers,
            cargo,
            #[inline(always)]
            |column, queued| match queued[start..].first_chunk::<LANES>() {
                Some(whole) => column.update_from(whole),
                None => column.0[..lanes].copy_from_slice(&queued[start..start + lanes]),
            },
        );
        lanes
    }

    /// Copies the rolls at these `indices` to the first lanes of the registers.
    #[inline(always)]
    pub fn gather(&self, indices: &[u16], registers: &mut Registers<L>, cargo: Cargo) {
        self.load(indices.len(), registers, cargo, |column, queued| {
            for (lane, &index) in column.0.iter_mut().zip(indices) {
                *lane = queued[usize::from(index)];
            }
        });
    }

    /// The position of each roll, if the cargo has those.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.numbers[0][..self.len]
            .iter()
            .map(|&position| usize::from(position.into() as u16))
    }

    #[inline(always)]
    fn load(
        &self,
        lanes: usize,
        registers: &mut Registers<L>,
        cargo: Cargo,
        copy: impl Fn(&mut Column<L>, &[L]),
    ) {
        for (queued, register) in self.numbers.iter().zip(cargo.numbers()) {
            copy(&mut registers.numbers[register], queued);
        }
        for (queued, &register) in self.pools.iter().zip(&cargo.carried.pools) {
            let held = &mut registers.pools[register as usize];
            held.rows.clear();
            for row in &queued.rows {
                let column = held.rows.grow();
                copy(column, row);
                let gaps = column.0[..lanes]
                    .iter()
                    .fold(0, |gaps: u16, &value| gaps + u16::from(value == L::ABSENT));
                if usize::from(gaps) == lanes {
                    held.rows.truncate(held.rows.all().len() - 1);
                } else {
                    held.rows.has_holes |= gaps > 0;
                }
            }
            if cargo.tracks_dice {
                copy(&mut held.die.low, &queued.faces[0]);
                copy(&mut held.die.high, &queued.faces[1]);
                held.die.listed.clone_from(&queued.listed_faces);
            }
        }
    }

    /// The same rolls, in wider lanes.
    pub fn widened<W: Lane>(&self) -> Queue<W> {
        let widen = |queued: &Vec<L>| queued.iter().map(|&value| W::wrap(value.into())).collect();
        let widen_element = |&value: &L| {
            if value == L::ABSENT {
                W::ABSENT
            } else {
                W::wrap(value.into())
            }
        };
        let widen_pool = |pool: &QueuedPool<L>| QueuedPool {
            rows: pool
                .rows
                .iter()
                .map(|row| row.iter().map(widen_element).collect())
                .collect(),
            faces: pool.faces.each_ref().map(widen),
            listed_faces: pool.listed_faces.clone(),
        };
        Queue {
            len: self.len,
            numbers: self.numbers.iter().map(widen).collect(),
            pools: self.pools.iter().map(widen_pool).collect(),
            packer: Packer::default(),
        }
    }
}
