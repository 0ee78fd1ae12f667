//! `N of X`, and the lists and faces that hold such parts.

use dicevm_vm::{Fallible, Site, Span, check_count, count_of};

use super::Checker;
use super::facts::{NodeType, PoolInfo, TypeInfo};
use crate::ir::{Expr, ExprId, unnoted};
use crate::syntax::{Items, Kind, NodeId};
use crate::warnings::invalid;

impl Checker<'_> {
    /// The node `id`, which is `count of value`.
    pub(super) fn copies(
        &mut self,
        id: NodeId,
        count: NodeId,
        value: NodeId,
    ) -> Fallible<TypeInfo> {
        let site = self.site(id);
        let copied = self.facts[value];
        if let NodeType::Record(record) = copied.shape {
            return Ok(self.record_facts(record, false));
        }
        if !copied.shape.has_words() {
            self.need_numeric(value)?;
        }
        // Dice stand for their total, as they do in a list. Nobody wants copies of the total of `1..13`.
        let is_list = copied.shape == NodeType::Words
            || copied.shape == NodeType::Pool && !copied.pool.is_dice;
        let copies = if is_list {
            self.copies_of_list(count, value, site.span)?
        } else {
            self.copies_of_number(count, value, site.span)
        };
        let copies = self.ir.binding(copied.expr, copies, site.span);
        let copies = self.ir.binding(self.expr(count), copies, site.span);

        let each = if is_list {
            copied.pool.is_fixed.then_some(copied.pool.fewest)
        } else {
            Some(1)
        };
        let len = self.facts[count]
            .value
            .zip(each)
            .and_then(|(count, each)| count.checked_mul(each.try_into().ok()?));
        let list = self.joined_parts(&[copies], site);
        Ok(self.with_elements_of(
            value,
            Self::pool(
                list,
                PoolInfo {
                    is_flat: true,
                    ..PoolInfo::list(len)
                },
            ),
        ))
    }

    fn copies_of_number(&mut self, count: NodeId, value: NodeId, span: Span) -> ExprId {
        let rounds = self.ir.load(self.expr(count), span);
        let body = self.ir.load(self.expr(value), span);
        let copies = self.ir.add(
            Expr::Repeat {
                rounds,
                body,
                written: span,
                cost: 1,
            },
            unnoted(span),
        );
        let known = self.facts[count].value.unwrap_or(0);
        self.ir.doom_unless(
            check_count("copies", known, self.limits),
            self.syntax[count].span,
        );
        copies
    }

    fn copies_of_list(&mut self, count: NodeId, list: NodeId, span: Span) -> Fallible<ExprId> {
        let copies = self.written_count(count, "the number of copies of a list")?;
        let parts: Vec<_> = (0..copies)
            .map(|_| self.ir.load(self.expr(list), span))
            .collect();
        Ok(self.joined_parts(&parts, unnoted(span)))
    }

    /// The value of a `count` that makes so many copies as the program is compiled.
    fn written_count(&mut self, count: NodeId, what: &str) -> Fallible<usize> {
        let span = self.syntax[count].span;
        let known = self.facts[count]
            .value
            .ok_or_else(|| invalid(span, format!("{what} must need no roll")))?;
        let copies = count_of("copies", known).map_err(|problem| problem.at(span))?;
        // Anything past the limit is refused, so it need not be counted in full.
        let copies = copies.min(u32::MAX as u64 / 2) as usize;
        self.pay_for_fields(copies, span)?;
        Ok(copies)
    }

    /// All the elements of some `parts`. The last join is what a trace notes at `site`, so there is always one.
    fn joined_parts(&mut self, parts: &[ExprId], site: Site) -> ExprId {
        let mut parts = parts.to_vec();
        while parts.len() < 2 {
            parts.push(self.ir.list([], unnoted(site.span)));
        }
        let last = parts.pop().expect("there are two parts");
        let join = |left, right| self.ir.add(Expr::Join(left, right), unnoted(site.span));
        let others = parts.into_iter().reduce(join).expect("there are two parts");
        self.ir.add(Expr::Join(others, last), site)
    }

    /// `a, b, c`. Each item gives its total, but for copies and pools of words, which give their elements.
    pub(super) fn list(&mut self, items: &[NodeId], site: Site) -> TypeInfo {
        let is_flat = |facts: TypeInfo| {
            facts.pool.is_flat && facts.shape == NodeType::Pool || facts.shape == NodeType::Words
        };
        let list = if items.iter().any(|&item| is_flat(self.facts[item])) {
            let mut info = PoolInfo {
                is_flat: true,
                ..PoolInfo::list(Some(0))
            };
            let mut parts = Vec::new();
            for &item in items {
                let facts = self.facts[item];
                info = info.joined(if is_flat(facts) {
                    facts.pool
                } else {
                    PoolInfo::list(Some(1))
                });
                parts.push(if is_flat(facts) {
                    facts.expr
                } else {
                    self.total_as_written(item)
                });
            }
            Self::pool(self.joined_parts(&parts, site), info)
        } else {
            let list = self
                .ir
                .list(items.iter().map(|&item| self.facts[item].expr), site);
            Self::pool(list, PoolInfo::list(Some(items.len() as i64)))
        };
        items
            .first()
            .map_or(list, |&first| self.with_elements_of(first, list))
    }

    /// The faces of a die, with each `N of X` written out.
    pub(super) fn faces_with_copies(&mut self, written: Items) -> Fallible<Vec<NodeId>> {
        let syntax = self.syntax;
        let mut faces = Vec::new();
        for &face in &syntax[written] {
            if let Kind::Copies { count, value } = syntax[syntax.unwrapped(face)].kind {
                faces.extend(std::iter::repeat_n(
                    value,
                    self.written_count(count, "the number of faces")?,
                ));
            } else {
                faces.push(face);
            }
        }
        if faces.is_empty() {
            return Err(invalid(
                syntax[syntax[written][0]].span,
                "a die needs at least one face",
            ));
        }
        Ok(faces)
    }
}
