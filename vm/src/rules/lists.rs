//! The plain definitions of the functions that make one list from another. Each sees only the kept
//! values of its pools, and gives a list, whose elements are no longer dice.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::arithmetic::count_of;
use super::faces::Faces;
use super::pool::{Die, Pool, Values};
use super::rank::sort;
use super::source::{Context, DieSampler};
use crate::limits::Limits;
use crate::problem::{ErrorKind, Fallible, Problem};

/// `without` searches the pool once for each of so many elements. It counts any more first.
const FEW_UNWANTED: usize = 16;
/// `deal` compares each of so many cards with those before it. It takes any more from a tree.
const FEW_CARDS: i64 = 16;

/// A way to describe a pool by its equal or consecutive values. Each result is highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Regroup {
    /// Each value once.
    Distinct,
    /// How many elements there are of each value.
    Sets,
    /// The length of each run of consecutive values.
    Runs,
}

impl Regroup {
    pub(crate) fn apply(self, pool: &mut Pool) {
        let mut values = pool.values();
        sort(&mut values);
        match self {
            Self::Distinct => values.dedup(),
            Self::Sets => measure_runs(&mut values, 0),
            Self::Runs => {
                values.dedup();
                measure_runs(&mut values, 1);
            }
        }
        pool.list(values.iter().rev().copied());
    }
}

/// Replaces sorted `values` with the sorted lengths of their runs. In a run, each value is `rise` over the last.
fn measure_runs(values: &mut Values, rise: i64) {
    let slice = &mut values[..];
    let mut runs = 0;
    let mut length = 0;
    let mut previous = None;
    // Where a run ends is random, so it is worked out with no branch.
    for index in 0..slice.len() {
        let value = slice[index];
        let goes_on = previous == Some(value.wrapping_sub(rise));
        runs += usize::from(!goes_on);
        length = 1 + length * i64::from(goes_on);
        slice[runs - 1] = length;
        previous = Some(value);
    }
    values.truncate(runs);
    sort(values);
}

/// How many elements `from..to` has. It is an error if that is past the dice limit.
pub fn range_len(from: i64, to: i64, limits: &Limits) -> Fallible<u64> {
    let len = (i128::from(to) - i128::from(from) + 1).max(0);
    u64::try_from(len)
        .ok()
        .filter(|&len| len <= limits.dice)
        .ok_or_else(|| limits.too_many_dice())
}

/// Takes one equal element out of `pool` for each of `unwanted`, the leftmost first.
pub(crate) fn without(pool: &mut Pool, unwanted: &Pool) {
    pool.faces = None;
    pool.remove_dropped();
    if unwanted.dice.len() <= FEW_UNWANTED {
        for value in unwanted.kept() {
            if let Some(index) = pool.dice.iter().position(|die| die.value == value) {
                pool.dice.remove(index);
            }
        }
    } else {
        let mut owed = BTreeMap::new();
        for value in unwanted.kept() {
            *owed.entry(value).or_insert(0_usize) += 1;
        }
        pool.dice.retain(|die| match owed.get_mut(&die.value) {
            Some(owed @ 1..) => {
                *owed -= 1;
                false
            }
            Some(0) | None => true,
        });
    }
    for (place, die) in (0..).zip(pool.dice.iter_mut()) {
        *die = Die {
            place,
            ..Die::new(die.value)
        };
    }
}

/// Refuses to deal fewer than no `cards`, or more than the `deck` has.
pub fn check_deal(cards: i64, deck: u64) -> Fallible<()> {
    if count_of("cards", cards)? <= deck {
        return Ok(());
    }
    Err(Problem::new(
        ErrorKind::Invalid,
        format!("`deal` needs {cards} cards, but the deck has only {deck}"),
    ))
}

/// Refuses to pick fewer than no `elements`, or more than a pool has `options`.
pub fn check_choice(elements: i64, options: u64) -> Fallible<()> {
    let message = match count_of("elements to pick", elements)? {
        wanted if wanted <= options => return Ok(()),
        _ if options == 0 => "there is nothing to pick from here".to_owned(),
        _ => format!("this picks {elements} elements, but there are only {options}"),
    };
    Err(Problem::new(ErrorKind::Invalid, message))
}

/// Adds so many `cards` of a deck to a `hand`, in the order drawn.
///
/// Each card is a die as large as what is left, whose face is a place among those. So each starts a fresh word.
pub(crate) fn deal(
    cards: i64,
    deck: &Pool,
    hand: &mut Values,
    context: &mut Context,
) -> Fallible<()> {
    if deck.has_dropped() {
        let mut kept = deck.clone();
        kept.remove_dropped();
        return deal(cards, &kept, hand, context);
    }
    let whole = &deck.dice[..];
    check_deal(cards, whole.len() as u64)?;
    let mut undealt = (cards > FEW_CARDS).then(|| Undealt::all(whole.len()));
    let mut places: SmallVec<[usize; FEW_CARDS as usize]> = SmallVec::new();
    for dealt in 0..cards {
        let die = Faces::run(1, whole.len() as i64 - dealt);
        let place = context.draw(&mut DieSampler::of(&die))? as usize;
        let index = match &mut undealt {
            Some(undealt) => undealt.take(place),
            None => {
                // Putting each earlier card back, the last first, moves this one up if it lies at or above it.
                let put_back = |place, &earlier| place + usize::from(place >= earlier);
                let in_whole_deck = places.iter().rfold(place, put_back);
                places.push(place);
                in_whole_deck - 1
            }
        };
        hand.push(whole[index].value);
    }
    Ok(())
}

/// Which cards are left, as a Fenwick tree, so that a large deck is dealt without closing each gap.
///
/// Entry `i`, from 1, counts those among the `lowest_bit(i)` cards that end with the `i`th.
struct Undealt(SmallVec<[u32; 65]>);

fn lowest_bit(number: usize) -> usize {
    number & number.wrapping_neg()
}

impl Undealt {
    fn all(cards: usize) -> Self {
        Self(
            (0..=cards.next_power_of_two())
                .map(|entry| lowest_bit(entry) as u32)
                .collect(),
        )
    }

    /// Takes the card at this `place` among those left, from 1, and returns its index in the whole deck.
    fn take(&mut self, mut place: usize) -> usize {
        let mut passed = 0;
        let mut stride = self.0.len() - 1;
        while stride > 0 {
            let left_in_stride = &mut self.0[passed + stride];
            // Which way it goes is random, so it is worked out with no branch.
            let goes_past = usize::from((*left_in_stride as usize) < place);
            place -= goes_past * *left_in_stride as usize;
            passed += goes_past * stride;
            *left_in_stride -= 1 - goes_past as u32;
            stride /= 2;
        }
        passed
    }
}

/// The error of a `match` none of whose arms holds its `subject`.
#[cold]
pub fn no_arm_holds(subject: i64, is_word: bool) -> Problem {
    let subject = if is_word {
        "this word".to_owned()
    } else {
        subject.to_string()
    };
    Problem::new(
        ErrorKind::Invalid,
        format!("no arm of this `match` holds {subject}; add one, or end with `else: …`"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_takes_the_cards_that_closing_each_gap_would() {
        for cards in 1..70 {
            let mut tree = Undealt::all(cards);
            let mut plain = Vec::from_iter(0..cards);
            while !plain.is_empty() {
                let place = (plain.len() * 7 + cards * cards) % 67 % plain.len();
                assert_eq!(tree.take(place + 1), plain.remove(place));
            }
        }
    }
}
