//! Expressions from arguments.

use anyhow::Result;
use dicevm::{Compiler, Dialect, Error, ErrorKind, Program, Sheet, plain_form};

use crate::args::misuse;
use crate::habits::Habits;

/// The signs of arithmetic that may stand between two operands, in their plain form.
const OPERATORS: [char; 4] = ['+', '-', '*', '/'];

/// A way to compile what was typed.
pub trait Compile: Fn(&str) -> Result<Program, Error> {}

impl<F: Fn(&str) -> Result<Program, Error>> Compile for F {}

/// One expression, and the file and line that it came from.
#[derive(Clone)]
pub struct InputLine {
    pub text: String,
    pub origin: Option<(String, usize)>,
}

impl InputLine {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            origin: None,
        }
    }
}

/// Whether an error of this kind may mean that the text is only a part of an expression.
pub fn is_unparsed(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::Syntax | ErrorKind::Unbound)
}

/// Each argument is an expression, unless it goes on with the one before, as in `1d20 +5`, or the arguments
/// only parse when all are joined, as those of `if 1d2 then 3 else 4` do.
pub fn from_arguments(
    arguments: &[String],
    compiler: &Compiler,
    dialect: Dialect,
) -> Result<Vec<InputLine>> {
    from_arguments_by(
        arguments,
        |text: &str| compiler.compile(text),
        |_| false,
        dialect,
    )
}

/// The same, where there is more to an argument than what the compiler takes.
/// An argument that `has_name` always starts an expression.
pub fn from_arguments_by(
    arguments: &[String],
    compile: impl Compile,
    has_name: impl Fn(&str) -> bool,
    dialect: Dialect,
) -> Result<Vec<InputLine>> {
    // Joined, the arguments before a name would become a part of it.
    let may_be_one = arguments.len() > 1 && !arguments[1..].iter().any(|text| has_name(text));
    let joined = arguments.join(" ");
    if may_be_one && Habits::of(dialect).joins_arguments {
        return Ok(vec![InputLine::new(joined)]);
    }
    let sums = join_sums(arguments, &compile, has_name)?;
    if may_be_one && sums.len() > 1 && only_parse_joined(&sums, &joined, compile) {
        return Ok(vec![InputLine::new(joined)]);
    }
    Ok(sums.into_iter().map(InputLine::new).collect())
}

/// Joins each argument that starts with an operator to the one before, and a lone operator to both its neighbours.
fn join_sums(
    arguments: &[String],
    compile: &impl Compile,
    has_name: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let mut sums: Vec<String> = Vec::new();
    let mut follows_operator = false;
    for argument in arguments {
        let goes_on =
            (follows_operator || Sheet::starts_with_operator(argument)) && !has_name(argument);
        let plain = plain_form(argument);
        let plain = plain.trim();
        match sums.last_mut() {
            Some(sum) if goes_on => {
                let joined = format!("{sum} {argument}");
                // A bare `-2` is no use alone, but `-1d4` may be a roll of its own.
                let is_negative_roll = plain
                    .strip_prefix('-')
                    .is_some_and(|rest| rest.contains(char::is_alphabetic));
                if is_negative_roll && !follows_operator && compile(sum).is_ok() {
                    return Err(misuse(&format!(
                        "`{argument}` may be subtracted from `{sum}` or stand alone; write '{joined}' as one \
                         argument, or '({argument})' for an expression of its own"
                    )));
                }
                if Sheet::is_lost_in_comment(argument, &compile(&joined)) {
                    return Err(misuse(&format!(
                        "`{argument}` would be lost in the comment of `{sum}`; write it before the comment, or \
                         write '({argument})' for an expression of its own"
                    )));
                }
                *sum = joined;
            }
            Some(_) | None => sums.push(argument.clone()),
        }
        follows_operator = plain.strip_prefix(OPERATORS) == Some("");
    }
    Ok(sums)
}

fn only_parse_joined(parts: &[String], joined: &str, compile: impl Compile) -> bool {
    let faults: Vec<_> = parts
        .iter()
        .filter_map(|text| Some(compile(text).err()?.kind()))
        .collect();
    if !faults.iter().copied().any(is_unparsed) {
        return false;
    }
    match compile(joined) {
        Ok(_) => true,
        // A fault that only the joined text has, such as an ambiguity, is the one to report.
        Err(error) => !is_unparsed(error.kind()) && !faults.contains(&error.kind()),
    }
}
