//! Finding the arm of a long chain by binary search.
//!
//! A `match` or an `else if` is a *chain*: each `If` ends the second branch of the one before it. Where many
//! tests in a row only compare one name with constants, the value of that name decides which of them holds
//! first. A [`Lookup`] lists that for every value. Such tests roll no dice and cannot fail, so an engine that
//! skips them gets the same roll as one that runs them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::{Binary, BlockOp, Code, EndOp, NumberOp, Op};

/// Fewer tests than this are about as quick to run one by one.
const MIN_TESTS: usize = 16;
/// The most instructions in a test that a lookup replaces. That leaves room for a few of `and` and `or`.
const LONGEST_TEST: usize = 64;

/// What the second branch of an `If` comes down to, for each value of a name.
#[derive(Debug)]
pub(crate) struct Lookup {
    /// The place of the `If`.
    at: usize,
    /// The slot of the name.
    pub slot: u16,
    /// The lowest value of each run of values that lead to one block. The first is `i64::MIN`.
    starts: Vec<i64>,
    /// Indexed like `starts`: an arm, or else what follows the last of the tests.
    blocks: Vec<Range<usize>>,
}

impl Lookup {
    /// The lowest value of each run of values, with the block that it leads to.
    pub fn runs(&self) -> impl Iterator<Item = (i64, &Range<usize>)> {
        self.starts.iter().copied().zip(&self.blocks)
    }

    /// The block that gives the result of the second branch, when the name has this `value`.
    #[inline]
    pub fn block_for(&self, value: i64) -> Range<usize> {
        self.blocks[self.starts.partition_point(|&start| start <= value) - 1].clone()
    }
}

/// An `If` of a chain, whose test only compares a name with constants.
struct Link {
    at: usize,
    test: Range<usize>,
    slot: u16,
    /// Those that the name is compared with.
    constants: Vec<i64>,
}

impl Code {
    /// The lookup of the `If` at `at`, if it has one.
    #[inline]
    pub(crate) fn lookup(&self, at: usize) -> Option<&Lookup> {
        let Op::Block(BlockOp::If {
            len: _,
            has_lookup: true,
        }) = self.ops[at]
        else {
            return None;
        };
        Some(&self.lookups[self.lookups.partition_point(|lookup| lookup.at < at)])
    }

    /// The `If` that ends a `block`, and so gives its value. The bodies of names count as part of the block.
    pub(crate) fn closing_if(&self, block: Range<usize>) -> Option<usize> {
        let mut at = block.start;
        while at < block.end {
            let next = self.next_or_body(at);
            if next == block.end && matches!(self.ops[at], Op::Block(BlockOp::If { .. })) {
                return Some(at);
            }
            at = next;
        }
        None
    }

    /// Gives a lookup to each `If` that enough tests of one name follow.
    #[inline]
    pub(super) fn add_lookups(&mut self) {
        if self.ops.len() < MIN_TESTS {
            return;
        }
        let mut skipped_ifs = BTreeSet::new();
        for at in 0..self.ops.len() {
            let Op::Block(BlockOp::If { len, has_lookup: _ }) = self.ops[at] else {
                continue;
            };
            if skipped_ifs.remove(&at) {
                continue;
            }
            let links = self.links_after(at);
            if links.len() >= MIN_TESTS {
                skipped_ifs.extend(links.iter().map(|link| link.at));
                self.lookups.push(self.lookup_of(at, &links));
                self.ops[at] = Op::Block(BlockOp::If {
                    len,
                    has_lookup: true,
                });
            }
        }
    }

    /// The links that follow the `If` at `at`, for as long as they test one name.
    fn links_after(&self, mut at: usize) -> Vec<Link> {
        let mut links: Vec<Link> = Vec::new();
        while let Some(link) = self.link_after(at) {
            if links.first().is_some_and(|first| first.slot != link.slot) {
                break;
            }
            at = link.at;
            links.push(link);
        }
        links
    }

