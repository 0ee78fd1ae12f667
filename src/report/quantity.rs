//! The figures by which results are compared: asked chances, or else means and the chance of each word.

use std::collections::{BTreeMap, BTreeSet};

use super::chance::ChanceInterval;
use super::measures::{Measure, index_of};
use super::series::{Position, Series};
use super::table::{Cell, UNKNOWN, Unit};
use super::{Best, Report};

/// The most words and fields of a result that are summed up.
pub const MAX_QUANTITIES: usize = 36;
/// Exact figures that differ by less than this share of their size are equal but for rounding.
const ROUNDING: f64 = 1e-12;

/// One figure of each result that has it.
pub struct Quantity {
    pub name: String,
    pub unit: Unit,
    /// Chances that add up to 1 have the same name here, which is that of their field or else empty.
    pub stack: Option<String>,
    pub cells: BTreeMap<Position, Cell>,
}

/// The parts of some results that have one name and one kind, so that they can stand side by side.
pub struct QuantityGroup<'a> {
    pub field: Option<&'a str>,
    pub members: Vec<&'a Series>,
}

pub fn groups<'a>(all: &[&'a Series]) -> Vec<QuantityGroup<'a>> {
    let mut groups: Vec<QuantityGroup> = Vec::new();
    for (field, part) in all.iter().flat_map(|series| series.parts()) {
        let Some(part) = part.filter(|part| part.size() > 0) else {
            continue;
        };
        let is_alike = |other: &Series| {
            other.shape == part.shape && other.is_yes_or_no() == part.is_yes_or_no()
        };
        match groups
            .iter_mut()
            .find(|group| group.field == field && is_alike(group.members[0]))
        {
            Some(group) => group.members.push(part),
            None => groups.push(QuantityGroup {
                field,
                members: vec![part],
            }),
        }
    }
    // A comparison that stands beside amounts is the amount 0 or 1.
    if all.iter().all(|series| series.shape.is_number()) && groups.len() > 1 {
        return vec![QuantityGroup {
            field: all[0].field.as_deref(),
            members: all.to_vec(),
        }];
    }
    groups
}

impl QuantityGroup<'_> {
    pub fn has_words(&self) -> bool {
        self.members.iter().all(|series| series.has_words())
    }

    /// Each word that a member gives, once: in the report's `order` if it has them, or else in that of the texts.
    pub fn words(&self, order: &[String]) -> Vec<String> {
        if self.members[0].is_yes_or_no() {
            return vec!["yes".to_owned(), "no".to_owned()];
        }
        let mut words = BTreeMap::new();
        for series in &self.members {
            for word in series.words() {
                let first_seen = (series.position.expression, series.total_of(word));
                words
                    .entry(word.to_ascii_lowercase())
                    .or_insert((first_seen, word));
            }
        }
        let mut words: Vec<_> = words.into_values().collect();
        words.sort();
        if words.len() <= MAX_QUANTITIES {
            words.sort_by_key(|(_, word)| index_of(order, word).unwrap_or(usize::MAX));
        }
        words.into_iter().map(|(_, word)| word.to_owned()).collect()
    }
}

impl Report {
    /// The first quantities of `all`, and one more if there are too many.
    pub(super) fn quantities(&self, all: &[&Series]) -> Vec<Quantity> {
        let measures = self.measures.summary();
        if !measures.is_empty() {
            let stack = self.measures.asked.is_empty().then(String::new);
            return measures
                .iter()
                .map(|measure| Quantity::of_chance(measure, all, stack.clone()))
                .collect();
        }
        let mut quantities = Vec::new();
        for group in groups(all) {
            let field = group.field.map(|name| self.questions.label(name));
            if !group.has_words() {
                let mean = self.questions.label("mean");
                let name = match (field, group.members[0].shape.is_list()) {
                    (None, false) => mean.to_owned(),
                    (None, true) => format!("{mean} total"),
                    (Some(field), false) => format!("{mean} {field}"),
                    (Some(field), true) => format!("{mean} total of {field}"),
                };
                let cells = group
                    .members
                    .iter()
                    .map(|series| (series.position, Cell::of_mean(series)))
                    .collect();
                quantities.push(Quantity {
                    name,
                    unit: Unit::Number,
                    stack: None,
                    cells,
                });
                continue;
            }
            // The chance of no says nothing that the chance of yes does not.
            let is_answer = group.members[0].is_yes_or_no();
            let stack = (!is_answer).then(|| field.unwrap_or_default().to_owned());
            for word in group.words(&self.measures.order).iter().take(if is_answer {
                1
            } else {
                MAX_QUANTITIES + 1
            }) {
                let name = field.map_or_else(|| word.clone(), |field| format!("{field}: {word}"));
                let measure = Measure {
                    name,
                    ..Measure::of_word(word)
                };
                quantities.push(Quantity::of_chance(&measure, &group.members, stack.clone()));
            }
        }
        quantities.truncate(MAX_QUANTITIES + 1);
        quantities
    }

