//! What is added to an error once the whole text has been looked at again: the other parameters that it needs,
//! and the dialects that would read it.

use dicevm_vm::{ErrorKind, Problem, Span};

use crate::comments::has_dice;
use crate::lexer::{self, starts_with_word};
use crate::paste::Missing;
use crate::sources::SourceMap;
use crate::{
    Dialect, DialectSpec, Settings, compile_in_dialect, open_parameters, plain_form, shortened,
};

/// What starts with one of these was meant as notation, though a dialect would take it for a comment.
const NOT_PROSE: [&str; 14] = [
    "then",
    "else",
    "let",
    "def",
    "where",
    "while",
    "give",
    "named",
    "adv",
    "dis",
    "advantage",
    "disadvantage",
    "crit",
    "critical",
];

/// The error for the parameters that are `missing`, of which there is at least one.
#[cold]
pub(crate) fn no_values(missing: &[Missing], settings: &Settings) -> Problem {
    let written: Vec<_> = missing
        .iter()
        .map(|parameter| parameter.written.clone())
        .collect();
    let Missing { name, span, .. } = &missing[0];
    let mut message = format!("the parameter `{}` has no value", written[0]);
    if let Some((known, rest)) = name.split_once('-')
        && settings.parameters.iter().any(|(given, _)| given == known)
        && !written[0].contains('{')
    {
        message += &format!("; to subtract, write `@{known} - {rest}`");
    }
    Problem::new(ErrorKind::Unbound, message + &all_that_it_needs(&written)).at(*span)
}

fn all_that_it_needs(parameters: &[String]) -> String {
    if parameters.len() > 1 {
        format!("; this formula needs {}", listed(parameters))
    } else {
        String::new()
    }
}

/// Such as `` `a`, `b` and `c` ``.
fn listed(items: &[impl AsRef<str>]) -> String {
    let quoted: Vec<_> = items
        .iter()
        .map(|item| format!("`{}`", item.as_ref()))
        .collect();
    match quoted.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        Some((_, [])) | None => quoted.concat(),
    }
}

#[cold]
pub(crate) fn advised(
    problem: Problem,
    source: &str,
    settings: &Settings,
    map: &SourceMap,
) -> Problem {
    let dialect = DialectSpec::of(settings.dialect);
    let is_of_parameter = problem
        .span()
        .is_some_and(|span| map.text(source, span).starts_with(['@', '＠']));
    let mut advice = String::new();
    if problem.kind() == ErrorKind::Unbound && is_of_parameter && dialect.pastes.is_none() {
        let open = open_parameters(source, settings, &mut SourceMap::default()).unwrap_or_default();
        advice += &all_that_it_needs(
            &open
                .iter()
                .map(|it| format!("@{}", shortened(&it.name)))
                .collect::<Vec<_>>(),
        );
    }
    let may_be_foreign = matches!(
        problem.kind(),
        ErrorKind::Syntax | ErrorKind::Ambiguous | ErrorKind::Unbound | ErrorKind::Invalid
    );
    if dialect.gives_advice && may_be_foreign && !problem.is_unfinished() {
        // Any dialect would read a parameter that has no value, if it were given one.
        let makes_up_values = problem.kind() != ErrorKind::Unbound;
        let reads = |&dialect: &Dialect| {
            is_read(
                source,
                Settings {
                    dialect,
                    ..*settings
                },
                makes_up_values,
            )
        };
        let readers: Vec<_> = Dialect::TABLETOPS
            .into_iter()
            .filter(reads)
            .map(Dialect::name)
            .collect();
        match readers.len() {
            0 => {}
            1 => advice += &format!("; the dialect {} reads this as it is", listed(&readers)),
            _ => advice += &format!("; the dialects {} read this as it is", listed(&readers)),
        }
    }
    problem.reworded(|message| format!("{message}{advice}"))
}

/// Whether `source` compiles with no warning, and with nothing but prose left over as a comment.
fn is_read(source: &str, settings: Settings, makes_up_values: bool) -> bool {
    let mut parameters = settings.parameters.to_vec();
    if makes_up_values {
        let open =
            open_parameters(source, &settings, &mut SourceMap::default()).unwrap_or_default();
        parameters.extend(open.into_iter().map(|parameter| (parameter.name, 6)));
    }
    let settings = Settings {
        parameters: &parameters,
        ..settings
    };
    let mut map = SourceMap::default();
    compile_in_dialect(source, &settings, &mut map).is_ok_and(|compiled| {
        let is_words = |&span: &Span| {
            let comment = plain_form(map.text(source, span));
            let comment = comment.trim_start_matches([' ', '#']);
            let first_word = lexer::word(comment);
            first_word.starts_with(char::is_alphabetic)
                && !first_word.contains(|character: char| character.is_ascii_digit())
                && !has_dice(comment)
                && !NOT_PROSE.iter().any(|word| starts_with_word(comment, word))
        };
        compiled.warnings.is_empty() && compiled.syntax.comments.iter().all(is_words)
    })
}
