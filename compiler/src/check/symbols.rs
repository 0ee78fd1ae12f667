//! Dice whose faces are words or records. Each is a plain die that shows the place of a face, and
//! a tree of `if`s that finds what stands there.

use dicevm_vm::{Binary, Compare, Fallible, Numbering, RoundCost, Span, check_count};

use super::Checker;
use super::facts::{NodeType, PoolInfo, RecordLayout, TypeInfo};
use crate::ir::{self, Expr, ExprId, ForExpr, unnoted};
use crate::syntax::{Kind, Modifier, NodeId, WrittenDie};
use crate::warnings::invalid;

const FACES: &str =
    "faces must need no roll, and be all numbers, all words, or all records of numbers";

impl Checker<'_> {
    pub(super) fn symbol_dice(
        &mut self,
        id: NodeId,
        count: Option<NodeId>,
        faces: &[NodeId],
        modifiers: &[Modifier],
    ) -> Fallible<TypeInfo> {
        if let Some(modifier) = modifiers.first() {
            return Err(invalid(
                modifier.written,
                "dice whose faces are words or records take no modifiers",
            ));
        }
        let has_words = self.facts[faces[0]].shape == NodeType::Word;
        let fits = |facts: TypeInfo| {
            if has_words {
                facts.shape == NodeType::Word && facts.value.is_some()
            } else {
                facts.is_constant_record
            }
        };
        if let Some(&odd) = faces.iter().find(|&&face| !fits(self.facts[face])) {
            return Err(invalid(self.syntax[odd].span, FACES));
        }
        if !has_words {
            let record = self.record_of_branches(faces)?;
            let totals = self.totals(record)?;
            return Ok(self.record_facts(totals, false));
        }
        let site = self.site(id);
        let places = self.places(id, count, faces.len())?;
        let known = count.map_or(Some(1), |count| self.facts[count].value);
        if known != Some(1) {
            let element = self.new_holder(NodeType::Number, site.span);
            let value = self.look_up(element, 1, faces, site.span, &mut |checker, face| {
                Ok(checker.expr(face))
            })?;
            let cost = RoundCost {
                dice: 0,
                steps: u64::from(faces.len().ilog2()) + 1,
            };
            let each = ForExpr {
                pool: places,
                element,
                test: None,
                value,
                sums: 0,
                cost,
            };
            let words = self.ir.add(Expr::For(Box::new(each)), site);
            return Ok(self.of_shape(NodeType::Words, words, PoolInfo::list(known)));
        }
        let word = self.look_up(places, 1, faces, site.span, &mut |checker, face| {
            Ok(checker.expr(face))
        })?;
        // Adding 0 gives the word an instruction, for a trace to note.
        let zero = self.ir.constant(0, site.span);
        let word = self.ir.add(Expr::Binary(Binary::Add, word, zero), site);
        let word = self.ir.binding(places, word, site.span);
        Ok(self.of_shape(NodeType::Word, word, PoolInfo::default()))
    }

    /// The sum of the dice that are the node `id`, whose faces are records.
    pub(super) fn record_dice(&mut self, id: NodeId, layout: RecordLayout) -> Fallible<ForExpr> {
        let syntax = self.syntax;
        let span = self.syntax[id].span;
        let Kind::Dice {
            count,
            die: WrittenDie::Custom(faces),
            ..
        } = syntax[id].kind
        else {
            unreachable!("it has such faces")
        };
        let faces = self.faces_with_copies(faces)?;
        let pool = self.places(id, count, faces.len())?;
        let element = self.new_holder(NodeType::Number, span);
        let value = self.look_up(element, 1, &faces, span, &mut |checker, face| {
            let record = checker.record_of(face).expect("the faces were checked");
            checker.make_record(layout.with_zeros(), unnoted(span), |checker, name| {
                let value = checker
                    .facts
                    .fields(record)
                    .iter()
                    .find(|field| field.name == name)?
                    .value?;
                Some(checker.ir.constant(value, span))
            })
        })?;
        Ok(ForExpr {
            pool,
            element,
            test: None,
            value,
            sums: 0,
            cost: RoundCost {
                dice: 0,
                steps: faces.len() as u64,
            },
        })
    }

    /// The plain dice of the node `id`, which show the places of so many `faces`.
    fn places(&mut self, id: NodeId, count: Option<NodeId>, faces: usize) -> Fallible<ExprId> {
        let die = ir::TypedDie::Fixed(Numbering::FromOne.faces(faces as i64)?);
        let roll = self.ir.add(
            Expr::Roll {
                count: count.map(|count| self.expr(count)),
                die,
            },
            self.site(id),
        );
        if let Some(count) = count {
            let known = self.facts[count].value.unwrap_or(0);
            self.ir.doom_unless(
                check_count("dice", known, self.limits),
                self.syntax[count].span,
            );
        }
        Ok(roll)
    }

    /// The value of the face whose place is bound to `place`, among `faces` whose places start at `first`.
    fn look_up(
        &mut self,
        place: ExprId,
        first: usize,
        faces: &[NodeId],
        span: Span,
        value_of: &mut dyn FnMut(&mut Self, NodeId) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        if let [only] = *faces {
            return value_of(self, only);
        }
        let (lower, upper) = faces.split_at(faces.len() / 2);
        let middle = first + lower.len();
        let load = self.ir.load(place, span);
        let condition = self.ir.binary_with(
            Binary::Compare(Compare::Less),
            load,
            middle as i64,
            unnoted(span),
        );
        let then = self.look_up(place, first, lower, span, value_of)?;
        let otherwise = self.look_up(place, middle, upper, span, value_of)?;
        Ok(self.ir.add(
            Expr::If {
                condition,
                then,
                otherwise,
            },
            unnoted(span),
        ))
    }
}
