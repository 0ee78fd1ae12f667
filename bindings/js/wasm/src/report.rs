//! The library's reports. The results of the latest are kept, so that it can be asked other questions.

use std::cell::RefCell;

use dicevm::report::{Draft, Notice, Report, Request};
use dicevm::{Compiler, Simulation};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, Thrown, text_of};
use crate::programs::compiler;

thread_local! {
    static LATEST: RefCell<Option<(u32, Draft)>> = RefCell::default();
}

/// Works out the results of a `request`, and keeps them as `key`. Nothing is borrowed while `progress` is called.
#[wasm_bindgen]
pub fn work_out(
    key: u32,
    request: &str,
    settings: &str,
    rolls: Option<u64>,
    seed: Option<u64>,
    progress: &js_sys::Function,
) -> Fallible<()> {
    LATEST.take();
    let mut request = Request::from_json(compiler(settings)?, request)?;
    if rolls.is_none() {
        request = request.all_exact();
    }
    let run = |mut simulation: Simulation<'static>| {
        if let Some(seed) = seed {
            simulation = simulation.seed(seed);
        }
        simulation.count(rolls.unwrap_or_default()).run()
    };
    let tell = |done: usize, all: usize| {
        drop(progress.call2(&JsValue::NULL, &done.into(), &all.into()));
    };
    let draft = request
        .work_out(run, tell)
        .map_err(|refusal| Thrown::new("limit", &refusal.to_string()))?;
    LATEST.set(Some((key, draft)));
    Ok(())
}

#[wasm_bindgen]
pub fn has_results(key: u32) -> bool {
    LATEST.with_borrow(|latest| latest.as_ref().is_some_and(|(kept, _)| *kept == key))
}

/// The latest results, as the answer to the questions of `request`. With none, it takes the results away.
fn answer(request: Option<String>) -> Fallible<Report> {
    let latest = match request {
        Some(_) => LATEST.with_borrow(Clone::clone),
        None => LATEST.take(),
    };
    let (_, mut draft) = latest.expect("the caller has had the results worked out");
    if let Some(request) = request {
        draft = draft.asked_as(Request::from_json(Compiler::new(), &request)?);
    }
    Ok(draft.finish())
}

/// It throws the first failure if there are no results at all, and any question that has no answer.
#[wasm_bindgen]
pub fn report(request: Option<String>) -> Fallible<String> {
    let report = answer(request)?;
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
pub fn tables(request: String) -> Fallible<String> {
    let report = answer(Some(request))?;
    let mut failures = Vec::new();
    let mut warnings = Vec::new();
    let mut notes = Vec::new();
    for notice in report.notices() {
        match notice {
            Notice::Failure(failure) => failures.push(json!({
                "series": failure.expression_index(),
                "sweep": failure.swept_values(),
                "kind": failure.error().kind().name(),
                "message": failure.error().message(),
                "span": json::units(failure.expression(), failure.error().span()),
                "inRules": json::in_rules(failure.error().place_in_rules()),
            })),
            Notice::Warning(_) | Notice::UnusedParam(_) => warnings.push(notice.to_string()),
            other => notes.push(other.to_string()),
        }
    }
    Ok(json::write(&json!({
        "blocks": report.blocks(true),
        "fields": report.fields(),
        "failures": failures,
        "warnings": warnings,
        "notes": notes,
    })))
}
