//! What the text calls the values in slots, for messages about states. Only a program that has states keeps these.

use super::Code;

/// What a value is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// As it was written.
    pub text: Box<str>,
    /// Whether its numbers stand for words.
    pub has_words: bool,
}

#[derive(Debug)]
pub(super) struct NamedSlot {
    /// The instruction that binds it.
    pub binder: usize,
    pub is_pool: bool,
    pub slot: u16,
    pub name: Name,
}

impl Code {
    /// The name of what a `slot` holds at the instruction `at`, or in its blocks.
    pub(crate) fn name_of(&self, at: usize, is_pool: bool, slot: u16) -> Option<&Name> {
        let is_in_scope =
            |named: &&NamedSlot| (named.binder..self.after(named.binder)).contains(&at);
        let mut in_scope = self.names.iter().filter(is_in_scope);
        in_scope
            .find(|named| (named.is_pool, named.slot) == (is_pool, slot))
            .map(|named| &named.name)
    }
}
