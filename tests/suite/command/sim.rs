//! `sim` and `merge`, and the files that they write.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::{BINARY, Run, command, finish, json, out};

const RUN: &str = "sim '8d6!' -n 1300021 -s 7";
const OLDER: &str = "an older result\n";

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    pub fn run(&self, arguments: &str) -> Run {
        finish(command(arguments).current_dir(&self.0))
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn names(&self) -> Vec<String> {
        fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }

    pub fn shell(&self, script: &str) -> Run {
        finish(
            assert_cmd::Command::new("sh")
                .args(["-c", script])
                .env("DICEVM", BINARY)
                .current_dir(&self.0),
        )
    }
}

#[test]
fn the_result_is_the_same_at_every_simd_level() {
    for engine in ["batch", "table"] {
        let arguments = format!("{RUN} --engine {engine} --format json");
        assert_eq!(
            finish(command(&arguments).env("DICEVM_SIMD", "baseline")).out,
            out(&arguments)
        );
    }
}

#[test]
fn the_seed_that_was_chosen_is_printed_and_repeats_the_run() {
    let first = out("sim 3d6 -n 1000");
    let seed = first
        .lines()
        .next()
        .unwrap()
        .rsplit("seed ")
        .next()
        .unwrap();
    assert_eq!(out(&format!("sim 3d6 -n 1000 -s {seed}")), first);
}

#[test]
fn raw_totals_are_those_of_the_report_and_of_the_shards_in_order() {
    let raw = |flags: &str| out(&format!("sim 2d4 -n 200001 -s 3 --raw {flags}"));
    let whole = raw("-j 2");
    assert!(whole == raw("--shard 1/2") + &raw("--shard 2/2"));
    let fives = whole.lines().filter(|total| *total == "5").count();
    assert_eq!(
        json("sim 2d4 -n 200001 -s 3")["histogram"][3],
        serde_json::json!([5, fives])
    );
}

#[test]
fn merged_shards_give_the_report_of_the_whole_run() {
    for (run, report) in [
        (RUN, "--at-least 40"),
        (
            "sim '(@n)d6' 1d20 -p n=1..2 -n 200001 -s 1",
            "--format json",
        ),
    ] {
        let folder = Folder::new();
        for shard in 1..=3 {
            assert_eq!(
                folder
                    .run(&format!("{run} --shard {shard}/3 -o {shard}.json"))
                    .status,
                0
            );
        }
        folder.write("3.json", &folder.read("3.json").replace(",\"", ",\n  \""));
        folder.write(
            "2.json",
            &format!(
                "\u{feff}{}\r\n",
                folder.read("2.json").replace('\n', "\r\n")
            ),
        );
        assert_eq!(
            folder
                .run(&format!(
                    "merge 3.json 1.json 2.json -o merged.json {report}"
                ))
                .out,
            folder.run(&format!("{run} -o whole.json {report}")).out
        );
        assert_eq!(folder.read("merged.json"), folder.read("whole.json"));
    }
}

#[test]
fn merge_names_the_file_and_the_cause_of_each_refusal() {
    let folder = Folder::new();
    let base = "sim '1d6+@a' -p a=1 -n 200001 -s 7 --shard";
    folder.run(&format!("{base} 1/2 -o first.json"));
    let second = folder.run(&format!("{base} 2/2 --format json")).out;
    let edited = |field: &str, value: Value| {
        let mut file: Value = serde_json::from_str(&second).unwrap();
        *file.pointer_mut(field).unwrap() = value;
        file.to_string()
    };
    let rerun = |arguments: String| folder.run(&format!("{arguments} --format json")).out;
    let files = [
        rerun(format!("{base} 2/2").replace("1d6", "1d8")),
        rerun(format!("{base} 2/2 -p a=2")),
        rerun(format!("{base} 2/2 -s 8")),
        rerun(format!("{base} 2/2 --engine table")),
        rerun(format!("{base} 2/2 -d pydice")),
        rerun(format!("{base} 2/2 -n 200002")),
        rerun(format!("{base} 2/2 -D 9")),
        rerun(format!("{base} 1/2")),
        rerun(format!("{base} 1/3")),
        rerun(format!("{base} 2/2 1d4")),
        rerun("dist 1d6".to_owned()),
        edited("/stream", 1.into()).replace("\"format\":3", "\"format\":1"),
        edited("/expr", "1d8".into()),
        edited("/format", 4.into()),
        edited("/histogram/0/1", 5.into()),
        edited("/histogram/0/0", 1.into()),
        edited("/histogram/1/0", 2.into()),
        edited("/count", 5.into()),
        edited("/sum", "5".into()),
        edited("/chunks/0/0", 1.into()),
        edited("/bin_width", 3.into()),
        second[..200].to_owned(),
        String::new(),
    ];
    let refusals = files.iter().map(|file| {
        folder.write("second.json", file);
        let run = folder.run("merge first.json second.json");
        assert!(
            run.status == 1 && run.out.is_empty() && run.err.contains("second.json"),
            "{}",
            run.err
        );
        run.err
            .split(" at line")
            .next()
            .unwrap()
            .trim_end()
            .to_owned()
            + "\n"
    });
    crate::messages::assert_snapshot(
        "merge",
        refusals
            .chain([folder.run("merge first.json").err])
            .collect(),
    );
}

