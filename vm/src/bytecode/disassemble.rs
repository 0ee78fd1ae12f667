//! Instructions as text.

use crate::Step;
use crate::bytecode::DiceTerm;
use crate::{
    Again, Binary, Choice, Code, Counted, Draw, Effect, Explode, Extras, Failure, Fields, Filter, Map, Mark, Modifier,
    Numbering, Op, Part, Point, Reroll, RerollAbove, Score, Selection, Show, Sides, Slots, Sort, Span, Unique,
    Valuation, Wave, Wild,
};

impl Code {
    /// Each instruction in words, with the text that it came from. `?` is a number from the stack.
    pub fn disassemble(&self) -> impl Iterator<Item = (String, Span)> {
        (0..self.ops.len()).map(|at| (self.describe(at), self.sites[at].span))
    }

    fn describe(&self, at: usize) -> String {
        let kind = |pool| if pool { "pool" } else { "number" };
        let end = |len: u32| at + len as usize;
        match self.ops[at] {
            Op::Constant(value) => format!("Constant {value}"),
            Op::Large(index) => format!("Constant {}", self.large[index as usize]),
            Op::Unary(operator) => format!("{operator:?}"),
            Op::Binary(operator) => describe_operator(operator),
            Op::BinaryWith(operator, right) => format!("{} {right}", describe_operator(operator)),
            Op::Lift(above) => format!("Lift {above}"),
            Op::RollTotal(term) => format!("RollTotal {}", self.describe_term(&self.terms[term as usize])),
            Op::RollPool(term) => format!("RollPool {}", self.describe_term(&self.terms[term as usize])),
            Op::Modify(modifier) => format!("Modify {}", describe_step(self.modifiers[modifier as usize])),
            Op::List(len) => format!("List {len}"),
            Op::If { len, has_lookup: false } => format!("If, through {}", end(len)),
            Op::If { len, has_lookup: true } => format!("If, through {}, or look up", end(len)),
            Op::Else { len } => format!("Else, through {}", end(len)),
            Op::Let { pool, slot, len } => format!("Let {} {slot}, through {}", kind(pool), end(len)),
            Op::Load { pool, slot } => format!("Load {} {slot}", kind(pool)),
            Op::Repeat { pool, len } => format!("Repeat into a {}, through {}", kind(pool), end(len)),
            Op::Next { .. } => "Next".to_owned(),
            Op::Regroup(regroup) => format!("{regroup:?}"),
            Op::Expect { .. } => "Expect".to_owned(),
            Op::Record(Fields { numbers, pools }) => format!("Record of {numbers} numbers, {pools} pools"),
            Op::Unpack(index) => {
                format!("Unpack {}, through {}", slots(&self.unpackings[index as usize].slots), self.after(at) - 1)
            }
            Op::For(index) => {
                let each = &self.fors[index as usize];
                format!("For number {} into {:?}, through {}", each.slot, each.gather, each.value.end)
            }
            Op::Where(_) => "Where".to_owned(),
            Op::NextElement(_) => "NextElement".to_owned(),
            Op::Loop(index) => {
                format!("Loop {}, through {}", slots(&self.loops[index as usize].state), self.after(at) - 1)
            }
            Op::While(_) => "While".to_owned(),
            Op::NextRound(_) => "NextRound".to_owned(),
            plain @ (Op::Join
            | Op::Total
            | Op::Length
            | Op::Count(_)
            | Op::Nth
            | Op::Commonest
            | Op::Range
            | Op::Without
            | Op::Deal) => {
                format!("{plain:?}")
            }
        }
    }

    fn describe_term(&self, term: &DiceTerm) -> String {
        let count = number(term.count);
        let dice = match &term.sides {
            Sides::Fixed(faces) => format!("{count}{faces}"),
            Sides::Rolled(Numbering::FromOne) => format!("{count}d?"),
            Sides::Rolled(Numbering::Signed) => format!("{count}u?"),
        };
        self.steps_of(term).iter().fold(dice, |text, (step, _)| format!("{text} {}", describe_step(step.map(Some))))
    }
}

fn slots(Slots { numbers, pools }: &Slots) -> String {
    if pools.is_empty() { format!("numbers {numbers:?}") } else { format!("numbers {numbers:?}, pools {pools:?}") }
}

fn describe_operator(operator: Binary) -> String {
    if let Binary::Divide(rounding) = operator { format!("Divide{rounding:?}") } else { format!("{operator:?}") }
}

fn number(number: Option<i64>) -> String {
    number.map_or_else(|| "?".to_owned(), |number| number.to_string())
}

fn describe_choice(Choice { points, has_top_face, highest, lowest }: Choice) -> String {
    let points = points.iter().map(|point| format!("{}{}", point.compare.symbol(), point.number));
    let ranks = [("h", highest), ("l", lowest)].into_iter().filter(|&(_, dice)| dice > 0);
    let parts = points.chain(has_top_face.then(|| "=top".to_owned()));
    parts.chain(ranks.map(|(end, dice)| format!("{end}{dice}"))).collect::<Vec<_>>().join(",")
}

