//! The search for bounds that cover a loop's state in every round.
//!
//! 1. **Widen** the first state until a round leads nowhere outside it. By induction it then covers
//!    every state. Bounds that keep moving are given up, so this takes few passes.
//! 2. **Tighten** it. Every state is the first, or follows a round. Each field has moved no further than
//!    its [`Growth`] allows in the most rounds that there can be.
//! 3. **Follow** the rounds one by one, if they are few.
//!
//! A round begins only in a state that may pass the test. Those are found by running the test on
//! slices of the state, and cutting off each end that is sure to fail it.
//!
//! Loops in loops multiply the passes, so all the searches of an analysis share one budget. Past it, a
//! search stops with what it has shown, which at worst is that the state may be anything.

use super::growth::Growth;
use super::state::AbstractState;
use crate::analysis::interpreter::Interpreter;
use crate::analysis::interval::{Interval, UNBOUNDED};
use crate::bytecode::blocks::{Loop, LoopKind};
use crate::{Binary, Test};

/// The work of an analysis past which no more goes on searches: a few milliseconds.
const MAX_WORK: u64 = 20_000_000;
/// A bound that is still moving after so many passes is given up.
const PASSES_BEFORE_WIDENING: usize = 2;
/// Tightening one field can let another be tightened, so it is repeated up to this often.
const MAX_TIGHTENINGS: usize = 3;
const MAX_ROUNDS_FOLLOWED: i128 = 64;

/// What a search shows.
pub(super) struct StateBounds {
    /// Covers the state each time that the test is run.
    pub all: AbstractState,
    /// Covers it whenever a round begins, if one can.
    pub going: Option<AbstractState>,
    /// Covers it when the loop ends, if it can.
    pub last: Option<AbstractState>,
    /// The most rounds, if the loop itself allows no more than the limits do.
    pub most_rounds: Option<i128>,
}

pub(super) struct Search<'s, 'a, 'mean> {
    pub interpreter: &'s mut Interpreter<'a, 'mean>,
    pub the_loop: &'s Loop,
    pub first: AbstractState,
    /// Rolls with more rounds than this need not be covered.
    pub rounds_allowed: i128,
    /// Whether the search of an outer loop is waiting for this one.
    pub is_inner: bool,
}

