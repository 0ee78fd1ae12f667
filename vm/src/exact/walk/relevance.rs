//! Which values of each node the outputs can tell apart.
//!
//! To `count(p >= 6) >= 4`, five successes are as good as four. So a node's value may be clamped to the
//! stretch that matters, and states that differ only beyond it merge. A source whose count is at the top
//! of its stretch is finished early, as it is for `max(p)` once one die is placed.
//!
//! # Why it is right
//!
//! The stretch of an input is chosen so that clamping to it cannot change the node's own clamped value,
//! whatever the other inputs are within their bounds. A clamped input is still within its bounds. So the
//! inputs can be clamped one after another, and by induction every output is as it was.

use super::circuit::WireBounds;
use super::schedule::{GateOperation, NodeId, ScheduledGate};
use crate::Extreme;

/// Narrows the bounds of the `nodes`. Every value of those that are `wanted` matters.
pub(super) fn narrow_to_what_matters(
    nodes: &mut [ScheduledGate],
    wanted: impl Iterator<Item = NodeId>,
) {
    let mut stretches: Vec<Option<WireBounds>> = vec![None; nodes.len()];
    wanted.for_each(|node| stretches[node] = Some(nodes[node].bounds));

    // A node comes after its inputs, whose bounds are therefore still the true ones.
    for node in (0..nodes.len()).rev() {
        let own = stretches[node].unwrap_or(nodes[node].bounds);
        nodes[node].bounds = own;
        let bounds = |input: NodeId| nodes[input].bounds;
        let mut matters = |input: NodeId, stretch: WireBounds| {
            let stretch = stretch.within(bounds(input));
            stretches[input] = Some(stretches[input].map_or(stretch, |known| known.hull(stretch)));
        };
        match nodes[node].operation {
            GateOperation::Constant => {}
            // The chances of the next count depend on just how many dice are left.
            GateOperation::Count { before } => matters(
                before,
                WireBounds {
                    low: 0,
                    high: own.high,
                },
            ),
            GateOperation::Reaches(input, value) => matters(
                input,
                WireBounds {
                    low: value - 1,
                    high: value,
                },
            ),
            GateOperation::Binary(_, left, right) => [left, right]
                .into_iter()
                .for_each(|it| matters(it, bounds(it))),
            GateOperation::Choose(bit, then, otherwise) => {
                matters(bit, bounds(bit));
                matters(then, own);
                matters(otherwise, own);
            }
            GateOperation::Extreme(end, a, b) => {
                for (input, other) in [(a, b), (b, a)] {
                    // Where the other is sure to win, this one does not matter.
                    let contested = match end {
                        Extreme::Highest => WireBounds {
                            low: bounds(other).low,
                            high: i64::MAX,
                        },
                        Extreme::Lowest => WireBounds {
                            low: i64::MIN,
                            high: bounds(other).high,
                        },
                    };
                    matters(input, own.within(contested));
                }
            }
            GateOperation::Add([a, b]) => {
                for ((input, scale), (other, other_scale)) in [(a, b), (b, a)] {
                    let [least, most] = bounds(other).scaled(other_scale);
                    matters(
                        input,
                        unscaled(
                            [i128::from(own.low) - most, i128::from(own.high) - least],
                            scale,
                        ),
                    );
                }
            }
        }
    }
}

/// The least stretch whose multiples by `scale` cover these `ends`.
fn unscaled([low, high]: [i128; 2], scale: i64) -> WireBounds {
    let (low, high) = if scale < 0 {
        (-high, -low)
    } else {
        (low, high)
    };
    let size = i128::from(scale).abs();
    WireBounds {
        low: low.div_euclid(size) as i64,
        high: (high + size - 1).div_euclid(size) as i64,
    }
}
