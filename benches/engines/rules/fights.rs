//! Fights, by hand.

use std::cmp::Ordering;
use std::hint::black_box;

use super::{Rng, dice, die};

pub fn death_saves(rng: &mut Rng) -> i32 {
    let mut saved = 0;
    let mut failed = 0;
    loop {
        let face = die(rng, 20);
        if face == 20 {
            return 2;
        }
        saved += i32::from(face >= 10);
        failed += i32::from(face < 10) + i32::from(face == 1);
        if saved == 3 || failed >= 3 {
            return i32::from(saved == 3);
        }
    }
}

/// The damage of an attack that hits on a natural `target` or more.
#[inline(always)]
fn swing(rng: &mut Rng, target: i32, sides: i32, bonus: i32) -> i32 {
    let natural = die(rng, 20);
    if natural < target {
        return 0;
    }
    let critical = if natural == 20 { die(rng, sides) } else { 0 };
    die(rng, sides) + critical + bonus
}

pub fn rounds_to_kill(rng: &mut Rng) -> i32 {
    let mut damage = 0;
    let mut rounds = 0;
    while damage < 59 {
        damage += swing(rng, 8, 8, 4);
        damage += swing(rng, 8, 8, 4);
        rounds += 1;
    }
    rounds
}

pub fn party_fight(rng: &mut Rng) -> i32 {
    let mut party = [44, 33];
    let mut foes = [30, 59, 42];
    // Each side strikes the first of the other side that still stands.
    let mut hero = 0;
    let mut foe = 0;
    while hero < 2 && foe < 3 {
        let mut dealt = swing(rng, 7, 12, 10);
        if hero == 0 {
            dealt += swing(rng, 7, 8, 4) + swing(rng, 7, 8, 4);
        }
        let mut taken = swing(rng, 12, 10, 3);
        if foe <= 1 {
            taken += swing(rng, 11, 12, 4);
        }
        if foe == 0 {
            taken += swing(rng, 12, 8, 3);
        }
        foes[foe] -= dealt;
        party[hero] -= taken;
        foe += usize::from(foes[foe] <= 0);
        hero += usize::from(party[hero] <= 0);
    }
    2 - hero as i32
}

pub fn risus(rng: &mut Rng) -> i32 {
    let mut first = 4;
    let mut second = 3;
    while first.min(second) > 0 {
        match dice(rng, first, 6).cmp(&dice(rng, second, 6)) {
            Ordering::Less => first -= 1,
            Ordering::Greater => second -= 1,
            Ordering::Equal => {}
        }
    }
    first - second
}

/// The highest of so many d6, and the second highest or 0.
#[inline(always)]
fn top_two(rng: &mut Rng, count: i32) -> (i32, i32) {
    let mut highest = 0;
    let mut second = 0;
    for _ in 0..count {
        let face = die(rng, 6);
        second = second.max(face.min(highest));
        highest = highest.max(face);
    }
    (highest, second)
}

pub fn risk_battle(rng: &mut Rng) -> i32 {
    let mut attackers = 30;
    let mut defenders = 30;
    while attackers > 0 && defenders > 0 {
        let attack = top_two(rng, attackers.min(3));
        let defence = top_two(rng, defenders.min(2));
        let pairs = attackers.min(defenders).min(2);
        let won = i32::from(attack.0 > defence.0) + i32::from(pairs == 2 && attack.1 > defence.1);
        defenders -= won;
        attackers -= pairs - won;
    }
    attackers - defenders
}

pub fn two_armies(rng: &mut Rng) -> i32 {
    // The strongest units come first, and fall last.
    const ATTACK: [i32; 9] = [3, 3, 3, 1, 1, 1, 1, 1, 1];
    const DEFENCE: [i32; 8] = [4, 2, 2, 2, 2, 2, 2, 2];
    let mut hits = |units: &[i32]| {
        let hit = |&unit: &i32| usize::from(die(rng, 6) <= unit);
        units.iter().map(hit).sum::<usize>()
    };
    let mut attackers = ATTACK.len();
    let mut defenders = DEFENCE.len();
    while attackers > 0 && defenders > 0 {
        let dealt = hits(&ATTACK[..attackers]);
        attackers = attackers.saturating_sub(hits(&DEFENCE[..defenders]));
        defenders = defenders.saturating_sub(dealt);
    }
    attackers as i32 - defenders as i32
}

pub fn volley(rng: &mut Rng) -> i32 {
    let mut dead = 0;
    let mut wounds = 0;
    let mut shots = 20;
    while shots > 0 && dead < 5 {
        shots -= 1;
        if die(rng, 6) < 3 || die(rng, 6) < 3 || die(rng, 6) >= 5 {
            continue;
        }
        wounds += die(rng, 3);
        if wounds >= 3 {
            dead += 1;
            wounds = 0;
        }
    }
    dead
}

pub fn gauntlet(rng: &mut Rng) -> i32 {
    let mut health = 40;
    let mut duels = 0;
    while health > 0 && duels < 10 {
        let mut foe = dice(rng, 2, 8) + 4;
        while health > 0 && foe > 0 {
            if die(rng, 20) >= 8 {
                foe -= die(rng, 8) + 3;
            }
            if die(rng, 20) >= 14 {
                health -= die(rng, 6) + 1;
            }
        }
        duels += 1;
    }
    duels
}

/// Gives the first field of the record.
pub fn skirmish(rng: &mut Rng) -> i32 {
    let mut hero = 30;
    let mut troll = 40;
    let mut rounds = 0;
    while hero > 0 && troll > 0 {
        if die(rng, 20).max(die(rng, 20)) >= 10 {
            troll -= dice(rng, 2, 6) + 3;
        }
        if die(rng, 20) >= 12 {
            hero -= 2;
            let mut face = 10;
            while face == 10 {
                face = die(rng, 10);
                hero -= face;
            }
        }
        rounds += 1;
    }
    black_box((hero > 0, hero.max(0)));
    rounds
}
