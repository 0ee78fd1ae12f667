//! Arithmetic on independent random numbers.
//!
//! Only sums and products of chances are used. With no subtraction nothing cancels, so even the
//! faintest chances keep their precision, which an FFT or a running sum would lose.

use super::dist::{Dist, Mix, Number, add_scaled};
use super::meter::{Meter, price};
use crate::{Binary, Compare, Fallible, Problem, Unary};

/// Past this many even chances, a sliding window is quicker than a convolution.
const WIDEST_CONVOLVED_RUN: usize = 24;
/// Past this many, adding one die at a time by windows is quicker than doubling.
const WIDEST_DOUBLED_RUN: usize = 80;

impl<'m> Number<'m> {
    pub fn binary(&self, operator: Binary, right: &Self, meter: &'m Meter) -> Fallible<Self> {
        match (operator, self, right) {
            (Binary::Add, ..) => self.plus(right, meter),
            (_, _, &Self::Known(right)) => self.map(meter, |left| operator.apply(left, right)),
            (_, &Self::Known(left), _) => right.map(meter, |right| operator.apply(left, right)),
            (Binary::Subtract, _, Self::Random(dist)) if dist.start > i64::MIN => {
                self.plus(&right.map(meter, |value| Unary::Negate.apply(value))?, meter)
            }
            (Binary::Min | Binary::Max | Binary::Compare(_), ..) => self.ordered(operator, right, meter),
            _ => self.pairwise(operator, right, meter),
        }
    }

    fn pairwise(&self, operator: Binary, right: &Self, meter: &'m Meter) -> Fallible<Self> {
        let pairs = (self.outcomes().count() as u64).saturating_mul(right.size() as u64);
        meter.charge(
            pairs,
            if matches!(operator, Binary::Add | Binary::Multiply) { price::ELEMENT } else { price::OPERATION },
        )?;
        let mut mix = Mix::new(meter);
        mix.tail = self.tail() + right.tail();
        let ends = |number: &Self| {
            [number.outcomes().next(), number.outcomes().next_back()].into_iter().flatten().map(|(value, _)| value)
        };
        let corners = ends(self)
            .flat_map(|left| ends(right).map(move |right| operator.apply(left, right)))
            .collect::<Fallible<Vec<_>>>()?;
        if let Some((&low, &high)) = corners.iter().min().zip(corners.iter().max()) {
            mix.expect(low, high, pairs)?;
        }
        for (left, left_chance) in self.outcomes() {
            right
                .outcomes()
                .try_for_each(|(right, chance)| mix.add_value(operator.apply(left, right)?, left_chance * chance))?;
        }
        mix.finish()
    }

    /// An operator that depends only on which operand is larger, in one pass over both.
    fn ordered(&self, operator: Binary, right: &Self, meter: &'m Meter) -> Fallible<Self> {
        meter.charge(self.size() + right.size(), 2 * price::OPERATION)?;
        let mut mix = Mix::new(meter);
        mix.tail = self.tail() + right.tail();
        let mut meet = |ours: &mut dyn Iterator<Item = (i64, f64)>,
                        theirs: &mut dyn Iterator<Item = (i64, f64)>,
                        passes: Compare,
                        is_left: bool| {
            let (mut theirs, mut passed, mut nearest) = (theirs.peekable(), 0.0, None);
            for (value, chance) in ours {
                while let Some((other, other_chance)) =
                    theirs.next_if(|&(other, _)| passes.holds(value, other) && value != other)
                {
                    (passed, nearest) = (passed + other_chance, Some(other));
                }
                // Any of the values passed gives the same result as the nearest.
                if let Some(other) = nearest {
                    mix.add_value(
                        if is_left { operator.apply(value, other) } else { operator.apply(other, value) }?,
                        chance * passed,
                    )?;
                }
                if let Some(&(_, tie)) = theirs.peek().filter(|&&(other, _)| is_left && other == value) {
                    mix.add_value(operator.apply(value, value)?, chance * tie)?;
                }
            }
            Ok(())
        };
        for (ours, theirs, is_left) in [(self, right, true), (right, self, false)] {
            match operator {
                Binary::Min => meet(&mut ours.outcomes().rev(), &mut theirs.outcomes().rev(), Compare::Less, is_left)?,
                _ => meet(&mut ours.outcomes(), &mut theirs.outcomes(), Compare::Greater, is_left)?,
            }
        }
        mix.finish()
    }

    pub fn plus(&self, right: &Self, meter: &'m Meter) -> Fallible<Self> {
        match (self, right) {
            (Self::Known(left), Self::Known(right)) => Binary::Add.apply(*left, *right).map(Self::Known),
            (Self::Known(0), other) | (other, Self::Known(0)) => Ok(other.clone()),
            (&Self::Known(shift), other) | (other, &Self::Known(shift)) => {
                let mut mix = Mix::new(meter);
                mix.add(other, shift, 1.0)?;
                mix.finish()
            }
            (Self::Random(a), Self::Random(b)) if a.is_dense() && b.is_dense() => convolve(a, b, meter),
            _ => self.pairwise(Binary::Add, right, meter),
        }
    }

