//! A compiled expression.

use std::fmt::{self, Write};
use std::ops::Range;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use dicevm_compiler::syntax::Syntax;
use dicevm_compiler::{Changes, Compiled, Document, Rules, SourceMap, TypeTable};
use dicevm_vm::{Code, Prepared, Problem, Span};

use crate::roll::NodeLayout;
use crate::total::Scale;
use crate::{Advantage, Compiler, Dialect, Error, ErrorKind, Limits, Warning, printable};

/// A compiled expression. It never changes, and clones share it.
#[derive(Clone)]
pub struct Program(Arc<ProgramData>);

struct ProgramData {
    /// It gives the key of a total.
    prepared: Prepared,
    scale: Scale,
    /// Where totals may be fractions, a trace runs this code, which notes the fraction and gives it rounded down.
    traced: Option<Box<Code>>,
    syntax: Box<Syntax>,
    facts: Box<TypeTable>,
    source: Box<str>,
    map: SourceMap,
    dialect: Dialect,
    advantage: Option<Advantage>,
    is_critical: bool,
    parameters: Vec<(String, i64)>,
    /// Those in use.
    text_parameters: Vec<(String, Arc<Document>)>,
    /// `None` unless it uses them.
    rules: Option<Arc<Rules>>,
    warnings: Vec<Warning>,
    /// Found when a roll is first shown. Some programs have none.
    layout: OnceLock<Option<Box<NodeLayout>>>,
}

impl Program {
    #[inline]
    pub(crate) fn new(
        source: &str,
        map: SourceMap,
        compiler: &Compiler,
        changes: Changes,
        compiled: Compiled,
    ) -> Self {
        let Compiled {
            syntax,
            facts,
            code,
            scaled,
            warnings,
        } = compiled;
        let (code, scale, traced) = match scaled {
            Some((scaled, denominator)) => (scaled, denominator.into(), Some(code)),
            None => (code, Scale::WHOLE, None),
        };
        let warnings = warnings
            .into_iter()
            .map(|warning| Warning::new(warning, source, &map))
            .collect();
        Self(Arc::new(ProgramData {
            prepared: Prepared::new(code),
            scale,
            traced,
            text_parameters: syntax
                .text_parameters
                .iter()
                .map(|&index| compiler.text_parameters[index].clone())
                .collect(),
            rules: compiler
                .rules
                .as_ref()
                .filter(|_| syntax.uses_rules)
                .cloned(),
            map,
            syntax,
            facts,
            source: source.into(),
            dialect: compiler.dialect,
            advantage: changes.advantage.map(Advantage::of),
            is_critical: changes.is_critical,
            parameters: compiler.parameters.clone(),
            warnings,
            layout: OnceLock::new(),
        }))
    }

    /// The text, as it was given.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The dialect that it was read in.
    pub fn dialect(&self) -> Dialect {
        self.0.dialect
    }

    /// The advantage or disadvantage that it was compiled with.
    pub fn advantage(&self) -> Option<Advantage> {
        self.0.advantage
    }

    /// Whether it was compiled as a critical hit.
    pub fn is_critical(&self) -> bool {
        self.0.is_critical
    }

    /// The parameters that it was compiled with, by their lower-case names.
    pub fn params(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0
            .parameters
            .iter()
            .map(|(name, value)| (name.as_str(), *value))
    }

