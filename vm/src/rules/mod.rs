//! The plain definition of every rule. The trace and all fallbacks run these, and every fast
//! kernel is tested against them.

pub mod arithmetic;
pub mod dealer;
mod drawing;
pub mod faces;
pub mod pool;
pub mod selection;
pub mod step;
