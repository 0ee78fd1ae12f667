//! A program of game rules as a tree, and its text. Every form prints as one operand.

use std::fmt;
use std::rc::Rc;

use super::kind::Kind;

pub type Fields<T> = Vec<(&'static str, T)>;

pub const COMPARISONS: [&str; 6] = [">", "<", ">=", "<=", "==", "<>"];

#[derive(Clone)]
pub enum Expr {
    Number(i64),
    Word(&'static str),
    Name(String),
    /// One of the `parameters`, with its value.
    Parameter(&'static str, Box<Expr>),
    /// Text that only the compiler can read.
    Notation(String, Kind),
    /// A count, and the number of sides.
    Dice(Box<Expr>, i64),
    /// A count, and faces that are all words or all records.
    SymbolDice(Box<Expr>, Vec<Expr>),
    /// A pool, `kh` or `kl`, and how many it keeps.
    Keep(Box<Expr>, &'static str, Box<Expr>),
    /// `count(pool > number)` and its like.
    Count(Box<Expr>, &'static str, Box<Expr>),
    Operator(Box<Expr>, &'static str, Box<Expr>),
    Function(&'static str, Vec<Expr>),
    Record(Fields<Expr>),
    Field(Box<Expr>, &'static str),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Match(Box<Expr>, Vec<(Arm, Expr)>),
    Let(&'static str, Box<Expr>, Box<Expr>),
    For {
        name: &'static str,
        pool: Box<Expr>,
        test: Option<Box<Expr>>,
        value: Option<Box<Expr>>,
    },
    Loop {
        state: Fields<Expr>,
        test: Box<Expr>,
        next: Box<Expr>,
        result: Option<Box<Expr>>,
    },
    Call(Rc<Definition>, Vec<Expr>),
}

#[derive(Clone, Copy)]
pub enum Arm {
    Number(i64),
    Between(i64, i64),
    From(i64),
    UpTo(i64),
    Word(&'static str),
    Else,
}

pub struct Definition {
    pub name: String,
    pub arguments: Vec<Argument>,
    pub body: Expr,
}

pub struct Argument {
    pub name: &'static str,
    /// Whether the body names it.
    pub is_named: bool,
    /// Whether it is marked `roll`.
    pub is_rolled_afresh: bool,
    /// What it was at the first call.
    pub kind: Kind,
}

pub fn dice(count: i64, sides: i64) -> Expr {
    Expr::Dice(Expr::Number(count).into(), sides)
}

pub fn operator(left: Expr, sign: &'static str, right: Expr) -> Expr {
    Expr::Operator(left.into(), sign, right.into())
}

pub fn parameters() -> Fields<Expr> {
    vec![
        ("abilities.str.mod", Expr::Number(2)),
        ("weapon", operator(dice(1, 3), "+", Expr::Number(1))),
        ("hand.size", dice(2, 2)),
        ("deck", operator(dice(1, 2), "|", Expr::Number(3))),
    ]
}

fn listed<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn record(fields: &Fields<Expr>) -> String {
    format!(
        "({})",
        listed(fields, |(name, value)| format!("{name}: {value}"))
    )
}

fn clause(keyword: &str, part: &Option<Box<Expr>>) -> String {
    part.as_ref()
        .map_or(String::new(), |part| format!(" {keyword} {part}"))
}

/// Before a die or after a modifier, anything but a literal needs parentheses.
fn amount(number: &Expr) -> String {
    if let Expr::Number(0..) = number {
        number.to_string()
    } else {
        format!("({number})")
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Word(word) => write!(f, "\"{word}\""),
            Self::Name(name) => write!(f, "{name}"),
            Self::Parameter(name, _) => write!(f, "@{name}"),
            Self::Notation(text, _) => write!(f, "({text})"),
            Self::Dice(count, sides) => write!(f, "{}d{sides}", amount(count)),
            Self::SymbolDice(count, faces) => write!(
                f,
                "{}d{{{}}}",
                amount(count),
                listed(faces, Self::to_string)
            ),
            Self::Keep(pool, end, count) => write!(f, "(({pool}){end}{})", amount(count)),
            Self::Count(pool, sign, number) => write!(f, "count(({pool}) {sign} ({number}))"),
            // Bare dice beside a comparison would be ambiguous.
            Self::Operator(left, sign, right) if COMPARISONS.contains(sign) => {
                write!(f, "(({left}) {sign} {right})")
            }
            Self::Operator(left, sign, right) => write!(f, "({left} {sign} {right})"),
            Self::Function(name, arguments) => {
                write!(f, "{name}({})", listed(arguments, Self::to_string))
            }
            Self::Record(fields) => write!(f, "{}", record(fields)),
            Self::Field(record, field) => write!(f, "{record}.{field}"),
            Self::If(test, then, otherwise) => {
                write!(f, "(if {test} then {then} else {otherwise})")
            }
            Self::Match(subject, arms) => {
                write!(
                    f,
                    "match({subject}, {})",
                    listed(arms, |(arm, value)| format!("{arm}: {value}"))
                )
            }
            Self::Let(name, value, body) => write!(f, "(let {name} = {value} in {body})"),
            Self::For {
                name,
                pool,
                test,
                value,
            } => {
                write!(
                    f,
                    "(for {name} in {pool}{}{})",
                    clause("where", test),
                    clause("give", value)
                )
            }
            Self::Loop {
                state,
                test,
                next,
                result,
            } => {
                write!(
                    f,
                    "(loop {} while {test} do {next}{})",
                    record(state),
                    clause("give", result)
                )
            }
            Self::Call(definition, arguments) if arguments.is_empty() => {
                write!(f, "{}", definition.name)
            }
            Self::Call(definition, arguments) => {
                write!(
                    f,
                    "{}({})",
                    definition.name,
                    listed(arguments, Self::to_string)
                )
            }
        }
    }
}

impl fmt::Display for Arm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Between(low, high) => write!(f, "{low}..{high}"),
            Self::From(low) => write!(f, "{low}.."),
            Self::UpTo(high) => write!(f, "..{high}"),
            Self::Word(word) => write!(f, "\"{word}\""),
            Self::Else => write!(f, "else"),
        }
    }
}

impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            name,
            arguments,
            body,
        } = self;
        if arguments.is_empty() {
            return write!(f, "def {name} = {body}");
        }
        let mark = |argument: &Argument| {
            if argument.is_rolled_afresh {
                "roll "
            } else {
                ""
            }
        };
        write!(
            f,
            "def {name}({}) = {body}",
            listed(arguments, |argument| mark(argument).to_owned()
                + argument.name)
        )
    }
}
