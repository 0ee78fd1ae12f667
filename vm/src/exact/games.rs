//! What is asked of a game beside its odds: the tables that rolls play by, and its strategy for people to read.

use super::engine::Evaluator;
use super::engine::game::SolvedGame;
use super::halt::Halt;
use super::{analysed, budget_for, cancelled_or, root_of_a_try};
use crate::picks::PickTable;
use crate::{Code, ErrorKind, Fallible, Name, Player, Site};

/// Best play at each choice of a program.
#[derive(Debug, Default)]
pub struct Strategy {
    /// In the order in which they are rolled.
    pub places: Vec<Place>,
    /// The elements of each pool that a state or a pick has.
    pub lists: Vec<Box<[i64]>>,
    /// How much of the budget it took.
    pub work: u64,
}

/// One `choose` or `rival`, with each state in which it has more than one option.
#[derive(Debug)]
pub struct Place {
    /// Where it stands.
    pub site: Site,
    /// Who chooses.
    pub player: Player,
    /// Whether a pick is several elements, and so an index of [`Strategy::lists`].
    pub takes_count: bool,
    /// What the best picks depend on.
    pub columns: Vec<StateColumn>,
    /// For each state. The first of the best is the one that is played.
    pub options: Vec<Box<[OptionWorth]>>,
    /// For each state. States that have the same best picks have the same number here.
    pub labels: Vec<u32>,
    /// For each state, how often best play comes to it in a roll, on average.
    pub visits: Vec<f64>,
}

/// One thing that is known in each state.
#[derive(Debug)]
pub struct StateColumn {
    /// What it is known of.
    pub subject: Subject,
    /// What its values are.
    pub kind: ColumnKind,
    /// One for each state.
    pub values: Vec<i64>,
}

/// A value that a roll holds.
#[derive(Debug)]
pub enum Subject {
    /// It has a name.
    Name(Name),
    /// It is the result of an expression, and is waiting to be used.
    ValueOf(Site),
    /// It is the pool that is picked from.
    Options,
    /// These words describe it.
    Other(&'static str),
}

/// What the values of a column are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// The subject itself.
    Number,
    /// Indexes of [`Strategy::lists`].
    List,
    /// How many of the subject's elements have this value.
    Count(i64),
}

/// One option in one state.
#[derive(Clone, Copy, Debug)]
pub struct OptionWorth {
    /// What is picked.
    pub pick: i64,
    /// The mean result after it, with best play from then on.
    pub worth: f64,
    /// Whether no other is better for its player.
    pub is_best: bool,
}

/// The strategy of a program. It has no places if the program has no choice.
pub fn strategy(code: &Code) -> Fallible<Strategy> {
    if !code.has_choices() {
        return Ok(Strategy::default());
    }
    with_solved_game(code, |game, evaluator| game.strategy(evaluator))
}

pub(crate) fn make_pick_tables(code: &Code) -> Fallible<Vec<PickTable>> {
    with_solved_game(code, |game, evaluator| game.pick_tables(evaluator))
}

fn with_solved_game<T>(
    code: &Code,
    work: impl for<'b> FnOnce(&SolvedGame<'b, f64>, &mut Evaluator<'b, f64>) -> Result<T, Halt>,
) -> Fallible<T> {
    let findings = analysed(code)?;
    let budget = budget_for(code, &findings.analysis, code.limits);
    let mut evaluator = Evaluator::new(code, &findings, &budget);
    let done = SolvedGame::of(&mut evaluator, root_of_a_try(code))
        .and_then(|game| work(&game, &mut evaluator));
    done.map_err(|halt| {
        let problem = cancelled_or(halt.into_problem());
        if matches!(
            problem.kind(),
            ErrorKind::Budget | ErrorKind::Cancelled | ErrorKind::Endless
        ) {
            return problem;
        }
        problem.reworded(|cause| format!("best play cannot be worked out: {cause}"))
    })
}
