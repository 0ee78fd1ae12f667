//! Expressions to roll, from files and standard input: one a line, or on several if the later ones are indented.
//!
//! Each expression is held until the next line shows whether it goes on. But a person or a program that
//! writes to standard input may be waiting for the answer, so there the next line has little time to come.

use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use dicevm::report::Failure;
use dicevm::{Error, Program, Sheet, is_comment, plain_form};

use crate::input::{Compile, InputLine};
use crate::lines::{Line, Lines};

/// How long standard input may be silent after an expression that does not parse.
const PATIENCE_IF_UNFINISHED: Duration = Duration::from_millis(250);
/// The same after a whole expression. A writer that once lets this pass is not waited for again.
const PATIENCE_IF_WHOLE: Duration = Duration::from_millis(50);

/// An expression and what it compiled to, or the failure of a line that was never compiled.
pub type Item = Result<(InputLine, Result<Program, Error>), Failure>;

/// Hands `take` each expression in a file, or in standard input for `-`, as soon as it ends.
pub fn for_each(
    path: &Path,
    compile: &dyn Compile,
    take: impl FnMut(Item) -> Result<()>,
) -> Result<()> {
    let (name, mut lines) = Lines::open(path)?;
    let unreadable = || format!("cannot read {name}");
    let mut script = Script {
        name: &name,
        compile,
        take,
        held: None,
        writer_awaits_answers: false,
        was_answered_early: false,
    };
    let may_be_dialogue = path == Path::new("-") || !path.is_file();
    for number in 1.. {
        let line = if may_be_dialogue && !lines.is_ready() {
            script.wait_for(&mut lines)?
        } else {
            lines.next()
        };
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
    held: Option<HeldLine>,
    /// Whether the writer has once been silent after a whole expression.
    writer_awaits_answers: bool,
    /// Whether the last expression was handed on before the line after it had come.
    was_answered_early: bool,
}

/// An expression that an indented line may continue.
struct HeldLine {
    entry: InputLine,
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
        if let Some(failure) = line.fault() {
            return self.refuse(failure, number);
        }
        if plain.starts_with(char::is_whitespace) {
            if was_answered_early && Sheet::starts_with_operator(&text) {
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
        let entry = InputLine {
            text,
            origin: Some((self.name.to_owned(), number)),
        };
        self.held = Some(HeldLine {
            entry,
            program,
            end: number,
        });
        Ok(())
    }

    /// Adds an indented line to what is held, and says so, unless it is an expression of its own.
    fn extend(&mut self, line: &str, number: usize) -> Result<bool, &'static str> {
        let Some(held) = &mut self.held else {
            return Ok(false);
        };
        // Comment lines are left as empty ones, so that errors have the right numbers.
        let text = format!(
            "{}{}{line}",
            held.entry.text,
            "\n".repeat(number - held.end)
        );
        let Some(joined) = Sheet::continuation(&held.program, line, &text, self.compile)? else {
            return Ok(false);
        };
        // Text that is past a limit is not kept, since it may never end.
        if !held
            .program
            .as_ref()
            .is_err_and(|error| error.kind() == dicevm::ErrorKind::Limit)
        {
            *held = HeldLine {
                entry: InputLine {
                    text,
                    origin: held.entry.origin.take(),
                },
                program: joined,
                end: number,
            };
        }
        Ok(true)
    }

    fn refuse(&mut self, failure: Failure, number: usize) -> Result<()> {
        self.release()?;
        (self.take)(Err(failure.in_file(self.name, number)))
    }

    fn release(&mut self) -> Result<()> {
        self.held
            .take()
            .map_or(Ok(()), |held| (self.take)(Ok((held.entry, held.program))))
    }

    fn release_early(&mut self) -> Result<()> {
        self.was_answered_early = true;
        self.release()
    }

    /// The next line. If it is slow to come, what is held is handed on first.
    fn wait_for(&mut self, lines: &mut Lines) -> Result<io::Result<Option<Line>>> {
        let Some(held) = &self.held else {
            return Ok(lines.next());
        };
        let is_held_whole = Sheet::is_whole(&held.program);
        if is_held_whole && self.writer_awaits_answers && !lines.is_partly_ready() {
            self.release_early()?;
            return Ok(lines.next());
        }
        let patience = if is_held_whole {
            PATIENCE_IF_WHOLE
        } else {
            PATIENCE_IF_UNFINISHED
        };
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            thread::Builder::new()
                .spawn_scoped(scope, move || sender.send(lines.next()).is_ok())?;
            if let Ok(line) = receiver.recv_timeout(patience) {
                return Ok(line);
            }
            self.writer_awaits_answers |= is_held_whole;
            self.release_early()?;
            Ok(receiver.recv()?)
        })
    }
}
