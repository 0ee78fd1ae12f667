//! Random text in the dice notation of every dialect: terms, modifiers, pools and arithmetic.

use super::kind::Kind;
use super::rules::Want;
use super::{Chooser, LARGEST_POOL};

impl Chooser<'_> {
    fn constant(&mut self) -> String {
        self.sized(
            "1 2 3 0 5 -1 -3 4000000000 @minus",
            "7 100 181 -200 16383 32766 32767 65536 2147483646 4611686018427387904",
        )
    }

    fn amount(&mut self) -> String {
        if self.crosses_over(12) {
            format!("({} % 4)", self.rule(&Want::Number, 1))
        } else if self.below(7) == 6 {
            self.pick("(1d2) (1d3-1)")
        } else {
            self.sized("1 2 3 0 1 2 3 0 (@two)", "4 5 6 9 20 600")
        }
    }

    fn point(&mut self) -> String {
        format!("{}{}", self.pick("== > < >= <= <>"), self.amount())
    }

    fn optional_point(&mut self) -> String {
        if self.below(2) == 0 {
            String::new()
        } else {
            self.point()
        }
    }

    fn dice(&mut self) -> String {
        let count = self.sized(
            "2 1 3 0 (1d2) (1d3-1) 2 3 (@two)",
            &format!("4 7 12 40 (3d6) {LARGEST_POOL}"),
        );
        let die = self.sized(
            "d3 d2 d4 dF d{1,1,3} u1 w3 d(1d2+1) dF.1 d{-2,0,5} d3 d4",
            "d6 d10 d20 d100 d1000 d40000 w6 d{1,2,4,8,16,32,64,128,256,512,513,515,519,527,543,575,639,767,1023}",
        );
        format!("{count}{die}")
    }

    /// Modifiers that need dice of one kind. Spaces keep their letters apart.
    fn rules(&mut self) -> String {
        let mut text = String::new();
        for row in 0..5 {
            if self.below(6) == 5 {
                text += &match row {
                    0 => format!("{}{}", self.pick("min max"), self.amount()),
                    1 => format!(
                        "{}{}",
                        self.pick("! !! !p !!p"),
                        self.optional_point().replace("==", "=")
                    ),
                    2 if self.below(3) == 2 => format!("rr{}", self.amount()),
                    2 => format!("{}{}", self.pick("r ro"), self.optional_point()),
                    3 if self.below(2) == 1 => {
                        format!("{}{}", self.pick("u uo"), self.optional_point())
                    }
                    3 => String::new(),
                    _ => format!(" a{}", self.amount()),
                };
            }
        }
        text
    }

    fn selection(&mut self) -> String {
        match self.below(8) {
            0..=2 => String::new(),
            3..=5 => format!(" {}{}", self.pick("kh kl dl dh h l m h- m-"), self.amount()),
            6 => format!(
                " {}{} {}{}",
                self.pick("kh dl"),
                self.amount(),
                self.pick("kl dh h"),
                self.amount()
            ),
            _ => format!(" kh{}{}", self.amount(), self.pick("s sd cs=2 cf=1 h m")),
        }
    }

    pub(super) fn term(&mut self) -> String {
        format!("{}{}{}", self.dice(), self.rules(), self.selection())
    }

    /// One term, which is where the kernels differ most. A large factor widens the lanes.
    pub(super) fn term_alone(&mut self) -> String {
        let count = self.sized("2 3 4", &format!("{LARGEST_POOL} 40"));
        let die = self.pick("d3 d4 d6 w3");
        let modifiers = match self.below(4) {
            0 => self.pick("_ !"),
            1 => self.pick("kh1 kl1 dl1 dh1"),
            2 => self.pick("kh2 kl3 m2 ro>=2"),
            _ => format!("{}{}", self.rules(), self.selection()),
        };
        format!(
            "{count}{die}{modifiers}{}",
            self.sized("_ *1000", "*100000")
        )
    }

    /// A few dice, with each step in parentheses of its own, so that it applies as it is written.
    pub(super) fn steps_in_any_order(&mut self) -> String {
        let mut text = self.pick("2d4 3d3 (1d3)d4 2d(1d2+2) 2dF 2d{1,1,2,4} (1d3)w3 (1d3|1d3)");
        for _ in 0..=self.below(3) {
            let step = self.pick("! !! !p !>(1d2+1) r ro r=(1d3) ro<(1d3) rr rr(1d3) u uo a kh2 dl1 min2 max(1d3) sd");
            text = format!("({text}){step}");
        }
        text
    }

    fn name(&mut self, is_pool: bool) -> Option<String> {
        let name = self.in_scope(|kind| *kind == Kind::Pool || *kind == Kind::Number && !is_pool);
        name.map(|name| name.to_string())
    }

    fn binding(&mut self, depth: u32, body: fn(&mut Self, u32) -> String) -> String {
        let is_pool = self.below(2) == 0;
        let value = if is_pool {
            self.pool(depth)
        } else {
            self.number(depth)
        };
        self.scope.push((
            format!("n{}", self.scope.len()),
            if is_pool { Kind::Pool } else { Kind::Number },
        ));
        let body = body(self, depth + 1);
        self.scope.pop();
        format!("(let n{} = {value} in {body})", self.scope.len())
    }

    pub(super) fn pool(&mut self, depth: u32) -> String {
        if self.crosses_over(3) {
            return self.true_pool(depth.max(1)).to_string();
        }
        if self.below(2) == 1
            && let Some(name) = self.name(true)
        {
            return name;
        }
        let Some(depth) = depth.checked_sub(1) else {
            return self.term();
        };
        match self.below(14) {
            0..=3 => self.term(),
            4 => format!("({}, {})", self.number(depth), self.number(depth)),
            5 => format!("({} | {})", self.pool(depth), self.pool(depth)),
            6 => format!("({}){}", self.pool(depth), self.selection()),
            7 => format!("({}){}", self.pool(depth), self.rules()),
            8 => format!("({}({}))", self.pick("- +-"), self.pool(depth)),
            9 => format!(
                "(({}) {} {})",
                self.pool(depth),
                self.pick(".+ .-"),
                self.amount()
            ),
            10 => format!("repeat({}, {})", self.amount(), self.number(depth)),
            11 => format!(
                "(if {} then {} else {})",
                self.condition(depth),
                self.pool(depth),
                self.pool(depth)
            ),
            12 => format!(
                "{{{}, {}}}{}",
                self.number(depth),
                self.number(depth),
                self.selection()
            ),
            _ => self.binding(depth.saturating_sub(1), Self::pool),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        format!(
            "({}) {} {}",
            self.number(depth),
            self.pick("> < >= <= == !="),
            self.constant()
        )
    }

    pub(super) fn number(&mut self, depth: u32) -> String {
        if self.crosses_over(4) {
            return format!("({})", self.rule(&Want::Number, depth));
        }
        let Some(depth) = depth.checked_sub(1) else {
            return match self.below(4) {
                0 => self.dice(),
                1 => self.constant(),
                _ => self.name(false).unwrap_or_else(|| self.term()),
            };
        };
        let inner = match self.below(20) {
            0..=2 => self.pool(depth + 1),
            3..=5 => format!(
                "({}) {} ({})",
                self.number(depth),
                self.pick("+ - * / % + - and or"),
                self.number(depth)
            ),
            6 => format!(
                "({}) {} {}",
                self.number(depth),
                self.pick("+ - * / % **"),
                self.constant()
            ),
            7 => format!("{}({})", self.pick("- +- not abs"), self.number(depth)),
            8 => format!(
                "{}({}, {})",
                self.pick("min max"),
                self.number(depth),
                self.number(depth)
            ),
            9 => format!(
                "{}(({}) / {} {} ({}) * 0.5)",
                self.pick("floor ceil round"),
                self.number(depth),
                self.pick("2 3 -4 1d3"),
                self.pick("+ - *"),
                self.number(0)
            ),
            10 => format!(
                "{}cs=1{}{}",
                self.term(),
                self.point(),
                self.pick("_ f=1 f<2")
            ),
            11 => format!(
                "({}){}{}",
                self.pool(depth),
                self.pick("e f"),
                self.amount()
            ),
            12 => format!(
                "count(({}) {} ({}))",
                self.pool(depth),
                self.pick("> < >= <= == !="),
                self.number(0)
            ),
            13 => format!("{}({})", self.pick("count commonest"), self.pool(depth)),
            14 => format!("nth({}, {})", self.pool(depth), self.amount()),
            15 => format!(
                "if {} then {} else {}",
                self.condition(depth),
                self.number(depth),
                self.number(depth)
            ),
            16 => format!(
                "{{{}{} {} {} + 1}}{}{}",
                self.dice(),
                self.pick("_ >1 kh1"),
                self.pick("+ -"),
                self.dice(),
                self.pick("kh kl dl dh"),
                self.amount()
            ),
            17 => format!(
                "({}) {} ({})",
                self.number(depth),
                self.pick("> < >= <= == !="),
                self.number(depth)
            ),
            _ => self.binding(depth.min(1), Self::number),
        };
        format!("({inner})")
    }

    pub(super) fn pydice(&mut self) -> String {
        let mut text = self.pick("2d3 3d2 2w3 1w4 2u1 (1d2)d3");
        for _ in 0..self.below(4) {
            text = format!(
                "({text}){}",
                self.pick("x x3 r r2 rr rr2 h l m h1 a a2 s e2 f2 .+1 |1d2")
            );
        }
        text
    }

    pub(super) fn dicexp(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.pick("1d3 2d2 2 -1d4 5");
        };
        format!(
            "{}{}({})",
            self.dicexp(0),
            self.pick("+ - x / _"),
            self.dicexp(depth)
        )
    }
}
