//! A pool stands for its total, and a number for a list of one. Neither happens in silence where membership, a
//! rank, a range or the single dice are the likelier meaning.

use dicevm_vm::{Binary, Compare, Fallible};

use super::Review;
use crate::check::facts::NodeType;
use crate::syntax::{Function, Infix, Kind, NodeId};
use crate::warnings::ambiguous;

/// A list that is seldom written for the sake of its total.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ListSource {
    /// `(7, 11)`, `{5, 6}` or `6..8`.
    Values,
    /// `sets(p)` or `runs(p)`.
    Sizes,
    /// `distinct(p)`.
    Distinct,
}

impl Review<'_> {
    /// What sort of list a node is, or stands for. Under a name, a list that was rolled is a pool like any other.
    #[inline]
    fn listing(&self, id: NodeId) -> Option<ListSource> {
        if self.facts[id].shape != NodeType::Pool {
            return None;
        }
        let origin = self.outlines[id].origin;
        let is_constant = self.outlines[id].is_constant_list;
        let is_written_here = origin == self.syntax.unwrapped(id);
        let is_values = match self.syntax[origin].kind {
            Kind::Call(Function::Sets | Function::Runs, _) => return Some(ListSource::Sizes),
            Kind::Call(Function::Distinct, _) => return Some(ListSource::Distinct),
            Kind::Infix {
                operator: Infix::Range,
                ..
            } => true,
            Kind::Infix {
                operator: Infix::Join,
                ..
            } => is_constant,
            Kind::List(items) | Kind::Group { members: items, .. } => {
                self.syntax[items].len() > 1 && (is_constant || is_written_here)
            }
            _ => false,
        };
        is_values.then_some(ListSource::Values)
    }

    /// The text of a list as one argument of a function. Only a list with commas needs its parentheses there.
    fn quote_as_argument(&self, id: NodeId) -> String {
        let inner = self.syntax.unwrapped(id);
        self.quote(if matches!(self.syntax[inner].kind, Kind::List(_)) {
            id
        } else {
            inner
        })
    }

    /// `1d(1..6)` and `4d6r=(1, 2)`. The `purpose` is what the one number is for.
    #[inline]
    pub(super) fn refuse_list_as_number(&self, id: NodeId, purpose: &str) -> Fallible<()> {
        if self.listing(id).is_none() {
            return Ok(());
        }
        let list = self.quote_as_argument(id);
        let message = format!(
            "`{list}` is a list, but {purpose} is one number: write `deal(1, {list})` for one of its values at random, or `sum({list})` for its total"
        );
        Err(ambiguous(self.span(id), message))
    }

    /// `nth(p, 1..3)` and `nth(p, -1)`.
    pub(super) fn refuse_misread_rank(&self, pool: NodeId, rank: NodeId) -> Fallible<()> {
        self.refuse_dashed_items(&[rank])?;
        let message = if self.listing(rank).is_some() {
            let ranks = self.quote_as_argument(rank);
            let pool = self.quote(pool);
            format!(
                "`{ranks}` is a list, but a rank is one number; for the elements at those ranks, write `let p = {pool} in for k in {ranks} give nth(p, k)`"
            )
        } else if self.literal(rank).is_some_and(|rank| rank < 1) {
            let pool = self.quote(pool);
            format!(
                "ranks count from 1, so this would always be 0: write `max({pool})` for the highest, or `min({pool})` for the lowest"
            )
        } else {
            return Ok(());
        };
        Err(ambiguous(self.span(rank), message))
    }

    /// `match(sets(5d6), …)` and `max(runs(5d6), 2)`.
    pub(super) fn refuse_summed_sizes(&self, id: NodeId) -> Fallible<()> {
        if self.listing(id) != Some(ListSource::Sizes) {
            return Ok(());
        }
        let sizes = self.quote_as_argument(id);
        let message = format!(
            "`{sizes}` is a list of sizes, which would be added up here: write `max({sizes})` for the largest, or `sum({sizes})` for their total"
        );
        Err(ambiguous(self.span(id), message))
    }

    /// `x == (7, 11)`, `count(8d6 == 5..6)` and `runs(5d6) >= 4`.
    pub(super) fn refuse_list_in_comparison(
        &self,
        comparison: NodeId,
        left: NodeId,
        compare: Compare,
        right: NodeId,
    ) -> Fallible<()> {
        if matches!(compare, Compare::Equal | Compare::NotEqual) {
            self.refuse_dashed_items(&[left, right])?;
        }
        if self.outlines[comparison].is_counted {
            // `count` goes through the first side that is a pool, and takes the total of the other.
            if self.facts[left].shape != NodeType::Pool {
                return Ok(());
            }
            return self.refuse_summed_side(right, compare.mirrored(), left, true);
        }
        // Where all is written out, as in `1..3 == 6`, nobody is asking about membership.
        let is_all_written =
            self.outlines[left].is_constant_list && self.outlines[left].has_written_size;
        if is_all_written && self.is_literal(right) {
            return Ok(());
        }
        self.refuse_summed_side(left, compare, right, false)?;
        self.refuse_summed_side(right, compare.mirrored(), left, false)
    }

    /// Refuses a `side` that is a list, whose total would `compare` so with the `other` side.
    fn refuse_summed_side(
        &self,
        side: NodeId,
        compare: Compare,
        other: NodeId,
        counts_other: bool,
    ) -> Fallible<()> {
        let Some(listing) = self.listing(side) else {
            return Ok(());
        };
        let list = self.quote_as_argument(side);
        let other = self.quote(other);
        let sign = compare.symbol();
        // "Not equal to a list" means equal to none of its values.
        let any_value = |value: &str| match compare {
            Compare::NotEqual => format!("count({list} == {value}) == 0"),
            _ => format!(
                "count({list} {} {value}) > 0",
                if compare == Compare::Equal {
                    "=="
                } else {
                    sign
                }
            ),
        };
        let likely = match listing {
            _ if counts_other => format!(
                "`count(for x in {other} where {})` to test each value",
                any_value("x")
            ),
            ListSource::Values => format!("`{}` to test each value", any_value(&other)),
            ListSource::Sizes => format!(
                "`max({list})` for the largest size, `count({list})` for how many there are"
            ),
            ListSource::Distinct => format!("`count({list})` for how many values there are"),
        };
        let message = format!(
            "`{list}` is a list, which a comparison would add up: write {likely}, or `sum({list})` for its total"
        );
        Err(ambiguous(self.span(side), message))
    }

    /// `x == 1 or 6`, where the `operand` of `and` or `or` is a value that was meant for the comparison.
    pub(super) fn refuse_value_as_condition(&self, whole: NodeId, operand: NodeId) -> Fallible<()> {
        if !self.is_literal(operand) && self.listing(operand) != Some(ListSource::Values) {
            return Ok(());
        }
        let Kind::Infix { written, .. } = self.syntax[whole].kind else {
            return Ok(());
        };
        let message = format!(
            "`{}` joins two tests, and `{}` alone is not one; repeat the comparison, as in `let x = 1d6 in x == 1 or x == 6`",
            self.plain(written),
            self.quote(operand)
        );
        Err(ambiguous(self.span(operand), message))
    }

    /// `x == 7 | 11`, which would be a list of a 1 or a 0, and then 11.
    pub(super) fn refuse_alternatives_after_comparison(
        &self,
        join: NodeId,
        left: NodeId,
        right: NodeId,
    ) -> Fallible<()> {
        let is_comparison = matches!(
            self.syntax[left].kind,
            Kind::Infix {
                operator: Infix::Apply(Binary::Compare(_)),
                ..
            }
        );
        let is_target =
            self.facts[left].shape == NodeType::Scored && self.outlines[join].is_counted;
        if !(is_comparison || is_target) || !self.is_literal(right) {
            return Ok(());
        }
        let message = format!(
            "`|` joins lists, so `{}` is not compared with anything; test each value, as in `let x = 1d6 in x == 5 or x == 6` or `count(for x in 4d6 where x == 5 or x == 6)`",
            self.quote(right)
        );
        Err(ambiguous(self.span(right), message))
    }

    /// The two numbers of `7-9`, which is how rulebooks write a range.
    #[inline]
    pub(super) fn dashed_range(&self, id: NodeId) -> Option<(i64, i64)> {
        let Kind::Infix {
            operator: Infix::Apply(Binary::Subtract),
            left,
            right,
            ..
        } = self.syntax[id].kind
        else {
            return None;
        };
        self.literal(left).zip(self.literal(right))
    }

    /// `(1, 2-4, 6)` and `x == 7-9`.
    pub(super) fn refuse_dashed_items(&self, items: &[NodeId]) -> Fallible<()> {
        for &item in items {
            if let Some((from, to)) = self.dashed_range(item)
                && (0..to).contains(&from)
            {
                let message = format!(
                    "`{}` would subtract: write `{from}..{to}` for a range, with `|` between it and other values, or `{}` for the difference",
                    self.quote(item),
                    from - to
                );
                return Err(ambiguous(self.span(item), message));
            }
        }
        Ok(())
    }

    /// `d{1, 2-4, 6}`.
    pub(super) fn refuse_dashed_faces(&self, faces: &[NodeId]) -> Fallible<()> {
        for &face in faces {
            if let Some((from, to)) = self.dashed_range(face) {
                let message = format!(
                    "`{}` would subtract, and be one face: list each face, or write `deal(1, {}..{})` for one number of a range",
                    self.quote(face),
                    from.min(to),
                    from.max(to)
                );
                return Err(ambiguous(self.span(face), message));
            }
        }
        Ok(())
    }

    /// `deal(1, 52)`.
    pub(super) fn refuse_number_as_deck(&self, deck: NodeId, element: &str) -> Fallible<()> {
        self.refuse_dashed_items(&[deck])?;
        if self.facts[deck].shape != NodeType::Number || self.facts[deck].value.is_none() {
            return Ok(());
        }
        let size = self.quote(deck);
        let message = format!(
            "`{size}` would be just one {element}: write `1..{size}` for so many {element}s, or `{{{size}}}` for that one"
        );
        Err(ambiguous(self.span(deck), message))
    }

    /// `max(2d6+1d8)` and `nth(4d6+1, 2)`, where a function of a pool would see only one number.
    pub(super) fn refuse_sum_as_pool(&self, argument: NodeId) -> Fallible<()> {
        self.refuse_dashed_items(&[argument])?;
        self.refuse_arithmetic_as_pool(argument, 1)
    }

    /// `each(2d6+1d8)` and `for x in 2d6+1d8`. A list of one total, such as `1d20+5`, is of use to these.
    pub(super) fn refuse_sum_of_pools(&self, argument: NodeId) -> Fallible<()> {
        self.refuse_dashed_items(&[argument])?;
        self.refuse_arithmetic_as_pool(argument, 2)
    }

    fn refuse_arithmetic_as_pool(&self, argument: NodeId, min_pools: u8) -> Fallible<()> {
        let outline = self.outlines[argument];
        if self.facts[argument].shape != NodeType::Number || outline.pools_in_arithmetic < min_pools
        {
            return Ok(());
        }
        let summands = self.syntax.summands(outline.origin);
        let is_sum_of_pools = summands.iter().all(|summand| {
            !summand.is_subtracted && self.facts[summand.node].shape == NodeType::Pool
        });
        let likely = if is_sum_of_pools && summands.len() <= 4 {
            let pools: Vec<_> = summands
                .iter()
                .map(|summand| self.quote(summand.node))
                .collect();
            format!("write `{}` for all the dice", pools.join(" | "))
        } else {
            "join pools or change each die, as in `2d6 | 1d8` and `4d6 .+ 1`".to_owned()
        };
        let total = self.quote(outline.origin);
        let message = format!(
            "`{total}` is one number, so its dice cannot be seen here: {likely}, or `{{{total}}}` for a list of that one total"
        );
        Err(ambiguous(self.span(argument), message))
    }
}
