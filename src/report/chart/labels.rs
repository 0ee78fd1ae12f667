//! Short names that still tell things apart.

use std::collections::BTreeMap;

use crate::report::chart::text::{LABEL, NAME_WIDTH, one_line};

/// Names that all differ, and that fit wherever names go.
pub struct Labels {
    pub names: Vec<String>,
    /// What the texts all start and end with, if that was cut from them.
    pub shared: Option<String>,
}

/// Room for the number that tells equal names apart.
const NUMBER_WIDTH: i32 = 50;
/// Where two long texts first differ, this many characters before it are kept.
const CONTEXT: usize = 8;

impl Labels {
    pub fn new(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut texts: Vec<_> = texts
            .into_iter()
            .map(|text| one_line(text.as_ref()))
            .collect();
        let shared = if LABEL.widest(&texts) > NAME_WIDTH {
            cut_what_is_shared(&mut texts)
        } else {
            None
        };
        let mut names: Vec<_> = texts
            .iter()
            .map(|text| LABEL.shortened(text, NAME_WIDTH))
            .collect();
        for alike in repeats(&names) {
            show_where_they_differ(&alike, &texts, &mut names);
        }
        // A numbered name may be one that a user gave. No two numbers are the same, so this ends.
        while let Some(alike) = repeats(&names).pop() {
            for index in alike {
                names[index] = format!(
                    "{} ({})",
                    LABEL.shortened(&names[index], NAME_WIDTH - NUMBER_WIDTH),
                    index + 1
                );
            }
        }
        Self { names, shared }
    }
}

/// The places of each name that comes more than once.
fn repeats(names: &[String]) -> Vec<Vec<usize>> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (index, name) in names.iter().enumerate() {
        places.entry(name).or_default().push(index);
    }
    places
        .into_values()
        .filter(|places| places.len() > 1)
        .collect()
}

/// A text in pieces that are not cut apart: each run of letters and digits, and each other character.
fn words(text: &str) -> Vec<String> {
    let characters: Vec<_> = text.chars().collect();
    let is_wordy = |character: &char| character.is_alphanumeric() || "@_".contains(*character);
    characters
        .chunk_by(|one, next| is_wordy(one) && is_wordy(next))
        .map(String::from_iter)
        .collect()
}

/// Leaves of each text only the middle, where they differ, and returns the rest.
fn cut_what_is_shared(texts: &mut [String]) -> Option<String> {
    let all: Vec<_> = texts.iter().map(|text| words(text)).collect();
    let first = all.first()?;
    let shortest = all.iter().map(Vec::len).min()?;
    if all.iter().all(|words| words == first) {
        return None;
    }
    let start = (0..shortest)
        .take_while(|&at| all.iter().all(|words| words[at] == first[at]))
        .count();
    let end_is_shared = |at: &usize| {
        all.iter()
            .all(|words| words[words.len() - 1 - at] == first[first.len() - 1 - at])
    };
    let end = (0..shortest - start).take_while(end_is_shared).count();
    // A few pieces on each side say where the difference is, and leave no text empty.
    let start = start.saturating_sub(4);
    let end = end.saturating_sub(4);
    if start + end == 0 {
        return None;
    }
    let ellipsis = |cut: usize| if cut > 0 { "…" } else { "" };
    for (text, words) in texts.iter_mut().zip(&all) {
        *text = format!(
            "{}{}{}",
            ellipsis(start),
            words[start..words.len() - end].concat().trim(),
            ellipsis(end)
        );
    }
    Some(format!(
        "{} … {}",
        first[..start + 1].concat(),
        first[first.len() - end - 1..].concat()
    ))
}

/// Names each of the `alike` texts by the place where it parts from the one that is most like it.
fn show_where_they_differ(alike: &[usize], texts: &[String], names: &mut [String]) {
    let mut sorted = alike.to_vec();
    sorted.sort_by_key(|&index| &texts[index]);
    for (rank, &index) in sorted.iter().enumerate() {
        let text = &texts[index];
        let neighbours = sorted[rank.saturating_sub(1)..sorted.len().min(rank + 2)]
            .iter()
            .map(|&other| &texts[other]);
        let shared_with = |other: &String| {
            text.chars()
                .zip(other.chars())
                .take_while(|(a, b)| a == b)
                .count()
        };
        if let Some(shared) = neighbours
            .filter(|other| *other != text)
            .map(shared_with)
            .max()
        {
            let rest: String = text.chars().skip(shared.saturating_sub(CONTEXT)).collect();
            names[index] = LABEL.shortened(
                &format!("{}{rest}", LABEL.shortened(text, NAME_WIDTH / 3)),
                NAME_WIDTH,
            );
        }
    }
}
