//! A million duels, a round at a time. Each round is one `fill` over the duels that are still on.

use dicevm::{Error, Roller};

const DUELS: usize = 1_000_000;

#[derive(Clone, Copy)]
struct Duel {
    knight: i64,
    ogre: i64,
}

fn main() -> Result<(), Error> {
    let sword =
        dicevm::compile("repeat(2, let n = 1d20 in if n == 20 then 4d6+3 else if n+5 >= 11 then 2d6+3 else 0)")?;
    let club = dicevm::compile("let n = 1d20 in if n == 20 then 4d8+4 else if n+6 >= 15 then 2d8+4 else 0")?;
    let mut roller = Roller::seeded(1);
    let mut duels = vec![Duel { knight: 30, ogre: 59 }; DUELS];
    let (mut to_ogre, mut to_knight) = (vec![0; DUELS], vec![0; DUELS]);
    let (mut round, mut knight_wins) = (0, 0);
    while !duels.is_empty() {
        round += 1;
        roller.fill(&sword, &mut to_ogre[..duels.len()])?;
        roller.fill(&club, &mut to_knight[..duels.len()])?;
        for ((duel, to_ogre), to_knight) in duels.iter_mut().zip(&to_ogre).zip(&to_knight) {
            // The knight strikes first, so an ogre that falls strikes no blow.
            duel.ogre -= to_ogre;
            duel.knight -= if duel.ogre > 0 { *to_knight } else { 0 };
        }
        knight_wins += duels.iter().filter(|duel| duel.ogre <= 0).count();
        duels.retain(|duel| duel.knight > 0 && duel.ogre > 0);
    }
    println!(
        "The knight wins {:.1}% of {DUELS} duels. The longest took {round} rounds.",
        100.0 * knight_wins as f64 / DUELS as f64
    );
    Ok(())
}
