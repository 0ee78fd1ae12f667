//! Runs the instructions of a root (`method.rs`) on symbols, and so builds the circuit of a walk.
//!
//! A part that the circuit cannot hold is a *residual*, and its symbol is `None`. The walk then gives the joint odds
//! of the residual's operands, and the rest of the engine runs the residual for each set of their values. Dice that
//! join the circuit are its *sources*.

use std::rc::Rc;

use super::cases::Cases;
use crate::bytecode::tree::ValueType;
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::engine::method::{is_a_hand, is_unwalkable_modifier};
use crate::exact::engine::reads::SlotCounts;
use crate::exact::walk::{Circuit, Item, Number, Stop, SymbolicPool};
use crate::{BlockOp, Code, NumberOp, Op, PoolOp, with_stack};

/// Expressions are translated by recursion, and a browser's stack cannot grow.
const DEEPEST: usize = 200;

/// A value in terms of the circuit.
#[derive(Clone)]
pub(super) enum Symbol {
    Number(Number),
    Pool(Rc<SymbolicPool>),
    Record(Rc<SymbolicRecord>),
}

pub(super) struct SymbolicRecord {
    pub numbers: Vec<Number>,
    pub pools: Vec<Rc<SymbolicPool>>,
}

impl Symbol {
    pub fn number(&self) -> &Number {
        let Self::Number(number) = self else {
            unreachable!("the compiler put a number here")
        };
        number
    }

    pub fn pool(&self) -> &Rc<SymbolicPool> {
        let Self::Pool(pool) = self else {
            unreachable!("the compiler put a pool here")
        };
        pool
    }

    pub fn record(&self) -> &SymbolicRecord {
        let Self::Record(record) = self else {
            unreachable!("the compiler put a record here")
        };
        record
    }
}

impl From<Number> for Symbol {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<SymbolicPool> for Symbol {
    fn from(pool: SymbolicPool) -> Self {
        Self::Pool(Rc::new(pool))
    }
}

/// What to make of dice that are rolled apart from the pools of the walk.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    /// Leave them as residuals, since each source multiplies the states.
    Any,
    /// Make them a source, since they meet a pool.
    Symbol,
    /// Take their outcomes one at a time.
    Constant,
}

pub(super) struct Translator<'a, 'b, C> {
    pub evaluator: &'a mut Evaluator<'b, C>,
    pub code: &'b Code,
    pub root: usize,
    pub circuit: Circuit<'b>,
    /// Indexed like the circuit's sources.
    pub face_chances: Vec<Vec<C>>,
    pub cases: &'a mut Cases,
    /// The chance of the cases that have been picked, and what was cut off from their pools.
    pub weight: C,
    pub tail: f64,
    /// The translated operands of residuals, each with the place of its instruction.
    pub outputs: Vec<(usize, Symbol)>,

    /// The names that are bound outside the root. The evaluator has their values.
    pub outer_names: SlotCounts,
    /// The names that are bound inside the root, in the slots after `outer_names`. The evaluator has the values of
    /// the numbers that are certain.
    pub numbers: Vec<Option<Number>>,
    pub pools: Vec<Option<Rc<SymbolicPool>>>,
    /// It is false inside a block that repeats, since one source cannot stand for dice that are fresh each time.
    pub may_add_sources: bool,
    /// Whether some rolls skip this instruction.
    pub is_in_branch: bool,
    depth: usize,
    /// About how many instructions one roll runs, and what share of the rolls run this one.
    /// They estimate what listing the rolls would cost, which is all the work that the walk may take.
    pub steps_of_a_roll: f64,
    pub share_of_rolls: f64,
}

impl<'a, 'b, C: Chance> Translator<'a, 'b, C> {
    pub fn new(evaluator: &'a mut Evaluator<'b, C>, root: usize, cases: &'a mut Cases) -> Self {
        Self {
            code: evaluator.code,
            root,
            circuit: Circuit::new(evaluator.budget),
            face_chances: Vec::new(),
            cases,
            weight: C::ONE,
            tail: 0.0,
            outputs: Vec::new(),
            outer_names: evaluator.bindings.counts(),
            numbers: Vec::new(),
            pools: Vec::new(),
            may_add_sources: true,
            is_in_branch: false,
            depth: 0,
            steps_of_a_roll: 0.0,
            share_of_rolls: 1.0,
            evaluator,
        }
    }

    pub fn is_random(&self, at: usize) -> bool {
        self.evaluator.methods.is_random(at)
    }

    pub fn wants_walk(&self, at: usize) -> bool {
        self.evaluator.methods.needs(at).walk
    }

