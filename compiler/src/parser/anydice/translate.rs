//! Our spelling of a piece of AnyDice, where it is simple enough for the meaning to be sure.

/// The most bytes that are translated.
pub(super) const LONGEST: usize = 80;

/// Our spelling of terms that are added and subtracted.
pub(super) fn sum(text: &str) -> Option<String> {
    if text.len() > LONGEST {
        return None;
    }
    let piece = |piece: &str| match piece.strip_suffix(['+', '-']) {
        Some(left) => Some(format!("{} {} ", term(left.trim())?, &piece[left.len()..])),
        None => term(piece.trim()),
    };
    text.trim()
        .split_inclusive(['+', '-'])
        .map(piece)
        .collect::<Option<String>>()
        .filter(|ours| !ours.is_empty() && !ours.ends_with(' '))
}

/// Our spelling of a number, of dice, or of a built-in function of those.
pub(super) fn term(text: &str) -> Option<String> {
    let is_plain = |text| is_number(text) || is_dice(text);
    if text.len() > LONGEST || is_plain(text) {
        return is_plain(text).then(|| text.to_owned());
    }
    if let Some((rank, dice)) = text.split_once('@') {
        return (is_number(rank) && is_dice(dice)).then(|| format!("nth({dice}, {rank})"));
    }
    let (before, call) = text.strip_suffix(']')?.split_once('[')?;
    let call = call.replace(", ", ",");
    Some(
        match (
            before,
            call.split_whitespace().collect::<Vec<_>>().as_slice(),
        ) {
            ("", &["highest", n, "of", dice]) if is_number(n) && is_dice(dice) => {
                format!("{dice}kh{n}")
            }
            ("", &["lowest", n, "of", dice]) if is_number(n) && is_dice(dice) => {
                format!("{dice}kl{n}")
            }
            ("", &["highest", "of", a, "and", b]) if is_plain(a) && is_plain(b) => {
                format!("max({a}, {b})")
            }
            ("", &["lowest", "of", a, "and", b]) if is_plain(a) && is_plain(b) => {
                format!("min({a}, {b})")
            }
            ("", &["count", faces, "in", dice]) if is_dice(dice) => count(faces, dice)?,
            // AnyDice explodes `2d6` on a total of 12, so only one die means the same.
            (_, &["explode", die]) => {
                let count = if before.is_empty() { "1d" } else { before };
                let dice = format!(
                    "{count}{}",
                    die.strip_prefix("1d").or(die.strip_prefix('d'))?
                );
                is_dice(&dice).then(|| format!("{dice}!"))?
            }
            _ => return None,
        },
    )
}

/// How many of `dice` show one of `faces`, which are as in `6`, `{5,6}` or `{8..10}`.
fn count(faces: &str, dice: &str) -> Option<String> {
    let faces = faces.trim_matches(['{', '}']);
    if is_number(faces) {
        return Some(format!("count({dice} == {faces})"));
    }
    let test = match faces.split_once("..") {
        Some((low, high)) => {
            (is_number(low) && is_number(high)).then(|| format!("x >= {low} and x <= {high}"))?
        }
        None => {
            let tests: Vec<_> = faces
                .split(',')
                .map(|face| is_number(face).then(|| format!("x == {face}")))
                .collect::<Option<_>>()?;
            // AnyDice counts a die again for each time that its face is listed.
            let is_repeated = |(index, test)| tests[..index].contains(test);
            (!tests.iter().enumerate().any(is_repeated)).then(|| tests.join(" or "))?
        }
    };
    Some(format!("count(for x in {dice} where {test})"))
}

pub(super) fn is_number(text: &str) -> bool {
    text.parse::<u16>().is_ok_and(|_| !text.starts_with('+'))
}

pub(super) fn is_dice(text: &str) -> bool {
    text.split_once('d')
        .is_some_and(|(count, sides)| (count.is_empty() || is_number(count)) && is_number(sides))
}
