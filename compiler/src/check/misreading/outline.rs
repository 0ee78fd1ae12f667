//! What the text of each node says, apart from the values of parameters.
//!
//! A name may be used many times, and may stand for another name. So whatever is followed through names is worked out
//! here, once for each node, and no check walks a chain of them.

use std::ops::Index;

use dicevm_vm::{Binary, Step};
use smallvec::SmallVec;

use crate::check::facts::{Fractional, NodeType, TypeTable};
use crate::syntax::{Function, Infix, Kind, Modifiers, NodeId, Prefix, Syntax};

/// What the text of one node says.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// The node that it stands for, past parentheses, names, and the uses of definitions and parameters.
    pub origin: NodeId,
    /// Whether it is made of literals and operators alone, as `10/2` is.
    pub is_literal_arithmetic: bool,
    /// Whether it is a pool whose size literals alone decide, as those of `4d6kh3` do.
    pub has_written_size: bool,
    /// Whether it is a list, a range or a join whose elements need no roll.
    pub is_constant_list: bool,
    /// How many pools it adds, subtracts, multiplies or divides: 2 for `2d6 + 1d8 + 3`.
    pub pools_in_arithmetic: u8,
    /// A step that has rounded down on the way to its value, such as the division in `let h = x/2 in h + 1`.
    pub rounding: Option<NodeId>,
    /// Whether it is the comparison that a `count` applies to each element.
    pub is_counted: bool,
    /// Whether it is the left part of a longer sum.
    pub is_start_of_sum: bool,
}

/// The outline of every node, indexed by the node.
pub(super) struct Outlines {
    nodes: SmallVec<[Outline; 12]>,
    has_target: bool,
}

impl Index<NodeId> for Outlines {
    type Output = Outline;

    #[inline]
    fn index(&self, id: NodeId) -> &Outline {
        &self.nodes[id as usize]
    }
}

impl Outlines {
    #[inline]
    pub fn of(syntax: &Syntax, facts: &TypeTable) -> Self {
        let mut outlines = Self {
            nodes: SmallVec::with_capacity(syntax.size()),
            has_target: false,
        };
        for id in 0..=syntax.root() {
            let outline = outlines.outline(syntax, facts, id);
            outlines.nodes.push(outline);
            outlines.has_target |= facts[id].shape == NodeType::Scored;
        }
        outlines
    }

    /// Whether any node is a pool with a target.
    #[inline]
    pub fn has_target(&self) -> bool {
        self.has_target
    }

    /// The outline of the node `id`, whose operands have theirs. It also tells an operand how it is used.
    #[inline]
    fn outline(&mut self, syntax: &Syntax, facts: &TypeTable, id: NodeId) -> Outline {
        let mut outline = Outline {
            origin: id,
            is_literal_arithmetic: false,
            has_written_size: false,
            is_constant_list: false,
            pools_in_arithmetic: u8::from(facts[id].shape == NodeType::Pool),
            rounding: None,
            is_counted: false,
            is_start_of_sum: false,
        };
        match syntax[id].kind {
            Kind::Number(_) | Kind::Decimal { .. } => outline.is_literal_arithmetic = true,
            Kind::Parentheses(inner) | Kind::Prefix(Prefix::Plus, inner) => {
                return self.passed_on(inner);
            }
            Kind::Name { value: inner }
            | Kind::Use { body: inner, .. }
            | Kind::Given { value: inner, .. }
            | Kind::Let { body: inner, .. } => {
                // A name takes any value, as a parameter does.
                return Outline {
                    is_literal_arithmetic: false,
                    has_written_size: false,
                    ..self.passed_on(inner)
                };
            }
            Kind::Prefix(Prefix::Minus | Prefix::PlusMinus, inner) => {
                return Outline {
                    origin: id,
                    ..self.passed_on(inner)
                };
            }
            Kind::Dice {
                count, modifiers, ..
            } => {
                outline.has_written_size = count.is_none_or(|count| syntax.is_literal(count))
                    && keeps_by_literals(syntax, modifiers);
            }
            Kind::Modified { pool, modifiers } => {
                outline.has_written_size =
                    self[pool].has_written_size && keeps_by_literals(syntax, modifiers);
            }
            Kind::List(items) | Kind::Group { members: items, .. } => {
                outline.has_written_size = true;
                outline.is_constant_list = syntax[items]
                    .iter()
                    .all(|&item| facts[item].value.is_some());
            }
            Kind::Infix {
                operator,
                left,
                right,
                ..
            } => self.infix(&mut outline, syntax, facts, operator, [left, right]),
            Kind::Call(Function::Count, arguments) => {
                self.nodes[syntax.unwrapped(syntax[arguments][0]) as usize].is_counted = true;
            }
            Kind::Call(Function::Deal | Function::Choose(_), arguments) => {
                outline.has_written_size = syntax.is_literal(syntax[arguments][0])
            }
            Kind::Call(Function::Repeat, arguments) => {
                outline.has_written_size = syntax.is_literal(syntax[arguments][0]);
                outline.rounding = self[syntax[arguments][1]].rounding;
            }
            Kind::Call(
                Function::Abs | Function::Min | Function::Max | Function::Sum,
                arguments,
            ) => {
                outline.rounding = syntax[arguments]
                    .iter()
                    .find_map(|&argument| self[argument].rounding);
            }
            Kind::If {
                then, otherwise, ..
            } => outline.rounding = self[then].rounding.or(self[otherwise].rounding),
            Kind::Match { arms, .. } => {
                outline.rounding = syntax[arms].iter().find_map(|arm| self[arm.value].rounding)
            }
            Kind::For { value, .. } => outline.rounding = self[value].rounding,
            Kind::Parameter(_)
            | Kind::Prefix(Prefix::Not, _)
            | Kind::Total { .. }
            | Kind::Call(..)
            | Kind::Hoisted { .. }
            | Kind::Word(_)
            | Kind::Record(_)
            | Kind::Field { .. }
            | Kind::Bound { .. }
            | Kind::Copies { .. }
            | Kind::Loop { .. } => {}
        }
        outline
    }

