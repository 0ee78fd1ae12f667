//! Catching a misspelt answer to one of Roll20's prompts.
//!
//! `?{Bonus|0}` needs no value, so with `-p bonsu=5` it would take its default, and the roll would be wrong in
//! silence. An unused value alone is no fault, since a whole character sheet may be given with every roll.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use anyhow::{Result, bail};
use dicevm::{is_comment, plain_form};

use crate::args::Common;
use crate::habits::Habits;
use crate::lines::Lines;
use crate::parameter::Parameter;

#[derive(Default)]
pub struct Answers {
    /// The values of `-p`, and those that were set at the prompt.
    given: Vec<Parameter>,
    /// The names of `-p` that no text has mentioned so far.
    unused: BTreeSet<String>,
    /// The first prompt that has a default and was given no answer.
    unanswered: Option<String>,
}

impl Answers {
    pub fn new(common: &Common) -> Self {
        if !Habits::of(common.dialect()).has_prompts {
            return Self::default();
        }
        Self {
            given: common
                .session_params
                .iter()
                .chain(&common.params)
                .cloned()
                .collect(),
            unused: common
                .params
                .iter()
                .map(|param| param.name.clone())
                .collect(),
            unanswered: None,
        }
    }

    /// Takes note of the attributes and prompts that `text` mentions, and those that their values mention.
    pub fn note(&mut self, text: &str) {
        let mut texts = vec![text.to_owned()];
        while !self.unused.is_empty()
            && let Some(text) = texts.pop()
        {
            let plain = plain_form(&text);
            for (before, rest) in plain
                .match_indices('{')
                .map(|(at, _)| (&plain[..at], &plain[at + 1..]))
            {
                let name = if before.ends_with('@') {
                    rest.split('}').next()
                } else if before.ends_with('?') {
                    rest.split(['|', '}']).next()
                } else {
                    None
                };
                let Some(name) = name else { continue };
                match self.given.iter().rfind(|param| param.name == name.trim()) {
                    Some(param) if self.unused.remove(&param.name) => {
                        texts.push(param.typed.clone())
                    }
                    None if rest[name.len()..].starts_with('|') => {
                        self.unanswered
                            .get_or_insert_with(|| name.trim().to_owned());
                    }
                    Some(_) | None => {}
                }
            }
        }
    }

    /// The same for all of a file. It says whether that could be done without using up the text.
    pub fn note_file(&mut self, path: &Path) -> bool {
        if self.unused.is_empty() {
            return true;
        }
        if path == Path::new("-") || !path.is_file() {
            return false;
        }
        // A file that cannot be read is reported when its turn comes.
        let Ok(mut lines) = File::open(path).and_then(|file| Lines::new(Box::new(file))) else {
            return false;
        };
        while let Ok(Some(line)) = lines.next() {
            let text = String::from_utf8_lossy(&line.bytes);
            if !is_comment(&text) {
                self.note(&text);
            }
        }
        true
    }

    /// Refuses a value that nothing uses, if some prompt has taken its default.
    pub fn check(&self) -> Result<()> {
        if let (Some(unused), Some(prompt)) = (self.unused.first(), &self.unanswered) {
            bail!(
                "nothing uses the value of `{unused}`, while the prompt `{prompt}` has no answer and would take its \
                 default; answer it with -p '{prompt}=VALUE', or leave `{unused}` out"
            );
        }
        Ok(())
    }
}
