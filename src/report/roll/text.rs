//! A roll for people, as the dialect's own tool would print it.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::{RollReport, Styles};
use crate::report::chance::ChanceInterval;
use crate::report::figures::{bound, grouped, with_margin};
use crate::report::voice::{ResultLine, Voice};
use crate::shape::ResultShape;
use crate::{Average, Bounds, Die, Outcome, Piece, Roll, printable};

/// A trace of more dice than this is shortened.
pub const MAX_DICE_SHOWN: usize = 1_000;
/// How many dice a shortened trace shows.
const FEW_DICE: usize = 100;
/// Rounds of `repeat` make a trace long without dice. No trace of one round comes near this.
const LONGEST_TRACE: usize = 100_000;

pub fn write(report: &RollReport, out: &mut impl Write) -> io::Result<()> {
    let RollReport {
        roll,
        has_tree,
        styles,
        ..
    } = *report;
    let program = roll.program();
    let total = roll.total();
    let voice = Voice::of(program.dialect());
    match voice.line {
        ResultLine::Trace => {
            let result = match report.outcome() {
                Some(outcome) => shortened(&outcome),
                None if let Some(fraction) = roll.fraction_text() => fraction,
                None => styles.map_or_else(|| total.to_string(), |styles| (styles.total)(total)),
            };
            write!(out, "{program}: {} = {result}", trace(roll, styles))?;
        }
        ResultLine::Values => {
            let result = roll
                .values()
                .map_or_else(|| total.to_string(), |values| format!("{values:?}"));
            write!(out, "{}{result}", if has_tree { "Result: " } else { "" })?;
        }
        ResultLine::Arrow => write!(out, ">>> {program} => {total}")?,
    }
    writeln!(out, "{}", remarks(report))?;
    if has_tree {
        writeln!(out, "Breakdown:")?;
        super::tree::write(roll, voice, out)?;
    }
    Ok(())
}

/// The bounds and the mean, such as ` (3-18, 10.5 ave.)`, or nothing.
pub fn remarks(report: &RollReport) -> String {
    let program = report.roll.program();
    let voice = Voice::of(program.dialect());
    let mut remarks = Vec::new();
    remarks.extend(report.bounds.map(|bounds| range(bounds, voice)));
    remarks.extend(report.average.map(|average| mean(average, voice)));
    if remarks.is_empty() {
        return String::new();
    }
    let field = ResultShape::of(program)
        .first_field()
        .map(|name| format!("{}: ", printable(name)));
    format!(" ({}{})", field.unwrap_or_default(), remarks.join(", "))
}

/// An outcome as it displays, but with only the start of a very long list.
pub fn shortened(outcome: &Outcome) -> String {
    match outcome {
        Outcome::List(values) if values.len() > MAX_DICE_SHOWN => {
            let few = format!("{:?}", &values[..FEW_DICE]);
            format!(
                "{}, … and {} more]",
                few.trim_end_matches(']'),
                grouped((values.len() - FEW_DICE) as u64)
            )
        }
        Outcome::Words(words) if words.len() > MAX_DICE_SHOWN => {
            let few = Outcome::Words(words[..FEW_DICE].to_vec()).to_string();
            format!(
                "{}, … and {} more]",
                few.trim_end_matches(']'),
                grouped((words.len() - FEW_DICE) as u64)
            )
        }
        Outcome::Record(fields) => {
            let fields: Vec<_> = fields
                .iter()
                .map(|(name, value)| format!("{name}: {}", shortened(value)))
                .collect();
            format!("({})", fields.join(", "))
        }
        Outcome::Number(_)
        | Outcome::Fraction(_)
        | Outcome::Word(_)
        | Outcome::List(_)
        | Outcome::Words(_) => outcome.to_string(),
    }
}

/// Such as `3-18` or `-1 to 1`.
fn range(bounds: Bounds, voice: &Voice) -> String {
    let has_minus = bounds.min.is_none_or(|min| min < 0);
    let between = if has_minus && !voice.always_hyphenates_range {
        " to "
    } else {
        "-"
    };
    let within = if bounds.exact { "" } else { "within " };
    format!(
        "{within}{}{between}{}",
        bound(bounds.lowest, "-∞"),
        bound(bounds.highest, "∞")
    )
}

/// Such as `10.5 ave.`.
fn mean(average: Average, voice: &Voice) -> String {
    let value = match voice.average_decimals {
        Some(decimals) => format!("{:.decimals$}", average.value),
        None => with_margin(
            average.value,
            average
                .interval
                .map(|(low, high)| ChanceInterval { low, high }),
        ),
    };
    format!(
        "{}{value} ave.",
        if average.exact { "" } else { "estimated " }
    )
}

fn trace(roll: &Roll, styles: Option<Styles>) -> String {
    let mut trace = Trace {
        text: String::new(),
        styles,
        dice_seen: 0,
        end_of_few: None,
    };
    roll.for_each_piece(|piece| trace.add(piece));
    trace.finish()
}

/// The text of a trace, which stops growing once it is sure to be shortened.
struct Trace {
    text: String,
    styles: Option<Styles>,
    dice_seen: usize,
    /// Where the text stood after the few dice that a shortened trace shows.
    end_of_few: Option<usize>,
}

impl Trace {
    fn add(&mut self, piece: Piece) {
        let has_room = self.text.len() <= LONGEST_TRACE;
        if let Piece::Dice(dice) = piece {
            if has_room {
                self.add_dice(dice);
            }
            self.dice_seen += dice.len();
        } else if has_room {
            let _ = write!(self.text, "{piece}");
        }
    }

    fn add_dice(&mut self, dice: &[Die]) {
        let room = (MAX_DICE_SHOWN + 1).saturating_sub(self.dice_seen);
        self.text += "[";
        for (index, die) in dice.iter().take(room).enumerate() {
            if index > 0 {
                self.text += ", ";
            }
            if self.dice_seen + index == FEW_DICE {
                self.end_of_few = Some(self.text.len());
            }
            let _ = match self.styles {
                Some(styles) => self.text.write_str(&(styles.die)(die)),
                None => write!(self.text, "{die}"),
            };
        }
        self.text += "]";
    }

    fn finish(self) -> String {
        let text = self.text;
        if let Some(end) = self.end_of_few
            && self.dice_seen > MAX_DICE_SHOWN
        {
            format!(
                "{}… and {} more dice]",
                &text[..end],
                grouped((self.dice_seen - FEW_DICE) as u64)
            )
        } else if text.len() > LONGEST_TRACE {
            let opening = &text[..text.floor_char_boundary(MAX_DICE_SHOWN)];
            format!("{}…", &opening[..opening.rfind(", ").unwrap_or(0)])
        } else {
            text
        }
    }
}
