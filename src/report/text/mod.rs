//! The paragraphs and tables of a report as plain text, which is also Markdown where there is room.

mod align;
mod fit;
mod markup;
mod table;

use std::borrow::Cow;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::table::Block;

/// With less room, not even two columns would fit.
const MIN_WIDTH: usize = 20;

pub fn write(blocks: Vec<Block>, width: usize, out: &mut dyn Write) -> io::Result<()> {
    let width = width.max(MIN_WIDTH);
    for (index, block) in blocks.into_iter().enumerate() {
        if index > 0 && matches!(block, Block::Paragraph(_)) {
            writeln!(out)?;
        }
        match block {
            Block::Paragraph(text) | Block::Line(text) => {
                write_line(&markup::inert(&text), width, out)?
            }
            Block::Table(table) => table::write(table, width, out)?,
        }
    }
    Ok(())
}

fn write_line(text: &str, width: usize, out: &mut dyn Write) -> io::Result<()> {
    wrapped(text, width)
        .iter()
        .try_for_each(|line| writeln!(out, "{line}"))
}

/// The lines that `text` takes. They break at spaces, where there are any.
fn wrapped(text: &str, width: usize) -> Vec<Cow<'_, str>> {
    if text.width() <= width {
        return vec![text.into()];
    }
    textwrap::wrap(
        text.trim(),
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
}
