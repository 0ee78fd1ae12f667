//! Reading a passage of text again: the body of a definition, a `roll` argument or a parameter's value.
//!
//! A passage is first *skimmed* where it is written, which finds its end and its syntax errors, and
//! leaves no nodes. It is read in full at each use. So the tree has no sharing in it, and later stages
//! see only what would have been there had the user pasted the text in.

use std::mem::{replace, take};
use std::ops::Range;

use dicevm_vm::{ErrorKind, Fallible, Limits, Problem, Span};

use super::names::Scope;
use super::{Parser, Surroundings};
use crate::sources::Place;
use crate::syntax::{Items, Kind, NodeId};
use crate::text::{LONGEST_POSSIBLE, TextView};

/// The first use of a passage of the host's rules counts for this many times fewer bytes. The limit is there for text that
/// multiplies, and one long table does not.
const DISCOUNT_ON_FIRST_USE: usize = 4;

/// Which text a passage is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextOrigin {
    /// The text that the parser was given.
    Main,
    /// A file of the rules.
    File(usize),
    /// The value of a parameter.
    Parameter(usize),
}

/// Some text, and all that decides how it is read.
#[derive(Clone)]
pub(super) struct Body {
    /// In the plain text.
    pub range: Range<usize>,
    pub setting: BodySetting,
    pub scope: Scope,
    pub context: Surroundings,
}

/// What stays the same through a passage.
#[derive(Clone, Copy)]
pub(super) struct BodySetting {
    pub origin: TextOrigin,
    /// How many definitions it sees, counting those of the rules first.
    pub definitions: usize,
    /// The call that led to it.
    pub call: Option<Span>,
    /// Where the first token of the expression or the definition's body starts.
    pub first: usize,
}

/// How closely text is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ParseMode {
    InFull,
    /// Its words count among the program's, even if the argument is never named.
    SkimmingArgument,
    SkimmingDefinition,
}

pub(crate) fn too_much_code(limits: &Limits) -> Problem {
    let message = format!(
        "with its definitions and records written out, this is larger than {} bytes, which is the expansion limit",
        limits.expansion
    );
    Problem::new(ErrorKind::Limit, message)
}

impl<'a> Parser<'a> {
    /// Reads what is next for its syntax alone, and returns its place in the plain text.
    pub(super) fn skim(
        &mut self,
        reading: ParseMode,
        read: impl FnOnce(&mut Self) -> Fallible<NodeId>,
    ) -> Fallible<Range<usize>> {
        let start = self.next.start;
        let mark = self.tree.mark();
        let outer = self.reading;
        if outer == ParseMode::InFull {
            self.reading = reading;
        }
        read(self)?;
        self.reading = outer;
        self.tree.rewind(mark);
        self.pools.truncate(self.tree.size());
        Ok(start..self.last_end.max(self.last_label_end))
    }

    /// A node for what skimming does not look into. It may take any modifier.
    pub(super) fn placeholder(&mut self, span: Span) -> NodeId {
        self.tree.add(Kind::List(Items::EMPTY), span)
    }

    /// Reads a whole passage, which is used at `used_at`, and comes back.
    pub(super) fn expand(
        &mut self,
        passage: &Body,
        used_at: Span,
        read: impl FnOnce(&mut Self) -> Fallible<NodeId>,
    ) -> Fallible<NodeId> {
        let view = self.view_of(passage, used_at)?;
        let cursor = (
            self.text,
            self.plain,
            self.next,
            self.last_end,
            self.last_label_end,
            self.last_name_end.take(),
        );
        let setting = replace(&mut self.setting, passage.setting);
        let scope = replace(&mut self.scope, passage.scope);
        let labels = take(&mut self.labels);
        let was_expanding = replace(&mut self.is_expanding, true);
        self.text = view;
        self.plain = &view.text.plain[..passage.range.end];
        self.last_label_end = 0;

        self.skip_to(passage.range.start)?;
        let node = self.nested(passage.context, read)?;
        self.expect_end()?;

        (
            self.text,
            self.plain,
            self.next,
            self.last_end,
            self.last_label_end,
            self.last_name_end,
        ) = cursor;
        self.setting = setting;
        self.scope = scope;
        self.labels = labels;
        self.is_expanding = was_expanding;
        Ok(node)
    }

    /// Pays for one more reading of a passage, and gives it spans of its own.
    fn view_of(&mut self, passage: &Body, used_at: Span) -> Fallible<TextView<'a>> {
        let mut bytes = passage.range.len() + 1;
        if let TextOrigin::File(file) = passage.setting.origin
            && self.rules_read.insert((file, passage.range.start))
        {
            bytes = bytes.div_ceil(DISCOUNT_ON_FIRST_USE);
        }
        self.tree.expanded += bytes;
        if self.tree.expanded > self.limits.expansion.min(LONGEST_POSSIBLE) {
            return Err(too_much_code(self.limits).at(self.map.outermost_call(used_at)));
        }
        let document = match passage.setting.origin {
            TextOrigin::Main => None,
            TextOrigin::File(file) => Some(&self.rules.files[file]),
            TextOrigin::Parameter(index) => Some(&self.text_parameters[index].1),
        };
        let text = document.map_or(self.main, |document| &document.text);
        let span = TextView::of(text).span(passage.range.start, passage.range.end);
        let written = Place {
            document: document.cloned(),
            span,
        };
        let start = self
            .map
            .add(self.main.typed.len(), written, passage.setting.call);
        Ok(TextView {
            text,
            shift: start.wrapping_sub(span.start),
        })
    }
}
