//! The native half of the npm package. It converts values and holds no rule of dice.
//!
//! JavaScript owns nothing in here, so nothing has to be freed. Programs are a cache that `src/native.ts`
//! fills and empties, and one roller stands in for all, by taking the state of each in turn.

#[cfg(feature = "analysis")]
mod analysis;
mod json;
mod parts;
mod programs;
mod reply;
#[cfg(feature = "analysis")]
mod report;
mod rolling;
#[cfg(feature = "analysis")]
mod sampling;
#[cfg(feature = "analysis")]
mod sheet;
