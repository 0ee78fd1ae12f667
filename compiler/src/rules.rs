//! Definitions, as the places of their parts in some text. Nothing more is kept of one, because its
//! text is read again at each use.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use dicevm_vm::{Fallible, Limits};

use crate::parser;
use crate::sources::Document;

/// `def name(arguments) = body`. Its ranges are of plain text.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    /// Which file of the rules it stands in. `None` for the text that is being read.
    pub file: Option<usize>,
    pub arguments: Vec<Argument>,
    pub body: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub name: Range<usize>,
    /// Whether it is marked `roll`.
    pub is_rolled: bool,
}

/// Definitions in the order in which they were made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Definitions {
    pub all: Vec<Definition>,
    /// The places of all that have each name, in order.
    by_name: BTreeMap<Box<str>, Vec<usize>>,
}

impl Definitions {
    pub fn add(&mut self, name: &str, definition: Definition) {
        self.by_name
            .entry(name.into())
            .or_default()
            .push(self.all.len());
        self.all.push(definition);
    }

    /// The place of the last one with this name, among the first so many.
    #[inline]
    pub fn find(&self, name: &str, visible: usize) -> Option<usize> {
        let places = self.by_name.get(name)?;
        places[..places.partition_point(|&place| place < visible)]
            .last()
            .copied()
    }
}

/// The files of definitions that a host supplies.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub(crate) files: Vec<Arc<Document>>,
    pub(crate) definitions: Definitions,
}

impl Rules {
    /// No rules at all.
    pub fn none() -> &'static Self {
        static NONE: Rules = Rules {
            files: Vec::new(),
            definitions: Definitions {
                all: Vec::new(),
                by_name: BTreeMap::new(),
            },
        };
        &NONE
    }

    /// Reads a file, whose definitions see the earlier ones. An error's span is within the file.
    pub fn add(&mut self, file: Arc<Document>, limits: &Limits) -> Fallible<()> {
        let added = parser::parse_rules(&file.text, self, limits)?;
        let first = self.definitions.all.len();
        for (name, places) in added.by_name {
            self.definitions
                .by_name
                .entry(name)
                .or_default()
                .extend(places.iter().map(|place| first + place));
        }
        let in_file = |definition| Definition {
            file: Some(self.files.len()),
            ..definition
        };
        self.definitions
            .all
            .extend(added.all.into_iter().map(in_file));
        self.files.push(file);
        Ok(())
    }

    /// The files, in order.
    pub fn files(&self) -> &[Arc<Document>] {
        &self.files
    }

    /// The name of each definition that is not hidden, in alphabetical order, with those of its arguments.
    pub fn signatures(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.definitions
            .by_name
            .iter()
            .filter_map(|(name, places)| {
                let definition = &self.definitions.all[*places.last()?];
                let plain = &self.files[definition.file?].text.plain;
                Some((
                    &**name,
                    definition
                        .arguments
                        .iter()
                        .map(|argument| &plain[argument.name.clone()])
                        .collect(),
                ))
            })
    }
}
