//! What may follow a roll in a message: words such as `adv`, and a comment with no mark before it.

use std::ops::Range;

use dicevm_vm::{Binary, Fallible};

use super::{Parsed, Reader};
use crate::comments::{has_dice, lost_notation, starts_with_amount};
use crate::syntax::{Infix, Kind, Syntax};
use crate::warnings::ambiguous;
use crate::{Changes, Keep};

/// With one of [`MODIFIER_OBJECTS`] or a number after it, each of these spells out a modifier, as in `4d6 drop lowest`.
const MODIFIER_VERBS: [&str; 6] = ["drop", "keep", "reroll", "explode", "exploding", "times"];
const MODIFIER_OBJECTS: [&str; 9] = [
    "lowest", "highest", "low", "high", "best", "worst", "ones", "on", "dice",
];

/// What a word beside a roll asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChangeWord {
    Advantage(Keep),
    Critical,
}

impl ChangeWord {
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "adv" | "advantage" => Some(Self::Advantage(Keep::Higher)),
            "dis" | "disadv" | "disadvantage" => Some(Self::Advantage(Keep::Lower)),
            "crit" | "critical" => Some(Self::Critical),
            _ => None,
        }
    }
}

/// The text after an expression.
pub(super) struct Comment {
    pub start: usize,
    /// What is to follow the expression, with the dialect's mark. It is empty if there were only words for changes.
    pub text: String,
}

