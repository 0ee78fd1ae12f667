//! The rolling engines, held to known distributions.

use dicevm::{Generator, Roller};
use dicevm_vm::{Batch, Machine, Simd};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::cases::{DISTRIBUTIONS, load, programs};
use crate::inner::{generator, prepared};
use crate::pinned::KERNEL_PROGRAMS;
use crate::statistics::{UNLIKELY, filled, fit, fit_uniform, rolled};

const ROLLS: usize = 200_000;

/// A generator whose words pass through a function, which may spoil them.
struct Altered<F>(Pcg64Mcg, F);

impl<F: FnMut(&mut Pcg64Mcg) -> u64> Generator for Altered<F> {
    fn next_word(&mut self) -> u64 {
        (self.1)(&mut self.0)
    }
}

fn altered(word: impl FnMut(&mut Pcg64Mcg) -> u64) -> Roller<impl Generator> {
    Roller::from_generator(Altered(Pcg64Mcg::seed_from_u64(1), word))
}

#[test]
fn roll_and_fill_fit_every_reference_distribution() {
    for (seed, case) in (0..).zip(load(&DISTRIBUTIONS)) {
        let program = case.compile().unwrap();
        let roller = &mut Roller::seeded(seed);
        for (engine, totals) in [
            ("roll", rolled(roller, &program, ROLLS)),
            ("fill", filled(roller, &program, 3 * ROLLS + 1)),
        ] {
            let name = format!("{engine} on {}", case.name());
            assert!(fit(&totals, &case.pmf) > UNLIKELY, "{name}");
            let mean = totals.iter().sum::<i64>() as f64 / totals.len() as f64;
            assert!(
                (mean - case.mean.unwrap()).abs()
                    < 5.0 * (case.variance.unwrap() / totals.len() as f64).sqrt(),
                "{name}"
            );
            let bounds = case.min.unwrap_or(i64::MIN)..=case.max.unwrap_or(i64::MAX);
            assert!(totals.iter().all(|total| bounds.contains(total)), "{name}");
        }
    }
}

#[test]
fn the_fit_fails_on_a_biased_die() {
    // One word in 10 has the top bit of each quarter set, which favours high faces.
    let biased = || {
        altered(|rng| {
            rng.next_u64()
                | if rng.next_u64() % 10 == 0 {
                    0x8000_8000_8000_8000
                } else {
                    0
                }
        })
    };
    let case = load(&["odds"]).remove(0);
    let program = case.compile().unwrap();
    assert!(fit(&rolled(&mut biased(), &program, ROLLS), &case.pmf) < UNLIKELY);
    assert!(fit(&filled(&mut biased(), &program, 3 * ROLLS), &case.pmf) < UNLIKELY);
}

#[test]
fn dice_of_every_width_are_uniform() {
    // A size near two thirds of a word is where a missing rejection shows most.
    for sides in [
        2,
        3,
        7,
        41,
        255,
        256,
        257,
        21_846,
        32_766,
        43_692,
        65_536,
        65_538,
        2_863_311_530,
        1 << 56,
        6_148_914_691_236_517_206_i64,
    ] {
        let program = dicevm::compile(&format!("1d{sides}-1")).unwrap();
        let roller = &mut Roller::seeded(sides as u64);
        for totals in [
            rolled(roller, &program, ROLLS),
            filled(roller, &program, ROLLS),
        ] {
            let cells = if sides <= 257 { sides } else { 2 };
            assert!(
                fit_uniform(totals.iter().map(|total| total % cells), cells) > UNLIKELY,
                "d{sides}"
            );
            assert!(
                fit_uniform(totals.iter().map(|total| total / (sides / cells)), cells) > UNLIKELY,
                "d{sides}"
            );
        }
    }
}

