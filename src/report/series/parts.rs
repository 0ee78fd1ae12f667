//! The fields of a record. Each is a series like any other, so it has the same figures and the same certainty.

use std::collections::BTreeMap;

use super::{Meaning, Series, SeriesSource};
use crate::shape::{FieldKind, ResultShape};
use crate::{Outcome, SimulationResult};

/// The weight of each value of a field.
type Weights = BTreeMap<Outcome, f64>;

impl Series {
    /// The name and the series of each field. What is not a record is its own one part, with no name.
    /// A field has no series if a simulation could not keep all its different values.
    pub fn parts(&self) -> Vec<(Option<&str>, Option<&Series>)> {
        let ResultShape::Record(fields) = &self.shape else {
            return vec![(self.field.as_deref(), Some(self))];
        };
        let parts = self.parts.get_or_init(|| {
            let weights = self.weights_by_field().into_iter().zip(fields).enumerate();
            weights
                .map(|(index, (weights, (name, kind)))| self.part(index, name, *kind, weights))
                .collect()
        });
        fields
            .iter()
            .zip(parts)
            .map(|((name, _), part)| (Some(name.as_str()), part.as_ref()))
            .collect()
    }

    /// The series of the field `name`. A record that lacks the field has 0 there, as it does in a rule.
    pub fn field_named(&self, name: &str) -> Option<Series> {
        match self
            .parts()
            .into_iter()
            .find(|(known, _)| *known == Some(name))
        {
            Some((_, part)) => part.cloned(),
            None => {
                let weight = self.run().map_or(1.0, |run| run.count() as f64);
                self.part(
                    usize::MAX,
                    name,
                    FieldKind::Number,
                    Some([(Outcome::Number(0), weight)].into()),
                )
            }
        }
    }

    /// The total that a `value` of one of its fields has in that field's series.
    pub fn key_of(&self, value: &Outcome) -> i64 {
        match value {
            Outcome::Number(number) => *number,
            Outcome::Word(word) => self
                .metadata
                .numbers
                .get(&word.to_ascii_lowercase())
                .copied()
                .unwrap_or_default(),
            Outcome::List(values) => values.iter().copied().fold(0, i64::saturating_add),
            Outcome::Words(words) => words.len() as i64,
            Outcome::Fraction(_) | Outcome::Record(_) => {
                unreachable!("no field is a fraction or a record")
            }
        }
    }

    fn weights_by_field(&self) -> Vec<Option<Weights>> {
        if let Some(fields) = self.run().and_then(SimulationResult::counts_by_field) {
            let weight = |(_, value, rolls): (i64, &Outcome, u64)| (value.clone(), rolls as f64);
            return fields
                .iter()
                .map(|counts| Some(counts.as_ref()?.iter().map(weight).collect()))
                .collect();
        }
        let mut fields = vec![Weights::new(); self.shape.fields().count()];
        for record in self.outcomes().into_iter().flatten() {
            for (weights, value) in fields.iter_mut().zip(record.outcome.into_values()) {
                *weights.entry(value).or_default() += record.weight;
            }
        }
        fields.into_iter().map(Some).collect()
    }

    fn part(
        &self,
        index: usize,
        name: &str,
        kind: FieldKind,
        weights: Option<Weights>,
    ) -> Option<Series> {
        let mut by_key = BTreeMap::<i64, f64>::new();
        for (value, weight) in weights.iter().flatten() {
            *by_key.entry(self.key_of(value)).or_default() += weight;
        }
        let source = match (&self.source, &weights) {
            // The histogram of a simulation has the first field, in bins if need be.
            (source, None) if index == 0 && kind == FieldKind::Number => source.clone(),
            (_, None) => return None,
            (SeriesSource::Exact(odds), Some(_)) => {
                let compiler = self.compiler.as_ref().filter(|_| kind != FieldKind::Word);
                let alone = compiler
                    .and_then(|compiler| compiler.compile_field(&self.expr, Some(name)).ok());
                SeriesSource::Exact(Box::new(odds.part(by_key.into_iter().collect(), alone)))
            }
            (SeriesSource::Simulated(run), Some(_)) => SeriesSource::Simulated(Box::new(
                run.part(
                    by_key
                        .into_iter()
                        .map(|(key, it)| (key, it as u64))
                        .collect(),
                ),
            )),
        };
        let key_in = |record: Outcome| record.field(name).map_or(0, |value| self.key_of(value));
        let with_total = |(list, weight)| (self.key_of(&list).into(), list, weight);
        Some(Series {
            expr: self.expr.clone(),
            params: self.params.clone(),
            text_params: self.text_params.clone(),
            variant: self.variant.clone(),
            shape: ResultShape::Single(kind),
            field: Some(name.to_owned()),
            strategy: self.strategy.clone(),
            meaning: self
                .metadata
                .meanings
                .get(index)
                .cloned()
                .unwrap_or(Meaning::Plain),
            fractions: self
                .fractions
                .as_ref()
                .map(|fractions| Box::new(fractions.part(key_in))),
            lists: kind
                .is_list()
                .then(|| weights.into_iter().flatten().map(with_total).collect()),
            ..Series::new(
                self.position,
                self.name.clone(),
                source,
                self.metadata.clone(),
            )
        })
    }
}
