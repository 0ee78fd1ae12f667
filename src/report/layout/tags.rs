//! What headings and columns call a series.

use std::collections::BTreeMap;

use unicode_width::UnicodeWidthStr;

use crate::printable;
use crate::report::request::ParameterSweep;
use crate::report::series::Series;
use crate::report::table::Table;

/// Text that is wider than this gives way to a letter at the head of a column.
const MAX_TAG_WIDTH: usize = 20;

/// The name and the expression, with the parameters that it uses, but for those of the `sweeps`.
pub fn heading(series: &Series, sweeps: &[ParameterSweep]) -> String {
    let expression = expression(series, sweeps);
    match series.name.as_deref().map(printable) {
        Some(name) if name != expression => format!("{name} ({expression})"),
        _ => expression,
    }
}

fn expression(series: &Series, sweeps: &[ParameterSweep]) -> String {
    let fixed = series
        .params_used()
        .filter(|(name, _)| sweeps.iter().all(|sweep| sweep.name != **name));
    let numbers = fixed.map(|(name, value)| format!("@{name}={value}"));
    let texts = series
        .text_params
        .iter()
        .map(|(name, text)| format!("@{name}={}", text.trim()));
    let fixed: Vec<_> = numbers.chain(texts).collect();
    if fixed.is_empty() {
        series.title()
    } else {
        format!("{} with {}", series.title(), printable(&fixed.join(", ")))
    }
}

/// A different short name for each of some expressions: its own, or else a letter.
/// With `may_be_text`, expressions that are all short stand for themselves.
pub fn tags(expressions: &[&Series], may_be_text: bool) -> Vec<String> {
    let is_short = |series: &&Series| {
        series.name.is_some()
            || (may_be_text || series.is_variant())
                && series.display_name().width() <= MAX_TAG_WIDTH
    };
    let are_all_short = expressions.iter().all(is_short);
    let tag = |series: &&Series| {
        if are_all_short || series.name.is_some() {
            series.display_name()
        } else {
            letter(series)
        }
    };
    let mut tags: Vec<_> = expressions.iter().map(tag).collect();
    let mut uses = BTreeMap::<_, usize>::new();
    for tag in &tags {
        *uses.entry(tag.clone()).or_default() += 1;
    }
    for (tag, series) in tags
        .iter_mut()
        .zip(expressions)
        .filter(|(tag, _)| uses[*tag] > 1)
    {
        *tag = format!("{tag} ({})", letter(series));
    }
    tags
}

/// A row for each tag, with the expression that it stands for unless every tag is its own expression.
pub fn legend(tags: &[String], expressions: &[&Series], sweeps: &[ParameterSweep]) -> Table {
    let texts: Vec<_> = expressions
        .iter()
        .map(|series| expression(series, sweeps))
        .collect();
    let mut legend = Table::keyed("", tags.iter().cloned(), true);
    if texts != tags {
        legend.add_text("expression", texts, true);
    }
    legend
}

/// A for the first expression of the request, B for the second, and so on.
fn letter(series: &Series) -> String {
    let index = series.position.expression;
    ('A'..='Z')
        .nth(index)
        .map_or_else(|| format!("#{}", index + 1), String::from)
}
