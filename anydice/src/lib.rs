//! Runs programs of AnyDice for [dicevm](https://docs.rs/dicevm). This crate has no stable API.
//!
//! A program of dicevm describes one roll. One of AnyDice computes with whole distributions: it can ask what a die
//! can show, drop cases, and carry variables from one case to the next. So it is not compiled to dicevm's bytecode.
//! It has a small interpreter of its own, whose values are the exact engine's distributions.
//!
//! | Part | Job |
//! | --- | --- |
//! | `lexer`, `parser` | Read the text into `code`, a flat list of instructions |
//! | `value`, `dice` | Numbers, sequences and dice |
//! | `operators`, `builtins` | What the language does with those |
//! | `machine` | Runs the instructions, with its calls on the heap |

mod builtins;
mod code;
mod dice;
mod lexer;
mod machine;
mod operators;
mod parser;
mod value;

use dicevm_vm::algebra::{Chance, RandomNumber, Rational, Workspace};
use dicevm_vm::{ErrorKind, Fallible, FractionOdds, Limits, Odds, Problem, Span};

use crate::code::Code;
use crate::machine::Machine;

/// What a program gave.
#[derive(Debug)]
pub struct Run {
    /// Its outputs, in order. There is at least one.
    pub outputs: Vec<Output>,
    /// Where its results were cut short, or may differ from those of the site.
    pub warnings: Vec<Problem>,
}

/// One output of a program.
#[derive(Debug)]
pub struct Output {
    /// Its name, with any variables filled in.
    pub name: String,
    /// `None` for the empty die.
    pub chances: Option<Chances>,
}

/// The distribution of an output.
#[derive(Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Chances {
    Floats(Odds),
    Fractions(FractionOdds),
}

/// How a program is run.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The limit on expansion bounds its length, and those on exact odds bound its work and memory.
    pub limits: Limits,
    /// Whether its chances must be exact fractions. They may be even if not.
    pub wants_fractions: bool,
    /// Turns off remembered calls, lazy rolls and the shortcuts for pools, so that tests can hold those to the plain rules.
    pub is_plain: bool,
}

/// Runs the program that is this `text`. An error's span is in the text.
pub fn run(text: &str, settings: Settings) -> Fallible<Run> {
    let code = parser::parse(text, &settings.limits)?;
    if !settings.wants_fractions {
        let as_floats = |number: &RandomNumber<f64>, workspace: &Workspace| {
            number.to_odds(workspace).map(Chances::Floats)
        };
        // A program may ask about values that are too unlikely for floats to keep, as `{400d6}` does. Fractions keep all.
        match run_in(&code, settings, as_floats) {
            Err(problem) if problem.kind() == ErrorKind::Fraction => {}
            result => return result,
        }
    }
    run_in(
        &code,
        settings,
        |number: &RandomNumber<Rational>, workspace| {
            number.to_fractions(workspace).map(Chances::Fractions)
        },
    )
}

fn run_in<C: Chance>(
    code: &Code,
    settings: Settings,
    finish: impl Fn(&RandomNumber<C>, &Workspace) -> Fallible<Chances>,
) -> Fallible<Run> {
    let workspace = Workspace::new::<C>(settings.limits);
    let mut machine = Machine::<C>::new(code, &workspace, settings.is_plain)?;
    machine.run().map_err(Workspace::true_cause)?;
    if machine.outputs.is_empty() {
        return Err(invalid(
            "this program has no output; write `output` before what you want to see, as in `output 3d6`",
        ));
    }
    let mut outputs = Vec::new();
    for (name, number) in &machine.outputs {
        let chances = number.as_ref().map(|number| finish(number, &workspace));
        outputs.push(Output {
            name: name.clone(),
            chances: chances.transpose().map_err(Workspace::true_cause)?,
        });
    }
    Ok(Run {
        outputs,
        warnings: machine.warnings,
    })
}

fn invalid(message: impl Into<String>) -> Problem {
    Problem::new(ErrorKind::Invalid, message)
}

fn overflow() -> Problem {
    Problem::new(
        ErrorKind::Overflow,
        "overflow: a number here does not fit in 64 bits",
    )
}

/// Stops a run in floats, so that [`run`] starts again in fractions.
fn needs_fractions() -> Problem {
    Problem::new(
        ErrorKind::Fraction,
        "this needs chances that are too small for floats",
    )
}

fn span_of(start: usize, end: usize) -> Span {
    Span {
        start: start as u32,
        end: end as u32,
    }
}
