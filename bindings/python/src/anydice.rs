//! Running AnyDice programs, for `dicevm.anydice`.

use dicevm::{Compiler, ErrorKind};
use pyo3::prelude::*;

use crate::convert::raised;
use crate::limits::Limits;
use crate::odds::Odds;
use crate::waiting::interruptibly;

/// Most programs take less time than starting a thread does. So each first gets this much work on the caller's thread,
/// which is too little to keep a Ctrl-C waiting.
const QUICK_WORK: u64 = 20_000_000;

/// The name of an output, and its odds unless it is the empty die.
type Output = (String, Option<Odds>);

/// The outputs of a program, and its warnings.
#[pyfunction]
pub fn _anydice(
    py: Python,
    text: String,
    limits: Option<&Limits>,
) -> PyResult<(Vec<Output>, Vec<String>)> {
    let usual = dicevm::Limits::default();
    let limits = limits.map_or(usual, |limits| limits.over(usual));
    let quick_limits = limits.with_odds_work(limits.odds_work.min(QUICK_WORK));
    let run = match py.detach(|| Compiler::new().limits(quick_limits).anydice(&text)) {
        Err(error) if error.kind() == ErrorKind::Budget => {
            interruptibly(py, move |_| Compiler::new().limits(limits).anydice(&text))?
        }
        quick_run => quick_run,
    };
    let run = run.map_err(raised)?;
    let output = |output: dicevm::AnyDiceOutput| {
        let odds = output
            .odds
            .map(|odds| Odds::of_output(output.name.clone(), odds));
        (output.name, odds)
    };
    let warnings = run
        .warnings
        .iter()
        .map(|warning| warning.render())
        .collect();
    Ok((run.outputs.into_iter().map(output).collect(), warnings))
}
