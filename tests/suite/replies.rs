//! From a player's message to what a bot sends.

use dicevm::{Compiler, Dialect, ErrorKind, Limits, Part, Reply, Roller};
use pulldown_cmark::{Event, Options, Parser, Tag};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

fn host() -> Compiler {
    let macros = "def attack(bonus) = 1d20 + bonus; def fireball = 8d6";
    Compiler::new()
        .rules(macros)
        .unwrap()
        .param("str", 3)
        .default_die(100)
}

fn reply(compiler: &Compiler, message: &str) -> Reply {
    Roller::seeded(1).reply(compiler, message)
}

/// Each roll as ordinary notation, with its changes after it.
fn readings(compiler: &Compiler, message: &str) -> String {
    let reply = reply(compiler, message);
    assert_eq!(reply.error, None, "{message}");
    let reading = |roll: &dicevm::Roll| {
        let program = roll.program();
        let advantage = program
            .advantage()
            .map(|it| format!(" <{it}>"))
            .unwrap_or_default();
        let critical = if program.is_critical() {
            " <critical>"
        } else {
            ""
        };
        format!("{}{advantage}{critical}", program.source())
    };
    reply
        .rolls
        .iter()
        .map(reading)
        .collect::<Vec<_>>()
        .join(" / ")
}

#[test]
fn a_message_is_read_as_the_rolls_that_it_asks_for() {
    for (message, expected) in [
        (
            "!r 2#4d6kh3; 1d20+@str shove",
            "4d6kh3 / 4d6kh3 / 1d20+@str # shove",
        ),
        ("2x 1d20+5", "1d20+5 / 1d20+5"),
        ("2 4d6 stats", "4d6 # stats / 4d6 # stats"),
        ("2 fireball", "fireball / fireball"),
        ("2 d6", "2 d6"),
        ("!rr 2 d6", "d6 / d6"),
        (
            "。R ２＃１Ｄ２０；２ｄ６ 火",
            "１Ｄ２０ / １Ｄ２０ / ２ｄ６ # 火",
        ),
        ("1d20+5\r\n\r\n/r 2d6+3\n", "1d20+5 / 2d6+3"),
        ("1d20+\n5; 1d4", "1d20+\n5 / 1d4"),
        (
            "def a = 1d6; def b = a; b hit; 1d4",
            "def a = 1d6; def b = a; b # hit / 1d4",
        ),
        ("1d100侦查", "1d100 # 侦查"),
        ("1d20 # a; b", "1d20 # a; b"),
        (
            "1d20[a;b] hit; then run; fireball",
            "1d20[a;b] # hit; then run / fireball",
        ),
        ("1d20 ugh :( ; 2d6", "1d20 # ugh :( / 2d6"),
        ("2d6 of fire", "2d6 # of fire"),
        ("1d20, stealth", "1d20 # stealth"),
        (
            "1d20 keep the dragon grappled",
            "1d20 # keep the dragon grappled",
        ),
        ("1d20+5 ADV", "1d20+5 <advantage>"),
        (
            "1d20+5 with advantage to hide",
            "1d20+5 # to hide <advantage>",
        ),
        (
            "attack(2) stealth dis",
            "attack(2) # stealth <disadvantage>",
        ),
        ("adv 1d20; 2d6 crit", "1d20 <advantage> / 2d6 <critical>"),
        ("1d20 # no adv, 2d6", "1d20 # no adv, 2d6"),
        (".rd", "d100"),
        (".r", "1d100"),
        ("3dkh2+d I'd say d&d", "3d100kh2+d100 # I'd say d&d"),
        (
            "I swing [[1d20+5 adv]] for [[2d6[fire]]]",
            "1d20+5 <advantage> / 2d6[fire]",
        ),
    ] {
        assert_eq!(readings(&host(), message), expected);
    }
    let roll20 = Compiler::new().dialect(Dialect::Roll20).param("str", 3);
    assert_eq!(
        readings(&roll20, "/r 1d20+@{str} hit; 1d6+[[1d4]]"),
        "1d20+@{str} hit / 1d6+[[1d4]]"
    );
    let avrae = Compiler::new().dialect(Dialect::D20);
    assert_eq!(
        readings(&avrae, "!rr 2 1d20 hit adv"),
        "1d20 hit <advantage> / 1d20 hit <advantage>"
    );
}

