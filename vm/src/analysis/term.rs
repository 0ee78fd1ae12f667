//! The instructions that roll a term, or modify a pool.

use super::TermNeeds;
use super::die::AbstractDie;
use super::interpreter::Interpreter;
use super::interval::Interval;
use super::mean::Mean;
use super::number::AbstractNumber;
use super::pool::AbstractPool;
use super::work::{WORK_PER_DRAW, WORK_PER_LISTED_FACE, WORK_PER_STEP};
use crate::bytecode::DiceTerm;
use crate::{Faces, Modifier, Numbering, Sides, Step};

/// What is known of a term's die.
struct TermDie {
    die: AbstractDie,
    /// Where the sides are rolled, the die with the fewest.
    smallest: Option<Faces>,
    mean_face: Option<Mean>,
}

impl Interpreter<'_, '_> {
    pub(super) fn roll(&mut self, index: usize) -> AbstractPool {
        let term = &self.code.terms[index];
        let TermDie {
            die,
            smallest,
            mean_face,
        } = match &term.sides {
            Sides::Fixed(faces) => self.fixed_die(faces),
            Sides::Rolled(numbering) => self.rolled_die(*numbering),
        };
        let count = self.count(term.count);
        self.found
            .cost
            .draw(count.interval.high.value as f64, die.size());
        self.measure(Interval::outer(0, die.size() as i128));
        let mut pool = AbstractPool::dice(count.interval, die);
        pool.smallest_die = smallest;
        let mut whole_dice = false;
        for (step, _) in self.code.steps_of(term) {
            self.measure_pool(&pool);
            let step = step.map(Interval::exactly);
            if !term.is_ordinary() {
                self.charge_step(&pool, step);
            }
            whole_dice |= pool.needs_whole_dice(step);
            self.apply(&mut pool, step);
        }
        if let Some(needs) = self.term_needs.get_mut(index) {
            *needs = TermNeeds {
                rows: pool.rows,
                whole_dice,
            };
        }
        self.measure_pool(&pool);
        let total = pool.total().interval;
        let mean = self.mean_total(term, count, mean_face, total);
        pool.known_total = Some(AbstractNumber {
            interval: total,
            mean,
            growth: None,
        });
        pool
    }

    fn fixed_die(&mut self, faces: &Faces) -> TermDie {
        self.found.work += WORK_PER_LISTED_FACE * faces.listed_len() as u64;
        // A run of faces has the mean of its two ends.
        let ends = [faces.low(), faces.high()];
        let listed = faces.listed().unwrap_or(&ends);
        let sum = listed.iter().map(|&face| i128::from(face)).sum();
        let mean_face = Some(Mean::exactly(sum).divided_by(listed.len()));
        TermDie {
            die: AbstractDie::Known(faces.clone()),
            smallest: None,
            mean_face,
        }
    }

    /// Pops the sides. The die with the most has every face that the others have.
    fn rolled_die(&mut self, numbering: Numbering) -> TermDie {
        let sides = self.pop_number();
        self.found.may_fail |= sides.interval.low.value < 1;
        let top = sides.interval.high.value.max(1);
        let (low, mean_face) = match numbering {
            Numbering::Signed => (-top, Some(Mean::exactly(0))),
            Numbering::FromOne => (
                1,
                sides
                    .mean
                    .map(|sides| sides.plus(Mean::exactly(1)).divided_by(2)),
            ),
        };
        let die = match sides
            .interval
            .constant()
            .and_then(|sides| numbering.faces(sides).ok())
        {
            Some(faces) => AbstractDie::Known(faces),
            None => AbstractDie::Within(Interval::outer(low, top)),
        };
        TermDie {
            die,
            smallest: numbering.faces(sides.interval.low.clipped()).ok(),
            mean_face,
        }
    }

    /// Where each die adds to the total apart from the others, the mean is the mean count times the
    /// mean of one die (Wald's identity). Otherwise the exact engine must work out the whole term.
    fn mean_total(
        &mut self,
        term: &DiceTerm,
        count: AbstractNumber,
        mean_face: Option<Mean>,
        total: Interval,
    ) -> Option<Mean> {
        let steps = self.code.steps_of(term);
        if steps.iter().all(|(step, _)| step.properties().is_cosmetic) {
            return Some(count.mean?.times(mean_face?));
        }
        let term_mean = match term.sides {
            Sides::Fixed(_) => self.term_mean.as_mut()?,
            Sides::Rolled(_) => return None,
        };
        let largest = total.magnitude() as f64;
        if steps
            .iter()
            .all(|(step, _)| step.properties().treats_dice_apart)
        {
            Some(count.mean?.times(term_mean(term, 1, largest)?))
        } else {
            term_mean(term, count.interval.constant()?, largest)
        }
    }

    pub(super) fn modify(&mut self, modifier: Modifier) -> AbstractPool {
        let first_rolled = self.numbers.len() - modifier.rolled();
        let rolled: Vec<_> = self
            .numbers
            .drain(first_rolled..)
            .map(|number| number.interval)
            .collect();
        let step = modifier.filled(&rolled, Interval::exactly);
        for number in step.numbers() {
            self.measure(number);
        }
        let mut pool = self.pop_pool();
        self.found.needs_whole_dice |= pool.needs_whole_dice(step);
        self.charge_step(&pool, step);
        self.apply(&mut pool, step);
        pool
    }

    /// Counts a pass over the pool against the step limit.
    fn charge_step(&mut self, pool: &AbstractPool, step: Step<Interval>) {
        self.found.cost.steps += pool.rows * step.properties().steps_per_die as f64;
    }

    fn apply(&mut self, pool: &mut AbstractPool, step: Step<Interval>) {
        self.found.work += if step.properties().draws {
            WORK_PER_DRAW
        } else {
            WORK_PER_STEP
        };
        self.found.work += WORK_PER_LISTED_FACE * pool.die.listed_len() as u64;
        self.found.may_fail |= pool.may_refuse(step);
        pool.apply(step, self.horizon, &mut self.found.cost);
    }
}
