//! The bytecode, run once, with a distribution in each slot of the stacks.
//!
//! An instruction uses up its operands, and only a name can make a value be used twice. So no two slots
//! depend on the same die, and each instruction may treat its operands as independent. A name keeps
//! that true by being certain: its block is run once for each of its values (`split.rs`, `binding.rs`). A pool has too many
//! values for that, so all that reads one is worked out together, by a walk over its faces (`walking`).

mod arithmetic;
mod binding;
mod blame;
mod cache;
mod each;
pub(super) mod game;
mod looping;
pub(super) mod method;
mod reads;
mod roots;
mod split;
mod stacks;
mod stand_ins;
mod states;
mod term;
mod value;
mod walking;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use self::binding::Bindings;
use self::cache::ResultCache;
use self::looping::{LoopChain, LoopPlan};
use self::method::Methods;
use self::split::Split;
use self::stacks::Stacks;
use self::stand_ins::StandIns;
use self::states::{PartKind, PartOutcomes, PoolTable, Sequences};
pub(super) use self::term::term_total;
use self::term::{pool_of_copies, term_pool};
pub(super) use self::value::ValueDist;
use self::value::condition_on;
use super::Findings;
use super::budget::{Budget, price};
use super::chance::Chance;
use super::dist::Dist;
use super::halt::Halt;
use super::pool::{GroupedPool, PoolDist};
use super::pool::{Multiset, ValueCount};
use super::record::RecordDist;
use super::record::{Row, row_of_pool};
use super::steps;
use crate::bytecode::DiceTerm;
use crate::solved::LoopStart;
use crate::{
    BlockOp, Code, Fallible, Modifier, NumberOp, Op, PoolOp, Sides, Test, check_count,
    no_arm_holds, with_stack,
};

/// What is wanted of some dice, or of the rounds of a `repeat`.
#[derive(Clone, Copy)]
enum TotalOrPool {
    Total,
    Pool,
}

pub(super) struct Evaluator<'b, C> {
    code: &'b Code,
    findings: &'b Findings,
    budget: &'b Budget,
    stacks: Stacks<'b, C>,
    bindings: Bindings<'b, C>,
    /// The instructions whose cases are being run, the innermost last.
    splits: Vec<Split<'b, C>>,
    cache: ResultCache<'b, C>,
    methods: Methods,
    /// The roots that are being worked out.
    open_roots: BTreeSet<usize>,
    stand_ins: StandIns<'b, C>,
    /// Whether one roll may run the current instruction several times.
    is_repeated: bool,
    pool_table: PoolTable<'b>,
    sequences: Sequences<'b>,
    part_outcomes: Vec<PartOutcomes<'b, C>>,
    /// Indexes `part_outcomes` by a part's place, its kind, and whether it has stand-ins.
    part_indexes: BTreeMap<(usize, PartKind, bool), usize>,
    /// By the `Let` of a pool: the joint odds of all that is read of it.
    pool_readings: BTreeMap<usize, ValueDist<'b, C>>,
    /// By the index of the loop.
    loop_plans: BTreeMap<usize, Rc<LoopPlan>>,
    /// Likewise: the chain of a loop's last run, with the values of the names that its moves depend on.
    shared_chains: BTreeMap<usize, (Vec<i64>, LoopChain<'b, C>)>,
}

/// What the evaluator takes in one step.
#[derive(Clone, Copy)]
enum WorkItem {
    Instruction(usize),
    /// A whole root, by the index of its own instruction.
    Root(usize),
    /// An expression that a value stands in for, by the index of its first instruction.
    StandIn(usize),
}

impl<'b, C: Chance> Evaluator<'b, C> {
    pub fn new(code: &'b Code, findings: &'b Findings, budget: &'b Budget) -> Self {
        Self {
            code,
            findings,
            budget,
            stacks: Stacks::default(),
            bindings: Bindings::default(),
            splits: Vec::new(),
            cache: ResultCache::new(budget),
            methods: Methods::of(code),
            open_roots: BTreeSet::new(),
            stand_ins: StandIns::none(),
            is_repeated: false,
            pool_table: PoolTable::new(budget),
            sequences: Sequences::new(budget),
            part_outcomes: Vec::new(),
            part_indexes: BTreeMap::new(),
            pool_readings: BTreeMap::new(),
            loop_plans: BTreeMap::new(),
            shared_chains: BTreeMap::new(),
        }
    }

