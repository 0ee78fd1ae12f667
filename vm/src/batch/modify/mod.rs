//! Any step on any pool, with numbers and dice that may differ from lane to lane.
//!
//! A step takes the rows as it finds them, so steps run in any order. It keeps each lane's values
//! but not their order, nor the faces of scored dice: the plan rules out the steps that need those.

mod die;
mod explode;
mod reroll;
mod tabletop;
mod term;
mod unique;
mod wild;

pub(super) use self::die::PoolDie;
pub(super) use self::term::TermInSteps;
use super::draw::sampler::ColumnSampler;
use super::kernels::BatchKernels;
use super::lanes::arithmetic::{LaneCompare, unary};
use super::lanes::column::{Column, Lane};
use super::lanes::rows::Rows;
use crate::bytecode::Modifier;
use crate::problem::Fallible;
use crate::rules::arithmetic::{Compare, Unary};
use crate::rules::faces::Point;
use crate::rules::map::Map;
use crate::rules::score::{FailureRule, Score};
use crate::rules::step::{Draw, Step};
use crate::simd::vectorized;

/// A step, and the pool that it is about to change.
pub(super) struct PoolStep<'a, 'sampler, L> {
    pub rows: &'a mut Rows<L>,
    /// It is read only by a step that [`reads_die`].
    pub die: &'a mut PoolDie<L>,
    pub modifier: Modifier,
    /// The modifier's numbers that are not known.
    pub rolled: &'a [Column<L>],
    pub active: &'a Column<L>,
    pub sampler: &'a mut ColumnSampler<'sampler>,
}

/// Whether a modifier depends on the die of its pool.
pub(super) fn reads_die(modifier: Modifier) -> bool {
    if let Step::Score(Score {
        success: _,
        failure,
        must_be_possible,
    }) = modifier
    {
        return must_be_possible || failure == FailureRule::LowestFace;
    }
    modifier.properties().needs_faces
}

impl<L: Lane> PoolStep<'_, '_, L> {
    /// Applies the step, and says how it drew dice.
    #[inline(never)]
    pub fn apply(mut self) -> Fallible<BatchKernels> {
        let simd = self.sampler.simd;
        let properties = self.modifier.properties();
        if let Some(Step::Select(selection)) = self.modifier.try_map(|known| known) {
            selection.check()?;
            self.rows.select(&selection, simd);
            return Ok(BatchKernels::empty());
        }
        if properties.needs_faces {
            vectorized!(
                simd,
                self.refuse_where(&self.die.low, &self.die.high, |low, high| low > high)
            )?;
        }
        // A known number need not fit a lane. A sum still comes out right if it wraps, and a comparison if it saturates.
        let is_added = matches!(self.modifier, Step::Map(Map::Add(_) | Map::Subtract(_)));
        let in_lanes = |known| {
            Column::splat(if is_added {
                L::wrap(known)
            } else {
                L::saturate(known)
            })
        };
        match &self.modifier.filled(self.rolled, in_lanes) {
            Step::Draw(draw) => return self.draw(draw),
            Step::Select(selection) => {
                let in_lane = |lane: usize| selection.map(|amounts| amounts.0[lane].into());
                self.active
                    .nonzero_lanes()
                    .try_for_each(|lane| in_lane(lane).check())?;
                self.rows
                    .select_by_lane(&|lane, len| in_lane(lane).window(len), simd);
            }
            Step::Map(map) => vectorized!(simd, change_values(self.rows, map)),
            Step::Subtracted => {
                vectorized!(simd, change_values(self.rows, &Map::Unary(Unary::Negate)))
            }
            Step::Again(again) => vectorized!(simd, self.again(again)),
            Step::Score(score) => vectorized!(simd, self.score(score))?,
            Step::Filter(filter) => vectorized!(simd, self.filter(filter)),
            Step::Value(valuation) => vectorized!(simd, self.revalue(valuation)),
            Step::Show(_) => {}
        }
        if !properties.keeps_faces {
            *self.die = PoolDie::none();
        }
        Ok(BatchKernels::empty())
    }

