//! A sum of terms whose counts of dice are given at each roll.

use super::Machine;
use super::kernel::{Kernel, Scratch};
use crate::batch::CountedColumns;
use crate::recipe::Recipe;
use crate::{Batch, Code, Fallible, Generator, Limits, Span};

/// A linear program, in which the counts of some terms are taken from a list of values.
#[derive(Debug)]
pub struct OpenCounts {
    offset: i64,
    terms: Vec<CountedTerm>,
    limits: Limits,
    in_columns: Option<CountedColumns>,
}

#[derive(Debug)]
struct CountedTerm {
    kernel: Kernel,
    count: Count,
    scale: i64,
    span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    Known(u64),
    /// By its place among the values.
    Open(usize),
}

impl Count {
    /// A negative value gives more than any limit.
    #[inline(always)]
    fn given(self, values: &[i64]) -> u64 {
        match self {
            Self::Known(count) => count,
            Self::Open(place) => values[place] as u64,
        }
    }
}

impl OpenCounts {
    /// The `code`, which is `offset` plus its terms times their `scales`. Each of the `open` terms is given by its
    /// span, with the place of its count among the values. It is `None` if some count would need another kernel.
    pub(super) fn of(
        code: &Code,
        offset: i64,
        scales: impl Iterator<Item = i64>,
        open: &[(Span, usize)],
    ) -> Option<Self> {
        let mut terms = Vec::new();
        let mut recipes = Vec::new();
        let mut largest = offset.unsigned_abs();
        for (term, scale) in code.terms.iter().zip(scales) {
            let mut recipe = Recipe::of(code, term)?;
            let span = term.site.span;
            let count = match open.iter().find(|(place, _)| *place == span) {
                // The kernels that rank are chosen for their count.
                Some(_) if !recipe.selections.is_empty() => return None,
                Some(&(_, place)) => {
                    recipe.count = None;
                    Count::Open(place)
                }
                None => Count::Known(recipe.count?.try_into().ok()?),
            };
            let kernel = Kernel::choose(&recipe, code.limits.dice)?;
            largest = largest.saturating_add(kernel.largest.saturating_mul(scale.unsigned_abs()));
            terms.push(CountedTerm {
                kernel,
                count,
                scale,
                span,
            });
            recipes.push((recipe, count, scale));
        }
        let has_all = terms
            .iter()
            .filter(|term| matches!(term.count, Count::Open(_)))
            .count()
            == open.len();
        let in_columns = CountedColumns::of(&recipes, code.limits.dice);
        (has_all && largest < 1 << 62).then_some(Self {
            offset,
            terms,
            limits: code.limits,
            in_columns,
        })
    }

    /// Fills `totals` with a roll for each row of the `columns`, if the dice are of a kind and a number that suit that.
    pub fn fill(
        &self,
        batch: &mut Batch,
        generator: &mut dyn Generator,
        columns: &[&[i64]],
        totals: &mut [i64],
    ) -> Option<()> {
        self.in_columns
            .as_ref()?
            .fill(batch, generator, columns, self.offset, totals)
    }

    /// Rolls once, for a total within 2^62 of 0. It is `None`, and draws nothing, if the counts are negative or too many.
    #[inline(always)]
    pub fn roll<G: Generator>(
        &self,
        values: &[i64],
        machine: &mut Machine,
        generator: &mut G,
    ) -> Option<Fallible<i64>> {
        if let [term] = &self.terms[..]
            && let count = term.count.given(values)
            && count <= self.limits.dice
            && let Some(rolled) = term.kernel.quick_total(count, generator)
        {
            return Some(Ok(self.offset + term.scale * rolled));
        }
        self.add_terms(values, machine, generator)
    }

    #[inline(never)]
    fn add_terms<G: Generator>(
        &self,
        values: &[i64],
        machine: &mut Machine,
        generator: &mut G,
    ) -> Option<Fallible<i64>> {
        let dice_left = self.terms.iter().try_fold(self.limits.dice, |left, term| {
            left.checked_sub(term.count.given(values))
                .filter(|_| term.count.given(values) <= i64::MAX as u64)
        })?;
        let mut scratch = Scratch {
            dice_left,
            values: &mut machine.ranked,
        };
        let mut total = self.offset;
        for term in &self.terms {
            let count = term.count.given(values);
            match term
                .kernel
                .quick_total(count, generator)
                .or_else(|| term.kernel.total(count, generator, &mut scratch))
            {
                Some(rolled) => total += term.scale * rolled,
                None => return Some(Err(self.limits.too_many_dice().at(term.span))),
            }
        }
        Some(Ok(total))
    }
}
