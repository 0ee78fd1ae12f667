//! The other dice crates, each on its quickest way from notation to a total.

use std::hint::black_box;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::race::{Runner, each};

/// A workload, then how tyche, caith, dicexp and ndm write it. `-` where one cannot, `=` where it is the same.
const SPELLINGS: [[&str; 5]; 10] = [
    ["1d20+5", "=", "=", "=", "="],
    ["3d6", "=", "=", "=", "="],
    ["8d6!", "8d6x", "=", "-", "="],
    ["4d6kh3", "=", "4d6K3", "-", "4d6:h3"],
    ["2d20kh1+7", "=", "2d20K1+7", "-", "2d20:h1+7"],
    ["10d10>=8", "10d10min7max8-70", "10d10t8", "-", "-"],
    ["2d6ro<=2+5", "2d6r<=2+5", "2d6r2+5", "-", "-"],
    ["100d6", "=", "=", "=", "="],
    ["20d6!kh10", "20d6xkh10", "20d6!6K10", "-", "20d6:h10!"],
    ["(1d10+5)*10+(1d20-10)", "=", "=", "=", "1d10+5*10+1d20-10"],
];

fn spelling(workload: &str, column: usize) -> Option<&'static str> {
    let row = SPELLINGS.iter().find(|row| row[0] == workload)?;
    match row[column] {
        "-" => None,
        "=" => Some(row[0]),
        own => Some(own),
    }
}

struct PcgForTyche(Pcg64Mcg);

impl tyche::dice::Roller for PcgForTyche {
    fn roll_die(&mut self, sides: u8) -> tyche::dice::DieRoll {
        tyche::dice::DieRoll::new(self.0.random_range(1..=sides))
    }
}

pub fn tyche(workload: &str) -> Option<Runner<'static>> {
    let parsed: tyche::Expr = spelling(workload, 1)?.parse().unwrap();
    let mut roller = PcgForTyche(Pcg64Mcg::seed_from_u64(1));
    Some(each(move || {
        parsed.eval(&mut roller).unwrap().calc().unwrap()
    }))
}

pub fn tyche_parser(workload: &str) -> Option<Runner<'static>> {
    let text = spelling(workload, 1)?;
    Some(each(move || {
        black_box(text).parse::<tyche::Expr>().unwrap()
    }))
}

/// It parses for each roll.
pub fn caith(workload: &str) -> Option<Runner<'static>> {
    let roller = caith::Roller::new(spelling(workload, 2)?).unwrap();
    let mut rng = old_pcg::Pcg64Mcg::new(0x2545_f491_4f6c_dd1d_d134_2543_de82_ef95);
    Some(each(move || {
        roller
            .roll_with(&mut rng)
            .unwrap()
            .as_single()
            .unwrap()
            .get_total()
    }))
}

/// It parses for each roll.
pub fn dicexp(workload: &str) -> Option<Runner<'static>> {
    let text = spelling(workload, 3)?;
    let mut bag = dicexp::DiceBag::new(Pcg64Mcg::seed_from_u64(1));
    Some(each(move || bag.eval_total(text).unwrap()))
}

/// One pool is rolled with no parsing. Anything else is parsed for each roll.
pub fn ndm(workload: &str) -> Option<Runner<'static>> {
    let text = spelling(workload, 4)?;
    Some(match text.parse::<ndm::Dice>() {
        Ok(dice) => each(move || {
            ndm::Dice::new_extended(
                dice.count(),
                dice.sides(),
                dice.kept(),
                dice.fuse(),
                dice.minimum(),
            )
            .unwrap()
            .total()
        }),
        Err(_) => each(move || text.parse::<ndm::RollSet>().unwrap()),
    })
}
