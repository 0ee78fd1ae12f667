//! The files of `examples/rules`. Each definition is held to odds that are counted here, with no help from dicevm.

mod blades;
mod dnd;
mod games;
mod genesys;
mod odds;
mod pathfinder;
mod risk;
mod table_games;

use std::collections::{BTreeSet, HashMap};

use dicevm::Compiler;
use serde::Serialize;
use serde_json::{Value, json};

use crate::command::run;
use odds::Odds;

/// One file, and those of its definitions that nothing has asked about yet.
struct RulesFile {
    path: String,
    unasked: BTreeSet<String>,
}

impl RulesFile {
    /// Has `ask` put its questions, which must name every definition. The command in the file's heading must run too.
    fn test(name: &str, ask: impl FnOnce(&mut Self)) {
        let path = format!("examples/rules/{name}");
        let text = std::fs::read_to_string(&path).unwrap();
        let compiler = Compiler::new().rules(&text).unwrap();
        let mut file = Self {
            unasked: compiler
                .definitions()
                .map(|(name, _)| name.to_owned())
                .collect(),
            path,
        };
        ask(&mut file);
        assert!(file.unasked.is_empty(), "not tested: {:?}", file.unasked);

        let heading = text
            .lines()
            .find_map(|line| line.strip_prefix("#   dicevm "))
            .unwrap();
        let run = run(&heading.replace(name, &file.path));
        assert_eq!((run.status, &*run.err), (0, ""), "{heading}");
    }

    /// What `dist` says of a `question`, which must have no warning.
    fn ask(&mut self, question: &str) -> Value {
        for name in question.split(|c: char| !c.is_alphanumeric() && c != '_') {
            self.unasked.remove(name);
        }
        let run = run(&format!(
            "dist --format json --rules {} '{question}'",
            self.path
        ));
        assert_eq!((run.status, &*run.err), (0, ""), "{question}");
        run.json().swap_remove(0)
    }

    fn is_worth(&mut self, question: &str, expected: f64) {
        let mean = self.ask(question)["mean"].as_f64().unwrap();
        assert!(
            (mean - expected).abs() < 1e-8,
            "{question}: {mean}, and not {expected}"
        );
    }

    fn gives<T: Serialize>(&mut self, question: &str, expected: Odds<T>) {
        let report = self.ask(question);
        let found = report.get("outcomes").unwrap_or(&report["pmf"]).clone();
        let mut gaps: HashMap<Value, f64> = serde_json::from_value::<Vec<_>>(found)
            .unwrap()
            .into_iter()
            .collect();
        for (outcome, chance) in expected.0 {
            *gaps.entry(json!(outcome)).or_default() -= chance;
        }
        for (outcome, gap) in gaps {
            assert!(
                gap.abs() < 1e-10,
                "{question}: the chance of {outcome} is out by {gap}"
            );
        }
    }
}
