//! Recursive-descent parsers, one for each dialect, and the cursor that they share.
//!
//! A parser knows which names are in scope, but no values. It recurses only where the text nests:
//! chains of operators are read in loops.

#![expect(
    clippy::wildcard_enum_match_arm,
    reason = "to a parser, every token that it does not look for is alike"
)]

mod ambiguity;
mod asides;
mod definitions;
mod dice;
mod dicexp;
mod errors;
mod foreign;
mod forms;
mod leading;
mod modifiers;
mod names;
mod operators;
pub(crate) mod passage;
mod pool_or_number;
mod pydice;
mod records;
mod standard;
mod tabletop;
mod term;

use std::sync::Arc;

use dicevm_vm::{ErrorKind, Fallible, Limits, Problem, Span, with_stack};
use smallvec::SmallVec;

pub(crate) use self::asides::Comment;
pub use self::foreign::is_anydice;
pub(crate) use self::leading::LeadingRoll;
use self::names::{Binding, Scope};
use self::passage::{BodySetting, ParseMode, TextOrigin};
use crate::lexer::{self, Token};
use crate::rules::{Definitions, Rules};
use crate::sources::{Document, SourceMap};
use crate::syntax::{Infix, Kind, NodeId, Prefix, Syntax};
use crate::text::{LONGEST_POSSIBLE, Text, TextView};
use crate::warnings::Warnings;
use crate::{Changes, Dialect, DialectSpec, Settings};

/// Reads the whole `text` or, for a `leading` roll, as much of it as is one expression.
#[inline]
pub(crate) fn parse(
    text: &Text,
    settings: &Settings,
    map: &mut SourceMap,
    warnings: &mut Warnings,
    leading: Option<&mut LeadingRoll>,
) -> Fallible<Box<Syntax>> {
    let mut parser = Parser::new(text, settings, map, warnings);
    parser.leading = leading;
    parser
        .whole_expression()
        .map_err(|problem| parser.point_from_other_languages(problem))?;
    parser.tree.vocabulary.number_words();
    parser
        .tree
        .labels_of_names
        .sort_unstable_by_key(|label| label.start);
    Ok(parser.tree)
}

/// Reads a file of definitions, which see the `earlier` rules.
pub(crate) fn parse_rules(text: &Text, earlier: &Rules, limits: &Limits) -> Fallible<Definitions> {
    if text.typed.len() > LONGEST_POSSIBLE {
        return Err(Problem::new(
            ErrorKind::Limit,
            format!("rules cannot be longer than {LONGEST_POSSIBLE} bytes"),
        ));
    }
    let settings = Settings {
        dialect: Dialect::Standard,
        parameters: &[],
        text_parameters: &[],
        rules: earlier,
        limits,
        changes: Changes::default(),
        is_literal: false,
        field: None,
    };
    let mut map = SourceMap::default();
    let mut warnings = Warnings::new(DialectSpec::of(settings.dialect));
    let mut parser = Parser::new(text, &settings, &mut map, &mut warnings);
    parser
        .whole_file()
        .map_err(|problem| parser.point_from_other_languages(problem))?;
    Ok(parser.own)
}

/// A token and its place in the plain text.
#[derive(Clone, Copy)]
struct Lexeme {
    token: Token,
    start: usize,
    end: usize,
}

/// What the text being read stands inside.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// In `count` or an `if` condition, where a comparison is expected.
    tests: bool,
    /// Directly in a call or braces, where a comma parts the arguments or members.
    has_commas: bool,
    /// Directly in the pattern of an arm, where `..` parts its ends.
    ends_at_range: bool,
}

pub(crate) struct Parser<'a> {
    main: &'a Text<'a>,
    dialect: &'a DialectSpec,
    parameters: &'a [(String, i64)],
    text_parameters: &'a [(String, Arc<Document>)],
    rules: &'a Rules,
    limits: &'a Limits,

    /// What is being read: `main`, or a passage that it uses.
    text: TextView<'a>,
    /// The plain form of that, up to the end of the passage.
    plain: &'a str,
    setting: BodySetting,
    reading: ParseMode,
    /// Whether this is a use of a passage, whose comments are not the expression's.
    is_expanding: bool,
    /// The passages of the rules that have been used: the file of each, and where it starts.
    rules_read: std::collections::BTreeSet<(usize, usize)>,
    next: Lexeme,
    /// Where the last token ended.
    last_end: usize,
    /// Where the last label ended.
    last_label_end: usize,
    /// Where the last use of a name ended.
    last_name_end: Option<usize>,
    /// Labels that have been passed, and wait for the operand before them to be finished.
    labels: SmallVec<[Span; 2]>,
    context: Surroundings,
    depth: usize,
    scope: Scope,

    tree: Box<Syntax>,
    map: &'a mut SourceMap,
    warnings: &'a mut Warnings,
    /// It is given where other text may follow the expression.
    leading: Option<&'a mut LeadingRoll>,
    /// The definitions of `main`.
    own: Definitions,
    /// The name of the one that is being skimmed.
    being_defined: Option<&'a str>,
    /// Every name that has been in scope.
    bindings: Vec<Binding<'a>>,
    /// For the first so many nodes, whether each is written as a pool.
    pools: Vec<bool>,
}

