//! The text of calls, loops and `for`. These may run a long body many times, so they show only its
//! dice and what came of them.
//!
//! ```text
//! attack([14] [5] → 9)
//! loop(hp: 10; [3] → hp: 7; [6] → hp: 1; [4] → hp: -3; give 3)
//! for([5, 1, 3]; [4] → 9; [6] → skipped; [1] → 4)
//! ```

use dicevm_compiler::NodeType;
use dicevm_compiler::syntax::{Function, Kind, NodeId, Used};

use super::results::{ReachedNode, ResultId};
use super::text::{TextPart, TextWriter};

/// Of more rounds or terms than [`FIRST_SHOWN`] and [`LAST_SHOWN`] and a few, the middle ones are left out.
const FIRST_SHOWN: usize = 8;
const LAST_SHOWN: usize = 2;
const MIN_LEFT_OUT: usize = 3;
/// A larger body of a definition is explained by its dice alone.
const MOST_NODES_IN_BODY: usize = 60;

/// The results of one round's test and, if that held, of its body.
#[derive(Clone, Copy)]
struct Round {
    test: Option<ResultId>,
    body: Option<ResultId>,
}

impl TextWriter<'_> {
    /// Adds each of the `items`, with a `separator` before all but the first.
    fn shortened<T: Copy>(
        &mut self,
        items: &[T],
        separator: &'static str,
        mut add: impl FnMut(&mut Self, T),
    ) {
        let left_out = items
            .len()
            .checked_sub(FIRST_SHOWN + LAST_SHOWN)
            .filter(|&more| more >= MIN_LEFT_OUT)
            .unwrap_or(0);
        let (first, rest) = items.split_at(if left_out > 0 {
            FIRST_SHOWN
        } else {
            items.len()
        });
        for (index, &item) in first.iter().enumerate() {
            if index > 0 {
                self.parts.push(TextPart::Text(separator));
            }
            add(self, item);
        }
        if left_out > 0 {
            self.parts.extend([
                TextPart::Text(separator),
                TextPart::Text("… "),
                TextPart::Number(left_out as i64),
                TextPart::Text(" more …"),
            ]);
            for &item in &rest[left_out..] {
                self.parts.push(TextPart::Text(separator));
                add(self, item);
            }
        }
    }

    /// Adds the picks, and the terms, loops and calls that rolled dice, in any of these results, and then the `arrow`
    /// if there were some.
    fn plan_dice_in(&mut self, roots: impl IntoIterator<Item = ResultId>, arrow: &'static str) {
        let results = self.results;
        let mut shown = Vec::new();
        let mut picks = Vec::new();
        for root in roots {
            let mut id = root;
            while id < results[root].end {
                let result = &results[id];
                let kind = results.program.syntax()[results[id].node].kind;
                let is_whole = matches!(
                    kind,
                    Kind::Loop { .. }
                        | Kind::Use {
                            of: Used::Definition { .. },
                            ..
                        }
                );
                if let Kind::Call(function @ Function::Choose(_), _) = kind {
                    picks.push((result.end, function.name(), id));
                } else if result.term.is_some() || is_whole && result.has_dice {
                    let reached = ReachedNode {
                        node: result.node,
                        result: Some(id),
                    };
                    let cards = results
                        .term(reached)
                        .filter(|_| matches!(kind, Kind::Call(..)));
                    shown.push((
                        "",
                        match cards {
                            Some(_)
                                if matches!(
                                    results.program.facts()[result.node].shape,
                                    NodeType::Word | NodeType::Words
                                ) =>
                            {
                                TextPart::Value(id)
                            }
                            Some(cards) => TextPart::Dice(cards),
                            None => TextPart::Node(reached),
                        },
                    ));
                }
                id = if is_whole { result.end } else { id + 1 };
                // A pick comes after any dice that its options rolled.
                while let Some((_, player, choice)) = picks.pop_if(|(end, ..)| *end <= id) {
                    shown.push((player, TextPart::Pick(choice)));
                }
            }
        }
        self.shortened(&shown, " ", |writer, (player, part)| {
            if !player.is_empty() {
                writer
                    .parts
                    .extend([TextPart::Text(player), TextPart::Text(" ")]);
            }
            writer.parts.push(part);
        });
        if !shown.is_empty() {
            self.parts.push(TextPart::Text(arrow));
        }
    }

    /// Adds a call, whose `operands` are its plain arguments and then its body.
    pub(super) fn plan_call(&mut self, id: ResultId, operands: &[ReachedNode]) {
        self.parts.push(TextPart::Text("("));
        match operands.split_last() {
            Some((&body, arguments)) if self.explains => self.explain_call(arguments, body),
            _ => self.plan_dice_in(self.results.children(id), " "),
        }
        self.parts.extend([
            TextPart::Text("→ "),
            TextPart::Value(id),
            TextPart::Text(")"),
        ]);
    }

    /// An explanation has a call's `arguments`, and all of a `body` that is only arithmetic.
    fn explain_call(&mut self, arguments: &[ReachedNode], body: ReachedNode) {
        let rolled = body.result.filter(|&id| self.results[id].has_dice);
        let closer = match (arguments, rolled) {
            ([], _) => "",
            (_, Some(_)) => ": ",
            (_, None) => " ",
        };
        self.separated("", arguments, ", ", closer);
        match rolled {
            Some(id) if self.is_short_arithmetic(id) => self.parts.extend([
                TextPart::BodyStart,
                TextPart::Node(body),
                TextPart::BodyEnd,
                TextPart::Text(" "),
            ]),
            _ => self.plan_dice_in(rolled, " "),
        }
    }

    /// Whether a `body` has nothing that binds a name, takes a branch or goes round, outside the calls that it makes.
    fn is_short_arithmetic(&self, body: ResultId) -> bool {
        let results = self.results;
        let mut id = body;
        for _ in 0..MOST_NODES_IN_BODY {
            id = match results.program.syntax()[results[id].node].kind {
                Kind::Use {
                    of: Used::Definition { .. },
                    ..
                } => results[id].end,
                Kind::If { .. }
                | Kind::Let { .. }
                | Kind::Match { .. }
                | Kind::For { .. }
                | Kind::Loop { .. }
                | Kind::Given { .. } => return false,
                _ => id + 1,
            };
            if id >= results[body].end {
                return true;
            }
        }
        false
    }

    /// The rounds among the children of a result, each of which starts with any `test`.
    fn rounds(&self, id: ResultId, test: Option<NodeId>, body: NodeId) -> Vec<Round> {
        let mut rounds: Vec<Round> = Vec::new();
        for child in self.results.children(id) {
            let node = self.results[child].node;
            if Some(node) == test {
                rounds.push(Round {
                    test: Some(child),
                    body: None,
                });
            } else if node == body {
                let tested = test.and_then(|_| rounds.pop()?.test);
                rounds.push(Round {
                    test: tested,
                    body: Some(child),
                });
            }
        }
        rounds
    }

    fn plan_round(
        &mut self,
        Round { test, body }: Round,
        value: fn(ResultId) -> TextPart<'static>,
    ) {
        self.plan_dice_in(test.into_iter().chain(body), " → ");
        self.parts
            .push(body.map_or(TextPart::Text("skipped"), value));
    }

    pub(super) fn plan_for(
        &mut self,
        id: ResultId,
        pool: ReachedNode,
        test: Option<NodeId>,
        value: NodeId,
    ) {
        let results = self.results;
        let mut rounds = self.rounds(id, test, value);
        self.parts
            .extend([TextPart::Text("for("), TextPart::Node(pool)]);
        if rounds
            .iter()
            .flat_map(|round| round.test.into_iter().chain(round.body))
            .any(|part| results[part].has_dice)
        {
            self.parts.push(TextPart::Text("; "));
            self.shortened(&rounds, "; ", |writer, round| {
                writer.plan_round(round, TextPart::Value)
            });
        } else {
            rounds.retain(|round| round.body.is_some());
            self.parts.push(TextPart::Text(if rounds.is_empty() {
                " → none"
            } else {
                " → "
            }));
            self.shortened(&rounds, ", ", |writer, round| {
                writer.parts.extend(round.body.map(TextPart::Value))
            });
        }
        self.parts.push(TextPart::Text(")"));
    }

    pub(super) fn plan_loop(&mut self, id: ResultId) {
        let results = self.results;
        let Kind::Loop {
            test,
            next,
            result: gives,
            is_forever,
            ..
        } = results.program.syntax()[results[id].node].kind
        else {
            unreachable!("it is a `loop`")
        };
        let mut rounds = self.rounds(id, Some(test), next);
        let start = id + 1;
        let last_test = rounds.pop().and_then(|round| round.test);
        self.parts.push(TextPart::Text("loop("));
        self.plan_dice_in([start], " → ");
        self.parts.push(TextPart::State(start));
        if is_forever {
            self.parts.push(TextPart::Text("; forever"));
        }
        if is_forever && gives.is_none() {
            self.parts
                .extend([TextPart::Text(" → "), TextPart::State(id)]);
        }
        if !rounds.is_empty() {
            self.parts.push(TextPart::Text("; "));
        }
        self.shortened(&rounds, "; ", |writer, round| {
            writer.plan_round(round, TextPart::State)
        });
        if last_test.is_some_and(|test| results[test].has_dice) {
            self.parts.push(TextPart::Text("; "));
            self.plan_dice_in(last_test, " → stop");
        }
        if let Some(given) = gives.and_then(|_| results.children(id).last()) {
            self.parts.push(TextPart::Text("; give "));
            self.plan_dice_in([given], " → ");
            self.parts.push(TextPart::Value(given));
        }
        self.parts.push(TextPart::Text(")"));
    }
}
