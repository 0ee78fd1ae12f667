//! What a roll tells of itself: its natural 20, its labels, the history of its dice, and its Markdown.

use dicevm::{Advantage, Compiler, Critical, Roll, Roller, compile};
use pulldown_cmark::{Event, Options, Parser, Tag};

fn roll(text: &str, faces: &[i64]) -> Roll {
    Roller::seeded(1)
        .trace_faces(&compile(text).unwrap(), faces)
        .unwrap()
}

#[test]
fn a_critical_is_the_one_kept_d20_that_leads() {
    let success = Some(Critical::Success);
    let failure = Some(Critical::Failure);
    for (text, faces, expected) in [
        ("1d20+5", &[20][..], success),
        ("1d20+5", &[15], None),
        ("-(d20)*2", &[1], failure),
        ("2d20kl1", &[20, 1], failure),
        ("(2d20)kh1", &[20, 1], success),
        ("2d20", &[20, 20], None),
        ("1d20ro=1", &[1, 20], success),
        ("1d20min10", &[1], None),
        ("1d20!!", &[20, 3], success),
        ("1d100", &[20], None),
        ("5+1d20", &[20], None),
        ("1d4+1d20", &[1, 20], None),
        ("def hit(bonus) = 1d20 + bonus; hit(3)", &[20], success),
    ] {
        assert_eq!(roll(text, faces).critical(), expected, "{text}");
    }
}

#[test]
fn each_label_has_what_it_adds() {
    for (text, faces, expected) in [
        ("2d6", &[3, 4][..], "-=7"),
        ("(2d6+3)[fire]", &[3, 4], "fire=10"),
        ("2d6[fire]+3", &[3, 4], "fire=7 -=3"),
        ("1[a]+2[b]+1d6[A]", &[4], "a=5 b=2"),
        ("10-(1d6[a]-1d4[b])", &[5, 2], "a=-5 b=2 -=10"),
        ("(1d6[fire]+1d4)[cold]", &[5, 2], "fire=5 cold=2"),
        ("2*(1d6[a]+3[b]+1)", &[5], "a=10 b=6 -=2"),
        ("ceil(2d6[fire]/2)", &[3, 4], "fire=4"),
        ("(1d8[a]+1d6[b])/2", &[7, 5], "a=3 b=2 -=1"),
        ("floor((1d8/2)[a]+1d6[b]*1.5)", &[6, 2], "a=3 b=3"),
        ("max(1, 1d6[fire])+2", &[5], "fire=5 -=2"),
        ("{1d6[a], 1d8[b]}kh1", &[5, 2], "a=5"),
        ("if 1d20[hit] > 5 then 1d6[a] else 1d4[b]", &[9, 3], "a=3"),
        ("let x = 1d6[a] + 1 in x + x", &[3], "a=6 -=2"),
        ("let x = 1d6 in x[a] + 2*x[b]", &[3], "a=3 b=6"),
        ("repeat(2, 1d6[a]+1[b])", &[3, 4], "a=7 b=2"),
        ("(1d2[n])d6[a]", &[2, 3, 4], "a=7"),
        ("1d20[hit] >= 5", &[9], "-=1"),
        ("5d10>=8 [hits]", &[8, 9, 1, 2, 3], "hits=2"),
    ] {
        let roll = roll(text, faces);
        let totals = roll.totals_by_label().into_iter();
        let totals: Vec<_> = totals
            .map(|(label, total)| format!("{}={total}", label.unwrap_or("-")))
            .collect();
        assert_eq!(totals.join(" "), expected, "{text}");
    }
}

#[test]
fn a_term_has_its_sides_and_total() {
    let roll = roll(
        "(1d2)d(1d8)kh1 - 2dF + (3d10>=8)",
        &[2, 7, 3, 7, 1, 1, 8, 2, 9],
    );
    let found: Vec<_> = roll
        .terms()
        .iter()
        .map(|term| (term.sides(), term.total().unwrap()))
        .collect();
    assert_eq!(
        found,
        [
            (Some(2), 2),
            (Some(8), 7),
            (Some(7), 7),
            (None, 2),
            (Some(10), 2)
        ]
    );
}

