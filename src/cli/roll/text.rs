//! A roll for people, as the dialect's own tool would print it.

use std::fmt::Write as _;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use dicevm::{Dialect, Die, Flag, Piece, Roll};

use super::Facts;
use crate::console::Console;
use crate::numbers::{bound, decimal, grouped};

/// A trace of more dice than this is shortened.
pub const MOST_DICE_SHOWN: usize = 1_000;
/// How many dice a shortened trace shows.
const FEW_DICE: usize = 100;
/// Rounds of `repeat` make a trace long without dice. No trace of one round comes near this.
const LONGEST_TRACE: usize = 100_000;

pub fn write(roll: &Roll, facts: Facts, verbose: bool, console: &mut Console) -> io::Result<()> {
    let (program, total) = (roll.program(), roll.total());
    let line = match program.dialect() {
        Dialect::Pydice => {
            let result = roll.values().map_or_else(|| total.to_string(), |values| format!("{values:?}"));
            if verbose { format!("Result: {result}") } else { result }
        }
        Dialect::Dicexp => format!(">>> {program} => {total}"),
        _ => {
            let bold = if console.has_colour { Style::new().bold() } else { Style::new() };
            format!("{program}: {} = {bold}{total}{bold:#}", trace(roll, console.has_colour))
        }
    };
    writeln!(console.out, "{line}{}", remarks(facts, program.dialect()))?;
    if verbose {
        writeln!(console.out, "Breakdown:")?;
        super::tree::write(roll, &mut console.out)?;
    }
    Ok(())
}

/// Such as ` (3-18, 10.5 ave.)`.
fn remarks(facts: Facts, dialect: Dialect) -> String {
    let range = facts.bounds.map(|bounds| {
        format!("{}{}-{}", if bounds.exact { "" } else { "within " }, bound(bounds.min, "-∞"), bound(bounds.max, "∞"))
    });
    let average = facts.average.map(|average| {
        let value = if dialect == Dialect::Dicexp { format!("{:.1}", average.value) } else { decimal(average.value) };
        format!("{}{value} ave.", if average.exact { "" } else { "estimated " })
    });
    let remarks: Vec<_> = range.into_iter().chain(average).collect();
    if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) }
}

fn trace(roll: &Roll, has_colour: bool) -> String {
    let (mut text, mut dice_seen) = (String::new(), 0);
    // Where the text stood at the end of the few dice that a shortened trace shows.
    let mut short = None;
    roll.for_each_piece(|piece| {
        let is_full = text.len() > LONGEST_TRACE;
        let Piece::Dice(dice) = piece else {
            if !is_full {
                text += &piece.to_string();
            }
            return;
        };
        let shown =
            if is_full { &[] } else { &dice[..dice.len().min((MOST_DICE_SHOWN + 1).saturating_sub(dice_seen))] };
        text += if is_full { "" } else { "[" };
        for (index, die) in shown.iter().enumerate() {
            text += if index == 0 { "" } else { ", " };
            if dice_seen + index == FEW_DICE {
                short = Some(text.len());
            }
            let style = if has_colour { style_of(die) } else { Style::new() };
            let _ = write!(text, "{style}{die}{style:#}");
        }
        text += if is_full { "" } else { "]" };
        dice_seen += dice.len();
    });
    match short {
        Some(end) if dice_seen > MOST_DICE_SHOWN => {
            format!("{}… and {} more dice]", &text[..end], grouped((dice_seen - FEW_DICE) as u64))
        }
        _ if text.len() > LONGEST_TRACE => {
            format!("{}…", &text[..text[..text.floor_char_boundary(MOST_DICE_SHOWN)].rfind(", ").unwrap_or(0)])
        }
        _ => text,
    }
}

fn style_of(die: &Die) -> Style {
    let has_any = |flags: &[Flag]| flags.iter().any(|&flag| die.has(flag));
    if !die.is_kept() {
        Style::new().dimmed().strikethrough()
    } else if has_any(&[Flag::CriticalSuccess, Flag::Success]) {
        AnsiColor::Green.on_default().effects(if die.has(Flag::CriticalSuccess) {
            anstyle::Effects::BOLD
        } else {
            anstyle::Effects::new()
        })
    } else if has_any(&[Flag::CriticalFailure, Flag::Failure]) {
        AnsiColor::Red.on_default().effects(if die.has(Flag::CriticalFailure) {
            anstyle::Effects::BOLD
        } else {
            anstyle::Effects::new()
        })
    } else if has_any(&[Flag::Exploded, Flag::Compounded]) {
        AnsiColor::Yellow.on_default()
    } else {
        Style::new()
    }
}
