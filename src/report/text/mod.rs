//! The report for people.
//!
//! | Report | Layout | File |
//! | --- | --- | --- |
//! | One result | Its figures and its table | `single`, with `totals`, `outcomes` and `pairs` |
//! | Several expressions | A row for each, and then a column for each | `several` |
//! | A sweep | A row for each value, or a grid | `sweeps`, with `quantities` |
//!
//! They all write to a `page`, which knows how wide it may be.

mod cells;
mod labels;
mod markup;
mod notes;
mod outcomes;
mod page;
mod pairs;
mod quantities;
mod several;
mod single;
mod sweeps;
mod table;
mod totals;

use std::io::{self, Write};

pub use self::notes::method;
use self::page::Page;
use super::Report;

/// Rows of totals that fit a screen.
const MOST_ROWS: usize = 36;

pub fn write(report: &Report, width: usize, out: &mut dyn Write) -> io::Result<()> {
    let page = &mut Page::new(out, width);
    match &report.series[..] {
        [] => Ok(()),
        _ if !report.sweeps.is_empty() => sweeps::write(report, page),
        [only] if report.expressions == 1 => single::write(only, &report.questions, page),
        _ => several::write(report, page),
    }
}
