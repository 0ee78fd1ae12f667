//! The instructions that have blocks, on symbols.
//!
//! Both branches of an `if` are translated, which is harmless since no gate can fail. A loop is a residual,
//! though what they read from a pool is a reading.

use std::ops::Range;
use std::rc::Rc;

use super::translate::{Symbol, SymbolicRecord, Translator, Want};
use crate::bytecode::blocks::Loop;
use crate::exact::chance::Chance;
use crate::exact::walk::{Number, Stop, SymbolicPool};
use crate::{Compare, Slots};

pub(super) type Translated = Result<Option<Symbol>, Stop>;

/// The values of some names, in the order of their slots. `None` is a residual.
#[derive(Default)]
pub(super) struct SymbolNames {
    numbers: Vec<Option<Number>>,
    pools: Vec<Option<Rc<SymbolicPool>>>,
}

impl SymbolNames {
    pub fn number(number: Option<Number>) -> Self {
        Self {
            numbers: vec![number],
            pools: Vec::new(),
        }
    }

    fn open(slots: &Slots) -> Self {
        Self {
            numbers: vec![None; slots.numbers.len()],
            pools: vec![None; slots.pools.len()],
        }
    }

    fn of(symbol: &Symbol) -> Self {
        match symbol {
            Symbol::Number(number) => Self::number(Some(number.clone())),
            Symbol::Pool(pool) => Self {
                numbers: Vec::new(),
                pools: vec![Some(pool.clone())],
            },
            Symbol::Record(record) => Self {
                numbers: record.numbers.iter().cloned().map(Some).collect(),
                pools: record.pools.iter().cloned().map(Some).collect(),
            },
        }
    }
}

impl<C: Chance> Translator<'_, '_, C> {
    pub fn translate_block(&mut self, block: &Range<usize>, want: Want) -> Translated {
        self.translate(self.code.result_of(block), want)
    }

    /// Does `work` with more `names`. The evaluator gets their slots too, and the numbers that are certain.
    fn with_names<T>(
        &mut self,
        names: SymbolNames,
        work: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let outside = self.evaluator.bindings.counts();
        let may_add_sources = self.may_add_sources;
        let certain = names
            .numbers
            .iter()
            .map(|number| number.as_ref().and_then(Number::certain).unwrap_or(0));
        self.evaluator.bind_blanks(certain, names.pools.len())?;
        // Dice that meet an residual pool would have to be read in full. They are left to a later walk.
        self.may_add_sources &= names.pools.iter().all(Option::is_some);
        self.numbers.extend(names.numbers);
        self.pools.extend(names.pools);
        let result = work(self)?;
        self.numbers
            .truncate(outside.numbers - self.outer_names.numbers);
        self.pools.truncate(outside.pools - self.outer_names.pools);
        self.evaluator.bindings.truncate(outside);
        self.may_add_sources = may_add_sources;
        Ok(result)
    }

    /// The same, for blocks that a roll may run several times.
    pub fn repeating<T>(
        &mut self,
        names: SymbolNames,
        work: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.with_names(names, |translator| {
            translator.may_add_sources = false;
            work(translator)
        })
    }

    pub fn branch(&mut self, at: usize, want: Want) -> Translated {
        let place = self.code.operand(at);
        let condition = self.translate(place, want)?;
        let branches = self
            .code
            .branches(at)
            .map(|block| self.code.result_of(&block));
        if let Some(known) = condition
            .as_ref()
            .and_then(|condition| condition.number().certain())
        {
            let taken = self.translate(branches[usize::from(known == 0)], want)?;
            self.make_output(place, condition.filter(|_| taken.is_none()));
            return Ok(taken);
        }

        let want = if condition.is_some() { want } else { Want::Any };
        let outside = std::mem::replace(&mut self.is_in_branch, true);
        let then = self.translate(branches[0], want)?;
        let otherwise = self.translate(branches[1], want)?;
        self.is_in_branch = outside;
        let is_true = |it: Symbol| {
            self.circuit
                .compare(Compare::NotEqual, it.number(), &Number::of(0))
        };
        let bit = condition.map(is_true).transpose()?;
        if let (Some(bit), Some(then), Some(otherwise)) = (&bit, &then, &otherwise) {
            return self.choose(bit, then, otherwise).map(Some);
        }
        self.make_output(place, bit.map(Symbol::Number));
        self.make_output(branches[0], then);
        self.make_output(branches[1], otherwise);
        Ok(None)
    }

