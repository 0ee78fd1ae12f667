//! Board games, by hand.

use super::{Rng, dice, die};

pub fn snakes_and_ladders() -> impl FnMut(&mut Rng) -> i32 {
    const STARTS: [usize; 19] = [
        1, 4, 9, 16, 21, 28, 36, 47, 49, 51, 56, 62, 64, 71, 80, 87, 93, 95, 98,
    ];
    const ENDS: [usize; 19] = [
        38, 14, 31, 6, 42, 84, 44, 26, 11, 67, 53, 19, 60, 91, 100, 24, 73, 75, 78,
    ];
    let mut board: [usize; 101] = std::array::from_fn(|square| square);
    for (start, end) in STARTS.into_iter().zip(ENDS) {
        board[start] = end;
    }
    move |rng| {
        let mut square = 0;
        let mut turns = 0;
        while square < 100 {
            let next = square + die(rng, 6) as usize;
            square = *board.get(next).unwrap_or(&square);
            turns += 1;
        }
        turns
    }
}

pub fn monopoly_laps(rng: &mut Rng) -> i32 {
    let mut square = 0;
    let mut jailed = 0;
    for _ in 0..30 {
        square = (square + dice(rng, 2, 6)) % 40;
        if square == 30 {
            square = 10;
            jailed += 1;
        }
    }
    jailed
}
