//! The steps whose compare points are sets. The plan sees to it that they pick by value alone, and that every lane has
//! the same die and scale.

use smallvec::SmallVec;

use super::die::ArcSampler;
use super::explode::Rounds;
use super::{PoolStep, point_or_face};
use crate::batch::draw::sampler::ColumnSampler;
use crate::batch::lanes::column::{Column, Lane, LaneTest};
use crate::rules::points::AnyOf;
use crate::simd::vectorized;
use crate::{
    Counted, Deduction, Effect, Explode, Faces, Fallible, Filter, Landing, Step, Test, Valuation,
    Wave,
};

/// An [`AnyOf`] for lanes.
struct LaneSet<L>(SmallVec<[LaneTest<L>; 4]>);

impl<L: Lane> LaneSet<L> {
    fn new(values: &AnyOf) -> Self {
        Self(values.tests().map(LaneTest::new).collect())
    }

    /// Those of the `lanes` in which `row` has a die of the set.
    #[inline(always)]
    fn matching(&self, row: &Column<L>, lanes: &Column<L>) -> Column<L> {
        let mut found = Column::zero();
        for test in &self.0 {
            found.merge_two(row, lanes, |found: L, value, lane| {
                found | lane & test.passes_if_present(value)
            });
        }
        found
    }
}

/// The rerolls that a die goes through as it lands.
pub(super) struct Rerolls<L> {
    refused: LaneSet<L>,
    refused_once: LaneSet<L>,
}

impl<L: Lane> Rerolls<L> {
    /// Draws again until each of the `lanes` has a face that stands.
    #[inline(never)]
    pub fn reroll_until_standing(
        &self,
        row: &mut Column<L>,
        lanes: &Column<L>,
        faces: &ArcSampler<L>,
        sampler: &mut ColumnSampler,
    ) {
        vectorized!(sampler.simd, {
            let mut may_go_once = *lanes;
            let mut drawn = Column::zero();
            loop {
                let mut replaced = self.refused.matching(row, lanes);
                let mut once = self.refused_once.matching(row, &may_go_once);
                once.merge(&replaced, |once, refused| once & !refused);
                may_go_once.merge(&once, |may_go, goes| may_go & !goes);
                replaced.merge(&once, |refused, once| refused | once);
                if !replaced.any() {
                    break;
                }
                faces.draw(sampler, &mut drawn);
                row.merge_two(&drawn, &replaced, |old, new, replaced| {
                    replaced.choose(new, old)
                });
            }
        })
    }
}

impl<L: Lane> PoolStep<'_, '_, L> {
    /// The die that all the active lanes have, if there are any.
    fn common_die(&self) -> Option<Faces> {
        self.die.in_lane(self.active.nonzero_lanes().next()?)
    }

    fn reroll_each_row(&mut self, rerolls: &Rerolls<L>) {
        let faces = ArcSampler::new(self.die, self.die.every_face(), self.active);
        self.rows
            .all_mut()
            .iter_mut()
            .for_each(|row| rerolls.reroll_until_standing(row, self.active, &faces, self.sampler));
    }

    #[inline(always)]
    pub(super) fn land(&mut self, landing: &Landing) -> Fallible<()> {
        let Some(faces) = self.common_die() else {
            return Ok(());
        };
        Step::from(*landing).check(Some(&faces))?;
        let rule = landing.on(&faces);
        let rerolls = Rerolls {
            refused: LaneSet::new(&rule.refused),
            refused_once: LaneSet::new(&rule.refused_once),
        };
        self.reroll_each_row(&rerolls);
        let Some(Explode {
            when,
            extras,
            penetrates,
        }) = landing.explosion()
        else {
            return Ok(());
        };
        let trigger = point_or_face(
            &when.map(|when| when.map(|it| Column::splat(L::saturate(it)))),
            &self.die.high,
        );
        self.add_chains(
            &trigger,
            extras,
            penetrates,
            rule.chance_of_exploding(),
            Some(&rerolls),
        )
        .map(drop)
    }

