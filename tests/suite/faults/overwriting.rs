//! Files that a command must not write over, and result files that have lost or changed something.

use dicevm::{Merger, Outcome, Simulation, SimulationResult};

use crate::command::sim::Folder;

#[test]
fn an_input_is_never_an_output_even_by_force() {
    let folder = Folder::new();
    folder.write("r.dice", "def hit = 1d20");
    folder.write("in.txt", "1d6");
    for arguments in [
        "sim --rules r.dice hit -o r.dice",
        "sim --rules r.dice hit -o ./r.dice --force",
        "sim -f in.txt -o in.txt --force",
        "sim 1d6 -o same.svg --plot same.svg",
    ] {
        let run = folder.run(&format!("{arguments} -n 1e18"));
        assert!(
            run.status != 0 && run.out.is_empty(),
            "{arguments}: {}",
            run.err
        );
    }
    assert_eq!(
        (folder.read("r.dice"), folder.read("in.txt")),
        ("def hit = 1d20".into(), "1d6".into())
    );
    assert_eq!(folder.names().len(), 2);
}

#[test]
fn only_the_same_run_replaces_a_file_without_force() {
    let folder = Folder::new();
    let first = "sim 1d4 -n 200000 -s 1 --shard 1/2 -o run.json";
    folder.run(first);
    folder.write("notes.txt", "mine");
    let saved = folder.read("run.json");
    for other in [
        "sim 1d4 -n 10 -o run.json",
        &first.replace("1/2", "2/2"),
        "sim 1d4 -n 1e18 -o notes.txt",
    ] {
        let run = folder.run(other);
        assert!(
            run.status == 1 && run.out.is_empty() && run.err.contains("--force"),
            "{other}: {}",
            run.err
        );
    }
    assert_eq!(
        (folder.read("run.json"), folder.read("notes.txt")),
        (saved, "mine".into())
    );
    assert_eq!(folder.run(first).status, 0);
    assert_eq!(folder.run("sim 1d6 -n 10 -o run.json --force").status, 0);
    assert!(folder.read("run.json").contains("1d6"));
}

#[test]
fn a_file_that_was_cut_at_a_lines_end_or_renamed_is_refused() {
    let folder = Folder::new();
    folder.run("sim '1d4+@n' -p n=1..3 -n 10 -o sweep.json");
    folder.write(
        "cut.json",
        folder.read("sweep.json").lines().next().unwrap(),
    );
    assert!(
        folder
            .run("merge cut.json")
            .err
            .contains("result 2 of 3 is missing")
    );

    folder.run("sim 2d6 -n 200000 -s 1 --shard 1/2 -o part.json");
    folder.run("merge part.json --allow-partial -o partial.json");
    let renamed = folder.read("partial.json").replace("2d6", "1d100");
    folder.write("renamed.json", &renamed);
    assert!(
        folder
            .run("sim --resume renamed.json")
            .err
            .contains("checksum")
    );
    // An older format has no checksum, so some of its rolls are made again.
    folder.write(
        "older.json",
        &renamed.replace("\"format\":3", "\"format\":1"),
    );
    assert!(
        folder
            .run("sim --resume older.json")
            .err
            .contains("not those that `1d100` gives")
    );
}

#[test]
fn a_sweep_saves_its_rules_once() {
    let folder = Folder::new();
    folder.write(
        "r.dice",
        &format!("def hit = 1d4 + @n\n# {}", "words ".repeat(30_000)),
    );
    let run = folder.run("sim --rules r.dice hit -p n=1..2000 -n 10 -s 1 -o sweep.json");
    assert_eq!(run.status, 0, "{}", run.err);
    assert!(folder.read("sweep.json").len() < 2 << 20);
    assert_eq!(folder.run("merge sweep.json").out, run.out);
}

#[test]
fn files_of_format_3_still_open_whole() {
    let results = SimulationResult::from_json_lines(include_str!("../../formats/3.jsonl")).unwrap();
    let [words, records] = &results[..] else {
        panic!("the file has two results")
    };
    assert!(records.rules().eq([(
        "hit.dice",
        "def hit = if 1d20 >= 11 then \"hit\" else \"miss\"\n"
    )]));
    assert_eq!(records.field("n").unwrap(), [(Outcome::Number(2), 100)]);
    assert_eq!(
        words
            .outcomes()
            .unwrap()
            .map(|(_, rolls)| rolls)
            .sum::<u64>(),
        100
    );
}

#[test]
fn a_result_whose_text_is_now_refused_still_opens_and_merges() {
    let lines: Vec<_> = include_str!("../../formats/refused-text.jsonl")
        .lines()
        .collect();
    let mut merger = Merger::new();
    for line in &lines[..2] {
        merger
            .add("shard", SimulationResult::from_json(line).unwrap())
            .unwrap();
    }
    let whole = merger.finish().unwrap();
    assert!(dicevm::compile(whole.source()).is_err());
    assert_eq!(whole.histogram(), [(0, 100_000)]);
    assert!(
        Simulation::resume(whole)
            .unwrap_err()
            .message()
            .contains("can still be reported and merged")
    );

    let folder = Folder::new();
    for (index, line) in lines.iter().enumerate() {
        folder.write(&format!("{index}.json"), line);
    }
    for (arguments, rolls) in [
        ("merge 0.json 1.json", "100,000 rolls"),
        ("merge 2.json", "100 rolls"),
    ] {
        assert!(folder.run(arguments).out.contains(rolls), "{arguments}");
    }
    assert!(folder.run("sim --resume 2.json").out.contains("100 rolls"));
}
