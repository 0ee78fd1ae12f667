//! Checking dice and their modifiers.

use dicevm_vm::{
    Compare, Draw, ErrorKind, Faces, FailureRule, Fallible, Point, Problem, Score, Site, Span,
    Step, check_count, needs_one_kind, too_few_faces,
};

use super::Checker;
use super::facts::{NodeType, PoolInfo, TermInfo, TypeInfo};
use crate::ir::{self, Expr, ExprId};
use crate::syntax::{Manner, Modifier, NodeId, WrittenDie};
use crate::warnings::invalid;

impl Checker<'_> {
    #[inline]
    pub(super) fn dice(
        &mut self,
        id: NodeId,
        count: Option<NodeId>,
        die: WrittenDie,
        bare: Span,
        modifiers: &[Modifier],
    ) -> Fallible<TypeInfo> {
        let len = count.map_or(Some(1), |count| self.facts[count].value);
        let checked_die = self.die(die)?;
        let is_rolled = matches!(checked_die, ir::TypedDie::Rolled(..));
        // A trace shows a term once, when it is finished.
        let site = Site {
            span: bare,
            note: modifiers.is_empty().then_some(id),
        };
        let roll = self.ir.add(
            Expr::Roll {
                count: count.map(|count| self.expr(count)),
                die: checked_die,
            },
            site,
        );

        let count_span = count.map_or(bare, |count| self.syntax[count].span);
        self.ir.doom_unless(
            check_count("dice", len.unwrap_or(0), self.limits),
            count_span,
        );
        if is_rolled
            && let WrittenDie::Sides(sides, numbering) = die
            && let Some(too_few) = self.facts[sides].value
        {
            self.ir
                .doom_unless(numbering.faces(too_few), self.syntax[sides].span);
        }

        let dice = Self::pool(
            roll,
            PoolInfo {
                is_dice: true,
                term: Some(TermInfo { node: id, roll }),
                ..PoolInfo::list(len)
            },
        );
        if modifiers.is_empty() {
            Ok(dice)
        } else {
            self.apply_all(id, dice, modifiers)
        }
    }

    #[inline]
    fn die(&mut self, die: WrittenDie) -> Fallible<ir::TypedDie> {
        let listed = match die {
            WrittenDie::Sides(sides, numbering) => {
                let faces = self.facts[sides]
                    .value
                    .and_then(|sides| numbering.faces(sides).ok());
                return Ok(faces.map_or(
                    ir::TypedDie::Rolled(self.expr(sides), numbering),
                    ir::TypedDie::Fixed,
                ));
            }
            WrittenDie::Fate { blanks } => [-1, 1]
                .into_iter()
                .chain(std::iter::repeat_n(0, blanks.into()))
                .collect(),
            WrittenDie::Custom(faces) => self
                .faces_with_copies(faces)?
                .iter()
                .map(|&face| self.custom_face(face))
                .collect::<Fallible<_>>()?,
        };
        Ok(ir::TypedDie::Fixed(
            Faces::listing(listed).expect("the parser reads at least one face"),
        ))
    }

    fn custom_face(&self, face: NodeId) -> Fallible<i64> {
        let message = "each face must be a whole number that needs no roll, as in `d{1,1,2,3}`";
        self.facts[face]
            .value
            .ok_or_else(|| Problem::new(ErrorKind::Syntax, message).at(self.syntax[face].span))
    }

    pub(super) fn modified(
        &mut self,
        id: NodeId,
        pool: NodeId,
        modifiers: &[Modifier],
    ) -> Fallible<TypeInfo> {
        let needing_pool = modifiers.iter().filter(|modifier| !modifier.takes_number);
        if let Some(first) = needing_pool.min_by_key(|modifier| modifier.written.start) {
            self.refuse_number(pool, first.written)?;
        }
        self.apply_all(id, self.facts[pool], modifiers)
    }

    /// Refuses a number before the `modifier`.
    pub(super) fn refuse_number(&self, operand: NodeId, modifier: Span) -> Fallible<()> {
        if self.facts[operand].shape == NodeType::Pool {
            return Ok(());
        }
        let written = self.text.quote(modifier);
        let mut message = format!(
            "`{written}` is a modifier for dice, but `{}` is a number",
            self.quote(operand)
        );
        if self.dialect.gives_advice
            && let Some(exponent) = written.strip_prefix('^')
        {
            message += &format!("; a power is written `**{exponent}`");
        }
        Err(invalid(modifier, message))
    }

    /// Applies all the modifiers of the node `id` to its `base`.
    fn apply_all(
        &mut self,
        id: NodeId,
        base: TypeInfo,
        modifiers: &[Modifier],
    ) -> Fallible<TypeInfo> {
        let span = self.syntax[id].span;
        let mut pool = base;
        let mut is_scored = false;
        for modifier in modifiers {
            if let Some(doubt) = modifier.doubt {
                self.judge_modifier(doubt, modifier, base.pool, span)?;
            }
        }
        let mut runs = modifiers
            .chunk_by(|_, next| next.manner == Manner::WithPrevious)
            .peekable();
        while let Some(run) = runs.next() {
            let modifier = self.as_one(run, base.pool)?;
            let site = Site {
                span,
                note: runs.peek().is_none().then_some(id),
            };
            pool = self.apply(pool, &modifier, self.ir.is_term(pool.expr), site)?;
            is_scored |= matches!(modifier.step, Step::Score(_) | Step::Value(_));
        }
        Ok(if is_scored {
            TypeInfo {
                shape: NodeType::Scored,
                expr: self.ir.total(pool.expr, span),
                ..pool
            }
        } else {
            pool
        })
    }

    /// Applies one modifier. If its numbers are known and it `may_extend_term`, it becomes part of that.
    pub(super) fn apply(
        &mut self,
        before: TypeInfo,
        modifier: &Modifier,
        may_extend_term: bool,
        site: Site,
    ) -> Fallible<TypeInfo> {
        let written = modifier.written;
        let mut step = modifier.step.map(|number| self.expr(number));
        if step.properties().needs_faces && !before.pool.is_dice {
            return Err(needs_one_kind().at(written));
        }
        if let Step::Score(
            score @ Score {
                must_be_possible: true,
                ..
            },
        ) = step
            && !(before.shape == NodeType::Pool && before.pool.is_dice)
        {
            step = self.score_of_list(score, written).into();
        }
        let known = self.ir.known(step);
        let extends_term = may_extend_term && known.is_some();
        let expr = self.ir.add(
            Expr::Modify {
                pool: before.expr,
                step,
                written,
                extends_term,
            },
            site,
        );
        if let Some(known) = known {
            self.ir
                .doom_unless(self.check_step(before, &known), written);
        }
        Ok(Self::pool(expr, before.pool.after(&step, known)))
    }

    /// A list has no faces: any target is possible, and what fails is 1 or less.
    fn score_of_list(&mut self, score: Score<ExprId>, written: Span) -> Score<ExprId> {
        let failure = match score.failure {
            FailureRule::LowestFace => FailureRule::When(Point {
                compare: Compare::AtMost,
                number: self.ir.constant(1, written),
            }),
            FailureRule::Never | FailureRule::When(_) => score.failure,
        };
        Score {
            failure,
            must_be_possible: false,
            ..score
        }
    }

    /// Fails if the step is sure to, on this pool.
    #[inline]
    fn check_step(&self, before: TypeInfo, step: &Step) -> Fallible<()> {
        let Some(faces) = before.pool.faces(self.ir) else {
            return if step.properties().needs_faces {
                Ok(())
            } else {
                step.check(None)
            };
        };
        step.check(Some(faces))?;
        if let Step::Draw(Draw::Unique(unique)) = step {
            let all_must_differ = !unique.once && faces.passing(unique.trigger()) == faces.size();
            let shows_only_faces = matches!(self.ir[before.expr].expr, Expr::Roll { .. });
            if all_must_differ && shows_only_faces && before.pool.fewest > faces.distinct() {
                return Err(too_few_faces(faces));
            }
        }
        Ok(())
    }

    /// The pool of a node, with the dice of one that has a target.
    pub(super) fn dice_of(&self, id: NodeId) -> TypeInfo {
        let facts = self.facts[id];
        if let (NodeType::Scored, &Expr::Total(dice)) = (facts.shape, &self.ir[facts.expr].expr) {
            return Self::pool(dice, facts.pool);
        }
        facts
    }
}
