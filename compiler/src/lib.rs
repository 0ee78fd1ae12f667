//! The compiler of [dicevm](https://docs.rs/dicevm). This crate has no stable API.
//!
//! It has four stages, and none changes what an earlier one made:
//!
//! 1. `text` folds what was typed to plain characters. In some dialects, `paste` then puts in the parameters.
//! 2. The dialect's `parser` reads those into a [`Syntax`] tree, with every definition inlined.
//!    For advantage or a critical hit, `changes` makes another tree of that.
//! 3. `check` finds the types of each node, refuses what makes no sense, and builds the `ir`, a
//!    small typed form with no notation left in it.
//! 4. `lower` turns that into bytecode.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

mod advice;
mod average;
mod bindings;
mod changes;
mod check;
mod comments;
mod dialect;
mod ir;
mod lexer;
mod lower;
mod message;
mod parameters;
mod parser;
mod paste;
mod rules;
mod sources;
pub mod syntax;
mod text;
mod warnings;

use std::sync::Arc;

use dicevm_vm::{Code, Fallible, Limits, Problem};

pub use average::real_average;
pub use changes::{Changes, Keep};
pub use check::facts::{FieldInfo, NodeType, TypeInfo, TypeTable};
pub use check::{Denominator, convergents};
pub use dialect::{Dialect, DialectSpec, ParseDialectError};
pub use lexer::is_word_character;
pub use message::{Message, MessageRoll, read_message};
pub use parameters::{OpenParameter, Role, open_parameters, prompts};
pub use parser::is_anydice;
pub use paste::Prompt;
pub use rules::Rules;
pub use sources::{Document, Place, SourceMap};
use syntax::Syntax;
pub use text::{plain_form, shortened};

/// All that comes of an expression.
#[derive(Debug)]
pub struct Compiled {
    /// What was written. A trace's notes refer to its nodes.
    pub syntax: Box<Syntax>,
    /// What is known of each of those nodes.
    pub facts: Box<TypeTable>,
    /// The bytecode.
    pub code: Box<Code>,
    /// Where the result may be a fraction, `code` rounds it down. This gives it as a whole number of parts.
    pub scaled: Option<(Box<Code>, Denominator)>,
    /// What is valid but probably not what was meant.
    pub warnings: Vec<Problem>,
}

/// All that an expression is compiled with. The names of parameters must be in their [`plain_form`].
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The language that it is in.
    pub dialect: Dialect,
    /// The parameters whose values are numbers.
    pub parameters: &'a [(String, i64)],
    /// Those whose values are text.
    pub text_parameters: &'a [(String, Arc<Document>)],
    /// The host's definitions.
    pub rules: &'a Rules,
    /// The host's limits.
    pub limits: &'a Limits,
    /// Advantage and critical hits.
    pub changes: Changes,
    /// Whether text that is likely to be misread is compiled all the same.
    pub is_literal: bool,
    /// The field of the result that is to stand in its place.
    pub field: Option<&'a str>,
}

/// Compiles `source`. The `map` is filled in even if that fails, since every span needs it.
pub fn compile(source: &str, settings: &Settings, map: &mut SourceMap) -> Fallible<Compiled> {
    compile_in_dialect(source, settings, map)
        .map_err(|problem| advice::advised(problem, source, settings, map))
}

#[inline]
fn compile_in_dialect(
    source: &str,
    settings: &Settings,
    map: &mut SourceMap,
) -> Fallible<Compiled> {
    let dialect = DialectSpec::of(settings.dialect);
    let limits = settings.limits;
    let text = text::Text::new(source, dialect, limits)?;
    let mut warnings = warnings::Warnings::new(dialect);
    let mut syntax = parse(&text, settings, map, &mut warnings, None)?;
    let changes = settings.changes.with_written(text.advantage);
    if changes != Changes::default() {
        syntax = changes::apply(changes, syntax, settings, &mut warnings)?;
    }
    if let Some(field) = settings.field {
        let record = syntax.root();
        let name = syntax.vocabulary.add_field(field);
        let span = syntax[record].span;
        syntax.add(
            syntax::Kind::Field {
                record,
                name,
                written: span,
            },
            span,
        );
    }
    let mut ir = ir::Ir::default();
    let text = sources::Sources { main: source, map };
    let refuses_misreadings = dialect.gives_advice && !settings.is_literal;
    let input = check::CheckerInput {
        syntax: &syntax,
        text,
        dialect,
        parameters: settings.parameters,
        limits,
        refuses_misreadings,
        is_scaled: false,
    };
    let (facts, result) = check::check(input, &mut ir, &mut warnings)?;
    let code = lower::lower(&ir, result, &facts.held_as_pool, limits)?;
    dicevm_vm::refuse_endless_loops(&code)?;
    let scaled = if facts.fraction.is_some() {
        scaled_code(input)?
    } else {
        None
    };
    Ok(Compiled {
        syntax,
        facts,
        code,
        scaled,
        warnings: warnings.in_text_order(map),
    })
}

