//! Simulations on another thread, so that a signal or a checkpoint never has to wait for a roll.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use dicevm::{Error, Monitor, Simulation, SimulationResult};

use crate::interrupt;

/// How often signals are looked for, and how long the chunks in hand then have to finish.
const TICK: Duration = Duration::from_millis(100);

static HAS_ABANDONED_A_RUN: AtomicBool = AtomicBool::new(false);

type Task = Box<dyn FnOnce() + Send>;

/// One thread for all the simulations of a command, since starting one costs more than a short run.
pub struct Background {
    tasks: Sender<Task>,
}

impl Background {
    pub fn start() -> Result<Self> {
        let (tasks, queue) = mpsc::channel::<Task>();
        let work = move || queue.into_iter().for_each(|task| task());
        thread::Builder::new()
            .spawn(work)
            .context("cannot start a thread")?;
        Ok(Self { tasks })
    }

    /// Waits for `start` to run the simulation, calling `on_tick` meanwhile. After a signal, it gives
    /// the chunks that are finished. The thread may then stay busy, and should be given nothing more.
    pub fn run(
        &self,
        simulation: Simulation<'static>,
        start: impl FnOnce(&Simulation<'static>) -> Result<SimulationResult, Error> + Send + 'static,
        mut on_tick: impl FnMut(&Monitor),
    ) -> Result<SimulationResult, Error> {
        let monitor = Monitor::new();
        let simulation = simulation
            .monitor(&monitor)
            .cancel_when(interrupt::is_pending);
        let (sender, receiver) = mpsc::channel();
        let task =
            move || _ = sender.send(panic::catch_unwind(AssertUnwindSafe(|| start(&simulation))));
        self.tasks
            .send(Box::new(task))
            .expect("the thread lives as long as its queue");
        loop {
            let is_last_chance = interrupt::is_pending();
            match receiver.recv_timeout(TICK) {
                Ok(outcome) => return outcome.unwrap_or_else(|cause| panic::resume_unwind(cause)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => unreachable!("every task sends its outcome"),
            }
            if is_last_chance && let Some(outcome) = monitor.abandon() {
                HAS_ABANDONED_A_RUN.store(true, Ordering::Relaxed);
                return outcome;
            }
            on_tick(&monitor);
        }
    }
}

/// The number of threads to ask for. 0 would share a pool with any run that was abandoned at the
/// prompt, and wait for its last rolls.
pub fn threads(asked: usize) -> usize {
    if asked == 0 && HAS_ABANDONED_A_RUN.load(Ordering::Relaxed) {
        return thread::available_parallelism().map_or(1, usize::from);
    }
    asked
}
