//! A chart as plain shapes and texts, each with its place in pixels from the top left.

use plotters::style::RGBColor;

use super::text::Font;

pub type Spot = (i32, i32);

pub struct Picture {
    pub width: i32,
    pub height: i32,
    /// For screen readers, as is the description.
    pub title: String,
    pub description: String,
    /// Later ones cover earlier ones.
    pub marks: Vec<PictureMark>,
}

#[derive(Clone, Copy)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

pub enum PictureMark {
    Box(Area, RGBColor),
    Line {
        spots: Vec<Spot>,
        colour: RGBColor,
        width: u32,
    },
    Polygon {
        spots: Vec<Spot>,
        colour: RGBColor,
        opacity: f64,
    },
    Dot {
        centre: Spot,
        radius: u32,
        colour: RGBColor,
    },
    /// The spot is halfway up the line of text.
    Text {
        text: String,
        spot: Spot,
        anchor: Anchor,
        font: Font,
        colour: RGBColor,
    },
}

/// Which part of a text is at its spot.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that reads upward.
    Upward,
    /// The end of such a text, which hangs below its spot.
    UpwardEnd,
}

impl Area {
    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Spot {
        (
            self.left.midpoint(self.right),
            self.top.midpoint(self.bottom),
        )
    }
}

impl Picture {
    pub fn fill(&mut self, area: Area, colour: RGBColor) {
        self.marks.push(PictureMark::Box(area, colour));
    }

    /// Rules are thin boxes, since a line that is one pixel wide would blur across two.
    pub fn level_rule(&mut self, left: i32, right: i32, y: i32, colour: RGBColor) {
        self.fill(
            Area {
                left,
                right,
                top: y,
                bottom: y + 1,
            },
            colour,
        );
    }

    pub fn upright_rule(&mut self, x: i32, top: i32, bottom: i32, colour: RGBColor) {
        self.fill(
            Area {
                left: x,
                right: x + 1,
                top,
                bottom,
            },
            colour,
        );
    }

    /// A short mark that hangs from an axis.
    pub fn tick(&mut self, (x, y): Spot, colour: RGBColor) {
        self.marks.push(PictureMark::Line {
            spots: vec![(x, y), (x, y + 5)],
            colour,
            width: 1,
        });
    }

    pub fn write(
        &mut self,
        text: impl Into<String>,
        spot: Spot,
        anchor: Anchor,
        font: Font,
        colour: RGBColor,
    ) {
        self.marks.push(PictureMark::Text {
            text: text.into(),
            spot,
            anchor,
            font,
            colour,
        });
    }
}
