//! Lists the strategy for people: every state of every choice, even those that best play never comes to.

use hashbrown::HashMap;

use super::SolvedGame;
use super::columns::{HeldKind, HeldValue, StateTable};
use super::tables::{counts_of, values_in};
use crate::exact::budget::{Reservation, price};
use crate::exact::engine::Evaluator;
use crate::exact::engine::states::{ChoiceSite, Role};
use crate::exact::games::{ColumnKind, OptionWorth, Place, StateColumn, Strategy, Subject};
use crate::exact::halt::Halt;
use crate::exact::markov::{Links, NodeId};
use crate::picks::Location;
use crate::{Code, Fallible, Op, PoolOp};

/// A named pool with no more different values than this is shown by the count of each.
const FEW_VALUES: usize = 3;

/// The lists that a strategy speaks of, each of which is known by its index.
struct Lists<'b> {
    all: Vec<Box<[i64]>>,
    /// By whether it is a sequence, and its number.
    indexes: HashMap<(bool, i64), i64>,
    memory: Reservation<'b>,
}

impl Lists<'_> {
    fn index_of(
        &mut self,
        kind: HeldKind,
        number: i64,
        evaluator: &Evaluator<f64>,
    ) -> Fallible<i64> {
        let is_sequence = kind == HeldKind::Sequence;
        if let Some(&index) = self.indexes.get(&(is_sequence, number)) {
            return Ok(index);
        }
        let elements: Box<[i64]> = if is_sequence {
            evaluator.sequences.elements(number).collect()
        } else {
            evaluator
                .pool_table
                .elements(number)?
                .into_iter()
                .rev()
                .collect()
        };
        self.memory.grow(elements.len() + 8, size_of::<i64>())?;
        self.indexes
            .insert((is_sequence, number), self.all.len() as i64);
        self.all.push(elements);
        Ok(self.all.len() as i64 - 1)
    }
}

impl<'b> SolvedGame<'b, f64> {
    pub fn strategy(&self, evaluator: &mut Evaluator<'b, f64>) -> Result<Strategy, Halt> {
        let memory = Reservation::empty(evaluator.budget);
        let mut lists = Lists {
            all: Vec::new(),
            indexes: HashMap::new(),
            memory,
        };
        let choices = self.game.graph.routine.choices.iter();
        let places: Result<_, _> = choices
            .map(|choice| self.place(choice, &mut lists, evaluator))
            .collect();
        let places = places.map_err(|halt| self.game.blamed(halt, evaluator))?;
        Ok(Strategy {
            places,
            lists: lists.all,
            work: evaluator.budget.work_done(),
        })
    }

    fn place(
        &self,
        choice: &ChoiceSite,
        lists: &mut Lists,
        evaluator: &mut Evaluator<'b, f64>,
    ) -> Result<Place, Halt> {
        let code = evaluator.code;
        let graph = &self.game.graph;
        let Op::Pool(PoolOp::Choose {
            player,
            takes_count,
        }) = code.ops[choice.at]
        else {
            unreachable!("it is a choice")
        };
        let is_a_decision =
            |&node: &NodeId| graph.targets(node).len() > 1 && self.game.is_sure(node);
        let nodes: Vec<_> = graph.nodes_of(choice.site).filter(is_a_decision).collect();

        let mut options = Vec::with_capacity(nodes.len());
        let mut labels = Vec::with_capacity(nodes.len());
        let mut different_labels = HashMap::new();
        let mut registers = graph.registers.clone();
        for &node in &nodes {
            let mut picks = graph.options(node, &mut registers, evaluator)?.to_vec();
            evaluator.budget.charge(picks.len() + 2, price::ROW)?;
            lists
                .memory
                .grow(picks.len() + 2, size_of::<OptionWorth>())?;
            for pick in picks.iter_mut().filter(|_| takes_count) {
                *pick = lists.index_of(HeldKind::Pool { is_scored: false }, *pick, evaluator)?;
            }
            let with_worth = |(&pick, &target): (&i64, &NodeId)| OptionWorth {
                pick,
                worth: self.worths.centre as f64 + self.worths.of_node[target as usize],
                is_best: false,
            };
            let mut own: Box<[_]> = picks
                .iter()
                .zip(graph.targets(node))
                .map(with_worth)
                .collect();
            let mut best = Vec::new();
            for index in self.worths.best_moves(&self.game, node) {
                own[index as usize].is_best = true;
                best.push(picks[index as usize]);
            }
            let next_label = different_labels.len() as u32;
            labels.push(*different_labels.entry(best).or_insert(next_label));
            options.push(own);
        }

        Ok(Place {
            site: code.sites[choice.at],
            player,
            takes_count,
            columns: self.shown_columns(choice, &nodes, &labels, lists, evaluator)?,
            visits: nodes
                .iter()
                .map(|&node| self.visits.of_node[node as usize])
                .collect(),
            options,
            labels,
        })
    }

