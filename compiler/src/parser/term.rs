//! Putting a term of the standard dialect together. Its modifiers run in a fixed order, however
//! they are written.

use dicevm_vm::{Draw, FailureRule, Fallible, Score, Selection, Span, Step, Wild};
use smallvec::SmallVec;

use super::Parser;
use crate::syntax::{Items, Kind, Manner, Modifier, ModifierDoubt, NodeId, WrittenDie};
use crate::warnings::invalid;

/// What the modifiers follow.
#[derive(Clone, Copy)]
pub(super) enum Base {
    Dice {
        count: Option<NodeId>,
        die: WrittenDie,
        is_wild: bool,
    },
    Group(Items),
    /// A parenthesis or a call.
    Other(NodeId),
}

/// The order in which modifiers run. A term takes one of each, but any number of `Take`, and of plain rerolls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Row {
    Min,
    Max,
    Explode,
    Reroll,
    Unique,
    Again,
    KeepHigh,
    KeepLow,
    DropLow,
    DropHigh,
    Take,
    Target,
    CriticalSuccess,
    CriticalFailure,
    Sort,
    Total,
}

/// A modifier as it was read.
#[derive(Clone, Copy)]
pub(super) struct Written {
    row: Row,
    /// `None` for `t`.
    pub step: Option<Step<NodeId>>,
    span: Span,
    manner: Manner,
    pub doubt: Option<ModifierDoubt>,
}

/// A term that is being read.
pub(super) struct ParsedTerm {
    pub base: Base,
    /// Where it starts in the plain text.
    pub start: usize,
    /// The text of its base.
    pub bare: Span,
    pub modifiers: SmallVec<[Written; 3]>,
    /// Where the last compare point ended.
    pub point_end: Option<usize>,
    /// About the modifier that is being read.
    pub doubt: Option<ModifierDoubt>,
    /// Likewise.
    pub manner: Manner,
}

impl ParsedTerm {
    #[inline]
    pub fn new(base: Base, start: usize, bare: Span) -> Self {
        Self {
            base,
            start,
            bare,
            modifiers: SmallVec::new(),
            point_end: None,
            doubt: None,
            manner: Manner::Alone,
        }
    }

    pub fn is_group(&self) -> bool {
        matches!(self.base, Base::Group(_))
    }

    pub fn target_without_failure(&self) -> Option<usize> {
        let is_open = |modifier: &Written| {
            matches!(
                modifier.step,
                Some(Step::Score(Score {
                    failure: FailureRule::Never,
                    ..
                }))
            )
        };
        self.modifiers.iter().position(is_open)
    }
}

impl Written {
    fn modifier(&self) -> Option<Modifier> {
        Some(Modifier {
            manner: self.manner,
            doubt: self.doubt,
            ..Modifier::new(self.step?, self.span)
        })
    }
}

