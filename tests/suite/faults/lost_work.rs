//! Results and files that must survive a signal, a closed pipe or a link.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Output;
use std::time::Duration;

use dicevm::SimulationResult;

use crate::command::running::{Running, SIGINT, SIGTERM, saved};
use crate::command::sim::Folder;

const ENDLESS: &str = "sim 3d6 -n 1e15 -s 1";
/// A warning for this is printed once signals are listened for, just before it is rolled.
const WARNED: &str = "'2d6kh7'";

/// Starts an endless run, and waits for its first totals.
fn printing(folder: &Folder, flags: &str) -> Running {
    let mut running = Running::start(folder, "", &format!("{ENDLESS} --raw {flags}"));
    running.read(1);
    running
}

fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn open_descriptors_are_appended_to() {
    let folder = Folder::new();
    let report = folder.run("sim d6 -n 10 -s 1 -o result.json").out;
    let result = folder.read("result.json");
    for (ending, expected) in [
        ("-o /dev/stdout >> log", format!("old\n{result}{report}")),
        ("-o /dev/fd/1 > log", format!("{result}{report}")),
        (
            "-o /dev/stdout | cat >> log",
            format!("old\n{result}{report}"),
        ),
        ("-o log >> log", format!("old\n{result}{report}")),
        ("-o /dev/stderr 2>> log", format!("old\n{result}")),
        ("-o /dev/fd/7 7>> log", format!("old\n{result}")),
        ("-o /dev/fd/7 > log 7>&1", format!("{result}{report}")),
    ] {
        folder.write("log", "old\n");
        let run = folder.shell(&format!("\"$DICEVM\" sim d6 -n 10 -s 1 {ending}"));
        assert_eq!(
            (run.status, folder.read("log")),
            (0, expected),
            "{ending}: {}",
            run.err
        );
    }
    let closed = folder.shell("\"$DICEVM\" sim d6 -n 1e18 -o /dev/fd/9 9>&-");
    assert!(
        closed.status == 1 && closed.err.contains("cannot write /dev/fd/9"),
        "{}",
        closed.err
    );

    folder.write("log", "old\n");
    assert_eq!(
        folder
            .shell("ln -s /dev/stdout out.svg; \"$DICEVM\" dist d6 --plot out.svg >> log")
            .status,
        0
    );
    let log = folder.read("log");
    assert!(
        log.starts_with("old\n") && log.contains("</svg>") && log.contains("mean"),
        "{log}"
    );
}

#[test]
fn every_signal_to_stop_saves_a_partial_result_however_often_it_comes() {
    for signals in [
        "INT",
        "INT INT",
        "TERM",
        "HUP",
        "TERM TERM TERM",
        "HUP TERM INT",
    ] {
        let folder = Folder::new();
        let output = printing(&folder, "-o a.json").stop(signals);
        let result = &saved(&folder, "a.json")[0];
        assert!(output.status.signal().is_some(), "{signals}");
        assert!(
            result.is_partial() && messages(&output).contains("partial"),
            "{signals}"
        );
        assert_eq!(
            result.count() as usize,
            output.stdout.iter().filter(|&&byte| byte == b'\n').count()
        );
    }
}