    fn shown_columns(
        &self,
        choice: &ChoiceSite,
        nodes: &[NodeId],
        labels: &[u32],
        lists: &mut Lists,
        evaluator: &mut Evaluator<'b, f64>,
    ) -> Fallible<Vec<StateColumn>> {
        let mut shown = StateTable::new(evaluator.budget);
        let mut has_counts = false;
        for (held, mut values) in self
            .deciding_values(choice, nodes, labels, evaluator)?
            .columns
        {
            let elements = match held.kind {
                HeldKind::Number => {
                    shown.add((held, ColumnKind::Number), values)?;
                    continue;
                }
                HeldKind::Pool { .. } if held.role.is_none() => {
                    Some(values_in(&values, evaluator)?)
                }
                HeldKind::Pool { .. } | HeldKind::Sequence => None,
            };
            if let Some(elements) = elements.filter(|elements| elements.len() <= FEW_VALUES) {
                has_counts = true;
                for element in elements {
                    shown.add(
                        (held, ColumnKind::Count(element)),
                        counts_of(element, &values, evaluator),
                    )?;
                }
            } else {
                for value in &mut values {
                    *value = lists.index_of(held.kind, *value, evaluator)?;
                }
                shown.add((held, ColumnKind::List), values)?;
            }
        }
        if has_counts {
            shown.keep_what_decides(labels)?;
        }
        lists
            .memory
            .grow(shown.columns.len() * nodes.len(), size_of::<i64>())?;
        let column = |((held, kind), values)| StateColumn {
            subject: subject_of(held, choice.at, evaluator.code),
            kind,
            values,
        };
        Ok(shown.columns.into_iter().map(column).collect())
    }
}

/// What a value that is `held` at the choice `at` is.
fn subject_of(held: HeldValue, at: usize, code: &Code) -> Subject {
    let is_operand = |source| code.operands(at).any(|operand| operand == source);
    match (held.role, held.location) {
        (Some(Role::Value(source) | Role::Sequence(source)), _) if is_operand(source) => {
            match held.kind {
                HeldKind::Number => Subject::Other("how many"),
                HeldKind::Pool { .. } | HeldKind::Sequence => Subject::Options,
            }
        }
        (Some(Role::Value(source) | Role::Sequence(source)), _) => {
            Subject::ValueOf(code.sites[source])
        }
        (Some(Role::Gathered), _) => Subject::Other("so far"),
        (Some(Role::RoundsLeft), _) => Subject::Other("rounds left"),
        (Some(Role::ElementsLeft), _) => Subject::Other("still to come"),
        (None, Location::Slot(slot))
            if let Some(name) = code.name_of(at, held.kind != HeldKind::Number, slot) =>
        {
            Subject::Name(name.clone())
        }
        (None, Location::Slot(_) | Location::Stack(_)) => Subject::Other("an earlier roll"),
    }
}
