//! The syntax tree that all dialects meet in: what was written, and nothing of what it means.
//!
//! Nodes live in one list, children before parents, and never change once they are added. So a pass
//! that needs only a node's operands is a plain loop, however long a chain of operators is.

mod function;
mod rewrite;
mod vocabulary;

use std::marker::PhantomData;
use std::ops::Index;

use dicevm_vm::{Binary, Numbering, Span, Step};
use smallvec::{SmallVec, smallvec};

pub use self::function::Function;
pub use self::vocabulary::{FieldId, Vocabulary, WordId};
use crate::sources::SourceMap;

/// A node's place in its tree. A trace's notes are named by these.
pub type NodeId = u32;

/// A whole expression.
#[derive(Debug, Default)]
pub struct Syntax {
    nodes: Vec<SyntaxNode>,
    items: Vec<NodeId>,
    modifiers: Vec<Modifier>,
    fields: Vec<WrittenField>,
    arms: Vec<Arm>,
    patterns: Vec<Pattern>,
    /// The text inside each label, with the operand that it follows, in the order of the nodes.
    pub(crate) labels: Vec<(NodeId, Span)>,
    /// The labels that read as arithmetic on names in scope, such as the `i+1` of `p[i+1]`, in the order of their spans.
    pub(crate) labels_of_names: Vec<Span>,
    /// The text of each comment.
    pub comments: Vec<Span>,
    /// Which of the given parameters it uses, in order of first appearance.
    pub parameters: Vec<usize>,
    /// The same for those whose values are text.
    pub text_parameters: Vec<usize>,
    /// Whether it names any definition of the host's rules.
    pub uses_rules: bool,
    /// Its words and field names.
    pub vocabulary: Vocabulary,
    /// How much of the expansion limit its uses took.
    pub(crate) expanded: usize,
}

/// One piece of an expression.
#[derive(Clone, Copy, Debug)]
pub struct SyntaxNode {
    /// What it is.
    pub kind: Kind,
    /// All of its text.
    pub span: Span,
}

/// The kinds of node.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Kind {
    /// A literal.
    Number(i64),
    /// A decimal literal, as a fraction.
    Decimal { numerator: i64, denominator: i64 },
    /// `@name`, by its place among the given parameters.
    Parameter(usize),
    /// A name, bound to the node `value`.
    Name { value: NodeId },
    /// A term: `NdS`, whose text is `bare`, and its modifiers. A wild die is the first of those.
    Dice {
        count: Option<NodeId>,
        die: WrittenDie,
        bare: Span,
        modifiers: Modifiers,
    },
    /// Modifiers after anything but dice.
    Modified { pool: NodeId, modifiers: Modifiers },
    /// `t`, whose text is `written`. It refuses a number unless it `takes_number`.
    Total {
        inner: NodeId,
        written: Span,
        takes_number: bool,
    },
    /// `(inner)`.
    Parentheses(NodeId),
    /// A prefix operator.
    Prefix(Prefix, NodeId),
    /// An infix operator, whose text is `written`. That is empty for a product by a parenthesis.
    Infix {
        operator: Infix,
        left: NodeId,
        right: NodeId,
        written: Span,
        doubt: Option<OperatorDoubt>,
    },
    /// `a, b`.
    List(Items),
    /// `{a, b}`. A group of one member may have keeps and drops or a target, its `ranking`, for that member's dice.
    Group { members: Items, ranking: Modifiers },
    /// A function and its arguments.
    Call(Function, Items),
    /// `if`.
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    /// `let name = value in body`.
    Let {
        name: Span,
        value: NodeId,
        body: NodeId,
    },
    /// `body`, whose parenthesised `groups` are rolled before anything else in it.
    Hoisted { groups: Items, body: NodeId },
    /// `"hit"`.
    Word(WordId),
    /// `(hits: 3, glitch: "no")`.
    Record(Fields),
    /// `record.name`, of which `.name` is `written`.
    Field {
        record: NodeId,
        name: FieldId,
        written: Span,
    },
    /// What a name of a `for` or `loop` is bound to. It is no node's operand.
    Bound(BoundTo),
    /// `for element in pool where test give value`.
    For {
        element: NodeId,
        pool: NodeId,
        test: Option<NodeId>,
        value: NodeId,
    },
    /// `loop state while test do next give result`. Its `names` are those of the state, and then `rounds`.
    ///
    /// If it `is_forever`, that word is its `test`, which is the number 0: a roll draws its last state and takes no round.
    Loop {
        state: NodeId,
        names: Items,
        test: NodeId,
        next: NodeId,
        result: Option<NodeId>,
        is_forever: bool,
    },
    /// `value given test`, of which `given` is `written`.
    Given {
        value: NodeId,
        test: NodeId,
        written: Span,
    },
    /// `count of value`.
    Copies { count: NodeId, value: NodeId },
    /// `match(subject, arms)`.
    Match { subject: NodeId, arms: Arms },
    /// Text from elsewhere, read as `body`. The `arguments` are those that are rolled once, before it.
    Use {
        of: Used,
        arguments: Items,
        body: NodeId,
    },
}

