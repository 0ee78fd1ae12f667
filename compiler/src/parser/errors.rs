//! What to say about text that does not parse.

use dicevm_vm::{ErrorKind, Problem, Span};

use super::Parser;
use super::passage::TextOrigin;
use crate::lexer::{self, Token};
use crate::syntax::{Function, Kind, NodeId};

impl Parser<'_> {
    /// The next token, or the whole word that it starts.
    fn next_word(&self) -> Span {
        let len = lexer::word(self.rest())
            .len()
            .max(self.next.end - self.next.start);
        self.text.span(self.next.start, self.next.start + len)
    }

    /// The next word, with its arguments if it is a call.
    fn next_word_or_call(&self) -> Span {
        let rest = self.rest();
        let word = lexer::word(self.rest());
        if !rest[word.len()..].starts_with('(') {
            return self.next_word();
        }
        let mut depth = 0;
        let closer = rest.find(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ')' && depth == 0
        });
        closer.map_or(self.next_word(), |closer| {
            self.text
                .span(self.next.start, self.next.start + closer + 1)
        })
    }

    /// The error for text that stands where an operator or the end should.
    #[cold]
    pub(super) fn leftover(&self) -> Problem {
        let rest = self.rest();
        let span = self.next_word();
        let found = self.text.quote(span);
        let before = self.text.quote(self.since(self.setting.first));
        let last_word = self.plain[..self.last_end]
            .rsplit(|character| !lexer::is_word_character(character))
            .next()
            .unwrap_or_default();
        let is_name = self.last_name_end == Some(self.last_end);
        let message = match self.next.token {
            Token::Close | Token::CloseBrace => format!("this `{found}` closes nothing"),
            _ if !self.dialect.gives_advice => {
                format!(
                    "`{found}` cannot stand here in the {} dialect",
                    self.dialect.name
                )
            }
            Token::Semicolon => {
                "`;` only ends a definition; a list is written `1d6, 1d8`".to_owned()
            }
            Token::Letter | Token::Number | Token::Quote
                if self.context.has_commas && starts_with_field_or_arm(rest) =>
            {
                format!("a `,` is missing before `{found}`")
            }
            Token::Other
                if self.spaced()
                    && rest
                        .strip_prefix('.')
                        .is_some_and(|name| name.starts_with(char::is_alphabetic)) =>
            {
                "the `.` of a field touches its record, with no space before it".to_owned()
            }
            Token::ReversedCompare => format!("`{found}` is written `{}=`", &rest[1..2]),
            Token::Other if rest.starts_with('^') => format!(
                "`^` keeps the highest dice of a pool; a power is written `{before}**{}`",
                lexer::word(rest[1..].trim_ascii_start())
            ),
            Token::Letter if lexer::joining_word(rest) == Some("def") => {
                "definitions come first, before the expression".to_owned()
            }
            Token::Letter if lexer::joining_word(rest) == Some("of") => "`of` makes copies, as in `(3 of 1, 2 of 5)`; put any earlier `of` or `given` in parentheses".to_owned(),
Token::Letter if let Some(advice) = advice_for_word(lexer::word(rest)).filter(|_| self.spaced()) => format!("`{found}` is not dice notation; {advice}"),
Token::Letter if lexer::joining_word(rest).is_some() => format!(
                "`{found}` cannot stand here; it belongs in `for … in … where … give …` or `loop … while … do … give …`"
            ),
            _ if is_name && lexer::suffix(rest).is_some() && lexer::keyword(rest).is_none() => {
                format!("a name takes modifiers only in parentheses: write `({last_word}){found}`")
            }
            Token::Other if rest.starts_with('!') => {
                "`!` explodes dice, but what stands before it is not dice".to_owned()
            }
            Token::Letter if lexer::starts_with_die(rest) && self.spaced() => {
                let dropped = lexer::word(rest)
                    .strip_prefix('d')
                    .and_then(|amount| amount.parse().ok());
                let with_drop = dropped.and_then(|dropped| self.with_drop_after_last_dice(dropped));
                let other = with_drop
                    .map(|text| format!(", or `{text}` to drop dice"))
                    .unwrap_or_default();
                format!(
                    "an operator is missing before `{found}`: write `{before} + {found}` to add it{other}"
                )
            }
            Token::Letter if lexer::starts_with_die(rest) => {
                format!(
                    "`{found}` cannot follow here; a rolled number of dice goes in parentheses, as in `(1d4)d6`"
                )
            }
            Token::Number
            | Token::Decimal
            | Token::At
            | Token::Open
            | Token::OpenBrace
            | Token::Quote => {
                format!("an operator such as `+` or `*` is missing before `{found}`")
            }
            Token::Letter if lexer::keyword(rest).is_some() => {
                format!(
                    "`{found}` cannot stand here; it belongs in `if … then … else …`, `let … = … in …` or `not …`"
                )
            }
            Token::Letter if self.spaced() => format!(
                "`{found}` is not dice notation; write `[{found}]` for a label or `# {found}` for a comment, and leave out the space before a modifier"
            ),
            Token::Letter => format!(
                "`{found}` is not a modifier that can stand here; write `[{found}]` for a label"
            ),
            _ => stray(&found),
        };
        self.syntax(span, message)
    }

    /// The text so far, with a drop put after its last dice, unless that would plainly drop them all.
    fn with_drop_after_last_dice(&self, dropped: i64) -> Option<String> {
        let so_far = self.since(self.setting.first);
        let nodes = (0..self.tree.size() as NodeId)
            .rev()
            .map(|id| self.tree[id]);
        let mut terms = nodes.filter(|node| matches!(node.kind, Kind::Dice { .. }));
        let term = terms.find(|term| (so_far.start..=so_far.end).contains(&term.span.end))?;
        let Kind::Dice {
            count: Some(count), ..
        } = term.kind
        else {
            return None;
        };
        if matches!(self.tree[count].kind, Kind::Number(count) if count <= dropped) {
            return None;
        }
        let end = term.span.end;
        let before = self.text.quote(Span { end, ..so_far });
        let after = self.text.quote(Span {
            start: end,
            ..so_far
        });
        Some(format!("{before}d{dropped}{after}"))
    }

    /// The error for text after a definition's body, which is next.
    #[cold]
    pub(super) fn unended_definition(&self) -> Problem {
        let starts_line = self.plain[self.last_end..self.next.start].contains('\n');
        let starts_name = self.spaced() && self.is_bound(lexer::word(self.rest()));
        if !starts_line && !starts_name {
            return self.leftover();
        }
        self.syntax(
            self.next_word(),
            "the definition before this has not ended; put a `;` after it",
        )
    }

    /// The error for a `keyword` that is not next, in the `form` that began at `opener`.
    #[cold]
    pub(super) fn missing_keyword(&self, keyword: &str, opener: Span, form: &str) -> Problem {
        let ends_operand = matches!(
            self.next.token,
            Token::End
                | Token::Close
                | Token::CloseBrace
                | Token::Comma
                | Token::Bar
                | Token::Semicolon
        );
        // No operator can follow the name of a `for`.
        let follows_name = keyword == "in" && form.starts_with("for");
        if ends_operand
            || follows_name
            || lexer::keyword(self.rest())
                .or(lexer::joining_word(self.rest()))
                .is_some()
        {
            return self.cut_short(opener, format!("`{keyword}` is missing: write `{form}`"));
        }
        self.leftover()
    }

    /// The error for a missing operand, where the next token cannot start one.
    #[cold]
    pub(super) fn missing_operand(&self) -> Problem {
        let found = self.text.quote(self.next_word());
        match self.next.token {
            Token::End => self.cut_short(
                self.text.span(self.last_end, self.last_end),
                "the expression ends where a number or dice should follow",
            ),
            Token::Other
                if self.dialect.gives_advice && self.rest().starts_with(['\'', '‘', '’']) =>
            {
                self.syntax(
                    self.next_span(),
                    "a word goes in double quotes, as in `\"hit\"`",
                )
            }
            Token::Colon
                if self.context.ends_at_range && self.plain[..self.last_end].ends_with('+') =>
            {
                self.syntax(
                    self.next_span(),
                    "an arm for a total or more ends with two dots, as in `10..:`",
                )
            }
            Token::Other | Token::Colon | Token::Semicolon => {
                self.syntax(self.next_word(), stray(&found))
            }
            Token::Star
                if self.dialect.gives_advice && self.plain[..self.next.start].ends_with('/') =>
            {
                self.syntax(
                    self.next_span(),
                    "`/* … */` is not a comment here; use `# …` or `[…]`",
                )
            }
            Token::Compare(_)
                if self.dialect.gives_advice && self.plain[..self.next.start].ends_with('-') =>
            {
                let test = format!("{found}{}", lexer::word(&self.plain[self.next.end..]));
                let message = format!(
                    "a number or dice should stand before `{found}`; to subtract failures, write `f{test}` for `-{test}`"
                );
                self.syntax(self.next_span(), message)
            }
            _ => self.syntax(
                self.next_word(),
                format!("a number or dice should stand before `{found}`"),
            ),
        }
    }

    /// The error for a bracket whose `closer` is not next.
    #[cold]
    pub(super) fn unclosed(&self, opener: Span, closer: Token) -> Problem {
        let closer = if closer == Token::Close { ')' } else { '}' };
        match self.next.token {
            Token::End | Token::Close | Token::CloseBrace | Token::Semicolon => self.cut_short(
                opener,
                format!(
                    "this `{}` is never closed; add a `{closer}`",
                    self.text.quote(opener)
                ),
            ),
            _ => self.leftover(),
        }
    }

    /// The error for a comparison, `written` after dice that began at `start`, with no number.
    #[cold]
    pub(super) fn point_without_number(&self, start: usize, written: Span) -> Problem {
        let dice = self.text.quote(Span {
            end: written.start,
            ..self.since(start)
        });
        let compare = self.text.quote(written);
        if self.next.token != Token::Letter {
            return self.syntax(
                written,
                format!("`{compare}` needs a number after it, as in `{dice}{compare}3`"),
            );
        }
        let word = self.text.quote(self.next_word_or_call());
        let total = if dice.starts_with('{') {
            format!("sum({dice})")
        } else {
            dice.clone()
        };
        self.syntax(written, format!("`{compare}` touching dice needs a number or parentheses: write `{dice}{compare}({word})` to test each die, or `{total} {compare} {word}` to compare the total"))
    }

    /// The error for the `word` that is next, where an operand should be.
    #[cold]
    pub(super) fn unknown_word(&self, word: &str) -> Problem {
        if lexer::keyword(word).is_some() {
            return self.missing_operand();
        }
        let span = self.next_word();
        let found = self.text.quote(self.next_word());
        if let Some(problem) = self.minus_as_drop(word) {
            return problem;
        }
        let message = if word == "pow" {
            "there is no function `pow`; a power is written `a**b`".to_owned()
        } else if self.being_defined == Some(word) {
            format!("`{found}` cannot use itself; to go on until something happens, write a `loop`")
        } else if word == "rounds" {
            "`rounds` has a value only in the `while`, `do` and `give` of a `loop`, and not in one that goes on `forever`".to_owned()
        } else if let Some(advice) = advice_for_word(word) {
            format!("`{found}` is not dice notation; {advice}")
        } else if self.follows_comma_in_let(word) {
            format!("each name needs a `let` of its own: write `let … = … in let {found} = … in …`")
        } else if matches!(self.setting.origin, TextOrigin::Parameter(_))
            && self.rules.definitions.find(word, usize::MAX).is_some()
        {
            format!(
                "the value of a parameter is a number or dice, so it cannot use the definition `{found}`; write `{found}` in the expression, and give its arguments as parameters"
            )
        } else if self.being_defined.is_some() && is_defined_in(self.rest(), word) {
            format!("`{found}` is defined further on; a definition sees only those before it")
        } else if self.context.has_commas && is_earlier_field(&self.plain[..self.next.start], word)
        {
            format!(
                "fields do not see each other; to use `{found}` in several, write `let {found} = … in …` before the record"
            )
        } else if self.rest()[word.len()..].starts_with('(') {
            format!(
                "there is no function or definition `{found}`; the functions are {}",
                Function::ALL.map(Function::name).join(", ")
            )
        } else if self.parameters.iter().any(|(name, _)| name == word)
            || self.text_parameters.iter().any(|(name, _)| name == word)
        {
            format!("`{found}` is a parameter, so it is written `@{found}`")
        } else if let Some(at) = word
            .rfind('d')
            .filter(|&at| lexer::starts_with_die(&word[at..]) && self.is_bound(&word[..at]))
        {
            format!(
                "`{found}` has no value; a name counts dice only in parentheses, as in `({}){}`",
                &word[..at],
                &word[at..]
            )
        } else if let Some((name, _)) = self
            .names()
            .find(|(name, _)| word.strip_prefix(name).and_then(lexer::suffix).is_some())
        {
            format!(
                "`{found}` has no value; a name takes modifiers only in parentheses, as in `({name}){}`",
                &word[name.len()..]
            )
        } else {
            format!(
                "`{found}` has no value; bind it with `let {found} = … in …`, or write `@{found}` for a parameter"
            )
        };
        Problem::new(ErrorKind::Unbound, message).at(span)
    }

    /// Whether the `word` that is next starts the second binding of `let a = 1, b = 2`.
    fn follows_comma_in_let(&self, word: &str) -> bool {
        let after = self.rest()[word.len()..].trim_ascii_start();
        let before = &self.plain[..self.last_end];
        after.starts_with('=')
            && !after.starts_with("==")
            && before.ends_with(',')
            && before.contains("let")
    }

    /// `4d6-L`, which drops the lowest die in other tools. The `word` after the `-` is next.
    fn minus_as_drop(&self, word: &str) -> Option<Problem> {
        let (letter, amount) = word.split_at_checked(1)?;
        let end = [("l", "lowest"), ("h", "highest")]
            .into_iter()
            .find(|&(known, _)| known == letter)?
            .1;
        let minus = self.plain[..self.last_end].strip_suffix('-')?.len();
        if !amount.bytes().all(|byte| byte.is_ascii_digit()) || self.tree.size() == 0 {
            return None;
        }
        let dice = self.tree[self.tree.root()];
        if !matches!(dice.kind, Kind::Dice { .. }) {
            return None;
        }
        let span = self.text.span(minus, self.next.start + word.len());
        let whole = dice.span.to(span);
        let typed = self.text.quote(span);
        let dice = self.text.quote(dice.span);
        let amount = if amount.is_empty() {
            "1"
        } else {
            &amount[..amount.len().min(20)]
        };
        let message = format!(
            "`{typed}` is another tool's way to drop the {end}: write `{dice}d{letter}{amount}`"
        );
        Some(Problem::new(ErrorKind::Unbound, message).at(whole))
    }

    #[cold]
    pub(super) fn unbound_parameter(&self, name: &str, span: Span) -> Problem {
        let found = self.text.quote(span);
        let message = match self
            .parameters
            .iter()
            .find(|(known, _)| name.starts_with(known.as_str()))
        {
            Some((known, _)) => format!(
                "the parameter `{found}` has no value; to follow `@{known}` with letters, write `(@{known}){}`",
                &name[known.len()..]
            ),
            None => format!("the parameter `{found}` has no value"),
        };
        Problem::new(ErrorKind::Unbound, message).at(span)
    }
}

