//! Expressions from files and standard input: one a line, or on several if the later ones are indented.
//!
//! Each expression is held until the next line shows whether it goes on. But a person or a program that
//! writes to standard input may be waiting for the answer, so there the next line has little time to come.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use dicevm::report::Failure;
use dicevm::{Error, ErrorKind, Program, plain_form};

use crate::input::{Compile, Entry, is_comment, is_lost_in_comment, is_whole, starts_with_operator};
use crate::lines::{Line, Lines, Source, ZERO_BYTE_ADVICE};

/// How long standard input may be silent after an expression that does not parse.
const PATIENCE_IF_UNFINISHED: Duration = Duration::from_millis(250);
/// The same after a whole expression. A writer that once lets this pass is not waited for again.
const PATIENCE_IF_WHOLE: Duration = Duration::from_millis(50);

/// An expression and what it compiled to, or the failure of a line that was never compiled.
pub type Item = Result<(Entry, Result<Program, Error>), Failure>;

/// When the writer of standard input gets its answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    LineByLine,
    AtTheEnd,
}

/// Hands `take` each expression in a file, or in standard input for `-`, as soon as it ends.
pub fn for_each(path: &Path, pace: Pace, compile: &dyn Compile, take: impl FnMut(Item) -> Result<()>) -> Result<()> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let unreadable = || format!("cannot read {name}");
    let source: Source =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path).with_context(unreadable)?) };
    let mut lines = Lines::new(source).with_context(unreadable)?;
    let mut script =
        Script { name: &name, compile, take, held: None, writer_awaits_answers: false, was_answered_early: false };
    let may_be_dialogue = pace == Pace::LineByLine && (is_stdin || !path.is_file());
    for number in 1.. {
        let line = if may_be_dialogue && !lines.is_ready() { script.wait_for(&mut lines)? } else { lines.next() };
        match line.with_context(unreadable) {
            Ok(Some(line)) => script.add(&line, number)?,
            Ok(None) => break,
            Err(error) => return script.release().and(Err(error)),
        }
    }
    script.release()
}

struct Script<'a, F> {
    name: &'a str,
    compile: &'a dyn Compile,
    take: F,
    held: Option<Held>,
    /// Whether the writer has once been silent after a whole expression.
    writer_awaits_answers: bool,
    /// Whether the last expression was handed on before the line after it had come.
    was_answered_early: bool,
}

/// An expression that an indented line may continue.
struct Held {
    entry: Entry,
    program: Result<Program, Error>,
    /// The number of its last line.
    end: usize,
}

impl<F: FnMut(Item) -> Result<()>> Script<'_, F> {
    fn add(&mut self, line: &Line, number: usize) -> Result<()> {
        let text = String::from_utf8_lossy(&line.bytes).into_owned();
        let plain = plain_form(&text);
        if is_comment(&text) {
            return Ok(());
        }
        let was_answered_early = std::mem::take(&mut self.was_answered_early);
        if plain.trim_start().is_empty() && !line.is_cut {
            return self.release();
        }
        if line.bytes.contains(&0) {
            return self.refuse(Failure::refused(&text, format!("this line {ZERO_BYTE_ADVICE}")), number);
        }
        // A cut may fall inside a character, and the line's fault is then its length.
        if let (Err(error), false) = (str::from_utf8(&line.bytes), line.is_cut) {
            return self.refuse(Failure::not_utf8(&line.bytes, error), number);
        }
        if plain.starts_with(char::is_whitespace) {
            if was_answered_early && starts_with_operator(&text) {
                let message = "this goes on with the line before, which has been answered; send both together";
                return self.refuse(Failure::refused(&text, message), number);
            }
            match self.extend(&text, number) {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(message) => {
                    // The expression before it would be rolled without its last part.
                    self.held = None;
                    return self.refuse(Failure::refused(&text, message), number);
                }
            }
        }
        self.release()?;
        let program = (self.compile)(&text);
        let entry = Entry { text, origin: Some((self.name.to_owned(), number)) };
        self.held = Some(Held { entry, program, end: number });
        Ok(())
    }

    /// Adds an indented line to what is held, and says so, unless it is an expression of its own.
    fn extend(&mut self, line: &str, number: usize) -> Result<bool, &'static str> {
        let Some(held) = &mut self.held else { return Ok(false) };
        // Text that is past a limit would only grow, and be compiled again for each line.
        if held.program.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) {
            let goes_on = starts_with_operator(line) || !is_whole(&(self.compile)(line));
            return Ok(goes_on);
        }
        // Comment lines are left as empty ones, so that errors have the right numbers.
        let text = format!("{}{}{line}", held.entry.text, "\n".repeat(number - held.end));
        let joined = (self.compile)(&text);
        let is_broken_off = held.program.as_ref().is_err_and(|error| error.kind() == ErrorKind::Syntax);
        let is_whole_alone = || is_whole(&(self.compile)(line));
        let continues = if is_broken_off {
            true
        } else if starts_with_operator(line) {
            if is_lost_in_comment(line, &joined) {
                return Err("this would be lost in the comment of the line before; put the comment last");
            }
            // A series may have a name such as `+1 sword`, which does not parse when it is joined.
            let is_syntax_error = joined.as_ref().is_err_and(|error| error.kind() == ErrorKind::Syntax);
            !(is_syntax_error && is_whole_alone())
        } else if is_whole(&held.program) {
            // As `give` goes on with a `loop`, which is whole without it.
            let fits = is_whole(&joined) || joined.as_ref().is_err_and(Error::is_unfinished);
            fits && !is_lost_in_comment(line, &joined) && !is_whole_alone()
        } else {
            is_whole(&joined) || !is_whole_alone()
        };
        if continues {
            held.entry.text = text;
            held.program = joined;
            held.end = number;
        }
        Ok(continues)
    }

    fn refuse(&mut self, failure: Failure, number: usize) -> Result<()> {
        self.release()?;
        (self.take)(Err(failure.in_file(self.name, number)))
    }

    fn release(&mut self) -> Result<()> {
        self.held.take().map_or(Ok(()), |held| (self.take)(Ok((held.entry, held.program))))
    }

    fn release_early(&mut self) -> Result<()> {
        self.was_answered_early = true;
        self.release()
    }

    /// The next line. If it is slow to come, what is held is handed on first.
    fn wait_for(&mut self, lines: &mut Lines) -> Result<io::Result<Option<Line>>> {
        let Some(held) = &self.held else { return Ok(lines.next()) };
        let is_held_whole = is_whole(&held.program);
        if is_held_whole && self.writer_awaits_answers && !lines.is_partly_ready() {
            self.release_early()?;
            return Ok(lines.next());
        }
        let patience = if is_held_whole { PATIENCE_IF_WHOLE } else { PATIENCE_IF_UNFINISHED };
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            thread::Builder::new().spawn_scoped(scope, move || sender.send(lines.next()).is_ok())?;
            if let Ok(line) = receiver.recv_timeout(patience) {
                return Ok(line);
            }
            self.writer_awaits_answers |= is_held_whole;
            self.release_early()?;
            Ok(receiver.recv()?)
        })
    }
}
