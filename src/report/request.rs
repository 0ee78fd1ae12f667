//! What a report is to hold.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use std::sync::Arc;

use dicevm_compiler::Rules;
use dicevm_vm::{ErrorKind, Problem};
use serde::Deserialize;

use super::measures::{Measures, Totals};
use super::notice::NoticeOrigin;
use super::questions::{Questions, Target};
use super::{Best, Draft, Failure, Goal, Notice, Refusal, Report, View};
use crate::{
    Compiler, Distribution, Error, Fractions, Sheet, Simulation, SimulationResult, Total,
    param_name,
};

pub(super) const MAX_SWEEPS: usize = 3;
/// The most sets of values for one expression.
pub(super) const MAX_POINTS: usize = 10_000;
/// Every two expressions are compared, so a report grows with the square of their number.
pub(super) const MAX_EXPRESSIONS: usize = 1_000;
pub(super) const MAX_RESULTS: usize = 50_000;

/// Expressions, and what is wanted of them.
///
/// The compiler gives the dialect, the rules, the fixed parameters and the limits. All the results share one
/// [budget of memory](crate::Limits::odds_memory). Each has a [budget of work](crate::Limits::odds_work) to itself,
/// and together they have 64 of those, or one for each expression if that is more.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    pub(super) compiler: Compiler,
    pub(super) expressions: Vec<NamedExpression>,
    pub(super) sweeps: Vec<ParameterSweep>,
    /// Each parameter that takes several texts in turn.
    text_sweeps: Vec<(String, Vec<String>)>,
    pub(super) questions: Questions,
    /// The name and the text of an AnyDice program, which is run once it is known whether fractions are wanted.
    #[cfg(feature = "anydice")]
    pub(super) anydice: Vec<(String, String)>,
    /// The faults that were found in sheets.
    pub(super) notices: Vec<Notice>,
}

/// A request as JSON, which is how the bindings give one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonRequest {
    /// The name and the text of each expression.
    series: Vec<(String, String)>,
    sheet: Option<String>,
    #[cfg(feature = "anydice")]
    anydice: Option<String>,
    /// The values are text, since they may be dice, or too large for a number of JavaScript.
    sweeps: Vec<(String, Vec<String>)>,
    /// The indexes of the expressions that `simulate` is to roll. With none, it rolls them all.
    simulated: Option<BTreeSet<usize>>,
    #[serde(flatten)]
    questions: Questions,
}

#[derive(Clone, Debug, Default)]
pub(super) struct NamedExpression {
    /// Its place among those that were asked about. The copies for a sweep of texts share one.
    pub index: usize,
    pub name: Option<String>,
    pub text: String,
    /// Odds that stand in place of those of a text.
    pub odds: Option<Distribution>,
    /// The same as fractions.
    pub fractions: Option<Fractions>,
    /// Whether it has exact odds even in a report of simulations.
    pub is_exact: bool,
    /// The definitions of its sheet, after those of the compiler.
    pub rules: Option<Arc<Rules>>,
    pub origin: Option<NoticeOrigin>,
    /// The text that this copy of it has for each parameter that is swept over texts.
    pub swept_texts: Vec<(String, String)>,
}

/// A parameter, and the values that it takes in turn.
#[derive(Clone, Debug)]
pub(super) struct ParameterSweep {
    pub name: String,
    pub values: Vec<i64>,
}

impl Request {
    /// A request with more expressions is [refused](Refusal::TooManyExpressions).
    pub const MAX_EXPRESSIONS: usize = MAX_EXPRESSIONS;

    /// A request with no expressions yet.
    pub fn new(compiler: Compiler) -> Self {
        let (expressions, sweeps, text_sweeps, questions, notices) = Default::default();
        Self {
            compiler,
            expressions,
            sweeps,
            text_sweeps,
            #[cfg(feature = "anydice")]
            anydice: Vec::new(),
            questions,
            notices,
        }
    }

