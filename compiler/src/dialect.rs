//! The dialects, and the one table that says how they differ. Nothing else compares dialects.

use dicevm_vm::{Fallible, Rounding};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::check::Whole;
use crate::parser::{Comment, Parser};
use crate::paste::Spelling;
use crate::syntax::NodeId;

/// Which language an expression is written in. It is never guessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// dicevm's own notation, which takes in most of those of `dice`, `dicexp` and rpg-dice-roller.
    #[default]
    Standard,
    /// That of the Python program `dice`.
    Pydice,
    /// That of the crate `dicexp`.
    Dicexp,
    /// That of the Python package `d20`, which Avrae rolls with.
    D20,
    /// That of Roll20.
    Roll20,
    /// That of Foundry VTT.
    Foundry,
    /// That of the JavaScript library rpg-dice-roller.
    RpgDiceRoller,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Dialect] = &[
        Self::Standard,
        Self::Pydice,
        Self::Dicexp,
        Self::D20,
        Self::Roll20,
        Self::Foundry,
        Self::RpgDiceRoller,
    ];

    /// Those that an error of the standard dialect may point to.
    pub(crate) const TABLETOPS: [Dialect; 4] =
        [Self::D20, Self::Roll20, Self::Foundry, Self::RpgDiceRoller];

    /// The name that the command line and result files use.
    pub fn name(self) -> &'static str {
        DialectSpec::of(self).name
    }
}

impl std::fmt::Display for Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// Reads a dialect's [`name`](Dialect::name), in any letter case. `avrae` is `d20` too.
impl std::str::FromStr for Dialect {
    type Err = ParseDialectError;

    fn from_str(name: &str) -> Result<Self, ParseDialectError> {
        let name = if name.eq_ignore_ascii_case("avrae") {
            "d20"
        } else {
            name
        };
        Self::ALL
            .iter()
            .copied()
            .find(|dialect| dialect.name().eq_ignore_ascii_case(name))
            .ok_or(ParseDialectError)
    }
}

/// Its [`name`](Dialect::name).
impl Serialize for Dialect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Dialect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}

/// The error for a name that is no dialect's. Its message lists those that are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseDialectError;

impl std::fmt::Display for ParseDialectError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<_> = Dialect::ALL.iter().map(|dialect| dialect.name()).collect();
        write!(
            f,
            "there is no such dialect; there are {}",
            names.join(", ")
        )
    }
}

impl std::error::Error for ParseDialectError {}

/// All that sets one dialect apart from the others.
pub struct DialectSpec {
    pub(crate) name: &'static str,
    /// Reads a whole expression.
    pub(crate) parse: fn(&mut Parser) -> Fallible<NodeId>,
    /// Reads what stands in brackets, or is the value of a parameter.
    pub(crate) parse_inside: fn(&mut Parser) -> Fallible<NodeId>,
    /// The chat commands that may come first.
    pub(crate) commands: &'static [&'static [&'static str]],
    /// `[[…]]` may stand around the whole.
    pub(crate) may_be_in_brackets: bool,
    /// `[[…]]` may stand for any number.
    pub(crate) has_inline_rolls: bool,
    /// How parameters are written, if their values are pasted in as text.
    pub(crate) pastes: Option<Spelling>,
    /// `None` where each division rounds.
    pub(crate) exact: Option<ExactArithmetic>,
    /// Advantage is as Avrae has it. The text may ask for it with `adv` or `dis`, a roll with no lone d20 ignores it,
    /// and one d20 is kept before any of its modifiers run.
    pub(crate) has_avrae_advantage: bool,
    /// All white space is deleted first, even inside numbers.
    pub(crate) ignores_spaces: bool,
    /// `[labels]` may stand between tokens.
    pub(crate) has_labels: bool,
    /// So may these.
    pub(crate) comments: &'static [Comment],
    /// What makes the rest of a line a comment, if anything does.
    pub(crate) comment_mark: Option<&'static str>,
    /// `def`s may come before the expression.
    pub(crate) has_definitions: bool,
    /// There are warnings, and errors suggest spellings of the standard notation.
    pub(crate) gives_advice: bool,
    /// Dice of one kind are still such dice once `|` has joined them, and not a plain list.
    pub(crate) join_keeps_faces: bool,
    /// In the tree of a roll, each modifier is a node with a kind of its own.
    pub names_each_modifier: bool,
    /// The average is [`real_average`](crate::real_average), and not the mean.
    pub averages_as_reals: bool,
}

/// How a dialect that keeps its fractions comes to whole numbers.
pub(crate) struct ExactArithmetic {
    pub total: Whole,
    /// For a count, sides, or a number to keep.
    pub counts: Whole,
    /// For the function `round`.
    pub round: Whole,
    /// Whether `%` has the sign of its left side, and not of its right.
    pub remainder_follows_dividend: bool,
}

impl DialectSpec {
    /// What `round` does.
    pub(crate) fn round(&self) -> Whole {
        self.exact.as_ref().map_or(HALVES_AWAY, |exact| exact.round)
    }

