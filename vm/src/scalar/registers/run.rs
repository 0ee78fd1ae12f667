//! Runs register code.

use super::{Register, RegisterCode, Step};
use crate::limits::{Allowance, STEPS_TO_RANK};
use crate::random::Packing;
use crate::rules::source::Context;
use crate::scalar::kernel::{Kernel, Scratch};
use crate::scalar::pools::{Deck, read_pool};
use crate::scalar::{Machine, Numbers};
use crate::{
    Binary, Code, Die, Fallible, Generator, RoundCost, Sides, Source, count_of, no_arm_holds,
};

/// Dice with up to so many sides have a total that cannot overflow, if they are no more than so many.
const MAX_SIDES_AND_DICE: u64 = 1 << 31;

impl Machine {
    /// Rolls, and leaves the result on the stacks. Gives its first number.
    #[inline(always)]
    pub(in crate::scalar) fn run_registers<G: Generator>(
        &mut self,
        code: &Code,
        lowered: &RegisterCode,
        kernels: &[Option<Kernel>],
        generator: &mut G,
        allowance: &mut Allowance,
    ) -> Fallible<i64> {
        let mut last_step = 0;
        self.run_steps(code, lowered, kernels, generator, allowance, &mut last_step)
            .map_err(|problem| {
                let at = lowered.origins[last_step] as usize;
                problem.at(code.sites[at].span)
            })
    }