    /// The value of the expression whose instruction is at `at`.
    pub fn translate(&mut self, at: usize, want: Want) -> Result<Option<Symbol>, Stop> {
        self.evaluator.budget.charge(1, price::ROW)?;
        let want = if self.may_add_sources {
            want
        } else {
            Want::Any
        };
        if !self.is_part_of_walk(at, want)? {
            let is_wanted = want != Want::Any || !self.is_random(at);
            return if is_wanted {
                self.evaluate(at, want)
            } else {
                Ok(None)
            };
        }
        if self.depth == DEEPEST {
            return Err(Stop::Declined);
        }
        self.steps_of_a_roll += self.share_of_rolls;
        self.depth += 1;
        let symbol = with_stack(|| {
            self.translate_instruction(
                at,
                if want == Want::Any {
                    want
                } else {
                    Want::Symbol
                },
            )
        });
        self.depth -= 1;
        symbol
    }

    /// Makes the `symbol` of the expression at `at` an output of the walk, since a residual takes it.
    pub fn make_output(&mut self, at: usize, symbol: Option<Symbol>) {
        self.outputs.extend(symbol.map(|symbol| (at, symbol)));
    }

    /// Whether an expression must be translated, and not just run.
    pub fn is_part_of_walk(&mut self, at: usize, want: Want) -> Result<bool, Stop> {
        let ops = self.code.extent(at);
        if self.evaluator.stand_ins.covers(&ops) {
            return Ok(false);
        }
        if at == self.root
            || self.wants_walk(at) && self.code.type_of(at) == ValueType::Pool && want != Want::Any
        {
            return Ok(true);
        }
        if self.numbers.is_empty() && self.pools.is_empty() {
            return Ok(false);
        }
        let reads = self.evaluator.reads(&ops)?;
        let inner = |slot: &u16, outer: usize| usize::from(*slot).checked_sub(outer);
        let mut numbers = reads
            .numbers
            .iter()
            .filter_map(|slot| inner(slot, self.outer_names.numbers));
        Ok(reads
            .pools
            .iter()
            .any(|slot| inner(slot, self.outer_names.pools).is_some())
            || numbers.any(|slot| {
                self.numbers[slot]
                    .as_ref()
                    .and_then(Number::certain)
                    .is_none()
            }))
    }

    fn translate_instruction(&mut self, at: usize, want: Want) -> Result<Option<Symbol>, Stop> {
        let code = self.code;
        let op = code.ops[at];
        match op {
            Op::Load { pool: false, slot } => Ok(self.numbers
                [usize::from(slot) - self.outer_names.numbers]
                .clone()
                .map(Symbol::Number)),
            Op::Load { pool: true, slot } => Ok(self.pools
                [usize::from(slot) - self.outer_names.pools]
                .clone()
                .map(Symbol::Pool)),
            Op::Block(op) => match op {
                BlockOp::If { .. } => self.branch(at, want),
                BlockOp::Let { pool, slot: _ } => self.bind(at, pool, want),
                BlockOp::Unpack(index) => self.unpack(at, &code.unpackings[index as usize], want),
                BlockOp::For(index) => self.for_each(at, &code.fors[index as usize]),
                BlockOp::Loop(index) => self.residual_loop(at, &code.loops[index as usize]),
                BlockOp::Repeat { .. } => self.residual_repeat(at),
            },
            Op::Number(_) | Op::RollTotal(_) | Op::RollPool(_) | Op::Pool(_) | Op::Record(_) => {
                self.translate_function(at, want)
            }
            Op::End(_) => unreachable!("it only ends a block"),
        }
    }

    /// An instruction that has no blocks.
    fn translate_function(&mut self, at: usize, want: Want) -> Result<Option<Symbol>, Stop> {
        let code = self.code;
        let op = code.ops[at];
        let places: Vec<usize> = code.operands(at).collect();
        let is_hand = matches!(op, Op::RollTotal(term) | Op::RollPool(term) if is_a_hand(code, &code.terms[term as usize]));
        let deals = (is_hand || op == Op::Pool(PoolOp::Deal))
            && self.may_add_sources
            && (want != Want::Any || at == self.root);
        let is_residual = !deals
            && matches!(
                op,
                Op::RollTotal(_) | Op::RollPool(_) | Op::Pool(PoolOp::Deal)
            )
            || is_unwalkable_modifier(code, op);

        // Dice that meet a pool of the walk must join it.
        let mut meets_pool = self.wants_walk(at);
        for &place in places
            .iter()
            .filter(|&&place| self.code.type_of(place) == ValueType::Pool)
        {
            meets_pool = meets_pool || self.is_part_of_walk(place, Want::Symbol)?;
        }
        let mut operands = Vec::with_capacity(places.len());
        for &place in &places {
            let is_number = self.code.type_of(place) == ValueType::Number;
            let want = match (deals, is_residual) {
                (true, _) if is_number => Want::Constant,
                (true, _) | (_, true) => Want::Any,
                // No operation combines the fields of a record, so a number among them need not join the walk.
                (false, false) if meets_pool && !(is_number && matches!(op, Op::Record(_))) => {
                    Want::Symbol
                }
                (false, false) => want,
            };
            operands.push(self.translate(place, want)?);
        }

        if !is_residual
            && let Some(known) = operands
                .iter()
                .map(Option::as_ref)
                .collect::<Option<Vec<_>>>()
            && let Some(result) = self.apply(op, &known)?
        {
            return Ok(Some(result));
        }
        places
            .iter()
            .zip(operands)
            .for_each(|(&place, operand)| self.make_output(place, operand));
        Ok(None)
    }

