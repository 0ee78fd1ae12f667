//! The same requests through the library and the command. The tests of Python and JavaScript send them too,
//! and all four must give the text and the CSV in `tests/interfaces`.

use std::collections::BTreeMap;

use dicevm::report::{Best, Request, View};
use dicevm::{Compiler, Total};
use serde::Deserialize;
use serde_json::Value;

use super::{BINARY, finish};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    id: String,
    series: Vec<String>,
    sheet: Option<String>,
    dialect: Option<String>,
    sweep: BTreeMap<String, Vec<i64>>,
    at_least: Vec<Value>,
    order: Vec<String>,
    field: Option<String>,
    reach: Option<String>,
    best: Option<Best>,
    against: Option<String>,
    title: Option<String>,
    rolls: Option<u64>,
    seed: u64,
}

fn by_library(case: &Case) -> String {
    let compiler = Compiler::new().dialect(
        case.dialect
            .as_deref()
            .unwrap_or("standard")
            .parse()
            .unwrap(),
    );
    let mut request = case
        .series
        .iter()
        .fold(Request::new(compiler), Request::expression)
        .order(&case.order);
    request = case
        .sheet
        .iter()
        .fold(request, |request, text| request.sheet("sheet", text));
    request = case.sweep.iter().fold(request, |request, (name, values)| {
        request.sweep(name, values.clone())
    });
    request = case
        .at_least
        .iter()
        .fold(request, |request, target| match target.as_str() {
            Some(word) => request.word(View::AtLeast, word),
            None => request.at_least(Total::deserialize(target).unwrap()),
        });
    request = case.field.iter().fold(request, Request::field);
    request = case.reach.iter().fold(request, |request, goal| {
        request.reach(goal.parse().unwrap())
    });
    request = case.best.into_iter().fold(request, Request::best);
    request = case.against.iter().fold(request, Request::against);
    request = case.title.iter().fold(request, Request::title);
    let report = match case.rolls {
        Some(rolls) => request.simulate(|simulation| simulation.count(rolls).seed(case.seed).run()),
        None => request.exact(),
    };
    let report = report.unwrap();
    let mut written = Vec::new();
    report
        .write_text(&mut written)
        .and_then(|()| report.write_csv(&mut written))
        .unwrap();
    String::from_utf8(written).unwrap()
}

fn by_command(case: &Case) -> String {
    let mut arguments = match case.rolls {
        Some(rolls) => vec![
            "sim".to_owned(),
            format!("--count={rolls}"),
            format!("--seed={}", case.seed),
        ],
        None => vec!["dist".to_owned()],
    };
    let best = case.best.map(|best| format!("{best:?}"));
    let order = Some(case.order.join(",")).filter(|order| !order.is_empty());
    let flags = [
        ("dialect", &case.dialect),
        ("order", &order),
        ("field", &case.field),
        ("reach", &case.reach),
        ("best", &best),
        ("against", &case.against),
        ("title", &case.title),
    ];
    arguments.extend(
        flags
            .into_iter()
            .filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?))),
    );
    arguments.extend(
        case.at_least
            .iter()
            .map(|target| format!("--at-least={target}")),
    );
    for (name, values) in &case.sweep {
        arguments.push(format!(
            "--param={name}={}",
            String::from_iter(values.iter().map(|value| format!("{value},")))
        ));
    }
    arguments.extend(case.series.iter().cloned());
    let written = |format| {
        let mut command = assert_cmd::Command::new(BINARY);
        command
            .args(&arguments)
            .arg(format)
            .env_remove("COLUMNS")
            .write_stdin(case.sheet.clone().unwrap_or_default());
        finish(&mut command).out
    };
    written("--format=text") + &written("--format=csv")
}

#[test]
fn every_interface_gives_the_same_figures() {
    for line in include_str!("../../interfaces/requests.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let written = by_library(&case);
        assert_eq!(by_command(&case), written, "{}", case.id);
        insta::with_settings!({ snapshot_path => "../../interfaces", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(case.id.clone(), written);
        });
    }
}
