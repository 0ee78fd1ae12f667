//! Text as files and pipes bring it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::command::{BINARY, Run, command, finish};

/// The runs that read `bytes` from a file, and from a pipe.
fn from_file_and_pipe(flags: &str, bytes: &[u8]) -> [Run; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    [
        finish(command(flags).arg("-f").arg(file.path())),
        finish(command(flags).write_stdin(bytes)),
    ]
}

#[test]
fn a_long_file_is_read_and_numbered_alike_with_any_line_ends() {
    let too_long = "火".repeat(20_000);
    for end in ["\r", "\n", "\r\n"] {
        let text = format!(
            "{}{end}{too_long}{end}2d6+{end}3d1",
            format!("1d1 + 100{end}").repeat(6_000)
        );
        for run in from_file_and_pipe("-q", text.as_bytes()) {
            assert_eq!(run.out, "101\n".repeat(6_000) + "3\n", "{end:?}");
            assert_eq!(run.err.matches("error: ").count(), 2, "{}", run.err);
            for expected in ["length limit", ":6002:10001", ":6003:5"] {
                assert!(run.err.contains(expected), "{expected} in {}", run.err);
            }
        }
    }
}

#[test]
fn a_line_that_is_not_utf8_is_refused_and_the_others_still_roll() {
    let windows_1252: &[u8] = b"2d1 [\xe9p\xe9e]";
    let shift_jis: &[u8] = b"2d1 [\x89\xce]";
    for line in [windows_1252, shift_jis, b"2d1 #\xe9", b"2d1 *\xa02"] {
        let bytes = [b"1d1\n", line, b"\n# skipped: \xe9\n3d1\n"].concat();
        for run in from_file_and_pipe("-q", &bytes) {
            assert_eq!((run.status, run.out.as_str()), (1, "1\n3\n"));
            assert!(
                run.err.starts_with("error: this line is not UTF-8") && run.err.contains(":2:6"),
                "{}",
                run.err
            );
            assert_eq!(run.err.matches("error: ").count(), 1);
        }
        for run in from_file_and_pipe("--format json", &bytes) {
            let refusal = &run.json()[1];
            assert!(
                refusal["line"] == 2 && refusal["error"]["start"] == 5,
                "{refusal}"
            );
        }
    }
}

#[test]
fn a_piped_line_is_answered_before_more_arrives() {
    for line in ["7\n", "7\r", "7\r\n", "７\n", "\u{feff}7\n"] {
        let mut child = Command::new(BINARY)
            .arg("-q")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let output = child.stdout.take().unwrap();
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || sender.send(BufReader::new(output).lines().next()));
        input.write_all(line.as_bytes()).unwrap();
        // The wait only keeps a failure from hanging the tests.
        let answer = answers.recv_timeout(Duration::from_secs(60));
        drop(input);
        child.wait().unwrap();
        assert_eq!(answer.expect(line).unwrap().unwrap(), "7");
    }
}

/// `script`, from util-linux, gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn the_prompt_outlives_a_line_that_is_not_utf8() {
    for term in ["xterm", "dumb"] {
        let mut script = Command::new("timeout");
        script.args(["60", "script", "-qec", "\"$DICEVM\"", "/dev/null"]);
        script.envs([
            ("DICEVM", BINARY),
            ("DICEVM_HISTORY", ""),
            ("TERM", term),
            ("NO_COLOR", "1"),
        ]);
        let mut child = script
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut keys = child.stdin.take().unwrap();
        let mut screen = BufReader::new(child.stdout.take().unwrap());
        let mut wait_for = |text: &str| {
            let mut shown = Vec::new();
            while !shown.ends_with(text.as_bytes()) {
                let read = screen
                    .read_until(*text.as_bytes().last().unwrap(), &mut shown)
                    .unwrap();
                assert!(
                    read > 0,
                    "{term}: no `{text}` in {:?}",
                    String::from_utf8_lossy(&shown)
                );
            }
        };
        for (typed, answer) in [
            (&b"2d1 [\xe9p\xe9e]\n"[..], "not UTF-8"),
            (b"40+2\n", "= 42"),
        ] {
            wait_for("dice> ");
            keys.write_all(typed).unwrap();
            wait_for(answer);
        }
        wait_for("dice> ");
        keys.write_all(b"quit\n").unwrap();
        assert!(child.wait().unwrap().success());
    }
}