impl<'a> Parser<'a> {
    #[inline]
    fn new(
        main: &'a Text<'a>,
        settings: &Settings<'a>,
        map: &'a mut SourceMap,
        warnings: &'a mut Warnings,
    ) -> Self {
        let Settings {
            dialect,
            parameters,
            text_parameters,
            rules,
            limits,
            ..
        } = *settings;
        Self {
            main,
            dialect: DialectSpec::of(dialect),
            parameters,
            text_parameters,
            rules,
            limits,
            text: TextView::of(main),
            plain: &main.plain,
            setting: BodySetting {
                origin: TextOrigin::Main,
                definitions: rules.definitions.all.len(),
                call: None,
                first: 0,
            },
            reading: ParseMode::InFull,
            is_expanding: false,
            rules_read: Default::default(),
            next: Lexeme {
                token: Token::End,
                start: 0,
                end: 0,
            },
            last_end: 0,
            last_label_end: 0,
            last_name_end: None,
            labels: SmallVec::new(),
            context: Surroundings::default(),
            depth: 0,
            scope: None,
            tree: Syntax::with_capacity(main.plain.len().min(1 << 16)),
            map,
            warnings,
            leading: None,
            own: Definitions::default(),
            being_defined: None,
            bindings: Vec::new(),
            pools: Vec::new(),
        }
    }

    #[inline]
    fn whole_expression(&mut self) -> Fallible<()> {
        let start = self.past_opening();
        self.start(start)?;
        if self.next.token == Token::End {
            return Err(self.syntax(self.next_span(), "there is nothing to roll; try `2d6+3`"));
        }
        if self.dialect.has_definitions {
            self.definitions()?;
            if self.next.token == Token::End {
                let message = "there is nothing to roll after the definitions; end the last with `;`, and then use one";
                return Err(self.cut_short(self.text.span(self.last_end, self.last_end), message));
            }
        }
        (self.dialect.parse)(self)?;
        if self.ends_leading_roll() {
            return Ok(());
        }
        self.expect_end()
    }

    fn whole_file(&mut self) -> Fallible<()> {
        self.start(0)?;
        self.definitions()?;
        if self.next.token != Token::End || !self.labels.is_empty() {
            let span = self.labels.first().copied().unwrap_or(self.next_span());
            return Err(self.syntax(
                span,
                "rules hold only definitions and comments; write `def name = …;`",
            ));
        }
        Ok(())
    }

    #[inline]
    fn start(&mut self, at: usize) -> Fallible<()> {
        self.skip_to(at)?;
        self.setting.first = self.next.start;
        Ok(())
    }

    #[inline]
    fn expect_end(&self) -> Fallible<()> {
        if self.next.token == Token::End {
            Ok(())
        } else {
            Err(self.leftover())
        }
    }

    /// The token after the next `len` bytes.
    fn token_after(&self, len: usize) -> Token {
        lexer::token(lexer::past_space_and_comments(&self.rest()[len..])).0
    }