    #[inline(always)]
    pub(super) fn wave(&mut self, wave: &Wave) -> Fallible<()> {
        let Some(faces) = self.common_die() else {
            return Ok(());
        };
        let picks = LaneSet::new(&wave.values(&faces));
        let cap = wave.cap().map_or(i64::MAX, |cap| cap as i64);
        match wave.effect {
            Effect::ReplaceUntilNone => self.reroll_each_row(&Rerolls {
                refused: picks,
                refused_once: LaneSet(SmallVec::new()),
            }),
            Effect::ReplaceOnce { cap: _ } => self.replace_earliest(&picks, cap),
            Effect::Add { repeats, cap: _ } => {
                let goes_on = 1.0 - wave.unpicked(&faces).count as f64 / faces.size() as f64;
                self.add_for_each(&picks, repeats.then_some(goes_on), cap)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn replace_earliest(&mut self, picks: &LaneSet<L>, cap: i64) {
        let faces = ArcSampler::new(self.die, self.die.every_face(), self.active);
        let mut left = Column::splat(L::saturate(cap));
        let mut drawn = Column::zero();
        for row in self.rows.all_mut() {
            let mut replaced = picks.matching(row, self.active);
            replaced.exchange(&mut left, |picked, left| {
                let replaced = picked & L::mask(left > L::ZERO);
                (replaced, left.plus(replaced))
            });
            if replaced.any() {
                faces.draw(self.sampler, &mut drawn);
                row.merge_two(&drawn, &replaced, |old, new, replaced| {
                    replaced.choose(new, old)
                });
            }
        }
    }

    /// Each lane is owed a die for each that is picked. So is each that it is given, with the chance `goes_on`.
    #[inline(always)]
    fn add_for_each(&mut self, picks: &LaneSet<L>, goes_on: Option<f64>, cap: i64) -> Fallible<()> {
        let mut owed = Column::zero();
        for row in self.rows.all() {
            owed.merge(&picks.matching(row, self.active), L::minus);
        }
        let faces = ArcSampler::new(self.die, self.die.every_face(), self.active);
        let mut rounds = Rounds::new(owed.fold(L::ZERO, L::max).into(), goes_on.unwrap_or(0.0));
        // A lane that is owed any has had a die in every round so far.
        for _ in 0..cap {
            if !owed.any() {
                break;
            }
            rounds.count_one()?;
            self.rows.has_holes = true;
            let row = self.rows.grow();
            faces.draw(self.sampler, row);
            let earns = if goes_on.is_some() {
                picks.matching(row, self.active)
            } else {
                Column::zero()
            };
            row.merge(&owed, |face, owed| {
                L::mask(owed > L::ZERO).choose(face, L::ABSENT)
            });
            owed.merge(&earns, |owed, earns| {
                owed.plus(L::mask(owed > L::ZERO) & !earns)
            });
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn filter(&mut self, filter: &Filter<Column<L>>) {
        let Some(lane) = self.active.nonzero_lanes().next() else {
            return;
        };
        let Filter {
            choice,
            keeps,
            scale,
        } = filter;
        let picks =
            LaneSet::new(&choice.values(None, scale.map_or(1, |scale| scale.0[lane].into())));
        self.rows.has_holes = true;
        for row in self.rows.all_mut() {
            let picked = picks.matching(row, self.active);
            row.merge(&picked, |value, picked| {
                (picked ^ L::mask(*keeps)).choose(L::ABSENT, value)
            });
        }
    }

    #[inline(always)]
    pub(super) fn revalue(&mut self, &Valuation { counted, deduction }: &Valuation) {
        let deducted =
            LaneTest::new(deduction.map_or(Test::NEVER, |deduction| deduction.when.test()));
        let is_of_value = L::mask(matches!(
            deduction,
            Some(Deduction {
                when: _,
                is_of_value: true
            })
        ));
        let mut change = |usual: &dyn Fn(&mut Column<L>)| {
            for row in self.rows.all_mut() {
                let mut worths = *row;
                usual(&mut worths);
                row.merge(&worths, |value, usual| {
                    let worth = deducted
                        .passes(value)
                        .choose(is_of_value.choose(value, L::ONE).negated(), usual);
                    value.present().choose(worth, value)
                });
            }
        };
        let tops = &self.die.high;
        match counted {
            None => change(&|_| {}),
            Some(Counted::Meeting(point)) => {
                let counts = LaneTest::new(point.test());
                change(&|row| row.update(|value| counts.passes(value) & L::ONE))
            }
            Some(Counted::TopFace) => {
                change(&|row| row.merge(tops, |value, top| L::mask(value == top) & L::ONE))
            }
            Some(Counted::Even) => change(&|row| row.update(|value| !value & L::ONE)),
            Some(Counted::Odd) => change(&|row| row.update(|value| value & L::ONE)),
        }
    }
}
