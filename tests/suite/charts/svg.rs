//! A chart, read back from its SVG.

use dicevm::report::{Report, Request};

/// How far each character from the space to the tilde advances in DejaVu Sans, in hundredths of the font's size.
/// These are the font's own figures, and not the estimates that charts are laid out with.
const REGULAR: [u8; 95] = [
    32, 41, 46, 84, 64, 96, 78, 28, 40, 40, 50, 84, 32, 37, 32, 34, 64, 64, 64, 64, 64, 64, 64, 64,
    64, 64, 34, 34, 84, 84, 84, 54, 100, 69, 69, 70, 78, 64, 58, 78, 76, 30, 30, 66, 56, 87, 75,
    79, 61, 79, 70, 64, 62, 74, 69, 99, 69, 62, 69, 40, 34, 40, 84, 50, 50, 62, 64, 55, 64, 62, 36,
    64, 64, 28, 28, 58, 28, 98, 64, 62, 64, 64, 42, 53, 40, 64, 60, 82, 60, 60, 53, 64, 34, 64, 84,
];
const BOLD: [u8; 95] = [
    35, 46, 53, 84, 70, 101, 88, 31, 46, 46, 53, 84, 38, 42, 38, 37, 70, 70, 70, 70, 70, 70, 70,
    70, 70, 70, 40, 40, 84, 84, 84, 59, 100, 78, 77, 74, 84, 69, 69, 83, 84, 38, 38, 78, 64, 100,
    84, 86, 74, 86, 78, 73, 69, 82, 78, 111, 78, 73, 73, 46, 37, 46, 84, 50, 50, 68, 72, 60, 72,
    68, 44, 72, 72, 35, 35, 67, 35, 105, 72, 69, 72, 72, 50, 60, 48, 72, 66, 93, 65, 66, 59, 72,
    37, 72, 84,
];

pub struct Svg(pub String);

/// In pixels from the top left.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

#[derive(Debug)]
pub struct Label {
    pub text: String,
    /// What it is anchored to.
    pub x: f64,
    pub y: f64,
    pub anchor: String,
    pub area: Area,
}

impl Svg {
    pub fn of(report: &Report) -> Self {
        Self(
            report
                .svg()
                .unwrap_or_else(|| panic!("nothing to draw: {:?}", report.notices())),
        )
    }

    pub fn exact(request: Request) -> Self {
        Self::of(&request.exact().unwrap())
    }

    pub fn labels(&self) -> Vec<Label> {
        let lines: Vec<_> = self.0.lines().collect();
        lines
            .array_windows()
            .filter(|[tag, _]| tag.starts_with("<text"))
            .map(|[tag, text]| label(tag, text))
            .collect()
    }

    /// The labels that say just this, in the order in which they are drawn.
    pub fn all(&self, text: &str) -> Vec<Label> {
        self.labels()
            .into_iter()
            .filter(|label| label.text == text)
            .collect()
    }

    pub fn boxes(&self, colour: &str) -> Vec<Area> {
        let area = |tag| {
            let [left, top, width, height] =
                ["x", "y", "width", "height"].map(|name| number(tag, name));
            Area {
                left,
                top,
                right: left + width,
                bottom: top + height,
            }
        };
        self.tags("<rect", colour).map(area).collect()
    }

    /// The corners of each line.
    pub fn lines(&self, colour: &str) -> Vec<Vec<(f64, f64)>> {
        let corner = |pair: &str| {
            pair.split_once(',')
                .map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()))
        };
        self.tags("<polyline", colour)
            .map(|tag| {
                attribute(tag, "points")
                    .split(' ')
                    .filter_map(corner)
                    .collect()
            })
            .collect()
    }

    fn tags<'a>(&'a self, opening: &'a str, colour: &'a str) -> impl Iterator<Item = &'a str> {
        self.0
            .lines()
            .filter(move |line| line.starts_with(opening) && line.contains(colour))
    }

    /// Each label that touches another, or leaves the page.
    pub fn collisions(&self) -> Vec<String> {
        let labels = self.labels();
        let mut found = Vec::new();
        let width = number(&self.0, "width");
        let height = number(&self.0, "height");
        for (index, Label { text, area, .. }) in labels.iter().enumerate() {
            if area.left < 0.0 || area.top < 0.0 || area.right > width || area.bottom > height {
                found.push(format!("`{text}` leaves the page"));
            }
            let touched = labels[..index]
                .iter()
                .filter(|earlier| earlier.area.touches(*area));
            found.extend(touched.map(|earlier| format!("`{text}` touches `{}`", earlier.text)));
        }
        found
    }
}

impl Area {
    fn touches(self, other: Self) -> bool {
        self.left <= other.right
            && other.left <= self.right
            && self.top <= other.bottom
            && other.top <= self.bottom
    }

    pub fn spans(self, x: f64) -> bool {
        (self.left..=self.right).contains(&x)
    }
}

fn attribute<'a>(tag: &'a str, name: &str) -> &'a str {
    tag.split_once(&format!(" {name}=\""))
        .unwrap()
        .1
        .split_once('"')
        .unwrap()
        .0
}

fn number(tag: &str, name: &str) -> f64 {
    attribute(tag, name).parse().unwrap()
}

fn label(tag: &str, escaped: &str) -> Label {
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&apos;", "'"),
        ("&amp;", "&"),
    ];
    let text = entities
        .iter()
        .fold(escaped.to_owned(), |text, (entity, sign)| {
            text.replace(entity, sign)
        });
    let [x, y, size] = ["x", "y", "font-size"].map(|name| number(tag, name));
    let advances = if tag.contains("bold") { BOLD } else { REGULAR };
    let advance = |character| {
        if character == '±' {
            84
        } else {
            *advances.get(character as usize - 32).unwrap_or(&100)
        }
    };
    let length = text
        .chars()
        .map(|character| f64::from(advance(character)))
        .sum::<f64>()
        * size
        / 100.0;
    let anchor = attribute(tag, "text-anchor").to_owned();
    let before = match &*anchor {
        "start" => 0.0,
        "middle" => length / 2.0,
        _ => length,
    };
    let after = length - before;
    let half = 0.6 * size;
    let area = if tag.contains("rotate(270") {
        Area {
            left: x - half,
            right: x + half,
            top: y - after,
            bottom: y + before,
        }
    } else {
        Area {
            left: x - before,
            right: x + after,
            top: y - half,
            bottom: y + half,
        }
    };
    Label {
        text,
        x,
        y,
        anchor,
        area,
    }
}
