//! Instructions as text.

use crate::LoopKind;
use crate::Step;
use crate::bytecode::DiceTerm;
use crate::{
    Again, Binary, BlockOp, Choice, Code, Counted, Draw, Effect, EndOp, Explode, Extras,
    FailureRule, Fields, Filter, Map, Mark, Modifier, NumberOp, Numbering, Op, Point, PoolOp,
    Reroll, RerollAbove, Score, Selection, Show, Sides, Slots, Sort, Span, TakenPart, Unique,
    Valuation, Wave, Wild,
};

impl Code {
    /// Each instruction in words, with the text that it came from. `?` is a number from the stack.
    pub fn disassemble(&self) -> impl Iterator<Item = (String, Span)> {
        (0..self.ops.len()).map(|at| (self.describe(at), self.sites[at].span))
    }

    fn describe(&self, at: usize) -> String {
        match self.ops[at] {
            Op::Number(op) => match op {
                NumberOp::Constant(value) => format!("Constant {value}"),
                NumberOp::Unary(operator) => format!("{operator:?}"),
                NumberOp::Binary(operator) => describe_operator(operator),
                NumberOp::BinaryWith(operator, right) => {
                    format!("{} {right}", describe_operator(operator))
                }
                NumberOp::Expect { .. } => "Expect".to_owned(),
            },
            Op::RollTotal(term) => format!(
                "RollTotal {}",
                self.describe_term(&self.terms[term as usize])
            ),
            Op::RollPool(term) => format!(
                "RollPool {}",
                self.describe_term(&self.terms[term as usize])
            ),
            Op::Pool(PoolOp::Modify(index)) => {
                format!("Modify {}", describe_step(self.modifiers[index as usize]))
            }
            Op::Pool(PoolOp::List(len)) => format!("List {len}"),
            Op::Pool(PoolOp::Regroup(regroup)) => format!("{regroup:?}"),
            Op::Pool(PoolOp::Choose {
                player,
                takes_count,
            }) => {
                format!(
                    "Choose {} as {player:?}",
                    if takes_count { "several" } else { "one" }
                )
            }
            Op::Pool(op) => format!("{op:?}"),
            Op::Record(Fields { numbers, pools }) => {
                format!("Record of {numbers} numbers, {pools} pools")
            }
            Op::Load { pool, slot } => format!("Load {} {slot}", number_or_pool(pool)),
            Op::Block(op) => self.describe_opener(at, op),
            Op::End(op) => match op {
                EndOp::Else { len } => format!("Else, through {}", at + len as usize),
                EndOp::Next { .. } => "Next".to_owned(),
                EndOp::Where(_) => "Where".to_owned(),
                EndOp::NextElement(_) => "NextElement".to_owned(),
                EndOp::While(_) => "While".to_owned(),
                EndOp::NextRound(_) => "NextRound".to_owned(),
            },
        }
    }

