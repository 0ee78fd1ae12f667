//! Where everything goes.
//!
//! The page has a fixed width and grows downward. Each part is given a [`Frame`], measures its own
//! text, keeps within the frame's sides, and says where it ended. So no two parts can touch.

mod axis;
mod bars;
mod heat_map;
mod legend;
mod palette;
mod plot;
mod scale;
mod traces;

use plotters::style::RGBColor;

use self::palette::{INK, MUTED};
use super::model::{Body, Chart, Legend, Panel, Section};
use super::picture::{Anchor, Picture};
use super::text::{Font, HEADING, LABEL, TITLE, one_line};

const WIDTH: i32 = 860;
const MARGIN: i32 = 24;
/// Between one panel and the next, both ways.
const GAP: i32 = 22;
/// An interval of fewer pixels than this would only blur the figure that it belongs to.
const LEAST_INTERVAL: i32 = 4;

/// Room that is open at the bottom.
#[derive(Clone, Copy)]
struct ChartFrame {
    left: i32,
    right: i32,
    top: i32,
}

/// What came of laying out a panel.
struct Placed {
    bottom: i32,
    shows_intervals: bool,
}

impl ChartFrame {
    fn width(self) -> i32 {
        self.right - self.left
    }

    fn is_half(self) -> bool {
        self.width() < WIDTH / 2
    }
}

pub fn picture(chart: &Chart) -> Picture {
    let titles = chart
        .sections
        .iter()
        .flat_map(|section| &section.panels)
        .map(|panel| &panel.title);
    let description: Vec<_> = titles
        .chain(&chart.subtitles)
        .map(|text| LABEL.shortened(text, 2 * WIDTH))
        .collect();
    let mut picture = Picture {
        width: WIDTH,
        height: 0,
        title: one_line(&chart.title),
        description: description.join(". "),
        marks: Vec::new(),
    };
    let mut page = ChartFrame {
        left: MARGIN,
        right: WIDTH - MARGIN,
        top: 16,
    };
    page.top = paragraph(&mut picture, &chart.title, page, TITLE, INK);
    for subtitle in &chart.subtitles {
        page.top = paragraph(&mut picture, subtitle, page, LABEL, MUTED);
    }
    let mut shows_intervals = false;
    for section in &chart.sections {
        let placed = place_section(
            &mut picture,
            section,
            ChartFrame {
                top: page.top + 14,
                ..page
            },
        );
        page.top = placed.bottom + 8;
        shows_intervals |= placed.shows_intervals;
    }
    let on_intervals = shows_intervals.then_some("Whiskers and bands are 95% intervals.");
    for footnote in chart
        .footnotes
        .iter()
        .map(String::as_str)
        .chain(on_intervals)
    {
        page.top = paragraph(&mut picture, footnote, page, LABEL, MUTED);
    }
    picture.height = page.top + 12;
    picture
}

/// Returns where it ended.
fn paragraph(
    picture: &mut Picture,
    text: &str,
    frame: ChartFrame,
    font: Font,
    colour: RGBColor,
) -> i32 {
    let mut top = frame.top;
    for line in font.wrapped(text, frame.width(), 2) {
        picture.write(
            line,
            (frame.left, top + font.line_height() / 2),
            Anchor::Start,
            font,
            colour,
        );
        top += font.line_height();
    }
    top
}

fn place_section(picture: &mut Picture, section: &Section, page: ChartFrame) -> Placed {
    let mut top = legend::place(picture, section, page);
    let mut shows_intervals = false;
    let runs = section
        .panels
        .chunk_by(|one, next| one.is_small && next.is_small);
    for run in runs {
        let across = run.len().min(2) as i32;
        let width = (page.width() + GAP) / across - GAP;
        let frame = |column: i32, top: i32| {
            let left = page.left + column * (width + GAP);
            ChartFrame {
                left,
                right: left + width,
                top,
            }
        };
        for row in run.chunks(across as usize) {
            // The bodies start level, even if only one of the titles takes two lines.
            let titles = (0..)
                .zip(row)
                .map(|(at, panel)| paragraph(picture, &panel.title, frame(at, top), HEADING, INK));
            let below_titles = titles.max().unwrap_or(top) + 6;
            for (at, panel) in (0..).zip(row) {
                let placed = place_body(picture, panel, &section.legend, frame(at, below_titles));
                top = top.max(placed.bottom + GAP);
                shows_intervals |= placed.shows_intervals;
            }
        }
    }
    Placed {
        bottom: top - GAP,
        shows_intervals,
    }
}

fn place_body(picture: &mut Picture, panel: &Panel, legend: &Legend, frame: ChartFrame) -> Placed {
    match &panel.body {
        Body::Plot(plot) => plot::place(picture, plot, legend, frame),
        Body::Bars(bars) => bars::place(picture, bars, legend, frame),
        Body::HeatMap(map) => heat_map::place(picture, map, legend, frame),
    }
}
