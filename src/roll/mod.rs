//! A traced roll. It holds a flat record, and works out its text, terms and tree when asked.

mod critical;
mod die;
mod explanation;
mod json;
mod kind;
mod labels;
mod layout;
mod markdown;
mod matcher;
mod node;
mod notes;
mod piece;
mod recipe;
mod results;
mod rounds;
mod term;
mod text;
mod value;

use std::fmt;
use std::sync::OnceLock;

use dicevm_vm::{Drawn, FaceOrigin, Machine, Noted, Recorder, Replay, Source, TraceLog};

pub use self::critical::Critical;
pub use self::die::{Die, Flag};
pub use self::explanation::Part;
pub use self::kind::NodeKind;
pub(crate) use self::layout::NodeLayout;
pub use self::markdown::markdown_text;
pub(crate) use self::markdown::{LONGEST_MESSAGE, cut_to, length_of};
pub use self::node::Node;
pub use self::piece::Piece;
use self::piece::{EachPiece, push_number};
use self::results::NodeResults;
pub use self::term::Term;
use crate::{Outcome, Program, printable};

/// One roll, with every die. It displays as `2d6!: [4, 6!, 2] = 12`.
#[derive(Clone, Debug)]
pub struct Roll {
    program: Program,
    total: i64,
    record: TraceLog,
    origin: FaceOrigin,
    /// Made when something first needs the history of the dice.
    replayed: OnceLock<Box<Replayed>>,
}

/// The same roll, in which each die knows its place in the history.
#[derive(Clone, Debug)]
struct Replayed {
    record: TraceLog,
    history: Vec<Drawn>,
}

impl Roll {
    #[inline]
    pub(crate) fn new(program: Program, total: i64, record: TraceLog, origin: FaceOrigin) -> Self {
        Self {
            program,
            total,
            record,
            origin,
            replayed: OnceLock::new(),
        }
    }

    /// The result as one number. That of a word is its place among the program's words, that of a record
    /// is its first field's, and that of `each(p)` is the total of `p`.
    pub fn total(&self) -> i64 {
        self.total
    }

    /// The whole result: a number, a word, a list or a record.
    pub fn outcome(&self) -> Outcome {
        match self.program.code().record() {
            Some(_) => self.program.outcome_of(&self.record.row()),
            None if self.program.may_end_on_fraction() => self.true_total().into(),
            None => self.program.outcome_of(&[self.total]),
        }
    }

    /// How often the roll was started before the tests of its `given` held, counting the last time. That is the try
    /// whose dice it shows. It is 1 for a program with no `given`.
    pub fn tries(&self) -> u64 {
        tries(&self.program, &self.record)
    }

    /// What was rolled. It has the comment and the warnings.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The expression with its dice in place of its terms, such as `[4, 6!, 2]+3`.
    pub fn text(&self) -> String {
        let mut text = self.room_for_text();
        match self.layout() {
            Some(layout) => layout.fill(&self.record, &mut text),
            None => text::write(&self.results(), &mut text),
        }
        text
    }

    #[inline]
    fn room_for_text(&self) -> String {
        String::with_capacity(
            2 * self.program.source().len() + 6 * self.record.entries().len() + 16,
        )
    }

    #[inline]
    fn layout(&self) -> Option<&NodeLayout> {
        let find = || {
            layout::is_fixed(self.program.syntax())
                .then(|| Box::new(NodeLayout::new(&self.record, &self.results())))
        };
        self.program.layout().get_or_init(find).as_deref()
    }

