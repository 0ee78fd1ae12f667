//! Builds the [`Results`] of a roll, by walking its syntax tree where the record says it went.
//!
//! The walk keeps a stack of its own, since a chain of operators can be thousands of nodes deep.

use std::ops::Range;

use dicevm_compiler::syntax::{
    Function, Infix, Kind, Modifier, NodeId, Prefix, Syntax, WrittenDie,
};
use dicevm_compiler::{NodeType, TypeTable};
use dicevm_vm::{Noted, Show, Span, Step, TraceLog};
use smallvec::{SmallVec, smallvec};

use super::notes::{ForEachNode, Notes};
use super::results::{NodeResult, NodeResults, ResultId, ResultLink, RolledTerm, ShownField};
use crate::Program;

pub(super) fn results(program: &Program, record: &TraceLog) -> NodeResults {
    let syntax = program.syntax();
    let mut matcher = Matcher {
        syntax,
        facts: program.facts(),
        notes: Notes::new(record, syntax.size() + 1),
        latest: smallvec![0; syntax.size()],
        last_left: 0,
        last_pick: None,
        visits: smallvec![Visit::Enter {
            node: syntax.root(),
            label: None,
            times: 1
        }],
        results: NodeResults {
            program: program.clone(),
            all: SmallVec::new(),
            terms: SmallVec::new(),
            dice: SmallVec::from_slice(record.entries()),
            fields: Vec::new(),
            tries: super::tries(program, record),
        },
    };
    while let Some(visit) = matcher.visits.pop() {
        match visit {
            Visit::Enter { times: 0, .. } => {}
            Visit::Enter { node, label, times } => {
                if times > 1 {
                    matcher.visits.push(Visit::Enter {
                        node,
                        label,
                        times: times - 1,
                    });
                }
                matcher.enter(node, label);
            }
            Visit::Element { node, label, left } => matcher.plan_element(node, label, left),
            Visit::Round { node, label } => matcher.plan_round(node, label),
            Visit::Term { id, label } => matcher.start_term(id, label),
            Visit::Leave {
                id,
                label,
                first_term,
            } => matcher.leave(id, label, first_term),
        }
    }
    matcher.results
}

enum Visit {
    /// Goes through a node so many `times`. `label` is the nearest one on something that holds it.
    Enter {
        node: NodeId,
        label: Option<Span>,
        times: u64,
    },
    /// The next of the elements that a `for` has `left`.
    Element {
        node: NodeId,
        label: Option<Span>,
        left: u64,
    },
    /// The next test of a `loop`, and what follows it.
    Round { node: NodeId, label: Option<Span> },
    /// The dice of a result are drawn here: after its count and sides, before its modifiers' numbers.
    Term { id: ResultId, label: Option<Span> },
    /// The operands of a result are done. Their terms start at `first_term`.
    Leave {
        id: ResultId,
        label: Option<Span>,
        first_term: usize,
    },
}

struct Matcher<'a> {
    syntax: &'a Syntax,
    facts: &'a TypeTable,
    notes: Notes,
    /// For each node, its last result.
    latest: ForEachNode<ResultId>,
    /// The result that was finished last.
    last_left: ResultId,
    /// The same among the choices.
    last_pick: Option<ResultId>,
    /// The next is the last.
    visits: SmallVec<[Visit; 12]>,
    results: NodeResults,
}

