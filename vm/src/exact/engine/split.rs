//! `if`, and the `let` of a number: the instructions that *split* on a number.
//!
//! Each runs a block once for each value of its number, and mixes the results by their chances. Thousands of them
//! can stand one inside another, as the arms of a `match` do. So they wait on a stack of our own while the
//! evaluator's loop runs their blocks, and nothing recurses.

use std::ops::Range;

use super::arithmetic::{is_arithmetic, value_of};
use super::cache::{CacheKey, Cached};
use super::stacks::Depths;
use super::value::{ValueDist, ValueMixture};
use super::{Evaluator, WorkItem};
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::halt::Halt;
use crate::{BlockOp, Fallible, Op};

/// The values that an `if` splits on.
const FIRST_BRANCH: i64 = 0;
const SECOND_BRANCH: i64 = 1;

/// An instruction whose cases are being run.
pub(super) struct Split<'b, C> {
    at: usize,
    /// The work that had been done when it began.
    work_before: u64,
    /// What follows it in its own block.
    outside: Range<usize>,
    /// How deep the stacks were once its number had been popped.
    depths: Depths,
    number: Dist<'b, C>,
    /// Where the search for the number's next value starts.
    next_place: usize,
    running: Option<Case<C>>,
    results: CaseResults<'b, C>,
    /// The one use of its name, if the number stands in for that use and so needs no cases.
    lone_load: Option<usize>,
}

struct Case<C> {
    chance: C,
    /// Where its result is to be kept, if that is worth it.
    key: Option<CacheKey>,
}