    /// Hands over [`text`](Self::text) piece by piece, for a format of your own.
    ///
    /// ```
    /// use dicevm::{Piece, Roller};
    ///
    /// let roll = Roller::new().trace_faces(&dicevm::compile("2d20kh1+5")?, &[4, 17])?;
    /// let mut markdown = String::new();
    /// roll.for_each_piece(|piece| match piece {
    ///     Piece::Dice(dice) => {
    ///         for die in dice {
    ///             let mark = if die.is_kept() { "**" } else { "~~" };
    ///             markdown += &format!("{mark}{}{mark} ", die.value());
    ///         }
    ///     }
    ///     other => markdown += &other.to_string(),
    /// });
    /// assert_eq!(markdown, "~~4~~ **17** +5");
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn for_each_piece(&self, take: impl FnMut(Piece<'_>)) {
        let (results, history) = self.results_with_history();
        text::write(&results, &mut EachPiece { take, history });
    }

    /// The kept elements, where the result is a pool or a list with no target.
    pub fn values(&self) -> Option<Vec<i64>> {
        self.results().numbers(0)
    }

    /// Every term that was rolled, those that gave another's count or sides included.
    pub fn terms(&self) -> Vec<Term> {
        let (results, history) = self.results_with_history();
        results
            .terms
            .iter()
            .map(|term| Term::new(term, &results, history))
            .collect()
    }

    /// Every face that was drawn, in draw order, so that [`trace_faces`](crate::Roller::trace_faces) replays the roll.
    /// Only a roll whose wild dice were made plain, by `trace_min` or `trace_max`, does not replay.
    pub fn faces(&self) -> Vec<i64> {
        self.replayed()
            .history
            .iter()
            .map(|drawn| drawn.face)
            .collect()
    }

    /// The faces that one of this roll's dice showed before its [natural](Die::natural) one, the earliest first.
    ///
    /// ```
    /// let roll = dicevm::Roller::new().trace_faces(&dicevm::compile("1d6r<3")?, &[1, 2, 5])?;
    /// let die = roll.terms()[0].dice()[0];
    /// assert_eq!((roll.replaced(&die), die.natural()), (vec![1, 2], 5));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn replaced(&self, die: &Die) -> Vec<i64> {
        die.replaced(&self.replayed().history)
            .iter()
            .map(|drawn| drawn.face)
            .collect()
    }

    /// The expression as a tree, with each node's result.
    pub fn tree(&self) -> Node {
        Node::root(self.results())
    }

    fn results(&self) -> NodeResults {
        matcher::results(&self.program, &self.record)
    }

    fn results_with_history(&self) -> (NodeResults, &[Drawn]) {
        let Replayed { record, history } = self.replayed();
        (matcher::results(&self.program, record), history)
    }

    fn replayed(&self) -> &Replayed {
        self.replayed.get_or_init(|| {
            let mut replay = Replay::new(self.origin, self.record.inputs());
            let mut recorder = Recorder::default();
            Machine::default()
                .trace(
                    self.program.traced_code(),
                    Source::Replayed(&mut replay),
                    &mut recorder,
                )
                .expect("the same dice give the same roll");
            Box::new(Replayed {
                record: recorder.finish(&[]),
                history: replay.history,
            })
        })
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.room_for_text();
        if let Some(layout) = self.layout() {
            text.push_str(layout.heading());
            layout.fill(&self.record, &mut text);
        } else {
            push_heading(&mut text, &self.program);
            text::write(&self.results(), &mut text);
        }
        text.push_str(" = ");
        self.push_result(&mut text);
        f.write_str(&text)
    }
}

impl Roll {
    /// The result as the roll displays it, such as `17`, `4.67` or `(hit: 1, damage: 6)`.
    pub fn result_text(&self) -> String {
        let mut text = String::new();
        self.push_result(&mut text);
        text
    }

    fn push_result(&self, text: &mut String) {
        if let Some(fraction) = self.fraction_text() {
            *text += &fraction;
        } else if self.program.has_plain_total() {
            push_number(text, self.total);
        } else {
            *text += &self.outcome().to_string();
        }
    }
}

/// The VM notes the tries last, under the number that is past the last node's.
fn tries(program: &Program, record: &TraceLog) -> u64 {
    if !program.code().has_condition() {
        return 1;
    }
    let name = program.syntax().size() as u32;
    let tries = record.notes().find_map(|noted| match noted {
        (node, Noted::Runs(tries)) if node == name => Some(tries),
        _ => None,
    });
    tries.unwrap_or(1)
}

fn push_heading(out: &mut String, program: &Program) {
    out.extend([printable(program.source()).trim(), ": "]);
}