fn scaled_code(input: check::CheckerInput) -> Fallible<Option<(Box<Code>, Denominator)>> {
    let mut ir = ir::Ir::default();
    let mut repeated_warnings = warnings::Warnings::new(input.dialect);
    let (facts, result) = check::check(
        check::CheckerInput {
            is_scaled: true,
            ..input
        },
        &mut ir,
        &mut repeated_warnings,
    )?;
    let code = lower::lower(&ir, result, &facts.held_as_pool, input.limits)?;
    Ok(facts.denominator.map(|denominator| (code, denominator)))
}

/// Parses the `typed` text, with its parameters pasted in where the dialect does that.
#[inline]
fn parse(
    typed: &text::Text,
    settings: &Settings,
    map: &mut SourceMap,
    warnings: &mut warnings::Warnings,
    leading: Option<&mut parser::LeadingRoll>,
) -> Fallible<Box<Syntax>> {
    let Some(spelling) = DialectSpec::of(settings.dialect).pastes else {
        return parser::parse(typed, settings, map, warnings, leading);
    };
    let (pasted, named) = paste::paste(typed, spelling, settings)?;
    if !named.missing.is_empty() {
        return Err(advice::no_values(&named.missing, settings));
    }
    let formula = pasted.text.clone();
    map.pasted = Some(Box::new(pasted));
    let text = text::Text::new(&formula, DialectSpec::of(settings.dialect), settings.limits)?;
    let mut syntax = parser::parse(&text, settings, map, warnings, leading)?;
    syntax.parameters = named.numbers;
    syntax.text_parameters = named.texts;
    Ok(syntax)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(source: &str) -> Fallible<Compiled> {
        let rules = Rules::none();
        let limits = &Limits::default();
        let settings = Settings {
            dialect: Dialect::Standard,
            parameters: &[],
            text_parameters: &[],
            rules,
            limits,
            changes: Changes::default(),
            is_literal: false,
            field: None,
        };
        compile(source, &settings, &mut SourceMap::default())
    }

    fn listing(source: &str) -> Vec<String> {
        compiled(source)
            .unwrap()
            .code
            .disassemble()
            .map(|(instruction, _)| instruction)
            .collect()
    }

    #[test]
    fn known_steps_join_their_term_and_constants_fold() {
        assert_eq!(
            listing("(2*3) + (4d6r1)kh(1+2)"),
            ["RollTotal 4d6 r=1 kh3", "Add 6"]
        );
        assert_eq!(listing("let n = 2 in (n)d6"), ["RollTotal 2d6"]);
    }

    #[test]
    fn a_name_holds_a_pool_only_where_its_elements_are_read() {
        assert_eq!(
            listing("loop (n: 3d6) while n < 5 do (n: 2d6) give n")[0],
            "RollTotal 3d6"
        );
        assert_eq!(
            listing("loop (n: 3d6) while n < 5 do (n: 2d6) give count(n)")[0],
            "RollPool 3d6"
        );
        assert_eq!(listing("let p = 3d6 in -p")[0], "RollTotal 3d6");
        assert_eq!(
            listing("let p = 3d6 in let q = -p in nth(q, 1)")[0],
            "RollPool 3d6"
        );
    }

    #[test]
    fn what_is_sure_to_fail_is_refused_only_outside_a_branch() {
        let compiles = |source: &str| compiled(source).is_ok();
        for doomed in ["1/0", "1d0", "(0-1)d6", "d6!>0", "3d2u"] {
            assert!(
                !compiles(&format!("let a = 1d6 in a + {doomed}")),
                "{doomed}"
            );
            assert!(
                compiles(&format!("if 1d6 > 6 then {doomed} else 0")),
                "{doomed}"
            );
        }
    }
}
