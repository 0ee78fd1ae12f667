//! The simulations that a command line asks for, and with `--continue`, how far they have come.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result, bail, ensure};
use dicevm::report::{Job, Notice, Request};
use dicevm::{Simulation, SimulationResult};

use super::runner;
use crate::result_file::{self, ResultFile};
use crate::{args, report, save};

pub struct RunPlan<'a> {
    args: &'a args::Sim,
    pub seed: u64,
    /// What `--continue` found. It is empty if the run starts from nothing.
    earlier: Vec<SimulationResult>,
}

impl<'a> RunPlan<'a> {
    pub fn new(args: &'a args::Sim, saves_to_a_file: bool, most_bytes: u64) -> Result<Self> {
        let mut earlier = Vec::new();
        if let Some(path) = args.output.as_deref().filter(|_| args.continues) {
            ensure!(
                saves_to_a_file,
                "{}: it is not a plain file",
                cannot_continue(args)
            );
            if !save::is_missing_or_empty(path) {
                earlier =
                    result_file::read(path, most_bytes).with_context(|| cannot_continue(args))?;
            }
        }
        let seed = args.seed.or(earlier.first().map(SimulationResult::seed));
        Ok(Self {
            args,
            seed: seed.unwrap_or_else(|| RandomState::new().hash_one(0)),
            earlier,
        })
    }

    /// The simulation at this place among the command's results.
    pub fn simulation(&self, place: usize, job: &Job) -> Simulation<'static> {
        let args = self.args;
        let mut simulation = Simulation::new(job.program())
            .count(args.count)
            .seed(self.seed)
            .engine(args.engine);
        if let Some(name) = job.name() {
            simulation = simulation.name(name);
        }
        if let Some((index, parts)) = args.shard {
            simulation = simulation.shard(index, parts);
        }
        match self.earlier.get(place) {
            Some(earlier) => simulation.continue_from(earlier.clone()),
            None => simulation,
        }
    }

    /// Every result as it stands before any rolling, or `None` if some of them do not compile.
    /// It is an error if `output` holds anything but results of this `request`.
    pub fn outline(
        &mut self,
        request: &Request,
        output: &ResultFile,
    ) -> Result<Option<Vec<SimulationResult>>> {
        if !self.earlier.is_empty() {
            // These have been checked, so the run need not check them again.
            self.earlier = self
                .checked_earlier(request)
                .with_context(|| cannot_continue(self.args))?;
            return Ok(Some(self.earlier.clone()));
        }
        let Ok(outline) = self.starting_points(request)? else {
            return Ok(None);
        };
        output.check_contents(|earlier| {
            // The file is this run's if the run could go on from it.
            let older = Self { earlier, ..*self }.checked_earlier(request)?;
            result_file::check_same_run(&outline.iter().collect::<Vec<_>>(), &older, |_, _| true)
        })?;
        Ok(Some(outline))
    }

    /// The earlier results, if `request` can go on from each of them.
    fn checked_earlier(&self, request: &Request) -> Result<Vec<SimulationResult>> {
        let found = self.earlier.len();
        let expected = request.clone().draft()?.size();
        ensure!(
            found == expected,
            "it has {found} results, and this run has {expected}"
        );
        match self.starting_points(request)? {
            Ok(results) => Ok(results),
            Err(failure) => bail!("not every expression of this run compiles: {failure}"),
        }
    }

    /// Where each simulation starts from. The inner error is that of the first expression which does not compile.
    fn starting_points(&self, request: &Request) -> Result<Result<Vec<SimulationResult>, Notice>> {
        let mut draft = request.clone().draft()?;
        let mut place = 0;
        while let Some(job) = draft.next_job() {
            let start = runner::starting_point(self.simulation(place, &job), self.args)?;
            draft.add(job, Ok(start)).map_err(report::refusal)?;
            place += 1;
        }
        Ok(
            match draft
                .notices()
                .iter()
                .find(|notice| matches!(notice, Notice::Failure(_)))
            {
                Some(failure) => Err(failure.clone()),
                None => Ok(draft.finish().simulations().cloned().collect()),
            },
        )
    }
}

fn cannot_continue(args: &args::Sim) -> String {
    format!(
        "cannot continue {}",
        args.output.clone().unwrap_or_default().display()
    )
}
