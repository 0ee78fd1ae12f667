//! The tree of a roll, in the layout of the Python program `dice`.

use std::io::{self, Write};

use super::text::{MAX_DICE_SHOWN, shortened};
use crate::report::voice::Voice;
use crate::{Node, NodeKind, Outcome, Roll, printable};

/// A long chain of mixed operators would otherwise print as a triangle of spaces.
const DEEPEST_INDENT: usize = 40;
/// Every node of a chain such as `---999d6` has the whole pool. To keep a tree in proportion to its
/// roll, it lists this many values for each die and each node, and past that only totals.
const VALUES_FOR_EACH: usize = 8;
/// What any tree may list besides.
const FREE_VALUES: usize = 10_000;

/// What is left to print. A list, not recursion, since a chain may be thousands deep.
enum TreeTask {
    Open {
        node: Node,
        depth: usize,
        is_totalled: bool,
    },
    Close {
        node: Node,
        is_totalled: bool,
    },
    NewLine {
        after: &'static str,
        depth: usize,
    },
}

struct Printer<'a, W> {
    out: &'a mut W,
    voice: &'a Voice,
    tasks: Vec<TreeTask>,
    /// How many values may be listed, and how many have been.
    most_values: usize,
    values_listed: usize,
    /// The result of the whole roll, if that is a fraction.
    fraction: Option<String>,
}

pub fn write(roll: &Roll, voice: &Voice, out: &mut impl Write) -> io::Result<()> {
    let dice: usize = roll.terms().iter().map(|term| term.dice().len()).sum();
    let mut printer = Printer {
        out,
        voice,
        tasks: vec![TreeTask::Open {
            node: roll.tree(),
            depth: 0,
            is_totalled: voice.totals_root,
        }],
        most_values: FREE_VALUES + VALUES_FOR_EACH * dice,
        values_listed: 0,
        fraction: roll.fraction_text(),
    };
    while let Some(task) = printer.tasks.pop() {
        match task {
            TreeTask::Open {
                node,
                depth,
                is_totalled,
            } => printer.open(node, depth, is_totalled)?,
            TreeTask::Close { node, is_totalled } => {
                write!(printer.out, ")")?;
                printer.write_result(&node, is_totalled)?;
            }
            TreeTask::NewLine { after, depth } => {
                write!(
                    printer.out,
                    "{after}\n{}",
                    "  ".repeat(depth.min(DEEPEST_INDENT))
                )?;
            }
        }
    }
    writeln!(printer.out)
}

impl<W: Write> Printer<'_, W> {
    fn open(&mut self, node: Node, depth: usize, is_totalled: bool) -> io::Result<()> {
        self.most_values += VALUES_FOR_EACH;
        let kind = node.kind();
        let typed = node.text();
        if kind == NodeKind::Number {
            return match node.total() {
                Some(number) => write!(self.out, "{number}"),
                None => write!(self.out, "{}", printable(typed)),
            };
        }
        if kind == NodeKind::Word {
            return write!(self.out, "{}", printable(typed));
        }
        if kind == NodeKind::Roll || kind == NodeKind::Name {
            let verb = if kind == NodeKind::Roll { "roll " } else { "" };
            write!(
                self.out,
                "{verb}{}",
                (self.voice.spell_dice)(&printable(typed))
            )?;
            return self.write_result(&node, is_totalled);
        }
        let children = node.children();
        self.tasks.push(TreeTask::Close { node, is_totalled });
        self.push_children(children, depth);
        write!(self.out, "{kind}(")
    }

    fn push_children(&mut self, children: Vec<Node>, depth: usize) {
        let open = |node: Node, depth| TreeTask::Open {
            is_totalled: !node.is_read_as_pool(),
            node,
            depth,
        };
        if fits_one_line(&children, 8) {
            self.tasks
                .extend(children.into_iter().map(|child| open(child, depth)));
            return;
        }
        self.tasks.push(TreeTask::NewLine { after: "", depth });
        for (index, child) in children.into_iter().enumerate().rev() {
            self.tasks.push(open(child, depth + 1));
            self.tasks.push(TreeTask::NewLine {
                after: if index == 0 { "" } else { "," },
                depth: depth + 1,
            });
        }
    }

    fn write_result(&mut self, node: &Node, is_totalled: bool) -> io::Result<()> {
        // The root's result is the last thing to be written.
        if let Some(fraction) = self.fraction.as_ref().filter(|_| self.tasks.is_empty()) {
            return write!(self.out, " -> {fraction}");
        }
        if let Some(
            outcome
            @ (Outcome::Word(_) | Outcome::List(_) | Outcome::Words(_) | Outcome::Record(_)),
        ) = node.outcome()
        {
            if self.values_listed >= self.most_values {
                return write!(self.out, " -> …");
            }
            let shown = shortened(&outcome);
            // A value takes about this many bytes.
            self.values_listed += shown.len() / 4;
            return write!(self.out, " -> {shown}");
        }
        let values = if self.values_listed < self.most_values {
            node.values()
        } else {
            None
        };
        if let Some(values) = values {
            self.values_listed += values.len();
            if values.len() > MAX_DICE_SHOWN {
                write!(self.out, " -> [{} values]", values.len())?;
            } else {
                write!(self.out, " -> {values:?}")?;
            }
            if !is_totalled || values.len() <= 1 {
                return Ok(());
            }
        }
        match node.total() {
            Some(total) => write!(self.out, " -> {total}"),
            None => Ok(()),
        }
    }
}

/// Whether there is one operand, which has at most one of its own, and so on for some `levels`.
fn fits_one_line(operands: &[Node], levels: u8) -> bool {
    let [only] = operands else { return false };
    let inner = if levels == 0 {
        Vec::new()
    } else {
        only.children()
    };
    inner.is_empty() || fits_one_line(&inner, levels - 1)
}
