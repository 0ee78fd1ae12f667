//! Files of expressions, as people save them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::{BINARY, Run, command, finish, run};

const CLEAN: &str = "4d6kh3\n2d6 [火] + 3 # sword\n1d20 − 1\n";

fn roll_file(bytes: &[u8]) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    finish(command("--seed 1 -f").arg(file.path()))
}

pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_rolls() {
    let expected = roll_file(CLEAN.as_bytes()).out;
    assert_eq!(expected.lines().count(), 3);
    let windows = CLEAN.replace('\n', "\r\n");
    let ways = [
        ("CRLF", windows.clone().into_bytes()),
        ("CR", CLEAN.replace('\n', "\r").into_bytes()),
        (
            "a byte-order mark",
            format!("\u{feff}{windows}").into_bytes(),
        ),
        ("UTF-16LE", utf16(&windows, u16::to_le_bytes)),
        ("UTF-16BE", utf16(CLEAN, u16::to_be_bytes)),
        (
            "empty and comment lines",
            format!(
                "# attacks\n\n{}",
                CLEAN.replace('\n', "\n \t\u{3000}\n  // next\n＃ 注\n")
            )
            .into_bytes(),
        ),
        ("no final newline", CLEAN.trim_end().into()),
    ];
    for (way, bytes) in ways {
        for run in [
            roll_file(&bytes),
            finish(command("--seed 1").write_stdin(bytes.clone())),
        ] {
            assert_eq!(
                (run.status, run.out.as_str(), run.err.as_str()),
                (0, expected.as_str(), ""),
                "{way}"
            );
        }
    }
}

#[test]
fn a_bad_line_is_reported_with_its_number_and_the_others_still_roll() {
    let too_long = "1+".repeat(100_000);
    let run = roll_file(
        &[
            b"1d1\r\n\r\n2d6+\r\n3d1 \xd7 2\r\n",
            too_long.as_bytes(),
            b"\n4d1\n2d6kh7",
        ]
        .concat(),
    );
    assert_eq!(run.status, 1);
    assert!(
        run.out
            .starts_with("1d1: [1] = 1\n4d1: [1, 1, 1, 1] = 4\n2d6kh7: "),
        "{}",
        run.out
    );
    for expected in [
        ":3:5",
        ":4:5",
        "not UTF-8",
        ":5:10001",
        "length limit",
        ":7:4",
    ] {
        assert!(run.err.contains(expected), "{expected} in {}", run.err);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let run = run("1d1 -f no-such-file.txt");
    assert_eq!((run.status, run.out.as_str()), (1, "1d1: [1] = 1\n"));
    assert!(
        run.err.starts_with("error: cannot read no-such-file.txt: "),
        "{}",
        run.err
    );
}

#[test]
fn a_file_with_nothing_to_roll_gets_a_warning() {
    for text in ["", "\u{feff}", "# attacks\r\n\r\n"] {
        let run = roll_file(text.as_bytes());
        assert_eq!((run.status, run.out.as_str()), (0, ""));
        assert!(
            run.err.starts_with("warning: ") && run.err.ends_with(" has nothing to roll\n"),
            "{}",
            run.err
        );
    }
}

#[test]
fn an_indented_line_continues_one_that_does_not_parse_alone() {
    for (text, totals, errors) in [
        ("1 +\n  2\n  3\n", "3\n3\n", vec![]),
        ("1\n  + 2\n", "3\n", vec![]),
        (
            "let a = 2 in  # two\n  # a comment\n\ta\n\u{3000}* 5\n7",
            "10\n7\n",
            vec![],
        ),
        (
            "loop (n: 9) while n > 0\n  do (n: n - 2)\n  give rounds\n  4",
            "5\n4\n",
            vec![],
        ),
        ("def two =\n  2;\n  two + 1", "3\n", vec![]),
        (
            "1 +\n2\n3 +\n\n  4\n5 +",
            "2\n4\n",
            vec![":1:4", ":3:4", ":6:4"],
        ),
        ("@none\n  2\n", "2\n", vec![":1:1"]),
        ("1\n1 +\n  # a comment\n  2 / 0\n3", "1\n3\n", vec![":4:7"]),
    ] {
        for bytes in [text.to_owned(), text.replace('\n', "\r\n")] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, &bytes).unwrap();
            for run in [
                finish(command("-q -f").arg(file.path())),
                finish(command("-q").write_stdin(bytes)),
            ] {
                assert_eq!(
                    (run.out.as_str(), run.err.matches("error: ").count()),
                    (totals, errors.len()),
                    "{text}"
                );
                assert!(
                    errors.iter().all(|place| run.err.contains(place)),
                    "{text}: {}",
                    run.err
                );
            }
        }
    }
}

#[test]
fn a_piped_line_that_does_not_parse_is_answered_though_no_more_arrives() {
    let mut child = Command::new(BINARY)
        .args(["--format", "json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let output = child.stdout.take().unwrap();
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(output)
            .lines()
            .try_for_each(|line| sender.send(line.unwrap()))
    });
    for (line, expected) in [("2d6+\r\n", "\"error\""), (" 7\n", "\"total\":7")] {
        input.write_all(line.as_bytes()).unwrap();
        // The wait only keeps a failure from hanging the tests.
        assert!(
            answers
                .recv_timeout(Duration::from_secs(60))
                .unwrap()
                .contains(expected)
        );
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
