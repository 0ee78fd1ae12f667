//! Text that is compiled once, with some parameters left open.
//!
//! Binding a template *is* compiling it with those values, so the two cannot differ. What makes it quick is how
//! seldom that is needed:
//!
//! - A *shift* is a parameter that is only added to the total, as in `1d20 + @bonus`. It is compiled as 0, and added after.
//! - The others are the *key* of a cache, which has a program with the best kernels for each set of their values.
//! - For single rolls, those that only count the dice of a plain sum are left out of the key: one program takes them all.
//!
//! Wherever those might differ from the bound program, as near an overflow or on any error, that is compiled and rolled.

mod cache;
mod fill;

use std::fmt;
use std::sync::Arc;

use dicevm_compiler::Role;
use dicevm_vm::{OpenCounts, Problem, Span, are_small};

use self::cache::Cache;
use crate::{Compiler, Error, ErrorKind, Generator, Program, Roller, printable, weight};

/// An expression whose parameters get their values at each roll. Clones share it.
///
/// ```
/// let damage = dicevm::Compiler::new().template("(@n)d6+@m")?;
/// assert!(damage.params().eq(["n", "m"]));
///
/// let mut roller = dicevm::Roller::new();
/// assert!((5..=20).contains(&roller.roll_with(&damage, &[3, 2])?));
/// assert_eq!(damage.bind(&[3, 2])?.distribution()?.mean(), 12.5);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone)]
pub struct Template(Arc<TemplateData>);

struct TemplateData {
    compiler: Compiler,
    source: Box<str>,
    names: Vec<String>,
    shifts: Vec<Shift>,
    /// The places of the other parameters.
    keys: Vec<usize>,
    programs: Cache<Program>,
    /// Terms such as `(@n)d6`, whose count is a parameter, each with that parameter's index.
    counted: Vec<(Span, usize)>,
    /// The places of the keys that are not such counts.
    sum_keys: Vec<usize>,
    /// The one sum, where there are no such keys.
    only_sum: Option<Sum>,
    sums: Cache<Option<Sum>>,
}

/// A program whose counts are open, and one that it was made from, for its errors.
type Sum = (OpenCounts, Program);

#[derive(Clone, Copy)]
struct Shift {
    place: usize,
    scale: i64,
}

impl Compiler {
    /// Compiles one expression, and leaves open each parameter that has no value.
    ///
    /// A fault that may depend on the values is an error only when they are given.
    pub fn template(&self, text: &str) -> Result<Template, Error> {
        let open = self.open_parameters(text)?;
        let mut shifts = Vec::new();
        let mut keys = Vec::new();
        let mut counted = Vec::new();
        let mut sum_keys = Vec::new();
        for (place, parameter) in open.iter().enumerate() {
            match &parameter.role {
                &Role::Shift(scale) => shifts.push(Shift { place, scale }),
                Role::Count(spans) if self.settings().changes == Default::default() => {
                    counted.extend(spans.iter().map(|&span| (span, place)))
                }
                Role::Count(_) | Role::Other => sum_keys.push(place),
            }
            if !matches!(parameter.role, Role::Shift(_)) {
                keys.push(place);
            }
        }
        let mut shared = TemplateData {
            compiler: self.clone(),
            source: text.into(),
            names: open
                .iter()
                .map(|parameter| parameter.name.clone())
                .collect(),
            shifts,
            keys,
            programs: Cache::new(),
            counted,
            sum_keys,
            only_sum: None,
            sums: Cache::new(),
        };
        if shared.keys.is_empty() {
            // No value can cure a fault but an overflow.
            let bound = shared.bind(&vec![0; open.len()]);
            bound
                .err()
                .filter(|error| error.kind() != ErrorKind::Overflow || open.is_empty())
                .map_or(Ok(()), Err)?;
        }
        if shared.sum_keys.is_empty() {
            shared.only_sum = shared.sum(&vec![0; open.len()]);
        }
        Ok(Template(Arc::new(shared)))
    }
}