/// The values that a name of a `for` or `loop` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoundTo {
    /// Each element of this pool.
    Element(NodeId),
    /// A field of the state, which starts as this value.
    Field(NodeId),
    /// The number of rounds so far.
    Rounds,
}

/// What stands for text from elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Used {
    /// A definition.
    Definition {
        /// Its name, where it is used.
        name: Span,
    },
    /// A `roll` argument.
    Argument,
    /// A parameter whose value is text.
    Parameter,
}

/// A field of a record that is written out.
#[derive(Clone, Copy, Debug)]
pub struct WrittenField {
    /// Its name.
    pub name: FieldId,
    /// The text of its name.
    pub written: Span,
    /// Its value.
    pub value: NodeId,
}

/// An arm of a `match`.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// It holds whatever any of these holds.
    pub patterns: Patterns,
    /// The text of those.
    pub written: Span,
    /// What it gives.
    pub value: NodeId,
}

/// What an arm holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// One number or word.
    Equal(NodeId),
    /// The numbers from one to another. An end that is left out is open.
    Between(Option<NodeId>, Option<NodeId>),
    /// Anything.
    Else,
}

/// The die of a term.
#[derive(Clone, Copy, Debug)]
pub enum WrittenDie {
    /// A number of sides.
    Sides(NodeId, Numbering),
    /// `dF`, with so many blank faces beside each plus and minus.
    Fate {
        /// 1, or 4 for `dF.1`.
        blanks: u8,
    },
    /// `d{1,1,2,3}`.
    Custom(Items),
}

/// A modifier. Those of one node stand in the order in which they run.
#[derive(Clone, Copy, Debug)]
pub struct Modifier {
    /// What it does.
    pub step: Step<NodeId>,
    /// Its text.
    pub written: Span,
    /// Whether it may follow a number, as it would a list of one.
    pub(crate) takes_number: bool,
    pub(crate) manner: Manner,
    pub(crate) doubt: Option<ModifierDoubt>,
}

impl Modifier {
    pub(crate) fn new(step: Step<NodeId>, written: Span) -> Self {
        Self {
            step,
            written,
            takes_number: false,
            manner: Manner::Alone,
            doubt: None,
        }
    }
}

/// How a reroll or an explosion runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manner {
    /// To its end, before the next modifier starts.
    Alone,
    /// On each die as it lands, together with the modifier before it.
    WithPrevious,
    /// An explosion whose extra dice do not explode.
    Once,
}

/// A way to write an operator that has two likely readings for some values of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperatorDoubt {
    /// `10d10 >= 8`, where no comparison is expected. It may be meant as a target.
    SpacedComparison,
    /// `6d6x5`, which may be meant to explode.
    TouchingX,
}

