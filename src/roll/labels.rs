//! What each label adds to the total.
//!
//! Most of an expression is a weighted sum of its parts: `2*(a - b)` is twice `a` and minus twice `b`. So weights are
//! handed down from the root, and each part that cannot be split gives its value times its weight to the nearest
//! label on or around it. What no label has is then found by subtraction, so the shares always add up.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use dicevm_compiler::plain_form;
use dicevm_compiler::syntax::{Function, Infix, Kind, Prefix};
use dicevm_vm::{Binary, Flags};
use num_rational::BigRational as Ratio;
use num_traits::{One, ToPrimitive, Zero};

use super::results::{NodeResults, ReachedNode, ResultLink};
use crate::{Program, Roll};

impl Roll {
    /// What each label adds to the total, in order of first appearance, and then any rest under `None`.
    ///
    /// ```
    /// let hit = dicevm::compile("(2d6+3)[fire] + 1d8 - 2[ward]")?;
    /// let roll = dicevm::Roller::new().trace_faces(&hit, &[3, 4, 5])?;
    /// assert_eq!(roll.totals_by_label(), [(Some("fire"), 10), (Some("ward"), -2), (None, 5)]);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    ///
    /// The innermost label counts, and letter case does not matter. A factor or a divisor applies to each label
    /// under it, and what rounding leaves over is in the rest. So is a result that belongs to no one label,
    /// such as a comparison. The labels are the user's own text: escape them for wherever they go.
    pub fn totals_by_label(&self) -> Vec<(Option<&str>, i64)> {
        let labelled = self
            .program
            .syntax()
            .has_labels()
            .then(|| shares(&self.program, &self.results()));
        let mut totals = labelled.flatten().unwrap_or_default();
        let rest = i128::from(self.total)
            - totals
                .iter()
                .map(|&(_, share)| i128::from(share))
                .sum::<i128>();
        // Shares that cancel may be too large to list.
        let Ok(rest) = i64::try_from(rest) else {
            return vec![(None, self.total)];
        };
        if rest != 0 || totals.is_empty() {
            totals.push((None, rest));
        }
        totals
    }
}

/// A place in `Parts::labels`.
type Label = u32;

/// A ratio as a part stores it. A roll can have millions of parts, and nearly all their ratios are small whole numbers.
enum Stored {
    Whole(i64),
    Other(Box<Ratio>),
}

impl Stored {
    fn of(ratio: Ratio) -> Self {
        ratio
            .numer()
            .to_i64()
            .filter(|_| ratio.is_integer())
            .map_or_else(|| Self::Other(Box::new(ratio)), Self::Whole)
    }

    fn ratio(&self) -> Ratio {
        match self {
            Self::Whole(number) => Ratio::from_integer((*number).into()),
            Self::Other(ratio) => Ratio::clone(ratio),
        }
    }
}

/// Which labels the value of a part goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// Whichever is around it.
    Nobody,
    Only(Label),
    Several,
}

/// One node, one time that it was reached.
struct LabelledPart {
    /// `None` where it was never worked out.
    value: Option<Stored>,
    /// The label that follows it.
    label: Option<Label>,
    owner: Owner,
    /// Which of `Parts::summands` it is the sum of, if it has `Several` owners.
    summands: Range<u32>,
}

impl LabelledPart {
    fn value(&self) -> Option<Ratio> {
        self.value.as_ref().map(Stored::ratio)
    }
}

struct Parts<'a, 'results> {
    program: &'a Program,
    results: &'results NodeResults,
    /// Operands first.
    all: Vec<LabelledPart>,
    /// Earlier parts, each with its weight in a sum.
    summands: Vec<(usize, Stored)>,
    /// For each node, its last part.
    latest: Vec<usize>,
    /// As each was first spelled.
    labels: Vec<&'a str>,
    by_plain_form: HashMap<String, Label>,
}

