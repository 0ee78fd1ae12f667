//! Refusing text of the standard dialect that is valid, but would give a number that nobody meant.
//!
//! This is a pass of its own over a tree that has been checked, and it changes nothing. Three rules hold throughout:
//!
//! - A refusal spells out each likely meaning, and each of those spellings is accepted.
//! - A refusal depends on what the text says, and never on the value of a parameter. So a sweep or a template that
//!   passes through `4d6>=(@t)` with `t` = 7 still rolls.
//! - A warning stands only beside a result that is right, as that of `3d6kh4` is.

#![expect(
    clippy::wildcard_enum_match_arm,
    reason = "to a check, every form that it does not look for is alike"
)]

mod arms;
mod counting;
mod keeps;
mod lists;
mod loops;
mod other_tools;
mod outline;
mod quotients;
mod targets;
mod words;

use dicevm_vm::{Binary, Faces, Fallible, Span, Step};

use self::outline::Outlines;
use super::facts::{PoolInfo, TypeTable};
use crate::ir::Ir;
use crate::plain_form;
use crate::sources::Sources;
use crate::syntax::{Function, Infix, Kind, Modifier, NodeId, Syntax, WrittenDie};
use crate::warnings::Warnings;

/// Refuses the first part of a checked tree that is likely to be misread.
pub(super) fn refuse(
    syntax: &Syntax,
    facts: &TypeTable,
    ir: &Ir,
    text: Sources,
    warnings: &mut Warnings,
) -> Fallible<()> {
    let mut review = Review {
        syntax,
        facts,
        ir,
        text,
        outlines: Outlines::of(syntax, facts),
        warnings,
    };
    for id in 0..=syntax.root() {
        review.node(id)?;
    }
    review.refuse_indexes()?;
    review.refuse_words_never_given()?;
    review.refuse_fields_reset_by_a_name()
}

struct Review<'a> {
    syntax: &'a Syntax,
    facts: &'a TypeTable,
    ir: &'a Ir,
    text: Sources<'a>,
    outlines: Outlines,
    warnings: &'a mut Warnings,
}

/// The pool that a modifier is applied to.
#[derive(Clone, Copy)]
struct ModifiedPool {
    facts: PoolInfo,
    /// Whether literals alone decide how many elements it has.
    has_written_size: bool,
}

