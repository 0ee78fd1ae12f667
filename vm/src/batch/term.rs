//! A dice term in columns. Every die is drawn, though not in the scalar VM's order.

use super::column::{Column, Lane, LaneTest};
use super::fused::Fused;
use super::large::Narrow;
use super::rows::{LaneScoring, Rows};
use super::stream::{ColumnDie, Supply};
use crate::analysis::cost::most_repeats;
use crate::bytecode::recipe::{Explosion, Recipe};
use crate::{Code, ErrorKind, Fallible, Problem, Step, Test};

/// A pool of more dice than this is laid across the lanes to be ranked, one roll at a time.
/// That keeps it to its own size in memory.
pub(super) const MOST_RANKED_ROWS: i64 = 1024;

/// How many dice each lane rolls.
#[derive(Clone, Copy)]
pub(super) struct Counts<'a, L> {
    pub most: i64,
    /// `None` if every lane rolls `most`.
    pub each: Option<&'a Column<L>>,
}

#[derive(Clone, Debug)]
pub(super) struct ColumnTerm {
    pub recipe: Recipe,
    pub die: ColumnDie,
    pub fused: Option<Fused>,
    pub narrow: Narrow,
    /// What a rerolled die becomes.
    redrawn: Option<ColumnDie>,
    /// The chance that an extra die explodes too.
    pub goes_on: f64,
    /// The most extra dice that one die is ever seen to add.
    longest_chain: i64,
}

impl ColumnTerm {
    pub fn new(
        code: &Code,
        count: Option<i64>,
        recipe: Recipe,
        stream_for: &mut impl FnMut(u64) -> usize,
    ) -> Option<Self> {
        if recipe.is_entangled() && !super::entangled::has_kernel(&recipe, count) {
            return None;
        }
        let die = ColumnDie::new(&recipe.faces, Test::NEVER, stream_for)?;
        let redrawn =
            recipe.reroll.as_ref().and_then(|reroll| ColumnDie::new(&reroll.faces, reroll.refused, stream_for));
        let goes_on = recipe
            .explosion
            .map_or(0.0, |explosion| recipe.faces.passing(explosion.trigger) as f64 / recipe.faces.size() as f64);
        let fused = Fused::choose(code, count, &recipe);
        Some(Self {
            fused,
            narrow: Narrow::of(&recipe, goes_on),
            longest_chain: 1 + most_repeats(1.0, goes_on) as i64,
            goes_on,
            recipe,
            die,
            redrawn,
        })
    }

    /// Rolls the term's total in each `active` lane. `rows` is scratch space.
    #[inline(always)]
    pub fn total<L: Lane>(
        &self,
        code: &Code,
        counts: Counts<L>,
        active: &Column<L>,
        supply: &mut Supply,
        rows: &mut Rows<L>,
        total: &mut Column<L>,
    ) -> Fallible<()> {
        let scoring = self.recipe.scoring.map(LaneScoring::new);
        let simd = supply.simd;
        if let Some(fused) = self.fused.filter(|_| counts.each.is_none()) {
            return self.fused_total(fused, counts.most, supply, total);
        }
        if self.recipe.selections.is_empty() && !self.recipe.is_entangled() {
            *total = Column::zero();
            return self.deal(counts, supply, rows, Some((scoring, total)));
        }
        if counts.most > MOST_RANKED_ROWS && !self.recipe.is_entangled() {
            return self.total_across_lanes(code, counts, active, supply, (rows, usize::MAX), total);
        }
        self.ranked(code, counts, supply, rows)?;
        simd.run(
            #[inline(always)]
            || {
                *total = Column::zero();
                rows.add_worth(scoring.as_ref(), total);
            },
        );
        Ok(())
    }

    /// Rolls the term's pool. Scored dice are replaced by their worth.
    pub fn pool<L: Lane>(
        &self,
        code: &Code,
        counts: Counts<L>,
        supply: &mut Supply,
        rows: &mut Rows<L>,
    ) -> Fallible<()> {
        self.ranked(code, counts, supply, rows)?;
        if let Some(scoring) = self.recipe.scoring.map(LaneScoring::new) {
            supply.simd.run(
                #[inline(always)]
                || rows.change(&Column::zero(), |value, _| scoring.worth(value)),
            );
        }
        Ok(())
    }

    fn ranked<L: Lane>(&self, code: &Code, counts: Counts<L>, supply: &mut Supply, rows: &mut Rows<L>) -> Fallible<()> {
        self.deal(counts, supply, rows, None)?;
        self.entangle(supply, rows)?;
        for (step, _) in &code.steps[self.recipe.selections.clone()] {
            if let Step::Select(selection) = step {
                rows.select(selection, supply.simd);
            }
        }
        Ok(())
    }

