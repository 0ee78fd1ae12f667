//! Lines of text that are no wider than they may be.

use std::borrow::Cow;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::markup::inert;

/// With less room, not even two columns would fit.
const NARROWEST: usize = 20;

pub struct Page<'a> {
    out: &'a mut dyn Write,
    width: usize,
    is_blank: bool,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn Write, width: usize) -> Self {
        Self { out, width: width.max(NARROWEST), is_blank: true }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn line(&mut self, text: &str) -> io::Result<()> {
        self.escaped_line(&inert(text))
    }

    /// A line that is valid Markdown already, as the row of a table is.
    pub fn escaped_line(&mut self, text: &str) -> io::Result<()> {
        self.is_blank = false;
        wrapped(text, self.width).iter().try_for_each(|line| writeln!(self.out, "{line}"))
    }

    /// A line after an empty one, unless it is the first.
    pub fn paragraph(&mut self, text: &str) -> io::Result<()> {
        if !self.is_blank {
            writeln!(self.out)?;
        }
        self.line(text)
    }
}

/// The lines that `text` takes. They break at spaces, where there are any.
pub fn wrapped(text: &str, width: usize) -> Vec<Cow<'_, str>> {
    if text.width() <= width {
        return vec![text.into()];
    }
    textwrap::wrap(text.trim(), textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation))
}
