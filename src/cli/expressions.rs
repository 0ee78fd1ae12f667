//! The expressions of a report: from arguments, and from the sheets in files and standard input.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Context, Result};
use dicevm::report::Request;
use dicevm::{ParamValue, Sheet, is_comment};

use crate::answers::Answers;
use crate::args::{self, Common, misuse};
use crate::console::{Console, is_closed_pipe};
use crate::lines::Lines;
use crate::parameter::Parameter;
use crate::{input, report};

/// Standard input may never end.
const MAX_SHEET_BYTES: usize = 16 << 20;
const MAX_SHEET_LINES: usize = 100_000;

pub struct Expressions {
    pub request: Request,
    /// How many files and lines could not be read. They have been reported.
    pub unreadable: usize,
}

pub fn read(
    args: &args::ExpressionArgs,
    flags: &args::ReportArgs,
    common: &Common,
    console: &mut Console,
) -> Result<Expressions> {
    if let Some(advice) = common.params.iter().find_map(Parameter::dashed_range) {
        return Err(misuse(&advice));
    }
    let compiler = args.changes.applied_to(common.sweep_compiler());
    let mut request = with_sweeps(report::questions(flags, compiler.clone()), common);
    let mut answers = Answers::new(common);
    let compile = |text: &str| compiler.compile(Sheet::split_name(text, &compiler).1);
    let has_name = |text: &str| Sheet::split_name(text, &compiler).0.is_some();
    for entry in input::from_arguments_by(&args.expressions, compile, has_name, common.dialect())? {
        answers.note(&entry.text);
        // An argument with no name is given back as it came, so that a program can find its own among the results.
        request = match Sheet::split_name(&entry.text, &compiler) {
            (Some(name), expression) => request.named_expression(name, expression.trim_end()),
            (None, expression) => request.expression(expression),
        };
    }

    let reads_stdin =
        args.expressions.is_empty() && args.file.is_empty() && !io::stdin().is_terminal();
    let mut unreadable = 0;
    for path in args
        .file
        .iter()
        .map(|path| path.as_path())
        .chain(reads_stdin.then_some(Path::new("-")))
    {
        match read_sheet(path, &mut unreadable, console) {
            Ok((name, text)) => {
                text.lines().for_each(|line| answers.note(line));
                if text.trim().is_empty() && unreadable == 0 && path != Path::new("-") {
                    console.warning(&format!("{name} has no expressions"));
                }
                request = request.sheet(&name, &text);
            }
            Err(error) if is_closed_pipe(&error) || error.is::<clap::Error>() => return Err(error),
            Err(error) => {
                unreadable += 1;
                console.fail(&format!("{error:#}"));
            }
        }
    }
    if request.is_empty() && unreadable == 0 {
        return Err(misuse(
            "there is no expression; give one, as in `dicevm dist 2d6+3`, or a file of them with -f",
        ));
    }
    answers.check()?;
    Ok(Expressions {
        request,
        unreadable,
    })
}

/// The name and the text of a sheet. A comment line is kept as a bare `#`, since it may be in any encoding.
/// Any other line that is not text is reported, counted as `unreadable` and left empty.
fn read_sheet(
    path: &Path,
    unreadable: &mut usize,
    console: &mut Console,
) -> Result<(String, String)> {
    let (name, mut lines) = Lines::open(path)?;
    let mut text = String::new();
    let mut has_content = false;
    for number in 1.. {
        let Some(line) = lines
            .next()
            .with_context(|| format!("cannot read {name}"))?
        else {
            break;
        };
        let own = String::from_utf8_lossy(&line.bytes);
        if is_comment(&own) {
            text.push('#');
        } else if let Some(failure) = line.fault() {
            *unreadable += 1;
            console.failed_result(&failure.in_file(&name, number))?;
        } else {
            has_content |= !own.trim().is_empty();
            text += &own;
        }
        text.push('\n');
        if text.len() > MAX_SHEET_BYTES || number > MAX_SHEET_LINES {
            return Err(misuse(&format!(
                "{name} is too long: a sheet may have 16 MiB and 100,000 lines, and a report has a limit of {} expressions",
                Request::MAX_EXPRESSIONS
            )));
        }
    }
    Ok((name, if has_content { text } else { String::new() }))
}

fn with_sweeps(mut request: Request, common: &Common) -> Request {
    for (index, param) in common.params.iter().enumerate() {
        let is_given_again = common.params[index + 1..]
            .iter()
            .any(|later| later.name == param.name);
        request = match &param.value {
            ParamValue::Sweep(_) if !is_given_again => {
                request.sweep(&param.name, param.value.numbers())
            }
            ParamValue::DiceSweep(texts) if !is_given_again => {
                request.sweep_text(&param.name, texts)
            }
            _ => request,
        };
    }
    request
}
