//! The examples of the README and the manual. Those in Rust are doctests.

use std::fs;
use std::path::PathBuf;

#[test]
fn examples_print_what_they_show() {
    trycmd::TestCases::new()
        .env("COLUMNS", "")
        .case("README.md")
        .case("docs/**/*.md");
}

fn texts_in(folder: &str, extension: &str) -> Vec<String> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let is_wanted = |path: &PathBuf| path.extension().is_some_and(|found| found == extension);
    paths
        .filter(is_wanted)
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

/// A console example is one line, so longer rules are in files, and a page quotes them in a `dice` block.
#[test]
fn quoted_rules_are_those_that_the_examples_run() {
    let files = [
        texts_in("examples", "dice"),
        texts_in("examples/rules", "dice"),
        texts_in("examples", "anydice"),
    ]
    .concat();
    let pages = [texts_in(".", "md"), texts_in("docs", "md")].concat();
    let blocks = pages
        .iter()
        .flat_map(|page| page.split("```").skip(1).step_by(2));
    let quotes: Vec<_> = blocks
        .filter_map(|block| {
            block
                .strip_prefix("dice")
                .or(block.strip_prefix("anydice\n"))
        })
        .collect();
    assert!(!quotes.is_empty());
    for quote in quotes {
        assert!(
            files.iter().any(|file| file.contains(quote)),
            "no file in examples/ has:{quote}"
        );
    }
}

/// Each row of those tables ends with an expression and its mean.
#[test]
fn translations_have_the_means_that_they_show() {
    let page = fs::read_to_string("docs/anydice-and-icepool.md").unwrap();
    let tables = page
        .split("\n\n")
        .filter(|table| table.contains("| dicevm | Mean |"));
    let rows: Vec<_> = tables.flat_map(|table| table.lines().skip(2)).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let cells: Vec<_> = row.trim_end_matches(" |").split(" | ").collect();
        let [.., text, mean] = cells[..] else {
            panic!("too few cells: {row}")
        };
        let text = text.trim_matches('`').replace(r"\|", "|");
        let program = dicevm::compile(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert!(program.warnings().is_empty(), "{text}");
        #[cfg(feature = "anydice")]
        if let [theirs, _, _, _] = cells[..] {
            let run = dicevm::anydice(&format!("output {}", theirs.trim_matches(['|', ' ', '`'])))
                .unwrap();
            let odds = run.outputs[0].odds.as_ref().unwrap();
            // AnyDice cuts an explosion short.
            assert!(
                format!("{:.3}", odds.mean()) == mean || theirs.contains("explode"),
                "{theirs}"
            );
        }
        assert_eq!(
            format!("{:.3}", program.distribution().unwrap().mean()),
            mean,
            "{text}"
        );
    }
}
