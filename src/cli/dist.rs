//! `dicevm dist`.

use anyhow::Result;

use crate::args::{self, Common};
use crate::console::Console;
use crate::expressions;
use crate::report::{self, Reporter};

pub fn run(args: &args::DistArgs, common: &Common, console: &mut Console) -> Result<()> {
    let mut reporter = Reporter::new(&args.report, common)?;
    let expressions = expressions::read(&args.input, &args.report, common, console)?;
    let report = expressions
        .request
        .fractions(args.fractions)
        .choices(args.choices)
        .exact()
        .map_err(report::misuse_or_refusal)?;
    reporter.write(&report, console)
}
