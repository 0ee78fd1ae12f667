//! Joins neighbouring states that have the same best picks, as in "held 0 to 19".

use std::cmp::Ordering;

use dicevm_vm::Place;
use smallvec::{SmallVec, smallvec};

/// Some states, which are all that there are within its ends.
pub struct Run {
    /// The lowest and highest value in each column.
    pub ends: SmallVec<[(i64, i64); 3]>,
    pub states: SmallVec<[usize; 2]>,
    label: u32,
}

/// The runs of a `place`. They reach along only those columns that are `joinable`.
pub fn of(place: &Place, joinable: &[bool]) -> Vec<Run> {
    let lone_state = |(state, &label): (usize, &u32)| Run {
        ends: place
            .columns
            .iter()
            .map(|column| (column.values[state], column.values[state]))
            .collect(),
        states: smallvec![state],
        label,
    };
    let mut runs: Vec<_> = place.labels.iter().enumerate().map(lone_state).collect();
    // States that differ only in what does not matter come first.
    runs.sort_unstable_by(|one, other| one.ends.cmp(&other.ends));
    join_neighbours(&mut runs, |one, next| one.ends == next.ends);

    let mut columns: Vec<_> = (0..joinable.len())
        .rev()
        .filter(|&column| joinable[column])
        .collect();
    columns.sort_by_cached_key(|&column| {
        sort_along(&mut runs, column);
        runs.chunk_by(|one, next| continues(one, next, column))
            .count()
    });
    for (turn, &column) in columns.iter().enumerate() {
        let mut values = place.columns[column].values.clone();
        values.sort_unstable();
        values.dedup();
        // Once runs have some width, one that leapt over a value might cover part of another.
        let touch = |one: &Run, next: &Run| {
            let after = values.partition_point(|&value| value <= one.ends[column].1);
            turn == 0 || values.get(after) == Some(&next.ends[column].0)
        };
        sort_along(&mut runs, column);
        join_neighbours(&mut runs, |one, next| {
            continues(one, next, column) && touch(one, next)
        });
    }
    runs
}

fn compare_but_for(one: &Run, other: &Run, column: usize) -> Ordering {
    one.ends[..column]
        .cmp(&other.ends[..column])
        .then_with(|| one.ends[column + 1..].cmp(&other.ends[column + 1..]))
}

/// Brings together the runs that differ only in one `column`.
fn sort_along(runs: &mut [Run], column: usize) {
    runs.sort_unstable_by(|one, other| {
        compare_but_for(one, other, column).then(one.ends[column].cmp(&other.ends[column]))
    });
}

fn continues(one: &Run, next: &Run, column: usize) -> bool {
    one.label == next.label && compare_but_for(one, next, column).is_eq()
}

fn join_neighbours(runs: &mut Vec<Run>, belong_together: impl Fn(&Run, &Run) -> bool) {
    runs.dedup_by(|next, one| {
        let joins = belong_together(one, next);
        if joins {
            one.states.append(&mut next.states);
            for (ends, next) in one.ends.iter_mut().zip(&next.ends) {
                ends.1 = next.1;
            }
        }
        joins
    });
}
