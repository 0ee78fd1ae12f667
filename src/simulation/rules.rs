//! The files of rules that a result was rolled with.

use std::sync::Arc;

use dicevm_compiler::Document;

use super::checksum::checksum;
use super::setup::Difference;

/// The most of a line that a message quotes, in bytes.
const LONGEST_QUOTE: usize = 80;

/// All the results of a sweep share the text of their rules.
#[derive(Clone, Debug)]
pub(super) enum RecordedRules {
    /// There are no files if the expression uses no rules.
    Files(Vec<Arc<Document>>),
    /// The result was read without the earlier line of its file that has the text.
    OnlyChecksum(String),
}

/// A line of a file of rules.
struct RulesLine<'a> {
    file: &'a str,
    number: usize,
    text: &'a str,
}

impl RecordedRules {
    pub const NONE: Self = Self::Files(Vec::new());

    pub fn files(&self) -> &[Arc<Document>] {
        match self {
            Self::Files(files) => files,
            Self::OnlyChecksum(_) => &[],
        }
    }

    /// Two machines' copies of the same rules have the same checksum.
    pub fn checksum(&self) -> String {
        match self {
            Self::Files(_) => checksum(&self.lines().map(|line| line.text).collect::<Vec<_>>()),
            Self::OnlyChecksum(checksum) => checksum.clone(),
        }
    }

    /// The lines are what two copies have in common. Their paths, line endings and byte-order marks may differ.
    fn lines(&self) -> impl Iterator<Item = RulesLine<'_>> {
        self.files().iter().flat_map(|file| {
            let lines = file
                .text()
                .trim_start_matches('\u{feff}')
                .trim_end()
                .lines();
            (1..).zip(lines).map(|(number, text)| RulesLine {
                file: file.name(),
                number,
                text,
            })
        })
    }

    /// The first line that differs, or the checksums if the text of either side is not here.
    pub fn difference_from(&self, expected: &Self) -> Option<Difference> {
        const WHAT: &str = "different rules";
        if self == expected {
            return None;
        }
        if matches!(self, Self::OnlyChecksum(_)) || matches!(expected, Self::OnlyChecksum(_)) {
            let found = format!("checksum {}", self.checksum());
            let expected = format!("checksum {}", expected.checksum());
            return (found != expected).then_some(Difference {
                what: WHAT,
                found,
                expected,
            });
        }
        let mut found_lines = self.lines();
        let mut expected_lines = expected.lines();
        loop {
            match (found_lines.next(), expected_lines.next()) {
                (None, None) => return None,
                (Some(found), Some(expected)) if found.text == expected.text => {}
                (found, expected) => {
                    return Some(Difference {
                        what: WHAT,
                        found: quoted(found),
                        expected: quoted(expected),
                    });
                }
            }
        }
    }
}

fn quoted(line: Option<RulesLine>) -> String {
    let Some(RulesLine { file, number, text }) = line else {
        return "no more lines".to_owned();
    };
    let (quote, rest) = text.split_at(text.floor_char_boundary(LONGEST_QUOTE));
    let ellipsis = if rest.is_empty() { "" } else { "…" };
    format!("`{quote}{ellipsis}` on line {number} of {file}")
}

/// Equal rules have the very same names and texts.
impl PartialEq for RecordedRules {
    fn eq(&self, other: &Self) -> bool {
        let is_same_file = |(ours, theirs): (&Arc<Document>, &Arc<Document>)| {
            Arc::ptr_eq(ours, theirs)
                || (ours.name() == theirs.name() && ours.text() == theirs.text())
        };
        match (self, other) {
            (Self::Files(ours), Self::Files(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_same_file)
            }
            (Self::OnlyChecksum(ours), Self::OnlyChecksum(theirs)) => ours == theirs,
            (Self::Files(_), Self::OnlyChecksum(_)) | (Self::OnlyChecksum(_), Self::Files(_)) => {
                false
            }
        }
    }
}

impl Eq for RecordedRules {}
