//! Whole games in columns: their odds, however their lengths vary, and one result however the work is divided.

use std::collections::BTreeMap;
use std::fmt::Write;

use dicevm::{Compiler, Engine, Limits, Program, Roller, Simulation};
use dicevm_vm::{Batch, Machine, Simd};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::inner::{generator, prepared};
use crate::pinned::{assert_pinned, hash};
use crate::simulation::{merged, reopened};
use crate::statistics::{UNLIKELY, filled, fit, fit_each_other, simulated};

/// Ways to hold a state that the benchmarks do not reach.
const FURTHER_GAMES: &[&str] = &[
    "loop (seen: 1d20) while rounds < 9 do (seen: distinct(seen | 2d20)) give count(seen) * 100 + max(seen)",
    "loop (seen: 1..0, twice: 0) while count(seen) < 9 do let face = 1d17 - 4 in \
     (seen: distinct(seen | face), twice: twice + count(seen == face)) give twice",
    "loop (lit: 3 | 12) while rounds < 12 do if 1d3 == 1 then (lit: without(lit, 1d20)) \
     else (lit: distinct(lit | (1d2 - 1)d20)) give lit",
    "loop (seen: 1 | 1) while rounds < 4 do (seen: distinct(seen) | 1d9) give seen",
    "loop (bag: 1 | 2 | 3) while rounds < 6 do (bag: bag | deal(1, bag)) give bag",
    "loop (deck: 1..13 | 1..13, best: 0) while rounds < 3 do let hand = deal(3, deck) in \
     (deck: without(deck, hand), best: best + max(sets(hand))) give best * 1000 + deck",
    "loop (prize: 1) while 1d9 > 1 and rounds < 38 do (prize: 3 * prize) give prize % 1000",
    "loop (sum: 0) while 1d40 > 1 do (sum: sum + 700 + loop () while 1d3 > 1 do () give rounds) give sum / 5000",
];

fn games() -> Vec<(String, Program)> {
    let files = std::fs::read_dir("benches/rules").unwrap();
    let mut texts: Vec<_> = files
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    texts.sort();
    texts.extend(FURTHER_GAMES.iter().map(|&text| text.to_owned()));
    texts
        .into_iter()
        .map(|text| (text.replace('\n', " ").trim().to_owned(), compiled(&text)))
        .collect()
}

