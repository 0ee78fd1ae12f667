//! What a sweep comes to: where it first reaches a goal, and which of its results is best.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::heading;
use super::quantity::Quantity;
use super::series::{Position, Series};
use super::table::Unit;
use super::{Best, Goal, Report};

/// A sentence names up to this many results that tie for the best.
const MAX_LEADERS: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Verdicts {
    pub reaching: BTreeSet<Position>,
    pub best: BTreeSet<Position>,
    /// The same, for people.
    pub sentences: Vec<String>,
}

impl Verdicts {
    /// They are of the first asked chance, or else of the mean. The error says why there can be none.
    pub fn of(report: &Report) -> Result<Self, &'static str> {
        let mut verdicts = Self::default();
        let reach = report.questions.reach;
        let best = report.questions.best;
        if reach.is_none() && best.is_none() {
            return Ok(verdicts);
        }
        let quantities = report.quantities(&report.all());
        let Some(quantity) = quantities
            .first()
            .filter(|quantity| quantity.stack.is_none())
        else {
            return Err(
                "--reach and --best need one figure; ask for the chance of a word, as in --exactly hit",
            );
        };
        if let Some(goal) = reach {
            let goal = match (goal, quantity.unit) {
                _ if report.sweeps.is_empty() => {
                    return Err("--reach needs a sweep, such as -p bonus=0..10");
                }
                (Goal::Chance(_), Unit::Number) => {
                    return Err("--reach has a chance, so ask for one, as in --at-least 15");
                }
                (Goal::Number(number), Unit::Chance) if number > 1.0 => {
                    return Err("write a chance for --reach, such as 90%");
                }
                (Goal::Chance(goal) | Goal::Number(goal), _) => goal,
            };
            verdicts.add_reach(report, quantity, goal);
        }
        if let Some(best) = best {
            verdicts.add_best(report, quantity, best);
        }
        Ok(verdicts)
    }

    /// Goes along the first sweep, for each expression and each set of values of the other sweeps.
    fn add_reach(&mut self, report: &Report, quantity: &Quantity, goal: f64) {
        let mut lines = BTreeMap::<_, Vec<&Series>>::new();
        for series in report
            .series
            .iter()
            .filter(|series| quantity.cells.contains_key(&series.position))
        {
            lines
                .entry((
                    series.position.expression,
                    report.point_of(series).split_off(1),
                ))
                .or_default()
                .push(series);
        }
        let is_chance = quantity.unit == Unit::Chance;
        let goal_text = if is_chance {
            format!("{}%", super::figures::rounded(goal * 100.0, 12))
        } else {
            goal.to_string()
        };
        for line in lines.values() {
            let cell = |series: &Series| &quantity.cells[&series.position];
            // A figure that falls along the sweep gets to its goal from above.
            let falls = cell(line[line.len() - 1]).value < cell(line[0]).value;
            let is_from_above = report
                .questions
                .best
                .map_or(falls, |best| best == Best::Lowest);
            let gets_there = |series: &&&Series| {
                let slack = goal.abs() * 1e-12;
                cell(series).value.is_some_and(|it| {
                    if is_from_above {
                        it <= goal + slack
                    } else {
                        it >= goal - slack
                    }
                })
            };
            let whose = report.describe(line[0], 1..);
            let subject = heading(None, &quantity.subject());
            let subject = if whose.is_empty() {
                subject
            } else {
                format!("{subject}, for {whose},")
            };
            let Some(first) = line.iter().find(gets_there) else {
                self.sentences.push(format!(
                    "{subject} does not reach {goal_text} in this sweep."
                ));
                continue;
            };
            self.reaching.insert(first.position);
            let is_close = |series: &&Series| {
                cell(series)
                    .interval
                    .is_some_and(|it| it.low <= goal && goal <= it.high)
            };
            let doubt = if line.iter().any(is_close) {
                " Some figure is too close to the goal to be sure."
            } else {
                ""
            };
            let verb = if is_from_above { "falls to" } else { "reaches" };
            let value = report.swept_values(first, ..1);
            let figure = &cell(first).text;
            self.sentences.push(format!(
                "{subject} first {verb} {goal_text} at {value}, with {figure}.{doubt}"
            ));
        }
    }

    fn add_best(&mut self, report: &Report, quantity: &Quantity, best: Best) {
        self.best = quantity.leaders(quantity.cells.keys().copied(), best);
        let leaders = report
            .series
            .iter()
            .filter(|series| self.best.contains(&series.position));
        let shown = |series: &Series| {
            format!(
                "{}, at {}",
                report.describe(series, ..),
                quantity.cells[&series.position].text
            )
        };
        let mut leaders: Vec<_> = leaders.take(MAX_LEADERS).map(shown).collect();
        if self.best.len() > MAX_LEADERS {
            leaders.push(format!(
                "{} more that cannot be told from these",
                self.best.len() - MAX_LEADERS
            ));
        }
        let answer = if leaders.is_empty() {
            "no known result".to_owned()
        } else {
            leaders.join(", or for ")
        };
        self.sentences.push(format!(
            "{} is {} for {answer}.",
            heading(None, &quantity.subject()),
            best.name()
        ));
    }
}

impl Best {
    pub(super) fn name(self) -> &'static str {
        if self == Self::Highest {
            "highest"
        } else {
            "lowest"
        }
    }
}