    /// The `operands` that are numbers come first.
    fn apply(&mut self, op: Op, operands: &[&Symbol]) -> Result<Option<Symbol>, Stop> {
        let circuit = &mut self.circuit;
        let code = self.code;
        let number = |at: usize| operands[at].number();
        let pool = |at: usize| operands[at].pool();
        Ok(match op {
            Op::Number(NumberOp::Unary(operator)) => {
                circuit.unary(operator, number(0))?.map(Into::into)
            }
            Op::Number(NumberOp::Binary(operator)) => circuit
                .binary(operator, number(0), number(1))?
                .map(Into::into),
            Op::Number(NumberOp::BinaryWith(operator, right)) => circuit
                .binary(operator, number(0), &Number::of(right))?
                .map(Into::into),
            Op::Number(NumberOp::Expect { is_word: _ }) => number(1)
                .certain()
                .filter(|&holds| holds != 0)
                .map(|_| Number::of(0).into()),

            Op::Pool(PoolOp::Total) => Some(circuit.total(pool(0))?.into()),
            Op::Pool(PoolOp::Length) => Some(pool(0).length.clone().into()),
            Op::Pool(PoolOp::Count(compare)) => {
                Some(circuit.count(pool(1), compare, number(0))?.into())
            }
            Op::Pool(PoolOp::Nth) => Some(circuit.nth(pool(1), number(0))?.into()),
            Op::Pool(PoolOp::Commonest) => Some(circuit.commonest(pool(0))?.into()),

            Op::Pool(PoolOp::Join) => Some(circuit.join(pool(0), pool(1))?.into()),
            Op::Pool(PoolOp::Regroup(regroup)) => Some(circuit.regroup(regroup, pool(0))?.into()),
            Op::Pool(PoolOp::Without) => Some(circuit.without(pool(0), pool(1))?.into()),
            Op::Pool(PoolOp::Modify(modifier)) => {
                let modifier = code.modifiers[modifier as usize];
                let rolled = operands.len() - 1;
                let mut places = 0..rolled;
                let numbers = modifier.numbers().map(|known| match known {
                    Some(known) => Number::checked(known),
                    None => Ok(number(places.next().expect("it was rolled")).clone()),
                });
                let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
                let mut numbers = numbers.iter();
                circuit
                    .modify(
                        pool(rolled),
                        modifier.map(|_| numbers.next().expect("it has one")),
                    )?
                    .map(Into::into)
            }
            Op::Pool(PoolOp::List(len)) => {
                let item = |at| Item {
                    value: number(at).clone(),
                    count: Number::of(1),
                };
                let list = circuit.pool(&[], (0..len as usize).map(item).collect())?;
                Some(list.into())
            }
            Op::Pool(PoolOp::Range) => circuit.range(number(0), number(1))?.map(Into::into),
            Op::Record(fields) => {
                let numbers = (0..fields.numbers.into())
                    .map(|at| number(at).clone())
                    .collect();
                let pools = (fields.numbers.into()..operands.len())
                    .map(|at| Rc::new(pool(at).plain()))
                    .collect();
                Some(Symbol::Record(Rc::new(SymbolicRecord { numbers, pools })))
            }

            Op::Pool(PoolOp::Deal) => self.deal(number(0), pool(1))?.map(Into::into),
            Op::RollPool(term) => self
                .unique_dice(&code.terms[term as usize], operands)?
                .map(Into::into),
            Op::RollTotal(term) => match self.unique_dice(&code.terms[term as usize], operands)? {
                Some(dice) => Some(self.circuit.total(&dice)?.into()),
                None => None,
            },

            Op::Number(NumberOp::Constant(_)) | Op::Load { .. } => {
                unreachable!("it has no operands")
            }
            Op::Pool(PoolOp::Choose { .. }) => unreachable!("a game is solved as a whole"),
            Op::Block(_) | Op::End(_) => unreachable!("it has blocks"),
        })
    }
}
