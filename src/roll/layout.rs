//! The text that all rolls of a program share.
//!
//! Unless a program branches, goes round, or shows a group or a result of its own, every roll of it makes the same notes in the
//! same order, and its text is the same but for the dice. So the first roll to be shown leaves that
//! text with holes in it, and later rolls only fill the holes, with no walk over the tree.

use dicevm_compiler::syntax::{Function, Infix, Kind, Syntax};
use dicevm_vm::{Noted, TraceLog};
use smallvec::SmallVec;

use super::piece::push_dice;
use super::results::{NodeResults, RolledTerm};
use super::text::{self, Sink};
use crate::Die;

#[derive(Debug)]
pub(crate) struct NodeLayout {
    /// The source as a roll shows it, and then the text without its dice.
    text: String,
    /// Where the source ends.
    body_start: usize,
    holes: SmallVec<[Hole; 2]>,
}

#[derive(Debug)]
struct Hole {
    /// Its place in the text.
    at: usize,
    /// Which of a record's pools goes there.
    pool: usize,
}

/// Whether every roll of a program has the same text around its dice.
pub(super) fn is_fixed(syntax: &Syntax) -> bool {
    (0..=syntax.root()).all(|node| match syntax[node].kind {
        Kind::Infix { operator, .. } => !matches!(operator, Infix::And | Infix::Or),
        Kind::Call(function, _) => !matches!(function, Function::Repeat | Function::Choose(_)),
        Kind::If { .. }
        | Kind::For { .. }
        | Kind::Loop { .. }
        | Kind::Match { .. }
        | Kind::Given { .. } => false,
        Kind::Group { .. } | Kind::Word(_) | Kind::Record(_) | Kind::Use { .. } => false,
        Kind::Number(_)
        | Kind::Decimal { .. }
        | Kind::Parameter(_)
        | Kind::Name { .. }
        | Kind::Bound { .. } => true,
        Kind::Dice { .. } | Kind::Modified { .. } | Kind::Total { .. } | Kind::Parentheses(_) => {
            true
        }
        Kind::Prefix(..)
        | Kind::List(_)
        | Kind::Copies { .. }
        | Kind::Let { .. }
        | Kind::Hoisted { .. }
        | Kind::Field { .. } => true,
    })
}

#[inline]
fn pools(record: &TraceLog) -> SmallVec<[std::ops::Range<u32>; 8]> {
    let mut pools = SmallVec::new();
    for (_, noted) in record.notes() {
        if let Noted::Pool(dice) = noted {
            pools.push(dice);
        }
    }
    pools
}

impl NodeLayout {
    /// The layout of any one roll, given as its `record` and the `results` of that.
    pub(super) fn new(record: &TraceLog, results: &NodeResults) -> Self {
        let mut text = String::with_capacity(2 * results.program.source().len() + ": ".len());
        super::push_heading(&mut text, &results.program);
        let mut finder = HoleFinder {
            layout: Self {
                body_start: text.len(),
                text,
                holes: SmallVec::new(),
            },
            pools: &pools(record),
        };
        text::write(results, &mut finder);
        finder.layout
    }

    pub(super) fn heading(&self) -> &str {
        &self.text[..self.body_start]
    }

    /// Appends the text of the roll that made `record`.
    #[inline]
    pub(super) fn fill(&self, record: &TraceLog, out: &mut String) {
        let pools = pools(record);
        let mut written = self.body_start;
        for hole in &self.holes {
            out.push_str(&self.text[written..hole.at]);
            let dice = &pools[hole.pool];
            push_dice(
                out,
                record.entries()[dice.start as usize..dice.end as usize]
                    .iter()
                    .map(Die::new),
            );
            written = hole.at;
        }
        out.push_str(&self.text[written..]);
    }
}

struct HoleFinder<'a> {
    layout: NodeLayout,
    pools: &'a [std::ops::Range<u32>],
}

impl Sink for HoleFinder<'_> {
    fn text(&mut self, text: &str) {
        self.layout.text.text(text);
    }

    fn label(&mut self, label: &str) {
        self.layout.text.label(label);
    }

    fn word(&mut self, word: &str) {
        self.layout.text.word(word);
    }

    fn dice(&mut self, _: &[dicevm_vm::Die], term: &RolledTerm) {
        let pool = self
            .pools
            .partition_point(|pool| pool.start < term.dice.start);
        self.layout.holes.push(Hole {
            at: self.layout.text.len(),
            pool,
        });
    }
}
