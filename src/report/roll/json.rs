//! A roll for other programs.

use serde::Serialize;

use super::RollReport;
use crate::{Node, Roll, Total};

#[derive(Serialize)]
pub struct RollJson<'a> {
    #[serde(flatten)]
    roll: &'a Roll,
    #[serde(flatten)]
    range: Option<Range>,
    #[serde(flatten)]
    average: Option<AverageJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Vec<NodeRecord>>,
}

#[derive(Serialize)]
struct Range {
    min: Option<Total>,
    max: Option<Total>,
    range_exact: bool,
}

#[derive(Serialize)]
struct AverageJson {
    average: f64,
    average_exact: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    average_interval: Option<(f64, f64)>,
}

/// Nodes are listed with their depth, since a long chain nests deeper than JSON readers go.
#[derive(Serialize)]
struct NodeRecord {
    depth: usize,
    name: &'static str,
    start: usize,
    end: usize,
    total: Option<Total>,
}

impl<'a> RollJson<'a> {
    pub fn new(report: &RollReport<'a>) -> Self {
        let roll = report.roll;
        let program = roll.program();
        let starts: Vec<_> = program.source().char_indices().map(|(at, _)| at).collect();
        let character = |byte: usize| starts.partition_point(|&start| start < byte);
        let node = |(depth, node): (usize, Node)| NodeRecord {
            depth,
            name: node.kind().name(),
            start: character(node.span().start),
            end: character(node.span().end),
            total: if depth == 0 {
                Some(roll.true_total())
            } else {
                node.total().map(Total::from)
            },
        };
        Self {
            roll,
            range: report.bounds.map(|bounds| Range {
                min: bounds.lowest,
                max: bounds.highest,
                range_exact: bounds.exact,
            }),
            average: report.average.map(|average| AverageJson {
                average: average.value,
                average_exact: average.exact,
                average_interval: average.interval,
            }),
            tree: report
                .has_tree
                .then(|| parents_first(roll.tree()).map(node).collect()),
        }
    }
}

fn parents_first(root: Node) -> impl Iterator<Item = (usize, Node)> {
    let mut waiting = vec![(0, root)];
    std::iter::from_fn(move || {
        let (depth, node) = waiting.pop()?;
        waiting.extend(
            node.children()
                .into_iter()
                .rev()
                .map(|child| (depth + 1, child)),
        );
        Some((depth, node))
    })
}
