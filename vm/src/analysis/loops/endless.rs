//! The loops that are sure never to end.

use crate::analysis::Horizon;
use crate::analysis::interpreter::Interpreter;
use crate::{BlockOp, Code, EndOp, ErrorKind, Fallible, Op, Problem};

/// Refuses a loop that every roll comes to, and whose test holds in every state that it can have.
pub fn refuse_endless_loops(code: &Code) -> Fallible<()> {
    if code.loops.is_empty() {
        return Ok(());
    }
    let mut interpreter = Interpreter::new(code, Horizon::Possible, None);
    interpreter.run(0..code.ops.len());
    if interpreter.loops.divides_by_zero {
        return Ok(());
    }
    let mut endless = interpreter.loops.endless;
    endless.sort_unstable();
    match always_run(code).find(|at| endless.binary_search(&(at + 1)).is_ok()) {
        Some(at) => {
            let message = if code.tries().is_some_and(|tries| tries.test.start == at + 1) {
                "the test of `given` never holds"
            } else {
                "this loop would never end, because its test holds after every round"
            };
            Err(Problem::new(ErrorKind::Endless, message).at(code.sites[at].span))
        }
        None => Ok(()),
    }
}

/// The instructions outside any block that a roll may skip.
fn always_run(code: &Code) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| {
        let op = code.ops[at];
        let next = if let Op::End(EndOp::While(index)) = op {
            code.loops[index as usize].result.start
        } else if matches!(
            op,
            Op::Block(BlockOp::If { .. })
                | Op::Block(BlockOp::Repeat { .. })
                | Op::Block(BlockOp::For(_))
        ) {
            code.after(at)
        } else {
            at + 1
        };
        (next < code.ops.len()).then_some(next)
    })
}
