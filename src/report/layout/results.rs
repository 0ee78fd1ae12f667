//! A report with no sweep: one result, or several side by side.

use super::{Audience, Layout, Member, heading, notes, tags};
use crate::report::contest::contest;
use crate::report::figures::{contest_cell, in_full};
use crate::report::measures::Measure;
use crate::report::quantity::{QuantityGroup, groups};
use crate::report::series::{PERCENTILES, Series};
use crate::report::table::{self, Cell, Table};
use crate::shape::{FieldKind, ResultShape};

/// A chart shades the totals of up to this many asked chances. Any more would cover most of it.
pub const MAX_FLAGS: usize = 4;

impl<'a> Layout<'a> {
    pub(super) fn results(&mut self) {
        let report = self.report;
        let all = report.all();
        let tags = tags::tags(&all, false);
        let member = |series: &'a Series| {
            let index = all.partition_point(|known| known.position < series.position);
            Member {
                tag: tags[index].clone(),
                name: series.display_name(),
                series,
            }
        };
        let members: Vec<_> = all.iter().map(|series| member(series)).collect();
        let are_answers =
            all.iter().all(|series| series.is_yes_or_no()) && report.questions.view.is_none();
        let measures = match report.measures.summary() {
            [] if are_answers => &[Measure::of_word("yes"), Measure::of_word("no")],
            summary if are_answers => summary,
            _ => &report.measures.asked[..],
        };
        self.overview(&members, measures);