/// The worst fit of pairs of d6 that stand `lags` apart to 36 even chances.
pub fn worst_pairs(faces: &[i64], lags: impl IntoIterator<Item = usize>) -> f64 {
    let pairs = |lag: usize| {
        faces
            .chunks_exact(2 * lag)
            .flat_map(move |run| (0..lag).map(move |at| (run[at] - 1) * 6 + run[at + lag] - 1))
    };
    lags.into_iter()
        .map(|lag| fit_uniform(pairs(lag), 36))
        .fold(1.0, f64::min)
}

#[test]
fn dice_from_one_word_are_not_correlated() {
    // A word holds 21 d6.
    let program = dicevm::compile("21000d6").unwrap();
    let mut roller = Roller::seeded(1);
    let faces: Vec<_> = (0..20)
        .flat_map(|_| roller.trace(&program).unwrap().values().unwrap())
        .collect();
    assert!(worst_pairs(&faces, 1..=21) > UNLIKELY);
}

#[test]
fn lanes_are_not_correlated_with_their_neighbours_or_with_later_dice_of_their_word() {
    let faces = filled(
        &mut Roller::seeded(1),
        &dicevm::compile("1d6").unwrap(),
        1 << 19,
    );
    assert!(worst_pairs(&faces, (1..=17).chain((1..=24).map(|blocks| blocks * 128))) > UNLIKELY);
}

#[test]
fn the_correlation_test_fails_on_lanes_that_echo_their_neighbours() {
    let mut echoing = altered(|rng| {
        if rng.next_u64() % 20 == 0 {
            (rng.next_u64() & 0xffff_0000_ffff) * 0x1_0001
        } else {
            rng.next_u64()
        }
    });
    let faces = filled(&mut echoing, &dicevm::compile("1d6").unwrap(), 1 << 19);
    assert!(
        fit_uniform(faces.iter().map(|face| face - 1), 6) > 1e-12,
        "each die alone is still about fair"
    );
    assert!(worst_pairs(&faces, [1]) < UNLIKELY);
}

/// On a processor with one level, the pinned hashes of the same programs stand in for the others.
#[test]
fn fill_is_the_same_at_every_simd_level() {
    let kernel_programs = KERNEL_PROGRAMS
        .iter()
        .map(|text| dicevm::compile(text).unwrap());
    let mut filled = 0;
    for program in programs()
        .map(|(_, program)| program)
        .chain(kernel_programs)
    {
        let prepared = prepared(&program);
        let fill_at = |simd| {
            let mut totals = vec![0; 700];
            let done = prepared.fill(
                &mut Batch::new(simd),
                &mut Machine::default(),
                &mut generator(1),
                &mut totals,
            );
            done.map(|()| totals)
                .map_err(|problem| problem.message().to_owned())
        };
        let baseline = fill_at(Simd::BASELINE);
        filled += usize::from(baseline.is_ok());
        for simd in Simd::available().into_iter().skip(1) {
            assert_eq!(baseline, fill_at(simd), "{program} with {}", simd.name());
        }
    }
    assert!(filled > 2_500, "only {filled} programs could be filled");
}

#[test]
fn every_die_comes_from_the_hosts_generator() {
    let program = dicevm::compile("3d6! + 4d10u").unwrap();
    let [first, second, other] = [1, 1, 2].map(|seed| {
        let roller = &mut Roller::from_rng(rand::rngs::StdRng::seed_from_u64(seed));
        [rolled(roller, &program, 100), filled(roller, &program, 100)]
    });
    assert_eq!(first, second);
    assert!(first[0] != other[0] && first[1] != other[1]);
}

#[test]
fn a_generator_that_is_stuck_on_the_top_face_gives_an_error() {
    for text in ["8d6!", "8d6!!kh3", "8d6!kh3"] {
        let program = dicevm::compile(text).unwrap();
        let mut roller = altered(|_| u64::MAX);
        assert!(
            roller.roll(&program).is_err() && roller.fill(&program, &mut [0; 256]).is_err(),
            "{text}"
        );
    }
}
