//! Running programs of AnyDice.

use dicevm_anydice::{Chances, Settings};
use dicevm_compiler::SourceMap;

use crate::{Compiler, Distribution, Error, Fractions, Warning};

/// What an AnyDice program gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnyDice {
    /// Its outputs, in order. There is at least one.
    pub outputs: Vec<AnyDiceOutput>,
    /// Where the maximum function depth cut its results short, or where a fault of the site makes its answer differ.
    pub warnings: Vec<Warning>,
}

/// One output of an AnyDice program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnyDiceOutput {
    /// Its name, or `output 1` and so on. This is the user's own text: escape it for wherever it goes.
    pub name: String,
    /// `None` for the empty die, which has no outcomes. Its [sampler](Distribution::sampler) rolls the output.
    pub odds: Option<Distribution>,
    /// The same as fractions, if those were worked out.
    pub fractions: Option<Fractions>,
}

/// Runs an AnyDice program, with the default limits.
///
/// ```
/// let run = dicevm::anydice("loop N over {1..3} { output [highest N of 4d6] named \"best [N]\" }")?;
/// let last = &run.outputs[2];
/// assert_eq!(last.name, "best 3");
/// assert_eq!(last.odds.as_ref().map(|odds| odds.percentile(50.0)), Some(12));
/// # Ok::<(), dicevm::Error>(())
/// ```
pub fn anydice(text: &str) -> Result<AnyDice, Error> {
    Compiler::new().anydice(text)
}

impl Compiler {
    /// Runs an AnyDice program. Of the compiler's settings, only the limits apply: the program may be as long as the
    /// limit on expansion, and all its outputs share one budget for exact odds.
    pub fn anydice(&self, text: &str) -> Result<AnyDice, Error> {
        self.run_anydice(text, false, false)
    }

    /// The same, with exact fractions for every output.
    pub fn anydice_in_fractions(&self, text: &str) -> Result<AnyDice, Error> {
        self.run_anydice(text, true, false)
    }

    /// The same by the plain rules alone, which the tests hold the quick ways to.
    #[doc(hidden)]
    pub fn anydice_plainly(&self, text: &str) -> Result<AnyDice, Error> {
        self.run_anydice(text, false, true)
    }

    fn run_anydice(
        &self,
        text: &str,
        wants_fractions: bool,
        is_plain: bool,
    ) -> Result<AnyDice, Error> {
        let map = SourceMap::default();
        let settings = Settings {
            limits: self.limits,
            wants_fractions,
            is_plain,
        };
        let run = dicevm_anydice::run(text, settings)
            .map_err(|problem| Error::new(problem, text, &map))?;
        let output = |output: dicevm_anydice::Output| {
            let (odds, fractions) = match output.chances {
                None => (None, None),
                Some(Chances::Floats(odds)) => (Some(odds), None),
                Some(Chances::Fractions(fractions)) => {
                    let fractions = Fractions::new(None, fractions);
                    (Some(fractions.in_floats()), Some(fractions))
                }
            };
            AnyDiceOutput {
                name: output.name,
                odds: odds.map(|odds| Distribution::new(None, odds)),
                fractions,
            }
        };
        Ok(AnyDice {
            outputs: run.outputs.into_iter().map(output).collect(),
            warnings: run
                .warnings
                .into_iter()
                .map(|problem| Warning::new(problem, text, &map))
                .collect(),
        })
    }
}
