//! Rolling the chunks of one thread.

use std::sync::{Arc, Mutex};

use dicevm_vm::{AliasTable, RolledTotals};

use super::chunks::{SLICE, generator_of, rolls_in};
use super::ledger::{Account, Ledger};
use super::rows::RowCounter;
use crate::{Engine, Error, Generator, Program, Roller, Sampler};

/// An engine, with what it rolls from. All the workers share one.
pub(super) enum TotalSource<'a> {
    Scalar(&'a Program),
    Batch(&'a Program),
    Table(Sampler),
    /// For records and lists. The table gives an index among the rows.
    RowTable(AliasTable, Vec<Box<[i64]>>),
}

impl<'a> TotalSource<'a> {
    pub fn new(program: &'a Program, engine: Engine) -> Result<Self, Error> {
        Ok(match engine {
            Engine::Scalar => Self::Scalar(program),
            Engine::Batch => Self::Batch(program),
            Engine::Table if program.code().record().is_some() => {
                let odds = program.distribution()?;
                let chances: Vec<_> = (0..).zip(odds.rows().map(|(_, chance)| chance)).collect();
                Self::RowTable(
                    AliasTable::new(&chances),
                    odds.rows().map(|(row, _)| row.into()).collect(),
                )
            }
            Engine::Table => Self::Table(program.distribution()?.sampler_of_keys()),
        })
    }
}

/// What a run needs of its totals.
#[derive(Clone, Copy)]
pub(super) enum Keeping {
    /// Only how often each came up, so they may stay in narrow lanes.
    Counts,
    /// Each one too, in order, in [`Totals::wide`].
    EveryTotal,
}

pub(super) struct Worker<'a> {
    source: &'a TotalSource<'a>,
    ledger: &'a Ledger,
    account: Arc<Mutex<Account>>,
    wanted: Keeping,
    roller: Roller,
    /// A chunk waits here until it is whole, since a result can hold only whole chunks.
    totals: RolledTotals,
    /// So do the counts of its rows, if it has records or lists.
    rows: Option<RowCounter>,
}

impl<'a> Worker<'a> {
    pub fn new(source: &'a TotalSource<'a>, ledger: &'a Ledger, wanted: Keeping) -> Self {
        Self {
            source,
            ledger,
            account: ledger.open_account(),
            wanted,
            roller: Roller::seeded(0),
            totals: RolledTotals::default(),
            rows: RowCounter::new(&ledger.program),
        }
    }

    /// Takes a chunk, rolls it, enters it in the ledger, and gives its totals. It gives `None` once
    /// the run is over, whether finished, failed or abandoned.
    pub fn roll_next_chunk(&mut self) -> Option<&RolledTotals> {
        let chunk = self.ledger.take_chunk(&self.account)?;
        if let Err(error) = self.roll(chunk) {
            self.ledger.fail(chunk, error);
            return None;
        }
        let is_entered = self
            .ledger
            .enter(&self.account, &self.totals, self.rows.as_mut());
        is_entered.then_some(&self.totals)
    }

    /// Leaves off early if the run is abandoned, since the ledger will then refuse the chunk.
    fn roll(&mut self, chunk: u64) -> Result<(), Error> {
        let ledger = self.ledger;
        self.roller.generator = generator_of(ledger.setup.seed, chunk);
        self.totals.clear();
        let rolls = rolls_in(chunk..chunk + 1, ledger.setup.planned_count) as usize;
        let slice = match self.source {
            TotalSource::Batch(program) => program.prepared().slice_len(),
            TotalSource::Scalar(_) | TotalSource::Table(_) | TotalSource::RowTable(..) => SLICE,
        };
        let mut starts = (0..rolls)
            .step_by(slice)
            .take_while(|_| !ledger.is_abandoned());
        starts.try_for_each(|start| self.roll_slice(slice.min(rolls - start)))
    }

    fn roll_slice(&mut self, rolls: usize) -> Result<(), Error> {
        let Self {
            source,
            wanted,
            roller,
            totals,
            rows,
            ledger: _,
            account: _,
        } = self;
        // Once nothing else is counted, the totals alone are quicker, and the dice are the same.
        match (*source, rows.as_mut().filter(|rows| !rows.has_given_up())) {
            (TotalSource::Scalar(program), None) => {
                for total in grow(&mut totals.wide, rolls) {
                    *total = roller.roll_key(program)?;
                }
            }
            (TotalSource::Scalar(program), Some(rows)) => {
                let mut row = Vec::new();
                for total in grow(&mut totals.wide, rolls) {
                    roller.roll_row(program, &mut row)?;
                    *total = row[0];
                    rows.add(&row, 1);
                }
            }
            (TotalSource::Batch(program), None) => match wanted {
                Keeping::Counts => roller.append(program, rolls, totals)?,
                Keeping::EveryTotal => roller.fill_keys(program, grow(&mut totals.wide, rolls))?,
            },
            (TotalSource::Batch(program), Some(rows)) => {
                roller.for_each_row(program, rolls, &mut |row| {
                    totals.wide.push(row[0]);
                    rows.add(row, 1);
                })?
            }
            (TotalSource::Table(sampler), _) => sampler.fill(roller, grow(&mut totals.wide, rolls)),
            (TotalSource::RowTable(table, all_rows), mut rows) => {
                for total in grow(&mut totals.wide, rolls) {
                    let row = &all_rows[table.total(roller.generator.next_word()) as usize];
                    *total = row[0];
                    if let Some(rows) = &mut rows {
                        rows.add(row, 1);
                    }
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) {
        self.ledger.close_account(&self.account);
    }
}

/// Room for `more` totals at the end.
fn grow(totals: &mut Vec<i64>, more: usize) -> &mut [i64] {
    let start = totals.len();
    totals.resize(start + more, 0);
    &mut totals[start..]
}
