//! The numbers that can be read from a pool. Each must agree with its plain definition in `rules/pool.rs`.

use super::Stop;
use super::circuit::{Circuit, WireBounds};
use super::number::{Number, Rung};
use super::pool::{Item, SymbolicPool};
use crate::exact::budget::price;
use crate::exact::pool::Worth;
use crate::{Compare, Extreme};

impl Circuit<'_> {
    pub fn total(&mut self, pool: &SymbolicPool) -> Result<Number, Stop> {
        let is_plain = pool.worth == Worth::default();
        if is_plain && pool.length.bounds.high <= 1 {
            // As a rank it is a ladder, which is cheaper to compare.
            return self.nth(pool, &Number::of(1));
        }
        let mut parts = Vec::new();
        let mut each = WireBounds::only(0);
        if is_plain {
            for Item { value, count } in self.items(pool)? {
                each = each.hull(value.bounds);
                parts.push(self.times(&value, &count)?);
            }
        } else {
            for tally in self.tallies(pool)?.iter() {
                let worth =
                    Number::checked(pool.worth.of(tally.value).map_err(|_| Stop::Declined)?)?;
                each = each.hull(worth.bounds);
                parts.push(self.times(&worth, &tally.count)?);
            }
        }
        let [low, high] = each.scaled(pool.length.bounds.high);
        Ok(self
            .sum(parts.iter().map(|part| (part, 1)))?
            .known_within(WireBounds::new(low, high)?))
    }

    /// How many elements compare so with the `number`.
    pub fn count(
        &mut self,
        pool: &SymbolicPool,
        compare: Compare,
        number: &Number,
    ) -> Result<Number, Stop> {
        let mut counts = Vec::new();
        let items = match number.certain() {
            Some(number) => {
                for &source in &pool.sources {
                    counts.push(self.count_in_source(source, compare, number)?);
                }
                pool.items.to_vec()
            }
            None => self.items(pool)?,
        };
        self.budget.charge(items.len(), price::ROW)?;
        for Item { value, count } in items {
            let passes = self.compare(compare, &value, number)?;
            counts.push(self.times(&passes, &count)?);
        }
        let count = self.sum(counts.iter().map(|count| (count, 1)))?;
        Ok(count.known_within(WireBounds {
            low: 0,
            high: pool.length.bounds.high,
        }))
    }

    fn count_in_source(
        &mut self,
        source: usize,
        compare: Compare,
        number: i64,
    ) -> Result<Number, Stop> {
        let faces = &self.sources[source].faces;
        let all = faces.len();
        let size = Number::of(self.sources[source].size as i64);
        let equal = faces.partition_point(|&face| face > number)
            ..faces.partition_point(|&face| face >= number);
        match compare {
            Compare::Greater => self.count_of(source, 0..equal.start),
            Compare::AtLeast => self.count_of(source, 0..equal.end),
            Compare::AtMost => self.count_of(source, equal.start..all),
            Compare::Less => self.count_of(source, equal.end..all),
            Compare::Equal => self.count_of(source, equal),
            Compare::NotEqual => self
                .count_of(source, equal)
                .and_then(|equal| self.minus(&size, &equal)),
        }
    }

    /// The `rank`-th highest element, or 0 if there is none.
    pub fn nth(&mut self, pool: &SymbolicPool, rank: &Number) -> Result<Number, Stop> {
        if rank.certain() == Some(1) && pool.has_unknown_values() {
            return self.end_of(pool, Extreme::Highest);
        }
        // It reaches a value if at least `rank` elements do.
        let is_a_rank = self.reaches(rank, 1)?;
        let mut rungs = Vec::new();
        for tally in self.tallies(pool)?.iter().rev() {
            let are_enough = self.compare(Compare::AtLeast, &tally.running_count, rank)?;
            rungs.push(Rung {
                value: tally.value,
                is_reached: self.times(&is_a_rank, &are_enough)?,
            });
        }
        let Some(lowest) = rungs.first() else {
            return Ok(Number::of(0));
        };
        let is_missing = self.not(&lowest.is_reached)?;
        self.reserve::<Rung>(rungs.len())?;
        if is_missing.certain() != Some(0) {
            // A missing element is 0, which reaches every value up to that.
            let place = rungs.partition_point(|rung| rung.value < 0);
            let is_reached = rungs
                .get(place)
                .map_or(Number::of(0), |above| above.is_reached.clone());
            rungs.insert(
                place,
                Rung {
                    value: 0,
                    is_reached,
                },
            );
            for rung in rungs.iter_mut().take_while(|rung| rung.value <= 0) {
                rung.is_reached = self
                    .sum([(&rung.is_reached, 1), (&is_missing, 1)])?
                    .known_within(WireBounds::BIT);
            }
        }
        Ok(Number::ladder(rungs))
    }

    /// The highest or lowest element, or 0 if there is none. It needs no tally of each value.
    pub(super) fn end_of(&mut self, pool: &SymbolicPool, end: Extreme) -> Result<Number, Stop> {
        let items = self.items(pool)?;
        let Some(all) = items
            .iter()
            .map(|item| item.value.bounds)
            .reduce(WireBounds::hull)
        else {
            return Ok(Number::of(0));
        };
        let harmless = Number::of(end.pick((all.high, all.low)));
        let mut candidates = Vec::new();
        let mut are_there = Vec::new();
        for Item { value, count } in items {
            let is_there = self.reaches(&count, 1)?;
            candidates.push(self.choose(&is_there, &value, &harmless)?);
            are_there.push(is_there);
        }
        let found = self.extreme(end, &candidates)?;
        if pool.length.bounds.low > 0 || harmless.certain() == Some(0) {
            return Ok(found);
        }
        let has_any = self.extreme(Extreme::Highest, &are_there)?;
        self.choose(&has_any, &found, &Number::of(0))
    }

    /// The most frequent value: the higher on a tie, and 0 for no dice.
    pub fn commonest(&mut self, pool: &SymbolicPool) -> Result<Number, Stop> {
        let mut commonest = Number::of(0);
        let mut most = Number::of(0);
        for tally in self.tallies(pool)?.iter() {
            let takes_the_lead = self.compare(Compare::Greater, &tally.count, &most)?;
            commonest = self.choose(&takes_the_lead, &Number::of(tally.value), &commonest)?;
            // As a ladder, it would be made anew at each face.
            commonest = self.shortened(&commonest)?;
            most = self.greatest(&most, &tally.count)?;
        }
        Ok(commonest)
    }
}
