//! Best play. A program with a choice is one routine (`states`), whose graph has three kinds of node: before dice, before
//! a choice, and at the end.
//!
//! A node holds all that a later step reads, and nothing that is rolled later. So it is just what a player can use, and a
//! *strategy* is one move for each node that chooses.
//!
//! | File | Job |
//! | --- | --- |
//! | `explore` | Finds the nodes |
//! | `worth` | Works out what each is worth, backward from the end |
//! | `columns` | Finds which of a node's values its pick depends on |
//! | `tables` | Makes the tables that rolls play by |
//! | `places` | Lists the strategy for people |

mod columns;
mod explore;
mod places;
mod tables;
mod worth;

use self::explore::Game;
use self::worth::{Aim, Worths};
use super::Evaluator;
use super::states::{BOUNDARY, Compilation, Draft};
use super::value::ValueDist;
use crate::bytecode::tree::ValueType;
use crate::exact::budget::price;
use crate::exact::chance::{Chance, no_fractions};
use crate::exact::halt::Halt;
use crate::exact::markov::{Chain, Links, NodeId, Traps, Visits, visits};
use crate::exact::record::RecordMixture;
use crate::{Fields, Slots};

/// A game, with its best play. Its nodes hold only what the first number of the result depends on, since that is all
/// that the players play for.
pub(in crate::exact) struct SolvedGame<'b, C> {
    game: Game<'b, C>,
    root: usize,
    draft: Draft,
    worths: Worths<'b>,
    /// Under best play.
    visits: Visits<C>,
}

/// The chain that a game becomes once each choice has its pick.
struct Played<'a, 'b, C, D> {
    game: &'a Game<'b, C>,
    /// Those of all the graph's moves.
    chances: &'a [D],
    /// For each node that chooses, the index of its move.
    picks: &'a [u32],
}

impl<C: Chance, D> Links for Played<'_, '_, C, D> {
    fn node_count(&self) -> usize {
        self.game.graph.node_count()
    }

    #[inline]
    fn targets(&self, node: NodeId) -> &[NodeId] {
        let targets = self.game.graph.targets(node);
        match self.game.player(node) {
            Some(_) => std::slice::from_ref(&targets[self.picks[node as usize] as usize]),
            None => targets,
        }
    }
}

impl<C: Chance, D: Chance> Chain<D> for Played<'_, '_, C, D> {
    #[inline]
    fn chances(&self, node: NodeId) -> &[D] {
        match self.game.player(node) {
            Some(_) => D::CERTAINTY,
            None => &self.chances[self.game.graph.moves(node)],
        }
    }

    fn leaving(&self, node: NodeId) -> D {
        if self.targets(node).is_empty() {
            D::ONE
        } else {
            D::ZERO
        }
    }
}

impl<'b, C: Chance> SolvedGame<'b, C> {
    /// Solves the expression at `root`, which reads no names.
    pub fn of(evaluator: &mut Evaluator<'b, C>, root: usize) -> Result<Self, Halt> {
        evaluator.bind_blanks_up_to(root)?;
        let no_state = Slots {
            numbers: 0..0,
            pools: 0..0,
        };
        let extent = evaluator.code.extent(root);
        let draft = Compilation::of(evaluator, root, &no_state)?.finish(&extent);
        let mut game = game_giving(1, &draft, root, evaluator)?;
        let solved = game.explore(None, evaluator).and_then(|()| {
            let worths = Worths::of(&game, Aim::Result, evaluator.budget)?;
            let visits = game.visits(&worths.picks, evaluator)?;
            Ok((worths, visits))
        });
        let (worths, visits) = solved.map_err(|halt| game.blamed(halt, evaluator))?;
        Ok(Self {
            game,
            root,
            draft,
            worths,
            visits,
        })
    }

    /// The odds of the result under best play.
    pub fn result(&self, evaluator: &mut Evaluator<'b, C>) -> Result<ValueDist<'b, C>, Halt> {
        let gives = evaluator.code.type_of(self.root);
        if gives == ValueType::Number {
            return self.game.result(&self.visits, gives, evaluator);
        }
        let mut whole = game_giving(usize::MAX, &self.draft, self.root, evaluator)?;
        let result = whole.explore(Some(self), evaluator).and_then(|()| {
            // Each of its choices has just the one move.
            let visits = whole.visits(&vec![0; whole.graph.node_count()], evaluator)?;
            whole.result(&visits, gives, evaluator)
        });
        result.map_err(|halt| whole.blamed(halt, evaluator))
    }
}

/// The game that gives just the first so many `values` of the result at `root`.
fn game_giving<'b, C: Chance>(
    values: usize,
    draft: &Draft,
    root: usize,
    evaluator: &mut Evaluator<'b, C>,
) -> Result<Game<'b, C>, Halt> {
    let Fields { numbers, pools } = evaluator.code.type_of(root).fields();
    let wanted: Vec<_> = (0..usize::from(numbers) + usize::from(pools))
        .map(|place| place < values)
        .collect();
    let (routine, _) =
        draft.giving(&wanted, evaluator.findings.has_headroom(), evaluator.budget)?;
    Game::new(routine, evaluator)
}

impl<'b, C: Chance> Game<'b, C> {
    fn visits(&self, picks: &[u32], evaluator: &Evaluator<'b, C>) -> Result<Visits<C>, Halt> {
        let played = Played {
            game: self,
            chances: self.graph.all_chances(),
            picks,
        };
        let Ok(visits) = visits(
            &played,
            &[(self.start, C::ONE)],
            Traps::Refuse,
            evaluator.budget,
            u64::MAX,
        )?
        else {
            unreachable!("there is no deadline, and every play ends")
        };
        evaluator.note_visits(&visits);
        Ok(visits)
    }

    /// The odds of what it `gives`, from the `visits` to its nodes.
    fn result(
        &self,
        visits: &Visits<C>,
        gives: ValueType,
        evaluator: &Evaluator<'b, C>,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let graph = &self.graph;
        let budget = evaluator.budget;
        let mut results = RecordMixture::with_tail(0.0, budget);
        budget.charge(visits.reached.len(), price::ELEMENT)?;
        for &node in &visits.reached {
            let visits = &visits.of_node[node as usize];
            if graph.site_of(node) == BOUNDARY {
                results.add_row(
                    evaluator.row_of(graph.values(node), gives.fields()),
                    visits.clone(),
                )?;
            } else if graph.is_expanded(node) {
                results.tail += visits.weigh(graph.tail(node));
            } else if C::IS_EXACT {
                return Err(
                    no_fractions("under best play, this game has no longest length").into(),
                );
            } else {
                results.tail += visits.weigh(1.0);
            }
        }
        let results = results.finish()?;
        Ok(if gives == ValueType::Number {
            results.first_number(budget)?.into()
        } else {
            results.into()
        })
    }
}