impl Reader<'_> {
    /// The comment of the `roll`, unless its text is to be compiled as it stands. Adds to the `words` of its changes.
    pub(super) fn after_roll(
        &self,
        roll: Range<usize>,
        parsed: &Parsed,
        words: &mut Vec<(ChangeWord, Range<usize>)>,
    ) -> Fallible<Option<Comment>> {
        let Ok(syntax) = &parsed.syntax else {
            return Ok(None);
        };
        self.refuse_rolls_joined_by_word(roll.clone(), syntax)?;
        let Some(start) = parsed.leftover else {
            return Ok(None);
        };
        let text = &self.plain[start..roll.end];
        let is_notation =
            text.starts_with([')', '}', ']', '<', '>', '=', '^', '%', '@', '|', '{', ';']);
        if is_notation || starts_with_amount(text) && !has_dice(text) {
            return Ok(None);
        }
        let expression = self.trimmed(roll.start..start);
        if self.plain[expression.clone()].ends_with(" !") {
            let message = "this `!` is ambiguous: leave out the space before it to explode the dice, or write `#` for a comment";
            return Err(ambiguous(
                self.span(expression.end - 1..expression.end),
                message,
            ));
        }

        // Nothing after a `#` is looked into.
        let marked = text.find('#').map_or(roll.end, |offset| start + offset);
        let first = start + usize::from(text.starts_with([',', ':']));
        let prose = self.without_change_words(first..marked, words)?;
        self.refuse_notation(
            &prose,
            prose.first().is_some_and(|word| word.start == parsed.end),
        )?;

        let mut pieces: Vec<_> = prose
            .into_iter()
            .map(|word| self.text.typed(self.span(word)))
            .collect();
        let has_prose = !pieces.is_empty();
        if marked < roll.end {
            pieces.push(self.text.typed(self.span(marked..roll.end)));
        }
        let text = match self.dialect.comment_mark {
            _ if pieces.is_empty() => String::new(),
            Some(mark) if has_prose => format!(" {mark}{}", pieces.join(" ")),
            Some(_) => format!(" {}", pieces.join(" ")),
            None => return Ok(None),
        };
        Ok(Some(Comment { start, text }))
    }

    /// The words of a `comment`, but for those that ask for changes, which are added to `changes`.
    fn without_change_words(
        &self,
        comment: Range<usize>,
        changes: &mut Vec<(ChangeWord, Range<usize>)>,
    ) -> Fallible<Vec<Range<usize>>> {
        let mut prose: Vec<Range<usize>> = Vec::new();
        let mut at = comment.start;
        for word in self.plain[comment].split(|character: char| character.is_ascii_whitespace()) {
            let place = at..at + word.len();
            at = place.end + 1;
            let bare = word.trim_matches(['(', ')', ',', '.', '!', ':']);
            let Some(change) = ChangeWord::named(bare) else {
                prose.extend(Some(place).filter(|place| !place.is_empty()));
                continue;
            };
            prose.pop_if(|last| matches!(&self.plain[last.clone()], "with" | "w/"));
            // Prose has these words too, as in "no advantage" and "fishing for a crit".
            if !prose.is_empty() && !matches!(bare, "adv" | "dis") {
                let found = self.quote(place.clone());
                let message = format!(
                    "`{found}` is ambiguous in a comment: put it straight after the roll for it to count, or write `#` before the comment"
                );
                return Err(ambiguous(self.span(place), message));
            }
            changes.push((change, place));
        }
        Ok(prose)
    }

    /// Refuses the `words` of a comment, which `touches` its roll or not, if they read as more of the roll.
    fn refuse_notation(&self, words: &[Range<usize>], touches: bool) -> Fallible<()> {
        let (Some(first), Some(last)) = (words.first(), words.last()) else {
            return Ok(());
        };
        let place = first.start..last.end;
        let comment = &self.plain[place.clone()];
        let advice = if let Some(advice) = lost_notation(comment, touches) {
            advice
        } else if has_dice(comment) {
            "to roll those dice too, put `;` before them; for a comment, put `#` before it"
        } else if spells_out_modifier(comment) {
            "write the modifier as notation, as in `4d6dl1`, `2d20kh1`, `2d6r1` or `3d6!`; for a comment, put `#` before it"
        } else {
            return Ok(());
        };
        let message = format!(
            "`{}` would only be a comment: {advice}",
            self.quote(place.clone())
        );
        Err(ambiguous(self.span(place), message))
    }

    /// To a player, `1d20+5 and 2d6` is two rolls. To the notation, it asks whether neither is 0.
    fn refuse_rolls_joined_by_word(&self, roll: Range<usize>, syntax: &Syntax) -> Fallible<()> {
        let Kind::Infix {
            operator: Infix::And | Infix::Or,
            left,
            ..
        } = syntax[syntax.root()].kind
        else {
            return Ok(());
        };
        let is_amount = matches!(
            syntax[left].kind,
            Kind::Dice { .. }
                | Kind::Infix {
                    operator: Infix::Apply(Binary::Add | Binary::Subtract),
                    ..
                }
        );
        if !is_amount || self.plain[roll.clone()].contains(['<', '>', '=']) {
            return Ok(());
        }
        let message = "`and` and `or` join tests; put `;` between two rolls, or `+` to add them";
        Err(ambiguous(self.span(roll), message))
    }

    /// The host's changes, with those that these `words` ask for.
    pub(super) fn changes_of(&self, words: &[(ChangeWord, Range<usize>)]) -> Fallible<Changes> {
        let mut changes = self.settings.changes;
        let mut advantage = None;
        for (word, place) in words {
            match *word {
                ChangeWord::Critical => changes.is_critical = true,
                ChangeWord::Advantage(keep) if advantage.is_none_or(|earlier| earlier == keep) => {
                    advantage = Some(keep);
                }
                ChangeWord::Advantage(_) => {
                    let message =
                        "advantage and disadvantage cancel; write one of them, or neither";
                    return Err(ambiguous(self.span(place.clone()), message));
                }
            }
        }
        Ok(changes.with_written(advantage))
    }
}

fn spells_out_modifier(comment: &str) -> bool {
    let mut words = comment
        .split_whitespace()
        .filter(|&word| word != "the" && word != "and");
    words
        .next()
        .is_some_and(|verb| MODIFIER_VERBS.contains(&verb))
        && words.next().is_none_or(|object| {
            MODIFIER_OBJECTS.contains(&object)
                || object.starts_with(|first: char| first.is_ascii_digit())
        })
}
