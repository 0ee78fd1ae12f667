//! Tests of the `dicevm` binary.

mod cases;
mod files;
mod fractions;
mod interfaces;
mod outcomes;
mod prompt;
mod questions;
mod report;
mod resume;
mod roll;
mod rules;
pub mod running;
mod series;
pub mod sim;
mod tables;

use assert_cmd::Command;
use serde_json::Value;

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}")))
            .collect()
    }
}

pub const BINARY: &str = env!("CARGO_BIN_EXE_dicevm");

pub fn finish(command: &mut Command) -> Run {
    let output = command.env_remove("CLICOLOR_FORCE").output().unwrap();
    Run {
        status: output.status.code().unwrap_or(-1),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The binary with these arguments, split as a shell would.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(shlex::split(arguments).unwrap())
        .env_remove("COLUMNS");
    command
}

pub fn run(arguments: &str) -> Run {
    finish(&mut command(arguments))
}

/// The output of a run that succeeds.
pub fn out(arguments: &str) -> String {
    let run = run(arguments);
    assert_eq!(run.status, 0, "{arguments}: {}", run.err);
    run.out
}

/// The one line of JSON of a run that succeeds.
pub fn json(arguments: &str) -> Value {
    serde_json::from_str(&out(&format!("--format json {arguments}"))).unwrap()
}
