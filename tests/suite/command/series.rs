//! How `dist` and `sim` are told what to report: named series, files, lists of values and asked chances.

use serde_json::{Value, json};

use super::sim::Folder;
use super::{command, finish, json, out, run};

fn each(arguments: &str, pointer: &str) -> Value {
    let lines = run(&format!("--format json {arguments}")).json();
    lines
        .iter()
        .map(|line| line.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

#[test]
fn a_name_is_whatever_comes_before_a_bare_colon() {
    for (typed, name, expr) in [
        ("Fighter: 2d6", "Fighter", "2d6"),
        ("  Great axe (2H) :1d12 ", "Great axe (2H)", "1d12"),
        ("戦士：２ｄ６", "戦士", "２ｄ６"),
        ("Build #2: 2d6", "Build #2", "2d6"),
        ("Hit?: 1d20 > 9", "Hit?", "1d20 > 9"),
        ("d20: 1d20", "d20", "1d20"),
        ("a: (b: 1d2)", "a", "(b: 1d2)"),
        ("a: def two = 2d2; two", "a", "def two = 2d2; two"),
    ] {
        for name_of_command in ["dist", "sim -n 10"] {
            let line = json(&format!("{name_of_command} '{typed}'"));
            assert_eq!((&line["name"], &line["expr"]), (&json!(name), &json!(expr)));
        }
    }
    assert_eq!(json("dist Fighter: 2d6 + 3")["mean"], 10.0);
}

#[test]
fn text_that_compiles_is_never_a_name() {
    for text in [
        "1d20 # to hit: 15",
        "1d6 [a): 2]",
        "(a: 1d2)",
        "match(1d2, 1: 5, 2: 6)",
        "1d4 // a: 1",
        "\"a: 1\"",
    ] {
        let line = json(&format!("dist '{text}'"));
        assert_eq!((&line["name"], &line["expr"]), (&Value::Null, &json!(text)));
    }
}

#[test]
fn a_bad_series_is_an_error_that_has_its_name() {
    let failed = run("dist 'Axe: 1d12+' 'Sword: 2d6' --format json");
    assert!(
        failed.status == 1 && failed.err.contains("in the series `Axe`"),
        "{}",
        failed.err
    );
    assert_eq!(
        (&failed.json()[0]["name"], &failed.json()[1]["mean"]),
        (&json!("Axe"), &json!(7.0))
    );
    assert_eq!(each("dist typo 'B: 2d6'", "/name"), json!([null, "B"]));
    for text in [": 2d6", "Axe:", "a: b: 1d6", "1d20 > 9 ? 5 : 0"] {
        assert_eq!(run(&format!("dist '{text}'")).status, 1, "{text}");
    }
}

#[test]
fn a_name_stays_text() {
    let named = "dist '=a|b\u{1b}[2J]: 1d2' 1d4";
    let text = out(named);
    let csv = out(&format!("{named} --format csv"));
    assert!(
        text.contains("| =a\\|b␛[2J] ") && !text.contains('\u{1b}'),
        "{text}"
    );
    assert!(
        csv.starts_with("expr,method,series,total,") && csv.contains("1d2,exact,'=a|b␛[2J],1,"),
        "{csv}"
    );
}

#[test]
fn names_and_lists_survive_saving_merging_and_resuming() {
    let folder = Folder::new();
    let sim = "sim 'Axe: @die+@n' 'Dagger: 1d4+@n' -p n=5,1,3 -p die=1d12,2d6 -n 200k -s 1";
    let whole = folder.run(sim).out;
    assert!(whole.contains("| Axe, @die=2d6 |"), "{whole}");
    for shard in [1, 2] {
        folder.run(&format!("{sim} --shard {shard}/2 -o {shard}.json"));
    }
    assert_eq!(folder.run("merge 2.json 1.json").out, whole);
    folder.run("merge 1.json --allow-partial -o part.json");
    assert_eq!(folder.run("sim --resume part.json").out, whole);
    assert_eq!(
        folder.run("merge part.json --format json").json()[0]["name"],
        "Axe"
    );
}

#[test]
fn a_list_is_swept_in_its_order_without_repeats() {
    for list in ["8,4,5,6", "8,4..6", " 8 , 4,5, 6,4, ", "８，４、５．．６"] {
        assert_eq!(
            each(&format!("dist 1d@s -p 's={list}'"), "/params/s"),
            json!([8, 4, 5, 6]),
            "{list}"
        );
    }
    let dice = "dist @w+1 1d2 -p 'w=1d8 [a, b],max(1,3),4'";
    assert_eq!(each(dice, "/mean"), json!([5.5, 4.0, 5.0, 1.5]));
    assert_eq!(
        each(dice, "/text_params/w"),
        json!(["1d8 [a, b]", "max(1,3)", "4", null])
    );
    for list in ["4,6", "1d4,1d6"] {
        let rolled = run(&format!("@s -p s={list}"));
        assert!(
            rolled.status == 2 && rolled.err.contains(&format!("`s=({list})` for a list")),
            "{}",
            rolled.err
        );
    }
}

const BUILDS: &str = "# Weapons\nSword: 2d6\n\nAxe:\n  1d12\nFight: loop (hp: 3) while hp > 0\n  do (hp: hp - 1)\n  give rounds\n1d2\n";

#[test]
fn files_and_standard_input_are_read_as_people_save_them() {
    let folder = Folder::new();
    let utf16: Vec<_> = "\u{feff}"
        .encode_utf16()
        .chain(BUILDS.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows = format!("\u{feff}{}", BUILDS.replace('\n', "\r\n"));
    for bytes in [
        BUILDS.as_bytes(),
        windows.as_bytes(),
        BUILDS.replace(':', "：").trim().as_bytes(),
        &utf16,
    ] {
        std::fs::write(folder.path().join("builds.txt"), bytes).unwrap();
        for arguments in [
            "dist -f builds.txt",
            "dist",
            "dist -f -",
            "sim -n 10 -f builds.txt",
            "sim -n 10",
        ] {
            let read = finish(
                command(&format!("{arguments} --format json"))
                    .current_dir(folder.path())
                    .write_stdin(bytes),
            );
            let found: Vec<_> = read
                .json()
                .iter()
                .map(|line| line["name"].clone())
                .collect();
            assert_eq!(
                (read.status, json!(found)),
                (0, json!(["Sword", "Axe", "Fight", null])),
                "{}",
                read.err
            );
            assert_eq!(read.json()[2]["mean"], 3.0);
        }
    }
}

#[test]
fn what_cannot_be_read_is_reported_and_the_rest_is_not_saved_as_the_whole() {
    let folder = Folder::new();
    std::fs::write(
        folder.path().join("bad.txt"),
        b"A: 1d4\nB:\n  1d6 + foo\n\xc9p\xe9e: 1d8\n",
    )
    .unwrap();
    let read = folder.run("dist 1d2 -f bad.txt -f missing.txt");
    assert!(
        read.status == 1 && read.out.starts_with("2 of 3 expressions"),
        "{}",
        read.out
    );
    for expected in [
        "bad.txt:3",
        "bad.txt:4",
        "not UTF-8",
        "cannot read missing.txt",
    ] {
        assert!(read.err.contains(expected), "{expected} in {}", read.err);
    }
    assert!(
        folder
            .run("sim 1d2 -f missing.txt -n 10 -o a.json")
            .err
            .contains("not saved")
    );
    assert_eq!(folder.names(), ["bad.txt"]);
}

#[test]
fn input_that_is_empty_or_too_long_is_bad_usage() {
    for (input, expected) in [
        ("# nothing\n\n".to_owned(), "no expression"),
        ("1\n".repeat(1_001), "1000 expressions"),
    ] {
        let read = finish(command("dist").write_stdin(input));
        assert!(
            read.status == 2 && read.err.contains(expected),
            "{}",
            read.err
        );
    }
}

fn chances(arguments: &str) -> Value {
    let line = json(arguments);
    line["chances"]
        .as_array()
        .unwrap()
        .iter()
        .map(|asked| json!([asked["of"], asked["chance"]]))
        .collect()
}

#[test]
fn a_total_a_word_or_a_name_can_be_asked_for() {
    assert_eq!(
        chances("dist 2d2-4 --exactly -1 --exactly 5"),
        json!([["exactly -1", 0.5], ["exactly 5", 0.0]])
    );
    assert_eq!(
        chances(
            r#"dist 'match(1d4, 1: "miss", 4: "crit", else: "hit")' --exactly HIT --at-least crit --order miss,crit,hit"#
        ),
        json!([["at least crit", 0.75], ["exactly HIT", 0.5]])
    );
    assert_eq!(
        chances("dist '1d4 > 1' --exactly no"),
        json!([["exactly no", 0.25]])
    );
    assert_eq!(
        chances("dist 1d4 --names 1=odd,3=odd --exactly odd"),
        json!([["exactly odd", 0.5]])
    );
    let unknown = run("dist 1d4 --exactly crit");
    assert!(
        unknown.status == 1 && unknown.err.contains("`crit` is not a total"),
        "{}",
        unknown.err
    );
    let record = r#"dist '(test: d{"pass", "fail"}, mood: d{"calm", "tense"})'"#;
    assert_eq!(
        chances(&format!("{record} --exactly fail")),
        json!([["exactly fail", 0.5]])
    );
    assert!(
        run(&format!("{record} --exactly tense"))
            .err
            .contains("--field")
    );
    assert!(
        out(&format!("{record} --order pass,fail --at-least fail"))
            .ends_with("count as at least fail: fail.\n")
    );
    for number in ["1.5.1", "1e3", "''", "99999999999999999999"] {
        assert_eq!(
            run(&format!("dist 1d4 --exactly {number}")).status,
            2,
            "{number}"
        );
    }
}

#[test]
fn a_simulation_counts_asked_and_named_totals_that_its_bins_would_hide() {
    let binned = "sim 'if (1d2)>1 then 1d3000000 else 0' -n 3e6 -s 1";
    for flag in ["--exactly 0", "--names ..0=miss"] {
        assert!(
            (chances(&format!("{binned} {flag}"))[0][1].as_f64().unwrap() - 0.5).abs() < 0.002,
            "{flag}"
        );
    }
}

#[test]
fn names_take_ranges_as_people_write_them() {
    for names in [
        "..2=low,3..7=mid,8..=top",
        "1-2=low, 3..=7=mid, 8+ = top",
        "..=mid,１．．２＝low，8=top",
    ] {
        let mut found = chances(&format!("dist 1d8 --names '{names}'"))
            .as_array()
            .unwrap()
            .clone();
        found.sort_by_key(Value::to_string);
        assert_eq!(
            json!(found),
            json!([["low", 0.25], ["mid", 0.625], ["top", 0.125]]),
            "{names}"
        );
    }
    for (names, expected) in [
        ("9..7=a", "write 7..9"),
        ("6-=a", "a range such as"),
        ("=a", "a range"),
        ("1..3", "TOTALS="),
    ] {
        let refused = run(&format!("dist 1d8 --names '{names}'"));
        assert!(
            refused.status == 2 && refused.err.contains(expected),
            "{}",
            refused.err
        );
    }
}

#[test]
fn a_view_gives_a_sweep_a_row_of_csv_for_each_total() {
    assert_eq!(
        out("dist 1d@s -p s=1,2 --view at-least --format csv"),
        "expr,method,s,total,name,exactly,at_least,at_most\n\
         1d@s,exact,1,1,,1.0,1.0,1.0\n1d@s,exact,2,1,,0.5,1.0,0.5\n1d@s,exact,2,2,,0.5,0.5,1.0\n"
    );
}