/// What to write for a word that people expect the language to have.
fn advice_for_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "until" => {
            "to go on until something happens, write `loop (x: 0) while x <> 6 do (x: 1d6) give rounds`"
        }
        "times" => {
            "to roll something several times, write `repeat(3, 1d6)`, and to multiply, write `*`"
        }
        "reroll" => "to reroll ones, write `2d6r1`, or `2d6ro1` to do that only once",
        "any" => "to ask whether any die passes, write `count(3d6 == 6) > 0`",
        "all" => "to ask whether all dice pass, count those that fail, as in `count(3d6 < 4) == 0`",
        "mean" | "average" | "avg" => {
            "`dist` gives the mean of any roll; for the average of some dice, write `3d6 / 3`"
        }
        _ => return None,
    })
}

/// Says what a character that has no meaning is, since it may be invisible or look like another.
fn stray(found: &str) -> String {
    match found
        .chars()
        .next()
        .filter(|character| !character.is_ascii_graphic())
    {
        Some(character) => format!(
            "`{found}` (U+{:04X}) is not dice notation",
            u32::from(character)
        ),
        None => format!("`{found}` is not dice notation here"),
    }
}

/// Whether `text` starts as `hits:`, `2..5:` and `"hit":` do.
fn starts_with_field_or_arm(text: &str) -> bool {
    text.trim_start_matches(|character| {
        lexer::is_word_character(character) || matches!(character, '.' | '"')
    })
    .starts_with(':')
}

/// Whether the parenthesis that is open at the end of `text` has a field with this `name`.
fn is_earlier_field(text: &str, name: &str) -> bool {
    let mut depth = 0;
    let opener = text.rfind(|character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth < 0
    });
    let is_field = |part: &str| {
        part.trim_start()
            .strip_prefix(name)
            .is_some_and(|after| after.starts_with(':'))
    };
    opener.is_some_and(|opener| text[opener + 1..].split(',').rev().skip(1).any(is_field))
}

fn is_defined_in(text: &str, name: &str) -> bool {
    text.split("def ")
        .skip(1)
        .any(|definition| lexer::starts_with_word(definition.trim_start(), name))
}
