//! `def`, and the uses of definitions, of their `roll` arguments and of parameters.

use dicevm_vm::{Fallible, Span};

use super::names::NameMeaning;
use super::passage::{Body, BodySetting, ParseMode, TextOrigin};
use super::term::Base;
use super::{Parser, Surroundings};
use crate::lexer::{self, Token};
use crate::rules::{Argument, Definition};
use crate::syntax::{Items, Kind, NodeId, Used};
use crate::warnings::invalid;

const FORM: &str = "def name(a, b) = …;";

impl<'a> Parser<'a> {
    /// Reads the definitions that are next, if there are any.
    #[inline]
    pub(super) fn definitions(&mut self) -> Fallible<()> {
        while lexer::starts_with_word(self.rest(), "def") {
            self.definition()?;
            let is_ended = self.eat(Token::Semicolon)?
                || self.next.token == Token::End
                || lexer::starts_with_word(self.rest(), "def");
            if !is_ended {
                return Err(self.unended_definition());
            }
            self.setting.first = self.next.start;
        }
        Ok(())
    }

    fn definition(&mut self) -> Fallible<()> {
        self.take("def".len())?;
        let (name, written) = self.new_name("def", FORM)?;
        if name == "def" {
            return Err(self.syntax(
                written,
                "`def` is a keyword, so it cannot name a definition",
            ));
        }
        let arguments = if self.next.token == Token::Open {
            self.declared_arguments()?
        } else {
            Vec::new()
        };
        if matches!(name, "d" | "u" | "w") && !arguments.is_empty() {
            return Err(self.syntax(
                written,
                format!("`{name}(…)` reads as dice, so `{name}` cannot have arguments"),
            ));
        }
        self.equals_sign(written, FORM)?;
        self.setting.first = self.next.start;
        self.being_defined = Some(name);
        let plain = self.plain;
        let body = self.skim(ParseMode::SkimmingDefinition, |parser| {
            let unknown = parser.placeholder(written);
            parser.with_names(
                arguments
                    .iter()
                    .map(|argument| (&plain[argument.name.clone()], unknown)),
                Self::joined,
            )
        })?;
        self.being_defined = None;
        self.own.add(
            name,
            Definition {
                file: None,
                arguments,
                body,
            },
        );
        self.setting.definitions += 1;
        Ok(())
    }

    fn declared_arguments(&mut self) -> Fallible<Vec<Argument>> {
        self.bracketed(Token::Close, Surroundings::default(), |parser| {
            if parser.next.token == Token::Close {
                let message =
                    "a definition with no arguments has no parentheses: write `def name = …;`";
                return Err(parser.syntax(parser.next_span(), message));
            }
            let mut arguments = Vec::new();
            let mut names = std::collections::BTreeSet::new();
            loop {
                let is_rolled = parser.roll_mark()?;
                let start = parser.next.start;
                let (name, written) = parser.new_name("def", FORM)?;
                if !names.insert(name) {
                    return Err(invalid(
                        written,
                        format!("there are two arguments named `{name}`"),
                    ));
                }
                arguments.push(Argument {
                    name: start..start + name.len(),
                    is_rolled,
                });
                if !parser.eat(Token::Comma)? {
                    return Ok(arguments);
                }
            }
        })
    }

    /// Reads `roll`, if it is next and a name follows it. Alone, it is an argument's name.
    fn roll_mark(&mut self) -> Fallible<bool> {
        let is_mark = lexer::starts_with_word(self.rest(), "roll")
            && self.token_after("roll".len()) == Token::Letter;
        if is_mark {
            self.take("roll".len())?;
        }
        Ok(is_mark)
    }

    /// The place of the definition that a name means here, counting those of the rules first.
    #[inline]
    pub(super) fn find_definition(&self, name: &str) -> Option<usize> {
        let visible = self.setting.definitions;
        let supplied = self.rules.definitions.all.len();
        let own = self.own.find(name, visible.saturating_sub(supplied));
        own.map(|place| supplied + place)
            .or_else(|| self.rules.definitions.find(name, visible))
    }

