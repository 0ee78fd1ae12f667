//! Going through every expression with every set of values.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::metadata::Metadata;
use super::questions::Questions;
use super::request::NamedExpression;
use super::series::{Position, Series, SeriesSource, size_of_program};
use super::{Failure, Notice, Refusal, Report, Request};
use crate::{Error, ErrorKind, Limits, Program, SimulationResult};

/// How many budgets of work the results of a report have together, unless it has more expressions than this.
const BUDGETS: usize = 64;
/// What compiling and bounding an expression is charged, for each of its bytes.
const WORK_PER_BYTE: u64 = 1_000;
/// A sweep goes on past values that fail, up to this many.
const MAX_FAILURES: u8 = 10;

/// A report that is waiting for its simulations.
///
/// The caller runs them, and so chooses their count, seed and threads, and can show progress or stop.
#[derive(Clone, Debug)]
pub struct Draft {
    request: Request,
    /// The position of the next job.
    next: Position,
    /// For each expression.
    progress: Vec<Progress>,
    /// The parameters that no expression has used so far.
    unused: BTreeSet<String>,
    shelf: Shelf,
    work_left: u64,
    notices: Vec<Notice>,
}

/// One expression, compiled with one set of values.
#[derive(Debug)]
pub struct Job {
    program: Program,
    position: Position,
    name: Option<String>,
    metadata: Arc<Metadata>,
}

impl Job {
    /// What is to be simulated.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The name of its series, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

/// How the sweep of one expression is going.
#[derive(Clone, Debug)]
struct Progress {
    /// `None` until it has compiled.
    metadata: Option<Arc<Metadata>>,
    failures_left: u8,
}

/// The results so far, within the budget of memory.
#[derive(Clone, Debug)]
pub(super) struct Shelf {
    pub series: Vec<Series>,
    spare_bytes: u64,
}

impl Shelf {
    pub fn new(limits: Limits) -> Self {
        Self {
            series: Vec::new(),
            spare_bytes: limits.odds_memory,
        }
    }

    pub fn add(&mut self, series: Series) -> Result<(), Refusal> {
        let bytes = series.bytes() as u64;
        // One result has limits of its own, and is always shown.
        if bytes > self.spare_bytes && !self.series.is_empty() {
            return Err(Refusal::OverMemoryBudget);
        }
        self.spare_bytes = self.spare_bytes.saturating_sub(bytes);
        self.series.push(series);
        Ok(())
    }
}

impl Draft {
    pub(super) fn new(mut request: Request) -> Self {
        let limits = request.compiler.limits;
        let progress = Progress {
            metadata: None,
            failures_left: MAX_FAILURES,
        };
        Self {
            next: Position::default(),
            progress: vec![progress; request.expressions.len()],
            unused: param_names(&request),
            shelf: Shelf::new(limits),
            work_left: limits
                .odds_work
                .saturating_mul(request.expressions.len().max(BUDGETS) as u64),
            notices: std::mem::take(&mut request.notices),
            request,
        }
    }

    /// How many results the report has if nothing fails.
    pub fn size(&self) -> usize {
        self.request.expressions.len() * self.request.points()
    }

    /// The warnings and failures so far. A caller with long jobs can show them before each.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The next thing to simulate. What does not compile becomes a notice, and is passed over.
    pub fn next_job(&mut self) -> Option<Job> {
        while let Some(position) = self.next_position() {
            let expression = &self.request.expressions[position.expression];
            if let Some(odds) = expression.odds.clone() {
                let metadata = Arc::new(odds.program().map(Metadata::of).unwrap_or_default());
                let mut series = Series::new(
                    position,
                    expression.name.clone(),
                    SeriesSource::Exact(Box::new(odds)),
                    metadata,
                );
                series.expr.clone_from(&expression.text);
                series.fractions = expression.fractions.clone().map(Box::new);
                series.params.extend(self.request.values_at(position.point));
                self.shelf.series.push(series);
            } else if let Some(job) = self.compile(position) {
                return Some(job);
            }
        }
        None
    }

