//! What each node of a game is worth: the mean result from there, if both players do their best.
//!
//! Each component of the graph is taken after all that it leads to. Most are one node, which takes the mean or the best
//! of its moves. A cycle is solved by policy iteration: fix the picks, solve the chain that this leaves, and change any
//! pick that could be better. The rival's picks settle before any of the other player's change, as in Hoffman and Karp,
//! "On Nonterminating Stochastic Games", 1966. Otherwise the two could chase each other for ever.
//!
//! Worths are floats even where the odds are fractions, since they only decide the picks.

use std::borrow::Cow;

use super::Played;
use super::explore::Game;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::engine::states::BOUNDARY;
use crate::exact::markov::{Chain, Components, Elimination, Links, NodeId};
use crate::{ErrorKind, Fallible, Player, Problem};

/// Options are equally good if they differ by no more than this, or than this share of a worth that is over 1.
const TIE: f64 = 1e-12;
/// A sweep is far cheaper than a solve. So a cycle is swept until its picks have stood for this many sweeps.
const QUIET_SWEEPS: usize = 2;
const MAX_SWEEPS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// Each player plays for the result.
    Result,
    /// Both do all that they can to come to a node that was cut off. A worth is then the chance of that.
    BeingCutOff,
}

pub(super) struct Worths<'b> {
    /// Less the `centre`, so that large results keep their small differences.
    pub of_node: Vec<f64>,
    pub centre: i64,
    /// For each node that chooses, the index of its best move.
    pub picks: Vec<u32>,
    aim: Aim,
    _memory: Reservation<'b>,
}

struct Solver<'a, 'b, C> {
    game: &'a Game<'b, C>,
    chances: Cow<'a, [f64]>,
    worths: Worths<'b>,
    /// For each node, whether every play is known to have some chance of ending from there.
    can_end: Vec<bool>,
    budget: &'b Budget,
}

impl<'b> Worths<'b> {
    pub fn of<C: Chance>(game: &Game<'b, C>, aim: Aim, budget: &'b Budget) -> Fallible<Self> {
        let mut solver = Solver::new(game, aim, budget)?;
        let mut elimination = Elimination::new(game.graph.node_count(), budget, u64::MAX);
        for component in Components::of(&game.graph, [game.start], budget)?.iter() {
            if Components::is_cycle(&game.graph, component) {
                solver.refuse_endless_play(component)?;
                solver.solve_cycle(component, &mut elimination)?;
            } else {
                solver.can_end[component[0] as usize] = true;
                solver.sweep(component)?;
            }
            for &node in component {
                let first_of_the_best = solver.worths.best_moves(game, node).next();
                solver.worths.picks[node as usize] = first_of_the_best.unwrap_or(0);
            }
        }
        Ok(solver.worths)
    }

    /// The chance of being cut off by moves that each lead to a later node. The true risk is no less.
    pub fn least_risk<C: Chance>(game: &Game<'b, C>, budget: &'b Budget) -> Fallible<f64> {
        let mut solver = Solver::new(game, Aim::BeingCutOff, budget)?;
        solver.sweep(&Vec::from_iter(0..game.graph.node_count() as NodeId))?;
        Ok(solver.worths.of_node[game.start as usize])
    }

    /// What a `player` makes of a node: the higher, the better.
    #[inline]
    fn for_player(&self, player: Player, node: NodeId) -> f64 {
        let worth = self.of_node[node as usize];
        if player == Player::Rival && self.aim == Aim::Result {
            -worth
        } else {
            worth
        }
    }

    /// The least that is as good as a worth that is the `best`.
    #[inline]
    fn as_good_as(&self, best: f64) -> f64 {
        let least_size = if self.aim == Aim::Result { 1.0 } else { 0.0 };
        best - TIE * best.abs().max(least_size)
    }

    /// The indexes of the moves that are as good as any, if a `node` chooses.
    pub fn best_moves<C: Chance>(&self, game: &Game<C>, node: NodeId) -> impl Iterator<Item = u32> {
        game.player(node).into_iter().flat_map(move |player| {
            let worths = game
                .graph
                .targets(node)
                .iter()
                .map(move |&target| self.for_player(player, target));
            let enough = self.as_good_as(worths.clone().fold(f64::NEG_INFINITY, f64::max));
            (0..)
                .zip(worths)
                .filter(move |&(_, worth)| worth >= enough)
                .map(|(index, _)| index)
        })
    }
}

impl<'a, 'b, C: Chance> Solver<'a, 'b, C> {
    fn new(game: &'a Game<'b, C>, aim: Aim, budget: &'b Budget) -> Fallible<Self> {
        let graph = &game.graph;
        let nodes = graph.node_count();
        budget.charge(nodes, price::ELEMENT)?;
        let memory = budget.reserve(
            nodes,
            size_of::<f64>() + size_of::<u32>() + size_of::<bool>(),
        )?;
        let results = graph.nodes_of(BOUNDARY).map(|end| graph.values(end)[0]);
        let centre = results
            .min_by_key(|result| result.unsigned_abs())
            .unwrap_or(0);
        let at_first = |node: NodeId| match aim {
            Aim::Result if graph.site_of(node) == BOUNDARY => {
                (i128::from(graph.values(node)[0]) - i128::from(centre)) as f64
            }
            Aim::BeingCutOff if game.is_cut_off(node) => 1.0,
            Aim::Result | Aim::BeingCutOff => 0.0,
        };
        let of_node = (0..nodes as NodeId).map(at_first).collect();
        Ok(Self {
            game,
            chances: C::to_floats(graph.all_chances()),
            worths: Worths {
                of_node,
                centre,
                picks: vec![0; nodes],
                aim,
                _memory: memory,
            },
            can_end: vec![false; nodes],
            budget,
        })
    }