impl Matcher<'_> {
    fn enter(&mut self, node: NodeId, label: Option<Span>) {
        let id = self.results.all.len() as ResultId;
        let total = self.facts[node].value;
        self.results.all.push(NodeResult {
            node,
            end: id + 1,
            total,
            link: ResultLink::None,
            term: None,
            has_dice: false,
        });
        self.latest[node as usize] = id;
        if total.is_some() {
            self.last_left = id;
            return;
        }
        let label = self.syntax.labels_of(node).next().or(label);
        self.visits.push(Visit::Leave {
            id,
            label,
            first_term: self.results.terms.len(),
        });
        let first = self.visits.len();
        self.plan_operands(id, node, label);
        self.visits[first..].reverse();
    }

    /// Adds a visit to each operand that was rolled, in order.
    fn plan_operands(&mut self, id: ResultId, node: NodeId, label: Option<Span>) {
        let once = |node, label| Visit::Enter {
            node,
            label,
            times: 1,
        };
        match self.syntax[node].kind {
            Kind::If {
                condition,
                then,
                otherwise,
            } => {
                let taken = if self.notes.take_runs(node) > 0 {
                    then
                } else {
                    otherwise
                };
                self.visits
                    .extend([once(condition, None), once(taken, label)]);
            }
            Kind::Infix {
                operator: Infix::And | Infix::Or,
                left,
                right,
                ..
            } => {
                self.visits.extend([
                    once(left, label),
                    Visit::Enter {
                        node: right,
                        label,
                        times: self.notes.take_runs(node),
                    },
                ]);
            }
            Kind::Call(Function::Repeat, arguments) => {
                let rounds = self.syntax[arguments][0];
                let body = self.syntax[arguments][1];
                self.visits.extend([
                    once(rounds, None),
                    Visit::Enter {
                        node: body,
                        label,
                        times: self.notes.take_runs(node),
                    },
                ]);
            }
            Kind::Match { subject, arms } => {
                let (last, earlier) = self
                    .syntax
                    .tried_arms(arms)
                    .split_last()
                    .expect("a `match` has an arm");
                let taken = earlier
                    .iter()
                    .find(|_| self.notes.take_runs(node) > 0)
                    .unwrap_or(last);
                self.visits
                    .extend([once(subject, None), once(taken.value, label)]);
            }
            Kind::For { pool, .. } => {
                self.visits.extend([
                    once(pool, label),
                    Visit::Element {
                        node,
                        label,
                        left: self.notes.take_runs(node),
                    },
                ]);
            }
            Kind::Loop { state, .. } => {
                self.visits
                    .extend([once(state, label), Visit::Round { node, label }]);
            }
            Kind::Dice { count, die, .. } => {
                // A term's label is not that of the dice which give its count or its numbers.
                let drawn_at = self.visits.len()
                    + usize::from(count.is_some())
                    + usize::from(matches!(die, WrittenDie::Sides(..)));
                self.visits.extend(
                    self.syntax
                        .operands(node)
                        .into_iter()
                        .map(|operand| once(operand, None)),
                );
                self.visits.insert(drawn_at, Visit::Term { id, label });
            }
            Kind::Modified { pool, .. } => {
                self.visits.push(once(pool, label));
                self.visits.extend(
                    self.syntax.operands(node)[1..]
                        .iter()
                        .map(|&number| once(number, None)),
                );
            }
            // Each operand of these is rolled just once, in order.
            Kind::Number(_)
            | Kind::Decimal { .. }
            | Kind::Parameter(_)
            | Kind::Word(_)
            | Kind::Name { .. }
            | Kind::Bound { .. }
            | Kind::Total { .. }
            | Kind::Parentheses(_)
            | Kind::Prefix(..)
            | Kind::Infix { .. }
            | Kind::List(_)
            | Kind::Group { .. }
            | Kind::Call(..)
            | Kind::Let { .. }
            | Kind::Hoisted { .. }
            | Kind::Record(_)
            | Kind::Field { .. }
            | Kind::Given { .. }
            | Kind::Copies { .. }
            | Kind::Use { .. } => {
                self.visits.extend(
                    self.syntax
                        .operands(node)
                        .into_iter()
                        .map(|operand| once(operand, label)),
                );
            }
        }
    }

    fn plan_element(&mut self, node: NodeId, label: Option<Span>, left: u64) {
        if let (Kind::For { test, value, .. }, 1..) = (self.syntax[node].kind, left) {
            let times = test.map_or(1, |_| self.notes.take_runs(node));
            self.visits.extend([
                Visit::Element {
                    node,
                    label,
                    left: left - 1,
                },
                Visit::Enter {
                    node: value,
                    label,
                    times,
                },
            ]);
            self.visits.extend(test.map(|node| Visit::Enter {
                node,
                label: None,
                times: 1,
            }));
        }
    }

    fn plan_round(&mut self, node: NodeId, label: Option<Span>) {
        let Kind::Loop {
            test, next, result, ..
        } = self.syntax[node].kind
        else {
            unreachable!("it is a `loop`")
        };
        if self.notes.take_runs(node) > 0 {
            self.visits.extend([
                Visit::Round { node, label },
                Visit::Enter {
                    node: next,
                    label,
                    times: 1,
                },
            ]);
        } else {
            self.visits.extend(result.map(|node| Visit::Enter {
                node,
                label,
                times: 1,
            }));
        }
        self.visits.push(Visit::Enter {
            node: test,
            label: None,
            times: 1,
        });
    }

    /// Makes a result a term. Its dice are filled in when it is left.
    fn start_term(&mut self, id: ResultId, label: Option<Span>) {
        let result = &mut self.results.all[id as usize];
        result.term = Some(self.results.terms.len() as u32);
        self.results.terms.push(RolledTerm {
            node: result.node,
            source: id,
            dice: 0..0,
            worths: Vec::new(),
            label,
        });
    }

    fn leave(&mut self, id: ResultId, label: Option<Span>, first_term: usize) {
        let node = self.results[id].node;
        let kind = self.syntax[node].kind;
        if let Kind::Group { members, ranking } = kind {
            match self.syntax[ranking].first().map(|first| first.step) {
                Some(Step::Select(_)) => self.share_out_ranked_dice(node, self.syntax[members][0]),
                Some(Step::Score(_)) => self.take_worths(node, self.syntax[members][0]),
                _ => {}
            }
        }
        if matches!(kind, Kind::Dice { .. })
            && matches!(
                self.facts[node].shape,
                NodeType::Word | NodeType::Words | NodeType::Record(_)
            )
        {
            self.take_places(node);
        }
        let (total, link) = match self.noted_record(node) {
            Some(record) => record,
            None if self.facts[node].is_rounded => self.rounded(node),
            None => self.result(node),
        };
        if let ResultLink::Dice(dice) = &link {
            self.update_terms(id, dice.clone(), label, first_term);
        }
        let end = self.results.all.len() as ResultId;
        if matches!(kind, Kind::Call(Function::Choose(_), _)) {
            self.last_pick = Some(id);
        }
        let has_dice = self.results.terms.len() > first_term || self.last_pick >= Some(id);
        let result = &mut self.results.all[id as usize];
        result.end = end;
        result.total = total;
        result.link = link;
        result.has_dice = has_dice;
        self.last_left = id;
    }

    /// Dice with words or records on them are noted first as the places that they show.
    fn take_places(&mut self, dice: NodeId) {
        self.term_of(dice).dice = self.notes.take_pool(dice);
        if self.facts[dice].shape != NodeType::Word {
            self.notes.take_runs(dice);
        }
    }

    /// The record that was noted for a node, if any was. Its total is that of its first field.
    fn noted_record(&mut self, node: NodeId) -> Option<(Option<i64>, ResultLink)> {
        let start = self.results.fields.len();
        let mut is_noted = false;
        for record in self.facts.noted_records(node) {
            let held: Vec<_> = record.collect();
            let fields = held.iter().map(|(field, _)| ShownField {
                name: field.name,
                shape: field.shape,
                total: None,
                dice: None,
            });
            self.results.fields.splice(start.., fields);
            let (numbers, pools): (Vec<_>, Vec<_>) =
                (0..held.len()).partition(|&place| !held[place].1);
            for place in numbers.into_iter().chain(pools) {
                let (total, link) = self.noted(node);
                let field = &mut self.results.fields[start + place];
                field.total = total;
                field.dice = if let ResultLink::Dice(dice) = link {
                    Some(dice)
                } else {
                    None
                };
            }
            is_noted = true;
        }
        let total = self
            .results
            .fields
            .get(start)
            .map_or(Some(0), |first| first.total);
        is_noted.then_some((
            total,
            ResultLink::Fields(start as u32..self.results.fields.len() as u32),
        ))
    }

    fn noted(&mut self, node: NodeId) -> (Option<i64>, ResultLink) {
        match self.notes.take(node) {
            Some(Noted::Number(number)) => (Some(number), ResultLink::None),
            Some(Noted::Pool(dice)) => (
                dicevm_vm::total(self.results.dice(dice.clone())).ok(),
                ResultLink::Dice(dice),
            ),
            Some(Noted::Runs(_)) | None => (None, ResultLink::None),
        }
    }

    /// A fraction that was made whole. That is noted after the members of a group.
    fn rounded(&mut self, node: NodeId) -> (Option<i64>, ResultLink) {
        let is_pool = matches!(
            self.syntax[node].kind,
            Kind::Group { .. } | Kind::Modified { .. }
        );
        let link = if is_pool {
            self.noted(node).1
        } else {
            ResultLink::None
        };
        (self.noted(node).0, link)
    }

    /// What a node gave: what was noted for it, or what the operand did that it only passes on.
    fn result(&mut self, node: NodeId) -> (Option<i64>, ResultLink) {
        let total_of = |node: NodeId| self.results[self.latest[node as usize]].total;
        let same = |id: ResultId| (self.results[id].total, ResultLink::Same(id));
        match self.syntax[node].kind {
            Kind::Name { value } if !matches!(self.syntax[value].kind, Kind::Bound { .. }) => {
                same(self.latest[value as usize])
            }
            Kind::Parentheses(_)
            | Kind::Total { .. }
            | Kind::Prefix(Prefix::Plus, _)
            | Kind::Hoisted { .. }
            | Kind::If { .. }
            | Kind::Match { .. }
            | Kind::Loop { .. }
            | Kind::Use { .. }
            | Kind::Given { .. }
            | Kind::Call(Function::Each, _)
            | Kind::Let { .. } => same(self.last_left),
            Kind::Infix {
                operator: Infix::Join,
                left,
                right,
                ..
            } => (
                total_of(left)
                    .zip(total_of(right))
                    .and_then(|(left, right)| left.checked_add(right)),
                ResultLink::None,
            ),
            Kind::Number(_)
            | Kind::Decimal { .. }
            | Kind::Parameter(_)
            | Kind::Dice { .. }
            | Kind::Modified { .. }
            | Kind::Prefix(..)
            | Kind::Infix { .. }
            | Kind::List(_)
            | Kind::Group { .. }
            | Kind::Name { .. }
            | Kind::Word(_)
            | Kind::Record(_)
            | Kind::Field { .. }
            | Kind::Bound { .. }
            | Kind::For { .. }
            | Kind::Copies { .. }
            | Kind::Call(..) => self.noted(node),
        }
    }

    /// The term that the node `dice` last rolled.
    fn term_of(&mut self, dice: NodeId) -> &mut RolledTerm {
        let term = self.results[self.latest[dice as usize]]
            .term
            .expect("dice that were rolled are a term");
        &mut self.results.terms[term as usize]
    }

    /// Keeps each term's dice as they stand after a result that gave these `dice`.
    fn update_terms(
        &mut self,
        id: ResultId,
        dice: Range<u32>,
        label: Option<Span>,
        first_term: usize,
    ) {
        let syntax = self.syntax;
        let node = self.results[id].node;
        let mut changed = self.facts[node].term();
        if let (None, Kind::Modified { pool, modifiers }) = (changed, syntax[node].kind) {
            if matches!(syntax[pool].kind, Kind::Group { .. }) {
                self.sort_terms(&syntax[modifiers], first_term);
            }
            // Modifiers that draw on a name or a join make a term of their own.
            if syntax[modifiers]
                .iter()
                .any(|modifier| modifier.step.properties().draws)
            {
                self.start_term(id, label);
                changed = Some(node);
            }
        }
        if matches!(syntax[node].kind, Kind::Call(Function::Deal, _)) {
            self.start_term(id, label);
            changed = Some(node);
        }
        if let Some(changed) = changed {
            let term = self.term_of(changed);
            term.node = node;
            term.dice = dice;
        }
    }

    /// A sorted group shows the dice of its terms sorted too.
    fn sort_terms(&mut self, modifiers: &[Modifier], first_term: usize) {
        for modifier in modifiers {
            if let Step::Show(Show::Sort(sort)) = modifier.step {
                for term in &self.results.terms[first_term..] {
                    sort.apply(
                        &mut self.results.dice[term.dice.start as usize..term.dice.end as usize],
                    );
                }
            }
        }
    }

    /// Gives the term of a `group` such as `{3d6+1}>5` what each of its dice was worth against the target.
    fn take_worths(&mut self, group: NodeId, member: NodeId) {
        let dice = self.syntax.terms_in_arithmetic(member)[0];
        let worths = (0..self.notes.take_runs(group))
            .map(|_| self.noted(group).0.unwrap_or_default())
            .collect();
        self.term_of(dice).worths = worths;
    }

    /// Gives each term of a group's one member its part of the dice that the group ranked.
    fn share_out_ranked_dice(&mut self, group: NodeId, member: NodeId) {
        let mut start = self.notes.take_pool(group).start;
        for summand in self.syntax.summands(member) {
            if matches!(self.syntax[summand.node].kind, Kind::Dice { .. }) {
                let term = self.term_of(summand.node);
                term.dice = start..start + term.dice.len() as u32;
                start = term.dice.end;
            }
        }
    }
}
