//! Rolling programs.

use dicevm_vm::{
    AliasTable, Batch, Extreme, FaceOrigin, Fallible, Listed, Machine, Prompted, Recorder,
    Recording, RolledTotals, Simd, Source, Spent,
};

use crate::generator::in_bulk;
use crate::{DefaultGenerator, Error, FromRng, Generator, Program, Roll, Total};

/// A generator, and the memory that rolls reuse. Keep one for each thread.
///
/// For one seed or key, dialect, text and parameters, a roller that has only been given [`roll`](Self::roll)
/// and [`trace`](Self::trace) shows the same faces through either, on every platform and in every
/// later release. Nothing is promised about a roll after a [`fill`](Self::fill) or an error.
///
/// A clone rolls the same dice as the original, and so does a roller restored from its [`state`](Self::state).
#[derive(Debug)]
pub struct Roller<G = DefaultGenerator> {
    /// All that decides the next dice. The rest is scratch memory, which is neither cloned nor saved.
    pub(crate) generator: G,
    pub(crate) machine: Machine,
    pub(crate) record: Recorder,
    /// The words or faces that decided the last trace.
    inputs: Vec<i64>,
    pub(crate) batch: Option<Box<Batch>>,
}

impl Roller {
    /// A roller whose dice nobody can predict: it is ChaCha20, with a key from the operating system.
    ///
    /// As with any generator in Rust, a forked process gets a copy that rolls the same dice. Make a new roller there.
    ///
    /// # Panics
    ///
    /// If the operating system has no random bytes to give.
    pub fn new() -> Self {
        Self::from_generator(DefaultGenerator::new())
    }

    /// A roller whose dice are fixed by `key`, and cannot be predicted without it.
    ///
    /// A host can publish the hash of a random key before a game and the key after it, so that players can check every roll.
    ///
    /// ```
    /// let d20 = dicevm::compile("1d20")?;
    /// let played = dicevm::Roller::from_key([7; 32]).roll(&d20)?;
    /// let checked = dicevm::Roller::from_key([7; 32]).roll(&d20)?;
    /// assert_eq!(played, checked);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn from_key(key: [u8; 32]) -> Self {
        Self::from_generator(DefaultGenerator::from_key(key))
    }

    /// A roller whose dice are fixed by `seed`, for tests and replays. It is the fastest, but its dice can be predicted.
    #[inline]
    pub fn seeded(seed: u64) -> Self {
        Self::from_generator(DefaultGenerator::seeded(seed))
    }
}

impl Default for Roller {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Generator + Clone> Clone for Roller<G> {
    fn clone(&self) -> Self {
        Self::from_generator(self.generator.clone())
    }
}

impl<R: rand_core::Rng> Roller<FromRng<R>> {
    /// A roller that takes every die from a generator of `rand` 0.10, in [`fill`](Self::fill) too.
    ///
    /// ```
    /// let mut roller = dicevm::Roller::from_rng(rand::rng());
    /// assert!(roller.roll(&dicevm::compile("1d20")?)? <= 20);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn from_rng(rng: R) -> Self {
        Self::from_generator(FromRng(rng))
    }
}

impl<G: Generator> Roller<G> {
    /// A roller that takes every die from `generator`.
    #[inline]
    pub fn from_generator(generator: G) -> Self {
        Self {
            generator,
            machine: Machine::default(),
            record: Recorder::default(),
            inputs: Vec::new(),
            batch: None,
        }
    }

    /// Rolls once for the total. After a program's first, an ordinary roll allocates nothing. It refuses a program that
    /// [may end on a fraction](Program::may_end_on_fraction).
    #[inline(always)]
    pub fn roll(&mut self, program: &Program) -> Result<i64, Error> {
        program.check_is_whole("Roller::roll_total")?;
        self.roll_key(program)
    }

    /// The same as [`roll`](Self::roll), for a total that may be a fraction.
    pub fn roll_total(&mut self, program: &Program) -> Result<Total, Error> {
        if program.scale().is_rounded {
            return self.trace(program).map(|roll| roll.true_total());
        }
        self.roll_key(program).map(|key| program.scale().total(key))
    }

