//! Cards, dealt without replacement.
//!
//! Every set of places in the deck is as likely as any other, so the deck's order does not matter.
//! Its values are taken in ascending order. Of the cards still to be dealt, the number that show the
//! next value is hypergeometric among the cards of that value and of the values above it.

use super::{GroupedPool, Multiset, PoolDist, ValueCount};
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::dist::{CountChances, Mixture};
use crate::{Fallible, check_deal};

/// A hand that has all its cards of the lowest few values.
struct PartHand<C> {
    cards: Multiset,
    chance: C,
    /// How many of the deck's values it has passed.
    passed: usize,
    /// How many cards of the deck are above those.
    above: u64,
}

impl<'b, C: Chance> PoolDist<'b, C> {
    /// So many `cards` from this deck.
    pub fn deal(&self, cards: i64) -> Fallible<Self> {
        let mut hands = Self::with_tail(self.tail, self.budget);
        for (chance, deck) in self.cases() {
            self.charge_for(deck)?;
            check_deal(cards, deck.kept.end - deck.kept.start)?;
            if let ([dice], true) = (&deck.groups[..], deck.keeps_all()) {
                // Any few of some alike and independent dice are just fewer of them.
                hands.push(chance, GroupedPool::default().with(&dice.die, cards as u64))?;
            } else {
                hands.tail += chance.weigh(deck.tail());
                deck.for_each_multiset(self.budget, |deck, share| match cards {
                    1 => hands.add_card(deck, chance.times(&share)),
                    _ => hands.add_hands(deck, cards as u64, chance.times(&share)),
                })?;
            }
        }
        Ok(hands)
    }

    /// One card is a die with the deck for its faces.
    fn add_card(&mut self, deck: &Multiset, chance: C) -> Fallible<()> {
        let mut card = Mixture::new(self.budget);
        let size = deck.size();
        deck.tallies()
            .iter()
            .try_for_each(|tally| card.add_value(tally.value, C::ratio(tally.count, size)))?;
        self.push(chance, GroupedPool::default().with(&card.finish()?, 1))
    }

    /// Shares `chance` among all the hands of so many `cards`.
    fn add_hands(&mut self, deck: &Multiset, cards: u64, chance: C) -> Fallible<()> {
        let mut unfinished = vec![PartHand {
            cards: Multiset::default(),
            chance,
            passed: 0,
            above: deck.size(),
        }];
        let mut dealt = CountChances::<C>::default();
        let mut longest = 0;
        while let Some(hand) = unfinished.pop() {
            let wanted = cards - hand.cards.size();
            if wanted == 0 {
                self.push(hand.chance, GroupedPool::list(&hand.cards))?;
                continue;
            }
            let ValueCount {
                value,
                count: in_deck,
            } = deck.tallies()[hand.passed];
            let passed = hand.passed + 1;
            let above = hand.above - in_deck;
            dealt.set_hypergeometric(wanted, in_deck, above, self.budget)?;
            longest = longest.max(hand.cards.tallies().len() + 1);
            for (count, share) in dealt.outcomes() {
                self.budget
                    .charge(price::ROW + price::ELEMENT * longest as u64, 1)?;
                let mut cards = hand.cards.clone();
                cards.insert(ValueCount { value, count });
                unfinished.push(PartHand {
                    cards,
                    chance: hand.chance.times(&share),
                    passed,
                    above,
                });
            }
            self.budget.check_memory(
                unfinished.len(),
                2 * (size_of::<PartHand<C>>() + longest * size_of::<ValueCount>()),
            )?;
        }
        Ok(())
    }
}