    /// Those of the parameters that its text uses, in order of first appearance.
    ///
    /// ```
    /// let compiler = dicevm::Compiler::new().param("a", 1).param("ab", 2).param("n", 3);
    /// let program = compiler.compile("(@n)d6 + @ab + @n")?;
    /// assert_eq!(program.params_used().collect::<Vec<_>>(), [("n", 3), ("ab", 2)]);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn params_used(&self) -> impl Iterator<Item = (&str, i64)> {
        self.syntax().parameters.iter().map(|&index| {
            let (name, value) = &self.0.parameters[index];
            (name.as_str(), *value)
        })
    }

    /// The name and text of each parameter that it uses and that was given as text, in order of first appearance.
    pub fn text_params(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .text_parameters
            .iter()
            .map(|(name, value)| (name.as_str(), value.text()))
    }

    /// The name and text of each set of rules that it was compiled with, in order. There are none
    /// if it names no definition of theirs.
    pub fn rules(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files_of_rules()
            .iter()
            .map(|file| (file.name(), file.text()))
    }

    pub(crate) fn files_of_rules(&self) -> &[Arc<Document>] {
        self.0.rules.as_ref().map_or(&[], |rules| rules.files())
    }

    /// Each word in its text and in the definitions that it uses, in the order in which they are written.
    ///
    /// ```
    /// let program = dicevm::compile(r#"if 1d20 >= 11 then "Hit" else "Miss""#)?;
    /// assert!(program.words().eq(["Hit", "Miss"]));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn words(&self) -> impl Iterator<Item = &str> {
        (0..).map_while(|place| self.syntax().vocabulary.word(place))
    }

    /// An upper bound on the dice and steps of one roll, by which a binding can tell that a `fill` may be slow.
    #[doc(hidden)]
    pub fn most_work(&self) -> u64 {
        dicevm_vm::most_work(self.code())
    }

    /// The limits that it runs under.
    pub fn limits(&self) -> Limits {
        *self.code().limits()
    }

    /// What is valid in it, but probably not what was meant. At most ten are kept.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// Whether a roll may end on a fraction, as `1d6/2` does in `roll20`, `foundry` and `rpg-dice-roller`.
    #[inline]
    pub fn may_end_on_fraction(&self) -> bool {
        !self.0.scale.is_whole()
    }

    /// Refuses a call that gives only an `i64`, if the total may not be one. The call `instead` would serve.
    #[inline(always)]
    pub(crate) fn check_is_whole(&self, instead: &'static str) -> Result<(), Error> {
        if self.may_end_on_fraction() {
            Err(self.fraction_error(instead))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn fraction_error(&self, instead: &str) -> Error {
        let message = format!(
            "this may end on a fraction, which an integer cannot hold; write `floor(…)` around it, or use `{instead}`"
        );
        self.error(
            Problem::new(ErrorKind::Fraction, message).at(self.syntax()[self.syntax().root()].span),
        )
    }

    /// The text after `#` or `//`, or after the expression in the dialects that need no mark. The comments of several lines are joined by line breaks.
    pub fn comment(&self) -> Option<String> {
        let comments: Vec<_> = self
            .syntax()
            .comments
            .iter()
            .map(|&span| self.text(span).trim())
            .collect();
        (!comments.is_empty()).then(|| comments.join("\n"))
    }

    /// The bytecode beside its source, and how `fill` runs it. This is for people to read, and
    /// may change in any release.
    pub fn disassemble(&self) -> String {
        const LONGEST_SOURCE: usize = 60;
        let mut listing = String::new();
        for (at, (instruction, span)) in self.code().disassemble().enumerate() {
            let source = self.text(span);
            let (shown, more) = source.split_at(source.floor_char_boundary(LONGEST_SOURCE));
            let _ = writeln!(
                listing,
                "{at:>4}  {instruction:<32}  ; {}{}",
                printable(shown),
                if more.is_empty() { "" } else { "…" }
            );
        }
        for (span, method) in dicevm_vm::odds_methods(self.code()) {
            let part = dicevm_compiler::shortened(self.text(span));
            let _ = writeln!(listing, "dist works out `{}` {method}", printable(&part));
        }
        listing + "fill runs " + &self.prepared().fill_strategy()
    }

    #[inline]
    pub(crate) fn code(&self) -> &Code {
        self.0.prepared.code()
    }

    #[inline]
    pub(crate) fn traced_code(&self) -> &Code {
        self.0.traced.as_deref().unwrap_or(self.code())
    }

    #[inline]
    pub(crate) fn scale(&self) -> Scale {
        self.0.scale
    }

    #[inline]
    pub(crate) fn prepared(&self) -> &Prepared {
        &self.0.prepared
    }

    pub(crate) fn syntax(&self) -> &Syntax {
        &self.0.syntax
    }

    pub(crate) fn facts(&self) -> &TypeTable {
        &self.0.facts
    }

    pub(crate) fn layout(&self) -> &OnceLock<Option<Box<NodeLayout>>> {
        &self.0.layout
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        self.0.map.text(&self.0.source, span)
    }

    /// The expression with its parameters pasted in, in the dialects that do that.
    pub(crate) fn pasted_text(&self) -> Option<&str> {
        self.0.map.pasted_text()
    }

    /// The bytes of the expression that are a span, or else the call that led to it.
    pub(crate) fn public_span(&self, span: Span) -> Range<usize> {
        self.0.map.in_expression(span).range()
    }

    /// Some bytes of the expression, counted in characters.
    pub(crate) fn in_characters(&self, bytes: Range<usize>) -> Range<usize> {
        let characters = |byte: usize| self.source()[..byte].chars().count();
        characters(bytes.start)..characters(bytes.end)
    }

    #[cold]
    pub(crate) fn error(&self, mut problem: Problem) -> Error {
        if self.code().has_condition()
            && problem.kind() == ErrorKind::Limit
            && !problem.message().contains("odds")
        {
            problem = problem.reworded(|limit| format!("{limit}; if the test of `given` is too rare to roll, `dist` can still work out its odds"));
        }
        Error::new(problem, self.source(), &self.0.map)
    }
}

impl FromStr for Program {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        crate::compile(text)
    }
}

/// The source, safe to print.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(printable(self.source()).trim())
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.source()).finish()
    }
}