    #[inline(always)]
    pub(crate) fn roll_key(&mut self, program: &Program) -> Result<i64, Error> {
        // The algorithm is chosen once here, so that a PCG's kernels have no branch for each word.
        let total = match self.generator.as_pcg() {
            Some(pcg) => program.prepared().roll(&mut self.machine, pcg),
            None => program
                .prepared()
                .roll(&mut self.machine, &mut self.generator),
        };
        total.map_err(|problem| program.error(problem))
    }

    /// Rolls once, and keeps every die with its flags.
    #[inline]
    pub fn trace(&mut self, program: &Program) -> Result<Roll, Error> {
        let mut taping = Recording::new(&mut self.generator, &mut self.inputs);
        let total = self
            .machine
            .trace_random(program.traced_code(), &mut taping, &mut self.record);
        self.finish(program, total, FaceOrigin::Random)
    }

    /// Traces a roll whose dice show `faces`, in draw order.
    /// Too few, too many or an impossible one is an error.
    pub fn trace_faces(&mut self, program: &Program, faces: &[i64]) -> Result<Roll, Error> {
        let mut script = Listed::new(faces);
        let total = self.machine.trace(
            program.traced_code(),
            Source::Scripted(&mut script),
            &mut self.record,
        );
        faces.clone_into(&mut self.inputs);
        self.finish(
            program,
            total.and_then(|total| script.finish().map(|()| total)),
            FaceOrigin::Listed,
        )
    }

    /// Traces a roll whose dice come from elsewhere, such as another library's generator. For each die, `pick` is
    /// given its number of faces, and answers with the one that shows, counting from 1 for the lowest.
    ///
    /// ```
    /// let roll = dicevm::Roller::new().trace_with(&dicevm::compile("1d6 + 1dF")?, |faces| faces)?;
    /// assert_eq!(roll.text(), "[6]+[1]");
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn trace_with(
        &mut self,
        program: &Program,
        mut pick: impl FnMut(u64) -> u64,
    ) -> Result<Roll, Error> {
        self.inputs.clear();
        let mut script = Prompted {
            pick: &mut pick,
            faces: &mut self.inputs,
        };
        let total = self.machine.trace(
            program.traced_code(),
            Source::Scripted(&mut script),
            &mut self.record,
        );
        self.finish(program, total, FaceOrigin::Listed)
    }

    /// The same as [`trace`](Self::trace), for a roll that shares its limits with those that have `spent` so much.
    pub(crate) fn trace_sharing_limits(
        &mut self,
        program: &Program,
        spent: &mut Spent,
    ) -> Result<Roll, Error> {
        let mut taping = Recording::new(&mut self.generator, &mut self.inputs);
        let total = self.machine.trace_sharing_limits(
            program.traced_code(),
            &mut taping,
            &mut self.record,
            spent,
        );
        self.finish(program, total, FaceOrigin::Random)
    }

    /// Traces a roll in which each die shows its lowest face that can stand. Wild dice are plain,
    /// and dice added by explosions stay random. The total need not be the lowest there is.
    pub fn trace_min(&mut self, program: &Program) -> Result<Roll, Error> {
        self.trace_forced(program, Extreme::Lowest)
    }

    /// The same as [`trace_min`](Self::trace_min), with the highest faces.
    pub fn trace_max(&mut self, program: &Program) -> Result<Roll, Error> {
        self.trace_forced(program, Extreme::Highest)
    }

    fn trace_forced(&mut self, program: &Program, extreme: Extreme) -> Result<Roll, Error> {
        let mut taping = Recording::new(&mut self.generator, &mut self.inputs);
        let total = self.machine.trace(
            program.traced_code(),
            Source::Forced(extreme, &mut taping),
            &mut self.record,
        );
        self.finish(program, total, FaceOrigin::Forced(extreme))
    }

