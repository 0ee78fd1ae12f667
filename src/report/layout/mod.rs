//! Choosing the paragraphs and tables of a report.
//!
//! | Report | Layout | File |
//! | --- | --- | --- |
//! | No sweep | The asked chances, or else tables for each part of the results | `results`, with `totals` and `outcomes` |
//! | A sweep | A row for each value, or a grid | `sweeps` |
//! | Either, with strategies | Then a table for each choice | `choices` |

mod choices;
mod notes;
mod outcomes;
mod results;
mod sweeps;
mod tags;
mod totals;

pub use self::notes::method;
use super::Report;
use super::series::Series;
use super::table::{Block, Table};

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// A terminal, a file or a notebook.
    Text,
    /// A web page, whose tables scroll, and which draws them too.
    Page,
    /// A chart. It has only the drawings of the tables.
    Chart,
}

struct Layout<'a> {
    report: &'a Report,
    audience: Audience,
    blocks: Vec<Block>,
}

/// A series that has a column of a table.
struct Member<'a> {
    /// What the head of its column calls it.
    tag: String,
    /// What a legend calls it.
    name: String,
    series: &'a Series,
}

pub fn blocks(report: &Report, audience: Audience) -> Vec<Block> {
    let mut layout = Layout {
        report,
        audience,
        blocks: Vec::new(),
    };
    if !report.series.is_empty() {
        report
            .questions
            .title
            .iter()
            .for_each(|title| layout.paragraph(title));
        if report.sweeps.is_empty() {
            layout.results()
        } else {
            layout.sweeps()
        }
        let of_odds = layout.blocks.len();
        layout.strategies();
        // A chart of the strategy takes the place of that of the odds.
        let is_drawn =
            |block: &Block| matches!(block, Block::Table(table) if !table.drawings.is_empty());
        if audience == Audience::Chart && layout.blocks[of_odds..].iter().any(is_drawn) {
            layout.blocks.drain(..of_odds);
        }
    }
    layout.blocks
}

impl Layout<'_> {
    fn paragraph(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Paragraph(
            crate::printable(text.as_ref()).into_owned(),
        ));
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.blocks
            .push(Block::Line(crate::printable(text.as_ref()).into_owned()));
    }

    fn table(&mut self, table: Table) {
        if !table.columns[0].cells.is_empty() {
            self.blocks.push(Block::Table(table));
        }
    }

    /// About how many rows of totals a table may have.
    fn max_rows(&self) -> usize {
        if self.audience == Audience::Text {
            36
        } else {
            200
        }
    }
}

/// The title of a table or a panel: its `subject` with a capital, or after the name of what it is `about`.
pub fn heading(about: Option<&str>, subject: &str) -> String {
    match (about, subject.split_at_checked(1)) {
        (Some(about), _) => format!("{about}: {subject}"),
        (None, Some((first, rest))) => first.to_uppercase() + rest,
        (None, None) => subject.to_owned(),
    }
}
