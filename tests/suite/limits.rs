//! Each limit at its edge and just past it, in every engine, and the ways round them.

mod rules;

use dicevm::{Compiler, Dialect, Engine, Error, ErrorKind, Limits, Roller, Simulation};

/// What each engine makes of `text`: a total, or the kind of its error.
fn in_every_engine(text: &str, limits: Limits) -> Vec<Result<i64, ErrorKind>> {
    let program = match Compiler::new().limits(limits).compile(text) {
        Ok(program) => program,
        Err(error) => return vec![Err(error.kind())],
    };
    let mut totals = [0; 32];
    let mut results: Vec<Result<i64, Error>> = vec![
        Roller::seeded(1).roll(&program),
        Roller::seeded(1).trace(&program).map(|roll| roll.total()),
        Roller::seeded(1)
            .fill(&program, &mut totals)
            .map(|()| totals[31]),
    ];
    // Exact odds count neither steps nor the rounds of a loop, and have a budget instead.
    if limits.steps == Limits::default().steps && !text.contains("loop") {
        results.push(program.distribution().map(|odds| odds.percentile(50.0)));
        results.push(
            Simulation::new(&program)
                .count(32)
                .engine(Engine::Table)
                .run()
                .map(|run| run.mean() as i64),
        );
    }
    results
        .into_iter()
        .map(|result| result.map_err(|error| error.kind()))
        .collect()
}

fn assert_edge(text: &str, total: i64, at_edge: Limits, past: Limits) {
    assert!(
        in_every_engine(text, at_edge)
            .iter()
            .all(|result| *result == Ok(total)),
        "{text}: {:?}",
        in_every_engine(text, at_edge)
    );
    assert!(
        in_every_engine(text, past)
            .iter()
            .all(|result| *result == Err(ErrorKind::Limit)),
        "{text}: {:?}",
        in_every_engine(text, past)
    );
}

fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

#[test]
fn the_dice_limit_counts_extra_dice_rerolls_elements_and_rounds() {
    let cases = [
        ("10d1", 10, 10),
        ("4d1 + 6d1kh2", 10, 6),
        ("(3d1)d1", 6, 3),
        ("5d1ro", 10, 5),
        ("5d1rr", 10, 5),
        ("3d1a", 6, 6),
        ("1, 2, 3", 3, 6),
        ("{2d1, 1}kh1", 4, 2),
        ("repeat(4, 2d1)", 12, 8),
        ("repeat(3, repeat(2, 1))", 9, 6),
        ("let p = 3d1 in (p | p | p)", 9, 9),
        ("if 1d1 then 3d1 else 100d1", 4, 3),
    ];
    for (text, dice, total) in cases {
        assert_edge(
            text,
            total,
            limits(|limits| limits.dice = dice),
            limits(|limits| limits.dice = dice - 1),
        );
    }
    assert!(
        in_every_engine("1048576d1", Limits::default())
            .iter()
            .all(|result| *result == Ok(1_048_576))
    );
    assert_eq!(
        in_every_engine("1048577d1", Limits::default()),
        [Err(ErrorKind::Limit)]
    );
}

#[test]
fn explosions_and_rerolls_meet_the_dice_limit_in_every_engine() {
    for text in ["9d100!>1", "9d100!!>1", "9d100r>1", "12d12u"] {
        let results = in_every_engine(text, limits(|limits| limits.dice = 13));
        assert!(
            results
                .iter()
                .all(|result| *result == Err(ErrorKind::Limit)),
            "{text}: {results:?}"
        );
    }
}

#[test]
fn the_length_limit_counts_characters() {
    let text = format!("{}１", "１＋".repeat(4_999));
    assert_edge(
        &format!("{text} "),
        5_000,
        Limits::default(),
        limits(|limits| limits.length -= 1),
    );
}

#[test]
fn the_step_limit_holds() {
    assert_edge(
        "repeat(10, 1d1 * 1d1)",
        10,
        limits(|limits| limits.steps = 90),
        limits(|limits| limits.steps = 89),
    );
    assert_edge(
        "let p = 10d1 in nth(p, 1)",
        1,
        limits(|limits| limits.steps = 160),
        limits(|limits| limits.steps = 159),
    );
}