    /// The sum of `count` independent copies.
    pub fn copies(&self, count: u64, meter: &'m Meter) -> Fallible<Self> {
        match self {
            _ if count == 0 => Ok(Self::Known(0)),
            _ if count == 1 => Ok(self.clone()),
            Self::Known(value) => {
                i64::try_from(i128::from(*value) * i128::from(count)).map(Self::Known).map_err(|_| Problem::overflow())
            }
            Self::Random(dist) if is_run(dist, WIDEST_DOUBLED_RUN) => {
                // Charged as a whole first, so that a hopeless sum is refused at once.
                meter.can_afford(u128::from(count).pow(2).saturating_mul(self.size() as u128) / 2, price::ELEMENT)?;
                (1..count).try_fold(self.clone(), |sum, _| sum.plus(self, meter))
            }
            Self::Random(_) => {
                let half = self.copies(count / 2, meter)?;
                let even = half.plus(&half, meter)?;
                if count % 2 == 1 { even.plus(self, meter) } else { Ok(even) }
            }
        }
    }

    /// The sum of a random number of copies. No count is under 0.
    pub fn random_copies(&self, count: &Self, meter: &'m Meter) -> Fallible<Self> {
        if let Self::Known(count) = count {
            return self.copies(*count as u64, meter);
        }
        let mut mix = Mix::new(meter);
        mix.tail = count.tail();
        let (mut sum, mut summed) = (Self::Known(0), 0);
        for (count, chance) in count.outcomes() {
            sum = sum.plus(&self.copies((count - summed) as u64, meter)?, meter)?;
            summed = count;
            mix.add(&sum, 0, chance)?;
        }
        mix.finish()
    }
}

/// Whether the chances are even, and there are more than `least` of them.
fn is_run(dist: &Dist, least: usize) -> bool {
    dist.is_dense() && dist.chances.len() > least && dist.chances.iter().all(|&chance| chance == dist.chances[0])
}

fn convolve<'m>(a: &Dist, b: &Dist, meter: &'m Meter) -> Fallible<Number<'m>> {
    let (mut start, _) = (Binary::Add.apply(a.start, b.start)?, Binary::Add.apply(a.last(), b.last())?);
    let len = a.chances.len() + b.chances.len() - 1;
    let held = meter.hold(len, size_of::<f64>())?;
    meter.charge(len as u64 + price::ALLOCATION / price::ELEMENT, price::ELEMENT)?;
    let mut chances = match [(a, b), (b, a)].into_iter().find(|(run, _)| is_run(run, WIDEST_CONVOLVED_RUN)) {
        Some((run, other)) => slide(&other.chances, run.chances.len(), run.chances[0]),
        None => {
            let filled = |dist: &Dist| dist.chances.iter().filter(|&&chance| chance > 0.0).count() as u64;
            let products =
                |outer, inner: &Dist| filled(outer).saturating_mul(inner.chances.len() as u64 + price::ELEMENT);
            let (outer, inner) = if products(a, b) <= products(b, a) { (a, b) } else { (b, a) };
            meter.charge(products(outer, inner), 1)?;
            let mut sums = vec![0.0; len];
            meter.simd.run(
                #[inline(always)]
                || {
                    for (shift, &chance) in outer.chances.iter().enumerate() {
                        if chance > 0.0 {
                            add_scaled(&mut sums[shift..], &inner.chances, chance);
                        }
                    }
                },
            );
            sums
        }
    };
    let mut tail = a.tail + b.tail;
    if tail > 0.0 {
        tail += cut_longer_end(&mut chances, &mut start, meter.cut);
    }
    Ok(Dist::dense(start, chances, tail, held))
}

/// The sum of each `width` neighbouring chances, times `scale`. Each window is the end of one
/// block of `width` and the start of the next, so nothing is ever subtracted.
fn slide(chances: &[f64], width: usize, scale: f64) -> Vec<f64> {
    let mut sums = vec![0.0; chances.len() + width - 1];
    for (start, block) in (0..).step_by(width).zip(chances.chunks(width)) {
        let mut running = 0.0;
        for at in 0..width {
            running += block.get(at).unwrap_or(&0.0);
            sums[start + at] += running * scale;
        }
        running = 0.0;
        for at in (1..block.len()).rev() {
            running += block[at];
            sums[start + width + at - 1] = running * scale;
        }
    }
    sums
}

/// Drops at most `cut` of chance from the end that is further from the peak, and returns how much.
/// Past an explosion's cut the chances are too low anyway, and they would make every sum slower.
fn cut_longer_end(chances: &mut Vec<f64>, start: &mut i64, cut: f64) -> f64 {
    let peak = (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0);
    let mut dropped = 0.0;
    let mut fits = |&&chance: &&f64| {
        dropped + chance <= cut && {
            dropped += chance;
            true
        }
    };
    if peak <= chances.len() / 2 {
        let count = chances[peak + 1..].iter().rev().take_while(&mut fits).count();
        chances.truncate(chances.len() - count);
    } else {
        let count = chances[..peak].iter().take_while(&mut fits).count();
        chances.drain(..count);
        *start += count as i64;
    }
    dropped
}
