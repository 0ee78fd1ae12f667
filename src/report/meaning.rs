//! What the values of a result stand for: an amount, a yes or a no, or words that have an order.
//!
//! This is read from the text and not from the totals: `1d2-1` is an amount, and a comparison that
//! always holds is still a question. So every result of a sweep is shown in the same way.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use dicevm_compiler::NodeType as NodeShape;
use dicevm_compiler::syntax::{
    Arm, Function, Infix, Kind, Modifier, NodeId, Pattern, Prefix, Syntax, WrittenDie,
};
use dicevm_vm::{Binary, FailureRule, Selection, Step};

use crate::Program;
use crate::shape::ResultShape;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A written 0 or 1, which may be an amount or an answer.
    Bit,
    /// 1 is yes, and 0 is no.
    Answer,
    /// The numbers of the words of one `match`, whose arms are written by rising totals.
    Ranked(Vec<i64>),
    /// Anything else. This is never wrong: a number is then shown with a mean, and words have no order.
    Plain,
}

/// The meaning of each field of a node. A field that is missing is a written 0. `None` has only plain fields.
type Meanings<'a> = Option<Rc<BTreeMap<&'a str, Meaning>>>;

/// The name for the one field of what is not a record.
const WHOLE: &str = "";

/// The meaning of each of the [fields](Shape::fields) of the result.
pub fn of_fields(program: &Program) -> Vec<Meaning> {
    // Children come before their parents.
    let mut known = Vec::with_capacity(program.syntax().size());
    for id in 0..=program.syntax().root() {
        known.push(meanings(program, id, &known));
    }
    let result = known.pop().flatten();
    ResultShape::of(program)
        .fields()
        .map(|(name, _)| of_field(&result, name.unwrap_or(WHOLE)))
        .collect()
}

fn of_field(meanings: &Meanings, name: &str) -> Meaning {
    meanings.as_ref().map_or(Meaning::Plain, |fields| {
        fields.get(name).cloned().unwrap_or(Meaning::Bit)
    })
}

fn meanings<'a>(program: &'a Program, id: NodeId, known: &[Meanings<'a>]) -> Meanings<'a> {
    let syntax = program.syntax();
    let of = |node: NodeId| known.get(node as usize).cloned().flatten();
    let single = |meaning| Some(Rc::new(BTreeMap::from([(WHOLE, meaning)])));
    match syntax[id].kind {
        Kind::Number(0 | 1) => single(Meaning::Bit),
        Kind::Infix {
            operator: Infix::Apply(Binary::Compare(_)) | Infix::And | Infix::Or,
            ..
        }
        | Kind::Prefix(Prefix::Not, _)
            if program.facts()[id].shape == NodeShape::Number =>
        {
            single(Meaning::Answer)
        }
        Kind::Dice {
            count, modifiers, ..
        } if tests_one_die(syntax, count, &syntax[modifiers]) => single(Meaning::Answer),
        Kind::Parentheses(inner)
        | Kind::Name { value: inner }
        | Kind::Let { body: inner, .. }
        | Kind::Hoisted { body: inner, .. }
        | Kind::Given { value: inner, .. }
        | Kind::Use { body: inner, .. }
        | Kind::Loop {
            result: Some(inner),
            ..
        } => of(inner),
        Kind::If {
            condition: _,
            then,
            otherwise,
        } => any_of([of(then), of(otherwise)]),
        Kind::Match { subject, arms } => {
            match rising_words(program, subject, syntax.tried_arms(arms)) {
                Some(words) => single(Meaning::Ranked(words)),
                None => any_of(syntax.tried_arms(arms).iter().map(|arm| of(arm.value))),
            }
        }
        Kind::Call(Function::Min | Function::Max, arguments) => {
            any_of(syntax[arguments].iter().map(|&node| of(node)))
        }
        Kind::Record(fields) => {
            let fields = syntax[fields].iter();
            let fields = fields.map(|field| {
                (
                    syntax.vocabulary.field(field.name),
                    of_field(&of(field.value), WHOLE),
                )
            });
            Some(Rc::new(fields.collect()))
        }
        Kind::Field {
            record,
            name,
            written: _,
        } => single(of_field(&of(record), syntax.vocabulary.field(name))),
        _ => None,
    }
}

/// The meanings of a value that any of some `branches` may give.
fn any_of<'a>(branches: impl IntoIterator<Item = Meanings<'a>>) -> Meanings<'a> {
    let mut fields = BTreeMap::new();
    for branch in branches {
        for (&name, meaning) in branch?.iter() {
            let so_far = fields.entry(name).or_insert(Meaning::Bit);
            if *so_far == Meaning::Bit {
                *so_far = meaning.clone();
            } else if so_far != meaning && *meaning != Meaning::Bit {
                *so_far = Meaning::Plain;
            }
        }
    }
    Some(Rc::new(fields))
}

