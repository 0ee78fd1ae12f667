//! The reference cases in `tests/cases/commands`, each of which is a whole command line.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{BINARY, finish};

#[derive(Deserialize)]
struct Case {
    id: String,
    args: Vec<String>,
    expect: Expected,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    /// A number, or `"nonzero"`.
    status: Option<Value>,
    #[serde(default)]
    stdout_has: String,
    #[serde(default)]
    stderr_has: String,
    stdout_lacks: Option<String>,
    /// Values of the first line of JSON, by their paths.
    #[serde(default)]
    json: BTreeMap<String, Value>,
}

#[test]
fn text_that_is_easily_misread_gives_what_was_meant_or_is_refused() {
    check(include_str!("../../cases/commands/defaults.jsonl"));
}

#[test]
fn figures_are_true_from_the_engine_to_the_output() {
    check(include_str!("../../cases/commands/figures.jsonl"));
}

fn check(cases: &str) {
    for line in cases.lines() {
        let Case { id, args, expect } = serde_json::from_str(line).unwrap();
        let run = finish(assert_cmd::Command::new(BINARY).args(args));
        let statuses = match expect.status.map(|status| status.as_i64()) {
            None => 0..=2,
            Some(None) => 1..=2,
            Some(Some(status)) => status..=status,
        };
        assert!(
            statuses.contains(&run.status.into()),
            "{id}: {}{}",
            run.out,
            run.err
        );
        assert!(
            run.out.contains(&expect.stdout_has) && run.err.contains(&expect.stderr_has),
            "{id}"
        );
        assert!(
            expect
                .stdout_lacks
                .is_none_or(|text| !run.out.contains(&text)),
            "{id}: {}",
            run.out
        );
        for (path, value) in expect.json {
            let found = run.json()[0]
                .pointer(&format!("/{}", path.replace('.', "/")))
                .cloned()
                .unwrap_or_default();
            let is_close = found
                .as_f64()
                .zip(value.as_f64())
                .is_some_and(|(found, value)| (found - value).abs() < 1e-9);
            assert!(found == value || is_close, "{id}: {found}");
        }
    }
}
