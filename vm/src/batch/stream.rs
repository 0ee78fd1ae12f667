//! Columns of unbiased faces.

use super::column::{Column, LANES, Lane};
use super::words::{Narrow, WORDS, Words, lift};
use crate::random::Packing;
use crate::{Faces, Generator, Simd, Test};

/// The dice of one size, and what is left of their words.
#[derive(Clone, Debug)]
pub(super) struct Stream {
    narrow: Option<Narrow>,
    wide: Packing,
    /// Read from memory, not splatted, since only then is the multiply kept at 16 bits.
    sides: Column<u16>,
    words: Words,
    /// The columns of words that are untouched, and the dice that are left in the one in use.
    columns_left: usize,
    dice_left: i64,
}

impl Stream {
    pub fn new(sides: u64) -> Self {
        let narrow = Narrow::best(sides);
        Self {
            narrow,
            wide: Packing::new(sides),
            sides: Column([narrow.map_or(0, |narrow| narrow.sides); LANES]),
            words: Words([0; WORDS / 4]),
            columns_left: 0,
            dice_left: 0,
        }
    }

    /// The words that the next dice are lifted from, and how many to lift: at least 1, and up to
    /// `wanted`. The die must be narrow.
    #[inline(always)]
    fn next(&mut self, wanted: i64, generator: &mut dyn Generator, simd: Simd) -> (Lifter<'_>, i64) {
        if let (0, Some(narrow)) = (self.dice_left, &self.narrow) {
            if self.columns_left == 0 {
                narrow.refill(&mut self.words, generator, simd);
                self.columns_left = WORDS / LANES;
            }
            (self.columns_left, self.dice_left) = (self.columns_left - 1, narrow.per_word.into());
        }
        let dice = wanted.min(self.dice_left);
        self.dice_left -= dice;
        (Lifter(&mut self.words.columns()[self.columns_left % (WORDS / LANES)], &self.sides.0), dice)
    }
}

/// A column of words, and one of the sides.
struct Lifter<'a>(&'a mut [u16; LANES], &'a [u16; LANES]);

/// Stores bound these loops, so each pass lifts several dice out of a word that it holds in a register.
/// Wide lanes are rare, and are not worth the code.
const fn most_in_a_pass<L>() -> i64 {
    if size_of::<L>() == size_of::<i16>() { 3 } else { 1 }
}

/// Arguments of their own tell the compiler that the columns do not overlap.
#[inline(always)]
fn lift_into<L: Lane, const DICE: usize>(
    words: &mut [u16; LANES],
    sides: &[u16; LANES],
    column: &mut Column<L>,
    combine: impl Fn(L, L) -> L,
) {
    for lane in 0..LANES {
        let (mut word, mut value) = (words[lane], column.0[lane]);
        for _ in 0..DICE {
            let (index, rest) = lift(word, sides[lane]);
            (word, value) = (rest, combine(value, L::wrap(index.into())));
        }
        (words[lane], column.0[lane]) = (word, value);
    }
}

#[inline(always)]
fn lift_into_two<L: Lane, const DICE: usize>(
    words: &mut [u16; LANES],
    sides: &[u16; LANES],
    first: &mut Column<L>,
    second: &mut Column<L>,
    combine: impl Fn(L, L, L) -> (L, L),
) {
    for lane in 0..LANES {
        let (mut word, mut values) = (words[lane], (first.0[lane], second.0[lane]));
        for _ in 0..DICE {
            let (index, rest) = lift(word, sides[lane]);
            (word, values) = (rest, combine(values.0, values.1, L::wrap(index.into())));
        }
        (words[lane], (first.0[lane], second.0[lane])) = (word, values);
    }
}

/// A die, as a stream of indices and the way from an index to a face.
#[derive(Clone, Debug)]
pub(super) struct ColumnDie {
    /// Indexes the streams.
    stream: usize,
    low: i64,
    uneven: Uneven,
    /// Whether it is narrow, with consecutive faces.
    is_simple: bool,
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
        let size = faces.passing(refused.opposite());
        let is_simple = Narrow::best(size).is_some() && matches!(&uneven, Uneven::Jumps(jumps) if jumps.is_empty());
        Some(Self { stream: stream_for(size), low, uneven, is_simple })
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
        if die.is_simple {
            let (low, (Lifter(words, sides), _)) =
                (L::wrap(die.low), self.streams[die.stream].next(1, self.generator, self.simd));
            lift_into::<L, 1>(words, sides, column, |old, index| combine(old, index.plus(low)));
        } else {
            column.merge(&self.draw_unusual(die), combine);
        }
    }

    /// The same for so many `dice`, one after another.
    #[inline(always)]
    pub fn draw_many<L: Lane>(
        &mut self,
        die: &ColumnDie,
        mut dice: i64,
        column: &mut Column<L>,
        combine: impl Fn(L, L) -> L,
    ) {
        if !die.is_simple {
            for _ in 0..dice {
                column.merge(&self.draw_unusual(die), &combine);
            }
            return;
        }
        let low = L::wrap(die.low);
        let combine = |old, index: L| combine(old, index.plus(low));
        while dice > 0 {
            let (Lifter(words, sides), lifted) =
                self.streams[die.stream].next(dice.min(most_in_a_pass::<L>()), self.generator, self.simd);
            dice -= lifted;
            match lifted.min(most_in_a_pass::<L>()) {
                3 => lift_into::<L, 3>(words, sides, column, combine),
                2 => lift_into::<L, 2>(words, sides, column, combine),
                _ => lift_into::<L, 1>(words, sides, column, combine),
            }
        }
    }

    /// The same, into two columns at once.
    #[inline(always)]
    pub fn draw_into_two<L: Lane>(
        &mut self,
        die: &ColumnDie,
        mut dice: i64,
        (first, second): (&mut Column<L>, &mut Column<L>),
        combine: impl Fn(L, L, L) -> (L, L),
    ) {
        while dice > 0 && !die.is_simple {
            let faces = self.draw_unusual(die);
            dice -= 1;
            for lane in 0..LANES {
                (first.0[lane], second.0[lane]) = combine(first.0[lane], second.0[lane], faces.0[lane]);
            }
        }
        let low = L::wrap(die.low);
        let combine = |first, second, index: L| combine(first, second, index.plus(low));
        while dice > 0 {
            let (Lifter(words, sides), lifted) =
                self.streams[die.stream].next(dice.min(most_in_a_pass::<L>()), self.generator, self.simd);
            dice -= lifted;
            match lifted.min(most_in_a_pass::<L>()) {
                3 => lift_into_two::<L, 3>(words, sides, first, second, combine),
                2 => lift_into_two::<L, 2>(words, sides, first, second, combine),
                _ => lift_into_two::<L, 1>(words, sides, first, second, combine),
            }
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
                    Some(_) => {
                        let (Lifter(words, sides), _) = stream.next(1, self.generator, simd);
                        lift_into::<L, 1>(words, sides, &mut indices, |_, index| index);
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
