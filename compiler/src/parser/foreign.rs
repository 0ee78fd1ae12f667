//! Pointers for people who write AnyDice, or the signs of a programming language.
//!
//! They are looked for once the text has failed to parse. So they cost valid text nothing, and cannot change what it means.

use dicevm_vm::{ErrorKind, Fallible, Problem};

use super::Parser;
use crate::lexer;
use crate::syntax::{Infix, Kind, NodeId, SyntaxNode};

/// How the calls of AnyDice's built-ins start. Elsewhere in a text, they would be labels.
const ANYDICE_CALLS: [&str; 8] = [
    "[highest ",
    "[lowest ",
    "[middle ",
    "[explode ",
    "[count ",
    "[absolute ",
    "[maximum of ",
    "[sort ",
];

/// Whether `text` has a statement of AnyDice, and so is a program for that.
///
/// ```
/// assert!(dicevm_compiler::is_anydice("X: d6\noutput X + 1"));
/// assert!(!dicevm_compiler::is_anydice("output: 2d6 # output 3d6"));
/// ```
pub fn is_anydice(text: &str) -> bool {
    // What stands between two backslashes is a comment there.
    let code = text.split('\\').step_by(2);
    let statements = code.flat_map(|code| code.split(['\n', '\r', '{', '}']));
    statements.map(crate::plain_form).any(|statement| {
        let statement = statement.trim();
        let word = lexer::word(statement);
        let after = statement[word.len()..].trim_start();
        match word {
            // In a sheet, `Output per round: 2d6` names a roll.
            "output" => {
                !after.starts_with(['=', ':', '+', '*', ')', ','])
                    && !after.split('"').next().unwrap_or_default().contains(':')
            }
            "function" => after.starts_with(':') && text.contains("result"),
            "set" => after.starts_with('"') && after.contains("\" to "),
            "loop" => after
                .split_whitespace()
                .nth(1)
                .is_some_and(|second| lexer::word(second) == "over"),
            _ => false,
        }
    })
}

impl Parser<'_> {
    /// `problem`, or a better one if the parser stopped at a piece of another language.
    #[cold]
    pub(super) fn point_from_other_languages(&self, problem: Problem) -> Problem {
        if !self.dialect.gives_advice
            || !matches!(problem.kind(), ErrorKind::Syntax | ErrorKind::Unbound)
        {
            return problem;
        }
        let gap = self.plain[self.last_end..].trim_start();
        let is_call =
            !self.labels.is_empty() && ANYDICE_CALLS.iter().any(|call| gap.starts_with(call));
        if is_call || !problem.is_unfinished() && is_anydice(self.plain) {
            return problem.reworded(|_| {
                "this is AnyDice, which is another language; the command `dicevm anydice FILE` runs it, and so does `anydice(text)` in a program".to_owned()
            });
        }
        match self.foreign_sign() {
            Some(message) => Problem::new(problem.kind(), message).at(self.next_span()),
            None => problem,
        }
    }

    /// `d{1..6}`, which parses, but is never valid.
    pub(super) fn refuse_range_of_faces(&self, faces: &[NodeId]) -> Fallible<()> {
        let is_range = |node: &&SyntaxNode| {
            matches!(
                node.kind,
                Kind::Infix {
                    operator: Infix::Range,
                    ..
                }
            )
        };
        let Some(range) = faces.iter().map(|&face| &self.tree[face]).find(is_range) else {
            return Ok(());
        };
        let message = "a range cannot stand for faces: write `d6` for 1 to 6, `d{2, 3, 4}` for a few, or `deal(1, 5..30)` for any range";
        Err(self.syntax(range.span, message))
    }

    /// What to write for the sign that is next.
    fn foreign_sign(&self) -> Option<&'static str> {
        let before = &self.plain[..self.last_end];
        let mut words = before.split(|character| !lexer::is_word_character(character));
        let last_word = words.clone().next_back().unwrap_or_default();
        let follows_operand = before.ends_with(|last| {
            lexer::is_word_character(last) || matches!(last, ')' | '}' | '!' | '"')
        }) && !lexer::KEYWORDS.contains(&last_word);
        Some(match self.rest().as_bytes() {
            [b'&', ..] => "`&` and `&&` are written `and`",
            [b'|', ..] if before.ends_with('|') && !self.spaced() => "`||` is written `or`",
            [b'!', next, ..] if !follows_operand && *next != b'=' => {
                "`!` explodes the dice before it; to negate a test, write `not …`"
            }
            [b'{', ..]
                if follows_operand
                    && words.rfind(|&word| word == "if" || word == "then") == Some("if") =>
            {
                "an `if` has no braces, and always has an `else`: write `if … then … else …`"
            }
            _ => return None,
        })
    }
}
