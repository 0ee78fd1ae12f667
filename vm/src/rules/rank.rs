//! Sorting values, and dropping dice by rank.
//!
//! A kept die's rank is its place in a stable sort of the kept dice, from 0. Sorting branches on
//! random values, which is slow, so the usual pools find the same ranks by counting.

use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;

use super::pool::{Die, Flags, kept_mut};

/// Up to this many dice, comparing every pair is the quickest.
const MAX_COMPARED: usize = 8;
/// A tally has room for this many consecutive values.
const MAX_TALLIED: usize = 32;
/// Up to this many values, passing each through all before it is quicker than a sort that branches.
const MAX_SIFTED: usize = 12;

/// Puts `values` in ascending order.
#[inline]
pub(super) fn sort(values: &mut [i64]) {
    if values.len() > MAX_SIFTED {
        return values.sort_unstable();
    }
    for end in 1..values.len() {
        let mut value = values[end];
        for earlier in &mut values[..end] {
            (*earlier, value) = (value.min(*earlier), value.max(*earlier));
        }
        values[end] = value;
    }
}

/// Drops each kept die whose rank is not in `window`.
#[inline]
pub(super) fn drop_outside(dice: &mut [Die], window: Range<u64>) {
    if dice.len() <= MAX_COMPARED && dice.iter().all(Die::is_kept) {
        return by_pairs(dice, window);
    }
    let (low, high) = dice.iter().fold((i64::MAX, i64::MIN), |(low, high), die| {
        (low.min(die.value), high.max(die.value))
    });
    if high.abs_diff(low) < MAX_TALLIED as u64 {
        by_tally(dice, low..=high, window);
    } else {
        by_partition(dice, window);
    }
}

/// Every die must be kept.
#[inline]
fn by_pairs(dice: &mut [Die], window: Range<u64>) {
    for at in 0..dice.len() {
        let value = dice[at].value;
        let (before, after) = dice.split_at(at);
        let rank = before.iter().filter(|die| die.value <= value).count()
            + after.iter().filter(|die| die.value < value).count();
        dice[at]
            .flags
            .set(Flags::DROPPED, !window.contains(&(rank as u64)));
    }
}

/// A counting sort that moves nothing.
fn by_tally(dice: &mut [Die], values: RangeInclusive<i64>, window: Range<u64>) {
    let slot = |value: i64| value.abs_diff(*values.start()) as usize;
    let mut next_rank = [0; MAX_TALLIED];
    for die in kept_mut(dice) {
        next_rank[slot(die.value)] += 1;
    }
    // The first die of a value ranks just above all the lower dice.
    let mut lower = 0;
    for tally in &mut next_rank[..=slot(*values.end())] {
        lower += std::mem::replace(tally, lower);
    }
    for die in kept_mut(dice) {
        let rank = &mut next_rank[slot(die.value)];
        die.flags.set(Flags::DROPPED, !window.contains(rank));
        *rank += 1;
    }
}

fn by_partition(dice: &mut [Die], window: Range<u64>) {
    // A key is a value, and under it the position.
    let mut ranking: SmallVec<[i128; 64]> = SmallVec::with_capacity(dice.len());
    ranking.extend(
        (0..)
            .zip(&*dice)
            .filter(|(_, die)| die.is_kept())
            .map(|(at, die)| i128::from(die.value) << 64 | at),
    );
    let kept = gather(&mut ranking, window);
    for &key in ranking[..kept.start].iter().chain(&ranking[kept.end..]) {
        dice[key as usize].flags |= Flags::DROPPED;
    }
}

/// Moves the items of the ranks in `window` to those places, and returns the places.
#[inline]
pub(crate) fn gather<T: Ord>(items: &mut [T], window: Range<u64>) -> Range<usize> {
    let start = window.start as usize;
    let end = window.end as usize;
    if end < items.len() {
        items.select_nth_unstable(end);
    }
    if start > 0 {
        items[..end].select_nth_unstable(start - 1);
    }
    start..end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_method_drops_what_a_stable_sort_would() {
        for (len, spread, dropped) in [
            (0, 1, 0),
            (4, 3, 9),
            (4, 3, 1),
            (8, 90, 9),
            (20, 6, 3),
            (40, 32, 7),
            (40, 33, 7),
        ] {
            let mut pool: Vec<_> = (0..len)
                .map(|at| Die::new(at * 1_009 / 2 % spread - 2))
                .collect();
            if let Some(die) = pool.get_mut(dropped) {
                die.flags = Flags::DROPPED;
            }
            let mut order: Vec<_> = (0..pool.len()).filter(|&at| pool[at].is_kept()).collect();
            order.sort_by_key(|&at| pool[at].value);
            for end in 0..=order.len() {
                for start in 0..=end {
                    let mut found = pool.clone();
                    let mut expected = pool.clone();
                    drop_outside(&mut found, start as u64..end as u64);
                    for &at in order[..start].iter().chain(&order[end..]) {
                        expected[at].flags = Flags::DROPPED;
                    }
                    assert_eq!(found, expected, "ranks {start}..{end} of {pool:?}");
                }
            }
        }
    }
}
