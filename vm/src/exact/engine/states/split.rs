//! Which expressions of a routine are parts, and so are left to the rest of the engine.
//!
//! Steps are far quicker than that engine for one value, but they take each outcome of each part in turn. So dice
//! that combine with other dice, and pools that fall in many ways, stay whole.

use std::collections::{BTreeMap, BTreeSet};

use super::order::Order;
use crate::Fallible;
use crate::bytecode::tree::ValueType;
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::engine::reads::SlotCounts;
use crate::{BlockOp, Code, Op, PoolOp, Sides};

/// The most ways for the named pools of one expression to fall, if steps are to take them one at a time.
const MAX_LISTED_ROLLS: f64 = 512.0;

/// About how many different cards a deck has.
const KINDS_OF_CARD: f64 = 13.0;

/// How the work of an expression is divided between steps and the rest of the engine.
pub(super) struct Division {
    pub skipped: BTreeMap<usize, Skipped>,
    /// The lists that steps must make, since their order matters.
    pub listed_in_order: BTreeSet<usize>,
}

/// An expression whose instructions get no steps.
pub(super) enum Skipped {
    Part,
    /// A pool whose `readings` are listed in its place.
    ReadPool {
        binder: usize,
        readings: Vec<usize>,
    },
    /// One of those readings.
    Reading,
}

impl<C: Chance> Evaluator<'_, C> {
    /// Divides the work of the expression at `root`. The `outer` names are the same in every node.
    pub(super) fn divide(&mut self, root: usize, outer: SlotCounts) -> Fallible<Division> {
        let code = self.code;
        let mut skipped = BTreeMap::new();
        let mut listed_in_order = BTreeSet::new();
        let mut waiting = vec![root];
        while let Some(at) = waiting.pop() {
            let binds_pool = matches!(code.ops[at], Op::Block(BlockOp::Let { pool: true, .. }));
            if skipped.contains_key(&at) {
                continue;
            } else if listed_in_order.contains(&at) || !self.is_whole_part(at, outer)? {
                if let Some((pool, Order::AsListed)) = self.order_needed_by(at)? {
                    listed_in_order.insert(pool);
                }
                waiting.extend(code.subexpressions(at));
            } else if binds_pool
                && !self.is_same_in_every_node(at, outer)?
                && let Some(readings) = self.list_readings(at, outer)?
            {
                skipped.insert(
                    code.operand(at),
                    Skipped::ReadPool {
                        binder: at,
                        readings: readings.clone(),
                    },
                );
                skipped.extend(
                    readings
                        .into_iter()
                        .map(|reading| (reading, Skipped::Reading)),
                );
                waiting.extend(code.subexpressions(at));
            } else {
                skipped.insert(at, Skipped::Part);
            }
        }
        Ok(Division {
            skipped,
            listed_in_order,
        })
    }

    pub(super) fn is_whole_part(&self, at: usize, outer: SlotCounts) -> Fallible<bool> {
        let code = self.code;
        let op = code.ops[at];
        let extent = code.extent(at);
        if self.methods.chooses(extent.clone()) {
            return Ok(false);
        }
        if self.stand_ins.covers(&extent)
            || matches!(
                op,
                Op::Block(BlockOp::For(_) | BlockOp::Repeat { .. } | BlockOp::Loop(_))
            )
        {
            return Ok(true);
        }
        let is_random = |at: usize| self.methods.draws(code.extent(at));
        let gives = code.type_of(at);
        if (is_random(at) || gives == ValueType::Pool)
            && !matches!(op, Op::Load { .. } | Op::Record(_))
            && self.is_same_in_every_node(at, outer)?
        {
            return Ok(true);
        }
        let random_operands = code
            .operands(at)
            .filter(|&operand| is_random(operand))
            .count();
        let gives_record = matches!(gives, ValueType::Record(_));
        Ok(match op {
            Op::Record(_) | Op::Load { .. } => false,
            Op::Number(_) | Op::Pool(PoolOp::Join | PoolOp::Without | PoolOp::List(_)) => {
                random_operands > 1
            }
            Op::RollTotal(_) | Op::RollPool(_) | Op::Pool(_) => random_operands > 0,
            Op::Block(BlockOp::Let {
                pool: true,
                slot: _,
            }) if random_operands > 0 && gives_record => {
                self.budget.charge(extent.len(), 1)?;
                rolls_to_list(code, at) > MAX_LISTED_ROLLS
            }
            Op::Block(_) => random_operands > 0 && !gives_record,
            Op::End(_) => unreachable!("it only ends a block"),
        })
    }

    /// Whether the expression at `at` reads only its own names and the `outer` ones.
    fn is_same_in_every_node(&self, at: usize, outer: SlotCounts) -> Fallible<bool> {
        let bound = self.code.names_bound_at(at);
        let varies = |op: &Op| {
            let Op::Load { pool, slot } = *op else {
                return false;
            };
            let varying = if pool {
                outer.pools..bound.pools.into()
            } else {
                outer.numbers..bound.numbers.into()
            };
            varying.contains(&slot.into())
        };
        let ops = &self.code.ops[self.code.extent(at)];
        let first = ops.iter().position(varies);
        self.budget.charge(first.unwrap_or(ops.len()), 2)?;
        Ok(first.is_none())
    }
}

/// About how many ways there are for all the pools of the expression at `at`, which gives a record, to fall.
fn rolls_to_list(code: &Code, at: usize) -> f64 {
    // A record with a deck in it needs each hand in any case, and what a `for` makes of that.
    let needs_each_hand = code.type_of(at).fields().pools > 0;
    let multisets = |size: i64, faces: f64| {
        (1..=size.min(64))
            .map(|count| (faces + count as f64 - 1.0) / count as f64)
            .product()
    };
    let ways = |at: usize| -> f64 {
        if let Op::RollPool(term) = code.ops[at] {
            let term = &code.terms[term as usize];
            match (term.count, &term.sides) {
                (Some(count), Sides::Fixed(faces)) if term.steps.is_empty() => {
                    multisets(count, faces.size() as f64)
                }
                _ => f64::INFINITY,
            }
        } else if code.ops[at] == Op::Pool(PoolOp::Deal) {
            let cards = code
                .operands(at)
                .next()
                .and_then(|cards| code.constant_at(cards));
            if needs_each_hand {
                1.0
            } else {
                cards.map_or(f64::INFINITY, |cards| multisets(cards, KINDS_OF_CARD))
            }
        } else if needs_each_hand && matches!(code.ops[at], Op::Block(BlockOp::For(_))) {
            1.0
        } else if matches!(
            code.ops[at],
            Op::Block(BlockOp::For(_) | BlockOp::Repeat { .. } | BlockOp::Loop(_))
                | Op::Pool(PoolOp::Modify(_))
        ) {
            let draws = code.ops[code.extent(at)].iter().any(|&op| code.draws(op));
            if draws && code.type_of(at) == ValueType::Pool {
                f64::INFINITY
            } else {
                1.0
            }
        } else {
            1.0
        }
    };
    code.extent(at).map(ways).product()
}
