//! Where a circuit's dice come from: some alike and independent dice, or a hand of cards.

use super::Stop;
use super::circuit::{Circuit, Gate, WireBounds};
use super::number::Number;
use crate::exact::budget::price;

/// A place in the circuit's list of sources.
pub(in crate::exact) type SourceId = usize;

pub(in crate::exact) struct DiceSource {
    /// How many dice or cards.
    pub size: u64,
    /// The values that they can show, highest first. There is at least one.
    pub faces: Vec<i64>,
    /// For cards: how many of the deck's show the highest 0, 1, 2… faces, up to all of them.
    pub deck: Option<Vec<u64>>,
    /// For fair dice of several sizes that have the same lowest face: how many of them have each face. It is empty
    /// for others. Once a d12 is known to show 10 or less it is a d10, so such dice can share one count.
    pub dice_with_face: Vec<u64>,
}

impl DiceSource {
    /// A hand of `size` cards from a deck with so many copies of each value, highest first.
    pub fn of_cards(size: u64, values: impl Iterator<Item = (i64, u64)>) -> Self {
        let mut faces = Vec::new();
        let mut deck = vec![0];
        for (value, copies) in values {
            deck.push(deck[faces.len()] + copies);
            faces.push(value);
        }
        Self {
            size,
            faces,
            deck: Some(deck),
            dice_with_face: Vec::new(),
        }
    }

    /// How many of the dice can show one of these `faces`, given by their places.
    pub(super) fn bounds_of(&self, faces: std::ops::Range<usize>) -> WireBounds {
        let (fewest, most) = match &self.deck {
            Some(deck) => {
                let cards = deck[faces.end] - deck[faces.start];
                let all = deck[self.faces.len()];
                (self.size.saturating_sub(all - cards), self.size.min(cards))
            }
            None if faces.is_empty() => (0, 0),
            None if faces.len() == self.faces.len() => (self.size, self.size),
            None => (
                0,
                self.dice_with_face
                    .get(faces.end - 1)
                    .copied()
                    .unwrap_or(self.size),
            ),
        };
        WireBounds {
            low: fewest as i64,
            high: most as i64,
        }
    }

    /// About how many multisets the dice can show, as a logarithm.
    fn ln_multisets(&self) -> f64 {
        let ln_choose = |all: f64, some: f64| {
            libm::lgamma(all + 1.0) - libm::lgamma(some + 1.0) - libm::lgamma(all - some + 1.0)
        };
        let size = self.size as f64;
        let of_dice = ln_choose(size + self.faces.len() as f64 - 1.0, size);
        self.deck.as_ref().map_or(of_dice, |deck| {
            of_dice.min(ln_choose(deck[self.faces.len()] as f64, size))
        })
    }
}

impl Circuit<'_> {
    pub fn add_source(&mut self, source: DiceSource) -> Result<SourceId, Stop> {
        self.budget.charge(
            price::ALLOCATION + price::ELEMENT * source.faces.len() as u64,
            1,
        )?;
        self.memory
            .grow(source.faces.len() + 16, 4 * size_of::<i64>())?;
        WireBounds::new(
            source.faces[source.faces.len() - 1].into(),
            source.faces[0].into(),
        )?;
        self.sources.push(source);
        Ok(self.sources.len() - 1)
    }

    /// About how many cases there would be, if every way for the sources to fall were listed.
    pub fn multisets(&self) -> f64 {
        libm::exp(self.sources.iter().map(DiceSource::ln_multisets).sum())
    }

    /// How many dice of a `source` show one of its highest so many `faces`.
    pub(super) fn count_of_highest(
        &mut self,
        source: SourceId,
        faces: usize,
    ) -> Result<Number, Stop> {
        let bounds = self.sources[source].bounds_of(0..faces);
        self.gate(Gate::Count { source, faces }, bounds)
    }

    /// How many show one of these `faces`, given by their places.
    pub(super) fn count_of(
        &mut self,
        source: SourceId,
        faces: std::ops::Range<usize>,
    ) -> Result<Number, Stop> {
        let through = self.count_of_highest(source, faces.end)?;
        let above = self.count_of_highest(source, faces.start)?;
        Ok(self
            .minus(&through, &above)?
            .known_within(self.sources[source].bounds_of(faces)))
    }
}
