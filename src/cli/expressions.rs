//! The expressions of a report: from arguments, files and standard input, each with any name.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;
use dicevm::report::{Refusal, Request};

use crate::answers::Answers;
use crate::args::{self, Common, misuse};
use crate::console::{Console, is_closed_pipe};
use crate::input::{self, Entry};
use crate::parameter::Parameter;
use crate::script::{self, Pace};
use crate::{report, series_name};

pub struct Expressions {
    pub entries: Vec<Entry>,
    /// How many files and lines could not be read. They have been reported.
    pub unreadable: usize,
}

pub fn read(args: &args::Expressions, common: &Common, console: &mut Console) -> Result<Expressions> {
    if let Some(advice) = common.params.iter().find_map(Parameter::dashed_range) {
        return Err(misuse(&advice));
    }
    let compiler = common.sweep_compiler();
    let compile = |text: &str| compiler.compile(series_name::split(text, &compiler).1);
    let has_name = |text: &str| series_name::split(text, &compiler).0.is_some();
    let entries = input::from_arguments_by(&args.expressions, compile, has_name, common.dialect())?;
    let mut found = Expressions { entries, unreadable: 0 };

    let reads_stdin = args.expressions.is_empty() && args.file.is_empty() && !io::stdin().is_terminal();
    for path in args.file.iter().map(|path| path.as_path()).chain(reads_stdin.then_some(Path::new("-"))) {
        let before = found.count();
        let outcome = script::for_each(path, Pace::AtTheEnd, &compile, |line| {
            match line {
                Ok((entry, _)) => found.entries.push(entry),
                Err(failure) => {
                    found.unreadable += 1;
                    console.failed_result(&failure)?;
                }
            }
            // Standard input may never end.
            if found.count() > Request::MOST_EXPRESSIONS { Err(Refusal::TooManyExpressions.into()) } else { Ok(()) }
        });
        match outcome {
            Err(error) if let Some(&refusal) = error.downcast_ref() => return Err(report::misuse_or_refusal(refusal)),
            Err(error) if is_closed_pipe(&error) => return Err(error),
            Err(error) => {
                found.unreadable += 1;
                console.fail(&format!("{error:#}"));
            }
            Ok(()) if found.count() == before && path != Path::new("-") => {
                console.warning(&format!("{} has no expressions", path.display()));
            }
            Ok(()) => {}
        }
    }
    if found.count() == 0 {
        return Err(misuse("there is no expression; give one, as in `dicevm dist 2d6+3`, or a file of them with -f"));
    }
    let mut answers = Answers::new(common);
    found.entries.iter().for_each(|entry| answers.note(&entry.text));
    answers.check()?;
    Ok(found)
}

impl Expressions {
    fn count(&self) -> usize {
        self.entries.len() + self.unreadable
    }

    pub fn add_to(&self, mut request: Request, common: &Common) -> Request {
        let compiler = common.sweep_compiler();
        for Entry { text, origin } in &self.entries {
            let (name, expression) = series_name::split(text, &compiler);
            // An argument is given back as it came, so that a program can find its own among the results.
            let tidy = if name.is_some() || origin.is_some() { expression.trim_end() } else { expression };
            request = request.named_expression(name.unwrap_or_default(), tidy);
            if let Some((file, line)) = origin {
                let lines_of_name = text[..text.len() - expression.len()].matches('\n').count();
                request = request.in_file(file, line + lines_of_name);
            }
        }
        request
    }
}
