//! A command as it is typed at the prompt, where expressions need no quotes and flags come last.

use anyhow::Result;
use clap::Parser;

use crate::args::{Cli, Common, misuse};

pub const NAMES: [&str; 5] = ["roll", "dist", "sim", "bench", "disasm"];

pub struct TypedCommand<'a> {
    pub expressions: Vec<&'a str>,
    pub flags: &'a str,
}

impl<'a> TypedCommand<'a> {
    /// Reads what follows the command's name.
    pub fn new(text: &'a str) -> Self {
        let masked = mask_words(text);
        let end = start_of_flags(&masked);
        let mut expressions = Vec::new();
        let mut start = 0;
        for part in masked[..end].split(" vs ") {
            expressions.push(unquoted(text[start..start + part.len()].trim()));
            start += part.len() + " vs ".len();
        }
        expressions.retain(|text| !text.is_empty());
        Self {
            expressions,
            flags: &text[end..],
        }
    }

    /// The command line that it stands for, with the settings of the session.
    pub fn parse(&self, name: &str, session: &Common) -> Result<Cli> {
        let flags = shlex::split(self.flags).ok_or_else(|| misuse("a quote is never closed"))?;
        let expressions = self.expressions.iter().map(|&text| text.to_owned());
        let words = ["dicevm".to_owned(), name.to_owned()]
            .into_iter()
            .chain(flags);
        let mut cli = Cli::try_parse_from(words.chain(["--".to_owned()]).chain(expressions))?;
        cli.common.inherit(session);
        Ok(cli)
    }
}

/// `text` with a `_` for each byte of a word in quotes, so that nothing in one is taken for `vs` or a flag.
fn mask_words(text: &str) -> String {
    const QUOTES: [char; 3] = ['"', '“', '”'];
    let mask = |(index, piece): (usize, &str)| {
        if index % 2 == 1 && piece.ends_with(QUOTES) {
            "_".repeat(piece.len())
        } else {
            piece.to_owned()
        }
    };
    text.split_inclusive(QUOTES).enumerate().map(mask).collect()
}

/// Without the quotes that a shell would have needed. Those of words stay.
fn unquoted(text: &str) -> &str {
    let text = text.trim_matches('\'');
    let inner = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(text)
}

/// Where the first word that is a flag starts: `--name`, or `-` and one letter. `-d6` is dice.
fn start_of_flags(text: &str) -> usize {
    let is_flag = |word: &str| matches!(word.as_bytes(), [b'-', letter] | [b'-', b'-', letter, b'a'..=b'z', ..] if letter.is_ascii_alphabetic());
    let mut starts = [0]
        .into_iter()
        .chain(text.match_indices([' ', '\n']).map(|(at, _)| at + 1));
    starts
        .find(|&at| text[at..].split(' ').next().is_some_and(is_flag))
        .unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> (Vec<&str>, &str) {
        let typed = TypedCommand::new(text);
        (typed.expressions, typed.flags)
    }

    #[test]
    fn flags_are_told_from_minus_signs() {
        assert_eq!(
            parts("1d20 -d4 - 1 --3 --at-least -2"),
            (vec!["1d20 -d4 - 1 --3"], "--at-least -2")
        );
        assert_eq!(parts("8d6! -n 1e9"), (vec!["8d6!"], "-n 1e9"));
        assert_eq!(parts("--help"), (vec![], "--help"));
    }

    #[test]
    fn words_keep_their_quotes_and_all_that_they_hold() {
        let words = r#"if d2 == 1 then “火 vs b” else "c -n d""#;
        assert_eq!(
            parts(&format!(r#"{words} vs "2d6" vs '1d4' -n 5"#)),
            (vec![words, "2d6", "1d4"], "-n 5")
        );
    }
}