    /// The request that a binding has written as JSON. That form may change in any release.
    #[doc(hidden)]
    pub fn from_json(compiler: Compiler, json: &str) -> Result<Self, Error> {
        let JsonRequest {
            series,
            sheet,
            #[cfg(feature = "anydice")]
            anydice,
            sweeps,
            simulated,
            questions,
        } = serde_json::from_str(json).map_err(|error| {
            // The line and the column would be those of JSON that the user never saw.
            let reason = error
                .to_string()
                .split(" at line ")
                .next()
                .unwrap_or_default()
                .to_owned();
            Error::placeless(Problem::new(
                ErrorKind::Invalid,
                format!("bad options: {reason}"),
            ))
        })?;
        let mut request = Self {
            questions,
            ..Self::new(compiler)
        };
        for (name, text) in series {
            request = request.named_expression(name, text);
        }
        if let Some(text) = sheet {
            request = request.sheet("sheet", &text);
        }
        #[cfg(feature = "anydice")]
        if let Some(text) = anydice {
            request = request.anydice("program", text);
        }
        for (index, expression) in request.expressions.iter_mut().enumerate() {
            expression.is_exact = simulated
                .as_ref()
                .is_some_and(|simulated| !simulated.contains(&index));
        }
        for (name, texts) in sweeps {
            request = match texts
                .iter()
                .map(|text| text.parse())
                .collect::<Result<Vec<i64>, _>>()
            {
                Ok(numbers) => request.sweep(name, numbers),
                Err(_) => request.sweep_text(name, texts),
            };
        }
        Ok(request)
    }

    /// Adds an expression. Several are shown side by side.
    pub fn expression(self, text: impl Into<String>) -> Self {
        self.named_expression("", text)
    }

    /// Adds an expression that tables and charts call `name`, unless that is empty.
    pub fn named_expression(mut self, name: impl AsRef<str>, text: impl Into<String>) -> Self {
        let name = Some(name.as_ref().trim().to_owned()).filter(|name| !name.is_empty());
        self.expressions.push(NamedExpression {
            index: self.expressions.len(),
            name,
            text: text.into(),
            ..NamedExpression::default()
        });
        self
    }

    /// Adds odds that have been worked out already, or that no program gives.
    pub fn distribution(self, name: impl AsRef<str>, odds: Distribution) -> Self {
        let text = odds
            .program()
            .map_or(name.as_ref(), |program| program.source())
            .to_owned();
        self.named_expression(name, text)
            .change_last(|last| last.odds = Some(odds))
    }

    /// Adds each roll of a [`Sheet`], which may use the sheet's definitions. Messages call the text `file`.
    pub fn sheet(mut self, file: &str, text: &str) -> Self {
        let sheet = Sheet::read(text, &self.compiler);
        let rules = match sheet.add_definitions(file, self.compiler.clone()) {
            Ok(compiler) => compiler.rules,
            Err(error) => {
                self.notices.push(Notice::Failure(Failure::new("", error)));
                return self;
            }
        };
        for roll in sheet.rolls {
            if let Some(fault) = roll.fault {
                self.notices.push(Notice::Failure(
                    Failure::refused(&roll.text, fault).in_file(file, roll.line),
                ));
                continue;
            }
            self = self
                .named_expression(roll.name.unwrap_or_default(), roll.text)
                .in_file(file, roll.line);
            self = self.change_last(|last| last.rules = rules.clone());
        }
        self
    }

    fn change_last(mut self, change: impl FnOnce(&mut NamedExpression)) -> Self {
        if let Some(last) = self.expressions.last_mut() {
            change(last);
        }
        self
    }

    /// Whether it has no expression, and no sheet with a fault.
    pub fn is_empty(&self) -> bool {
        self.expressions.is_empty() && self.notices.is_empty()
    }

    /// Has the failures of the last expression say that it stood on a line of a file.
    pub fn in_file(self, file: impl Into<String>, line: usize) -> Self {
        self.change_last(|last| {
            last.origin = Some(NoticeOrigin {
                file: file.into(),
                line,
            })
        })
    }