    /// The outline of a node that only passes on what `inner` gives.
    #[inline]
    fn passed_on(&self, inner: NodeId) -> Outline {
        Outline {
            is_counted: false,
            is_start_of_sum: false,
            ..self[inner]
        }
    }

    #[inline]
    fn infix(
        &mut self,
        outline: &mut Outline,
        syntax: &Syntax,
        facts: &TypeTable,
        operator: Infix,
        sides: [NodeId; 2],
    ) {
        let [left, right] = sides;
        match operator {
            Infix::Apply(Binary::Compare(_)) | Infix::And | Infix::Or | Infix::FloorDivide => {}
            Infix::Apply(binary) => {
                self.nodes[left as usize].is_start_of_sum =
                    matches!(binary, Binary::Add | Binary::Subtract);
                outline.is_literal_arithmetic =
                    self[left].is_literal_arithmetic && self[right].is_literal_arithmetic;
                outline.pools_in_arithmetic = self[left]
                    .pools_in_arithmetic
                    .saturating_add(self[right].pools_in_arithmetic);
                outline.rounding = if rounds_down(facts, outline, binary, sides) {
                    Some(outline.origin)
                } else {
                    self[left].rounding.or(self[right].rounding)
                };
            }
            Infix::Range => {
                outline.has_written_size = syntax.is_literal(left) && syntax.is_literal(right);
                outline.is_constant_list = sides.iter().all(|&end| facts[end].value.is_some());
            }
            Infix::Join => {
                let has_written_size = |side: NodeId| {
                    facts[side].shape != NodeType::Pool || self[side].has_written_size
                };
                let is_constant =
                    |side: NodeId| facts[side].value.is_some() || self[side].is_constant_list;
                outline.has_written_size = sides.into_iter().all(has_written_size);
                outline.is_constant_list = sides.into_iter().all(is_constant);
            }
            Infix::AddToEach | Infix::SubtractFromEach => {
                outline.has_written_size = self[left].has_written_size
            }
        }
    }
}

fn keeps_by_literals(syntax: &Syntax, modifiers: Modifiers) -> bool {
    let selections = syntax[modifiers]
        .iter()
        .filter(|modifier| matches!(modifier.step, Step::Select(_)));
    selections
        .flat_map(|modifier| modifier.step.numbers())
        .all(|number| syntax.is_literal(number))
}

/// Whether the operator with this `outline` may lose a fraction. A quotient of literals such as `10/2` does not, and
/// nor does a step inside `floor`, `ceil` or `round`.
#[inline]
fn rounds_down(facts: &TypeTable, outline: &Outline, operator: Binary, sides: [NodeId; 2]) -> bool {
    if facts[outline.origin].is_exact_step {
        return false;
    }
    if operator == Binary::Multiply {
        return sides
            .iter()
            .any(|&side| facts[side].fractions == Fractional::Decimal);
    }
    if !matches!(operator, Binary::Divide(_)) {
        return false;
    }
    let [dividend, divisor] = sides.map(|side| facts[side].value);
    let remainder = dividend
        .zip(divisor)
        .and_then(|(dividend, divisor)| dividend.checked_rem(divisor));
    !(outline.is_literal_arithmetic && remainder == Some(0))
}
