//! What `dist`, `sim` and `merge` share: from flags to a request, and from its report to the output.

use anyhow::{Result, anyhow};
use dicevm::Compiler;
use dicevm::report::{Notice, Refusal, Report, Request, View};

use crate::args::{self, Common, Format, TargetFlag, misuse};
use crate::chart_file::ChartFile;
use crate::console::Console;

/// A request with the report's flags, and no expressions.
pub fn questions(flags: &args::ReportArgs, compiler: Compiler) -> Request {
    let mut request = Request::new(compiler).order(flags.order.iter().flat_map(|words| &words.0));
    for (view, targets) in [
        (View::AtLeast, &flags.at_least),
        (View::AtMost, &flags.at_most),
        (View::Exactly, &flags.exactly),
    ] {
        for target in targets {
            request = match (target, view) {
                (TargetFlag::Word(word), _) => request.word(view, word),
                (TargetFlag::Total(total), View::AtLeast) => request.at_least(*total),
                (TargetFlag::Total(total), View::AtMost) => request.at_most(*total),
                (TargetFlag::Total(total), _) => request.exactly(*total),
            };
        }
    }
    for (totals, name) in flags.names.iter().flat_map(|names| &names.0) {
        request = request.name_totals(totals.clone(), name);
    }
    for (name, label) in &flags.label {
        request = request.label(name, label);
    }
    if let Some(view) = flags.view {
        request = request.view(view.into());
    }
    if let Some(field) = &flags.field {
        request = request.field(field);
    }
    if let Some(goal) = flags.reach {
        request = request.reach(goal);
    }
    if let Some(best) = flags.best {
        request = request.best(best.into());
    }
    if let Some(name) = &flags.against {
        request = request.against(name);
    }
    if let Some(title) = &flags.title {
        request = request.title(title);
    }
    request
}

pub fn refusal(refusal: Refusal) -> anyhow::Error {
    if refusal == Refusal::OverMemoryBudget {
        anyhow!("{refusal}, or raise --max-memory")
    } else {
        refusal.into()
    }
}

/// Where the command line itself asks for too much, that is bad usage.
pub fn misuse_or_refusal(cause: Refusal) -> anyhow::Error {
    if cause == Refusal::OverMemoryBudget {
        refusal(cause)
    } else {
        misuse(&cause.to_string())
    }
}

/// Writes out a report, its notices and its chart.
pub struct Reporter<'a> {
    common: &'a Common,
    chart: Option<ChartFile>,
    notices_shown: usize,
}

impl<'a> Reporter<'a> {
    /// Fails now if the chart could not be written later.
    pub fn new(flags: &args::ReportArgs, common: &'a Common) -> Result<Self> {
        let chart = flags
            .plot
            .as_deref()
            .map(|path| ChartFile::check(path, flags.force))
            .transpose()?;
        Ok(Self {
            common,
            chart,
            notices_shown: 0,
        })
    }

    /// Shows those of a growing list of notices that have not been shown.
    pub fn show_new(&mut self, notices: &[Notice], console: &mut Console) {
        for notice in &notices[self.notices_shown..] {
            match notice {
                Notice::Warning(warning) => console.rendered_warning(&warning.render()),
                Notice::Failure(failure) => console.failure(failure),
                Notice::SweepCutShort => console.note(&format!("  = {notice}")),
                _ if notice.is_unanswered() => console.fail(&notice.to_string()),
                // One that was set at the prompt is there for other lines.
                Notice::UnusedParam(name)
                    if self.common.params.iter().all(|param| param.name != *name) => {}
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
            Format::Text | Format::Markdown => {
                report.write_text_within(console.width(), &mut console.out)?
            }
            Format::Json => report.write_json(&mut console.out)?,
            Format::Csv => report.write_csv(&mut console.out)?,
        }
        Ok(())
    }
}
