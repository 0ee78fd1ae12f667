//! Parameters that are pasted in as text, as Roll20 and Foundry do it.
//!
//! This comes before parsing, so a value may be any piece of a formula: `2@die` with `d6` is `2d6`. Every later span
//! is of the pasted text, and [`Pasted::as_typed`] leads back from it.

mod entities;
mod menu;
mod references;

use std::ops::Range;
use std::sync::Arc;

use dicevm_vm::{ErrorKind, Fallible, Problem, Span};

use self::references::{ParameterValue, Reference, Unclosed};
use crate::text::{LONGEST_POSSIBLE, Text, TextView};
use crate::warnings::invalid;
use crate::{Settings, shortened};

/// How a dialect writes a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// `@{name}`, and the prompts `?{name|default}`. A value may hold more of them.
    Braces,
    /// `@a.b-c`.
    Dotted,
}

/// A formula with the values of its parameters in it.
#[derive(Debug)]
pub(crate) struct Pasted {
    pub text: Arc<str>,
    /// Each value, with the parameter that it stands for in what was typed.
    values: Vec<(Span, Span)>,
}

impl Pasted {
    /// The typed text that a span came from. Any part of a value gives its whole parameter.
    pub fn as_typed(&self, span: Span) -> Span {
        let last_value = |is_reached: &dyn Fn(Span) -> bool| {
            self.values[..self.values.partition_point(|&(value, _)| is_reached(value))]
                .last()
                .copied()
        };
        let start =
            last_value(&|value| value.start <= span.start).map_or(span.start, |(value, typed)| {
                if span.start < value.end {
                    typed.start
                } else {
                    span.start - value.end + typed.end
                }
            });
        let end = last_value(&|value| value.start < span.end).map_or(span.end, |(value, typed)| {
            span.end.saturating_sub(value.end) + typed.end
        });
        Span {
            start,
            end: end.max(start),
        }
    }
}

/// The parameters that a formula names, in order of first appearance.
#[derive(Default)]
pub(crate) struct Named {
    /// By their places among the numbers that were given, and among the texts.
    pub numbers: Vec<usize>,
    pub texts: Vec<usize>,
    /// Those that have no value. Nothing stands in their place.
    pub missing: Vec<Missing>,
    pub prompts: Vec<Prompt>,
}

/// A question that a formula of Roll20 asks, such as `?{Bonus|0}`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prompt {
    /// The name of the parameter that answers it, in its plain form.
    pub name: String,
    /// What it offers: nothing, its default, or the labels of a menu whose first is the default.
    pub answers: Vec<String>,
}

/// A parameter that has no value.
pub(crate) struct Missing {
    pub name: String,
    /// Its text where it first stands, short enough for a message.
    pub written: String,
    /// The place of that, or of the parameter whose value holds it.
    pub span: Span,
}

pub(crate) fn paste(
    text: &Text,
    spelling: Spelling,
    settings: &Settings,
) -> Fallible<(Pasted, Named)> {
    let mut paster = Paster {
        spelling,
        settings,
        out: String::new(),
        values: Vec::new(),
        answers: Vec::new(),
        being_pasted: Vec::new(),
        inner_bytes: 0,
        named: Named::default(),
    };
    paster.copy(text, None)?;
    Ok((
        Pasted {
            text: paster.out.into(),
            values: paster.values,
        },
        paster.named,
    ))
}

/// The value that the host gave a parameter.
enum Given<'a> {
    Number(i64),
    Text(&'a Text<'a>),
}

impl Given<'_> {
    fn typed(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.typed.to_string(),
        }
    }
}

struct Paster<'a> {
    spelling: Spelling,
    settings: &'a Settings<'a>,
    out: String,
    values: Vec<(Span, Span)>,
    /// Each prompt that was answered, and where its answer is in `out`. The same prompt is asked only once.
    answers: Vec<(String, Range<usize>)>,
    /// The parameters whose values are being copied, outermost first, each with whether it is a prompt.
    being_pasted: Vec<(String, bool)>,
    /// How much text has been read for parameters inside values. Empty values add nothing to `out`, but take time.
    inner_bytes: usize,
    named: Named,
}

impl<'a> Paster<'a> {
    /// Copies the formula, or else a value of the parameter that stands at `site` in the formula.
    fn copy(&mut self, text: &Text, site: Option<Span>) -> Fallible<()> {
        let view = TextView::of(text);
        let unclosed = |Unclosed(at)| {
            let problem = Problem::new(
                ErrorKind::Syntax,
                "this parameter is never closed; add a `}`",
            );
            problem.at(site.unwrap_or(view.span(at, at + "@{".len())))
        };
        let mut copied = 0;
        while let Some(reference) =
            references::next(&text.plain, copied, self.spelling).map_err(unclosed)?
        {
            self.append(view.typed(view.span(copied, reference.whole.start)), site)?;
            let start = self.out.len() as u32;
            let written = view.span(reference.whole.start, reference.whole.end);
            if site.is_some() {
                self.inner_bytes += reference.whole.len();
            }
            self.paste(view, &reference, site.unwrap_or(written))?;
            if site.is_none() {
                self.values.push((
                    Span {
                        start,
                        end: self.out.len() as u32,
                    },
                    written,
                ));
            }
            copied = reference.whole.end;
        }
        self.append(view.typed(view.span(copied, text.plain.len())), site)
    }

