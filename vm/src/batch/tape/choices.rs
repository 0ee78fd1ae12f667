//! `choose` and `rival`: the features of their table (`picks.rs`) become columns, and the pick a look-up in it.

use std::collections::BTreeSet;

use super::Call;
use super::graph::{Value, ZERO};
use super::lists::{Entry, List};
use super::pools::{MAX_TALLIED_VALUES, PoolSymbol};
use super::translate::{Stop, Symbols, Translator};
use crate::analysis::Interval;
use crate::picks::{Feature, Location, PickTable};
use crate::{Compare, PoolOp};

/// Picks are numbered in lanes of 16 bits.
const MAX_PICKS: usize = 30_000;

const NEEDS_ORDER: Stop = Stop::Declined("a choice depends on more of a pool than its values");

impl Translator<'_> {
    pub(super) fn choose(&mut self, takes_count: bool) -> Result<(), Stop> {
        let table = self.code.pick_table(self.at);
        let table = table.map_err(|_| Stop::Declined("its best play cannot be worked out"))?;
        let values: BTreeSet<i64> = table.picks.iter().flatten().copied().collect();
        if table.picks.len() > MAX_PICKS || takes_count && values.len() > MAX_TALLIED_VALUES {
            return Err(Stop::Declined("a choice has too many different picks"));
        }
        let features = table.features.iter().map(|&feature| self.feature(feature));
        let features = features.collect::<Result<Vec<_>, _>>()?;
        if table.reads_scored_dice {
            return Err(NEEDS_ORDER);
        }
        self.pop_pool();
        let (subject, picks) = self.key_of_picks(table, &features);
        let mut look_up = |of_pick: &dyn Fn(&[i64]) -> i64| {
            let runs = picks
                .iter()
                .map(|&(start, pick)| (start, of_pick(&table.picks[pick as usize])));
            self.graph.look_up(subject, runs)
        };
        if !takes_count {
            // A choice that best play never comes to has no picks, and no lane is active there.
            let pick = if picks.is_empty() {
                None
            } else {
                Some(look_up(&|pick| pick[0]))
            };
            let any_option = Value::Constant(self.assumed.bounds.number(self.at).low.clipped());
            self.stack.numbers.push(pick.unwrap_or(any_option));
            return Ok(());
        }
        let entry = |&value: &i64| {
            let copies =
                |pick: &[i64]| pick.iter().filter(|&&element| element == value).count() as i64;
            Entry {
                value: Value::Constant(value),
                count: look_up(&copies),
                max_count: table
                    .picks
                    .iter()
                    .map(|pick| copies(pick))
                    .max()
                    .unwrap_or(0) as u64,
            }
        };
        let entries = values.iter().map(entry).collect();
        self.pop_number();
        self.push_pool(List::new(entries, u64::MAX).into());
        Ok(())
    }

    /// One column that decides the pick, and the index of the pick for each of its values.
    fn key_of_picks(&mut self, table: &PickTable, features: &[Value]) -> (Value, Vec<(i64, i64)>) {
        let picks = table.picks.len() as i64;
        let key = match *features {
            [only] => return (only, table.index.along_one_feature()),
            [] => ZERO,
            _ => Value::Node(self.call(
                Call::Pick(self.at),
                features,
                Some(Interval::outer(0, (picks - 1).into())),
            )),
        };
        (key, (0..picks).zip(0..).collect())
    }

    fn feature(&mut self, feature: Feature) -> Result<Value, Stop> {
        Ok(match feature {
            Feature::Number(location) => self.held_at(location, |held| &held.numbers)?,
            Feature::Count(location, value) => match self.held_at(location, |held| &held.pools)? {
                PoolSymbol::List(list) => {
                    self.graph
                        .count(&list, Compare::Equal, Value::Constant(value))
                }
                PoolSymbol::Rows(rows) => {
                    let count = Call::Bytecode(PoolOp::Count(Compare::Equal).into());
                    let bounds = Interval::outer(0, rows.bounds.max_len.into());
                    Value::Node(self.call(
                        count,
                        &[Value::Constant(value), Value::Node(rows.node)],
                        Some(bounds),
                    ))
                }
            },
            Feature::Length(_) | Feature::Element(..) => return Err(NEEDS_ORDER),
        })
    }

    /// The value at a `location`, among the numbers or the pools that `of_kind` gives.
    fn held_at<T: Clone>(
        &self,
        location: Location,
        of_kind: impl Fn(&Symbols) -> &Vec<T>,
    ) -> Result<T, Stop> {
        let above = match location {
            Location::Slot(slot) => return Ok(of_kind(&self.names)[usize::from(slot)].clone()),
            Location::Stack(above) => above,
        };
        let below = self.stacks_below.iter().rev().map_while(Option::as_ref);
        let mut from_top = [&self.stack]
            .into_iter()
            .chain(below)
            .flat_map(|stack| of_kind(stack).iter().rev());
        from_top.nth(above).cloned().ok_or(Stop::Declined(
            "a choice depends on how far a `for` has come",
        ))
    }
}
