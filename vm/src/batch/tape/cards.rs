//! `deal` from a deck that is held as plain numbers. Each card is a fair index among the cards that are left.

use std::rc::Rc;

use super::Fault;
use super::graph::{Value, ZERO};
use super::lists::{Entry, List};
use super::pools::MAX_SLOTS;
use super::translate::Translator;
use crate::Compare;

/// Looking a column up in a table takes about as long as this many simple operations.
const COST_OF_A_TABLE: usize = 14;

impl Translator<'_> {
    /// A hand of so many `cards`, which are at most `max_cards`, unless it would take too many operations.
    pub(super) fn deal(&mut self, cards: Value, max_cards: u64, deck: &List) -> Option<List> {
        let is_constant =
            |entry: &Entry| entry.value.constant().is_some() && entry.count.constant().is_some();
        let cost_by_counts = 3 * deck.entries.len();
        let cost_by_positions = max_cards as usize + COST_OF_A_TABLE;
        let goes_by_positions =
            deck.entries.iter().all(is_constant) && cost_by_positions < cost_by_counts;
        let cost = if goes_by_positions {
            cost_by_positions
        } else {
            cost_by_counts
        };
        if max_cards > MAX_SLOTS || !self.can_afford(2 * cost * max_cards as usize) {
            return None;
        }

        let size = self.graph.length(deck);
        self.check_count(&"cards", cards);
        let is_short = self.graph.compare(Compare::Greater, cards, size);
        self.fail_where(is_short, Fault::ShortDeck, &[cards, size]);
        Some(if goes_by_positions {
            self.deal_by_positions(cards, max_cards, deck)
        } else {
            self.deal_by_counts(cards, max_cards, deck)
        })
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
        let dealt_from = Some(Rc::new((deck.clone(), List::new(left, deck.max_len))));
        List {
            dealt_from,
            ..List::new(hand, max_cards)
        }
    }

    /// For a constant deck: finds each card's position in the whole deck, and looks its value up.
    fn deal_by_positions(&mut self, cards: Value, max_cards: u64, deck: &List) -> List {
        let mut runs = Vec::new();
        let mut size = 0;
        for entry in deck.entries.iter().rev() {
            runs.push((size, entry.value.constant().expect("the deck is constant")));
            size += entry.count.constant().expect("the deck is constant");
        }
        let mut positions: Vec<_> = (0..size.min(max_cards as i64))
            .map(|dealt| self.index_under(Value::Constant(size - dealt)))
            .collect();
        // Putting each card back, from the last to the first, moves up the later cards that lie at or above it.
        for earlier in (0..positions.len()).rev() {
            for later in earlier + 1..positions.len() {
                let moves_up =
                    self.graph
                        .compare(Compare::AtLeast, positions[later], positions[earlier]);
                positions[later] = self.graph.subtract(positions[later], moves_up);
            }
        }

        let lowest = runs[0].1;
        let is_a_range = size == runs.len() as i64
            && runs
                .iter()
                .all(|&(position, value)| value.wrapping_sub(position) == lowest);
        let mut values = Vec::new();
        for position in positions {
            values.push(if is_a_range {
                self.graph.add(position, Value::Constant(lowest))
            } else {
                self.look_up(position, runs.iter().copied())
            });
        }
        self.graph.first_of(&values, cards)
    }
}
