//! A comparison that touches dice counts them, and any other compares totals. These are the places where the
//! one is written and the other is likely to be meant.

use dicevm_vm::{
    Compare, Draw, Explode, Extras, Faces, FailureRule, Fallible, Map, Score, Span, Step, Test,
};

use super::{ModifiedPool, Review};
use crate::check::facts::NodeType;
use crate::syntax::{Kind, Modifier, NodeId, WrittenDie};
use crate::warnings::ambiguous;

/// A target that looks just as a comparison of totals does: `>=15`, and not `e15` or `>=15f=1`.
struct PlainTarget {
    compare: Compare,
    number: NodeId,
    written: Span,
}

impl Review<'_> {
    fn plain_target(&self, modifiers: &[Modifier]) -> Option<PlainTarget> {
        modifiers.iter().find_map(|modifier| {
            let Step::Score(Score {
                success,
                failure: FailureRule::Never,
                ..
            }) = modifier.step
            else {
                return None;
            };
            if self
                .plain(modifier.written)
                .starts_with(char::is_alphabetic)
            {
                return None;
            }
            Some(PlainTarget {
                compare: success.compare,
                number: success.number,
                written: modifier.written,
            })
        })
    }

    /// The plain target of a node that is a term.
    #[inline]
    fn target_of_term(&self, term: NodeId) -> Option<PlainTarget> {
        match self.syntax[term].kind {
            Kind::Dice { modifiers, .. } if self.facts[term].shape == NodeType::Scored => {
                self.plain_target(&self.syntax[modifiers])
            }
            _ => None,
        }
    }

    /// The text of a node, up to one of its modifiers.
    fn quote_before(&self, id: NodeId, modifier: Span) -> String {
        self.text.quote(Span {
            end: modifier.start,
            ..self.span(id)
        })
    }

    /// `2d6>=7` and `3d6<=12`, where no die can meet the target, or every die does.
    pub(super) fn judge_foregone_target(
        &mut self,
        id: NodeId,
        base_dice: ModifiedPool,
        die: WrittenDie,
        modifiers: &[Modifier],
    ) -> Fallible<()> {
        let Some(index) = modifiers
            .iter()
            .position(|modifier| matches!(modifier.step, Step::Score(_)))
        else {
            return Ok(());
        };
        let target = &modifiers[index];
        let Some(Step::Score(Score { success, .. })) = self.known_step(target) else {
            return Ok(());
        };
        let Some(faces) = base_dice.facts.faces(self.ir) else {
            return Ok(());
        };
        let Some((low, high)) = self.value_range(faces, &modifiers[..index]) else {
            return Ok(());
        };

        let shows_only_faces = low == faces.low() && high == faces.high();
        let can_pass = |test: Test| {
            if shows_only_faces {
                faces.passing(test) > 0
            } else {
                test.ends_within(low, high).is_some()
            }
        };
        let can_succeed = can_pass(success.test());
        if can_succeed && can_pass(success.test().opposite()) {
            return Ok(());
        }
        let which = if can_succeed { "every" } else { "no" };
        let dice = self.quote_before(id, target.written);
        let point = format!("{}{}", success.compare.symbol(), success.number);
        let message = format!(
            "this target counts single dice, and {which} {faces} meets it; to compare the total, write `({dice}){point}`"
        );

        let is_written = self.is_written_die(die)
            && modifiers[..=index]
                .iter()
                .all(|it| matches!(it.step, Step::Select(_)) || self.has_only_literals(it));
        // For one die, counting it and comparing its total are the same.
        let is_one_die = self.outlines[id].has_written_size && self.facts[id].pool.is_one_die();
        // `(@n)d6>=1` is a fair way to count a number of dice that varies.
        let counts_all_dice = can_succeed && success.number <= high && !base_dice.has_written_size;
        if is_written && !is_one_die && !counts_all_dice {
            return Err(ambiguous(target.written, message));
        }
        self.warnings.add(target.written, || message);
        Ok(())
    }

    /// Outer bounds on the values of dice with these `faces`, after these `modifiers`.
    fn value_range(&self, faces: &Faces, modifiers: &[Modifier]) -> Option<(i64, i64)> {
        let mut range = (faces.low(), faces.high());
        for modifier in modifiers
            .iter()
            .filter(|modifier| !matches!(modifier.step, Step::Select(_)))
        {
            let (low, high) = range;
            range = match self.known_step(modifier)? {
                Step::Map(Map::AtLeast(least)) => (low.max(least), high.max(least)),
                Step::Map(Map::AtMost(most)) => (low.min(most), high.min(most)),
                Step::Map(Map::Add(_) | Map::Subtract(_) | Map::Unary(_))
                | Step::Draw(Draw::Landing(_)) => {
                    return None;
                }
                Step::Draw(Draw::Explode(Explode {
                    when: _,
                    extras,
                    penetrates,
                })) => {
                    let lowest_extra = faces.low().saturating_sub(penetrates.into());
                    match extras {
                        Extras::Compounded if lowest_extra >= 0 => (low, i64::MAX),
                        Extras::Compounded => return None,
                        Extras::Chained | Extras::Waves => {
                            (low.min(lowest_extra), high.max(faces.high()))
                        }
                    }
                }
                Step::Draw(Draw::Wild(_)) => (0, high),
                Step::Draw(
                    Draw::Reroll(_) | Draw::RerollAbove(_) | Draw::Unique(_) | Draw::Wave(_),
                ) => (low.min(faces.low()), high.max(faces.high())),
                Step::Again(_)
                | Step::Select(_)
                | Step::Filter(_)
                | Step::Score(_)
                | Step::Value(_)
                | Step::Show(_)
                | Step::Subtracted => range,
            };
        }
        Some(range)
    }

    /// `5+1d20>=15` and `1d20+2d4>=4`. A sum of nothing but targets is how dice of several kinds are counted.
    #[inline]
    pub(super) fn refuse_target_in_sum(&self, sum: NodeId) -> Fallible<()> {
        if self.outlines[sum].is_start_of_sum || !self.outlines.has_target() {
            return Ok(());
        }
        let summands = self.syntax.summands(sum);
        if summands
            .iter()
            .all(|summand| self.facts[summand.node].shape == NodeType::Scored)
        {
            return Ok(());
        }
        for summand in &summands {
            self.refuse_one_die_target(summand.node)?;
        }
        let (last, earlier) = summands.split_last().expect("a sum has summands");
        let Some(plain_dice) = earlier
            .iter()
            .map(|summand| self.facts[summand.node])
            .find(|it| it.shape == NodeType::Pool)
        else {
            return Ok(());
        };
        // A check adds its bonus dice to one die, or is made to reach a number.
        let reads_as_check = |target: &PlainTarget| {
            !last.is_subtracted
                && (plain_dice.pool.is_one_die()
                    || matches!(target.compare, Compare::Greater | Compare::AtLeast))
        };
        match self.target_of_term(last.node) {
            Some(target) if reads_as_check(&target) && target.written.end == self.span(sum).end => {
                let total = self.quote_before(sum, target.written);
                let point = format!("{} {}", target.compare.symbol(), self.quote(target.number));
                let term = self.quote(last.node);
                let message = format!(
                    "`{term}` counts dice, and that count is added to plain dice: write `{total} {point}` to compare the total, or `({term})` to add the count"
                );
                Err(ambiguous(self.span(last.node), message))
            }
            Some(_) | None => Ok(()),
        }
    }

    /// Refuses an `operand` of arithmetic that is a target on one die, as in `1d100<=40+10`.
    #[inline]
    pub(super) fn refuse_one_die_target(&self, operand: NodeId) -> Fallible<()> {
        if !self.outlines[operand].has_written_size || !self.facts[operand].pool.is_one_die() {
            return Ok(());
        }
        let Some(target) = self.target_of_term(operand) else {
            return Ok(());
        };
        let term = self.quote(operand);
        let die = self.quote_before(operand, target.written);
        let point = format!("{} {}", target.compare.symbol(), self.quote(target.number));
        let message = format!(
            "`{term}` is a target on one die, worth 1 or 0 before the arithmetic around it: write `{die} {point}` to compare totals, or `({term})` to reckon with that 1 or 0"
        );
        Err(ambiguous(self.span(operand), message))
    }

    /// `{4d10!}>8`, which tests each die in Roll20. A number that is no face can only be meant for the total.
    pub(super) fn refuse_face_as_group_target(
        &self,
        group: NodeId,
        modifiers: &[Modifier],
    ) -> Fallible<()> {
        let Kind::Group { members, .. } = self.syntax[group].kind else {
            return Ok(());
        };
        let [member] = self.syntax[members] else {
            return Ok(());
        };
        let [term] = self.syntax.terms_in_arithmetic(member)[..] else {
            return Ok(());
        };
        let target = modifiers.iter().find_map(|modifier| match modifier.step {
            Step::Score(score) => Some((score.success, modifier.written)),
            _ => None,
        });
        let Some((point, written)) = target else {
            return Ok(());
        };
        let Some(number) = self.literal(point.number) else {
            return Ok(());
        };

        let dice = self.facts[term];
        let is_one_die = self.outlines[term].has_written_size && dice.pool.is_one_die();
        let is_face = self
            .written_faces(dice.pool)
            .is_some_and(|faces| faces.has(number));
        if dice.shape != NodeType::Pool || is_one_die || !is_face {
            return Ok(());
        }
        // Roll20's `>` and `<` take in their number.
        let in_roll20 = match point.compare {
            Compare::Greater => Compare::AtLeast,
            Compare::Less => Compare::AtMost,
            Compare::Equal | Compare::NotEqual | Compare::AtLeast | Compare::AtMost => {
                point.compare
            }
        };
        let count = format!(
            "count({} {} {number})",
            self.quote(term),
            in_roll20.symbol()
        );
        let total = format!("({}){}{number}", self.quote(member), point.compare.symbol());
        let message = format!(
            "this target tests the total here, but each die in `roll20`: write `{count}` to count dice, or `{total}` to compare the total"
        );
        Err(ambiguous(written, message))
    }

    /// `repeat(3, 1d20+5)>=15`, which looks as `3d20>=15` does, but would compare the total.
    pub(super) fn refuse_target_on_call(&self, comparison: NodeId) -> Fallible<()> {
        let Kind::Infix {
            left,
            right,
            written,
            ..
        } = self.syntax[comparison].kind
        else {
            return Ok(());
        };
        let facts = self.facts[left];
        let is_list =
            facts.shape == NodeType::Pool && !facts.pool.is_dice && !facts.pool.is_one_die();
        let touches = self.span(left).end == written.start;
        if !is_list || !touches || self.outlines[comparison].is_counted {
            return Ok(());
        }
        let call = if let Kind::Modified { pool, .. } = self.syntax[left].kind {
            pool
        } else {
            left
        };
        if !matches!(self.syntax[call].kind, Kind::Call(..) | Kind::Use { .. }) {
            return Ok(());
        }
        let list = self.quote(left);
        let point = format!("{} {}", self.plain(written), self.quote(right));
        let message = format!(
            "this comparison touches a list: write `count({list} {point})` to count the elements that meet it, or `sum({list}) {point}` to compare the total"
        );
        Err(ambiguous(written, message))
    }
}