    /// The row of `dialect`.
    #[inline]
    pub fn of(dialect: Dialect) -> &'static Self {
        match dialect {
            Dialect::Standard => &STANDARD,
            Dialect::Pydice => &PYDICE,
            Dialect::Dicexp => &DICEXP,
            Dialect::D20 => &D20,
            Dialect::Roll20 => &ROLL20,
            Dialect::Foundry => &FOUNDRY,
            Dialect::RpgDiceRoller => &RPG_DICE_ROLLER,
        }
    }
}

const HALVES_AWAY: Whole = Whole::Rounded(Rounding::Nearest);
const USUAL_COMMANDS: &[&str] = &["/r", "/roll", "!r", "!roll", ".r"];

/// What a dialect has unless its row says otherwise.
const BARE: DialectSpec = DialectSpec {
    name: "",
    parse: |parser| parser.joined(),
    parse_inside: |parser| parser.joined(),
    commands: &[],
    may_be_in_brackets: false,
    has_inline_rolls: false,
    pastes: None,
    exact: None,
    has_avrae_advantage: false,
    ignores_spaces: false,
    has_labels: false,
    comments: &[],
    comment_mark: None,
    has_definitions: false,
    gives_advice: false,
    join_keeps_faces: false,
    names_each_modifier: false,
    averages_as_reals: false,
};

static STANDARD: DialectSpec = DialectSpec {
    name: "standard",
    commands: &[USUAL_COMMANDS],
    has_labels: true,
    comments: &[Comment::HASH, Comment::SLASHES],
    comment_mark: Some("# "),
    has_definitions: true,
    gives_advice: true,
    join_keeps_faces: true,
    ..BARE
};

static PYDICE: DialectSpec = DialectSpec {
    name: "pydice",
    parse: |parser| parser.pydice(0),
    parse_inside: |parser| parser.pydice(0),
    names_each_modifier: true,
    ..BARE
};

static DICEXP: DialectSpec = DialectSpec {
    name: "dicexp",
    parse: |parser| parser.dicexp(),
    parse_inside: |parser| parser.dicexp(),
    ignores_spaces: true,
    averages_as_reals: true,
    ..BARE
};

static D20: DialectSpec = DialectSpec {
    name: "d20",
    parse: |parser| parser.d20(),
    parse_inside: |parser| parser.d20_arithmetic(),
    commands: &[USUAL_COMMANDS],
    may_be_in_brackets: true,
    exact: Some(ExactArithmetic {
        total: Whole::Rounded(Rounding::TowardZero),
        counts: Whole::Already,
        round: HALVES_AWAY,
        remainder_follows_dividend: false,
    }),
    comment_mark: Some(""),
    has_avrae_advantage: true,
    has_labels: true,
    ..BARE
};

static ROLL20: DialectSpec = DialectSpec {
    name: "roll20",
    parse: |parser| parser.roll20(),
    parse_inside: |parser| parser.roll20_arithmetic(),
    commands: &[USUAL_COMMANDS, &["/gmroll", "/gr"]],
    has_inline_rolls: true,
    pastes: Some(Spelling::Braces),
    exact: Some(ExactArithmetic {
        total: Whole::Shown,
        counts: Whole::HalvesUp,
        round: Whole::HalvesUp,
        remainder_follows_dividend: true,
    }),
    has_labels: true,
    comments: &[Comment::OPTION],
    comment_mark: Some(""),
    ..BARE
};

static FOUNDRY: DialectSpec = DialectSpec {
    name: "foundry",
    parse: |parser| parser.foundry(),
    parse_inside: |parser| parser.foundry(),
    commands: &[
        USUAL_COMMANDS,
        &[
            "/publicroll",
            "/pr",
            "/gmroll",
            "/gmr",
            "/blindroll",
            "/broll",
            "/br",
            "/selfroll",
            "/sr",
        ],
    ],
    may_be_in_brackets: true,
    pastes: Some(Spelling::Dotted),
    exact: Some(ExactArithmetic {
        total: Whole::Shown,
        counts: Whole::Already,
        round: Whole::HalvesUp,
        remainder_follows_dividend: true,
    }),
    has_labels: true,
    comments: &[Comment::HASH],
    comment_mark: Some("# "),
    ..BARE
};

static RPG_DICE_ROLLER: DialectSpec = DialectSpec {
    name: "rpg-dice-roller",
    parse: |parser| parser.rpg_dice_roller(),
    parse_inside: |parser| parser.rpg_dice_roller(),
    commands: &[USUAL_COMMANDS],
    may_be_in_brackets: true,
    exact: Some(ExactArithmetic {
        total: Whole::Shown,
        counts: Whole::Already,
        round: HALVES_AWAY,
        remainder_follows_dividend: false,
    }),
    has_labels: true,
    comments: &[Comment::HASH, Comment::SLASHES, Comment::BLOCK],
    comment_mark: Some("# "),
    ..BARE
};
