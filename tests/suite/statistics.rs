//! Goodness-of-fit tests. Seeds are fixed, so a test that passes once always does.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use dicevm::{Engine, Error, Generator, Outcome, Program, Roller, Simulation};
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF};

/// Under this, a sample does not fit. Thousands of samples are tested, so it is strict.
pub const UNLIKELY: f64 = 1e-7;
/// A cell is pooled with the next until it expects so many.
const MIN_EXPECTED: f64 = 25.0;

/// The chance of a fit this poor, for counts with their expected counts. Rare cells are pooled.
pub fn chi_square(cells: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let cells: Vec<_> = cells.into_iter().collect();
    let mut pooled = vec![(0.0, 0.0)];
    for &(seen, expected) in &cells {
        if pooled.last().unwrap().1 >= MIN_EXPECTED {
            pooled.push((0.0, 0.0));
        }
        let last = pooled.last_mut().unwrap();
        *last = (last.0 + seen, last.1 + expected);
    }
    if let [.., before, last] = &mut pooled[..]
        && last.1 < MIN_EXPECTED
    {
        *before = (before.0 + last.0, before.1 + last.1);
        pooled.pop();
    }
    if pooled.len() == 1 {
        return fit_of_likeliest(&cells);
    }
    let statistic = pooled
        .iter()
        .map(|(seen, expected)| (seen - expected).powi(2) / expected)
        .sum();
    ChiSquared::new(pooled.len() as f64 - 1.0)
        .unwrap()
        .sf(statistic)
}

/// Where one cell has nearly everything, pooling leaves nothing to compare. Its own count is then
/// tested exactly.
fn fit_of_likeliest(cells: &[(f64, f64)]) -> f64 {
    let rolls: f64 = cells.iter().map(|(seen, _)| seen).sum();
    let &(seen, expected) = cells.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let others = Binomial::new((1.0 - expected / rolls).clamp(0.0, 1.0), rolls as u64).unwrap();
    let seen = (rolls - seen) as u64;
    let at_least = if seen == 0 { 1.0 } else { others.sf(seen - 1) };
    2.0 * others.cdf(seen).min(at_least)
}

#[test]
fn a_total_that_is_nearly_certain_is_still_tested() {
    assert!(chi_square([(2_997.0, 2_998.0), (3.0, 2.0)]) > 0.1);
    assert!(chi_square([(2_970.0, 2_998.0), (30.0, 2.0)]) < UNLIKELY);
    assert!(chi_square([(3_000.0, 2_980.0), (0.0, 20.0)]) < UNLIKELY);
    assert!(chi_square([(3_000.0, 3_000.0)]) > 0.1);
}

/// The chance that `totals` fit `pmf` this poorly.
pub fn fit(totals: &[i64], pmf: &BTreeMap<i64, f64>) -> f64 {
    let mut seen = BTreeMap::new();
    totals
        .iter()
        .for_each(|total| *seen.entry(*total).or_default() += 1);
    fit_counts(seen, pmf)
}

/// The same for how often each result was `seen`. Results that `pmf` does not list share one cell.
pub fn fit_counts<T: Ord>(mut seen: BTreeMap<T, u64>, pmf: &BTreeMap<T, f64>) -> f64 {
    let rolls = seen.values().sum::<u64>() as f64;
    let mut cells: Vec<_> = pmf
        .iter()
        .map(|(result, chance)| (seen.remove(result).unwrap_or(0) as f64, chance * rolls))
        .collect();
    let unlisted = 1.0 - pmf.values().sum::<f64>();
    if unlisted < 1e-9 && !seen.is_empty() {
        return 0.0;
    }
    cells.push((seen.values().sum::<u64>() as f64, unlisted.max(0.0) * rolls));
    chi_square(cells)
}

/// The chance that two samples of one size and one distribution differ this much.
pub fn fit_each_other<T: Ord>(first: &BTreeMap<T, u64>, second: &BTreeMap<T, u64>) -> f64 {
    let mut statistic = 0.0;
    let mut cells = 0.0;
    let mut ours = 0.0;
    let mut theirs = 0.0;
    for result in first.keys().chain(second.keys()).collect::<BTreeSet<_>>() {
        ours += *first.get(result).unwrap_or(&0) as f64;
        theirs += *second.get(result).unwrap_or(&0) as f64;
        if ours + theirs >= 2.0 * MIN_EXPECTED {
            statistic += (ours - theirs) * (ours - theirs) / (ours + theirs);
            cells += 1.0;
            ours = 0.0;
            theirs = 0.0;
        }
    }
    ChiSquared::new(cells).unwrap().sf(statistic)
}

#[test]
fn outcomes_that_differ_only_in_how_their_fields_go_together_do_not_fit() {
    let [apart, together] = [
        "(a: 1d6, b: 1d6)",
        "let n = 1d6 in (a: n, b: if 1d4 == 1 then n else 1d6)",
    ]
    .map(|text| dicevm::compile(text).unwrap());
    let seen = |program, engine| simulated(program, engine, 2_001).unwrap();
    let odds = apart.distribution().unwrap().outcomes().collect();
    assert!(fit_counts(seen(&apart, Engine::Batch), &odds) > UNLIKELY);
    assert!(fit_counts(seen(&together, Engine::Batch), &odds) < UNLIKELY);
    assert!(fit_each_other(&seen(&apart, Engine::Scalar), &seen(&apart, Engine::Batch)) > UNLIKELY);
    assert!(
        fit_each_other(
            &seen(&apart, Engine::Scalar),
            &seen(&together, Engine::Batch)
        ) < UNLIKELY
    );
}

/// The chance that `totals` fit even chances of `0..outcomes` this poorly.
pub fn fit_uniform(totals: impl IntoIterator<Item = i64>, outcomes: i64) -> f64 {
    fit(
        &totals.into_iter().collect::<Vec<_>>(),
        &(0..outcomes)
            .map(|total| (total, 1.0 / outcomes as f64))
            .collect(),
    )
}

pub fn rolled(roller: &mut Roller<impl Generator>, program: &Program, rolls: usize) -> Vec<i64> {
    (0..rolls).map(|_| roller.roll(program).unwrap()).collect()
}

pub fn filled(roller: &mut Roller<impl Generator>, program: &Program, rolls: usize) -> Vec<i64> {
    let mut totals = vec![0; rolls];
    roller.fill(program, &mut totals).unwrap();
    totals
}

/// How often each whole outcome comes up, or each total if there are too many outcomes to keep.
pub fn simulated(
    program: &Program,
    engine: Engine,
    rolls: u64,
) -> Result<BTreeMap<Outcome, u64>, Error> {
    let mut totals = BTreeMap::new();
    let result = Simulation::new(program)
        .engine(engine)
        .count(rolls)
        .seed(1)
        .threads(1)
        .run_with_headlines(|chunk| {
            chunk
                .iter()
                .for_each(|total| *totals.entry(total.clone()).or_default() += 1);
            ControlFlow::Continue(())
        })?;
    Ok(result.outcomes().map_or(totals, Iterator::collect))
}
