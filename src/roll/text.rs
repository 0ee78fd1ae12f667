//! The text of a trace: the expression with its dice in place of its terms.

use dicevm_compiler::syntax::{Function, Infix, Kind, NodeId, Prefix, Used};
use dicevm_compiler::{NodeType, plain_form};
use dicevm_vm::{Binary, Span, Step};
use smallvec::{SmallVec, smallvec};

use super::explanation::written_node;
use super::results::{NodeResults, ReachedNode, ResultId, ResultLink, RolledTerm};
use crate::{Die, Outcome, Part};

/// What takes the pieces of a roll's text, in order.
pub(super) trait Sink {
    /// The parts so far, if these pieces are for an explanation. That has more of them than the text does.
    fn explanation(&mut self) -> Option<&mut Vec<Part>> {
        None
    }

    fn text(&mut self, text: &str);

    fn label(&mut self, label: &str);

    fn word(&mut self, word: &str);

    fn dice(&mut self, dice: &[dicevm_vm::Die], term: &RolledTerm);

    /// An operator between its operands. It is empty for a product by a parenthesis.
    fn operator(&mut self, symbol: &str) {
        if !symbol.is_empty() {
            self.text(symbol);
        }
    }
}

pub(super) fn write(results: &NodeResults, sink: &mut dyn Sink) {
    let mut writer = TextWriter {
        results,
        explains: sink.explanation().is_some(),
        open_calls: 0,
        sink,
        ends_in_word: false,
        parts: smallvec![TextPart::Node(results.root())],
    };
    while let Some(part) = writer.parts.pop() {
        writer.write(part);
    }
    if results.tries > 1 {
        writer.text(&format!(" (try {})", results.tries));
    }
}

