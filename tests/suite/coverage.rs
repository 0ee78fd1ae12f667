//! The random programs must reach every instruction, step and kernel, or the property tests would
//! pass over one in silence.

use std::collections::BTreeSet;

use dicevm::Program;
use dicevm_vm::{
    Batch, BatchKernels, Binary, BlockOp, Draw, Effect, EndOp, Explode, Extras, FailureRule,
    Fields, Filter, Gather, Machine, Map, Mark, Modifier, NumberOp, Op, PoolOp, Regroup, Reroll,
    Rounding, ScalarKernels, Score, Selection, Show, Simd, Sort, Step, TakenPart, Unary, Unique,
    Wave, Wild,
};

use crate::inner::{generator, prepared};

/// Makes a list of patterns, and a function that says which one a value has. They are one match
/// with no wildcard, so a new variant does not compile until it is listed, and is then wanted.
macro_rules! forms {
    ($list:ident, $name_of:ident($type:ty): $($pattern:pat,)*) => {
        const $list: &[&str] = &[$(stringify!($pattern)),*];

        fn $name_of(value: $type) -> &'static str {
            match value {
                $($pattern => stringify!($pattern),)*
            }
        }
    };
}

forms! { INSTRUCTIONS, instruction(Op):
    Op::Number(NumberOp::Constant(_)),
    Op::Number(NumberOp::Unary(Unary::Negate)), Op::Number(NumberOp::Unary(Unary::NegateOdd)), Op::Number(NumberOp::Unary(Unary::Abs)),
    Op::Number(NumberOp::Binary(_)), Op::Number(NumberOp::BinaryWith(..)),
    Op::RollTotal(_), Op::RollPool(_), Op::Pool(PoolOp::Modify(_)), Op::Pool(PoolOp::List(_)), Op::Pool(PoolOp::Join),
    Op::Pool(PoolOp::Total), Op::Pool(PoolOp::Length), Op::Pool(PoolOp::Count(_)), Op::Pool(PoolOp::Nth), Op::Pool(PoolOp::Commonest),
    Op::Block(BlockOp::If { .. }), Op::End(EndOp::Else { .. }),
    Op::Block(BlockOp::Let { pool: false, .. }), Op::Block(BlockOp::Let { pool: true, .. }),
    Op::Load { pool: false, .. }, Op::Load { pool: true, .. },
    Op::Block(BlockOp::Repeat { pool: false, .. }), Op::Block(BlockOp::Repeat { pool: true, .. }), Op::End(EndOp::Next { .. }),
    Op::Pool(PoolOp::Regroup(Regroup::Distinct)), Op::Pool(PoolOp::Regroup(Regroup::Sets)), Op::Pool(PoolOp::Regroup(Regroup::Runs)),
    Op::Pool(PoolOp::Range), Op::Pool(PoolOp::Without), Op::Pool(PoolOp::Deal), Op::Pool(PoolOp::Choose { .. }), Op::Number(NumberOp::Expect { is_word: false }), Op::Number(NumberOp::Expect { is_word: true }),
    Op::Record(Fields { numbers: _, pools: 0 }), Op::Record(Fields { numbers: _, pools: 1.. }), Op::Block(BlockOp::Unpack(_)),
    Op::Block(BlockOp::For(_)), Op::End(EndOp::Where(_)), Op::End(EndOp::NextElement(_)), Op::Block(BlockOp::Loop(_)), Op::End(EndOp::While(_)), Op::End(EndOp::NextRound(_)),
}

forms! { GATHERS, gather(Gather):
    Gather::List, Gather::Total, Gather::Totals(_),
}

forms! { OPERATORS, operator(Binary):
    Binary::Add, Binary::Subtract, Binary::Multiply, Binary::Remainder, Binary::Power,
    Binary::Min, Binary::Max, Binary::Compare(_),
    Binary::Divide(Rounding::Down), Binary::Divide(Rounding::Up),
    Binary::Divide(Rounding::TowardZero), Binary::Divide(Rounding::Nearest),
}

