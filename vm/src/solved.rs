//! What a roll cannot find for itself: the long run of a `loop … forever`, and best play. The exact engine works
//! each out when a roll first needs it, and it is kept with the code.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use crate::bytecode::tree::FreeSlots;
use crate::picks::PickTable;
use crate::rules::pool::Pool;
use crate::{Code, ErrorKind, Faces, Fallible, Flags, Problem};

/// A state is drawn by a die with so many faces, which is as fine as the chances themselves are.
const FACES: i64 = 1 << 53;

/// The values of a named pool, in ascending order, and its faces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct NamedPool {
    pub values: Vec<i64>,
    pub faces: Option<Faces>,
}

/// All that the long run of a loop depends on: the names up to the last of its state. Those that it does not read are blank.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LoopStart {
    pub the_loop: usize,
    pub numbers: Vec<i64>,
    pub pools: Vec<NamedPool>,
}

/// The states of a long run.
#[derive(Debug)]
pub(crate) struct LongRun {
    /// The numbers of each state, and then for each pool its length and its values.
    rows: Vec<Box<[i64]>>,
    /// Indexed like the rows: the highest face that draws each.
    last_faces: Vec<i64>,
}

impl LongRun {
    fn new(states: Vec<(Box<[i64]>, f64)>) -> Self {
        let whole: f64 = states.iter().map(|(_, chance)| chance).sum();
        let mut so_far = 0.0;
        let last_face = |(_, chance): &(_, f64)| {
            so_far += chance;
            (so_far / whole * FACES as f64).round() as i64
        };
        let last_faces = states.iter().map(last_face).collect();
        Self {
            rows: states.into_iter().map(|(row, _)| row).collect(),
            last_faces,
        }
    }

    /// The die that draws a state.
    pub fn die() -> Faces {
        Faces::run(1, FACES)
    }

    /// The state that a `face` of that die draws.
    pub fn state(&self, face: i64) -> &[i64] {
        &self.rows[self.last_faces.partition_point(|&last| last < face)]
    }
}

#[derive(Debug, Default)]
struct LongRuns {
    by_start: HashMap<LoopStart, Fallible<Arc<LongRun>>>,
    /// They share one budget.
    work_done: u64,
    bytes_held: u64,
}

/// What has been worked out for one program.
#[derive(Debug, Default)]
pub(crate) struct Solved {
    /// Indexed like `Code::loops`: the names that the round of each reads.
    names_read: OnceLock<Vec<FreeSlots>>,
    long_runs: RwLock<LongRuns>,
    /// One for each choice, in order. A refusal is kept too.
    pick_tables: OnceLock<Fallible<Vec<PickTable>>>,
    /// It is held while those are made, so that threads do not each spend the budget.
    solving_game: Mutex<()>,
}

impl Code {
    /// The table of the choice at `at`.
    #[inline]
    pub(crate) fn pick_table(&self, at: usize) -> Fallible<&PickTable> {
        let tables = self.pick_tables()?;
        Ok(&tables[tables.partition_point(|table| table.at < at)])
    }

    /// Solves the program's game, unless that has been done.
    #[inline]
    pub(crate) fn pick_tables(&self) -> Fallible<&[PickTable]> {
        let solved = self.solved.get_or_init(Box::default);
        let tables = match solved.pick_tables.get() {
            Some(known) => known,
            None => self.solve_game(solved)?,
        };
        tables.as_deref().map_err(Problem::clone)
    }

