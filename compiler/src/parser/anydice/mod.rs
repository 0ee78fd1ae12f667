//! Pointers for people who write AnyDice.
//!
//! They are looked for once the text has failed to parse, and only where the parser stopped. So they
//! cost valid text nothing, and cannot change what it means.

mod translate;

use dicevm_vm::{ErrorKind, Fallible, Problem};

use self::translate::{LONGEST, is_dice, is_number, sum, term};
use super::Parser;
use crate::lexer;
use crate::syntax::{Function, Infix, Kind, NodeId, SyntaxNode};

/// A message about the plain bytes from `start` on, of which there are `len`.
struct Pointer {
    start: usize,
    len: usize,
    message: String,
}

fn point(start: usize, len: usize, message: impl Into<String>) -> Option<Pointer> {
    Some(Pointer {
        start,
        len,
        message: message.into(),
    })
}

impl Parser<'_> {
    /// `problem`, or a better one if the parser stopped at a piece of AnyDice.
    #[cold]
    pub(super) fn point_from_anydice(&self, problem: Problem) -> Problem {
        if !self.dialect.gives_advice
            || !matches!(problem.kind(), ErrorKind::Syntax | ErrorKind::Unbound)
        {
            return problem;
        }
        match self
            .anydice_statement()
            .or_else(|| self.anydice_call())
            .or_else(|| self.anydice_sign())
        {
            Some(Pointer {
                start,
                len,
                message,
            }) => Problem::new(problem.kind(), message).at(self.text.span(start, start + len)),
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

    /// A statement, whose first word is next or has just been read.
    fn anydice_statement(&self) -> Option<Pointer> {
        let last = self.last_end - last_word(&self.plain[..self.last_end]).len();
        [self.next.start, last].into_iter().find_map(|start| {
            let before = &self.plain[..start];
            let word = lexer::word(&self.plain[start..]);
            let after = self.plain[start + word.len()..]
                .lines()
                .next()
                .unwrap_or_default()
                .trim();
            // A line in parentheses may be a field or an arm.
            let stands_alone = before
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.trim().is_empty())
                && before.matches('(').count() <= before.matches(')').count();
            if start != self.next.start && !stands_alone && word != "loop" {
                return None;
            }
            point(start, word.len(), statement(word, after, stands_alone)?)
        })
    }

    /// A call, which has been read as a label with nothing before it to name.
    fn anydice_call(&self) -> Option<Pointer> {
        let gap = self.plain[self.last_end..self.next.start].trim_start();
        if self.labels.is_empty() || !gap.starts_with('[') {
            return None;
        }
        let start = self.next.start - gap.len();
        let call = bracketed(&self.plain[start..])?;
        let dice = self.plain[..start]
            .trim_end_matches(lexer::is_word_character)
            .len();
        if let Some(ours) = term(&self.plain[dice..start + call.len()]) {
            return point(dice, start + call.len() - dice, translated(&ours, call));
        }
        let words: Vec<_> = call[1..call.len() - 1].split_whitespace().collect();
        let example = match words.as_slice() {
            ["highest", "of", ..] => "max(1d6, 1d8)",
            ["lowest", "of", ..] => "min(1d6, 1d8)",
            ["highest", _, "of", ..] => "4d6kh3",
            ["lowest", _, "of", ..] => "4d6kl3",
            ["middle", _, "of", ..] => "3d20m1",
            ["explode", _, ..] => "1d6!",
            ["count", ..] if words.contains(&"in") => "count(4d6 >= 5)",
            ["absolute", _, ..] => "abs(1d6 - 1d6)",
            ["sort", _, ..] => "4d6sd",
            [_, .., "contains", _] => "count(4d6 == 6) > 0",
            ["maximum", "of", ..] => {
                return point(
                    start,
                    call.len(),
                    "there is no `[maximum of …]` here; `--range` shows the highest total that a roll can have",
                );
            }
            _ => return None,
        };
        point(
            start,
            call.len(),
            format!(
                "square brackets hold a label here, not a call; this one is written as in `{example}`"
            ),
        )
    }

    fn anydice_sign(&self) -> Option<Pointer> {
        let start = self.next.start;
        let rest = self.rest();
        let before = &self.plain[..self.last_end];
        let follows_operand = before.ends_with(|last| {
            lexer::is_word_character(last) || matches!(last, ')' | '}' | '!' | '"')
        }) && !lexer::KEYWORDS.contains(&last_word(before));
        match rest.as_bytes() {
            [b'&', b'&', ..] => point(start, 2, "`&&` is written `and`"),
            [b'&', ..] => point(start, 1, "`&` is written `and`"),
            [b'|', ..] if before.ends_with('|') && !self.spaced() => {
                point(start - 1, 2, "`||` is written `or`")
            }
            [b'!', next, ..] if !follows_operand && *next != b'=' => point(
                start,
                1,
                "`!` explodes the dice before it; to negate a test, write `not …`",
            ),
            [b'\\', ..] => {
                let len = rest[1..].find('\\').map_or(1, |end| end + 2);
                point(
                    start,
                    len,
                    "a comment runs to the end of its line here: write `# …`",
                )
            }
            [b'@', ..] if before.ends_with(|last: char| last.is_ascii_digit() || last == '}') => {
                self.anydice_position()
            }
            [b'{', ..] if follows_operand && is_in_condition(before) => point(
                start,
                1,
                "an `if` has no braces, and always has an `else`: write `if … then … else …`",
            ),
            [b':', ..]
                if before.rfind("d{") > before.rfind('}')
                    && before.rfind("d{") > before.rfind('(') =>
            {
                point(
                    start,
                    1,
                    "a face is listed as many times as it comes up, as in `d{0, 0, 0, 1}`",
                )
            }
            _ => None,
        }
    }

    /// `1@4d6`, whose `@` is next. `2@mod` only lacks an operator.
    fn anydice_position(&self) -> Option<Pointer> {
        let before = &self.plain[..self.last_end];
        let after = self.rest()[1..].trim_start();
        let rank = last_word(before);
        let pool = lexer::word(after);
        let is_parameter = self.parameters.iter().any(|(name, _)| name == pool);
        let is_name = !is_parameter && words(before).any(|word| word == pool);
        if !is_name && !is_dice(pool) && !after.starts_with(['(', '{', '[']) {
            return None;
        }
        if is_number(rank) && (1..LONGEST).contains(&pool.len()) {
            let start = before.len() - rank.len();
            let end = self.plain.len() - after.len() + pool.len();
            return point(
                start,
                end - start,
                format!(
                    "`@` starts a parameter here; for the die of a rank, write `nth({pool}, {rank})`"
                ),
            );
        }
        point(
            self.next.start,
            1,
            "`@` starts a parameter here; dice are picked by rank as in `nth(4d6, 2)` and `4d6kh3`",
        )
    }
}