#[test]
fn merge_goes_on_without_missing_shards_only_when_told_to() {
    let folder = Folder::new();
    folder.run(&format!("{RUN} --shard 2/4 -o 2.json"));
    folder.run(&format!("{RUN} --shard 4/4 -o 4.json"));
    let refused = folder.run("merge 2.json 4.json");
    let allowed = folder.run("merge 2.json 4.json --allow-partial -o even.json");
    assert!([&refused, &allowed].iter().all(|run| {
        run.err
            .contains("shard 1/4 is missing; shard 3/4 is missing")
    }));
    assert!(refused.status == 1 && allowed.status == 0 && allowed.out.contains("PARTIAL"));
    folder.run(&format!("{RUN} --shard 1/4 -o 1.json"));
    folder.run(&format!("{RUN} --shard 3/4 -o 3.json"));
    assert_eq!(folder.run("merge 1.json even.json 3.json").out, out(RUN));
}

#[test]
fn an_unwritable_path_is_reported_before_any_rolling() {
    let folder = Folder::new();
    for flags in ["-o missing/out.json", "-o .", "--plot missing/chart.svg"] {
        let run = folder.run(&format!("sim 3d6 -n 1e18 {flags}"));
        assert!(
            run.status == 1 && run.out.is_empty() && run.err.starts_with("error: cannot write "),
            "{}",
            run.err
        );
    }
    assert!(folder.names().is_empty());
}

#[cfg(unix)]
mod unix {
    use std::os::unix::process::ExitStatusExt;

    use super::*;
    use crate::command::running::{Running, SIGINT};

    /// Starts an endless run that saves to `output`, and waits until it is rolling.
    fn start_rolling(folder: &Folder, output: &str) -> Running {
        let arguments = format!("sim 3d6 -n 1e15 -s 1 --raw --force -o {output}");
        let mut running = Running::start(folder, "", &arguments);
        running.read(1);
        running
    }

    #[test]
    fn a_run_that_is_killed_or_fails_leaves_an_older_file_whole() {
        let folder = Folder::new();
        folder.write("out.json", OLDER);
        start_rolling(&folder, "out.json").stop("KILL");
        assert_eq!(
            folder
                .run("sim 3d6 '1/(1d6-1)' -n 1000 --force -o out.json")
                .status,
            1
        );
        assert_eq!(
            (folder.read("out.json"), folder.names().len()),
            (OLDER.to_owned(), 1)
        );
    }

    /// A limit on the size of files makes a write fail part of the way through, as a full disk does.
    #[test]
    fn a_full_disk_leaves_an_older_file_whole_and_still_prints_the_report() {
        let folder = Folder::new();
        folder.write("out.json", OLDER);
        let run =
            folder.shell("ulimit -f 2; exec \"$DICEVM\" sim 1d1000 -n 1e5 --force -o out.json");
        assert!(
            run.status == 1
                && run.err.contains("cannot write out.json")
                && run.out.contains("mean"),
            "{}",
            run.err
        );
        assert_eq!(
            (folder.read("out.json"), folder.names().len()),
            (OLDER.to_owned(), 1)
        );
    }

