//! Tables with a row for each word, each list or each whole record.

use std::collections::BTreeMap;

use super::{Audience, Layout, Member, heading};
use crate::Outcome;
use crate::report::View;
use crate::report::chance::Chance;
use crate::report::figures::{cell, grouped};
use crate::report::measures::{Measure, Totals};
use crate::report::quantity::QuantityGroup;
use crate::report::rows::{self, Row, in_words};
use crate::report::series::Series;
use crate::report::table::{Cell, Drawing, Form, Table};
use crate::shape::{FieldKind, ResultShape};

/// The most lists or whole records in a table. With fractions, it is the most rows of a page.
const MAX_LIKELIEST: usize = 20;
const MAX_WITH_FRACTIONS: usize = 200;
/// A chart has bars for up to this many words, and past that for the likeliest.
const MAX_WORDS_DRAWN: usize = 24;

impl Layout<'_> {
    /// A row for each of the `measures`, and a column for each member.
    pub(super) fn outcomes(
        &self,
        what: &str,
        measures: &[Measure],
        members: &[Member],
        title: String,
    ) -> Table {
        let mut table = Table::keyed(
            what,
            measures.iter().map(|measure| measure.name.clone()),
            true,
        );
        let mut series = Vec::new();
        for member in members {
            let cells = measures
                .iter()
                .map(|measure| Cell::of_totals(member.series, &measure.totals));
            series.push((
                member.name.clone(),
                table.add(self.column_of(member), cells),
            ));
        }
        table
            .drawings
            .push(Drawing::of_chances(title, Form::Bars, series));
        self.add_bars(&mut table, members, |series, row| {
            series.chance(&measures[row].totals)
        });
        table
    }

    fn column_of<'a>(&self, member: &'a Member) -> &'a str {
        if self.report.expressions == 1 && self.report.sweeps.is_empty() {
            "chance"
        } else {
            &member.tag
        }
    }

    /// Gives the table of a lone result its bars. Fractions are hard to compare by eye, so they get percentages too.
    pub(super) fn add_bars(
        &self,
        table: &mut Table,
        members: &[Member],
        chance: impl Fn(&Series, usize) -> Chance,
    ) {
        if let [Member { series, .. }] = members {
            table.bars = Some(table.keys);
            if series.fractions.is_some() {
                let rows = 0..table.columns[0].cells.len();
                table.add(
                    "percent",
                    rows.map(|row| Cell::of_chance(chance(series, row), None)),
                );
            }
        }
    }

    /// The table of a group whose totals stand for words.
    pub(super) fn words(&mut self, group: &QuantityGroup, members: &[Member], view: Option<View>) {
        let report = self.report;
        let field = group.field.map(|name| report.questions.label(name));
        let words = group.words(&report.measures.order);
        let max_words = match self.audience {
            Audience::Text if members.len() == 1 => usize::MAX,
            Audience::Text | Audience::Page => self.max_rows(),
            Audience::Chart => MAX_WORDS_DRAWN,
        };
        let title = heading(field, "chance of each outcome");
        if words.len() > max_words {
            return self.likeliest(&[field.unwrap_or("outcome")], members, title);
        }
        // A view that the words have no order for has been refused with a notice.
        let in_view = |word: &String| match view.filter(|&view| view != View::Exactly) {
            Some(view)
                if let Ok(words) = report.measures.words_in_view(view, word, &report.series) =>
            {
                Measure {
                    name: format!("{} {word}", view.name()),
                    totals: Totals::Words(words),
                }
            }
            Some(_) | None => Measure::of_word(word),
        };
        let measures: Vec<_> = words.iter().map(in_view).collect();
        let table = self.outcomes(field.unwrap_or("outcome"), &measures, members, title);
        self.table(table);
    }

    /// The likeliest whole outcomes of some members. Each of their fields has one of the `headings`.
    pub(super) fn likeliest(&mut self, headings: &[&str], members: &[Member], title: String) {
        let first = members[0].series;
        let max_rows = if first.fractions.is_some() && self.audience != Audience::Chart {
            MAX_WITH_FRACTIONS
        } else {
            MAX_LIKELIEST
        };
        let shown = likeliest_outcomes(members, max_rows);
        let mut table = Table {
            keys: headings.len(),
            ..Table::default()
        };
        for (index, (heading, (_, part))) in headings.iter().zip(first.parts()).enumerate() {
            let values = shown
                .iter()
                .filter_map(|outcome| outcome.clone().into_values().nth(index));
            let has_words = part.is_none_or(|part| !part.shape.is_number() || part.is_yes_or_no());
            let text = |value| match (value, part) {
                (Outcome::Word(word), _) => word,
                (Outcome::Number(number), Some(part))
                    if let Some(word) = part.word_of(number.into()) =>
                {
                    word.to_owned()
                }
                (other, _) => other.to_string(),
            };
            table.add_text(heading, values.map(text), has_words);
        }
        let rows: BTreeMap<_, _> = shown.iter().map(in_lower_case).zip(0..).collect();
        let mut series = Vec::new();
        let mut remark = None;
        let mut chances = Vec::new();
        for member in members {
            chances = vec![(member.series.chance_of(0.0, false), None); shown.len()];
            let is_alone = member
                .series
                .outcomes()
                .is_some_and(|outcomes| outcomes.take(2).count() == 1);
            let mut others = 0;
            let mut weight_of_others = 0.0;
            for it in member.series.outcomes().into_iter().flatten() {
                if let Some(&row) = rows.get(&in_lower_case(&it.outcome)) {
                    chances[row] = (
                        member.series.chance_of(it.weight, is_alone),
                        it.fraction.map(ToString::to_string),
                    );
                } else {
                    others += 1;
                    weight_of_others += it.weight;
                }
            }
            let cells = chances
                .iter()
                .map(|(chance, fraction)| Cell::of_chance(*chance, fraction.clone()));
            series.push((
                member.name.clone(),
                table.add(self.column_of(member), cells),
            ));
            if others > 0 && members.len() == 1 {
                remark = Some(format!(
                    "{} more, with {} in all",
                    grouped(others),
                    cell(first.chance_of(weight_of_others, false))
                ));
            } else if others > 0 {
                remark = Some("more".to_owned());
            }
        }
        self.add_bars(&mut table, members, |_, row| chances[row].0);
        if headings.len() == 1 {
            let title = if remark.is_some() {
                format!("{title} (the likeliest {})", shown.len())
            } else {
                title
            };
            table
                .drawings
                .push(Drawing::of_chances(title, Form::Bars, series));
        }
        self.table(table);
        remark.iter().for_each(|remark| {
            self.paragraph(format!("… and {remark}. JSON and CSV have every outcome."))
        });
    }

    /// What a record has beyond its fields alone: a grid for two fields, or else its likeliest outcomes.
    pub(super) fn fields_together(&mut self, member: &Member) {
        let series = member.series;
        let ResultShape::Record(fields) = &series.shape else {
            return;
        };
        let whose = if self.report.expressions > 1 {
            format!(", for {}", member.tag)
        } else {
            String::new()
        };
        for (name, _) in series
            .parts()
            .into_iter()
            .filter(|(_, part)| part.is_none())
        {
            self.paragraph(format!(
                "{}: too many different values to count{whose}",
                name.unwrap_or_default()
            ));
        }
        if fields.is_empty() {
            self.line("It is a record with no fields.");
        } else if fields.len() == 1 || series.size() == 0 {
        } else if series.outcomes().is_none() {
            self.paragraph(format!(
                "The fields together have too many different outcomes to count{whose}."
            ));
        } else if let Some(grid) = self
            .pairs(member)
            .filter(|_| series.fractions.is_none() || self.audience == Audience::Chart)
        {
            self.paragraph(format!("The fields together{whose}:"));
            self.table(grid);
        } else if self.audience != Audience::Chart {
            self.paragraph(format!("The fields together{whose}, likeliest first:"));
            let names: Vec<_> = fields
                .iter()
                .map(|(name, _)| self.report.questions.label(name))
                .collect();
            self.likeliest(&names, std::slice::from_ref(member), String::new());
        }
    }

    /// The grid of a record with two fields, unless one is a list or has too many words. The first goes down.
    fn pairs(&self, member: &Member) -> Option<Table> {
        let series = member.series;
        let [
            (Some(down_name), Some(down)),
            (Some(across_name), Some(across)),
        ] = series.parts()[..]
        else {
            return None;
        };
        let (max_rows, max_columns) = if self.audience == Audience::Chart {
            (36, 24)
        } else {
            (36, 16)
        };
        let rows = side_of_grid(down, max_rows)?;
        let columns = side_of_grid(across, max_columns)?;
        let mut weights = vec![vec![0.0; rows.len()]; columns.len()];
        let mut listed = 0;
        for record in series.outcomes()? {
            let mut keys = record
                .outcome
                .into_values()
                .map(|value| series.key_of(&value));
            let mut index_in = |side: &[Row]| {
                keys.next()
                    .map(|key| side.partition_point(|row| row.end().floor() < key))
            };
            let row = index_in(&rows)?;
            *weights.get_mut(index_in(&columns)?)?.get_mut(row)? += record.weight;
            listed += 1;
        }
        let label = |part: &Series, row: &Row| {
            part.word_of(*row.start())
                .map_or_else(|| in_words(row), str::to_owned)
        };
        let [down_name, across_name] =
            [down_name, across_name].map(|name| self.report.questions.label(name).to_owned());
        let corner = format!("{down_name} ↓ {across_name} →");
        let mut table = Table::keyed(
            &corner,
            rows.iter().map(|row| label(down, row)),
            down.has_words(),
        );
        let mut drawn = Vec::new();
        for (column, weights) in columns.iter().zip(weights) {
            let cell = |weight: f64| {
                if weight > 0.0 {
                    Cell::of_chance(series.chance_of(weight, listed == 1), None)
                } else {
                    Cell::missing()
                }
            };
            drawn.push((
                label(across, column),
                table.add(&label(across, column), weights.into_iter().map(cell)),
            ));
        }
        let title = heading(
            (self.report.expressions > 1).then_some(&member.name),
            "chance of each pair",
        );
        table.drawings.push(Drawing::of_chances(
            title,
            Form::Map {
                down: down_name,
                across: across_name,
                winners: Vec::new(),
                no_winner: "",
            },
            drawn,
        ));
        Some(table)
    }
}