/// What to say of a `word` and what comes `after` it on its line, if they are a statement.
fn statement(word: &str, after: &str, stands_alone: bool) -> Option<String> {
    let is_loop_over = || {
        after
            .split_whitespace()
            .nth(1)
            .is_some_and(|second| lexer::word(second) == "over")
    };
    Some(match word {
        "output" if !after.starts_with(['=', ':']) => {
            let (expression, name) = after.split_once(" named").map_or((after, None), |(left, right)| (left, Some(right)));
            let nor_named = if name.is_some() { " or `named`" } else { "" };
            let advice = sum(expression).map_or("as in `3d6 + 2`".to_owned(), |ours| format!("so write `{ours}`"));
            format!("there is no `output`{nor_named} here; `dist` gives the odds of an expression alone, {advice}")
        }
        "named" if after.starts_with('"') => "there is no `named` here; `dist` and `sim` take a name and a colon before the roll".to_owned(),
        "function" if after.starts_with(':') => "a function is written `def bonus(n) = 1d6 + n`, and called by its name".to_owned(),
        "result" if after.starts_with(':') && stands_alone => {
            "there is no `result:` here; a definition is one expression, as in `def hit(n) = if n > 9 then 1d8 else 0`".to_owned()
        }
        "loop" if is_loop_over() => {
            "there is no `loop … over` here; `-p n=1..6` gives `dist` a row for each `@n`, and a sum is written `for n in 1..6 give (n)d6`".to_owned()
        }
        "set" if after.starts_with('"') => {
            "there are no settings here: explosions have no depth, and ranks count from the highest".to_owned()
        }
        _ if stands_alone && word.starts_with(char::is_alphabetic) && after.starts_with(':') => {
            let is_free = word.len() <= LONGEST && !lexer::starts_with_die(word) && lexer::keyword(word).is_none() && Function::named(word).is_none();
            let name = if is_free { word } else { "x" };
            let value = sum(&after[1..]).unwrap_or("…".to_owned());
            format!("`:` does not assign here; write `def {name} = {value}` to roll it at each use, or `let {name} = {value} in …` to roll it once")
        }
        _ => return None,
    })
}

fn translated(ours: &str, call: &str) -> String {
    let caveat = if call.starts_with("[explode") {
        ", which has no limit of depth"
    } else {
        ""
    };
    format!("square brackets hold a label here, not a call: write `{ours}`{caveat}")
}

/// The `[` that `text` starts with, through its `]`.
fn bracketed(text: &str) -> Option<&str> {
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        depth == 0
    })?;
    Some(&text[..=end])
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(lexer::is_word_character).len()..]
}

/// Whether the last `if` of `text` has yet to get its `then`.
fn is_in_condition(text: &str) -> bool {
    words(text).rfind(|&word| word == "if" || word == "then") == Some("if")
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character| !lexer::is_word_character(character))
        .filter(|word| !word.is_empty())
}
