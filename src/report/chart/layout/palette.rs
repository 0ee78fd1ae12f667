//! Colours and markers. Colour alone never has to tell two lines apart.

use plotters::prelude::{RGBColor, ViridisRGB, WHITE};

use crate::report::chart::model::{DISTINCT_COLOURS, Legend};
use crate::report::chart::picture::{Picture, PictureMark, Spot};

pub const INK: RGBColor = RGBColor(34, 34, 34);
pub const MUTED: RGBColor = RGBColor(96, 96, 96);
pub const AXIS: RGBColor = RGBColor(140, 140, 140);
pub const GRID: RGBColor = RGBColor(228, 228, 228);
pub const BLANK: RGBColor = RGBColor(242, 242, 242);
/// Behind the totals whose chance was asked for.
pub const HIGHLIGHT: RGBColor = RGBColor(255, 243, 205);
const UNNAMED: RGBColor = RGBColor(200, 200, 200);

/// Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
/// Their yellow is too faint on white.
const COLOURS: [RGBColor; DISTINCT_COLOURS] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// The corners of each marker, where none is a dot. With six of these and seven colours, 42 series differ.
const MARKERS: [&[Spot]; 6] = [
    &[],
    &[(-3, -3), (3, -3), (3, 3), (-3, 3)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
    &[
        (-5, -3),
        (-3, -5),
        (0, -2),
        (3, -5),
        (5, -3),
        (2, 0),
        (5, 3),
        (3, 5),
        (0, 2),
        (-3, 5),
        (-5, 3),
        (-2, 0),
    ],
];

/// A legend with more names than this has only the first few, and the other series are grey.
const MAX_NAMES: usize = COLOURS.len() * MARKERS.len();

/// How one series is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: RGBColor,
    marker: Option<&'static [Spot]>,
}

impl Pen {
    pub fn of(series: usize, legend: &Legend) -> Self {
        let marker = Some(MARKERS[series % MARKERS.len()]);
        match legend {
            Legend::None | Legend::Heat(_) => Self {
                colour: COLOURS[0],
                marker: Some(MARKERS[0]),
            },
            Legend::Names(names) if series >= named(names).len() => Self {
                colour: UNNAMED,
                marker: None,
            },
            Legend::Names(_) => Self {
                colour: COLOURS[series % COLOURS.len()],
                marker,
            },
            Legend::Ordered(names) => {
                // The end of the ramp is too faint for a line.
                Self {
                    colour: ramp(0.86 * series as f64 / (names.len() - 1).max(1) as f64),
                    marker,
                }
            }
        }
    }

    pub fn is_named(self) -> bool {
        self.marker.is_some()
    }

    pub fn line(self, picture: &mut Picture, spots: Vec<Spot>) {
        picture.marks.push(PictureMark::Line {
            spots,
            colour: self.colour,
            width: if self.is_named() { 2 } else { 1 },
        });
    }

    pub fn marker(self, picture: &mut Picture, (x, y): Spot) {
        let colour = self.colour;
        picture.marks.push(match self.marker {
            None => PictureMark::Dot {
                centre: (x, y),
                radius: 2,
                colour,
            },
            Some([]) => PictureMark::Dot {
                centre: (x, y),
                radius: 4,
                colour,
            },
            Some(corners) => PictureMark::Polygon {
                spots: corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect(),
                colour,
                opacity: 1.0,
            },
        });
    }
}

/// Those of `names` that get a pen of their own.
pub fn named(names: &[String]) -> &[String] {
    if names.len() <= MAX_NAMES {
        names
    } else {
        &names[..COLOURS.len()]
    }
}

/// From dark at 0 to light at 1, so the order survives colour blindness and grey print.
pub fn ramp(share: f64) -> RGBColor {
    ViridisRGB::get_color(share.clamp(0.0, 1.0))
}

/// The colour of text that stands out on `background`.
pub fn ink_on(RGBColor(red, green, blue): RGBColor) -> RGBColor {
    let brightness = 0.21 * f64::from(red) + 0.72 * f64::from(green) + 0.07 * f64::from(blue);
    if brightness < 132.0 { WHITE } else { INK }
}
