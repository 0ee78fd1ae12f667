//! Values and pools for all the rolls of a block at once, and what can be done to them without drawing.

pub mod arithmetic;
pub mod column;
mod lists;
mod rank;
pub mod rows;
pub mod sort;
pub mod table;