    /// Takes what came of one of its jobs. Jobs may come back in any order.
    pub fn add(
        &mut self,
        job: Job,
        result: Result<SimulationResult, Error>,
    ) -> Result<(), Refusal> {
        match result {
            Ok(run) => {
                let series = Series::simulated(job.position, run.or_named(job.name), job.metadata);
                Notice::add_if_outcomes_are_lost(&series, &mut self.notices);
                self.shelf.add(series)?;
            }
            Err(error) => self.fail(job.position, error),
        }
        Ok(())
    }

    /// The same results, with the questions of another `request` in place of its own. So a page can show
    /// another view or field without working anything out again. Fractions and strategies stay as they were.
    #[must_use]
    pub fn asked_as(mut self, request: Request) -> Self {
        self.request.questions = Questions {
            fractions: self.request.questions.fractions,
            choices: self.request.questions.choices,
            ..request.questions
        };
        self
    }

    /// The report of the results that have been added.
    pub fn finish(self) -> Report {
        let mut series = self.shelf.series;
        series.sort_by_key(|series| series.position);
        Report {
            expressions: self.request.expressions.len(),
            has_names: self
                .request
                .expressions
                .iter()
                .any(|expression| expression.name.is_some()),
            params: param_names(&self.request).into_iter().collect(),
            sweeps: self.request.sweeps,
            questions: self.request.questions,
            series,
            notices: self.notices,
            ..Report::default()
        }
        .complete()
    }

    pub(super) fn results_before(&self, job: &Job) -> usize {
        job.position.expression * self.request.points() + job.position.point
    }

    pub(super) fn is_exact(&self, job: &Job) -> bool {
        self.request.expressions[job.position.expression].is_exact
    }

    /// Gives a job its exact odds.
    pub(super) fn add_exact(
        &mut self,
        Job {
            program,
            position,
            name,
            metadata,
        }: Job,
    ) -> Result<(), Refusal> {
        let odds = match program.distribution() {
            Ok(odds) => odds,
            Err(error) => {
                self.fail(position, error);
                return Ok(());
            }
        };
        let mut work = odds.work() + WORK_PER_BYTE * size_of_program(&program) as u64;
        let has_tail = !odds.is_complete();
        let mut series = Series::new(
            position,
            name,
            SeriesSource::Exact(Box::new(odds)),
            metadata,
        );
        // One field alone would be played for in another way than the whole record is.
        if has_tail && series.shape.first_field().is_some() && !program.has_choices() {
            let mut limits = program.limits();
            limits.odds_work /= series.shape.fields().count() as u64;
            let compiler = self.request.compiler_at(
                &self.request.expressions[position.expression],
                position.point,
            );
            series.compiler = compiler.map(|compiler| compiler.limits(limits));
        }
        match self
            .request
            .questions
            .fractions
            .then(|| program.fractions())
        {
            None => {}
            Some(Ok(fractions)) => {
                work = work.saturating_add(fractions.work());
                series.fractions = Some(Box::new(fractions));
            }
            Some(Err(error)) => {
                self.fail_for_fractions(position, error);
                return Ok(());
            }
        }
        match self.request.questions.choices.then(|| program.strategy()) {
            None => {}
            Some(Ok(strategy)) => {
                work = work.saturating_add(strategy.work);
                series.strategy = Some(Arc::new(strategy));
            }
            Some(Err(error)) => {
                self.fail(position, error);
                return Ok(());
            }
        }
        self.work_left = self.work_left.saturating_sub(work);
        self.shelf.add(series)
    }

    fn next_position(&mut self) -> Option<Position> {
        loop {
            let position = self.next;
            let progress = self.progress.get(position.expression)?;
            if position.point < self.request.points() {
                if progress.failures_left > 0 {
                    self.next.point += 1;
                    return Some(position);
                }
                self.notices.push(Notice::SweepCutShort);
            }
            self.next = Position {
                expression: position.expression + 1,
                point: 0,
            };
        }
    }

