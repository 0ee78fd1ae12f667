//! A picture as SVG.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::picture::{Anchor, Area, Picture, PictureMark};

/// plotters divides the size of a font by this.
const FONT_SCALE: f64 = 1.24;

/// What the opening tag of every chart ends with. Charts of earlier releases are known by it too.
const END_OF_OPENING: &str =
    r#"xmlns="http://www.w3.org/2000/svg" role="img" stroke-linejoin="round">"#;

/// Whether a file that starts with these bytes is a chart from [`Report::svg`](crate::report::Report::svg),
/// and not a picture that someone drew. The first kilobyte is enough.
pub fn is_chart(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let mut lines = start.lines();
    lines
        .next()
        .is_some_and(|line| line.starts_with("<svg width=") && line.ends_with(END_OF_OPENING))
        && lines.next().is_some_and(|line| line.starts_with("<title>"))
}

pub fn svg(picture: &Picture) -> String {
    let Picture { width, height, .. } = picture;
    let title = escaped(&picture.title);
    let description = escaped(&picture.description);
    // plotters cannot write a title, so this opening takes the place of its own.
    format!(
        "<svg width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" {END_OF_OPENING}\n\
         <title>{title}</title>\n<desc>{description}</desc>\n{}",
        marks_and_closing(picture),
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

fn marks_and_closing(picture: &Picture) -> String {
    let mut svg = String::new();
    let mut backend =
        SVGBackend::with_string(&mut svg, (picture.width as u32, picture.height as u32));
    let page = PictureMark::Box(
        Area {
            left: 0,
            top: 0,
            right: picture.width,
            bottom: picture.height,
        },
        WHITE,
    );
    for mark in [&page].into_iter().chain(&picture.marks) {
        let drawn = match mark {
            PictureMark::Box(area, colour) => backend.draw_rect(
                (area.left, area.top),
                (area.right, area.bottom),
                colour,
                true,
            ),
            PictureMark::Line {
                spots,
                colour,
                width,
            } => backend.draw_path(spots.clone(), &colour.stroke_width(*width)),
            PictureMark::Polygon {
                spots,
                colour,
                opacity,
            } => backend.fill_polygon(spots.clone(), &colour.mix(*opacity)),
            PictureMark::Dot {
                centre,
                radius,
                colour,
            } => backend.draw_circle(*centre, *radius, colour, true),
            PictureMark::Text {
                text,
                spot,
                anchor,
                font,
                colour,
            } => {
                let weight = if font.is_bold {
                    FontStyle::Bold
                } else {
                    FontStyle::Normal
                };
                let font = FontDesc::new(
                    FontFamily::SansSerif,
                    f64::from(font.size) * FONT_SCALE,
                    weight,
                );
                backend.draw_text(text, &anchored(font.color(colour), *anchor), *spot)
            }
        };
        drawn.expect("a string takes any drawing");
    }
    drop(backend);
    svg.split_off(
        svg.find('\n')
            .map_or(0, |end_of_opening| end_of_opening + 1),
    )
}

fn anchored(style: TextStyle, anchor: Anchor) -> TextStyle {
    let at = |part| style.pos(Pos::new(part, VPos::Center));
    match anchor {
        Anchor::Start => at(HPos::Left),
        Anchor::Middle => at(HPos::Center),
        Anchor::End => at(HPos::Right),
        Anchor::Upward => at(HPos::Center).transform(FontTransform::Rotate270),
        Anchor::UpwardEnd => at(HPos::Right).transform(FontTransform::Rotate270),
    }
}
