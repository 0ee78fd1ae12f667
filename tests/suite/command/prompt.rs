//! The prompt, on the terminal that `script` from util-linux gives it.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::BINARY;
use super::sim::Folder;

const FIRST: &str = "dice> ";
const MORE: &str = "  ... ";

struct Terminal {
    child: Child,
    screen: BufReader<ChildStdout>,
}

impl Terminal {
    fn start(folder: &Folder, flags: &str) -> Self {
        // The timeout only keeps a failure from hanging the tests.
        let mut script = Command::new("timeout");
        script
            .args([
                "60",
                "script",
                "-qec",
                &format!("\"$DICEVM\" {flags}"),
                "/dev/null",
            ])
            .current_dir(folder.path());
        script.envs([
            ("DICEVM", BINARY),
            ("DICEVM_HISTORY", ""),
            ("TERM", "xterm"),
            ("NO_COLOR", "1"),
        ]);
        let mut child = script
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut terminal = Self {
            screen: BufReader::new(child.stdout.take().unwrap()),
            child,
        };
        terminal.read_to(&[FIRST]);
        terminal
    }

    fn read_to(&mut self, ends: &[&str]) -> String {
        let mut shown = Vec::new();
        while !ends.iter().any(|end| shown.ends_with(end.as_bytes())) {
            let byte = self.screen.fill_buf().unwrap().first().copied();
            shown.push(
                byte.unwrap_or_else(|| {
                    panic!("no {ends:?} in {:?}", String::from_utf8_lossy(&shown))
                }),
            );
            self.screen.consume(1);
        }
        String::from_utf8(shown).unwrap()
    }

    /// Presses keys, of which the last ends a line. Gives all that is then shown, through the next prompt.
    fn press(&mut self, keys: &str) -> String {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(keys.as_bytes())
            .unwrap();
        // The editor turns bracketed paste off as it hands the line over.
        self.read_to(&["\x1b[?2004l"]);
        self.read_to(&[FIRST, MORE])
    }

    /// Types each line, and expects a text in its answer, and no error unless that is one.
    fn expect(&mut self, dialogue: &[(&str, &str)]) {
        for (line, expected) in dialogue {
            let answer = self.press(&format!("{line}\r"));
            assert!(
                answer.contains(expected),
                "{line}: {expected} in {answer:?}"
            );
            assert_eq!(
                answer.contains("error: "),
                expected.starts_with("error: "),
                "{line}: {answer:?}"
            );
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

#[test]
fn definitions_are_kept_and_a_later_one_hides_an_earlier() {
    Terminal::start(&Folder::new(), "").expect(&[
        ("def a = 2d1", FIRST),
        ("def twice(roll x) = x + x", FIRST),
        ("twice(a)", "= 4\r"),
        ("def a = a + @bonus", FIRST),
        ("", FIRST),
        ("@bonus = 3d1", FIRST),
        ("twice(a)", "= 10\r"),
        ("def a = 1 +* 2", "error: "),
        ("dist a --format json", "\"mean\":5.0"),
        ("def b = 7; b + a", "= 12\r"),
        ("def c = 1; roll c --format json", "\"total\":1"),
        ("b + c", "= 8\r"),
        ("@bonus == 3", "= 1\r"),
        ("params", "@bonus = 3d1"),
        ("defs", "twice("),
        (
            "dist if a > 0 then \"hit\" else \"miss\" --format json",
            "\"pmf\":[[0,1.0]]",
        ),
    ]);
}

#[test]
fn an_unfinished_line_goes_on_until_it_is_whole_or_given_up() {
    let mut terminal = Terminal::start(&Folder::new(), "");
    terminal.expect(&[
        ("max(2d1,  # first", MORE),
        ("3d1) +", MORE),
        ("4", "= 7\r"),
        ("dist 2d1 *", MORE),
        ("4 --format json", "\"mean\":8.0"),
        ("def fall(height) =", MORE),
        ("  loop (left: height) while left > 0", MORE),
        ("  do (left: left - 2)", FIRST),
        ("  give rounds", FIRST),
        ("  fall(9)", "= 5\r"),
        ("2d6 +", MORE),
        ("", "error: the expression ends"),
        ("1 +* 2", "error: "),
        ("(1 +", MORE),
    ]);
    assert!(terminal.press("2\x03").ends_with(FIRST));
    terminal.expect(&[("40 + 2", "= 42\r")]);
}

#[test]
fn files_are_loaded_and_names_are_completed() {
    let folder = Folder::new();
    folder.write("first.dice", "def sneak = 3d1");
    folder.write("my rules.dice", "def smite(n) = (n)d1");
    folder.write("bad.dice", "def sneak = 0\ndef b = $");
    Terminal::start(&folder, "--rules first.dice -p str.mod=4").expect(&[
        ("load my\t", FIRST),
        ("smi\t2) + sne\t + @str.\t + disti\t1)", "= 10\r"),
        ("load bad.dice", "error: "),
        ("load none.dice", "error: cannot read none.dice"),
        ("load my rules.dice", FIRST),
        ("if sneak > 2 th\t 5 el\t 6", "= 5\r"),
        (
            "\x1b[200~# pasted\ndef one = 1\ndef two =\n\tone + one\n\x1b[201~",
            FIRST,
        ),
        ("roll two --format json", "\"total\":2"),
    ]);
}