    fn draw(&mut self, draw: &Draw<Column<L>>) -> Fallible<BatchKernels> {
        let simd = self.sampler.simd;
        match draw {
            Draw::Wild(wild) => {
                vectorized!(simd, self.wild(*wild)).map(|()| BatchKernels::WILD_STEP)
            }
            Draw::Explode(explode) => vectorized!(simd, self.explode(explode)),
            Draw::Reroll(reroll) => {
                vectorized!(simd, self.reroll(reroll)).map(|()| BatchKernels::REROLL_STEP)
            }
            Draw::RerollAbove(reroll) => {
                vectorized!(simd, self.reroll_above(reroll));
                Ok(BatchKernels::REROLL_ABOVE_STEP)
            }
            Draw::Landing(landing) => {
                vectorized!(simd, self.land(landing)).map(|()| BatchKernels::LANDING_STEP)
            }
            Draw::Wave(wave) => {
                vectorized!(simd, self.wave(wave)).map(|()| BatchKernels::WAVE_STEP)
            }
            Draw::Unique(unique) => {
                vectorized!(simd, self.unique(unique)).map(|()| BatchKernels::UNIQUE_STEP)
            }
        }
    }

    #[inline(always)]
    fn score(&mut self, score: &Score<Column<L>>) -> Fallible<()> {
        if score.must_be_possible {
            // A list has no top face, and so refuses no target.
            let mut tops = self.die.high;
            tops.merge(&self.die.low, |high, low| {
                L::mask(low <= high).choose(high, L::MAX)
            });
            self.refuse_where(&score.success.number, &tops, |target, top| target > top)?;
        }
        replace_by_worth(self.rows, score, &self.die.low);
        Ok(())
    }

    /// Gives the plain rule's own error, if an active lane's two numbers show that it has one.
    #[inline(always)]
    fn refuse_where(
        &self,
        first: &Column<L>,
        second: &Column<L>,
        is_refused: impl Fn(L, L) -> bool,
    ) -> Fallible<()> {
        let mut refused = *self.active;
        refused.merge_two(first, second, |active, first, second| {
            active & L::mask(is_refused(first, second))
        });
        if refused.any() {
            self.check_by_plain_rule(&refused)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn check_by_plain_rule(&self, lanes: &Column<L>) -> Fallible<()> {
        lanes.nonzero_lanes().try_for_each(|lane| {
            let rolled: Vec<i64> = self
                .rolled
                .iter()
                .map(|numbers| numbers.0[lane].into())
                .collect();
            self.modifier
                .filled(&rolled, |known| known)
                .check(self.die.in_lane(lane).as_ref())
        })
    }
}

/// The compare point of a step, or else the one that only its default face meets.
#[inline(always)]
fn point_or_face<L: Lane>(when: &Option<Point<Column<L>>>, face: &Column<L>) -> Point<Column<L>> {
    when.unwrap_or(Point {
        compare: Compare::Equal,
        number: *face,
    })
}

/// Those of the `lanes` in which `row` has a die that meets `point`.
#[inline(always)]
fn matching<L: Lane>(row: &Column<L>, point: &Point<Column<L>>, lanes: &Column<L>) -> Column<L> {
    let compare = LaneCompare::new(point.compare);
    let mut found = *lanes;
    found.merge_two(row, &point.number, |lane, value, number| {
        lane & value.present() & compare.holds(value, number)
    });
    found
}

#[inline(always)]
fn change_values<L: Lane>(pool: &mut Rows<L>, map: &Map<Column<L>>) {
    match map {
        Map::AtLeast(low) => pool.change(low, L::max),
        Map::AtMost(high) => pool.change(high, L::min),
        Map::Add(amount) => pool.change(amount, L::plus),
        Map::Subtract(amount) => pool.change(amount, L::minus),
        Map::Unary(operator) => pool.change(&Column::zero(), |value, _| unary(*operator, value)),
    }
}

#[inline(always)]
fn replace_by_worth<L: Lane>(
    pool: &mut Rows<L>,
    score: &Score<Column<L>>,
    lowest_face: &Column<L>,
) {
    let on_lowest_face = Point {
        compare: Compare::AtMost,
        number: *lowest_face,
    };
    let Score {
        success,
        failure,
        must_be_possible: _,
    } = score;
    let (failure, worth_of_failure) = match failure {
        FailureRule::When(failure) => (failure, L::ONE.negated()),
        FailureRule::LowestFace => (&on_lowest_face, L::ONE.negated()),
        FailureRule::Never => (success, L::ZERO),
    };
    let succeeds = LaneCompare::new(success.compare);
    let fails = LaneCompare::new(failure.compare);
    for row in pool.all_mut() {
        row.merge_two(
            &success.number,
            &failure.number,
            |value, success, failure| {
                let worth = succeeds
                    .holds(value, success)
                    .choose(L::ONE, fails.holds(value, failure) & worth_of_failure);
                value.present().choose(worth, value)
            },
        );
    }
}
