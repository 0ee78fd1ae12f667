//! The forms of the standard dialect that start with a keyword.
//!
//! ```text
//! "if" infix "then" infix "else" infix
//! "let" name "=" joined "in" infix
//! "for" name "in" joined [ "where" infix ] [ "give" infix ]
//! "loop" record ( "while" infix | "forever" ) "do" infix [ "give" infix ]
//! "match" "(" joined { "," pattern { "|" pattern } ":" joined } ")"
//! pattern = "else" | bound | [ bound ] ".." [ bound ]
//! ```

use dicevm_vm::{Fallible, Span};
use smallvec::SmallVec;

use super::term::Base;
use super::{Parser, Surroundings};
use crate::lexer::{self, Token};
use crate::syntax::{Arm, BoundTo, Kind, NodeId, Pattern};
use crate::warnings::invalid;

impl Parser<'_> {
    /// Reads the `keyword` if it is next.
    pub(super) fn eat_keyword(&mut self, keyword: &str) -> Fallible<bool> {
        let is_next = lexer::starts_with_word(self.rest(), keyword);
        if is_next {
            self.take(keyword.len())?;
        }
        Ok(is_next)
    }

    /// Reads a `keyword` of the `form` that began at `opener`.
    fn keyword(&mut self, keyword: &str, opener: Span, form: &str) -> Fallible<()> {
        if self.eat_keyword(keyword)? {
            Ok(())
        } else {
            Err(self.missing_keyword(keyword, opener, form))
        }
    }

    fn condition_of_form(&mut self) -> Fallible<NodeId> {
        self.within(
            Surroundings {
                tests: true,
                ..self.context
            },
            Self::infix,
        )
    }

    /// Reads what stands between two keywords, where a comma can only make a list.
    fn enclosed(&mut self) -> Fallible<NodeId> {
        self.within(
            Surroundings {
                has_commas: false,
                ends_at_range: false,
                ..self.context
            },
            Self::joined,
        )
    }

    /// Reads an `if`, with every `else if` that follows it.
    pub(super) fn conditional(&mut self) -> Fallible<NodeId> {
        const FORM: &str = "if … then … else …";
        let mut arms = SmallVec::<[_; 2]>::new();
        loop {
            let opener = self.take("if".len())?;
            let condition = self.condition_of_form()?;
            self.keyword("then", opener, FORM)?;
            arms.push((opener, condition, self.infix()?));
            self.keyword("else", opener, FORM)?;
            if !lexer::starts_with_word(self.rest(), "if") || !self.labels.is_empty() {
                break;
            }
        }
        let mut otherwise = self.infix()?;
        for (opener, condition, then) in arms.into_iter().rev() {
            otherwise = self.tree.add(
                Kind::If {
                    condition,
                    then,
                    otherwise,
                },
                opener.to(self.tree[otherwise].span),
            );
        }
        Ok(otherwise)
    }

    pub(super) fn binding(&mut self) -> Fallible<NodeId> {
        const FORM: &str = "let name = … in …";
        let opener = self.take("let".len())?;
        let (name, written) = self.new_name("let", FORM)?;
        self.equals_sign(written, FORM)?;
        let value = self.enclosed()?;
        self.keyword("in", opener, FORM)?;
        let body = self.with_names([(name, value)], Self::infix)?;
        Ok(self.tree.add(
            Kind::Let {
                name: written,
                value,
                body,
            },
            opener.to(self.tree[body].span),
        ))
    }

    pub(super) fn for_each(&mut self) -> Fallible<NodeId> {
        const FORM: &str = "for x in … where … give …";
        let start = self.next.start;
        let opener = self.take("for".len())?;
        let (name, written) = self.new_name("for", FORM)?;
        self.keyword("in", opener, FORM)?;
        let pool = self.enclosed()?;
        let element = self.tree.add(Kind::Bound(BoundTo::Element(pool)), written);
        self.with_names([(name, element)], |parser| {
            let test = if parser.eat_keyword("where")? {
                Some(parser.condition_of_form()?)
            } else {
                None
            };
            let value = if parser.eat_keyword("give")? {
                parser.infix()?
            } else if test.is_some() {
                parser.tree.add(Kind::Name { value: element }, written)
            } else {
                return Err(parser.missing_keyword("where` or `give", opener, FORM));
            };
            Ok(parser.tree.add(
                Kind::For {
                    element,
                    pool,
                    test,
                    value,
                },
                parser.since(start),
            ))
        })
    }

    pub(super) fn state_loop(&mut self) -> Fallible<NodeId> {
        const FORM: &str = "loop (hp: 20) while hp > 0 do (hp: hp - 1d6) give rounds";
        let start = self.next.start;
        let opener = self.take("loop".len())?;
        if !self.record_follows() {
            return Err(self.cut_short(
                opener,
                format!("`loop` starts from a record that is written out, as in `{FORM}`"),
            ));
        }
        let (state, fields) = self.record()?;
        let mut names = Vec::new();
        for (name, field) in fields {
            self.refuse_as_name(name, field.written)?;
            if name == "rounds" {
                return Err(invalid(
                    field.written,
                    "a loop counts its own `rounds`, so no field can have that name",
                ));
            }
            names.push((
                name,
                self.tree
                    .add(Kind::Bound(BoundTo::Field(field.value)), field.written),
            ));
        }
        names.push((
            "rounds",
            self.tree.add(Kind::Bound(BoundTo::Rounds), opener),
        ));
        let bound = self
            .tree
            .add_items(&names.iter().map(|&(_, bound)| bound).collect::<Vec<_>>());
        let is_forever = lexer::starts_with_word(self.rest(), "forever");
        if is_forever {
            // The long run has no count of rounds.
            names.pop();
        }
        self.with_names(names, |parser| {
            let test = if is_forever {
                let written = parser.take("forever".len())?;
                parser.tree.add(Kind::Number(0), written)
            } else {
                parser.keyword("while", opener, FORM)?;
                parser.condition_of_form()?
            };
            parser.keyword("do", opener, FORM)?;
            let next = parser.infix()?;
            let result = if parser.eat_keyword("give")? {
                Some(parser.infix()?)
            } else {
                None
            };
            Ok(parser.tree.add(
                Kind::Loop {
                    state,
                    names: bound,
                    test,
                    next,
                    result,
                    is_forever,
                },
                parser.since(start),
            ))
        })
    }

    pub(super) fn choice(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        let opener = self.take("match".len())?;
        if self.next.token != Token::Open {
            return Err(self.syntax(
                opener,
                format!("`match` needs parentheses, as in `{MATCH}`"),
            ));
        }
        let context = Surroundings {
            tests: self.context.tests,
            has_commas: true,
            ends_at_range: false,
        };
        let (subject, arms) = self.bracketed(Token::Close, context, |parser| {
            let subject = parser.joined()?;
            let mut arms = Vec::new();
            while parser.eat(Token::Comma)? {
                arms.push(parser.arm()?);
            }
            Ok((subject, arms))
        })?;
        if arms.is_empty() {
            return Err(self.syntax(
                self.since(start),
                format!("`match` needs at least one arm, as in `{MATCH}`"),
            ));
        }
        let arms = self.tree.add_arms(arms);
        let choice = self
            .tree
            .add(Kind::Match { subject, arms }, self.since(start));
        self.modifiers(Base::Other(choice), start)
    }

    fn arm(&mut self) -> Fallible<Arm> {
        let start = self.next.start;
        let context = Surroundings {
            ends_at_range: true,
            ..self.context
        };
        let mut patterns = vec![self.within(context, Self::pattern)?];
        while self.eat(Token::Bar)? {
            patterns.push(self.within(context, Self::pattern)?);
        }
        let patterns = self.tree.add_patterns(patterns);
        let written = self.since(start);
        if !self.eat(Token::Colon)? {
            return Err(self.cut_short(
                written,
                format!("`:` is missing after this arm, as in `{MATCH}`"),
            ));
        }
        Ok(Arm {
            patterns,
            written,
            value: self.joined()?,
        })
    }

    fn pattern(&mut self) -> Fallible<Pattern> {
        if self.eat_keyword("else")? {
            return Ok(Pattern::Else);
        }
        if self.eat(Token::DotDot)? {
            return Ok(Pattern::Between(None, Some(self.infix()?)));
        }
        let from = self.infix()?;
        if !self.eat(Token::DotDot)? {
            return Ok(Pattern::Equal(from));
        }
        let to = if matches!(self.next.token, Token::Colon | Token::Bar) {
            None
        } else {
            Some(self.infix()?)
        };
        Ok(Pattern::Between(Some(from), to))
    }
}

const MATCH: &str = "match(1d6, 1: 0, 2..5: 1, else: 2)";
