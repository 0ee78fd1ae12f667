//! Results to standard output in the chosen format, and problems to standard error.

use std::io::{self, BufWriter, Stdout, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use dicevm::report::{Failure, csv_text, write_json_line};
use dicevm::{Compiler, Dialect, Error, ErrorKind, Program, printable};
use serde::Serialize;

use crate::args::Format;
use crate::input::InputLine;
use crate::rules_file::NotText;
use crate::stall::Timed;

pub type Out = BufWriter<Timed<AutoStream<Stdout>>>;

pub struct Console {
    pub out: Out,
    pub format: Format,
    /// Whether results may carry styles.
    pub has_colour: bool,
    /// Errors are worded as this dialect's tool words them.
    pub voice: Dialect,
    has_csv_header: bool,
    /// Whether the reader of standard error has gone.
    is_stderr_closed: bool,
    status: u8,
}

/// The word that a problem's report starts with, and its colour.
#[derive(Clone, Copy)]
struct Severity {
    word: &'static str,
    colour: AnsiColor,
}

const ERROR: Severity = Severity {
    word: "error",
    colour: AnsiColor::Red,
};
const WARNING: Severity = Severity {
    word: "warning",
    colour: AnsiColor::Yellow,
};

const BUDGET_ADVICE: &str = "  = help: --max-work and --max-memory raise these limits. `sim` can estimate the odds by rolling, unless there is a `forever` or a choice to solve";

impl Console {
    pub fn new(format: Format) -> Self {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        // Without colour nothing is styled, so there is nothing to strip.
        let stream = if has_colour {
            AutoStream::auto(io::stdout())
        } else {
            AutoStream::always_ansi(io::stdout())
        };
        Self {
            out: BufWriter::with_capacity(1 << 16, Timed(stream)),
            format,
            has_colour,
            voice: Dialect::Standard,
            has_csv_header: false,
            is_stderr_closed: false,
            status: 0,
        }
    }

    /// The columns that a line of results may take. A file or a pipe has no limit, unless `COLUMNS` sets one.
    pub fn width(&self) -> usize {
        let chosen = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.trim().parse().ok());
        let of_terminal = || {
            ::console::Term::stdout()
                .size_checked()
                .map(|(_, columns)| columns.into())
        };
        chosen
            .filter(|&columns| columns > 0)
            .or_else(of_terminal)
            .unwrap_or(usize::MAX)
    }

    pub fn status(&self) -> ExitCode {
        self.status.into()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Whether the row of CSV that is about to be written is the first, and needs headings.
    pub fn start_csv_row(&mut self) -> bool {
        !std::mem::replace(&mut self.has_csv_header, true)
    }

    /// Writes a flat `record` as JSON or CSV, or else calls `text`.
    pub fn result(
        &mut self,
        record: &impl Serialize,
        text: impl FnOnce(&mut Out) -> io::Result<()>,
    ) -> io::Result<()> {
        match self.format {
            Format::Text | Format::Markdown => text(&mut self.out),
            Format::Json => write_json_line(record, &mut self.out),
            Format::Csv => {
                // Through a buffer, so that a closed pipe is still an error of its own kind.
                let mut writer = csv::WriterBuilder::new()
                    .has_headers(self.start_csv_row())
                    .from_writer(Vec::new());
                writer.serialize(record)?;
                self.out
                    .write_all(&writer.into_inner().map_err(|error| error.into_error())?)
            }
        }
    }

    /// The user's text for a field of a result: as it is in JSON, and inert in CSV.
    pub fn field(&self, text: &str) -> String {
        if self.format == Format::Csv {
            csv_text(text)
        } else {
            text.to_owned()
        }
    }

    /// Compiles an entry and shows its warnings, or reports why it cannot be compiled.
    pub fn compile(
        &mut self,
        compiler: &Compiler,
        entry: &InputLine,
    ) -> io::Result<Option<Program>> {
        self.compiled(entry, compiler.compile(&entry.text))
    }

    /// The same, for an entry that has been through the compiler.
    pub fn compiled(
        &mut self,
        entry: &InputLine,
        program: Result<Program, Error>,
    ) -> io::Result<Option<Program>> {
        let program = self.check(entry, program)?;
        for warning in program.iter().flat_map(Program::warnings) {
            match &entry.origin {
                Some((file, line)) => self.rendered_warning(&warning.render_in(file, *line)),
                None => self.rendered_warning(&warning.render()),
            }
        }
        Ok(program)
    }

    /// The value, or `None` once its error has been reported.
    pub fn check<T>(
        &mut self,
        entry: &InputLine,
        result: Result<T, Error>,
    ) -> io::Result<Option<T>> {
        let mut failure = match result {
            Ok(value) => return Ok(Some(value)),
            Err(error) => Failure::new(&entry.text, error),
        };
        if let Some((file, line)) = &entry.origin {
            failure = failure.in_file(file, *line);
        }
        self.failed_result(&failure)?;
        Ok(None)
    }

    /// Reports a failure and, in JSON, writes the line that stands in place of its result.
    /// It is an error if nobody reads the report, since endless bad input would otherwise never end the command.
    pub fn failed_result(&mut self, failure: &Failure) -> io::Result<()> {
        self.failure(failure);
        if self.format == Format::Json {
            failure.write_json(&mut self.out)?;
        }
        if self.is_stderr_closed {
            Err(io::ErrorKind::BrokenPipe.into())
        } else {
            Ok(())
        }
    }

    /// Reports the error of an expression.
    pub fn failure(&mut self, failure: &Failure) {
        self.status = self.status.max(1);
        self.show(ERROR, &failure.render(self.voice));
        if failure.error().kind() == ErrorKind::Budget {
            self.note(BUDGET_ADVICE);
        }
    }

    /// Reports what ended a command, with its place if it is in a file of rules.
    pub fn stopped_by(&mut self, error: &anyhow::Error) {
        if let Some(NotText(failure)) = error.downcast_ref() {
            self.failure(failure);
        } else if let Some(error) = error
            .chain()
            .next()
            .and_then(|outermost| outermost.downcast_ref::<Error>())
        {
            self.status = self.status.max(1);
            self.show(ERROR, &error.render());
        } else {
            self.fail(&format!("{error:#}"));
        }
    }

    /// Reports an error that has no place in an expression.
    pub fn fail(&mut self, message: &str) {
        self.status = self.status.max(1);
        self.show(ERROR, &format!("error: {}", printable(message)));
    }

    /// Gives a warning that has no place in an expression.
    pub fn warning(&mut self, message: &str) {
        self.rendered_warning(&format!("warning: {}", printable(message)));
    }

    pub fn rendered_warning(&mut self, report: &str) {
        self.show(WARNING, report);
    }

    /// Colours the level's word, which another tool's voice may leave out.
    fn show(&mut self, level: Severity, report: &str) {
        let style = level.colour.on_default().bold();
        match report.strip_prefix(level.word) {
            Some(rest) => self.note(&format!("{style}{}{style:#}{rest}", level.word)),
            None => self.note(report),
        }
    }

    /// Writes to standard error, after the results so far.
    pub fn note(&mut self, text: &str) {
        // A failure here is met again, and reported, by the next result or the last flush.
        let _ = self.out.flush();
        let written = Timed(anstream::stderr()).write_all(format!("{text}\n").as_bytes());
        self.is_stderr_closed =
            written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
    }
}

/// Whether a command ended because its reader had seen enough, which is nothing to report.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
