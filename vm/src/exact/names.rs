//! How the body of a `let` reads its names, which decides how much of a value must be enumerated.

use std::collections::BTreeSet;

use crate::{Code, Compare, Op};

pub(super) struct Reads {
    /// The slots, of numbers and of pools, that the body reads and does not bind itself.
    pub slots: [BTreeSet<u16>; 2],
    /// Where the bound pool is only counted against constants: the values at which a count changes.
    /// Values between two of these need not be told apart.
    pub cuts: Option<Vec<i64>>,
}

impl Reads {
    /// `bound` is how many numbers and pools are bound inside the body of the `Let` at `at`.
    pub fn of(code: &Code, at: usize, bound: [usize; 2]) -> Self {
        let mut slots = [BTreeSet::new(), BTreeSet::new()];
        let mut cuts = Some(BTreeSet::new());
        for read in code.body(at) {
            let Op::Load { pool, slot } = code.ops[read] else { continue };
            if usize::from(slot) < bound[usize::from(pool)] {
                slots[usize::from(pool)].insert(slot);
            }
            if !pool || usize::from(slot) + 1 != bound[1] {
                continue;
            }
            match (&code.ops[read + 1..], &mut cuts) {
                ([Op::Length, ..], _) => {}
                (&[Op::Constant(number), Op::Count(compare), ..], Some(cuts)) => {
                    cuts.extend((!matches!(compare, Compare::AtMost | Compare::Greater)).then_some(i64::from(number)));
                    cuts.extend(
                        (!matches!(compare, Compare::AtLeast | Compare::Less)).then_some(i64::from(number) + 1),
                    );
                }
                _ => cuts = None,
            }
        }
        Self { slots, cuts: cuts.map(Vec::from_iter) }
    }
}

/// The value that stands for all those between the same two `cuts` as `value`.
pub(super) fn representative(cuts: &[i64], value: i64) -> i64 {
    match cuts.partition_point(|&cut| cut <= value) {
        0 => cuts.first().map_or(0, |first| first - 1),
        passed => cuts[passed - 1],
    }
}
