//! The words and field names of a program, which it handles as numbers.

use std::collections::BTreeMap;

/// A word, whatever its case. This is not yet its number, which depends on all the others.
#[derive(Clone, Copy, Debug)]
pub struct WordId(u32);

/// The name of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId(u32);

/// Where a word is written: in which file, with the expression last, and at which byte.
pub(crate) type Position = (usize, usize);

#[derive(Debug)]
struct Word {
    first_seen: Position,
    /// As it is spelled there.
    spelling: Box<str>,
    number: u32,
}

/// All the words and field names.
#[derive(Debug, Default)]
pub struct Vocabulary {
    words: Vec<Word>,
    word_ids: BTreeMap<String, WordId>,
    /// The word that each number stands for.
    by_number: Vec<WordId>,
    fields: Vec<Box<str>>,
    field_ids: BTreeMap<Box<str>, FieldId>,
}

impl Vocabulary {
    pub(crate) fn add_word(&mut self, spelling: &str, seen: Position) -> WordId {
        let id = *self
            .word_ids
            .entry(spelling.to_ascii_lowercase())
            .or_insert(WordId(self.words.len() as u32));
        let word = Word {
            first_seen: seen,
            spelling: spelling.into(),
            number: 0,
        };
        match self.words.get_mut(id.0 as usize) {
            Some(known) if seen < known.first_seen => *known = word,
            Some(_) => {}
            None => self.words.push(word),
        }
        id
    }

    /// Numbers the words in the order in which they are written, which is not that in which they are read.
    pub(crate) fn number_words(&mut self) {
        self.by_number = (0..self.words.len() as u32).map(WordId).collect();
        self.by_number
            .sort_by_key(|id| self.words[id.0 as usize].first_seen);
        for (number, id) in (0..).zip(&self.by_number) {
            self.words[id.0 as usize].number = number;
        }
    }

    pub(crate) fn number_of(&self, word: WordId) -> i64 {
        self.words[word.0 as usize].number.into()
    }

    /// The word that a number stands for, as it was first spelled.
    pub fn word(&self, number: i64) -> Option<&str> {
        Some(&self.words[self.by_number.get(usize::try_from(number).ok()?)?.0 as usize].spelling)
    }

    pub(crate) fn add_field(&mut self, name: &str) -> FieldId {
        *self.field_ids.entry(name.into()).or_insert_with(|| {
            self.fields.push(name.into());
            FieldId(self.fields.len() as u32 - 1)
        })
    }

    /// A field's name, in lower case.
    pub fn field(&self, id: FieldId) -> &str {
        &self.fields[id.0 as usize]
    }
}
