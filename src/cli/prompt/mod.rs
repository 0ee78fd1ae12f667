//! `dicevm` alone on a terminal.

mod command;
mod completion;
mod session;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::Result;
use dicevm::plain_form;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config};

use self::completion::Completions;
use self::session::Session;
use crate::args::{self, Common};
use crate::console::Console;
use crate::interrupt;

type Editor = rustyline::Editor<Completions, DefaultHistory>;

pub fn run(args: &args::RollArgs, common: &Common, console: &mut Console) -> Result<()> {
    let mut editor = Editor::with_config(
        Config::builder()
            .completion_type(CompletionType::List)
            .build(),
    )?;
    let history = history_file();
    // History is a convenience: a first run has none, and a read-only home keeps none.
    let _ = history.as_ref().map(|path| editor.load_history(path));
    let mut session = Session::new(args, common);
    writeln!(
        console.out,
        "dicevm {}. Type dice to roll them, or `help`.",
        env!("CARGO_PKG_VERSION")
    )?;
    loop {
        console.flush()?;
        editor.set_helper(Some(Completions::new(session.common())));
        let text = match read(&mut editor, &session) {
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                console.note(
                    "error: this line is not UTF-8; set the terminal to UTF-8, and type it again",
                );
                continue;
            }
            Err(error) => return Err(error.into()),
        };
        if !text.is_empty() {
            editor.add_history_entry(&text)?;
            let _ = history.as_ref().map(|path| editor.append_history(path));
        }
        if is_farewell(&text) {
            return Ok(());
        }
        interrupt::listen_at_prompt();
        interrupt::forget_ctrl_c();
        session.answer(&text)?;
        interrupt::forget_ctrl_c();
        if interrupt::is_terminating() {
            return Ok(());
        }
    }
}

/// Reads lines until they make a whole. An empty line ends them as they are, which shows what is missing.
fn read(editor: &mut Editor, session: &Session) -> Result<String, ReadlineError> {
    let mut text = session.begin(&editor.readline("dice> ")?);
    while session.is_unfinished(&text) {
        let line = editor.readline("  ... ")?;
        if line.trim().is_empty() {
            break;
        }
        text = if is_farewell(&line) {
            line
        } else {
            format!("{text}\n{}", line.trim_end())
        };
    }
    Ok(text)
}

fn is_farewell(text: &str) -> bool {
    matches!(plain_form(text).trim(), "quit" | "exit")
}

/// `DICEVM_HISTORY` names another file, or none if it is empty.
fn history_file() -> Option<PathBuf> {
    match std::env::var_os("DICEVM_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => Some(std::env::home_dir()?.join(".dicevm_history")),
    }
}
