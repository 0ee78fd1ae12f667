//! The dialects of the tabletops, against the standard one and on the formulas of their cases.

use dicevm::{Compiler, Dialect};

use crate::race::{race, race_all};
use crate::rolling::{SLICE, fill, roll, the_ten};
use crate::table::{Table, code, number, ratio};

const DIALECTS: [Dialect; 4] = [
    Dialect::D20,
    Dialect::Roll20,
    Dialect::Foundry,
    Dialect::RpgDiceRoller,
];

/// What each of those dialects writes for a part of a workload. An empty one cannot be written.
const SPELLINGS: [(&str, [&str; 4]); 3] = [
    ("!", ["e6", "!", "x", "!"]),
    (">=8", ["", ">8", "cs>=8", ">=8"]),
    ("ro<=2", ["ro<3", "ro<2", "r<=2", "ro<=2"]),
];

pub fn speed() {
    workloads();
    let own = ["roll20", "foundry"]
        .map(|name| format!("{}/../tests/cases/{name}.jsonl", env!("CARGO_MANIFEST_DIR")));
    std::env::var("FORMULAS")
        .unwrap_or(own.join(" "))
        .split_whitespace()
        .for_each(formulas);
}

fn workloads() {
    let headings = [
        "Workload",
        "`standard`, ns",
        "`d20`",
        "`roll20`",
        "`foundry`",
        "`rpg-dice-roller`",
    ];
    for (path, fills) in [("`fill`", true), ("`roll`", false)] {
        let mut table = Table::new(
            &format!("The time of {path} in each dialect, against `standard`"),
            &headings,
        );
        for (text, _) in the_ten().0 {
            let spelled =
                |place: usize| match SPELLINGS.iter().find(|(ours, _)| text.contains(ours)) {
                    Some((ours, theirs)) => Some(text.replace(ours, theirs[place]))
                        .filter(|_| !theirs[place].is_empty()),
                    None => Some(text.to_owned()),
                };
            let compiled = |place: usize| {
                Some(
                    Compiler::new()
                        .dialect(DIALECTS[place])
                        .compile(&spelled(place)?)
                        .unwrap(),
                )
            };
            let programs = [
                dicevm::compile(text).ok(),
                compiled(0),
                compiled(1),
                compiled(2),
                compiled(3),
            ];
            let runner = |program| {
                if fills {
                    fill(program, SLICE)
                } else {
                    roll(program)
                }
            };
            let [Some(standard), others @ ..] =
                race(programs.each_ref().map(|it| it.as_ref().map(runner)))
            else {
                unreachable!("the standard dialect spells them all")
            };
            let [a, b, c, d] = others.map(|time| ratio(time, standard));
            table.row(&code(text), [number(standard), a, b, c, d]);
        }
        table.finish_with_means();
    }
}

/// Those in a file of cases that roll dice, and have odds.
fn formulas(path: &str) {
    let mut table = Table::new(
        "Formulas, in ns a roll",
        &["Formula", "`roll`", "`fill`", "Faster by"],
    );
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let compiler = Compiler::new().dialect(case["dialect"].as_str().unwrap().parse().unwrap());
        let params = case["params"].as_object().into_iter().flatten();
        let compiler = params.fold(compiler, |compiler, (name, value)| {
            compiler.param_text(
                name,
                value.as_str().map_or(value.to_string(), str::to_owned),
            )
        });
        let has_dice = case["faces"]
            .as_array()
            .is_some_and(|faces| !faces.is_empty());
        if let Ok(program) = compiler.compile(case["expr"].as_str().unwrap())
            && has_dice
            && program.distribution().is_ok()
        {
            let [roll, fill] = race_all([roll(&program), fill(&program, SLICE)]);
            table.row(
                &code(case["id"].as_str().unwrap()),
                [number(roll), number(fill), ratio(roll, fill)],
            );
        }
    }
    table.finish_with_means();
}