    #[inline(always)]
    fn finish(
        &mut self,
        program: &Program,
        total: Fallible<i64>,
        origin: FaceOrigin,
    ) -> Result<Roll, Error> {
        let total = total.map_err(|problem| program.error(problem))?;
        Ok(Roll::new(
            program.clone(),
            total,
            self.record.finish(&self.inputs),
            origin,
        ))
    }

    /// Fills `totals` with independent rolls, many at a time with SIMD. Every die is drawn.
    ///
    /// Slices of a few thousand are the quickest. The totals have the distribution of
    /// [`roll`](Self::roll), but are not the same sequence. After an error, they mean nothing.
    ///
    /// A roller with a key seeds a fast generator for each call. So the totals of one call could be predicted
    /// from each other, but they say nothing of any other call or roll.
    pub fn fill(&mut self, program: &Program, totals: &mut [i64]) -> Result<(), Error> {
        program.check_is_whole("Roller::fill_values")?;
        self.fill_keys(program, totals)
    }

    /// The same as [`fill`](Self::fill), for totals that may be fractions.
    pub fn fill_values(&mut self, program: &Program, values: &mut [f64]) -> Result<(), Error> {
        let mut keys = vec![0; values.len()];
        self.fill_keys(program, &mut keys)?;
        let scale = program.scale();
        for (value, key) in values.iter_mut().zip(keys) {
            *value = if scale.is_rounded {
                scale.total(key).to_f64()
            } else {
                scale.unscaled(key as f64)
            };
        }
        Ok(())
    }

    pub(crate) fn fill_keys(&mut self, program: &Program, totals: &mut [i64]) -> Result<(), Error> {
        let batch = self
            .batch
            .get_or_insert_with(|| Box::new(Batch::new(Simd::chosen())));
        in_bulk(&mut self.generator, |generator| {
            program
                .prepared()
                .fill(batch, &mut self.machine, generator, totals)
        })
        .map_err(|problem| program.error(problem))
    }

    /// Fills `totals` from a `table`, with the generator that [`fill`](Self::fill) would use.
    pub(crate) fn fill_from_table(&mut self, table: &AliasTable, totals: &mut [i64]) {
        let mut split_off = self.generator.split_off_pcg();
        match split_off.as_mut().or(self.generator.as_pcg()) {
            Some(pcg) => table.fill(pcg, totals),
            None => table.fill(&mut self.generator, totals),
        }
    }

    /// Makes the same rolls as [`fill`](Self::fill), for counting.
    pub(crate) fn append(
        &mut self,
        program: &Program,
        rolls: usize,
        totals: &mut RolledTotals,
    ) -> Result<(), Error> {
        let batch = self
            .batch
            .get_or_insert_with(|| Box::new(Batch::new(Simd::chosen())));
        in_bulk(&mut self.generator, |generator| {
            program
                .prepared()
                .append(batch, &mut self.machine, generator, rolls, totals)
        })
        .map_err(|problem| program.error(problem))
    }

    /// Makes the same roll as [`roll`](Self::roll), and puts its row in `row`.
    pub(crate) fn roll_row(&mut self, program: &Program, row: &mut Vec<i64>) -> Result<(), Error> {
        row.clear();
        let done = program
            .prepared()
            .roll_row(&mut self.machine, &mut self.generator, row);
        done.map_err(|problem| program.error(problem))
    }

    /// Makes the same rolls as [`fill`](Self::fill), and hands `take` the row of each.
    pub(crate) fn for_each_row(
        &mut self,
        program: &Program,
        rolls: usize,
        take: &mut dyn FnMut(&[i64]),
    ) -> Result<(), Error> {
        let batch = self
            .batch
            .get_or_insert_with(|| Box::new(Batch::new(Simd::chosen())));
        in_bulk(&mut self.generator, |generator| {
            program
                .prepared()
                .for_each_row(batch, &mut self.machine, generator, rolls, take)
        })
        .map_err(|problem| program.error(problem))
    }
}