    /// Notes the `last_step` that it starts, which is the one that fails if any does.
    #[inline(always)]
    fn run_steps<G: Generator>(
        &mut self,
        code: &Code,
        lowered: &RegisterCode,
        kernels: &[Option<Kernel>],
        generator: &mut G,
        allowance: &mut Allowance,
        last_step: &mut usize,
    ) -> Fallible<i64> {
        self.make_room(code);
        self.pools.reset();
        let Self {
            numbers,
            pools,
            ranked,
        } = self;
        let numbers = &mut numbers[..];
        let steps = &lowered.steps[..];
        let next = &mut 0;
        loop {
            let step = &steps[*next];
            *last_step = *next;
            *next += 1;
            let get = |register: Register| numbers[register as usize];
            let (to, value) = match *step {
                Step::Constant { to, value } => (to, value),
                Step::Copy { to, from } => (to, get(from)),
                Step::Add { to, left, right } => (to, Binary::Add.apply(get(left), get(right))?),
                Step::Subtract { to, left, right } => {
                    (to, Binary::Subtract.apply(get(left), get(right))?)
                }
                Step::Min { to, left, right } => (to, get(left).min(get(right))),
                Step::Max { to, left, right } => (to, get(left).max(get(right))),
                Step::AddConstant { to, left, right } => (to, Binary::Add.apply(get(left), right)?),
                Step::Binary {
                    to,
                    left,
                    right,
                    operator,
                } => (to, operator.apply(get(left), get(right))?),
                Step::BinaryWith {
                    to,
                    left,
                    right,
                    operator,
                } => (to, operator.apply(get(left), right)?),
                Step::Unary { to, from, operator } => (to, operator.apply(get(from))?),
                Step::Compare {
                    to,
                    left,
                    right,
                    passing,
                } => (to, passing.pass(get(left), get(right)).into()),
                Step::IsWithin { to, value, run } => (to, run.contains(get(value)).into()),
                Step::Jump { target } => {
                    *next = target as usize;
                    continue;
                }
                Step::JumpUnless {
                    left,
                    right,
                    passing,
                    target,
                } => {
                    jump_if(!passing.pass(get(left), get(right)), next, target);
                    continue;
                }
                Step::JumpUnlessWithin { value, run, target } => {
                    jump_if(!run.contains(get(value)), next, target);
                    continue;
                }
                Step::LookUp { the_if } => {
                    let lookup = code
                        .lookup(the_if as usize)
                        .expect("the instruction has one");
                    let block = lookup.block_for(get(lookup.slot.into()));
                    *next = lowered.starts[block.start] as usize;
                    continue;
                }
                Step::Expect {
                    to,
                    holds,
                    subject,
                    is_word,
                } => {
                    if get(holds) == 0 {
                        return Err(no_arm_holds(get(subject), is_word));
                    }
                    (to, 0)
                }
                Step::Die { to, packing, low } => {
                    allowance.spend_dice(1)?;
                    let mut word = packing.fair_word(generator);
                    (to, low.wrapping_add_unsigned(packing.extract(&mut word)))
                }
                Step::Kernel { to, term } => {
                    let kernel = kernels[term as usize]
                        .as_ref()
                        .expect("the term has a kernel");
                    let count = code.terms[term as usize].count.unwrap_or(get(to));
                    let count = count_of("dice", count)?;
                    allowance.spend_dice(count)?;
                    let mut scratch = Scratch {
                        dice_left: allowance.dice,
                        values: ranked,
                    };
                    let total = kernel.total(count, generator, &mut scratch);
                    allowance.dice = scratch.dice_left;
                    (to, total.ok_or_else(|| code.limits.too_many_dice())?)
                }
                Step::RolledSides { to, count } => {
                    let sides = get(to) as u64;
                    if !(1..=MAX_SIDES_AND_DICE).contains(&sides)
                        || count > allowance.dice.min(MAX_SIDES_AND_DICE)
                    {
                        continue;
                    }
                    allowance.dice -= count;
                    *next += 1;
                    let mut total = count;
                    Packing::new(sides).each(count, generator, |index| total += index);
                    (to, total as i64)
                }
                Step::StartRepeat { sum, steps, target } => {
                    let rounds = count_of("rounds", get(sum))?;
                    allowance.spend(RoundCost { dice: 1, steps }, rounds)?;
                    jump_if(rounds == 0, next, target);
                    numbers[sum as usize + 1] = rounds as i64;
                    (sum, 0)
                }
                Step::NextRepeat { sum, value, target } => {
                    let total = Binary::Add.apply(get(sum), get(value))?;
                    let rounds_left = &mut numbers[sum as usize + 1];
                    *rounds_left -= 1;
                    jump_if(*rounds_left > 0, next, target);
                    (sum, total)
                }
                Step::PayForRound { cost } => {
                    allowance.spend(cost, 1)?;
                    continue;
                }
                Step::NextRound { rounds, target } => {
                    *next = target as usize;
                    (rounds, get(rounds) + 1)
                }
                Step::Gather { value } => {
                    pools.under_top(code, 0).dice.push(Die::new(get(value)));
                    continue;
                }
                Step::NextElement {
                    slot,
                    gathers_list,
                    target,
                } => {
                    let Some(element) = pools.under_top(code, gathers_list.into()).dice.pop()
                    else {
                        pools.finish_for(code, gathers_list);
                        continue;
                    };
                    *next = target as usize;
                    (slot, element.value)
                }
                Step::PayToLoad { slot } => {
                    allowance.spend_steps(pools.slot(slot).dice.len(), STEPS_TO_RANK)?;
                    continue;
                }
                Step::ReadPool {
                    to,
                    slot,
                    op,
                    number,
                    load,
                } => {
                    let pool = pools.slot(slot);
                    if let Some(load) = load {
                        let paid = allowance.spend_steps(pool.dice.len(), STEPS_TO_RANK);
                        paid.map_err(|problem| problem.at(code.sites[load as usize].span))?;
                    }
                    (to, read_pool(op, pool, get(number), allowance)?)
                }
                Step::LoadPool { slot } => {
                    allowance.spend_steps(pools.slot(slot).dice.len(), STEPS_TO_RANK)?;
                    pools.push_named(code, slot);
                    continue;
                }
                Step::RollPlainPool { term, count } => {
                    let term = &code.terms[term as usize];
                    let Sides::Fixed(faces) = &term.sides else {
                        unreachable!("the term is plain")
                    };
                    let context = &mut random(generator, allowance);
                    count_of("dice", term.count.unwrap_or(get(count)))
                        .and_then(|count| pools.push(code).roll(count, faces, context))
                        .map_err(|problem| problem.at(term.site.span))?;
                    continue;
                }
                Step::DealNamed { slot, cards } => {
                    let context = &mut random(generator, allowance);
                    pools.push_dealt(code, get(cards), Deck::Named(slot), context)?;
                    continue;
                }
                Step::DealConstant {
                    index,
                    cards,
                    target,
                } => {
                    let deck = &lowered.constant_pools[index as usize];
                    if deck.is_paid_for(allowance) {
                        let context = &mut random(generator, allowance);
                        pools.push_dealt(code, get(cards), Deck::Constant(&deck.pool), context)?;
                        *next = target as usize;
                    }
                    continue;
                }
                Step::BindPool { slot } => {
                    pools.bind(code, slot);
                    continue;
                }
                Step::PickConstant { to, index, target } => {
                    let options = &lowered.constant_pools[index as usize];
                    let Some(pick) = options.pick(code, &numbers[..to as usize], allowance) else {
                        continue;
                    };
                    *next = target as usize;
                    (to, pick)
                }
                Step::ConstantPool { index, target } => {
                    let constant = &lowered.constant_pools[index as usize];
                    if constant.is_paid_for(allowance) {
                        pools.push(code).copy_from(&constant.pool);
                        *next = target as usize;
                    }
                    continue;
                }
                Step::Bytecode { top, at } => {
                    let mut stack = Numbers {
                        top: get(top),
                        below: numbers,
                        len: top as usize,
                    };
                    let source = Source::Random(generator);
                    let after =
                        pools.execute(code, at as usize, &mut stack, source, allowance, None)?;
                    if after != at as usize + 1 {
                        *next = lowered.starts[after] as usize;
                    }
                    (stack.len as Register, stack.top)
                }
                Step::Finish => return Ok(numbers[code.numbers.slots + 1]),
            };
            numbers[to as usize] = value;
        }
    }
}

/// What the plain rules need, to roll fair dice.
#[inline(always)]
fn random<'a, 'limits>(
    generator: &'a mut dyn Generator,
    allowance: &'a mut Allowance<'limits>,
) -> Context<'a, 'limits> {
    let source = Source::Random(generator);
    Context { source, allowance }
}

/// As a branch, which the processor can guess past. Selecting the next step would make every later one wait.
#[inline(always)]
fn jump_if(jumps: bool, next: &mut usize, target: u32) {
    if jumps {
        std::hint::cold_path();
        *next = target as usize;
    }
}
