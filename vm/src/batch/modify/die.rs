//! The die of a pool, which may differ from lane to lane, and draws from some of its faces.
//!
//! Number a die's faces from the lowest, and bend them into a ring. The faces that meet a compare
//! point are then one arc of it, and so are those that miss. A draw from either is one fair index.

use crate::batch::draw::sampler::ColumnSampler;
use crate::batch::draw::uniform::Uniform;
use crate::batch::lanes::column::{Column, Lane};
use crate::problem::Fallible;
use crate::rules::arithmetic::Compare;
use crate::rules::faces::{Faces, Numbering, Point};
use crate::simd::vectorized;
use crate::stream::LANES;

/// In a lane whose pool is a list or a mix of dice, the faces run from 1 to 0.
#[derive(Clone, Debug)]
pub(in crate::batch) struct PoolDie<L> {
    pub low: Column<L>,
    pub high: Column<L>,
    /// The faces, unless they are consecutive. The plan sees to it that all lanes have the same list.
    pub listed: Option<Faces>,
}

impl<L: Lane> PoolDie<L> {
    #[inline(always)]
    pub fn none() -> Self {
        Self {
            low: Column::splat(L::ONE),
            high: Column::zero(),
            listed: None,
        }
    }

    #[inline(always)]
    pub fn fixed(faces: &Faces) -> Self {
        Self {
            low: Column::splat(L::wrap(faces.low())),
            high: Column::splat(L::wrap(faces.high())),
            listed: faces.listed().map(|_| faces.clone()),
        }
    }

    #[inline(always)]
    pub fn rolled(numbering: Numbering, sides: &Column<L>, active: &Column<L>) -> Fallible<Self> {
        let mut high = *sides;
        high.merge(active, |sides, active| active.choose(sides, L::ONE));
        numbering.faces(high.fold(L::ONE, L::min).into())?;
        let mut low = high;
        match numbering {
            Numbering::FromOne => low.update(|_| L::ONE),
            Numbering::Signed => low.update(L::negated),
        }
        Ok(Self {
            low,
            high,
            listed: None,
        })
    }

    /// Becomes the die of two pools that are joined: none, in the lanes where theirs differ.
    #[inline(always)]
    pub fn join(&mut self, other: &Self) {
        let lists_agree = L::mask(self.listed == other.listed);
        for lane in 0..LANES {
            let low = self.low.0[lane];
            let high = self.high.0[lane];
            let agree = lists_agree
                & L::mask(low == other.low.0[lane])
                & L::mask(high == other.high.0[lane]);
            self.low.0[lane] = agree.choose(low, L::ONE);
            self.high.0[lane] = agree & high;
        }
    }

    /// Becomes `other` in the lanes that `kept` leaves out.
    #[inline(always)]
    pub fn keep_or(&mut self, kept: &Column<L>, other: &Self) {
        self.low
            .merge_two(&other.low, kept, |own, other, kept| kept.choose(own, other));
        self.high.merge_two(&other.high, kept, |own, other, kept| {
            kept.choose(own, other)
        });
        self.listed = self.listed.take().or_else(|| other.listed.clone());
    }

    /// The die of one lane, as the plain rules know it.
    pub(super) fn in_lane(&self, lane: usize) -> Option<Faces> {
        let low = self.low.0[lane].into();
        let high = self.high.0[lane].into();
        (low <= high).then(|| self.listed.clone().unwrap_or(Faces::run(low, high)))
    }

    /// How many faces each lane has.
    #[inline(always)]
    pub(super) fn sizes(&self) -> Column<L> {
        let mut sizes = self.high;
        match &self.listed {
            None => sizes.merge(&self.low, |high, low| high.minus(low).plus(L::ONE)),
            Some(faces) => sizes.merge(&self.low, |high, low| {
                L::mask(low <= high) & L::wrap(faces.size() as i64)
            }),
        }
        sizes
    }

    #[inline(always)]
    pub(super) fn every_face(&self) -> FaceArc<L> {
        FaceArc {
            start: Column::zero(),
            len: self.sizes(),
        }
    }