/// The share of each label that has one, unless one is too large.
fn shares<'a>(program: &'a Program, results: &NodeResults) -> Option<Vec<(Option<&'a str>, i64)>> {
    let Parts {
        all,
        summands,
        labels,
        ..
    } = Parts::of(program, results);
    let mut shares: Vec<Option<Ratio>> = vec![None; labels.len()];
    // The weight of each part, and the label around it. Whatever uses a part comes after it.
    let mut handed = BTreeMap::from([(all.len() - 1, (Ratio::one(), None))]);
    while let Some((place, (weight, around))) = handed.pop_last() {
        let part = &all[place];
        let around = part.label.or(around);
        let mut give = |label: Option<Label>, weight: Ratio, part: &LabelledPart| {
            if let (Some(label), Some(value)) = (label, part.value()) {
                *shares[label as usize].get_or_insert_default() += weight * value;
            }
        };
        match part.owner {
            Owner::Only(label) => give(Some(label), weight, part),
            Owner::Nobody => give(around, weight, part),
            Owner::Several => {
                for (summand, factor) in
                    &summands[part.summands.start as usize..part.summands.end as usize]
                {
                    let weight = &weight * factor.ratio();
                    match handed.get_mut(summand) {
                        None => drop(handed.insert(*summand, (weight, around))),
                        Some((sum, label)) if *label == around => *sum += weight,
                        // A name is used under two labels, and this one takes its value whole.
                        Some(_) => give(around, weight, &all[*summand]),
                    }
                }
            }
        }
    }
    let given = labels
        .into_iter()
        .zip(shares)
        .filter_map(|(label, share)| Some((label, share?)));
    given
        .map(|(label, share)| Some((Some(label), share.to_integer().to_i64()?)))
        .collect()
}

impl<'a, 'results> Parts<'a, 'results> {
    /// Walks on a stack of our own, since a chain of operators can be very deep.
    fn of(program: &'a Program, results: &'results NodeResults) -> Self {
        let latest = vec![0; program.syntax().size()];
        let mut parts = Self {
            program,
            results,
            all: Vec::new(),
            summands: Vec::new(),
            latest,
            labels: Vec::new(),
            by_plain_form: HashMap::new(),
        };
        let mut waiting = vec![(results.root(), None)];
        let mut finished = Vec::new();
        while let Some((reached, first_operand)) = waiting.pop() {
            if let Some(first) = first_operand {
                parts.add(reached, &finished.split_off(first));
                finished.push(parts.all.len() - 1);
            } else {
                waiting.push((reached, Some(finished.len())));
                waiting.extend(
                    results
                        .operands_in_play(reached)
                        .into_iter()
                        .rev()
                        .map(|operand| (operand, None)),
                );
            }
        }
        parts
    }

    fn add(&mut self, reached: ReachedNode, operands: &[usize]) {
        let label = self
            .program
            .syntax()
            .labels_of(reached.node)
            .next()
            .map(|label| {
                let text = self.program.text(label).trim();
                *self
                    .by_plain_form
                    .entry(plain_form(text))
                    .or_insert_with(|| {
                        self.labels.push(text);
                        self.labels.len() as Label - 1
                    })
            });
        let summands = self.summands(reached, operands);
        let value = self
            .results
            .total(reached)
            .map(|total| Ratio::from_integer(total.into()));
        let value = value.or_else(|| self.fraction(reached, summands.as_ref()?));
        let owners = |parts: &mut dyn Iterator<Item = usize>| {
            let owners = parts.map(|part| self.all[part].owner);
            owners
                .reduce(|one, other| if one == other { one } else { Owner::Several })
                .unwrap_or(Owner::Nobody)
        };
        let owner = match &summands {
            Some(summands) => owners(&mut summands.iter().map(|&(part, _)| part)),
            None => match owners(&mut self.carriers(reached, operands).into_iter()) {
                Owner::Several => Owner::Nobody,
                owner @ (Owner::Nobody | Owner::Only(_)) => owner,
            },
        };
        let owner = label
            .filter(|_| owner == Owner::Nobody)
            .map_or(owner, Owner::Only);
        let first_summand = self.summands.len() as u32;
        let summands = summands
            .filter(|_| owner == Owner::Several)
            .unwrap_or_default();
        self.summands.extend(
            summands
                .into_iter()
                .map(|(part, weight)| (part, Stored::of(weight))),
        );
        let summands = first_summand..self.summands.len() as u32;
        self.latest[reached.node as usize] = self.all.len();
        self.all.push(LabelledPart {
            value: value.map(Stored::of),
            label,
            owner,
            summands,
        });
    }

    /// The value of a step of exact arithmetic, which the roll did not note.
    fn fraction(&self, reached: ReachedNode, summands: &[(usize, Ratio)]) -> Option<Ratio> {
        if let Kind::Decimal {
            numerator,
            denominator,
        } = self.program.syntax()[reached.node].kind
        {
            return Some(Ratio::new(numerator.into(), denominator.into()));
        }
        summands
            .iter()
            .map(|(part, weight)| Some(self.all[*part].value()? * weight))
            .sum()
    }

