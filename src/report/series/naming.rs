//! What a series is called.

use super::Series;
use crate::printable;

#[derive(Clone, Debug)]
pub struct Variant {
    /// Such as `@weapon=1d8`.
    texts: String,
    /// Whether the report has other expressions, so that the texts alone would not say which this is.
    has_company: bool,
}

impl Series {
    /// The expression on one line.
    pub fn title(&self) -> String {
        one_line(&self.expr)
    }

    /// What a legend or a column calls its expression: the name, or else the text, with any dice that
    /// a sweep gave it. It is one line, and safe to show.
    pub fn display_name(&self) -> String {
        let own = one_line(self.name.as_ref().unwrap_or(&self.expr));
        match &self.variant {
            None => own,
            Some(Variant {
                texts,
                has_company: true,
            }) => format!("{own}, {texts}"),
            Some(Variant {
                texts,
                has_company: false,
            }) => texts.clone(),
        }
    }

    /// Whether it is one of several copies of its expression, in a sweep of texts.
    pub fn is_variant(&self) -> bool {
        self.variant.is_some()
    }
}

/// Users' text on one line, with single spaces, and with no control characters.
pub fn one_line(text: &str) -> String {
    printable(text)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Marks the series whose expression is there several times, with other texts for its parameters.
pub fn tell_apart(all: &mut [Series]) {
    let are_copies = |a: &Series, b: &Series| a.name == b.name && a.expr == b.expr;
    let has_company = all.chunk_by(are_copies).nth(1).is_some();
    for copies in all.chunk_by_mut(are_copies) {
        let mut varied = copies[0].text_params.clone();
        varied.retain(|name, text| {
            copies
                .iter()
                .any(|series| series.text_params.get(name) != Some(text))
        });
        if varied.is_empty() {
            continue;
        }
        for series in copies {
            let texts = series
                .text_params
                .iter()
                .filter(|(name, _)| varied.contains_key(*name));
            let texts: Vec<_> = texts
                .map(|(name, text)| format!("@{name}={}", text.trim()))
                .collect();
            series.variant = Some(Variant {
                texts: one_line(&texts.join(", ")),
                has_company,
            });
        }
    }
}
