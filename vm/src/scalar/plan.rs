//! The scalar VM's kernels for one program.

use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::kernel::{Kernel, ScalarKernels, Scratch, Values};
#[cfg(feature = "batch")]
use super::open_counts::OpenCounts;
use super::registers::RegisterCode;
use crate::bytecode::{Code, NumberOp, Op};
use crate::problem::{Fallible, Span};
use crate::random::Generator;
use crate::recipe::Recipe;
use crate::rules::arithmetic::{Binary, Unary};

/// How `roll` runs a program.
#[derive(Debug)]
#[repr(u8)]
pub(crate) enum ScalarPlan {
    /// The commonest program has one term, and needs no loop over terms.
    OneTerm(Linear<[ScaledTerm; 1]>),
    /// Most others are a constant plus multiples of terms, and need no interpreter.
    Linear(Linear<Vec<ScaledTerm>>),
    Interpreted(Interpreted),
}

#[derive(Debug)]
pub(crate) struct Interpreted {
    /// Indexed like `Code::terms`. A term with no kernel is rolled by the plain rules.
    pub(super) kernels: Vec<Option<Kernel>>,
    /// Made on the first `roll`, since a program that is only traced has no use for it.
    lowered: OnceLock<Box<RegisterCode>>,
}

impl Interpreted {
    #[inline]
    pub(super) fn lowered(&self, code: &Code) -> &RegisterCode {
        self.lowered
            .get_or_init(|| Box::new(RegisterCode::new(code, &self.kernels)))
    }
}

/// The total is `offset` plus each term's total times its scale, and cannot overflow.
#[derive(Debug)]
pub(crate) struct Linear<Terms> {
    offset: i64,
    terms: Terms,
    /// What the dice limit leaves for extra dice.
    dice_left: u64,
}

#[derive(Debug)]
pub(crate) struct ScaledTerm {
    kernel: Kernel,
    count: u64,
    scale: i64,
    span: Span,
}

impl ScalarPlan {
    #[inline]
    pub fn new(code: &Code) -> Self {
        if let Some(Linear {
            offset,
            terms,
            dice_left,
        }) = Linear::find(code)
        {
            return match terms.into_inner() {
                Ok(terms) => Self::OneTerm(Linear {
                    offset,
                    terms,
                    dice_left,
                }),
                Err(terms) => Self::Linear(Linear {
                    offset,
                    terms: terms.into_vec(),
                    dice_left,
                }),
            };
        }
        let mut kernels = vec![None; code.terms.len()];
        for op in &code.ops {
            if let Op::RollTotal(term) = *op {
                kernels[term as usize] = kernel_of(code, term);
            }
        }
        Self::Interpreted(Interpreted {
            kernels,
            lowered: OnceLock::new(),
        })
    }

    /// The offset and the terms of a linear program.
    fn linear(&self) -> Option<(i64, &[ScaledTerm])> {
        match self {
            Self::OneTerm(linear) => Some((linear.offset, &linear.terms)),
            Self::Linear(linear) => Some((linear.offset, &linear.terms)),
            Self::Interpreted(_) => None,
        }
    }

    /// If so, every value that a roll passes through is within 2^62 of 0.
    pub fn is_linear(&self) -> bool {
        self.linear().is_some()
    }

    #[cfg(feature = "batch")]
    pub fn with_open_counts(&self, code: &Code, open: &[(Span, usize)]) -> Option<OpenCounts> {
        let (offset, terms) = self.linear()?;
        OpenCounts::of(code, offset, terms.iter().map(|term| term.scale), open)
    }

    pub fn kernels(&self) -> ScalarKernels {
        match self {
            Self::OneTerm(linear) => linear.kernels(),
            Self::Linear(linear) => linear.kernels(),
            Self::Interpreted(plan) => plan
                .kernels
                .iter()
                .map(|kernel| {
                    kernel
                        .as_ref()
                        .map_or(ScalarKernels::PLAIN_RULES, Kernel::name)
                })
                .collect(),
        }
    }
}

