//! A roll as Markdown for a chat: each term as it was written, and then its dice.

use std::fmt::Write;

use dicevm_compiler::syntax::Kind;
use dicevm_vm::{Drawn, Selection, Span, Step};

use super::results::{NodeResults, RolledTerm};
use super::text::{self, Sink};
use crate::{Die, Flag, Roll, printable};

/// The longest message that Discord takes.
pub(crate) const LONGEST_MESSAGE: usize = 2_000;

impl Roll {
    /// The roll as one line of Markdown for Discord. A 1 or a top face is bold, as is a success, and a face that was
    /// dropped or replaced is struck out. Labels and comments stay text, and mention nobody.
    /// A long roll is [shortened](Self::markdown_within) to the 2,000 characters that a message may have.
    ///
    /// ```
    /// let roll = dicevm::Roller::new().trace_faces(&dicevm::compile("4d6kh3+2")?, &[1, 5, 3, 6])?;
    /// assert_eq!(roll.markdown(), "4d6kh3 (~~**1**~~, 5, 3, **6**) + 2 = `16`");
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn markdown(&self) -> String {
        self.markdown_within(LONGEST_MESSAGE)
    }

    /// The same, in at most `limit` UTF-16 units, and so in as many characters. To fit, it shortens the comment and each
    /// term's dice, and then leaves out all but the result. If even that is too long, the end of it gives way to `…`.
    /// It is never empty, so a limit of 0 counts as 1.
    ///
    /// ```
    /// let roll = dicevm::Roller::new().trace_faces(&dicevm::compile("100d6")?, &[3; 100])?;
    /// assert_eq!(roll.markdown_within(40), "100d6 (3, 3, 3, … 97 more) = `300`");
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn markdown_within(&self, limit: usize) -> String {
        let (results, history) = self.results_with_history();
        let (bare_result, result) = if self.program.has_plain_total() {
            let total = self
                .fraction_text()
                .unwrap_or_else(|| self.total.to_string());
            (total.clone(), format!("`{total}`"))
        } else {
            let outcome = markdown_text(&self.outcome().to_string());
            (outcome.clone(), outcome)
        };
        let comment = self.program.comment().filter(|comment| !comment.is_empty());
        let line = |most_faces, most_comment| {
            let mut writer = Markdown {
                results: &results,
                history,
                most_faces,
                struck: 0,
                out: String::new(),
            };
            text::write(&results, &mut writer);
            let comment = comment
                .as_ref()
                .map(|comment| format!(" — {}", markdown_text(&start_of(comment, most_comment))));
            format!("{} = {result}{}", writer.out, comment.unwrap_or_default())
        };
        // A face takes three characters at the least.
        let fewer_faces =
            std::iter::successors(Some(limit / 3), |&faces| (faces > 0).then_some(faces / 2));
        let lines =
            std::iter::once((limit, limit)).chain(fewer_faces.map(|faces| (faces, limit / 8)));
        lines
            .map(|(most_faces, most_comment)| line(most_faces, most_comment))
            .chain([format!("… = {result}"), result.clone(), bare_result.clone()])
            .find(|line| line.encode_utf16().count() <= limit)
            .unwrap_or_else(|| cut_short(&bare_result, limit))
    }
}

/// The start of a result's `markdown` and then `…`, in `limit` UTF-16 units. The cut parts neither a number, which
/// would then read as another, nor a backslash from the character that it escapes.
fn cut_short(markdown: &str, limit: usize) -> String {
    let mut end = 0;
    let mut units = 0;
    let mut is_escaped = false;
    for (at, character) in markdown.char_indices() {
        units += character.len_utf16();
        if units >= limit {
            break;
        }
        is_escaped = character == '\\' && !is_escaped;
        let is_in_number = character.is_ascii_digit() || "-.,".contains(character);
        if !is_escaped && !is_in_number {
            end = at + character.len_utf8();
        }
    }
    format!("{}…", &markdown[..end])
}

fn start_of(text: &str, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// `text` as Markdown that shows just that text, so long as it does not start a line: no style, link, emoji or mention.
///
/// ```
/// assert_eq!(dicevm::markdown_text("*hi* <@1>"), "\\*hi\\* \\<@\u{200b}1\\>");
/// ```
pub fn markdown_text(text: &str) -> String {
    let text = printable(text);
    let mut out = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let touches_next = characters.peek().is_some_and(|&next| next != ' ');
        if "\\*_~`|<>[]#&".contains(character) || ":/".contains(character) && touches_next {
            out.push('\\');
        }
        out.push(character);
        // No escape stops a mention, but a space of no width does.
        if character == '@' {
            out.push('\u{200b}');
        }
    }
    out
}

struct Markdown<'a> {
    results: &'a NodeResults,
    history: &'a [Drawn],
    /// In each term.
    most_faces: usize,
    /// How many dropped members of groups are open. A strike inside another would end it.
    struck: usize,
    out: String,
}

