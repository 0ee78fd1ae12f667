//! How values come into a circuit: as constants, as dice or as cards.

use std::rc::Rc;

use super::translate::{Symbol, SymbolicRecord, Translator, Want};
use crate::bytecode::DiceTerm;
use crate::bytecode::tree::ValueType;
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::engine::value::ValueDist;
use crate::exact::pool::{DiceGroup, GroupedPool, Worth};
use crate::exact::record::RowFields;
use crate::exact::walk::{DiceKind, DiceSource, Item, Number, Stop, SymbolicPool};
use crate::{Selection, Sides, check_count, check_deal};

impl<'b, C: Chance> Translator<'_, 'b, C> {
    /// The value of an expression that reads no pool of the walk, from the rest of the engine.
    pub fn evaluate(&mut self, at: usize, want: Want) -> Result<Option<Symbol>, Stop> {
        let ops = self.code.extent(at);
        let kind = self.code.type_of(at);
        if matches!(kind, ValueType::Record(_)) && self.is_random(at) {
            return Ok(None);
        }
        self.steps_of_a_roll += self.share_of_rolls * ops.len() as f64;
        let value = if self.is_random(at) {
            // Each case comes to it again.
            let reads = self.evaluator.reads(&ops)?;
            self.evaluator.evaluate_once(ops, &reads)?
        } else {
            self.evaluator.evaluate(ops)?
        };

        Ok(Some(match (value, kind) {
            (ValueDist::Number(number), _) => self.number_of(&number, want)?.into(),
            (ValueDist::Pool(pool), _) => {
                let (chance, case) = pool.case(self.cases.pick(pool.case_count()));
                self.weight = self.weight.times(chance);
                self.tail += pool.tail;
                self.pool_of(case)?.into()
            }
            (ValueDist::Record(record), ValueType::Record(fields)) => {
                let fields = RowFields::of(record.certain().ok_or(Stop::Declined)?, fields);
                let numbers = fields
                    .numbers
                    .iter()
                    .map(|&number| Number::checked(number))
                    .collect::<Result<_, _>>()?;
                let pools = fields
                    .pools()
                    .map(|values| self.pool_of(&GroupedPool::list(&values)).map(Rc::new));
                Symbol::Record(Rc::new(SymbolicRecord {
                    numbers,
                    pools: pools.collect::<Result<_, _>>()?,
                }))
            }
            (ValueDist::Record(_), ValueType::Number | ValueType::Pool) => {
                unreachable!("the expression is a record")
            }
        }))
    }

    fn number_of(&mut self, number: &Dist<'b, C>, want: Want) -> Result<Number, Stop> {
        if let Some(value) = number.certain() {
            return Number::checked(value);
        }
        if want == Want::Constant {
            self.evaluator
                .budget
                .charge(number.size(), price::ELEMENT)?;
            let picked = number
                .outcomes()
                .nth(self.cases.pick(number.outcomes().count()));
            let (value, chance) = picked.expect("it is one of them");
            self.weight = self.weight.times(&chance);
            self.tail += number.tail();
            return Number::checked(value);
        }
        // It is the one die of a pool.
        let die = self.pool_of(&GroupedPool::default().with(number, 1))?;
        self.circuit.total(&die)
    }

    fn pool_of(&mut self, case: &GroupedPool<'b, C>) -> Result<SymbolicPool, Stop> {
        let worth = case
            .groups
            .first()
            .map_or(Worth::default(), |group| group.worth);
        let mut sources = Vec::new();
        let mut items = Vec::new();
        if case.groups.iter().any(|group| group.worth != worth) {
            return Err(Stop::Declined);
        }
        let (mixed, others) = mixed_sizes(&case.groups);
        if let Some(largest) = mixed.iter().max_by_key(|group| group.die.size()) {
            let (faces, chances): (Vec<_>, _) = largest.die.outcomes().rev().unzip();
            self.evaluator
                .budget
                .charge(faces.len() * mixed.len(), price::ELEMENT)?;
            let dice_with = |sides: usize| {
                mixed
                    .iter()
                    .filter(|group| group.die.size() >= sides)
                    .map(|group| group.count)
                    .sum()
            };
            let dice_with_face = (1..=faces.len()).rev().map(dice_with).collect();
            sources.push(self.circuit.add_source(DiceSource {
                size: dice_with(1),
                faces,
                deck: None,
                dice_with_face,
            })?);
            self.face_chances.push(chances);
        }
        for group in others {
            if let Some(value) = group.die.certain() {
                items.push(Item {
                    value: Number::checked(value)?,
                    count: Number::of(group.count as i64),
                });
                continue;
            }
            let (faces, chances) = group.die.outcomes().rev().unzip();
            sources.push(self.circuit.add_source(DiceSource {
                size: group.count,
                faces,
                deck: None,
                dice_with_face: Vec::new(),
            })?);
            self.face_chances.push(chances);
        }
        self.tail += case.tail();

        let mut pool = self.circuit.pool(&sources, items)?;
        if !case.keeps_all() {
            let below = Number::of(case.kept.start as i64);
            let above = Number::of((case.size() - case.kept.end) as i64);
            let window = Selection::Ranks {
                keep_high: None,
                keep_low: None,
                drop_low: Some(&below),
                drop_high: Some(&above),
            };
            pool = self
                .circuit
                .modify(&pool, window.into())?
                .ok_or(Stop::Declined)?;
        }
        pool.kind = DiceKind::Known(case.faces.clone());
        Ok(pool.worth(worth))
    }

    /// So many `cards`, if their number and the `deck` are certain.
    pub fn deal(
        &mut self,
        cards: &Number,
        deck: &SymbolicPool,
    ) -> Result<Option<SymbolicPool>, Stop> {
        let tallies = self.circuit.tallies(deck)?;
        let copies: Option<Vec<_>> = tallies
            .iter()
            .map(|it| Some((it.value, it.count.certain()? as u64)))
            .collect();
        let (Some(cards), Some(copies)) = (cards.certain(), copies) else {
            return Ok(None);
        };
        check_deal(cards, copies.iter().map(|&(_, copies)| copies).sum())?;
        self.hand(cards as u64, copies.into_iter()).map(Some)
    }

    /// The dice of a term that [`is_a_hand`](crate::exact::engine::method::is_a_hand), if its operands are certain.
    pub fn unique_dice(
        &mut self,
        term: &DiceTerm,
        operands: &[&Symbol],
    ) -> Result<Option<SymbolicPool>, Stop> {
        let code = self.code;
        let budget = self.evaluator.budget;
        let mut rolled = operands.iter().map(|operand| operand.number().certain());
        let Some(count) = term.count.or_else(|| rolled.next()?) else {
            return Ok(None);
        };
        let faces = match (&term.sides, rolled.next().flatten()) {
            (Sides::Fixed(faces), _) => faces.clone(),
            (Sides::Rolled(numbering), Some(sides)) => numbering.faces(sides)?,
            (Sides::Rolled(_), None) => return Ok(None),
        };
        check_count("dice", count, &budget.limits)?;
        check_deal(count, faces.size())?;
        budget.check_memory(faces.size(), 4 * size_of::<i64>())?;

        let mut dice = self.hand(
            count as u64,
            (faces.low()..=faces.high()).rev().map(|face| (face, 1)),
        )?;
        dice.kind = DiceKind::Known(Some(faces));
        for (step, _) in &code.steps_of(term)[1..] {
            let numbers = step
                .numbers()
                .map(Number::checked)
                .collect::<Result<Vec<_>, _>>()?;
            let mut numbers = numbers.iter();
            let step = step.map(|_| numbers.next().expect("it has one"));
            dice = self.circuit.modify(&dice, step)?.ok_or(Stop::Declined)?;
        }
        Ok(Some(dice))
    }

    /// So many `cards`, from a deck with so many copies of each value, highest first.
    fn hand(
        &mut self,
        cards: u64,
        deck: impl Iterator<Item = (i64, u64)>,
    ) -> Result<SymbolicPool, Stop> {
        if cards == 0 {
            return self.circuit.pool(&[], Vec::new());
        }
        let source = self.circuit.add_source(DiceSource::of_cards(cards, deck))?;
        self.face_chances.push(Vec::new());
        self.circuit.pool(&[source], Vec::new())
    }
}

/// Those of the `groups` that are fair dice from 1 up, if there are several such, and then the others.
fn mixed_sizes<'a, 'b, C: Chance>(
    groups: &'a [DiceGroup<'b, C>],
) -> (Vec<&'a DiceGroup<'b, C>>, Vec<&'a DiceGroup<'b, C>>) {
    let (mixed, others): (Vec<_>, _) = groups
        .iter()
        .partition(|group| group.die.is_fair_from_one());
    if mixed.len() > 1 {
        (mixed, others)
    } else {
        (Vec::new(), groups.iter().collect())
    }
}
