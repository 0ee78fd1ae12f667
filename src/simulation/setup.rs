//! What makes one run the same as another.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::checksum::checksum;
use super::chunks::STREAM;
use super::rules::RecordedRules;
use crate::shape::ResultShape;
use crate::total::Scale;
use crate::{Advantage, Dialect, Engine, Limits, Program};

/// The limit on expansion of a file that does not give one.
const USUAL_EXPANSION: u64 = 200_000;

/// All that decides a run's totals. Only results that agree on it can be merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Setup {
    pub expr: String,
    pub params: BTreeMap<String, i64>,
    /// The parameters whose values are text, and the files of rules: of each, those that are in use.
    pub text_params: BTreeMap<String, String>,
    pub rules: RecordedRules,
    /// It follows from the rest, and is kept so that a result can be read without compiling it.
    pub shape: ResultShape,
    /// So does this. The histogram and the sums are of keys.
    pub scale: Scale,
    pub dialect: Dialect,
    pub advantage: Option<Advantage>,
    pub is_critical: bool,
    pub limits: RollLimits,
    pub engine: Engine,
    pub stream: u32,
    pub seed: u64,
    pub planned_count: u64,
}

/// The limits that bear on a roll. They decide whether the batch engine runs in columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RollLimits {
    length: u64,
    nesting: u64,
    dice: u64,
    steps: u64,
    /// This one decides only whether the text compiles, so the parts of a run may differ in it.
    #[serde(default = "usual_expansion")]
    expansion: u64,
}

/// The limits that the parts of a run must agree on.
impl fmt::Display for RollLimits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            length,
            nesting,
            dice,
            steps,
            expansion: _,
        } = self;
        write!(
            f,
            r#"{{"length":{length},"nesting":{nesting},"dice":{dice},"steps":{steps}}}"#
        )
    }
}

fn usual_expansion() -> u64 {
    USUAL_EXPANSION
}

/// The limits on exact odds, which the table engine needs to build its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct TableBudget {
    pub work: u64,
    pub memory: u64,
}

impl TableBudget {
    /// `None` where the defaults will do.
    pub fn of(program: &Program, engine: Engine) -> Option<Self> {
        let budget = |limits: Limits| Self {
            work: limits.odds_work,
            memory: limits.odds_memory,
        };
        let own = budget(program.limits());
        (engine == Engine::Table && own != budget(Limits::default())).then_some(own)
    }
}

/// The first thing that two setups disagree on, in words.
pub(super) struct Difference {
    pub what: &'static str,
    pub found: String,
    pub expected: String,
}

impl Setup {
    pub fn new(program: &Program, engine: Engine, seed: u64, planned_count: u64) -> Self {
        let limits = program.limits();
        Self {
            expr: program.source().to_owned(),
            params: program
                .params()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            text_params: program
                .text_params()
                .map(|(name, text)| (name.to_owned(), text.to_owned()))
                .collect(),
            rules: RecordedRules::Files(program.files_of_rules().to_vec()),
            shape: ResultShape::of(program),
            scale: program.scale(),
            dialect: program.dialect(),
            advantage: program.advantage(),
            is_critical: program.is_critical(),
            limits: RollLimits {
                length: limits.length as u64,
                nesting: limits.nesting as u64,
                dice: limits.dice,
                steps: limits.steps,
                expansion: limits.expansion as u64,
            },
            engine,
            stream: STREAM,
            seed,
            planned_count,
        }
    }

    pub fn difference_from(&self, expected: &Setup) -> Option<Difference> {
        let mut pairs = self.describe().into_iter().zip(expected.describe());
        let listed = pairs.find(|(found, expected)| found != expected);
        let listed = listed.map(|((what, found), (_, expected))| Difference {
            what,
            found,
            expected,
        });
        listed
            .or_else(|| self.rules.difference_from(&expected.rules))
            .or_else(|| {
                let [found, expected] = [self, expected].map(|setup| json(&setup.shape));
                (found != expected).then_some(Difference {
                    what: "a different kind of result",
                    found,
                    expected,
                })
            })
    }

    /// The checksum that a saved result has of all that decides its totals.
    pub fn checksum(&self, rules_checksum: &str, language: u32) -> String {
        let RollLimits {
            length,
            nesting,
            dice,
            steps,
            expansion: _,
        } = self.limits;
        let text = (
            &self.expr,
            &self.params,
            &self.text_params,
            rules_checksum,
            self.dialect.name(),
            language,
        );
        let changes = (self.advantage, self.is_critical);
        let run = (
            self.engine.name(),
            self.stream,
            self.seed,
            self.planned_count,
        );
        checksum(&(text, changes, run, [length, nesting, dice, steps]))
    }

    fn describe(&self) -> [(&'static str, String); 12] {
        let Self {
            expr,
            params,
            text_params,
            rules: _,
            shape: _,
            scale,
            dialect,
            advantage,
            is_critical,
            limits,
            engine,
            stream,
            seed,
            planned_count,
        } = self;
        [
            ("a different expression", format!("`{expr}`")),
            ("different parameters", format!("{params:?}")),
            ("different parameters", format!("{text_params:?}")),
            ("a different dialect", dialect.name().to_owned()),
            (
                "a different advantage",
                advantage.map_or("none".to_owned(), |advantage| advantage.to_string()),
            ),
            (
                "a different kind of hit",
                if *is_critical { "critical" } else { "ordinary" }.to_owned(),
            ),
            ("a different seed", seed.to_string()),
            ("a different engine", engine.name().to_owned()),
            ("a different stream", stream.to_string()),
            ("a different planned count", planned_count.to_string()),
            ("different limits", limits.to_string()),
            (
                "a different denominator of its totals",
                scale.denominator.to_string(),
            ),
        ]
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

impl From<RollLimits> for Limits {
    fn from(
        RollLimits {
            length,
            nesting,
            dice,
            steps,
            expansion,
        }: RollLimits,
    ) -> Self {
        let mut limits = Limits::default();
        limits.length = length.try_into().unwrap_or(usize::MAX);
        limits.nesting = nesting.try_into().unwrap_or(usize::MAX);
        limits.dice = dice;
        limits.steps = steps;
        limits.expansion = expansion.try_into().unwrap_or(usize::MAX);
        limits
    }
}