#[test]
fn a_stalled_reader_does_not_hold_up_the_save() {
    let folder = Folder::new();
    let mut running = printing(&folder, "-o a.json");
    running.signal("TERM");
    while !folder.path().join("a.json").exists() {
        assert!(running.child().try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(saved(&folder, "a.json")[0].count() > 0);
}

#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let folder = Folder::new();
    let mut running = Running::start(&folder, "trap '' HUP;", "sim 3d6 -n 2e6 --raw -o a.json");
    running.read(1);
    assert!(running.stop("HUP").status.success() && !saved(&folder, "a.json")[0].is_partial());
}

/// A chunk of each would take from minutes to days.
#[test]
fn a_signal_does_not_wait_for_heavy_rolls() {
    for heavy in [
        "1000000d6 -j 1",
        "1000000d6 --engine scalar",
        "'repeat(1000000, 1+1d2)' --raw",
        "'repeat(100000, 100000000d6)'",
    ] {
        let folder = Folder::new();
        let (expression, flags) = heavy.split_at(heavy.find(" -").unwrap_or(heavy.len()));
        let arguments = format!("sim {WARNED}+{expression} 1d4 -s 1 -D 1e15 -o a.json {flags}");
        let mut running = Running::start(&folder, "", &arguments);
        running.wait_for_a_message();
        // Whether or not the rolling has begun by then, the outcome is the same.
        std::thread::sleep(Duration::from_millis(100));
        let output = running.stop("INT");
        assert_eq!(
            output.status.signal(),
            Some(SIGINT),
            "{heavy}: {}",
            messages(&output)
        );
        assert_eq!(
            saved(&folder, "a.json")
                .iter()
                .map(SimulationResult::count)
                .collect::<Vec<_>>(),
            [0, 0]
        );
    }
}

#[test]
fn a_partial_result_goes_beside_a_whole_one() {
    let folder = Folder::new();
    folder.run("sim 3d6 -n 1000 -o a.json");
    let whole = folder.read("a.json");
    for beside in ["a.json.partial", "a.json.partial-2"] {
        let output = printing(&folder, "--force -o a.json").stop("INT");
        assert!(
            messages(&output).contains(&format!("saved in {beside}\n")),
            "{}",
            messages(&output)
        );
        assert!(folder.read("a.json") == whole && saved(&folder, beside)[0].is_partial());
    }
}

#[test]
fn a_partial_result_replaces_only_a_part_of_itself() {
    let folder = Folder::new();
    for shard in 1..=3 {
        folder.run(&format!(
            "sim 3d6 -n 200000 -s 1 --shard {shard}/3 -o {shard}.json"
        ));
    }
    let count = |name| saved(&folder, name)[0].count();
    folder.write("sum.json", "");
    folder.run("merge 1.json --allow-partial -o sum.json");
    folder.run("merge sum.json 2.json --allow-partial -o sum.json");
    folder.run("merge 3.json --allow-partial -o sum.json");
    assert_eq!(
        (count("sum.json"), count("sum.json.partial")),
        (count("1.json") + count("2.json"), count("3.json"))
    );
    folder.run("merge sum.json sum.json.partial -o sum.json");
    assert_eq!(count("sum.json"), 200_000);
}

#[test]
fn a_closed_pipe_ends_a_run_and_what_was_rolled_is_saved() {
    let folder = Folder::new();
    let run = folder.shell(&format!(
        "\"$DICEVM\" {ENDLESS} 1d4 --raw -o a.json | head -1"
    ));
    let results = saved(&folder, "a.json");
    assert!(results.len() == 2 && results[0].is_partial() && results[0].count() > 0);
    assert_eq!(
        run.err,
        "warning: the output is closed; the result is partial\n"
    );
    assert_eq!(
        folder
            .shell(&format!("\"$DICEVM\" {ENDLESS} --raw | head -1"))
            .err,
        ""
    );
}

#[cfg(target_os = "linux")]
#[test]
fn totals_that_cannot_be_printed_are_an_error_and_are_still_saved() {
    let folder = Folder::new();
    let run = folder.shell(&format!(
        "\"$DICEVM\" {ENDLESS} --raw -o a.json > /dev/full"
    ));
    assert!(
        run.status == 1 && run.err.contains("cannot print the totals"),
        "{}",
        run.err
    );
    assert!(saved(&folder, "a.json")[0].count() > 0);
}

#[test]
fn a_dangling_link_is_written_through() {
    let folder = Folder::new();
    let links = "mkdir in; ln -s in/next link; ln -s ../real.json in/next; ln -s loop loop; ln -s no/file lost";
    assert_eq!(
        folder
            .shell(&format!(
                "{links}; umask 022; \"$DICEVM\" sim d6 -n 10 -o link"
            ))
            .status,
        0
    );
    assert_eq!(saved(&folder, "real.json")[0].count(), 10);
    assert_eq!(
        fs::metadata(folder.path().join("real.json"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o644
    );
    for link in ["loop", "lost"] {
        assert!(
            folder
                .run(&format!("sim d6 -n 1e18 -o {link}"))
                .err
                .starts_with("error: cannot write")
        );
    }
    assert!(
        ["link", "in/next", "loop", "lost"]
            .iter()
            .all(|link| folder.path().join(link).is_symlink())
    );
}

/// The address space has room for only a few such stacks.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
#[test]
fn threads_that_cannot_start_are_an_error() {
    for threads in ["", "-j 200"] {
        let limits = "ulimit -v 2000000; export RAYON_NUM_THREADS=200 RUST_MIN_STACK=300000000";
        let run = Folder::new().shell(&format!("{limits}; \"$DICEVM\" sim d6 -n 1e8 {threads}"));
        assert!(
            run.status == 1 && run.err.starts_with("error: cannot start the threads"),
            "{}",
            run.err
        );
    }
}

#[test]
fn a_ctrl_c_that_the_parent_ignores_stays_ignored() {
    let folder = Folder::new();
    let mut running = Running::start(&folder, "trap '' INT;", "sim 3d6 -n 2e6 --raw -o a.json");
    running.read(1);
    assert!(running.stop("INT").status.success() && !saved(&folder, "a.json")[0].is_partial());
}

#[test]
fn a_stalled_reader_does_not_keep_a_terminated_run_alive() {
    let folder = Folder::new();
    let mut running = printing(&folder, "-o a.json");
    running.signal("TERM");
    assert_eq!(running.child().wait().unwrap().signal(), Some(SIGTERM));
}

#[test]
fn a_closed_standard_error_ends_the_command() {
    assert!(
        Folder::new()
            .shell("yes 2d | \"$DICEVM\" 2>&1 | head -1")
            .out
            .starts_with("error: ")
    );
}
