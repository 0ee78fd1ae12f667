//! Whole rules, each beside the loop that a Rust programmer would write instead.
//!
//! The texts are in `benches/rules`. Each loop draws only the dice that its game needs, with one
//! `random_range` for each, and allocates nothing.

mod boards;
mod cards;
mod dice_games;
mod fights;

use rand::RngExt;
use rand_pcg::Pcg64Mcg as Rng;

/// Is shown each rule. The game is a type of its own, so that it is inlined where it is timed.
pub trait RuleVisitor {
    fn visit_rule(
        &mut self,
        name: &'static str,
        text: &'static str,
        play: impl FnMut(&mut Rng) -> i32 + 'static,
    );
}

macro_rules! visit {
    ($visitor:ident, $name:literal, $play:expr) => {
        $visitor.visit_rule(
            $name,
            include_str!(concat!("../../rules/", $name, ".dice")),
            $play,
        )
    };
}

/// Fights, races and decks, which are what people simulate most.
pub fn the_twelve(visitor: &mut impl RuleVisitor) {
    visit!(visitor, "death-saves", fights::death_saves);
    visit!(visitor, "rounds-to-kill", fights::rounds_to_kill);
    visit!(visitor, "party-fight", fights::party_fight);
    visit!(visitor, "usage-die", dice_games::usage_die);
    visit!(visitor, "risus", fights::risus);
    visit!(visitor, "risk-battle", fights::risk_battle);
    visit!(visitor, "two-armies", fights::two_armies);
    visit!(visitor, "volley", fights::volley);
    visit!(visitor, "five-of-a-kind", dice_games::five_of_a_kind);
    visit!(visitor, "opening-lands", cards::opening_lands());
    visit!(visitor, "poker-sets", cards::poker_sets());
    visit!(visitor, "blackjack-table", cards::blackjack_table());
}

/// Other shapes: loops in loops, boards, bags, a set that grows, and a record as the result.
pub fn other_shapes(visitor: &mut impl RuleVisitor) {
    visit!(visitor, "gauntlet", fights::gauntlet);
    visit!(visitor, "pig-turns", dice_games::pig_turns);
    visit!(visitor, "snakes-and-ladders", boards::snakes_and_ladders());
    visit!(visitor, "monopoly-laps", boards::monopoly_laps);
    visit!(visitor, "bag-of-chips", cards::bag_of_chips());
    visit!(visitor, "dealer", cards::dealer());
    visit!(visitor, "collector", dice_games::collector);
    visit!(visitor, "craps", dice_games::craps);
    visit!(visitor, "martingale", dice_games::martingale);
    visit!(visitor, "tenzi", dice_games::tenzi);
    visit!(visitor, "extended-test", dice_games::extended_test);
    visit!(visitor, "skirmish", fights::skirmish);
}

#[inline(always)]
fn die(rng: &mut Rng, sides: i32) -> i32 {
    rng.random_range(1..=sides)
}

#[inline(always)]
fn dice(rng: &mut Rng, count: i32, sides: i32) -> i32 {
    (0..count).map(|_| die(rng, sides)).sum()
}
