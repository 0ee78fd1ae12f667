//! Checkpoints, `--resume` and `--continue`.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;

use dicevm::SimulationResult;

use super::running::{Running, SIGTERM, saved};
use super::sim::Folder;

const OFTEN: &str = "--checkpoint-every 0.001";
const ENDLESS: &str = "sim 3d6 -n 1e15 -s 1 -j 1";
const SHORT: &str = "sim '1d6+@a' -p a=1 -n 200001 -s 7";

fn rolls(results: &[SimulationResult]) -> u64 {
    results.iter().map(SimulationResult::count).sum()
}

fn is_partial(folder: &Folder, name: &str) -> bool {
    saved(folder, name).iter().any(SimulationResult::is_partial)
}

/// Counts to try in turn, until a run lasts long enough to be stopped on this machine.
fn rising_counts() -> impl Iterator<Item = u64> {
    (0..16).map(|doublings| (2_000_000 << doublings) + 21)
}

/// Kills a command once `a.json` has more than so many rolls. It says whether that left work to do.
fn kill_past(folder: &Folder, arguments: &str, rolls_before: u64) -> bool {
    let mut running = Running::start(folder, "", &format!("{arguments} {OFTEN} >/dev/null"));
    running.wait_for(folder, "a.json", |results| rolls(results) > rolls_before);
    drop(running);
    is_partial(folder, "a.json")
}

/// Saves the middle chunks of `SHORT` in `a.json`.
fn save_a_part(folder: &Folder) -> String {
    folder.run(&format!("{SHORT} --shard 2/3 -o shard.json"));
    folder.run("merge shard.json --allow-partial -o a.json");
    folder.read("a.json")
}

#[test]
fn a_run_that_is_killed_twice_and_resumed_is_one_that_never_stopped() {
    for run in [
        "'8d6!' --engine batch",
        "4d6kh3 --engine scalar",
        "'8d6!' --engine table",
        "'(@n)d6+@m' 1d20 -p n=1..3 -p m=2 --shard 2/3",
    ] {
        let killed_twice = |count| {
            let folder = Folder::new();
            let run = format!("sim {run} -n {count} -s 7");
            let is_unfinished = kill_past(&folder, &format!("{run} -j 3 -o a.json"), 0)
                && kill_past(
                    &folder,
                    "sim --resume a.json -j 1",
                    rolls(&saved(&folder, "a.json")),
                );
            is_unfinished.then_some((folder, run))
        };
        let (folder, run) = rising_counts().find_map(killed_twice).unwrap();
        let resumed = folder.run("sim --resume a.json -j 2 --at-least 12");
        let unbroken = folder.run(&format!("{run} -o whole.json --at-least 12"));
        assert_eq!(
            (resumed.status, resumed.out),
            (0, unbroken.out),
            "{run}: {}",
            resumed.err
        );
        assert_eq!(folder.read("a.json"), folder.read("whole.json"), "{run}");
    }
}

#[test]
fn a_checkpoint_has_the_results_that_have_not_begun() {
    let folder = Folder::new();
    assert!(kill_past(
        &folder,
        "sim 3d6 '(@n)d4' -p n=1..2 -n 1e15 -j 1 -o a.json",
        0
    ));
    let results = saved(&folder, "a.json");
    let begun: Vec<_> = results
        .iter()
        .map(|result| (result.source(), result.count() > 0))
        .collect();
    assert_eq!(
        begun,
        [
            ("3d6", true),
            ("3d6", false),
            ("(@n)d4", false),
            ("(@n)d4", false)
        ]
    );
}

#[test]
fn checkpoints_go_to_one_file_beside_a_whole_result_until_the_run_is_whole() {
    let folder = Folder::new();
    folder.run("sim 3d6 -n 1000 -o a.json");
    let whole = folder.read("a.json");
    let mut running = Running::start(&folder, "", &format!("{ENDLESS} -o a.json --force {OFTEN}"));
    assert!(running.wait_for(&folder, "a.json.partial", |results| rolls(results) > 0));
    let first = rolls(&saved(&folder, "a.json.partial"));
    assert!(running.wait_for(&folder, "a.json.partial", |results| rolls(results) > first));
    assert_eq!(running.stop("TERM").status.signal(), Some(SIGTERM));
    assert_eq!((folder.read("a.json"), folder.names().len()), (whole, 2));

    let finished = folder.run("sim 1d4 1d6 1d8 -n 10 -o a.json --force --checkpoint-every 1e-9");
    assert_eq!(
        finished.err.matches("saved in a.json.partial-2").count(),
        1,
        "{}",
        finished.err
    );
    assert_eq!(
        (rolls(&saved(&folder, "a.json")), folder.names().len()),
        (30, 2)
    );
}

#[test]
fn a_pipe_gets_no_checkpoints() {
    let run = Folder::new().run("sim 1d4 1d6 1d8 -n 10 -o /dev/stderr --checkpoint-every 1e-9");
    assert_eq!((run.status, run.err.lines().count()), (0, 3));
}

