//! `deal` from a deck that is held as plain numbers. Each card is a fair index among the cards that are left.

use std::rc::Rc;

use super::Fault;
use super::graph::{ONE, Value, ZERO};
use super::lists::{Entry, List, ListOrigin};
use super::pools::MAX_SLOTS;
use super::translate::Translator;
use crate::Compare;

/// Looking a card up in a table takes about as long as this many simple operations.
const COST_OF_A_TABLE: usize = 6;

impl Translator<'_> {
    /// A hand of so many `cards`, which are at most `max_cards`, unless it would take too many operations.
    pub(super) fn deal(&mut self, cards: Value, max_cards: u64, deck: &List) -> Option<List> {
        let (whole_deck, taken) = match deck.origin.as_deref() {
            Some(ListOrigin::Rest { deck, indices }) => (deck, &indices[..]),
            Some(ListOrigin::Hand { .. } | ListOrigin::Set { .. }) | None => (deck, &[][..]),
        };
        let is_constant =
            |entry: &Entry| entry.value.constant().is_some() && entry.count.constant().is_some();
        let cost_by_counts = 3 * deck.entries.len();
        let cost_by_positions = 2 * taken.len() + max_cards as usize + COST_OF_A_TABLE;
        let goes_by_positions =
            whole_deck.entries.iter().all(is_constant) && cost_by_positions < cost_by_counts;
        let cost = if goes_by_positions {
            cost_by_positions
        } else {
            cost_by_counts
        };
        if max_cards > MAX_SLOTS || !self.can_afford(2 * cost * max_cards as usize) {
            return None;
        }
        let size = if goes_by_positions {
            let whole = self.graph.length(whole_deck);
            self.graph
                .subtract(whole, Value::Constant(taken.len() as i64))
        } else {
            self.graph.length(deck)
        };
        self.check_count(&"cards", cards);
        let is_short = self.graph.compare(Compare::Greater, cards, size);
        self.fail_where(is_short, Fault::ShortDeck, &[cards, size]);
        if !goes_by_positions {
            return Some(self.deal_by_counts(cards, max_cards, deck));
        }

        let mut indices = taken.to_vec();
        let values = self.deal_by_positions(max_cards, whole_deck, &mut indices);
        let mut hand = self.graph.first_of(&values, cards);
        if cards == Value::Constant(values.len() as i64)
            && self.can_afford(4 * values.len() * deck.entries.len())
        {
            let mut left = self.graph.without(deck, &hand);
            left.origin = Some(Rc::new(ListOrigin::Rest {
                deck: whole_deck.clone(),
                indices,
            }));
            hand.origin = Some(Rc::new(ListOrigin::Hand {
                deck: deck.clone(),
                left,
            }));
        }
        Some(hand)
    }

    /// Finds the entry that each index falls in, and takes one off its count.
    fn deal_by_counts(&mut self, cards: Value, max_cards: u64, deck: &List) -> List {
        let mut ends = self
            .graph
            .running_sums(deck.entries.iter().map(|entry| entry.count));
        let mut hand = Vec::new();
        for dealt in 0..max_cards as i64 {
            let Some((size, earlier_ends)) = ends.split_last_mut() else {
                break;
            };
            let is_wanted = self
                .graph
                .compare(Compare::Greater, cards, Value::Constant(dealt));
            let drawn = self.index_under(*size);
            // A lane that wants no more cards gets an index past the end, which takes nothing.
            let index = self.graph.select(is_wanted, drawn, *size);
            let mut card = deck.entries[earlier_ends.len()].value;
            for (entry, end) in deck.entries.iter().zip(earlier_ends).rev() {
                let is_within = self.graph.compare(Compare::Greater, *end, index);
                card = self.graph.select(is_within, entry.value, card);
                // A mask is -1.
                *end = self.graph.add(*end, is_within);
            }
            *size = self.graph.add(*size, is_wanted);
            hand.push(self.graph.entry_where(card, is_wanted));
        }

        let mut left = Vec::new();
        let mut start = ZERO;
        for (entry, end) in deck.entries.iter().zip(ends) {
            left.push(Entry {
                count: self.graph.subtract(end, start),
                ..*entry
            });
            start = end;
        }
        let left = List::new(left, deck.max_len);
        let origin = Some(Rc::new(ListOrigin::Hand {
            deck: deck.clone(),
            left,
        }));
        List {
            origin,
            ..List::new(hand, max_cards)
        }
    }

    /// For a constant deck: adds to the `indices` of the cards that have been taken, finds each new card's position
    /// in the whole deck, and looks its value up.
    fn deal_by_positions(
        &mut self,
        max_cards: u64,
        deck: &List,
        indices: &mut Vec<Value>,
    ) -> Vec<Value> {
        let mut runs = Vec::new();
        let mut size = 0;
        for entry in deck.entries.iter().rev() {
            runs.push((size, entry.value.constant().expect("the deck is constant")));
            size += entry.count.constant().expect("the deck is constant");
        }
        let lowest = runs[0].1;
        let is_a_range = size == runs.len() as i64
            && runs
                .iter()
                .all(|&(position, value)| value.wrapping_sub(position) == lowest);

        let mut values = Vec::new();
        for taken in (indices.len() as i64..size).take(max_cards as usize) {
            let index = self.index_under(Value::Constant(size - taken));
            // Putting each earlier card back, from the last to the first, moves this one up if it lies at or above it.
            let mut position = index;
            for &earlier in indices.iter().rev() {
                let below = self.graph.subtract(earlier, ONE);
                let moves_up = self.graph.compare(Compare::Greater, position, below);
                position = self.graph.subtract(position, moves_up);
            }
            indices.push(index);
            values.push(if is_a_range {
                self.graph.add(position, Value::Constant(lowest))
            } else {
                self.graph.look_up(position, runs.iter().copied())
            });
        }
        values
    }
}
