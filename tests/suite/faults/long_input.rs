//! Long and large input, on targets with a small stack or a 32-bit `usize`.

use dicevm::{Compiler, Dialect, ErrorKind, Roller};

/// How far apart the stack is between the start of a roll's text and any of its pieces, in bytes.
fn stack_used_by_text(text: &str, dialect: Dialect) -> usize {
    let roll = Roller::seeded(1)
        .trace(&Compiler::new().dialect(dialect).compile(text).unwrap())
        .unwrap();
    let outer = 0_u8;
    let mut deepest = 0;
    roll.for_each_piece(|piece| {
        deepest = deepest.max(
            (&raw const outer)
                .addr()
                .abs_diff((&raw const piece).addr()),
        )
    });
    deepest
}

/// In a browser the stack cannot grow, so a chain must need no more of it than one link does.
#[test]
fn a_chain_is_written_with_no_more_stack_than_one_link() {
    let chains = [
        ("d2", "+d2", "", Dialect::Standard),
        ("", "-", "d2", Dialect::Standard),
        ("d1", "**d1", "", Dialect::Standard),
        ("", "if d1>1 then 0 else ", "d2", Dialect::Standard),
        ("floor(d2", "/d1", ")", Dialect::Standard),
        ("d2", "|d2", "", Dialect::Pydice),
        ("", "-", "d2", Dialect::Dicexp),
    ];
    for (start, link, end, dialect) in chains {
        let chain = |links: usize| format!("{start}{}{end}", link.repeat(links));
        assert_eq!(
            stack_used_by_text(&chain(9_900 / link.len()), dialect),
            stack_used_by_text(&chain(1), dialect),
            "{link}"
        );
    }
}

#[test]
fn a_count_past_32_bits_meets_the_dice_limit() {
    assert_eq!(
        dicevm::compile("5000000000d6dl1").unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn the_values_of_names_that_double_are_found_once() {
    let doubled: String = (0..150)
        .map(|n| format!("let n{} = n{n}|n{n} in ", n + 1))
        .collect();
    let roll = Roller::seeded(1)
        .trace(&dicevm::compile(&format!("let n0 = 0d6 in {doubled} (n150|1)")).unwrap());
    assert_eq!(roll.unwrap().values(), Some(vec![1]));
}
