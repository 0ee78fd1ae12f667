//! What a chart shows, with no pixels and no colours.

use std::ops::Range;

use crate::report::chance::ChanceInterval;
pub use crate::report::table::Unit;

/// With more series than this, colours repeat, and only their markers tell them apart.
pub const DISTINCT_COLOURS: usize = 7;

pub struct Chart {
    pub title: String,
    /// Lines that say what was rolled, and how the figures were found.
    pub subtitles: Vec<String>,
    pub sections: Vec<Section>,
    /// What had to be left out.
    pub footnotes: Vec<String>,
}

/// Panels that share a legend.
pub struct Section {
    pub legend: Legend,
    pub panels: Vec<Panel>,
}

/// Panels refer to a series by its place in the legend.
#[derive(PartialEq)]
pub enum Legend {
    /// There is one series, or the panels name their own.
    None,
    Names(Vec<String>),
    /// The series follow each other, as the values of a sweep do.
    Ordered(Vec<String>),
    /// What the colours of heat maps stand for.
    Heat(AxisScale),
}

pub struct Panel {
    pub title: String,
    /// Whether it may share its row with another.
    pub is_small: bool,
    pub body: Body,
}

pub enum Body {
    Plot(Plot),
    Bars(Bars),
    HeatMap(HeatMap),
}

/// Figures against totals, or against a swept value.
pub struct Plot {
    pub form: ChartForm,
    pub x: Axis,
    pub y: AxisScale,
    pub traces: Vec<ChartSeries>,
    pub flags: Vec<Marker>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChartForm {
    /// Each point is a column, and the series stand side by side within its span.
    Columns,
    /// The outline of such columns, for when there are too many to stand side by side.
    Outline,
    /// Each point is level across its span, and the spans touch.
    Steps,
    /// Points with straight lines between them.
    Line,
    /// Each point is a piece of a column, on top of those of the earlier series.
    Stack,
}

/// The points of one series.
pub struct ChartSeries {
    pub series: usize,
    /// Nothing is drawn between one run and the next.
    pub runs: Vec<Vec<ChartPoint>>,
}

pub struct ChartPoint {
    pub x: f64,
    pub span: Range<f64>,
    pub value: AxisValue,
    /// A step runs level over a total that cannot happen, and has no marker there.
    pub can_happen: bool,
}

#[derive(Clone, Copy)]
pub struct AxisValue {
    pub number: f64,
    pub interval: Option<ChanceInterval>,
}

/// Marks the totals whose chance was asked for.
pub struct Marker {
    pub text: String,
    /// There is at least one. They may run past the ends of the axis.
    pub spans: Vec<Range<f64>>,
}

pub struct Axis {
    pub title: String,
    pub range: Range<f64>,
    pub ticks: Ticks,
}

pub enum Ticks {
    /// A number is placed at its distance from `origin`, since a float may not hold the number itself.
    /// The `preferred` positions get their labels where those fit, and else round numbers do.
    Numbers {
        origin: i64,
        preferred: Vec<(f64, String)>,
    },
    /// These stand at 0, 1, 2 and so on.
    Listed(Vec<String>),
}

/// The figures that heights or colours have to cover.
#[derive(Clone, PartialEq)]
pub struct AxisScale {
    pub title: String,
    pub unit: Unit,
    pub range: Range<f64>,
}

/// Chances as level bars, which leave room for words beside them.
pub struct Bars {
    pub rows: Vec<BarRow>,
    /// Whether each bar fills its share of a track that stands for 100%.
    pub has_tracks: bool,
}

pub struct BarRow {
    pub label: String,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub series: usize,
    pub value: AxisValue,
    pub text: String,
}

pub struct HeatMap {
    pub down: Headings,
    pub across: Headings,
    /// Row by row. A cell with no figure is left blank. Under a legend of names, a figure is the index of one.
    pub cells: Vec<Vec<Option<AxisValue>>>,
}

pub struct Headings {
    pub title: String,
    pub labels: Vec<String>,
    pub are_words: bool,
}

impl Plot {
    pub fn values(traces: &[ChartSeries]) -> impl Iterator<Item = AxisValue> {
        traces
            .iter()
            .flat_map(|trace| trace.runs.iter().flatten().map(|point| point.value))
    }
}

impl AxisValue {
    pub const ZERO: Self = Self {
        number: 0.0,
        interval: None,
    };

    /// The lowest and highest that it may be.
    pub fn ends(self) -> [f64; 2] {
        self.interval
            .map_or([self.number; 2], |ChanceInterval { low, high }| [low, high])
    }
}

impl AxisScale {
    /// The scale that just covers `numbers`.
    pub fn covering(title: &str, unit: Unit, numbers: impl Iterator<Item = f64>) -> Self {
        let range = numbers
            .map(|number| number..number)
            .reduce(|all, next| all.start.min(next.start)..all.end.max(next.end));
        Self {
            title: title.to_owned(),
            unit,
            range: range.unwrap_or(0.0..0.0),
        }
    }

    pub fn with_zero(self) -> Self {
        Self {
            range: self.range.start.min(0.0)..self.range.end.max(0.0),
            ..self
        }
    }
}