fn describe_step(step: Modifier) -> String {
    let point = |point: Point<Option<i64>>| format!("{}{}", point.compare.symbol(), number(point.number));
    let when = |name: &str, when: Option<_>| format!("{name}{}", when.map(point).unwrap_or_default());
    let amount = |name: &str, amount: Option<_>| format!("{name}{}", amount.map(number).unwrap_or_default());
    match step {
        Step::Draw(Draw::Wild(Wild { explodes })) => if explodes { "wild!" } else { "wild" }.to_owned(),
        Step::Map(Map::AtLeast(low)) => amount("min", Some(low)),
        Step::Map(Map::AtMost(high)) => amount("max", Some(high)),
        Step::Draw(Draw::Explode(Explode { when: point, extras, penetrates })) => {
            let name = match extras {
                Extras::Chained => "!",
                Extras::Waves => "x",
                Extras::Compounded => "!!",
            };
            when(&format!("{name}{}", if penetrates { "p" } else { "" }), point)
        }
        Step::Draw(Draw::Reroll(Reroll { when: point, once })) => when(if once { "ro" } else { "r" }, point),
        Step::Draw(Draw::RerollAbove(RerollAbove { face })) => amount("rr", face),
        Step::Draw(Draw::Unique(Unique { when: point, once })) => when(if once { "uo" } else { "u" }, point),
        Step::Draw(Draw::Landing(landing)) => {
            let rerolls = landing.rerolls().map(|(when, once)| Reroll { when: Some(when), once }.into());
            let steps = rerolls.chain(landing.explosion().map(Step::from));
            steps.map(|step| describe_step(step.map(Some))).collect::<Vec<_>>().join("&")
        }
        Step::Draw(Draw::Wave(Wave { choice, effect })) => {
            let (name, cap) = match effect {
                Effect::ReplaceOnce { cap } => ("replace-once", cap),
                Effect::ReplaceUntilNone => ("replace", None),
                Effect::Add { repeats, cap } => (if repeats { "add" } else { "add-once" }, cap),
            };
            format!("{name}({}){}", describe_choice(choice), cap.map(|cap| format!("-up-to-{cap}")).unwrap_or_default())
        }
        Step::Filter(Filter { choice, keeps, scale }) => {
            let scale = scale.map(|scale| format!("*{}", number(scale))).unwrap_or_default();
            format!("{}({}){scale}", if keeps { "keep" } else { "drop" }, describe_choice(choice))
        }
        Step::Value(Valuation { counted, deduction }) => {
            let counted = counted.map_or(String::new(), |counted| match counted {
                Counted::Meeting(meeting) => point(meeting.map(Some)),
                Counted::TopFace => "=top".to_owned(),
                Counted::Even => "even".to_owned(),
                Counted::Odd => "odd".to_owned(),
            });
            let deduction = deduction.map(|it| when(if it.is_of_value { "sf" } else { "df" }, Some(it.when.map(Some))));
            counted + &deduction.unwrap_or_default()
        }
        Step::Again(Again { face }) => amount("a", face),
        Step::Select(Selection::Ranks { keep_high, keep_low, drop_low, drop_high }) => {
            [("kh", keep_high), ("kl", keep_low), ("dl", drop_low), ("dh", drop_high)]
                .into_iter()
                .filter(|(_, given)| given.is_some())
                .map(|(name, given)| amount(name, given))
                .collect()
        }
        Step::Select(Selection::Take { part: Part::Highest, amount: given }) => amount("h", given),
        Step::Select(Selection::Take { part: Part::Lowest, amount: given }) => amount("l", given),
        Step::Select(Selection::Take { part: Part::Middle, amount: given }) => amount("m", given),
        Step::Score(Score { success, failure: Failure::Never, must_be_possible: _ }) => point(success),
        Step::Score(Score { success, failure: Failure::LowestFace, must_be_possible: _ }) => {
            amount("f", Some(success.number))
        }
        Step::Score(Score { success, failure: Failure::When(failure), must_be_possible: _ }) => {
            format!("{}f{}", point(success), point(failure))
        }
        Step::Show(Show::Mark(Mark { when: point, success })) => when(if success { "cs" } else { "cf" }, point),
        Step::Show(Show::Sort(Sort { descending })) => if descending { "sd" } else { "sa" }.to_owned(),
        Step::Map(Map::Unary(operator)) => format!("{operator:?}"),
        Step::Map(Map::Add(by)) => amount(".+", Some(by)),
        Step::Map(Map::Subtract(by)) => amount(".-", Some(by)),
        Step::Subtracted => "subtracted".to_owned(),
    }
}
