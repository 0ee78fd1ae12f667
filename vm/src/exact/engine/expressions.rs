//! The bytecode as a tree of expressions, and which of those are worth a walk.
//!
//! Some instructions must know just which values a pool has: a `let` that reads it twice, `sets`, `deal` and
//! so on. The smallest expression around one that gives no pool is a *root*, and is walked as a whole.

use std::collections::BTreeMap;
use std::ops::{Index, Range};

use smallvec::SmallVec;

use crate::bytecode::DiceTerm;
use crate::exact::walk::can_follow;
use crate::{Code, Draw, Fields, Gather, Op, Sides, Step, Unique};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Number,
    Pool,
    Record(Fields),
}

/// An instruction, with its blocks and with the instructions that give its operands.
#[derive(Clone, Default)]
pub(super) struct Expression {
    pub ops: Range<usize>,
    /// The places of their instructions: those of numbers in order, and then those of pools or of a record.
    pub operands: SmallVec<[usize; 2]>,
    pub kind: Kind,
    /// Whether its value may be random, once the names outside it have theirs.
    pub is_random: bool,
    /// Whether it would have to list the rolls of a pool.
    pub wants_walk: bool,
}

/// Each expression, by the place of its instruction. It is empty if there is nothing to walk.
#[derive(Default)]
pub(super) struct Expressions {
    all: Vec<Expression>,
    /// By the start of a block, the expression that gives its value.
    results: Vec<usize>,
    /// By the place where they start, the roots, innermost first.
    roots: Vec<SmallVec<[usize; 2]>>,
    /// By the place of a `Let`, the `Load` of a pool that a roll uses at most once.
    lone_loads: BTreeMap<usize, usize>,
}

impl Index<usize> for Expressions {
    type Output = Expression;

    fn index(&self, at: usize) -> &Expression {
        &self.all[at]
    }
}

impl Expressions {
    pub fn of(code: &Code) -> Self {
        // `Lift` interleaves the instructions of different expressions.
        let has_lift = code.ops.iter().any(|op| matches!(op, Op::Lift(_)));
        if has_lift || !code.ops.iter().any(|&op| lists_rolls(code, op)) {
            return Self::default();
        }
        let len = code.ops.len();
        let mut table = Self {
            all: vec![Expression::default(); len],
            results: vec![0; len],
            roots: vec![SmallVec::new(); len],
            lone_loads: lone_loads(code),
        };
        table.add_all(code);
        table
    }

    pub fn result_of(&self, block: &Range<usize>) -> usize {
        self.results[block.start]
    }

    /// The roots whose instructions start at `place`, outermost first.
    pub fn roots_from(&self, place: usize) -> impl Iterator<Item = usize> {
        self.roots.get(place).into_iter().flatten().rev().copied()
    }

    pub fn lone_load(&self, binding: usize) -> Option<usize> {
        self.lone_loads.get(&binding).copied()
    }

    /// One pass over the instructions. One that has blocks waits until they end, so nothing recurses.
    fn add_all(&mut self, code: &Code) {
        // The expressions whose values nothing has taken yet.
        let mut values: Vec<usize> = Vec::new();
        // Each instruction that waits, with its operands.
        let mut open: Vec<(usize, SmallVec<[usize; 2]>)> = Vec::new();
        for (at, &op) in code.ops.iter().enumerate() {
            if !ends_block(op) {
                let operands: SmallVec<[usize; 2]> = values.drain(values.len() - operand_count(code, op)..).collect();
                if let Some(load) = self.lone_load(at) {
                    self.all[load].is_random = self.all[operands[0]].is_random;
                }
                open.push((at, operands));
            }
            while let Some((ended, operands)) = open.pop_if(|(opener, _)| code.after(*opener) == at + 1) {
                self.add(code, ended, operands, &mut values);
            }
        }
        self.results[0] = values[0];
    }

