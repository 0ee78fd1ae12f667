//! A term that has no kernel of its own: plain dice, and then each step as a modifier.

use super::PoolStep;
use super::die::{ArcSampler, PoolDie};
use crate::batch::draw::sampler::ColumnSampler;
use crate::batch::kernels::{BatchKernels, DiceCounts};
use crate::batch::lanes::column::{Column, Lane};
use crate::batch::lanes::rows::Rows;
use crate::bytecode::Site;
use crate::problem::Fallible;
use crate::rules::step::Step;
use crate::simd::vectorized;

/// Rolls a term into `rows`. If its `total` is wanted, that is what it leaves.
pub(in crate::batch) struct TermInSteps<'a, L> {
    pub counts: DiceCounts<'a, L>,
    pub steps: &'a [(Step, Site)],
    pub die: &'a mut PoolDie<L>,
    pub rows: &'a mut Rows<L>,
    pub total: Option<&'a mut Column<L>>,
}

impl<L: Lane> TermInSteps<'_, L> {
    #[inline(never)]
    pub fn roll(self, active: &Column<L>, sampler: &mut ColumnSampler) -> Fallible<BatchKernels> {
        let Self {
            counts,
            steps,
            die,
            rows,
            mut total,
        } = self;
        rows.clear();
        rows.has_holes = counts.each.is_some();
        vectorized!(sampler.simd, {
            let faces = ArcSampler::new(die, die.every_face(), active);
            if let Some(total) = &mut total {
                **total = Column::zero();
            }
            for index in 0..counts.most {
                let row = rows.grow();
                faces.draw(sampler, row);
                if let Some(each) = counts.each {
                    row.merge(each, |face, count| {
                        L::mask(count > L::wrap(index)).choose(face, L::ABSENT)
                    });
                }
                // Dice that are only summed take no memory.
                if let (Some(total), []) = (&mut total, steps) {
                    rows.add_worth(None, total);
                    rows.truncate(0);
                }
            }
        });
        let mut kernels = BatchKernels::STEP_BY_STEP;
        for (step, site) in steps {
            let pool_step = PoolStep {
                rows,
                die,
                modifier: step.map(Some),
                rolled: &[],
                active,
                sampler,
            };
            kernels |= pool_step.apply().map_err(|problem| problem.at(site.span))?;
        }
        if let Some(total) = total {
            vectorized!(sampler.simd, rows.add_worth(None, total));
        }
        Ok(kernels)
    }
}
