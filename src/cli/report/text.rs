//! The report for people.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::Report;
use super::layout::{Table, bar, cell, in_full, percent, totals};
use super::series::{Measure, PERCENTILES, Series, Source, rows};
use crate::numbers::{bound, decimal, grouped};

/// Rows of totals that fit a screen.
const MOST_ROWS: usize = 36;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let sweeps = report.sweeps();
    match &report.series[..] {
        all if !sweeps.is_empty() => {
            all.chunk_by(|a, b| a.expr == b.expr).enumerate().try_for_each(|(index, sweep)| {
                write!(out, "{}", if index > 0 { "\n" } else { "" })?;
                write_sweep(report, sweep, &sweeps, out)
            })
        }
        [only] => write_one(report, only, out),
        all => write_several(report, all, out),
    }
}

/// Says whether some series are exact or simulated, and all that bears on how far to trust them.
pub fn method(all: &[Series]) -> String {
    let tail = all
        .iter()
        .map(|series| if let Source::Exact(odds, _) = &series.source { odds.tail() } else { 0.0 })
        .fold(0.0, f64::max);
    let Some(run) = all[0].run() else {
        return if tail > 0.0 {
            format!("exact, but for a tail of {tail:.0e} that was cut off")
        } else {
            "exact".to_owned()
        };
    };
    let runs = || all.iter().filter_map(Series::run);
    let (fewest, most) =
        runs().fold((u64::MAX, 0), |(fewest, most), run| (fewest.min(run.count()), most.max(run.count())));
    let count = if fewest == most { grouped(most) } else { format!("{} to {}", grouped(fewest), grouped(most)) };
    let mut method = format!(
        "simulated, {count} rolls{} by the {} engine, seed {}",
        if all.len() > 1 { " each" } else { "" },
        run.engine().name(),
        run.seed()
    );
    if let Some((index, parts)) = run.shard() {
        method += &format!(", shard {index}/{parts}");
    }
    if runs().any(|run| run.is_partial()) {
        method += &format!(", PARTIAL: the whole run has {}", grouped(run.planned_count()));
    }
    match runs().map(|run| run.bin_width()).max() {
        Some(width @ 2..) => method + &format!(", totals in bins {} wide", grouped(width)),
        _ => method,
    }
}

fn heading(series: &Series, sweeps: &[&str]) -> String {
    let plain = dicevm_compiler::plain_form(&series.expr);
    let fixed = series
        .params
        .iter()
        .filter(|(name, _)| !sweeps.contains(&name.as_str()) && plain.contains(&format!("@{name}")));
    let fixed: Vec<_> = fixed.map(|(name, value)| format!("@{}={value}", dicevm::printable(name))).collect();
    if fixed.is_empty() { series.title() } else { format!("{} with {}", series.title(), fixed.join(", ")) }
}

fn mean(series: &Series) -> String {
    match series.run().map(|run| run.mean_interval().1 - run.mean()).filter(|margin| margin.is_finite()) {
        Some(margin) => format!("{} ±{}", decimal(series.mean()), decimal((margin * 1e4).ceil() / 1e4)),
        None => decimal(series.mean()),
    }
}

fn range(series: &Series) -> String {
    let (min, max) = series.extremes();
    match &series.source {
        Source::Simulated(run) if run.count() == 0 => "-".to_owned(),
        Source::Exact(_, bounds) if !bounds.exact => format!("within {} to {}", bound(min, "-∞"), bound(max, "∞")),
        _ => format!("{} to {}", bound(min, "-∞"), bound(max, "∞")),
    }
}

fn write_one(report: &Report, series: &Series, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}: {}", heading(series, &[]), method(&report.series))?;
    let asked = report.asked();
    if !asked.is_empty() || series.size() == 0 {
        return asked
            .into_iter()
            .try_for_each(|Measure { name, totals }| writeln!(out, "{name}: {}", in_full(series.chance(totals))));
    }
    let seen = if series.run().is_some() { "rolled" } else { "range" };
    writeln!(out, "mean {}, deviation {}, {seen} {}", mean(series), decimal(series.deviation()), range(series))?;
    let percentiles =
        PERCENTILES.map(|percent| format!("{percent}%: {}", bound(series.percentile(percent.into()), "-")));
    writeln!(out, "percentiles {}", percentiles.join(", "))?;

    let rows = rows(&[series], MOST_ROWS);
    let chances: Vec<_> = rows.iter().map(|row| series.three_chances(row.clone())).collect();
    let likeliest = chances.iter().map(|[exactly, ..]| exactly.chance).fold(0.0, f64::max);
    let mut table = Table::new(["total", "exactly", "at least", "at most", ""]);
    table.words.push(4);
    for (row, chances) in rows.iter().zip(chances) {
        table
            .row([label(report, row)].into_iter().chain(chances.map(cell)).chain([bar(chances[0].chance / likeliest)]));
    }
    table.write(out)?;
    write_footnote(report, out)
}

