//! The ways to run the interpreter: for the total alone, traced, or traced with chosen faces.
//!
//! The interpreter is compiled once for each, so a roll for the total pays nothing for traces.

use std::convert::Infallible;

use super::direct::DirectTerm;
use super::kernel::{Kernel, Scratch, Values};
use super::pools::Pools;
use super::record::Recorder;
use crate::bytecode::DiceTerm;
use crate::limits::Allowance;
use crate::rules::source::Context;
use crate::{Code, Faces, Fallible, Generator, Sides, Source, count_of};

/// Where a roll gets its faces, and what it writes down.
pub(super) trait Mode {
    /// What it totals a term with, where it need not leave the interpreter's loop.
    type Shortcut<'code>;

    fn shortcut<'code>(&self, code: &'code Code, term: usize) -> Option<Self::Shortcut<'code>>;

    fn total(
        &mut self,
        shortcut: Self::Shortcut<'_>,
        code: &Code,
        count: i64,
        allowance: &mut Allowance,
        memory: Memory,
    ) -> Fallible<i64>;

    fn parts(&mut self) -> (Source<'_>, Option<&mut Recorder>);

    /// Notes the result of the instruction at `at`.
    #[inline(always)]
    fn note(&mut self, code: &Code, at: usize, value: i64) -> Fallible<()> {
        match self.parts() {
            (_, Some(record)) => record.number(code.sites[at], value, &code.limits),
            (_, None) => Ok(()),
        }
    }

    /// Notes which branch the `If` at `at` takes.
    #[inline(always)]
    fn note_branch(&mut self, code: &Code, at: usize, is_first: bool) {
        if let (_, Some(record)) = self.parts() {
            record.runs(code.sites[at], is_first.into());
        }
    }
}

/// The memory that a term is rolled in.
pub(super) struct Memory<'a> {
    pub pools: &'a mut Pools,
    pub ranked: &'a mut Values,
}

/// Fair dice, and no record.
pub(super) struct TotalOnly<'a, G> {
    pub generator: &'a mut G,
    /// Indexed like `Code::terms`.
    pub kernels: &'a [Option<Kernel>],
}

impl<'a, G: Generator> Mode for TotalOnly<'a, G> {
    type Shortcut<'code> = &'a Kernel;

    #[inline(always)]
    fn shortcut(&self, _: &Code, term: usize) -> Option<&'a Kernel> {
        self.kernels[term].as_ref()
    }

    #[inline(always)]
    fn total(
        &mut self,
        kernel: &Kernel,
        code: &Code,
        count: i64,
        allowance: &mut Allowance,
        memory: Memory,
    ) -> Fallible<i64> {
        let count = count_of("dice", count)?;
        allowance.spend_dice(count)?;
        let mut scratch = Scratch {
            dice_left: allowance.dice,
            values: memory.ranked,
        };
        let total = kernel
            .total(count, self.generator, &mut scratch)
            .ok_or_else(|| code.limits.too_many_dice());
        allowance.dice = scratch.dice_left;
        total
    }

    #[inline(always)]
    fn parts(&mut self) -> (Source<'_>, Option<&mut Recorder>) {
        (Source::Random(self.generator), None)
    }
}

/// Fair dice, and a record of them.
pub(super) struct Traced<'a, G> {
    pub generator: &'a mut G,
    pub record: &'a mut Recorder,
}

impl<G: Generator> Mode for Traced<'_, G> {
    /// A term whose sides are not rolled.
    type Shortcut<'code> = (&'code DiceTerm, &'code Faces);

    #[inline(always)]
    fn shortcut<'code>(&self, code: &'code Code, term: usize) -> Option<Self::Shortcut<'code>> {
        let term = &code.terms[term];
        match &term.sides {
            Sides::Fixed(faces) => Some((term, faces)),
            Sides::Rolled(_) => None,
        }
    }

    #[inline(always)]
    fn total(
        &mut self,
        (term, faces): Self::Shortcut<'_>,
        code: &Code,
        count: i64,
        allowance: &mut Allowance,
        memory: Memory,
    ) -> Fallible<i64> {
        if let Some(direct) = DirectTerm::of(code, term, faces, count) {
            return direct.trace(self.generator, allowance, self.record);
        }
        let mut context = Context {
            source: Source::Random(self.generator),
            allowance,
        };
        memory
            .pools
            .trace_total(code, term, count, &mut context, self.record)
    }

    #[inline(always)]
    fn parts(&mut self) -> (Source<'_>, Option<&mut Recorder>) {
        (Source::Random(self.generator), Some(self.record))
    }
}

/// Any source of faces, and a record of them. Every term is rolled by the plain rules.
pub(super) struct Directed<'a> {
    pub source: Source<'a>,
    pub record: &'a mut Recorder,
}

impl Mode for Directed<'_> {
    type Shortcut<'code> = Infallible;

    fn shortcut(&self, _: &Code, _: usize) -> Option<Infallible> {
        None
    }

    fn total(
        &mut self,
        shortcut: Infallible,
        _: &Code,
        _: i64,
        _: &mut Allowance,
        _: Memory,
    ) -> Fallible<i64> {
        match shortcut {}
    }

    #[inline(always)]
    fn parts(&mut self) -> (Source<'_>, Option<&mut Recorder>) {
        (self.source.reborrow(), Some(self.record))
    }
}
