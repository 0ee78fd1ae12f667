//! Every expression with every set of parameters, for `dist` and `sim`.

use std::rc::Rc;

use anyhow::Result;
use dicevm::{Compiler, Error, ErrorKind, Program};

use crate::args::{Common, Parameter, misuse};
use crate::console::{Console, Failure};
use crate::input::{self, Entry};
use crate::report;

/// The most sets of parameters for one expression.
const MOST_POINTS: u128 = 10_000;

/// One expression with one set of parameters.
pub struct Job {
    pub entry: Rc<Entry>,
    pub compiler: Compiler,
    /// Whether it is its expression's first.
    pub is_first: bool,
    /// The swept values, in words.
    point: String,
}

pub fn jobs(expressions: &[String], common: &Common) -> Result<Vec<Job>> {
    // A parameter that is given twice has its last value.
    let is_last =
        |&(index, param): &(usize, &Parameter)| common.params[index + 1..].iter().all(|later| later.name != param.name);
    let sweeps: Vec<_> = common
        .params
        .iter()
        .enumerate()
        .filter(is_last)
        .map(|(_, param)| param)
        .filter(|param| param.is_sweep)
        .collect();
    if sweeps.len() > 2 {
        return Err(misuse("at most two parameters can be swept at once"));
    }
    let size = |sweep: &&Parameter| u128::from(sweep.values.end().abs_diff(*sweep.values.start())) + 1;
    if sweeps.iter().map(size).fold(1, u128::saturating_mul) > MOST_POINTS {
        return Err(misuse(&format!("this sweep has more than {MOST_POINTS} sets of values, which is the limit")));
    }
    let mut points = vec![(common.sweep_compiler(), String::new())];
    for Parameter { name, values, .. } in sweeps {
        let with_each = |(compiler, point): &(Compiler, String)| {
            values
                .clone()
                .map(|value| (compiler.clone().param(name, value), format!("{point} @{name}={value}")))
                .collect::<Vec<_>>()
        };
        points = points.iter().flat_map(with_each).collect();
    }
    let entries: Vec<_> =
        input::from_arguments(expressions, &points[0].0, common.dialect).into_iter().map(Rc::new).collect();
    report::check_size(entries.len(), entries.len() * points.len()).map_err(|error| misuse(&error.to_string()))?;
    let job = |entry: &Rc<Entry>, (index, (compiler, point)): (usize, &(Compiler, String))| Job {
        entry: entry.clone(),
        compiler: compiler.clone(),
        is_first: index == 0,
        point: point.clone(),
    };
    Ok(entries.iter().flat_map(|entry| points.iter().enumerate().map(move |point| job(entry, point))).collect())
}

impl Job {
    /// Warnings are shown once for an expression, and not for each set of parameters.
    pub fn compile(&self, console: &mut Console) -> Result<Program, Error> {
        self.compiler.compile(&self.entry.text).inspect(|program| {
            if self.is_first {
                console.warn(program, &self.entry);
            }
        })
    }
}

/// A sweep goes on past a set of values that fails, but not past a limit or many failures.
#[derive(Default)]
pub struct Failures {
    left: u8,
    is_announced: bool,
}

impl Failures {
    const MOST: u8 = 10;

    /// Whether the job's sweep has been given up.
    pub fn skips(&mut self, job: &Job, console: &mut Console) -> bool {
        if job.is_first {
            *self = Self { left: Self::MOST, is_announced: false };
        }
        if self.left == 0 && !std::mem::replace(&mut self.is_announced, true) {
            console.note("  = the rest of this sweep is left out");
        }
        self.left == 0
    }

    /// Reports a job's error, with the values that it came at.
    pub fn report(&mut self, job: &Job, error: &Error, console: &mut Console) -> Failure {
        let depends_on_values = matches!(
            error.kind(),
            ErrorKind::Invalid | ErrorKind::DivisionByZero | ErrorKind::Endless | ErrorKind::Ambiguous
        );
        self.left = if depends_on_values { self.left.saturating_sub(1) } else { 0 };
        let failure = console.report(&job.entry, error);
        if !job.point.is_empty() {
            console.note(&format!("  = with{}", job.point));
        }
        failure
    }
}
