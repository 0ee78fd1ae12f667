//! Columns of fair faces, drawn straight into the columns that need them.

use std::collections::BTreeMap;

use super::die::ColumnDie;
use super::words::{LanePacking, WordColumns, WordsAndSides, extract};
use crate::batch::lanes::column::{Column, Lane};
use crate::random::{Generator, Packing};
use crate::simd::{Simd, vectorized};
use crate::stream::LANES;

/// The buffers of a program that is being planned: one for each size of die.
#[derive(Default)]
pub(in crate::batch) struct WordBuffers {
    buffers: Vec<WordBuffer>,
    by_size: BTreeMap<u64, usize>,
}

impl WordBuffers {
    pub(super) fn index_for(&mut self, size: u64) -> usize {
        *self.by_size.entry(size).or_insert_with(|| {
            self.buffers.push(WordBuffer::new(size));
            self.buffers.len() - 1
        })
    }

    pub fn into_vec(self) -> Vec<WordBuffer> {
        self.buffers
    }
}

/// The dice of one size, and what is left of their words.
#[derive(Debug)]
pub(in crate::batch) struct WordBuffer {
    sides: u64,
    /// `None` if a die does not fit 16 bits.
    narrow: Option<WordColumns>,
    wide: Packing,
    /// The column of words that is in use, and the dice that are left in it.
    column: usize,
    dice_left: i64,
}

impl Clone for WordBuffer {
    fn clone(&self) -> Self {
        Self {
            narrow: self.narrow.clone(),
            ..*self
        }
    }

    /// Every `fill` starts from empty buffers, whose words need no copying.
    fn clone_from(&mut self, source: &Self) {
        if self.sides == source.sides && (source.column, source.dice_left) == (1, 0) {
            self.column = 1;
            self.dice_left = 0;
        } else {
            *self = source.clone();
        }
    }
}

impl WordBuffer {
    pub fn new(sides: u64) -> Self {
        Self {
            sides,
            narrow: LanePacking::best(sides).map(WordColumns::new),
            wide: Packing::new(sides),
            column: 1,
            dice_left: 0,
        }
    }

    /// The words that the next dice are extracted from, and how many to extract: at least 1, and up to
    /// `wanted`. The die must be narrow.
    #[inline(always)]
    fn next(
        &mut self,
        wanted: i64,
        generator: &mut dyn Generator,
        simd: Simd,
    ) -> (WordsAndSides<'_>, i64) {
        let words = self.narrow.as_mut().expect("the die is narrow");
        while self.dice_left == 0 {
            self.column = (self.column + 1) % 2;
            if self.column == 0 {
                words.refill(generator, simd);
            }
            self.dice_left = words.packing.per_word[self.column].into();
        }
        let dice = wanted.min(self.dice_left);
        self.dice_left -= dice;
        (words.column(self.column), dice)
    }
}

/// Stores bound these loops, so each pass extracts several dice out of a word that it holds in a register.
/// Wide lanes are rare, and are not worth the code.
const fn most_in_a_pass<L>() -> i64 {
    if size_of::<L>() == size_of::<i16>() {
        3
    } else {
        1
    }
}

/// Arguments of their own tell the compiler that the columns do not overlap.
#[inline(always)]
fn extract_into<L: Lane, const DICE: usize>(
    words: &mut [u16; LANES],
    sides: &[u16; LANES],
    column: &mut Column<L>,
    combine: impl Fn(L, L) -> L,
) {
    for lane in 0..LANES {
        let mut word = words[lane];
        let mut value = column.0[lane];
        for _ in 0..DICE {
            let (index, rest) = extract(word, sides[lane]);
            word = rest;
            value = combine(value, L::wrap(index.into()));
        }
        words[lane] = word;
        column.0[lane] = value;
    }
}

