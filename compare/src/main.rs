//! Prints dicevm's speed beside that of hand-written loops and other libraries. `compare/run` runs it.

#[path = "../../benches/engines/by_hand.rs"]
mod by_hand;
mod crates;
mod dialects;
mod growth;
mod odds;
mod race;
mod rolling;
#[path = "../../benches/engines/rules/mod.rs"]
mod rules;
mod simulations;
mod table;
mod templates;
mod whole_rules;

const SECTIONS: &[(&str, fn())] = &[
    ("loops", rolling::against_loops),
    ("rules", whole_rules::against_loops),
    ("crates", rolling::against_crates),
    ("text", rolling::text),
    ("unusual", rolling::unusual_terms),
    ("games", rolling::games),
    ("questions", rolling::questions),
    ("templates", templates::against_loops),
    ("dialects", dialects::speed),
    ("floor", rolling::against_the_generator),
    ("odds", odds::against_xdy),
    ("pools", odds::bound_pools),
    ("python", odds::against_python),
    ("sim", simulations::speed),
    ("growth", growth::of_time),
    ("sweep", growth::sweep),
    #[cfg(feature = "memory")]
    ("memory", || {
        growth::of_memory();
        simulations::memory();
    }),
];

fn main() -> Result<(), String> {
    for name in std::env::args().skip(1) {
        let (_, section) = SECTIONS
            .iter()
            .find(|(known, _)| *known == name)
            .ok_or(format!("there is no section {name}"))?;
        section();
    }
    Ok(())
}
