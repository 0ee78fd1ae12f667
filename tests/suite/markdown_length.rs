//! A roll's Markdown always makes a message that a chat accepts.

use dicevm::{Roll, Roller, compile};

fn roll(text: &str) -> Roll {
    Roller::seeded(1).trace(&compile(text).unwrap()).unwrap()
}

fn long_rolls() -> Vec<Roll> {
    let word = format!("\"{}\"", "*🎲".repeat(1_500));
    let fields: Vec<_> = (0..250).map(|index| format!("field_{index}: d6")).collect();
    let record = format!("({})", fields.join(", "));
    [
        "999d100",
        "each(700d6)",
        "(a: each(900d6), b: d4)",
        &word,
        &record,
        &vec!["d6"; 900].join("+"),
    ]
    .map(roll)
    .into()
}

#[test]
fn markdown_fits_a_discord_message_by_default() {
    for roll in long_rolls() {
        let length = roll.markdown().encode_utf16().count();
        assert!(
            (1..=2_000).contains(&length),
            "{length} for {}",
            roll.program()
        );
    }
}

#[test]
fn markdown_is_never_empty() {
    for roll in long_rolls() {
        for limit in [0, 1, 2, 3, 10, 11, 12, 13, 100] {
            let length = roll.markdown_within(limit).encode_utf16().count();
            assert!(
                (1..=limit.max(1)).contains(&length),
                "{length} within {limit} for {}",
                roll.program()
            );
        }
    }
}

#[test]
fn a_long_list_is_cut_between_its_elements_and_a_number_is_never_cut() {
    assert_eq!(
        roll("each(700d1 .+ 99)").markdown_within(18),
        "\\[100, 100, 100, …"
    );
    assert_eq!(roll("123456").markdown_within(6), "123456");
    assert_eq!(roll("123456").markdown_within(5), "…");
}