#[inline(always)]
fn extract_into_two<L: Lane, const DICE: usize>(
    words: &mut [u16; LANES],
    sides: &[u16; LANES],
    first: &mut Column<L>,
    second: &mut Column<L>,
    combine: impl Fn(L, L, L) -> (L, L),
) {
    for lane in 0..LANES {
        let mut word = words[lane];
        let mut values = (first.0[lane], second.0[lane]);
        for _ in 0..DICE {
            let (index, rest) = extract(word, sides[lane]);
            word = rest;
            values = combine(values.0, values.1, L::wrap(index.into()));
        }
        words[lane] = word;
        (first.0[lane], second.0[lane]) = values;
    }
}

/// Where a block's dice come from.
pub(in crate::batch) struct ColumnSampler<'a> {
    pub buffers: &'a mut [WordBuffer],
    pub generator: &'a mut dyn Generator,
    pub simd: Simd,
}

impl ColumnSampler<'_> {
    /// Draws one die in every lane, and combines its face into `column`.
    #[inline(always)]
    pub fn draw<L: Lane>(
        &mut self,
        die: &ColumnDie,
        column: &mut Column<L>,
        combine: impl Fn(L, L) -> L,
    ) {
        if die.is_simple {
            let low = L::wrap(die.low);
            let (WordsAndSides(words, sides), _) =
                self.buffers[die.buffer].next(1, self.generator, self.simd);
            extract_into::<L, 1>(words, sides, column, |old, index| {
                combine(old, index.plus(low))
            });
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
            let (WordsAndSides(words, sides), extracted) = self.buffers[die.buffer].next(
                dice.min(most_in_a_pass::<L>()),
                self.generator,
                self.simd,
            );
            dice -= extracted;
            match extracted.min(most_in_a_pass::<L>()) {
                3 => extract_into::<L, 3>(words, sides, column, combine),
                2 => extract_into::<L, 2>(words, sides, column, combine),
                _ => extract_into::<L, 1>(words, sides, column, combine),
            }
        }
    }

    /// The same, into two columns at once.
    #[inline(always)]
    pub fn draw_into_two<L: Lane>(
        &mut self,
        die: &ColumnDie,
        mut dice: i64,
        first: &mut Column<L>,
        second: &mut Column<L>,
        combine: impl Fn(L, L, L) -> (L, L),
    ) {
        while dice > 0 && !die.is_simple {
            let faces = self.draw_unusual(die);
            dice -= 1;
            for lane in 0..LANES {
                (first.0[lane], second.0[lane]) =
                    combine(first.0[lane], second.0[lane], faces.0[lane]);
            }
        }
        let low = L::wrap(die.low);
        let combine = |first, second, index: L| combine(first, second, index.plus(low));
        while dice > 0 {
            let (WordsAndSides(words, sides), extracted) = self.buffers[die.buffer].next(
                dice.min(most_in_a_pass::<L>()),
                self.generator,
                self.simd,
            );
            dice -= extracted;
            match extracted.min(most_in_a_pass::<L>()) {
                3 => extract_into_two::<L, 3>(words, sides, first, second, combine),
                2 => extract_into_two::<L, 2>(words, sides, first, second, combine),
                _ => extract_into_two::<L, 1>(words, sides, first, second, combine),
            }
        }
    }

    /// Draws a die that is large or has uneven faces.
    #[inline(never)]
    fn draw_unusual<L: Lane>(&mut self, die: &ColumnDie) -> Column<L> {
        let simd = self.simd;
        vectorized!(simd, {
            let buffer = &mut self.buffers[die.buffer];
            let mut indices = Column::zero();
            match buffer.narrow {
                Some(_) => {
                    let (WordsAndSides(words, sides), _) = buffer.next(1, self.generator, simd);
                    extract_into::<L, 1>(words, sides, &mut indices, |_, index| index);
                }
                None => {
                    let mut lane = 0;
                    buffer.wide.each(LANES as u64, self.generator, |index| {
                        indices.0[lane % LANES] = L::wrap(index as i64);
                        lane += 1;
                    });
                }
            }
            die.faces_of(&indices)
        })
    }
}
