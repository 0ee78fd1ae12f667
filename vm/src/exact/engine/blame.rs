//! Which part of a program an error points at.
//!
//! A budget runs out wherever the work happens to be, which is often some cheap instruction deep in a loop.
//! So a refusal points at the innermost part that took most of the work.

use super::{Evaluator, WorkItem};
use crate::exact::chance::Chance;
use crate::exact::halt::Halt;
use crate::{BlockOp, ErrorKind, Name, Op, PoolOp};

impl<C: Chance> Evaluator<'_, C> {
    /// Places a `halt` that came from a `piece`, which began once so much `work` had been done.
    #[cold]
    pub(super) fn placed(&self, halt: Halt, piece: WorkItem, work: u64) -> Halt {
        let (WorkItem::Instruction(at) | WorkItem::Root(at) | WorkItem::StandIn(at)) = piece;
        let span = self.code.sites[at].span;
        match halt {
            Halt::Failed(problem)
                if problem.kind() == ErrorKind::Budget
                    && problem.span().is_none()
                    && self.budget.was_mostly_after(work) =>
            {
                let part = self.costly_part(piece, self.code.ops[at]);
                problem
                    .reworded(|refusal| format!("{refusal}; most of it goes on {part}"))
                    .at(span)
                    .into()
            }
            Halt::Failed(_) | Halt::NeedsOrder => halt.at(span),
        }
    }

    fn costly_part(&self, piece: WorkItem, op: Op) -> &'static str {
        const READING: &str = "this reading of a pool, which must tell too many of its rolls apart; fewer dice or faces would help, as would reading it in fewer ways";
        if matches!(piece, WorkItem::Root(root) if self.methods.needs(root).walk) {
            return READING;
        }
        match op {
            Op::Block(BlockOp::Let {
                pool: true,
                slot: _,
            }) => READING,
            Op::Block(BlockOp::Let { .. } | BlockOp::Unpack(_)) => {
                "this, which is worked out again for each value of a name; it would help to name fewer rolls at once, or to name just the total or the test that is needed"
            }
            Op::Block(BlockOp::Loop(_)) => {
                "this loop, which has too many states or rounds; it would help to keep its fields within bounds, or to let it end sooner"
            }
            Op::Block(BlockOp::For(_)) => "this `for`, which has too many elements or results",
            Op::RollTotal(_) | Op::RollPool(_) | Op::Pool(PoolOp::Modify(_)) => {
                "these dice, which can fall in too many ways"
            }
            Op::Number(_)
            | Op::Pool(_)
            | Op::Record(_)
            | Op::Load { .. }
            | Op::Block(_)
            | Op::End(_) => "this step, which has too many outcomes to combine",
        }
    }
}

/// Says that there are so many `states`, and which `names` make them many. Each comes with its count of values.
pub(super) fn size_in_words<'a>(
    states: usize,
    names: impl Iterator<Item = (Option<&'a Name>, usize)>,
) -> String {
    const MAX_NAMES: usize = 4;
    let mut names: Vec<_> = names
        .filter_map(|(name, values)| Some((name?, values)))
        .filter(|&(_, values)| values > 2)
        .collect();
    names.sort_by_key(|&(_, values)| std::cmp::Reverse(values));
    let counts: Vec<_> = names
        .iter()
        .take(MAX_NAMES)
        .map(|(name, values)| format!("`{}` has {values} values", name.text))
        .collect();
    let Some((widest, _)) = names.first() else {
        return format!("more than {states} states");
    };
    format!(
        "more than {states} states. So far {}. It would help to keep `{}` within bounds, or to hold less in it",
        counts.join(", "),
        widest.text
    )
}