const NESTINGS: [(&str, &str); 9] = [
    ("(", ")"),
    ("abs(", ")"),
    ("{", "}"),
    ("floor(1/1*", ")"),
    ("repeat(1,", ")"),
    ("(", ")d1"),
    ("if 1d1 then ", " else 0"),
    ("let a=1d1 in a*", ""),
    ("0>1 or 1d1 and not 0>0+1*-1**(", ")"),
];

/// Runs `work` on a stack of the size that Rust gives a new thread.
fn on_a_small_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(2 << 20)
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
            .unwrap()
    });
}

fn use_in_every_way(text: &str, dialect: Dialect) {
    let program = Compiler::new().dialect(dialect).compile(text).unwrap();
    let roll = Roller::seeded(1).trace(&program).unwrap();
    assert_eq!(roll.tree().total(), Some(roll.total()), "{text:.40}");
    let mut nodes = vec![roll.tree()];
    while let Some(node) = nodes.pop() {
        let span = node.span();
        let children = node.children();
        assert!(
            children
                .iter()
                .all(|child| span.start <= child.span().start && child.span().end <= span.end)
        );
        nodes.extend(children);
    }
    assert!(roll.to_string().ends_with(&format!(" = {}", roll.total())));
    assert!(
        roll.values()
            .is_none_or(|values| values.iter().sum::<i64>() == roll.total()),
        "{text:.40}"
    );
    assert_eq!(roll.terms().is_empty(), !text.contains('d'), "{text:.40}");
    assert_eq!(
        program.disassemble().contains("Roll"),
        text.contains('d'),
        "{text:.40}"
    );
    assert_eq!(
        (program.bounds().min, program.average().unwrap().value),
        (Some(roll.total()), roll.total() as f64),
        "{text:.40}"
    );
    let mut totals = [0; 32];
    Roller::seeded(1).fill(&program, &mut totals).unwrap();
    assert_eq!(totals[0], program.distribution().unwrap().percentile(50.0));
}

#[test]
fn input_at_the_nesting_limit_needs_only_a_small_stack() {
    for (opener, closer) in NESTINGS {
        let text = format!("{}1d1{}", opener.repeat(200), closer.repeat(200));
        on_a_small_stack(|| {
            assert_edge(
                &text,
                i64::from(!opener.contains("not")),
                Limits::default(),
                limits(|limits| limits.nesting = 199),
            );
            use_in_every_way(&text, Dialect::Standard);
        });
    }
}

#[test]
fn chains_are_not_nesting_and_need_only_a_small_stack() {
    let chains = [
        ("1d1", "+1d1", ""),
        ("1", "+1", ""),
        ("1d1", "-1+1", ""),
        ("", "-", "1d1"),
        ("", "not ", "1d1"),
        ("1d1", "**1d1", ""),
        ("1d1", "|1", ""),
        ("1d1", ".+0", ""),
        ("1d1", " and 1d1", ""),
        ("", "if 0d1 then 0 else ", "1"),
        ("2d1", "h", ""),
        ("floor(1d1", "/1d1", ")"),
        ("{1d1", "+1d1", "}kh1"),
    ];
    for (start, piece, end) in chains {
        let text = format!("{start}{}{end}", piece.repeat(9_980 / piece.len()));
        on_a_small_stack(|| use_in_every_way(&text, Dialect::Standard));
    }
    on_a_small_stack(|| {
        use_in_every_way(&format!("1d1{}", "+(1d1)".repeat(1_600)), Dialect::Dicexp)
    });
    on_a_small_stack(|| {
        use_in_every_way(
            &format!("{}2d1{}", "-".repeat(5_000), "hs".repeat(2_000)),
            Dialect::Pydice,
        )
    });
}

#[test]
fn the_public_bot_preset_refuses_what_is_slow_and_takes_every_game_question() {
    let bot = Compiler::new().limits(Limits::public_bot());
    for text in [
        "1001d6",
        "repeat(40, repeat(40, 1))",
        "999d6!",
        &"1+".repeat(300),
    ] {
        assert_eq!(
            bot.compile(text)
                .and_then(|program| Roller::seeded(1).roll(&program))
                .unwrap_err()
                .kind(),
            ErrorKind::Limit
        );
    }
    for case in crate::cases::load(&["games"]) {
        let compiler = case
            .compile()
            .unwrap()
            .params()
            .fold(bot.clone(), |compiler, (name, value)| {
                compiler.param(name, value)
            });
        assert!(
            Roller::seeded(1)
                .trace(&compiler.compile(&case.expr).unwrap())
                .is_ok()
        );
    }
}
