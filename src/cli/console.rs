//! Results to standard output in the chosen format, and problems to standard error.

use std::io::{self, BufWriter, Stdout, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use dicevm::{Compiler, Dialect, Error, Program, printable};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::args::Format;
use crate::input::Entry;

pub type Out = BufWriter<AutoStream<Stdout>>;

pub struct Console {
    pub out: Out,
    pub format: Format,
    /// Whether results may carry styles.
    pub has_colour: bool,
    /// Errors are worded as this dialect's tool words them.
    pub voice: Dialect,
    has_csv_header: bool,
    status: u8,
}

/// What JSON output has in place of a result.
#[derive(Serialize)]
pub struct Failure {
    expr: String,
    error: Cause,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

/// A place in an expression, in characters, and what is wrong there.
#[derive(Serialize)]
struct Cause {
    message: String,
    start: usize,
    end: usize,
}

impl Console {
    pub fn new(format: Format) -> Self {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        // Without colour nothing is styled, so there is nothing to strip.
        let stream = if has_colour { AutoStream::auto(io::stdout()) } else { AutoStream::always_ansi(io::stdout()) };
        Self {
            out: BufWriter::with_capacity(1 << 16, stream),
            format,
            has_colour,
            voice: Dialect::Standard,
            has_csv_header: false,
            status: 0,
        }
    }

    pub fn status(&self) -> ExitCode {
        self.status.into()
    }

    /// Has the command exit as one that Ctrl-C ended.
    pub fn set_interrupted(&mut self) {
        self.status = 130;
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Writes a flat `record` as JSON or CSV, or else calls `text`.
    pub fn result(&mut self, record: &impl Serialize, text: impl FnOnce(&mut Out) -> io::Result<()>) -> io::Result<()> {
        match self.format {
            Format::Text => text(&mut self.out),
            Format::Json => self.json(record),
            Format::Csv => {
                let mut writer = csv::WriterBuilder::new()
                    .has_headers(!std::mem::replace(&mut self.has_csv_header, true))
                    .from_writer(Vec::new());
                writer.serialize(record)?;
                self.out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
            }
        }
    }

    pub fn json(&mut self, record: &impl Serialize) -> io::Result<()> {
        record.serialize(&mut serde_json::Serializer::with_formatter(&mut self.out, PrintableJson))?;
        writeln!(self.out)
    }

    /// The user's text for a field of a result: as it is in JSON, and inert in CSV.
    pub fn field(&self, text: &str) -> String {
        if self.format == Format::Csv { csv_text(text) } else { text.to_owned() }
    }

    /// Compiles an entry and shows its warnings, or reports why it cannot be compiled.
    pub fn compile(&mut self, compiler: &Compiler, entry: &Entry) -> io::Result<Option<Program>> {
        Ok(self.check(entry, compiler.compile(&entry.text))?.inspect(|program| self.warn(program, entry)))
    }

    pub fn warn(&mut self, program: &Program, entry: &Entry) {
        for warning in program.warnings() {
            self.note(
                &entry.origin.as_ref().map_or_else(|| warning.render(), |(name, line)| warning.render_in(name, *line)),
            );
        }
    }

    /// The value, or `None` once its error has been reported.
    pub fn check<T>(&mut self, entry: &Entry, result: Result<T, Error>) -> io::Result<Option<T>> {
        match result.map_err(|error| self.report(entry, &error)) {
            Ok(value) => Ok(Some(value)),
            Err(failure) if self.format == Format::Json => self.json(&failure).map(|()| None),
            Err(_) => Ok(None),
        }
    }

    /// Reports an error on standard error.
    pub fn report(&mut self, entry: &Entry, error: &Error) -> Failure {
        self.status = self.status.max(1);
        let span = error.char_span().unwrap_or_else(|| 0..entry.text.chars().count());
        let report = match (&entry.origin, self.voice) {
            (Some((name, line)), _) if error.span().is_some() => error.render_in(name, *line),
            (Some((name, line)), _) => format!("{}\n --> {}:{line}", error.render(), printable(name)),
            (None, Dialect::Pydice) => {
                let shown = printable(&entry.text);
                let column = shown.chars().take(span.start).collect::<String>().width();
                format!("Whoops! Something went wrong:\n{shown}\n{}^ {error}", " ".repeat(column))
            }
            (None, _) => error.render(),
        };
        self.note(&report);
        let cause = Cause { message: error.to_string(), start: span.start, end: span.end };
        Failure { expr: entry.text.clone(), error: cause, line: entry.origin.as_ref().map(|&(_, line)| line) }
    }

    /// Reports an error that has no place in an expression.
    pub fn fail(&mut self, message: &str) {
        self.status = self.status.max(1);
        self.note(&format!("error: {}", printable(message)));
    }

    /// Writes to standard error, after the results so far. A leading `error` or `warning` is coloured.
    pub fn note(&mut self, report: &str) {
        // A failure here is met again, and reported, by the next result or the last flush.
        let _ = self.out.flush();
        let levels = [("error", AnsiColor::Red), ("warning", AnsiColor::Yellow)];
        let found = levels.into_iter().find(|(level, _)| report.starts_with(level));
        let (level, style) = found.map_or(("", Style::new()), |(level, colour)| (level, colour.on_default().bold()));
        let _ = writeln!(anstream::stderr(), "{style}{level}{style:#}{}", &report[level.len()..]);
    }
}

/// Text that a spreadsheet will not run as a formula.
pub fn csv_text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into_owned() }
}

/// JSON that also escapes the control characters that the format would allow raw.
struct PrintableJson;

impl serde_json::ser::Formatter for PrintableJson {
    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        self.write_string_fragment(out, fragment)
    }

    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        match printable(fragment) {
            std::borrow::Cow::Borrowed(_) => out.write_all(fragment.as_bytes()),
            shown => fragment.chars().zip(shown.chars()).try_for_each(|(raw, shown)| {
                if raw == shown { write!(out, "{raw}") } else { write!(out, "\\u{:04x}", u32::from(raw)) }
            }),
        }
    }
}