        // Asked chances take the place of the tables, but a chart marks them among the totals.
        let has_tables = measures.is_empty()
            || report.questions.view.is_some()
            || self.audience == Audience::Chart;
        let shows_strategy = report.strategies().next().is_some()
            && report.questions.view.is_none()
            && self.audience != Audience::Chart;
        if shows_strategy {
            if report.expressions == 1 && !are_answers {
                let field = all[0]
                    .shape
                    .first_field()
                    .map(|name| format!(" {name}"))
                    .unwrap_or_default();
                self.line(format!(
                    "mean{field} with best play: {}",
                    Cell::of_mean(all[0]).text
                ));
            }
        } else if has_tables && !are_answers {
            let groups = groups(&all);
            for group in &groups {
                self.group(
                    group,
                    group.members.iter().map(|series| member(series)).collect(),
                    groups.len() == 1,
                );
            }
            members
                .iter()
                .for_each(|member| self.fields_together(member));
        }
        self.footnotes(&all, measures);
    }

    /// The heading, and the chances of any `measures`. Several results also get a legend, with their means.
    fn overview(&mut self, members: &[Member], measures: &[Measure]) {
        let report = self.report;
        let all = report.all();
        let in_text = if self.audience == Audience::Text {
            measures
        } else {
            &[]
        };
        if report.expressions == 1 {
            self.paragraph(format!(
                "{}: {}",
                tags::heading(all[0], &[]),
                notes::method(&all)
            ));
            for Measure { name, totals } in in_text {
                let fraction = all[0]
                    .fraction(totals)
                    .map(|fraction| fraction + ", or ")
                    .unwrap_or_default();
                self.line(format!(
                    "{name}: {fraction}{}",
                    in_full(all[0].chance(totals))
                ));
            }
        } else {
            self.paragraph(notes::several_heading(report));
            let tags: Vec<_> = members.iter().map(|member| member.tag.clone()).collect();
            let mut legend = tags::legend(&tags, &all, &[]);
            for Measure { name, totals } in in_text {
                legend.add(
                    name,
                    all.iter().map(|series| Cell::of_totals(series, totals)),
                );
            }
            if measures.is_empty() && all.iter().all(|series| series.shape.is_number()) {
                self.add_summaries(&mut legend, &all);
            }
            if report.baseline.is_some() {
                for shares in report
                    .quantities(&all)
                    .iter()
                    .filter_map(|quantity| report.shares(quantity))
                {
                    legend.add(
                        &shares.name,
                        all.iter().map(|series| shares.cell(Some(series))),
                    );
                }
            }
            self.table(legend);
        }
        let has_flags = all.len() == 1 && !all[0].has_words() && measures.len() <= MAX_FLAGS;
        if self.audience == Audience::Page || self.audience == Audience::Chart && !has_flags {
            // Beside the chances of yes for several results, those of no would only be clutter.
            let is_yes_and_no = report.measures.summary().is_empty() && all.len() > 1;
            let shown = if is_yes_and_no {
                &measures[..measures.len().min(1)]
            } else {
                measures
            };
            let title = if report.measures.asked.is_empty() {
                "Chance of each outcome"
            } else {
                "Chances asked for"
            };
            let table = self.outcomes("outcome", shown, members, title.to_owned());
            self.table(table);
        }
    }

    /// Adds the columns that sum up a number, to a table with a row for each of `all`.
    pub(super) fn add_summaries(&self, table: &mut Table, all: &[&Series]) {
        table.add(
            self.report.questions.label("mean"),
            all.iter().map(|series| Cell::of_mean(series)),
        );
        table.add_spread(all);
    }

    /// The tables of one field, or of whole results. It `is_alone` if the report has no other group.
    fn group(&mut self, group: &QuantityGroup, members: Vec<Member>, is_alone: bool) {
        let report = self.report;
        let field = group.field.map(|name| report.questions.label(name));
        let is_list = group.members[0].shape.is_list();
        // Asked chances and names are of the total, which for a record is its first field.
        let first_field = |series: &Series| {
            series
                .field
                .clone()
                .or(series.shape.first_field().map(str::to_owned))
        };
        let is_total = report
            .series
            .iter()
            .any(|series| first_field(series).as_deref() == group.field);
        if is_list {
            self.likeliest(
                &[field.unwrap_or("outcome")],
                &members,
                heading(field, "chance of each list"),
            );
        }
        // The total of a list of words is only its length, which is worth a table if it varies.
        let lists_words = group.members[0].shape == ResultShape::Single(FieldKind::Words);
        if lists_words && group.members.iter().all(|series| series.size() == 1) {
            return;
        }
        let total = if lists_words { "count" } else { "total" };
        if group.has_words() {
            self.words(group, &members, report.questions.view.filter(|_| is_total));
        } else if report.expressions == 1 {
            self.summary(members[0].series, field.or(is_list.then_some(total)));
        } else if !is_alone || is_list || !report.series[0].shape.is_number() {
            let mut table = Table::keyed(
                field.unwrap_or(total),
                members.iter().map(|it| it.tag.clone()),
                true,
            );
            self.add_summaries(&mut table, &group.members);
            self.table(table);
        }
        if !group.has_words() || is_total && !report.measures.named.is_empty() {
            self.amounts(&members, field, is_total, is_alone);
        }
        if !group.has_words() && is_alone && !is_list {
            self.contests(&members);
        }
    }

    fn summary(&mut self, series: &Series, name: Option<&str>) {
        let seen = if series.run().is_some() {
            "rolled"
        } else {
            "range"
        };
        let mean = Cell::of_mean(series).text;
        let deviation = table::deviation(series);
        let summary = format!(
            "mean {mean}, deviation {deviation}, {seen} {}",
            table::range(series)
        );
        match name {
            Some(name) => self.paragraph(format!("{name}: {summary}")),
            None => self.line(summary),
        }
        let percentiles = PERCENTILES
            .map(|percent| format!("{percent}%: {}", table::percentile(series, percent)));
        self.line(format!("percentiles {}", percentiles.join(", ")));
    }

    fn contests(&mut self, members: &[Member]) {
        if !self.report.has_contests || self.audience == Audience::Chart {
            return;
        }
        let mut pairs = Vec::new();
        let mut results = Vec::new();
        for (index, member) in members.iter().enumerate() {
            for rival in members[index + 1..]
                .iter()
                .filter(|rival| rival.series.params == member.series.params)
            {
                pairs.push(format!("{} against {}", member.tag, rival.tag));
                results.push(contest(member.series, rival.series));
            }
        }
        let mut table = Table::keyed("rolled against", pairs, true);
        for (index, heading) in ["beats", "ties", "loses"].into_iter().enumerate() {
            let cell = |chance| Cell {
                text: contest_cell(chance),
                ..Cell::of_chance(chance, None)
            };
            table.add(heading, results.iter().map(|chances| cell(chances[index])));
        }
        self.table(table);
    }
}
