//! What charts show. The snapshots in `tests/charts` are SVG files, so look at any that changes.

mod gallery;
mod svg;

use std::collections::BTreeSet;

use dicevm::report::View;

use self::gallery::{awkward, builds, kinds, request};
use self::svg::Svg;

/// The colours of the first series and the second, and that behind an asked chance.
const BLUE: &str = "#0072B2";
const RED: &str = "#D55E00";
const HIGHLIGHT: &str = "#FFF3CD";

#[test]
fn each_kind_is_drawn_as_in_its_snapshot() {
    for (kind, report) in kinds() {
        assert!(
            report.notices().is_empty(),
            "{kind}: {:?}",
            report.notices()
        );
        insta::with_settings!({ snapshot_path => "../charts", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_binary_snapshot!(&format!("{kind}.svg"), Svg::of(&report).0.into_bytes());
        });
    }
}

#[test]
fn labels_never_touch_or_leave_the_page() {
    for (name, report) in kinds().into_iter().chain(awkward()) {
        let svg = Svg::of(&report);
        assert!(svg.labels().len() > 4 && !svg.0.contains("NaN"), "{name}");
        assert_eq!(svg.collisions(), [""; 0], "{name}");
    }
}

#[test]
fn labels_that_do_touch_are_found() {
    let Svg(text) = Svg::exact(request(["2d6"]));
    let with = |label: &str| Svg(text.replacen("\n7\n", &format!("\n{label}\n"), 1)).collisions();
    assert_eq!(with("seven"), [""; 0]);
    assert_eq!(
        with(&"7".repeat(18)),
        [
            "`777777777777777777` touches `6`",
            "`8` touches `777777777777777777`"
        ]
    );
    assert!(
        with(&"7".repeat(120))
            .iter()
            .any(|found| found.ends_with("leaves the page"))
    );
}

#[test]
fn an_impossible_total_has_no_column_and_a_level_step() {
    let svg = Svg::exact(request(["if 1d20 >= 11 then 2d6+15 else 0"]));
    let [zero, twenty] = ["0", "20"].map(|total| svg.all(total)[0].x);
    let x = |total: i32| zero + (twenty - zero) * f64::from(total) / 20.0;
    let columns = svg.boxes(BLUE);
    let with_column = (0..=27).filter(|&total| columns.iter().any(|column| column.spans(x(total))));
    assert_eq!(
        with_column.collect::<Vec<_>>(),
        [0].into_iter().chain(17..=27).collect::<Vec<_>>()
    );

    let [steps] = &svg.lines(BLUE)[..] else {
        panic!("only the second panel has a line")
    };
    assert!(
        steps
            .array_windows()
            .all(|[from, to]| from.0 == to.0 || from.1 == to.1),
        "{steps:?}"
    );
    let height = |total| steps.iter().find(|corner| corner.0 >= x(total)).unwrap().1;
    let [none, all] = ["0%", "100%"].map(|tick| svg.all(tick).pop().unwrap().y);
    assert_eq!(
        [0, 1, 3, 17].map(height),
        [
            all,
            none.midpoint(all),
            none.midpoint(all),
            none.midpoint(all)
        ]
    );
}

#[test]
fn an_outline_breaks_at_each_impossible_total() {
    let svg = Svg::exact(request(["d{1, 2, 3, 50, 51, 99}", "1d100"]).view(View::Exactly));
    // The first line of each colour is in the legend.
    assert_eq!(
        [BLUE, RED].map(|colour| svg.lines(colour).len() - 1),
        [3, 1]
    );
}

#[test]
fn the_line_of_a_sweep_breaks_at_a_failure() {
    let lines = Svg::exact(request(["6/@n"]).sweep("n", -2..=3)).lines(BLUE);
    assert_eq!(lines.iter().map(Vec::len).collect::<Vec<_>>(), [2, 3]);
}

#[test]
fn builds_over_a_sweep_have_one_line_and_one_legend_entry_each() {
    let svg = Svg::exact(builds());
    for (name, colour) in [("Greatsword", BLUE), ("Power attack", RED)] {
        assert_eq!(svg.all(name).len(), 1);
        assert_eq!(
            svg.lines(colour).iter().map(Vec::len).collect::<Vec<_>>(),
            [2, 13]
        );
    }
}

#[test]
fn a_legend_tells_apart_series_that_are_much_alike() {
    let long = |sides: usize| format!("{}1d{sides}{}", "1 + ".repeat(40), " + 1".repeat(40));
    let names = ["a: 1d4", "a: 1d6", "a (1): 1d8"]
        .map(String::from)
        .to_vec();
    for texts in [
        (2..28).map(long).collect(),
        vec!["1d6".to_owned(); 3],
        names,
        vec![long(2), long(3), "1d6".into()],
    ] {
        let labels = Svg::exact(request(&texts).view(View::AtLeast)).labels();
        // Titles start at the margin, and the texts of a legend after their samples.
        let entries: Vec<_> = labels
            .iter()
            .filter(|label| label.anchor == "start" && label.x > labels[0].x)
            .collect();
        let distinct: BTreeSet<_> = entries.iter().map(|label| &label.text).collect();
        assert_eq!(
            [entries.len(), distinct.len()],
            [texts.len(); 2],
            "{distinct:?}"
        );
    }
}

