//! The states at one choice as a table, and which of its columns the pick depends on.

use super::SolvedGame;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::engine::states::{ChoiceSite, Role, RowTable};
use crate::exact::markov::NodeId;
use crate::picks::Location;
use crate::{ErrorKind, Fallible, Problem};

/// One of the values that the nodes of a choice hold.
#[derive(Clone, Copy)]
pub(super) struct HeldValue {
    pub location: Location,
    /// `None` for a name.
    pub role: Option<Role>,
    pub kind: HeldKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum HeldKind {
    Number,
    /// If it `is_scored`, its dice have a target in some state.
    Pool {
        is_scored: bool,
    },
    Sequence,
}

/// Some states, with a column for each thing that is known of them.
pub(super) struct StateTable<'b, Heading> {
    /// Each has a value for each state.
    pub columns: Vec<(Heading, Vec<i64>)>,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

impl<'b, Heading> StateTable<'b, Heading> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            columns: Vec::new(),
            budget,
            memory: Reservation::empty(budget),
        }
    }

    /// Adds a column, unless it is the same in every state.
    pub fn add(&mut self, heading: Heading, values: Vec<i64>) -> Fallible<()> {
        self.budget.charge(values.len(), price::ELEMENT)?;
        if values.iter().any(|&value| value != values[0]) {
            self.memory.grow(values.len(), size_of::<i64>())?;
            self.columns.push((heading, values));
        }
        Ok(())
    }

    /// Whether states that agree in the columns with these indexes always have the same one of the `labels`.
    fn is_decided_by(&self, columns: &[usize], labels: &[u32]) -> Fallible<bool> {
        let mut seen = RowTable::new(columns.len(), self.budget);
        let mut row = Vec::new();
        for (state, &label) in labels.iter().enumerate() {
            row.clear();
            row.extend(columns.iter().map(|&column| self.columns[column].1[state]));
            match seen.find(&row)? {
                Some(known) if known != label => return Ok(false),
                Some(_) => {}
                None => drop(seen.insert(&row, label as usize)?),
            }
        }
        Ok(true)
    }

    /// Drops the columns that the `labels` of the states do not depend on. Of two that say the same, the earlier stays.
    pub fn keep_what_decides(&mut self, labels: &[u32]) -> Fallible<()> {
        // Spare columns only make a table longer, so the search for them must not use up the budget.
        let done = self.budget.work_done();
        let deadline = done + (self.budget.limits.odds_work - done) / 4;
        let mut kept: Vec<usize> = (0..self.columns.len()).collect();
        let lone_columns = kept.iter().map(|&column| vec![column]);
        for few in [Vec::new()]
            .into_iter()
            .chain(lone_columns)
            .collect::<Vec<_>>()
        {
            if few.len() < kept.len()
                && self.budget.work_done() < deadline
                && self.is_decided_by(&few, labels)?
            {
                kept = few;
            }
        }
        for place in (0..kept.len()).rev() {
            let mut others = kept.clone();
            others.remove(place);
            if others.len() > 1
                && self.budget.work_done() < deadline
                && self.is_decided_by(&others, labels)?
            {
                kept = others;
            }
        }
        let mut indexes = 0..;
        self.columns
            .retain(|_| indexes.next().is_some_and(|index| kept.contains(&index)));
        Ok(())
    }
}

impl<'b, C: Chance> SolvedGame<'b, C> {
    /// The values of these `nodes` of a `choice`, as far as they decide their `labels`. Pools are plain lists there.
    pub(super) fn deciding_values(
        &self,
        choice: &ChoiceSite,
        nodes: &[NodeId],
        labels: &[u32],
        evaluator: &mut Evaluator<'b, C>,
    ) -> Fallible<StateTable<'b, HeldValue>> {
        let graph = &self.game.graph;
        let layout = graph.routine.layout;
        let mut table = StateTable::new(evaluator.budget);
        let mut has_dice = false;
        for (place, &register) in graph.routine.held_at(choice.site).iter().enumerate() {
            let (location, role) = match choice.stacks.iter().find(|&&(home, ..)| home == register)
            {
                Some(&(_, above, role)) => (Location::Stack(above), Some(role)),
                None => (
                    Location::Slot(
                        layout
                            .slot_of(register)
                            .expect("a node holds names and stacks")
                            .1,
                    ),
                    None,
                ),
            };
            let mut values: Vec<_> = nodes
                .iter()
                .map(|&node| graph.values(node)[place])
                .collect();
            let kind = if matches!(role, Some(Role::Sequence(_) | Role::ElementsLeft)) {
                HeldKind::Sequence
            } else if layout.holds_pool(register) {
                let is_scored = values
                    .iter()
                    .any(|&pool| evaluator.pool_table.is_weighted(pool));
                for pool in &mut values {
                    let dice = std::mem::replace(pool, evaluator.pool_table.plain(*pool)?);
                    has_dice |= dice != *pool;
                }
                HeldKind::Pool { is_scored }
            } else {
                HeldKind::Number
            };
            table.add(
                HeldValue {
                    location,
                    role,
                    kind,
                },
                values,
            )?;
        }
        if has_dice && !table.is_decided_by(&Vec::from_iter(0..table.columns.len()), labels)? {
            let message = "the best pick here depends on the sides of a pool's dice, which no name holds; roll \
                           dice of each size in a branch of their own";
            return Err(
                Problem::new(ErrorKind::Invalid, message).at(evaluator.code.sites[choice.at].span)
            );
        }
        table.keep_what_decides(labels)?;
        Ok(table)
    }
}
