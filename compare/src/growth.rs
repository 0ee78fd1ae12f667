//! How cost grows with the size of the job, and where the cost of a die jumps.

use dicevm::{Program, Roller};

use crate::race::{each, race_all};
use crate::rolling::{fill, roll, trace};
use crate::table::{Table, code, number, ratio};

/// One of each modifier. `N` is the number of dice, `H` half of it, and `S` the sides.
const TERMS: [&str; 26] = [
    "NdS",
    "NdSmin2",
    "NdSmax5",
    "NdS!",
    "NdS!!",
    "NdS!p",
    "NdS!!p",
    "NdSr",
    "NdSro",
    "NdSrr",
    "Nd1000000u",
    "NdSuo",
    "NdSa",
    "NdSkh1",
    "NdSkhH",
    "NdSklH",
    "NdSdl1",
    "NdSdhH",
    "NdSmH",
    "NdS!khH",
    "NdS!!khH",
    "NdS>=2",
    "NdS>=2f=1",
    "NdScscf",
    "NdSs",
    "NwS",
];

/// The start of a long expression, and the piece that is repeated.
const CHAINS: [(&str, &str); 8] = [
    ("1d6", "+1d6"),
    ("1", "+1"),
    ("1d6", "*1"),
    ("", "-"),
    ("1d6", "|1d6"),
    ("1d6", ", 1d6"),
    ("9d6", "h0"),
    ("", "if 1d6>5 then 1 else "),
];

fn term(pattern: &str, dice: u64, sides: u64) -> Program {
    let text = pattern
        .replace('N', &dice.to_string())
        .replace('H', &dice.div_ceil(2).to_string())
        .replace('S', &sides.to_string());
    dicevm::compile(&text).unwrap()
}

fn chain((start, piece): (&str, &str), characters: usize) -> String {
    let end = if start.is_empty() { "1d6" } else { "" };
    format!(
        "{start}{}{end}",
        piece.repeat((characters - 3) / piece.len())
    )
}

fn worst_step([small, middle, large]: [f64; 3]) -> crate::table::Cell {
    ratio((middle / small).max(large / middle), 1.0)
}

const DICE: [u64; 3] = [1_000, 10_000, 100_000];
const CHARACTERS: [usize; 3] = [100, 1_000, 10_000];

pub fn of_time() {
    let mut table = Table::new(
        "The larger step in time, from 1,000 to 10,000 to 100,000 dice",
        &["Term", "`roll`", "`trace`", "`fill`"],
    );
    for pattern in TERMS {
        let programs = DICE.map(|dice| term(pattern, dice, 6));
        let engines = [
            race_all(programs.each_ref().map(roll)),
            race_all(programs.each_ref().map(trace)),
            race_all(programs.each_ref().map(|program| fill(program, 256))),
        ];
        table.row(&code(pattern), engines.map(worst_step));
    }
    let mut table = Table::new(
        "The larger step in time, from 100 to 1,000 to 10,000 characters",
        &[
            "Repeated",
            "`compile` and `roll`",
            "`compile`, `trace` and its text",
        ],
    );
    for pieces in CHAINS {
        let texts = CHARACTERS.map(|characters| chain(pieces, characters));
        let rolled = race_all(texts.each_ref().map(|text| {
            each(move || {
                Roller::seeded(1)
                    .roll(&dicevm::compile(text).unwrap())
                    .unwrap()
            })
        }));
        let traced = race_all(texts.each_ref().map(|text| {
            each(move || {
                Roller::seeded(1)
                    .trace(&dicevm::compile(text).unwrap())
                    .unwrap()
                    .text()
            })
        }));
        table.row(&code(pieces.1), [rolled, traced].map(worst_step));
    }
}

