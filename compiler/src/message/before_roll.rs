//! What may stand before a roll in a message: a command, a number of repeats, and words such as `adv`.

use std::ops::Range;

use dicevm_vm::Fallible;

use super::Reader;
use super::after_roll::ChangeWord;
use crate::comments::starts_with_dice;
use crate::lexer;
use crate::warnings::{ambiguous, invalid};

/// Each follows a `/`, a `!` or a full stop. `rr` is Avrae's command for repeats.
const COMMANDS: [&str; 3] = ["roll", "rr", "r"];

/// Where a message goes on after any chat command. A die may touch the command, as in `.rd100`.
pub(super) fn past_command(message: &str) -> usize {
    let Some(text) = message.trim_start().strip_prefix(['/', '!', '.', '。']) else {
        return 0;
    };
    let starts_word = |rest: &str| {
        let rest = rest.strip_prefix('d').unwrap_or(rest);
        rest.starts_with(|next: char| next.is_ascii_alphabetic())
    };
    let mut rests = COMMANDS
        .iter()
        .filter_map(|command| text.strip_prefix(command));
    rests
        .find(|rest| !starts_word(rest))
        .map_or(0, |rest| message.len() - rest.len())
}

impl Reader<'_> {
    /// How often the roll of this `line` is repeated, and where its expression starts. Adds to the `words` of its changes.
    pub(super) fn before_roll(
        &self,
        line: Range<usize>,
        words: &mut Vec<(ChangeWord, Range<usize>)>,
    ) -> Fallible<(u64, usize)> {
        let past_command = line.start + past_command(&self.plain[line.clone()]);
        let (count, mut start) = self.repeats(self.trimmed(past_command..line.end))?;
        loop {
            let word = lexer::word(&self.plain[start..line.end]);
            let after = self.trimmed(start + word.len()..line.end);
            match ChangeWord::named(word) {
                Some(change) if !self.is_definition(word) && after.start > start + word.len() => {
                    words.push((change, start..start + word.len()));
                    start = after.start;
                }
                _ => return Ok((count, start)),
            }
        }
    }

    /// The 6 of `6#4d6`, `6x 4d6` or `6 4d6`, and where the roll after it starts.
    fn repeats(&self, line: Range<usize>) -> Fallible<(u64, usize)> {
        let text = &self.plain[line.clone()];
        let after = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let number = line.start..line.end - after.len();
        let Some(roll) = self.repeated_roll(number.clone(), after)? else {
            return Ok((1, line.start));
        };
        // A count that is too large for the number is past any limit on dice too.
        let count = self.plain[number.clone()].parse().unwrap_or(u64::MAX);
        if count == 0 {
            return Err(invalid(
                self.span(number),
                "a roll is repeated at least once",
            ));
        }
        Ok((count, line.end - roll.len()))
    }

    /// The roll in the text `after` a `number`, if that is a count of repeats.
    fn repeated_roll<'t>(&self, number: Range<usize>, after: &'t str) -> Fallible<Option<&'t str>> {
        if number.is_empty() {
            return Ok(None);
        }
        let unspaced = after.trim_start();
        if let Some(roll) = unspaced.strip_prefix('#').map(str::trim_start) {
            return Ok(Some(roll).filter(|roll| self.starts_roll(roll)));
        }
        if let Some(roll) = unspaced.strip_prefix('x').map(str::trim_start)
            && self.starts_roll(roll)
        {
            if after.starts_with("x ") {
                return Ok(Some(roll));
            }
            let end = number.end + after.len();
            let count = self.quote(number.clone());
            let roll = self.quote(end - roll.len()..end);
            let message = format!(
                "this `x` is ambiguous: write `{count}#{roll}` to roll {count} times, or `{count}*{roll}` to multiply"
            );
            return Err(ambiguous(self.span(number.start..end), message));
        }
        // `3 d6` is three dice, except after the command for repeats.
        let is_count_of_dice = unspaced.starts_with('d')
            && !self.is_definition(lexer::word(unspaced))
            && !self.plain[..number.start].trim_end().ends_with("rr");
        let is_repeat =
            unspaced.len() < after.len() && !is_count_of_dice && self.starts_roll(unspaced);
        Ok(is_repeat.then_some(unspaced))
    }

    fn starts_roll(&self, text: &str) -> bool {
        let word = lexer::word(text);
        let is_default_die = word.trim_start_matches(|digit: char| digit.is_ascii_digit()) == "d";
        starts_with_dice(text)
            || is_default_die
            || text.starts_with(['(', '{', '@'])
            || self.is_definition(word)
            || ChangeWord::named(word).is_some()
            || !word.is_empty() && text[word.len()..].starts_with(['(', '{'])
    }
}
