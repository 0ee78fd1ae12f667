//! Keeps and drops that leave nothing, change nothing, or were meant as something else.

use dicevm_vm::{Fallible, Selection, Span, Step, TakenPart};

use super::{ModifiedPool, Review};
use crate::check::facts::{VERY_MANY, kept};
use crate::syntax::{Kind, Modifier, NodeId, Prefix};
use crate::warnings::ambiguous;

const RANKS_WHOLE_POOL: &str = ": each keep and drop ranks the whole pool; parentheses, as in `(3d12dl1)kl1`, apply one after the other";

/// How a selection fails to be of use.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Idleness {
    LeavesNothing,
    ChangesNothing,
    /// It is several keeps and drops, and is the same without the one with these letters.
    HasIdlePart(&'static str),
}

impl Review<'_> {
    /// Looks at a `selection` that is `written` in the node `id`, and is applied to `pool`.
    pub(super) fn judge_selection(
        &mut self,
        id: NodeId,
        pool: ModifiedPool,
        selection: Selection<NodeId>,
        written: Span,
    ) -> Fallible<()> {
        self.refuse_minus_as_amount(id, pool, selection, written)?;
        let modifier = Modifier::new(selection.into(), written);
        let Some(Step::Select(known)) = self.known_step(&modifier) else {
            return Ok(());
        };
        let Some(idleness) = idleness(known, pool) else {
            return Ok(());
        };

        let text = self.text.quote(written);
        let exponent = text.strip_prefix(['^', '＾']);
        let effect = match idleness {
            Idleness::LeavesNothing => "leaves nothing".to_owned(),
            Idleness::ChangesNothing => "changes nothing".to_owned(),
            Idleness::HasIdlePart(letters) => format!("is the same without its `{letters}`"),
        };
        let reason = match exponent {
            Some(exponent) => {
                format!(": `^` keeps the highest dice, and a power is written `**{exponent}`")
            }
            None if !without_each_part(known).is_empty() => RANKS_WHOLE_POOL.to_owned(),
            None if pool.facts.is_fixed => format!(" of a pool of {}", pool.facts.fewest),
            None => String::new(),
        };
        let message = format!("`{text}` {effect}{reason}");

        let is_refused = match idleness {
            Idleness::LeavesNothing => {
                self.has_only_literals(&modifier)
                    && (pool.has_written_size || drops_all_that_it_keeps(known))
            }
            Idleness::HasIdlePart(_) => self.has_only_literals(&modifier) && pool.has_written_size,
            Idleness::ChangesNothing => {
                exponent.is_some() && self.is_meant_as_power(id, pool, &modifier)
            }
        };
        if is_refused {
            return Err(ambiguous(written, message));
        }
        self.warnings.add(written, || message);
        Ok(())
    }

    /// Whether a `^` that keeps every die is sure to, as in `1d4^2`, `1d4^@n` and `let x = 1d4 in (x)^2`.
    fn is_meant_as_power(&self, id: NodeId, pool: ModifiedPool, caret: &Modifier) -> bool {
        let has_written_size = match self.syntax[id].kind {
            Kind::Modified { pool, .. } => {
                self.outlines[self.outlines[pool].origin].has_written_size
            }
            _ => pool.has_written_size,
        };
        let is_written_to_keep_all = match caret
            .step
            .numbers()
            .next()
            .map(|amount| self.literal(amount))
        {
            // `^0` is defined to do nothing.
            Some(Some(amount)) => amount != 0,
            Some(None) | None => pool.facts.is_one_die(),
        };
        has_written_size && is_written_to_keep_all
    }

    /// `2d20l-1`, where `l` alone would keep the same die, so that the `-1` was meant to subtract.
    fn refuse_minus_as_amount(
        &self,
        id: NodeId,
        pool: ModifiedPool,
        selection: Selection<NodeId>,
        written: Span,
    ) -> Fallible<()> {
        let Selection::Take {
            part,
            amount: Some(amount),
        } = selection
        else {
            return Ok(());
        };
        let Kind::Prefix(Prefix::Minus, dropped) = self.syntax[amount].kind else {
            return Ok(());
        };
        let dropped_by_default = if part == TakenPart::Middle { 2 } else { 1 };
        // Of two dice, any other number would drop both or neither.
        let is_pair = pool.has_written_size
            && pool.facts.is_fixed
            && pool.facts.fewest == 2
            && part != TakenPart::Middle;
        if self.literal(dropped) != Some(dropped_by_default) && !is_pair {
            return Ok(());
        }
        let bare = self.text.quote(Span {
            end: self.span(amount).start,
            ..self.span(id)
        });
        let dropped = self.quote(dropped);
        let message = format!(
            "the `-{dropped}` here would say how many dice to drop: write `{bare} - {dropped}` to subtract, or `{bare}` alone to drop {dropped_by_default}"
        );
        Err(ambiguous(written, message))
    }

    /// `sets(4d6)d6`, where `d6` looks like a die but would drop six elements of the list that a `call` gives.
    pub(super) fn refuse_die_after_call(
        &self,
        call: NodeId,
        modifiers: &[Modifier],
    ) -> Fallible<()> {
        if !matches!(
            self.syntax[call].kind,
            Kind::Call(..) | Kind::Use { .. } | Kind::Match { .. }
        ) {
            return Ok(());
        }
        let Some(first) = modifiers
            .iter()
            .find(|modifier| modifier.written.start == self.span(call).end)
        else {
            return Ok(());
        };
        let Step::Select(Selection::Ranks {
            drop_low: Some(amount),
            ..
        }) = first.step
        else {
            return Ok(());
        };
        if self.plain(Span {
            end: self.span(amount).start,
            ..first.written
        }) != "d"
        {
            return Ok(());
        }
        let has_more_elements = |dropped: i64| {
            self.outlines[self.outlines[call].origin].has_written_size
                && self.facts[call].pool.fewest > dropped as u64
        };
        // No die has one side, and `repeat(8, 3d6)d2` plainly drops two of eight.
        if self
            .literal(amount)
            .is_some_and(|dropped| dropped == 1 || has_more_elements(dropped))
        {
            return Ok(());
        }
        let list = self.quote(call);
        let amount = self.quote(amount);
        let message = format!(
            "`d{amount}` after a list would drop elements: write `(sum({list}))d{amount}` to roll so many dice, or `{list}dl{amount}` to drop the lowest"
        );
        Err(ambiguous(first.written, message))
    }
}

