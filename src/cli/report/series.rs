//! The odds of one expression with one set of parameters, whether exact or simulated.

use std::ops::RangeInclusive;

use dicevm::{Bounds, Distribution, Estimate, Program, SimulationResult};

pub const PERCENTILES: [u8; 7] = [1, 5, 25, 50, 75, 95, 99];

pub struct Series {
    pub expr: String,
    pub params: Vec<(String, i64)>,
    pub source: Source,
}

pub enum Source {
    Exact(Distribution, Bounds),
    Simulated(SimulationResult),
}

/// A chance, with its 95% interval if it was simulated.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Chance {
    pub chance: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
}

/// Some totals whose chance is wanted.
pub struct Measure {
    pub name: String,
    pub totals: RangeInclusive<i64>,
}

/// The chances that one series' total is above, equal to and below that of an independent other.
#[derive(serde::Serialize)]
pub struct Contest {
    pub beats: f64,
    pub ties: f64,
    pub loses: f64,
}

impl Series {
    pub fn exact(program: &Program, odds: Distribution) -> Self {
        let (params, bounds) =
            (program.params().map(|(name, value)| (name.to_owned(), value)).collect(), odds.bounds());
        Self { expr: program.source().to_owned(), params, source: Source::Exact(odds, bounds) }.with_sorted_params()
    }

    pub fn simulated(run: SimulationResult) -> Self {
        let params = run.params().map(|(name, value)| (name.to_owned(), value)).collect();
        Self { expr: run.source().to_owned(), params, source: Source::Simulated(run) }
    }

    /// As a result file has them, so that every report of a sweep has one layout.
    fn with_sorted_params(mut self) -> Self {
        self.params.sort();
        self
    }

    /// About the memory that it holds. Exact odds keep their program, with a node for each sign.
    pub fn bytes(&self) -> usize {
        let for_each_character = if self.run().is_some() { 2 } else { 128 };
        self.size() * size_of::<(i64, f64)>() + self.expr.len() * for_each_character
    }

    pub fn param(&self, name: &str) -> Option<i64> {
        self.params.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    /// The expression on one line.
    pub fn title(&self) -> String {
        dicevm::printable(&self.expr).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn run(&self) -> Option<&SimulationResult> {
        if let Source::Simulated(run) = &self.source { Some(run) } else { None }
    }

    pub fn method(&self) -> &'static str {
        if self.run().is_some() { "simulated" } else { "exact" }
    }

    pub fn size(&self) -> usize {
        self.outcomes().len()
    }

    pub fn bin_width(&self) -> u64 {
        self.run().map_or(1, SimulationResult::bin_width)
    }

    /// Each total, or the lowest of each bin, with its chance.
    pub fn outcomes(&self) -> Box<dyn ExactSizeIterator<Item = (i64, f64)> + '_> {
        match &self.source {
            Source::Exact(odds, _) => Box::new(odds.pmf().iter().copied()),
            Source::Simulated(run) => {
                let rolls = run.count() as f64;
                Box::new(run.histogram().iter().map(move |&(total, count)| (total, count as f64 / rolls)))
            }
        }
    }

    pub fn mean(&self) -> f64 {
        match &self.source {
            Source::Exact(odds, _) => odds.mean(),
            Source::Simulated(run) => run.mean(),
        }
    }

    pub fn deviation(&self) -> f64 {
        match &self.source {
            Source::Exact(odds, _) => odds.deviation(),
            Source::Simulated(run) => run.deviation(),
        }
    }

    /// The lowest and highest totals that there are, or that were rolled.
    pub fn extremes(&self) -> (Option<i64>, Option<i64>) {
        match &self.source {
            Source::Exact(_, bounds) => (bounds.min, bounds.max),
            Source::Simulated(run) => (run.min(), run.max()),
        }
    }

    pub fn percentile(&self, percent: f64) -> Option<i64> {
        match &self.source {
            Source::Exact(odds, _) => Some(odds.percentile(percent)),
            Source::Simulated(run) => run.percentile(percent),
        }
    }

    pub fn chance(&self, totals: RangeInclusive<i64>) -> Chance {
        match &self.source {
            Source::Exact(odds, _) => Chance { chance: odds.within(totals), interval: None },
            Source::Simulated(run) => run.within(totals).into(),
        }
    }

