//! The tokens of a program.

use dicevm_vm::{Compare, ErrorKind, Fallible, Problem, Span};

use crate::span_of;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Integer(i64),
    /// Capitals and underscores.
    Variable(String),
    /// Small letters. Keywords and the `d` of dice are words too.
    Word(String),
    /// The bytes between its quotes.
    Text(Span),
    Compare(Compare),
    /// Any other sign. Two dots are `…`.
    Sign(char),
    End,
}

#[derive(Clone, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

/// The plain character for one that a word processor or a full-width keyboard gives.
fn plain(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        '−' | '–' => '-',
        '“' | '”' | '„' => '"',
        '×' => '*',
        '÷' => '/',
        '\u{feff}' | '\u{200b}' => ' ',
        _ => character,
    }
}

pub fn syntax_error(span: Span, message: impl Into<String>) -> Problem {
    Problem::new(ErrorKind::Syntax, message).at(span)
}

/// Every token of `text`, and then [`Token::End`].
pub fn tokens(text: &str) -> Fallible<Vec<Lexeme>> {
    let mut lexer = Lexer { text, at: 0 };
    let mut lexemes = Vec::new();
    let mut last_end = 0;
    loop {
        lexer.take_while(char::is_whitespace);
        let start = lexer.at;
        let Some(first) = lexer.take_one() else {
            let span = span_of(last_end, last_end);
            lexemes.push(Lexeme {
                token: Token::End,
                span,
            });
            return Ok(lexemes);
        };
        if first == '\\' {
            lexer.up_to(
                start,
                |character| plain(character) == '\\',
                "this comment is never closed; add a `\\`",
            )?;
            continue;
        }
        let token = lexer.token(first, start)?;
        last_end = lexer.at;
        lexemes.push(Lexeme {
            token,
            span: span_of(start, last_end),
        });
    }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl Lexer<'_> {
    /// The token whose `first` character has been taken, from `start` on.
    fn token(&mut self, first: char, start: usize) -> Fallible<Token> {
        let mut run_of = |is_part: fn(char) -> bool| {
            self.at = start;
            self.take_while(is_part)
        };
        Ok(match first {
            '0'..='9' => match run_of(|next| next.is_ascii_digit()).parse() {
                Ok(number) => Token::Integer(number),
                Err(_) => return Err(crate::overflow().at(span_of(start, self.at))),
            },
            'A'..='Z' | '_' => {
                Token::Variable(run_of(|next| next.is_ascii_uppercase() || next == '_'))
            }
            'a'..='z' => Token::Word(run_of(|next| next.is_ascii_lowercase())),
            '"' => {
                // Between straight quotes, curly ones are text.
                let is_straight = self.text[start..].starts_with('"');
                let is_closer =
                    |character| character == '"' || !is_straight && plain(character) == '"';
                Token::Text(self.up_to(
                    start,
                    is_closer,
                    "this text is never closed; add a `\"`",
                )?)
            }
            '=' => Token::Compare(Compare::Equal),
            '!' if self.take_if('=') => Token::Compare(Compare::NotEqual),
            '<' if self.take_if('=') => Token::Compare(Compare::AtMost),
            '>' if self.take_if('=') => Token::Compare(Compare::AtLeast),
            '<' => Token::Compare(Compare::Less),
            '>' => Token::Compare(Compare::Greater),
            '≠' => Token::Compare(Compare::NotEqual),
            '≤' => Token::Compare(Compare::AtMost),
            '≥' => Token::Compare(Compare::AtLeast),
            '.' => {
                self.take_while(char::is_whitespace);
                if !self.take_if('.') {
                    let message = "numbers are whole here, and a range has two dots: write `D * 3 / 2` for one and a half times, or `{1..5}`";
                    return Err(syntax_error(
                        span_of(start, start + self.typed_len(start)),
                        message,
                    ));
                }
                Token::Sign('…')
            }
            _ if "+-*/^@#!&|()[]{},:?…".contains(first) => Token::Sign(first),
            _ => {
                let advice = if first == '%' {
                    "; write `d100` for percentile dice, and `A - A / B * B` for a remainder"
                } else {
                    ""
                };
                let message = format!("`{first}` has no meaning in AnyDice{advice}");
                return Err(syntax_error(span_of(start, self.at), message));
            }
        })
    }

    fn typed_len(&self, at: usize) -> usize {
        self.text[at..].chars().next().map_or(0, char::len_utf8)
    }

    fn peek(&self) -> Option<char> {
        self.text[self.at..].chars().next().map(plain)
    }

    fn take_one(&mut self) -> Option<char> {
        let next = self.peek();
        self.at += self.typed_len(self.at);
        next
    }

    fn take_if(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.take_one().is_some()
    }

    fn take_while(&mut self, is_part: fn(char) -> bool) -> String {
        let mut run = String::new();
        while self.peek().is_some_and(is_part) {
            run.extend(self.take_one());
        }
        run
    }

    /// Takes all up to the closer of what opened at `start`, and gives the place of what was between them.
    fn up_to(
        &mut self,
        start: usize,
        is_closer: impl Fn(char) -> bool,
        if_unclosed: &str,
    ) -> Fallible<Span> {
        let inside = self.at;
        let len = self.text[inside..].find(is_closer);
        let end = inside + len.ok_or_else(|| syntax_error(span_of(start, inside), if_unclosed))?;
        self.at = end + self.typed_len(end);
        Ok(span_of(inside, end))
    }
}