    #[cold]
    fn solve_game<'s>(&self, solved: &'s Solved) -> Fallible<&'s Fallible<Vec<PickTable>>> {
        let _turn = solved.solving_game.lock();
        if let Some(known) = solved.pick_tables.get() {
            return Ok(known);
        }
        match make_pick_tables(self) {
            Err(problem) if problem.kind() == ErrorKind::Cancelled => Err(problem),
            tables => Ok(solved.pick_tables.get_or_init(|| tables)),
        }
    }

    /// The long run of the loop with this `index`, given the slots of the `numbers` and `pools` as it starts.
    pub(crate) fn long_run(
        &self,
        index: usize,
        numbers: &[i64],
        pools: &[Pool],
    ) -> Fallible<Arc<LongRun>> {
        let start = self.loop_start(index, numbers, pools)?;
        let long_runs = &self.solved.get_or_init(Box::default).long_runs;
        if let Some(known) = long_runs
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .by_start
            .get(&start)
        {
            return known.clone();
        }
        let mut long_runs = long_runs.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = long_runs.by_start.get(&start) {
            return known.clone();
        }
        let limits = self
            .limits
            .with_odds_work(self.limits.odds_work.saturating_sub(long_runs.work_done));
        let limits =
            limits.with_odds_memory(limits.odds_memory.saturating_sub(long_runs.bytes_held));
        let solved = solve(self, &start, limits, &mut long_runs.work_done);
        let words = solved
            .iter()
            .flatten()
            .map(|(row, _)| row.len() + 4)
            .sum::<usize>()
            + start.words();
        long_runs.bytes_held += 8 * words as u64;
        let solved = solved.map(|states| Arc::new(LongRun::new(states)));
        // A refusal is kept too, or each roll would spend the budget again.
        if !solved
            .as_ref()
            .is_err_and(|problem| problem.kind() == ErrorKind::Cancelled)
            && long_runs.bytes_held <= self.limits.odds_memory
        {
            long_runs.by_start.insert(start, solved.clone());
        }
        solved
    }

    fn loop_start(&self, index: usize, numbers: &[i64], pools: &[Pool]) -> Fallible<LoopStart> {
        let solved = self.solved.get_or_init(Box::default);
        let names_read = solved.names_read.get_or_init(|| {
            self.loops
                .iter()
                .map(|it| self.free_slots(it.next.clone()))
                .collect()
        });
        let read = &names_read[index];
        let state = &self.loops[index].state;
        let number = |slot: u16| {
            if state.numbers.contains(&slot) || read.numbers.contains(&slot) {
                numbers[usize::from(slot)]
            } else {
                0
            }
        };
        let pool = |slot: u16| {
            if !state.pools.contains(&slot) && !read.pools.contains(&slot) {
                return Ok(NamedPool::default());
            }
            let pool = &pools[usize::from(slot)];
            if pool.dice.iter().any(|die| {
                die.flags
                    .intersects(Flags::SCORED | Flags::SUBTRACTED | Flags::NEGATED)
            }) {
                return Err(Problem::new(
                    ErrorKind::Invalid,
                    "a loop that goes on `forever` cannot read the dice of a pool that has a target; name their count",
                ));
            }
            let mut values: Vec<_> = pool.kept().collect();
            values.sort_unstable();
            Ok(NamedPool {
                values,
                faces: pool.faces.clone(),
            })
        };
        Ok(LoopStart {
            the_loop: index,
            numbers: (0..state.numbers.end).map(number).collect(),
            pools: (0..state.pools.end).map(pool).collect::<Fallible<_>>()?,
        })
    }
}

impl LoopStart {
    fn words(&self) -> usize {
        16 + self.numbers.len()
            + self
                .pools
                .iter()
                .map(|pool| 8 + pool.values.len())
                .sum::<usize>()
    }
}

// A host that only rolls can be built with `--cfg dicevm_rolls_only`. The linker then drops the exact engine.
#[cfg(all(feature = "exact", not(dicevm_rolls_only)))]
use crate::exact::{games::make_pick_tables, long_run_from as solve};

#[cfg(any(not(feature = "exact"), dicevm_rolls_only))]
fn solve(
    _: &Code,
    _: &LoopStart,
    _: crate::Limits,
    _: &mut u64,
) -> Fallible<Vec<(Box<[i64]>, f64)>> {
    Err(needs_exact_odds("`forever`"))
}

#[cfg(any(not(feature = "exact"), dicevm_rolls_only))]
fn make_pick_tables(_: &Code) -> Fallible<Vec<PickTable>> {
    Err(needs_exact_odds("best play"))
}

#[cfg(any(not(feature = "exact"), dicevm_rolls_only))]
fn needs_exact_odds(what: &str) -> Problem {
    Problem::new(
        ErrorKind::Invalid,
        format!("{what} needs exact odds, which this build leaves out"),
    )
}
