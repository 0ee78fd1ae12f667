//! A pool of dice, and what each step that draws nothing does to it.

use smallvec::SmallVec;

use crate::limits::{STEPS_TO_RANK, STEPS_TO_SCAN};
use crate::rules::dealer::Dealer;
use crate::rules::selection::gather;
use crate::{Faces, Fallible, Problem, Selection, Step, Test};

bitflags::bitflags! {
    /// What has happened to a die.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// It is the wild die, or the wild die changed it.
        const WILD = 1;
        /// `min` raised it.
        const RAISED = 1 << 1;
        /// `max` lowered it.
        const LOWERED = 1 << 2;
        /// It earned another die.
        const EXPLODED = 1 << 3;
        /// Its extra dice were added into it.
        const COMPOUNDED = 1 << 4;
        /// Its extra dice count 1 less.
        const PENETRATED = 1 << 5;
        /// `r` replaced it.
        const REROLLED = 1 << 6;
        /// `ro` replaced it.
        const REROLLED_ONCE = 1 << 7;
        /// `rr` replaced it.
        const REROLLED_ABOVE = 1 << 8;
        /// `u` replaced it.
        const UNIQUE = 1 << 9;
        /// `uo` replaced it.
        const UNIQUE_ONCE = 1 << 10;
        /// It is the copy that `a` made.
        const AGAIN = 1 << 11;
        /// It does not count.
        const DROPPED = 1 << 12;
        /// It met the target.
        const SUCCESS = 1 << 13;
        /// It met the failure's compare point.
        const FAILURE = 1 << 14;
        /// `cs` marked it.
        const CRITICAL_SUCCESS = 1 << 15;
        /// `cf` marked it.
        const CRITICAL_FAILURE = 1 << 16;
        /// It is worth its success or failure, not its value.
        const SCORED = 1 << 17;
        /// Its worth counts against the total.
        const SUBTRACTED = 1 << 18;
    }
}

/// One element of a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Die {
    /// The value shown.
    pub value: i64,
    /// What has happened to it.
    pub flags: Flags,
    /// In a list, the place where the element was written.
    pub place: u32,
}

impl Die {
    /// A die to which nothing has happened.
    pub fn new(value: i64) -> Self {
        Self { value, flags: Flags::empty(), place: 0 }
    }

    /// Whether the die still counts.
    #[inline]
    pub fn is_kept(&self) -> bool {
        !self.flags.contains(Flags::DROPPED)
    }

    #[inline]
    fn worth(&self) -> i128 {
        let has = |flag| i128::from(self.flags.contains(flag));
        let worth = if self.flags.contains(Flags::SCORED) {
            has(Flags::SUCCESS) - has(Flags::FAILURE)
        } else {
            self.value.into()
        };
        match (self.is_kept(), self.flags.contains(Flags::SUBTRACTED)) {
            (false, _) => 0,
            (true, false) => worth,
            (true, true) => -worth,
        }
    }
}

/// The sum of what the kept dice are worth.
#[inline]
pub fn total(dice: &[Die]) -> Fallible<i64> {
    let (mut sum, mut flags) = (0, Flags::empty());
    for die in dice {
        (sum, flags) = (sum + i128::from(die.value * i64::from(die.is_kept())), flags | die.flags);
    }
    if flags.intersects(Flags::SCORED | Flags::SUBTRACTED) {
        sum = dice.iter().map(Die::worth).sum();
    }
    i64::try_from(sum).map_err(|_| Problem::overflow())
}

/// Ordinary pools fit inline.
pub(crate) type Dice = SmallVec<[Die; 48]>;

/// The dice of a term, or a list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pool {
    pub dice: Dice,
    /// The faces of every die, if they are of one kind.
    pub faces: Option<Faces>,
}

impl Pool {
    pub fn list(&mut self, values: impl IntoIterator<Item = i64>) {
        self.faces = None;
        self.dice.clear();
        self.dice.extend((0..).zip(values).map(|(place, value)| Die { place, ..Die::new(value) }));
    }

    /// Gives back the memory of an unusually large pool that is no longer needed.
    #[inline]
    pub fn release(&mut self) {
        const MOST_KEPT: usize = 1 << 18;
        if self.dice.capacity() > MOST_KEPT {
            self.dice = Dice::new();
        }
    }

    pub fn kept(&self) -> impl Iterator<Item = i64> {
        self.dice.iter().filter(|die| die.is_kept()).map(|die| die.value)
    }

    pub fn kept_mut(&mut self) -> impl Iterator<Item = &mut Die> {
        self.dice.iter_mut().filter(|die| die.is_kept())
    }

    pub fn join(&mut self, other: &Pool) {
        self.dice.extend_from_slice(&other.dice);
        self.faces.take_if(|faces| other.faces.as_ref() != Some(faces));
    }

