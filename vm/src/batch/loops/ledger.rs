//! What each lane has left to spend, in a program whose loops may go on until they pass a limit.
//!
//! Columns count rounds, but not the dice in them. So a block may run only as many rounds as could at
//! worst spend a small share of the limits. After that its loops are run by the scalar VM, which counts
//! everything. That is why an endless loop stops, with the error that `roll` gives.
//!
//! For what ran in columns, a lane is charged the least that it can have spent. So a lane fails only if
//! that very roll would fail in `roll`. The charge is exact where a round always costs the same. Elsewhere
//! it is short by less than that small share, and a roll that passes a limit by no more may be finished.
//! So the last roll of each fill is made by the scalar VM alone: whatever can fail in `roll` can in `fill`.

use crate::analysis::cost::Cost;
use crate::analysis::loops::OpenLoops;
use crate::batch::lanes::column::{Column, Lane};
use crate::limits::Allowance;
use crate::stream::{LANES, MIN_ROUNDS_IN_COLUMNS, SHARE_OF_LIMITS_IN_COLUMNS};
use crate::{Code, Fallible, Limits, RoundCost};

#[derive(Debug)]
pub(super) struct LedgerPlan {
    /// What a roll has left once it has paid for all but the rounds of its loops.
    for_rounds: RoundCost,
    /// How many rounds a block may run in columns, over all its loops. Any lane can count so many.
    rounds_in_columns: i16,
    /// Indexed like `Code::loops`.
    pub least_round_costs: Vec<RoundCost>,
}

impl LedgerPlan {
    /// It is `None` if the limits are too near for columns. A roll costs `apart` beside its open loops' rounds.
    pub fn new(code: &Code, apart: Cost, open: OpenLoops) -> Option<Self> {
        let rounds_within = |limit: u64, apart: f64, round: f64| {
            ((limit as f64 * SHARE_OF_LIMITS_IN_COLUMNS - apart) / round) as i16
        };
        let rounds_in_columns =
            rounds_within(code.limits.dice, apart.dice, open.dearest_round.dice).min(
                rounds_within(code.limits.steps, apart.steps, open.dearest_round.steps),
            );
        if open.may_read_dropped_dice || rounds_in_columns < MIN_ROUNDS_IN_COLUMNS {
            return None;
        }
        let least = code.least_cost(0..code.ops.len());
        let for_rounds = RoundCost {
            dice: code.limits.dice.checked_sub(least.dice)?,
            steps: code.limits.steps.checked_sub(least.steps)?,
        };
        let least_round_costs = code
            .loops
            .iter()
            .map(|the_loop| code.least_round_cost(the_loop))
            .collect();
        Some(Self {
            for_rounds,
            rounds_in_columns,
            least_round_costs,
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct RoundLedger {
    /// For each lane.
    left: Vec<RoundCost>,
    rounds_left: i16,
}

impl RoundLedger {
    /// Starts a block of fresh rolls.
    pub fn open(&mut self, plan: &LedgerPlan) {
        self.left.clear();
        self.left.resize(LANES, plan.for_rounds);
        self.rounds_left = plan.rounds_in_columns;
    }

    /// Whether one more round may be run in columns. If so, it is counted.
    pub fn allows_a_round(&mut self) -> bool {
        let allows = self.rounds_left > 0;
        self.rounds_left -= i16::from(allows);
        allows
    }

    /// Charges each lane for its `rounds` in columns.
    pub fn charge<L: Lane>(
        &mut self,
        rounds: &Column<L>,
        each: RoundCost,
        limits: &Limits,
    ) -> Fallible<()> {
        let mut allowance = Allowance::new(limits);
        for (lane, &rounds) in rounds.0.iter().enumerate() {
            self.lend(lane, &mut allowance);
            allowance.spend(each, rounds.into() as u64)?;
            self.take_back(lane, &allowance);
        }
        Ok(())
    }

    /// Makes `allowance` what a lane has left.
    #[inline]
    pub fn lend(&self, lane: usize, allowance: &mut Allowance) {
        RoundCost {
            dice: allowance.dice,
            steps: allowance.steps,
        } = self.left[lane];
    }

    #[inline]
    pub fn take_back(&mut self, lane: usize, allowance: &Allowance) {
        self.left[lane] = RoundCost {
            dice: allowance.dice,
            steps: allowance.steps,
        };
    }
}