#[test]
fn a_file_is_resumed_in_its_place_however_it_is_laid_out_and_then_only_reported() {
    let folder = Folder::new();
    let report = folder.run(&format!("{SHORT} -o whole.json")).out;
    let laid_out = |text: String| format!("\u{feff}{}", text.replace(",\"", ",\r\n  \""));
    folder.write("a.json", &laid_out(save_a_part(&folder)));
    assert_eq!(folder.run("sim --resume a.json -o b.json").out, report);
    assert!(folder.read("a.json").contains("\"partial\":true"));
    assert_eq!(folder.run("sim --resume a.json").out, report);
    assert_eq!(
        [folder.read("a.json"), folder.read("b.json")],
        [folder.read("whole.json"), folder.read("whole.json")]
    );

    let whole = laid_out(folder.read("whole.json"));
    folder.write("a.json", &whole);
    assert_eq!(
        (folder.run("sim --resume a.json").out, folder.read("a.json")),
        (report, whole)
    );
}

#[test]
fn resuming_refuses_whatever_would_change_the_run() {
    let folder = Folder::new();
    let part = save_a_part(&folder);
    for flags in [
        "1d6",
        "-n 5",
        "-s 1",
        "--engine table",
        "--shard 1/2",
        "--raw",
        "-d pydice",
        "-p a=2",
        "-D 9",
        "--max-steps 9",
    ] {
        let run = folder.run(&format!("sim --resume a.json {flags}"));
        assert!(
            run.status == 2 && run.err.contains("cannot be used with"),
            "{flags}: {}",
            run.err
        );
    }
    assert_eq!(folder.run("-p a=2 sim --resume a.json").status, 2);
    for (flags, cause) in [
        ("-s 8", "seed: 7, not 8"),
        ("-p a=2", "different parameters"),
        ("--shard 1/2", "shard: 1/1, not 1/2"),
        ("1d4", "this run has 2"),
    ] {
        let run = folder.run(&format!("{SHORT} -o a.json --continue {flags}"));
        assert!(
            run.status == 1 && run.err.contains("continue a.json") && run.err.contains(cause),
            "{}",
            run.err
        );
    }
    assert_eq!(folder.read("a.json"), part);
    assert!(
        folder
            .run("sim --resume b.json")
            .err
            .starts_with("error: cannot resume b.json")
    );

    let continued = folder.run(&format!(
        "{} -o a.json --continue",
        SHORT.replace(" -s 7", "")
    ));
    assert_eq!(continued.out, folder.run(SHORT).out);
}

#[test]
fn results_of_stream_1_merge_with_each_other_but_never_with_new_rolls() {
    let folder = Folder::new();
    for (index, line) in include_str!("../../formats/1.jsonl").lines().enumerate() {
        folder.write(&format!("{index}.json"), line);
    }
    let whole = folder.run("merge 0.json 1.json -o whole.json");
    assert!(
        whole.status == 0 && whole.out.contains("100,000 rolls"),
        "{}",
        whole.err
    );
    assert_eq!(folder.run("sim --resume whole.json").out, whole.out);

    let run = "sim 2d4+@mod -p mod=1 -n 100000 -s 18446744073709551615";
    folder.run(&format!("{run} --shard 2/2 -o new.json"));
    folder.run("merge 0.json --allow-partial -o a.json");
    let part = folder.read("a.json");
    for arguments in [
        "merge a.json new.json -o a.json",
        "sim --resume a.json",
        &format!("{run} -o a.json --continue"),
    ] {
        let refused = folder.run(arguments);
        assert!(
            refused.status == 1 && refused.out.is_empty() && refused.err.contains("stream"),
            "{}",
            refused.err
        );
        assert_eq!(folder.read("a.json"), part);
    }
}

/// The manual's script runs with a stand-in for `scontrol`, and the test sends Slurm's signals.
#[test]
fn the_slurm_recipe_survives_a_time_limit_and_a_requeue() {
    let manual = include_str!("../../../docs/simulation.md");
    let recipe = manual.split("```sh").find_map(|block| {
        block
            .split("```")
            .next()
            .filter(|it| it.contains("#SBATCH"))
    });
    let slurm = "SLURM_ARRAY_JOB_ID=99 SLURM_ARRAY_TASK_ID=7 SLURM_CPUS_PER_TASK=1; scontrol() { echo \"$@\" >> asked; }";
    let stopped_at_the_limit = |count: u64| {
        let folder = Folder::new();
        let count = (16 * count).to_string();
        let job = recipe
            .unwrap()
            .replace("1e12", &count)
            .replace("dicevm sim", &format!("\"$0\" sim {OFTEN}"));
        let job = format!("{slurm}{job}");
        let mut running = Running::script(&folder, &job);
        if running.wait_for(&folder, "part7.json", |results| rolls(results) > 0) {
            running.signal("USR1");
        }
        running.output();
        is_partial(&folder, "part7.json").then_some((folder, job, count))
    };
    let (folder, job, count) = rising_counts().find_map(stopped_at_the_limit).unwrap();
    assert_eq!(folder.read("asked"), "requeue 99_7\n");

    folder.run(&format!(
        "sim '8d6!' -n {count} -s 7 --shard 7/16 -o whole.json"
    ));
    // The second time, it has nothing left to do.
    for _ in 0..2 {
        assert!(Running::script(&folder, &job).output().status.success());
        assert_eq!(folder.read("part7.json"), folder.read("whole.json"));
    }
    assert_eq!(folder.read("asked"), "requeue 99_7\n");
}