    /// Gives each of the `nodes` the worth of its moves, the last first. Says whether any pick changed.
    fn sweep(&mut self, nodes: &[NodeId]) -> Fallible<bool> {
        let graph = &self.game.graph;
        let mut has_changed = false;
        let mut moves = 0;
        for &node in nodes.iter().rev() {
            let targets = graph.targets(node);
            moves += targets.len();
            if let Some(player) = self.game.player(node) {
                has_changed |= self.improve(node, player);
                let pick = targets[self.worths.picks[node as usize] as usize];
                self.worths.of_node[node as usize] = self.worths.of_node[pick as usize];
            } else if !targets.is_empty() {
                let mut worth = 0.0;
                // It is under 1 where dice have a tail.
                let mut whole = 0.0;
                for (&target, chance) in targets.iter().zip(&self.chances[graph.moves(node)]) {
                    worth += chance * self.worths.of_node[target as usize];
                    whole += chance;
                }
                self.worths.of_node[node as usize] = worth / whole;
            }
        }
        self.budget.charge(moves + 2 * nodes.len(), price::MOVE)?;
        Ok(has_changed)
    }

    /// Changes the pick of a `node` if another is clearly better, and says whether it did.
    #[inline]
    fn improve(&mut self, node: NodeId, player: Player) -> bool {
        let targets = self.game.graph.targets(node);
        let before = self.worths.picks[node as usize];
        let mut pick = before;
        for (index, &target) in (0..).zip(targets) {
            let enough = self
                .worths
                .as_good_as(self.worths.for_player(player, target));
            if self.worths.for_player(player, targets[pick as usize]) < enough {
                pick = index;
            }
        }
        self.worths.picks[node as usize] = pick;
        pick != before
    }

    fn solve_cycle(&mut self, cycle: &[NodeId], elimination: &mut Elimination<'b>) -> Fallible<()> {
        let mut quiet = 0;
        for _ in 0..MAX_SWEEPS {
            quiet = if self.sweep(cycle)? { 0 } else { quiet + 1 };
            if quiet == QUIET_SWEEPS {
                break;
            }
        }
        loop {
            self.solve_with_picks(cycle, elimination)?;
            if !self.improve_all(cycle, Player::Rival) && !self.improve_all(cycle, Player::Own) {
                return Ok(());
            }
        }
    }

    fn improve_all(&mut self, cycle: &[NodeId], player: Player) -> bool {
        let mut has_changed = false;
        for &node in cycle
            .iter()
            .filter(|&&node| self.game.player(node) == Some(player))
        {
            has_changed |= self.improve(node, player);
        }
        has_changed
    }

    /// Gives the nodes of a `cycle` the worths that they have if the picks stay as they are.
    fn solve_with_picks(
        &mut self,
        cycle: &[NodeId],
        elimination: &mut Elimination<'b>,
    ) -> Fallible<()> {
        let Worths { of_node, picks, .. } = &mut self.worths;
        let played = Played {
            game: self.game,
            chances: &self.chances,
            picks,
        };
        let factors = elimination
            .factors(&played, cycle)?
            .expect("there is no deadline");
        let on_leaving = |&node: &NodeId| -> f64 {
            let moves = played.targets(node).iter().zip(played.chances(node));
            let leaving = moves.filter(|&(&target, _)| !elimination.is_in_cycle(target));
            leaving
                .map(|(&target, chance)| chance * of_node[target as usize])
                .sum()
        };
        let worths = factors.values(factors.nodes().iter().map(on_leaving).collect())?;
        for (&node, worth) in factors.nodes().iter().zip(worths) {
            of_node[node as usize] = worth;
        }
        Ok(())
    }

    /// Refuses a `cycle` that some play never leaves. All the nodes that it leads to are known to end.
    fn refuse_endless_play(&mut self, cycle: &[NodeId]) -> Fallible<()> {
        let mut unsure: Vec<_> = cycle.iter().rev().copied().collect();
        while !unsure.is_empty() {
            let before = unsure.len();
            let mut moves = 0;
            unsure.retain(|&node| {
                let mut targets = self.game.graph.targets(node).iter();
                moves += targets.len();
                let ends = |&target: &NodeId| self.can_end[target as usize];
                let can_end = if self.game.player(node).is_some() {
                    targets.all(ends)
                } else {
                    targets.any(ends)
                };
                self.can_end[node as usize] = can_end;
                !can_end
            });
            self.budget.charge(moves + before, price::MOVE)?;
            if unsure.len() == before {
                let message = "some play keeps this game going for ever, so it has no best play; give its loop a \
                               limit, such as `rounds < 20`, or make every option a step toward the end";
                return Err(Problem::new(ErrorKind::Endless, message));
            }
        }
        Ok(())
    }
}