    #[test]
    fn a_folder_that_goes_missing_during_the_run_leaves_its_older_file_whole() {
        let folder = Folder::new();
        fs::create_dir(folder.0.path().join("here")).unwrap();
        folder.write("here/out.json", OLDER);
        let running = start_rolling(&folder, "here/out.json");
        fs::rename(folder.0.path().join("here"), folder.0.path().join("gone")).unwrap();
        assert!(
            String::from_utf8(running.stop("INT").stderr)
                .unwrap()
                .contains("cannot write here/out.json")
        );
        assert_eq!(folder.read("gone/out.json"), OLDER);
    }

    #[test]
    fn ctrl_c_saves_what_was_rolled_as_partial_and_then_ends_the_process() {
        let folder = Folder::new();
        let output = start_rolling(&folder, "out.json").stop("INT");
        let saved: Value = serde_json::from_str(&folder.read("out.json")).unwrap();
        assert_eq!(
            (output.status.signal(), &saved["partial"]),
            (Some(SIGINT), &true.into())
        );
        assert_eq!(
            saved["count"],
            output.stdout.iter().filter(|&&byte| byte == b'\n').count()
        );
        assert!(
            folder
                .run("merge out.json")
                .err
                .contains("out.json is partial")
        );
    }

    #[test]
    fn a_link_is_written_through() {
        let folder = Folder::new();
        folder.write("real.json", OLDER);
        assert_eq!(
            folder
                .shell("ln -s real.json link.json && \"$DICEVM\" sim 1 -n 1 --force -o link.json && test -L link.json")
                .status,
            0
        );
        assert!(folder.read("real.json").starts_with("{\"format\":3,"));
    }

    #[test]
    #[ignore = "needs GNU parallel; .ci/run runs it"]
    fn the_manuals_recipes_for_many_machines_work() {
        let manual = include_str!("../../../docs/simulation.md");
        let folder = Folder::new();
        let path = std::path::Path::new(BINARY).parent().unwrap().display();
        let run = |script: &str| {
            folder.shell(&format!(
                "set -e; export PATH=\"{path}:$PATH\" PARALLEL=--will-cite\n{}",
                script
                    .replace("1e12", "2000003")
                    .replace("node1,node2", ":")
            ))
        };
        let recipes: Vec<_> = manual
            .split("```sh\n")
            .skip(1)
            .map(|block| block.split("```").next().unwrap())
            .collect();
        let whole = out("sim '8d6!' -n 2000003 --seed 7 --at-least 100");
        let [local, remote, slurm] = recipes[..] else {
            panic!("the manual has three recipes")
        };
        let array = format!(
            "for SLURM_ARRAY_TASK_ID in $(seq 16); do SLURM_ARRAY_TASK_COUNT=16 SLURM_CPUS_PER_TASK=1\n{slurm}\ndone >/dev/null\n{}",
            local.lines().last().unwrap()
        );
        for script in [local, remote, &array] {
            let run = run(&format!("rm -f part*\n{script}"));
            assert!(
                run.status == 0 && run.out.ends_with(&whole),
                "{script}\n{}",
                run.err
            );
        }
    }

    /// Each gets a result or a refusal, with no crash, in an address space of 1 GB.
    #[cfg(target_os = "linux")]
    #[test]
    fn hostile_input_is_answered_or_refused_within_a_gigabyte() {
        for line in include_str!("../../hostile.txt")
            .lines()
            .filter(|line| !line.starts_with('#'))
        {
            let (expected, pattern) = line.split_once(' ').unwrap();
            // `«text×N»` stands for N copies of the text.
            let expand = |(index, part): (usize, &str)| {
                part.rsplit_once('×')
                    .filter(|_| index % 2 == 1)
                    .map_or(part.to_owned(), |(text, times)| {
                        text.repeat(times.parse().unwrap())
                    })
            };
            let text: String = pattern.split(['«', '»']).enumerate().map(expand).collect();
            for (command, expected) in ["roll", "sim -n 20", "dist"]
                .into_iter()
                .zip(expected.chars())
            {
                let script = format!("ulimit -v 1000000; exec \"$0\" {command} -- \"$1\"");
                let run =
                    finish(assert_cmd::Command::new("sh").args(["-c", &script, BINARY, &text]));
                assert_eq!(
                    (run.status, run.err.contains("error: ")),
                    if expected == 'y' {
                        (0, false)
                    } else {
                        (1, true)
                    },
                    "{command} on {pattern}: {}",
                    run.err
                );
            }
        }
    }
}
