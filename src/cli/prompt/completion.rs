//! What Tab completes at the prompt.

use std::collections::BTreeSet;

use dicevm::Dialect;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::{Context, Helper};

use super::{command, session};
use crate::args::Common;

const KEYWORDS: [&str; 17] = [
    "and", "or", "not", "if", "then", "else", "let", "in", "def", "roll", "for", "where", "give",
    "loop", "while", "do", "rounds",
];
const FUNCTIONS: [&str; 20] = [
    "abs",
    "min",
    "max",
    "floor",
    "ceil",
    "round",
    "repeat",
    "count",
    "nth",
    "commonest",
    "each",
    "distinct",
    "sets",
    "runs",
    "without",
    "deal",
    "choose",
    "rival",
    "sum",
    "match",
];

/// The names in scope. One that takes arguments ends in `(`.
pub struct Completions(BTreeSet<String>);

impl Completions {
    pub fn new(common: &Common) -> Self {
        let mut names: BTreeSet<_> = common
            .params
            .iter()
            .map(|param| format!("@{}", param.name))
            .collect();
        if common.dialect() == Dialect::Standard {
            names.extend(KEYWORDS.map(str::to_owned));
            names.extend(FUNCTIONS.map(|name| format!("{name}(")));
            let opened = |(name, arguments): (&str, Vec<&str>)| {
                if arguments.is_empty() {
                    name.to_owned()
                } else {
                    format!("{name}(")
                }
            };
            names.extend(common.definitions.definitions().map(opened));
        }
        Self(names)
    }

    /// Where the name that `typed` ends with starts, and what it may become.
    fn after<'a>(&'a self, typed: &str) -> (usize, BTreeSet<&'a str>) {
        let is_letter = |character: char| character.is_alphanumeric() || character == '_';
        let dotted = typed.trim_end_matches(|character| is_letter(character) || character == '.');
        let start = dotted
            .strip_suffix('@')
            .unwrap_or_else(|| typed.trim_end_matches(is_letter))
            .len();
        let commands = command::NAMES
            .into_iter()
            .chain(session::COMMANDS)
            .filter(|_| start == 0);
        let begun = typed[start..].to_lowercase();
        let names = self.0.iter().map(String::as_str).chain(commands);
        (
            start,
            names
                .filter(|name| name.to_lowercase().starts_with(&begun))
                .collect(),
        )
    }
}

impl Completer for Completions {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let typed = &line[..cursor];
        if typed.trim_start().starts_with("load ") {
            return FilenameCompleter::new().complete_path(line, cursor);
        }
        // Tab indents, as it must where rules are pasted into a terminal that does not mark a paste.
        let (start, names) = if typed.trim().is_empty() {
            (cursor, ["  "].into())
        } else {
            self.after(typed)
        };
        let pair = |name: &str| Pair {
            display: name.trim_end_matches('(').to_owned(),
            replacement: name.to_owned(),
        };
        Ok((start, names.into_iter().map(pair).collect()))
    }
}

impl Helper for Completions {}
impl rustyline::highlight::Highlighter for Completions {}
impl rustyline::validate::Validator for Completions {}
impl rustyline::hint::Hinter for Completions {
    type Hint = String;
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use dicevm_compiler::syntax::Function;

    use super::*;
    use crate::args::Cli;

    fn completions(typed: &str) -> Vec<String> {
        let mut common = Cli::parse_from(["dicevm", "-p", "str.mod=3", "-p", "sword=1d8"]).common;
        common.definitions = common
            .with_rules("rules", "def sneak = 3d6 def smite(n) = (n)d8")
            .unwrap();
        let names = Completions::new(&common);
        let (start, found) = names.after(typed);
        found
            .into_iter()
            .map(|name| format!("{}{name}", &typed[..start]))
            .collect()
    }

    #[test]
    fn names_of_every_kind_are_completed_and_commands_only_at_the_start() {
        assert_eq!(
            completions("s"),
            ["sets(", "sim", "smite(", "sneak", "sum("]
        );
        assert_eq!(
            completions("火+S"),
            ["火+sets(", "火+smite(", "火+sneak", "火+sum("]
        );
        assert_eq!(completions("1d20+@s"), ["1d20+@str.mod", "1d20+@sword"]);
        assert_eq!(completions("@str.m"), ["@str.mod"]);
        assert_eq!(completions("for x in 1..sn"), ["for x in 1..sneak"]);
        assert_eq!(completions("loop () whi"), ["loop () while"]);
    }

    #[test]
    fn every_function_is_completed() {
        for name in Function::ALL.map(Function::name) {
            assert!(completions(name).contains(&format!("{name}(")), "{name}");
        }
    }
}
