//! The workloads, and each as a Rust programmer would write it with no dice library: one
//! `random_range` for each die, with every size a constant and nothing allocated.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

/// Is shown each workload. The roll is a type of its own, so that it is inlined where it is timed.
pub trait Visitor {
    fn visit(
        &mut self,
        expression: &'static str,
        roll: impl Fn(&mut Pcg64Mcg) -> i32 + Copy + 'static,
    );
}

/// The ten workloads.
pub fn the_ten(visitor: &mut impl Visitor) {
    visitor.visit("1d20+5", |rng| die::<20>(rng) + 5);
    visitor.visit("3d6", |rng| sum::<3>(rng, die::<6>));
    visitor.visit("8d6!", |rng| sum::<8>(rng, chain::<6>));
    visitor.visit("4d6kh3", all_but_lowest::<4, 6>);
    visitor.visit("2d20kh1+7", |rng| die::<20>(rng).max(die::<20>(rng)) + 7);
    visitor.visit("10d10>=8", |rng| {
        sum::<10>(rng, |rng| (die::<10>(rng) >= 8).into())
    });
    visitor.visit("2d6ro<=2+5", |rng| {
        sum::<2>(rng, once_more_up_to::<6, 2>) + 5
    });
    visitor.visit("100d6", |rng| sum::<100>(rng, die::<6>));
    visitor.visit("20d6!kh10", best_of_exploding::<20, 6, 10>);
    visitor.visit("(1d10+5)*10+(1d20-10)", |rng| {
        (die::<10>(rng) + 5) * 10 + die::<20>(rng) - 10
    });
}

/// Expressions of the same kinds, with other numbers.
pub fn others(visitor: &mut impl Visitor) {
    visitor.visit("1d12+3", |rng| die::<12>(rng) + 3);
    visitor.visit("4d8", |rng| sum::<4>(rng, die::<8>));
    visitor.visit("5d10!", |rng| sum::<5>(rng, chain::<10>));
    visitor.visit("5d8dl1", all_but_lowest::<5, 8>);
    visitor.visit("7d8kl2", two_lowest::<7, 8>);
    visitor.visit("3d20kl1-1", |rng| {
        die::<20>(rng).min(die::<20>(rng)).min(die::<20>(rng)) - 1
    });
    visitor.visit("12d6>=5", |rng| {
        sum::<12>(rng, |rng| (die::<6>(rng) >= 5).into())
    });
    visitor.visit("4d10ro<=3+2", |rng| {
        sum::<4>(rng, once_more_up_to::<10, 3>) + 2
    });
    visitor.visit("40d12", |rng| sum::<40>(rng, die::<12>));
    visitor.visit("12d10!kh5", best_of_exploding::<12, 10, 5>);
    visitor.visit("(2d4+1)*3-1d100", |rng| {
        (sum::<2>(rng, die::<4>) + 1) * 3 - die::<100>(rng)
    });
}

#[inline(always)]
fn die<const SIDES: i32>(rng: &mut Pcg64Mcg) -> i32 {
    rng.random_range(1..=SIDES)
}

#[inline(always)]
fn sum<const DICE: usize>(rng: &mut Pcg64Mcg, each: impl Fn(&mut Pcg64Mcg) -> i32) -> i32 {
    (0..DICE).map(|_| each(rng)).sum()
}

#[inline(always)]
fn chain<const SIDES: i32>(rng: &mut Pcg64Mcg) -> i32 {
    let mut face = die::<SIDES>(rng);
    let mut chain = face;
    while face == SIDES {
        face = die::<SIDES>(rng);
        chain += face;
    }
    chain
}

#[inline(always)]
fn once_more_up_to<const SIDES: i32, const LOW: i32>(rng: &mut Pcg64Mcg) -> i32 {
    Some(die::<SIDES>(rng))
        .filter(|&face| face > LOW)
        .unwrap_or_else(|| die::<SIDES>(rng))
}

#[inline(always)]
fn all_but_lowest<const DICE: usize, const SIDES: i32>(rng: &mut Pcg64Mcg) -> i32 {
    let (sum, lowest) = (0..DICE)
        .map(|_| die::<SIDES>(rng))
        .fold((0, SIDES), |(sum, lowest), face| {
            (sum + face, lowest.min(face))
        });
    sum - lowest
}

#[inline(always)]
fn two_lowest<const DICE: usize, const SIDES: i32>(rng: &mut Pcg64Mcg) -> i32 {
    let faces = (0..DICE).map(|_| die::<SIDES>(rng));
    let (first, second) = faces.fold((SIDES, SIDES), |(first, second), face| {
        (first.min(face), second.min(first.max(face)))
    });
    first + second
}

#[inline(always)]
fn best_of_exploding<const DICE: i32, const SIDES: i32, const KEPT: i32>(
    rng: &mut Pcg64Mcg,
) -> i32 {
    let mut showing = [0; 11];
    let mut stopped = 0;
    while stopped < DICE {
        let face = die::<SIDES>(rng);
        showing[face as usize] += 1;
        stopped += i32::from(face != SIDES);
    }
    let take = |(sum, room): (i32, i32), face: i32| {
        (
            sum + face * room.min(showing[face as usize]),
            (room - showing[face as usize]).max(0),
        )
    };
    (1..SIDES + 1).rev().fold((0, KEPT), take).0
}
