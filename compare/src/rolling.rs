//! The rolling engines, against hand-written loops and the other crates.

use std::hint::black_box;

use dicevm::{Compiler, Program, Roller};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::by_hand::{self, Visitor};
use crate::crates;
use crate::race::{Runner, batches, each, race, race_all};
use crate::table::{Table, code, number, ratio};

pub const SLICE: usize = 4_096;

pub fn fill(program: &Program, len: usize) -> Runner<'_> {
    let mut roller = Roller::seeded(1);
    let mut totals = vec![0; len];
    batches(len as u64, move || {
        roller.fill(program, black_box(&mut totals)).unwrap()
    })
}

pub fn roll(program: &Program) -> Runner<'_> {
    let mut roller = Roller::seeded(1);
    each(move || roller.roll(black_box(program)).unwrap())
}

pub fn trace(program: &Program) -> Runner<'_> {
    let mut roller = Roller::seeded(1);
    each(move || roller.trace(black_box(program)).unwrap())
}

/// Each workload, with a way to time its hand-written loop.
#[derive(Default)]
pub struct Workloads(pub Vec<(&'static str, ByHand)>);

type ByHand = Box<dyn Fn() -> Runner<'static>>;

impl Visitor for Workloads {
    fn visit(
        &mut self,
        expression: &'static str,
        roll: impl Fn(&mut Pcg64Mcg) -> i32 + Copy + 'static,
    ) {
        let runner = move || -> Runner {
            Box::new(move |times| {
                // A local generator stays in registers, as it would in a user's own loop.
                let mut rng = Pcg64Mcg::seed_from_u64(times);
                for _ in 0..times {
                    black_box(roll(&mut rng));
                }
                times
            })
        };
        self.0.push((expression, Box::new(runner)));
    }
}

pub fn the_ten() -> Workloads {
    let mut workloads = Workloads::default();
    by_hand::the_ten(&mut workloads);
    workloads
}

pub fn against_loops() {
    let mut others = Workloads::default();
    by_hand::others(&mut others);
    for (title, workloads) in [
        ("The ten workloads", the_ten()),
        ("Other expressions of the same kinds", others),
    ] {
        let title = format!("{title}, in ns a roll ({})", dicevm::simd_level());
        let mut table = Table::new(
            &title,
            &[
                "Workload",
                "By hand",
                "`fill`",
                "Faster by",
                "`roll`",
                "Time against by hand",
            ],
        );
        for (expression, by_hand) in workloads.0 {
            let program = dicevm::compile(expression).unwrap();
            let [by_hand, fill, roll] =
                race_all([by_hand(), fill(&program, SLICE), roll(&program)]);
            table.row(
                &code(expression),
                [
                    number(by_hand),
                    number(fill),
                    ratio(by_hand, fill),
                    number(roll),
                    ratio(roll, by_hand),
                ],
            );
        }
        table.finish_with_means();
    }
}

pub fn against_crates() {
    let mut table = Table::new(
        "Against other crates, in ns a roll",
        &[
            "Workload",
            "tyche",
            "caith",
            "dicexp",
            "ndm",
            "`roll`",
            "Faster than the fastest by",
            "`trace`",
            "Faster than tyche by",
        ],
    );
    for (expression, _) in the_ten().0 {
        let program = dicevm::compile(expression).unwrap();
        let [tyche, caith, dicexp, ndm] =
            [crates::tyche, crates::caith, crates::dicexp, crates::ndm]
                .map(|runner| runner(expression));
        let [tyche, caith, dicexp, ndm, Some(roll), Some(trace)] = race([
            tyche,
            caith,
            dicexp,
            ndm,
            Some(roll(&program)),
            Some(trace(&program)),
        ]) else {
            unreachable!()
        };
        let fastest = [tyche, caith, dicexp, ndm]
            .into_iter()
            .flatten()
            .reduce(f64::min);
        table.row(
            &code(expression),
            [
                number(tyche),
                number(caith),
                number(dicexp),
                number(ndm),
                number(roll),
                ratio(fastest, roll),
                number(trace),
                ratio(tyche, trace),
            ],
        );
    }
    table.finish_with_means();

    let mut table = Table::new(
        "From text, in ns",
        &[
            "Workload",
            "`compile`",
            "Faster than tyche's parser by",
            "`compile` and `roll`",
            "Faster than caith by",
            "Time against dicexp",
        ],
    );
    for (expression, _) in the_ten().0 {
        let mut roller = Roller::seeded(1);
        let compile = || dicevm::compile(black_box(expression)).unwrap();
        let once = each(move || roller.roll(&compile()).unwrap());
        let [Some(compile), Some(once), parser, caith, dicexp] = race([
            Some(each(compile)),
            Some(once),
            crates::tyche_parser(expression),
            crates::caith(expression),
            crates::dicexp(expression),
        ]) else {
            unreachable!()
        };
        table.row(
            &code(expression),
            [
                number(compile),
                ratio(parser, compile),
                number(once),
                ratio(caith, once),
                ratio(dicexp.map(|dicexp| once / dicexp), 1.0),
            ],
        );
    }
    table.finish_with_means();
}

/// caith parses at each roll and keeps the dice, but writes no text.
pub fn text() {
    let mut table = Table::new(
        "A roll with its text, in ns",
        &[
            "Workload",
            "caith",
            "`trace` and `to_string`",
            "Faster by",
            "With `compile` too",
            "Faster by",
        ],
    );
    let has_ten_dice_or_fewer = |expression: &&str| !["100d6", "20d6!kh10"].contains(expression);
    for expression in the_ten()
        .0
        .into_iter()
        .map(|(expression, _)| expression)
        .filter(has_ten_dice_or_fewer)
    {
        let program = dicevm::compile(expression).unwrap();
        let mut roller = Roller::seeded(1);
        let mut other = Roller::seeded(1);
        let [caith, again, once] = race_all([
            crates::caith(expression).unwrap(),
            each(move || roller.trace(black_box(&program)).unwrap().to_string()),
            each(move || {
                other
                    .trace(&dicevm::compile(black_box(expression)).unwrap())
                    .unwrap()
                    .to_string()
            }),
        ]);
        table.row(
            &code(expression),
            [
                number(caith),
                number(again),
                ratio(caith, again),
                number(once),
                ratio(caith, once),
            ],
        );
    }
    table.finish_with_means();
}

/// The game questions of the tests, each with its number.
pub fn game_questions() -> impl Iterator<Item = (usize, Program)> {
    (1..).zip(
        include_str!("../../tests/cases/games.jsonl")
            .lines()
            .map(|line| {
                let case: serde_json::Value = serde_json::from_str(line).unwrap();
                let params = case["params"].as_object().into_iter().flatten();
                params
                    .fold(Compiler::new(), |compiler, (name, value)| {
                        compiler.param(name, value.as_i64().unwrap())
                    })
                    .compile(case["expr"].as_str().unwrap())
                    .unwrap()
            }),
    )
}

pub fn games() {
    let mut table = Table::new(
        "The game questions, in ns a roll",
        &["Question", "`roll`", "`fill`", "Faster by"],
    );
    for (question, program) in game_questions() {
        let [roll, fill] = race_all([roll(&program), fill(&program, SLICE)]);
        table.row(
            &question.to_string(),
            [number(roll), number(fill), ratio(roll, fill)],
        );
    }
    table.finish_with_means();
}

/// The designers' questions of the tests, which use definitions, loops, records and cards. Each has its name.
pub fn designers_questions() -> impl Iterator<Item = (String, String)> {
    include_str!("../../tests/cases/questions.jsonl")
        .lines()
        .map(|line| {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            [&case["id"], &case["expr"]]
                .map(|field| field.as_str().unwrap().to_owned())
                .into()
        })
}

pub fn questions() {
    let mut table = Table::new(
        "The designers' questions, in ns a roll",
        &["Question", "`roll`", "`fill`", "Faster by"],
    );
    for (name, text) in designers_questions() {
        let program = dicevm::compile(&text).unwrap();
        let [roll, fill] = race_all([roll(&program), fill(&program, SLICE)]);
        table.row(&name, [number(roll), number(fill), ratio(roll, fill)]);
    }
    table.finish_with_means();
}

/// Terms that are not of the usual shape: rules in another order, rolled numbers, and built pools.
pub fn unusual_terms() {
    const TERMS: [&str; 10] = [
        "(4d6ro1)!",
        "(10d10r1)!!kh5",
        "((5d8!)r1)min3",
        "(5d6kh3)!",
        "4d6r<(1d3)",
        "3d10!>(1d3+6)",
        "(1d4)d(1d8)",
        "3d(2d6)kh2",
        "let p=6d6 in (p)r1",
        "let p=4d8 in (p)! - p",
    ];
    let mut table = Table::new(
        "Unusual terms, in ns a roll",
        &["Expression", "`roll`", "`fill`", "Faster by"],
    );
    for text in TERMS {
        let program = dicevm::compile(text).unwrap();
        let [roll, fill] = race_all([roll(&program), fill(&program, SLICE)]);
        table.row(&code(text), [number(roll), number(fill), ratio(roll, fill)]);
    }
    table.finish_with_means();
}

/// Counts the words that an engine draws.
struct Counting<'a>(Pcg64Mcg, &'a mut u64);

impl dicevm::Generator for Counting<'_> {
    fn next_word(&mut self) -> u64 {
        *self.1 += 1;
        self.0.next_u64()
    }
}

