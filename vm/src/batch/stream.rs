//! Columns of unbiased faces, several dice to each 16 bits of a random word.
//!
//! This is the method of `random.rs` at a width that SIMD can multiply.

use super::column::{Column, LANES, Lane};
use crate::random::Packing;
use crate::{Faces, Generator, Simd, Test};

/// How small dice are packed into 16 bits.
#[derive(Clone, Copy, Debug)]
struct Narrow {
    sides: u16,
    per_word: u32,
    /// `sides` to the power of `per_word`, modulo 2^16.
    outcomes: u16,
    /// 2^16 modulo the number of outcomes.
    threshold: u16,
}

impl Narrow {
    /// The cheapest packing, or `None` if 64-bit words are cheaper still.
    fn best(sides: u64) -> Option<Self> {
        let packings = (1..=16).map_while(|per_word| Self::with(sides, per_word));
        packings.min_by(|a, b| a.cost().total_cmp(&b.cost())).filter(|best| best.cost() < 2.5)
    }

    fn with(sides: u64, per_word: u32) -> Option<Self> {
        let outcomes = sides.checked_pow(per_word).filter(|&outcomes| outcomes <= 1 << 16)?;
        Some(Self {
            sides: sides.try_into().ok()?,
            per_word,
            outcomes: outcomes as u16,
            threshold: ((1 << 16) % outcomes) as u16,
        })
    }

    /// In words a die. Replacing a rejected word was measured at about six fresh ones.
    fn cost(&self) -> f64 {
        let rejected = f64::from(self.threshold) / 65536.0;
        (1.0 + 6.0 * rejected / (1.0 - rejected)) / f64::from(self.per_word)
    }

    #[inline(always)]
    fn rejects(&self, word: u16) -> bool {
        word.wrapping_mul(self.outcomes) < self.threshold
    }

    /// The next die, from 0, and what is left of the word.
    #[inline(always)]
    fn lift(&self, word: u16) -> (u16, u16) {
        (((u32::from(word) * u32::from(self.sides)) >> 16) as u16, word.wrapping_mul(self.sides))
    }
}

/// The dice of one size, and what is left of their words.
#[derive(Clone, Debug)]
pub(super) struct Stream {
    narrow: Option<Narrow>,
    wide: Packing,
    words: Column<u16>,
    left: u32,
}

impl Stream {
    pub fn new(sides: u64) -> Self {
        Self { narrow: Narrow::best(sides), wide: Packing::new(sides), words: Column([0; LANES]), left: 0 }
    }

    #[inline(always)]
    fn refill(&mut self, narrow: Narrow, generator: &mut dyn Generator) {
        let mut fresh = [0; LANES / 4 + SPARE_WORDS];
        // Enough spare words for the usual rejections, so that they cost no call.
        let spares = (usize::from(narrow.threshold) * LANES / (4 << 16) * 5 / 4 + usize::from(narrow.threshold > 64))
            .min(SPARE_WORDS);
        generator.fill_words(&mut fresh[..LANES / 4 + spares]);
        for (quad, word) in self.words.0.as_chunks_mut::<4>().0.iter_mut().zip(fresh) {
            *quad = [word as u16, (word >> 16) as u16, (word >> 32) as u16, (word >> 48) as u16];
        }
        let mut flags = [0_u8; LANES];
        for (flag, &word) in flags.iter_mut().zip(&self.words.0) {
            *flag = narrow.rejects(word).into();
        }
        let mut rejected = 0_u128;
        for (byte, flags) in flags.as_chunks::<8>().0.iter().enumerate() {
            // The product gathers the low bit of each byte into the top byte.
            rejected |= u128::from(u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * byte);
        }
        let spare = &mut fresh[LANES / 4..];
        let (mut used, mut fetched) = (0, 4 * spares);
        while rejected != 0 {
            if used == fetched {
                spare[0] = generator.next_word();
                (used, fetched) = (0, 4);
            }
            let word = (spare[used / 4] >> (used % 4 * 16)) as u16;
            used += 1;
            self.words.0[rejected.trailing_zeros() as usize % LANES] = word;
            rejected &= rejected - u128::from(!narrow.rejects(word));
        }
    }
}

const SPARE_WORDS: usize = 16;

/// A die, as a stream of indices and the way from an index to a face.
#[derive(Clone, Debug)]
pub(super) struct ColumnDie {
    /// Indexes the streams.
    stream: usize,
    low: i64,
    uneven: Uneven,
}

/// How the faces differ from consecutive numbers.
#[derive(Clone, Debug)]
enum Uneven {
    /// From each index on, they are higher by so much.
    Jumps(Vec<(i64, i64)>),
    Table(Vec<i64>),
}

/// Past this many jumps, looking each face up is quicker.
const MOST_JUMPS: usize = 16;

impl ColumnDie {
    /// The die made of the faces that are not `refused`, which is what rerolling those comes to.
    pub fn new(faces: &Faces, refused: Test, stream_for: &mut impl FnMut(u64) -> usize) -> Option<Self> {
        let (low, high) = faces.ends_passing(refused.opposite())?;
        let uneven = match faces.listed() {
            None => Uneven::Jumps(
                refused.ends_within(low, high).map(|(from, to)| (from - low, to - from + 1)).into_iter().collect(),
            ),
            Some(listed) => {
                let table: Vec<_> = listed.iter().copied().filter(|&face| !refused.passes(face)).collect();
                let jumps: Vec<_> = (1..)
                    .zip(table.windows(2))
                    .map(|(index, pair)| (index, pair[1] - pair[0] - 1))
                    .filter(|&(_, by)| by != 0)
                    .collect();
                if jumps.len() > MOST_JUMPS { Uneven::Table(table) } else { Uneven::Jumps(jumps) }
            }
        };
        Some(Self { stream: stream_for(faces.passing(refused.opposite())), low, uneven })
    }
}

