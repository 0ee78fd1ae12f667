//! The report as an SVG chart.

use std::collections::BTreeMap;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::Report;
use super::series::{Series, rows};
use super::text::method;

const WIDTH: u32 = 860;
const PANEL_HEIGHT: u32 = 300;
const LEGEND_ROW: u32 = 22;
const FONT: &str = "sans-serif";
const INK: RGBColor = RGBColor(40, 40, 40);
const MOST_POINTS: usize = 150;
/// Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(153, 153, 153),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

struct Panel {
    x_label: String,
    y_label: String,
    /// Names that stand on the x axis in place of their totals.
    names: BTreeMap<i64, String>,
    is_percent: bool,
    /// The width of a bar, if the one line is drawn as bars.
    bar: Option<f64>,
    /// In the order of the legend.
    lines: Vec<Vec<(f64, f64)>>,
}

pub fn svg(report: &Report) -> Result<String> {
    let sweeps = report.sweeps();
    let (legend, panels) = if sweeps.is_empty() { of_totals(report) } else { of_sweep(report, &sweeps) };
    let is_one_expression = report.is_one_expression();
    let title = if is_one_expression { report.series[0].title() } else { "Odds compared".to_owned() };
    let places = legend_places(&legend);
    let header = 64 + places.last().map_or(0, |&(_, row)| (row + 1) * LEGEND_ROW);

    let mut svg = String::new();
    let root =
        SVGBackend::with_string(&mut svg, (WIDTH, header + PANEL_HEIGHT * panels.len() as u32)).into_drawing_area();
    root.fill(&WHITE)?;
    root.draw_text(&shortened(&title, 70), &(FONT, 24).into_font().color(&INK), (20, 14))?;
    root.draw_text(&method(&report.series), &(FONT, 15).into_font().color(&RGBColor(100, 100, 100)), (20, 42))?;
    for (index, (name, (x, row))) in legend.iter().zip(places).enumerate() {
        let (x, y) = (x as i32, (68 + row * LEGEND_ROW) as i32);
        root.draw(&Rectangle::new([(x, y + 3), (x + 20, y + 8)], colour(index).filled()))?;
        root.draw_text(&shortened(name, LONGEST_NAME), &(FONT, 16).into_font().color(&INK), (x + 26, y))?;
    }
    for (panel, area) in panels.iter().zip(root.split_vertically(header).1.split_evenly((panels.len(), 1))) {
        draw(panel, &area)?;
    }
    root.present()?;
    drop(root);
    Ok(svg)
}

const LONGEST_NAME: usize = 60;

/// Past the eighth line, the colours come again in lighter tints.
fn colour(index: usize) -> RGBAColor {
    COLOURS[index % COLOURS.len()].mix(1.0 / (1 + index / COLOURS.len()).min(4) as f64)
}

fn shortened(text: &str, most: usize) -> String {
    let text = dicevm::printable(text);
    if text.chars().count() > most { text.chars().take(most - 1).chain(['…']).collect() } else { text.into_owned() }
}

/// Where each name of the legend goes: how far across, and in which row.
fn legend_places(names: &[String]) -> Vec<(u32, u32)> {
    let (mut x, mut row) = (20, 0);
    let place = |name: &String| {
        let width = 50 + 8 * shortened(name, LONGEST_NAME).width() as u32;
        if x > 20 && x + width > WIDTH {
            (x, row) = (20, row + 1);
        }
        x += width;
        (x - width, row)
    };
    names.iter().map(place).collect()
}

fn of_totals(report: &Report) -> (Vec<String>, Vec<Panel>) {
    let all: Vec<_> = report.series.iter().collect();
    let mut rows = rows(&all, MOST_POINTS);
    rows.retain(|row| row.start() == row.end() || *row.start() > i64::MIN && *row.end() < i64::MAX);
    let width = rows.iter().map(|row| row.end().abs_diff(*row.start()) as f64 + 1.0).fold(1.0, f64::max);
    let exactly = |series: &&Series| {
        rows.iter()
            .map(|row| (f64::midpoint(*row.start() as f64, *row.end() as f64), series.chance(row.clone()).chance))
            .collect()
    };
    let at_least = |series: &&Series| {
        rows.iter().map(|row| (*row.start() as f64, series.chance(*row.start()..=i64::MAX).chance)).collect()
    };
    let y_label = if width > 1.0 { format!("chance of each {width} totals") } else { "chance of exactly".to_owned() };
    let named = |row: &std::ops::RangeInclusive<i64>| {
        Some((*row.start(), shortened(report.name_of(*row.start())?, 100 / rows.len().min(20))))
    };
    let names: BTreeMap<_, _> = rows.iter().filter_map(named).collect();
    let panel = |y_label, bar, lines| Panel {
        x_label: "total".to_owned(),
        names: names.clone(),
        y_label,
        is_percent: true,
        bar,
        lines,
    };
    let legend = if all.len() > 1 { all.iter().map(|series| series.title()).collect() } else { Vec::new() };
    (
        legend,
        vec![
            panel(y_label, (all.len() == 1).then_some(width), all.iter().map(exactly).collect()),
            panel("chance of at least".to_owned(), None, all.iter().map(at_least).collect()),
        ],
    )
}

