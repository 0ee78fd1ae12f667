//! One series rolled against another.

use super::chance::{Chance, ChanceInterval};
use super::series::Series;

/// Rolls that share a bin can be shared out if they are too few to show in a table.
const NEGLIGIBLE: f64 = 5e-5;
/// All the contests of a report may read this many totals. Each contest also counts as `COST_OF_A_CONTEST`.
const BUDGET: usize = 20_000_000;
const COST_OF_A_CONTEST: usize = 200;

/// Whether every two series of each group can be compared in about a second.
pub fn are_affordable<'a>(groups: impl Iterator<Item = &'a Vec<&'a Series>>) -> bool {
    let cost = |group: &Vec<&Series>| {
        let totals: usize = group
            .iter()
            .map(|series| series.size() + COST_OF_A_CONTEST)
            .sum();
        totals.saturating_mul(group.len() - 1)
    };
    groups.map(cost).fold(0, usize::saturating_add) <= BUDGET
}

/// The chances that one series' total is above, equal to and below that of an independent other.
pub fn contest(ours: &Series, theirs: &Series) -> [Chance; 3] {
    let Standing {
        above,
        level,
        shares_a_total,
    } = standing(ours, theirs);
    // Taking the other two from 1 would leave a rounding error in place of a faint chance.
    let below = standing(theirs, ours).above;
    let bin_width = ours.bin_width().max(theirs.bin_width());
    if bin_width > 1 {
        return binned(above, (1.0 - above - below).max(0.0), below, bin_width);
    }
    if ours.run().is_some() || theirs.run().is_some() {
        return simulated([above, level, below]);
    }
    let unlisted = ours.unlisted + theirs.unlisted;
    let our_span = ours.span();
    let their_span = theirs.span();
    let spans_meet = our_span.end() >= their_span.start() && our_span.start() <= their_span.end();
    let results = [
        (our_span.end() > their_span.start(), above),
        (shares_a_total || unlisted > 0.0 && spans_meet, level),
        (our_span.start() < their_span.end(), below),
    ];
    let possible_count = results.iter().filter(|(can_happen, _)| *can_happen).count();
    results.map(|(can_happen, listed)| match can_happen {
        false => Chance::Impossible,
        true if possible_count == 1 => Chance::Certain,
        // Two faint chances may have a product that is too small for a float.
        true => Chance::Possible {
            listed,
            unlisted: unlisted.max(f64::MIN_POSITIVE),
        },
    })
}

/// Two rolls whose bins overlap, which has the chance `overlap`, may stand either way.
fn binned(above: f64, overlap: f64, below: f64, bin_width: u64) -> [Chance; 3] {
    if overlap > NEGLIGIBLE {
        return [above, 0.0, below].map(|low| {
            Chance::Binned(ChanceInterval {
                low,
                high: (low + overlap).min(1.0),
            })
        });
    }
    let overlap = if overlap < 1e-12 { 0.0 } else { overlap };
    let ties = overlap / bin_width as f64;
    simulated([
        above + (overlap - ties) / 2.0,
        ties,
        below + (overlap - ties) / 2.0,
    ])
}

fn simulated(shares: [f64; 3]) -> [Chance; 3] {
    let has_one_result = shares.iter().filter(|&&share| share > 0.0).count() == 1;
    shares.map(|share| Chance::Simulated {
        share: if has_one_result {
            share.ceil().min(1.0)
        } else {
            share
        },
        interval: None,
    })
}

/// The chances that one listed total or bin is wholly above another, and that they are the same.
#[derive(Default)]
struct Standing {
    above: f64,
    level: f64,
    /// Whether any total is in both, however faintly.
    shares_a_total: bool,
}

/// Walks up both lists at once.
fn standing(ours: &Series, theirs: &Series) -> Standing {
    let mut theirs = theirs.bins().peekable();
    let mut standing = Standing::default();
    let mut their_chance_under = 0.0;
    for (bin, chance) in ours.bins() {
        while let Some((_, their_chance)) =
            theirs.next_if(|(their_bin, _)| their_bin.end() < bin.start())
        {
            their_chance_under += their_chance;
        }
        standing.above += chance * their_chance_under;
        if let Some((_, their_chance)) = theirs.peek().filter(|(their_bin, _)| *their_bin == bin) {
            standing.level += chance * their_chance;
            standing.shares_a_total = true;
        }
    }
    standing
}
