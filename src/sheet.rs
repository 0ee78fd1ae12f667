//! Sheets: definitions, comments and named rolls in one text, each over as many lines as it needs.

use std::ops::Range;

use crate::{Compiler, Dialect, Error, ErrorKind, Program, plain_form};

/// The signs of arithmetic that may stand between two operands, in their plain form.
const OPERATORS: [char; 4] = ['+', '-', '*', '/'];

/// A text of definitions and rolls, taken apart.
///
/// ```
/// use dicevm::{Compiler, Sheet};
///
/// let sheet = Sheet::read("def blade = 2d6\n# Builds\nSword (2h): blade\n  + 3\n1d12", &Compiler::new());
/// let rolls: Vec<_> = sheet.rolls.iter().map(|roll| (roll.name.as_deref(), roll.text.as_str())).collect();
/// assert_eq!(rolls, [(Some("Sword (2h)"), "blade\n  + 3"), (None, "1d12")]);
/// assert!(sheet.add_definitions("builds", Compiler::new())?.compile("blade").is_ok());
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sheet {
    /// The text with blanks for all but its definitions, so that an error in them has its true line and column.
    pub definitions: String,
    /// The rolls, in order.
    pub rolls: Vec<SheetRoll>,
}

/// One roll of a [`Sheet`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SheetRoll {
    /// What stands before its colon.
    pub name: Option<String>,
    /// The expression.
    pub text: String,
    /// The byte of the sheet at which the expression starts.
    pub start: usize,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// Why it must not be rolled, though it may compile.
    pub fault: Option<&'static str>,
}

impl Sheet {
    /// Reads a sheet. The `compiler` gives its dialect, and any definitions and parameters that it may use.
    /// It stops after 10,000 rolls, which is far more than a report takes.
    pub fn read(text: &str, compiler: &Compiler) -> Self {
        const MAX_ROLLS: usize = 10_000;
        let lines = lines(text);
        let is_definition = definition_lines(text, &lines, compiler.dialect);
        let mut sheet = Self {
            definitions: String::new(),
            rolls: Vec::new(),
        };
        let mut copied = 0;
        for (line, _) in lines
            .iter()
            .zip(&is_definition)
            .filter(|(_, is_definition)| **is_definition)
        {
            sheet.definitions += &blanked(&text[copied..line.start]);
            sheet.definitions += &text[line.clone()];
            copied = line.end;
        }
        let compiler = sheet
            .add_definitions("", compiler.clone())
            .unwrap_or_else(|_| compiler.clone());
        let compile = |text: &str| with_any_values(&compiler, Self::split_name(text, &compiler).1);

        // The first byte of the last roll with its name, its text so far, and what that compiled to.
        let mut open: Option<(usize, String, Result<Program, Error>)> = None;
        for (index, line) in lines.iter().enumerate() {
            let own = &text[line.clone()];
            if is_comment(own) {
                continue;
            }
            if is_definition[index]
                || plain_form(own).trim().is_empty()
                || sheet.rolls.len() > MAX_ROLLS
            {
                open = None;
                continue;
            }
            let mut start = line.start;
            let mut whole = own.to_owned();
            if let Some((first, held, program)) = &open {
                // Comment lines become blanks, so that each byte keeps its offset.
                let between = text[first + held.len()..line.start].bytes().map(|it| {
                    if b"\r\n".contains(&it) {
                        char::from(it)
                    } else {
                        ' '
                    }
                });
                let joined = format!("{held}{}{own}", String::from_iter(between));
                let has_name =
                    !starts_with_space(own) && Self::split_name(own, &compiler).0.is_some();
                match if has_name {
                    Ok(None)
                } else {
                    Self::continuation(program, own, &joined, compile)
                } {
                    Ok(Some(_)) => (start, whole) = (*first, joined),
                    Ok(None) => {}
                    Err(fault) => {
                        // The roll before it would lack its last part, so the fault stands in its place.
                        sheet.rolls.pop();
                        sheet.rolls.push(SheetRoll {
                            name: None,
                            text: whole,
                            start,
                            line: index + 1,
                            fault: Some(fault),
                        });
                        open = None;
                        continue;
                    }
                }
            }
            if start < line.start {
                sheet.rolls.pop();
            }
            let (name, expression) = Self::split_name(&whole, &compiler);
            let expression_start = start + whole.len() - expression.len();
            let line = lines.partition_point(|line| line.start <= expression_start);
            let name = name.map(str::to_owned);
            let text = expression.trim_end().to_owned();
            sheet.rolls.push(SheetRoll {
                name,
                text,
                start: expression_start,
                line,
                fault: None,
            });
            let program = with_any_values(&compiler, expression);
            open = Some((start, whole, program));
        }
        sheet
    }