/// The first swept parameter runs across. Each expression, measure and value of the other is a line.
fn of_sweep(report: &Report, sweeps: &[&str]) -> (Vec<String>, Vec<Panel>) {
    let measures = report.measures();
    let is_one_expression = report.is_one_expression();
    let (mut legend, mut lines, mut line_of) = (Vec::new(), Vec::<Vec<_>>::new(), BTreeMap::new());
    for series in &report.series {
        let chances =
            measures.iter().map(|measure| (Some(measure.name.clone()), series.chance(measure.totals.clone()).chance));
        for (measure, value) in chances.chain(measures.is_empty().then(|| (None, series.mean()))) {
            let others = sweeps[1..].iter().map(|name| format!("@{name}={}", series.param(name).unwrap_or(0)));
            let name = (!is_one_expression)
                .then(|| series.title())
                .into_iter()
                .chain(measure)
                .chain(others)
                .collect::<Vec<_>>()
                .join(", ");
            let line = *line_of.entry(name.clone()).or_insert_with(|| {
                legend.push(name);
                lines.push(Vec::new());
                lines.len() - 1
            });
            lines[line].extend(value.is_finite().then(|| (series.param(sweeps[0]).unwrap_or(0) as f64, value)));
        }
    }
    legend.retain(|name| !name.is_empty());
    let y_label = if measures.is_empty() { "mean total" } else { "chance" }.to_owned();
    (
        legend,
        vec![Panel {
            x_label: format!("@{}", dicevm::printable(sweeps[0])),
            y_label,
            names: BTreeMap::new(),
            is_percent: !measures.is_empty(),
            bar: None,
            lines,
        }],
    )
}

fn draw(panel: &Panel, area: &Area) -> Result<()> {
    let extent = |of: fn(&(f64, f64)) -> f64| {
        panel
            .lines
            .iter()
            .flatten()
            .map(of)
            .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
    };
    let ((left, right), (bottom, top)) = (extent(|point| point.0), extent(|point| point.1));
    if left > right {
        return Ok(());
    }
    // The last term keeps the axis from having no length where floats cannot tell the totals apart.
    let side = ((right - left) / 50.0).max(0.6 * panel.bar.unwrap_or(1.0)).max(right.abs() * 1e-9);
    let (bottom, top) =
        (bottom.min(0.0) * 1.05, if top > 0.0 { top * 1.05 } else { f64::from(u8::from(bottom == 0.0)) });
    let mut chart = ChartBuilder::on(area)
        .margin(12)
        .margin_right(24)
        .x_label_area_size(42)
        .y_label_area_size(72)
        .build_cartesian_2d(left - side..right + side, bottom..top)?;
    let plain = |value: f64| format!("{}", (value * 1e6).round() / 1e6 + 0.0);
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(RGBColor(225, 225, 225))
        .axis_style(RGBColor(130, 130, 130))
        .label_style((FONT, 15).into_font().color(&INK))
        .axis_desc_style((FONT, 16).into_font().color(&INK))
        .x_labels(((right - left) as usize).saturating_add(2).min(if right.abs().max(left.abs()) < 1e4 {
            22
        } else {
            7
        }))
        .y_labels(8)
        .x_label_formatter(&|&x| {
            if (x - x.round()).abs() < 1e-6 {
                panel.names.get(&(x.round() as i64)).cloned().unwrap_or_else(|| plain(x))
            } else {
                String::new()
            }
        })
        .y_label_formatter(&|&y| if panel.is_percent { plain(y * 100.0) + "%" } else { plain(y) })
        .x_desc(&panel.x_label)
        .y_desc(&panel.y_label)
        .draw()?;
    for (index, points) in panel.lines.iter().enumerate() {
        let colour = colour(index);
        if let Some(width) = panel.bar {
            chart.draw_series(
                points
                    .iter()
                    .map(|&(x, y)| Rectangle::new([(x - 0.42 * width, 0.0), (x + 0.42 * width, y)], colour.filled())),
            )?;
            continue;
        }
        chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
        chart.draw_series(
            points.iter().filter(|_| points.len() <= 50).map(|&point| Circle::new(point, 3, colour.filled())),
        )?;
    }
    Ok(())
}
