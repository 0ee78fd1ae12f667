//! Random game rules, as trees whose kinds fit. This file has the values, and `blocks` has the forms
//! that may give any kind.

mod blocks;

use super::Chooser;
use super::kind::{Kind, field};
use super::tree::{COMPARISONS, Expr, Fields, dice, operator, parameters};

/// Two of these are one word.
const WORDS: [&str; 4] = ["hit", "miss", "near miss", "HIT"];
/// Each holds a number or a pool, so any record may lack it.
const NUMBER_FIELDS: [&str; 3] = ["a", "b", "p"];
const WORD_FIELD: &str = "mood";
const SHOWN_FIELD: &str = "hand";

/// What a tree is to be. A number and a pool may each stand for the other.
#[derive(Clone, PartialEq)]
pub enum Want {
    Number,
    Pool,
    Word,
    Shown,
    Record(Shape),
}

#[derive(Clone, PartialEq)]
pub struct Shape {
    needed: Vec<&'static str>,
    /// Only the next state of a loop may lack a word or a shown pool.
    optional: Vec<&'static str>,
}

impl Shape {
    fn with(needed: &[&'static str]) -> Self {
        Self {
            needed: needed.to_vec(),
            optional: NUMBER_FIELDS.to_vec(),
        }
    }

    /// The shape where a missing field is 0.
    fn outside_next(&self) -> Self {
        let optional = self
            .optional
            .iter()
            .copied()
            .filter(|name| NUMBER_FIELDS.contains(name))
            .collect();
        Self {
            needed: self.needed.clone(),
            optional,
        }
    }
}

impl Want {
    fn of_field(name: &str) -> Self {
        match name {
            WORD_FIELD => Self::Word,
            SHOWN_FIELD => Self::Shown,
            "p" => Self::Pool,
            _ => Self::Number,
        }
    }

    fn is_met_by(&self, kind: &Kind) -> bool {
        match (self, kind) {
            (Self::Record(Shape { needed, optional }), Kind::Record(fields)) => {
                needed.iter().all(|name| field(fields, name).is_some())
                    && fields
                        .iter()
                        .all(|(name, _)| needed.contains(name) || optional.contains(name))
            }
            (Self::Number, Kind::Number) | (Self::Number | Self::Pool, Kind::Pool) => true,
            (Self::Word, Kind::Word) | (Self::Shown, Kind::Shown) => true,
            _ => false,
        }
    }
}

impl Chooser<'_> {
    pub(super) fn want(&mut self) -> Want {
        match self.below(10) {
            0..=2 => Want::Number,
            3 | 4 => Want::Pool,
            5 => Want::Word,
            6 => Want::Shown,
            _ => Want::Record(self.shape()),
        }
    }

    fn shape(&mut self) -> Shape {
        Shape::with(self.one_of(&[
            &[][..],
            &[],
            &[],
            &[WORD_FIELD],
            &[SHOWN_FIELD],
            &[SHOWN_FIELD, WORD_FIELD],
        ]))
    }

    pub(super) fn rule(&mut self, want: &Want, depth: u32) -> Expr {
        if self.below(if depth == 0 { 3 } else { 10 }) < 2
            && let Some(name) = self.in_scope(|kind| want.is_met_by(kind))
        {
            return name;
        }
        match want {
            Want::Number if self.crosses_over(3) => {
                Expr::Notation(self.number(depth.min(2)), Kind::Number)
            }
            Want::Pool if self.crosses_over(3) => {
                Expr::Notation(self.pool(depth.min(2)), Kind::Pool)
            }
            _ if depth > 0 && self.below(2) == 1 => self.block(want, depth - 1),
            Want::Number => self.scalar(depth),
            Want::Pool => self.list(depth),
            Want::Word => self.word(),
            Want::Shown => Expr::Function("each", vec![self.rule(&Want::Pool, depth)]),
            Want::Record(shape) => self.record(shape, depth),
        }
    }

    /// A pool that is never a number.
    pub(super) fn true_pool(&mut self, depth: u32) -> Expr {
        let pool = self.rule(&Want::Pool, depth);
        if pool.kind(&self.scope) == Kind::Pool {
            pool
        } else {
            operator(pool, "|", dice(1, 2))
        }
    }

    fn whole(&mut self, small: &str, large: &str) -> i64 {
        self.sized(small, large).parse().unwrap()
    }

    fn literal(&mut self) -> i64 {
        self.whole(
            "1 2 3 0 4 -1 -2",
            "7 64 127 -200 300 32767 -32768 65536 2147483647 4611686018427387904",
        )
    }

    /// A number of dice, cards or rounds.
    fn few(&mut self, depth: u32) -> Expr {
        match self.below(6) {
            0..=3 => Expr::Number(self.whole("2 1 2 3 0", "4 5 7 13")),
            4 => dice(1, 2),
            _ => operator(
                self.rule(&Want::Number, depth),
                "%",
                Expr::Number(self.whole("3", "9")),
            ),
        }
    }

    fn plain_dice(&mut self) -> Expr {
        Expr::Dice(self.few(0).into(), self.whole("3 2 4", "6 10 20 100"))
    }

    fn test(&mut self, depth: u32) -> Expr {
        match self.below(6) {
            0..=3 => operator(
                self.rule(&Want::Number, depth),
                self.one_of(&COMPARISONS),
                Expr::Number(self.literal()),
            ),
            4 => operator(
                self.rule(&Want::Word, depth),
                self.one_of(&["==", "<>"]),
                self.rule(&Want::Word, 0),
            ),
            _ => self.rule(&Want::Number, depth),
        }
    }