impl Parser<'_> {
    /// Adds a modifier to the term, unless the term cannot take it.
    pub(super) fn admit(
        &self,
        term: &mut ParsedTerm,
        row: Row,
        step: Option<Step<NodeId>>,
        span: Span,
    ) -> Fallible<()> {
        let written = || self.text.quote(span);
        let suits_group = (Row::KeepHigh..=Row::Target).contains(&row) || row >= Row::Sort;
        if term.is_group() && !suits_group {
            let message = format!(
                "a group takes only keeps, drops, targets and sorts; put `{}` on the dice inside it",
                written()
            );
            return Err(invalid(span, message));
        }
        let mut manner = std::mem::replace(&mut term.manner, Manner::Alone);
        let first = term
            .modifiers
            .iter()
            .find(|other| other.row == row && row != Row::Take);
        let is_reroll =
            |step: Option<Step<NodeId>>| matches!(step, Some(Step::Draw(Draw::Reroll(_))));
        if first.is_some_and(|first| is_reroll(first.step) && is_reroll(step)) {
            manner = Manner::WithPrevious;
        } else if let Some(first) = first {
            let mut message = format!(
                "`{}` is a second modifier of the same kind as `{}`",
                written(),
                self.text.quote(first.span)
            );
            if row != Row::Target && !term.is_group() {
                let so_far = self.text.quote(Span {
                    end: span.start,
                    ..term.bare
                });
                message += &format!(
                    "; to apply it afterwards, write `({}){}`",
                    so_far.trim_end(),
                    written()
                );
            }
            return Err(invalid(span, message));
        }
        let doubt = term.doubt.take();
        term.modifiers.push(Written {
            row,
            step,
            span,
            manner,
            doubt,
        });
        Ok(())
    }

    /// Adds the nodes of a term that has been read, and returns the outermost.
    pub(super) fn add_term(&mut self, term: &mut ParsedTerm) -> Fallible<NodeId> {
        let bare = term.bare;
        let whole = self.since(term.start);
        if term.modifiers.len() > 1 {
            term.modifiers.sort_by_key(|modifier| modifier.row);
            term.modifiers
                .dedup_by(|later, earlier| merge_ranks(earlier, later));
        }
        let (steps, total) = match term.modifiers.split_last() {
            Some((last, steps)) if last.row == Row::Total => (steps, Some(last.span)),
            _ => (&term.modifiers[..], None),
        };
        let node = match term.base {
            Base::Dice {
                count,
                die,
                is_wild,
            } => {
                let wild = is_wild.then(|| Modifier::new(Wild { explodes: false }.into(), bare));
                let modifiers = self.tree.add_modifiers(
                    wild.into_iter()
                        .chain(steps.iter().filter_map(Written::modifier)),
                );
                self.tree.add(
                    Kind::Dice {
                        count,
                        die,
                        bare,
                        modifiers,
                    },
                    if steps.is_empty() { bare } else { whole },
                )
            }
            Base::Group(members) => {
                let (ranking, others) = self.part_ranking(members, steps)?;
                let ranking = self
                    .tree
                    .add_modifiers(ranking.iter().filter_map(Written::modifier));
                let is_whole = others.is_empty() && total.is_none();
                let group = self.tree.add(
                    Kind::Group { members, ranking },
                    if is_whole { whole } else { bare },
                );
                self.add_modified(group, others, whole)
            }
            Base::Other(operand) => self.add_modified(operand, steps, whole),
        };
        Ok(match total {
            Some(written) => self.tree.add(
                Kind::Total {
                    inner: node,
                    written,
                    takes_number: !steps.is_empty(),
                },
                whole,
            ),
            None => node,
        })
    }

    fn add_modified(&mut self, pool: NodeId, steps: &[Written], span: Span) -> NodeId {
        if steps.is_empty() {
            return pool;
        }
        let modifiers = self
            .tree
            .add_modifiers(steps.iter().filter_map(Written::modifier));
        self.tree.add(Kind::Modified { pool, modifiers }, span)
    }

    /// Parts the keep or drop that ranks the dice of a group's one member from the other steps.
    fn part_ranking<'a>(
        &self,
        members: Items,
        steps: &'a [Written],
    ) -> Fallible<(&'a [Written], &'a [Written])> {
        if self.tree[members].len() > 1 {
            return Ok((&[], steps));
        }
        if let Some(take) = steps.iter().find(|step| step.row == Row::Take) {
            return Err(invalid(
                take.span,
                "a group of one member ranks its dice with `kh`, `kl`, `dl` and `dh`",
            ));
        }
        Ok(steps.split_at(steps.partition_point(|step| step.row < Row::Take)))
    }
}

/// Makes one step of two keeps or drops, since each ranks the whole pool. False for other modifiers.
fn merge_ranks(earlier: &mut Written, later: &Written) -> bool {
    let (Some(Step::Select(merged)), Some(Step::Select(added))) = (&mut earlier.step, later.step)
    else {
        return false;
    };
    let (
        Selection::Ranks {
            keep_high,
            keep_low,
            drop_low,
            drop_high,
        },
        Selection::Ranks {
            keep_high: also_high,
            keep_low: also_low,
            drop_low: less_low,
            drop_high: less_high,
        },
    ) = (*merged, added)
    else {
        return false;
    };
    *merged = Selection::Ranks {
        keep_high: keep_high.or(also_high),
        keep_low: keep_low.or(also_low),
        drop_low: drop_low.or(less_low),
        drop_high: drop_high.or(less_high),
    };
    earlier.span = earlier.span.to(later.span);
    earlier.doubt = earlier.doubt.or(later.doubt);
    true
}