/// The results of the cases that have been run so far.
enum CaseResults<'b, C> {
    OfCertainNumber(Option<ValueDist<'b, C>>),
    Mixed(Box<ValueMixture<'b, C>>),
}

impl<'b, C: Chance> Evaluator<'b, C> {
    /// Begins the instruction at `at`, after which its own block goes on from `outside`. Gives what to run next.
    #[inline(never)]
    pub(super) fn open_split(
        &mut self,
        at: usize,
        outside: Range<usize>,
    ) -> Result<Range<usize>, Halt> {
        let work_before = self.budget.work_done();
        let number = self.number_to_split_on(at);
        let number = number.map_err(|problem| {
            self.placed(problem.into(), WorkItem::Instruction(at), work_before)
        })?;
        if self.only_does_arithmetic(at) {
            let result = self.map_by_body(at, &number);
            let result = result.map_err(|problem| {
                self.placed(problem.into(), WorkItem::Instruction(at), work_before)
            })?;
            self.stacks.push(result.into());
            return Ok(outside);
        }
        let lone_load = self.stand_in_for_lone_use(at, &number);
        // The body then runs once, with a dummy value for the name.
        let number = if lone_load.is_some() {
            Dist::Certain(0)
        } else {
            number
        };
        let results = match number.certain() {
            Some(_) => CaseResults::OfCertainNumber(None),
            None => CaseResults::Mixed(Box::new(ValueMixture::with_tail(
                number.tail(),
                self.budget,
            ))),
        };
        self.splits.push(Split {
            at,
            work_before,
            outside,
            depths: self.stacks.depths(),
            number,
            next_place: 0,
            running: None,
            results,
            lone_load,
        });
        Ok(self.begin_next_case()?)
    }

    /// Whether the instruction at `at` binds a name for a body of plain arithmetic.
    fn only_does_arithmetic(&self, at: usize) -> bool {
        self.is_binding(at)
            && is_arithmetic(self.code, &self.code.body(at))
            && !self.stand_ins.any_within(self.code.body(at))
    }

    /// What that body makes of each value of the `number`.
    fn map_by_body(&self, at: usize, number: &Dist<'b, C>) -> Fallible<Dist<'b, C>> {
        let body = self.code.body(at);
        let mut names = self.bindings.numbers().to_vec();
        let slot = names.len();
        names.push(0);
        self.budget
            .charge(number.size() * body.len() + slot, price::GATE)?;
        number.map(self.budget, |value| {
            names[slot] = value;
            value_of(self.code, &body, &names)
        })
    }

    /// Takes the value that the block of the innermost split has left. Gives what to run next.
    #[inline(never)]
    pub(super) fn go_on_with_split(&mut self) -> Fallible<Range<usize>> {
        let depths = self.innermost_split().depths;
        let value = self.stacks.pop_above(depths);
        self.end_case(value)?;
        self.begin_next_case()
    }

    /// Gives up all but so many splits, because of a `halt`, and gives the halt a span.
    #[cold]
    pub(super) fn abandon_splits(&mut self, kept: usize, mut halt: Halt) -> Halt {
        while self.splits.len() > kept {
            self.leave_case();
            let Split {
                at, work_before, ..
            } = self.pop_split();
            halt = self.placed(halt, WorkItem::Instruction(at), work_before);
        }
        halt
    }

    /// Has a `number` stand in for the one use of the name that is bound at `at`, if it has only one. Returns that use.
    fn stand_in_for_lone_use(&mut self, at: usize, number: &Dist<'b, C>) -> Option<usize> {
        let load = self.methods.lone_load(at)?;
        // Other code takes an expression that is not marked as random to have one value.
        if number.certain().is_some() || !self.methods.is_random(load) {
            return None;
        }
        let stand_in = self.stand_ins.for_lone_use(load, number.clone().into());
        self.stand_ins.add_if_free(stand_in).then_some(load)
    }

    fn pop_split(&mut self) -> Split<'b, C> {
        let split = self.splits.pop().expect("a split is open");
        if let Some(load) = split.lone_load {
            self.stand_ins.remove(load);
        }
        split
    }

    fn innermost_split(&mut self) -> &mut Split<'b, C> {
        self.splits.last_mut().expect("a split is open")
    }

    fn is_binding(&self, at: usize) -> bool {
        matches!(self.code.ops[at], Op::Block(BlockOp::Let { .. }))
    }

    /// A branch that cannot be taken is no case, so its errors are not raised.
    fn number_to_split_on(&mut self, at: usize) -> Fallible<Dist<'b, C>> {
        self.budget.charge(2, price::OPERATION)?;
        let number = self.pop_number();
        if self.is_binding(at) {
            return Ok(number);
        }
        number.map(self.budget, |condition| {
            Ok(if condition != 0 {
                FIRST_BRANCH
            } else {
                SECOND_BRANCH
            })
        })
    }

    /// Gives the block of the next case that is not in the cache. After the last case, it closes the split.
    fn begin_next_case(&mut self) -> Fallible<Range<usize>> {
        loop {
            let split = self.innermost_split();
            let Some((place, value, chance)) = split.number.outcome_from(split.next_place) else {
                return self.close_split();
            };
            split.next_place = place + 1;
            split.running = Some(Case { chance, key: None });
            let at = split.at;
            let has_other_cases = split.number.certain().is_none();
            if !self.is_binding(at) {
                return self.branch_to_run(at, value);
            }
            self.bindings.push_number(value, has_other_cases);
            let body = self.code.body(at);
            match self.look_up_case(&body)? {
                Cached::Known(value) => self.end_case(value)?,
                Cached::Unknown(key) => {
                    self.innermost_split()
                        .running
                        .as_mut()
                        .expect("a case has begun")
                        .key = key;
                    return Ok(body);
                }
            }
        }
    }

    /// The block that gives the value of one `branch` of the `If` at `at`.
    fn branch_to_run(&self, at: usize, branch: i64) -> Fallible<Range<usize>> {
        let [first, second] = self.code.branches(at);
        if branch == FIRST_BRANCH {
            return Ok(first);
        }
        let Some(lookup) = self.code.lookup(at) else {
            return Ok(second);
        };
        // Where a walk has worked out the tests, their name holds a dummy value, which must not be looked up.
        if self.stand_ins.any_certain_within(second.clone()) {
            return Ok(second);
        }
        self.budget.charge(1, price::ROW)?;
        Ok(lookup.block_for(self.bindings.value_of(lookup.slot)))
    }

    fn end_case(&mut self, value: ValueDist<'b, C>) -> Fallible<()> {
        let Case { chance, key } = self.leave_case().expect("a case has begun");
        if let Some(key) = key {
            self.keep(key, &value)?;
        }
        let split = self.innermost_split();
        match &mut split.results {
            CaseResults::OfCertainNumber(only) => *only = Some(value),
            CaseResults::Mixed(mixture) => mixture.add(&value, &chance)?,
        }
        Ok(())
    }

    /// Takes the case of the innermost split, if one is running, and unbinds its name.
    fn leave_case(&mut self) -> Option<Case<C>> {
        let split = self.innermost_split();
        let case = split.running.take()?;
        let at = split.at;
        let has_other_cases = split.number.certain().is_none();
        if self.is_binding(at) {
            self.bindings.pop_number(has_other_cases);
        }
        Some(case)
    }

    fn close_split(&mut self) -> Fallible<Range<usize>> {
        let value = match std::mem::replace(
            &mut self.innermost_split().results,
            CaseResults::OfCertainNumber(None),
        ) {
            CaseResults::OfCertainNumber(only) => only.expect("its one case has run"),
            CaseResults::Mixed(mixture) => mixture.finish()?,
        };
        self.stacks.push(value);
        Ok(self.pop_split().outside)
    }
}
