//! Odds by plain enumeration.

use std::collections::BTreeMap;

/// The chance of each outcome.
#[derive(Clone)]
pub struct Odds<T>(pub BTreeMap<T, f64>);

impl<T: Ord> FromIterator<(T, f64)> for Odds<T> {
    fn from_iter<I: IntoIterator<Item = (T, f64)>>(chances: I) -> Self {
        let mut sums = BTreeMap::new();
        for (outcome, chance) in chances {
            *sums.entry(outcome).or_default() += chance;
        }
        Self(sums)
    }
}

impl<T: Ord + Clone> Odds<T> {
    pub fn map<U: Ord>(&self, read: impl Fn(T) -> U) -> Odds<U> {
        self.0
            .iter()
            .map(|(outcome, &chance)| (read(outcome.clone()), chance))
            .collect()
    }

    /// A second roll that depends on this one.
    pub fn then<U: Ord>(&self, next: impl Fn(T) -> Odds<U>) -> Odds<U> {
        let after = |(outcome, &first): (&T, &f64)| {
            next(outcome.clone())
                .0
                .into_iter()
                .map(move |(outcome, second)| (outcome, first * second))
        };
        self.0.iter().flat_map(after).collect()
    }
}

impl Odds<i64> {
    pub fn plus(&self, other: &Self) -> Self {
        self.then(|a| other.map(|b| a + b))
    }
}

pub fn sure<T: Ord>(outcome: T) -> Odds<T> {
    Odds([(outcome, 1.0)].into())
}

/// Outcomes that have these weights.
pub fn weighted<T: Ord, const N: usize>(weights: [(T, u32); N]) -> Odds<T> {
    let sum: u32 = weights.iter().map(|(_, weight)| weight).sum();
    weights
        .into_iter()
        .map(|(outcome, weight)| (outcome, f64::from(weight) / f64::from(sum)))
        .collect()
}

pub fn die(sides: i64) -> Odds<i64> {
    (1..=sides).map(|face| (face, 1.0 / sides as f64)).collect()
}

/// The faces of some dice, highest first.
pub fn faces(count: i64, sides: i64) -> Odds<Vec<i64>> {
    let insert = |faces: &[i64], face| {
        let (higher, lower) = faces.split_at(faces.partition_point(|&other| other > face));
        [higher, &[face], lower].concat()
    };
    (0..count).fold(sure(Vec::new()), |odds, _| {
        odds.then(|faces| die(sides).map(|face| insert(&faces, face)))
    })
}

pub fn total(count: i64, sides: i64) -> Odds<i64> {
    (0..count).fold(sure(0), |odds, _| odds.plus(&die(sides)))
}

/// How many rolls of `step`, which is never negative, it takes to add up to `goal`.
pub fn rolls_to_reach(goal: i64, step: &Odds<i64>) -> Odds<i64> {
    let mut sum = sure(0);
    let mut short = 1.0;
    let mut chances = Vec::new();
    while short > 1e-14 {
        sum = sum.plus(step).map(|sum| sum.min(goal));
        let still_short: f64 = sum.0.range(..goal).map(|(_, chance)| chance).sum();
        chances.push(short - still_short);
        short = still_short;
    }
    (1..).zip(chances).collect()
}
