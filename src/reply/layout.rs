//! The Markdown of a reply, fitted into one message.

use std::ops::Range;

use dicevm_compiler::Message;

use crate::roll::{LONGEST_MESSAGE, cut_to, length_of};
use crate::{Error, Roll, markdown_text};

/// A line with less room than this could show little but its result.
const SHORTEST_LINE: usize = 24;

pub(super) fn of_error(error: &Error) -> String {
    cut_to(
        format!("Sorry: {}", markdown_text(error.message())),
        LONGEST_MESSAGE,
    )
}

/// A line for each of the `rolls` that the `message` has `asked` for, under any sentence that they stand in.
pub(super) fn of_rolls(message: &str, asked: &Message, rolls: &[Roll]) -> String {
    // Repeats share their comment, so only the first shows it.
    let shows_comment = asked
        .rolls
        .iter()
        .flat_map(|roll| (0..roll.count).map(|repeat| repeat == 0));
    let lines: Vec<_> = rolls.iter().zip(shows_comment).collect();
    let Some(typed) = asked.sentence.clone() else {
        return with_dice(&lines, LONGEST_MESSAGE)
            .unwrap_or_else(|| results_alone(rolls, LONGEST_MESSAGE));
    };
    let sentence = with_results(message, typed.clone(), asked, rolls);
    let room = LONGEST_MESSAGE.saturating_sub(length_of(&sentence) + "\n".len());
    match with_dice(&lines, room) {
        Some(dice) => format!("{sentence}\n{dice}"),
        None if length_of(&sentence) <= LONGEST_MESSAGE => sentence,
        // The results matter more than the end of the sentence.
        None => {
            let results = results_alone(rolls, LONGEST_MESSAGE / 2);
            let room = LONGEST_MESSAGE - length_of(&results) - "\n".len();
            let start = message[typed].trim_start();
            format!("{}\n{results}", cut_to(prose(start, true), room))
        }
    }
}

/// The `lines`, each of which shows its comment or not, if there is `room` for some of their dice.
fn with_dice(lines: &[(&Roll, bool)], room: usize) -> Option<String> {
    if let [(roll, _)] = lines {
        return (room >= SHORTEST_LINE).then(|| roll.markdown_within(room));
    }
    if room / lines.len() <= SHORTEST_LINE {
        return None;
    }
    let line = |index: usize, limit| lines[index].0.markdown_line(limit, lines[index].1);
    let mut shown: Vec<_> = (0..lines.len()).map(|index| line(index, room)).collect();

    // The short lines are fitted first, and leave what they do not need to the long ones.
    let mut by_length: Vec<_> = (0..lines.len()).collect();
    by_length.sort_by_cached_key(|&index| length_of(&shown[index]));
    let mut room = room - (lines.len() - 1);
    for (fitted, &index) in by_length.iter().enumerate() {
        let share = room / (lines.len() - fitted);
        if length_of(&shown[index]) > share {
            shown[index] = line(index, share);
        }
        room -= length_of(&shown[index]);
    }
    Some(shown.join("\n"))
}

/// As many results as there is `room` for, and the number of the others.
fn results_alone(rolls: &[Roll], room: usize) -> String {
    let mut room = room - format!(", … {} more", rolls.len()).len();
    let mut results = Vec::new();
    for roll in rolls {
        let result = cut_to(roll.markdown_result(), room.max(SHORTEST_LINE) - ", ".len());
        let Some(left) = room.checked_sub(length_of(&result) + ", ".len()) else {
            results.push(format!("… {} more", rolls.len() - results.len()));
            break;
        };
        room = left;
        results.push(result);
    }
    results.join(", ")
}

/// The `sentence` of a `message`, with results in place of its rolls.
fn with_results(message: &str, sentence: Range<usize>, asked: &Message, rolls: &[Roll]) -> String {
    let mut markdown = String::new();
    let mut written = sentence.start;
    let places = asked
        .rolls
        .iter()
        .flat_map(|roll| (0..roll.count).map(|_| &roll.place));
    for (roll, place) in rolls.iter().zip(places) {
        if place.start < written {
            // It shares its brackets with the roll before it.
            markdown += ", ";
        } else {
            markdown += &prose(&message[written..place.start], written == sentence.start);
            written = place.end;
        }
        markdown += &roll.markdown_result();
    }
    markdown += &prose(&message[written..sentence.end], false);
    markdown.trim().to_owned()
}

/// A player's `text`, which `starts_line` or not, as Markdown that shows just that text.
fn prose(text: &str, starts_line: bool) -> String {
    let mut lines = Vec::new();
    for (index, line) in text.split('\n').enumerate() {
        let line = line.trim_end_matches('\r');
        if index == 0 && !starts_line {
            lines.push(markdown_text(line));
            continue;
        }
        // An indent would make code, and these signs a list or a heading.
        let mut line = markdown_text(line).trim_start().to_owned();
        let after_number = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
        if after_number.starts_with(['-', '+', '=', '.', ')']) {
            line.insert(line.len() - after_number.len(), '\\');
        }
        lines.push(line);
    }
    lines.join("\n")
}