    /// Applies the rule for each die. The dice stay in `rows`, or else go into a running `total`.
    #[inline(never)]
    pub fn deal<L: Lane>(
        &self,
        counts: Counts<L>,
        supply: &mut Supply,
        rows: &mut Rows<L>,
        mut total: Option<(Option<LaneScoring<L>>, &mut Column<L>)>,
    ) -> Fallible<()> {
        let simd = supply.simd;
        simd.run(
            #[inline(always)]
            || {
                let recipe = &self.recipe;
                let Explosion { trigger, compounds, penalty } =
                    recipe.explosion.unwrap_or(Explosion { trigger: Test::NEVER, compounds: false, penalty: 0 });
                let (explodes, penalty) = (LaneTest::new(trigger), L::wrap(penalty));
                let compounds = compounds && (total.is_none() || recipe.needs_chains());
                let rerolled =
                    recipe.reroll.as_ref().map(|reroll| LaneTest::new(reroll.trigger)).zip(self.redrawn.as_ref());
                let again = recipe.again.map(LaneTest::new);
                rows.clear();
                rows.has_holes = counts.each.is_some();
                let mut owed = Column::zero();
                for die in 0.. {
                    let is_base = die < counts.most;
                    if !is_base && (recipe.explosion.is_none() || !owed.any()) {
                        break;
                    }
                    rows.has_holes |= !is_base;
                    let row = rows.grow();
                    supply.draw(&self.die, row, |_, face| face);
                    if is_base {
                        if let Some((low, high)) = recipe.clamp {
                            row.update(|face| face.max(L::wrap(low)).min(L::wrap(high)));
                        }
                        if let Some(each) = counts.each {
                            row.merge(each, |face, count| L::mask(count > L::wrap(die)).choose(face, L::ABSENT));
                        }
                        if compounds {
                            self.compound(row, explodes, penalty, supply)?;
                        } else if recipe.explosion.is_some() {
                            owed.merge(row, |owed, face| owed.minus(explodes.passes_if_present(face)));
                        }
                    } else {
                        self.check_rounds(die - counts.most, counts.most)?;
                        row.exchange(&mut owed, |face, owed| {
                            let live = L::mask(owed > L::ZERO);
                            (live.choose(face.minus(penalty), L::ABSENT), owed.plus(live & !explodes.passes(face)))
                        });
                    }
                    if let Some((rerolled, redrawn)) = rerolled {
                        supply.draw(redrawn, row, |old, new| rerolled.passes_if_present(old).choose(new, old));
                    }
                    if let Some(again) = again {
                        rows.double(1, &owed, |value, _| again.passes(value));
                    }
                    if let Some((scoring, total)) = &mut total {
                        rows.add_worth(scoring.as_ref(), total);
                        rows.truncate(0);
                    }
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn compound<L: Lane>(
        &self,
        row: &mut Column<L>,
        explodes: LaneTest<L>,
        penalty: L,
        supply: &mut Supply,
    ) -> Fallible<()> {
        let mut live = *row;
        live.update(|face| explodes.passes_if_present(face));
        let mut rounds = 0;
        while live.any() {
            rounds += 1;
            self.check_rounds(rounds, 1)?;
            // The face in the lanes that are live, and `ABSENT` in the others.
            supply.draw(&self.die, &mut live, |live, face| live.choose(face, L::ABSENT));
            row.exchange(&mut live, |value, face| {
                (value.plus(face.minus(penalty) & face.present()), explodes.passes_if_present(face))
            });
        }
        Ok(())
    }

    /// Refuses more rounds of extra dice than so many chains are ever seen to need. The lanes were
    /// chosen wide enough for that, and no wider.
    #[inline(always)]
    pub fn check_rounds(&self, rounds: i64, chains: i64) -> Fallible<()> {
        if rounds <= self.longest_chain { Ok(()) } else { self.check_many_rounds(rounds, chains) }
    }

    #[inline(never)]
    fn check_many_rounds(&self, rounds: i64, chains: i64) -> Fallible<()> {
        let beyond = (rounds - chains) as f64;
        let is_seen = beyond * (1.0 - self.goes_on) <= chains as f64 * self.goes_on
            || beyond <= most_repeats(chains as f64, self.goes_on);
        if is_seen { Ok(()) } else { Err(not_random()) }
    }
}

#[cold]
pub(super) fn not_random() -> Problem {
    Problem::new(
        ErrorKind::Limit,
        "these dice went on past the limit of what fair dice do once in 1e30 rolls; is the generator random?",
    )
}