    /// Has `@name` take each of `values` once, in their order, in place of any that it had. Two sweeps
    /// make a grid, with the first going down, and a third gives a grid for each of its values.
    pub fn sweep(mut self, name: impl AsRef<str>, values: impl IntoIterator<Item = i64>) -> Self {
        let name = self.forget_sweep(name.as_ref());
        self.sweeps.push(ParameterSweep {
            name,
            values: distinct(values, MAX_POINTS),
        });
        self
    }

    /// Has `@name` take each of some [texts](Compiler::param_text), such as `1d8` and `2d6`. An expression
    /// that uses it is shown once for each, as if those were expressions side by side.
    pub fn sweep_text(
        mut self,
        name: impl AsRef<str>,
        texts: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let name = self.forget_sweep(name.as_ref());
        self.text_sweeps.push((
            name,
            distinct(texts.into_iter().map(Into::into), MAX_EXPRESSIONS),
        ));
        self
    }

    /// Returns the name in its plain form.
    fn forget_sweep(&mut self, name: &str) -> String {
        let name = param_name(name);
        self.sweeps.retain(|sweep| sweep.name != name);
        self.text_sweeps.retain(|(known, _)| *known != name);
        name
    }

    /// Asks for the chance of this total or more. Asked chances take the place of the whole table.
    pub fn at_least(self, total: impl Into<Total>) -> Self {
        self.ask(View::AtLeast, Target::Total(total.into()))
    }

    /// Asks for the chance of this total or less.
    pub fn at_most(self, total: impl Into<Total>) -> Self {
        self.ask(View::AtMost, Target::Total(total.into()))
    }

    /// Asks for the chance of this total.
    pub fn exactly(self, total: impl Into<Total>) -> Self {
        self.ask(View::Exactly, Target::Total(total.into()))
    }

    /// Asks for the chance of exactly, at least or at most a word. It may be a word of the result,
    /// `yes` or `no` where the result is a comparison, or a [name for totals](Self::name_totals).
    pub fn word(self, view: View, word: impl Into<String>) -> Self {
        self.ask(view, Target::Word(word.into()))
    }

    fn ask(self, view: View, target: Target) -> Self {
        self.set(|questions| questions.chances.push((view, target)))
    }

    fn set(mut self, change: impl FnOnce(&mut Questions)) -> Self {
        change(&mut self.questions);
        self
    }

    /// Gives words their order, from lowest to highest, for "at least" and "at most". Without this, only the words
    /// of one `match`, or names for totals, have one, if they are written by rising totals.
    pub fn order(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.set(|questions| questions.order = words.into_iter().map(Into::into).collect())
    }

    /// Reports on this field of each record, in place of the whole.
    pub fn field(self, name: impl Into<String>) -> Self {
        self.set(|questions| questions.field = Some(name.into()))
    }

    /// Names the first value of the first sweep at which the first asked chance, or else the mean, reaches a goal.
    pub fn reach(self, goal: Goal) -> Self {
        self.set(|questions| questions.reach = Some(goal))
    }

    /// Says which figure wins, and names the best result.
    pub fn best(self, best: Best) -> Self {
        self.set(|questions| questions.best = Some(best))
    }

    /// Also gives each mean or chance as a share of that of the series with this name.
    pub fn against(self, name: impl Into<String>) -> Self {
        self.set(|questions| questions.against = Some(name.into()))
    }

    /// Sets the heading of the text and the chart.
    pub fn title(self, title: impl Into<String>) -> Self {
        self.set(|questions| questions.title = Some(title.into()))
    }

    /// Sets what headings and axes call a parameter, a field, `mean` or `total`.
    pub fn label(self, name: impl Into<String>, label: impl Into<String>) -> Self {
        self.set(|questions| drop(questions.labels.insert(name.into(), label.into())))
    }

    /// Shows this one chance for every total. A sweep then has the whole table of each of its values.
    pub fn view(self, view: View) -> Self {
        self.set(|questions| questions.view = Some(view))
    }