/// The numbers of the words that some arms give, if each arm holds only totals above those of the arms before it.
fn rising_words(program: &Program, subject: NodeId, arms: &[Arm]) -> Option<Vec<i64>> {
    let facts = program.facts();
    let is_word = |node: NodeId| facts[node].shape == NodeShape::Word;
    let end_of = |end: Option<NodeId>, open: i64| end.map_or(Some(open), |node| facts[node].value);
    // The earlier arms hold every total that can be rolled up to `covered`, and none above `highest`.
    let mut covered = lowest_total(program, subject).map(|lowest| lowest.saturating_sub(1));
    let mut highest = None;
    let mut words = Vec::new();
    let patterns = arms.iter().flat_map(|arm| {
        program.syntax()[arm.patterns]
            .iter()
            .map(move |&pattern| (arm, pattern))
    });
    for (arm, pattern) in patterns {
        let (low, high) = match pattern {
            Pattern::Equal(value) => (facts[value].value?, facts[value].value?),
            Pattern::Between(from, to) => (end_of(from, i64::MIN)?, end_of(to, i64::MAX)?),
            Pattern::Else => (i64::MIN, i64::MAX),
        };
        let rises = Some(low) > highest || covered >= highest;
        if !rises || is_word(subject) || !is_word(arm.value) {
            return None;
        }
        if low <= covered.map_or(i64::MIN, |covered| covered.saturating_add(1)) {
            covered = covered.max(Some(high));
        }
        highest = highest.max(Some(high));
        words.push(facts[arm.value].value?);
    }
    words.dedup();
    (words.iter().collect::<BTreeSet<_>>().len() == words.len()).then_some(words)
}

/// A total that a node is never below, if it is plain dice such as `2d6`, or a count.
fn lowest_total(program: &Program, mut node: NodeId) -> Option<i64> {
    let syntax = program.syntax();
    loop {
        node = match syntax[node].kind {
            Kind::Parentheses(inner)
            | Kind::Name { value: inner }
            | Kind::Use { body: inner, .. } => inner,
            Kind::Call(Function::Count, _) => return Some(0),
            Kind::Dice {
                count,
                die: WrittenDie::Sides(_, dicevm_vm::Numbering::FromOne),
                modifiers,
                ..
            } => {
                return match &syntax[modifiers] {
                    [] => count.map_or(Some(1), |count| program.facts()[count].value),
                    [only] if counts_only_successes(only) => Some(0),
                    _ => None,
                };
            }
            _ => return None,
        };
    }
}

fn counts_only_successes(modifier: &Modifier) -> bool {
    matches!(modifier.step, Step::Score(score) if score.failure == FailureRule::Never)
}

/// Whether a term is like `1d20>=11` or `2d20kh1>=11`, which count successes, but never more than one.
fn tests_one_die(syntax: &Syntax, count: Option<NodeId>, modifiers: &[Modifier]) -> bool {
    let is_one = |node: NodeId| matches!(syntax[node].kind, Kind::Number(1));
    match modifiers {
        [target] => counts_only_successes(target) && count.is_none_or(is_one),
        [
            Modifier {
                step:
                    Step::Select(Selection::Ranks {
                        keep_high,
                        keep_low,
                        ..
                    }),
                ..
            },
            target,
        ] => counts_only_successes(target) && keep_high.or(*keep_low).is_some_and(is_one),
        _ => false,
    }
}
