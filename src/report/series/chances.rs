//! The chance of some totals of a series, and whether they are possible at all.

use super::{MAX_UNDERFLOW, Series, SeriesSource};
use crate::report::chance::{Chance, ChanceInterval};
use crate::report::measures::Totals;
use crate::report::rows::{Row, without};
use crate::{Distribution, Fraction, Total};

impl Series {
    /// The numbers that `totals` are for this series, in ascending order. A word that it lacks has none.
    pub fn ranges(&self, totals: &Totals) -> Vec<Row> {
        match totals {
            Totals::Ranges(ranges) => ranges.clone(),
            Totals::Words(words) => {
                let numbers: std::collections::BTreeSet<_> =
                    words.iter().filter_map(|it| self.total_of(it)).collect();
                numbers.into_iter().map(|number| number..=number).collect()
            }
        }
    }

    /// The chance of what has this `weight`. It `is_alone` if nothing else is listed.
    pub fn chance_of(&self, weight: f64, is_alone: bool) -> Chance {
        match &self.source {
            SeriesSource::Exact(odds) if odds.is_complete() && weight == 0.0 => Chance::Impossible,
            SeriesSource::Exact(odds) if odds.is_complete() && is_alone => Chance::Certain,
            SeriesSource::Exact(_) => Chance::Possible {
                listed: weight,
                unlisted: self.unlisted.max(MAX_UNDERFLOW),
            },
            SeriesSource::Simulated(run) => Chance::counted(run.estimate(weight as u64)),
        }
    }

    pub fn chance(&self, totals: &Totals) -> Chance {
        let ranges = self.ranges(totals);
        match &self.source {
            SeriesSource::Exact(odds) => self.exact_chance_of_any(odds, &ranges),
            SeriesSource::Simulated(run) => match run.within_any(&ranges) {
                estimate if estimate.is_coarse => Chance::Binned(ChanceInterval {
                    low: estimate.low,
                    high: estimate.high,
                }),
                estimate => Chance::counted(estimate),
            },
        }
    }

    /// The same as a fraction, such as `7/432`, if fractions were asked for.
    pub fn fraction(&self, totals: &Totals) -> Option<String> {
        let fractions = self.fractions.as_ref()?;
        let parts: Vec<_> = self
            .ranges(totals)
            .into_iter()
            .map(|range| fractions.within(range))
            .collect();
        Some(parts.iter().sum::<Fraction>().to_string())
    }

    /// Whether a total in `row` is possible or, in a simulation, may have been rolled.
    pub fn may_give(&self, row: &Row) -> bool {
        let chance = self.chance(&row.clone().into());
        self.size() > 0
            && !matches!(
                chance,
                Chance::Impossible
                    | Chance::Simulated {
                        share: 0.0,
                        interval: _
                    }
            )
    }

    fn exact_chance_of_any(&self, odds: &Distribution, ranges: &[Row]) -> Chance {
        let listed = |totals: &Row| odds.listed_within(&odds.scale().keys(totals.clone()));
        let chance = |totals: &Row| self.exact_chance(totals, listed(totals));
        let are_impossible = |ranges: &[Row]| {
            ranges
                .iter()
                .all(|totals| chance(totals) == Chance::Impossible)
        };
        match ranges {
            [only] => chance(only),
            _ if are_impossible(ranges) => Chance::Impossible,
            _ if are_impossible(&without(&self.span(), ranges, self.has_whole_totals())) => {
                Chance::Certain
            }
            _ => Chance::Possible {
                listed: ranges.iter().map(listed).sum(),
                unlisted: self.unlisted,
            },
        }
    }

    /// The chance of `totals`, given the sum of those that are `listed`.
    fn exact_chance(&self, totals: &Row, listed: f64) -> Chance {
        let span = self.span();
        let is_outside = totals.end() < span.start() || span.end() < totals.start();
        let is_gap = || {
            let keys = self.scale().keys(totals.clone());
            keys.is_empty() || self.odds().is_some_and(|odds| odds.is_true_gap(&keys))
        };
        if totals.start() <= span.start() && span.end() <= totals.end() {
            Chance::Certain
        } else if listed == 0.0 && (self.unlisted == 0.0 || is_outside || is_gap()) {
            Chance::Impossible
        } else {
            Chance::Possible {
                listed,
                unlisted: self.unlisted,
            }
        }
    }

    /// Each listed total or bin, with its chances of exactly, at least and at most, in linear time.
    pub fn every_row(&self) -> impl Iterator<Item = (Total, [Chance; 3])> {
        let weights: Vec<(Total, f64)> = match (&self.source, &self.fractions) {
            (_, Some(fractions)) => fractions
                .totals()
                .map(|(total, chance)| (total, chance.to_f64()))
                .collect(),
            (SeriesSource::Exact(odds), None) => odds.totals().collect(),
            (SeriesSource::Simulated(run), None) => run
                .totals()
                .map(|(total, count)| (total, count as f64))
                .collect(),
        };
        let running_sum = |sum: &mut f64, &(_, weight): &(Total, f64)| {
            *sum += weight;
            Some(*sum)
        };
        let from_bottom: Vec<_> = weights.iter().scan(0.0, running_sum).collect();
        // Summing from the top keeps the small chances of "at least" precise.
        let mut from_top: Vec<_> = weights.iter().rev().scan(0.0, running_sum).collect();
        from_top.reverse();
        let chance = |totals: Row, weight: f64| match &self.source {
            SeriesSource::Exact(_) => self.exact_chance(&totals, weight),
            SeriesSource::Simulated(run) => Chance::counted(run.estimate(weight as u64)),
        };
        weights
            .into_iter()
            .enumerate()
            .map(move |(index, (total, weight))| {
                let at_least = chance(total..=Total::MAX, from_top[index]);
                let at_most = chance(Total::MIN..=total, from_bottom[index]);
                (total, [chance(total..=total, weight), at_least, at_most])
            })
    }
}
