//! What ordinary rolls allocate. Apart from the suite, since it replaces the allocator.

use allocation_counter::measure;
use dicevm::{Roller, Template};

const ORDINARY: [&str; 14] = [
    "1d20+5",
    "3d6",
    "8d6!",
    "4d6kh3",
    "2d20kh1+7",
    "10d10>=8",
    "2d6ro<=2+5",
    "100d6",
    "20d6!kh10",
    "(1d10+5)*10+(1d20-10)",
    "10d10!!kh5",
    "4d6u",
    "4dF.1 + {1d8!, 1d6!}kh1",
    "let p = 5d10 in if count(p >= 7) > 1 then nth(p, 1) else repeat(2, 1d6)",
];

#[test]
fn a_roll_allocates_nothing() {
    for text in ORDINARY {
        let program = dicevm::compile(text).unwrap();
        let mut roller = Roller::seeded(1);
        // The first roll makes the program's register code, and the roller's pools.
        roller.roll(&program).unwrap();
        let allocations =
            measure(|| (0..1_000).for_each(|_| assert!(roller.roll(&program).is_ok())));
        assert_eq!(allocations.count_total, 0, "{text}");
    }
}

#[test]
fn a_trace_allocates_once() {
    for text in ORDINARY {
        let program = dicevm::compile(text).unwrap();
        let mut roller = Roller::seeded(1);
        let mut trace = |times| {
            measure(|| (0..times).for_each(|_| assert!(roller.trace(&program).is_ok()))).count_total
        };
        // The roller's own memory grows to its size first.
        trace(100_000);
        assert!(trace(100) <= 100, "{text}");
    }
}

#[test]
fn counting_outcomes_allocates_nothing_for_each_roll() {
    let program = dicevm::compile("let p = 3d6 in (best: max(p), dice: each(p))").unwrap();
    for &engine in dicevm::Engine::ALL {
        let simulation = dicevm::Simulation::new(&program)
            .count(500_000)
            .seed(1)
            .engine(engine)
            .threads(1);
        let allocations = measure(|| assert!(simulation.run().is_ok())).count_total;
        assert!(allocations < 10_000, "{allocations} by the {engine} engine");
    }
}

#[test]
fn a_template_that_is_a_sum_allocates_nothing_for_any_values() {
    for text in [
        "(@n)d6+@m",
        "1d20+@n-@m",
        "(@n)d8! + (@m)d10>=8 - 1d4",
        "@m + ((@n)d6ro<=2 + 3)[fire]",
    ] {
        let template: Template = text.parse().unwrap();
        let mut roller = Roller::seeded(1);
        let roll = |value| assert!(roller.roll_with(&template, &[value, 1_000 - value]).is_ok());
        assert_eq!(
            measure(|| (0..1_000).for_each(roll)).count_total,
            0,
            "{text}"
        );
    }
}

#[test]
fn any_other_template_allocates_only_for_new_values() {
    for text in ["(@n)d20kh1+@m", "(@n)d(@m)", "1d20 + @n >= @m"] {
        let template: Template = text.parse().unwrap();
        let mut roller = Roller::seeded(1);
        let mut roll = |value: i64| {
            assert!(
                roller
                    .roll_with(&template, &[1 + value % 20, 1 + value / 20])
                    .is_ok()
            )
        };
        (0..400).for_each(&mut roll);
        assert_eq!(measure(|| (0..400).for_each(roll)).count_total, 0, "{text}");
    }
}

/// Texts that are small, and texts that grow in each way that a program can.
fn texts_to_weigh() -> Vec<String> {
    let doubled = |first: &str| format!("def a = {first}; {} a", "def a = a+a;".repeat(8));
    let arms: Vec<_> = (1..=300)
        .map(|arm| format!("{arm}: \"word {arm}\""))
        .collect();
    let fields: Vec<_> = (0..30).map(|field| format!("f{field}: 1d6")).collect();
    let mut texts = Vec::from(ORDINARY.map(String::from));
    texts.extend(
        [
            "1",
            "d6*d2",
            "4d6!ro<2kh3",
            "d{1, 5, 9, 900}",
            "(let p = 5d10 in nth(p, 2))",
            "(loop (n: 0) while n < 3 do (n: n + 1d2) give rounds)",
            "(if d6 > 3 then d4[fire] else 0)",
        ]
        .map(doubled),
    );
    texts.push(format!("match(1d300, {})", arms.join(", ")));
    texts.push(format!(
        "let r = ({}) in {} r",
        fields.join(", "),
        "let r = if d2 == 1 then r else r in ".repeat(20)
    ));
    texts.push(["3d6kh4"; 500].join("+"));
    texts.push(["d6"; 3_000].join("+"));
    texts.push(format!("1d20 # {}", "é".repeat(5_000)));
    texts
}

#[test]
fn a_program_weighs_about_what_it_holds() {
    for text in texts_to_weigh() {
        let compile_and_use = || {
            let program = dicevm::compile(&text).unwrap();
            let mut roller = Roller::seeded(1);
            roller.fill(&program, &mut [0; 64]).unwrap();
            assert!(!roller.trace(&program).unwrap().to_string().is_empty());
            program
        };
        // Tables that all programs share are made on the first use.
        let weight = compile_and_use().weight();
        let mut kept = None;
        let held = measure(|| kept = Some(compile_and_use())).bytes_current as usize;
        assert!(
            (held..5 * held).contains(&weight),
            "{text} holds {held} bytes and weighs {weight}"
        );
    }
}

#[test]
fn a_template_weighs_what_it_can_come_to_hold() {
    let doubling = format!("def a = (@n)d(@m)kh1; {} a", "def a = a+a;".repeat(6));
    for text in [
        "1d20+@n+@m",
        "(@n)d(@m)",
        "(@n)d6 + d(@m)",
        "(@n)d20kh1 >= @m",
        "d(@n+@m-2) + 1",
        &doubling,
    ] {
        let template: Template = text.parse().unwrap();
        let weight = template.weight();
        let mut roller = Roller::seeded(1);
        let meet_many_values = || {
            for value in 0..1_500 {
                roller
                    .roll_with(&template, &[2 + value % 3, 2 + value])
                    .unwrap();
            }
        };
        let held = measure(meet_many_values).bytes_current as usize;
        assert!(
            held <= weight,
            "{text} holds {held} bytes and weighs {weight}"
        );
    }
}
