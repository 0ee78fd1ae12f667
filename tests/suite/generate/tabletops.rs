//! Random formulas in the dialects of the tabletops, with parameters wherever those can be pasted.

use dicevm::Dialect;

use super::Chooser;

impl Chooser<'_> {
    pub(super) fn tabletop(&mut self) -> (Dialect, String) {
        let dialect = self.one_of(&[
            Dialect::D20,
            Dialect::Roll20,
            Dialect::Foundry,
            Dialect::RpgDiceRoller,
        ]);
        let depth = self.below(3) as u32;
        let formula = self.formula(dialect, depth);
        let around = match dialect {
            Dialect::D20 => self.one_of(&["{}", "!r {} to hit"]),
            Dialect::Roll20 => self.one_of(&["{}", "/gmroll [[{}]] for @{two} &{tracker}"]),
            _ => self.one_of(&["{}", "[[/r {} # @nobody]]"]),
        };
        (dialect, around.replace("{}", &formula))
    }

    fn formula(&mut self, dialect: Dialect, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.tabletop_term(dialect);
        };
        let left = self.formula(dialect, depth);
        let right = self.tabletop_operand(dialect, depth);
        match (self.below(6), dialect) {
            (0, Dialect::D20) => format!(
                "({left}, {right}){}",
                self.some("k>2 p<2 kh1 pl1 k2 kl1 p1")
            ),
            (1, Dialect::D20) => format!(
                "({left}){} {} {right}",
                self.some("k>1 pl1"),
                self.pick("// < >= ==")
            ),
            (0, Dialect::Roll20) => {
                format!("{{{left}, {right}}}{}", self.pick("k1 dl1 >2 <2f>3 kl1>2"))
            }
            (1, Dialect::Roll20) => {
                let member = self.pick("X X+1 7-X X/2 floor(X/2)*[[1d2]] [[1d2]]+X X*?{p|2} X%2");
                let term = self.roll20_dice();
                format!(
                    "{{{}}}{}",
                    member.replace('X', &term),
                    self.pick(">2 <2f>2 =2 >[[1d3/2]]")
                )
            }
            (2, Dialect::Roll20) => {
                let first = self.roll20_dice();
                let second = self.pick("1d2 2d3! 1 [[1d2]]");
                format!(
                    "{{{first}+{second}-{}}}{}",
                    self.pick("1 1d2"),
                    self.pick("k1 d1 k2dl1")
                )
            }
            (0, Dialect::Foundry) => {
                format!("{{{left}, {right}}}{}", self.pick("kh d cs>2 khcf<=2"))
            }
            (0, _) => format!("{{{left}, {right}}}{}", self.pick("kh1 dl1 >2 <=2f>3 sd")),
            (1, Dialect::Foundry | Dialect::RpgDiceRoller) => match self.pick("min max pow sign") {
                name if name == "pow" => format!("pow({left}, {})", self.pick("2 0 -1")),
                name if name == "sign" => format!("sign({left} - {right})"),
                name => format!("{name}({left}, {right})"),
            },
            (3, Dialect::Roll20 | Dialect::Foundry | Dialect::RpgDiceRoller) => {
                format!(
                    "{}({left} / {})",
                    self.pick("floor ceil round abs"),
                    self.pick("2 -2 1d2")
                )
            }
            _ => format!(
                "{}{left} {} {right}",
                self.pick("_ _ -"),
                self.pick("+ - * / % + -")
            ),
        }
    }

    fn tabletop_operand(&mut self, dialect: Dialect, depth: u32) -> String {
        match (self.below(4), dialect) {
            (0, _) => self.sized("2 3 0.5 1.5 -2 1d2[fire]", "7 0.01 20000 40000"),
            (1, Dialect::Roll20) => {
                self.pick("@{two} @{minus} ?{bonus|@{two}} ?{m|a,3|b,4} [[1d3/2]]")
            }
            (1, _) => self.pick("@two @minus"),
            _ => format!("({})", self.formula(dialect, depth)),
        }
    }

    /// Up to three of these, run together.
    fn some(&mut self, options: &str) -> String {
        (0..self.below(4)).map(|_| self.pick(options)).collect()
    }

    fn tabletop_term(&mut self, dialect: Dialect) -> String {
        match dialect {
            Dialect::D20 => {
                let dice = self.sized("2d3 3d2 1d4 3d3 0d2 2d4", "4d6 8d10 2d% 12d20");
                dice + &self.some("kh1 kl2 k2 k>1 p1 pl1 ph1 ro1 ro>2 rol1 rr1 rr>3 e3 e1 eh1 ra2 rah1 mi2 ma2 ro2 e4")
            }
            Dialect::Roll20 => {
                // A comparison straight after `!` would be the explosion's own.
                let dice = self.roll20_dice();
                let gap = if dice.ends_with(['!', 'p']) { "s" } else { "" };
                dice + gap + &self.pick("_ _ >2 <2f3 >[[3/2]] mt mt2>2 cs3cf1")
            }
            Dialect::Foundry => {
                let dice = self
                    .sized("2d3 3d3 1d4 (1d2)d3 2d(1d2+2) 2df @two", "4d6 8d10 12d20")
                    .replace("@two", "(@two)d4");
                let made = self
                    .some("r1=1 r2<3 rr1 r<2 x3 x1>2 x@two=3 xo3 xo>1 xo1>=1 kh2 dl1 min2 max2");
                dice + &made
                    + &self.pick("_ _ cs cs>1 cf<2 even odd df1 sf<3 cs>1df<3 cs3df1 evensf2 ms2")
            }
            _ => {
                self.sized("2d3 1d4 3d2 2dF", "4d6 10d10")
                    + &self.pick("_ ! ro=1 kh1 >1.5 min2 r=1r=3 xo !o>1 ro=1r=2kl1")
            }
        }
    }

    fn roll20_dice(&mut self) -> String {
        let dice = self.sized(
            "2d4 1d4 2d3 [[1d2]]d4 (3/2)d4 @{two}d?{s|4} 1d[[1d2+3]] 2dF",
            "4d6 8d10 12d20",
        );
        dice + &self.some("r1 ro2 r4 ro<1")
            + &self.pick("_ _ ! !! !p !3")
            + &self.pick("_ _ k1 dl1 k2kl1")
    }
}
