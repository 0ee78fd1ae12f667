//! The reference cases in `tests/cases`.

use std::collections::BTreeMap;

use dicevm::{Compiler, Dialect, Error, Program, Roller, Total};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    pub expr: String,
    dialect: Option<String>,
    #[serde(default)]
    params: BTreeMap<String, serde_json::Value>,
    pub faces: Option<Vec<i64>>,
    pub total: Option<Total>,
    value: Option<f64>,
    comment: Option<String>,
    #[serde(default, deserialize_with = "given")]
    crit: Option<serde_json::Value>,
    outcome: Option<serde_json::Value>,
    text: Option<String>,
    values: Option<Vec<i64>>,
    #[serde(default)]
    ordered: bool,
    #[serde(default)]
    error: bool,
    #[serde(default)]
    mentions: Vec<String>,
    #[serde(default)]
    omits: Vec<String>,
    warning: Option<bool>,
    pub min: Option<i64>,
    pub max: Option<i64>,
    pub average: Option<f64>,
    pub mean: Option<f64>,
    pub variance: Option<f64>,
    #[serde(default)]
    pub pmf: BTreeMap<i64, f64>,
}

/// Tells a null from a field that is left out.
fn given<'de, D: serde::Deserializer<'de>>(
    field: D,
) -> Result<Option<serde_json::Value>, D::Error> {
    Deserialize::deserialize(field).map(Some)
}

impl Case {
    pub fn compile(&self) -> Result<Program, Error> {
        self.compiler().compile(&self.expr)
    }

    pub fn compiler(&self) -> Compiler {
        let dialect = self
            .dialect
            .as_ref()
            .map_or(Dialect::Standard, |name| name.parse().unwrap());
        let compiler = Compiler::new().dialect(dialect);
        self.params
            .iter()
            .fold(compiler, |compiler, (name, value)| match value.as_str() {
                Some(text) => compiler.param_text(name, text),
                None => compiler.param(name, value.as_i64().unwrap()),
            })
    }

    pub fn name(&self) -> String {
        format!("{}: {}", self.id, self.expr)
    }
}