    /// The plain text from the next token on.
    #[inline]
    fn rest(&self) -> &'a str {
        &self.plain[self.next.start..]
    }

    /// Whether a space, label or comment parts the next token from the last.
    #[inline]
    fn spaced(&self) -> bool {
        self.next.start > self.last_end
    }

    #[inline]
    fn next_span(&self) -> Span {
        self.text.span(self.next.start, self.next.end)
    }

    /// From `start` to the end of the last token.
    #[inline]
    fn since(&self, start: usize) -> Span {
        self.text.span(start, self.last_end)
    }

    fn syntax(&self, span: Span, message: impl Into<String>) -> Problem {
        Problem::new(ErrorKind::Syntax, message).at(span)
    }

    /// A syntax error that more text could put right, if the text has ended.
    fn cut_short(&self, span: Span, message: impl Into<String>) -> Problem {
        self.syntax(span, message)
            .unfinished_if(self.next.token == Token::End && !self.is_expanding)
    }

    /// Consumes the next token, and returns its place.
    #[inline]
    fn bump(&mut self) -> Fallible<Span> {
        self.take(self.next.end - self.next.start)
    }

    /// Consumes `len` bytes from the next token on, and returns their place.
    #[inline]
    fn take(&mut self, len: usize) -> Fallible<Span> {
        let start = self.next.start;
        self.skip_to(start + len)?;
        Ok(self.since(start))
    }

    #[inline]
    fn eat(&mut self, token: Token) -> Fallible<bool> {
        if self.next.token == token {
            self.bump().map(|_| true)
        } else {
            Ok(false)
        }
    }

    fn skip_to(&mut self, mut at: usize) -> Fallible<()> {
        self.last_end = at;
        loop {
            at += self.plain.as_bytes()[at..]
                .iter()
                .take_while(|byte| byte.is_ascii_whitespace())
                .count();
            let (token, len) = lexer::token(&self.plain[at..]);
            self.next = Lexeme {
                token,
                start: at,
                end: at + len,
            };
            match self.aside()? {
                Some(end) => at = end,
                None => return Ok(()),
            }
        }
    }

    /// Reads something that counts as one level of nesting.
    #[inline]
    fn nested<T>(
        &mut self,
        context: Surroundings,
        read: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        if self.depth >= self.limits.nesting {
            let message = format!(
                "this is nested more than {} deep, which is the nesting limit",
                self.limits.nesting
            );
            return Err(Problem::new(ErrorKind::Limit, message).at(self.next_span()));
        }
        self.depth += 1;
        let result = with_stack(|| self.within(context, read));
        self.depth -= 1;
        result
    }

    #[inline]
    fn within<T>(
        &mut self,
        context: Surroundings,
        read: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let outer = std::mem::replace(&mut self.context, context);
        let result = read(self);
        self.context = outer;
        result
    }

    /// Reads the bracket that is next, what `read` finds in it, and the `closer`.
    fn bracketed<T>(
        &mut self,
        closer: Token,
        context: Surroundings,
        read: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        self.nested(context, |parser| {
            let opener = parser.bump()?;
            let inside = read(parser)?;
            if parser.eat(closer)? {
                Ok(inside)
            } else {
                Err(parser.unclosed(opener, closer))
            }
        })
    }

    fn parenthesised(
        &mut self,
        read: impl FnOnce(&mut Self) -> Fallible<NodeId>,
    ) -> Fallible<NodeId> {
        let start = self.next.start;
        let inner = self.bracketed(
            Token::Close,
            Surroundings {
                has_commas: false,
                ends_at_range: false,
                ..self.context
            },
            read,
        )?;
        Ok(self.tree.add(Kind::Parentheses(inner), self.since(start)))
    }

    /// Reads the number that is next.
    #[inline]
    fn literal(&mut self) -> Fallible<NodeId> {
        let value = self.plain[self.next.start..self.next.end]
            .parse()
            .map_err(|_| self.too_large())?;
        let span = self.bump()?;
        Ok(self.tree.add(Kind::Number(value), span))
    }

    fn too_large(&self) -> Problem {
        let message = format!(
            "overflow: `{}` has too many digits; numbers go up to {}",
            self.text.quote(self.next_span()),
            i64::MAX
        );
        Problem::new(ErrorKind::Overflow, message).at(self.next_span())
    }

    fn add_prefix(&mut self, operator: Prefix, written: Span, operand: NodeId) -> NodeId {
        self.tree.add(
            Kind::Prefix(operator, operand),
            written.to(self.tree[operand].span),
        )
    }

    fn add_infix(&mut self, left: NodeId, operator: Infix, written: Span, right: NodeId) -> NodeId {
        let span = self.tree[left].span.to(self.tree[right].span);
        self.tree.add(
            Kind::Infix {
                operator,
                left,
                right,
                written,
                doubt: None,
            },
            span,
        )
    }

    fn add_list(&mut self, items: &[NodeId]) -> NodeId {
        let span = self.tree[items[0]]
            .span
            .to(self.tree[items[items.len() - 1]].span);
        let items = self.tree.add_items(items);
        self.tree.add(Kind::List(items), span)
    }
}