    /// Adds the expression of the instruction at `at`. On top of the `values`, it takes the place of its blocks' results.
    fn add(&mut self, code: &Code, at: usize, mut operands: SmallVec<[usize; 2]>, values: &mut Vec<usize>) {
        let first = operands.first().map_or(at, |&first| self.all[first].ops.start);
        operands.sort_by_key(|&operand| self.all[operand].kind != Kind::Number);
        let blocks = blocks_of(code, at);
        let results: SmallVec<[usize; 3]> = values.drain(values.len() - blocks.len()..).collect();
        for (block, &result) in blocks.iter().zip(&results) {
            self.results[block.start] = result;
        }
        self.all[at] = self.expression(code, at, first..code.after(at), operands, &results);
        if self.all[at].wants_walk && self.all[at].kind != Kind::Pool {
            self.roots[first].push(at);
        }
        values.push(at);
    }

    fn expression(
        &self,
        code: &Code,
        at: usize,
        ops: Range<usize>,
        operands: SmallVec<[usize; 2]>,
        blocks: &[usize],
    ) -> Expression {
        let op = code.ops[at];
        let draws = matches!(op, Op::RollTotal(_) | Op::RollPool(_) | Op::Deal)
            || matches!(op, Op::Modify(modifier) if code.modifiers[modifier as usize].properties().draws);
        let parts = || operands.iter().chain(blocks).map(|&part| &self.all[part]);
        let has_random_operand = draws || operands.iter().any(|&operand| self.all[operand].is_random);
        let lists = lists_rolls(code, op) && has_random_operand && self.lone_load(at).is_none();
        let passes_walk_on = !matches!(op, Op::Loop(_)) && !is_unwalkable_modifier(code, op);
        Expression {
            kind: kind_of(code, op).unwrap_or_else(|| self.all[blocks[blocks.len() - 1]].kind),
            is_random: self.all[at].is_random || draws || parts().any(|part| part.is_random),
            wants_walk: lists || passes_walk_on && parts().any(|part| part.wants_walk && part.kind == Kind::Pool),
            ops,
            operands,
        }
    }
}

/// Whether, short of a walk, an instruction lists the rolls of its pool.
fn lists_rolls(code: &Code, op: Op) -> bool {
    matches!(op, Op::Let { pool: true, .. } | Op::Commonest | Op::Regroup(_) | Op::Without | Op::Deal)
        || matches!(op, Op::RollTotal(term) | Op::RollPool(term) if is_a_hand(code, &code.terms[term as usize]))
}

/// Whether a term starts with dice that all differ, which are cards from a deck of its faces.
pub(super) fn is_a_hand(code: &Code, term: &DiceTerm) -> bool {
    let [(Step::Draw(Draw::Unique(Unique { when: None, once: false })), _), later @ ..] = code.steps_of(term) else {
        return false;
    };
    let has_even_faces = !matches!(&term.sides, Sides::Fixed(faces) if faces.listed().is_some());
    has_even_faces && later.iter().all(|(step, _)| can_follow(step, true))
}

pub(super) fn is_unwalkable_modifier(code: &Code, op: Op) -> bool {
    let Op::Modify(modifier) = op else { return false };
    let modifier = code.modifiers[modifier as usize];
    !can_follow(&modifier, modifier.rolled() == 0)
}

fn ends_block(op: Op) -> bool {
    matches!(
        op,
        Op::Else { .. } | Op::Next { .. } | Op::Where(_) | Op::NextElement(_) | Op::While(_) | Op::NextRound(_)
    )
}

/// A record counts as one.
fn operand_count(code: &Code, op: Op) -> usize {
    match op {
        Op::Constant(_) | Op::Large(_) | Op::Load { pool: _, slot: _ } => 0,
        Op::Unary(_) | Op::BinaryWith(_, _) | Op::Total | Op::Length | Op::Commonest | Op::Regroup(_) => 1,
        Op::If { .. } | Op::Let { .. } | Op::Repeat { .. } | Op::Unpack(_) | Op::For(_) | Op::Loop(_) => 1,
        Op::Binary(_) | Op::Join | Op::Count(_) | Op::Nth | Op::Range | Op::Without | Op::Deal => 2,
        Op::Expect { is_word: _ } => 2,
        Op::RollTotal(term) | Op::RollPool(term) => {
            let term = &code.terms[term as usize];
            usize::from(term.count.is_none()) + usize::from(matches!(term.sides, Sides::Rolled(_)))
        }
        Op::Modify(modifier) => 1 + code.modifiers[modifier as usize].rolled(),
        Op::List(len) => len as usize,
        Op::Record(Fields { numbers, pools }) => usize::from(numbers) + usize::from(pools),
        Op::Lift(_) | Op::Else { .. } | Op::Next { .. } => unreachable!("it starts no expression"),
        Op::Where(_) | Op::NextElement(_) | Op::While(_) | Op::NextRound(_) => unreachable!("it only ends a block"),
    }
}