    /// The number or record of the expression at `root`, which reads no names.
    pub fn result(mut self, root: usize) -> Result<ValueDist<'b, C>, Halt> {
        if self.code.has_choices() {
            return game::SolvedGame::of(&mut self, root)?.result(&mut self);
        }
        self.bind_blanks_up_to(root)?;
        self.evaluate(self.code.extent(root))
    }

    /// The long-run state of a loop that a roll has come to.
    pub fn long_run_from(mut self, start: &LoopStart) -> Result<RecordDist<'b, C>, Halt> {
        let state = &self.code.loops[start.the_loop].state;
        let (outer_numbers, own_numbers) = start.numbers.split_at(state.numbers.start.into());
        self.bind_blanks(outer_numbers.iter().copied(), 0)?;
        let mut row = Row::from_slice(own_numbers);
        for (slot, pool) in (0..).zip(&start.pools) {
            let values: Multiset = pool
                .values
                .iter()
                .map(|&value| ValueCount { value, count: 1 })
                .collect();
            if state.pools.contains(&slot) {
                row.extend(row_of_pool(&values));
            } else {
                self.push_bound_pool(
                    GroupedPool {
                        faces: pool.faces.clone(),
                        ..GroupedPool::list(&values)
                    },
                    &values,
                )?;
            }
        }
        self.long_run(start.the_loop, RecordDist::just(row, self.budget)?)
    }

    /// Runs a `block` as one case of the instruction that is running.
    fn run(&mut self, block: Range<usize>) -> Result<(), Halt> {
        let splits_outside = self.splits.len();
        self.run_with_splits(block, splits_outside)
            .map_err(|halt| self.abandon_splits(splits_outside, halt))
    }

    /// Goes through a `block`, and through the blocks of each split that it opens on the way.
    fn run_with_splits(&mut self, block: Range<usize>, splits_outside: usize) -> Result<(), Halt> {
        let mut rest = block;
        loop {
            if rest.is_empty() {
                if self.splits.len() == splits_outside {
                    return Ok(());
                }
                rest = self.go_on_with_split()?;
                continue;
            }
            let (piece, end) = self.piece_at(rest.start, rest.end);
            rest.start = end;
            if let WorkItem::Instruction(at) = piece
                && matches!(
                    self.code.ops[at],
                    Op::Block(BlockOp::If { .. } | BlockOp::Let { pool: false, .. })
                )
            {
                rest = self.open_split(at, rest)?;
            } else {
                self.run_piece(piece)?;
            }
        }
    }

    /// Pushes the value of a `piece`.
    fn run_piece(&mut self, piece: WorkItem) -> Result<(), Halt> {
        let work_before = self.budget.work_done();
        let result = match piece {
            WorkItem::Instruction(at) => self.execute(at),
            WorkItem::Root(root) => self.evaluate_root(root),
            WorkItem::StandIn(at) => Ok(self
                .stand_ins
                .from(at)
                .expect("it was just found")
                .value
                .clone()),
        };
        let value = result.map_err(|halt| self.placed(halt, piece, work_before))?;
        self.stacks.push(value);
        Ok(())
    }

    /// What starts at `at`, in a block that goes on to `end`, and where it ends.
    #[inline]
    fn piece_at(&self, at: usize, end: usize) -> (WorkItem, usize) {
        if let Some(root) = self.root_from(at, end) {
            (WorkItem::Root(root), self.code.after(root))
        } else if let Some(stand_in) = self.stand_ins.from(at) {
            (WorkItem::StandIn(at), stand_in.ops.end)
        } else {
            (WorkItem::Instruction(at), self.code.after(at))
        }
    }

    /// Runs a `block`, and takes the one value that it leaves.
    fn evaluate(&mut self, block: Range<usize>) -> Result<ValueDist<'b, C>, Halt> {
        let depths = self.stacks.depths();
        with_stack(|| self.run(block))?;
        Ok(self.stacks.pop_above(depths))
    }

    /// Does `work` on instructions that one roll may run several times.
    fn repeated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outside = std::mem::replace(&mut self.is_repeated, true);
        let result = work(self);
        self.is_repeated = outside;
        result
    }

    /// Takes the operands of the instruction at `at`, and gives its result.
    fn execute(&mut self, at: usize) -> Result<ValueDist<'b, C>, Halt> {
        let code = self.code;
        let budget = self.budget;
        budget.charge(2, price::OPERATION)?;
        Ok(match code.ops[at] {
            Op::Number(op) => self.execute_on_numbers(op)?.into(),
            Op::RollTotal(term) => self.roll(at, &code.terms[term as usize], TotalOrPool::Total)?,
            Op::RollPool(term) => self.roll(at, &code.terms[term as usize], TotalOrPool::Pool)?,
            Op::Pool(op) => self.execute_on_pools(op)?,
            Op::Record(fields) => {
                let numbers = self.pop_numbers(fields.numbers.into());
                let pools = self.pop_pools(fields.pools.into());
                RecordDist::of(&numbers, &pools, budget)?.into()
            }
            Op::Load { pool: false, slot } => self.bindings.number(slot),
            Op::Load { pool: true, slot } => self.bindings.pool(slot),
            Op::Block(op) => match op {
                BlockOp::Unpack(index) => {
                    self.unpack(&code.unpackings[index as usize], &code.body(at))?
                }
                BlockOp::For(index) => self.for_each(&code.fors[index as usize])?,
                BlockOp::Loop(index) => self.follow_loop(index as usize)?,
                BlockOp::Let {
                    pool: true,
                    slot: _,
                } => self.bind_pool(at)?,
                BlockOp::Repeat {
                    pool: false,
                    steps: _,
                } => self.repeat(at, TotalOrPool::Total)?,
                BlockOp::Repeat {
                    pool: true,
                    steps: _,
                } => self.repeat(at, TotalOrPool::Pool)?,
                BlockOp::If { .. }
                | BlockOp::Let {
                    pool: false,
                    slot: _,
                } => {
                    unreachable!("the caller splits on these")
                }
            },
            Op::End(_) => unreachable!("blocks are run without their closing instruction"),
        })
    }

    fn execute_on_numbers(&mut self, op: NumberOp) -> Fallible<Dist<'b, C>> {
        let budget = self.budget;
        match op {
            NumberOp::Constant(value) => Ok(Dist::Certain(value)),
            NumberOp::Unary(operator) => {
                self.pop_number().map(budget, |value| operator.apply(value))
            }
            NumberOp::BinaryWith(operator, right) => {
                self.pop_number()
                    .binary(operator, &Dist::Certain(right), budget)
            }
            NumberOp::Binary(operator) => {
                let right = self.pop_number();
                self.pop_number().binary(operator, &right, budget)
            }
            NumberOp::Expect { is_word } => self.expect(is_word),
        }
    }

    fn execute_on_pools(&mut self, op: PoolOp) -> Result<ValueDist<'b, C>, Halt> {
        let budget = self.budget;
        Ok(match op {
            PoolOp::Modify(modifier) => {
                let modifier = self.code.modifiers[modifier as usize];
                let rolled = self.pop_numbers(modifier.rolled());
                modify(&self.pop_pool(), modifier, &rolled, &[], budget)?
            }
            PoolOp::List(len) => {
                let items = self.pop_numbers(len as usize);
                let list = items
                    .iter()
                    .fold(GroupedPool::default(), |list, item| list.with(item, 1));
                PoolDist::just(list, budget)?.into()
            }
            PoolOp::Join => {
                let right = self.pop_pool();
                self.pop_pool().join(&right)?.into()
            }
            PoolOp::Total => self.pop_pool().reduce(|case| case.total(budget))?.into(),
            PoolOp::Length => self.pop_pool().reduce(|case| Ok(case.length()))?.into(),
            PoolOp::Count(compare) => self
                .read_with_number(|case, number| case.count(Test::new(compare, number), budget))?,
            PoolOp::Nth => self.read_with_number(|case, rank| case.nth(rank, budget))?,
            PoolOp::Commonest => self
                .pop_pool()
                .reduce(|case| case.commonest(budget))?
                .into(),
            PoolOp::Range => self.range()?,
            PoolOp::Regroup(regroup) => self.pop_pool().regrouped(regroup)?.into(),
            PoolOp::Without => {
                let unwanted = self.pop_pool();
                self.pop_pool().without(&unwanted)?.into()
            }
            PoolOp::Deal => self.deal()?,
            PoolOp::Choose { .. } => unreachable!("a game is solved as a whole"),
        })
    }

    /// Takes a pool and a number, and reads the one with each value of the other.
    fn read_with_number(
        &mut self,
        read: impl Fn(&GroupedPool<'b, C>, i64) -> Fallible<Dist<'b, C>>,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let number = self.pop_number();
        let pool = self.pop_pool();
        condition_on(&number, self.budget, |number| {
            Ok(pool.reduce(|case| read(case, number))?.into())
        })
    }

    fn range(&mut self) -> Result<ValueDist<'b, C>, Halt> {
        let to = self.pop_number();
        let from = self.pop_number();
        let budget = self.budget;
        condition_on(&from, budget, |from| {
            condition_on(&to, budget, |to| {
                Ok(PoolDist::range(from, to, budget)?.into())
            })
        })
    }

    fn deal(&mut self) -> Result<ValueDist<'b, C>, Halt> {
        let cards = self.pop_number();
        let deck = self.pop_pool();
        condition_on(&cards, self.budget, |cards| Ok(deck.deal(cards)?.into()))
    }

    fn expect(&mut self, is_word: bool) -> Fallible<Dist<'b, C>> {
        let holds = self.pop_number();
        let subject = self.pop_number();
        // The subject is a name, so it has one value here.
        let subject = subject.ends().next().unwrap_or(0);
        holds.map(self.budget, |holds| {
            if holds != 0 {
                Ok(0)
            } else {
                Err(no_arm_holds(subject, is_word))
            }
        })
    }

    fn roll(
        &mut self,
        at: usize,
        term: &DiceTerm,
        wanted: TotalOrPool,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let code = self.code;
        let budget = self.budget;
        let sides = match term.sides {
            Sides::Rolled(_) => self.pop_number(),
            // The term has its own faces, so any one value will do.
            Sides::Fixed(_) => Dist::Certain(0),
        };
        let count = match term.count {
            Some(count) => Dist::Certain(count),
            None => self.pop_number(),
        };
        check_counts("dice", &count, budget).map_err(|problem| problem.at(term.site.span))?;
        let work_out = |_: &mut Self| {
            condition_on(&sides, budget, |sides| {
                let faces = match &term.sides {
                    Sides::Fixed(faces) => faces.clone(),
                    Sides::Rolled(numbering) => numbering.faces(sides)?,
                };
                Ok(match wanted {
                    TotalOrPool::Pool => term_pool(code, term, &faces, &count, budget)?.into(),
                    TotalOrPool::Total => term_total(code, term, &faces, &count, budget)?.into(),
                })
            })
        };
        if self.bindings.have_other_cases()
            && let (Some(count), Some(sides)) = (count.certain(), sides.certain())
        {
            return self.cached(at..at, vec![count, sides], work_out);
        }
        work_out(self)
    }

    /// The rounds are alike and independent, so the body is run once and its result is copied.
    fn repeat(&mut self, at: usize, wanted: TotalOrPool) -> Result<ValueDist<'b, C>, Halt> {
        let rounds = self.pop_number();
        let budget = self.budget;
        check_counts("rounds", &rounds, budget)?;
        let each = if rounds.certain() == Some(0) {
            // A body that never runs must raise no error.
            Dist::Certain(0)
        } else {
            self.repeated(|it| it.evaluate(it.code.body(at)))?
                .into_number()
        };
        Ok(match wanted {
            TotalOrPool::Pool => pool_of_copies(&each, &rounds, None, budget)?.into(),
            TotalOrPool::Total => each.random_sum_of(&rounds, budget)?.into(),
        })
    }
}

/// Refuses a count that can be negative or past the limit.
fn check_counts<C: Chance>(what: &'static str, count: &Dist<C>, budget: &Budget) -> Fallible<()> {
    for end in count.ends() {
        check_count(what, end, &budget.limits)?;
    }
    Ok(())
}

/// Applies a modifier for each value of its `rolled` numbers, the first of which are already `chosen`.
fn modify<'b, C: Chance>(
    pool: &PoolDist<'b, C>,
    modifier: Modifier,
    rolled: &[Dist<'b, C>],
    chosen: &[i64],
    budget: &'b Budget,
) -> Result<ValueDist<'b, C>, Halt> {
    let Some(next) = rolled.get(chosen.len()) else {
        return Ok(steps::apply(&modifier.filled(chosen, |known| known), pool, budget)?.into());
    };
    condition_on(next, budget, |value| {
        modify(pool, modifier, rolled, &[chosen, &[value]].concat(), budget)
    })
}
