//! The outputs of AnyDice programs as the series of a report.

use super::request::NamedExpression;
use super::{Failure, Notice, Request};

impl Request {
    /// Adds each output of an AnyDice program, after the other expressions. Messages call the `text` `file`.
    pub fn anydice(mut self, file: impl Into<String>, text: impl Into<String>) -> Self {
        self.anydice.push((file.into(), text.into()));
        self
    }

    pub(super) fn run_anydice(&mut self) {
        for (file, text) in std::mem::take(&mut self.anydice) {
            let run = if self.questions.fractions {
                self.compiler.anydice_in_fractions(&text)
            } else {
                self.compiler.anydice(&text)
            };
            let run = match run {
                Ok(run) => run,
                Err(error) => {
                    self.notices
                        .push(Notice::Failure(Failure::new(text, error).in_file(file, 1)));
                    continue;
                }
            };
            self.notices
                .extend(run.warnings.into_iter().map(Notice::Warning));
            for output in run.outputs {
                if output.odds.is_none() {
                    let series_before = self.expressions.len();
                    self.notices.push(Notice::EmptyOutput {
                        name: output.name,
                        series_before,
                    });
                    continue;
                }
                self.expressions.push(NamedExpression {
                    text: output.name.clone(),
                    name: Some(output.name),
                    odds: output.odds,
                    fractions: output.fractions.filter(|_| self.questions.fractions),
                    ..NamedExpression::default()
                });
            }
        }
    }
}
