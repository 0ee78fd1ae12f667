//! The whole result of a roll, where one number does not say it all.

use std::fmt;

use dicevm_compiler::NodeType;
use dicevm_vm::Problem;
use serde::ser::{Serialize, Serializer};

use crate::{Error, ErrorKind, Program, Total, printable};

/// What a roll gave. It displays as it would be written, and serialises as a number, a string, a
/// list or an object.
///
/// ```
/// use dicevm::{Outcome, Roller};
///
/// let program = dicevm::compile(r#"let p = 3d6 in (best: max(p), mood: "tense", dice: each(p))"#)?;
/// let outcome = Roller::new().trace_faces(&program, &[2, 5, 3])?.outcome();
/// assert_eq!(outcome.field("best"), Some(&Outcome::Number(5)));
/// assert_eq!(outcome.to_string(), r#"(best: 5, mood: "tense", dice: [5, 3, 2])"#);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// A number, or the total of a pool.
    Number(i64),
    /// A total that is not whole.
    Fraction(Total),
    /// A named outcome, as it was first spelled. This is the user's own text: escape it for wherever it goes.
    Word(String),
    /// The kept values of `each(p)`, highest first.
    List(Vec<i64>),
    /// A pool of words, in the order in which the text first has them. They are the user's own text too.
    Words(Vec<String>),
    /// Each field of a record with its name, in order. None is a record itself.
    Record(Vec<(String, Outcome)>),
}

impl From<Total> for Outcome {
    fn from(total: Total) -> Self {
        total.whole().map_or(Self::Fraction(total), Self::Number)
    }
}

impl Outcome {
    /// The field of a record that has this lower-case name.
    pub fn field(&self, name: &str) -> Option<&Outcome> {
        let Self::Record(fields) = self else {
            return None;
        };
        fields
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value)
    }

    /// Whether it is the outcome that is `wanted`. The case of a word and the order of a list do not matter, and of a
    /// record only the wanted fields do. It is an error if no outcome of its kind could be.
    pub fn matches(&self, wanted: &Outcome) -> Result<bool, Error> {
        match (self, wanted) {
            (Self::Number(_) | Self::Fraction(_), Self::Number(_) | Self::Fraction(_)) => {
                Ok(self == wanted)
            }
            (Self::Word(word), Self::Word(wanted)) => Ok(word.eq_ignore_ascii_case(wanted)),
            (Self::List(values), Self::List(wanted)) => {
                let mut highest_first = wanted.clone();
                highest_first.sort_unstable_by(|one, other| other.cmp(one));
                Ok(*values == highest_first)
            }
            (Self::Words(words), Self::Words(wanted)) => {
                let sorted = |words: &[String]| {
                    let mut words: Vec<_> =
                        words.iter().map(|word| word.to_ascii_lowercase()).collect();
                    words.sort_unstable();
                    words
                };
                Ok(sorted(words) == sorted(wanted))
            }
            // An empty list does not say what it would hold.
            (Self::Words(words), Self::List(wanted)) if wanted.is_empty() => Ok(words.is_empty()),
            (Self::Record(fields), Self::Record(wanted)) => {
                wanted.iter().try_fold(true, |so_far, (name, value)| {
                    let Some(field) = self.field(&name.to_lowercase()) else {
                        let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
                        return Err(invalid(format!(
                            "there is no field `{name}`; the fields are {}",
                            names.join(", ")
                        )));
                    };
                    Ok(field.matches(value)? && so_far)
                })
            }
            _ => Err(invalid(format!(
                "the outcomes are such as {self}, so none can be {wanted}"
            ))),
        }
    }

    fn words(&self) -> Vec<&str> {
        match self {
            Self::Word(word) => vec![word],
            Self::Words(words) => words.iter().map(String::as_str).collect(),
            Self::Record(fields) => fields.iter().flat_map(|(_, value)| value.words()).collect(),
            Self::Number(_) | Self::Fraction(_) | Self::List(_) => Vec::new(),
        }
    }
}

fn invalid(message: String) -> Error {
    Error::placeless(Problem::new(ErrorKind::Invalid, message))
}

/// The weights of the `outcomes` that match one that is `wanted`. A word that is none of the program's `words` is an error.
pub(crate) fn matching<'a, W>(
    wanted: &Outcome,
    outcomes: impl Iterator<Item = (Outcome, W)>,
    words: impl Iterator<Item = &'a str>,
) -> Result<Vec<W>, Error> {
    const MAX_SHOWN: usize = 12;
    let mut weights = Vec::new();
    for (outcome, weight) in outcomes {
        if outcome.matches(wanted)? {
            weights.push(weight);
        }
    }
    let words: Vec<_> = words.collect();
    let is_unknown = |word: &&str| !words.iter().any(|known| known.eq_ignore_ascii_case(word));
    match wanted.words().into_iter().find(is_unknown) {
        Some(word) if weights.is_empty() && !words.is_empty() => {
            let more = if words.len() > MAX_SHOWN { ", …" } else { "" };
            let shown = words[..words.len().min(MAX_SHOWN)].join("\", \"");
            Err(invalid(format!(
                "no part of the program gives the word \"{word}\"; its words are \"{shown}\"{more}"
            )))
        }
        Some(_) | None => Ok(weights),
    }
}

