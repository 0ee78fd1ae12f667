//! The budget of the exact engine. Work is charged before it is done, so a refusal is quick.

use std::cell::Cell;

use super::cancellation::CancelFlag;
use super::rational::meter;
use crate::{ErrorKind, Fallible, Limits, Problem, Simd};

/// What things cost, in multiplications of a vectorised loop.
pub(super) mod price {
    /// Working out one gate of a walk, or carrying one of its values.
    pub const GATE: u64 = 5;
    /// Finding the state that a move of a walk comes to.
    pub const STATE: u64 = 50;
    /// Carrying a chance from one state of a loop to another.
    pub const MOVE: u64 = 5;
    /// Reading or writing one element that is not part of such a loop.
    pub const ELEMENT: u64 = 8;
    /// One instruction, or one operator applied to a pair of outcomes.
    pub const OPERATION: u64 = 30;
    /// Making or hashing a short row of a record.
    pub const ROW: u64 = 100;
    /// Making a small distribution or pool, or sorting one outcome into place.
    pub const ALLOCATION: u64 = 300;
    /// Finding or adding an entry in a map.
    pub const LOOK_UP: u64 = 700;
}

/// What one question may still spend. Every distribution borrows it, which is the lifetime `'b`.
pub(super) struct Budget {
    work_left: Cell<u64>,
    bytes_reserved: Cell<u64>,
    /// The work, or the bytes, that were last asked for in vain.
    refused: Cell<u64>,
    pub limits: Limits,
    /// The most chance that all the cuts together may lose.
    pub largest_tail: f64,
    /// The most chance that one cut may add to the tail, before it is refined.
    largest_cut: f64,
    /// How much finer than that the cuts are to be.
    refinement: Cell<f64>,
    /// The least chance that any state of a loop has had.
    faintest_state: Cell<f64>,
    /// Whether some loop is not shown to end within the limits.
    pub has_open_loop: bool,
    /// Whether it also pays for what the [`meter`] of fractions reads.
    is_metered: bool,
    /// Once this is raised, every charge is refused. So the engine stops just as it does when the work runs out.
    cancel_flag: Option<CancelFlag>,
    pub simd: Simd,
}

impl Budget {
    pub fn new(limits: Limits, largest_cut: f64, has_open_loop: bool) -> Self {
        let work_left = Cell::new(limits.odds_work);
        let bytes_reserved = Cell::new(0);
        Self {
            work_left,
            bytes_reserved,
            refused: Cell::new(0),
            limits,
            largest_tail: super::LARGEST_TAIL,
            largest_cut,
            refinement: Cell::new(1.0),
            faintest_state: Cell::new(1.0),
            has_open_loop,
            is_metered: false,
            cancel_flag: CancelFlag::of_this_thread(),
            simd: Simd::chosen(),
        }
    }

    /// The same budget, for work in fractions. A thread can have only one such at a time.
    pub fn metered(self) -> Self {
        meter::start(self.work_left.get(), self.limits.odds_memory);
        Self {
            is_metered: true,
            ..self
        }
    }

    /// Pays for the arithmetic on fractions since the last charge. If this fails, its results are not to be used.
    #[inline(never)]
    pub fn charge_meter(&self) -> Fallible<()> {
        let spare_bytes = self.limits.odds_memory - self.bytes_reserved.get();
        self.work_left.set(
            meter::charge_meter(self.work_left.get(), spare_bytes).map_err(Resource::exhausted)?,
        );
        Ok(())
    }

    /// The same budget, for odds that may lose no more than this `tail`.
    pub fn with_tail(self, tail: f64) -> Self {
        Self {
            largest_cut: self.largest_cut * tail / self.largest_tail,
            largest_tail: tail,
            ..self
        }
    }

    /// The most chance that one cut may add to the tail.
    pub fn largest_cut(&self) -> f64 {
        self.largest_cut * self.refinement.get()
    }

    /// The most that all the loops which a roll runs just once may add to it.
    pub fn largest_cut_of_a_loop(&self) -> f64 {
        self.largest_tail / 10.0 * self.refinement.get()
    }

