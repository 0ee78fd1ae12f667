//! Expressions from arguments, files and standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use dicevm::{Compiler, Dialect, ErrorKind, Limits};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// One expression, and the file and line that it came from.
#[derive(Clone)]
pub struct Entry {
    pub text: String,
    pub origin: Option<(String, usize)>,
}

impl Entry {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), origin: None }
    }
}

/// Each argument is an expression, unless they only parse when joined, as `1d20 + 5` does.
pub fn from_arguments(arguments: &[String], compiler: &Compiler, dialect: Dialect) -> Vec<Entry> {
    let joined = arguments.join(" ");
    let only_parse_joined = || {
        let faults: Vec<_> = arguments.iter().filter_map(|text| Some(compiler.compile(text).err()?.kind())).collect();
        let is_unparsed = |kind: &ErrorKind| matches!(kind, ErrorKind::Syntax | ErrorKind::Unbound);
        // A fault that only the joined text has, such as an ambiguity, is the one to report.
        faults.iter().any(is_unparsed)
            && compiler
                .compile(&joined)
                .err()
                .map(|error| error.kind())
                .is_none_or(|kind| !is_unparsed(&kind) && !faults.contains(&kind))
    };
    if arguments.len() > 1 && (dialect == Dialect::Pydice || only_parse_joined()) {
        return vec![Entry::new(joined)];
    }
    arguments.iter().map(Entry::new).collect()
}

/// The bytes as UTF-8, from UTF-16 if a byte-order mark says so.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(source)
}

/// Hands `take` each expression in a file, or in standard input for `-`, as it is read.
pub fn for_each_line(path: &Path, mut take: impl FnMut(Entry) -> Result<()>) -> Result<()> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let unreadable = || format!("cannot read {name}");
    let source: Box<dyn Read> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path).with_context(unreadable)?) };
    let mut reader = BufReader::new(decoded(source));
    // Enough of a line to be over the length limit, however wide its characters are.
    let longest = 4 * (Limits::default().length + 1);
    let (mut line, mut number) = (Vec::new(), 0);
    loop {
        line.clear();
        if reader.by_ref().take(longest as u64).read_until(b'\n', &mut line).with_context(unreadable)? == 0 {
            return Ok(());
        }
        let is_cut = line.len() == longest && !line.ends_with(b"\n");
        let whole = String::from_utf8_lossy(&line);
        let whole = whole.trim_end_matches(['\r', '\n']);
        for text in whole.split(|character| character == '\r' && !is_cut) {
            number += 1;
            let plain = dicevm_compiler::plain_form(text);
            let plain = plain.trim_start();
            if (is_cut || !plain.is_empty()) && !plain.starts_with('#') && !plain.starts_with("//") {
                take(Entry { text: text.to_owned(), origin: Some((name.clone(), number)) })?;
            }
        }
        if is_cut {
            reader.skip_until(b'\n').with_context(unreadable)?;
        }
    }
}
