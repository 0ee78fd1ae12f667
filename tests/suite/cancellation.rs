//! Exact odds that another thread stops.

use std::sync::mpsc;
use std::thread;

use dicevm::{Cancellation, Compiler, ErrorKind, Limits, Program, compile};

/// Its odds would take hours, and its budget allows them.
fn all_but_endless() -> Program {
    let limits = Limits::default().with_odds_work(u64::MAX);
    let text = "let a = d9999 in let b = d9999 in let c = d9999 in (a*b + c) % 7 + a*c % 5";
    Compiler::new().limits(limits).compile(text).unwrap()
}

#[test]
fn another_thread_stops_each_kind_of_odds() {
    let questions: [fn(&Program); 4] = [
        |program| {
            assert_eq!(
                program.distribution().unwrap_err().kind(),
                ErrorKind::Cancelled
            )
        },
        |program| {
            assert_eq!(
                program.fractions().unwrap_err().kind(),
                ErrorKind::Cancelled
            )
        },
        |program| assert_eq!(program.average().unwrap_err().kind(), ErrorKind::Cancelled),
        |program| assert!(!program.bounds().exact),
    ];
    for question in questions {
        let program = all_but_endless();
        let cancellation = Cancellation::new();
        let (started, has_started) = mpsc::channel();
        thread::scope(|scope| {
            let worker = scope.spawn(|| {
                cancellation.run(|| {
                    started.send(()).unwrap();
                    question(&program);
                })
            });
            has_started.recv().unwrap();
            cancellation.cancel();
            assert_eq!(
                worker.join().unwrap().unwrap_err().kind(),
                ErrorKind::Cancelled
            );
        });
    }
}

#[test]
fn a_cancellation_holds_only_inside_its_own_run() {
    let program = compile("4d6kh3").unwrap();
    let cancelled = Cancellation::new();
    cancelled.cancel();
    assert!(cancelled.run(|| program.distribution()).is_err());
    assert!(program.distribution().is_ok());
    assert!(
        Cancellation::new()
            .run(|| program.fractions())
            .unwrap()
            .is_ok()
    );
}