forms! { STEPS, step(Modifier):
    Step::Draw(Draw::Wild(Wild { explodes: false })),
    Step::Draw(Draw::Wild(Wild { explodes: true })),
    Step::Draw(Draw::Explode(Explode { when: _, extras: Extras::Chained, penetrates: false })),
    Step::Draw(Draw::Explode(Explode { when: _, extras: Extras::Chained, penetrates: true })),
    Step::Draw(Draw::Explode(Explode { when: _, extras: Extras::Compounded, penetrates: false })),
    Step::Draw(Draw::Explode(Explode { when: _, extras: Extras::Compounded, penetrates: true })),
    Step::Draw(Draw::Explode(Explode { when: _, extras: Extras::Waves, penetrates: _ })),
    Step::Draw(Draw::Reroll(Reroll { when: _, once: false })),
    Step::Draw(Draw::Reroll(Reroll { when: _, once: true })),
    Step::Draw(Draw::RerollAbove(_)),
    Step::Draw(Draw::Unique(Unique { when: _, once: false })),
    Step::Draw(Draw::Unique(Unique { when: _, once: true })),
    Step::Map(Map::AtLeast(_)), Step::Map(Map::AtMost(_)), Step::Map(Map::Add(_)), Step::Map(Map::Subtract(_)),
    Step::Map(Map::Unary(_)),
    Step::Draw(Draw::Landing(_)),
    Step::Draw(Draw::Wave(Wave { choice: _, effect: Effect::ReplaceOnce { cap: None } })),
    Step::Draw(Draw::Wave(Wave { choice: _, effect: Effect::ReplaceOnce { cap: Some(_) } })),
    Step::Draw(Draw::Wave(Wave { choice: _, effect: Effect::ReplaceUntilNone })),
    Step::Draw(Draw::Wave(Wave { choice: _, effect: Effect::Add { repeats: false, cap: _ } })),
    Step::Draw(Draw::Wave(Wave { choice: _, effect: Effect::Add { repeats: true, cap: None } })),
    Step::Draw(Draw::Wave(Wave { choice: _, effect: Effect::Add { repeats: true, cap: Some(_) } })),
    Step::Filter(Filter { choice: _, keeps: _, scale: None }),
    Step::Filter(Filter { choice: _, keeps: _, scale: Some(_) }),
    Step::Value(_),
    Step::Again(_),
    Step::Select(Selection::Ranks { keep_high: _, keep_low: _, drop_low: _, drop_high: _ }),
    Step::Select(Selection::Take { part: TakenPart::Highest, amount: _ }),
    Step::Select(Selection::Take { part: TakenPart::Lowest, amount: _ }),
    Step::Select(Selection::Take { part: TakenPart::Middle, amount: _ }),
    Step::Score(Score { success: _, failure: FailureRule::Never, must_be_possible: _ }),
    Step::Score(Score { success: _, failure: FailureRule::LowestFace, must_be_possible: _ }),
    Step::Score(Score { success: _, failure: FailureRule::When(_), must_be_possible: _ }),
    Step::Show(Show::Mark(Mark { when: _, success: true })),
    Step::Show(Show::Mark(Mark { when: _, success: false })),
    Step::Show(Show::Sort(Sort { descending: _ })),
    Step::Subtracted,
}

/// What the programs that a test has checked had in them.
#[derive(Default)]
pub struct Coverage {
    forms: BTreeSet<&'static str>,
    scalar: ScalarKernels,
    batch: BatchKernels,
}

impl Coverage {
    pub fn add(&mut self, program: &Program) {
        let prepared = prepared(program);
        for &op in prepared.code().instructions() {
            self.forms.insert(instruction(op));
            if let Op::Number(NumberOp::Binary(binary))
            | Op::Number(NumberOp::BinaryWith(binary, _)) = op
            {
                self.forms.insert(operator(binary));
            }
        }
        self.forms.extend(prepared.code().all_steps().map(step));
        self.forms.extend(prepared.code().all_gathers().map(gather));
        self.scalar |= prepared.scalar_kernels();
        let mut batch = Batch::new(Simd::chosen());
        if prepared
            .fill(
                &mut batch,
                &mut Machine::default(),
                &mut generator(1),
                &mut [0; 16],
            )
            .is_ok()
        {
            self.batch |= batch.kernels_run();
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.forms.extend(other.forms);
        self.scalar |= other.scalar;
        self.batch |= other.batch;
    }

    /// Choices are left out, since games have random programs of their own, in `states`.
    pub fn missing_forms(&self) -> Vec<&'static str> {
        [INSTRUCTIONS, GATHERS, OPERATORS, STEPS]
            .concat()
            .into_iter()
            .filter(|form| !self.forms.contains(form) && !form.contains("Choose"))
            .collect()
    }

    pub fn missing_scalar_kernels(&self) -> ScalarKernels {
        !self.scalar
    }

    pub fn missing_batch_kernels(&self) -> BatchKernels {
        !self.batch
    }
}

#[test]
fn what_a_program_lacks_is_missing_and_what_it_has_is_not() {
    let mut coverage = Coverage::default();
    coverage.add(&dicevm::compile("8d6!").unwrap());
    assert_eq!(
        coverage.missing_forms().len(),
        Coverage::default().missing_forms().len() - 2
    );
    assert_eq!(
        !coverage.missing_scalar_kernels(),
        ScalarKernels::LINEAR | ScalarKernels::ONE_RULE
    );
    assert_eq!(
        !coverage.missing_batch_kernels(),
        BatchKernels::EXPLODING_SUM
    );
}

#[test]
fn the_pinned_programs_take_every_batch_kernel() {
    let mut coverage = Coverage::default();
    crate::pinned::KERNEL_PROGRAMS
        .iter()
        .for_each(|text| coverage.add(&dicevm::compile(text).unwrap()));
    assert_eq!(coverage.missing_batch_kernels(), BatchKernels::empty());
}
