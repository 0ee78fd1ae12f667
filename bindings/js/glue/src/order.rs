//! Puts a module's functions in the order of their names, and drops the names with every other custom section.
//!
//! gzip finds a repeat only within 32 kB. The copies of one generic function are much alike, and so are their names,
//! so this order brings them that close. Nothing changes but the numbers of the functions.

use std::collections::HashMap;
use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader};
use wasmparser::{KnownCustom, Name, Parser, Payload, TypeRef};

type Fallible<T> = Result<T, Error>;

pub fn sort_functions(wasm: &[u8]) -> Fallible<Vec<u8>> {
    let mut sorted = Module::new();
    Order::by_name(wasm)?.parse_core_module(&mut sorted, Parser::new(0), wasm)?;
    Ok(sorted.finish())
}

/// Imported functions have the first numbers, and keep them.
struct Order {
    /// The module's own functions in their new order, each as its old place among those.
    old_places: Vec<usize>,
    new_numbers: HashMap<u32, u32>,
}

impl Order {
    fn by_name(wasm: &[u8]) -> Fallible<Self> {
        let mut imported = 0;
        let mut own = 0;
        let mut names = HashMap::new();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(section) => own = section.count(),
                Payload::CustomSection(section) => read_names(&section, &mut names)?,
                _ => {}
            }
        }
        let mut old_numbers: Vec<_> = (imported..imported + own).collect();
        old_numbers.sort_by_key(|number| names.get(number));
        Ok(Self {
            old_places: old_numbers
                .iter()
                .map(|number| (number - imported) as usize)
                .collect(),
            new_numbers: old_numbers.into_iter().zip(imported..).collect(),
        })
    }
}

fn read_names<'a>(
    section: &CustomSectionReader<'a>,
    names: &mut HashMap<u32, &'a str>,
) -> Fallible<()> {
    let KnownCustom::Name(lists) = section.as_known() else {
        return Ok(());
    };
    for list in lists {
        if let Name::Function(functions) = list? {
            for function in functions {
                let function = function?;
                names.insert(function.index, function.name);
            }
        }
    }
    Ok(())
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Fallible<u32> {
        Ok(self.new_numbers.get(&old).copied().unwrap_or(old))
    }

    fn parse_function_section(
        &mut self,
        out: &mut FunctionSection,
        section: FunctionSectionReader,
    ) -> Fallible<()> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for &place in &self.old_places {
            out.function(types[place]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        out: &mut CodeSection,
        section: CodeSectionReader,
    ) -> Fallible<()> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.old_places
            .clone()
            .into_iter()
            .try_for_each(|place| self.parse_function_body(out, bodies[place].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Fallible<()> {
        Ok(())
    }
}
