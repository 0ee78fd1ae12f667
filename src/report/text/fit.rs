//! Sharing the width of a page among the columns of a table.
//!
//! Long words and headings are wrapped first. If that is not enough, the table is split into sheets,
//! each with the key columns and as many others as fit. Only a figure that is too wide for any sheet is wrapped.

/// One character may be this wide.
const NARROWEST: usize = 2;

/// The widths at which a column has no wrapped cell, and is still easy to read.
#[derive(Clone, Copy)]
pub struct Room {
    pub wanted: usize,
    pub needed: usize,
}

/// The index and the width of each column of one piece of a table.
pub type Sheet = Vec<(usize, usize)>;

/// With the rules and the spaces between the columns.
pub fn table_width(widths: impl IntoIterator<Item = usize>) -> usize {
    widths
        .into_iter()
        .map(|width| width + "|  ".len())
        .sum::<usize>()
        + "|".len()
}

pub fn sheets(rooms: &[Room], keys: usize, page_width: usize) -> Vec<Sheet> {
    let needed = |columns: &[Room]| table_width(columns.iter().map(|room| room.needed));
    let spare = page_width.saturating_sub(needed(&rooms[..keys]));
    let mut sheets = Vec::new();
    let mut start = keys;
    loop {
        let mut end = start;
        let mut taken = 0;
        while let Some(room) = rooms.get(end) {
            taken += needed(&[*room]) - needed(&[]);
            if taken > spare && end > start {
                break;
            }
            end += 1;
        }
        sheets.push(narrowed((0..keys).chain(start..end), rooms, page_width));
        if end == rooms.len() {
            return sheets;
        }
        start = end;
    }
}

/// Takes room from the column that has most to spare, and then from the widest, until they fit.
fn narrowed(columns: impl Iterator<Item = usize>, rooms: &[Room], page_width: usize) -> Sheet {
    let mut sheet: Sheet = columns
        .map(|index| (index, rooms[index].wanted.min(page_width)))
        .collect();
    for _ in page_width..table_width(sheet.iter().map(|&(_, width)| width)) {
        let can_give = sheet.iter_mut().filter(|(_, width)| *width > NARROWEST);
        match can_give
            .max_by_key(|(index, width)| (width.saturating_sub(rooms[*index].needed), *width))
        {
            Some((_, width)) => *width -= 1,
            None => break,
        }
    }
    sheet
}
