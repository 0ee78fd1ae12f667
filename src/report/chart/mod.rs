//! A report as an SVG chart, in three steps.
//!
//! 1. `panels` turns the drawings of the report's tables into a `model::Chart`, which has no pixels.
//! 2. `layout` gives everything a position and a colour, in a `picture::Picture` of plain shapes and texts.
//! 3. `draw` writes those as SVG.

mod draw;
mod labels;
mod layout;
mod model;
mod panels;
mod picture;
mod text;
mod totals;

pub use self::draw::is_chart;
use super::Report;
use super::table::Block;

pub fn svg(report: &Report, blocks: &[Block]) -> Option<String> {
    panels::chart(report, blocks).map(|chart| draw::svg(&layout::picture(&chart)))
}