    /// The `compiler` with the sheet's definitions, which messages are to call `name`.
    pub fn add_definitions(&self, name: &str, compiler: Compiler) -> Result<Compiler, Error> {
        if self.definitions.is_empty() {
            Ok(compiler)
        } else {
            compiler.rules_from(name, &self.definitions)
        }
    }

    /// The name in `NAME: EXPR`, if there is one, and the expression, which is all the rest of `text`.
    /// Any text before a colon is a name, unless `text` is a roll as it stands.
    pub fn split_name<'a>(text: &'a str, compiler: &Compiler) -> (Option<&'a str>, &'a str) {
        let mut signs = Signs::new(text, false);
        let Some((colon, _)) = signs.find(|(_, sign)| *sign == ':') else {
            return (None, text);
        };
        let name = text[..colon.start].trim();
        let rest = text[colon.end..].trim_start();
        let is_a_roll = |text| {
            let program = with_any_values(compiler, text);
            Self::is_whole(&program) && !has_error(&program, ErrorKind::Invalid)
        };
        // `Build #2: 2d6` has a name, but `1d0 # to hit: high` has a comment.
        let may_be_in_comment = ["#", "//", "/*"]
            .iter()
            .any(|sign| plain_form(name).contains(sign));
        // `Hit?: 1d20 > 9` has a name, but `1d20 > 9 ? 5 : 0` is another language's `if`.
        let is_a_choice = name.trim_end_matches(['?', '？']).contains(['?', '？']);
        let is_no_name = name.is_empty() || name.contains(['\n', '\r']) || is_a_choice;
        if is_no_name
            || is_a_roll(text)
            || may_be_in_comment
                && !rest.is_empty()
                && !Self::is_whole(&with_any_values(compiler, rest))
        {
            return (None, text);
        }
        (Some(name), rest)
    }

    /// Whether a `line` goes on with the expression before it, which compiled to `held`. If so, this is what the
    /// two compile to when `joined`. It is an error if the line would be lost.
    #[doc(hidden)]
    pub fn continuation(
        held: &Result<Program, Error>,
        line: &str,
        joined: &str,
        compile: impl Fn(&str) -> Result<Program, Error>,
    ) -> Result<Option<Result<Program, Error>>, &'static str> {
        let is_whole_alone = || Self::is_whole(&compile(line));
        let is_indented = starts_with_space(line);
        // Text that is past a limit would only grow, and be compiled again for each line.
        if has_error(held, ErrorKind::Limit) {
            return Ok(
                (is_indented && (Self::starts_with_operator(line) || !is_whole_alone()))
                    .then(|| held.clone()),
            );
        }
        if !is_indented && is_whole_alone() {
            return Ok(None);
        }
        let program = compile(joined);
        let is_unfinished =
            |program: &Result<Program, Error>| program.as_ref().is_err_and(Error::is_unfinished);
        let is_lost = Self::is_lost_in_comment(line, &program);
        let continues = if is_indented && has_error(held, ErrorKind::Syntax) || is_unfinished(held)
        {
            true
        } else if is_indented && Self::starts_with_operator(line) {
            if is_lost {
                return Err(
                    "this would be lost in the comment of the line before; put the comment last",
                );
            }
            // A series may have a name such as `+1 sword`, which does not parse when it is joined.
            !(has_error(&program, ErrorKind::Syntax) && is_whole_alone())
        } else if indent_of(line) > indent_of(joined) && !is_lost && !is_whole_alone() {
            // Even if the line has a mistake, or the roll before it would give figures without its last part.
            true
        } else if Self::is_whole(held) {
            // As `give` goes on with a `loop`, which is whole without it.
            (Self::is_whole(&program) || is_unfinished(&program)) && !is_lost && !is_whole_alone()
        } else {
            is_indented && (Self::is_whole(&program) || !is_whole_alone())
        };
        Ok(continues.then_some(program))
    }

    /// Whether this came of a whole expression, though it may have other faults.
    #[doc(hidden)]
    pub fn is_whole(program: &Result<Program, Error>) -> bool {
        !program
            .as_ref()
            .is_err_and(|error| matches!(error.kind(), ErrorKind::Syntax | ErrorKind::Unbound))
    }

    /// Whether `text` starts with an operator, as `+5` does. After other text, it goes on with that text.
    #[doc(hidden)]
    pub fn starts_with_operator(text: &str) -> bool {
        plain_form(text).trim_start().starts_with(OPERATORS) && !is_comment(text)
    }

    /// Whether all of `ending`, the last part of a program's text, was taken for a comment.
    #[doc(hidden)]
    pub fn is_lost_in_comment(ending: &str, program: &Result<Program, Error>) -> bool {
        let comment = program.as_ref().ok().and_then(Program::comment);
        comment.is_some_and(|comment| comment.ends_with(ending.trim()))
    }
}

