//! `dicevm bench`.

use std::hint::black_box;
use std::io::Write;
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use dicevm::{Error, Program, Roller};
use indicatif::HumanCount;
use num_traits::AsPrimitive;
use serde::Serialize;

use crate::answers::Answers;
use crate::args::{self, Common, Format, TimedEngine};
use crate::console::Console;
use crate::input;

/// The most totals asked for at a time.
const SLICE: usize = 4_096;

#[derive(Serialize)]
struct BenchRow<'a> {
    expr: &'a str,
    engine: TimedEngine,
    simd: &'static str,
    rolls: u64,
    ns_per_roll: f64,
    mean: f64,
    compile_ns: f64,
    /// For the table engine, the time to work out the odds and build the table.
    build_ns: Option<f64>,
}

pub fn run(args: &args::Bench, common: &Common, console: &mut Console) -> Result<()> {
    let compiler = common.compiler()?;
    let entries = input::from_arguments(&args.expressions, &compiler, common.dialect())?;
    let mut answers = Answers::new(common);
    entries.iter().for_each(|entry| answers.note(&entry.text));
    answers.check()?;
    for entry in entries {
        let Some(program) = console.compile(&compiler, &entry)? else {
            continue;
        };
        let compile = |totals: &mut [i64]| {
            totals.iter().try_for_each(|_| {
                compiler
                    .compile(black_box(&entry.text))
                    .map(|program| drop(black_box(program)))
            })
        };
        let compile_ns = time(args.seconds / 20.0, compile)?.ns_per_roll;
        if console.format == Format::Text {
            writeln!(
                console.out,
                "{program}: compiled in {}; one thread, SIMD level {}",
                duration(compile_ns),
                dicevm::simd_level()
            )?;
            writeln!(
                console.out,
                "  {:<8}{:>16}{:>12}{:>12}",
                "engine", "rolls a second", "ns a roll", "mean"
            )?;
        }
        let expr = console.field(&entry.text);
        for &engine in TimedEngine::value_variants()
            .iter()
            .filter(|&&engine| args.engine.is_none_or(|only| only == engine))
        {
            console.flush()?;
            let timed = time_engine(engine, &program, args);
            if let (TimedEngine::Table, None, Err(error)) = (engine, args.engine, &timed) {
                console.warning(&format!("the table engine is left out: {error}"));
                continue;
            }
            let Some((
                Timing {
                    rolls,
                    ns_per_roll,
                    mean,
                },
                build_ns,
            )) = console.check(&entry, timed)?
            else {
                break;
            };
            let timing = BenchRow {
                expr: &expr,
                engine,
                simd: dicevm::simd_level(),
                rolls,
                ns_per_roll,
                mean,
                compile_ns,
                build_ns,
            };
            console.result(&timing, |out| {
                let name = engine.to_possible_value().unwrap_or_default();
                let note = build_ns
                    .map(|built| format!("  rolls no dice; built in {}", duration(built)))
                    .unwrap_or_default();
                writeln!(
                    out,
                    "  {:<8}{:>16}{ns_per_roll:>12.2}{:>12?}{note}",
                    name.get_name(),
                    HumanCount((1e9 / ns_per_roll) as u64).to_string(),
                    (mean * 1e4).round() / 1e4
                )
            })?;
        }
    }
    Ok(())
}

struct Timing {
    rolls: u64,
    ns_per_roll: f64,
    mean: f64,
}

fn time_engine(
    engine: TimedEngine,
    program: &Program,
    args: &args::Bench,
) -> Result<(Timing, Option<f64>), Error> {
    let mut roller = args.seed.map_or_else(Roller::new, Roller::seeded);
    let timed = match engine {
        TimedEngine::Scalar if program.may_end_on_fraction() => {
            time(args.seconds, |values: &mut [f64]| {
                values.iter_mut().try_for_each(|value| {
                    roller
                        .roll_total(program)
                        .map(|total| *value = total.to_f64())
                })
            })
        }
        TimedEngine::Scalar => time(args.seconds, |totals: &mut [i64]| {
            totals
                .iter_mut()
                .try_for_each(|total| roller.roll(program).map(|rolled| *total = rolled))
        }),
        TimedEngine::Traced if !program.may_end_on_fraction() => {
            time(args.seconds, |totals: &mut [i64]| {
                totals.iter_mut().try_for_each(|total| {
                    roller
                        .trace(program)
                        .map(|roll| *total = black_box(roll).total())
                })
            })
        }
        TimedEngine::Traced => time(args.seconds, |values: &mut [f64]| {
            values.iter_mut().try_for_each(|value| {
                roller
                    .trace(program)
                    .map(|roll| *value = black_box(roll).value())
            })
        }),
        TimedEngine::Batch if program.may_end_on_fraction() => {
            time(args.seconds, |values| roller.fill_values(program, values))
        }
        TimedEngine::Batch => time(args.seconds, |totals| roller.fill(program, totals)),
        TimedEngine::Table => {
            let start = Instant::now();
            let sampler = program.distribution()?.sampler()?;
            let build_ns = start.elapsed().as_secs_f64() * 1e9;
            let fill = |totals: &mut [i64]| {
                sampler.fill(&mut roller, totals);
                Ok(())
            };
            return Ok((time(args.seconds, fill)?, Some(build_ns)));
        }
    };
    Ok((timed?, None))
}

/// Times `fill` for about `seconds`. Adding up the totals is not counted.
fn time<T: Default + AsPrimitive<f64>>(
    seconds: f64,
    mut fill: impl FnMut(&mut [T]) -> Result<(), Error>,
) -> Result<Timing, Error> {
    let mut totals: Vec<T> = std::iter::repeat_n(T::default(), SLICE).collect();
    let mut len = 1;
    let mut rolls = 0;
    let mut sum = 0.0;
    let mut spent = 0.0;
    let began = Instant::now();
    while rolls == 0 || began.elapsed().as_secs_f64() < seconds {
        let start = Instant::now();
        fill(&mut totals[..len])?;
        let took = start.elapsed().as_secs_f64();
        spent += took;
        rolls += len as u64;
        sum += totals[..len].iter().map(|total| total.as_()).sum::<f64>();
        // Slices start small, so that a slow expression does not overrun the time.
        if took < seconds / 8.0 {
            len = (len * 2).min(SLICE);
        }
    }
    Ok(Timing {
        rolls,
        ns_per_roll: spent * 1e9 / rolls as f64,
        mean: sum / rolls as f64,
    })
}

fn duration(nanoseconds: f64) -> String {
    format!(
        "{:.1?}",
        std::time::Duration::from_nanos(nanoseconds as u64)
    )
}