    /// The `quantity` of each result as a share of the baseline's with the same parameters, if there is a baseline.
    pub(super) fn shares(&self, quantity: &Quantity) -> Option<Quantity> {
        let baseline = self.baseline?;
        let of_baseline = self
            .series
            .iter()
            .filter(|series| series.position.expression == baseline);
        let by_params: BTreeMap<_, _> =
            of_baseline.map(|series| (&series.params, series)).collect();
        let share = |series: &Series| {
            let whole = by_params.get(&series.params)?.position;
            let share = share(
                quantity.cells.get(&series.position)?,
                quantity.cells.get(&whole)?,
                whole == series.position,
            );
            Some((series.position, share))
        };
        let cells = self.series.iter().filter_map(share).collect();
        let subject = if quantity.unit == Unit::Chance {
            quantity.subject()
        } else {
            quantity.name.clone()
        };
        let name = format!(
            "{subject}, as a share of {}",
            by_params.values().next()?.display_name()
        );
        Some(Quantity {
            name,
            unit: Unit::Share,
            stack: None,
            cells,
        })
    }
}

fn share(part: &Cell, whole: &Cell, is_itself: bool) -> Cell {
    let (Some(value), Some(divisor), Some(ours), Some(theirs)) =
        (part.value, whole.value, part.bounds(), whole.bounds())
    else {
        return Cell::of_text(UNKNOWN.to_owned());
    };
    if theirs.low <= f64::MIN_POSITIVE && theirs.high >= 0.0 {
        return Cell::missing();
    }
    let value = value / divisor;
    let mut cell = Cell {
        value: Some(value),
        ..Cell::of_text(format!("{:.2}%", value * 100.0))
    };
    if !is_itself && part.interval.or(whole.interval).is_some() {
        let ends = [
            ours.low / theirs.low,
            ours.low / theirs.high,
            ours.high / theirs.low,
            ours.high / theirs.high,
        ];
        let low = ends.into_iter().fold(value, f64::min);
        let high = ends.into_iter().fold(value, f64::max);
        cell.text += &format!(
            " ±{:.2}",
            ((value - low).max(high - value) * 1e4).ceil() / 100.0
        );
        cell.interval = Some(ChanceInterval { low, high });
    }
    cell
}

impl Quantity {
    pub fn of_chance(measure: &Measure, all: &[&Series], stack: Option<String>) -> Self {
        let cells = all
            .iter()
            .map(|series| (series.position, Cell::of_totals(series, &measure.totals)))
            .collect();
        Self {
            name: measure.name.clone(),
            unit: Unit::Chance,
            stack,
            cells,
        }
    }

    /// Such as `mean` or `chance of at least 10`.
    pub fn subject(&self) -> String {
        if self.unit == Unit::Chance {
            format!("chance of {}", self.name)
        } else {
            self.name.clone()
        }
    }

    pub fn cell(&self, series: Option<&Series>) -> Cell {
        series
            .and_then(|series| self.cells.get(&series.position))
            .cloned()
            .unwrap_or_else(Cell::missing)
    }

    /// The one of `rivals` that has the best figure, with all that cannot be told from it.
    /// There are none if some figure is unknown.
    pub fn leaders(
        &self,
        rivals: impl Iterator<Item = Position>,
        best: Best,
    ) -> BTreeSet<Position> {
        let oriented = |position| {
            let ChanceInterval { low, high } = self.cells[&position].bounds()?;
            Some((
                position,
                if best == Best::Highest {
                    low..high
                } else {
                    -high..-low
                },
            ))
        };
        let rivals = rivals.filter(|position| self.cells.contains_key(position));
        let figures: Vec<_> = rivals
            .map(oriented)
            .collect::<Option<_>>()
            .unwrap_or_default();
        let to_reach = figures
            .iter()
            .map(|(_, figure)| figure.start)
            .fold(f64::NEG_INFINITY, f64::max);
        figures
            .into_iter()
            .filter(|(_, figure)| figure.end >= to_reach)
            .map(|(position, _)| position)
            .collect()
    }
}

impl Cell {
    /// What the figure may truly be, if that is known.
    pub fn bounds(&self) -> Option<ChanceInterval> {
        let but_for_rounding = |value: f64| {
            // Means near 0 are sums whose terms cancel, but a faint chance keeps all its digits.
            let size = if self.text.ends_with('%') || self.fraction.is_some() {
                value.abs()
            } else {
                value.abs().max(1.0)
            };
            ChanceInterval {
                low: value - size * ROUNDING,
                high: value + size * ROUNDING,
            }
        };
        self.interval.or(self.value.map(but_for_rounding))
    }
}