#[test]
fn text_that_would_be_misread_is_refused_at_its_place() {
    for (message, cause) in [
        ("1d20 2d6", "2d6"),
        ("1d20 to hit 2d6", "to hit 2d6"),
        ("1d8 fire + 3", "fire + 3"),
        ("2d20 kh", "kh"),
        ("6d10 t7", "t7"),
        ("4d6 drop lowest", "drop lowest"),
        ("1d20 5", "5"),
        ("1d20 @str", "@"),
        ("1d20 + str", "str"),
        ("1d6 ! fire", "!"),
        ("1d20+5 and 2d6", "1d20+5 and 2d6"),
        ("6x4d6", "6x4d6"),
        ("1d20 no advantage", "advantage"),
        ("1d20 adv dis", "dis"),
        ("0#1d6", "0"),
        ("火 [[1d6", "[["),
        ("1d4; 3d+d+fierball", "fierball"),
    ] {
        let reply = reply(&host(), message);
        let span = reply.error.and_then(|error| error.span());
        assert_eq!(span.map(|span| &message[span]), Some(cause), "{message}");
        assert!(reply.rolls.is_empty() && reply.markdown.starts_with("Sorry: "));
    }
    assert!(reply(&Compiler::new(), ".rd").error.is_some());
}

#[test]
fn a_reply_has_the_dice_of_as_many_traces() {
    let program = dicevm::compile("4d6!kh3").unwrap();
    let mut roller = Roller::seeded(1);
    for roll in reply(&host(), "20#4d6!kh3").rolls {
        assert_eq!(roll.faces(), roller.trace(&program).unwrap().faces());
    }
}

#[test]
fn the_rolls_of_a_message_share_its_limits() {
    let kind = |compiler: &Compiler, message: &str| {
        reply(compiler, message).error.map(|error| error.kind())
    };
    let doubling = format!("def a = 1d2;{}a", "def a = a+a;".repeat(9));
    let expanding = format!("{doubling}\n{doubling}\n{doubling}");
    let roomy = host().limits(Limits::public_bot().with_dice(10_000));
    assert_eq!(kind(&roomy, &doubling), None);
    assert_eq!(kind(&roomy, &expanding), Some(ErrorKind::Limit));
    assert_eq!(kind(&host(), "500d6; 500d6"), None);
    for message in [
        "500d6; 501d6",
        "1001#(1)",
        "99999999999999999999#1d6",
        &"1+1+1;".repeat(101),
        &"x".repeat(9_999),
    ] {
        assert_eq!(kind(&host(), message), Some(ErrorKind::Limit), "{message}");
    }
    assert_eq!(kind(&roomy, "500d6; 501d6"), None);
}

#[test]
fn a_reply_shows_as_much_as_fits() {
    let markdown = |message: &str| reply(&host(), message).markdown;
    assert_eq!(
        markdown("2#1d1 hit"),
        "1d1 (**1**) = `1` — hit\n1d1 (**1**) = `1`"
    );
    assert_eq!(
        markdown("- I hit [[2#1d1]] @here\n1. *ow*")
            .lines()
            .collect::<Vec<_>>()[..3],
        [
            "\\- I hit `1`, `1` @\u{200b}here",
            "1\\. \\*ow\\*",
            "1d1 (**1**) = `1`"
        ]
    );
    assert!(markdown("900d1; 1d1+2").ends_with(" more) = `900`\n1d1 (**1**) + 2 = `3`"));
    assert_eq!(markdown("200#2d1"), ["`2`"; 200].join(", "));
    assert!(markdown("1000#1d1").ends_with("`1`, … 603 more"));
    assert!(markdown(&format!("{} [[7]]", "*".repeat(1_900))).ends_with("…\n`7`"));
}

