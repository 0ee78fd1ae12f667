//! The report as CSV: a row for each total or, for a sweep or chosen chances, for each series.

use std::io::{self, Write};

use super::Report;
use super::series::{Chance, Series};
use crate::console::csv_text;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let first = &report.series[0];
    let is_summary = !report.sweeps().is_empty() || !report.asked().is_empty();
    let measures = report.measures();
    let suffixes: &[&str] = if first.run().is_some() { &["", "_low", "_high"] } else { &[""] };
    let with_interval =
        |name: &str| suffixes.iter().map(|suffix| csv_text(&format!("{name}{suffix}"))).collect::<Vec<_>>();
    let mut headings = vec!["expr".to_owned(), "method".to_owned()];
    headings.extend(first.params.iter().map(|(name, _)| csv_text(name)));
    if is_summary {
        headings.extend(with_interval("mean").into_iter().chain(["deviation", "min", "max"].map(String::from)));
        headings.extend(measures.iter().flat_map(|measure| with_interval(&measure.name)));
    } else {
        headings.extend(
            ["total", "name"]
                .map(String::from)
                .into_iter()
                .chain(["exactly", "at_least", "at_most"].into_iter().flat_map(with_interval)),
        );
    }
    write_row(headings, out)?;
    for series in &report.series {
        let optional = |number: Option<i64>| number.map(|number| number.to_string()).unwrap_or_default();
        let mut lead = vec![csv_text(&series.expr), series.method().to_owned()];
        lead.extend(first.params.iter().map(|(name, _)| optional(series.param(name))));
        if is_summary {
            lead.extend(fields(Chance {
                chance: series.mean(),
                interval: series.run().map(|run| run.mean_interval()),
            }));
            lead.extend([series.deviation().to_string(), optional(series.extremes().0), optional(series.extremes().1)]);
            write_row(
                lead.into_iter()
                    .chain(measures.iter().flat_map(|measure| fields(series.chance(measure.totals.clone())))),
                out,
            )?;
            continue;
        }
        for (total, chances) in running_chances(series) {
            let name = csv_text(report.name_of(total).unwrap_or_default());
            write_row(
                lead.iter().cloned().chain([total.to_string(), name]).chain(chances.into_iter().flat_map(fields)),
                out,
            )?;
        }
    }
    Ok(())
}

/// Each total with its three chances, in one pass. The chances of "at least" are summed from the
/// top, which keeps the small ones precise.
fn running_chances(series: &Series) -> impl Iterator<Item = (i64, [Chance; 3])> {
    let weights: Vec<_> = match series.run() {
        Some(run) => run.histogram().iter().map(|&(total, count)| (total, count as f64)).collect(),
        None => series.outcomes().collect(),
    };
    let running = |sum: &mut f64, &(_, weight): &(i64, f64)| {
        *sum += weight;
        Some(*sum)
    };
    let at_most: Vec<_> = weights.iter().scan(0.0, running).collect();
    let at_least: Vec<_> = weights.iter().rev().scan(0.0, running).collect();
    let chance = |weight: f64| {
        series
            .run()
            .map_or(Chance { chance: weight.min(1.0), interval: None }, |run| run.estimate(weight as u64).into())
    };
    weights
        .into_iter()
        .zip(at_least.into_iter().rev().zip(at_most))
        .map(move |((total, exactly), (at_least, at_most))| (total, [exactly, at_least, at_most].map(chance)))
}

fn fields(Chance { chance, interval }: Chance) -> impl Iterator<Item = String> {
    [chance].into_iter().chain(interval.into_iter().flat_map(<[f64; 2]>::from)).map(|number| format!("{number:?}"))
}

fn write_row(fields: impl IntoIterator<Item = String>, out: &mut impl Write) -> io::Result<()> {
    // Through a buffer, so that a closed pipe is still an error of its own kind.
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(fields)?;
    out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}