fn label(report: &Report, row: &std::ops::RangeInclusive<i64>) -> String {
    match report.name_of(*row.start()).filter(|_| row.start() == row.end()) {
        Some(name) => format!("{name} ({})", row.start()),
        None => totals(row),
    }
}

fn write_footnote(report: &Report, out: &mut impl Write) -> io::Result<()> {
    if report.series[0].run().is_some() {
        writeln!(out, "\n± is the longer side of the 95% interval.")
    } else {
        Ok(())
    }
}

/// A, B, and so on.
fn letter(index: usize) -> String {
    ('A'..='Z').nth(index).map_or_else(|| format!("#{}", index + 1), String::from)
}

fn summary_headings(measures: &[Measure]) -> Vec<String> {
    if measures.is_empty() {
        ["mean", "deviation", "5%", "median", "95%", "range"].map(String::from).into()
    } else {
        measures.iter().map(|measure| measure.name.clone()).collect()
    }
}

fn summary(series: &Series, measures: &[Measure]) -> Vec<String> {
    if !measures.is_empty() {
        return measures.iter().map(|measure| cell(series.chance(measure.totals.clone()))).collect();
    }
    let [low, median, high] = [5.0, 50.0, 95.0].map(|percent| bound(series.percentile(percent), "-"));
    vec![mean(series), decimal(series.deviation()), low, median, high, range(series)]
}

fn write_several(report: &Report, all: &[Series], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{} expressions: {}", all.len(), method(all))?;
    let asked = report.asked();
    let mut table = Table::new(["".to_owned(), "expression".to_owned()].into_iter().chain(summary_headings(&asked)));
    table.words.extend([0, 1]);
    for (index, series) in all.iter().enumerate() {
        table.row([letter(index), heading(series, &[])].into_iter().chain(summary(series, &asked)));
    }
    table.write(out)?;
    if asked.is_empty() {
        let columns = |what: &'static str| (0..all.len()).map(move |index| format!("{} {what}", letter(index)));
        let mut table =
            Table::new(["total".to_owned()].into_iter().chain(columns("exactly")).chain(columns("at least")));
        for row in rows(&all.iter().collect::<Vec<_>>(), MOST_ROWS) {
            let cells = [row.clone(), *row.start()..=i64::MAX]
                .into_iter()
                .flat_map(|totals| all.iter().map(move |series| cell(series.chance(totals.clone()))));
            table.row([label(report, &row)].into_iter().chain(cells));
        }
        table.write(out)?;

        let mut table = Table::new(["rolled against", "beats", "ties", "loses"]);
        table.words.push(0);
        for (first, series) in all.iter().enumerate() {
            for (second, rival) in report.rivals(first).filter(|&(second, _)| second > first) {
                let contest = series.against(rival);
                table.row(
                    [format!("{} against {}", letter(first), letter(second))]
                        .into_iter()
                        .chain([contest.beats, contest.ties, contest.loses].map(|chance| percent(chance, 2))),
                );
            }
        }
        table.write(out)?;
    }
    write_footnote(report, out)
}

fn write_sweep(report: &Report, all: &[Series], sweeps: &[&str], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}: {}", heading(&all[0], sweeps), method(all))?;
    let measures = report.measures();
    if let [down, across] = *sweeps {
        let value = |series: &Series, name| series.param(name).unwrap_or(0);
        let by_place: BTreeMap<_, _> = all
            .iter()
            .map(|series| ((value(series, down), value(series, across)), summary(series, &measures)))
            .collect();
        let (downs, acrosses): (BTreeSet<_>, BTreeSet<_>) = by_place.keys().copied().unzip();
        for (index, measure) in summary_headings(&measures).into_iter().enumerate().take(measures.len().max(1)) {
            let mut table = Table::new(
                [format!("{measure}: @{down} down, @{across} across")]
                    .into_iter()
                    .chain(acrosses.iter().map(i64::to_string)),
            );
            for &row in &downs {
                table.row([row.to_string()].into_iter().chain(
                    acrosses.iter().map(|&column| {
                        by_place.get(&(row, column)).map_or("-".to_owned(), |cells| cells[index].clone())
                    }),
                ));
            }
            table.write(out)?;
        }
    } else {
        let mut table = Table::new(sweeps.iter().map(|name| format!("@{name}")).chain(summary_headings(&measures)));
        for series in all {
            table.row(sweeps.iter().map(|name| bound(series.param(name), "-")).chain(summary(series, &measures)));
        }
        table.write(out)?;
    }
    write_footnote(report, out)
}
