//! `--rules`, and parameters whose values are dice.

use super::sim::Folder;
use super::{json, out, run};

const RULES: &str = "\
# 火 rules
def attack(bonus, ac, roll damage) =
  let n = 1d20 in  # to hit
  if n == 20 then damage + damage
  else if n + bonus >= ac then damage else 0

def share(n) = 12 / n
def split(n) = share(n - 1)
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("5e.dice", RULES);
    folder
}

#[test]
fn every_command_takes_rules() {
    let folder = folder();
    folder.write("lines.txt", "share(4)\n");
    for (command, expected) in [
        ("-q 'attack(5, 15, 1d8)' --faces 20,3,4", "7\n"),
        ("roll -q -f lines.txt", "3\n"),
        ("dist 'attack(5, 15, 1d8)' --at-least 1", "55.00"),
        (
            "sim 'share(2d1)' -n 100 --format json",
            "\"histogram\":[[6,100]]",
        ),
        (
            "bench 'share(2d1)' --seconds 0.01 --engine batch --format json",
            "\"mean\":6.0",
        ),
        ("disasm 'attack(5, 15, 1d8)'", "RollTotal 1d20"),
    ] {
        for arguments in [
            format!("--rules 5e.dice {command}"),
            format!("{command} --rules 5e.dice"),
        ] {
            let run = folder.run(&arguments);
            assert!(
                run.status == 0 && run.out.contains(expected),
                "{arguments}: {}{}",
                run.out,
                run.err
            );
        }
    }
}

#[test]
fn a_later_file_sees_and_hides_an_earlier_one_on_either_side_of_the_command() {
    let folder = folder();
    folder.write("house.dice", "def share(n) = share(n) + @bonus");
    for arguments in [
        "roll --rules 5e.dice --rules house.dice -p bonus=100 -p n=4",
        "--rules 5e.dice -p bonus=100 roll --rules house.dice -p n=4",
        "--rules 5e.dice --rules house.dice -p bonus=100 -p n=4 roll",
    ] {
        assert_eq!(
            folder
                .run(&format!("{arguments} -q 'share(@n)' 'split(@n)'"))
                .out,
            "103\n4\n",
            "{arguments}"
        );
    }
}

#[test]
fn every_way_of_saving_rules_gives_the_same_rolls_and_line_numbers() {
    let windows = RULES.replace('\n', "\r\n");
    let ways = [
        ("LF", RULES.into()),
        ("CRLF", windows.clone().into_bytes()),
        ("CR", RULES.replace('\n', "\r").into_bytes()),
        (
            "a byte-order mark",
            format!("\u{feff}{windows}").into_bytes(),
        ),
        ("UTF-16LE", super::files::utf16(&windows, u16::to_le_bytes)),
        ("UTF-16BE", super::files::utf16(RULES, u16::to_be_bytes)),
        (
            "capitals and tabs",
            RULES.to_uppercase().replace("  ", "\t").into_bytes(),
        ),
        ("no final newline", RULES.trim_end().into()),
    ];
    let folder = Folder::new();
    for (way, bytes) in ways {
        std::fs::write(folder.path().join("5e.dice"), bytes).unwrap();
        let run = folder.run("--rules 5e.dice -q 'attack(5, 15, 1d8)' 'split(1)' --faces 20,3,4");
        assert_eq!(
            (run.status, run.out.as_str()),
            (1, "7\n"),
            "{way}: {}",
            run.err
        );
        assert!(run.err.contains("5e.dice:7:"), "{way}: {}", run.err);
    }
}

#[test]
fn an_error_names_the_file_the_line_and_the_calls_that_led_there() {
    let folder = folder();
    folder.write("lines.txt", "1\n1 + split(1d1)\n");
    for command in [
        "-q -f lines.txt",
        "'1 + split(1d1)'",
        "dist '1 + split(1d1)'",
        "sim '1 + split(1d1)' -n 100",
    ] {
        let run = folder.run(&format!("{command} --rules 5e.dice"));
        assert_eq!(run.status, 1);
        for expected in [
            "division by zero",
            "5e.dice:7:",
            "def share(n) = 12 / n",
            "share(n - 1)",
            "1 + split(1d1)",
        ] {
            assert!(
                run.err.contains(expected),
                "{command}: {expected} in {}",
                run.err
            );
        }
        assert_eq!(
            run.err.contains("lines.txt:2:"),
            command.contains("-f"),
            "{}",
            run.err
        );
    }
    let failure = &folder
        .run("--rules 5e.dice --format json '1 + split(1d1)'")
        .json()[0]["error"];
    assert_eq!(
        (&failure["start"], &failure["end"]),
        (&4.into(), &14.into())
    );
}

