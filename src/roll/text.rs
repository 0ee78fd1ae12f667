//! The text of a trace: the expression with its dice in place of its terms.

use std::fmt;

use dicevm_compiler::plain_form;
use dicevm_compiler::tree::{Function, Infix, Kind, NodeId, Prefix};
use dicevm_vm::{Binary, Span, Unary, with_stack};

use super::outcomes::{Link, OutcomeId, Outcomes};
use crate::{Die, printable};

/// A piece of a roll's text. Each displays as it stands in that text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Piece<'a> {
    /// Numbers, operators, names, and dice that were not rolled.
    Text(&'a str),
    /// The dice of one term.
    Dice(&'a [Die]),
    /// What stands inside a label's brackets. It is the user's own text: escape it for your format.
    Label(&'a str),
}

impl fmt::Display for Piece<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(&printable(text)),
            Self::Label(label) => write!(f, " [{}]", printable(label)),
            Self::Dice(dice) => {
                f.write_str("[")?;
                for (index, die) in dice.iter().enumerate() {
                    write!(f, "{}{die}", if index == 0 { "" } else { ", " })?;
                }
                f.write_str("]")
            }
        }
    }
}

pub(super) fn write(outcomes: &Outcomes, take: &mut dyn FnMut(Piece<'_>)) {
    Writer { outcomes, take, ends_in_word: false }.node((outcomes.program.tree().root, Some(0)));
}

/// A node, with its outcome unless it was not rolled.
type Reached = (NodeId, Option<OutcomeId>);

struct Writer<'a> {
    outcomes: &'a Outcomes,
    take: &'a mut dyn FnMut(Piece<'_>),
    /// Whether the last piece ended in a letter, which another must not touch.
    ends_in_word: bool,
}

impl Writer<'_> {
    fn text(&mut self, text: &str) {
        if self.ends_in_word && text.starts_with(char::is_alphabetic) {
            (self.take)(Piece::Text(" "));
        }
        if !text.is_empty() {
            (self.take)(Piece::Text(text));
            self.ends_in_word = text.ends_with(char::is_alphabetic);
        }
    }

    fn dice(&mut self, dice: &[dicevm_vm::Die]) {
        (self.take)(Piece::Dice(&dice.iter().map(Die::new).collect::<Vec<_>>()));
        self.ends_in_word = false;
    }

    fn as_typed(&mut self, span: Span) {
        self.text(self.outcomes.program.text(span));
    }

    fn as_plain(&mut self, span: Span) {
        self.text(plain_form(self.outcomes.program.text(span)).trim());
    }

    fn separated(&mut self, opener: &str, nodes: &[Reached], separator: &str, closer: &str) {
        self.text(opener);
        for (index, &node) in nodes.iter().enumerate() {
            self.text(if index == 0 { "" } else { separator });
            self.node(node);
        }
        self.text(closer);
    }

    fn node(&mut self, reached: Reached) {
        with_stack(|| self.unlabelled(reached));
        let program = &self.outcomes.program;
        for label in program.tree().labels_of(reached.0) {
            (self.take)(Piece::Label(program.text(label).trim()));
            self.ends_in_word = false;
        }
    }

    fn unlabelled(&mut self, (id, outcome): Reached) {
        let outcomes = self.outcomes;
        let tree = outcomes.program.tree();
        let (node, operands) = (&tree[id], outcomes.operands(id, outcome));
        if let Some(dice) = outcome.and_then(|outcome| outcomes.term_dice(outcome)) {
            return self.dice(dice);
        }
        match node.kind {
            Kind::Number | Kind::Parameter => self.text(&node.value.unwrap_or(0).to_string()),
            Kind::Decimal { .. } => self.as_plain(node.span),
            Kind::Modified { .. } if outcome.is_some() => self.modified((id, outcome)),
            Kind::Total(_) | Kind::Hoisted { .. } if outcome.is_some() => self.node(operands[0]),
            Kind::Parentheses(_) => self.separated("(", &operands, "", ")"),
            Kind::Prefix(operator, _) => self.separated(prefix_symbol(operator), &operands, "", ""),
            Kind::Infix { operator: Infix::And, .. } => self.separated("", &operands, " and ", ""),
            Kind::Infix { operator: Infix::Or, .. } => self.separated("", &operands, " or ", ""),
            Kind::Infix { operator, left, written, .. } => {
                // `-3**2` would be another number.
                let is_negative_base = operator == Infix::Apply(Binary::Power)
                    && matches!(tree[left].kind, Kind::Parameter)
                    && tree[left].value < Some(0);
                self.separated(
                    if is_negative_base { "(" } else { "" },
                    &operands[..1],
                    "",
                    if is_negative_base { ")" } else { "" },
                );
                self.as_plain(written);
                self.node(operands[1]);
            }
            Kind::List(_) => self.separated("", &operands, ", ", ""),
            Kind::Group { members, .. } if outcome.is_some() => {
                self.separated("{", &operands[..tree[members].len()], ", ", "}")
            }
            Kind::Call(Function::Repeat, _) if outcome.is_some() => {
                self.separated("repeat(", &operands[1..], ", ", ")")
            }
            Kind::Call(function, _) => self.separated(&format!("{}(", function.name()), &operands, ",", ")"),
            Kind::If { .. } => {
                self.separated("if ", &operands[..1], "", " then ");
                self.separated("", &operands[1..], " else ", "");
            }
            Kind::Let { name, .. } => {
                self.separated(&format!("let {}=", outcomes.program.text(name)), &operands, " in ", "")
            }
            _ => self.as_typed(node.span),
        }
    }

    /// Dice and groups show their modifiers as flags. Other pools show them as they were written.
    fn modified(&mut self, (id, outcome): Reached) {
        let outcomes = self.outcomes;
        let tree = outcomes.program.tree();
        let mut base = (id, outcome);
        while matches!(tree[base.0].kind, Kind::Modified { .. })
            && base.1.is_none_or(|outcome| outcomes.term_dice(outcome).is_none())
        {
            base = outcomes.operands(base.0, base.1)[0];
        }
        if let (Kind::Group { .. }, Some(Link::Dice(totals))) =
            (&tree[base.0].kind, outcome.map(|outcome| &outcomes[outcome].link))
        {
            return self.group(&outcomes.operands(base.0, base.1), outcomes.dice(totals.clone()));
        }
        self.node(base);
        if tree.dice_of(id).is_none() {
            self.as_plain(Span { start: tree[base.0].span.end, end: tree[id].span.end });
        }
    }

    fn group(&mut self, members: &[Reached], totals: &[dicevm_vm::Die]) {
        self.text("{");
        for (index, total) in totals.iter().enumerate() {
            self.text(if index == 0 { "" } else { ", " });
            let marks: String = Die::new(total).flags().map(|flag| flag.mark()).collect();
            let (opener, closer) = if marks.is_empty() { ("", marks) } else { ("(", format!("){marks}")) };
            self.separated(opener, &members[total.place as usize..][..1], "", &closer);
        }
        self.text("}");
    }
}

fn prefix_symbol(operator: Prefix) -> &'static str {
    match operator {
        Prefix::Plus => "+",
        Prefix::Apply(Unary::NegateOdd) => "+-",
        Prefix::Apply(_) => "-",
        Prefix::Not => "not ",
    }
}