impl Markdown<'_> {
    /// A term as it was written, but for what advantage or a critical hit made of it.
    fn notation(&self, term: &RolledTerm) -> String {
        let program = &self.results.program;
        let node = self.results[term.source].node;
        let syntax = program.syntax();
        let whole = program.syntax()[term.node].span;
        let text = |start, end| program.text(Span { start, end });
        let Kind::Dice {
            count: Some(count),
            bare,
            modifiers,
            ..
        } = syntax[node].kind
        else {
            return if matches!(syntax[node].kind, Kind::Call(..)) {
                ""
            } else {
                program.text(whole)
            }
            .to_owned();
        };
        let written = syntax[count].span;
        let count = match syntax[count].kind {
            Kind::Number(number) => number.to_string(),
            Kind::Infix { written: times, .. } if times.start == times.end => {
                format!("2×{}", program.text(written))
            }
            _ => program.text(written).to_owned(),
        };
        let mut added = syntax[modifiers]
            .iter()
            .filter(|modifier| modifier.written == bare);
        let keep = added.find_map(|modifier| match modifier.step {
            Step::Select(Selection::Ranks { keep_high, .. }) => {
                Some(if keep_high.is_some() { "kh1" } else { "kl1" })
            }
            _ => None,
        });
        let before = text(whole.start, written.start);
        let sides = text(written.end, bare.end);
        let after = text(bare.end, whole.end);
        [before, &count, sides, keep.unwrap_or_default(), after].concat()
    }

    fn face(&mut self, shown: &str, style: &str, is_struck: bool) {
        let strike = if is_struck && self.struck == 0 {
            "~~"
        } else {
            ""
        };
        self.out.extend([strike, style, shown, style, strike]);
    }

    fn die(&mut self, die: Die) {
        let mut shown = die.natural().to_string();
        if die.has(Flag::Exploded) || die.has(Flag::Compounded) {
            shown += "!";
        }
        if die.value() != die.natural() {
            let _ = write!(shown, " -> {}", die.value());
        }
        let is_marked = die.has(Flag::CriticalSuccess) || die.has(Flag::CriticalFailure);
        let style = match die.drawn {
            _ if is_marked || die.has(Flag::Success) => "**",
            _ if die.has(Flag::Failure) => "*",
            Some(drawn) if !die.is_scored() => emphasis(Drawn {
                face: die.value(),
                ..drawn
            }),
            _ => "",
        };
        self.face(&shown, style, !die.is_kept());
    }
}

fn emphasis(drawn: Drawn) -> &'static str {
    if drawn.face == 1 || drawn.face == drawn.top {
        "**"
    } else {
        ""
    }
}

impl Sink for Markdown<'_> {
    fn text(&mut self, text: &str) {
        self.out += &markdown_text(text);
    }

    fn label(&mut self, label: &str) {
        self.out.extend([" [", &markdown_text(label), "]"]);
    }

    fn word(&mut self, word: &str) {
        self.out.extend(["\"", &markdown_text(word), "\""]);
    }

    /// The spaces also keep a label and a parenthesis from making a link.
    fn operator(&mut self, symbol: &str) {
        self.out.extend([
            " ",
            &markdown_text(if symbol.is_empty() { "×" } else { symbol }),
            " ",
        ]);
    }

    fn dice(&mut self, dice: &[dicevm_vm::Die], term: &RolledTerm) {
        let notation = self.notation(term);
        self.out += &markdown_text(&notation);
        self.out += if notation.is_empty() { "(" } else { " (" };
        let mut room = self.most_faces;
        for (index, die) in dice.iter().enumerate() {
            let die = Die::with_history(die, self.history);
            let replaced = die.replaced(self.history);
            self.out += if index > 0 { ", " } else { "" };
            let Some(left) = room.checked_sub(replaced.len() + 1) else {
                self.out += &if index > 0 {
                    format!("… {} more", dice.len() - index)
                } else {
                    "…".to_owned()
                };
                break;
            };
            room = left;
            for drawn in replaced {
                self.face(
                    &drawn.face.to_string(),
                    if die.is_scored() { "" } else { emphasis(drawn) },
                    true,
                );
                self.out += ", ";
            }
            self.die(die);
        }
        self.out += ")";
    }

    fn open_member(&mut self, total: Die) {
        if !total.is_kept() {
            self.out += if self.struck == 0 { "~~" } else { "" };
            self.struck += 1;
        }
    }

    fn close_member(&mut self, total: Die) {
        if !total.is_kept() {
            self.struck -= 1;
            self.out += if self.struck == 0 { "~~" } else { "" };
        } else if total.has(Flag::Success) || total.has(Flag::Failure) {
            self.out += if total.has(Flag::Success) {
                " ✓"
            } else {
                " ✗"
            };
        }
    }
}
