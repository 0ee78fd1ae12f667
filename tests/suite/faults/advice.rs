//! Every spelling that a message suggests must compile, and mean what the message says.

use std::ops::Range;

use dicevm::{Compiler, Roller};

use crate::cases;

/// After the first of these, whatever a message quotes is a suggestion.
const CUES: [&str; 6] = [
    "write `",
    "as in `",
    "written `",
    "use `",
    "with `",
    "parentheses: `",
];

/// What a message about `text` at `span` suggests.
fn suggestions(message: &str) -> Vec<&str> {
    let Some(start) = CUES
        .iter()
        .filter_map(|cue| Some(message.find(cue)? + cue.len() - 1))
        .min()
    else {
        return Vec::new();
    };
    // What follows these is the user's own text, or the name of a dialect.
    let end = [", but ", " (by way of ", "the dialect"]
        .iter()
        .filter_map(|cue| message[start..].find(cue))
        .min();
    message[start..end.map_or(message.len(), |end| start + end)]
        .split('`')
        .skip(1)
        .step_by(2)
        .collect()
}

/// A suggestion is a whole expression, or stands in the place of what is marked, or is a modifier
/// or a function.
fn compiles(suggestion: &str, text: &str, span: Range<usize>, compiler: &Compiler) -> bool {
    let filled = suggestion
        .replace("# …", "1 # …")
        .replace("else: …", "match(1, else: 1)")
        .replace('…', "1")
        .replace("name", "n")
        .replace("a**b", "2**3");
    let in_place = format!("{}{filled}{}", &text[..span.start], &text[span.end..]);
    let on_dice = [
        format!("4d6{filled}"),
        format!("4d6>3{filled}"),
        format!("4d6{filled}3"),
        format!("4d20{filled}"),
    ];
    let compiler = compiler
        .clone()
        .param(filled.trim_start_matches('@'), 1)
        .param("mod", 1);
    let is_valid = |text: &String| compiler.compile(text).is_ok();
    // A suggestion may use the names that the text binds.
    let bound = text
        .rfind(" in ")
        .map(|at| format!("{} in {filled}", &text[..at]));
    let defined = text
        .rfind(';')
        .map(|at| format!("{}; let a = 1 in let b = 1 in {filled}", &text[..at]));
    let in_a_form = [
        format!("{filled}(4d6)"),
        format!("{filled} 1 then 1 else 1"),
        format!("def a = 1{filled} a"),
        format!("1>0 {filled} 1>0"),
    ];
    let call = format!("{filled}({text})");
    is_valid(&filled)
        || compiler.clone().rules(&filled).is_ok()
        || is_valid(&call)
        || is_valid(&in_place)
        || on_dice.iter().any(is_valid)
        || bound.iter().chain(&defined).any(is_valid)
        || !filled.contains(' ') && in_a_form.iter().any(is_valid)
}

/// The suggestions for `text`, each with whether it compiles.
fn advice(text: &str, compiler: &Compiler) -> Vec<(String, bool)> {
    let messages: Vec<(String, Range<usize>)> = match compiler.compile(text) {
        Ok(program) => program
            .warnings()
            .iter()
            .map(|warning| (warning.message().to_owned(), warning.span().unwrap_or(0..0)))
            .collect(),
        Err(error) => vec![(error.message().to_owned(), error.span().unwrap_or(0..0))],
    };
    let mut all = Vec::new();
    for (message, span) in messages {
        for suggestion in suggestions(&message) {
            all.push((
                format!("{suggestion}    from {text}: {message}"),
                compiles(suggestion, text, span.clone(), compiler),
            ));
        }
    }
    all
}

#[test]
fn every_suggested_spelling_compiles() {
    let standard = Compiler::new().param("mod", 5);
    let files = [
        include_str!("../../messages/errors.txt"),
        include_str!("../../messages/misreadings.txt"),
        include_str!("../../messages/warnings.txt"),
        include_str!("../../messages/rules.txt"),
        include_str!("../../messages/anydice.txt"),
    ];
    let inputs = files.into_iter().flat_map(str::lines);
    let mut all: Vec<_> = inputs
        .flat_map(|line| advice(line.split(" <- ").next().unwrap(), &standard))
        .collect();
    all.extend(
        cases::load(&cases::ROLLS)
            .iter()
            .flat_map(|case| advice(&case.expr, &case.compiler().literal())),
    );
    let broken: Vec<_> = all
        .iter()
        .filter(|(_, compiles)| !compiles)
        .map(|(advice, _)| advice.as_str())
        .collect();
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    assert!(all.len() > 200, "{}", all.len());
}

#[test]
fn a_spelling_that_does_not_compile_is_noticed() {
    assert_eq!(
        suggestions("`a` is wrong: write `1d6<(min)` or `dl1`"),
        ["1d6<(min)", "dl1"]
    );
    assert!(!compiles(
        "1d6<(min)",
        "1d6<min(5,9)",
        3..4,
        &Compiler::new()
    ));
    assert!(compiles("dl1", "4d6pl1", 3..6, &Compiler::new()));
}

#[test]
fn suggested_spellings_mean_what_the_message_says() {
    let cases: [(&str, &str, &[i64], i64); 4] = [
        ("3d8!!-L", "3d8!!dl1", &[1, 2, 3], 5),
        ("{1d12,1d12}<min(5,9)", "{1d12,1d12}<(min(5,9))", &[4, 5], 1),
        ("(@hp/100) * 2d8", "2d8*@hp/100", &[8, 4], 5),
        ("10d10 >= 8", "(10d10)>=8", &[1; 10], 1),
    ];
    let compiler = Compiler::new().param("hp", 45);
    for (text, suggestion, faces, total) in cases {
        assert!(
            advice(text, &compiler)
                .iter()
                .any(|(advice, _)| advice.starts_with(&format!("{suggestion} "))),
            "{text}"
        );
        assert_eq!(
            Roller::seeded(1)
                .trace_faces(&compiler.compile(suggestion).unwrap(), faces)
                .unwrap()
                .total(),
            total
        );
    }
}
