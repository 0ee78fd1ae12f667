//! Many rolls, a slice at a time, so that this module's memory does not grow with their number.

use dicevm::{ErrorKind, Outcome};
use js_sys::{BigInt64Array, Float64Array};
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, MAX_SAFE, Thrown};
use crate::programs::{Compiled, with_compiled, with_program};
use crate::rolling::with_roller;

/// A seeded sample depends on this. Python's is the same.
const SLICE: usize = 4_096;

/// Fills a `Float64Array` or a `BigInt64Array`.
#[wasm_bindgen]
pub fn fill(id: u32, out: &JsValue, size: usize) -> Fallible<()> {
    let mut totals = vec![0; size.min(SLICE)];
    let mut numbers = vec![0.0; size.min(SLICE)];
    // An array of `bigint` cannot hold a fraction, so there `fill` refuses one.
    let has_fractions = with_program(id, |program| Ok(program.may_end_on_fraction()))?
        && out.has_type::<Float64Array>();
    (0..size).step_by(SLICE).try_for_each(|first| {
        if has_fractions {
            let values = &mut numbers[..SLICE.min(size - first)];
            with_program(id, |program| {
                with_roller(|roller| roller.fill_values(program, values))
            })?;
            out.unchecked_ref::<Float64Array>()
                .subarray(first as u32, (first + values.len()) as u32)
                .copy_from(values);
            return Ok(());
        }
        let totals = &mut totals[..SLICE.min(size - first)];
        with_program(id, |program| {
            with_roller(|roller| roller.fill(program, totals))
        })?;
        copy_out(totals, &mut numbers[..totals.len()], out, first as u32)
    })
}

/// The same, with `values` holding a column of whole numbers for each open parameter.
#[wasm_bindgen]
pub fn fill_with(id: u32, out: &JsValue, size: usize, values: &[f64]) -> Fallible<()> {
    let values: Vec<_> = values.iter().map(|&value| value as i64).collect();
    let columns = values.chunks(size).collect::<Vec<_>>();
    let mut totals = vec![0; size];
    let mut numbers = vec![0.0; size];
    with_compiled(id, |compiled| {
        let Compiled::Open(template, _) = compiled else {
            return Err(Thrown::new("invalid", "the program has no open parameters"));
        };
        let thrown = |error| Thrown::of(&error, template.source());
        match with_roller(|roller| roller.fill_with(template, &columns, &mut totals)) {
            Ok(()) => copy_out(&totals, &mut numbers, out, 0),
            Err(error) if error.kind() == ErrorKind::Fraction && out.has_type::<Float64Array>() => {
                with_roller(|roller| roller.fill_values_with(template, &columns, &mut numbers))
                    .map_err(thrown)?;
                out.unchecked_ref::<Float64Array>().copy_from(&numbers);
                Ok(())
            }
            Err(error) => Err(thrown(error)),
        }
    })
}

fn copy_out(totals: &[i64], numbers: &mut [f64], out: &JsValue, first: u32) -> Fallible<()> {
    let end = first + totals.len() as u32;
    if let Some(out) = out.dyn_ref::<BigInt64Array>() {
        out.subarray(first, end).copy_from(totals);
        return Ok(());
    }
    // Wasm's SIMD converts only 32-bit integers.
    let mut high_bits = 0;
    for (number, &total) in numbers.iter_mut().zip(totals) {
        *number = f64::from(total as i32);
        high_bits |= total.wrapping_add(1 << 31);
    }
    if high_bits >> 32 != 0 {
        if let Some(total) = totals.iter().find(|total| total.unsigned_abs() > MAX_SAFE) {
            return Err(Thrown::new(
                "overflow",
                &format!("a number cannot hold {total} exactly; ask for `bigint: true`"),
            ));
        }
        numbers
            .iter_mut()
            .zip(totals)
            .for_each(|(number, &total)| *number = total as f64);
    }
    out.unchecked_ref::<Float64Array>()
        .subarray(first, end)
        .copy_from(numbers);
    Ok(())
}

/// The name of each field, and its value in each of a few rolls.
#[wasm_bindgen]
pub fn columns(id: u32, size: usize) -> Fallible<String> {
    let columns = with_program(id, |program| {
        with_roller(|roller| roller.columns(program, size))
    })?;
    let values = |it: dicevm::Column| {
        (
            it.name,
            it.numbers
                .into_iter()
                .map(Outcome::Number)
                .chain(it.outcomes)
                .collect(),
        )
    };
    Ok(json::write(
        &columns
            .into_iter()
            .map(values)
            .collect::<Vec<(_, Vec<_>)>>(),
    ))
}