/// The same for a modifier, whose letters are `name`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ModifierDoubt {
    /// `4d6r2`: a number with no comparison, which may be meant to take in the faces toward `end`.
    BareNumber {
        name: Span,
        number: NodeId,
        end: Option<KeptEnd>,
    },
    /// The last `d20` of `1d20>1d20`, which may be meant as a die.
    DropAfterPoint { name: Span, amount: NodeId },
}

/// The end of a die's faces that a modifier acts on when it is given no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeptEnd {
    Lowest,
    Highest,
}

/// An operator before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// `+`, which does nothing.
    Plus,
    /// `-`.
    Minus,
    /// `+-`, which changes the sign of odd numbers.
    PlusMinus,
    /// `not`.
    Not,
}

/// An operator between its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    /// Arithmetic or a comparison, on totals.
    Apply(Binary),
    /// `//`, where `/` keeps its fraction.
    FloorDivide,
    /// `.+`.
    AddToEach,
    /// `.-`.
    SubtractFromEach,
    /// `..`.
    Range,
    /// `|`.
    Join,
    /// `and`.
    And,
    /// `or`.
    Or,
}

/// Where the items or modifiers of one node are in the tree's lists. Index the tree with it.
#[derive(Clone, Copy, Debug)]
pub struct IdRange<T> {
    start: u32,
    end: u32,
    of: PhantomData<T>,
}

/// The members, arguments or faces of one node.
pub type Items = IdRange<NodeId>;
/// The modifiers of one node.
pub type Modifiers = IdRange<Modifier>;
/// The fields of one record.
pub type Fields = IdRange<WrittenField>;
/// The arms of one `match`.
pub type Arms = IdRange<Arm>;
/// The patterns of one arm.
pub type Patterns = IdRange<Pattern>;

impl<T> IdRange<T> {
    pub(crate) const EMPTY: Self = Self {
        start: 0,
        end: 0,
        of: PhantomData,
    };