/// How a selection is idle on every pool that this one can be, if it is.
fn idleness(selection: Selection, pool: ModifiedPool) -> Option<Idleness> {
    let fewest = pool.facts.fewest;
    let sizes = [
        fewest,
        if pool.facts.is_fixed {
            fewest
        } else {
            VERY_MANY
        },
    ];
    if drops_all_that_it_keeps(selection) {
        return Some(Idleness::LeavesNothing);
    }
    if sizes[1] == 0 {
        return None;
    }
    if sizes.iter().all(|&size| kept(selection, size) == 0) {
        return Some(Idleness::LeavesNothing);
    }
    if sizes.iter().all(|&size| kept(selection, size) == size) {
        return Some(Idleness::ChangesNothing);
    }
    let is_same = |rest: &Selection| {
        sizes
            .iter()
            .all(|&size| rest.window(size) == selection.window(size))
    };
    let (letters, _) = without_each_part(selection)
        .into_iter()
        .rfind(|(_, rest)| is_same(rest))?;
    Some(Idleness::HasIdlePart(letters))
}

/// `dl1kl1`, which leaves nothing of a pool of any size.
fn drops_all_that_it_keeps(selection: Selection) -> bool {
    let Selection::Ranks {
        keep_high,
        keep_low,
        drop_low,
        drop_high,
    } = selection
    else {
        return false;
    };
    [keep_high.zip(drop_high), keep_low.zip(drop_low)]
        .into_iter()
        .flatten()
        .any(|(kept, dropped)| dropped >= kept)
}

/// For a selection that is several keeps and drops: each one's letters, and the selection without it.
fn without_each_part(selection: Selection) -> Vec<(&'static str, Selection)> {
    let Selection::Ranks {
        keep_high,
        keep_low,
        drop_low,
        drop_high,
    } = selection
    else {
        return Vec::new();
    };
    let amounts = [keep_high, keep_low, drop_low, drop_high];
    if amounts.iter().flatten().count() < 2 {
        return Vec::new();
    }
    let without = |part: usize| {
        let mut others = amounts;
        others[part] = None;
        let [keep_high, keep_low, drop_low, drop_high] = others;
        Selection::Ranks {
            keep_high,
            keep_low,
            drop_low,
            drop_high,
        }
    };
    let names = ["kh", "kl", "dl", "dh"];
    (0..names.len())
        .filter(|&part| amounts[part].is_some())
        .map(|part| (names[part], without(part)))
        .collect()
}