/// Something that is still to be written.
#[derive(Clone, Copy)]
pub(super) enum TextPart<'a> {
    Node(ReachedNode),
    Labels(NodeId),
    Text(&'a str),
    /// A piece of the source, in its plain form.
    Plain(Span),
    Number(i64),
    Dice(&'a RolledTerm),
    /// A pool that is no term, as its modifiers left it. Only an explanation has these.
    Pool(&'a [dicevm_vm::Die]),
    Operator(Span),
    /// With the member's total, if modifiers worked on that, and how many totals are lower.
    MemberStart(Option<&'a dicevm_vm::Die>, usize),
    MemberEnd(ReachedNode, Option<&'a dicevm_vm::Die>),
    /// Those after a group or a parenthesis, which only an explanation has.
    Modifiers(Span),
    /// Around the body of a definition that an explanation writes out.
    BodyStart,
    BodyEnd,
    /// What a result gave.
    Value(ResultId),
    /// The same for an argument in a body, where a negative number needs parentheses.
    Argument(ResultId),
    /// The same for a choice.
    Pick(ResultId),
    /// The same for the state of a loop, whose fields need no parentheses.
    State(ResultId),
    Word(&'a str),
}

pub(super) struct TextWriter<'a> {
    pub results: &'a NodeResults,
    sink: &'a mut dyn Sink,
    /// Whether this is an explanation, and not the text.
    pub explains: bool,
    /// How many bodies of definitions are being written out. A name in one shows its value.
    open_calls: usize,
    /// Whether the last piece ended in a letter, which another must not touch.
    ends_in_word: bool,
    /// The next is the last. A stack of our own, since a chain of operators can be very deep.
    pub parts: SmallVec<[TextPart<'a>; 16]>,
}

impl<'a> TextWriter<'a> {
    fn write(&mut self, part: TextPart<'a>) {
        let program = &self.results.program;
        match part {
            TextPart::Node(reached) => {
                let first = self.parts.len();
                self.plan(reached);
                self.parts.push(TextPart::Labels(reached.node));
                self.parts[first..].reverse();
            }
            TextPart::Labels(node) => {
                for label in program.syntax().labels_of(node) {
                    self.sink.label(program.text(label).trim());
                    self.ends_in_word = false;
                }
            }
            TextPart::Text(text) => self.text(text),
            TextPart::Operator(span)
                if program
                    .text(span)
                    .bytes()
                    .all(|byte| byte.is_ascii_punctuation()) =>
            {
                self.operator(program.text(span))
            }
            TextPart::Operator(span) => self.operator(plain_form(program.text(span)).trim()),
            TextPart::Plain(span) => self.text(plain_form(program.text(span)).trim()),
            TextPart::Number(number) => self.text(itoa::Buffer::new().format(number)),
            TextPart::Dice(term) => {
                self.sink.dice(self.results.dice(term.dice.clone()), term);
                self.ends_in_word = false;
            }
            TextPart::Pool(pool) => self.pool(pool),
            TextPart::Value(id) | TextPart::State(id) => match (self.results.outcome(id), part) {
                (Some(Outcome::Record(fields)), TextPart::State(_)) if !fields.is_empty() => {
                    self.fields(&fields)
                }
                (Some(outcome), _) => self.outcome(&outcome),
                (None, _) => self.text("…"),
            },
            TextPart::Argument(id) => match self.results.outcome(id) {
                Some(Outcome::Number(number @ ..0)) => self.text(&format!("({number})")),
                Some(outcome) => self.outcome(&outcome),
                None => self.text(program.text(program.syntax()[self.results[id].node].span)),
            },
            TextPart::Pick(id) => match self.results.pick(id) {
                Some(pick) => self.outcome(&pick),
                None => self.text("…"),
            },
            TextPart::Word(word) => self.word(word),
            TextPart::MemberStart(total, rank) => self.start_member(total.map(Die::new), rank),
            TextPart::MemberEnd(member, total) => self.end_member(member, total.map(Die::new)),
            TextPart::Modifiers(span) => {
                if let Some(parts) = self.sink.explanation().filter(|_| span.start < span.end) {
                    parts.push(Part::Modifiers(
                        plain_form(program.text(span)).trim().to_owned(),
                    ));
                }
            }
            TextPart::BodyStart => self.open_calls += 1,
            TextPart::BodyEnd => self.open_calls -= 1,
        }
    }

    fn pool(&mut self, pool: &[dicevm_vm::Die]) {
        if let Some(parts) = self.sink.explanation() {
            let dice: Vec<_> = pool.iter().map(Die::new).collect();
            parts.push(Part::Text(" ".into()));
            parts.push(Part::Dice {
                notation: String::new(),
                has_target: dice.iter().any(Die::is_scored),
                dice,
            });
            self.ends_in_word = false;
        }
    }

    fn start_member(&mut self, total: Option<Die>, rank: usize) {
        if let Some(parts) = self.sink.explanation() {
            let flags = total.iter().flat_map(Die::flags).collect();
            parts.push(Part::MemberStart { flags, rank });
        } else if total.is_some_and(|total| total.flags().next().is_some()) {
            self.text("(");
        }
    }

    fn end_member(&mut self, member: ReachedNode, total: Option<Die>) {
        if let Some(parts) = self.sink.explanation() {
            parts.push(Part::MemberEnd(self.results.result_worth_showing(member)));
        } else if let Some(total) = total.filter(|total| total.flags().next().is_some()) {
            let marks: String = total.flags().map(|flag| flag.mark()).collect();
            self.sink.text(&format!("){marks}"));
            self.ends_in_word = false;
        }
    }

    fn text(&mut self, text: &str) {
        if self.ends_in_word && text.starts_with(char::is_alphabetic) {
            self.sink.text(" ");
        }
        if !text.is_empty() {
            self.sink.text(text);
            self.ends_in_word = text.ends_with(char::is_alphabetic);
        }
    }

    fn operator(&mut self, symbol: &str) {
        if self.ends_in_word && symbol.starts_with(char::is_alphabetic) {
            self.sink.text(" ");
        }
        self.sink.operator(symbol);
        self.ends_in_word = symbol.ends_with(char::is_alphabetic);
    }

    fn word(&mut self, word: &str) {
        self.sink.word(word);
        self.ends_in_word = false;
    }

    fn outcome(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Number(_) | Outcome::Fraction(_) | Outcome::List(_) => {
                self.text(&outcome.to_string())
            }
            Outcome::Word(word) => self.word(word),
            Outcome::Words(words) => {
                self.text("[");
                for (index, word) in words.iter().enumerate() {
                    self.text(if index > 0 { ", " } else { "" });
                    self.word(word);
                }
                self.text("]");
            }
            Outcome::Record(fields) => {
                self.text("(");
                self.fields(fields);
                self.text(")");
            }
        }
    }

    fn fields(&mut self, fields: &[(String, Outcome)]) {
        for (index, (name, value)) in fields.iter().enumerate() {
            self.text(&format!("{}{name}: ", if index > 0 { ", " } else { "" }));
            self.outcome(value);
        }
    }

    /// Adds the parts of a node, in order.
    fn plan(&mut self, reached: ReachedNode) {
        let results = self.results;
        let program = &self.results.program;
        if let Some(term) = results.term(reached) {
            return match (program.facts()[reached.node].shape, reached.result) {
                (NodeType::Word | NodeType::Words, Some(id))
                    if matches!(program.syntax()[reached.node].kind, Kind::Call(..)) =>
                {
                    self.separated("deal(", &results.operands(reached), ",", " → ");
                    self.parts
                        .extend([TextPart::Value(id), TextPart::Text(")")]);
                }
                (NodeType::Word | NodeType::Words | NodeType::Record(_), Some(id)) => {
                    self.parts.extend([
                        TextPart::Text("("),
                        TextPart::Dice(term),
                        TextPart::Text(" → "),
                        TextPart::State(id),
                        TextPart::Text(")"),
                    ])
                }
                _ if matches!(
                    program.syntax()[reached.node].kind,
                    Kind::Call(Function::Deal, _)
                ) =>
                {
                    self.separated("deal(", &results.operands(reached), ",", " → ");
                    self.parts
                        .extend([TextPart::Dice(term), TextPart::Text(")")]);
                }
                _ => self.parts.push(TextPart::Dice(term)),
            };
        }
        let node = program.syntax()[reached.node];
        let operands = results.operands(reached);
        let was_rolled = reached.result.is_some();
        // The parts of a constant have no results.
        let worked_out = reached
            .result
            .filter(|_| program.facts()[reached.node].value.is_none());
        match node.kind {
            Kind::Number(_) | Kind::Parameter(_) => self
                .parts
                .extend(program.facts()[reached.node].value.map(TextPart::Number)),
            Kind::Decimal { .. } => self.parts.push(TextPart::Plain(node.span)),
            Kind::Modified { .. } if was_rolled => self.plan_modified(reached),
            Kind::Total { .. } | Kind::Hoisted { .. } if was_rolled => {
                self.parts.push(TextPart::Node(operands[0]))
            }
            Kind::Parentheses(_) => {
                let (opener, closer) = self.brackets_of(reached.node);
                self.separated(opener, &operands, "", closer);
            }
            Kind::Prefix(operator, _) => self.separated(prefix_symbol(operator), &operands, "", ""),
            Kind::Infix {
                operator: Infix::And,
                ..
            } => self.separated("", &operands, " and ", ""),
            Kind::Infix {
                operator: Infix::Or,
                ..
            } => self.separated("", &operands, " or ", ""),
            Kind::Infix {
                operator,
                left,
                written,
                ..
            } => {
                // `-3**2` would be another number.
                let is_negative_base = operator == Infix::Apply(Binary::Power)
                    && matches!(program.syntax()[left].kind, Kind::Parameter(_))
                    && program.facts()[left].value < Some(0);
                let (opener, closer) = if is_negative_base {
                    ("(", ")")
                } else {
                    ("", "")
                };
                self.separated(opener, &operands[..1], "", closer);
                self.parts
                    .extend([TextPart::Operator(written), TextPart::Node(operands[1])]);
            }
            Kind::List(_) => self.members("", &operands, ""),
            Kind::Group { members, ranking } if was_rolled => {
                let (opener, closer) = self.brackets_of(reached.node);
                self.members(opener, &operands[..program.syntax()[members].len()], closer);
                for modifier in &program.syntax()[ranking] {
                    if self.explains {
                        // Where other modifiers follow, they are all written together.
                        if modifier.written.end <= node.span.end {
                            self.parts.push(TextPart::Modifiers(modifier.written));
                        }
                    } else if matches!(modifier.step, Step::Score(_)) {
                        // A target on what each die comes to leaves no marks on the dice.
                        self.parts.push(TextPart::Plain(modifier.written));
                    }
                }
            }
            Kind::Call(Function::Matches(_), _) => {
                let written = program.text(node.span);
                let len = written
                    .to_ascii_lowercase()
                    .rfind("mt")
                    .map_or(0, |at| written.len() - at);
                let letters = Span {
                    start: node.span.end - len as u32,
                    ..node.span
                };
                self.parts
                    .extend([TextPart::Node(operands[0]), TextPart::Plain(letters)]);
            }
            Kind::Call(Function::Repeat, _) if was_rolled => {
                self.members("repeat(", &operands[1..], ")")
            }
            Kind::Call(function @ Function::Choose(_), _) if let Some(id) = reached.result => {
                self.parts.push(TextPart::Text(function.name()));
                self.separated("(", &operands, ",", " → ");
                self.parts.extend([TextPart::Pick(id), TextPart::Text(")")]);
            }
            Kind::Call(function, _) => {
                self.parts.push(TextPart::Text(function.name()));
                self.separated("(", &operands, ",", ")");
            }
            Kind::If { .. } => {
                self.separated("if ", &operands[..1], "", " then ");
                self.separated("", &operands[1..], " else ", "");
            }
            Kind::Given { .. } => self.separated("", &[operands[1], operands[0]], " given ", ""),
            Kind::Copies { .. } => self.separated("", &operands, " of ", ""),
            Kind::Let { name, .. } => {
                self.parts
                    .extend([TextPart::Text("let "), TextPart::Text(program.text(name))]);
                self.separated("=", &operands, " in ", "");
            }
            Kind::Word(_) => {
                let number = program.facts()[reached.node].value;
                self.parts.extend(
                    number
                        .and_then(|number| program.syntax().vocabulary.word(number))
                        .map(TextPart::Word),
                )
            }
            Kind::Record(fields) => {
                self.parts.push(TextPart::Text("("));
                for (index, (field, &value)) in
                    program.syntax()[fields].iter().zip(&operands).enumerate()
                {
                    if index > 0 {
                        self.parts.push(TextPart::Text(", "));
                    }
                    self.parts.extend([
                        TextPart::Plain(field.written),
                        TextPart::Text(": "),
                        TextPart::Node(value),
                    ]);
                }
                self.parts.push(TextPart::Text(")"));
            }
            Kind::Field { written, .. } => self
                .parts
                .extend([TextPart::Node(operands[0]), TextPart::Plain(written)]),
            Kind::Match { arms, .. }
                if let Some(taken) = operands[1..].iter().position(|arm| arm.result.is_some()) =>
            {
                self.separated("match(", &operands[..1], "", ", ");
                self.parts.push(TextPart::Text(
                    program.text(program.syntax()[arms][taken].written),
                ));
                self.separated(": ", &operands[1 + taken..][..1], "", ")");
            }
            Kind::For { test, value, .. } if let Some(id) = worked_out => {
                self.plan_for(id, operands[0], test, value)
            }
            Kind::Loop { .. } if let Some(id) = worked_out => self.plan_loop(id),
            Kind::Use {
                of: Used::Definition { name },
                ..
            } if let Some(id) = reached.result => {
                self.parts.push(TextPart::Text(program.text(name)));
                self.plan_call(id, &operands);
            }
            Kind::Use {
                of: Used::Parameter | Used::Argument,
                body,
                ..
            } => {
                let is_one_piece = matches!(
                    program.syntax()[body].kind,
                    Kind::Number(_) | Kind::Dice { .. } | Kind::Parentheses(_)
                );
                let (opener, closer) = if is_one_piece { ("", "") } else { ("(", ")") };
                self.separated(opener, &operands, "", closer);
            }
            Kind::Name { .. }
                if self.open_calls > 0
                    && let Some(id) = reached.result =>
            {
                self.parts.push(TextPart::Argument(id))
            }
            Kind::Name { .. }
            | Kind::Bound { .. }
            | Kind::Match { .. }
            | Kind::For { .. }
            | Kind::Loop { .. }
            | Kind::Use { .. }
            | Kind::Dice { .. }
            | Kind::Modified { .. }
            | Kind::Total { .. }
            | Kind::Hoisted { .. }
            | Kind::Group { .. } => self.parts.push(TextPart::Text(program.text(node.span))),
        }
    }

    /// Some dialects have groups in parentheses, or a lone term in braces.
    fn brackets_of(&self, node: NodeId) -> (&'static str, &'static str) {
        let program = &self.results.program;
        if program
            .text(program.syntax()[node].span)
            .starts_with(['{', '｛'])
        {
            ("{", "}")
        } else {
            ("(", ")")
        }
    }

    /// Adds nodes that each have a result of their own.
    fn members(&mut self, opener: &'a str, members: &[ReachedNode], closer: &'a str) {
        self.parts.push(TextPart::Text(opener));
        for (index, &member) in members.iter().enumerate() {
            self.member(index, member, None, 0);
        }
        self.parts.push(TextPart::Text(closer));
    }

    fn member(
        &mut self,
        index: usize,
        member: ReachedNode,
        total: Option<&'a dicevm_vm::Die>,
        rank: usize,
    ) {
        if index > 0 {
            self.parts.push(TextPart::Text(", "));
        }
        self.parts.extend([
            TextPart::MemberStart(total, rank),
            TextPart::Node(member),
            TextPart::MemberEnd(member, total),
        ]);
    }

    pub fn separated(
        &mut self,
        opener: &'a str,
        nodes: &[ReachedNode],
        separator: &'a str,
        closer: &'a str,
    ) {
        self.parts.push(TextPart::Text(opener));
        for (index, &node) in nodes.iter().enumerate() {
            if index > 0 {
                self.parts.push(TextPart::Text(separator));
            }
            self.parts.push(TextPart::Node(node));
        }
        self.parts.push(TextPart::Text(closer));
    }

    /// Dice and groups show their modifiers as flags. Other pools show them as they were written.
    fn plan_modified(&mut self, modified: ReachedNode) {
        let results = self.results;
        let syntax = results.program.syntax();
        let mut base = modified;
        while matches!(syntax[base.node].kind, Kind::Modified { .. })
            && results.term(base).is_none()
        {
            base = results.operands(base)[0];
        }
        let modifiers = Span {
            start: syntax[base.node].span.end,
            end: syntax[modified.node].span.end,
        };
        let link = modified.result.map(|result| &results[result].link);
        if let Kind::Group { .. } = syntax[base.node].kind
            && let Some(ResultLink::Dice(totals)) = link
        {
            self.plan_group(base, results.dice(totals.clone()));
            return self.parts.push(TextPart::Modifiers(modifiers));
        }
        self.parts.push(TextPart::Node(base));
        let is_in_notation = results
            .term(base)
            .is_some_and(|term| syntax[written_node(results, term)].span.end >= modifiers.end);
        let has_flagged_dice = results.program.facts()[modified.node].term().is_some();
        if self.explains && !is_in_notation {
            self.parts.push(TextPart::Modifiers(modifiers));
            // A name's dice may be read again, so they stay unmarked where they were rolled, and are marked here.
            // A set with fractions has the shape of a number. It is left out, since its elements are only numerators.
            let shape = results.program.facts()[modified.node].shape;
            if !has_flagged_dice
                && matches!(shape, NodeType::Pool | NodeType::Scored)
                && let Some(ResultLink::Dice(pool)) = link
            {
                self.parts.push(TextPart::Pool(results.dice(pool.clone())));
            }
        } else if !self.explains && !has_flagged_dice {
            self.parts.push(TextPart::Plain(modifiers));
        }
    }

    fn plan_group(&mut self, group: ReachedNode, totals: &'a [dicevm_vm::Die]) {
        let members = self.results.operands(group);
        let (opener, closer) = self.brackets_of(group.node);
        self.parts.push(TextPart::Text(opener));
        // In a group with fractions these values are only numerators, so nothing but their order is shown.
        // Only an explanation has ranks.
        let mut ascending = Vec::new();
        if self.explains {
            ascending.extend(totals.iter().map(|total| total.value));
            ascending.sort_unstable();
        }
        for (index, total) in totals.iter().enumerate() {
            let rank = ascending.partition_point(|&other| other < total.value);
            self.member(index, members[total.place as usize], Some(total), rank);
        }
        self.parts.push(TextPart::Text(closer));
    }
}

fn prefix_symbol(operator: Prefix) -> &'static str {
    match operator {
        Prefix::Plus => "+",
        Prefix::Minus => "-",
        Prefix::PlusMinus => "+-",
        Prefix::Not => "not ",
    }
}
