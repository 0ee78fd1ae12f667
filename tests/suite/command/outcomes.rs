//! What the command prints for words, lists and records.

use serde_json::{Value, json};

use super::sim::Folder;
use super::{json, out, run};

const WORD: &str = r#"'if 1d4 > @n then "hit" else "miss"'"#;
const RECORD: &str =
    r#"'let p = 2d2 in (sum: p, pair: if max(p) == min(p) then "yes" else "no", dice: each(p))'"#;

#[test]
fn json_has_outcomes_only_where_they_are_not_plain_numbers() {
    let roll = json(&format!("{RECORD} --faces 1,2"));
    assert_eq!(
        (&roll["total"], &roll["outcome"]),
        (
            &json!(3),
            &json!({ "sum": 3, "pair": "no", "dice": [2, 1] })
        )
    );
    let odds = json(&format!("dist {WORD} -p n=1"));
    assert_eq!(odds["outcomes"], json!([["hit", 0.75], ["miss", 0.25]]));
    assert_eq!(odds["pmf"], json!([[0, 0.75], [1, 0.25]]));
    let counts = json("sim 'each((1, 5))' -n 10");
    assert_eq!(
        (&counts["outcomes"], &counts["histogram"]),
        (&json!([[[5, 1], 10]]), &json!([[6, 10]]))
    );
    for plain in ["2d6", "dist 2d6", "sim 2d6 -n 10"].map(json) {
        assert!(plain.get("outcome").is_none() && plain.get("outcomes").is_none());
    }
}

#[test]
fn the_place_of_a_word_has_no_figures() {
    for command in ["dist", "sim -n 100"] {
        for line in run(&format!(
            "{command} {WORD} '(w: \"a\", n: 1d6)' -p n=1 --format json"
        ))
        .json()
        {
            for figure in ["/mean", "/variance", "/deviation", "/percentiles/50"] {
                assert_eq!(
                    line.pointer(figure),
                    Some(&Value::Null),
                    "{figure} of {command}"
                );
            }
            assert!(line.get("against").is_none());
        }
    }
    assert!(
        json(&format!("{WORD} -p n=1 -a -r"))
            .get("average")
            .is_none()
    );
}

#[test]
fn reports_show_each_word_field_and_outcome() {
    let commands = [
        format!("{WORD} -p n=1 --faces 1 -a -r"),
        format!("{RECORD} --faces 1,2 -a -r"),
        format!("{RECORD} --faces 1,2 --format csv"),
        format!("dist {WORD} -p n=1"),
        format!("dist {WORD} -p n=0..4"),
        format!("dist {RECORD}"),
        format!("dist {RECORD} {WORD} -1d2 -p n=1 --format csv").replace("-1d2", "0-1d2"),
        format!("dist 1d2 {WORD} -p n=4"),
        "dist 'each(2d7)'".to_owned(),
        r#"dist '(hits: 1d(@n), mood: if 1d4 > @m then "up" else "down")' -p n=1..2 -p m=0..1"#
            .to_owned(),
        "dist '(a: 1, b: min(3, 1d2!))'".to_owned(),
        "dist '()'".to_owned(),
    ];
    let reports = commands
        .iter()
        .map(|command| format!("$ dicevm {command}\n{}\n", out(command)));
    crate::messages::assert_snapshot("outcomes", reports.collect());
}

#[test]
fn words_stay_text_in_every_format() {
    let folder = Folder::new();
    let expr = "'(w: d{\"=1+1\", \"a|b\", \"<script>\", \"\u{1b}[2J\", \"\u{202e}x\"})'";
    for command in ["dist", "sim -n 100 -s 1"] {
        let [text, csv, json] = ["text", "csv", "json"]
            .map(|format| folder.run(&format!("{command} {expr} --plot o.svg --format {format}")));
        let svg = folder.read("o.svg");
        assert!(
            text.out.contains("| a\\|b ") && csv.out.contains(",'=1+1,"),
            "{}{}",
            text.out,
            csv.out
        );
        assert!(!svg.contains("<script>") && svg.contains("\n&lt;script&gt;\n"));
        assert_eq!(json.json()[0]["outcomes"][3][0]["w"], "\u{1b}[2J");
        assert!(
            [text.out, csv.out, json.out, svg]
                .iter()
                .all(|out| !out.contains(['\u{1b}', '\u{202e}']))
        );
    }
}

#[test]
fn too_many_outcomes_get_a_warning_and_their_fields_are_still_shown() {
    let folder = Folder::new();
    let sim =
        folder.run("sim '(coin: 1d2, wide: 1d1000000000, die: 1d6)' -n 400k -s 1 -o run.json");
    let merge = folder.run("merge run.json");
    assert!(sim.status == 0 && sim.out == merge.out);
    assert!(
        [sim.err, merge.err]
            .iter()
            .all(|err| err.contains("too many different outcomes"))
    );
    assert!(
        sim.out.contains("die: mean 3.") && sim.out.contains("wide: too many different values"),
        "{}",
        sim.out
    );
    // The headings, two totals, and the values of the coin and the die.
    assert_eq!(
        folder
            .run("merge run.json --format csv")
            .out
            .lines()
            .count(),
        1 + 2 + 2 + 6
    );
}

#[test]
fn shards_with_rules_merge_and_resume_without_the_rules_file() {
    let folder = Folder::new();
    let elsewhere = Folder::new();
    folder.write(
        "game.dice",
        "def swing = (damage: @weapon + @n, dice: each(2d2))",
    );
    let sim = "sim swing --rules game.dice -p weapon=1d4 -p n=0..1 -n 100k -s 1";
    let whole = folder.run(sim).out;
    assert!(
        whole.starts_with("swing with @weapon=1d4: simulated"),
        "{whole}"
    );
    for shard in [1, 2] {
        elsewhere.write(
            &format!("{shard}.json"),
            &folder
                .run(&format!("{sim} --shard {shard}/2 --format json"))
                .out,
        );
    }
    assert_eq!(elsewhere.run("merge 2.json 1.json").out, whole);
    elsewhere.run("merge 1.json --allow-partial -o part.json");
    assert_eq!(elsewhere.run("sim --resume part.json").out, whole);
}

#[test]
fn a_parameter_that_is_text_is_named_in_csv_and_warned_of_if_unused() {
    let run = run("dist @die -p die=1d2 -p spare=1d4 --format csv");
    assert!(
        run.out.starts_with("expr,method,die,") && run.out.contains("exact,1d2,"),
        "{}",
        run.out
    );
    assert!(
        run.err.contains("`@spare` has a value") && !run.err.contains("`@die`"),
        "{}",
        run.err
    );
}