impl Program {
    /// Whether its total says all there is of a roll. Otherwise its [`Outcome`] is a word, a list or a record.
    pub fn has_plain_total(&self) -> bool {
        matches!(
            self.shape(),
            NodeType::Number | NodeType::Pool | NodeType::Scored
        )
    }

    pub(crate) fn shape(&self) -> NodeType {
        self.facts()[self.syntax().root()].shape
    }

    /// The outcome of a result, given as its row: see `Code::record`.
    pub(crate) fn outcome_of(&self, row: &[i64]) -> Outcome {
        let mut values = self.values_of(row);
        let Some((fields, _)) = self.facts().result_fields() else {
            return values.next().expect("what is no record has one value");
        };
        let names = fields
            .iter()
            .map(|field| self.syntax().vocabulary.field(field.name).to_owned());
        Outcome::Record(names.zip(values).collect())
    }

    /// The value of each field in a row, or its one value if it is no record.
    pub(crate) fn values_of(&self, row: &[i64]) -> impl Iterator<Item = Outcome> {
        let (numbers, mut pools) = row.split_at(
            self.code()
                .record()
                .map_or(1, |fields| fields.numbers.into()),
        );
        let record = self.facts().result_fields();
        let mut numbers = numbers[record.map_or(0, |(_, skipped)| skipped)..].iter();
        let shapes = record
            .into_iter()
            .flat_map(|(fields, _)| fields)
            .map(|field| field.shape);
        shapes
            .chain(record.is_none().then(|| self.shape()))
            .map(move |shape| {
                if !shape.is_list() {
                    return self.outcome_of_key(shape, numbers.next().copied().unwrap_or_default());
                }
                let values;
                (values, pools) = pools[1..].split_at(pools[0] as usize);
                self.list_outcome(shape, values.to_vec())
            })
    }

    /// A list of these `values`, or of the words that they stand for.
    pub(crate) fn list_outcome(&self, shape: NodeType, mut values: Vec<i64>) -> Outcome {
        values.sort_unstable();
        if shape == NodeType::Words {
            let words = values
                .into_iter()
                .filter_map(|number| self.syntax().vocabulary.word(number));
            return Outcome::Words(words.map(str::to_owned).collect());
        }
        values.reverse();
        Outcome::List(values)
    }

    /// A number, or the word that it stands for.
    pub(crate) fn single_outcome(&self, shape: NodeType, number: i64) -> Outcome {
        let word = self
            .syntax()
            .vocabulary
            .word(number)
            .filter(|_| shape == NodeType::Word);
        word.map_or(Outcome::Number(number), |word| {
            Outcome::Word(word.to_owned())
        })
    }

    /// The same for a result that an engine counted. Only those are scaled: the numbers within a roll are as they are.
    fn outcome_of_key(&self, shape: NodeType, key: i64) -> Outcome {
        if self.may_end_on_fraction() {
            self.scale().total(key).into()
        } else {
            self.single_outcome(shape, key)
        }
    }

    /// Whether its total is a whole amount, and neither a fraction nor only the place of a word.
    pub fn has_integer_total(&self) -> bool {
        !self.may_end_on_fraction() && !self.total_is_a_word()
    }

    /// Whether its total is only the place of a word, which has no mean.
    pub fn total_is_a_word(&self) -> bool {
        self.shape_of_total() == NodeType::Word
    }

    /// The total that has this key, or the word that it stands for.
    pub(crate) fn headline_of(&self, key: i64) -> Outcome {
        self.outcome_of_key(self.shape_of_total(), key)
    }

    fn shape_of_total(&self) -> NodeType {
        let first_field = self
            .facts()
            .result_fields()
            .and_then(|(fields, _)| fields.first());
        first_field.map_or(self.shape(), |field| field.shape)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::Number(number) => number.to_string(),
            Self::Fraction(total) => total.to_string(),
            Self::Word(word) => format!("\"{}\"", printable(word)),
            Self::List(values) => format!("{values:?}"),
            Self::Words(words) => {
                let words: Vec<_> = words
                    .iter()
                    .map(|word| format!("\"{}\"", printable(word)))
                    .collect();
                format!("[{}]", words.join(", "))
            }
            Self::Record(fields) => {
                let fields: Vec<_> = fields
                    .iter()
                    .map(|(name, value)| format!("{name}: {value}"))
                    .collect();
                format!("({})", fields.join(", "))
            }
        })
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => number.serialize(serializer),
            Self::Fraction(total) => total.serialize(serializer),
            Self::Word(word) => word.serialize(serializer),
            Self::List(values) => values.serialize(serializer),
            Self::Words(words) => words.serialize(serializer),
            Self::Record(fields) => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}