pub fn load(files: &[&str]) -> Vec<Case> {
    let read = |file| {
        std::fs::read_to_string(format!(
            "{}/tests/cases/{file}.jsonl",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
    };
    files
        .iter()
        .flat_map(|file| {
            read(file)
                .lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect::<Vec<Case>>()
        })
        .collect()
}

pub const ROLLS: [&str; 14] = [
    "forms",
    "faults",
    "core",
    "groups",
    "pydice",
    "dicexp",
    "language",
    "typed",
    "corners",
    "others",
    "d20",
    "roll20",
    "foundry",
    "rpg-dice-roller",
];
pub const DISTRIBUTIONS: [&str; 2] = ["odds", "games"];

/// Every case that is a valid program.
pub fn programs() -> impl Iterator<Item = (Case, Program)> {
    load(&ROLLS)
        .into_iter()
        .chain(load(&DISTRIBUTIONS))
        .filter(|case| !case.error)
        .map(|case| {
            let program = case.compile().unwrap();
            (case, program)
        })
}

#[test]
fn scripted_faces_give_the_expected_results() {
    let cases: Vec<_> = load(&ROLLS)
        .into_iter()
        .filter(|case| case.total.is_some())
        .collect();
    assert!(cases.len() > 2_700);
    for case in cases {
        let name = case.name();
        let roll = case.compile().and_then(|program| {
            Roller::seeded(0).trace_faces(&program, case.faces.as_deref().unwrap_or_default())
        });
        let roll = roll.unwrap_or_else(|error| panic!("{name}: {error}"));
        let total = case.total.unwrap();
        assert!(
            roll.true_total() == total
                || total.whole().is_none() && (roll.value() - total.to_f64()).abs() < 1e-9,
            "{name}"
        );
        assert_eq!(
            (roll.total(), roll.tree().total()),
            (total.floor(), Some(total.floor())),
            "{name}"
        );
        let mut nodes = vec![roll.tree()];
        while let Some(node) = nodes.pop() {
            assert!(
                case.expr
                    .get(node.span())
                    .is_some_and(|text| !text.is_empty()),
                "{name}"
            );
            nodes.extend(node.children());
        }
        let outcome = case
            .outcome
            .unwrap_or(serde_json::to_value(roll.true_total()).unwrap());
        assert_eq!(
            serde_json::to_value(roll.outcome()).unwrap(),
            outcome,
            "{name}"
        );
        if let Some(text) = case.text {
            assert_eq!(roll.text(), text, "{name}");
        }
        if let Some(mut expected) = case.values {
            let mut values = roll.values().expect(&name);
            if !case.ordered {
                values.sort();
                expected.sort();
            }
            assert_eq!(values, expected, "{name}");
        }
        assert!(
            case.value
                .is_none_or(|value| (roll.value() - value).abs() < 1e-9),
            "{name}"
        );
        assert!(
            case.comment
                .is_none_or(|comment| roll.program().comment() == Some(comment)),
            "{name}"
        );
        assert!(
            case.crit
                .is_none_or(|crit| serde_json::to_value(roll.critical()).unwrap() == crit),
            "{name}"
        );
        let warnings = format!("{:?}", roll.program().warnings());
        assert!(
            case.mentions.iter().all(|word| warnings.contains(word)),
            "{name}"
        );
        if let Some(warns) = case.warning {
            assert_eq!(!roll.program().warnings().is_empty(), warns, "{name}");
        }
    }
}

#[test]
fn bad_cases_are_refused_with_their_cause() {
    for case in load(&ROLLS).into_iter().filter(|case| case.error) {
        let roll = case
            .compile()
            .and_then(|program| match case.faces.as_deref() {
                None | Some([]) => Roller::seeded(0).trace(&program),
                Some(faces) => Roller::seeded(0).trace_faces(&program, faces),
            });
        let message = roll.expect_err(&case.name()).to_string();
        for word in &case.mentions {
            assert!(
                message.to_lowercase().contains(&word.to_lowercase()),
                "{}: {message}",
                case.name()
            );
        }
        for word in &case.omits {
            assert!(!message.contains(word), "{}: {message}", case.name());
        }
    }
}

/// `roll` takes the fused kernels and `trace` the plain rules, so this tests each against the other.
#[test]
fn roll_and_trace_give_the_same_totals_for_a_seed() {
    for (seed, (case, program)) in (0..).zip(programs()) {
        let mut rolling = Roller::seeded(seed);
        let mut tracing = Roller::seeded(seed);
        for _ in 0..200 {
            let rolled = rolling.roll_total(&program).map_err(|error| error.kind());
            assert_eq!(
                rolled,
                tracing
                    .trace(&program)
                    .map(|roll| roll.true_total())
                    .map_err(|error| error.kind()),
                "{}",
                case.name()
            );
            if rolled.is_err() {
                break;
            }
        }
    }
}

/// Later rolls fill in the layout that the first one left, while the pieces come from the tree each time.
#[test]
fn the_text_of_every_roll_is_its_pieces() {
    for (case, program) in programs() {
        let mut roller = Roller::seeded(1);
        for roll in (0..5).filter_map(|_| roller.trace(&program).ok()) {
            let mut pieces = String::new();
            roll.for_each_piece(|piece| pieces += &piece.to_string());
            assert_eq!(roll.text(), pieces, "{}", case.name());
            let shown = roll.to_string();
            let is_whole = roll.value() == roll.total() as f64;
            let result = if is_whole {
                &roll.outcome().to_string()
            } else {
                shown.rsplit(' ').next().unwrap()
            };
            assert_eq!(
                shown,
                format!("{program}: {pieces} = {result}"),
                "{}",
                case.name()
            );
        }
    }
}