    /// Makes every later cut smaller by this `factor`.
    pub fn refine_cuts(&self, factor: f64) {
        self.refinement.set(self.refinement.get() * factor);
    }

    pub fn note_faintest_state(&self, chance: f64) {
        self.faintest_state
            .set(self.faintest_state.get().min(chance));
    }

    pub fn faintest_state(&self) -> f64 {
        self.faintest_state.get()
    }

    pub fn work_done(&self) -> u64 {
        self.limits.odds_work - self.work_left.get()
    }

    #[inline]
    pub fn charge(&self, items: impl TryInto<u64>, price: u64) -> Fallible<()> {
        let work = items.try_into().unwrap_or(u64::MAX).saturating_mul(price);
        let Some(left) = self.work_left.get().checked_sub(work) else {
            return Err(self.refuse(Resource::Work, work));
        };
        if self.cancel_flag.as_ref().is_some_and(CancelFlag::is_raised) {
            return Err(self.refuse(Resource::Work, work));
        }
        self.work_left.set(left);
        if self.is_metered {
            self.charge_meter()
        } else {
            Ok(())
        }
    }

    /// Refuses now what would be refused part of the way through. It charges nothing.
    pub fn check_work(&self, items: u128, price: u64) -> Fallible<()> {
        let work = items
            .saturating_mul(price.into())
            .try_into()
            .unwrap_or(u64::MAX);
        if work > self.work_left.get() {
            Err(self.refuse(Resource::Work, work))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn refuse(&self, resource: Resource, amount: u64) -> Problem {
        self.refused.set(amount);
        resource.exhausted()
    }

    /// After a refusal: whether most of what was wanted came after so much `work` had been done.
    pub fn was_mostly_after(&self, work: u64) -> bool {
        (self.work_done() - work).saturating_add(self.refused.get()) >= work
    }

    /// Refuses memory that would not fit. It reserves nothing.
    pub fn check_memory(&self, items: impl TryInto<u64>, bytes_each: usize) -> Fallible<()> {
        self.reserve(items, bytes_each).map(drop)
    }

    pub fn reserve(
        &self,
        items: impl TryInto<u64>,
        bytes_each: usize,
    ) -> Fallible<Reservation<'_>> {
        let mut memory = Reservation::empty(self);
        memory.grow(items, bytes_each)?;
        Ok(memory)
    }

    /// Whether memory can be spared for results that may be asked for again.
    pub fn has_spare_memory(&self) -> bool {
        let in_fractions = if self.is_metered {
            meter::bytes_held()
        } else {
            0
        };
        self.bytes_reserved.get() + in_fractions < self.limits.odds_memory / 4
    }
}

/// Memory that counts against the budget until this is dropped.
pub(super) struct Reservation<'b> {
    budget: &'b Budget,
    bytes: u64,
}

impl<'b> Reservation<'b> {
    pub fn empty(budget: &'b Budget) -> Self {
        Self { budget, bytes: 0 }
    }

    pub fn grow(&mut self, items: impl TryInto<u64>, bytes_each: usize) -> Fallible<()> {
        let bytes = items
            .try_into()
            .unwrap_or(u64::MAX)
            .saturating_mul(bytes_each as u64);
        let reserved = self.budget.bytes_reserved.get();
        if bytes > self.budget.limits.odds_memory - reserved {
            return Err(self.budget.refuse(Resource::Memory, bytes));
        }
        self.budget.bytes_reserved.set(reserved + bytes);
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget
            .bytes_reserved
            .set(self.budget.bytes_reserved.get() - self.bytes);
    }
}

#[derive(Clone, Copy)]
pub(super) enum Resource {
    Work,
    Memory,
}

impl Resource {
    #[cold]
    pub fn exhausted(self) -> Problem {
        let name = match self {
            Self::Work => "work",
            Self::Memory => "memory",
        };
        Problem::new(
            ErrorKind::Budget,
            format!("the exact odds of this would pass the budget's limit on {name}"),
        )
    }
}
