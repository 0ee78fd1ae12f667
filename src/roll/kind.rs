//! The kinds of node in the tree of a roll.

use std::fmt;

/// Declares the enum, so that each kind's name is that of its variant.
macro_rules! node_kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// What a [`Node`](crate::Node) does. The names are those of the Python program `dice`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum NodeKind {
            $($(#[$doc])* $kind,)*
        }

        impl NodeKind {
            /// The name of the variant, which JSON output uses.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($kind),)*
                }
            }
        }
    };
}

node_kinds! {
    /// A literal or a parameter.
    Number,
    /// A name that is bound to a value.
    Name,
    /// Dice whose numbers are all written out.
    Roll,
    /// Dice with a number that is worked out.
    Dice,
    /// The same for `u` or Fate dice, in the pydice dialect.
    FudgeDice,
    /// The same for `w` dice.
    WildDice,
    /// All the modifiers after a parenthesis, a group or a call.
    Modified,
    /// pydice's `x`.
    Explode,
    /// pydice's `r`.
    Reroll,
    /// pydice's `rr`.
    ForceReroll,
    /// pydice's `a`.
    Again,
    /// pydice's `h`.
    Highest,
    /// pydice's `l`.
    Lowest,
    /// pydice's `m`.
    Middle,
    /// pydice's `e`.
    Successes,
    /// pydice's `f`.
    SuccessFail,
    /// pydice's `s`.
    Sort,
    /// `t`.
    Total,
    /// `-a`.
    Negate,
    /// `+-a`.
    AddEvenSubOdd,
    /// `not a`.
    Not,
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`, or `a // b`.
    Div,
    /// `a % b`.
    Modulo,
    /// `a ** b`.
    Power,
    /// `a == b`.
    Equal,
    /// `a <> b`.
    NotEqual,
    /// `a < b`.
    Less,
    /// `a <= b`.
    AtMost,
    /// `a > b`.
    Greater,
    /// `a >= b`.
    AtLeast,
    /// `a .+ b`.
    ArrayAdd,
    /// `a .- b`.
    ArraySub,
    /// `a | b`.
    Extend,
    /// `a and b`.
    And,
    /// `a or b`.
    Or,
    /// `a, b`.
    Array,
    /// `{a, b}`.
    Group,
    /// `if`.
    If,
    /// `let`.
    Let,
    /// `abs`.
    Abs,
    /// `min`.
    Min,
    /// `max`.
    Max,
    /// `floor`.
    Floor,
    /// `ceil`.
    Ceil,
    /// `round`.
    Round,
    /// `trunc`.
    Trunc,
    /// `sign`.
    Sign,
    /// Roll20's `mt`.
    Matches,
    /// `repeat`.
    Repeat,
    /// `count`.
    Count,
    /// `nth`.
    Nth,
    /// `commonest`.
    Commonest,
    /// `each`.
    Each,
    /// `distinct`.
    Distinct,
    /// `sets`.
    Sets,
    /// `runs`.
    Runs,
    /// `without`.
    Without,
    /// `deal`.
    Deal,
    /// `choose`: any number of elements to pick, and the options.
    Choose,
    /// `rival`, likewise.
    Rival,
    /// `sum`.
    Sum,
    /// `a..b`.
    Range,
    /// `"hit"`.
    Word,
    /// `(hits: 3)`.
    Record,
    /// `r.hits`.
    Field,
    /// `for`: its pool, and then the test and value of each element.
    For,
    /// `match`: its subject, and the arm that was taken.
    Match,
    /// `loop`: its state, the test and next state of each round, and its result.
    Loop,
    /// `given`: its test, and its value.
    Given,
    /// `of`: the number of copies, and what is copied.
    Copies,
    /// A use of a definition: its plain arguments, and its body.
    Call,
}

impl NodeKind {
    /// Whether a node of this kind takes the child at `index` as it is, and not as its total.
    pub(super) fn reads_as_pool(self, index: usize, is_last: bool) -> bool {
        use NodeKind::*;
        match self {
            Extend | Array | Without | Call => true,
            Modified | Explode | Reroll | ForceReroll | Again | Highest | Lowest | Middle
            | Successes | SuccessFail | Sort | Total | Negate | AddEvenSubOdd | ArrayAdd
            | ArraySub | Let | Count | Nth | Commonest | Each | Distinct | Sets | Runs | For
            | Matches => index == 0,
            Deal | Copies => index == 1,
            Choose | Rival => is_last,
            Number | Name | Roll | Dice | FudgeDice | WildDice | Not | Add | Sub | Mul | Div
            | Modulo | Power | Equal | NotEqual | Less | AtMost | Greater | AtLeast | And | Or
            | Group | If | Abs | Min | Max | Floor | Ceil | Round | Trunc | Sign | Sum | Repeat
            | Range | Word | Record | Field | Match | Loop | Given => false,
        }
    }
}

impl fmt::Display for NodeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