    /// The parts that a node is a weighted sum of, but for rounding. It is `None` if it is no such sum.
    fn summands(&self, reached: ReachedNode, operands: &[usize]) -> Option<Vec<(usize, Ratio)>> {
        let syntax = self.program.syntax();
        let each_once =
            |parts: &[usize]| Some(parts.iter().map(|&part| (part, Ratio::one())).collect());
        let unlabelled = |part: usize| {
            self.all[part]
                .value()
                .filter(|_| self.all[part].owner == Owner::Nobody)
        };
        match syntax[reached.node].kind {
            Kind::Decimal { .. } => each_once(&[]),
            Kind::Name { value } if !matches!(syntax[value].kind, Kind::Bound { .. }) => {
                each_once(&[self.latest[value as usize]])
            }
            Kind::Parentheses(_)
            | Kind::Prefix(Prefix::Plus, _)
            | Kind::Total { .. }
            | Kind::Hoisted { .. }
            | Kind::Given { .. }
            | Kind::Let { .. }
            | Kind::Use { .. }
            | Kind::Call(Function::Floor | Function::Ceil | Function::Round | Function::Trunc, _) => {
                each_once(&operands[operands.len() - 1..])
            }
            // Which branch a constant took is not noted.
            Kind::If { .. } | Kind::Match { .. } if operands.len() == 2 => {
                each_once(&operands[1..])
            }
            Kind::Call(Function::Repeat, _) if reached.result.is_some() => {
                each_once(operands.get(1..)?)
            }
            Kind::List(_)
            | Kind::Infix {
                operator: Infix::Apply(Binary::Add) | Infix::Join,
                ..
            } => each_once(operands),
            Kind::Group { ranking, .. } if syntax[ranking].is_empty() => each_once(operands),
            Kind::Prefix(Prefix::Minus, _) => Some(vec![(operands[0], -Ratio::one())]),
            Kind::Infix {
                operator: Infix::Apply(Binary::Subtract),
                ..
            } => Some(vec![
                (operands[0], Ratio::one()),
                (operands[1], -Ratio::one()),
            ]),
            Kind::Infix {
                operator: Infix::Apply(Binary::Multiply),
                ..
            } => {
                let scaled = |part: usize, by: usize| Some(vec![(part, unlabelled(by)?)]);
                scaled(operands[0], operands[1]).or_else(|| scaled(operands[1], operands[0]))
            }
            Kind::Infix {
                operator: Infix::Apply(Binary::Divide(_)) | Infix::FloorDivide,
                ..
            } => Some(vec![(
                operands[0],
                unlabelled(operands[1])
                    .filter(|divisor| !divisor.is_zero())?
                    .recip(),
            )]),
            Kind::Modified { pool, .. } => self.kept_members(reached, pool),
            _ => None,
        }
    }

    /// The members that a group's modifiers kept, if they did no more than drop some.
    fn kept_members(&self, modified: ReachedNode, group: u32) -> Option<Vec<(usize, Ratio)>> {
        let syntax = self.program.syntax();
        let (Kind::Group { members, ranking }, ResultLink::Dice(totals)) =
            (syntax[group].kind, &self.results[modified.result?].link)
        else {
            return None;
        };
        let kept = self
            .results
            .dice(totals.clone())
            .iter()
            .filter(|total| total.is_kept())
            .map(|total| {
                let member = self.latest[*syntax[members].get(total.place as usize)? as usize];
                let is_unchanged =
                    self.all[member].value() == Some(Ratio::from_integer(total.value.into()));
                (is_unchanged && !total.flags.intersects(Flags::SCORED | Flags::AGAIN))
                    .then(|| (member, Ratio::one()))
            });
        kept.collect::<Option<_>>()
            .filter(|_| syntax[ranking].is_empty())
    }

    /// The operands of anything else that pass their label on to it, if they have just the one.
    fn carriers(&self, reached: ReachedNode, operands: &[usize]) -> Vec<usize> {
        match self.program.syntax()[reached.node].kind {
            Kind::Modified { .. }
            | Kind::Group { .. }
            | Kind::Call(Function::Abs | Function::Nth, _) => operands[..1].to_vec(),
            Kind::Infix {
                operator: Infix::Apply(Binary::Multiply),
                ..
            } => operands.to_vec(),
            // A floor or a cap, as in `max(1, 1d6[fire])`.
            Kind::Call(Function::Min | Function::Max, items) => {
                let is_rolled = |node: u32| self.program.facts()[node].value.is_none();
                let all = operands.iter().zip(&self.program.syntax()[items]);
                all.filter(|&(_, &node)| is_rolled(node))
                    .map(|(&part, _)| part)
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
