//! A table as text, with its columns lined up.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::fit::{self, Room, Sheet};
use super::markup::inert;
use super::{align, wrapped, write_line};
use crate::printable;
use crate::report::table::Table;

const MAX_BAR: usize = 24;
const MIN_BAR: usize = 6;
/// Words and headings are wrapped to these widths before a table is split.
const NARROW_WORDS: usize = 24;
const NARROW_HEADING: usize = 16;

/// The escaped texts of a column. The first is its heading.
struct TextColumn {
    texts: Vec<String>,
    has_words: bool,
}

pub fn write(table: Table, width: usize, out: &mut dyn Write) -> io::Result<()> {
    let escaped = |text: &String| inert(&printable(text)).replace('|', "\\|");
    let mut columns = Vec::new();
    for column in &table.columns {
        let texts = [&column.heading]
            .into_iter()
            .chain(column.cells.iter().map(|cell| &cell.text));
        columns.push(TextColumn {
            texts: texts.map(escaped).collect(),
            has_words: column.has_words,
        });
    }
    let mut figures: Vec<_> = columns[table.keys..]
        .iter_mut()
        .filter(|column| !column.has_words)
        .collect();
    for alike in figures.chunk_by_mut(|_, _| table.is_uniform) {
        let decimals = align::decimals(alike.iter().flat_map(|column| &column.texts[1..]));
        alike
            .iter_mut()
            .for_each(|column| align::line_up(&mut column.texts[1..], decimals));
    }
    let taken = fit::table_width(columns.iter().map(|column| column.room().wanted).chain([0]));
    let bar_length = width.saturating_sub(taken).min(MAX_BAR);
    if let Some(index) = table.bars.filter(|_| bar_length >= MIN_BAR) {
        let heights = table.columns[index]
            .cells
            .iter()
            .map(|cell| cell.value.unwrap_or(0.0));
        let highest = heights.clone().fold(1e-300, f64::max);
        let bars = heights.map(|height| bar(height / highest * bar_length as f64));
        columns.push(TextColumn {
            texts: [String::new()].into_iter().chain(bars).collect(),
            has_words: true,
        });
    }
    let rooms: Vec<_> = columns.iter().map(TextColumn::room).collect();
    for sheet in fit::sheets(&rooms, table.keys, width) {
        writeln!(out)?;
        write_row(&columns, &sheet, 0, width, out)?;
        let rule = |&(index, width): &(usize, usize)| {
            format!(
                "|{}{}",
                "-".repeat(width + 1),
                if columns[index].has_words { '-' } else { ':' }
            )
        };
        write_line(
            &(sheet.iter().map(rule).collect::<String>() + "|"),
            width,
            out,
        )?;
        (1..columns[0].texts.len())
            .try_for_each(|row| write_row(&columns, &sheet, row, width, out))?;
    }
    Ok(())
}

/// A row has as many lines as the longest of its cells needs.
fn write_row(
    columns: &[TextColumn],
    sheet: &Sheet,
    row: usize,
    page_width: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let cells: Vec<_> = sheet
        .iter()
        .map(|&(index, width)| wrapped(&columns[index].texts[row], width))
        .collect();
    for line in 0..cells.iter().map(Vec::len).fold(1, usize::max) {
        let mut text = String::new();
        for (&(index, width), lines) in sheet.iter().zip(&cells) {
            let piece = lines.get(line).map_or("", |piece| piece);
            let padding = " ".repeat(width.saturating_sub(piece.width()));
            let [left, right] = if columns[index].has_words {
                [piece, &padding]
            } else {
                [&padding, piece]
            };
            text.extend(["| ", left, right, " "]);
        }
        write_line(&(text + "|"), page_width, out)?;
    }
    Ok(())
}

impl TextColumn {
    fn room(&self) -> Room {
        let heading = self.texts[0].width();
        let cells = self.texts[1..]
            .iter()
            .map(|cell| cell.width())
            .fold(1, usize::max);
        let narrow_cells = if self.has_words {
            cells.min(NARROW_WORDS)
        } else {
            cells
        };
        Room {
            wanted: heading.max(cells),
            needed: heading.min(NARROW_HEADING).max(narrow_cells),
        }
    }
}

fn bar(length: f64) -> String {
    let eighths = (length * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