    /// Adds text of the formula, or else of a value of the parameter at `site`.
    fn append(&mut self, text: &str, site: Option<Span>) -> Fallible<()> {
        let longest = self.settings.limits.length;
        // No character has over four bytes. Whatever passes this is counted exactly afterwards.
        if let Some(site) = site
            && self.out.len() + text.len() > longest.saturating_mul(4).min(LONGEST_POSSIBLE)
        {
            let message = format!(
                "with this value, the formula is longer than {longest} characters, which is the length limit"
            );
            return Err(Problem::new(ErrorKind::Limit, message).at(site));
        }
        self.out += text;
        Ok(())
    }

    fn paste(&mut self, text: TextView, reference: &Reference, site: Span) -> Fallible<()> {
        let name = reference.name;
        if let Some((_, answer)) = self
            .answers
            .iter()
            .find(|(asked, _)| reference.is_prompt && asked == name)
        {
            return self.append(&String::from(&self.out[answer.clone()]), Some(site));
        }
        let typed = |range: &Range<usize>| text.typed(text.span(range.start, range.end));
        if reference.is_prompt && self.named.prompts.iter().all(|known| known.name != name) {
            let label =
                |entry: &ParameterValue| entities::decoded(typed(&entry.label).trim()).to_string();
            self.named.prompts.push(Prompt {
                name: name.to_owned(),
                answers: reference.entries.iter().map(label).collect(),
            });
        }
        let answer = match (self.given(name), &reference.entries[..]) {
            (None, []) => {
                if self.named.missing.iter().all(|known| known.name != name) {
                    let written = shortened(typed(&reference.whole));
                    self.named.missing.push(Missing {
                        name: name.to_owned(),
                        written,
                        span: site,
                    });
                }
                return Ok(());
            }
            (Some(Given::Text(value)), _)
                if self.spelling == Spelling::Braces && !reference.is_prompt =>
            {
                return self.copy_value(reference, value, site);
            }
            (Some(given), _) if !reference.is_prompt => {
                return self.append(&given.typed(), Some(site));
            }
            (Some(given), [] | [_]) => given.typed(),
            (Some(given), menu) => menu::answer(menu, &given, text, site)?,
            (None, [default, ..]) => typed(&default.value).to_owned(),
        };
        let start = self.out.len();
        self.copy_value(
            reference,
            &Text::of_document(&entities::decoded(&answer)),
            site,
        )?;
        self.answers.push((name.to_owned(), start..self.out.len()));
        Ok(())
    }

    /// Copies the `value` of a parameter, with the values of the parameters that it holds.
    fn copy_value(&mut self, reference: &Reference, value: &Text, site: Span) -> Fallible<()> {
        let limits = self.settings.limits;
        let refuse = |message: String| Err(Problem::new(ErrorKind::Limit, message).at(site));
        let parameter = (reference.name.to_owned(), reference.is_prompt);
        if !reference.is_prompt && self.being_pasted.contains(&parameter) {
            return Err(invalid(
                site,
                format!("the value of `{}` uses itself", shortened(reference.name)),
            ));
        }
        if self.being_pasted.len() >= limits.nesting {
            return refuse(format!(
                "this is nested more than {} deep, which is the nesting limit",
                limits.nesting
            ));
        }
        if self.inner_bytes > limits.expansion {
            let most = limits.expansion;
            return refuse(format!(
                "the values in this come to over {most} characters, which is the expansion limit"
            ));
        }
        self.being_pasted.push(parameter);
        dicevm_vm::with_stack(|| self.copy(value, Some(site)))?;
        self.being_pasted.pop();
        Ok(())
    }

    /// The value that the host gave a name, which is noted as used.
    fn given(&mut self, name: &str) -> Option<Given<'a>> {
        let Settings {
            parameters,
            text_parameters,
            ..
        } = *self.settings;
        let (used, index, value) = match parameters.iter().rposition(|(known, _)| known == name) {
            Some(index) => (
                &mut self.named.numbers,
                index,
                Given::Number(parameters[index].1),
            ),
            None => {
                let index = text_parameters
                    .iter()
                    .rposition(|(known, _)| known == name)?;
                (
                    &mut self.named.texts,
                    index,
                    Given::Text(&text_parameters[index].1.text),
                )
            }
        };
        if !used.contains(&index) {
            used.push(index);
        }
        Some(value)
    }
}