fn compiled(text: &str) -> Program {
    dicevm::compile(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn assert_engines_agree(text: &str, program: &Program, rolls: u64) {
    assert!(program.disassemble().contains("in columns"), "{text}");
    let [batch, scalar] =
        [Engine::Batch, Engine::Scalar].map(|engine| simulated(program, engine, rolls).unwrap());
    assert!(fit_each_other(&batch, &scalar) > UNLIKELY, "{text}");

    let mut roller = Roller::seeded(1);
    let mut tracer = Roller::seeded(1);
    for _ in 0..20 {
        assert_eq!(
            roller.roll(program).unwrap(),
            tracer.trace(program).unwrap().total(),
            "{text}"
        );
    }
}

#[test]
fn the_engines_agree_on_whole_games() {
    for (text, program) in games() {
        assert_engines_agree(&text, &program, 40_000);
    }
}

#[test]
fn a_seed_keeps_the_fill_of_every_game_at_every_simd_level_while_the_stream_stays() {
    let mut pinned = String::new();
    for (text, program) in games() {
        let program = prepared(&program);
        let hash_at = |simd| {
            let mut totals = vec![0; 3_000];
            program
                .fill(
                    &mut Batch::new(simd),
                    &mut Machine::default(),
                    &mut generator(1),
                    &mut totals,
                )
                .unwrap();
            hash(&totals)
        };
        let hashes: Vec<_> = Simd::available().into_iter().map(hash_at).collect();
        assert!(hashes.iter().all(|&hash| hash == hashes[0]), "{text}");
        writeln!(pinned, "{text}\n  {:016x}", hashes[0]).unwrap();
    }
    assert_pinned("games", pinned);
}

#[test]
fn a_game_has_one_result_with_any_threads_and_shards_and_after_a_resume() {
    for (text, program) in games() {
        let simulation = || {
            Simulation::new(&program)
                .count(150_000)
                .seed(7)
                .engine(Engine::Batch)
        };
        let whole = simulation().threads(1).run().unwrap();
        assert!(simulation().threads(3).run().unwrap() == whole, "{text}");
        let shards = [2, 1].map(|index| simulation().shard(index, 2).run().unwrap());
        assert!(merged(shards) == whole, "{text}");
        let start = simulation()
            .threads(1)
            .run_with_totals(|_| std::ops::ControlFlow::Break(()))
            .unwrap();
        assert!(start.is_partial());
        assert!(
            Simulation::resume(reopened(&start)).unwrap().run().unwrap() == whole,
            "{text}"
        );
    }
}

/// One game in ten is about a thousand times as long as the others.
const UNEVEN_GAME: &str =
    "let sides = if 1d10 == 1 then 2000 else 2 in loop () while 1d(sides) > 1 do () give rounds";

/// Lengths in classes, each twice as wide as the last, so that every class has many games.
fn class_of(rounds: i64) -> i64 {
    (rounds + 1).ilog2().into()
}

fn fit_of_uneven_games(lengths: &[i64]) -> f64 {
    let chance_to_last = |rounds: i32| 0.9 * 0.5_f64.powi(rounds) + 0.1 * 0.9995_f64.powi(rounds);
    let chance_of =
        |class: i64| chance_to_last((1 << class) - 1) - chance_to_last((2 << class) - 1);
    let chances: BTreeMap<_, _> = (0..20).map(|class| (class, chance_of(class))).collect();
    let classes: Vec<_> = lengths.iter().map(|&rounds| class_of(rounds)).collect();
    fit(&classes, &chances)
}

#[test]
fn games_whose_lengths_vary_a_thousandfold_keep_their_chances_in_any_part_of_a_fill() {
    let program = compiled(UNEVEN_GAME);
    let lengths = filled(&mut Roller::seeded(1), &program, 100_000);
    for part in [0..100_000, 0..2_000, 63_000..65_536, 98_000..100_000] {
        assert!(
            fit_of_uneven_games(&lengths[part.clone()]) > UNLIKELY,
            "{part:?}"
        );
    }
}

/// Plays the same games as an engine would that gave a lane a new game whenever one ended, and stopped once it had
/// enough. That leaves a game unfinished in each lane, and those are mostly the long ones.
#[test]
fn the_fit_fails_if_unfinished_games_are_dropped() {
    let lengths = filled(&mut Roller::seeded(1), &compiled(UNEVEN_GAME), 4_000);
    let mut lanes_free_at = [0; 256];
    let mut endings = Vec::new();
    for &rounds in &lengths {
        let lane = lanes_free_at.iter_mut().min().unwrap();
        *lane += rounds + 1;
        endings.push((*lane, rounds));
    }
    endings.sort_by_key(|&(ends_at, _)| ends_at);
    let first_to_end: Vec<_> = endings[..2_000].iter().map(|&(_, rounds)| rounds).collect();
    assert!(fit_of_uneven_games(&lengths[..2_000]) > UNLIKELY);
    assert!(fit_of_uneven_games(&first_to_end) < UNLIKELY);
}

/// Each capital letter is a blank for one of the forms that it has here.
fn forms_of(blank: char) -> &'static [&'static str] {
    match blank {
        'N' => &[
            "a",
            "b",
            "face",
            "K",
            "K",
            "D",
            "(N + K)",
            "(N - N)",
            "(N * K)",
            "min(N, N)",
            "abs(N - K)",
            "(N % K)",
            "(N / K)",
            "(T)",
            "(if T then N else N)",
            "match(face, 1: K, 2..3: N, 4: K, else: K)",
            "match(D, ..2: K, 3..4: K, 5..: N)",
            "count((min(abs(a), 3))d4 >= K)",
            "(loop (n: K) while n > 0 and 1d4 > 1 do (n: n - 1d2) give rounds + n)",
        ],
        'T' => &[
            "N > K",
            "N == K",
            "N <= N",
            "face <> K",
            "(T and T)",
            "(T or T)",
            "(not (T))",
        ],
        'S' => &[
            "(a: a + N)",
            "(b: b - N)",
            "(a: N, b: a)",
            "(a: a - K, b: b + K)",
            "(b: N)",
            "(if T then S else S)",
            "(if T then S else ())",
            "match(face, 1: S, 2..4: S, 5: (), 6: S)",
        ],
        'D' => &["1d4", "1d6", "2d3", "1d20"],
        _ => &["1", "2", "3", "5"],
    }
}

/// The first forms of each blank have the fewest blanks, and only those are used at the greatest `depth`.
fn filled_in(form: &str, depth: u32, rng: &mut StdRng) -> String {
    let fill = |letter: char| {
        if !letter.is_ascii_uppercase() {
            return letter.to_string();
        }
        let forms = forms_of(letter);
        let forms = if depth == 0 { &forms[..4] } else { forms };
        filled_in(forms.choose(rng).unwrap(), depth.saturating_sub(1), rng)
    };
    form.chars().map(fill).collect()
}

#[test]
fn the_engines_agree_on_random_games() {
    let mut rng = StdRng::seed_from_u64(1);
    let mut played = 0;
    for _ in 0..300 {
        let form = "loop (a: K, b: D) while rounds < 5 and 1d6 > 1 and abs(a) + abs(b) < 30 do let face = 1d6 in S give a * 7 + b";
        let depth = rng.random_range(1..6);
        let text = filled_in(form, depth, &mut rng);
        // Some are refused as likely to be misread.
        if let Ok(program) = dicevm::compile(&text) {
            assert_engines_agree(&text, &program, 6_000);
            played += 1;
        }
    }
    assert!(played > 200, "{played}");
}

/// Register code merges steps and leaves pools uncopied, but must spend what the bytecode does, at the same places.
#[test]
fn a_roll_and_its_trace_run_out_at_the_same_place() {
    let near_overflow = ["1d6 + 9223372036854775804", "1d6 - 9223372036854775807 - 4"]
        .map(|sum| format!("if 1d2 == 1 then {sum} else 0"));
    let texts = games()
        .into_iter()
        .map(|(text, _)| text)
        .chain(near_overflow);
    let mut errors = 0;
    for text in texts {
        for (seed, most) in (0..).zip((1..120).chain((120..40_000).step_by(397))) {
            let usual = Limits::default();
            for limits in [usual.with_dice(most), usual.with_steps(most)] {
                let Ok(program) = Compiler::new().limits(limits).compile(&text) else {
                    continue;
                };
                let rolled = Roller::seeded(seed).roll(&program);
                let traced = Roller::seeded(seed)
                    .trace(&program)
                    .map(|roll| roll.total());
                let (Err(rolled), Err(traced)) = (&rolled, &traced) else {
                    assert_eq!(rolled.ok(), traced.ok(), "{text}, within {limits:?}");
                    continue;
                };
                errors += 1;
                assert_eq!(rolled.message(), traced.message(), "{text}");
                // A kernel blames its whole term, and the plain rules one part of that.
                let (whole, part) = (rolled.span().unwrap(), traced.span().unwrap());
                let is_within = whole.start <= part.start && part.end <= whole.end;
                assert!(is_within, "{}\n{}", rolled.render(), traced.render());
            }
        }
    }
    assert!(errors > 1_000, "only {errors} rolls ran out");
}
