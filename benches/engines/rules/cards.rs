//! Decks and bags, by hand. Each game keeps its deck, and shuffles only the cards that it draws.

use rand::RngExt;

use super::Rng;

/// Swaps a random one of the cards from `dealt` on into that place, and gives it.
#[inline(always)]
fn draw<const CARDS: usize>(rng: &mut Rng, deck: &mut [u8; CARDS], dealt: u32) -> i32 {
    let chosen = rng.random_range(dealt..CARDS as u32);
    deck.swap(dealt as usize, chosen as usize);
    deck[dealt as usize].into()
}

fn blackjack_deck(ace: u8) -> [u8; 52] {
    std::array::from_fn(|card| match card as u8 % 13 + 1 {
        1 => ace,
        rank => rank.min(10),
    })
}

pub fn opening_lands() -> impl FnMut(&mut Rng) -> i32 {
    let mut deck = [0; 60];
    deck[..24].fill(1);
    move |rng| (0..7).map(|dealt| draw(rng, &mut deck, dealt)).sum()
}

pub fn poker_sets() -> impl FnMut(&mut Rng) -> i32 {
    let mut deck: [u8; 52] = std::array::from_fn(|card| card as u8 % 13);
    move |rng| {
        let mut of_rank = [0; 13];
        // Each way for a hand to fall into sets has its own number of equal pairs.
        let mut pairs = 0;
        for dealt in 0..5 {
            let rank = draw(rng, &mut deck, dealt) as usize;
            pairs += of_rank[rank];
            of_rank[rank] += 1;
        }
        [11, 21, 22, 31, 32, 0, 41][pairs]
    }
}

pub fn blackjack_table() -> impl FnMut(&mut Rng) -> i32 {
    let mut deck = blackjack_deck(11);
    move |rng| {
        let mut blackjacks = 0;
        for seat in 0..4 {
            let hand = draw(rng, &mut deck, 2 * seat) + draw(rng, &mut deck, 2 * seat + 1);
            blackjacks += i32::from(hand == 21);
        }
        blackjacks
    }
}

pub fn bag_of_chips() -> impl FnMut(&mut Rng) -> i32 {
    let mut bag = [1, 1, 1, 1, 2, 2, 3, 0, 0, 0, 0, 0];
    move |rng| {
        let mut white = 0;
        let mut drawn = 0;
        while white <= 7 {
            white += draw(rng, &mut bag, drawn);
            drawn += 1;
        }
        drawn as i32
    }
}

pub fn dealer() -> impl FnMut(&mut Rng) -> i32 {
    let mut deck = blackjack_deck(1);
    move |rng| {
        let mut hard = 0;
        let mut has_ace = false;
        let mut dealt = 0;
        loop {
            let card = draw(rng, &mut deck, dealt);
            dealt += 1;
            hard += card;
            has_ace |= card == 1;
            let total = hard + 10 * i32::from(has_ace && hard <= 11);
            if total >= 17 {
                return total;
            }
        }
    }
}
