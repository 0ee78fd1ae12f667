//! Which method finds the odds of each part of a program.
//!
//! Nearly every instruction is worked out directly, from the distributions of its operands. Two kinds of instruction
//! need to know more about a pool than that. The smallest expression around one that does not give a pool is called
//! a *root*, and has a method of its own. [`Methods::of`] makes that choice, and `disasm` prints it.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::bytecode::DiceTerm;
use crate::bytecode::tree::ValueType;
use crate::exact::walk::can_follow;
use crate::{
    BlockOp, Code, Draw, Effect, LoopKind, Modifier, Op, PoolOp, Sides, Span, Step, Unique,
};

/// What an expression needs beyond the distributions of its operands.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// It must know just which values a pool has, as `sets` and `deal` must. A walk finds that face by face, and
    /// gives way to listing the pool's rolls if that would be quicker.
    pub walk: bool,
    /// It may depend on the order of a pool's dice. Where it does, every sequence of faces is tried.
    pub order: bool,
}

/// The choices for one program. They are empty for a program with no names and no roots.
#[derive(Default)]
pub(super) struct Methods {
    /// Indexed like the instructions.
    needs: Vec<Needs>,
    /// Indexed likewise: whether each expression may be random once the names outside it have their values.
    is_random: Vec<bool>,
    /// Indexed likewise: the roots whose first instruction is there, innermost first.
    roots: Vec<SmallVec<[usize; 2]>>,
    /// For each instruction, and then for the end, how many of those before it draw dice.
    draws_before: Vec<u32>,
    /// The instructions that choose, in order.
    choices: Vec<usize>,
    /// For each `Let` whose name a roll uses at most once, the `Load` that uses it.
    lone_loads: BTreeMap<usize, usize>,
}

impl Methods {
    pub fn of(code: &Code) -> Self {
        if !code.ops.iter().any(|&op| {
            matches!(op, Op::Block(_)) || lists_rolls(code, op) || may_read_order(code, op)
        }) {
            return Self::default();
        }
        let len = code.ops.len();
        let mut methods = Self {
            needs: vec![Needs::default(); len],
            is_random: vec![false; len],
            roots: vec![SmallVec::new(); len],
            draws_before: vec![0],
            choices: (0..len).filter(|&at| code.ops[at].is_choice()).collect(),
            lone_loads: lone_loads(code),
        };
        // An instruction that has blocks waits until they have been seen, so nothing recurses.
        let mut waiting = Vec::new();
        for at in 0..len {
            methods
                .draws_before
                .push(methods.draws_before[at] + u32::from(code.draws(code.ops[at])));
            if let Some(load) = methods.lone_load(at) {
                methods.is_random[load] = methods.is_random[code.operand(at)];
            }
            if !matches!(code.ops[at], Op::End(_)) {
                waiting.push(at);
            }
            while let Some(ended) = waiting.pop_if(|expression| code.after(*expression) == at + 1) {
                methods.choose(code, ended);
            }
        }
        methods
    }

    /// Chooses for the expression at `at`, whose operands and blocks have had their turn.
    fn choose(&mut self, code: &Code, at: usize) {
        let op = code.ops[at];
        let draws = code.draws(op);
        let has_random_operand = draws || code.operands(at).any(|operand| self.is_random[operand]);
        let mut needs = Needs {
            walk: lists_rolls(code, op) && has_random_operand && self.lone_load(at).is_none(),
            order: may_read_order(code, op),
        };

        // Whatever takes a pool inherits its needs.
        let inherits_walk =
            !matches!(op, Op::Block(BlockOp::Loop(_))) && !is_unwalkable_modifier(code, op);
        let blocks = code.blocks(at);
        self.is_random[at] |= draws;
        for part in code
            .operands(at)
            .chain(blocks.iter().map(|block| code.result_of(block)))
        {
            self.is_random[at] |= self.is_random[part];
            if code.type_of(part) == ValueType::Pool {
                needs.walk |= inherits_walk && self.needs[part].walk;
                needs.order |= self.needs[part].order;
            }
        }
        self.needs[at] = needs;
        if (needs.walk || needs.order) && code.type_of(at) != ValueType::Pool {
            self.roots[code.extent(at).start].push(at);
        }
    }

    pub fn needs(&self, at: usize) -> Needs {
        self.needs[at]
    }

    pub fn is_random(&self, at: usize) -> bool {
        self.is_random[at]
    }

    /// Whether any of these instructions draws dice.
    pub fn draws(&self, ops: std::ops::Range<usize>) -> bool {
        self.draws_before[ops.end] > self.draws_before[ops.start]
    }

    /// Whether any of these instructions is a choice.
    pub fn chooses(&self, ops: std::ops::Range<usize>) -> bool {
        let first = self.choices.partition_point(|&at| at < ops.start);
        self.choices.get(first).is_some_and(|&at| at < ops.end)
    }

    /// The roots whose instructions start at `start`, outermost first.
    pub fn roots_from(&self, start: usize) -> impl Iterator<Item = usize> {
        self.roots.get(start).into_iter().flatten().rev().copied()
    }

    pub fn lone_load(&self, binding: usize) -> Option<usize> {
        self.lone_loads.get(&binding).copied()
    }
}

