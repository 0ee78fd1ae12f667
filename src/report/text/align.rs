//! Lining up the figures of a column, which stand to the right, on their points, slashes and margins.

const MARGIN: &str = " ±";
/// A number with more whole digits was cut short of four decimals, so noughts would claim too much.
const MAX_WHOLE_DIGITS: usize = 11;

/// The most decimals that any of the figures, or their margins, have.
pub fn decimals<'a>(cells: impl Iterator<Item = &'a String>) -> usize {
    cells
        .flat_map(|cell| cell.split(MARGIN))
        .filter_map(decimals_of)
        .max()
        .unwrap_or(0)
}

pub fn line_up(cells: &mut [String], decimals: usize) {
    let filled = |number: &str| {
        format!(
            "{number}{}",
            "0".repeat(decimals_of(number).map_or(0, |own| decimals.saturating_sub(own)))
        )
    };
    for cell in &mut *cells {
        *cell = cell
            .split(MARGIN)
            .map(filled)
            .collect::<Vec<_>>()
            .join(MARGIN);
    }
    let tail = |cell: &str| {
        cell.find(MARGIN)
            .or(cell.find('/'))
            .map(|start| cell.len() - start)
    };
    let longest = cells
        .iter()
        .filter_map(|cell| tail(cell))
        .max()
        .unwrap_or(0);
    for cell in cells {
        *cell += &" ".repeat(tail(cell).map_or(0, |own| longest - own));
    }
}

/// `None` for all but a plain number with a point.
fn decimals_of(number: &str) -> Option<usize> {
    let (whole, decimals) = number.trim_start_matches('-').split_once('.')?;
    let is_plain = whole
        .bytes()
        .chain(decimals.bytes())
        .all(|byte| byte.is_ascii_digit());
    (is_plain && whole.len() <= MAX_WHOLE_DIGITS).then_some(decimals.len())
}