impl Search<'_, '_, '_> {
    pub fn run(mut self) -> StateBounds {
        let mut all = self.widened();
        let mut most_rounds = UNBOUNDED;
        for _ in 0..MAX_TIGHTENINGS {
            let before = all.clone();
            self.tighten(&mut all, &mut most_rounds);
            if all == before || all.is_bounded() {
                break;
            }
        }
        let mut last = self.narrowed(&all, false);
        if let Some(last) = last.as_mut().filter(|_| !self.is_inner) {
            self.follow_rounds(&mut all, last, &mut most_rounds);
        }
        let most_rounds =
            Some(most_rounds).filter(|&rounds| rounds <= self.rounds_allowed && rounds < UNBOUNDED);
        let mut going = self.narrowed(&all, true);
        if let (Some(cap), Some(going)) = (self.interpreter.state_cap, &mut going) {
            self.apply_cap(cap, going, &mut all);
            last.iter_mut().for_each(|last| last.tighten_all(&all));
        }
        StateBounds {
            going,
            all,
            last,
            most_rounds,
        }
    }

    /// Has every round begin within the `cap`. No pool of a roll that goes on is longer than the dice limit.
    fn apply_cap(&mut self, cap: i128, going: &mut AbstractState, all: &mut AbstractState) {
        let uncapped = going.clone();
        let max_len = self.interpreter.code.limits.dice.into();
        going.cap(cap, max_len);
        if *going != uncapped && self.has_work_left() {
            let next = self.round(going, None).0;
            all.tighten_all(&self.first.or(&next));
        }
    }

    fn has_work_left(&self) -> bool {
        self.interpreter.found.work < MAX_WORK
    }

    fn widened(&mut self) -> AbstractState {
        let mut all = self.first.clone();
        all.parts[all.rounds_part] = Interval::outer(0, UNBOUNDED);
        let mut passes = 0;
        while self.has_work_left() {
            let Some(going) = self.narrowed(&all, true) else {
                return all;
            };
            let mut wider = all.or(&self.round(&going, None).0);
            if wider == all {
                return all;
            }
            passes += 1;
            if passes > PASSES_BEFORE_WIDENING {
                wider.widen(&all);
            }
            all = wider;
        }
        all.anything()
    }

    fn tighten(&mut self, all: &mut AbstractState, most_rounds: &mut i128) {
        if !self.has_work_left() {
            return;
        }
        let Some(going) = self.narrowed(all, true) else {
            *all = self.first.clone();
            *most_rounds = 0;
            return;
        };
        if going.rounds().high.value < all.rounds().high.value {
            *most_rounds = (going.rounds().high.value + 1).min(*most_rounds);
        }
        let mut growths = vec![];
        let fields = self.the_loop.state.numbers.clone();
        // A state of only pools gets one pass too.
        for field in fields
            .clone()
            .map(Some)
            .chain(fields.is_empty().then_some(None))
        {
            let (next, growth) = self.round(&going, field);
            all.tighten_all(&self.first.or(&next));
            growths.push(growth);
            if !self.has_work_left() {
                break;
            }
        }
        let growths = || {
            growths
                .iter()
                .enumerate()
                .filter_map(|(part, growth)| Some((part, (*growth)?)))
        };
        let counted = growths().filter_map(|(part, growth)| {
            growth.most_rounds(self.first.parts[part], going.parts[part])
        });
        *most_rounds = counted.fold(*most_rounds, i128::min);
        all.tighten(
            all.rounds_part,
            Interval::outer(0, self.rounds_allowed.min(*most_rounds)),
        );
        for (part, growth) in growths() {
            all.tighten(part, growth.after(self.first.parts[part], all.rounds()));
        }
    }

    /// Goes to the end of a short loop, and in any other as far as the first round that may be its last.
    fn follow_rounds(
        &mut self,
        all: &mut AbstractState,
        last: &mut AbstractState,
        most_rounds: &mut i128,
    ) {
        let mut state = self.first.clone();
        let mut seen = self.first.clone();
        let mut ends = None::<AbstractState>;
        for round in 0..=MAX_ROUNDS_FOLLOWED {
            if !self.has_work_left() {
                return;
            }
            if ends.is_none() {
                last.tighten(last.rounds_part, Interval::outer(round, UNBOUNDED));
            }
            ends = ends
                .into_iter()
                .chain(self.narrowed(&state, false))
                .reduce(|a, b| a.or(&b));
            let Some(going) = self.narrowed(&state, true).filter(|_| round < *most_rounds) else {
                *most_rounds = round;
                all.tighten_all(&seen);
                return last.tighten_all(ends.as_ref().unwrap_or(&seen));
            };
            if ends.is_some() && *most_rounds > MAX_ROUNDS_FOLLOWED {
                return;
            }
            state = self.round(&going, None).0;
            seen = seen.or(&state);
        }
    }

    /// The state after one round, and the growth of the field in the slot that is `followed`.
    fn round(
        &mut self,
        going: &AbstractState,
        followed: Option<u16>,
    ) -> (AbstractState, Option<Growth>) {
        let the_loop = self.the_loop;
        let next = self.interpreter.in_state(going, |interpreter| {
            if let Some(slot) = followed {
                interpreter.named_numbers[usize::from(slot)].growth = Some(Growth::none(slot));
            }
            interpreter.block(the_loop.next.clone()).value
        });
        let growth = followed.and_then(|slot| {
            next.numbers[usize::from(slot - the_loop.state.numbers.start)]
                .growth
                .filter(|growth| growth.slot == slot)
        });
        (
            AbstractState::new(
                &next,
                going.rounds().binary(Binary::Add, Interval::exactly(1)),
            ),
            growth,
        )
    }

    /// Whether the test may give this answer in a state.
    fn may_give(&mut self, state: &AbstractState, holds: bool) -> bool {
        // The long run may end in any state, and goes on from every one.
        if !self.has_work_left() || self.the_loop.kind == LoopKind::Forever {
            return true;
        }
        let test = self.the_loop.test.clone();
        let answer = self
            .interpreter
            .in_state(state, |interpreter| interpreter.block(test))
            .value
            .number()
            .interval;
        let is_zero = Test::equal_to(0);
        answer
            .passing(if holds { is_zero.opposite() } else { is_zero })
            .is_some()
    }

    /// Covers those of the states in which the test gives this answer, if there can be any.
    fn narrowed(&mut self, states: &AbstractState, holds: bool) -> Option<AbstractState> {
        if !self.may_give(states, holds) {
            return None;
        }
        let mut states = states.clone();
        for part in states.parts_that_can_be_cut() {
            for sign in [1, -1] {
                self.cut_end(&mut states, part, sign, holds);
            }
        }
        Some(states)
    }

    /// Cuts off as much of a part as cannot give the answer: from its low end, or with a `sign` of -1 its high end.
    fn cut_end(&mut self, states: &mut AbstractState, part: usize, sign: i128, holds: bool) {
        let between =
            |a: i128, b: i128| Interval::outer((a * sign).min(b * sign), (a * sign).max(b * sign));
        let mut ends = [states.parts[part].low, states.parts[part].high];
        ends.sort_by_key(|end| end.value * sign);
        let [near, far] = ends.map(|end| end.value * sign);
        let [from, to] = ends.map(|end| i128::from(end.clipped()) * sign);
        let cut = last_that_holds(from, to - 1, |cut| {
            states.parts[part] = between(near, cut);
            !self.may_give(states, holds)
        });
        states.parts[part] = between(cut.map_or(near, |cut| cut + 1), far);
    }
}

/// A number from `from` to `to` for which `is_true` was seen to be true: the last, if it is true up to a point.
///
/// The probes spread out from 0, since a test's threshold is seldom far from there.
fn last_that_holds(from: i128, to: i128, mut is_true: impl FnMut(i128) -> bool) -> Option<i128> {
    if from > to || !is_true(from) {
        return None;
    }
    let mut good = from;
    let mut bad = to + 1;
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        // A probe goes at most about twice as far from 0 as the last one that narrowed the range.
        let probe = middle
            .clamp(2 * bad.min(1) - 2, 2 * good.max(-1) + 2)
            .clamp(good + 1, bad - 1);
        *(if is_true(probe) { &mut good } else { &mut bad }) = probe;
    }
    Some(good)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_is_found_anywhere_and_quickly_near_zero() {
        let (from, to) = (i128::from(i64::MIN), i128::from(i64::MAX));
        for threshold in (-70..70).chain([from, from + 1, -1 << 40, 1 << 40, to - 1, to]) {
            let mut probes = 0;
            let found = last_that_holds(from, to, |probe| {
                probes += 1;
                probe <= threshold
            });
            assert_eq!(found, Some(threshold));
            assert!(
                probes <= 5 + 2 * (threshold.abs() + 1).ilog2(),
                "{probes} probes for {threshold}"
            );
        }
        assert_eq!(last_that_holds(3, 9, |_| false), None);
    }
}