impl Review<'_> {
    #[inline]
    fn node(&mut self, id: NodeId) -> Fallible<()> {
        let syntax = self.syntax;
        match syntax[id].kind {
            Kind::Dice {
                count,
                die,
                modifiers,
                ..
            } => self.dice(id, count, die, &syntax[modifiers]),
            Kind::Modified { pool, modifiers } => {
                self.refuse_die_after_call(pool, &syntax[modifiers])?;
                self.refuse_face_as_group_target(pool, &syntax[modifiers])?;
                let has_written_size = self.outlines[pool].has_written_size;
                self.modifiers(
                    id,
                    ModifiedPool {
                        facts: self.facts[pool].pool,
                        has_written_size,
                    },
                    &syntax[modifiers],
                )
            }
            Kind::Group { members, ranking } if !syntax[ranking].is_empty() => self.modifiers(
                id,
                self.dice_of_member(syntax[members][0]),
                &syntax[ranking],
            ),
            Kind::Group { members: items, .. } | Kind::List(items) => {
                self.refuse_dashed_items(&syntax[items])
            }
            Kind::Infix {
                operator,
                left,
                right,
                ..
            } => self.infix(id, operator, left, right),
            Kind::Call(function, arguments) => self.call(function, &syntax[arguments]),
            Kind::Copies { count, .. } => self.refuse_list_as_number(count, "the number of copies"),
            Kind::For { pool, .. } => self.refuse_sum_of_pools(pool),
            Kind::Match { subject, arms } => {
                self.refuse_summed_sizes(subject)?;
                self.refuse_misread_arms(&syntax[arms])
            }
            Kind::Number(_)
            | Kind::Decimal { .. }
            | Kind::Parameter(_)
            | Kind::Name { .. }
            | Kind::Total { .. }
            | Kind::Parentheses(_)
            | Kind::Prefix(..)
            | Kind::If { .. }
            | Kind::Let { .. }
            | Kind::Hoisted { .. }
            | Kind::Word(_)
            | Kind::Record(_)
            | Kind::Field { .. }
            | Kind::Bound { .. }
            | Kind::Given { .. }
            | Kind::Loop { .. }
            | Kind::Use { .. } => Ok(()),
        }
    }

    #[inline]
    fn dice(
        &mut self,
        id: NodeId,
        count: Option<NodeId>,
        die: WrittenDie,
        modifiers: &[Modifier],
    ) -> Fallible<()> {
        if let Some(count) = count {
            self.refuse_list_as_number(count, "the number of dice")?;
        }
        match die {
            WrittenDie::Sides(sides, _) => {
                self.refuse_list_as_number(sides, "the number of sides")?
            }
            WrittenDie::Custom(faces) => self.refuse_dashed_faces(&self.syntax[faces])?,
            WrittenDie::Fate { .. } => {}
        }
        if modifiers.is_empty() {
            return Ok(());
        }
        let size = count.map_or(Some(1), |count| self.facts[count].value);
        let base_dice = ModifiedPool {
            facts: PoolInfo {
                is_dice: true,
                term: self.facts[id].pool.term,
                ..PoolInfo::list(size)
            },
            has_written_size: count.is_none_or(|count| self.is_literal(count)),
        };
        self.modifiers(id, base_dice, modifiers)?;
        self.judge_foregone_target(id, base_dice, die, modifiers)
    }

    /// Goes through the `modifiers` of the node `id` in the order in which they run.
    fn modifiers(
        &mut self,
        id: NodeId,
        mut pool: ModifiedPool,
        modifiers: &[Modifier],
    ) -> Fallible<()> {
        for modifier in modifiers {
            for number in modifier.step.numbers() {
                self.refuse_list_as_number(number, "the number of a modifier")?;
            }
            self.judge_other_tools_meaning(id, pool.facts, modifier, modifiers)?;
            if let Step::Select(selection) = modifier.step {
                self.judge_selection(id, pool, selection, modifier.written)?;
                pool.has_written_size &= self.has_only_literals(modifier);
            }
            pool.facts = pool.facts.after(&modifier.step, self.known_step(modifier));
        }
        Ok(())
    }

    /// The dice that a group of one `member` ranks together.
    fn dice_of_member(&self, member: NodeId) -> ModifiedPool {
        let mut pool = ModifiedPool {
            facts: PoolInfo::list(Some(0)),
            has_written_size: true,
        };
        for summand in self.syntax.summands(member) {
            if matches!(self.syntax[summand.node].kind, Kind::Dice { .. }) {
                pool.facts = pool.facts.joined(self.facts[summand.node].pool);
                pool.has_written_size &= self.outlines[summand.node].has_written_size;
            }
        }
        pool
    }

    #[inline]
    fn infix(&mut self, id: NodeId, operator: Infix, left: NodeId, right: NodeId) -> Fallible<()> {
        match operator {
            Infix::Apply(Binary::Compare(compare)) => {
                self.refuse_capped_explosion(id)?;
                self.refuse_list_in_comparison(id, left, compare, right)?;
                self.refuse_target_on_call(id)
            }
            Infix::Apply(Binary::Add | Binary::Subtract) => self.refuse_target_in_sum(id),
            Infix::Apply(binary) => {
                self.refuse_one_die_target(left)?;
                self.refuse_one_die_target(right)?;
                if binary == Binary::Multiply {
                    self.refuse_x_before_face(id)?;
                    self.refuse_rounded_factor(id, left, right)?;
                    self.refuse_rounded_factor(id, right, left)?;
                }
                Ok(())
            }
            Infix::And | Infix::Or => {
                self.refuse_value_as_condition(id, left)?;
                self.refuse_value_as_condition(id, right)
            }
            Infix::Join => self.refuse_alternatives_after_comparison(id, left, right),
            Infix::Range => {
                self.refuse_list_as_number(left, "the end of a range")?;
                self.refuse_list_as_number(right, "the end of a range")
            }
            Infix::FloorDivide | Infix::AddToEach | Infix::SubtractFromEach => Ok(()),
        }
    }

    fn call(&mut self, function: Function, arguments: &[NodeId]) -> Fallible<()> {
        let first = arguments[0];
        match function {
            Function::Count => {
                self.refuse_counted_total(first)?;
                self.refuse_comparison_taken_by_modifier(first)?;
                self.refuse_sum_as_pool(first)
            }
            Function::Nth => {
                self.refuse_sum_as_pool(first)?;
                self.refuse_misread_rank(first, arguments[1])
            }
            Function::Choose(_) if arguments.len() == 1 => {
                self.refuse_number_as_deck(first, "option")?;
                self.refuse_sum_as_pool(first)
            }
            Function::Choose(_) => {
                self.refuse_list_as_number(first, "the number of elements")?;
                self.refuse_sum_as_pool(arguments[1])
            }
            Function::Deal => {
                self.refuse_list_as_number(first, "the number of cards")?;
                self.refuse_number_as_deck(arguments[1], "card")?;
                self.refuse_sum_as_pool(arguments[1])
            }
            Function::Min | Function::Max if arguments.len() > 1 => arguments
                .iter()
                .try_for_each(|&argument| self.refuse_summed_sizes(argument)),
            Function::Min
            | Function::Max
            | Function::Commonest
            | Function::Distinct
            | Function::Sets
            | Function::Runs
            | Function::Without => self.refuse_sum_as_pool(first),
            Function::Each => self.refuse_sum_of_pools(first),
            Function::Repeat => self.refuse_list_as_number(first, "the number of rounds"),
            Function::Ceil | Function::Round => self.refuse_rounding_too_late(function, first),
            Function::Abs
            | Function::Sum
            | Function::Floor
            | Function::Trunc
            | Function::Sign
            | Function::Pow
            | Function::Matches(_) => Ok(()),
        }
    }

    fn span(&self, id: NodeId) -> Span {
        self.syntax[id].span
    }

    /// The text of a node, for a message.
    fn quote(&self, id: NodeId) -> String {
        self.text.quote(self.span(id))
    }

    /// The text at `span`, in lower case and with plain signs.
    fn plain(&self, span: Span) -> String {
        plain_form(&self.text.quote(span))
    }

    #[inline]
    fn is_literal(&self, id: NodeId) -> bool {
        self.syntax.is_literal(id)
    }

    /// The value of a literal, which may have a sign.
    #[inline]
    fn literal(&self, id: NodeId) -> Option<i64> {
        if self.is_literal(id) {
            self.facts[id].value
        } else {
            None
        }
    }

    fn has_only_literals(&self, modifier: &Modifier) -> bool {
        modifier
            .step
            .numbers()
            .all(|number| self.is_literal(number))
    }

    /// A modifier's step with its numbers, if none of them is rolled.
    #[inline]
    fn known_step(&self, modifier: &Modifier) -> Option<Step> {
        modifier.step.try_map(|number| self.facts[number].value)
    }

    /// The faces of the term that a pool is, if the text alone gives them.
    fn written_faces(&self, pool: PoolInfo) -> Option<&Faces> {
        let Kind::Dice { die, .. } = self.syntax[pool.term?.node].kind else {
            return None;
        };
        if self.is_written_die(die) {
            pool.faces(self.ir)
        } else {
            None
        }
    }

    fn is_written_die(&self, die: WrittenDie) -> bool {
        match die {
            WrittenDie::Sides(sides, _) => self.is_literal(sides),
            WrittenDie::Fate { .. } => true,
            WrittenDie::Custom(faces) => {
                self.syntax[faces].iter().all(|&face| self.is_literal(face))
            }
        }
    }
}
