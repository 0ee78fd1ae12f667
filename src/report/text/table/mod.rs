//! Tables of text, whose columns line up. One that has room for all its cells is also Markdown.

mod align;
mod fit;

use std::io;

use unicode_width::UnicodeWidthStr;

use self::fit::{Room, Sheet};
use super::markup::inert;
use super::page::{Page, wrapped};
use crate::printable;

const LONGEST_BAR: usize = 24;
const SHORTEST_BAR: usize = 6;
/// Words and headings are wrapped to these widths before a table is split.
const NARROW_WORDS: usize = 24;
const NARROW_HEADING: usize = 16;

#[derive(Default)]
pub struct Table {
    columns: Vec<Column>,
    /// How many of the first columns say what a row is. Each piece of a split table has them.
    keys: usize,
    /// The height of each row's bar, if it has bars.
    bars: Vec<f64>,
    is_grid: bool,
}

struct Column {
    heading: String,
    cells: Vec<String>,
    /// Words go to the left, and figures to the right.
    has_words: bool,
}

impl Table {
    /// Adds a column of figures.
    pub fn figures(self, heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        self.column(heading, cells, false)
    }

    pub fn words(self, heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        self.column(heading, cells, true)
    }

    pub fn column(mut self, heading: &str, cells: impl IntoIterator<Item = String>, has_words: bool) -> Self {
        let escaped = |text: &str| inert(&printable(text)).replace('|', "\\|");
        let cells = cells.into_iter().map(|cell| escaped(&cell)).collect();
        self.columns.push(Column { heading: escaped(heading), cells, has_words });
        self
    }

    /// Says that the columns so far are those that tell the rows apart.
    pub fn keyed(self) -> Self {
        Self { keys: self.columns.len(), ..self }
    }

    /// Says that all the figures are of one kind, so that they get the same decimals.
    pub fn of_one_kind(self) -> Self {
        Self { is_grid: true, ..self }
    }

    /// Ends each row with a bar, where there is room.
    pub fn bars(self, heights: impl IntoIterator<Item = Option<f64>>) -> Self {
        Self { bars: heights.into_iter().map(|height| height.unwrap_or(0.0)).collect(), ..self }
    }

    /// Writes it after an empty line, unless it has no rows.
    pub fn write(mut self, page: &mut Page) -> io::Result<()> {
        if self.columns.first().is_none_or(|column| column.cells.is_empty()) {
            return Ok(());
        }
        self.line_up();
        self.draw_bars(page.width());
        let rooms: Vec<_> = self.columns.iter().map(Column::room).collect();
        fit::sheets(&rooms, self.keys, page.width()).iter().try_for_each(|sheet| self.write_sheet(sheet, page))
    }

    fn line_up(&mut self) {
        let is_grid = self.is_grid;
        let mut figures: Vec<_> = self.columns[self.keys..].iter_mut().filter(|column| !column.has_words).collect();
        for alike in figures.chunk_by_mut(|_, _| is_grid) {
            let decimals = align::decimals(alike.iter().flat_map(|column| &column.cells));
            alike.iter_mut().for_each(|column| align::line_up(&mut column.cells, decimals));
        }
    }

    fn draw_bars(&mut self, page_width: usize) {
        let taken = fit::table_width(self.columns.iter().map(|column| column.room().wanted).chain([0]));
        let length = page_width.saturating_sub(taken).min(LONGEST_BAR);
        if self.bars.is_empty() || length < SHORTEST_BAR {
            return;
        }
        let highest = self.bars.iter().copied().fold(0.0, f64::max);
        let cells = self.bars.iter().map(|height| bar(height / highest * length as f64)).collect();
        self.columns.push(Column { heading: String::new(), cells, has_words: true });
    }

    fn write_sheet(&self, sheet: &Sheet, page: &mut Page) -> io::Result<()> {
        page.line("")?;
        self.write_row(sheet, |column| &column.heading, page)?;
        let rule = |&(index, width): &(usize, usize)| {
            format!("|{}{}", "-".repeat(width + 1), if self.columns[index].has_words { '-' } else { ':' })
        };
        page.line(&(sheet.iter().map(rule).collect::<String>() + "|"))?;
        (0..self.columns[0].cells.len()).try_for_each(|row| self.write_row(sheet, |column| &column.cells[row], page))
    }

    /// A row has as many lines as the longest of its cells needs.
    fn write_row(&self, sheet: &Sheet, cell: impl Fn(&Column) -> &str, page: &mut Page) -> io::Result<()> {
        let cells: Vec<_> = sheet.iter().map(|&(index, width)| wrapped(cell(&self.columns[index]), width)).collect();
        for line in 0..cells.iter().map(Vec::len).fold(1, usize::max) {
            let mut text = String::new();
            for (&(index, width), lines) in sheet.iter().zip(&cells) {
                let piece = lines.get(line).map_or("", |piece| piece);
                let padding = " ".repeat(width.saturating_sub(piece.width()));
                let [left, right] = if self.columns[index].has_words { [piece, &padding] } else { [&padding, piece] };
                text.extend(["| ", left, right, " "]);
            }
            page.escaped_line(&(text + "|"))?;
        }
        Ok(())
    }
}

impl Column {
    fn room(&self) -> Room {
        let (heading, cells) = (self.heading.width(), self.cells.iter().map(|cell| cell.width()).fold(1, usize::max));
        let narrow_cells = if self.has_words { cells.min(NARROW_WORDS) } else { cells };
        Room { wanted: heading.max(cells), needed: heading.min(NARROW_HEADING).max(narrow_cells) }
    }
}

fn bar(length: f64) -> String {
    let eighths = (length * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
