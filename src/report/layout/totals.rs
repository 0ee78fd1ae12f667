//! Tables with a row for each total, or for each name of totals.

use super::results::MAX_FLAGS;
use super::{Audience, Layout, Member, heading};
use crate::Total;
use crate::report::View;
use crate::report::measures::Measure;
use crate::report::rows::{self, Row, in_words};
use crate::report::series::Series;
use crate::report::spacing::totals_to_scale;
use crate::report::table::{Cell, Drawing, Form, Table};

impl Layout<'_> {
    /// The tables of some numbers. They are the results' totals if `is_total`, and their only part if `is_alone`.
    pub(super) fn amounts(
        &mut self,
        members: &[Member],
        field: Option<&str>,
        is_total: bool,
        is_alone: bool,
    ) {
        let measures = &self.report.measures;
        let all: Vec<_> = members.iter().map(|member| member.series).collect();
        let rows = rows::choose(&all, self.max_rows());
        let is_a_row =
            |(totals, _): &(Row, String)| totals.start() == totals.end() && rows.contains(totals);
        let rows_show_names = measures.named_ranges.len() == measures.name_count
            && measures.named_ranges.iter().all(is_a_row);
        let is_chart = self.audience == Audience::Chart;
        if is_total
            && (if is_chart {
                measures.asked.is_empty()
            } else {
                !rows_show_names
            })
        {
            self.names(members);
        }
        let mut views = match self.report.questions.view {
            Some(view) => vec![view],
            None if is_chart => self.views_to_draw(all[0], is_alone && rows.len() > 1),
            None => vec![View::Exactly, View::AtLeast, View::AtMost],
        };
        views.truncate(if members.len() > 1 { 2 } else { 3 });
        if !all[0].shape.total_is_a_place() {
            let table = self.totals(members, field, &rows, &views, is_total);
            self.table(table);
        }
    }

    /// Totals get columns. If there is room, they also get the steps that suit the question.
    fn views_to_draw(&self, series: &Series, has_room: bool) -> Vec<View> {
        let measures = &self.report.measures;
        let asked: Vec<_> = measures
            .asked
            .iter()
            .flat_map(|measure| series.ranges(&measure.totals))
            .collect();
        let wants_at_least =
            asked.iter().any(|totals| *totals.end() == Total::MAX) || measures.summary().is_empty();
        let wants_at_most = asked.iter().any(|totals| *totals.start() == Total::MIN);
        let steps = [
            (wants_at_least, View::AtLeast),
            (wants_at_most, View::AtMost),
        ];
        let steps = steps
            .into_iter()
            .find(|(is_wanted, _)| *is_wanted && has_room)
            .map(|(_, view)| view);
        [View::Exactly].into_iter().chain(steps).collect()
    }

    /// A row for each name, and for the totals that have none.
    fn names(&mut self, members: &[Member]) {
        let named = &self.report.measures.named;
        let mut table = self.outcomes(
            "outcome",
            named,
            members,
            "Chance of each outcome".to_owned(),
        );
        if let ([only], Audience::Text) = (members, self.audience) {
            let totals = |measure: &Measure| {
                only.series
                    .ranges(&measure.totals)
                    .iter()
                    .map(in_words)
                    .collect::<Vec<_>>()
            };
            table.add_text(
                "totals",
                named.iter().map(|measure| totals(measure).join(", ")),
                true,
            );
            table.columns[1..].rotate_right(1);
            table.bars = Some(2);
        }
        self.table(table);
    }

    /// A column for each member in each of the `views`, and a drawing for each view.
    pub(super) fn totals(
        &self,
        members: &[Member],
        field: Option<&str>,
        rows: &[Row],
        views: &[View],
        is_total: bool,
    ) -> Table {
        let report = self.report;
        let label = |row: &Row| {
            let name_of = |total: &Total| {
                report
                    .measures
                    .named_ranges
                    .iter()
                    .find(|(totals, _)| totals.contains(total))
            };
            match name_of(row.start()).filter(|(totals, _)| is_total && totals.contains(row.end()))
            {
                Some((_, name)) => format!("{name} ({})", in_words(row)),
                None => in_words(row),
            }
        };
        let mut table = Table::keyed(
            field.unwrap_or(report.questions.label("total")),
            rows.iter().map(label),
            false,
        );
        for &view in views {
            let mut series = Vec::new();
            for member in members {
                let heading = match (report.sweeps.is_empty(), report.expressions) {
                    (true, 1) => view.name().to_owned(),
                    (true, _) => format!("{} {}", member.tag, view.name()),
                    (false, _) => member.tag.clone(),
                };
                let cells = rows
                    .iter()
                    .map(|row| Cell::of_totals(member.series, &view.of(row).into()));
                series.push((member.name.clone(), table.add(&heading, cells)));
            }
            let noun = if field.is_some() { "value" } else { "total" };
            let subject = match view {
                View::Exactly
                    if rows
                        .iter()
                        .any(|row| row.start() < row.end() && !rows::is_open(row)) =>
                {
                    format!("chance of each range of {noun}s")
                }
                View::Exactly => format!("chance of each {noun}"),
                View::AtLeast => format!("chance of each {noun} or more"),
                View::AtMost => format!("chance of each {noun} or less"),
            };
            let flags = if is_total {
                self.flags(members)
            } else {
                Vec::new()
            };
            let form = Form::Totals {
                view,
                values: totals_to_scale(rows),
                rows: rows.to_vec(),
                flags,
            };
            table
                .drawings
                .push(Drawing::of_chances(heading(field, &subject), form, series));
        }
        self.add_bars(&mut table, members, |series, row| {
            series.chance(&views[0].of(&rows[row]).into())
        });
        table
    }

    /// The totals of each asked chance. With one series, a flag has the chance as well.
    fn flags(&self, members: &[Member]) -> Vec<(String, Vec<Row>)> {
        let asked = &self.report.measures.asked;
        let flag = |Measure { name, totals }: &Measure| {
            let series = members[0].series;
            let text = if members.len() == 1 {
                format!("{name}: {}", Cell::of_totals(series, totals).text)
            } else {
                name.clone()
            };
            (text, series.ranges(totals))
        };
        if asked.len() > MAX_FLAGS {
            Vec::new()
        } else {
            asked.iter().map(flag).collect()
        }
    }
}