    fn compile(&mut self, position: Position) -> Option<Job> {
        let expression = &self.request.expressions[position.expression];
        let mut limits = self.request.compiler.limits;
        if expression.is_exact {
            limits.odds_work = limits.odds_work.min(self.work_left);
            limits.odds_memory = self.shelf.spare_bytes;
        }
        let compiler = self
            .request
            .compiler_at(expression, position.point)?
            .limits(limits);
        match compiler.compile(&expression.text) {
            Ok(program) => {
                let name = expression.name.clone();
                let metadata = self.read_once(position.expression, &program);
                Some(Job {
                    program,
                    position,
                    name,
                    metadata,
                })
            }
            Err(error) => {
                self.fail(position, error);
                None
            }
        }
    }

    /// The metadata and the warnings are of an expression, and not of each set of values.
    fn read_once(&mut self, expression: usize, program: &Program) -> Arc<Metadata> {
        if let Some(metadata) = &self.progress[expression].metadata {
            return metadata.clone();
        }
        let metadata = self.progress[expression]
            .metadata
            .insert(Arc::new(Metadata::of(program)))
            .clone();
        self.notices
            .extend(program.warnings().iter().cloned().map(Notice::Warning));
        for name in program
            .params_used()
            .map(|(name, _)| name)
            .chain(program.text_params().map(|(name, _)| name))
        {
            self.unused.remove(name);
        }
        // An expression that never compiles may be the one that uses them.
        if self
            .progress
            .iter()
            .all(|progress| progress.metadata.is_some())
        {
            self.notices
                .extend(self.unused.iter().cloned().map(Notice::UnusedParam));
        }
        metadata
    }

    /// The other values of a sweep would only say the same again.
    fn fail_for_fractions(&mut self, position: Position, error: Error) {
        self.fail(position, error);
        self.progress[position.expression].failures_left = 0;
        if let Some(Notice::Failure(failure)) = self.notices.last_mut() {
            failure
                .note
                .get_or_insert("its odds can be worked out without fractions");
        }
    }

    fn fail(&mut self, position: Position, error: Error) {
        let Some(NamedExpression {
            name,
            text,
            origin,
            swept_texts,
            index,
            ..
        }) = self.request.expressions.get(position.expression).cloned()
        else {
            return;
        };
        let depends_on_values = matches!(
            error.kind(),
            ErrorKind::Invalid
                | ErrorKind::DivisionByZero
                | ErrorKind::Endless
                | ErrorKind::Ambiguous
        );
        let progress = &mut self.progress[position.expression];
        progress.failures_left = if depends_on_values {
            progress.failures_left.saturating_sub(1)
        } else {
            0
        };
        let is_mostly_spent = self.work_left < self.request.compiler.limits.odds_work / 2;
        let note = (error.kind() == ErrorKind::Budget && is_mostly_spent).then_some(
            "the results of a report have 64 budgets together, and those before this one took them",
        );
        let numbers = self
            .request
            .values_at(position.point)
            .into_iter()
            .map(|(name, value)| (name, value.to_string()));
        let swept = swept_texts.into_iter().chain(numbers).collect();
        self.notices.push(Notice::Failure(Failure {
            expr: text,
            name,
            error,
            origin,
            index,
            position,
            swept,
            note,
        }));
    }
}

fn param_names(request: &Request) -> BTreeSet<String> {
    let fixed = request.compiler.parameters.iter().map(|(name, _)| name);
    let texts = request
        .compiler
        .text_parameters
        .iter()
        .map(|(name, _)| name);
    fixed
        .chain(texts)
        .chain(request.sweeps.iter().map(|sweep| &sweep.name))
        .cloned()
        .collect()
}
