//! Text as it was typed, folded to the plain lower-case form that the lexer reads.

use std::borrow::Cow;

use dicevm_vm::{ErrorKind, Fallible, Limits, Problem, Span};

use crate::{DialectSpec, Keep};

/// Spans are 32 bits wide, and folding can lengthen text.
pub(crate) const LONGEST_POSSIBLE: usize = 1 << 28;

#[derive(Debug)]
pub(crate) struct Text<'a> {
    pub typed: Cow<'a, str>,
    pub plain: Cow<'a, str>,
    /// For each byte of `plain`, the typed character that it came from. Empty if nothing moved.
    origins: Vec<Span>,
    /// What a word such as `adv` asked for. That word is blank in `plain`.
    pub advantage: Option<Keep>,
}

/// Folds only characters that have one plain meaning. NFKC would read `2d6²` as `2d62`.
fn fold(typed: char, plain: &mut String) {
    match typed {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' | '\u{feff}' => {
            plain.push(' ')
        }
        '…' => plain.push_str(".."),
        '！'..='～' => {
            plain.push(char::from((u32::from(typed) - 0xfee0) as u8).to_ascii_lowercase())
        }
        '−' | '–' => plain.push('-'),
        '“' | '”' | '„' => plain.push('"'),
        '×' => plain.push('*'),
        '÷' => plain.push('/'),
        '≤' => plain.push_str("<="),
        '≥' => plain.push_str(">="),
        '≠' => plain.push_str("<>"),
        _ => plain.extend(typed.to_lowercase()),
    }
}

/// `typed` in lower case, with full-width and typographic signs made plain.
pub fn plain_form(typed: &str) -> String {
    let mut plain = String::with_capacity(typed.len());
    typed
        .chars()
        .for_each(|character| fold(character, &mut plain));
    plain
}

impl<'a> Text<'a> {
    #[inline]
    pub fn new(typed: &'a str, dialect: &DialectSpec, limits: &Limits) -> Fallible<Self> {
        let longest = limits.length.min(LONGEST_POSSIBLE);
        if typed.len() > longest
            && let Some((at, past)) = typed.char_indices().nth(longest)
        {
            let message = format!(
                "this expression is longer than {longest} characters, which is the length limit"
            );
            return Err(Problem::new(ErrorKind::Limit, message).at(Span {
                start: at as u32,
                end: (at + past.len_utf8()) as u32,
            }));
        }
        let mut text = Self::folded(typed, dialect.ignores_spaces);
        if dialect.has_avrae_advantage {
            text.take_advantage_word();
        }
        Ok(text)
    }

    /// Takes out the first `adv` or `dis` that was typed in lower case and stands alone, outside any label.
    fn take_advantage_word(&mut self) {
        let mut start = 0;
        let mut is_in_label = false;
        for word in self
            .plain
            .split(|character: char| character.is_ascii_whitespace())
        {
            let end = start + word.len();
            let keep = match TextView::of(self).typed(TextView::of(self).span(start, end)) {
                "adv" => Some(Keep::Higher),
                "dis" => Some(Keep::Lower),
                _ => None,
            };
            if keep.is_some() && !is_in_label {
                self.advantage = keep;
                self.plain.to_mut().replace_range(start..end, "   ");
                return;
            }
            is_in_label = word
                .rfind(['[', ']'])
                .map_or(is_in_label, |at| word[at..].starts_with('['));
            start = end + 1;
        }
    }

    /// The text of a file or a parameter. Lines that end in a lone CR are made to end in LF.
    pub fn of_document(typed: &str) -> Text<'static> {
        let typed = if typed.contains('\n') {
            typed.to_owned()
        } else {
            typed.replace('\r', "\n")
        };
        let Text { plain, origins, .. } = Text::folded(&typed, false);
        Text {
            plain: plain.into_owned().into(),
            origins,
            typed: typed.into(),
            advantage: None,
        }
    }

    #[inline]
    pub fn folded(typed: &'a str, ignores_spaces: bool) -> Self {
        if typed.is_ascii() && !ignores_spaces {
            let has_capitals = typed.bytes().any(|byte| byte.is_ascii_uppercase());
            let plain = if has_capitals {
                typed.to_ascii_lowercase().into()
            } else {
                typed.into()
            };
            return Self {
                typed: typed.into(),
                plain,
                origins: Vec::new(),
                advantage: None,
            };
        }
        let mut plain = String::with_capacity(typed.len());
        let mut origins = Vec::with_capacity(typed.len());
        for (at, character) in typed.char_indices() {
            fold(character, &mut plain);
            if ignores_spaces && plain.ends_with(|last: char| last.is_ascii_whitespace()) {
                plain.pop();
            }
            origins.resize(
                plain.len(),
                Span {
                    start: at as u32,
                    end: (at + character.len_utf8()) as u32,
                },
            );
        }
        Self {
            typed: typed.into(),
            plain: plain.into(),
            origins,
            advantage: None,
        }
    }
}

/// One reading of a text. Its spans are `shift` past the typed bytes, as `sources` explains.
#[derive(Clone, Copy)]
pub(crate) struct TextView<'a> {
    pub text: &'a Text<'a>,
    pub shift: u32,
}

impl<'a> TextView<'a> {
    pub fn of(text: &'a Text<'a>) -> Self {
        Self { text, shift: 0 }
    }

    /// The span of the plain bytes `start..end`.
    #[inline]
    pub fn span(&self, start: usize, end: usize) -> Span {
        let origins = &self.text.origins;
        let (from, to) = match origins.last() {
            None => (start as u32, end as u32),
            Some(last) => {
                let from = origins.get(start).map_or(last.end, |origin| origin.start);
                (
                    from,
                    if end > start {
                        origins[end - 1].end
                    } else {
                        from
                    },
                )
            }
        };
        Span {
            start: from.wrapping_add(self.shift),
            end: to.wrapping_add(self.shift),
        }
    }

    /// The plain byte that a `typed` byte of an unshifted reading became.
    pub fn plain_at(&self, typed: usize) -> usize {
        let origins = &self.text.origins;
        if origins.is_empty() {
            return typed;
        }
        origins.partition_point(|origin| (origin.start as usize) < typed)
    }

    /// The typed text at `span`, or none if that is of another reading.
    pub fn typed(&self, span: Span) -> &'a str {
        let [start, end] = [span.start, span.end].map(|at| at.wrapping_sub(self.shift) as usize);
        self.text.typed.get(start..end).unwrap_or_default()
    }

    /// The same, short enough for a message.
    pub fn quote(&self, span: Span) -> String {
        shortened(self.typed(span))
    }
}

/// As much of `text` as a message has room for.
pub fn shortened(text: &str) -> String {
    const LONGEST: usize = 40;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