fn side_of_grid(part: &Series, max_rows: usize) -> Option<Vec<Row>> {
    match part.shape {
        ResultShape::Single(FieldKind::Number) => Some(rows::choose(&[part], max_rows)),
        ResultShape::Single(FieldKind::Word) if part.size() <= max_rows => {
            Some(part.totals().map(|(it, _)| it..=it).collect())
        }
        ResultShape::Single(_) | ResultShape::Record(_) => None,
    }
}

/// Two series may spell one word in different cases.
fn in_lower_case(outcome: &Outcome) -> Outcome {
    if let Outcome::Word(word) = outcome {
        Outcome::Word(word.to_ascii_lowercase())
    } else {
        outcome.clone()
    }
}

/// The `count` outcomes that have the greatest chance in any of the members, likeliest first.
fn likeliest_outcomes(members: &[Member], count: usize) -> Vec<Outcome> {
    let mut best: Vec<(Outcome, f64)> = Vec::new();
    for member in members {
        let whole = member.series.run().map_or(1.0, |run| run.count() as f64);
        for it in member.series.outcomes().into_iter().flatten() {
            let chance = it.weight / whole;
            // Rounding must not shuffle outcomes that are equally likely.
            let index = best.partition_point(|(_, known)| *known >= chance * (1.0 - 1e-13));
            let is_same = |(known, _): &(Outcome, f64)| {
                members.len() > 1 && in_lower_case(known) == in_lower_case(&it.outcome)
            };
            if index < count && !best[..index].iter().any(is_same) {
                best.retain(|known| !is_same(known));
                best.insert(index, (it.outcome, chance));
                best.truncate(count);
            }
        }
    }
    best.into_iter().map(|(outcome, _)| outcome).collect()
}