    fn describe_opener(&self, at: usize, op: BlockOp) -> String {
        let last = self.after(at) - 1;
        match op {
            BlockOp::If {
                len,
                has_lookup: false,
            } => format!("If, through {}", at + len as usize),
            BlockOp::If {
                len,
                has_lookup: true,
            } => format!("If, through {}, or look up", at + len as usize),
            BlockOp::Let { pool, slot } => {
                format!("Let {} {slot}, through {last}", number_or_pool(pool))
            }
            BlockOp::Repeat { pool, steps: _ } => {
                format!("Repeat into a {}, through {last}", number_or_pool(pool))
            }
            BlockOp::Unpack(index) => format!(
                "Unpack {}, through {last}",
                slots(&self.unpackings[index as usize])
            ),
            BlockOp::For(index) => {
                let each = &self.fors[index as usize];
                format!(
                    "For number {} into {:?}, through {last}",
                    each.slot, each.gather
                )
            }
            BlockOp::Loop(index) => {
                let the_loop = &self.loops[index as usize];
                let name = match the_loop.kind {
                    LoopKind::While => "Loop",
                    LoopKind::Forever => "Loop forever",
                    LoopKind::Retry => "Loop of tries",
                };
                format!("{name} {}, through {last}", slots(&the_loop.state))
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
        self.steps_of(term).iter().fold(dice, |text, (step, _)| {
            format!("{text} {}", describe_step(step.map(Some)))
        })
    }
}

fn number_or_pool(is_pool: bool) -> &'static str {
    if is_pool { "pool" } else { "number" }
}

fn slots(Slots { numbers, pools }: &Slots) -> String {
    if pools.is_empty() {
        format!("numbers {numbers:?}")
    } else {
        format!("numbers {numbers:?}, pools {pools:?}")
    }
}

fn describe_operator(operator: Binary) -> String {
    if let Binary::Divide(rounding) = operator {
        format!("Divide{rounding:?}")
    } else {
        format!("{operator:?}")
    }
}

fn number(number: Option<i64>) -> String {
    number.map_or_else(|| "?".to_owned(), |number| number.to_string())
}

fn describe_choice(
    Choice {
        points,
        has_top_face,
        highest,
        lowest,
    }: Choice,
) -> String {
    let points = points
        .iter()
        .map(|point| format!("{}{}", point.compare.symbol(), point.number));
    let ranks = [("h", highest), ("l", lowest)]
        .into_iter()
        .filter(|&(_, dice)| dice > 0);
    let parts = points.chain(has_top_face.then(|| "=top".to_owned()));
    parts
        .chain(ranks.map(|(end, dice)| format!("{end}{dice}")))
        .collect::<Vec<_>>()
        .join(",")
}

fn describe_step(step: Modifier) -> String {
    let point =
        |point: Point<Option<i64>>| format!("{}{}", point.compare.symbol(), number(point.number));
    let when =
        |name: &str, when: Option<_>| format!("{name}{}", when.map(point).unwrap_or_default());
    let amount =
        |name: &str, amount: Option<_>| format!("{name}{}", amount.map(number).unwrap_or_default());
    match step {
        Step::Draw(Draw::Wild(Wild { explodes })) => {
            if explodes { "wild!" } else { "wild" }.to_owned()
        }
        Step::Map(Map::AtLeast(low)) => amount("min", Some(low)),
        Step::Map(Map::AtMost(high)) => amount("max", Some(high)),
        Step::Draw(Draw::Explode(Explode {
            when: point,
            extras,
            penetrates,
        })) => {
            let name = match extras {
                Extras::Chained => "!",
                Extras::Waves => "x",
                Extras::Compounded => "!!",
            };
            when(
                &format!("{name}{}", if penetrates { "p" } else { "" }),
                point,
            )
        }
        Step::Draw(Draw::Reroll(Reroll { when: point, once })) => {
            when(if once { "ro" } else { "r" }, point)
        }
        Step::Draw(Draw::RerollAbove(RerollAbove { face })) => amount("rr", face),
        Step::Draw(Draw::Unique(Unique { when: point, once })) => {
            when(if once { "uo" } else { "u" }, point)
        }
        Step::Draw(Draw::Landing(landing)) => {
            let rerolls = landing.rerolls().map(|(when, once)| {
                Reroll {
                    when: Some(when),
                    once,
                }
                .into()
            });
            let steps = rerolls.chain(landing.explosion().map(Step::from));
            steps
                .map(|step| describe_step(step.map(Some)))
                .collect::<Vec<_>>()
                .join("&")
        }
        Step::Draw(Draw::Wave(Wave { choice, effect })) => {
            let (name, cap) = match effect {
                Effect::ReplaceOnce { cap } => ("replace-once", cap),
                Effect::ReplaceUntilNone => ("replace", None),
                Effect::Add { repeats, cap } => (if repeats { "add" } else { "add-once" }, cap),
            };
            format!(
                "{name}({}){}",
                describe_choice(choice),
                cap.map(|cap| format!("-up-to-{cap}")).unwrap_or_default()
            )
        }
        Step::Filter(Filter {
            choice,
            keeps,
            scale,
        }) => {
            let scale = scale
                .map(|scale| format!("*{}", number(scale)))
                .unwrap_or_default();
            format!(
                "{}({}){scale}",
                if keeps { "keep" } else { "drop" },
                describe_choice(choice)
            )
        }
        Step::Value(Valuation { counted, deduction }) => {
            let counted = counted.map_or(String::new(), |counted| match counted {
                Counted::Meeting(meeting) => point(meeting.map(Some)),
                Counted::TopFace => "=top".to_owned(),
                Counted::Even => "even".to_owned(),
                Counted::Odd => "odd".to_owned(),
            });
            let deduction = deduction.map(|it| {
                when(
                    if it.is_of_value { "sf" } else { "df" },
                    Some(it.when.map(Some)),
                )
            });
            counted + &deduction.unwrap_or_default()
        }
        Step::Again(Again { face }) => amount("a", face),
        Step::Select(Selection::Ranks {
            keep_high,
            keep_low,
            drop_low,
            drop_high,
        }) => [
            ("kh", keep_high),
            ("kl", keep_low),
            ("dl", drop_low),
            ("dh", drop_high),
        ]
        .into_iter()
        .filter(|(_, given)| given.is_some())
        .map(|(name, given)| amount(name, given))
        .collect(),
        Step::Select(Selection::Take {
            part: TakenPart::Highest,
            amount: given,
        }) => amount("h", given),
        Step::Select(Selection::Take {
            part: TakenPart::Lowest,
            amount: given,
        }) => amount("l", given),
        Step::Select(Selection::Take {
            part: TakenPart::Middle,
            amount: given,
        }) => amount("m", given),
        Step::Score(Score {
            success,
            failure: FailureRule::Never,
            must_be_possible: _,
        }) => point(success),
        Step::Score(Score {
            success,
            failure: FailureRule::LowestFace,
            must_be_possible: _,
        }) => amount("f", Some(success.number)),
        Step::Score(Score {
            success,
            failure: FailureRule::When(failure),
            must_be_possible: _,
        }) => {
            format!("{}f{}", point(success), point(failure))
        }
        Step::Show(Show::Mark(Mark {
            when: point,
            success,
        })) => when(if success { "cs" } else { "cf" }, point),
        Step::Show(Show::Sort(Sort { descending })) => {
            if descending { "sd" } else { "sa" }.to_owned()
        }
        Step::Map(Map::Unary(operator)) => format!("{operator:?}"),
        Step::Map(Map::Add(by)) => amount(".+", Some(by)),
        Step::Map(Map::Subtract(by)) => amount(".-", Some(by)),
        Step::Subtracted => "subtracted".to_owned(),
    }
}
