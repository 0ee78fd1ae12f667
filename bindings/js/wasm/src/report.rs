//! The library's reports, and its sheets.

use dicevm::Sheet;
use dicevm::report::{Notice, Report, Request};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, Thrown, text_of};
use crate::programs::compiler;

fn answer(
    request: &str,
    settings: &str,
    rolls: Option<u64>,
    seed: Option<u64>,
) -> Fallible<Report> {
    let request = Request::from_json(compiler(settings)?, request)?;
    let report = match rolls {
        None => request.exact(),
        Some(rolls) => request.simulate(|mut simulation| {
            if let Some(seed) = seed {
                simulation = simulation.seed(seed);
            }
            simulation.count(rolls).run()
        }),
    };
    report.map_err(|refusal| Thrown::new("limit", &refusal.to_string()))
}

/// It throws the first failure if there are no results at all, and any question that has no answer.
#[wasm_bindgen]
pub fn report(
    request: &str,
    settings: &str,
    rolls: Option<u64>,
    seed: Option<u64>,
) -> Fallible<String> {
    let report = answer(request, settings, rolls, seed)?;
    for notice in report.notices() {
        match notice {
            Notice::Failure(failure) if report.is_empty() => {
                return Err(Thrown::of(failure.error(), failure.expression()));
            }
            _ if notice.is_unanswered() => return Err(Thrown::new("invalid", &notice.to_string())),
            _ => {}
        }
    }
    Ok(json::write(&json!({
        "text": text_of(|out| report.write_text(out)),
        "csv": text_of(|out| report.write_csv(out)),
        "json": text_of(|out| report.write_json(out)),
        "svg": report.svg(),
        "notices": report.notices().iter().map(Notice::to_string).collect::<Vec<_>>(),
    })))
}

/// The same report as data for a page, with its failures.
#[wasm_bindgen]
pub fn tables(
    request: &str,
    settings: &str,
    rolls: Option<u64>,
    seed: Option<u64>,
) -> Fallible<String> {
    let report = answer(request, settings, rolls, seed)?;
    let mut failures = Vec::new();
    let mut notes = Vec::new();
    for notice in report.notices() {
        match notice {
            Notice::Failure(failure) => failures.push(json!({
                "series": failure.expression_index(),
                "sweep": failure.swept_values(),
                "kind": failure.error().kind().name(),
                "message": failure.error().message(),
                "span": json::units(failure.expression(), failure.error().span()),
            })),
            Notice::Warning(_) | Notice::UnusedParam(_) => {}
            other => notes.push(other.to_string()),
        }
    }
    let blocks = report.blocks(true);
    let fields = report.fields();
    let has_amounts = report.has_amounts();
    Ok(json::write(
        &json!({"blocks": blocks, "fields": fields, "hasAmounts": has_amounts, "failures": failures, "notes": notes}),
    ))
}

#[wasm_bindgen]
pub fn read_sheet(text: &str, settings: &str) -> Fallible<String> {
    let Sheet {
        definitions, rolls, ..
    } = Sheet::read(text, &compiler(settings)?);
    let roll = |roll: &dicevm::SheetRoll| {
        let start = text[..roll.start].encode_utf16().count();
        json!({"name": roll.name, "text": roll.text, "start": start, "fault": roll.fault})
    };
    Ok(json::write(
        &json!({"definitions": definitions, "rolls": rolls.iter().map(roll).collect::<Vec<_>>()}),
    ))
}
