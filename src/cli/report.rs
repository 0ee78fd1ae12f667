//! What `dist`, `sim` and `merge` share: from flags to a request, and from its report to the output.

use anyhow::{Result, anyhow};
use dicevm::report::{Notice, Refusal, Report, Request, View};

use crate::args::{self, Common, Format, Target, misuse};
use crate::chart_file::ChartFile;
use crate::console::Console;
use crate::expressions::Expressions;
use crate::parameter::Value;

/// A request with the report's flags, and no expressions.
pub fn questions(flags: &args::Report, common: &Common) -> Request {
    let mut request = Request::new(common.sweep_compiler());
    for (view, targets) in
        [(View::AtLeast, &flags.at_least), (View::AtMost, &flags.at_most), (View::Exactly, &flags.exactly)]
    {
        for target in targets {
            request = match (target, view) {
                (Target::Word(word), _) => request.word(view, word),
                (Target::Total(total), View::AtLeast) => request.at_least(*total),
                (Target::Total(total), View::AtMost) => request.at_most(*total),
                (Target::Total(total), _) => request.exactly(*total),
            };
        }
    }
    for (totals, name) in flags.names.iter().flat_map(|names| &names.0) {
        request = request.name_totals(totals.clone(), name);
    }
    match flags.view {
        Some(view) => request.view(view.into()),
        None => request,
    }
}

pub fn request(expressions: &Expressions, flags: &args::Report, common: &Common) -> Request {
    let mut request = expressions.add_to(questions(flags, common), common);
    for (index, param) in common.params.iter().enumerate() {
        let is_given_again = common.params[index + 1..].iter().any(|later| later.name == param.name);
        request = match &param.value {
            Value::Sweep(ranges) if !is_given_again => request.sweep(&param.name, ranges.iter().cloned().flatten()),
            Value::DiceSweep(texts) if !is_given_again => request.sweep_text(&param.name, texts),
            _ => request,
        };
    }
    request
}

pub fn refusal(refusal: Refusal) -> anyhow::Error {
    if refusal == Refusal::OverMemoryBudget { anyhow!("{refusal}, or raise --max-memory") } else { refusal.into() }
}

/// Where the command line itself asks for too much, that is bad usage.
pub fn misuse_or_refusal(cause: Refusal) -> anyhow::Error {
    if cause == Refusal::OverMemoryBudget { refusal(cause) } else { misuse(&cause.to_string()) }
}

/// Writes out a report, its notices and its chart.
pub struct Reporter<'a> {
    common: &'a Common,
    chart: Option<ChartFile>,
    notices_shown: usize,
}

impl<'a> Reporter<'a> {
    /// Fails now if the chart could not be written later.
    pub fn new(flags: &args::Report, common: &'a Common) -> Result<Self> {
        let chart = flags.plot.as_deref().map(|path| ChartFile::check(path, flags.force)).transpose()?;
        Ok(Self { common, chart, notices_shown: 0 })
    }

    /// Shows those of a growing list of notices that have not been shown.
    pub fn show_new(&mut self, notices: &[Notice], console: &mut Console) {
        for notice in &notices[self.notices_shown..] {
            match notice {
                Notice::Warning(warning) => console.rendered_warning(&warning.render()),
                Notice::Failure(failure) => console.failure(failure),
                Notice::SweepCutShort => console.note(&format!("  = {notice}")),
                Notice::UnknownWord(_) => console.fail(&notice.to_string()),
                // One that was set at the prompt is there for other lines.
                Notice::UnusedParam(name) if self.common.params.iter().all(|param| param.name != *name) => {}
                other => console.warning(&other.to_string()),
            }
        }
        self.notices_shown = notices.len();
    }

    pub fn write_chart(&self, report: &Report) -> Result<()> {
        if let Some(chart) = &self.chart
            && let Some(svg) = report.svg()
        {
            chart.write(&svg)?;
        }
        Ok(())
    }

    pub fn write(&mut self, report: &Report, console: &mut Console) -> Result<()> {
        self.show_new(report.notices(), console);
        self.write_chart(report)?;
        match console.format {
            Format::Text | Format::Markdown => report.write_text_within(console.width(), &mut console.out)?,
            Format::Json => report.write_json(&mut console.out)?,
            Format::Csv => report.write_csv(&mut console.out)?,
        }
        Ok(())
    }
}