    /// Has [`exact`](Self::exact) give chances as [fractions](crate::Program::fractions) too. An expression
    /// with a tail then fails.
    pub fn fractions(self, wants_fractions: bool) -> Self {
        self.set(|questions| questions.fractions = wants_fractions)
    }

    /// Has [`exact`](Self::exact) give the [strategy](crate::Program::strategy) of each expression, in place of its
    /// table of totals.
    pub fn choices(self, wants_choices: bool) -> Self {
        self.set(|questions| questions.choices = wants_choices)
    }

    /// Names an outcome. In a sweep with no asked chances, the named outcomes are the columns.
    pub fn name_total(self, total: i64, name: impl Into<String>) -> Self {
        self.name_totals(total..=total, name)
    }

    /// Names some totals as one outcome, together with any others of that name. Where ranges overlap,
    /// the narrower has the total.
    pub fn name_totals(self, totals: RangeInclusive<i64>, name: impl Into<String>) -> Self {
        self.set(|questions| {
            questions
                .names
                .push((*totals.start(), *totals.end(), name.into()))
        })
    }

    /// The ranges of totals that are asked about or named, for a simulation to [count](Simulation::count_within).
    pub fn counted_totals(&self) -> Vec<RangeInclusive<Total>> {
        let Measures { asked, named, .. } =
            Measures::resolve(&self.questions, &[], &mut Vec::new());
        let ranges = |totals| {
            if let Totals::Ranges(ranges) = totals {
                ranges
            } else {
                Vec::new()
            }
        };
        asked
            .into_iter()
            .chain(named)
            .flat_map(|measure| ranges(measure.totals))
            .collect()
    }

    /// Works out exact odds. An expression that fails is among the report's [notices](Report::notices).
    pub fn exact(self) -> Result<Report, Refusal> {
        self.all_exact().simulate(|simulation| simulation.run())
    }

    /// Has every expression get exact odds, even from [`work_out`](Self::work_out).
    pub fn all_exact(mut self) -> Self {
        self.expressions
            .iter_mut()
            .for_each(|expression| expression.is_exact = true);
        self
    }

