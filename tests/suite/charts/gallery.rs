//! Reports to draw: one of each kind of chart, and some that are hard to lay out.

use dicevm::Compiler;
use dicevm::report::{Report, Request, View};

const MOVE: &str = r#"match(2d6 + @stat, ..6: "miss", 7..9: "weak hit", 10..: "strong hit")"#;
const GREATSWORD: &str = "if 1d20 + 7 >= @ac then 2d6 + 4 else 0";
const POWER_ATTACK: &str = "if 1d20 + 2 >= @ac then 2d6 + 14 else 0";

/// As on the command line, an expression may have a name and a colon before it.
pub fn request(expressions: impl IntoIterator<Item = impl AsRef<str>>) -> Request {
    expressions
        .into_iter()
        .fold(Request::new(Compiler::new()), |request, text| {
            match text.as_ref().split_once(": ") {
                Some((name, text)) if name.matches('(').count() == name.matches(')').count() => {
                    request.named_expression(name, text)
                }
                _ => request.expression(text.as_ref()),
            }
        })
}

pub fn builds() -> Request {
    request([
        format!("Greatsword: {GREATSWORD}"),
        format!("Power attack: {POWER_ATTACK}"),
    ])
    .sweep("ac", 12..=24)
}

fn simulated(request: Request, rolls: u64) -> Report {
    request
        .simulate(|simulation| simulation.count(rolls).seed(1).run())
        .unwrap()
}

