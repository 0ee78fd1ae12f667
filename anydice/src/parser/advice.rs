//! What to say of text that does not parse. The commonest mistakes each get the way to write them.

use dicevm_vm::{Problem, Span};

use super::Parser;
use crate::builtins::example_with;
use crate::lexer::{Lexeme, Token, syntax_error};

const KEYWORDS: [&str; 10] = [
    "output", "named", "function", "result", "if", "else", "loop", "over", "set", "to",
];

impl Parser<'_> {
    /// The error for a token that stands where something else is `wanted`.
    pub(super) fn unexpected(&self, wanted: &str) -> Problem {
        self.common_mistake().unwrap_or_else(|| match self.token() {
            Token::End => syntax_error(
                self.span(),
                format!("the program ends where it needs {wanted}"),
            ),
            _ => syntax_error(
                self.span(),
                format!(
                    "`{}` stands where AnyDice needs {wanted}",
                    self.quote(self.span())
                ),
            ),
        })
    }

    pub(super) fn no_operand(&self) -> Problem {
        if self.is_word("legacy") {
            let message = "`legacy` expressions are not read here; write the roll in today's AnyDice, such as `[highest 3 of 4d6]` for \"4d6h3\"";
            return syntax_error(self.span(), message);
        }
        self.unexpected("a number, a variable or dice")
    }

    /// The error for a token that starts no statement.
    pub(super) fn no_statement(&self, is_in_function: bool) -> Problem {
        let starts_value = self.is_word("d")
            || matches!(
                self.token(),
                Token::Integer(_) | Token::Variable(_) | Token::Sign('(' | '[' | '{')
            );
        let after_last = self
            .next
            .checked_sub(1)
            .map_or(0, |last| self.lexemes[last].span.end as usize);
        let starts_line = self.next == 0
            || is_in_function
            || self.text[after_last..self.span().start as usize].contains(['\n', '\r']);
        if let Some(mistake) = self.common_mistake() {
            mistake
        } else if matches!(self.token(), Token::Variable(_))
            && matches!(self.lexeme(1).token, Token::Compare(_))
        {
            syntax_error(
                self.lexeme(1).span,
                "a variable gets its value with a colon, as in `X: 3d6`",
            )
        } else if starts_value && starts_line {
            let keyword = if is_in_function { "result:" } else { "output" };
            let line = self.text[self.span().start as usize..]
                .lines()
                .next()
                .unwrap_or_default();
            let line = shortened(
                line.split('}')
                    .next()
                    .filter(|_| is_in_function)
                    .unwrap_or(line)
                    .trim_end(),
            );
            syntax_error(
                self.span(),
                format!("a value cannot stand alone; write `{keyword} {line}`"),
            )
        } else if matches!(self.token(), Token::Word(_)) && self.lexeme(1).token == Token::Sign(':')
        {
            let name = self.quote(self.span()).to_uppercase();
            syntax_error(
                self.span(),
                format!("a variable is in capitals: write `{name}`"),
            )
        } else {
            self.unexpected("an operator, or a statement such as `output 3d6`")
        }
    }

    pub(super) fn starts_output(&self) -> bool {
        self.is_word("output") || self.is_word("named")
    }

    /// A mistake that is at the next token or just before it, and that is the same wherever it stands.
    fn common_mistake(&self) -> Option<Problem> {
        let word = self.letters_around_next();
        let small = self.quote(word).to_lowercase();
        if KEYWORDS.contains(&&*small) && small != self.quote(word) {
            return Some(syntax_error(
                word,
                format!("keywords are in small letters: write `{small}`"),
            ));
        }
        if let Some(capital) = self.capital_d() {
            return Some(syntax_error(
                capital,
                "dice have a small `d`, as in `2d6`; a capital is a variable",
            ));
        }
        if let Some(example) = example_with(&small).filter(|_| !self.is_word("of")) {
            return Some(syntax_error(
                word,
                format!(
                    "a function is called in square brackets and small letters, as in `{example}`"
                ),
            ));
        }
        let name = self.variable_with_more()?;
        Some(syntax_error(
            name,
            "a variable has only capitals and `_`, with no digits or small letters",
        ))
    }

    /// A variable and the digits or small letters that touch it, if either is next.
    fn variable_with_more(&self) -> Option<Span> {
        (self.next.saturating_sub(1)..=self.next).find_map(|index| {
            let [variable, more] = self.lexemes.get(index..index + 2)? else {
                return None;
            };
            let is_one_word = matches!(variable.token, Token::Variable(_))
                && matches!(more.token, Token::Integer(_) | Token::Word(_))
                && self.touches_previous(index + 1);
            is_one_word.then_some(Span {
                end: more.span.end,
                ..variable.span
            })
        })
    }

    /// The next token with the letters that touch it. `Output` is a variable and then a word.
    fn letters_around_next(&self) -> Span {
        let is_letters = |index: usize| {
            matches!(
                self.lexemes.get(index),
                Some(Lexeme {
                    token: Token::Word(_) | Token::Variable(_),
                    ..
                })
            )
        };
        let joins_previous = |index: usize| {
            index > 0 && is_letters(index) && is_letters(index - 1) && self.touches_previous(index)
        };
        let first = self.next - usize::from(joins_previous(self.next));
        let last = self.next + usize::from(joins_previous(self.next + 1));
        Span {
            start: self.lexemes[first].span.start,
            end: self.lexemes[last].span.end,
        }
    }

    /// The `D` of `2D6`, if it is next or has just been read as a variable.
    fn capital_d(&self) -> Option<Span> {
        (self.next.saturating_sub(1)..=self.next).find_map(|index| {
            let is_d = matches!(&self.lexemes[index].token, Token::Variable(name) if name == "D");
            let has_sides = is_d
                && matches!(self.lexemes[index + 1].token, Token::Integer(_))
                && self.touches_previous(index + 1);
            has_sides.then_some(self.lexemes[index].span)
        })
    }

    fn touches_previous(&self, index: usize) -> bool {
        self.lexemes[index - 1].span.end == self.lexemes[index].span.start
    }

    fn quote(&self, span: Span) -> String {
        shortened(&self.text[span.range()])
    }
}

/// As much of `text` as a message has room for.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
