//! What each step does to an abstract pool: any pool that fitted before must fit afterwards.
//!
//! A rule uses a step's numbers only if they are constant. Where one is rolled, its test is `None`,
//! and the rule lets every die both pass and fail it.

mod checks;
mod dependent;
mod explode;
mod reroll;
mod score;
mod select;
mod tabletop;

use super::Horizon;
use super::cost::Cost;
use super::die::AbstractDie;
use super::interval::Interval;
use super::pool::AbstractPool;
use crate::{Binary, Draw, Map, Mark, Point, Show, Sort, Step, Unary};

impl AbstractPool {
    pub fn apply(&mut self, step: Step<Interval>, horizon: Horizon, cost: &mut Cost) {
        let properties = step.properties();
        if properties.draws {
            cost.steps += self.die.listed_len() as f64;
        }
        if !properties.is_cosmetic {
            // A rolled number or die is shared by all the dice, so they are no longer independent.
            let has_rolled_number = step.try_map(Interval::constant).is_none();
            let has_rolled_die = properties.needs_faces && self.die.faces().is_none();
            if has_rolled_number || has_rolled_die {
                self.widen();
            }
            self.known_total = None;
        }
        match step {
            Step::Draw(Draw::Wild(wild)) => self.wild(wild, horizon, cost),
            Step::Draw(Draw::Explode(explode)) => self.explode(explode, horizon, cost),
            Step::Draw(Draw::Reroll(reroll)) => self.reroll(reroll, cost),
            Step::Draw(Draw::RerollAbove(reroll)) => self.reroll_above(reroll, cost),
            Step::Draw(Draw::Unique(unique)) => self.unique(unique, cost),
            Step::Draw(Draw::Landing(landing)) => self.land(landing, horizon, cost),
            Step::Draw(Draw::Wave(wave)) => self.wave(wave, horizon, cost),
            Step::Filter(filter) => self.filter(filter),
            Step::Value(valuation) => self.revalue(valuation),
            Step::Map(map) => self.map_elements(|element| mapped(element, map)),
            Step::Again(again) => self.again(again, cost),
            Step::Select(selection) => self.select(selection),
            Step::Score(score) => self.score(score),
            Step::Show(
                Show::Mark(Mark {
                    when: _,
                    success: _,
                })
                | Show::Sort(Sort { descending: _ }),
            ) => {}
            Step::Subtracted => {
                self.map_elements(|element| element.unary(Unary::Negate));
                self.is_weighted = true;
            }
        }
        self.is_in_order &= checks::keeps_order(step);
        if !properties.keeps_faces {
            self.die = AbstractDie::Within(self.die.interval());
            self.smallest_die = None;
        }
    }
}

/// Each map is an operator, so the operator's interval covers it.
fn mapped(element: Interval, map: Map<Interval>) -> Interval {
    match map {
        Map::AtLeast(low) => element.binary(Binary::Max, low),
        Map::AtMost(high) => element.binary(Binary::Min, high),
        Map::Add(by) => element.binary(Binary::Add, by),
        Map::Subtract(by) => element.binary(Binary::Subtract, by),
        Map::Unary(operator) => element.unary(operator),
    }
}

/// The compare point, unless its number is rolled.
fn constant_point(point: Point<Interval>) -> Option<Point> {
    let Point { compare, number } = point;
    Some(Point {
        compare,
        number: number.constant()?,
    })
}

/// An optional part of a step, unless it is there and rolled.
fn unless_rolled<A, B>(
    part: Option<A>,
    constant: impl FnOnce(A) -> Option<B>,
) -> Option<Option<B>> {
    match part {
        Some(part) => constant(part).map(Some),
        None => Some(None),
    }
}
