//! The exact engine and the table engine, and the Python libraries.

use std::collections::HashMap;
use std::hint::black_box;
use std::process::Command;

use dicevm::{Distribution, Roller};

use crate::race::{batches, each, race_all};
use crate::rolling::{SLICE, designers_questions, fill, game_questions, the_ten};
use crate::table::{Table, code, number, ratio};

fn odds(text: &str) -> Distribution {
    dicevm::compile(black_box(text))
        .unwrap()
        .distribution()
        .unwrap()
}

/// xdy has no explosions. A chain is a d5, and 6 for each of a run of sixes.
fn exploding_in_xdy(dice: u32) -> String {
    let run = (1..18).fold("(1d6/6)".to_owned(), |rest, _| {
        format!("(1d6/6)*(1+{rest})")
    });
    format!("{dice}d5+6*({})", vec![run; dice as usize].join("+"))
}

pub fn against_xdy() {
    let same = |text: &'static str| (text, text.to_owned());
    let rows = [
        same("3d6"),
        ("4d6kh3", "4d6 drop lowest 1".to_owned()),
        same("100d6"),
        same("200d20"),
        same("100d100"),
        ("8d6!", exploding_in_xdy(8)),
        ("30d6!", exploding_in_xdy(30)),
        ("100d20kh10", "100d20 drop lowest 90".to_owned()),
        ("10d100kh3", "10d100 drop lowest 7".to_owned()),
        (
            "50d10dh5dl5",
            "50d10 drop lowest 5 drop highest 5".to_owned(),
        ),
        ("100d20kh50", "100d20 drop lowest 50".to_owned()),
        ("1000d20kh10", "1000d20 drop lowest 990".to_owned()),
        ("100d6>=5", "100d[0,0,0,0,1,1]".to_owned()),
        same("1d100*1d100"),
    ];
    let mut table = Table::new(
        "From text to distribution, in µs",
        &["Expression", "xdy", "dicevm", "Faster by"],
    );
    for (text, in_xdy) in rows {
        let xdy = || {
            xdy::Evaluator::new(xdy::compile(&in_xdy).unwrap())
                .plan_distribution([])
                .unwrap()
                .build(xdy::Budget::UNLIMITED, &xdy::Unobserved)
                .unwrap()
                .to_f64()
        };
        let mean: f64 = xdy()
            .into_iter()
            .map(|(total, chance)| f64::from(total) * chance)
            .sum();
        assert!(
            (mean / odds(text).mean() - 1.0).abs() < 1e-9,
            "xdy disagrees on {text}"
        );
        let [xdy, ours] = race_all([each(xdy), each(|| odds(text))]);
        table.row(
            &code(text),
            [number(xdy / 1e3), number(ours / 1e3), ratio(xdy, ours)],
        );
    }
    table.finish_with_means();

    let mut table = Table::new(
        "The largest questions",
        &["Expression", "ms", "Percent of the default budget"],
    );
    let costliest_game =
        game_questions().max_by_key(|(_, program)| program.distribution().unwrap().work());
    let large = ["100d100", "100d20dl1", "100d100kh50", "1000d20kh10"]
        .map(|text| (code(text), dicevm::compile(text).unwrap()));
    for (name, program) in
        large
            .into_iter()
            .chain(costliest_game.map(|(question, program)| {
                (format!("The costliest game question ({question})"), program)
            }))
    {
        let [time] = race_all([each(|| program.distribution().unwrap())]);
        table.row(
            &name,
            [
                number(time / 1e6),
                number(
                    100.0 * program.distribution().unwrap().work() as f64
                        / program.limits().odds_work as f64,
                ),
            ],
        );
    }

    let mut table = Table::new(
        "The table engine",
        &[
            "Workload",
            "ns a roll",
            "Time against the hand-written `1d20+5`",
        ],
    );
    let workloads = the_ten().0;
    for (text, _) in &workloads {
        let sampler = odds(text).sampler().unwrap();
        let mut roller = Roller::seeded(1);
        let mut totals = vec![0; SLICE];
        let [by_hand, sampled] = race_all([
            workloads[0].1(),
            batches(SLICE as u64, move || {
                sampler.fill(&mut roller, black_box(&mut totals))
            }),
        ]);
        table.row(&code(text), [number(sampled), ratio(sampled, by_hand)]);
    }
}

