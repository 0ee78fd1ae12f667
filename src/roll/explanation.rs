//! A roll as a player would check it: each term as it was written, with its dice, and each result beside what made it.
//!
//! Markdown is one rendering of these parts. Pages that draw the dice make others.

use dicevm_compiler::syntax::{Kind, NodeId};
use dicevm_vm::{Drawn, Selection, Span, Step};
use smallvec::SmallVec;

use super::results::{NodeResults, ReachedNode, RolledTerm};
use super::text::{self, Sink};
use crate::{Die, Flag, Outcome, Roll};

/// One part of a roll's [explanation](Roll::explanation). All text may be the user's own: escape it for your format.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Part {
    /// A number, a name, a keyword, a sign or punctuation.
    Text(String),
    /// An operator between two operands.
    Operator(String),
    /// What stands inside a label's brackets.
    Label(String),
    /// What stands inside a word's quotes.
    Word(String),
    /// One term, or the pool that modifiers made of a name or a list.
    Dice {
        /// The term as it was written, with values in place of its names, and with any advantage or critical hit.
        /// It is empty for cards, and for a pool that is no term.
        notation: String,
        /// Its dice, dropped ones included.
        dice: Vec<Die>,
        /// Whether its dice count as successes and failures, and not as their values.
        has_target: bool,
    },
    /// The modifiers after a group or a parenthesis, as they were written.
    Modifiers(String),
    /// The start of a member of a group or a list, or of a round of `repeat`.
    MemberStart {
        /// What became of it, if modifiers worked on the members' totals.
        flags: Vec<Flag>,
        /// How many of those totals are lower than its own. It is 0 if no modifiers worked on them.
        rank: usize,
    },
    /// The end of the latest member, with its result unless that is plain to see.
    MemberEnd(Option<Outcome>),
}

impl Roll {
    /// All that a player needs to check the roll, in the order in which it is read. The result is not among the parts.
    ///
    /// ```
    /// use dicevm::{Outcome, Part, Roller};
    ///
    /// let roll = Roller::new().trace_faces(&dicevm::compile("1d20+5, 2d6")?, &[11, 3, 4])?;
    /// let results: Vec<_> = roll.explanation().into_iter().filter(|part| matches!(part, Part::MemberEnd(_))).collect();
    /// assert_eq!(results, [16, 7].map(|total| Part::MemberEnd(Some(Outcome::Number(total)))));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn explanation(&self) -> Vec<Part> {
        let (results, history) = self.results_with_history();
        let mut collector = Collector {
            results: &results,
            history,
            parts: Vec::with_capacity(8),
        };
        text::write(&results, &mut collector);
        collector.parts
    }
}

struct Collector<'a> {
    results: &'a NodeResults,
    history: &'a [Drawn],
    parts: Vec<Part>,
}

impl Sink for Collector<'_> {
    fn explanation(&mut self) -> Option<&mut Vec<Part>> {
        Some(&mut self.parts)
    }

    fn text(&mut self, text: &str) {
        self.parts.push(Part::Text(text.into()));
    }

    fn label(&mut self, label: &str) {
        self.parts.push(Part::Label(label.into()));
    }

    fn word(&mut self, word: &str) {
        self.parts.push(Part::Word(word.into()));
    }

    fn operator(&mut self, symbol: &str) {
        let symbol = if symbol.is_empty() { "×" } else { symbol };
        self.parts.push(Part::Operator(symbol.into()));
    }

    fn dice(&mut self, dice: &[dicevm_vm::Die], term: &RolledTerm) {
        let mut dice: Vec<_> = dice
            .iter()
            .map(|die| Die::with_history(die, self.history))
            .collect();
        if !term.worths.is_empty() {
            let mut worths = term.worths.iter().copied();
            for die in &mut dice {
                let worth = if die.is_kept() { worths.next() } else { None };
                die.mark_worth(worth.unwrap_or(0));
            }
        }
        self.parts.push(Part::Dice {
            notation: without_long_faces(notation(self.results, term)),
            has_target: dice.iter().any(Die::is_scored),
            dice,
        });
    }
}

/// The node whose text is the notation of a `term`. Modifiers that are outside a parenthesis are no part of that.
pub(super) fn written_node(results: &NodeResults, term: &RolledTerm) -> NodeId {
    let syntax = results.program.syntax();
    let dice = results[term.source].node;
    if syntax[dice].span.start == syntax[term.node].span.start {
        term.node
    } else {
        dice
    }
}

fn notation(results: &NodeResults, term: &RolledTerm) -> String {
    let program = &results.program;
    let syntax = program.syntax();
    let node = results[term.source].node;
    let whole = syntax[written_node(results, term)].span;
    let Kind::Dice {
        count,
        bare,
        modifiers,
        ..
    } = syntax[node].kind
    else {
        let is_cards = matches!(syntax[node].kind, Kind::Call(..));
        return if is_cards { "" } else { program.text(whole) }.to_owned();
    };

    // Each of these spans gives way to a text.
    let mut changes: SmallVec<[(Span, String); 2]> = SmallVec::new();
    for operand in results.operands(ReachedNode {
        node,
        result: Some(term.source),
    }) {
        let span = syntax[operand.node].span;
        let is_count = Some(operand.node) == count;
        let is_rolled = operand.result.is_some_and(|id| results[id].has_dice);
        match (syntax[operand.node].kind, results.total(operand)) {
            // Advantage and critical hits change the count and leave its text.
            (Kind::Number(number), _) if is_count => changes.push((span, number.to_string())),
            (Kind::Number(_), _) => {}
            (_, Some(value @ 0..)) if !is_rolled => changes.push((span, value.to_string())),
            (Kind::Infix { written, .. }, _) if is_count && written.start == written.end => {
                changes.push((span, format!("2×{}", program.text(span))));
            }
            _ => {}
        }
    }
    // Advantage also adds a keep, which has the text of the dice.
    for modifier in syntax[modifiers]
        .iter()
        .filter(|modifier| modifier.written == bare)
    {
        if let Step::Select(Selection::Ranks { keep_high, .. }) = modifier.step {
            let keep = if keep_high.is_some() { "kh1" } else { "kl1" };
            changes.push((
                Span {
                    start: bare.end,
                    ..bare
                },
                keep.to_owned(),
            ));
        }
    }

    changes.sort_by_key(|(span, _)| (span.start, span.end));
    let mut notation = String::new();
    let mut copied = whole.start;
    for (span, text) in changes {
        if copied <= span.start && span.end <= whole.end {
            notation += program.text(Span {
                start: copied,
                end: span.start,
            });
            notation += &text;
            copied = span.end;
        }
    }
    notation
        + program.text(Span {
            start: copied,
            ..whole
        })
}

/// A die with symbols may list its faces over several lines, which would bury the face that came up.
fn without_long_faces(mut notation: String) -> String {
    const LONGEST_FACES: usize = 40;
    if let (Some(opener), Some(closer)) = (notation.find('{'), notation.rfind('}'))
        && closer > opener + LONGEST_FACES
    {
        notation.replace_range(opener + 1..closer, "…");
    }
    notation
}