    /// The faces that meet `point`.
    #[inline(always)]
    pub(super) fn meeting(&self, point: &Point<Column<L>>) -> FaceArc<L> {
        let (below, up_to) = self.ranks(&point.number);
        let (start, end) = match point.compare {
            Compare::Less => (Column::zero(), below),
            Compare::AtMost => (Column::zero(), up_to),
            Compare::Equal => (below, up_to),
            Compare::AtLeast => (below, self.sizes()),
            Compare::Greater => (up_to, self.sizes()),
            Compare::NotEqual => {
                let mut end = self.sizes();
                end.merge(&below, L::plus);
                (up_to, end)
            }
        };
        let mut len = end;
        len.merge(&start, L::minus);
        FaceArc { start, len }
    }

    /// The faces that `arc` leaves out.
    #[inline(always)]
    pub(super) fn outside(&self, arc: &FaceArc<L>) -> FaceArc<L> {
        let mut start = arc.start;
        let mut len = self.sizes();
        start.merge_two(&arc.len, &len, round_the_ring);
        len.merge(&arc.len, L::minus);
        FaceArc { start, len }
    }

    /// How many faces are below each lane's number, and how many are at most that.
    #[inline(always)]
    fn ranks(&self, numbers: &Column<L>) -> (Column<L>, Column<L>) {
        let mut below = *numbers;
        let mut up_to = *numbers;
        if let Some(listed) = self.listed.as_ref().and_then(Faces::listed) {
            below.update(|number| {
                L::wrap(listed.partition_point(|&face| face < number.into()) as i64)
            });
            up_to.update(|number| {
                L::wrap(listed.partition_point(|&face| face <= number.into()) as i64)
            });
        } else {
            below.merge_two(&self.low, &self.high, |number, low, high| {
                number.min(high.plus(L::ONE)).max(low).minus(low)
            });
            up_to.merge_two(&self.low, &self.high, |number, low, high| {
                number.min(high).plus(L::ONE).max(low).minus(low)
            });
        }
        (below, up_to)
    }
}

/// The face that is `steps` on from `start`, in a ring of `size`. No part of it can overflow.
#[inline(always)]
fn round_the_ring<L: Lane>(start: L, steps: L, size: L) -> L {
    let past_the_end = steps.minus(size.minus(start));
    past_the_end.plus(size & L::mask(past_the_end < L::ZERO))
}

/// Some faces of each lane's die: `len` of them from number `start`, going round from the top to the lowest.
pub(super) struct FaceArc<L> {
    pub start: Column<L>,
    pub len: Column<L>,
}

/// Draws from an arc of each lane's die.
pub(super) struct ArcSampler<'a, L> {
    die: &'a PoolDie<L>,
    sizes: Column<L>,
    start: Column<L>,
    uniform: Uniform<L>,
}

impl<'a, L: Lane> ArcSampler<'a, L> {
    /// The arc must have a face in each `active` lane. The others draw their lowest face.
    #[inline(always)]
    pub fn new(die: &'a PoolDie<L>, arc: FaceArc<L>, active: &Column<L>) -> Self {
        let FaceArc { mut start, mut len } = arc;
        start.merge(active, |start, active| start & active);
        len.merge(active, |len, active| active.choose(len, L::ONE));
        Self {
            die,
            sizes: die.sizes(),
            start,
            uniform: Uniform::new(&len, |size| size),
        }
    }

    #[inline(never)]
    pub fn draw(&self, sampler: &mut ColumnSampler, faces: &mut Column<L>) {
        vectorized!(sampler.simd, {
            self.uniform.draw(sampler.generator, faces);
            faces.merge_two(&self.start, &self.sizes, |steps, start, size| {
                round_the_ring(start, steps, size)
            });
            match self.die.listed.as_ref().and_then(Faces::listed) {
                None => faces.merge(&self.die.low, L::plus),
                Some(listed) => faces.update(|index| L::wrap(listed[index.into() as usize])),
            }
        })
    }
}
