//! The scalar VM's records, and the blocks that go round: `repeat`, `for` and `loop`.
//!
//! What such a block must remember waits on the stacks, under the values of its body.

use super::pools::Frame;
use crate::bytecode::blocks::{Fields, ForEach, Gather, Loop, LoopKind, RoundCost, Slots};
use crate::limits::{STEPS_TO_RANK, STEPS_TO_SCAN};
use crate::solved::LongRun;
use crate::{Binary, Die, Fallible, Site, count_of};

impl Frame<'_, '_, '_> {
    /// Pays for so many `rounds` of a block whose text is at `body`.
    fn charge(&mut self, rounds: u64, cost: RoundCost, body: Site) -> Fallible<()> {
        self.context.allowance.spend(cost, rounds)?;
        self.record.as_mut().map_or(Ok(()), |record| {
            record.reserve_text(body, rounds, cost.steps, &self.code.limits)
        })
    }

    fn note_runs(&mut self, runs: u64) {
        if let Some(record) = &mut self.record {
            record.runs(self.site, runs);
        }
    }

    /// Notes each number of the record on top, and then each of its pools.
    fn note_fields(&mut self, fields: Fields) -> Fallible<()> {
        let Some(record) = &mut self.record else {
            return Ok(());
        };
        for &number in &*self.numbers.spread(fields.numbers.into()) {
            record.number(self.site, number, &self.code.limits)?;
        }
        for pool in &self.stack[*self.depth - usize::from(fields.pools)..*self.depth] {
            record.pool(self.site, &pool.dice, &self.code.limits)?;
        }
        Ok(())
    }

    pub(super) fn make_record(&mut self, fields: Fields) -> Fallible<()> {
        for pool in &mut self.stack[*self.depth - usize::from(fields.pools)..*self.depth] {
            self.context
                .allowance
                .spend_steps(pool.dice.len(), STEPS_TO_SCAN)?;
            pool.make_plain();
        }
        self.note_fields(fields)
    }

    pub(super) fn unpack(&mut self, slots: &Slots) {
        for slot in slots.numbers.clone().rev() {
            self.numbers.below[usize::from(slot)] = self.numbers.pop();
        }
        for slot in slots.pools.clone().rev() {
            self.bind_pool(slot);
        }
    }

    /// Leaves the results so far on a stack, and above them the number of rounds left.
    pub(super) fn start_repeat(&mut self, pool: bool, steps: u64, body: Site) -> Fallible<()> {
        let rounds = count_of("rounds", self.numbers.top)?;
        self.charge(rounds, RoundCost { dice: 1, steps }, body)?;
        self.note_runs(rounds);
        if pool {
            self.push_pool().list([]);
        } else {
            let rounds = std::mem::take(&mut self.numbers.top);
            self.numbers.push(rounds);
        }
        Ok(())
    }

    pub(super) fn gather_repeat(&mut self, pool: bool) -> Fallible<()> {
        let result = self.numbers.pop();
        let rounds_left = self.numbers.pop() - 1;
        if pool {
            self.stack[*self.depth - 1].dice.push(Die::new(result));
        } else {
            self.numbers.top = Binary::Add.apply(self.numbers.top, result)?;
        }
        self.numbers.push(rounds_left);
        Ok(())
    }

    /// Returns the start of the `body` if a round is left, or else what comes `after` it.
    pub(super) fn repeat_again(
        &mut self,
        pool: bool,
        body: usize,
        after: usize,
    ) -> Fallible<usize> {
        if self.numbers.top > 0 {
            return Ok(body);
        }
        self.numbers.pop();
        if pool {
            self.note_pool(self.site)
        } else {
            self.note_number()
        }?;
        Ok(after)
    }

    /// Leaves the elements that are still to come on the stack of pools, the next one last, and
    /// above them what has been gathered.
    pub(super) fn start_for(&mut self, each: &ForEach) -> Fallible<usize> {
        let elements = &mut self.stack[*self.depth - 1];
        self.context
            .allowance
            .spend_steps(elements.dice.len(), STEPS_TO_SCAN)?;
        elements.make_plain();
        elements.dice.reverse();
        let len = elements.dice.len() as u64;
        self.charge(len, each.cost, self.code.sites[each.value.end])?;
        self.note_runs(len);
        match each.gather {
            Gather::List => self.push_pool().list([]),
            Gather::Total => self.numbers.push(0),
            Gather::Totals(sums) => (0..sums).for_each(|_| self.numbers.push(0)),
        }
        self.next_element(each)
    }

    pub(super) fn filter_element(&mut self, each: &ForEach) -> Fallible<usize> {
        let passes = self.numbers.pop() != 0;
        self.note_runs(passes.into());
        if passes {
            Ok(each.value.start)
        } else {
            self.next_element(each)
        }
    }

    pub(super) fn gather_element(&mut self, each: &ForEach) -> Fallible<usize> {
        match each.gather {
            Gather::List => self.stack[*self.depth - 1]
                .dice
                .push(Die::new(self.numbers.pop())),
            Gather::Total => self.add_to_sums(1)?,
            Gather::Totals(sums) => self.add_to_sums(sums.into())?,
        }
        self.next_element(each)
    }

    fn add_to_sums(&mut self, count: usize) -> Fallible<()> {
        let (sums, values) = self.numbers.spread(2 * count).split_at_mut(count);
        for (sum, &value) in sums.iter_mut().zip(&*values) {
            *sum = Binary::Add.apply(*sum, value)?;
        }
        self.numbers.drop_spread(count);
        Ok(())
    }

    /// Binds the next element, or else finishes. Returns the instruction to go on with.
    fn next_element(&mut self, each: &ForEach) -> Fallible<usize> {
        let elements = *self.depth - 1 - usize::from(each.gather == Gather::List);
        if let Some(element) = self.stack[elements].dice.pop() {
            self.numbers.below[usize::from(each.slot)] = element.value;
            return Ok(each.start());
        }
        if let [elements, gathered] = &mut self.stack[elements..*self.depth] {
            elements.take_from(gathered);
        }
        self.pop();
        match each.gather {
            Gather::List => self.note_pool(self.site),
            Gather::Total => self.note_number(),
            Gather::Totals(numbers) => self.note_fields(Fields { numbers, pools: 0 }),
        }?;
        Ok(each.value.end + 1)
    }

    pub(super) fn start_loop(&mut self, index: usize) -> Fallible<()> {
        let the_loop = &self.code.loops[index];
        self.unpack(&the_loop.state);
        self.numbers.below[usize::from(the_loop.rounds)] = 0;
        if the_loop.kind == LoopKind::Forever {
            self.draw_from_long_run(index)
        } else {
            Ok(())
        }
    }

    /// Replaces the first state of a loop with one that is drawn from its long run.
    fn draw_from_long_run(&mut self, index: usize) -> Fallible<()> {
        let state = &self.code.loops[index].state;
        let elements = self.slots[..state.pools.end.into()]
            .iter()
            .map(|pool| pool.dice.len())
            .sum();
        self.context
            .allowance
            .spend_steps(elements, STEPS_TO_RANK)?;
        let long_run = self.code.long_run(index, self.numbers.below, self.slots)?;
        let row = long_run.state(self.context.draw_one(&LongRun::die())?);
        let (numbers, mut pools) = row.split_at(state.numbers.len());
        self.numbers.below[state.numbers.start.into()..state.numbers.end.into()]
            .copy_from_slice(numbers);
        for slot in state.pools.clone() {
            let values;
            (values, pools) = pools[1..].split_at(pools[0] as usize);
            self.context.allowance.spend_dice(values.len() as u64)?;
            self.slots[usize::from(slot)].list(values.iter().copied());
        }
        Ok(())
    }

    pub(super) fn test_loop(&mut self, rounds: &Loop) -> Fallible<usize> {
        let goes_on = self.numbers.pop() != 0;
        match (rounds.kind, &mut self.record) {
            // A trace shows only the last try, and how many there were.
            (LoopKind::Retry, Some(record)) if goes_on => record.clear(),
            (LoopKind::Retry, _) => {
                self.note_runs(self.numbers.below[usize::from(rounds.rounds)] as u64)
            }
            (LoopKind::While | LoopKind::Forever, _) => self.note_runs(goes_on.into()),
        }
        if !goes_on {
            return Ok(rounds.result.start);
        }
        self.charge(1, rounds.cost, self.site)?;
        Ok(rounds.next.start)
    }

    pub(super) fn next_round(&mut self, rounds: &Loop) -> usize {
        self.unpack(&rounds.state);
        self.numbers.below[usize::from(rounds.rounds)] += 1;
        rounds.test.start
    }
}