/// Compiles a roll with a stand-in for each parameter that has no value yet, since a sweep or a control may give it one.
fn with_any_values(compiler: &Compiler, text: &str) -> Result<Program, Error> {
    let program = compiler.compile(text);
    if !has_error(&program, ErrorKind::Unbound) {
        return program;
    }
    compiler
        .open_parameters(text)?
        .iter()
        .fold(compiler.clone(), |compiler, it| compiler.param(&it.name, 1))
        .compile(text)
}

fn has_error(program: &Result<Program, Error>, kind: ErrorKind) -> bool {
    program.as_ref().is_err_and(|error| error.kind() == kind)
}

/// Whether a line has only a comment.
#[doc(hidden)]
pub fn is_comment(line: &str) -> bool {
    let plain = plain_form(line);
    ["#", "//"]
        .iter()
        .any(|sign| plain.trim_start().starts_with(sign))
}

fn starts_with_space(line: &str) -> bool {
    plain_form(line).starts_with(char::is_whitespace)
}

fn indent_of(text: &str) -> usize {
    text.chars().take_while(|sign| sign.is_whitespace()).count()
}

/// The bytes of each line, without its LF, CR or CRLF.
fn lines(text: &str) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for (at, line_break) in text.match_indices(['\r', '\n']) {
        if line_break == "\r" || !text[..at].ends_with('\r') {
            lines.push(start..at);
        }
        start = at + 1;
    }
    lines.push(start..text.len());
    lines
}

/// The line breaks of `text`, with a space for each other unit of UTF-16, which is what editors count.
fn blanked(text: &str) -> String {
    text.encode_utf16()
        .map(|unit| {
            if [10, 13].contains(&unit) {
                char::from(unit as u8)
            } else {
                ' '
            }
        })
        .collect()
}

/// Whether each line is part of a definition. One starts with `def`, and goes on while lines are indented, brackets
/// are open, or a line starts with a word that cannot start a roll. With a roll after a `;`, it is a roll.
fn definition_lines(text: &str, lines: &[Range<usize>], dialect: Dialect) -> Vec<bool> {
    const CONTINUING_WORDS: [&str; 11] = [
        "then", "else", "in", "while", "do", "give", "given", "forever", "where", "and", "or",
    ];
    let first_word = |text: &str| {
        plain_form(text)
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let mut is_definition = vec![false; lines.len()];
    let mut next = 0;
    while let Some(first) = (next..lines.len())
        .find(|&it| dialect == Dialect::Standard && first_word(&text[lines[it].clone()]) == "def")
    {
        let mut depth = 0;
        let mut has_roll = false;
        let mut follows_semicolon = false;
        next = first;
        for (index, line) in lines.iter().enumerate().skip(first) {
            let line = &text[line.clone()];
            if is_comment(line) || line.trim().is_empty() {
                continue;
            }
            let goes_on = depth > 0
                || starts_with_space(line) && !follows_semicolon
                || CONTINUING_WORDS.contains(&&*first_word(line));
            if index > first && !goes_on {
                break;
            }
            let mut signs = Signs {
                depth,
                ..Signs::new(line, true)
            };
            for (bytes, sign) in signs.by_ref().filter(|(_, sign)| !sign.is_whitespace()) {
                has_roll |= follows_semicolon && first_word(&line[bytes.start..]) != "def";
                follows_semicolon = sign == ';';
            }
            depth = signs.depth;
            next = index + 1;
        }
        is_definition[first..next].fill(!has_roll);
    }
    is_definition
}

/// The bytes and the plain form of each character of a text that is outside brackets, words and labels.
struct Signs<'a> {
    text: &'a str,
    at: usize,
    /// How many brackets are open.
    depth: usize,
    stops_at_comment: bool,
}

impl<'a> Signs<'a> {
    fn new(text: &'a str, stops_at_comment: bool) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            stops_at_comment,
        }
    }
}

impl Iterator for Signs<'_> {
    type Item = (Range<usize>, char);

    fn next(&mut self) -> Option<Self::Item> {
        // What ends the label or word that is open. Brackets within one are only text.
        let mut closer = None;
        loop {
            let bytes = self.at..self.at + self.text[self.at..].chars().next()?.len_utf8();
            self.at = bytes.end;
            let sign = plain_form(&self.text[bytes.clone()])
                .chars()
                .next()
                .unwrap_or(' ');
            let is_outside = closer.is_none() && self.depth == 0;
            match (closer, sign) {
                (Some(awaited), _) if sign == awaited => closer = None,
                (Some(_), _) => {}
                (None, '#') if self.stops_at_comment => return None,
                (None, '/') if self.stops_at_comment && self.text[self.at..].starts_with('/') => {
                    return None;
                }
                (None, '[') => closer = Some(']'),
                (None, '"') => closer = Some('"'),
                (None, '(' | '{') => self.depth += 1,
                (None, ')' | '}') => self.depth = self.depth.saturating_sub(1),
                (None, _) => {}
            }
            if is_outside && closer.is_none() {
                return Some((bytes, sign));
            }
        }
    }
}
