//! Cells and tables of the text report.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use unicode_width::UnicodeWidthStr;

use super::series::Chance;

/// A table whose columns line up. It is also valid Markdown.
pub struct Table {
    rows: Vec<Vec<String>>,
    /// The columns that hold words, which go to the left.
    pub words: Vec<usize>,
}

impl Table {
    pub fn new(headings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut table = Self { rows: Vec::new(), words: Vec::new() };
        table.row(headings.into_iter().map(Into::into));
        table
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(|cell| dicevm::printable(&cell).replace('|', "\\|")).collect());
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let widths: Vec<_> = (0..self.rows[0].len())
            .map(|column| self.rows.iter().map(|row| row[column].width()).fold(1, usize::max))
            .collect();
        let rule = widths.iter().enumerate().map(|(column, &width)| {
            format!("{}{}", "-".repeat(width + 1), if self.words.contains(&column) { '-' } else { ':' })
        });
        let rule = format!("|{}|", rule.collect::<Vec<_>>().join("|"));
        writeln!(out)?;
        for (index, row) in self.rows.iter().enumerate() {
            for (column, cell) in row.iter().enumerate() {
                let padding = " ".repeat(widths[column] - cell.width());
                let (before, after) = if self.words.contains(&column) { ("", &*padding) } else { (&*padding, "") };
                write!(out, "| {before}{cell}{after} ")?;
            }
            writeln!(out, "|")?;
            if index == 0 {
                writeln!(out, "{rule}")?;
            }
        }
        Ok(())
    }
}

/// A chance in percent. One that is neither impossible nor certain is never shown as either.
pub fn percent(chance: f64, decimals: usize) -> String {
    let least = 0.1_f64.powi(decimals as i32);
    // Rounding errors must not decide which way a half goes.
    match (chance * 1e13).round() / 1e11 {
        _ if chance.is_nan() => "-".to_owned(),
        shown if chance > 0.0 && shown < least / 2.0 => format!("<{least:.decimals$}%"),
        shown if shown < 100.0 - 1e-9 && shown >= 100.0 - least / 2.0 => format!(">{:.decimals$}%", 100.0 - least),
        shown => format!("{shown:.decimals$}%"),
    }
}

/// A chance for a table, with the longer side of its interval.
pub fn cell(Chance { chance, interval }: Chance) -> String {
    match interval.map(|(low, high)| (chance - low).max(high - chance) * 100.0).filter(|margin| !margin.is_nan()) {
        Some(margin) => format!("{} ±{:.2}", percent(chance, 2), (margin * 100.0).ceil() / 100.0),
        None => percent(chance, 2),
    }
}

/// A chance on its own, with all the digits that matter.
pub fn in_full(Chance { chance, interval }: Chance) -> String {
    let precise = |chance: f64| {
        if chance > 0.0 && chance < 1e-5 { format!("{:.3e}%", chance * 100.0) } else { percent(chance, 4) }
    };
    match interval {
        Some((low, high)) => format!("{} (95% interval {} to {})", precise(chance), precise(low), precise(high)),
        None if chance > 1e-15 && chance < 0.01 => {
            format!("{} (1 in {})", precise(chance), crate::numbers::grouped((1.0 / chance).round() as u64))
        }
        None => precise(chance),
    }
}

pub fn totals(row: &RangeInclusive<i64>) -> String {
    match (*row.start(), *row.end()) {
        (low, high) if low == high => low.to_string(),
        (i64::MIN, high) => format!("{high} or less"),
        (low, i64::MAX) => format!("{low} or more"),
        (low, high) => format!("{low} to {high}"),
    }
}

/// A bar that is `share` of the longest.
pub fn bar(share: f64) -> String {
    const LONGEST: f64 = 24.0;
    let eighths = (share * LONGEST * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
