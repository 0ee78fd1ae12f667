//! The odds as fractions in lowest terms: the same engine, run on `Rational`s.

use num_bigint::BigUint;

use super::budget::{Budget, Reservation};
use super::rational::Rational;
use super::rational::meter::{cost, words};
use super::{Answer, analysed, answer, budget_for, explained};
use crate::{Code, ErrorKind, Fallible};

/// A numerator and a denominator, with no common factor.
pub type LowestTerms = (BigUint, BigUint);

/// The distribution of a total, with nothing rounded and nothing cut off.
#[derive(Clone, Debug)]
pub struct FractionOdds {
    /// Each possible total with its chance, in ascending order.
    pub outcomes: Vec<(i64, LowestTerms)>,
    /// Where the result is a record: each of its rows with its chance, in ascending order.
    pub rows: Option<Vec<(Box<[i64]>, LowestTerms)>>,
    /// If the program has a `given`, the chance that a try passes its tests.
    pub given: Option<LowestTerms>,
    /// A multiple of the denominator of every total's chance.
    pub common_denominator: BigUint,
    /// How much of the budget it took.
    pub work: u64,
}

/// The odds of `code` in fractions. It is an error if a roll can fail, or can go on without end.
pub fn fraction_odds(code: &Code) -> Fallible<FractionOdds> {
    let findings = analysed(code)?;
    let budget = budget_for(code, &findings.analysis, code.limits).metered();
    // The refusal of a tail is no failure of a roll, and explains itself.
    answer::<Rational>(code, &findings, &budget)
        .and_then(|answer| in_lowest_terms(answer, &budget))
        .map_err(|problem| {
            if problem.kind() == ErrorKind::Endless {
                problem
            } else {
                explained(problem)
            }
        })
}

pub(super) fn in_lowest_terms(answer: Answer<Rational>, budget: &Budget) -> Fallible<FractionOdds> {
    let Answer {
        total,
        record,
        given,
    } = answer;
    let common_denominator = paid_for(
        Rational::common_denominator(total.outcomes().map(|(_, it)| it)),
        budget,
    )?;
    // The budget also pays for what the caller will do: write each fraction out, add some up and reduce the sum.
    budget.charge(cost::gcd(common_denominator.bits()), 1)?;
    let mut memory = Reservation::empty(budget);
    let mut reduce = |chance: Rational| -> Fallible<LowestTerms> {
        let (numerator, denominator) = paid_for(chance.lowest_terms(), budget)?;
        let size = words(&denominator);
        budget.charge(
            cost::quotient(size, size.max(words(&common_denominator))),
            2,
        )?;
        memory.grow(
            size_of::<(i64, LowestTerms)>() as u64 + 8 * (words(&numerator) + size),
            2,
        )?;
        Ok((numerator, denominator))
    };
    let outcomes = total
        .outcomes()
        .map(|(value, chance)| Ok((value, reduce(chance)?)))
        .collect::<Fallible<_>>()?;
    let rows = record
        .map(|record| {
            record
                .outcomes()
                .map(|(row, chance)| Ok((row[..].into(), reduce(chance)?)))
                .collect::<Fallible<_>>()
        })
        .transpose()?;
    Ok(FractionOdds {
        outcomes,
        rows,
        given: given.map(reduce).transpose()?,
        common_denominator,
        work: budget.work_done(),
    })
}

fn paid_for<T>(result: Option<T>, budget: &Budget) -> Fallible<T> {
    budget.charge_meter()?;
    Ok(result.expect("only a meter that has run out gives nothing"))
}