fn exact(requests: Vec<(&'static str, Request)>) -> impl Iterator<Item = (&'static str, Report)> {
    requests
        .into_iter()
        .map(|(name, request)| (name, request.exact().unwrap()))
}

pub fn kinds() -> Vec<(&'static str, Report)> {
    let bands = [
        (i64::MIN..=6, "miss"),
        (7..=9, "weak hit"),
        (10..=i64::MAX, "strong hit"),
    ];
    let named = bands
        .into_iter()
        .fold(request(["2d6+1"]), |request, (totals, name)| {
            request.name_totals(totals, name)
        });
    let requests =
        vec![
            ("columns", request(["2d6"])),
            (
                "side_by_side",
                request(["if 1d20 >= 11 then 2d6+15 else 0", "2d6+4"]),
            ),
            (
                "outlines",
                request(["Fireball: 8d6", "Blight: 8d8", "Cloudkill: 5d8"]),
            ),
            ("sparse", request(["10**1d6"])),
            ("ranges", request(["3d1000"])),
            ("at_least", request(["4d6kh3"]).at_least(15)),
            ("at_most", request(["1d20", "2d20kh1"]).at_most(5)),
            ("exactly", request(["3d6"]).exactly(10)),
            (
                "words",
                request([0, 2].map(|stat| {
                    format!("Stat {stat}: {}", MOVE.replace("@stat", &stat.to_string()))
                })),
            ),
            ("named_ranges", named),
            (
                "yes_or_no",
                request(["Plain: 1d20+5 >= 15", "Advantage: 2d20kh1+5 >= 15"]),
            ),
            ("lists", request(["each(3d4)"])),
            (
                "two_fields",
                request(["let p = 4d6 in (hits: count(p >= 5), ones: count(p == 1))"]),
            ),
            ("sweep", builds()),
            ("sweep_of_words", request([MOVE]).sweep("stat", -1..=3)),
            (
                "fractions",
                Request::new(Compiler::new().dialect(dicevm::Dialect::Foundry)).expression("2d6/4"),
            ),
            (
                "family",
                request(["(@n)d10>=8"])
                    .sweep("n", 1..=8)
                    .view(View::AtLeast),
            ),
            (
                "grid",
                request(["(@n)d6>=@target"])
                    .sweep("n", 2..=7)
                    .sweep("target", 3..=6)
                    .at_least(2),
            ),
        ];
    exact(requests)
        .chain([("simulated", simulated(request(["2d6"]), 500))])
        .collect()
}

pub fn awkward() -> Vec<(&'static str, Report)> {
    let long = |end: usize| format!("{}1d{end} + {}0", "1d4 + ".repeat(20), "1 + ".repeat(30));
    let words = |count: usize, stem: &str| {
        format!(
            "d{{{}}}",
            (0..count)
                .map(|at| format!("\"{stem} {at}\""))
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    let wide = "W".repeat(90);
    let requests = vec![
        ("constant", request(["7", "0"])),
        (
            "ends_of_the_numbers",
            request(["d{-9223372036854775807, 9223372036854775807}"]).at_least(i64::MAX),
        ),
        ("huge_totals", request(["4611686018427387904 + 2d20"])),
        ("exploding", request(["1d6!", "2*1d6"]).at_least(40)),
        ("long_texts", request((2..6).map(long))),
        (
            "wide_names",
            request([
                format!("{wide}: 1d6"),
                format!("{wide}: 1d8"),
                "火の玉の呪文: 2d4".into(),
            ])
            .at_least(4),
        ),
        (
            "twelve",
            request((1..=12).map(|count| format!("{count}d6"))),
        ),
        (
            "sixty",
            request((1..=60).map(|bonus| format!("2d6+{bonus}"))).at_least(30),
        ),
        (
            "many_questions",
            (5..=14)
                .fold(request(["3d6"]), Request::exactly)
                .at_least(15)
                .at_most(4),
        ),
        (
            "crowded_flags",
            (9..=12).fold(request(["3d6"]), Request::exactly),
        ),
        (
            "flags_off_the_ends",
            request(["1d6"]).at_least(100).at_most(-100).at_least(-100),
        ),
        ("many_words", request([words(40, &wide)])),
        (
            "words_of_many",
            request((0..9).map(|stat| MOVE.replace("@stat", &stat.to_string()))),
        ),
        (
            "words_by_words",
            request([format!(
                "(a: {}, b: {})",
                words(5, "weather"),
                words(24, "encounter")
            )]),
        ),
        (
            "records",
            request([
                "A: (hit: 1d20 > 8, damage: 2d6)",
                "B: (hit: 1d20 > 12, damage: 3d6)",
            ]),
        ),
        (
            "three_fields",
            request([format!("(a: 3d100, b: 1d4, mood: {})", words(3, "mood"))]),
        ),
        (
            "long_sweep",
            request(["1d20 + @a*@a"]).sweep("a", -500..=500),
        ),
        (
            "uneven_sweep",
            request(["1d@sides"]).sweep("sides", [100, 4, 6, 8, 10, 12, 20]),
        ),
        ("one_value", request(["1d@sides"]).sweep("sides", [6])),
        (
            "swept_dice",
            request(["@weapon + @mod"])
                .sweep_text("weapon", ["1d8", "2d6"])
                .sweep("mod", 0..=5)
                .at_least(9),
        ),
        (
            "swept_record",
            request(["(hit: 1d20 > @a, damage: 2d6 + @a)"]).sweep("a", 1..=6),
        ),
        (
            "winners",
            builds()
                .sweep("unused", 1..=3)
                .against("Greatsword")
                .title(wide.clone()),
        ),
        (
            "many_winners",
            request(["@a*@b", "@a+@b", "7"])
                .sweep("a", 1..=9)
                .sweep("b", 1..=9),
        ),
        (
            "many_stacks",
            request([MOVE, &words(12, "face")]).sweep("stat", -100..=100),
        ),
        ("families", builds().view(View::AtLeast)),
        (
            "large_family",
            request(["(@n)d6"]).sweep("n", 1..=50).view(View::AtMost),
        ),
        (
            "family_of_outlines",
            request(["(@n)d6"]).sweep("n", 1..=6).view(View::Exactly),
        ),
        (
            "fine_grid",
            request(["1d100 + @a >= 2*@b"])
                .sweep("a", 1..=60)
                .sweep("b", 1..=60),
        ),
        (
            "grids",
            request(["(@n)d@sides", "(@n)d@sides + 1d4"])
                .sweep("n", 1..=6)
                .sweep("sides", [4, 6, 8, 10]),
        ),
        (
            "grid_of_huge_values",
            request(["@a + @b"])
                .sweep("a", (1..=3).map(|a| a << 60))
                .sweep("b", (1..=30).map(|b| b << 50)),
        ),
    ];
    let simulations = [
        (
            "simulated_bins",
            simulated(request(["1d1000000000"]), 100_000),
        ),
        ("simulated_sweep", simulated(builds(), 200)),
        (
            "simulated_words",
            simulated(request([words(4, "face")]), 50),
        ),
    ];
    exact(requests).chain(simulations).collect()
}
