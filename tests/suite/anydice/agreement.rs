//! What must hold for any text as an AnyDice program. The fuzz target uses this too.

use dicevm::{AnyDice, Compiler, Error, ErrorKind};

/// Holds the quick ways, in floats and in fractions, to the plain rules. Returns whether the program has outputs.
pub fn check(compiler: &Compiler, text: &str) -> bool {
    let quick = compiler.anydice(text);
    for other in [
        compiler.anydice_plainly(text),
        compiler.anydice_in_fractions(text),
    ] {
        match (&quick, &other) {
            (Ok(quick), Ok(other)) => assert_same(quick, other, text),
            // The ways meet their cases in different orders, so they may stop at different faults.
            (Err(_), Err(_)) => {}
            (Err(error), Ok(_)) | (Ok(_), Err(error)) => {
                assert!(depends_on_the_way(error), "{error} in:\n{text}")
            }
        }
    }
    if let Err(error) = &quick {
        assert!(!error.render().is_empty());
        assert!(
            error.span().is_none_or(|span| text.get(span).is_some()),
            "{text}"
        );
    }
    quick.is_ok()
}

/// One way may take more work than another, or add up in another order. Floats also never meet a fault whose chance is too small for them.
fn depends_on_the_way(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Budget | ErrorKind::Overflow)
}

fn assert_same(one: &AnyDice, other: &AnyDice, text: &str) {
    assert_eq!(one.outputs.len(), other.outputs.len(), "{text}");
    for (one, other) in one.outputs.iter().zip(&other.outputs) {
        assert_eq!(
            (&one.name, one.odds.is_some()),
            (&other.name, other.odds.is_some()),
            "{text}"
        );
        let Some((one, other)) = one.odds.as_ref().zip(other.odds.as_ref()) else {
            continue;
        };
        let sum: f64 = one.pmf().iter().map(|(_, chance)| chance).sum();
        assert!(
            (sum - 1.0).abs() < 1e-9,
            "the chances add up to {sum} in:\n{text}"
        );
        for &(total, _) in one.pmf().iter().chain(other.pmf()) {
            let gap = one.exactly(total) - other.exactly(total);
            assert!(
                gap.abs() < 1e-9,
                "the chance of {total} is out by {gap} in:\n{text}"
            );
        }
    }
}
