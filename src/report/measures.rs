//! The sets of totals and words whose chances a report gives, worked out from its questions and its results.

use std::collections::BTreeSet;

use super::Notice;
use super::questions::{Questions, Target, View};
use super::rows::{self, ALL_TOTALS, Row, in_words};
use super::series::Series;
use crate::{Total, printable};

/// Up to this many totals with no name have a column each. More share one for each gap between names.
const MAX_UNNAMED: usize = 8;

/// Some totals or words whose chance is wanted.
#[derive(Clone, Debug)]
pub struct Measure {
    pub name: String,
    pub totals: Totals,
}

#[derive(Clone, Debug)]
pub enum Totals {
    /// In ascending order, with no overlap.
    Ranges(Vec<Row>),
    /// Each series numbers its words in its own way, so only their spellings can be compared.
    Words(Vec<String>),
}

impl From<Row> for Totals {
    fn from(range: Row) -> Self {
        Self::Ranges(vec![range])
    }
}

impl Measure {
    pub fn of_word(word: &str) -> Self {
        Self {
            name: word.to_owned(),
            totals: Totals::Words(vec![word.to_owned()]),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Measures {
    pub asked: Vec<Measure>,
    /// Each name for totals, and then the totals that have none, so that the chances add up to 1.
    pub named: Vec<Measure>,
    /// How many of `named` are names that were given.
    pub name_count: usize,
    /// The ranges that have names, in ascending order and with no overlap.
    pub named_ranges: Vec<(Row, String)>,
    /// The one order of the words, from lowest to highest. It is empty if they have none.
    pub order: Vec<String>,
}

impl Measures {
    /// A question that cannot be answered is left out, and becomes one of the `notices`.
    pub fn resolve(questions: &Questions, all: &[Series], notices: &mut Vec<Notice>) -> Self {
        let mut measures = Self {
            order: word_order(questions, all),
            ..Self::default()
        };
        if !questions.names.is_empty() {
            match require_totals("--names", all) {
                Ok(()) => measures.add_names(questions, all),
                Err(notice) => notices.push(*notice),
            }
        }
        let mut chances = questions.chances.clone();
        chances.sort_by_key(|(view, _)| *view);
        for (view, target) in chances {
            match measures.measure(view, &target, questions, all) {
                Ok(measure) => measures.asked.push(measure),
                Err(notice) => notices.push(*notice),
            }
        }
        measures
    }

    /// The chances that sum up a result: those asked for, or else those of the names.
    pub fn summary(&self) -> &[Measure] {
        if self.asked.is_empty() {
            &self.named
        } else {
            &self.asked
        }
    }

    pub fn name_of(&self, total: Total) -> Option<&str> {
        let index = self
            .named_ranges
            .partition_point(|(row, _)| *row.end() < total);
        let (totals, name) = self.named_ranges.get(index)?;
        totals.contains(&total).then_some(name)
    }

    fn add_names(&mut self, questions: &Questions, all: &[Series]) {
        let is_whole = all.iter().all(Series::has_whole_totals);
        // A total goes to the narrowest range that has it, and then to the latest.
        let mut by_width: Vec<_> = questions
            .names
            .iter()
            .rev()
            .filter(|(low, high, _)| low <= high)
            .collect();
        by_width.sort_by_key(|(low, high, _)| high.abs_diff(*low));
        for (low, high, name) in by_width {
            let taken = self.named_ranges.iter().map(|(totals, _)| totals);
            let first_spelling = questions
                .names
                .iter()
                .map(|it| &it.2)
                .find(|it| it.eq_ignore_ascii_case(name));
            for free in rows::without(&rows::between(*low, *high), taken, is_whole) {
                let index = self
                    .named_ranges
                    .partition_point(|(known, _)| known.start() < free.start());
                self.named_ranges
                    .insert(index, (free, first_spelling.unwrap_or(name).clone()));
            }
        }
        self.named_ranges
            .dedup_by(|(next, next_name), (totals, name)| {
                let continues =
                    name == next_name && rows::after(*totals.end(), is_whole) >= *next.start();
                if continues {
                    *totals = *totals.start()..=*next.end();
                }
                continues
            });
        let mut seen = BTreeSet::new();
        for (_, _, name) in questions
            .names
            .iter()
            .filter(|(_, _, name)| seen.insert(name.to_ascii_lowercase()))
        {
            let ranges = self.ranges_named(std::slice::from_ref(name));
            if !ranges.is_empty() {
                self.named.push(Measure {
                    name: name.clone(),
                    totals: Totals::Ranges(ranges),
                });
            }
        }
        self.name_count = self.named.len();
        if self.name_count > 0 {
            self.add_unnamed(all, is_whole);
        }
    }

    fn add_unnamed(&mut self, all: &[Series], is_whole: bool) {
        let mut totals = BTreeSet::new();
        for series in all {
            let unnamed = series
                .totals()
                .map(|(total, _)| total)
                .filter(|&total| self.name_of(total).is_none());
            totals.extend(unnamed.take(MAX_UNNAMED + 1));
        }
        let are_all_listed = all
            .iter()
            .all(|series| series.unlisted == 0.0 && series.bin_width() == 1);
        let mut unnamed = rows::without(
            &ALL_TOTALS,
            self.named_ranges.iter().map(|(totals, _)| totals),
            is_whole,
        );
        if are_all_listed && totals.len() <= MAX_UNNAMED {
            unnamed = totals.into_iter().map(|total| total..=total).collect();
        }
        for row in unnamed
            .into_iter()
            .filter(|row| all.iter().any(|series| series.may_give(row)))
        {
            let words: BTreeSet<_> = all
                .iter()
                .map(|series| series.word_of(*row.start()))
                .collect();
            let shared_word = words
                .first()
                .copied()
                .flatten()
                .filter(|_| words.len() == 1 && row.start() == row.end());
            let name =
                shared_word.map_or_else(|| format!("total {}", in_words(&row)), str::to_owned);
            self.named.push(Measure {
                name,
                totals: row.into(),
            });
        }
    }

    fn ranges_named(&self, names: &[String]) -> Vec<Row> {
        let named = self
            .named_ranges
            .iter()
            .filter(|(_, name)| index_of(names, name).is_some());
        named.map(|(totals, _)| totals.clone()).collect()
    }

    fn measure(
        &self,
        view: View,
        target: &Target,
        questions: &Questions,
        all: &[Series],
    ) -> Result<Measure, Box<Notice>> {
        let of_total = |total: Total| {
            let name = format!("{} {}", view.name(), in_words(&(total..=total)));
            require_totals(&name, all)?;
            Ok(Measure {
                name,
                totals: view.of(&(total..=total)).into(),
            })
        };
        let word = match target {
            Target::Total(total) => return of_total(*total),
            Target::Word(word) => word,
        };
        let ranges = self.ranges_named(std::slice::from_ref(word));
        let totals = if ranges.is_empty() {
            if !all.iter().any(|series| series.knows_word(word)) {
                // JavaScript sends a total that is too large for its numbers as text.
                return word
                    .parse()
                    .map_err(|_| Box::new(Notice::UnknownWord(word.clone())))
                    .and_then(of_total);
            }
            Totals::Words(self.words_in_view(view, word, all)?)
        } else if view == View::Exactly {
            Totals::Ranges(ranges)
        } else if !questions.order.is_empty() {
            let names = self.named[..self.name_count]
                .iter()
                .map(|measure| measure.name.as_str());
            Totals::Ranges(self.ranges_named(&part_of_order(&self.order, view, word, names)?))
        } else if self
            .named_ranges
            .iter()
            .map(|(_, name)| name)
            .eq(self.named[..self.name_count].iter().map(|it| &it.name))
        {
            // The names were written by rising totals.
            view.of(&ranges[0]).into()
        } else {
            return Err(Box::new(no_order(view, word)));
        };
        Ok(Measure {
            name: format!("{} {word}", view.name()),
            totals,
        })
    }

    /// The words that count toward `word` in a view.
    pub fn words_in_view(
        &self,
        view: View,
        word: &str,
        all: &[Series],
    ) -> Result<Vec<String>, Box<Notice>> {
        if view == View::Exactly {
            return Ok(vec![word.to_owned()]);
        }
        if all.iter().any(|series| !series.has_words()) {
            return Err(Box::new(Notice::UnknownWord(word.to_owned())));
        }
        part_of_order(&self.order, view, word, all.iter().flat_map(Series::words))
    }
}

pub fn index_of(words: &[String], word: &str) -> Option<usize> {
    words
        .iter()
        .position(|known| known.eq_ignore_ascii_case(word))
}

/// The words from `word` to one end of the `order`, which must have each word that is `given`.
fn part_of_order<'a>(
    order: &[String],
    view: View,
    word: &'a str,
    given: impl Iterator<Item = &'a str>,
) -> Result<Vec<String>, Box<Notice>> {
    if order.is_empty() {
        return Err(Box::new(no_order(view, word)));
    }
    let ranked: BTreeSet<_> = order.iter().map(|word| word.to_ascii_lowercase()).collect();
    if let Some(missing) = given
        .chain([word])
        .find(|word| !ranked.contains(&word.to_ascii_lowercase()))
    {
        let reason = format!(
            "--order must have every word, and it lacks `{}`",
            printable(missing)
        );
        return Err(Box::new(Notice::Unanswered(reason)));
    }
    let index = index_of(order, word).unwrap_or_default();
    Ok(if view == View::AtLeast {
        &order[index..]
    } else {
        &order[..=index]
    }
    .to_vec())
}

fn no_order(view: View, word: &str) -> Notice {
    let word = printable(word);
    Notice::Unanswered(format!(
        "`{} {word}` needs an order of the words, and they have none; give one from lowest to highest, as in \
         --order miss,hit, or ask for --exactly {word}",
        view.name()
    ))
}

/// The order that was given, or else that which the texts of all the series agree on.
fn word_order(questions: &Questions, all: &[Series]) -> Vec<String> {
    if !questions.order.is_empty() {
        return questions.order.clone();
    }
    let orders: Vec<_> = all
        .iter()
        .filter(|series| series.has_words())
        .map(Series::word_order)
        .collect();
    let longest = orders
        .iter()
        .max_by_key(|order| order.len())
        .cloned()
        .unwrap_or_default();
    let agrees = |order: &Vec<String>| {
        let mut rest = longest.iter();
        !order.is_empty()
            && order
                .iter()
                .all(|word| rest.any(|known| known.eq_ignore_ascii_case(word)))
    };
    if orders.iter().all(agrees) {
        longest
    } else {
        Vec::new()
    }
}

/// Refuses a `question` about totals if a result is a word. Its total is only its place in the text, which nobody means.
fn require_totals(question: &str, all: &[Series]) -> Result<(), Box<Notice>> {
    let Some(series) = all.iter().find(|series| series.shape.total_is_a_place()) else {
        return Ok(());
    };
    let word = printable(series.words().next().unwrap_or("hit"));
    Err(Box::new(Notice::Unanswered(format!(
        "`{question}` asks about a total, but a result is a word; ask about a word, as in --exactly {word}, \
         or about a number in a record, with --field"
    ))))
}
