//! Finds the nodes of a game, nearest first.
//!
//! A game that counts its rounds, or has a score with no bound, has endlessly many. It is explored until no play at all
//! is likely to get any further, and the nodes beyond are *cut off*.

use std::rc::Rc;

use super::SolvedGame;
use super::worth::{Aim, Worths};
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::engine::blame::size_in_words;
use crate::exact::engine::states::{BOUNDARY, Graph, Routine};
use crate::exact::halt::Halt;
use crate::exact::markov::{Links, NodeId};
use crate::{ErrorKind, Fallible, Op, Player, PoolOp};

/// Exploring stops once no play has this much chance of being cut off. Even the largest result then moves no mean.
const UNSEEN: f64 = 1e-32;
/// From a node that has more chance than this of being cut off, the best pick is not known.
const SLIGHT: f64 = 1e-15;
/// A game with no more nodes than this is explored in full, so that it has no tail.
const FIRST_CHECKPOINT: usize = 1 << 14;

pub(super) struct Game<'b, C> {
    pub graph: Graph<'b, C>,
    pub start: NodeId,
    /// For each site.
    players: Vec<Option<Player>>,
    /// If some nodes were cut off, the most chance that any play has of coming to one, from each node.
    risks: Option<Worths<'b>>,
}

impl<'b, C: Chance> Game<'b, C> {
    /// The game of a `routine` that has no inputs.
    pub fn new(routine: Routine, evaluator: &mut Evaluator<'b, C>) -> Result<Self, Halt> {
        let code = evaluator.code;
        let mut graph = Graph::new(Rc::new(routine), evaluator)?;
        let mut players = vec![None; graph.site_count()];
        for choice in &graph.routine.choices {
            if let Op::Pool(PoolOp::Choose {
                player,
                takes_count: _,
            }) = code.ops[choice.at]
            {
                players[choice.site] = Some(player);
            }
        }
        let start = graph.first_node(&[], evaluator)?;
        Ok(Self {
            graph,
            start,
            players,
            risks: None,
        })
    }

    /// Who picks the move of a node, unless it is left to chance or has none.
    #[inline]
    pub fn player(&self, node: NodeId) -> Option<Player> {
        self.players[self.graph.site_of(node)].filter(|_| self.graph.is_expanded(node))
    }

    pub fn is_cut_off(&self, node: NodeId) -> bool {
        self.graph.site_of(node) != BOUNDARY && !self.graph.is_expanded(node)
    }

    /// Whether what was cut off is too far from a node to change what it is worth.
    pub fn is_sure(&self, node: NodeId) -> bool {
        self.risks
            .as_ref()
            .is_none_or(|risks| risks.of_node[node as usize] < SLIGHT)
    }

    /// Follows every option or, given a `guide`, only the picks that it has.
    pub fn explore(
        &mut self,
        guide: Option<&SolvedGame<'b, C>>,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<(), Halt> {
        let can_be_endless = evaluator.budget.has_open_loop;
        // What the guide has cut off is cut off here too.
        let unseen = if guide.is_some() {
            2.0 * UNSEEN
        } else {
            UNSEEN
        };
        let mut checkpoint = FIRST_CHECKPOINT;
        let mut node = 0;
        while node < self.graph.node_count() {
            if node == checkpoint && can_be_endless {
                checkpoint *= 2;
                self.risks = self.risks_if_under(unseen, evaluator.budget)?;
                if self.risks.is_some() {
                    break;
                }
            }
            self.expand(node as NodeId, guide, evaluator)?;
            node += 1;
        }
        Ok(())
    }

    fn expand(
        &mut self,
        node: NodeId,
        guide: Option<&SolvedGame<'b, C>>,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<(), Halt> {
        let site = self.graph.site_of(node);
        if site == BOUNDARY {
            return Ok(());
        }
        let Some(guide) = guide.filter(|_| self.players[site].is_some()) else {
            return self.graph.expand(node, evaluator);
        };
        match guide.game.graph.counterpart(&self.graph, node)? {
            Some(known) if !guide.game.is_cut_off(known) => self.graph.expand_to(
                node,
                Some(guide.worths.picks[known as usize] as usize),
                evaluator,
            ),
            Some(_) | None => Ok(()),
        }
    }

    /// The risk of each node, if that of the start is under `unseen`.
    fn risks_if_under(&self, unseen: f64, budget: &'b Budget) -> Fallible<Option<Worths<'b>>> {
        budget.charge(self.graph.node_count(), price::ELEMENT)?;
        if Worths::least_risk(self, budget)? >= unseen {
            return Ok(None);
        }
        let risks = Worths::of(self, Aim::BeingCutOff, budget)?;
        Ok((risks.of_node[self.start as usize] < unseen).then_some(risks))
    }

    /// Says of a refusal by the budget how large the game had grown, unless some part of it took most of the work.
    #[cold]
    pub fn blamed(&self, halt: Halt, evaluator: &Evaluator<'b, C>) -> Halt {
        let Halt::Failed(problem) = halt else {
            return halt;
        };
        let code = evaluator.code;
        let routine = &self.graph.routine;
        let choices = routine.choices.iter();
        let Some(largest) = choices.max_by_key(|choice| self.graph.nodes_of(choice.site).len())
        else {
            return problem.into();
        };
        let span = code.sites[largest.at].span;
        if problem.kind() != ErrorKind::Budget || problem.span().is_some() {
            return problem.at(span).into();
        }
        let name_of = |&register: &u32| {
            let (is_pool, slot) = routine.layout.slot_of(register)?;
            code.name_of(largest.at, is_pool, slot)
        };
        let names = routine.held_at(largest.site).iter().map(name_of);
        let size = size_in_words(
            self.graph.node_count(),
            names.zip(self.graph.variety(largest.site)),
        );
        let reworded = problem.reworded(|refusal| {
            format!("{refusal}; best play must solve this game, which has {size}")
        });
        reworded.at(span).into()
    }
}
