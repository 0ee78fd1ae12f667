//! A roll as Markdown for a chat: its explanation, and then its result.

use std::fmt::Write;

use dicevm_vm::Drawn;

use crate::{Die, Flag, Part, Roll, printable};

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
        self.markdown_line(limit, true)
    }

    /// The result as it ends a line of Markdown.
    pub(crate) fn markdown_result(&self) -> String {
        if self.program.has_plain_total() {
            format!("`{}`", self.bare_result())
        } else {
            self.bare_result()
        }
    }

    fn bare_result(&self) -> String {
        if self.program.has_plain_total() {
            self.result_text()
        } else {
            markdown_text(&self.result_text())
        }
    }

    pub(crate) fn markdown_line(&self, limit: usize, shows_comment: bool) -> String {
        let parts = self.explanation();
        let result = self.markdown_result();
        let comment = self
            .program
            .comment()
            .filter(|comment| shows_comment && !comment.is_empty());
        let line = |most_faces, most_comment| {
            let mut writer = Markdown {
                history: &self.replayed().history,
                most_faces,
                members: Vec::new(),
                out: String::with_capacity(64),
            };
            parts.iter().for_each(|part| writer.part(part));
            let mut line = writer.out;
            line.extend([" = ", &result]);
            if let Some(comment) = &comment {
                line += " — ";
                push_escaped(&mut line, &start_of(comment, most_comment));
            }
            line
        };
        // A face takes three characters at the least.
        let fewer_faces =
            std::iter::successors(Some(limit / 3), |&faces| (faces > 0).then_some(faces / 2));
        let lines =
            std::iter::once((limit, limit)).chain(fewer_faces.map(|faces| (faces, limit / 8)));
        let fits = |line: &String| length_of(line) <= limit;
        lines
            .map(|(most_faces, most_comment)| line(most_faces, most_comment))
            .find(fits)
            .or_else(|| {
                [format!("… = {result}"), result.clone()]
                    .into_iter()
                    .find(fits)
            })
            .unwrap_or_else(|| cut_to(self.bare_result(), limit))
    }
}

/// The length of `text` as a chat counts it, in UTF-16 units.
pub(crate) fn length_of(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// Unstyled `markdown` or, if it has over `limit` UTF-16 units, its start and then `…`. The cut parts neither a
/// number, which would then read as another, nor a backslash from the character that it escapes.
pub(crate) fn cut_to(markdown: String, limit: usize) -> String {
    if length_of(&markdown) <= limit {
        return markdown;
    }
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
    let mut out = String::with_capacity(text.len());
    push_escaped(&mut out, text);
    out
}

fn push_escaped(out: &mut String, text: &str) {
    let text = printable(text);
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
}

struct Markdown<'a> {
    history: &'a [Drawn],
    /// In each term.
    most_faces: usize,
    /// For each member that is open, the mark that ends it, and whether it or one around it was dropped.
    members: Vec<(&'static str, bool)>,
    out: String,
}

impl Markdown<'_> {
    fn part(&mut self, part: &Part) {
        match part {
            Part::Text(text) | Part::Modifiers(text) => push_escaped(&mut self.out, text),
            // The spaces also keep a label and a parenthesis from making a link.
            Part::Operator(symbol) => self.escaped_between(" ", symbol, " "),
            Part::Label(label) => self.escaped_between(" [", label, "]"),
            Part::Word(word) => self.escaped_between("\"", word, "\""),
            Part::Dice { notation, dice, .. } => {
                self.escaped_between("", notation, if notation.is_empty() { "(" } else { " (" });
                self.dice(dice);
                self.out += ")";
            }
            Part::MemberStart { flags, rank: _ } => self.start_member(flags),
            Part::MemberEnd(result) => {
                if let Some(result) = result {
                    self.escaped_between(" → ", &result.to_string(), "");
                }
                self.out += self.members.pop().map_or("", |(closer, _)| closer);
            }
        }
    }

    fn escaped_between(&mut self, before: &str, text: &str, after: &str) {
        self.out += before;
        push_escaped(&mut self.out, text);
        self.out += after;
    }

    /// Whether a dropped member is open. A strike inside another would end it.
    fn is_struck(&self) -> bool {
        self.members.last().is_some_and(|&(_, is_struck)| is_struck)
    }

    fn start_member(&mut self, flags: &[Flag]) {
        let was_struck = self.is_struck();
        let is_dropped = flags.contains(&Flag::Dropped);
        let closer = if is_dropped {
            let strike = if was_struck { "" } else { "~~" };
            self.out += strike;
            strike
        } else if flags.contains(&Flag::Success) {
            " ✓"
        } else if flags.contains(&Flag::Failure) {
            " ✗"
        } else {
            ""
        };
        self.members.push((closer, was_struck || is_dropped));
    }

    fn dice(&mut self, dice: &[Die]) {
        let mut room = self.most_faces;
        for (index, &die) in dice.iter().enumerate() {
            let replaced = die.replaced(self.history);
            self.out += if index > 0 { ", " } else { "" };
            let Some(left) = room.checked_sub(replaced.len() + 1) else {
                self.out += "…";
                if index > 0 {
                    let _ = write!(self.out, " {} more", dice.len() - index);
                }
                return;
            };
            room = left;
            for drawn in replaced {
                let style = if die.is_scored() { "" } else { emphasis(drawn) };
                self.face(&drawn.face.to_string(), style, true);
                self.out += ", ";
            }
            self.die(die);
        }
    }

    fn face(&mut self, shown: &str, style: &str, is_struck: bool) {
        let strike = if is_struck && !self.is_struck() {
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
