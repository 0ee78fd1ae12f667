//! The functions and modifiers that make one pool from another, and draw no dice. Each must agree with its
//! plain definition in `rules`. One that may fail gives `None`, and is left to the rest of the engine.

use super::Stop;
use super::circuit::{Circuit, WireBounds};
use super::number::Number;
use super::pool::{DiceKind, Item, SymbolicPool};
use crate::exact::pool::Worth;
use crate::{Binary, Compare, Extreme, Map, Regroup, Selection, Step};

/// Whether a circuit can hold a step, given whether its numbers are known when compiled.
pub(in crate::exact) fn can_follow<N>(step: &Step<N>, has_known_numbers: bool) -> bool {
    match step {
        Step::Map(_) | Step::Select(_) | Step::Subtracted => true,
        Step::Score(_) | Step::Show(_) => has_known_numbers,
        Step::Draw(_) | Step::Again(_) | Step::Filter(_) | Step::Value(_) => false,
    }
}

/// The ranks that stay, counting from the highest.
struct RankWindow {
    /// How many are dropped above them.
    skipped: Number,
    /// How many there are down to the last that stays, unless that is the last of all.
    end: Option<Number>,
}

impl Circuit<'_> {
    /// The `pool` after a step that [`can_follow`] accepts.
    pub fn modify(
        &mut self,
        pool: &SymbolicPool,
        step: Step<&Number>,
    ) -> Result<Option<SymbolicPool>, Stop> {
        let known = step.try_map(Number::certain);
        let faces = match &pool.kind {
            DiceKind::Known(faces) => faces.as_ref(),
            DiceKind::DependsOnDice if matches!(step, Step::Score(_)) => {
                return Err(Stop::Declined);
            }
            DiceKind::DependsOnDice => None,
        };
        if known.is_some_and(|known| known.check(faces).is_err()) {
            return Ok(None);
        }
        let changed = match (step, known) {
            (Step::Select(selection), _) => self.select(pool, selection)?,
            (Step::Map(_), _) if pool.worth.scoring.is_some() => return Err(Stop::Declined),
            (Step::Map(map), _) => self.map_values(pool, map)?,
            (Step::Subtracted, _) => {
                return Ok(Some(pool.clone().worth(Worth {
                    subtracted: true,
                    ..pool.worth
                })));
            }
            (_, Some(Step::Score(score))) => {
                return Ok(Some(pool.clone().worth(Worth {
                    scoring: Some(score.on(faces)),
                    ..pool.worth
                })));
            }
            (Step::Show(_), _) => Some(pool.clone()),
            (
                Step::Score(_) | Step::Draw(_) | Step::Again(_) | Step::Filter(_) | Step::Value(_),
                _,
            ) => None,
        };
        Ok(changed.map(|mut changed| {
            changed.kind = if step.properties().keeps_faces {
                pool.kind.clone()
            } else {
                DiceKind::Known(None)
            };
            changed.worth(pool.worth)
        }))
    }

    fn map_values(
        &mut self,
        pool: &SymbolicPool,
        map: Map<&Number>,
    ) -> Result<Option<SymbolicPool>, Stop> {
        let mut items = self.items(pool)?;
        for Item { value, count: _ } in &mut items {
            let changed = match map {
                Map::AtLeast(low) => self.binary(Binary::Max, value, low)?,
                Map::AtMost(high) => self.binary(Binary::Min, value, high)?,
                Map::Add(amount) => self.binary(Binary::Add, value, amount)?,
                Map::Subtract(amount) => self.binary(Binary::Subtract, value, amount)?,
                Map::Unary(operator) => self.unary(operator, value)?,
            };
            let Some(changed) = changed else {
                return Ok(None);
            };
            *value = changed;
        }
        let mut changed = self.pool(&[], items)?;
        changed.length = pool.length.clone();
        Ok(Some(changed))
    }

    fn select(
        &mut self,
        pool: &SymbolicPool,
        selection: Selection<&Number>,
    ) -> Result<Option<SymbolicPool>, Stop> {
        if let Some(end) = lone_end(selection)
            && pool.has_unknown_values()
        {
            let item = Item {
                value: self.end_of(pool, end)?,
                count: self.reaches(&pool.length, 1)?,
            };
            return self.pool(&[], vec![item]).map(Some);
        }
        let Some(window) = self.window(&pool.length, selection)? else {
            return Ok(None);
        };
        let length = self.kept_of(&pool.length, &window)?;
        let most = WireBounds {
            low: 0,
            high: length.bounds.high,
        };
        let mut items = Vec::new();
        let mut kept_above = Number::of(0);
        for tally in self.tallies(pool)?.iter() {
            let kept = self.kept_of(&tally.running_count, &window)?;
            let count = self.minus(&kept, &kept_above)?.known_within(most);
            items.push(Item {
                value: Number::of(tally.value),
                count,
            });
            kept_above = kept;
        }
        let mut selected = self.pool(&[], items)?;
        selected.length = length;
        Ok(Some(selected))
    }

    fn window(
        &mut self,
        length: &Number,
        selection: Selection<&Number>,
    ) -> Result<Option<RankWindow>, Stop> {
        if let (Some(length), Some(Step::Select(known))) = (
            length.certain(),
            Step::Select(selection).try_map(Number::certain),
        ) {
            let ranks = known.window(length as u64);
            let from_top = |rank: u64| Number::of(length - rank as i64);
            return Ok(Some(RankWindow {
                skipped: from_top(ranks.end),
                end: Some(from_top(ranks.start)),
            }));
        }
        let Selection::Ranks {
            keep_high,
            keep_low,
            drop_low,
            drop_high,
        } = selection
        else {
            return Ok(None);
        };
        if [keep_high, keep_low, drop_low, drop_high]
            .into_iter()
            .flatten()
            .any(|amount| amount.bounds.low < 0)
        {
            return Ok(None);
        }
        let mut window = RankWindow {
            skipped: drop_high.map_or(Number::of(0), Number::clone),
            end: keep_high.cloned(),
        };
        if let Some(kept) = keep_low {
            window.skipped = self
                .minus(length, kept)
                .and_then(|others| self.greatest(&window.skipped, &others))?;
        }
        if let Some(dropped) = drop_low {
            let others = self.minus(length, dropped)?;
            window.end = Some(self.least(window.end.as_ref().unwrap_or(&others), &others)?);
        }
        Ok(Some(window))
    }

    /// How many stay, of the highest so many `elements`.
    fn kept_of(&mut self, elements: &Number, window: &RankWindow) -> Result<Number, Stop> {
        let through = match &window.end {
            Some(end) => self.least(elements, end)?,
            None => elements.clone(),
        };
        self.minus(&through, &window.skipped)
            .and_then(|kept| self.greatest(&kept, &Number::of(0)))
    }

    pub fn regroup(&mut self, regroup: Regroup, pool: &SymbolicPool) -> Result<SymbolicPool, Stop> {
        let mut items: Vec<Item> = Vec::new();
        let mut above = None;
        for tally in self.tallies(pool)?.iter() {
            let is_there = self.reaches(&tally.count, 1)?;
            let value = match (regroup, items.last_mut()) {
                (Regroup::Distinct, _) => Number::of(tally.value),
                (Regroup::Sets, _) => tally.count.clone(),
                // Each item is the run that ends at its value. If this value is there, the last does not end.
                (Regroup::Runs, Some(run)) if above == Some(tally.value + 1) => {
                    run.count = self.choose(&is_there, &Number::of(0), &run.count)?;
                    let longer = self.sum([(&run.value, 1), (&Number::of(1), 1)])?;
                    let length = self
                        .times(&is_there, &longer)
                        .and_then(|length| self.shortened(&length))?;
                    length.known_within(WireBounds {
                        low: 0,
                        high: pool.length.bounds.high,
                    })
                }
                (Regroup::Runs, _) => is_there.clone(),
            };
            items.push(Item {
                value,
                count: is_there,
            });
            above = Some(tally.value);
        }
        let mut regrouped = self.part_of(pool, items)?;
        let fewest = pool.length.bounds.low.min(1);
        let most = pool.length.bounds.high;
        regrouped.length = regrouped.length.known_within(WireBounds {
            low: fewest,
            high: most,
        });
        Ok(regrouped)
    }

    /// The `pool`, less one equal element for each of the `unwanted`.
    pub fn without(
        &mut self,
        pool: &SymbolicPool,
        unwanted: &SymbolicPool,
    ) -> Result<SymbolicPool, Stop> {
        let mut items = Vec::new();
        for tally in self.tallies(pool)?.iter() {
            let value = Number::of(tally.value);
            let owed = self.tallies(unwanted)?;
            let count = match owed.binary_search_by(|owed| tally.value.cmp(&owed.value)) {
                Ok(at) => {
                    let left = self.minus(&tally.count, &owed[at].count)?;
                    self.greatest(&left, &Number::of(0))?
                }
                Err(_) => tally.count.clone(),
            };
            items.push(Item { value, count });
        }
        self.part_of(pool, items)
    }

    /// The list `from..to`.
    pub fn range(&mut self, from: &Number, to: &Number) -> Result<Option<SymbolicPool>, Stop> {
        let Ok(longest) = crate::range_len(from.bounds.low, to.bounds.high, &self.budget.limits)
        else {
            return Ok(None);
        };
        self.reserve::<Item>(longest)?;
        let mut items = Vec::new();
        for value in (from.bounds.low..=to.bounds.high).map(Number::of) {
            let has_begun = self.compare(Compare::AtMost, from, &value)?;
            let goes_on = self.compare(Compare::AtLeast, to, &value)?;
            items.push(Item {
                count: self.times(&has_begun, &goes_on)?,
                value,
            });
        }
        self.pool(&[], items).map(Some)
    }
}

/// The end from which a selection keeps just one element, if that is all that it does.
fn lone_end(selection: Selection<&Number>) -> Option<Extreme> {
    let Selection::Ranks {
        keep_high,
        keep_low,
        drop_low: None,
        drop_high: None,
    } = selection
    else {
        return None;
    };
    match (
        keep_high.map(Number::certain),
        keep_low.map(Number::certain),
    ) {
        (Some(Some(1)), None) => Some(Extreme::Highest),
        (None, Some(Some(1))) => Some(Extreme::Lowest),
        _ => None,
    }
}