    /// Simulates each result with `run`, which sets the count and whatever else it wants. All have the first's seed.
    ///
    /// ```
    /// let request = dicevm::report::Request::new(dicevm::Compiler::new()).expression("(@n)d6!").sweep("n", 1..=3);
    /// assert_eq!(request.simulate(|simulation| simulation.count(10_000).run())?.simulations().count(), 3);
    /// # Ok::<(), dicevm::report::Refusal>(())
    /// ```
    pub fn simulate(
        self,
        run: impl FnMut(Simulation<'static>) -> Result<SimulationResult, Error>,
    ) -> Result<Report, Refusal> {
        self.work_out(run, |_, _| {}).map(Draft::finish)
    }

    /// The same, as a draft that has all its results. Before each, `progress` is told how many are done, and of how many.
    pub fn work_out(
        self,
        mut run: impl FnMut(Simulation<'static>) -> Result<SimulationResult, Error>,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Draft, Refusal> {
        let counted = self.counted_totals();
        let mut draft = self.draft()?;
        let mut seed = None;
        while let Some(job) = draft.next_job() {
            progress(draft.results_before(&job), draft.size());
            if draft.is_exact(&job) {
                draft.add_exact(job)?;
                continue;
            }
            let mut simulation = counted
                .iter()
                .cloned()
                .fold(Simulation::new(job.program()), Simulation::count_within);
            if let Some(seed) = seed {
                simulation = simulation.seed(seed);
            }
            let result = run(simulation);
            seed = result.as_ref().ok().map(SimulationResult::seed).or(seed);
            draft.add(job, result)?;
        }
        Ok(draft)
    }

    /// Starts a report of simulations, which the caller runs.
    pub fn draft(mut self) -> Result<Draft, Refusal> {
        if self.sweeps.len() > MAX_SWEEPS {
            return Err(Refusal::TooManySweeps);
        }
        if self.points() > MAX_POINTS {
            return Err(Refusal::TooManyValues);
        }
        #[cfg(feature = "anydice")]
        self.run_anydice();
        self.spread_texts()?;
        check_size(
            self.expressions.len(),
            self.expressions.len().saturating_mul(self.points()),
        )?;
        Ok(Draft::new(self))
    }

    /// The report of simulations that have been run already, in the order of [`Report::simulations`].
    /// They bring their own expressions, parameters and sweeps.
    pub fn of_results(
        self,
        results: impl IntoIterator<Item = SimulationResult>,
    ) -> Result<Report, Refusal> {
        super::saved::report(self, results)
    }

    /// Puts a copy of each expression in its place for each text of each swept parameter that it uses.
    fn spread_texts(&mut self) -> Result<(), Refusal> {
        if self.text_sweeps.is_empty() {
            return Ok(());
        }
        check_size(self.expressions.len(), 0)?;
        for (name, texts) in &self.text_sweeps {
            self.compiler = self
                .compiler
                .clone()
                .param_text(name, texts.first().map_or("0", String::as_str));
        }
        let mut spread = Vec::new();
        for expression in &self.expressions {
            // One that fails with the first values may still compile with others.
            let program = self
                .compiler_at(expression, 0)
                .and_then(|compiler| compiler.compile(&expression.text).ok());
            let uses = |name| {
                program
                    .as_ref()
                    .is_none_or(|it| it.text_params().any(|(used, _)| used == name))
            };
            let mut copies = vec![expression.clone()];
            for (name, texts) in self.text_sweeps.iter().filter(|(name, _)| uses(name)) {
                check_size(spread.len() + copies.len() * texts.len(), 0)?;
                copies = copies
                    .iter()
                    .flat_map(|copy| texts.iter().map(|text| copy.with(name, text)))
                    .collect();
            }
            spread.extend(copies);
        }
        self.expressions = spread;
        Ok(())
    }

    /// The compiler for one result, or `None` if there is no such `point`.
    pub(super) fn compiler_at(
        &self,
        expression: &NamedExpression,
        point: usize,
    ) -> Option<Compiler> {
        if point >= self.points() {
            return None;
        }
        let mut compiler = self.compiler.clone();
        compiler.rules = expression.rules.clone().or(compiler.rules);
        for (name, value) in self.values_at(point) {
            compiler = compiler.param(name, value);
        }
        for (name, text) in &expression.swept_texts {
            compiler = compiler.param_text(name, text);
        }
        Some(compiler)
    }

    /// How many sets of values each expression has.
    pub(super) fn points(&self) -> usize {
        self.sweeps
            .iter()
            .map(|sweep| sweep.values.len())
            .fold(1, usize::saturating_mul)
    }

    /// The swept values of one of those sets. The last sweep changes fastest.
    pub(super) fn values_at(&self, point: usize) -> Vec<(String, i64)> {
        let mut values = Vec::new();
        let mut rest = point;
        for sweep in self
            .sweeps
            .iter()
            .rev()
            .filter(|sweep| !sweep.values.is_empty())
        {
            values.insert(
                0,
                (sweep.name.clone(), sweep.values[rest % sweep.values.len()]),
            );
            rest /= sweep.values.len();
        }
        values
    }
}

pub(super) fn check_size(expressions: usize, results: usize) -> Result<(), Refusal> {
    if expressions > MAX_EXPRESSIONS {
        Err(Refusal::TooManyExpressions)
    } else if results > MAX_RESULTS {
        Err(Refusal::TooManyResults)
    } else {
        Ok(())
    }
}

impl NamedExpression {
    fn with(&self, name: &str, text: &str) -> Self {
        let mut copy = self.clone();
        copy.swept_texts.push((name.to_owned(), text.to_owned()));
        copy
    }
}

/// Without repeats. Of too many, it keeps one past the `most`, which is enough to be refused.
fn distinct<T: Clone + Ord>(values: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
    let mut values: Vec<_> = values.into_iter().take(most + 1).collect();
    if values.len() <= most {
        let mut seen = BTreeSet::new();
        values.retain(|value| seen.insert(value.clone()));
    }
    values
}