    fn choose(&mut self, bit: &Number, then: &Symbol, otherwise: &Symbol) -> Result<Symbol, Stop> {
        let circuit = &mut self.circuit;
        Ok(match then {
            Symbol::Number(then) => circuit.choose(bit, then, otherwise.number())?.into(),
            Symbol::Pool(then) => circuit.choose_pool(bit, then, otherwise.pool())?.into(),
            Symbol::Record(then) => {
                let mut record = SymbolicRecord {
                    numbers: Vec::new(),
                    pools: Vec::new(),
                };
                for (then, otherwise) in then.numbers.iter().zip(&otherwise.record().numbers) {
                    record.numbers.push(circuit.choose(bit, then, otherwise)?);
                }
                for (then, otherwise) in then.pools.iter().zip(&otherwise.record().pools) {
                    record
                        .pools
                        .push(Rc::new(circuit.choose_pool(bit, then, otherwise)?));
                }
                Symbol::Record(Rc::new(record))
            }
        })
    }

    pub fn bind(&mut self, at: usize, is_pool: bool, want: Want) -> Translated {
        // A source is rolled whichever branch is taken, so the dice of many arms would multiply.
        let want_of_value = if self.is_in_branch && !is_pool {
            Want::Any
        } else {
            Want::Symbol
        };
        let value = self.translate(self.code.operand(at), want_of_value)?;
        let open = if is_pool {
            SymbolNames {
                numbers: Vec::new(),
                pools: vec![None],
            }
        } else {
            SymbolNames::number(None)
        };
        self.translate_body(at, value, open, &self.code.body(at), want)
    }

    /// The record of some numbers that are `wanted` of the pool which the root binds.
    pub fn record_of_readings(&mut self, wanted: &[usize]) -> Result<Symbol, Stop> {
        let pool = self.translate(self.code.operand(self.root), Want::Symbol)?;
        self.with_names(SymbolNames::of(&pool.ok_or(Stop::Declined)?), |it| {
            let mut numbers = Vec::new();
            for &reading in wanted {
                let symbol = it.translate(reading, Want::Symbol)?.ok_or(Stop::Declined)?;
                numbers.push(symbol.number().clone());
            }
            let pools = Vec::new();
            Ok(Symbol::Record(Rc::new(SymbolicRecord { numbers, pools })))
        })
    }

    pub fn unpack(&mut self, at: usize, slots: &Slots, want: Want) -> Translated {
        let record = self.translate(self.code.operand(at), want)?;
        self.translate_body(
            at,
            record,
            SymbolNames::open(slots),
            &self.code.body(at),
            want,
        )
    }

    /// The `body` of the instruction at `at`, which binds a `value`, or else these `open` names.
    fn translate_body(
        &mut self,
        at: usize,
        value: Option<Symbol>,
        open: SymbolNames,
        body: &Range<usize>,
        want: Want,
    ) -> Translated {
        let names = value.as_ref().map_or(open, SymbolNames::of);
        match (
            self.with_names(names, |it| it.translate_block(body, want))?,
            value,
        ) {
            (Some(result), Some(_)) => return Ok(Some(result)),
            // The value must still be rolled, since that may fail.
            (result, None) => self.make_output(self.code.result_of(body), result),
            (None, Some(value)) => {
                let blank = self.blanked(&value)?;
                self.make_output(self.code.operand(at), Some(blank));
            }
        }
        Ok(None)
    }

    /// What an residual body needs of its names: just the certain numbers, since each other use is in a reading.
    fn blanked(&mut self, value: &Symbol) -> Result<Symbol, Stop> {
        let blank = |number: &Number| Number::of(number.certain().unwrap_or(0));
        let empty = Rc::new(self.circuit.pool(&[], Vec::new())?);
        Ok(match value {
            Symbol::Number(number) => blank(number).into(),
            Symbol::Pool(_) => Symbol::Pool(empty),
            Symbol::Record(record) => {
                let numbers = record.numbers.iter().map(blank).collect();
                Symbol::Record(Rc::new(SymbolicRecord {
                    numbers,
                    pools: vec![empty; record.pools.len()],
                }))
            }
        })
    }

    pub fn residual_loop(&mut self, at: usize, parts: &Loop) -> Translated {
        let mut names = SymbolNames::open(&parts.state);
        // The slot of `rounds`.
        names.numbers.push(None);
        self.output_operand(at)?;
        self.residual_blocks(at, names)
    }

    pub fn residual_repeat(&mut self, at: usize) -> Translated {
        self.output_operand(at)?;
        self.residual_blocks(at, SymbolNames::default())
    }

    fn output_operand(&mut self, at: usize) -> Result<(), Stop> {
        let operand = self.translate(self.code.operand(at), Want::Any)?;
        self.make_output(self.code.operand(at), operand);
        Ok(())
    }

    /// Makes residuals of the blocks of the instruction at `at`, which repeats them with these `names`.
    pub fn residual_blocks(&mut self, at: usize, names: SymbolNames) -> Translated {
        self.repeating(names, |translator| {
            for block in translator.code.blocks(at) {
                let result = translator.translate_block(&block, Want::Any)?;
                translator.make_output(translator.code.result_of(&block), result);
            }
            Ok(None)
        })
    }
}
