//! A report as an SVG chart, in three steps.
//!
//! 1. `content` chooses what to show, and gives a `model::Chart`, which has figures and words but no pixels.
//! 2. `layout` gives everything a place and a colour, in a `picture::Picture` of plain shapes and texts.
//! 3. `draw` writes those as SVG.

mod content;
mod draw;
mod layout;
mod model;
mod picture;
mod text;

pub use self::draw::is_chart;
use super::Report;

pub fn svg(report: &Report) -> Option<String> {
    content::chart(report).map(|chart| draw::svg(&layout::picture(&chart)))
}
