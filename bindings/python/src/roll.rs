//! `dicevm.Roll`: one roll, with every die.

use dicevm::report::RollReport;
use dicevm::{Critical, Die, Part};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::convert::{Number, Reduced, helper, outcome, text_of};
use crate::program::Program;

/// One roll, with every die. `str()` gives it as a line of text, `int()` gives its total, and it is true unless that is 0.
#[pyclass(module = "dicevm", frozen)]
pub struct Roll {
    pub roll: dicevm::Roll,
    /// What was rolled, with the values of its parameters.
    #[pyo3(get)]
    pub program: Program,
}

impl Roll {
    fn dice<'py>(&self, py: Python<'py>, dice: &[Die]) -> PyResult<Bound<'py, PyTuple>> {
        let class = helper(py, "_records", "Die")?;
        let convert = |die: &Die| {
            let flags = PyTuple::new(py, die.flags().map(|flag| flag.name()).collect::<Vec<_>>())?;
            let replaced = PyTuple::new(py, self.roll.replaced(die))?;
            class.call1((die.value(), die.is_kept(), flags, die.natural(), replaced))
        };
        PyTuple::new(py, dice.iter().map(convert).collect::<PyResult<Vec<_>>>()?)
    }
}

#[pymethods]
impl Roll {
    /// The result: an `int`, or a `float` if it is a fraction. For a word it is only a place, so see `outcome`.
    #[getter]
    fn total(&self) -> Number {
        Number(self.roll.true_total())
    }

    /// The total as a `float`.
    #[getter]
    fn value(&self) -> f64 {
        self.roll.value()
    }

    /// The whole result: an `int`, a word, a `tuple` of dice, or a `dict` of those.
    #[getter]
    fn outcome<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        outcome(py, &self.roll.outcome())
    }

    /// The expression with its dice in place, such as `[12, 10d]+5`.
    #[getter]
    fn text(&self) -> String {
        self.roll.text()
    }

    /// The roll as Markdown for a chat, in at most 2,000 characters. Labels and comments in it stay text.
    #[getter]
    fn markdown(&self) -> String {
        self.roll.markdown()
    }

    /// The same, shortened to at most `limit` characters.
    fn markdown_within(&self, limit: usize) -> String {
        self.roll.markdown_within(limit)
    }

    /// The tree of the expression, with the result of each part.
    #[getter]
    fn breakdown(&self) -> PyResult<String> {
        Ok(text_of(|out| RollReport::new(&self.roll).write_tree(out))?
            .trim_end()
            .to_owned())
    }

    /// The kept values, if the result is a pool or a list.
    #[getter]
    fn values(&self) -> Option<Vec<i64>> {
        self.roll.values()
    }

    /// Each dice term, with its dice.
    #[getter]
    fn terms<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let term_class = helper(py, "_records", "Term")?;
        let term = |term: &dicevm::Term| {
            let dice = self.dice(py, term.dice())?;
            let span = term.char_span();
            term_class.call1((
                dice,
                term.sides(),
                term.total(),
                term.label(),
                (span.start, span.end),
            ))
        };
        self.roll.terms().iter().map(term).collect()
    }

    /// All that a player needs to check the roll, for showing the dice your own way. `markdown` is made of these parts.
    #[getter]
    fn explanation<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let class = helper(py, "_records", "Part")?;
        let mut parts = Vec::new();
        for part in self.roll.explanation() {
            let (flags, rank) = if let Part::MemberStart { flags, rank } = &part {
                (flags.iter().map(|flag| flag.name()).collect(), *rank)
            } else {
                (Vec::new(), 0)
            };
            let (kind, text, dice) = match part {
                Part::Text(text) => ("text", text, Vec::new()),
                Part::Operator(symbol) => ("operator", symbol, Vec::new()),
                Part::Label(label) => ("label", label, Vec::new()),
                Part::Word(word) => ("word", word, Vec::new()),
                Part::Modifiers(text) => ("modifiers", text, Vec::new()),
                Part::Dice { notation, dice, .. } => ("term", notation, dice),
                Part::MemberStart { .. } => ("member_start", String::new(), Vec::new()),
                Part::MemberEnd(result) => (
                    "member_end",
                    result.map(|it| it.to_string()).unwrap_or_default(),
                    Vec::new(),
                ),
                _ => continue,
            };
            let flags = PyTuple::new(py, flags)?;
            parts.push(class.call1((kind, text, self.dice(py, &dice)?, flags, rank))?);
        }
        Ok(parts)
    }

    /// What the dice showed, in the order in which `Program.replay` takes them.
    #[getter]
    fn faces(&self) -> Vec<i64> {
        self.roll.faces()
    }

    /// How many tries it took for the tests of `given` to hold. It is 1 if there are none.
    #[getter]
    fn tries(&self) -> u64 {
        self.roll.tries()
    }

    /// `"success"` for a natural 20, `"failure"` for a natural 1, or `None`.
    #[getter]
    fn critical(&self) -> Option<&str> {
        self.roll.critical().map(|critical| {
            if critical == Critical::Success {
                "success"
            } else {
                "failure"
            }
        })
    }

    /// The part of the total that has each label. What has none is under `None`.
    #[getter]
    fn totals_by_label<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        pyo3::types::IntoPyDict::into_py_dict(self.roll.totals_by_label(), py)
    }

    /// The comment after the expression.
    #[getter]
    fn comment(&self) -> Option<String> {
        self.roll.program().comment()
    }

    /// What is valid in the text but probably not meant.
    #[getter]
    fn warnings(&self) -> Vec<&str> {
        self.program.warnings()
    }

    /// The roll with the fields of the command's JSON.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1(
            "loads",
            (text_of(|out| RollReport::new(&self.roll).write_json(out))?,),
        )
    }

    /// The kinds of node from the result down through each first operand, and the text of the last.
    #[getter]
    fn _spine(&self) -> (Vec<&'static str>, String) {
        let mut kinds = Vec::new();
        let mut node = self.roll.tree();
        loop {
            kinds.push(node.kind().name());
            match node.children().into_iter().next() {
                Some(first) => node = first,
                None => return (kinds, node.text().to_owned()),
            }
        }
    }

    fn __int__(&self) -> i64 {
        self.roll.total()
    }

    /// So `if roll("1d20 >= 11"):` asks what it seems to.
    fn __bool__(&self) -> PyResult<bool> {
        if !self.roll.program().has_plain_total() {
            return Err(PyTypeError::new_err(
                "a roll of a word, a list or a record is neither true nor false; test its `outcome`",
            ));
        }
        Ok(self.roll.value() != 0.0)
    }

    fn __str__(&self) -> String {
        self.roll.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Roll {}>", self.roll)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Program, Vec<i64>)> {
        Ok((
            py.get_type::<Program>().getattr("replay")?,
            (self.program.clone(), self.roll.faces()),
        ))
    }
}
