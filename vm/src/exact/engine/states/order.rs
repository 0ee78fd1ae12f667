//! The order in which a roll has the elements of a pool, as far as the bytecode shows it.
//!
//! It matters in two places. A player in a `for` has seen all the elements, but only those dice of the body that the
//! earlier elements rolled. And of options that are equally good, the first is taken.

use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::scalar::constant_elements;
use crate::{BlockOp, Draw, ErrorKind, Fallible, Op, PoolOp, Problem, Step};

pub(super) enum Order {
    Ascending,
    Descending,
    /// The pool always has these elements.
    Constant(Vec<i64>),
    /// The pool is a list that is written in place.
    AsListed,
    /// Every order is as likely as any other, and no pick so far can have depended on it.
    Random,
    /// Only the number of elements is read.
    Unread,
}

impl<C: Chance> Evaluator<'_, C> {
    /// If the instruction at `at` takes a pool whose order matters, that operand and its order.
    pub(super) fn order_needed_by(&self, at: usize) -> Fallible<Option<(usize, Order)>> {
        let code = self.code;
        if let Op::Pool(PoolOp::Choose {
            player: _,
            takes_count: false,
        }) = code.ops[at]
        {
            let pool = code.operand(at);
            // Among dice that are equally good, the lowest is taken.
            let order = self
                .order_of(pool, at)?
                .filter(|order| !matches!(order, Order::Random));
            return Ok(Some((pool, order.unwrap_or(Order::Ascending))));
        }
        let Op::Block(BlockOp::For(index)) = code.ops[at] else {
            return Ok(None);
        };
        let each = &code.fors[index as usize];
        let pool = code.operand(at);
        let body = each.start()..each.value.end;
        self.budget.charge(body.len(), price::ELEMENT)?;
        let order = if !code.ops[body.clone()].contains(&Op::Load {
            pool: false,
            slot: each.slot,
        }) {
            Order::Unread
        } else if !self.methods.chooses(body) {
            Order::Ascending
        } else {
            self.order_of(pool, at)?
                .ok_or_else(|| unknown_order().at(code.sites[at].span))?
        };
        Ok(Some((pool, order)))
    }

    /// The order of the pool that the `operand` of the instruction at `user` gives.
    fn order_of(&self, operand: usize, user: usize) -> Fallible<Option<Order>> {
        let code = self.code;
        let mut at = operand;
        // A `for` gives its values in the order of its elements, so a random order stays random.
        let mut is_mapped = false;
        loop {
            self.budget.charge(code.extent(at).len(), price::ROW)?;
            if !is_mapped && let Some(elements) = constant_elements(code, at) {
                self.budget.charge(elements.len(), price::ROW)?;
                return Ok(Some(Order::Constant(elements)));
            }
            let op = code.ops[at];
            if let Op::Load { pool: _, slot } = op {
                let Some(binder) = self.binder_of(slot, at)? else {
                    return Ok(None);
                };
                at = code.operand(binder);
            } else if let Op::Block(BlockOp::Let { .. } | BlockOp::Unpack(_)) = op {
                at = code.result_of(&code.body(at));
            } else if let Op::Block(BlockOp::For(_)) = op {
                at = code.operand(at);
                is_mapped = true;
            } else if self.falls_in_random_order(at) {
                return Ok(self.is_first_to_see(at, user)?.then_some(Order::Random));
            } else {
                return Ok(fixed_order(op, at == operand).filter(|_| !is_mapped));
            }
        }
    }

    /// The `Let` that binds the pool which the instruction at `load` finds in a `slot`, unless it is a field.
    fn binder_of(&self, slot: u16, load: usize) -> Fallible<Option<usize>> {
        self.budget.charge(load, 2)?;
        let binds_it = |&at: &usize| {
            self.code.ops[at] == Op::Block(BlockOp::Let { pool: true, slot })
                && load < self.code.after(at)
        };
        Ok((0..load).rfind(binds_it))
    }

    fn falls_in_random_order(&self, at: usize) -> bool {
        let code = self.code;
        if let Op::RollPool(term) = code.ops[at] {
            let treats_dice_alike =
                |(step, _): &(Step, _)| matches!(step, Step::Map(_) | Step::Draw(Draw::Reroll(_)));
            return code
                .steps_of(&code.terms[term as usize])
                .iter()
                .all(treats_dice_alike);
        }
        matches!(
            code.ops[at],
            Op::Pool(PoolOp::Deal) | Op::Block(BlockOp::Repeat { .. })
        )
    }

    /// Whether the instruction at `user` runs once after the pool at `made`, with no choice in between.
    fn is_first_to_see(&self, made: usize, user: usize) -> Fallible<bool> {
        let code = self.code;
        self.budget.charge(user - made, 2)?;
        let repeats_user = |at: usize| {
            matches!(
                code.ops[at],
                Op::Block(BlockOp::For(_) | BlockOp::Repeat { .. } | BlockOp::Loop(_))
            ) && user < code.after(at)
        };
        Ok(!self.methods.chooses(made..user) && !(made..user).any(repeats_user))
    }
}

fn fixed_order(op: Op, is_in_place: bool) -> Option<Order> {
    let Op::Pool(op) = op else { return None };
    match op {
        PoolOp::Range | PoolOp::List(1) => Some(Order::Ascending),
        PoolOp::Regroup(_) | PoolOp::Choose { .. } => Some(Order::Descending),
        PoolOp::List(_) => is_in_place.then_some(Order::AsListed),
        PoolOp::Modify(_) | PoolOp::Join | PoolOp::Without | PoolOp::Deal => None,
        PoolOp::Total | PoolOp::Length | PoolOp::Count(_) | PoolOp::Nth | PoolOp::Commonest => None,
    }
}

fn unknown_order() -> Problem {
    Problem::new(
        ErrorKind::Invalid,
        "what to pick here depends on the order of this pool, which is not known. To go through a pool `p` from its \
         highest element, write `for k in 1..count(p) give let x = nth(p, k) in …`",
    )
}