/// Where a block's dice come from.
pub(super) struct Supply<'a> {
    pub streams: &'a mut [Stream],
    pub generator: &'a mut dyn Generator,
    pub simd: Simd,
}

impl Supply<'_> {
    /// Draws one die in every lane, and combines its face into `column`.
    #[inline(always)]
    pub fn draw<L: Lane>(&mut self, die: &ColumnDie, column: &mut Column<L>, combine: impl Fn(L, L) -> L) {
        let stream = &mut self.streams[die.stream];
        match (stream.narrow, &die.uneven) {
            (Some(narrow), Uneven::Jumps(jumps)) if jumps.is_empty() => {
                let low = L::wrap(die.low);
                next_indices(stream, narrow, (self.generator, self.simd), column, |old, index| {
                    combine(old, index.plus(low))
                });
            }
            _ => column.merge(&self.draw_unusual(die), combine),
        }
    }

    /// Draws a die that is large or has uneven faces.
    #[inline(never)]
    fn draw_unusual<L: Lane>(&mut self, die: &ColumnDie) -> Column<L> {
        let simd = self.simd;
        simd.run(
            #[inline(always)]
            || {
                let stream = &mut self.streams[die.stream];
                let mut indices = Column::zero();
                match stream.narrow {
                    Some(narrow) => {
                        next_indices(stream, narrow, (self.generator, simd), &mut indices, |_, index| index)
                    }
                    None => {
                        let mut lane = 0;
                        stream.wide.each(LANES as u64, self.generator, |index| {
                            indices.0[lane % LANES] = L::wrap(index as i64);
                            lane += 1;
                        });
                    }
                }
                let mut faces = indices;
                match &die.uneven {
                    Uneven::Table(table) => faces.update(|index| L::wrap(table[index.into() as usize])),
                    Uneven::Jumps(jumps) => {
                        faces.update(|index| index.plus(L::wrap(die.low)));
                        for &(from, by) in jumps {
                            faces.merge(&indices, |face, index| {
                                face.plus(L::mask(index >= L::wrap(from)) & L::wrap(by))
                            });
                        }
                    }
                }
                faces
            },
        )
    }
}

#[inline(always)]
fn next_indices<L: Lane>(
    stream: &mut Stream,
    narrow: Narrow,
    (generator, simd): (&mut dyn Generator, Simd),
    column: &mut Column<L>,
    combine: impl Fn(L, L) -> L,
) {
    if stream.left == 0 {
        simd.run(
            #[inline(always)]
            || stream.refill(narrow, generator),
        );
        stream.left = narrow.per_word;
    }
    stream.left -= 1;
    lift_all(narrow, &mut stream.words, column, combine);
}

#[inline(always)]
fn lift_all<L: Lane>(narrow: Narrow, words: &mut Column<u16>, column: &mut Column<L>, combine: impl Fn(L, L) -> L) {
    for lane in 0..LANES {
        let (index, rest) = narrow.lift(words.0[lane]);
        words.0[lane] = rest;
        column.0[lane] = combine(column.0[lane], L::wrap(index.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often each sequence of dice comes out of all the 16-bit words that are kept.
    fn tally(narrow: Narrow) -> Vec<u32> {
        let mut tally = vec![0; usize::from(narrow.sides).pow(narrow.per_word)];
        for mut word in (0..=u16::MAX).filter(|&word| !narrow.rejects(word)) {
            let mut sequence = 0;
            for _ in 0..narrow.per_word {
                let (die, rest) = narrow.lift(word);
                (sequence, word) = (sequence * usize::from(narrow.sides) + usize::from(die), rest);
            }
            tally[sequence] += 1;
        }
        tally
    }

    fn is_uniform(tally: &[u32]) -> bool {
        tally[0] > 0 && tally.iter().all(|&words| words == tally[0])
    }

    #[test]
    fn every_word_enumerated_gives_exactly_uniform_dice_of_every_size() {
        let mut sizes = 0;
        for narrow in (1..=65_536).filter_map(Narrow::best) {
            assert!(is_uniform(&tally(narrow)), "{narrow:?}");
            sizes += 1;
        }
        assert!(sizes > 30_000, "only {sizes} sizes use 16-bit words");
    }

    #[test]
    fn the_enumeration_sees_a_threshold_that_is_off_by_one_word() {
        let fair = Narrow::best(7).expect("a d7 is narrow");
        assert!(!is_uniform(&tally(Narrow { threshold: fair.threshold - 1, ..fair })));
    }

    #[test]
    fn a_refill_leaves_no_rejected_word() {
        let mut words = (1_u64..)
            .map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(index | 1))
            .fuse();
        for sides in [6, 20, 100, 13_200] {
            let mut stream = Stream::new(sides);
            let narrow = stream.narrow.expect("these dice are narrow");
            for _ in 0..2_000 {
                stream.refill(narrow, &mut words);
                assert!(!stream.words.0.iter().any(|&word| narrow.rejects(word)));
            }
        }
    }
}
