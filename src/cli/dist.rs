//! `dicevm dist`.

use anyhow::Result;

use crate::args::{self, Common};
use crate::console::Console;
use crate::report::{Report, Series};
use crate::sweep;

/// What compiling and bounding an expression is charged, for each of its bytes.
const WORK_PER_BYTE: u64 = 1_000;

pub fn run(args: &args::Dist, common: &Common, console: &mut Console) -> Result<()> {
    let mut report = Report::new(&args.report, &common.params, common.limits().odds_memory)?;
    // The whole sweep of an expression shares one budget of work, and the whole report one of memory.
    let (mut limits, mut failures) = (common.limits(), sweep::Failures::default());
    for mut job in sweep::jobs(&args.expressions, common)? {
        if job.is_first {
            limits = common.limits();
        }
        if failures.skips(&job, console) {
            continue;
        }
        limits.odds_memory = report.spare_bytes();
        job.compiler = job.compiler.limits(limits);
        match job.compile(console).and_then(|program| Ok((program.distribution()?, program))) {
            Ok((odds, program)) => {
                limits.odds_work =
                    limits.odds_work.saturating_sub(odds.work() + WORK_PER_BYTE * program.source().len() as u64);
                report.add(Series::exact(&program, odds))?;
            }
            Err(error) => report.add_failure(failures.report(&job, &error, console)),
        }
    }
    report.write(console)
}
