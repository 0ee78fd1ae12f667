//! Random programs whose functions read pools in many ways, share variables, call each other and recurse.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

pub struct Generator<'a> {
    pub random: &'a mut StdRng,
}

impl Generator<'_> {
    pub fn program(&mut self) -> String {
        let mut text = String::from("T: 1 U: 0 R: {2, 1} Q: {3} N: 2\n");
        text += self.pick(&["", "", "set \"position order\" to \"lowest first\"\n"]);
        text += &format!(
            "set \"maximum function depth\" to {}\n",
            self.random.random_range(2..5)
        );
        for heading in [
            "one R:s",
            "number N:n",
            "pair R:s and Q:s",
            "mixed N:n and R:s",
        ] {
            text += &format!("function: {heading} {{ {} }}\n", self.body(2));
        }
        for _ in 0..3 {
            text += &format!("output {} T: T + 1\n", self.call());
        }
        text
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options.choose(self.random).unwrap()
    }

    fn body(&mut self, depth: usize) -> String {
        let mut text = String::new();
        for _ in 0..self.random.random_range(0..3) {
            let variable = self.pick(&["U", "U", "T", "N"]);
            text += &match self.random.random_range(0..4) {
                0 if depth > 0 => format!("if {} {{ {} }} ", self.number(1), self.body(depth - 1)),
                1 => format!(
                    "U: 0 loop X over {} {{ U: U + (X > {}) }} ",
                    self.sequence(),
                    self.number(0)
                ),
                _ => format!("{variable}: {} ", self.number(2)),
            };
        }
        let result = match self.random.random_range(0..10) {
            0 => "d{}".to_owned(),
            1 => self.sequence().to_owned(),
            2..=4 => format!("{} + {}", self.number(1), self.call()),
            _ => self.number(2),
        };
        format!("{text}result: {result}")
    }

    fn call(&mut self) -> String {
        let mut pool = || self.pick(&["2d3", "3d2", "d4", "2d{1, 1, 4}", "3d3", "R", "Q", "-2d2"]);
        let (first, second) = (pool(), pool());
        let number = self.pick(&["d3", "(N - 1)", "2d2", "(N - d2)"]);
        match self.random.random_range(0..4) {
            0 => format!("[one {first}]"),
            1 => format!("[number {number}]"),
            2 => format!("[pair {first} and {second}]"),
            _ => format!("[mixed {number} and {first}]"),
        }
    }

    fn sequence(&mut self) -> &'static str {
        self.pick(&["R", "R", "R", "Q", "Q", "{R, Q}", "{1..3}"])
    }

    fn number(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self
                .pick(&["1", "2", "3", "N", "N", "T", "U", "#R"])
                .to_owned();
        };
        let sequence = self.sequence();
        let compare = self.pick(&["=", "!=", "<", "<=", ">", ">="]);
        let inner = self.number(depth);
        match self.random.random_range(0..8) {
            0 => format!("({sequence} {compare} {inner})"),
            1 => format!("({inner} {compare} {sequence})"),
            2 => format!("({inner}@{sequence})"),
            3 => format!("({{1, 3, 3}}@{sequence})"),
            4 => format!("(#{{0:[count {{1, 2, 4, 2}} in {sequence}]}})"),
            5 => format!("({sequence} + 0)"),
            _ => format!(
                "({inner} {} {})",
                self.pick(&["+", "-", "*", "&"]),
                self.number(depth)
            ),
        }
    }
}
