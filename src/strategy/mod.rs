//! Best play, as a table that a person can play by.

mod runs;

use std::collections::{BTreeMap, BTreeSet};

use dicevm_compiler::NodeType;
use dicevm_vm::{ColumnKind, OptionWorth, Place, Site, StateColumn, Subject};
use serde::Serialize;

use self::runs::Run;
use crate::{Error, Outcome, Program};

/// What to pick at each `choose` and `rival` of a [`Program`], and how much that matters.
///
/// ```
/// use dicevm::Outcome::Number;
///
/// let reroll = dicevm::compile("let first = 1d6 in if choose(0..1) then 1d6 else first")?.strategy()?;
/// let [again, keep] = &reroll.choices[0].rows[..] else { unreachable!() };
/// assert_eq!((&again.state[..], &again.pick), (&[(Number(1), Number(3))][..], &Number(1)));
/// assert_eq!((&keep.state[..], &keep.pick), (&[(Number(4), Number(6))][..], &Number(0)));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Strategy {
    /// In the order in which a roll comes to them. A definition has one for each of its uses.
    pub choices: Vec<Choice>,
    #[serde(skip)]
    pub(crate) work: u64,
}

/// One `choose` or `rival`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// As it is written.
    pub text: String,
    /// If it stands in a definition, the call in the expression that led there.
    pub within: Option<String>,
    /// `"choose"` or `"rival"`.
    pub player: &'static str,
    /// What the best pick depends on. Each is a name, or else the text of a value.
    pub names: Vec<String>,
    /// They cover every state with more than one option, even those that best play never comes to.
    pub rows: Vec<StrategyRow>,
    /// How often a roll has more than one option here under best play, on average.
    pub times: f64,
    /// What the next best pick would cost at one of those times, on average. It is 0 where there is no worse pick.
    pub mean_cost: f64,
    /// For each name, the values that it has in some state, in ascending order.
    #[serde(skip)]
    pub values: Vec<Vec<Outcome>>,
}

/// Some neighbouring states that have the same best picks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StrategyRow {
    /// The lowest and the highest value of each of the [names](Choice::names).
    pub state: Vec<(Outcome, Outcome)>,
    /// What best play picks.
    pub pick: Outcome,
    /// The other picks that are just as good.
    pub ties: Vec<Outcome>,
    /// Each option, with the least and the most that it is worth in these states. A worth is the mean result after
    /// that pick, with best play from then on.
    pub worths: Vec<(Outcome, f64, f64)>,
    /// The least and the most by which the next best pick is worse. It is `None` if the pick makes no difference.
    pub cost: Option<(f64, f64)>,
    /// How often a roll comes to these states under best play, on average.
    pub times: f64,
}

impl StrategyRow {
    /// The least and the most that its pick is worth.
    pub fn worth(&self) -> (f64, f64) {
        let own = self.worths.iter().find(|(option, ..)| *option == self.pick);
        own.map_or((0.0, 0.0), |&(_, low, high)| (low, high))
    }
}

impl Program {
    /// Whether it has a `choose` or a `rival`.
    pub fn has_choices(&self) -> bool {
        self.code().has_choices()
    }

    /// Works out best play, within the budget of exact odds. Without choices, the strategy is empty.
    pub fn strategy(&self) -> Result<Strategy, Error> {
        let solved = dicevm_vm::strategy(self.code()).map_err(|problem| self.error(problem))?;
        let choice = |place| {
            Reader {
                program: self,
                lists: &solved.lists,
                place,
            }
            .choice()
        };
        let choices = solved.places.iter().map(choice).collect();
        Ok(Strategy {
            choices,
            work: solved.work,
        })
    }
}

#[cfg(feature = "report")]
impl Strategy {
    /// About the memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        let rows = self.choices.iter().flat_map(|choice| &choice.rows);
        rows.map(|row| {
            size_of_val(row) + 2 * size_of_val(&row.state[..]) + 2 * size_of_val(&row.worths[..])
        })
        .sum()
    }
}

/// Puts the engine's numbers for one place in the terms of a program's text.
struct Reader<'a> {
    program: &'a Program,
    lists: &'a [Box<[i64]>],
    place: &'a Place,
}

