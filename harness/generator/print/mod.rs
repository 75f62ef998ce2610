//! A program as a scenario: its sources, its buffers and their expected values.

mod c;
mod ir;
mod spelling;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::model::{Action, Program, Type};
use crate::job::{CodeKind, Language};

/// The languages that a program is printed in, and their extensions.
pub const LANGUAGES: [(Language, &str); 4] =
    [(Language::OpenclC, "cl"), (Language::Hip, "hip"), (Language::Glsl, "comp"), (Language::LlvmIr, "ll")];

/// How a program is printed and compiled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub language: Language,
    /// LLVM IR needs one, for its intrinsics and address spaces.
    pub processor: Option<String>,
    pub opt: Option<u8>,
    pub flags: Vec<String>,
}

impl Variant {
    pub fn extension(&self) -> &'static str {
        LANGUAGES.iter().find(|(language, _)| *language == self.language).map_or("cl", |(_, extension)| extension)
    }

    pub fn code(&self) -> Option<CodeKind> {
        CodeKind::of_processor(self.processor.as_deref()?)
    }
}

/// The columns of one type that are read only, or that are written, lie one after another in one buffer.
struct Layout {
    buffers: BTreeMap<Buffer, Vec<usize>>,
    /// The buffer of each column, and its first element there.
    places: Vec<(Buffer, usize)>,
    /// The types of the program's values, and of its shared memory.
    types: BTreeSet<Type>,
    shared: BTreeSet<Type>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Buffer {
    is_written: bool,
    ty: Type,
}

impl std::fmt::Display for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.is_written { "out" } else { "in" }, self.ty.bits())
    }
}

impl Layout {
    fn of(program: &Program) -> Self {
        let (mut visited, mut written, mut types, mut shared) =
            (program.clone(), BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        visited.visit_expressions(&mut |expression| _ = types.insert(expression.ty));
        visited.visit_blocks(&mut |block| {
            for statement in block {
                written.extend(statement.action.column().map(|column| *column));
                let uses_shared = matches!(statement.action, Action::Exchange(_) | Action::Combine(..));
                shared.extend(statement.operands.first().filter(|_| uses_shared).map(|value| value.ty));
            }
        });
        let (mut buffers, mut places) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (place, column) in program.columns.iter().enumerate() {
            let buffer = Buffer { is_written: written.contains(&place), ty: column.ty };
            let columns = buffers.entry(buffer).or_default();
            places.push((buffer, columns.len() * column.values.len()));
            columns.push(place);
        }
        Self { buffers, places, types, shared }
    }
}

/// The files of a scenario with one case for each variant, as names and texts. `scenario.toml` comes first. There are
/// none if the program is not defined.
pub fn scenario(program: &Program, title: &str, variants: &[Variant]) -> Option<Vec<(String, String)>> {
    let (results, layout) = (program.results().ok()?, Layout::of(program));
    let (mut text, mut sources) = (format!("title = {}\n", toml::Value::from(title)), Vec::new());
    for variant in variants {
        let (extension, is_glsl) = (variant.extension(), variant.language == Language::Glsl);
        let (name, source) = match (variant.language, variant.code()) {
            (Language::LlvmIr, Some(CodeKind::Ptx)) => ("nvptx", ir::module(program, &layout, false)),
            (Language::LlvmIr, _) => ("amdgpu", ir::module(program, &layout, true)),
            (language, _) => ("kernel", c::source(program, &layout, language)),
        };
        let _ = write!(text, "\n[[case]]\nname = \"{name}\"\nsource = \"{name}.{extension}\"\n");
        let _ = variant.processor.iter().try_for_each(|processor| writeln!(text, "arch = \"{processor}\""));
        let _ = variant.opt.iter().try_for_each(|level| writeln!(text, "opt = {level}"));
        if !variant.flags.is_empty() {
            let _ = writeln!(text, "flags = {:?}", variant.flags);
        }
        if !is_glsl {
            let _ = writeln!(text, "threads = [{}]", program.threads);
        }
        // An operation that GLSL lacks may be written with a wider type.
        let needed = [(Type::I8, "i8"), (Type::I16, "i16"), (Type::I64, "i64"), (Type::F64, "f64")];
        let is_used = |(ty, _): &&(Type, _)| {
            layout.types.contains(ty) || is_glsl && source.contains(&format!("int{}_t", ty.bits())) && !ty.is_float()
        };
        let needed: Vec<_> = needed.iter().filter(is_used).map(|(_, feature)| feature).collect();
        if !needed.is_empty() {
            let _ = writeln!(text, "requires = {needed:?}");
        }
        sources.push((format!("{name}.{extension}"), source));
    }
    let _ = write!(text, "\n[defaults]\ngroups = [{}]\n", program.groups);
    for (buffer, columns) in &layout.buffers {
        let before: Vec<_> = columns.iter().flat_map(|&column| &program.columns[column].values).collect();
        let (ty, count) = (format!("u{}", buffer.ty.bits()), before.len());
        let _ = write!(
            text,
            "\n[[defaults.arg]]\nname = \"{buffer}\"\ntype = \"{ty}\"\ncount = {count}\ninput = {}\n",
            list(&before)
        );
        if buffer.is_written {
            let after: Vec<_> = columns.iter().flat_map(|&column| &results.columns[column]).collect();
            let _ = writeln!(text, "expect = {}", list(&after));
        }
    }
    Some([("scenario.toml".to_owned(), text)].into_iter().chain(sources).collect())
}

fn list(values: &[&u64]) -> String {
    if values.iter().all(|value| *value == values[0]) {
        return format!("{:#x}", values[0]);
    }
    let row = |values: &[&u64]| values.iter().map(|value| format!("{value:#x}")).collect::<Vec<_>>().join(", ");
    let rows: Vec<_> = values.chunks(8).map(row).collect();
    if rows.len() == 1 { format!("[{}]", rows[0]) } else { format!("[\n  {},\n]", rows.join(",\n  ")) }
}