fn kernel_of(code: &Code, term: u32) -> Option<Kernel> {
    Kernel::choose(
        &Recipe::of(code, &code.terms[term as usize])?,
        code.limits.dice,
    )
}

impl<Terms: AsRef<[ScaledTerm]>> Linear<Terms> {
    #[inline(always)]
    pub(super) fn roll<G: Generator>(
        &self,
        code: &Code,
        generator: &mut G,
        values: &mut Values,
    ) -> Fallible<i64> {
        let mut total = self.offset;
        let mut terms = self.terms.as_ref();
        // This loop makes no calls, so the generator stays in registers from term to term.
        while let [term, rest @ ..] = terms
            && let Some(one_word) = term.kernel.one_word()
        {
            total += term.scale * one_word.total(generator);
            terms = rest;
        }
        let mut scratch = Scratch {
            dice_left: self.dice_left,
            values,
        };
        for term in terms {
            let rolled = term.kernel.total(term.count, generator, &mut scratch);
            total +=
                term.scale * rolled.ok_or_else(|| code.limits.too_many_dice().at(term.span))?;
        }
        Ok(total)
    }

    fn kernels(&self) -> ScalarKernels {
        self.terms
            .as_ref()
            .iter()
            .map(|term| term.kernel.name())
            .chain([ScalarKernels::LINEAR])
            .collect()
    }
}

impl Linear<SmallVec<[ScaledTerm; 1]>> {
    /// Reads the bytecode backward, so that an instruction's scale is known before those of its operands.
    fn find(code: &Code) -> Option<Self> {
        let mut scales: SmallVec<[i64; 8]> = smallvec![1];
        let mut term_scales: SmallVec<[(u32, i64); 8]> = SmallVec::new();
        let mut offset = 0_i64;
        // No scale is 0, so this bounds every value that the bytecode would pass through.
        let mut largest = 0_u64;
        for &op in code.ops.iter().rev() {
            let scale = scales.pop()?;
            let mut constant = 0;
            match op {
                Op::Number(NumberOp::Constant(value)) => constant = value,
                Op::RollTotal(term) => term_scales.push((term, scale)),
                Op::Number(NumberOp::BinaryWith(Binary::Add, right)) => {
                    scales.push(scale);
                    constant = right;
                }
                Op::Number(NumberOp::BinaryWith(Binary::Subtract, right)) => {
                    scales.push(scale);
                    constant = right.checked_neg()?;
                }
                Op::Number(NumberOp::BinaryWith(Binary::Multiply, factor)) if factor != 0 => {
                    scales.push(scale.checked_mul(factor)?)
                }
                Op::Number(NumberOp::Unary(Unary::Negate)) => scales.push(scale.checked_neg()?),
                Op::Number(NumberOp::Binary(Binary::Add)) => scales.extend([scale, scale]),
                Op::Number(NumberOp::Binary(Binary::Subtract)) => {
                    scales.extend([scale, scale.checked_neg()?])
                }
                Op::Number(_) | Op::RollPool(_) | Op::Pool(_) | Op::Record(_) => return None,
                Op::Load { .. } | Op::Block(_) | Op::End(_) => return None,
            }
            let scaled = constant.checked_mul(scale)?;
            largest = largest.saturating_add(scaled.unsigned_abs());
            offset = offset.checked_add(scaled)?;
        }

        let mut linear = Self {
            offset,
            terms: SmallVec::with_capacity(term_scales.len()),
            dice_left: code.limits.dice,
        };
        for &(term, scale) in term_scales.iter().rev() {
            let count = code.terms[term as usize].count?.try_into().ok()?;
            let kernel = kernel_of(code, term)?;
            largest =
                largest.saturating_add(kernel.largest.max(1).saturating_mul(scale.unsigned_abs()));
            linear.dice_left = linear.dice_left.checked_sub(count)?;
            linear.terms.push(ScaledTerm {
                kernel,
                count,
                scale,
                span: code.terms[term as usize].site.span,
            });
        }
        (largest < 1 << 62).then_some(linear)
    }
}