    /// Reads a use of the definition at this `place`, whose `name` is next.
    pub(super) fn use_definition(&mut self, place: usize, name: &str) -> Fallible<NodeId> {
        let start = self.next.start;
        let rules = self.rules;
        let supplied = rules.definitions.all.get(place);
        self.tree.uses_rules |= supplied.is_some();
        let definition = supplied
            .unwrap_or_else(|| &self.own.all[place - rules.definitions.all.len()])
            .clone();
        let plain: &'a str = definition
            .file
            .map_or(&self.main.plain, |file| &rules.files[file].text.plain);
        let names: Vec<_> = definition
            .arguments
            .iter()
            .map(|argument| &plain[argument.name.clone()])
            .collect();

        let written = self.take(name.len())?;
        let has_parentheses =
            self.next.token == Token::Open && !(names.is_empty() && self.spaced());
        let given = if has_parentheses {
            self.given_arguments(&definition)?
        } else {
            Vec::new()
        };
        let span = self.since(start);
        if given.len() != names.len() || has_parentheses == names.is_empty() {
            return Err(invalid(span, wrong_arguments(name, &names, given.len())));
        }
        if self.reading != ParseMode::InFull {
            let call = self.placeholder(span);
            return self.modifiers(Base::Other(call), start);
        }

        let value_of = |meaning: &NameMeaning| {
            if let NameMeaning::Value(value) = *meaning {
                Some(value)
            } else {
                None
            }
        };
        let arguments = self
            .tree
            .add_items(&given.iter().filter_map(value_of).collect::<Vec<_>>());
        let origin = definition.file.map_or(TextOrigin::Main, TextOrigin::File);
        let passage = Body {
            setting: BodySetting {
                origin,
                definitions: place,
                call: Some(span),
                first: definition.body.start,
            },
            range: definition.body,
            scope: self.scope_with(None, names.into_iter().zip(given)),
            context: Surroundings::default(),
        };
        let body = self.expand(&passage, span, Self::joined)?;
        let call = self.tree.add(
            Kind::Use {
                of: Used::Definition { name: written },
                arguments,
                body,
            },
            span,
        );
        self.modifiers(Base::Other(call), start)
    }

    fn given_arguments(&mut self, definition: &Definition) -> Fallible<Vec<NameMeaning>> {
        let context = Surroundings {
            tests: self.context.tests,
            has_commas: true,
            ends_at_range: false,
        };
        self.bracketed(Token::Close, context, |parser| {
            let mut given = Vec::new();
            while given.is_empty() && parser.next.token != Token::Close
                || !given.is_empty() && parser.eat(Token::Comma)?
            {
                given.push(
                    if definition
                        .arguments
                        .get(given.len())
                        .is_some_and(|argument| argument.is_rolled)
                    {
                        let range = parser.skim(ParseMode::SkimmingArgument, Self::joined)?;
                        NameMeaning::Rolled(Body {
                            range,
                            setting: parser.setting,
                            scope: parser.scope,
                            context,
                        })
                    } else {
                        NameMeaning::Value(parser.joined()?)
                    },
                );
            }
            Ok(given)
        })
    }

    /// Reads a `roll` argument afresh, for its name at `span`.
    pub(super) fn use_argument(&mut self, passage: &Body, span: Span) -> Fallible<NodeId> {
        if self.reading != ParseMode::InFull {
            return Ok(self.placeholder(span));
        }
        let body = self.expand(passage, span, Self::joined)?;
        Ok(self.tree.add(
            Kind::Use {
                of: Used::Argument,
                arguments: Items::EMPTY,
                body,
            },
            span,
        ))
    }

    /// Reads the `@name` that is next.
    pub(super) fn parameter(&mut self) -> Fallible<NodeId> {
        let name = lexer::dotted_word(&self.rest()[1..]);
        if !name.starts_with(char::is_alphabetic) {
            let message = "`@` needs the name of a parameter straight after it, as in `1d20+@mod`";
            return Err(self.syntax(self.next_span(), message));
        }
        let span = self.take(1 + name.len())?;
        self.refuse_in_parameter("another parameter", span)?;
        if self.reading != ParseMode::InFull {
            return Ok(self.placeholder(span));
        }
        if let Some(index) = self.parameters.iter().rposition(|(known, _)| known == name) {
            note_use(&mut self.tree.parameters, index);
            return Ok(self.tree.add(Kind::Parameter(index), span));
        }
        let Some(index) = self
            .text_parameters
            .iter()
            .rposition(|(known, _)| known == name)
        else {
            return Err(self.unbound_parameter(name, span));
        };
        note_use(&mut self.tree.text_parameters, index);
        let passage = Body {
            range: 0..self.text_parameters[index].1.text.plain.len(),
            setting: BodySetting {
                origin: TextOrigin::Parameter(index),
                definitions: 0,
                call: Some(span),
                first: 0,
            },
            scope: None,
            context: Surroundings::default(),
        };
        let body = self.expand(&passage, span, self.dialect.parse_inside)?;
        Ok(self.tree.add(
            Kind::Use {
                of: Used::Parameter,
                arguments: Items::EMPTY,
                body,
            },
            span,
        ))
    }

    /// Refuses `what` is at `span`, if it stands in the value of a parameter.
    pub(super) fn refuse_in_parameter(&self, what: &str, span: Span) -> Fallible<()> {
        if matches!(self.setting.origin, TextOrigin::Parameter(_)) {
            return Err(invalid(
                span,
                format!(
                    "the value of a parameter is a number or dice, and cannot have {what} in it"
                ),
            ));
        }
        Ok(())
    }
}

fn note_use(used: &mut Vec<usize>, index: usize) {
    if !used.contains(&index) {
        used.push(index);
    }
}

fn wrong_arguments(name: &str, wanted: &[&str], given: usize) -> String {
    match wanted {
        [] => format!("`{name}` has no arguments, so it is written without parentheses"),
        [only] => {
            format!("`{name}` takes one argument, as in `{name}({only})`, but it has {given}")
        }
        _ => format!(
            "`{name}` takes {} arguments, as in `{name}({})`, but it has {given}",
            wanted.len(),
            wanted.join(", ")
        ),
    }
}
