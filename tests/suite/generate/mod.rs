//! Random programs over the whole language, made from a list of choices. A fuzz target uses this too.
//!
//! `notation` writes dice and arithmetic as text. `rules` builds the forms of game rules as a `tree`,
//! which `meaning` can run without the compiler. In a mixed program, each calls the other.

mod kind;
pub mod meaning;
mod notation;
mod rules;
mod tabletops;
mod tree;

use std::fmt;
use std::rc::Rc;

use dicevm::{Compiler, Dialect};

use self::kind::{Kind, Scope};
use self::rules::Want;
use self::tree::{Definition, Expr};

/// The most dice in a term. The chance that so many are all alike is too small for a float.
pub const LARGEST_POOL: &str = "1100";

/// A compiler that knows the parameters of the programs.
pub fn compiler(dialect: Dialect) -> Compiler {
    let compiler = Compiler::new()
        .literal()
        .dialect(dialect)
        .param("one", 1)
        .param("two", 2)
        .param("minus", -2);
    tree::parameters()
        .into_iter()
        .fold(compiler, |compiler, (name, value)| match value {
            Expr::Number(number) => compiler.param(name, number),
            dice => compiler.param_text(name, dice.to_string()),
        })
}

/// The part of the language that a program is drawn from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Dice with every modifier, and arithmetic, in `standard`, `pydice` and `dicexp`.
    Notation,
    /// Game rules over plain dice. These have a `meaning`.
    Rules,
    /// Each nested in the other.
    Mixed,
    /// Formulas in the other dialects.
    Tabletop,
}

/// A random program.
pub struct Sample {
    dialect: Dialect,
    /// Its rules file.
    rules: String,
    pub text: String,
    /// The expression after the definitions.
    tree: Expr,
    /// The definitions that are in use, in the order of the text.
    definitions: Vec<Rc<Definition>>,
}

impl Sample {
    /// A compiler that has its dialect, parameters and rules file.
    pub fn compiler(&self) -> Compiler {
        let compiler = compiler(self.dialect);
        if self.rules.is_empty() {
            return compiler;
        }
        compiler
            .rules(&self.rules)
            .unwrap_or_else(|error| panic!("{self}: {error}"))
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.rules, self.text)
    }
}

/// Large numbers rule out brute force.
pub fn sample(choices: &[u8], family: Family, is_large: bool) -> Sample {
    let mut chooser = Chooser {
        choices: choices.iter(),
        family,
        is_large,
        scope: Vec::new(),
        named: Vec::new(),
        definitions: Vec::new(),
    };
    let (dialect, tree) = chooser.whole_program();
    let definitions: Vec<_> = chooser
        .definitions
        .iter()
        .map(|(definition, _)| definition.clone())
        .collect();
    let mut lines: Vec<_> = definitions.iter().map(ToString::to_string).collect();
    if !lines.is_empty() && chooser.below(3) == 2 {
        // A later definition hides this one, so its word has no place.
        lines.insert(0, r#"def rule0 = "hidden""#.to_owned());
    }
    let (in_file, in_text) = lines.split_at(chooser.below(lines.len() + 1));
    let rules = in_file.iter().map(|line| format!("{line}\n")).collect();
    let text = match &tree {
        Expr::Notation(text, _) => text.clone(),
        tree => tree.to_string(),
    };
    let text = in_text
        .iter()
        .map(|line| format!("{line};\n"))
        .chain([text])
        .collect();
    Sample {
        dialect,
        rules,
        text,
        tree,
        definitions,
    }
}

/// When the choices run out, every pick is the first and simplest.
struct Chooser<'a> {
    choices: std::slice::Iter<'a, u8>,
    family: Family,
    is_large: bool,
    scope: Scope,
    /// The places in the scope that have been named.
    named: Vec<usize>,
    /// Those made so far, each with what its body was to be.
    definitions: Vec<(Rc<Definition>, Want)>,
}

impl Chooser<'_> {
    fn whole_program(&mut self) -> (Dialect, Expr) {
        if self.family == Family::Tabletop {
            let (dialect, text) = self.tabletop();
            return (dialect, Expr::Notation(text, Kind::Number));
        }
        if self.family != Family::Notation {
            let want = self.want();
            let depth = self.one_of(&[2, 1, 2, 3]);
            return (Dialect::Standard, self.rule(&want, depth));
        }
        let (dialect, text) = match self.below(12) {
            10 => (Dialect::Pydice, self.pydice()),
            11 => (Dialect::Dicexp, self.dicexp(2)),
            9 => (Dialect::Standard, self.term_alone()),
            8 => (Dialect::Standard, self.steps_in_any_order()),
            _ => (Dialect::Standard, self.number(3)),
        };
        (dialect, Expr::Notation(text, Kind::Number))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.choices
            .next()
            .map_or(0, |&choice| usize::from(choice) % limit)
    }

    fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// One of some words, where `_` is the empty one.
    fn pick(&mut self, options: &str) -> String {
        self.one_of(&options.split(' ').collect::<Vec<_>>())
            .replace('_', "")
    }

    fn sized(&mut self, small: &str, large: &str) -> String {
        if self.is_large && self.below(3) == 2 {
            self.pick(large)
        } else {
            self.pick(small)
        }
    }

    /// Whether a mixed program goes over to its other half here, as it does once in so many `times`.
    fn crosses_over(&mut self, times: usize) -> bool {
        self.family == Family::Mixed && self.below(times) == times - 1
    }

    /// A name that is not hidden, or a field of one, whose kind `fits`.
    fn in_scope(&mut self, fits: impl Fn(&Kind) -> bool) -> Option<Expr> {
        let mut found = Vec::new();
        for (at, (name, kind)) in self.scope.iter().enumerate() {
            if self.scope[at + 1..].iter().any(|(later, _)| later == name) {
                continue;
            }
            let name = Expr::Name(name.clone());
            let fields = kind.fields().iter().filter(|(_, kind)| fits(kind));
            found.extend(fields.map(|&(field, _)| (at, Expr::Field(name.clone().into(), field))));
            if fits(kind) {
                found.push((at, name));
            }
        }
        let (at, name) = (!found.is_empty()).then(|| self.one_of(&found))?;
        self.named.push(at);
        Some(name)
    }
}