#[cfg(feature = "memory")]
pub fn of_memory() {
    // The roller's own size is counted, since it holds an ordinary roll's memory inline.
    let peak = |job: &dyn Fn(&mut Roller)| {
        (allocation_counter::measure(|| job(&mut Roller::seeded(1))).bytes_max as usize
            + size_of::<Roller>()) as f64
    };
    let mut table = Table::new(
        "The larger step in peak memory, from 1,000 to 10,000 to 100,000 dice",
        &["Term", "`roll`", "`trace`", "`fill`"],
    );
    for pattern in TERMS {
        let engines: [fn(&mut Roller, &Program); 3] = [
            |roller, program| drop(roller.roll(program)),
            |roller, program| drop(roller.trace(program)),
            |roller, program| drop(roller.fill(program, &mut [0; 256])),
        ];
        table.row(
            &code(pattern),
            engines.map(|engine| {
                worst_step(DICE.map(|dice| peak(&|roller| engine(roller, &term(pattern, dice, 6)))))
            }),
        );
    }
    let mut table = Table::new(
        "The larger step in peak memory, from 100 to 1,000 to 10,000 characters",
        &[
            "Repeated",
            "`compile` and `roll`",
            "`compile`, `trace` and its text",
        ],
    );
    for pieces in CHAINS {
        let texts = CHARACTERS.map(|characters| chain(pieces, characters));
        let rolled = texts
            .each_ref()
            .map(|text| peak(&|roller| drop(roller.roll(&dicevm::compile(text).unwrap()))));
        let traced = texts.each_ref().map(|text| {
            peak(&|roller| {
                drop(
                    roller
                        .trace(&dicevm::compile(text).unwrap())
                        .unwrap()
                        .text(),
                )
            })
        });
        table.row(&code(pieces.1), [rolled, traced].map(worst_step));
    }
}

/// `fill`'s cost for a die, across counts, sides, keep sizes and chances of exploding.
pub fn sweep() {
    fn rows<const N: usize>(
        what: &str,
        values: [u64; N],
        patterns: &[&str],
        program: impl Fn(&str, u64) -> (Program, f64),
    ) {
        let headings: Vec<_> = [what.to_owned()]
            .into_iter()
            .chain(values.map(|value| value.to_string()))
            .collect();
        let mut table = Table::new(
            &format!("`fill` in ns a die, by {what}"),
            &headings.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        for pattern in patterns {
            let programs = values.map(|value| program(pattern, value));
            let times = race_all(
                programs
                    .each_ref()
                    .map(|(program, dice)| fill(program, if *dice > 500.0 { 256 } else { 2_048 })),
            );
            table.row(
                &code(pattern),
                times
                    .into_iter()
                    .zip(&programs)
                    .map(|(time, (_, dice))| number(time / dice)),
            );
        }
    }
    rows(
        "count of d6",
        [1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000],
        &TERMS,
        |pattern, dice| (term(pattern, dice, 6), dice as f64),
    );
    let by_sides: Vec<_> = TERMS
        .into_iter()
        .filter(|pattern| pattern.contains('S'))
        .collect();
    rows(
        "sides of 20 dice",
        [2, 6, 20, 100, 256, 257, 1_000, 10_000, 33_000, 65_536],
        &by_sides,
        |pattern, sides| (term(pattern, 20, sides), 20.0),
    );
    rows(
        "dice kept of 100",
        [1, 2, 4, 5, 10, 50, 95, 96, 99],
        &["100d6khN", "100d100khN", "100d100!klN"],
        |pattern, kept| (term(pattern, kept, 0), 100.0),
    );
    rows(
        "percent that explode",
        [1, 10, 25, 50, 75, 90, 99],
        &["1d100!<=N", "10d100!<=N", "10d100!!<=Nkh5", "10d100!<=Nkh5"],
        |pattern, percent| {
            let dice = if pattern.starts_with("1d") { 1.0 } else { 10.0 };
            (
                term(pattern, percent, 0),
                dice * 100.0 / (100 - percent) as f64,
            )
        },
    );
}