    /// The `rank`-th highest value, or 0 if there is none.
    pub fn nth(&self, rank: i64) -> i64 {
        let mut values: SmallVec<[i64; 64]> = self.kept().collect();
        match usize::try_from(rank) {
            Ok(rank) if (1..=values.len()).contains(&rank) => {
                *values.select_nth_unstable_by(rank - 1, |a, b| b.cmp(a)).1
            }
            _ => 0,
        }
    }

    /// The most frequent value: the higher on a tie, and 0 for no dice.
    pub fn commonest(&self) -> i64 {
        let mut values: SmallVec<[i64; 64]> = self.kept().collect();
        values.sort_unstable();
        values.chunk_by(i64::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
    }

    /// The step must have passed its `check`.
    pub fn apply(&mut self, step: &Step, dealer: &mut Dealer) -> Fallible<()> {
        let trigger = step.trigger(self.faces.as_ref());
        match *step {
            Step::Wild { .. }
            | Step::Explode { .. }
            | Step::Reroll { .. }
            | Step::RerollAbove { .. }
            | Step::Unique { .. } => self.redraw(step, trigger, dealer)?,
            Step::AtLeast(_) => self.change(step, Flags::RAISED)?,
            Step::AtMost(_) => self.change(step, Flags::LOWERED)?,
            Step::Each(_) | Step::Shift { .. } => self.change(step, Flags::empty())?,
            Step::Again { .. } => self.again(trigger, dealer)?,
            Step::Select(selection) => self.select(&selection),
            Step::Score { .. } => self.score(step),
            Step::Mark { success: true, .. } => self.mark(trigger, Flags::CRITICAL_SUCCESS),
            Step::Mark { success: false, .. } => self.mark(trigger, Flags::CRITICAL_FAILURE),
            Step::Sort { descending } => sort(&mut self.dice, descending),
            Step::Subtracted => self.mark(Test::ALWAYS, Flags::SUBTRACTED),
        }
        self.faces.take_if(|_| !step.keeps_faces());
        Ok(())
    }

    fn change(&mut self, step: &Step, flag: Flags) -> Fallible<()> {
        for die in self.kept_mut() {
            let value = step.change(die.value)?;
            if value != die.value {
                die.value = value;
                die.flags |= flag;
            }
        }
        Ok(())
    }

    fn again(&mut self, trigger: Test, dealer: &mut Dealer) -> Fallible<()> {
        dealer.allowance.spend_dice(self.kept().filter(|&value| trigger.passes(value)).count() as u64)?;
        for die in std::mem::take(&mut self.dice) {
            self.dice.push(die);
            if die.is_kept() && trigger.passes(die.value) {
                self.dice.push(Die { flags: Flags::AGAIN, ..Die::new(die.value) });
            }
        }
        Ok(())
    }

    /// Equal values rank by position, so the leftmost is the lowest.
    fn select(&mut self, selection: &Selection) {
        const FEW: usize = 8;
        let len = self.kept().count();
        let (window, dice) = (selection.window(len as u64), self.dice.as_mut_slice());
        if dice.len() <= FEW && len == dice.len() {
            // Counting each die's rank takes no branch on a random value.
            for at in 0..len {
                let (value, (before, after)) = (dice[at].value, dice.split_at(at));
                let rank = before.iter().filter(|die| die.value <= value).count()
                    + after.iter().filter(|die| die.value < value).count();
                dice[at].flags.set(Flags::DROPPED, !window.contains(&(rank as u64)));
            }
            return;
        }
        let mut ranking: SmallVec<[i128; 64]> = SmallVec::with_capacity(len);
        ranking.extend(
            (0..).zip(&*dice).filter(|(_, die)| die.is_kept()).map(|(at, die)| i128::from(die.value) << 64 | at),
        );
        let kept = gather(&mut ranking, window);
        for &key in ranking[..kept.start].iter().chain(&ranking[kept.end..]) {
            dice[key as usize].flags |= Flags::DROPPED;
        }
    }

    fn score(&mut self, step: &Step) {
        let Some(scoring) = step.scoring(self.faces.as_ref()) else { return };
        for die in &mut self.dice {
            let worth = scoring.worth(die.value);
            die.flags.insert(Flags::SCORED);
            die.flags.set(Flags::SUCCESS, worth > 0);
            die.flags.set(Flags::FAILURE, worth < 0);
        }
    }

    fn mark(&mut self, trigger: Test, flag: Flags) {
        for die in self.dice.iter_mut().filter(|die| trigger.passes(die.value)) {
            die.flags |= flag;
        }
    }
}

/// Orders dice by value. Equal dice keep their order, in both directions.
pub fn sort(dice: &mut [Die], descending: bool) {
    dice.sort_by_key(|die| if descending { !die.value } else { die.value });
}

pub(crate) fn steps_per_die<N>(step: &Step<N>) -> u64 {
    match step {
        Step::Select(_) | Step::Sort { .. } | Step::Unique { .. } => STEPS_TO_RANK,
        _ => STEPS_TO_SCAN,
    }
}
