//! What the prompt remembers, and how it answers what is typed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use dicevm::{Dialect, Error, Roller, plain_form, printable};

use super::command::{self, TypedCommand};
use crate::args::{self, Command, Common};
use crate::console::Console;
use crate::habits::Habits;
use crate::parameter::{self, Parameter};
use crate::roll;
use dicevm::{Sheet, is_comment};

const HELP: &str = "\
4d6kh3                    Roll an expression. An empty line rolls it again
@mod = 5                  Set a parameter, to a number or dice, for the rest of the session
def hit(ac) = d20 >= ac   Define a name, for the rest of the session
load 5e.dice              Read the definitions in a file
params, defs              List the parameters, or the definitions
dist 2d20kh1 + @mod       Exact odds. `sim`, `roll`, `bench` and `disasm` are here too
dist 3d6 --at-least 15    Flags go after the expression; `dist --help` lists them
dist 2d6 vs 1d12          Several expressions, side by side
quit                      Or Ctrl-D

Tab completes a name. An unfinished line goes on at `...`, until an empty line or Ctrl-C.";

/// The commands that only the prompt has.
pub const COMMANDS: [&str; 5] = ["help", "params", "defs", "load", "quit"];

/// What errors call the place of a definition that was typed.
const TYPED: &str = "<prompt>";

pub struct Session<'a> {
    roller: Roller,
    args: &'a args::RollArgs,
    common: Common,
    /// The last text that was answered.
    last: String,
    /// The settings as they were before it.
    earlier: Common,
}