#[test]
fn markdown_has_each_result_beside_what_made_it() {
    for (text, faces, expected) in [
        (
            "repeat(2, 2d6kh1)",
            &[2, 3, 5, 4][..],
            "repeat(2d6kh1 (~~2~~, 3) → 3, 2d6kh1 (5, ~~4~~) → 5) = `8`",
        ),
        (
            "1d20+5, 1d6",
            &[11, 3],
            "1d20 (11) + 5 → 16, 1d6 (3) = `19`",
        ),
        (
            "attack(-5)",
            &[11],
            "attack(-5: 1d20 (11) + (-5) → 6) = `6`",
        ),
        (
            "def hit(n) = (n)d8 - 3; hit(2)",
            &[2, 7],
            "hit(2: 2d8 (2, 7) - 3 → 6) = `6`",
        ),
        (
            "def hit(ac) = if 1d20 >= ac then 1d8 else 0; hit(9)",
            &[11, 4],
            "hit(9: 1d20 (11) 1d8 (4) → 4) = `4`",
        ),
        (
            "{1d6, 1d8+1}kh1",
            &[2, 5],
            "{~~1d6 (2)~~, 1d8 (5) + 1 → 6}kh1 = `6`",
        ),
        (
            "{1d20+5, 1d20}>=15",
            &[11, 3],
            "{1d20 (11) + 5 → 16 ✓, 1d20 (3)}\\>=15 = `1`",
        ),
        (
            "{2d6+1d8}kh1",
            &[2, 3, 4],
            "{2d6 (~~2~~, ~~3~~) + 1d8 (4)}kh1 = `4`",
        ),
        ("(2d6)kh1", &[2, 3], "(2d6 (~~2~~, 3))kh1 = `3`"),
        (
            "let p = 2d6 in (p)kh1",
            &[2, 3],
            "let p=2d6 (2, 3) in (p)kh1 (~~2~~, 3) = `3`",
        ),
        (
            "let p = 2d6 in (p)kh1 - (p)kl1",
            &[2, 5],
            "let p=2d6 (2, 5) in (p)kh1 (~~2~~, 5) - (p)kl1 (2, ~~5~~) = `3`",
        ),
        (
            "(2d6, 3d6)kh1",
            &[2, 3, 4, 5, 2],
            "(2d6 (2, 3) → 5, 3d6 (4, 5, 2) → 11)kh1 (~~5~~, 11) = `11`",
        ),
        (
            "(@str)d6kh(@str-1)",
            &[2, 3, 4],
            "3d6kh2 (~~2~~, 3, 4) = `7`",
        ),
    ] {
        let roll = Roller::new().trace_faces(&host().compile(text).unwrap(), faces);
        assert_eq!(roll.unwrap().markdown(), expected);
    }
}

#[test]
fn a_fraction_elsewhere_in_a_roll_leaves_each_members_result_as_it_is() {
    for (dialect, text, expected) in [
        (
            Dialect::Roll20,
            "{2d6, 1d4+1}kh1/2",
            "{2d6 (2, 5) → 7, ~~1d4 (3) + 1 → 4~~}kh1 / 2 = `3.5`",
        ),
        (
            Dialect::Foundry,
            "{2d6, 1d4/2}kh1",
            "{2d6 (2, 5) → 7, ~~1d4 (3) / 2~~}kh1 = `7`",
        ),
        (
            Dialect::D20,
            "((2d6, 1d4/2))kh1",
            "((2d6 (2, 5) → 7, 1d4 (3) / 2))kh1 = `7`",
        ),
    ] {
        let program = Compiler::new().dialect(dialect).compile(text).unwrap();
        let roll = Roller::new().trace_faces(&program, &[2, 5, 3]);
        assert_eq!(roll.unwrap().markdown(), expected);
    }
}

#[test]
fn members_are_ranked_by_their_true_totals() {
    let foundry = Compiler::new().dialect(Dialect::Foundry);
    let program = foundry.compile("{1d8/2, 1d6, 1d8/2, 3}kh1").unwrap();
    let roll = Roller::new().trace_faces(&program, &[7, 3, 5]).unwrap();
    let ranks = roll.explanation().into_iter().filter_map(|part| {
        let Part::MemberStart { rank, .. } = part else {
            return None;
        };
        Some(rank)
    });
    assert_eq!(ranks.collect::<Vec<_>>(), [3, 1, 0, 1]);
}

#[test]
fn markdown_marks_the_dice_that_meet_a_target_after_arithmetic() {
    let roll20 = Compiler::new().dialect(Dialect::Roll20);
    for (text, expected) in [
        ("{4d6+1}>5", "{4d6 (**4**, 1, **6**, 3) + 1}\\>5 = `2`"),
        (
            "{4d6s+1}>5f<2",
            "{4d6s (*1*, 3, **4**, **6**) + 1}\\>5f\\<2 = `1`",
        ),
        (
            "{4d6kl2+2}>5",
            "{4d6kl2 (~~4~~, 1, ~~6~~, **3**) + 2}\\>5 = `1`",
        ),
        (
            "{2d6+1}>5 + {2d6-1}>5",
            "{2d6 (**4**, 1) + 1}\\>5 + {2d6 (**6**, 3) - 1}\\>5 = `2`",
        ),
    ] {
        let roll = Roller::new().trace_faces(&roll20.compile(text).unwrap(), &[4, 1, 6, 3]);
        assert_eq!(roll.unwrap().markdown(), expected);
    }
}