    /// The chances of `totals`, of those or more, and of those or less.
    pub fn three_chances(&self, totals: RangeInclusive<i64>) -> [Chance; 3] {
        [totals.clone(), *totals.start()..=i64::MAX, i64::MIN..=*totals.end()].map(|totals| self.chance(totals))
    }

    /// Binned totals are taken to be even across their bin.
    pub fn against(&self, other: &Series) -> Contest {
        let width = self.bin_width().max(other.bin_width());
        let bin = |(total, chance): (i64, f64)| (total >> width.ilog2(), chance);
        let (mut theirs, mut contest) =
            (other.outcomes().map(bin).peekable(), Contest { beats: 0.0, ties: 0.0, loses: 0.0 });
        let (mut below, mut level, mut current) = (0.0, 0.0, None);
        for (ours, chance) in self.outcomes().map(bin) {
            if current.replace(ours) != Some(ours) {
                below += std::mem::take(&mut level);
                while let Some((total, chance)) = theirs.next_if(|&(total, _)| total <= ours) {
                    *(if total < ours { &mut below } else { &mut level }) += chance;
                }
            }
            let ties = level / width as f64;
            contest.beats += chance * (below + (level - ties) / 2.0);
            contest.ties += chance * ties;
        }
        Contest { loses: (1.0 - contest.beats - contest.ties).max(0.0), ..contest }
    }
}

impl From<Estimate> for Chance {
    fn from(estimate: Estimate) -> Self {
        Self { chance: estimate.chance, interval: Some((estimate.low, estimate.high)) }
    }
}

/// The totals of each row of a table that has about `most` rows or fewer, and covers every series.
/// Long thin tails go into a first and a last row that are open-ended.
pub fn rows(all: &[&Series], most: usize) -> Vec<RangeInclusive<i64>> {
    const THIN: f64 = 0.005;
    let unit = all.iter().map(|series| series.bin_width()).max().unwrap_or(1);
    let totals_in = |range: RangeInclusive<i64>| {
        let totals = all.iter().flat_map(|series| {
            series.outcomes().map(|(total, _)| total).filter(|total| range.contains(total)).take(most + 1)
        });
        totals.collect::<std::collections::BTreeSet<_>>()
    };
    let every = totals_in(i64::MIN..=i64::MAX);
    let is_unbounded = all.iter().any(|series| matches!(series.extremes(), (None, _) | (_, None)));
    if every.len() <= most && unit == 1 && !is_unbounded {
        return every.into_iter().map(|total| total..=total).collect();
    }
    let ends = |percent| all.iter().filter_map(move |series| series.percentile(percent));
    let (Some(low), Some(high)) = (ends(THIN).min(), ends(100.0 - THIN).max()) else { return Vec::new() };
    let core = totals_in(low..=high);
    let mut rows: Vec<_> = if core.len() <= most && unit == 1 {
        core.into_iter().map(|total| total..=total).collect()
    } else {
        let steps = if unit == 1 {
            [1, 2, 5].map(|step| (step, 10))
        } else {
            [1, 2, 4].map(|step| (step * i128::from(unit), 8))
        };
        let mut widths = (0..22).flat_map(|power| steps.map(|(step, base): (i128, i128)| step * base.pow(power)));
        let width = widths.find(|width| i128::from(high.abs_diff(low)) / width < most as i128).unwrap_or(1);
        // Rows of dice read best as 1-10, 11-20. Bins start at 0.
        let origin = i128::from(unit == 1 && low > 0);
        let clip = |total: i128| total.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let row_of = |total: i64| (i128::from(total) - origin).div_euclid(width);
        (row_of(low)..=row_of(high))
            .map(|row| clip(row * width + origin)..=clip((row + 1) * width + origin - 1))
            .collect()
    };
    let (first, last) = (rows[0].clone(), rows[rows.len() - 1].clone());
    let least = all.iter().map(|series| series.extremes().0.unwrap_or(i64::MIN)).min().unwrap_or(low);
    let greatest = all.iter().map(|series| series.extremes().1.unwrap_or(i64::MAX)).max().unwrap_or(high);
    rows.iter_mut().for_each(|row| *row = least.max(*row.start())..=greatest.min(*row.end()));
    rows.splice(..0, (least < *first.start()).then(|| i64::MIN..=first.start() - 1));
    rows.extend((greatest > *last.end()).then(|| last.end() + 1..=i64::MAX));
    rows
}
