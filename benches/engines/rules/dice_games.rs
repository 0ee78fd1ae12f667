//! Games of dice alone, by hand.

use super::{Rng, dice, die};

pub fn usage_die(rng: &mut Rng) -> i32 {
    let mut uses_of = |sides| {
        let mut uses = 1;
        while die(rng, sides) >= 3 {
            uses += 1;
        }
        uses
    };
    uses_of(20) + uses_of(12) + uses_of(10) + uses_of(8) + uses_of(6) + uses_of(4)
}

pub fn five_of_a_kind(rng: &mut Rng) -> i32 {
    let mut held = 0;
    let mut held_face = 0;
    for _ in 0..3 {
        let mut showing = [0; 6];
        showing[held_face] = held;
        for _ in 0..5 - held {
            showing[die(rng, 6) as usize - 1] += 1;
        }
        for (face, &count) in showing.iter().enumerate() {
            if count >= held {
                held = count;
                held_face = face;
            }
        }
    }
    held
}

pub fn pig_turns(rng: &mut Rng) -> i32 {
    let mut score = 0;
    let mut turns = 0;
    while score < 100 {
        let mut held = 0;
        score += loop {
            match die(rng, 6) {
                1 => break 0,
                face if held + face >= 20 => break held + face,
                face => held += face,
            }
        };
        turns += 1;
    }
    turns
}

pub fn collector(rng: &mut Rng) -> i32 {
    let mut missing = (1_u32 << 12) - 1;
    let mut draws = 0;
    while missing != 0 {
        missing &= !(1 << (die(rng, 12) - 1));
        draws += 1;
    }
    draws
}

pub fn craps(rng: &mut Rng) -> i32 {
    match dice(rng, 2, 6) {
        7 | 11 => 1,
        2 | 3 | 12 => 0,
        point => loop {
            let throw = dice(rng, 2, 6);
            if throw == point || throw == 7 {
                break i32::from(throw == point);
            }
        },
    }
}

pub fn martingale(rng: &mut Rng) -> i32 {
    let mut purse = 100;
    let mut stake = 1;
    for _ in 0..100 {
        if purse < stake {
            break;
        }
        let wins = die(rng, 38) <= 18;
        purse += if wins { stake } else { -stake };
        stake = if wins { 1 } else { 2 * stake };
    }
    purse
}

pub fn tenzi(rng: &mut Rng) -> i32 {
    let mut left = 10;
    let mut throws = 0;
    while left > 0 {
        left = (0..left).map(|_| i32::from(die(rng, 6) != 6)).sum();
        throws += 1;
    }
    throws
}

pub fn extended_test(rng: &mut Rng) -> i32 {
    let mut hits = 0;
    let mut pool = 10;
    while hits < 15 && pool > 0 {
        let mut unrolled = pool;
        while unrolled > 0 {
            let face = die(rng, 6);
            hits += i32::from(face >= 5);
            unrolled -= i32::from(face != 6);
        }
        pool -= 1;
    }
    10 - pool
}