#[test]
fn a_die_knows_its_faces_wherever_it_moves() {
    let histories = |text, faces: &[i64]| -> Vec<_> {
        let roll = roll(text, faces);
        let last = roll.terms().pop().unwrap();
        last.dice()
            .iter()
            .map(|die| (roll.replaced(die), die.natural(), die.value()))
            .collect()
    };
    assert_eq!(
        histories("2d6r<3sd", &[1, 4, 2, 6]),
        [(vec![1, 2], 6, 6), (vec![], 4, 4)]
    );
    assert_eq!(
        histories("2d6min3", &[1, 4]),
        [(vec![], 1, 3), (vec![], 4, 4)]
    );
    assert_eq!(histories("1d6!!", &[6, 6, 2]), [(vec![], 6, 14)]);
    assert_eq!(
        histories("1d6!p", &[6, 3]),
        [(vec![], 6, 6), (vec![], 3, 2)]
    );
    assert_eq!(
        histories("2d6u", &[3, 3, 3, 5]),
        [(vec![], 3, 3), (vec![3, 3], 5, 5)]
    );
    assert_eq!(
        histories("let p = 1d6ro=1 in (p)ro=2", &[1, 2, 5]),
        [(vec![1, 2], 5, 5)]
    );
}

#[test]
fn markdown_shows_each_term_and_then_its_dice() {
    for (text, faces, expected) in [
        ("2d6ro=1", &[1, 4, 5][..], "2d6ro=1 (~~**1**~~, 5, 4) = `9`"),
        ("1d6!", &[6, 3], "1d6! (**6!**, 3) = `9`"),
        (
            "1d6min3 [a] * 2 # b",
            &[1],
            "1d6min3 (1 -> 3) [a] \\* 2 = `6` — b",
        ),
        (
            "3d10>=8f=1",
            &[10, 1, 5],
            "3d10\\>=8f=1 (**10**, *1*, 5) = `0`",
        ),
        (
            "{2d4kh1, 1d8}kh1",
            &[2, 3, 7],
            "{~~2d4kh1 (2, 3) → 3~~, 1d8 (7)}kh1 = `7`",
        ),
        (
            "if d4 > 2 then \"a_b\" else \"c\"",
            &[3],
            "if d4 (3) \\> 2 then \"a\\_b\" else \"c\" = \"a\\_b\"",
        ),
    ] {
        assert_eq!(roll(text, faces).markdown(), expected);
    }
    let changed = Compiler::new()
        .advantage(Advantage::Against)
        .critical(true)
        .compile("d20 + d6 + (d2)d4")
        .unwrap();
    let roll = Roller::seeded(1)
        .trace_faces(&changed, &[5, 9, 2, 3, 1, 2, 3])
        .unwrap();
    assert_eq!(
        roll.markdown(),
        "2d20kl1 (5, ~~9~~) + 2d6 (2, 3) + 2×(d2)d4 (2, 3) = `15`"
    );
}

/// What a reader of the Markdown sees, and whether any of it is styled, linked or HTML.
fn rendered(markdown: &str) -> (String, bool) {
    let mut text = String::new();
    let mut is_styled = false;
    for event in Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(piece) | Event::Code(piece) => text += &piece,
            Event::Start(Tag::Paragraph) | Event::End(_) => {}
            _ => is_styled = true,
        }
    }
    (text.replace('\u{200b}', ""), is_styled)
}

#[test]
fn a_players_text_stays_text_and_mentions_nobody() {
    for text in [
        "**a** _b_ ~~c~~ ||d||",
        "`a` ```",
        "@everyone <@123> <@&4> <#5>",
        "<b>a</b> &amp; \\",
        "(https://example.com) :smile:",
    ] {
        let markdown = roll(&format!("1d6[{text}] # {text}"), &[3]).markdown();
        assert_eq!(
            rendered(&markdown),
            (format!("1d6 (3) [{text}] = 3 — {text}"), false)
        );
        assert!(
            !markdown.contains("://") && !markdown.contains("||"),
            "{markdown}"
        );
        assert!(
            markdown
                .split('@')
                .skip(1)
                .all(|rest| rest.starts_with('\u{200b}')),
            "{markdown}"
        );
        // A branch that is not taken is shown as it was written.
        assert!(
            !rendered(&roll(&format!("if 1d6 > 1 then 2 else (1d4[{text}])d4"), &[3]).markdown()).1
        );
    }
    assert!(!rendered(&roll("1d6 # a\n# b\n+2[c]", &[3]).markdown()).1);
}

#[test]
fn markdown_fits_any_limit_and_keeps_the_result() {
    let program = compile(&format!("200d6r<3 + 50d8! [🔥] # {}", "🎲*".repeat(100))).unwrap();
    let roll = Roller::seeded(1).trace(&program).unwrap();
    let whole = roll.markdown_within(usize::MAX);
    let total = format!("`{}`", roll.total());
    let length = whole.encode_utf16().count();
    assert_eq!(roll.markdown_within(length), whole);
    for limit in (0..100).chain((100..length).step_by(61)) {
        let markdown = roll.markdown_within(limit);
        assert!(markdown.encode_utf16().count() <= limit.max(1), "{limit}");
        assert!(markdown.contains(&total) || limit < total.len(), "{limit}");
        assert!(!rendered(&markdown).0.contains("~~"), "{markdown}");
    }
}
