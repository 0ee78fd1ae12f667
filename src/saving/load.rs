//! From the saved form to a compiler. The file says what to roll, and the host says how much that may cost.

use dicevm_compiler::shortened;
use dicevm_vm::Problem;
use serde::{Deserialize, Deserializer, de};

use super::form::{SavedForm, SavedProgram, SavedRulesFile, SavedValue};
use crate::{Compiler, Error, ErrorKind, Limits, Program, printable};

impl Compiler {
    /// Compiles what was saved, under this compiler's limits. Any setting that it leaves out is this
    /// compiler's, and its parameters and rules go on top of this compiler's.
    ///
    /// ```
    /// use dicevm::{Compiler, Limits, SavedProgram};
    ///
    /// let saved: SavedProgram = serde_json::from_str(r#"{"expr": "(@n)d6", "params": {"n": 5000}}"#)?;
    /// assert!(Compiler::new().load(&saved).is_ok());
    /// assert!(Compiler::new().limits(Limits::public_bot()).load(&saved).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(&self, saved: &SavedProgram) -> Result<Program, Error> {
        self.with_settings_of(saved)?.compile(saved.source())
    }

    pub(super) fn with_settings_of(&self, saved: &SavedProgram) -> Result<Self, Error> {
        let SavedForm {
            expr: _,
            dialect,
            advantage,
            critical,
            params,
            rules,
            limits: (),
        } = &saved.0;
        let rules = self.rules_beyond_its_own(rules);
        check_size(&saved.0, rules, &self.limits)?;

        let mut compiler = self
            .clone()
            .dialect(dialect.unwrap_or(self.dialect))
            .advantage(advantage.or(self.advantage))
            .critical(critical.unwrap_or(self.is_critical));
        for (name, value) in params {
            compiler = match value {
                SavedValue::Number(number) => compiler.param(name, *number),
                SavedValue::Text(text) => match SavedValue::large_number(text) {
                    Some(number) => compiler.param(name, number),
                    None => compiler.param_text(name, text),
                },
            };
        }
        rules.iter().try_fold(compiler, |compiler, file| {
            compiler.rules_from(&file.name, &file.text)
        })
    }

    /// What a host saved starts with its own rules. Those are neither read again nor held to its limits.
    fn rules_beyond_its_own<'a>(&self, saved: &'a [SavedRulesFile]) -> &'a [SavedRulesFile] {
        let own = self.rules.as_ref().map_or(&[][..], |rules| rules.files());
        match saved.split_at_checked(own.len()) {
            Some((first, rest))
                if first
                    .iter()
                    .zip(own)
                    .all(|(saved, own)| saved.text == own.text()) =>
            {
                rest
            }
            Some(_) | None => saved,
        }
    }
}

/// A host's own rules and parameters may be of any size, but a file's may come from anyone.
fn check_size(form: &SavedForm, rules: &[SavedRulesFile], limits: &Limits) -> Result<(), Error> {
    let refuse = |message| Err(Error::placeless(Problem::new(ErrorKind::Limit, message)));
    if form.params.len() + rules.len() > limits.length {
        let most = limits.length;
        return refuse(format!(
            "this has more than {most} parameters and files of rules, which is the length limit"
        ));
    }
    let in_params = form.params.iter().map(|(name, value)| match value {
        SavedValue::Number(_) => name.len(),
        SavedValue::Text(text) => name.len() + text.len(),
    });
    let in_rules = rules.iter().map(|file| file.name.len() + file.text.len());
    if in_params.chain(in_rules).sum::<usize>() > limits.expansion {
        let most = limits.expansion;
        return refuse(format!(
            "this has more than {most} bytes of parameters and rules, which is the expansion limit"
        ));
    }
    Ok(())
}

/// Reads the saved form, and hands it to `load` with the default compiler.
pub(super) fn deserialize_with<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    load: fn(&Compiler, &SavedProgram) -> Result<T, Error>,
) -> Result<T, D::Error> {
    let saved = SavedProgram::deserialize(deserializer)?;
    load(&Compiler::new(), &saved).map_err(|error| {
        de::Error::custom(format!(
            "in `{}`: {error}",
            printable(&shortened(saved.source()))
        ))
    })
}
