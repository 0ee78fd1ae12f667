//! The report that `dist`, `sim` and `merge` share. It is worked out first and formatted second,
//! so that text, JSON, CSV and the chart agree.

mod csv;
mod json;
mod layout;
mod plot;
mod series;
mod text;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use self::series::Measure;
pub use self::series::Series;
use crate::args::{self, Format};
use crate::console::{Console, Failure};
use crate::save::Destination;

const MOST_SERIES: usize = 50_000;
/// Every two expressions are compared, so the report grows with the square of their number.
const MOST_EXPRESSIONS: usize = 1_000;

pub fn check_size(expressions: usize, series: usize) -> Result<()> {
    ensure!(expressions <= MOST_EXPRESSIONS, "a report has a limit of {MOST_EXPRESSIONS} expressions side by side");
    ensure!(
        series <= MOST_SERIES,
        "a report has a limit of {MOST_SERIES} results, one for each expression and set of values"
    );
    Ok(())
}

pub struct Report<'a> {
    args: &'a args::Report,
    /// As they were given, which is the order that sweeps are shown in.
    params: &'a [args::Parameter],
    chart: Option<Destination>,
    /// Expression by expression, with the last sweep changing fastest.
    series: Vec<Series>,
    /// The places of the series that have each set of parameters.
    by_params: BTreeMap<Vec<(String, i64)>, Vec<usize>>,
    /// Each with the number of series before it.
    failures: Vec<(usize, Failure)>,
    /// What is left of the budget of memory.
    spare_bytes: u64,
}

impl<'a> Report<'a> {
    /// Fails now if the chart could not be written later.
    pub fn new(args: &'a args::Report, params: &'a [args::Parameter], most_bytes: u64) -> Result<Self> {
        Ok(Self {
            args,
            params,
            chart: args.plot.as_deref().map(Destination::check).transpose()?,
            series: Vec::new(),
            by_params: BTreeMap::new(),
            failures: Vec::new(),
            spare_bytes: most_bytes,
        })
    }

    pub fn add(&mut self, series: Series) -> Result<()> {
        // One result has limits of its own, and is always shown.
        let bytes = series.bytes() as u64;
        ensure!(
            bytes <= self.spare_bytes || self.series.is_empty(),
            "this report would pass the budget of memory; ask for fewer results at a time, or raise --max-memory"
        );
        self.spare_bytes = self.spare_bytes.saturating_sub(bytes);
        let rivals = self.by_params.entry(series.params.clone()).or_default();
        rivals.push(self.series.len());
        self.series.push(series);
        check_size(rivals.len(), self.series.len())
    }

    pub fn spare_bytes(&self) -> u64 {
        self.spare_bytes
    }

    pub fn add_failure(&mut self, failure: Failure) {
        self.failures.push((self.series.len(), failure));
    }

    pub fn series(&self) -> &[Series] {
        &self.series
    }

    pub fn write_chart(&self) -> Result<()> {
        match &self.chart {
            Some(chart) if self.series.iter().any(|series| series.size() > 0) => {
                chart.write(plot::svg(self)?.as_bytes())
            }
            _ => Ok(()),
        }
    }

    pub fn write(&self, console: &mut Console) -> Result<()> {
        self.write_chart()?;
        match console.format {
            Format::Json => json::write(self, console)?,
            _ if self.series.is_empty() => {}
            Format::Text => text::write(self, &mut console.out)?,
            Format::Csv => csv::write(self, &mut console.out)?,
        }
        Ok(())
    }

    /// The parameters that take more than one value.
    fn sweeps(&self) -> Vec<&str> {
        let Some(first) = self.series.first() else { return Vec::new() };
        let varies =
            |&&(ref name, value): &&(String, i64)| self.series.iter().any(|other| other.param(name) != Some(value));
        let mut sweeps: Vec<_> = first.params.iter().filter(varies).map(|(name, _)| name.as_str()).collect();
        sweeps.sort_by_key(|name| self.params.iter().position(|param| param.name == *name));
        sweeps
    }

    fn is_one_expression(&self) -> bool {
        self.series.iter().all(|series| series.expr == self.series[0].expr)
    }

    fn name_of(&self, total: i64) -> Option<&str> {
        self.args
            .names
            .iter()
            .flat_map(|names| &names.0)
            .rfind(|(named, _)| *named == total)
            .map(|(_, name)| name.as_str())
    }

    /// The chances that `--at-least` and `--at-most` ask for.
    fn asked(&self) -> Vec<Measure> {
        let at_least = self
            .args
            .at_least
            .iter()
            .map(|&total| Measure { name: format!("at least {total}"), totals: total..=i64::MAX });
        at_least
            .chain(
                self.args
                    .at_most
                    .iter()
                    .map(|&total| Measure { name: format!("at most {total}"), totals: i64::MIN..=total }),
            )
            .collect()
    }

    /// The chances that a row of a sweep has: those asked for, or else those of the named outcomes.
    fn measures(&self) -> Vec<Measure> {
        let named = self
            .args
            .names
            .iter()
            .flat_map(|names| &names.0)
            .map(|(total, name)| Measure { name: name.clone(), totals: *total..=*total });
        Some(self.asked()).filter(|asked| !asked.is_empty()).unwrap_or_else(|| named.collect())
    }

    /// The other series that have the same parameters as the one at `index`, with their places.
    fn rivals(&self, index: usize) -> impl Iterator<Item = (usize, &Series)> {
        let places = self.by_params[&self.series[index].params].iter();
        places.filter(move |&&place| place != index).map(|&place| (place, &self.series[place]))
    }
}