pub fn against_the_generator() {
    type Engine = fn(&mut Roller<Counting>, &Program, &mut [i64]);
    let engines: [Engine; 2] = [
        |roller, program, totals| roller.fill(program, totals).unwrap(),
        |roller, program, totals| totals.fill_with(|| roller.roll(program).unwrap()),
    ];
    let mut table = Table::new(
        "Time against that of drawing the same random words",
        &[
            "Workload",
            "Words for `fill`",
            "`fill`",
            "Words for `roll`",
            "`roll`",
            "`trace`",
        ],
    );
    for (expression, _) in the_ten().0 {
        let program = dicevm::compile(expression).unwrap();
        let [fill_words, roll_words] = engines.map(|engine| {
            let mut words = 0;
            let mut roller =
                Roller::from_generator(Counting(Pcg64Mcg::seed_from_u64(1), &mut words));
            (0..20).for_each(|_| engine(&mut roller, &program, &mut [0; SLICE]));
            drop(roller);
            words as f64 / (20 * SLICE) as f64
        });
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let words = batches(256, move || (0..256).fold(0, |all, _| all ^ rng.next_u64()));
        let [word, fill, roll, trace] = race_all([
            words,
            fill(&program, SLICE),
            roll(&program),
            trace(&program),
        ]);
        table.row(
            &code(expression),
            [
                number(fill_words),
                ratio(fill, fill_words * word),
                number(roll_words),
                ratio(roll, roll_words * word),
                ratio(trace, roll_words * word),
            ],
        );
    }
    table.finish_with_means();
}
