//! Copying a tree with some of its nodes changed. A change may add nodes, so all are numbered anew.

use dicevm_vm::Fallible;

use super::{
    BoundTo, Items, Kind, Modifier, ModifierDoubt, Modifiers, NodeId, Pattern, Syntax, WrittenDie,
    WrittenField,
};

impl Syntax {
    /// Copies the tree. For each node, `change` is given the copy so far, the node's old place and its
    /// kind in the copy. It returns the kind that the node is to have, after adding any operands for that.
    pub(crate) fn rewritten(
        mut self: Box<Self>,
        mut change: impl FnMut(&mut Self, NodeId, Kind) -> Fallible<Kind>,
    ) -> Fallible<Box<Self>> {
        let nodes = std::mem::take(&mut self.nodes);
        let mut places: Vec<NodeId> = Vec::with_capacity(nodes.len());
        for (id, node) in (0..).zip(nodes) {
            let kind = Renumbering {
                tree: &mut self,
                places: &places,
            }
            .kind(node.kind);
            let kind = change(&mut self, id, kind)?;
            places.push(self.add(kind, node.span));
        }
        self.labels
            .iter_mut()
            .for_each(|(node, _)| *node = places[*node as usize]);
        Ok(self)
    }
}

/// Gives one node the new places of its operands. Its lists are appended afresh, and the old ones are left unused.
struct Renumbering<'a> {
    tree: &'a mut Syntax,
    places: &'a [NodeId],
}

impl Renumbering<'_> {
    fn kind(&mut self, kind: Kind) -> Kind {
        let places = self.places;
        let new = |old: NodeId| places[old as usize];
        match kind {
            Kind::Number(_) | Kind::Decimal { .. } | Kind::Parameter(_) | Kind::Word(_) => kind,
            Kind::Name { value } => Kind::Name { value: new(value) },
            Kind::Dice {
                count,
                die,
                bare,
                modifiers,
            } => {
                let die = match die {
                    WrittenDie::Sides(sides, numbering) => WrittenDie::Sides(new(sides), numbering),
                    WrittenDie::Fate { .. } => die,
                    WrittenDie::Custom(faces) => WrittenDie::Custom(self.items(faces)),
                };
                Kind::Dice {
                    count: count.map(new),
                    die,
                    bare,
                    modifiers: self.modifiers(modifiers),
                }
            }
            Kind::Modified { pool, modifiers } => Kind::Modified {
                pool: new(pool),
                modifiers: self.modifiers(modifiers),
            },
            Kind::Total {
                inner,
                written,
                takes_number,
            } => Kind::Total {
                inner: new(inner),
                written,
                takes_number,
            },
            Kind::Parentheses(inner) => Kind::Parentheses(new(inner)),
            Kind::Prefix(operator, operand) => Kind::Prefix(operator, new(operand)),
            Kind::Infix {
                operator,
                left,
                right,
                written,
                doubt,
            } => Kind::Infix {
                operator,
                left: new(left),
                right: new(right),
                written,
                doubt,
            },
            Kind::List(items) => Kind::List(self.items(items)),
            Kind::Group { members, ranking } => Kind::Group {
                members: self.items(members),
                ranking: self.modifiers(ranking),
            },
            Kind::Call(function, arguments) => Kind::Call(function, self.items(arguments)),
            Kind::If {
                condition,
                then,
                otherwise,
            } => Kind::If {
                condition: new(condition),
                then: new(then),
                otherwise: new(otherwise),
            },
            Kind::Let { name, value, body } => Kind::Let {
                name,
                value: new(value),
                body: new(body),
            },
            Kind::Hoisted { groups, body } => Kind::Hoisted {
                groups: self.items(groups),
                body: new(body),
            },
            Kind::Record(fields) => {
                let fields: Vec<_> = self.tree[fields]
                    .iter()
                    .map(|&field| WrittenField {
                        value: new(field.value),
                        ..field
                    })
                    .collect();
                Kind::Record(self.tree.add_fields(fields))
            }
            Kind::Field {
                record,
                name,
                written,
            } => Kind::Field {
                record: new(record),
                name,
                written,
            },
            Kind::Bound(BoundTo::Element(pool)) => Kind::Bound(BoundTo::Element(new(pool))),
            Kind::Bound(BoundTo::Field(start)) => Kind::Bound(BoundTo::Field(new(start))),
            Kind::Bound(BoundTo::Rounds) => kind,
            Kind::Given {
                value,
                test,
                written,
            } => Kind::Given {
                value: new(value),
                test: new(test),
                written,
            },
            Kind::Copies { count, value } => Kind::Copies {
                count: new(count),
                value: new(value),
            },
            Kind::For {
                element,
                pool,
                test,
                value,
            } => Kind::For {
                element: new(element),
                pool: new(pool),
                test: test.map(new),
                value: new(value),
            },
            Kind::Loop {
                state,
                names,
                test,
                next,
                result,
                is_forever,
            } => Kind::Loop {
                state: new(state),
                names: self.items(names),
                test: new(test),
                next: new(next),
                result: result.map(new),
                is_forever,
            },
            Kind::Match { subject, arms } => {
                let pattern = |&pattern: &Pattern| match pattern {
                    Pattern::Equal(number) => Pattern::Equal(new(number)),
                    Pattern::Between(low, high) => Pattern::Between(low.map(new), high.map(new)),
                    Pattern::Else => Pattern::Else,
                };
                let mut arms = self.tree[arms].to_vec();
                for arm in &mut arms {
                    let patterns = self.tree[arm.patterns].iter().map(pattern).collect();
                    arm.patterns = self.tree.add_patterns(patterns);
                    arm.value = new(arm.value);
                }
                Kind::Match {
                    subject: new(subject),
                    arms: self.tree.add_arms(arms),
                }
            }
            Kind::Use {
                of,
                arguments,
                body,
            } => Kind::Use {
                of,
                arguments: self.items(arguments),
                body: new(body),
            },
        }
    }

    fn items(&mut self, items: Items) -> Items {
        let items: Vec<_> = self.tree[items]
            .iter()
            .map(|&old| self.places[old as usize])
            .collect();
        self.tree.add_items(&items)
    }

    fn modifiers(&mut self, modifiers: Modifiers) -> Modifiers {
        let new = |old: NodeId| self.places[old as usize];
        let doubt = |doubt| match doubt {
            ModifierDoubt::BareNumber { name, number, end } => ModifierDoubt::BareNumber {
                name,
                number: new(number),
                end,
            },
            ModifierDoubt::DropAfterPoint { name, amount } => ModifierDoubt::DropAfterPoint {
                name,
                amount: new(amount),
            },
        };
        let modifier = |&old: &Modifier| Modifier {
            step: old.step.map(new),
            doubt: old.doubt.map(doubt),
            ..old
        };
        let modifiers: Vec<_> = self.tree[modifiers].iter().map(modifier).collect();
        self.tree.add_modifiers(modifiers)
    }
}