impl Reader<'_> {
    fn choice(&self) -> Choice {
        let Self { program, place, .. } = *self;
        let text = program.text(place.site.span);
        let call = &program.source()[program.public_span(place.site.span)];
        let can_join = |column: &StateColumn| match column.kind {
            ColumnKind::Number => !self.has_words(&column.subject),
            ColumnKind::Count(_) => true,
            ColumnKind::List => false,
        };
        let joinable: Vec<_> = place.columns.iter().map(can_join).collect();
        let mut rows: Vec<_> = runs::of(place, &joinable)
            .iter()
            .map(|run| self.row(run))
            .collect();
        rows.sort_by(|one, other| one.state.cmp(&other.state));
        let times = place.visits.iter().fold(0.0, |sum, visits| sum + visits);
        let states = place.options.iter().zip(&place.visits);
        let cost: f64 = states
            .map(|(options, visits)| visits * cost_of_next_best(options).unwrap_or(0.0))
            .sum();
        Choice {
            text: text.to_owned(),
            within: (call != text).then(|| call.to_owned()),
            player: place.player.function_name(),
            names: place
                .columns
                .iter()
                .map(|column| self.name(column))
                .collect(),
            values: place
                .columns
                .iter()
                .map(|column| self.values(column))
                .collect(),
            rows,
            times,
            mean_cost: if times > 0.0 { cost / times } else { 0.0 },
        }
    }

    fn row(&self, run: &Run) -> StrategyRow {
        let place = self.place;
        let widen = |known: (f64, f64), value: f64| (known.0.min(value), known.1.max(value));
        // Each option with when it was first seen, so that they keep their order.
        let mut worths = BTreeMap::new();
        let mut cost = None;
        for &state in &run.states {
            for &OptionWorth {
                pick,
                worth,
                is_best: _,
            } in &place.options[state]
            {
                let seen = worths.len();
                let (_, known) = worths.entry(pick).or_insert((seen, (worth, worth)));
                *known = widen(*known, worth);
            }
            if let Some(own) = cost_of_next_best(&place.options[state]) {
                cost = Some(widen(cost.unwrap_or((own, own)), own));
            }
        }
        let mut worths: Vec<_> = worths.into_iter().collect();
        worths.sort_by_key(|&(_, (seen, _))| seen);

        let has_words = self.gives_words(place.site);
        let pick = |pick: i64| self.outcome(pick, place.takes_count, has_words);
        let best = place.options[run.states[0]]
            .iter()
            .filter(|option| option.is_best);
        let mut best = best.map(|option| pick(option.pick));
        let ends = |(column, &(low, high))| (self.value(column, low), self.value(column, high));
        StrategyRow {
            state: place.columns.iter().zip(&run.ends).map(ends).collect(),
            pick: best.next().expect("some option is the best"),
            ties: best.collect(),
            worths: worths
                .into_iter()
                .map(|(option, (_, (low, high)))| (pick(option), low, high))
                .collect(),
            cost,
            times: run.states.iter().map(|&state| place.visits[state]).sum(),
        }
    }

    fn value(&self, column: &StateColumn, number: i64) -> Outcome {
        let has_words =
            self.has_words(&column.subject) && !matches!(column.kind, ColumnKind::Count(_));
        self.outcome(number, column.kind == ColumnKind::List, has_words)
    }

    fn values(&self, column: &StateColumn) -> Vec<Outcome> {
        let numbers: BTreeSet<_> = column.values.iter().collect();
        let mut values: Vec<_> = numbers
            .into_iter()
            .map(|&number| self.value(column, number))
            .collect();
        values.sort();
        values
    }

    /// A number, or else the list that has it as its index. A list keeps its order, which may matter.
    fn outcome(&self, number: i64, is_list: bool, has_words: bool) -> Outcome {
        let word = |&number: &i64| {
            self.program
                .syntax()
                .vocabulary
                .word(number)
                .unwrap_or_default()
                .to_owned()
        };
        match (is_list, has_words) {
            (false, false) => Outcome::Number(number),
            (false, true) => Outcome::Word(word(&number)),
            (true, false) => Outcome::List(self.lists[number as usize].to_vec()),
            (true, true) => Outcome::Words(self.lists[number as usize].iter().map(word).collect()),
        }
    }

    fn name(&self, column: &StateColumn) -> String {
        let program = self.program;
        let subject = match &column.subject {
            Subject::Name(name) => &name.text,
            Subject::ValueOf(site) => program.text(
                self.node_of(*site)
                    .map_or(site.span, |node| program.syntax()[node].span),
            ),
            Subject::Options => "options",
            Subject::Other(words) => *words,
        };
        match column.kind {
            ColumnKind::Count(value) => format!(
                "count({subject} == {})",
                self.outcome(value, false, self.has_words(&column.subject))
            ),
            ColumnKind::Number | ColumnKind::List => subject.to_owned(),
        }
    }

    fn node_of(&self, site: Site) -> Option<u32> {
        site.note
            .filter(|&node| node <= self.program.syntax().root())
    }

    fn gives_words(&self, site: Site) -> bool {
        let shape = self
            .node_of(site)
            .map(|node| self.program.facts()[node].shape);
        matches!(shape, Some(NodeType::Word | NodeType::Words))
    }

    fn has_words(&self, subject: &Subject) -> bool {
        match subject {
            Subject::Name(name) => name.has_words,
            Subject::ValueOf(site) => self.gives_words(*site),
            Subject::Options => self.gives_words(self.place.site),
            Subject::Other(_) => false,
        }
    }
}

/// How much worse than the best of some `options` the next best is, if any is worse.
fn cost_of_next_best(options: &[OptionWorth]) -> Option<f64> {
    let best = options.iter().find(|option| option.is_best)?.worth;
    let worse = options.iter().filter(|option| !option.is_best);
    worse
        .map(|option| (best - option.worth).abs())
        .reduce(f64::min)
}
