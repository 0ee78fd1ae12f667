//! The two ways to trace a roll: with fair dice, or with chosen faces. The interpreter is compiled once for each.

use std::convert::Infallible;

use super::direct::DirectTerm;
use super::pools::Pools;
use super::record::Recorder;
use crate::bytecode::DiceTerm;
use crate::limits::Allowance;
use crate::rules::source::Context;
use crate::{Code, Faces, Fallible, Generator, Sides, Source};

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
        pools: &mut Pools,
    ) -> Fallible<i64>;

    fn parts(&mut self) -> (Source<'_>, &mut Recorder);

    /// Notes the result of the instruction at `at`.
    #[inline(always)]
    fn note(&mut self, code: &Code, at: usize, value: i64) -> Fallible<()> {
        self.parts().1.number(code.sites[at], value, &code.limits)
    }

    /// Notes which branch the `If` at `at` takes.
    #[inline(always)]
    fn note_branch(&mut self, code: &Code, at: usize, is_first: bool) {
        self.parts().1.runs(code.sites[at], is_first.into());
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
        pools: &mut Pools,
    ) -> Fallible<i64> {
        if let Some(direct) = DirectTerm::of(code, term, faces, count) {
            return direct.trace(self.generator, allowance, self.record);
        }
        let mut context = Context {
            source: Source::Random(self.generator),
            allowance,
        };
        pools.trace_total(code, term, count, &mut context, self.record)
    }

    #[inline(always)]
    fn parts(&mut self) -> (Source<'_>, &mut Recorder) {
        (Source::Random(self.generator), self.record)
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
        _: &mut Pools,
    ) -> Fallible<i64> {
        match shortcut {}
    }

    #[inline(always)]
    fn parts(&mut self) -> (Source<'_>, &mut Recorder) {
        (self.source.reborrow(), self.record)
    }
}
