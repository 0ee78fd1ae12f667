//! The limits against definitions, loops, ranges, decks and records.

use dicevm::{Compiler, Error, ErrorKind, Limits, Roller, Simulation};

use super::{assert_edge, limits, on_a_small_stack};

/// `piece` for each number under `count`, with `between` between them.
fn numbered(count: usize, between: &str, piece: fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(between)
}

fn record(fields: usize) -> String {
    format!("({})", numbered(fields, ",", |field| format!("f{field}:1")))
}

/// Does all that a host can with `text`. Gives the total of one roll, which may be the only thing to succeed.
fn try_every_way(text: &str, compiler: &Compiler) -> Result<i64, ErrorKind> {
    let kind = |error: Error| {
        assert!(error.render().len() < 20_000, "{text:.40}");
        error.kind()
    };
    let program = compiler.compile(text).map_err(kind)?;
    let total = Roller::seeded(1).roll(&program).map_err(kind);
    if let Ok(roll) = Roller::seeded(1).trace(&program).map_err(kind) {
        assert_eq!(Ok(roll.total()), total, "{text:.40}");
        assert!(!roll.to_string().is_empty());
        let mut nodes = vec![roll.tree()];
        while let Some(node) = nodes.pop() {
            nodes.extend(node.children());
        }
    }
    assert_eq!(
        Roller::seeded(1).fill(&program, &mut [0; 32]).map_err(kind),
        total.map(drop),
        "{text:.40}"
    );
    assert_eq!(
        Simulation::new(&program)
            .count(32)
            .seed(1)
            .run()
            .map(drop)
            .map_err(kind),
        total.map(drop),
        "{text:.40}"
    );
    let bounds = program.bounds();
    if let Ok(total) = total {
        assert!(
            bounds.min.is_none_or(|min| min <= total) && bounds.max.is_none_or(|max| total <= max),
            "{text:.40}"
        );
    }
    for refusal in [program.average().err(), program.distribution().err()]
        .into_iter()
        .flatten()
    {
        assert!(
            matches!(
                kind(refusal),
                ErrorKind::Limit | ErrorKind::Budget | ErrorKind::Endless
            ),
            "{text:.40}"
        );
    }
    total
}

#[test]
fn the_dice_limit_counts_rounds_elements_and_cards() {
    for (text, dice, total) in [
        ("1..10", 10, 55),
        ("for x in 1..4 give 1d1", 12, 4),
        ("deal(3, 5d1)", 8, 3),
        ("loop (n: 0) while n < 5 do (n: n + 1d1) give n", 10, 5),
    ] {
        assert_edge(
            text,
            total,
            limits(|limits| limits.dice = dice),
            limits(|limits| limits.dice = dice - 1),
        );
    }
}

#[test]
fn the_expansion_limit_counts_each_use() {
    for (text, bytes) in [
        ("def a = 2d1; a + a + a", 12),
        ("def t(roll x) = x+x; t(3d1)", 12),
    ] {
        assert_edge(
            text,
            6,
            limits(|limits| limits.expansion = bytes),
            limits(|limits| limits.expansion = bytes - 1),
        );
    }
}

#[test]
fn a_record_has_at_most_256_fields() {
    assert_eq!(try_every_way(&record(256), &Compiler::new()), Ok(1));
    for text in [record(257), format!("{} + (more: 1)", record(256))] {
        assert_eq!(
            try_every_way(&text, &Compiler::new()),
            Err(ErrorKind::Limit)
        );
    }
}

#[test]
fn the_names_in_scope_are_limited_even_in_rules_that_are_not_used() {
    let arguments = |count| {
        format!(
            "def f({}) = x0",
            numbered(count, ",", |index| format!("x{index}"))
        )
    };
    assert!(Compiler::new().rules(&arguments(1_200)).is_ok());
    for rules in [
        arguments(1_201),
        format!("def a = loop {} while f0 do ()", record(1_200)),
    ] {
        assert_eq!(
            Compiler::new().rules(&rules).unwrap_err().kind(),
            ErrorKind::Limit
        );
    }
}

#[test]
fn the_public_bot_preset_refuses_what_grows() {
    let bot = Compiler::new()
        .limits(Limits::public_bot())
        .param_text("long", format!("1d6{}", "+1d6".repeat(100)));
    let bot = bot.rules(&format!("def wide = {}", record(256))).unwrap();
    for text in [
        &format!("def a=1d6{};a", " def a=a+a".repeat(15)),
        &format!("def a=1d6{};a", " def a=a".repeat(50)),
        &format!("def t(roll x)=x+x;{}1d6{}", "t(".repeat(15), ")".repeat(15)),
        &format!("def t(x)=x|x;{}1d6{}", "t(".repeat(15), ")".repeat(15)),
        &format!("@long{}", "+@long".repeat(50)),
        &format!("let r=wide in r{}", "+r".repeat(200)),
        "repeat(900, wide)",
        "loop (n:0) while n<9999 do (n:n+1d2)",
        "loop (a:0) while a<99 do (a:a+(loop (b:0) while b<99 do (b:b+1d2) give 1))",
        "loop (p:2d6) while rounds<99 do (p:p|p)",
        "for x in 1..99 give for y in 1..99 give 1",
        "let p=400d6 in for x in p give count(p==x)",
        "1..9223372036854775807",
        "deal(600, 1..600)",
        "2000d{(a:1),()}",
    ] {
        on_a_small_stack(|| {
            assert_eq!(
                try_every_way(text, &bot),
                Err(ErrorKind::Limit),
                "{text:.60}"
            )
        });
    }
}

#[test]
fn long_and_deep_rules_need_only_a_small_stack() {
    let nested = |opener: &str, closer: &str, depth| {
        format!("def a={}1d1{}", opener.repeat(depth), closer.repeat(depth))
    };
    for (rules, total) in [
        (format!("def a=1d1{}", " def a=a+1".repeat(190)), 191),
        (
            format!(
                "def t(roll x)=x{} def a=t(1d1)",
                " def t(roll x)=t(x)".repeat(60)
            ),
            1,
        ),
        (format!("def a=1d1{}", "+1d1".repeat(20_000)), 20_001),
        (format!("def a={}1d1", "-".repeat(100_000)), 1),
        (format!("def a={}1", "if 0d1 then 0 else ".repeat(5_000)), 1),
        (
            format!(
                "def a=match(4999d1,{})",
                numbered(5_000, ",", |arm| format!("{arm}:{arm}"))
            ),
            4_999,
        ),
        (format!("def a=(n:1d1){}", "+(n:1d1)".repeat(5_000)), 5_001),
        (
            format!(
                "{}\ndef a=b7",
                numbered(50_000, "\n", |index| format!("def b{index}={index}d1"))
            ),
            7,
        ),
        (nested("for x in 1d1 give ", "", 150), 1),
        (nested("match(", ",1:1d1)", 150), 1),
        (nested("deal(1,", ")", 150), 1),
        (nested("loop (n:0) while n<1 do (n:n+(", ")) give n", 60), 1),
    ] {
        on_a_small_stack(|| {
            assert_eq!(
                try_every_way("a", &Compiler::new().rules(&rules).unwrap()),
                Ok(total),
                "{rules:.40}"
            );
        });
    }
}
