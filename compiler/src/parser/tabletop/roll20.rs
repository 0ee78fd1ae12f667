//! The dialect of Roll20.
//!
//! ```text
//! roll    = formula [ comment ]
//! operand = ( [ amount ] "d" ( amount | "f" | "%" ) | "{" members "}" ) { modifier } | amount
//! amount  = number | "(" formula ")" | "[[" roll "]]" | call
//! ```

use dicevm_vm::{Binary, Fallible, Span, Step};

use super::roll20_modifiers::Stages;
use super::{Grammar, TabletopPrecedence};
use crate::lexer::Token;
use crate::parser::{Parser, Surroundings};
use crate::syntax::{Function, Infix, Kind, Modifier, NodeId, WrittenDie};
use crate::warnings::{ambiguous, invalid};

static GRAMMAR: Grammar = Grammar {
    operators: &[("**", Infix::Apply(Binary::Power), TabletopPrecedence::Power)],
    operand: |parser| parser.roll20_operand(),
    starts_comment: |_| false,
    has_usual_powers: false,
};

const FUNCTIONS: [Function; 4] = [
    Function::Abs,
    Function::Ceil,
    Function::Floor,
    Function::Round,
];

impl Parser<'_> {
    pub(crate) fn roll20(&mut self) -> Fallible<NodeId> {
        let formula = self.roll20_arithmetic()?;
        self.roll20_comment(self.plain.len())?;
        Ok(formula)
    }

    pub(crate) fn roll20_arithmetic(&mut self) -> Fallible<NodeId> {
        self.arithmetic(&GRAMMAR)
    }

    fn roll20_comment(&mut self, end: usize) -> Fallible<()> {
        if self.rest().starts_with(['<', '>', '=']) {
            let message = "a target must touch its dice or group; to compare a total, write it as in `{1d20+5}>15`";
            return Err(self.syntax(self.next_span(), message));
        }
        let is_marked = self.rest().starts_with('\\');
        if !is_marked && let Some(at) = find_macro(&self.plain[self.next.start..end]) {
            let start = self.next.start + at;
            let message = "a macro or an ability is stored in its game, so it cannot be rolled here; \
                           write its text in its place, or put `\\` before a comment";
            return Err(self.syntax(self.text.span(start, start + 1), message));
        }
        self.trailing_comment(is_marked.into(), end)
    }

    fn roll20_operand(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        if self.next.token == Token::OpenBrace {
            return self.roll20_group();
        }
        let count = if self.die_is_next(&['f']) {
            None
        } else {
            Some(self.roll20_amount()?)
        };
        if let Some(operand) = count.filter(|_| self.spaced() || !self.die_is_next(&['f'])) {
            if !self.spaced() && self.rest().starts_with("t[") {
                return Err(self.syntax(
                    self.next_span(),
                    "a rollable table is stored in its game, so it cannot be rolled here",
                ));
            }
            return Ok(operand);
        }
        self.take(1)?;
        let die = if self.touching(&[("f", ())])?.is_some() {
            WrittenDie::Fate { blanks: 1 }
        } else {
            let sides = self.sides(
                start,
                |parser| !parser.spaced() && parser.roll20_amount_follows(),
                Self::roll20_amount,
            )?;
            self.die_of(count, sides)
        };
        let bare = self.since(start);
        let stages = self.roll20_modifiers()?;
        let matches = stages.matches;
        let end = self.since(start);
        let dice = self.add_dice(count, die, bare, stages.in_order(), start);
        Ok(matches.map_or(dice, |(compare, least, bound)| {
            let arguments = self
                .tree
                .add_items(&[dice, least].into_iter().chain(bound).collect::<Vec<_>>());
            self.tree
                .add(Kind::Call(Function::Matches(compare), arguments), end)
        }))
    }

    pub(super) fn roll20_amount_follows(&self) -> bool {
        matches!(
            self.next.token,
            Token::Number | Token::Decimal | Token::Open
        ) || self.inline_roll_follows()
    }

    pub(super) fn roll20_amount(&mut self) -> Fallible<NodeId> {
        if self.inline_roll_follows() {
            self.inline_roll()
        } else {
            self.plain_operand(&FUNCTIONS)
        }
    }

    /// It is a parenthesis whose dice no modifier can see.
    fn inline_roll(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        let inner = self.nested(Surroundings::default(), |parser| {
            parser.skip_to(parser.past_command(start + "[[".len()))?;
            let inner = parser.roll20_arithmetic()?;
            let Some(len) = parser.rest().find("]]") else {
                let opener = parser.text.span(start, start + "[[".len());
                return Err(parser.cut_short(opener, "this `[[` is never closed; add a `]]`"));
            };
            // A label at the end of a comment has a bracket of its own.
            let has_label =
                parser.rest()[..len].contains('[') && parser.rest()[len..].starts_with("]]]");
            if len > 0 {
                parser.roll20_comment(parser.next.start + len + usize::from(has_label))?;
            }
            parser.take("]]".len()).map(|_| inner)
        })?;
        if start == self.setting.first && self.next.token == Token::End && self.labels.is_empty() {
            return Ok(inner);
        }
        let span = self.since(start);
        let inner = self.tree.add(Kind::Parentheses(inner), span);
        Ok(self.tree.add(
            Kind::Total {
                inner,
                written: span,
                takes_number: true,
            },
            span,
        ))
    }

    fn roll20_group(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        let members = self.members(Token::CloseBrace, false)?;
        let bare = self.since(start);
        let Stages {
            landing,
            keeps,
            target,
            shown,
            matches,
        } = self.roll20_modifiers()?;
        if !landing.is_empty()
            || matches.is_some()
            || shown.iter().any(|it| it.step.properties().needs_faces)
        {
            let message = "a group takes only keeps, drops and a target; put other modifiers on the dice inside it";
            return Err(invalid(
                Span {
                    start: bare.end,
                    ..self.since(start)
                },
                message,
            ));
        }
        match members[..] {
            [member] if !keeps.is_empty() || target.is_some() => {
                self.lone_member(member, bare, keeps, target)
            }
            _ => Ok(self.add_group(&members, bare, keeps.into_iter().chain(target).collect())),
        }
    }

    /// The modifiers of a group with one member are for the dice in that.
    fn lone_member(
        &mut self,
        member: NodeId,
        bare: Span,
        keeps: Vec<Modifier>,
        target: Option<Modifier>,
    ) -> Fallible<NodeId> {
        let terms = self.tree.terms_in_arithmetic(member);
        let whole = bare.to(self.since(self.last_end));
        let counts_successes = |&term: &NodeId| {
            matches!(self.tree[term].kind, Kind::Dice { modifiers, .. }
                if self.tree[modifiers].iter().any(|it| matches!(it.step, Step::Score(_))))
        };
        let has_only_scores = terms.iter().all(counts_successes);
        let modifiers: Vec<_> = keeps.iter().copied().chain(target).collect();
        if terms.is_empty() || has_only_scores && keeps.is_empty() {
            return Ok(self.add_group(&[member], bare, modifiers));
        }
        if terms == [self.tree.unwrapped(member)] && !has_only_scores {
            let braces = self.tree.add(Kind::Parentheses(member), bare);
            return Ok(self.add_after(braces, modifiers));
        }
        if let Some(target) = target.filter(|_| terms.len() > 1 || !keeps.is_empty()) {
            let message = "it is not known what this target tests there; to test the total, put the member in `[[…]]`";
            return Err(ambiguous(target.written, message));
        }
        let members = self.tree.add_items(&[member]);
        let ranking = self.tree.add_modifiers(modifiers);
        Ok(self.tree.add(Kind::Group { members, ranking }, whole))
    }
}

/// Where a `comment` calls a macro, as `#bless` does, or an ability, as `%{name}` does.
fn find_macro(comment: &str) -> Option<usize> {
    let mut marks = comment.match_indices(['#', '%']).map(|(at, _)| at);
    marks.find(|&at| {
        let (before, from_mark) = comment.split_at(at);
        let names_macro = from_mark
            .strip_prefix('#')
            .is_some_and(|name| name.starts_with(char::is_alphabetic));
        from_mark.starts_with("%{") || names_macro && !before.ends_with(char::is_alphanumeric)
    })
}