#[test]
fn a_hint_names_no_dialect_that_would_take_dice_or_a_modifier_for_a_comment() {
    for text in ["3#d20", "2d6 crit", "6d10 t7", "1d20 to hit 2d6"] {
        let error = dicevm::compile(text).unwrap_err();
        assert!(!error.message().contains("dialect"), "{error}");
    }
    assert!(
        dicevm::compile("1d20 to hit")
            .unwrap_err()
            .message()
            .contains("`roll20`")
    );
}

/// What messages are made of, beside the lines of `tests/hostile.txt`.
const PIECES: &str = "1d20 4d6kh3 8d6! 999d100 d 3d 2d6[fire] 6# 6x 999# 6 + - * / 5 0 @str @{str} ; ; , # [[ ]] [[1d6]] [ ] ( ) { } \" \
    adv dis crit with of and def a= a fireball attack( repeat(9, each( choose(1..3) given if then else !r .r /roll \
    @everyone @here <@123> <@&4> <#5> https://a.b ``` ` ** __ ~~ || > -# 1. \\ \n \r \t \0 \u{202e} \u{200b} 侦查 🎲 İ ß ； ＃ ６ … ≥ \
    \"@everyone\" [<@1>] 9999999999999999999999 ?{a|b} &{x} // /*";

#[test]
fn any_message_gets_a_reply_that_a_chat_accepts() {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let hostile: Vec<_> = include_str!("../hostile.txt").lines().collect();
    let mut random = rand::rngs::StdRng::seed_from_u64(1);
    let mut roller = Roller::seeded(1);
    let hosts: Vec<_> = Dialect::ALL
        .iter()
        .map(|&dialect| host().dialect(dialect))
        .collect();
    let mut rolled = 0;
    for index in 0..100_000 {
        let mut message = String::new();
        if random.random_bool(0.6) {
            message += pieces[..7].choose(&mut random).unwrap();
        }
        for _ in 0..random.random_range(0..7) {
            message += if random.random_bool(0.6) { " " } else { "" };
            let source = if random.random_bool(0.005) {
                &hostile
            } else {
                &pieces
            };
            let times = if random.random_bool(0.01) {
                random.random_range(2..700)
            } else {
                1
            };
            message += &source.choose(&mut random).unwrap().repeat(times);
        }
        let host = if index % 2 == 0 {
            &hosts[0]
        } else {
            hosts.choose(&mut random).unwrap()
        };
        let reply = roller.reply(host, &message);
        check(&message, &reply);
        rolled += usize::from(reply.error.is_none());
    }
    assert!(rolled > 10_000, "only {rolled} messages were rolled");
}

fn check(message: &str, reply: &Reply) {
    let markdown = &reply.markdown;
    assert!(
        !markdown.trim().is_empty() && markdown.encode_utf16().count() <= 2_000,
        "{message:?}"
    );
    assert_ne!(reply.rolls.is_empty(), reply.error.is_none(), "{message:?}");
    let mut after_at_signs = markdown.split('@').skip(1);
    assert!(
        after_at_signs.all(|rest| rest.starts_with(['\u{200b}', '…'])),
        "{message:?}"
    );
    assert!(
        !markdown.contains("://") && !markdown.contains("||"),
        "{message:?}"
    );
    for event in Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH) {
        let is_ours = match &event {
            Event::Start(tag) => matches!(
                tag,
                Tag::Paragraph | Tag::Strong | Tag::Emphasis | Tag::Strikethrough
            ),
            other => !matches!(other, Event::Html(_) | Event::InlineHtml(_) | Event::Rule),
        };
        assert!(is_ours, "{message:?} gives {event:?}");
    }
    if let Some(error) = &reply.error {
        assert!(
            error.span().is_none_or(|span| message.get(span).is_some()),
            "{message:?}"
        );
        assert!(!error.render().is_empty());
    }
}
