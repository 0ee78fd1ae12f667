//! A chat message, read as the rolls that it asks for.
//!
//! Players write more than notation: a command, repeats, several rolls, comments with no mark, words such as `adv`,
//! and rolls inside a sentence. Each roll is turned into ordinary notation, which then compiles as any other text does.
//!
//! The message is read in its plain form, and all ranges in these files are of that unless they say otherwise.

mod after_roll;
mod before_roll;
mod splitting;

use std::ops::Range;

use dicevm_vm::{ErrorKind, Fallible, Problem, Span};

use self::after_roll::Comment;
use crate::parser::{LeadingRoll, passage::too_much_code};
use crate::syntax::Syntax;
use crate::text::{LONGEST_POSSIBLE, Text, TextView};
use crate::warnings::Warnings;
use crate::{Changes, DialectSpec, Settings, SourceMap};

/// The length limit is for rolls. A sentence around them may be as long as a message on Discord.
const LONGEST_SENTENCE: usize = 2_000;

/// What a message asks for.
#[derive(Debug, Default)]
pub struct Message {
    /// Its rolls, in order. There is at least one.
    pub rolls: Vec<MessageRoll>,
    /// If the rolls stand in a sentence, the typed bytes of that.
    pub sentence: Option<Range<usize>>,
}

/// One roll of a message.
#[derive(Debug)]
pub struct MessageRoll {
    /// The roll and its comment, in the notation of the dialect.
    pub text: String,
    /// How often it is rolled.
    pub count: u64,
    /// What the host and the words around the roll ask for.
    pub changes: Changes,
    /// Its typed bytes in the message, with any `[[` and `]]`.
    pub place: Range<usize>,
    /// The typed bytes of its expression.
    expression: Range<usize>,
    /// The bytes of `text` that are the sides of the default die, which were not typed.
    added: Vec<Range<usize>>,
}

impl MessageRoll {
    /// The byte of the message where a `byte` of the roll's text was typed.
    pub fn typed_at(&self, byte: usize) -> usize {
        let added_before: usize = self
            .added
            .iter()
            .map(|added| byte.clamp(added.start, added.end) - added.start)
            .sum();
        (self.expression.start + byte - added_before).min(self.expression.end)
    }
}

/// Reads a `message`, in which dice with no sides have the `default_sides`. An error's span is in the message.
///
/// A roll that does not parse is given as it stands, so that compiling it says what is wrong.
pub fn read_message(
    message: &str,
    settings: &Settings,
    default_sides: Option<u64>,
) -> Fallible<Message> {
    let longest = settings
        .limits
        .length
        .clamp(LONGEST_SENTENCE, LONGEST_POSSIBLE);
    if message.len() > longest && message.chars().nth(longest).is_some() {
        return Err(too_long(longest));
    }
    let text = Text::folded(message, false);
    let mut reader = Reader {
        text: TextView::of(&text),
        plain: &text.plain,
        settings,
        dialect: DialectSpec::of(settings.dialect),
        default_sides,
        characters: 0,
        expanded: 0,
        message: Message::default(),
    };
    reader.whole_message()?;
    Ok(reader.message)
}

fn too_long(longest: usize) -> Problem {
    let message =
        format!("this message is longer than {longest} characters, which is the length limit");
    Problem::new(ErrorKind::Limit, message)
}

struct Reader<'a> {
    text: TextView<'a>,
    plain: &'a str,
    settings: &'a Settings<'a>,
    dialect: &'static DialectSpec,
    default_sides: Option<u64>,
    /// How much of the length limit the rolls so far have taken.
    characters: usize,
    /// The same for the expansion limit.
    expanded: usize,
    message: Message,
}

/// What the parser makes of the start of some text. Its places are in the message.
struct Parsed {
    syntax: Fallible<Box<Syntax>>,
    /// Where the last token of the expression ends.
    end: usize,
    /// Where other text starts, if any does.
    leftover: Option<usize>,
    /// The typed bytes before which the sides of the default die belong.
    missing_sides: Vec<usize>,
}

