//! Words that are tested for, but that no part of the program can give.

use std::collections::BTreeSet;

use dicevm_vm::{Binary, Compare, Fallible};

use super::Review;
use crate::syntax::{Infix, Kind, NodeId, Pattern};
use crate::warnings::ambiguous;

/// Each word that is never given is held against every word that is never tested. These bound that work.
const MAX_SPELLING_CHECKS: usize = 16;
const MAX_SPELLING_LEN: usize = 32;

/// A place where a value is compared with a word that is written out.
struct WordTest {
    word: NodeId,
    subject: NodeId,
    asks_for_equal: bool,
}

impl Review<'_> {
    /// `d{"hit", "miss"} == "hti"`, and such an arm.
    ///
    /// A file of rules has cases for words that one roll may not use, and so has a definition that is called with a
    /// fixed word. A test that such a word is *not* there is right too. Those are refused only for a likely misspelling.
    #[inline]
    pub(super) fn refuse_words_never_given(&self) -> Fallible<()> {
        if self.syntax.vocabulary.word(0).is_none() {
            return Ok(());
        }
        let tests = self.word_tests();
        let tested_nodes: BTreeSet<_> = tests.iter().map(|test| test.word).collect();
        let is_given = |id: &NodeId| {
            matches!(self.syntax[*id].kind, Kind::Word(_)) && !tested_nodes.contains(id)
        };
        let given: BTreeSet<_> = (0..=self.syntax.root())
            .filter(is_given)
            .map(|id| self.word(id))
            .collect();
        let tested: BTreeSet<_> = tested_nodes.iter().map(|&id| self.word(id)).collect();

        let never_given = tests
            .iter()
            .filter(|test| !given.contains(self.word(test.word)));
        for (index, test) in never_given.enumerate() {
            let word = self.word(test.word);
            let meant = if index < MAX_SPELLING_CHECKS {
                given
                    .difference(&tested)
                    .find(|other| is_misspelling(word, other))
            } else {
                None
            };
            let is_in_rules_file = self
                .text
                .map
                .place_of(self.span(test.word))
                .document
                .is_some();
            let is_rolled = self.facts[test.subject].value.is_none();
            let advice = match meant {
                Some(meant) => format!("did you mean `\"{meant}\"`?"),
                None if test.asks_for_equal && is_rolled && !is_in_rules_file => listed(&given),
                None => continue,
            };
            let message = format!(
                "no part of this roll can give `{}`; {advice}",
                self.quote(test.word)
            );
            return Err(ambiguous(self.span(test.word), message));
        }
        Ok(())
    }

    /// The spelling of a node that is a word.
    fn word(&self, id: NodeId) -> &str {
        self.facts[id]
            .value
            .and_then(|number| self.syntax.vocabulary.word(number))
            .unwrap_or_default()
    }

    fn word_tests(&self) -> Vec<WordTest> {
        let mut tests = Vec::new();
        let mut add = |word: NodeId, subject: NodeId, asks_for_equal: bool| {
            let word = self.syntax.unwrapped(word);
            if matches!(self.syntax[word].kind, Kind::Word(_)) {
                tests.push(WordTest {
                    word,
                    subject,
                    asks_for_equal,
                });
            }
        };
        for id in 0..=self.syntax.root() {
            match self.syntax[id].kind {
                Kind::Infix {
                    operator: Infix::Apply(Binary::Compare(compare)),
                    left,
                    right,
                    ..
                } => {
                    add(left, right, compare == Compare::Equal);
                    add(right, left, compare == Compare::Equal);
                }
                Kind::Match { subject, arms } => {
                    for &pattern in self.syntax[arms]
                        .iter()
                        .flat_map(|arm| &self.syntax[arm.patterns])
                    {
                        if let Pattern::Equal(word) = pattern {
                            add(word, subject, true);
                        }
                    }
                }
                _ => {}
            }
        }
        tests
    }
}

/// Whether one slip of the fingers turns a word of three letters or more into the other.
fn is_misspelling(word: &str, other: &str) -> bool {
    let may_be_compared = |text: &str| (3..=MAX_SPELLING_LEN).contains(&text.chars().count());
    may_be_compared(word)
        && may_be_compared(other)
        && strsim::osa_distance(&word.to_ascii_lowercase(), &other.to_ascii_lowercase()) == 1
}

/// The end of a message, which lists the first of the words that are `given`.
fn listed(given: &BTreeSet<&str>) -> String {
    const MAX_LISTED: usize = 8;
    let words: Vec<_> = given
        .iter()
        .take(MAX_LISTED)
        .map(|word| format!("\"{}\"", crate::shortened(word)))
        .collect();
    let more = if given.len() > MAX_LISTED {
        ", …"
    } else {
        ""
    };
    format!("its words are {}{more}", words.join(", "))
}