    pub(crate) fn append(list: &mut Vec<T>, new: impl IntoIterator<Item = T>) -> Self {
        let start = list.len() as u32;
        list.extend(new);
        Self {
            start,
            end: list.len() as u32,
            of: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn within(self, list: &[T]) -> &[T] {
        &list[self.start as usize..self.end as usize]
    }
}

impl Index<NodeId> for Syntax {
    type Output = SyntaxNode;

    #[inline]
    fn index(&self, id: NodeId) -> &SyntaxNode {
        &self.nodes[id as usize]
    }
}

impl Index<Items> for Syntax {
    type Output = [NodeId];

    #[inline]
    fn index(&self, items: Items) -> &[NodeId] {
        items.within(&self.items)
    }
}

impl Index<Modifiers> for Syntax {
    type Output = [Modifier];

    #[inline]
    fn index(&self, modifiers: Modifiers) -> &[Modifier] {
        modifiers.within(&self.modifiers)
    }
}

impl Index<Fields> for Syntax {
    type Output = [WrittenField];

    fn index(&self, fields: Fields) -> &[WrittenField] {
        fields.within(&self.fields)
    }
}

impl Index<Arms> for Syntax {
    type Output = [Arm];

    fn index(&self, arms: Arms) -> &[Arm] {
        arms.within(&self.arms)
    }
}

impl Index<Patterns> for Syntax {
    type Output = [Pattern];

    fn index(&self, patterns: Patterns) -> &[Pattern] {
        patterns.within(&self.patterns)
    }
}

/// The lengths of a tree's lists at one time.
pub(crate) struct TreeSize([usize; 7]);

/// One of the things that `+` and `-` join.
#[derive(Clone, Copy, Debug)]
pub struct Summand {
    /// It, without any signs of its own.
    pub node: NodeId,
    /// Whether it counts against the sum.
    pub is_subtracted: bool,
}

impl Syntax {
    /// It is boxed from the start: copying it from stage to stage would be much of a short compile.
    #[inline]
    pub(crate) fn with_capacity(nodes: usize) -> Box<Self> {
        let mut syntax = Box::<Self>::default();
        syntax.nodes = Vec::with_capacity(nodes);
        syntax
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, kind: Kind, span: Span) -> NodeId {
        self.nodes.push(SyntaxNode { kind, span });
        self.root()
    }

    pub(crate) fn add_items(&mut self, items: &[NodeId]) -> Items {
        IdRange::append(&mut self.items, items.iter().copied())
    }

    pub(crate) fn add_modifiers(
        &mut self,
        modifiers: impl IntoIterator<Item = Modifier>,
    ) -> Modifiers {
        IdRange::append(&mut self.modifiers, modifiers)
    }

    pub(crate) fn add_fields(&mut self, fields: impl IntoIterator<Item = WrittenField>) -> Fields {
        IdRange::append(&mut self.fields, fields)
    }

    pub(crate) fn add_arms(&mut self, arms: Vec<Arm>) -> Arms {
        IdRange::append(&mut self.arms, arms)
    }

    pub(crate) fn add_patterns(&mut self, patterns: Vec<Pattern>) -> Patterns {
        IdRange::append(&mut self.patterns, patterns)
    }

    pub(crate) fn mark(&self) -> TreeSize {
        TreeSize([
            self.nodes.len(),
            self.items.len(),
            self.modifiers.len(),
            self.fields.len(),
            self.arms.len(),
            self.patterns.len(),
            self.labels.len(),
        ])
    }

    /// Forgets the nodes that were added after the mark.
    pub(crate) fn rewind(
        &mut self,
        TreeSize([nodes, items, modifiers, fields, arms, patterns, labels]): TreeSize,
    ) {
        self.nodes.truncate(nodes);
        self.items.truncate(items);
        self.modifiers.truncate(modifiers);
        self.fields.truncate(fields);
        self.arms.truncate(arms);
        self.patterns.truncate(patterns);
        self.labels.truncate(labels);
    }

    /// The arms that a roll tries in turn: all up to the first `else`.
    pub fn tried_arms(&self, arms: Arms) -> &[Arm] {
        let arms = &self[arms];
        arms.iter()
            .position(|arm| self[arm.patterns].contains(&Pattern::Else))
            .map_or(arms, |last| &arms[..=last])
    }

    /// How many nodes there are.
    #[inline]
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The node for the whole, which is the last.
    #[inline]
    pub fn root(&self) -> NodeId {
        self.nodes.len() as NodeId - 1
    }

    /// The node inside any parentheses.
    pub fn unwrapped(&self, mut id: NodeId) -> NodeId {
        while let Kind::Parentheses(inner) = self[id].kind {
            id = inner;
        }
        id
    }

    /// Whether a node is a whole number that is written out, with or without a sign.
    #[inline]
    pub(crate) fn is_literal(&self, id: NodeId) -> bool {
        let unsigned =
            if let Kind::Prefix(Prefix::Minus | Prefix::PlusMinus, operand) = self[id].kind {
                operand
            } else {
                id
            };
        matches!(self[unsigned].kind, Kind::Number(_))
    }

    /// A node's operands, in the order in which they are rolled.
    pub fn operands(&self, id: NodeId) -> SmallVec<[NodeId; 4]> {
        let numbers_of = |modifiers: Modifiers| {
            self[modifiers]
                .iter()
                .flat_map(|modifier| modifier.step.numbers())
        };
        match self[id].kind {
            Kind::Number(_)
            | Kind::Decimal { .. }
            | Kind::Parameter(_)
            | Kind::Name { .. }
            | Kind::Word(_)
            | Kind::Bound { .. } => SmallVec::new(),
            Kind::Dice {
                count,
                die,
                modifiers,
                ..
            } => {
                let sides = match die {
                    WrittenDie::Sides(sides, _) => Some(sides),
                    WrittenDie::Fate { .. } | WrittenDie::Custom(_) => None,
                };
                count
                    .into_iter()
                    .chain(sides)
                    .chain(numbers_of(modifiers))
                    .collect()
            }
            Kind::Modified { pool, modifiers } => {
                [pool].into_iter().chain(numbers_of(modifiers)).collect()
            }
            Kind::Total { inner, .. }
            | Kind::Parentheses(inner)
            | Kind::Prefix(_, inner)
            | Kind::Field { record: inner, .. }
            | Kind::Hoisted { body: inner, .. } => smallvec![inner],
            Kind::Infix { left, right, .. }
            | Kind::Let {
                value: left,
                body: right,
                ..
            }
            | Kind::Given {
                test: left,
                value: right,
                ..
            }
            | Kind::Copies {
                count: left,
                value: right,
            } => smallvec![left, right],
            Kind::If {
                condition,
                then,
                otherwise,
            } => smallvec![condition, then, otherwise],
            Kind::Group { members, ranking } => self[members]
                .iter()
                .copied()
                .chain(numbers_of(ranking))
                .collect(),
            Kind::List(items) | Kind::Call(_, items) => self[items].into(),
            Kind::Record(fields) => self[fields].iter().map(|field| field.value).collect(),
            Kind::For {
                pool, test, value, ..
            } => [pool].into_iter().chain(test).chain([value]).collect(),
            Kind::Loop {
                state,
                test,
                next,
                result,
                ..
            } => [state, test, next].into_iter().chain(result).collect(),
            Kind::Match { subject, arms } => [subject]
                .into_iter()
                .chain(self[arms].iter().map(|arm| arm.value))
                .collect(),
            Kind::Use {
                arguments, body, ..
            } => self[arguments].iter().copied().chain([body]).collect(),
        }
    }

    /// What a chain of `+` and `-` joins, from the left. Anything else is its own one summand.
    pub fn summands(&self, sum: NodeId) -> Vec<Summand> {
        let mut summands = Vec::new();
        let mut rest = sum;
        while let Kind::Infix {
            operator: Infix::Apply(sign @ (Binary::Add | Binary::Subtract)),
            left,
            right,
            ..
        } = self[rest].kind
        {
            summands.push(Summand {
                node: right,
                is_subtracted: sign == Binary::Subtract,
            });
            rest = left;
        }
        summands.push(Summand {
            node: rest,
            is_subtracted: false,
        });
        summands.reverse();
        for summand in &mut summands {
            while let Kind::Prefix(Prefix::Minus, node) = self[summand.node].kind {
                *summand = Summand {
                    node,
                    is_subtracted: !summand.is_subtracted,
                };
            }
        }
        summands
    }

    /// The terms that only operators and functions stand around, from the left.
    pub fn terms_in_arithmetic(&self, root: NodeId) -> Vec<NodeId> {
        let mut terms = Vec::new();
        let mut waiting = vec![root];
        while let Some(id) = waiting.pop() {
            let kind = self[id].kind;
            if matches!(kind, Kind::Dice { .. }) {
                terms.push(id);
            } else if matches!(
                kind,
                Kind::Parentheses(_) | Kind::Prefix(..) | Kind::Infix { .. }
            ) || matches!(kind, Kind::Call(function, _) if !matches!(function, Function::Matches(_)))
            {
                waiting.extend(self.operands(id).into_iter().rev());
            }
        }
        terms
    }

    /// A node's text, with the labels at its end.
    pub(crate) fn with_labels(&self, id: NodeId, map: &SourceMap) -> Span {
        let passed = self.labels.partition_point(|&(node, _)| node <= id);
        let last = self.labels[..passed]
            .last()
            .filter(|(_, label)| map.are_together(*label, self[id].span))
            .map(|&(_, label)| label.end);
        Span {
            end: self[id].span.end.max(last.unwrap_or(0)),
            ..self[id].span
        }
    }

    /// Whether any node has a label.
    pub fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    /// The labels that follow a node.
    pub fn labels_of(&self, id: NodeId) -> impl Iterator<Item = Span> {
        let first = self.labels.partition_point(|&(node, _)| node < id);
        self.labels[first..]
            .iter()
            .take_while(move |&&(node, _)| node == id)
            .map(|&(_, span)| span)
    }
}