/// `None` if it gives what its last block does.
fn kind_of(code: &Code, op: Op) -> Option<Kind> {
    let number_or = |pool: bool| if pool { Kind::Pool } else { Kind::Number };
    Some(match op {
        Op::Constant(_) | Op::Large(_) | Op::Unary(_) | Op::Binary(_) | Op::BinaryWith(_, _) => Kind::Number,
        Op::RollTotal(_) | Op::Total | Op::Length | Op::Count(_) | Op::Nth | Op::Commonest => Kind::Number,
        Op::Lift(_) | Op::Expect { is_word: _ } => Kind::Number,
        Op::RollPool(_) | Op::Modify(_) | Op::List(_) | Op::Join => Kind::Pool,
        Op::Range | Op::Regroup(_) | Op::Without | Op::Deal => Kind::Pool,
        Op::Load { pool, slot: _ } | Op::Repeat { pool, len: _ } => number_or(pool),
        Op::Record(fields) => Kind::Record(fields),
        Op::For(index) => match code.fors[index as usize].gather {
            Gather::List => Kind::Pool,
            Gather::Total => Kind::Number,
            Gather::Totals(numbers) => Kind::Record(Fields { numbers, pools: 0 }),
        },
        Op::If { .. } | Op::Let { .. } | Op::Unpack(_) | Op::Loop(_) => return None,
        Op::Else { .. } | Op::Next { .. } | Op::Where(_) | Op::NextElement(_) | Op::While(_) | Op::NextRound(_) => {
            unreachable!("it only ends a block")
        }
    })
}

pub(super) fn blocks_of(code: &Code, at: usize) -> SmallVec<[Range<usize>; 3]> {
    let op = code.ops[at];
    if let Op::If { .. } = op {
        code.branches(at).into_iter().collect()
    } else if let Op::Let { .. } | Op::Repeat { .. } = op {
        [code.body(at)].into_iter().collect()
    } else if let Op::Unpack(index) = op {
        [code.unpackings[index as usize].body.clone()].into_iter().collect()
    } else if let Op::For(index) = op {
        let each = &code.fors[index as usize];
        each.test.iter().chain([&each.value]).cloned().collect()
    } else if let Op::Loop(index) = op {
        let parts = &code.loops[index as usize];
        [&parts.test, &parts.next, &parts.result].into_iter().cloned().collect()
    } else {
        SmallVec::new()
    }
}

/// By the place of its `Let`, the `Load` of each pool that has just one, outside any block that repeats.
fn lone_loads(code: &Code) -> BTreeMap<usize, usize> {
    let mut loads = BTreeMap::<usize, Option<usize>>::new();
    let mut binder_of_slot = BTreeMap::new();
    let mut repeated: Vec<Range<usize>> = Vec::new();
    for (at, &op) in code.ops.iter().enumerate() {
        while repeated.pop_if(|block| block.end <= at).is_some() {}
        if let Op::Repeat { .. } | Op::For(_) | Op::Loop(_) = op {
            repeated.push(at..code.after(at));
        } else if let Op::Let { pool: true, slot, len: _ } = op {
            binder_of_slot.insert(slot, at);
        } else if let Op::Load { pool: true, slot } = op
            && let Some(&binder) = binder_of_slot.get(&slot).filter(|&&binder| at < code.after(binder))
        {
            let is_repeated = repeated.last().is_some_and(|block| block.start > binder);
            loads.entry(binder).and_modify(|load| *load = None).or_insert((!is_repeated).then_some(at));
        }
    }
    loads.into_iter().filter_map(|(binder, load)| Some((binder, load?))).collect()
}