/// A peer that takes under so many milliseconds is left out of the mean.
const QUICKEST_PEER: f64 = 20.0;

/// The milliseconds that a peer takes on each question. `PEER` is a command that prints them as lines of JSON.
fn times_of_peer() -> HashMap<String, f64> {
    let Ok(command) = std::env::var("PEER") else {
        return HashMap::new();
    };
    let output = Command::new("sh").args(["-c", &command]).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let read = |line| {
        let time: serde_json::Value = serde_json::from_str(line).unwrap();
        (
            time["id"].as_str().unwrap().to_owned(),
            time["seconds"].as_f64().unwrap() * 1e3,
        )
    };
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(read)
        .collect()
}

pub fn bound_pools() {
    let mut table = Table::new(
        "Pools too large to list, from text to distribution",
        &["Expression", "ms"],
    );
    for text in [
        "let p = 8d20 in (p)kh2",
        "let p = 12d20 in nth(p,1) - nth(p,12)",
        "commonest(15d10)",
        "let a=8d10 in let b=8d10 in count(a > nth(b,1))",
        "6d49u",
    ] {
        let [time] = race_all([each(|| odds(text))]);
        table.row(&code(text), [number(time / 1e6)]);
    }

    let peer = times_of_peer();
    let mut table = Table::new(
        "The designers' questions, in ms",
        &["Question", "The peer", "dicevm", "Faster by"],
    );
    for (name, text) in designers_questions() {
        let [ours] = race_all([each(|| odds(&text))]);
        let theirs = peer.get(&name).copied();
        let counted = theirs.filter(|&time| time >= QUICKEST_PEER);
        table.row(
            &name,
            [
                number(theirs),
                number(ours / 1e6),
                ratio(counted, ours / 1e6),
            ],
        );
    }
    table.finish_with_means();
}

/// The nanoseconds that a Python library takes. Its mean must agree with the exact one.
fn python(library: &str, text: &str) -> f64 {
    let output = Command::new("target/python/bin/python")
        .args(["python_peers.py", library, text])
        .output()
        .unwrap();
    let numbers: Vec<f64> = String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .map(|number| number.parse().unwrap())
        .collect();
    let [seconds, mean] = numbers[..] else {
        panic!("{}", String::from_utf8_lossy(&output.stderr))
    };
    assert!(
        (mean / odds(text).mean() - 1.0).abs() < 0.01,
        "{library} disagrees on {text}"
    );
    seconds * 1e9
}

pub fn against_python() {
    let mut table = Table::new(
        "Against numpy, in ns a roll",
        &["Workload", "numpy", "`fill`", "Faster by"],
    );
    for (text, _) in the_ten().0 {
        let numpy = python("numpy", text);
        let program = dicevm::compile(text).unwrap();
        let [ours] = race_all([fill(&program, SLICE)]);
        table.row(
            &code(text),
            [number(numpy), number(ours), ratio(numpy, ours)],
        );
    }
    table.finish_with_means();

    let mut table = Table::new(
        "Against icepool, in ms",
        &["Expression", "icepool", "dicevm", "Faster by"],
    );
    for text in [
        "100d6",
        "200d20",
        "8d6!",
        "30d6!",
        "100d20kh10",
        "10d100kh3",
        "50d10dh5dl5",
        "10d10!!kh5",
        "100d20kh50",
        "1000d20kh10",
    ] {
        let icepool = python("icepool", text);
        let [ours] = race_all([each(|| odds(text))]);
        table.row(
            &code(text),
            [
                number(icepool / 1e6),
                number(ours / 1e6),
                ratio(icepool, ours),
            ],
        );
    }
    table.finish_with_means();
}
