//! From a player's chat message to what a bot sends back.

mod layout;

use dicevm_compiler::{Message, MessageRoll, Settings, SourceMap, read_message};
use dicevm_vm::Spent;
use serde::Serialize;

use crate::{Compiler, Error, Generator, Limits, Program, Roll, Roller};

/// The answer to a chat message. With serde, it has the JSON of the command `dicevm reply`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// What to send. It is never empty, has at most 2,000 characters, and mentions nobody.
    pub markdown: String,
    /// Every roll, in order. There are none after an error.
    pub rolls: Vec<Roll>,
    /// What was wrong, which `markdown` then explains to the player. Its span is in the message.
    pub error: Option<Error>,
}

impl<G: Generator> Roller<G> {
    /// Rolls all that a player's `message` asks for: repeats, several rolls, comments, `adv`, `dis`, `crit`, and
    /// rolls in `[[…]]` inside a sentence.
    ///
    /// Unless the `compiler` was given limits, they are [a public bot's](Limits::public_bot). All the rolls of one
    /// message share them.
    ///
    /// ```
    /// let reply = dicevm::Roller::seeded(1).reply(&dicevm::Compiler::new(), "!r 2#3d1; 1d1+2 shove");
    /// assert_eq!(reply.rolls.len(), 3);
    /// assert!(reply.markdown.ends_with("1d1 (**1**) + 2 = `3` — shove"));
    /// ```
    pub fn reply(&mut self, compiler: &Compiler, message: &str) -> Reply {
        match self.roll_message(compiler, message) {
            Ok((asked, rolls)) => Reply {
                markdown: layout::of_rolls(message, &asked, &rolls),
                rolls,
                error: None,
            },
            Err(error) => Reply {
                markdown: layout::of_error(&error),
                rolls: Vec::new(),
                error: Some(error),
            },
        }
    }

    fn roll_message(
        &mut self,
        compiler: &Compiler,
        message: &str,
    ) -> Result<(Message, Vec<Roll>), Error> {
        let limits = if compiler.has_limits {
            compiler.limits
        } else {
            Limits::public_bot()
        };
        let settings = Settings {
            limits: &limits,
            ..compiler.settings()
        };
        let asked = read_message(message, &settings, compiler.default_die)
            .map_err(|problem| Error::new(problem, message, &SourceMap::default()))?;
        // A mistake anywhere in the message is found before any die is drawn.
        let programs = compile_all(compiler, settings, message, &asked.rolls)?;
        let mut spent = Spent::default();
        let mut rolls = Vec::new();
        for (roll, program) in asked.rolls.iter().zip(&programs) {
            for _ in 0..roll.count {
                let rolled = self.trace_sharing_limits(program, &mut spent);
                rolls.push(
                    rolled
                        .map_err(|error| error.in_message(message, |byte| roll.typed_at(byte)))?,
                );
            }
        }
        Ok((asked, rolls))
    }
}

fn compile_all(
    compiler: &Compiler,
    settings: Settings,
    message: &str,
    rolls: &[MessageRoll],
) -> Result<Vec<Program>, Error> {
    let compile = |roll: &MessageRoll, limits: &Limits| {
        let settings = Settings {
            changes: roll.changes,
            limits,
            ..settings
        };
        compiler
            .compile_with(&roll.text, &settings)
            .map_err(|error| error.in_message(message, |byte| roll.typed_at(byte)))
    };
    let mut programs = rolls
        .iter()
        .map(|roll| compile(roll, settings.limits))
        .collect::<Result<Vec<_>, _>>()?;

    // Best play and the long run are worked out as exact odds are. Such rolls get equal shares of that budget.
    let to_solve = programs
        .iter()
        .filter(|program| program.code().needs_solving())
        .count() as u64;
    if to_solve > 1 {
        let share = settings
            .limits
            .with_odds_work(settings.limits.odds_work / to_solve);
        for (program, roll) in programs.iter_mut().zip(rolls) {
            if program.code().needs_solving() {
                *program = compile(roll, &share)?;
            }
        }
    }
    Ok(programs)
}
