//! Many rolls of a program whose result is more than a total.

use dicevm_compiler::NodeType;

use crate::{Error, Generator, Outcome, Program, Roller};

/// One field of a record over many rolls, or the whole result where that is no record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// The name of the field.
    pub name: Option<String>,
    /// Its value in each roll, if it is a number. Otherwise this is empty.
    pub numbers: Vec<i64>,
    /// Its value in each roll, if it is a word, a list or a number that may be a fraction. Otherwise this is empty.
    pub outcomes: Vec<Outcome>,
}

impl<G: Generator> Roller<G> {
    /// Makes `rolls` rolls as [`fill`](Self::fill) does, and keeps the whole outcome of each.
    ///
    /// ```
    /// let program = dicevm::compile("let d = 1d6 in (face: d, twice: 2 * d)")?;
    /// let [face, twice] = &dicevm::Roller::new().columns(&program, 100)?[..] else { unreachable!() };
    /// assert_eq!(twice.name.as_deref(), Some("twice"));
    /// assert!(face.numbers.iter().map(|face| 2 * face).eq(twice.numbers.iter().copied()));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn columns(&mut self, program: &Program, rolls: usize) -> Result<Vec<Column>, Error> {
        let column = |name| Column {
            name,
            numbers: Vec::new(),
            outcomes: Vec::new(),
        };
        let vocabulary = &program.syntax().vocabulary;
        let mut columns = match program.facts().result_fields() {
            Some((fields, _)) => fields
                .iter()
                .map(|field| column(Some(vocabulary.field(field.name).into())))
                .collect(),
            None => vec![column(None)],
        };
        if program.shape() != NodeType::Word && !program.has_plain_total() {
            self.for_each_row(program, rolls, &mut |row| {
                columns
                    .iter_mut()
                    .zip(program.values_of(row))
                    .for_each(|(column, value)| column.push(value));
            })?;
        } else {
            let mut totals = vec![0; rolls];
            self.fill_keys(program, &mut totals)?;
            if program.has_integer_total() {
                columns[0].numbers = totals;
            } else {
                columns[0].outcomes = totals
                    .into_iter()
                    .map(|key| program.headline_of(key))
                    .collect();
            }
        }
        Ok(columns)
    }
}

impl Column {
    fn push(&mut self, value: Outcome) {
        match value {
            Outcome::Number(number) => self.numbers.push(number),
            Outcome::Fraction(_)
            | Outcome::Word(_)
            | Outcome::List(_)
            | Outcome::Words(_)
            | Outcome::Record(_) => self.outcomes.push(value),
        }
    }
}