#[test]
fn rules_that_cannot_be_read_stop_the_command() {
    let folder = folder();
    folder.write("bad.dice", "def a = 1\n\ndef b = 2 +* 3\n");
    folder.write("rolls.dice", "def a = 1;\n2d6\n");
    folder.write("huge.dice", &"# padding\n".repeat(500_000));
    std::fs::write(
        folder.path().join("latin.dice"),
        b"def a = 1\r\ndef b = 2 [\xe9p\xe9e]\r\n",
    )
    .unwrap();
    for (file, expected) in [
        ("bad.dice", "bad.dice:3:12"),
        ("rolls.dice", "rolls.dice:2:1"),
        ("latin.dice", "latin.dice:2:12"),
        ("huge.dice", "huge.dice is over 4 MiB"),
        ("none.dice", "cannot read none.dice"),
        (".", "cannot read ."),
    ] {
        let run = folder.run(&format!("--rules {file} 1d6"));
        assert_eq!((run.status, run.out.as_str()), (1, ""), "{file}");
        assert!(
            run.err.starts_with("error: ") && run.err.contains(expected),
            "{expected} in {}",
            run.err
        );
    }
    for arguments in [
        "-d pydice 1d6",
        "sim --resume a.json",
        "sim --resume a.json --max-expansion 5",
    ] {
        assert_eq!(
            folder.run(&format!("--rules 5e.dice {arguments}")).status,
            2,
            "{arguments}"
        );
    }
}

#[test]
fn the_expansion_limit_has_a_flag() {
    let folder = folder();
    assert_eq!(
        folder
            .run("--rules 5e.dice -q 'split(3)' --max-expansion 1k")
            .out,
        "6\n"
    );
    assert!(
        folder
            .run("--rules 5e.dice -q 'split(3)' --max-expansion 2")
            .err
            .contains("expansion limit")
    );
}

#[test]
fn an_argument_may_have_definitions_and_line_breaks() {
    assert_eq!(out("-q 'def two = 2d1; two + two'"), "4\n");
    assert_eq!(
        out("-q '# pair\r\ndef two = 2d1;\r\nlet a = two in  # once\r\n  a * 3' 1d1"),
        "6\n1\n"
    );
    assert_eq!(json("dist 'def two = 2d2;\ntwo'")["mean"], 3.0);
}

#[test]
fn a_parameter_may_be_dice_or_a_list_and_have_dots() {
    assert_eq!(
        out("-q -p weapon=1d8+1 '@weapon * 2 + @weapon' --faces 3,5"),
        "14\n"
    );
    assert_eq!(out("-q -p 'Ｗ＝１ｄ８ [fire, cold]' @w --faces 3"), "3\n");
    assert_eq!(
        out("-q -p abilities.STR.mod=3 '1d1+@abilities.str.mod'"),
        "4\n"
    );
    assert_eq!(
        out("-q -p 'a=(4,6,8)' -p 'b=(1..4)' -p 'c=max(2,3)' 'max(@a)' @b @c"),
        "8\n10\n3\n"
    );
    assert_eq!(out("-q -p a=1d4 -p a=2 -p b=2 -p b=3d1 @a @b"), "2\n3\n");
    let sweep = run("dist '@die + @n' -p die=1d8 -p n=1..2 --format json");
    assert_eq!(sweep.err, "");
    assert_eq!(
        sweep
            .json()
            .iter()
            .map(|odds| odds["mean"].as_f64().unwrap())
            .collect::<Vec<_>>(),
        [5.5, 6.5]
    );
}

#[test]
fn a_parameter_in_a_value_fails_the_expression_that_uses_it() {
    let run = run("--format json -p a=@b+1 -p b=1 @a");
    assert_eq!(run.status, 1);
    assert!(
        run.json()[0]["error"]["message"]
            .as_str()
            .unwrap()
            .contains("another parameter")
    );
}

#[test]
fn a_bad_value_is_bad_usage_though_nothing_uses_it() {
    for (value, expected) in [
        ("n=1..3,1d4", "write `n=(1..3,1d4)` for a list"),
        ("n=1d4,1d8+", "ends where"),
        ("n=1,000", "write a number without them"),
        ("n=,", "give the values"),
        ("n=1..1d4", "write `n=(1..1d4)` for a list"),
        ("n=6..1", "write 1..6"),
        ("n=1d8+", "ends where"),
        ("n=", "a number or dice should follow"),
        ("n=1.5", "`@n`"),
        ("n=99999999999999999999", "overflow"),
        ("'n=\"hit\"'", "word"),
        ("a.1=2", "a name is"),
    ] {
        let run = run(&format!("dist 1d6 -p {value}"));
        assert_eq!((run.status, run.out.as_str()), (2, ""), "{value}");
        assert!(run.err.contains(expected), "{expected} in {}", run.err);
    }
}
