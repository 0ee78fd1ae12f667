//! What is asked of the results, as the caller gave it.

use std::collections::BTreeMap;
use std::str::FromStr;

use dicevm_vm::Problem;
use serde::{Deserialize, Serialize};

use super::rows::Row;
use crate::{Error, ErrorKind, Total, plain_form};

/// Which chance of a total is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum View {
    /// That total or more.
    #[serde(alias = "atLeast")]
    AtLeast,
    /// That total or less.
    #[serde(alias = "atMost")]
    AtMost,
    /// That total.
    Exactly,
}

impl View {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::AtLeast => "at least",
            Self::AtMost => "at most",
            Self::Exactly => "exactly",
        }
    }

    /// The totals that count toward a row in this view.
    pub(super) fn of(self, row: &Row) -> Row {
        match self {
            Self::AtLeast => *row.start()..=Total::MAX,
            Self::AtMost => Total::MIN..=*row.end(),
            Self::Exactly => row.clone(),
        }
    }
}

/// Which figure wins, where several are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Best {
    /// The highest, as for damage.
    Highest,
    /// The lowest, as for the rounds that a fight takes.
    Lowest,
}

/// A figure that a sweep is to reach. It is read from text such as `90%` or `7.5`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Goal {
    /// A chance, from 0 to 1.
    Chance(f64),
    /// A mean or, where a chance is asked for, that chance from 0 to 1.
    Number(f64),
}

impl FromStr for Goal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let plain = plain_form(text);
        let number = |text: &str| {
            text.trim()
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
        };
        let goal = match plain.trim().strip_suffix('%') {
            Some(percent) => number(percent).map(|percent| Self::Chance(percent / 100.0)),
            None => number(&plain).map(Self::Number),
        };
        let usage = "write a chance such as 90%, or a mean such as 7.5";
        goal.ok_or_else(|| Error::placeless(Problem::new(ErrorKind::Invalid, usage)))
    }
}

impl TryFrom<String> for Goal {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Target {
    Total(Total),
    /// One of the result's own words, or a name for totals.
    Word(String),
}

/// Each field is described by the method of `Request` that sets it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Questions {
    pub view: Option<View>,
    pub chances: Vec<(View, Target)>,
    /// The lowest and highest total of each name. The ranges may overlap.
    pub names: Vec<(i64, i64, String)>,
    pub order: Vec<String>,
    pub field: Option<String>,
    pub fractions: bool,
    pub choices: bool,
    pub reach: Option<Goal>,
    pub best: Option<Best>,
    pub against: Option<String>,
    pub title: Option<String>,
    pub labels: BTreeMap<String, String>,
}

impl Questions {
    /// What headings and axes call `mean`, `total` or a field.
    pub fn label<'a>(&'a self, name: &'a str) -> &'a str {
        self.given_label(name).unwrap_or(name)
    }

    /// What they call a parameter.
    pub fn param_label(&self, name: &str) -> String {
        self.given_label(name)
            .map_or_else(|| format!("@{name}"), str::to_owned)
    }

    fn given_label(&self, name: &str) -> Option<&str> {
        self.labels
            .iter()
            .find(|(key, _)| crate::param_name(key) == name)
            .map(|(_, label)| label.as_str())
    }
}