    fn scalar(&mut self, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.below(7) {
                0..=2 => dice(1, self.whole("3 2", "6 20")),
                3..=5 => Expr::Number(self.literal()),
                _ => {
                    let (name, value) = self.one_of(&parameters());
                    Expr::Parameter(name, value.into())
                }
            };
        };
        let number = &Want::Number;
        let pool = &Want::Pool;
        match self.below(12) {
            0..=2 => self.rule(pool, depth + 1),
            3..=5 => {
                let sign = self.one_of(&["+", "-", "*", "+", "-", "/", "and", "or", ">", "=="]);
                operator(self.rule(number, depth), sign, self.rule(number, depth))
            }
            6 => self.test(depth),
            7 | 8 => Expr::Function(
                self.one_of(&["max", "min"]),
                vec![self.rule(pool, depth + 1)],
            ),
            9 => Expr::Function("count", vec![self.true_pool(depth + 1)]),
            10 => Expr::Function("nth", vec![self.rule(pool, depth + 1), self.few(0)]),
            _ => Expr::Count(
                self.rule(pool, depth + 1).into(),
                self.one_of(&COMPARISONS),
                self.rule(number, 0).into(),
            ),
        }
    }

    fn list(&mut self, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.below(4) < 3 {
                self.plain_dice()
            } else {
                self.range(0)
            };
        };
        let number = &Want::Number;
        let pool = &Want::Pool;
        match self.below(16) {
            0 => self.plain_dice(),
            1 => self.range(depth),
            2..=4 => Expr::Function(
                self.one_of(&["distinct", "sets", "runs"]),
                vec![self.rule(pool, depth)],
            ),
            5 | 6 => Expr::Function(
                "without",
                vec![self.rule(pool, depth), self.rule(pool, depth)],
            ),
            7 | 8 => Expr::Function("deal", vec![self.few(0), self.deck(depth)]),
            9 => operator(self.rule(pool, depth), "|", self.rule(pool, depth)),
            10 => operator(self.rule(number, depth), ",", self.rule(number, depth)),
            11 => Expr::Keep(
                self.true_pool(depth).into(),
                self.one_of(&["kh", "kl"]),
                self.few(0).into(),
            ),
            12 => Expr::Function("repeat", vec![self.few(0), self.rule(number, depth)]),
            _ => self.for_each(number, depth),
        }
    }

    fn range(&mut self, depth: u32) -> Expr {
        match self.below(4) {
            0 | 1 => operator(
                Expr::Number(1),
                "..",
                Expr::Number(self.whole("3 4 2 0", "6 13 52 70")),
            ),
            2 => operator(self.few(depth), "..", self.few(depth)),
            _ => {
                let from = self.literal();
                operator(
                    Expr::Number(from),
                    "..",
                    operator(Expr::Number(from), "+", self.few(depth)),
                )
            }
        }
    }

    /// It usually has cards enough.
    fn deck(&mut self, depth: u32) -> Expr {
        let spare = operator(
            Expr::Number(1),
            "..",
            Expr::Number(if self.is_large { 13 } else { 3 }),
        );
        match self.below(4) {
            0 => spare,
            1 => self.rule(&Want::Pool, depth),
            _ => operator(self.rule(&Want::Pool, depth), "|", spare),
        }
    }

    fn word(&mut self) -> Expr {
        let mut words: Vec<_> = (0..=self.below(3))
            .map(|_| Expr::Word(self.one_of(&WORDS)))
            .collect();
        if words.len() == 1 {
            words.remove(0)
        } else {
            Expr::SymbolDice(Expr::Number(1).into(), words)
        }
    }

    /// The fields of one record, in any order.
    fn field_names(&mut self, shape: &Shape) -> Vec<&'static str> {
        let mut names = Vec::new();
        for name in shape.needed.iter().chain(&shape.optional) {
            if shape.needed.contains(name) || self.below(2) == 0 {
                names.insert(self.below(names.len() + 1), *name);
            }
        }
        names
    }

    fn fields(&mut self, shape: &Shape, depth: u32) -> Fields<Expr> {
        self.field_names(shape)
            .into_iter()
            .map(|name| (name, self.rule(&Want::of_field(name), depth)))
            .collect()
    }

    fn record(&mut self, shape: &Shape, depth: u32) -> Expr {
        let form = self.below(if depth == 0 { 4 } else { 8 });
        let inner = depth.saturating_sub(1);
        if form < 3 || !shape.needed.is_empty() {
            return Expr::Record(self.fields(shape, inner));
        }
        let shape = shape.outside_next();
        let addend = &Want::Record(shape.clone());
        match form {
            3 => Expr::SymbolDice(
                self.few(0).into(),
                (0..=self.below(3)).map(|_| self.face(&shape)).collect(),
            ),
            4 | 5 => operator(
                self.rule(addend, inner),
                self.one_of(&["+", "-"]),
                self.rule(addend, inner),
            ),
            6 => Expr::Function("repeat", vec![self.few(0), self.rule(addend, inner)]),
            _ => self.for_each(addend, inner),
        }
    }

    fn face(&mut self, shape: &Shape) -> Expr {
        Expr::Record(
            self.field_names(shape)
                .into_iter()
                .map(|name| (name, Expr::Number(self.literal())))
                .collect(),
        )
    }
}
