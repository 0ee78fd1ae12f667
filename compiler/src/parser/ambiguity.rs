//! Text that has two likely readings whatever its values are. Each is refused with both spellings,
//! never guessed at. The checker refuses those that depend on values.

use dicevm_vm::{Fallible, Problem, Span};

use super::Parser;
use super::names::NameMeaning;
use crate::lexer;
use crate::warnings::ambiguous;

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

/// `text` without the digits at its end, and those digits.
fn split_off_digits(text: &str) -> (&str, &str) {
    text.split_at(
        text.trim_end_matches(|last: char| last.is_ascii_digit())
            .len(),
    )
}

/// Whether `text` ends with a sign of multiplying or dividing.
fn ends_with_product_sign(text: &str) -> bool {
    let text = text.trim_ascii_end();
    let is_times = |before: &str| !before.ends_with(char::is_alphabetic);
    text.ends_with(['*', '/']) || text.strip_suffix('x').is_some_and(is_times)
}

impl Parser<'_> {
    /// `if 1d20!=1 then`. The `!=` is next, after dice that began at `start`.
    pub(super) fn not_equal_or_explosion(&self, start: usize) -> Problem {
        let dice = self.text.quote(self.since(start));
        let number = Some(leading_digits(self.rest()[2..].trim_ascii_start()))
            .filter(|digits| (1..20).contains(&digits.len()))
            .unwrap_or("1");
        ambiguous(
            self.next_span(),
            format!(
                "`!=` touching dice is ambiguous here: write `{dice} != {number}` for not equal, or `{dice}!=={number}` to explode on {number}"
            ),
        )
    }

    /// Another tool's modifier, which is next. `dice` is the text and the sides of the term so far,
    /// if its sides are written out.
    pub(super) fn foreign_modifier(&self, dice: Option<(String, i64)>, foreign: &str) -> Problem {
        let span = self
            .text
            .span(self.next.start, self.next.start + foreign.len());
        let number = foreign
            .get(2..)
            .filter(|number| number.len() < 20)
            .unwrap_or_default();
        let cue = if dice.is_some() {
            "write"
        } else {
            "bind the dice, as in"
        };
        let (dice, top) = dice.unwrap_or(("4d6".to_owned(), 6));
        let fix = match &foreign[..2] {
            "mi" => format!("write `min{number}`"),
            "ma" => format!("write `max{number}`"),
            "ph" => format!("write `dh{number}` to drop the highest"),
            "pl" => format!("write `dl{number}` to drop the lowest"),
            "rr" => "write `ro` to reroll once".to_owned(),
            _ => {
                format!(
                    "to add one die for each {number}, {cue} `let p = {dice} in p + (count(p == {number}))d{top}`"
                )
            }
        };
        ambiguous(
            span,
            format!(
                "`{}` is another tool's modifier: {fix}",
                self.text.quote(span)
            ),
        )
    }

    /// `2d6x1,000`, where the comma is next.
    pub(super) fn refuse_thousands_separator(&self) -> Fallible<()> {
        let before = &self.plain[..self.next.start];
        let is_group = |text: &str| {
            text.strip_prefix(',')
                .is_some_and(|after| leading_digits(after).len() == 3)
        };
        if !before.ends_with(|last: char| last.is_ascii_digit()) || !is_group(self.rest()) {
            return Ok(());
        }
        let start = before
            .trim_end_matches(|last: char| last.is_ascii_digit())
            .len();
        let mut end = self.next.start;
        while is_group(&self.plain[end..]) {
            end += ",000".len();
        }
        let span = self.text.span(start, end);
        let typed = crate::plain_form(&self.text.quote(span));
        Err(ambiguous(
            span,
            format!(
                "`{typed}` is ambiguous: write `{}` for one number, or `{}` for a list",
                typed.replace(',', ""),
                typed.replace(',', ", ")
            ),
        ))
    }

    /// `1d6*1,5` and `0,5*8d6`, where the comma is next.
    pub(super) fn refuse_decimal_comma(&self) -> Fallible<()> {
        let (before, whole) = split_off_digits(&self.plain[..self.next.start]);
        let fraction = leading_digits(&self.plain[self.next.end..]);
        let after = &self.plain[self.next.end + fraction.len()..];
        let is_part_of_dice = before.ends_with('d') || lexer::starts_with_die(after);
        let is_factor =
            ends_with_product_sign(before) || after.trim_ascii_start().starts_with(['*', '/', 'x']);
        if whole.is_empty() || fraction.is_empty() || is_part_of_dice || !is_factor {
            return Ok(());
        }
        let span = self.text.span(before.len(), self.next.end + fraction.len());
        let whole = crate::shortened(whole);
        let fraction = crate::shortened(fraction);
        let message = format!(
            "`{whole},{fraction}` is ambiguous: write `{whole}.{fraction}` for a decimal, or `{whole}, {fraction}` for a list"
        );
        Err(ambiguous(span, message))
    }

    /// `8d6*50%+1`, where the `%` is next. A remainder by a negative number, as in `7%-3`, is left alone.
    pub(super) fn refuse_percentage(&self) -> Fallible<()> {
        let (before, number) = split_off_digits(&self.plain[..self.next.start]);
        let after = &self.plain[self.next.end..];
        let sign_follows = after.trim_ascii_start().starts_with(['+', '-']);
        let is_plain_remainder =
            after.starts_with('-') && !after.starts_with("- ") && !ends_with_product_sign(before);
        if number.is_empty() || before.ends_with('d') || !sign_follows || is_plain_remainder {
            return Ok(());
        }
        let number = crate::shortened(number);
        let message = format!(
            "`%` takes a remainder here: write `{number}/100` after a factor for a percentage, or put what follows `%` in parentheses"
        );
        Err(ambiguous(
            self.text.span(before.len(), self.next.end),
            message,
        ))
    }

    /// `2W6`, which began at `start` and has just been read. German players write `W` for `D`.
    pub(super) fn wild_or_german(&self, start: usize, letter: Span) -> Problem {
        let dice = self.text.quote(self.since(start));
        let plain = dice.replacen(['W', 'Ｗ'], "d", 1);
        let wild = dice.replacen(['W', 'Ｗ'], "w", 1);
        ambiguous(
            letter,
            format!(
                "a capital `W` is ambiguous: write `{plain}` for plain dice, or `{wild}` for wild dice"
            ),
        )
    }

    /// `1d8//2`, `1d8 // 2` and `3#1d20`, where the comment's mark is next.
    pub(super) fn refuse_comment_as_operator(&self) -> Fallible<()> {
        let before = &self.plain[..self.next.start];
        let line = self.plain[self.next.end..]
            .lines()
            .next()
            .unwrap_or_default();
        let ends_with_operand = |text: &str| {
            text.ends_with(|last| lexer::is_word_character(last) || ")}]!%".contains(last))
        };
        let touches_operands = ends_with_operand(before)
            && (line.starts_with(|next: char| next.is_ascii_digit())
                || lexer::starts_with_die(line));
        let is_hash = self.rest().starts_with('#');
        let is_spaced_divisor = !is_hash
            && ends_with_operand(before.trim_end_matches([' ', '\t']))
            && self.reads_as_arithmetic(line.split(['#', '[', ';']).next().unwrap_or_default());
        if !touches_operands && !is_spaced_divisor {
            return Ok(());
        }
        let left = self.text.quote(
            self.text
                .span(self.setting.first, before.trim_ascii_end().len()),
        );
        let right = self
            .text
            .quote(self.text.span(self.next.end, self.next.end + line.len()));
        let message = if is_hash {
            format!(
                "`#` starts a comment: write `repeat({left}, {right})` to roll several times, or put a space before a comment"
            )
        } else {
            let right = right.trim();
            format!(
                "`//` starts a comment: write `{left}/{right}` to divide and round down, or `# …` for a comment"
            )
        };
        Err(ambiguous(self.next_span(), message))
    }

    /// Whether `text` is only numbers, dice, parameters and names in scope, with operators between them.
    fn reads_as_arithmetic(&self, text: &str) -> bool {
        let is_operand = |word: &str| {
            let past_count =
                word.trim_start_matches(|first: char| first.is_ascii_digit() || first == '.');
            past_count.is_empty()
                || word.starts_with('@')
                || lexer::starts_with_die(past_count)
                || self.is_value(word)
        };
        let mut operands = text
            .split(['+', '-', '*', '/', '(', ')'])
            .map(str::trim)
            .filter(|operand| !operand.is_empty())
            .peekable();
        operands.peek().is_some()
            && operands.all(|operand| !operand.contains(' ') && is_operand(operand))
    }

    /// Whether the text of a label could be meant as an index, as that of `p[i+1]` or `p[1..2]` could.
    pub(super) fn reads_as_index(&self, label: &str) -> bool {
        let label = crate::plain_form(label).replace("..", "-");
        !label.split(['+', '-']).any(is_dice) && self.reads_as_arithmetic(&label)
    }

    /// Whether a word is the name of a value here.
    fn is_value(&self, word: &str) -> bool {
        self.names()
            .any(|(name, meaning)| name == word && matches!(meaning, NameMeaning::Value(_)))
    }
}

fn is_dice(word: &str) -> bool {
    lexer::starts_with_die(
        word.trim()
            .trim_start_matches(|first: char| first.is_ascii_digit()),
    )
}