#[test]
fn the_asked_totals_are_marked_with_their_chance() {
    let d8 = || request(["1d8"]).view(View::Exactly);
    for (request, flag, totals) in [
        (d8().at_least(6), "at least 6: 37.50%", 6..=8),
        (d8().at_most(2), "at most 2: 25.00%", 1..=2),
        (d8().exactly(4), "exactly 4: 12.50%", 4..=4),
        (
            d8().name_totals(3..=6, "hit").word(View::Exactly, "hit"),
            "exactly hit: 50.00%",
            3..=6,
        ),
    ] {
        let svg = Svg::exact(request);
        let [band] = svg.boxes(HIGHLIGHT)[..] else {
            panic!("{flag} should have one band")
        };
        let marked = (1..=8).filter(|total: &i32| band.spans(svg.all(&total.to_string())[0].x));
        assert!(marked.eq(totals) && svg.all(flag).len() == 1, "{flag}");
    }
}

#[test]
fn a_heat_map_has_each_figure_in_its_row_and_column() {
    let grid = request(["10*@a + @b"])
        .sweep("a", [71, 72])
        .sweep("b", [3, 4]);
    let record = request(["(a: d{71, 71, 71, 72}, b: d{3, 4, 4, 4, 4})"]);
    for (request, figure) in [(grid, "714.00"), (record, "60.0%")] {
        let svg = Svg::exact(request);
        let [cell, row, column] = [figure, "71", "4"].map(|text| svg.all(text).pop().unwrap());
        assert!(
            (cell.x - column.x).abs() <= 1.0 && (cell.y - row.y).abs() <= 1.0,
            "{cell:?}"
        );
    }
}

#[test]
fn no_word_is_left_off_a_heat_map() {
    let words: Vec<_> = (0..20).map(|at| format!("\"a long word {at}\"")).collect();
    let svg = Svg::exact(request([format!(
        "(a: d{{\"x\", \"y\"}}, b: d{{{}}})",
        words.join(", ")
    )]));
    // Once beside its bar, and once under its column.
    assert!(
        words
            .iter()
            .all(|word| svg.all(word.trim_matches('"')).len() == 2)
    );
}

#[test]
fn the_labels_of_an_axis_differ() {
    for request in [
        request(["(@a)d6"]).sweep("a", 10..=12).at_least(72),
        request(["(@a)d6"]).sweep("a", 100..=102).at_least(600),
        request(["@a*2**60"]).sweep("a", -2..=2),
        request(["1d6+0*@a"]).sweep("a", 1 << 62..=(1 << 62) + 5),
    ] {
        let labels = Svg::exact(request).labels();
        for anchor in ["end", "middle"] {
            let ticks = labels
                .iter()
                .filter(|label| label.anchor == anchor)
                .map(|label| &label.text);
            let ticks: Vec<_> = ticks
                .filter(|text| text.contains(|sign: char| sign.is_ascii_digit()))
                .collect();
            assert!(
                ticks.len() > 1 && ticks.iter().collect::<BTreeSet<_>>().len() == ticks.len(),
                "{ticks:?}"
            );
        }
    }
}

#[test]
fn text_from_users_stays_text() {
    let text = "</text><b a='1'>&amp;]]>\u{1b}\u{202e}\u{ffff}";
    let words = format!("d{{\"{text}\", \"x\"}}");
    for request in [
        request([format!("{text}: 1d6")]),
        request([format!("{text}: 1d@n"), "1d8".to_owned()]).sweep("n", 2..=3),
        request(["1d6"])
            .name_total(1, text)
            .word(View::Exactly, text),
        request([format!("(a: {words}, b: {words})")]),
    ] {
        let svg = Svg::exact(request);
        assert!(
            svg.labels()
                .iter()
                .any(|label| label.text.contains("</text><b a='1'>&amp;]]>␛"))
        );
        assert!(
            !svg.0.contains("<b ")
                && !svg.0.contains("]]>")
                && !svg.0.contains(['\u{1b}', '\u{202e}', '\u{ffff}'])
        );
        assert_eq!(
            svg.0.matches("<text").count(),
            svg.0.matches("</text>").count()
        );
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_charts_in_the_manual_are_what_their_commands_draw() {
    let commands = include_str!("../../docs/charts.md")
        .lines()
        .filter_map(|line| line.strip_prefix("dicevm "));
    let commands: Vec<_> = commands
        .map(|command| command.split_once(" --plot docs/").unwrap())
        .collect();
    assert!(!commands.is_empty());
    for (arguments, file) in commands {
        let folder = tempfile::tempdir().unwrap();
        crate::command::command(arguments)
            .arg("--plot")
            .arg(folder.path().join(file))
            .assert()
            .success();
        let [drawn, kept] = [folder.path(), "docs".as_ref()]
            .map(|folder| std::fs::read(folder.join(file)).unwrap());
        assert!(drawn == kept, "docs/{file} needs to be drawn again");
    }
}