impl Template {
    /// The text, as it was given.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The lower-case names of the open parameters, in order of first appearance. Values are given in this order.
    pub fn params(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.names.iter().map(String::as_str)
    }

    /// The program that compiling with these `values` gives, or its error. It takes about as long as compiling.
    pub fn bind(&self, values: &[i64]) -> Result<Program, Error> {
        self.0.check_arity(values.len(), "values")?;
        self.0.bind(values)
    }

    /// About how many bytes this template can come to hold, with all the programs that it may keep for the values
    /// that it meets. See [`Program::weight`]. It takes about as long as compiling.
    pub fn weight(&self) -> usize {
        let template = &*self.0;
        // Values change the size of a program very little, so any that compile serve as a sample.
        let sample = template.bind(&vec![1; template.names.len()]);
        let (nodes, program_weight) = match sample {
            Ok(program) => (program.syntax().size(), program.unshared_weight()),
            Err(_) => {
                let most_nodes = template
                    .source
                    .len()
                    .saturating_add(template.compiler.limits.expansion);
                (
                    most_nodes,
                    most_nodes.saturating_mul(4 * weight::BYTES_PER_NODE),
                )
            }
        };
        let programs = if template.keys.is_empty() {
            1
        } else {
            cache::most_programs(nodes)
        };
        let sums = if template.counted.is_empty() || template.sum_keys.is_empty() {
            1
        } else {
            programs
        };
        let fixed = template.compiler.weight()
            + weight::of_text(&template.source)
            + 2 * cache::BYTES_OF_SLOTS;
        program_weight
            .saturating_mul(programs + sums)
            .saturating_add(fixed)
    }

    pub(crate) fn compiler(&self) -> &Compiler {
        &self.0.compiler
    }
}

impl TemplateData {
    fn bind(&self, values: &[i64]) -> Result<Program, Error> {
        let mut compiler = self.compiler.clone();
        compiler
            .parameters
            .extend(self.names.iter().cloned().zip(values.iter().copied()));
        compiler.compile(&self.source)
    }

    /// The sum for the `values` of its keys, with no shifts, if the program is such a sum.
    #[cold]
    fn sum(&self, values: &[i64]) -> Option<Sum> {
        let mut sample = values.to_vec();
        self.shifts.iter().for_each(|shift| sample[shift.place] = 0);
        self.counted
            .iter()
            .for_each(|&(_, place)| sample[place] = 1);
        let program = self
            .bind(&sample)
            .ok()
            .filter(|it| has_small_constants(it) && !it.may_end_on_fraction())?;
        Some((program.prepared().with_open_counts(&self.counted)?, program))
    }

    /// The same from the cache, unless that is full.
    #[inline(always)]
    fn cached_sum(&self, values: &[i64]) -> Option<&Sum> {
        let key = self.sum_keys.iter().map(|&place| values[place]);
        if let Some(known) = self.sums.get(key.clone()) {
            return known.as_ref();
        }
        if self.sums.has_room() {
            let sum = self.sum(values);
            let nodes = sum
                .as_ref()
                .map_or(0, |(_, program)| program.syntax().size());
            self.sums.offer(key.clone(), sum, nodes);
        }
        self.sums.get(key)?.as_ref()
    }

    /// What the shifts add, if each is small. As many of those as a text holds cannot overflow a total with headroom.
    #[inline(always)]
    fn shift(&self, values: &[i64]) -> Option<i64> {
        self.shifts
            .iter()
            .try_fold(0, |sum, &Shift { place, scale }| {
                are_small(&[values[place]]).then(|| sum + scale * values[place])
            })
    }

    /// Hands `take` the program for these `values` with no shifts, if it compiles and any may be added to its total.
    #[inline(always)]
    fn with_unshifted<T>(&self, values: &[i64], take: impl FnOnce(&Program) -> T) -> Option<T> {
        let key = self.keys.iter().map(|&place| values[place]);
        match self.programs.get(key.clone()) {
            Some(program) => Some(take(program)),
            None => {
                let program = self.unshifted(values)?;
                self.programs
                    .offer(key, program.clone(), program.syntax().size());
                Some(take(&program))
            }
        }
    }

