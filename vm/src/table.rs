//! The table engine: totals drawn from a distribution by Walker's alias method. It rolls no dice.

use crate::Generator;

/// A table that turns one random word into one total.
///
/// Each total gets a whole number of the 2^64 words, so its chance is right to within 2^-64.
#[derive(Clone, Debug)]
pub struct AliasTable {
    /// A power of two of them, so that a word's top bits pick one with no bias.
    columns: Vec<AliasColumn>,
    shift: u32,
}

#[derive(Clone, Copy, Debug)]
struct AliasColumn {
    /// The column's words under this give the first total, and the others the second.
    threshold: u64,
    totals: [i64; 2],
}

impl AliasTable {
    /// A table of these totals, in proportion to their chances. There must be at least one.
    pub fn new(outcomes: &[(i64, f64)]) -> Self {
        let len = outcomes.len().next_power_of_two().max(2);
        let shift = 64 - len.ilog2();
        let scale = (1_u128 << 64) as f64 / outcomes.iter().map(|&(_, chance)| chance).sum::<f64>();
        let mut words: Vec<i128> = outcomes
            .iter()
            .map(|&(_, chance)| (chance * scale + 0.5) as i128)
            .collect();
        let likeliest = (0..words.len()).max_by_key(|&at| words[at]).unwrap_or(0);
        words[likeliest] += (1 << 64) - words.iter().sum::<i128>();
        words.resize(len, 0);

        let total = |at: usize| outcomes.get(at).unwrap_or(&outcomes[likeliest]).0;
        let mut columns: Vec<_> = (0..len)
            .map(|at| AliasColumn {
                threshold: 0,
                totals: [total(at); 2],
            })
            .collect();
        let (mut short, mut tall): (Vec<_>, Vec<_>) =
            (0..len).partition(|&at| words[at] < 1 << shift);
        while let (Some(at), Some(&donor)) = (short.pop(), tall.last()) {
            columns[at] = AliasColumn {
                threshold: ((at as u64) << shift) + words[at] as u64,
                totals: [total(at), total(donor)],
            };
            words[donor] -= (1 << shift) - words[at];
            short.extend(tall.pop_if(|donor| words[*donor] < 1 << shift));
        }
        Self { columns, shift }
    }

    /// The total for a uniformly random word.
    #[inline(always)]
    pub fn total(&self, word: u64) -> i64 {
        let column = &self.columns[(word >> self.shift) as usize];
        column.totals[usize::from(word >= column.threshold)]
    }

    /// Fills `totals`, one word each.
    #[inline(never)]
    pub fn fill(&self, generator: &mut impl Generator, totals: &mut [i64]) {
        totals.fill_with(|| self.total(generator.next_word()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_total_gets_its_share_of_the_words() {
        let weights = [1e-30, 3.0, 0.25, 1e-12, 7.0, 1.0];
        let outcomes: Vec<_> = (0..).zip(weights).collect();
        let table = AliasTable::new(&outcomes);
        let mut words = [0_u128; 6];
        for (at, column) in (0_u64..).zip(&table.columns) {
            let first = u128::from(column.threshold.saturating_sub(at << table.shift));
            words[column.totals[0] as usize] += first;
            words[column.totals[1] as usize] += (1 << table.shift) - first;
        }
        for (words, weight) in words.into_iter().zip(weights) {
            let due = weight / weights.iter().sum::<f64>() * 2_f64.powi(64);
            assert!(
                (words as f64 - due).abs() <= 1.0 + due * 1e-15,
                "{words} words for {due}"
            );
        }
    }
}
