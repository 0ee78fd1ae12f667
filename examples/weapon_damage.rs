//! The average damage of some weapons, plain and against an armour class.

use dicevm::{Compiler, Error};

const WEAPONS: [(&str, &str, &str); 4] = [
    ("Greataxe", "1d12", "2d12"),
    ("Greatsword", "2d6", "4d6"),
    ("Greatsword, rerolling 1 and 2", "2d6ro<=2", "4d6ro<=2"),
    ("Rapier with sneak attack", "1d8+3d6", "2d8+6d6"),
];

fn main() -> Result<(), Error> {
    let compiler = Compiler::new()
        .param("hit", 7)
        .param("bonus", 4)
        .param("ac", 16);
    println!(
        "{:<32}{:>8}{:>8}{:>12}{:>12}",
        "weapon", "range", "a hit", "an attack", "15 or more"
    );
    for (name, damage, critical) in WEAPONS {
        let hit = compiler.compile(&format!("{damage} + @bonus"))?;
        let attack = format!(
            "let n = 1d20 in if n == 20 then {critical} + @bonus else if n > 1 and n + @hit >= @ac then {damage} + @bonus else 0"
        );
        let bounds = hit.bounds();
        let odds = compiler.compile(&attack)?.distribution()?;
        let range = bounds
            .min
            .zip(bounds.max)
            .map(|(min, max)| format!("{min}-{max}"))
            .unwrap_or_default();
        println!(
            "{name:<32}{range:>8}{:>8.2}{:>12.2}{:>11.1}%",
            hit.average()?.value,
            odds.mean(),
            100.0 * odds.at_least(15)
        );
    }
    Ok(())
}
