//! Running AnyDice programs, for `dicevm.anydice`.

use dicevm::Compiler;
use pyo3::prelude::*;

use crate::convert::raised;
use crate::limits::Limits;
use crate::odds::Odds;
use crate::waiting::interruptibly;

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
    let compiler = Compiler::new().limits(limits.map_or(usual, |limits| limits.over(usual)));
    let run = interruptibly(py, move |_| compiler.anydice(&text))?.map_err(raised)?;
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