/// What some text asks for.
enum Input<'a> {
    Nothing,
    Help,
    ListParams,
    ListDefinitions,
    Load(&'a str),
    Command(&'static str, TypedCommand<'a>),
    /// With the text of the value.
    SetParam(&'a str),
    Define,
    Roll,
}

impl<'a> Session<'a> {
    pub fn new(args: &'a args::RollArgs, common: &Common) -> Self {
        let roller = args.seed.map_or_else(Roller::new, Roller::seeded);
        Self {
            roller,
            args,
            common: common.clone(),
            last: String::new(),
            earlier: common.clone(),
        }
    }

    pub fn common(&self) -> &Common {
        &self.common
    }

    /// The text that a first line starts. A `loop` is whole before its `give`, so an indented line
    /// may take up the last text again.
    pub fn begin(&self, line: &str) -> String {
        let joined = format!("{}\n{}", self.last, line.trim_end());
        let fits = |error: Option<Error>| error.is_none_or(|error| error.is_unfinished());
        let compiler = self.common.sweep_compiler();
        let continues = line.starts_with(char::is_whitespace)
            && !line.trim().is_empty()
            && match self.classify(&self.last) {
                Input::Define => fits(self.earlier.with_rules(TYPED, &joined).err()),
                Input::Roll => {
                    let is_no_roll = Sheet::starts_with_operator(line)
                        || !Sheet::is_whole(&compiler.compile(line));
                    is_no_roll && fits(compiler.compile(&joined).err())
                }
                _ => false,
            };
        if continues {
            joined
        } else {
            line.trim().to_owned()
        }
    }

    /// Whether `text` breaks off where more must follow.
    pub fn is_unfinished(&self, text: &str) -> bool {
        let breaks_off = |text| {
            self.common
                .sweep_compiler()
                .compile(text)
                .is_err_and(|error| error.is_unfinished())
        };
        match self.classify(text) {
            Input::Nothing
            | Input::Help
            | Input::ListParams
            | Input::ListDefinitions
            | Input::Load(_) => false,
            Input::Command(_, typed) => {
                typed.flags.is_empty()
                    && typed.expressions.into_iter().last().is_some_and(breaks_off)
            }
            Input::SetParam(value) => breaks_off(value),
            Input::Define => self.common.with_rules(TYPED, text).is_err() && breaks_off(text),
            Input::Roll => breaks_off(text),
        }
    }

    /// Answers `text`, or if it is empty, the last text again.
    pub fn answer(&mut self, text: &str) -> Result<()> {
        let text = match self.classify(&self.last) {
            // People end a definition of several lines with an empty one.
            Input::Define if text.is_empty() => return Ok(()),
            _ if text.is_empty() => self.last.clone(),
            Input::Define if text.starts_with(&format!("{}\n", self.last)) => {
                self.common.clone_from(&self.earlier);
                text.to_owned()
            }
            _ => text.to_owned(),
        };
        // A console of its own, so that a mistake at the prompt is not the session's exit status.
        let mut console = Console::new(self.common.format());
        if let Err(error) = self.obey(&text, &mut console) {
            match error.downcast_ref::<clap::Error>() {
                Some(usage) => console.note(usage.to_string().trim_end()),
                None => console.stopped_by(&error),
            }
        }
        Ok(console.flush()?)
    }

    fn classify<'t>(&self, text: &'t str) -> Input<'t> {
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        match plain_form(word).as_str() {
            "" => Input::Nothing,
            "help" | "?" => Input::Help,
            "params" => Input::ListParams,
            "defs" => Input::ListDefinitions,
            "load" => Input::Load(rest.trim()),
            word if let Some(name) = command::NAMES.into_iter().find(|&name| name == word) => {
                Input::Command(name, TypedCommand::new(rest))
            }
            word if word.starts_with('@')
                && let Ok((name, value)) = dicevm::ParamValue::split_name(text)
                && self.is_name(&name)
                && is_value(value) =>
            {
                Input::SetParam(value)
            }
            _ if self.common.dialect() == Dialect::Standard && starts_with_def(text) => {
                Input::Define
            }
            _ => Input::Roll,
        }
    }

    /// Whether all that stands before a `=` is a parameter, and not the start of a roll.
    fn is_name(&self, name: &str) -> bool {
        let is_pasted = Habits::of(self.common.dialect()).pastes_parameters
            && name
                .chars()
                .all(|character| character.is_alphanumeric() || "_.-| ".contains(character));
        is_pasted || parameter::check_name(name).is_ok()
    }

    fn obey(&mut self, text: &str, console: &mut Console) -> Result<()> {
        self.last = text.to_owned();
        self.earlier = self.common.clone();
        match self.classify(text) {
            Input::Nothing => {}
            Input::Help => writeln!(console.out, "{HELP}")?,
            Input::ListParams => {
                for Parameter { name, value, .. } in &self.common.params {
                    writeln!(console.out, "@{name} = {}", printable(&value.to_string()))?;
                }
            }
            Input::ListDefinitions => self.list_definitions(console)?,
            Input::Load(path) => self.common.load(&file_named(path)?)?,
            Input::Command(name, typed) => self.command(name, &typed, console)?,
            Input::SetParam(_) => {
                self.set_param(text.parse().map_err(|fault: String| anyhow!(fault))?)?
            }
            Input::Define => self.define(text, console)?,
            Input::Roll => {
                let args = args::RollArgs {
                    expressions: vec![text.to_owned()],
                    ..self.args.clone()
                };
                // The session's parameters are there for any line, so this one need not use them.
                let mut common = self.common.clone();
                common.session_params.extend(
                    common
                        .params
                        .extract_if(.., |param| !param.value.is_swept()),
                );
                roll::run_with(&mut self.roller, &args, &common, console)?;
            }
        }
        Ok(())
    }

    fn list_definitions(&self, console: &mut Console) -> io::Result<()> {
        self.common
            .definitions
            .definitions()
            .try_for_each(|(name, arguments)| match arguments.as_slice() {
                [] => writeln!(console.out, "{name}"),
                _ => writeln!(console.out, "{name}({})", arguments.join(", ")),
            })
    }

    fn set_param(&mut self, mut param: Parameter) -> Result<()> {
        let Parameter {
            name,
            value: values,
            ..
        } = &param;
        if values.is_swept() {
            bail!(
                "a sweep goes after its command, as in `dist (@{name})d6 -p {name}=1..6`; a list is written `({values})`"
            );
        }
        if let Some(advice) = self.common.misread_range(&param) {
            bail!(advice);
        }
        self.common.check(&param)?;
        if Habits::of(self.common.dialect()).pastes_parameters {
            param.keep_as_typed();
        }
        self.common.params.retain(|known| known.name != param.name);
        self.common.params.push(param);
        Ok(())
    }

    /// Keeps the definitions that `text` starts with, and obeys what follows their last `;`.
    fn define(&mut self, text: &str, console: &mut Console) -> Result<()> {
        let (definitions, rest) = match self.common.with_rules(TYPED, text) {
            Ok(definitions) => (definitions, ""),
            Err(error) => {
                let end = error
                    .span()
                    .and_then(|span| text.get(..span.start)?.rfind([';', '；']))
                    .unwrap_or_default();
                let rest = text[end..].trim_start_matches([';', '；']).trim();
                match self.common.with_rules(TYPED, &text[..end]) {
                    Ok(definitions)
                        if end > 0 && !starts_with_def(rest) && !ends_in_comment(&text[..end]) =>
                    {
                        (definitions, rest)
                    }
                    _ => return Err(error.into()),
                }
            }
        };
        self.common.definitions = definitions;
        if rest.is_empty() {
            Ok(())
        } else {
            self.obey(rest, console)
        }
    }

    fn command(&mut self, name: &str, typed: &TypedCommand, console: &mut Console) -> Result<()> {
        let mut cli = typed.parse(name, &self.common)?;
        console.format = cli.common.format();
        match &cli.command {
            Some(Command::Roll(args)) if args.expressions.is_empty() && args.file.is_empty() => {
                Err(anyhow!("there is nothing to roll; try `roll 2d6+3`"))
            }
            Some(Command::Roll(args)) if args.seed.is_none() => {
                cli.common.prepare()?;
                roll::run_with(&mut self.roller, args, &cli.common, console)
            }
            _ => crate::run(cli, console),
        }
    }
}

/// Whether `@name = …` gives a value. `@a == 1` and `@a = @b` are comparisons.
fn is_value(after_equals: &str) -> bool {
    let plain = plain_form(after_equals);
    !plain.starts_with('=') && !plain.contains('@')
}

fn starts_with_def(text: &str) -> bool {
    let mut words = text
        .lines()
        .filter(|line| !is_comment(line))
        .flat_map(str::split_whitespace);
    words.next().is_some_and(|word| plain_form(word) == "def")
}

fn ends_in_comment(text: &str) -> bool {
    let line = plain_form(text.rsplit('\n').next().unwrap_or_default());
    line.contains('#') || line.contains("//")
}

/// The path that follows `load`: as it is, or else with the quotes and `~` of a shell.
fn file_named(typed: &str) -> Result<PathBuf> {
    ensure!(
        !typed.is_empty(),
        "`load` needs a file of rules, as in `load 5e.dice`"
    );
    let path = match shlex::split(typed).as_deref() {
        Some([word]) if !Path::new(typed).exists() => PathBuf::from(word),
        _ => PathBuf::from(typed),
    };
    let at_home = path
        .strip_prefix("~")
        .ok()
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Ok(at_home.unwrap_or(path))
}