    fn link_after(&self, earlier: usize) -> Option<Link> {
        let [_, otherwise] = self.branches(earlier);
        let mut name = None;
        let mut constants = Vec::new();
        for at in otherwise.clone().take(LONGEST_TEST) {
            let op = self.ops[at];
            if matches!(op, Op::Block(BlockOp::If { .. })) && self.after(at) == otherwise.end {
                return Some(Link {
                    at,
                    test: otherwise.start..at,
                    slot: name?,
                    constants,
                });
            }
            if let Op::Load { pool: false, slot } = op {
                if *name.get_or_insert(slot) != slot {
                    return None;
                }
                let Some(&Op::Number(NumberOp::BinaryWith(Binary::Compare(_), constant))) =
                    self.ops.get(at + 1)
                else {
                    return None;
                };
                constants.push(constant);
            } else if !is_logic(op) {
                return None;
            }
        }
        None
    }

    fn lookup_of(&self, at: usize, links: &[Link]) -> Lookup {
        let [_, after_the_tests] = self.branches(links[links.len() - 1].at);
        let mut runs = BTreeMap::from([(i64::MIN, after_the_tests)]);
        // The first test that holds wins, so earlier arms are written over later ones.
        for link in links.iter().rev() {
            let [arm, _] = self.branches(link.at);
            // A test can change its answer only at a constant, or just above one.
            let mut starts = vec![i64::MIN];
            for &constant in &link.constants {
                starts.extend([constant, constant.saturating_add(1)]);
            }
            starts.sort_unstable();
            starts.dedup();
            for (index, &start) in starts.iter().enumerate() {
                if self.test_holds(link.test.clone(), start) {
                    overwrite(
                        &mut runs,
                        start,
                        starts.get(index + 1).copied(),
                        arm.clone(),
                    );
                }
            }
        }
        let (starts, blocks) = runs.into_iter().unzip();
        Lookup {
            at,
            slot: links[0].slot,
            starts,
            blocks,
        }
    }

    /// Runs the `test` of a link, with this `value` for its name.
    fn test_holds(&self, test: Range<usize>, value: i64) -> bool {
        const CHECKED: &str = "a link's test has its operands, and cannot fail";
        let mut stack = Vec::new();
        let mut next = test.start;
        while next < test.end {
            let op = self.ops[next];
            next += 1;
            match op {
                Op::Load { .. } => stack.push(value),
                Op::Number(NumberOp::Constant(constant)) => stack.push(constant),
                Op::Number(NumberOp::BinaryWith(operator, right)) => {
                    let left = stack.pop().expect(CHECKED);
                    stack.push(operator.apply(left, right).expect(CHECKED));
                }
                Op::Number(NumberOp::Binary(operator)) => {
                    let right = stack.pop().expect(CHECKED);
                    let left = stack.pop().expect(CHECKED);
                    stack.push(operator.apply(left, right).expect(CHECKED));
                }
                Op::Block(BlockOp::If { len, has_lookup: _ }) => {
                    if stack.pop() == Some(0) {
                        next += len as usize;
                    }
                }
                Op::End(EndOp::Else { len }) => next += len as usize,
                Op::Number(_) | Op::RollTotal(_) | Op::RollPool(_) | Op::Pool(_) => {
                    unreachable!("{CHECKED}")
                }
                Op::Record(_) | Op::Block(_) | Op::End(_) => unreachable!("{CHECKED}"),
            }
        }
        stack != [0]
    }
}

/// Whether an instruction is one that comparisons, `and`, `or` and `not` are made of. None of them can fail.
fn is_logic(op: Op) -> bool {
    if let Op::Number(NumberOp::Binary(operator) | NumberOp::BinaryWith(operator, _)) = op {
        return matches!(operator, Binary::Compare(_) | Binary::Min | Binary::Max);
    }
    matches!(
        op,
        Op::Number(NumberOp::Constant(_))
            | Op::Block(BlockOp::If { .. })
            | Op::End(EndOp::Else { .. })
    )
}

/// Has the values from `start` lead to `block`, up to but not including any `end`.
fn overwrite(
    runs: &mut BTreeMap<i64, Range<usize>>,
    start: i64,
    end: Option<i64>,
    block: Range<usize>,
) {
    if let Some(end) = end {
        let (_, at_end) = runs
            .range(..=end)
            .next_back()
            .expect("the first run starts at the lowest number");
        runs.insert(end, at_end.clone());
    }
    while let Some((&inside, _)) = runs.range(start..).next()
        && end.is_none_or(|end| inside < end)
    {
        runs.remove(&inside);
    }
    runs.insert(start, block);
}