impl Reader<'_> {
    fn whole_message(&mut self) -> Fallible<()> {
        let start = before_roll::past_command(self.plain);
        let all = self.trimmed(start..self.plain.len());
        if self.is_bare_notation(all.clone()) {
            let place = self.span(all);
            self.add_plain_roll(self.text.typed(place).to_owned(), place);
            return Ok(());
        }
        if self.is_sentence(start) {
            return self.sentence(start);
        }
        self.rolls_in(start..self.plain.len(), None)
    }

    /// Reads each `[[…]]` from `start` on.
    fn sentence(&mut self, start: usize) -> Fallible<()> {
        self.message.sentence = Some(self.span(start..self.plain.len()).range());
        let mut at = start;
        while let Some(inline) = self.next_inline_roll(at)? {
            at = inline.end;
            let inside = inline.start + "[[".len()..inline.end - "]]".len();
            self.rolls_in(inside, Some(self.span(inline)))?;
        }
        Ok(())
    }

    /// Reads the rolls that `;` and line breaks part. There must be one. They are all `inline` in one place, or none is.
    fn rolls_in(&mut self, range: Range<usize>, inline: Option<Span>) -> Fallible<()> {
        let rolls_before = self.message.rolls.len();
        let mut at = range.start;
        while at < range.end {
            let line = self.trimmed(at..self.separator_after(at..range.end));
            at = if line.is_empty() || self.plain[line.clone()].starts_with('#') {
                self.separator_after(at..range.end)
            } else {
                self.roll(line, range.end, inline)?
            };
            // A separator is one byte.
            at += 1;
        }
        if self.message.rolls.len() > rolls_before {
            return Ok(());
        }
        let Some(sides) = self.default_sides else {
            let message = "there is nothing to roll; try `2d6+3`";
            return Err(Problem::new(ErrorKind::Syntax, message).at(self.span(range)));
        };
        self.add_plain_roll(format!("1d{sides}"), inline.unwrap_or(self.span(range)));
        Ok(())
    }

    /// Whether a `range` has no room for a repeat, a comment or a second roll, so that it need not be parsed twice.
    fn is_bare_notation(&self, range: Range<usize>) -> bool {
        let is_notation =
            |byte: u8| byte.is_ascii_alphanumeric() && byte != b'x' || b"+-*".contains(&byte);
        self.default_sides.is_none()
            && !range.is_empty()
            && self.plain[range].bytes().all(is_notation)
    }

    fn add_plain_roll(&mut self, text: String, place: Span) {
        self.message.rolls.push(MessageRoll {
            text,
            count: 1,
            changes: self.settings.changes,
            place: place.range(),
            expression: place.range(),
            added: Vec::new(),
        });
    }

    /// Reads the roll that starts with this `line`, and may go on as far as `limit`. Returns where its separator is.
    fn roll(&mut self, line: Range<usize>, limit: usize, inline: Option<Span>) -> Fallible<usize> {
        let mut words = Vec::new();
        let (count, start) = self.before_roll(line.clone(), &mut words)?;
        let (end, parsed) = self.extent(start..line.end, limit);
        let comment = self.after_roll(start..end, &parsed, &mut words)?;
        let expression = match &comment {
            Some(Comment { start: comment, .. }) => self.trimmed(start..*comment),
            None => start..end,
        };
        let expression = self.span(expression).range();
        let (mut text, added) = self.with_default_sides(expression.clone(), &parsed.missing_sides);
        if let Some(Comment { text: comment, .. }) = comment {
            text += &comment;
        }

        let place = self.span(line.start..end);
        self.spend(place, &parsed)?;
        self.message.rolls.push(MessageRoll {
            text,
            count,
            changes: self.changes_of(&words)?,
            place: inline.unwrap_or(place).range(),
            expression,
            added,
        });
        Ok(self.separator_after(end..limit))
    }

    /// The typed `expression` with sides wherever they are `missing`, and the bytes that those take in it.
    fn with_default_sides(
        &self,
        expression: Range<usize>,
        missing: &[usize],
    ) -> (String, Vec<Range<usize>>) {
        let typed = &self.text.text.typed;
        let mut text = String::new();
        let mut added = Vec::new();
        let mut copied = expression.start;
        for &at in missing.iter().filter(|&&at| at <= expression.end) {
            text += &typed[copied..at];
            copied = at;
            let start = text.len();
            text += &self.default_sides.unwrap_or_default().to_string();
            added.push(start..text.len());
        }
        (text + &typed[copied..expression.end], added)
    }

    /// All the rolls of a message share the limits on length and on expansion.
    fn spend(&mut self, roll: Span, parsed: &Parsed) -> Fallible<()> {
        let limits = self.settings.limits;
        self.characters += self.text.typed(roll).chars().count();
        if self.characters > limits.length {
            return Err(too_long(limits.length).at(roll));
        }
        self.expanded += match &parsed.syntax {
            Ok(syntax) => syntax.expanded,
            // It may have failed only after expanding all that it could.
            Err(problem) if problem.kind() == ErrorKind::Limit => limits.expansion,
            Err(_) => 0,
        };
        if self.expanded > limits.expansion {
            return Err(too_much_code(limits).at(roll));
        }
        Ok(())
    }

    /// Parses as much of this `range` as is one expression.
    fn parse(&self, range: Range<usize>) -> Parsed {
        let typed = self.span(range.clone());
        let mut leading = LeadingRoll {
            has_default_die: self.default_sides.is_some(),
            ..LeadingRoll::default()
        };
        let mut map = SourceMap::default();
        let mut warnings = Warnings::new(self.dialect);
        let syntax = Text::new(self.text.typed(typed), self.dialect, self.settings.limits)
            .and_then(|text| {
                crate::parse(
                    &text,
                    self.settings,
                    &mut map,
                    &mut warnings,
                    Some(&mut leading),
                )
            });
        let in_message = |byte: u32| (typed.start + byte) as usize;
        let plain_start = |span: Span| {
            self.text
                .plain_at(in_message(map.in_expression(span).start))
        };
        let mut missing_sides: Vec<_> = leading
            .dice_without_sides
            .iter()
            .map(|&letter| in_message(map.in_expression(letter).end))
            .collect();
        missing_sides.sort_unstable();
        missing_sides.dedup();
        Parsed {
            syntax,
            end: leading
                .end
                .map_or(range.end, plain_start)
                .clamp(range.start, range.end),
            leftover: leading.leftover.map(plain_start),
            missing_sides,
        }
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.text.span(range.start, range.end)
    }

    /// The typed text of a `range`, short enough for a message.
    fn quote(&self, range: Range<usize>) -> String {
        self.text.quote(self.span(range))
    }

    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        let text = self.plain[range.clone()].trim_start();
        let start = range.end - text.len();
        start..start + text.trim_end().len()
    }

    fn is_definition(&self, name: &str) -> bool {
        self.dialect.has_definitions
            && self
                .settings
                .rules
                .definitions
                .find(name, usize::MAX)
                .is_some()
    }
}
