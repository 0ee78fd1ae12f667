//! A million duels, a round at a time. Each knight has a strength and an armour class of their own, so
//! each round is one `fill_with` over the duels that are still on.

use dicevm::{Compiler, Error, Roller};

const DUELS: usize = 1_000_000;

const RULES: &str = "
def attack(bonus, ac, roll dice, flat) =
  let n = 1d20 in
  if n == 20 then dice + dice + flat else if n + bonus >= ac then dice + flat else 0";

#[derive(Clone, Copy)]
struct Duel {
    strength: i64,
    armour: i64,
    knight: i64,
    ogre: i64,
}

fn main() -> Result<(), Error> {
    let compiler = Compiler::new().rules(RULES)?;
    let sword = compiler.template("repeat(2, attack(@strength + 2, 11, 2d6, @strength))")?;
    let club = compiler.template("attack(6, @armour, 2d8, 4)")?;
    let mut roller = Roller::seeded(1);

    let mut strengths = vec![0; DUELS];
    let mut armours = vec![0; DUELS];
    roller.fill(&compiler.compile("1d4")?, &mut strengths)?;
    roller.fill(&compiler.compile("12 + 1d6")?, &mut armours)?;
    let new_duel = |(strength, armour)| Duel {
        strength,
        armour,
        knight: 30,
        ogre: 59,
    };
    let mut duels: Vec<_> = strengths.into_iter().zip(armours).map(new_duel).collect();

    let mut round = 0;
    let mut knight_wins = 0;
    while !duels.is_empty() {
        round += 1;
        let (strengths, armours): (Vec<_>, Vec<_>) = duels
            .iter()
            .map(|duel| (duel.strength, duel.armour))
            .unzip();
        let mut to_ogre = vec![0; duels.len()];
        let mut to_knight = vec![0; duels.len()];
        roller.fill_with(&sword, &[&strengths], &mut to_ogre)?;
        roller.fill_with(&club, &[&armours], &mut to_knight)?;
        for ((duel, to_ogre), to_knight) in duels.iter_mut().zip(to_ogre).zip(to_knight) {
            // The knight strikes first, so an ogre that falls strikes no blow.
            duel.ogre -= to_ogre;
            duel.knight -= if duel.ogre > 0 { to_knight } else { 0 };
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