/// Each part of a program whose odds are not worked out directly, with how and why in words.
pub fn odds_methods(code: &Code) -> Vec<(Span, &'static str)> {
    const WALK: &str =
        "face by face, or else by listing its rolls, because it must tell a pool's values apart";
    const ORDER: &str =
        "by trying every sequence of faces, wherever the order of its dice turns out to matter";
    const LOOP: &str = "state by state, because it is a loop";
    const TRIES: &str = "for one try, and divides by the chance that its tests hold";
    const GAME: &str = "state by state and backward from the end, because it has a choice";
    if code.has_choices() {
        return vec![(code.sites[code.result].span, GAME)];
    }
    let methods = Methods::of(code);
    let mut parts = Vec::new();
    for at in 0..code.ops.len() {
        let span = code.sites[at].span;
        if let Op::Block(BlockOp::Loop(index)) = code.ops[at] {
            parts.push((
                span,
                if code.loops[index as usize].kind == LoopKind::Retry {
                    TRIES
                } else {
                    LOOP
                },
            ));
        }
        if methods
            .roots_from(code.extent(at).start)
            .any(|root| root == at)
        {
            parts.push((span, if methods.needs(at).walk { WALK } else { ORDER }));
        }
    }
    parts
}

/// Whether an instruction would list the rolls of its pool, if there were no walk.
fn lists_rolls(code: &Code, op: Op) -> bool {
    match op {
        Op::Block(BlockOp::Let { pool, slot: _ }) => pool,
        Op::Pool(op) => match op {
            PoolOp::Commonest
            | PoolOp::Regroup(_)
            | PoolOp::Without
            | PoolOp::Deal
            | PoolOp::Choose { .. } => true,
            PoolOp::Modify(_) | PoolOp::List(_) | PoolOp::Join | PoolOp::Range => false,
            PoolOp::Total | PoolOp::Length | PoolOp::Count(_) | PoolOp::Nth => false,
        },
        Op::RollTotal(term) | Op::RollPool(term) => is_a_hand(code, &code.terms[term as usize]),
        Op::Number(_) | Op::Record(_) | Op::Load { .. } | Op::Block(_) | Op::End(_) => false,
    }
}

fn may_read_order(code: &Code, op: Op) -> bool {
    let reads_order = |step: Modifier| {
        let Step::Draw(draw) = step else { return false };
        matches!(
            draw,
            Draw::Unique(Unique {
                when: _,
                once: true
            })
        ) || matches!(draw, Draw::Wave(wave) if matches!(wave.effect, Effect::ReplaceOnce { cap: Some(_) }))
            || matches!(draw, Draw::Wave(wave) if wave.choice.has_ranks())
    };
    match op {
        Op::Pool(PoolOp::Modify(modifier)) => reads_order(code.modifiers[modifier as usize]),
        Op::RollTotal(term) | Op::RollPool(term) => code
            .steps_of(&code.terms[term as usize])
            .iter()
            .any(|(step, _)| reads_order(step.map(Some))),
        Op::Number(_)
        | Op::Pool(_)
        | Op::Record(_)
        | Op::Load { .. }
        | Op::Block(_)
        | Op::End(_) => false,
    }
}

/// Whether a term starts with dice that all differ, which are cards from a deck of its faces.
pub(super) fn is_a_hand(code: &Code, term: &DiceTerm) -> bool {
    let [
        (
            Step::Draw(Draw::Unique(Unique {
                when: None,
                once: false,
            })),
            _,
        ),
        later @ ..,
    ] = code.steps_of(term)
    else {
        return false;
    };
    let has_even_faces = !matches!(&term.sides, Sides::Fixed(faces) if faces.listed().is_some());
    has_even_faces && later.iter().all(|(step, _)| can_follow(step, true))
}

pub(super) fn is_unwalkable_modifier(code: &Code, op: Op) -> bool {
    let Op::Pool(PoolOp::Modify(modifier)) = op else {
        return false;
    };
    let modifier = code.modifiers[modifier as usize];
    !can_follow(&modifier, modifier.rolled() == 0)
}

/// For each `Let` whose name has just one `Load`, outside any block that repeats, that `Load`.
fn lone_loads(code: &Code) -> BTreeMap<usize, usize> {
    let mut loads = BTreeMap::<usize, Option<usize>>::new();
    let mut binder_of_slot = BTreeMap::new();
    // The instructions around this one that repeat their blocks.
    let mut repeaters: Vec<usize> = Vec::new();
    for (at, &op) in code.ops.iter().enumerate() {
        while repeaters
            .pop_if(|repeater| code.after(*repeater) <= at)
            .is_some()
        {}
        match op {
            Op::Block(BlockOp::Repeat { .. } | BlockOp::For(_) | BlockOp::Loop(_)) => {
                repeaters.push(at)
            }
            Op::Block(BlockOp::Let { pool, slot }) => drop(binder_of_slot.insert((pool, slot), at)),
            Op::Load { pool, slot } => {
                // Records and loops bind slots too, so the last `Let` of this slot may have ended.
                let Some(&binder) = binder_of_slot.get(&(pool, slot)) else {
                    continue;
                };
                if at < code.after(binder) {
                    let is_repeated = repeaters.last().is_some_and(|&repeater| repeater > binder);
                    let is_lone = !is_repeated && !loads.contains_key(&binder);
                    loads.insert(binder, is_lone.then_some(at));
                }
            }
            Op::Block(BlockOp::If { .. } | BlockOp::Unpack(_)) => {}
            Op::Number(_)
            | Op::RollTotal(_)
            | Op::RollPool(_)
            | Op::Pool(_)
            | Op::Record(_)
            | Op::End(_) => {}
        }
    }
    loads
        .into_iter()
        .filter_map(|(binder, load)| Some((binder, load?)))
        .collect()
}
