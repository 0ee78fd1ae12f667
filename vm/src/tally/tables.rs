//! Counting by increments in a table of small cells, which is added up afterwards.
//!
//! Each function adds to `counts`, which start at `low`, and gives the totals that it left out.

use super::place_of;

/// The most totals for one call. A cell counts half of them at most, so it cannot overflow.
pub(super) const MAX_TOTALS: usize = 1 << 16;
/// How many cells' numbers are worked out at a time, in vectors.
const GROUP: usize = 128;
/// How many cells each total has in [`count_in_copies`].
const COPIES: usize = 4;

/// A cell for every 16-bit number, so that no index needs a check.
type Table = [u16; 1 << 16];

/// Holds the table from its first use. Between calls, every cell is 0.
#[derive(Debug, Default)]
pub(super) struct ScratchCounts(Option<Box<Table>>);

impl ScratchCounts {
    fn table(&mut self) -> &mut Table {
        self.0
            .get_or_insert_with(|| vec![0; 1 << 16].try_into().expect("it has this length"))
    }
}

/// One increment counts two rolls: one picks the row of a square, and the other the column.
/// A total's count is then the sum of its row and its column.
#[inline(always)]
pub(super) fn count_in_pairs<'a>(
    totals: &'a [i16],
    low: i16,
    counts: &mut [u64],
    scratch: &mut ScratchCounts,
) -> &'a [i16] {
    let table = scratch.table();
    let span = counts.len();
    let (groups, left_over) = totals.as_chunks::<{ 2 * GROUP }>();
    for group in groups {
        let mut cells = [0; GROUP];
        for pair in 0..GROUP {
            cells[pair] =
                (place_of(group[pair], low) * span + place_of(group[GROUP + pair], low)) as u16;
        }
        increment(table, &cells);
    }
    let mut columns = [0_u16; super::MAX_PAIRED];
    for (count, row) in counts.iter_mut().zip(table.chunks_exact(span)) {
        let mut in_row = 0;
        for (column, &cell) in columns.iter_mut().zip(row) {
            *column += cell;
            in_row += cell;
        }
        *count += u64::from(in_row);
    }
    for (count, in_column) in counts.iter_mut().zip(columns) {
        *count += u64::from(in_column);
    }
    table[..span * span].fill(0);
    left_over
}

/// Neighbouring rolls use different copies of the counts, so that equal totals do not wait on each other.
#[inline(always)]
pub(super) fn count_in_copies<'a>(
    totals: &'a [i16],
    low: i16,
    counts: &mut [u64],
    scratch: &mut ScratchCounts,
) -> &'a [i16] {
    let table = scratch.table();
    let (groups, left_over) = totals.as_chunks::<GROUP>();
    for group in groups {
        let mut cells = [0; GROUP];
        for roll in 0..GROUP {
            cells[roll] = (place_of(group[roll], low) * COPIES + roll % COPIES) as u16;
        }
        increment(table, &cells);
    }
    for (count, copies) in counts.iter_mut().zip(table.as_chunks::<COPIES>().0) {
        *count += copies.iter().map(|&copy| u64::from(copy)).sum::<u64>();
    }
    table[..counts.len() * COPIES].fill(0);
    left_over
}

/// It is kept apart so that the cells' numbers are read from memory, which is quicker than out of vectors.
#[inline(never)]
fn increment(table: &mut Table, cells: &[u16; GROUP]) {
    for &cell in cells {
        table[usize::from(cell)] += 1;
    }
}
