//! Answering a prompt that has a menu, as `?{Bless|No,+0|Yes,+2}` does.

use std::ops::Range;

use dicevm_vm::{Fallible, Span};

use super::references::ParameterValue;
use super::{Given, entities};
use crate::text::TextView;
use crate::warnings::invalid;
use crate::{plain_form, shortened};

/// An error lists no more labels than this.
const MAX_SHOWN: usize = 12;

/// The value of the entry that has what was `given` as its label, or else as its value. A menu of numbers takes any number.
pub(super) fn answer(
    menu: &[ParameterValue],
    given: &Given,
    text: TextView,
    site: Span,
) -> Fallible<String> {
    let typed = |range: &Range<usize>| text.typed(text.span(range.start, range.end));
    let wanted = compared_form(&given.typed());
    let by_label = menu
        .iter()
        .find(|entry| compared_form(typed(&entry.label)) == wanted);
    let by_value = || {
        menu.iter()
            .find(|entry| compared_form(typed(&entry.value)) == wanted)
    };
    if let Some(entry) = by_label.or_else(by_value) {
        return Ok(typed(&entry.value).to_owned());
    }

    let values = menu.iter().map(|entry| typed(&entry.value).trim());
    if let Given::Number(number) = given
        && values.clone().all(|value| value.parse::<i64>().is_ok())
    {
        // Where each value has a sign, that may be the only operator before it.
        let needs_sign = values.clone().all(|value| value.starts_with(['+', '-']));
        return Ok(if needs_sign {
            format!("{number:+}")
        } else {
            number.to_string()
        });
    }

    let quoted = |entry: &ParameterValue| format!("`{}`", shortened(typed(&entry.label).trim()));
    let mut labels: Vec<_> = menu.iter().take(MAX_SHOWN).map(quoted).collect();
    labels.extend((menu.len() > MAX_SHOWN).then(|| "…".to_owned()));
    Err(invalid(
        site,
        format!(
            "`{}` is not on this menu, which has {}",
            shortened(&given.typed()),
            labels.join(", ")
        ),
    ))
}

/// `text` without its letter case, its spaces or a leading `+`.
fn compared_form(text: &str) -> String {
    plain_form(&entities::decoded(text))
        .replace(' ', "")
        .trim_start_matches('+')
        .to_owned()
}