    #[cold]
    fn unshifted(&self, values: &[i64]) -> Option<Program> {
        let mut values = values.to_vec();
        self.shifts.iter().for_each(|shift| values[shift.place] = 0);
        self.bind(&values).ok().filter(|program| {
            self.shifts.is_empty()
                || has_small_constants(program) && program.prepared().has_headroom()
        })
    }

    /// Refuses a list of `what` that does not have one for each parameter.
    #[inline(always)]
    fn check_arity(&self, given: usize, what: &str) -> Result<(), Error> {
        if given == self.names.len() {
            Ok(())
        } else {
            Err(self.wrong_arity(given, what))
        }
    }

    #[cold]
    fn wrong_arity(&self, given: usize, what: &str) -> Error {
        let names: Vec<_> = self.names.iter().map(|name| format!("`@{name}`")).collect();
        let wanted = if names.is_empty() {
            "no open parameters".to_owned()
        } else {
            names.join(", ")
        };
        misuse(format!(
            "the template has {wanted}, so the number of {what} must be {}, not {given}",
            names.len()
        ))
    }
}

/// Constants are folded, so the bytecode does not show that a shift would overflow between two of them.
fn has_small_constants(program: &Program) -> bool {
    (0..=program.syntax().root())
        .filter_map(|node| program.facts()[node].value)
        .all(|value| value.unsigned_abs() < 1 << 61)
}

fn misuse(message: String) -> Error {
    Error::placeless(Problem::new(ErrorKind::Invalid, message))
}

impl<G: Generator> Roller<G> {
    /// Rolls what [`Template::bind`] gives for these `values`: the same dice, and the same errors.
    ///
    /// A sum whose parameters are added to it or count its dice, such as `(@n)d6+@m`, never allocates. Any
    /// other template compiles a program when it first meets some values, and keeps up to 1,024 of those.
    #[inline(always)]
    pub fn roll_with(&mut self, template: &Template, values: &[i64]) -> Result<i64, Error> {
        let template = &*template.0;
        template.check_arity(values.len(), "values")?;
        let Some(shift) = template.shift(values) else {
            return self.bind_and_roll(template, values);
        };
        let total = template
            .only_sum
            .as_ref()
            .and_then(|sum| self.roll_sum(sum, values, shift));
        total.unwrap_or_else(|| self.roll_cached(template, values, shift))
    }

    #[inline(always)]
    fn roll_sum(
        &mut self,
        (open, sample): &Sum,
        values: &[i64],
        shift: i64,
    ) -> Option<Result<i64, Error>> {
        let total = match self.generator.as_pcg() {
            Some(pcg) => open.roll(values, &mut self.machine, pcg)?,
            None => open.roll(values, &mut self.machine, &mut self.generator)?,
        };
        Some(
            total
                .map(|total| total + shift)
                .map_err(|problem| sample.error(problem)),
        )
    }

    #[inline(never)]
    fn roll_cached(
        &mut self,
        template: &TemplateData,
        values: &[i64],
        shift: i64,
    ) -> Result<i64, Error> {
        if !template.counted.is_empty()
            && !template.sum_keys.is_empty()
            && let Some(total) = template
                .cached_sum(values)
                .and_then(|sum| self.roll_sum(sum, values, shift))
        {
            return total;
        }
        match template.with_unshifted(values, |program| self.roll(program)) {
            Some(total) => Ok(total? + shift),
            None => self.bind_and_roll(template, values),
        }
    }

    #[cold]
    fn bind_and_roll(&mut self, template: &TemplateData, values: &[i64]) -> Result<i64, Error> {
        self.roll(&template.bind(values)?)
    }
}

/// The source, safe to print.
impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(printable(self.source()).trim())
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Template").field(&self.source()).finish()
    }
}

impl std::str::FromStr for Template {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Compiler::new().template(text)
    }
}
