//! The tree that `--verbose` prints, in the layout of the Python program `dice`.

use std::io::{self, Write};

use dicevm::{Dialect, Node, Roll, printable};

use super::text::MOST_DICE_SHOWN;

/// A long chain of mixed operators would otherwise print as a triangle of spaces.
const DEEPEST_INDENT: usize = 40;

/// What is left to print. A list, not recursion, since a chain may be thousands deep.
enum Task {
    /// A node at a depth, and whether its parent reads it as a number.
    Open(Node, usize, bool),
    Close(Node, bool),
    Break(&'static str, usize),
}

pub fn write(roll: &Roll, out: &mut impl Write) -> io::Result<()> {
    let program = roll.program();
    let mut tasks = vec![Task::Open(roll.tree(), 0, program.dialect() != Dialect::Pydice)];
    while let Some(task) = tasks.pop() {
        match task {
            Task::Break(before, depth) => write!(out, "{before}\n{}", "  ".repeat(depth.min(DEEPEST_INDENT)))?,
            Task::Close(node, is_summed) => {
                write!(out, ")")?;
                write_result(&node, is_summed, out)?;
            }
            Task::Open(node, depth, is_summed) => {
                let source = printable(&program.source()[node.span()]);
                match node.name() {
                    "Number" => write!(out, "{}", node.total().map_or(source, |number| number.to_string().into()))?,
                    name @ ("Roll" | "Name") => {
                        let source = if program.dialect() == Dialect::Pydice {
                            pydice_spelling(&source)
                        } else {
                            source.into_owned()
                        };
                        write!(out, "{}{source}", if name == "Roll" { "roll " } else { "" })?;
                        write_result(&node, is_summed, out)?;
                    }
                    name => {
                        write!(out, "{name}(")?;
                        let children = node.children();
                        tasks.push(Task::Close(node, is_summed));
                        push_children(name, children, depth, &mut tasks);
                    }
                }
            }
        }
    }
    writeln!(out)
}

fn push_children(parent: &str, children: Vec<Node>, depth: usize, tasks: &mut Vec<Task>) {
    const POOL_READERS: [&str; 20] = [
        "Total",
        "Sort",
        "Highest",
        "Lowest",
        "Middle",
        "Explode",
        "Reroll",
        "ForceReroll",
        "Again",
        "Successes",
        "SuccessFail",
        "Negate",
        "AddEvenSubOdd",
        "ArrayAdd",
        "ArraySub",
        "Modified",
        "Count",
        "Nth",
        "Commonest",
        "Let",
    ];
    let is_one_line = fits_one_line(&children, 8);
    if !is_one_line {
        tasks.push(Task::Break("", depth));
    }
    for (index, child) in children.into_iter().enumerate().rev() {
        let is_read_as_pool = matches!(parent, "Extend" | "Array") || index == 0 && POOL_READERS.contains(&parent);
        tasks.push(Task::Open(child, depth + usize::from(!is_one_line), !is_read_as_pool));
        if !is_one_line {
            tasks.push(Task::Break(if index == 0 { "" } else { "," }, depth + 1));
        }
    }
}

/// Whether there is one operand, which has at most one of its own, and so on for some `levels`.
fn fits_one_line(operands: &[Node], levels: u8) -> bool {
    let [only] = operands else { return false };
    let inner = if levels == 0 { Vec::new() } else { only.children() };
    inner.is_empty() || fits_one_line(&inner, levels - 1)
}

fn write_result(node: &Node, is_summed: bool, out: &mut impl Write) -> io::Result<()> {
    let values = node.values();
    match &values {
        Some(values) if values.len() > MOST_DICE_SHOWN => write!(out, " -> [{} values]", values.len())?,
        Some(values) => write!(out, " -> {values:?}")?,
        None => {}
    }
    match node.total() {
        Some(total) if values.is_none_or(|values| is_summed && values.len() > 1) => write!(out, " -> {total}"),
        _ => Ok(()),
    }
}

/// That tool shows `d%` as `1d100`, and `2dF` as `2u1`.
fn pydice_spelling(dice: &str) -> String {
    let plain =
        dicevm_compiler::plain_form(dice).replace(' ', "").replace('%', "100").replace("df", "u1").replace("uf", "u1");
    if plain.starts_with(char::is_alphabetic) { format!("1{plain}") } else { plain }
}
