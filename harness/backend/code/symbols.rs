//! Whose fault it is that code refers to a symbol which it does not define.

use crate::job::{Language, Program, Source, Stop};

/// How the names in AMD's and NVIDIA's device libraries start.
const VENDORS: &[&str] = &["__ocml_", "__ockl_", "__oclc_", "__nv_"];
/// How the names start that clang calls for OpenCL's built-in functions. Most are overloaded, and so mangled.
const OPENCL: &[&str] = &[
    "_Z",
    "__printf_",
    "__to_global",
    "__to_local",
    "__to_private",
    "__translate_sampler_initializer",
    "__enqueue_kernel",
    "__read_pipe",
    "__write_pipe",
];

/// Whether it is a device library's job to define `symbol`.
pub fn is_from_library(symbol: &str, program: &Program) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| symbol.starts_with(prefix));
    starts(VENDORS)
        || program.language == Language::OpenclC
            && (symbol == "printf" || starts(OPENCL) && !is_own_overload(symbol, program))
}

/// The name of a mangled function, and its parameters as they are mangled.
pub fn demangled(symbol: &str) -> Option<(&str, &str)> {
    let rest = symbol.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

/// Whether a mangled name is of a function that the program itself declares `overloadable`.
fn is_own_overload(symbol: &str, program: &Program) -> bool {
    let declarations = program.text().split([';', '{']).filter(|part| part.contains("overloadable"));
    let mut words = declarations.flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    demangled(symbol).is_some_and(|(name, _)| words.any(|word| word == name))
}

/// Fails on an undefined symbol that no one could supply. Otherwise says why the code cannot be linked, if it cannot:
/// a device library is missing, or the IR has no kernel and declares what another module of its program would define.
pub(super) fn check(undefined: &[String], has_kernel: bool, program: &Program) -> Result<Option<String>, Stop> {
    let is_declared = |symbol: &str| {
        let mut named = program.text().split('@').skip(1).filter_map(|rest| rest.strip_prefix(symbol));
        let goes_on = |next: char| next.is_ascii_alphanumeric() || "_.$-".contains(next);
        match &program.source {
            Source::Bitcode(module) => module.windows(symbol.len().max(1)).any(|name| name == symbol.as_bytes()),
            _ => program.language == Language::LlvmIr && named.any(|rest| !rest.starts_with(goes_on)),
        }
    };
    // Such a source is one translation unit of a program that the harness does not have.
    if let (Some(symbol), Language::C | Language::Mir) = (undefined.first(), program.language) {
        return Ok(Some(format!("the source only declares {symbol}")));
    }
    let (from_library, others): (Vec<_>, Vec<_>) = undefined.iter().partition(|name| is_from_library(name, program));
    let missing = others.iter().filter(|symbol| has_kernel || !is_declared(symbol));
    let errors: String = missing.map(|symbol| format!("error: undefined symbol: {symbol}\n")).collect();
    if !errors.is_empty() {
        return Err(Stop::Invalid(errors));
    }
    let lacking = from_library.first().map(|symbol| format!("no device library for this compiler defines {symbol}"));
    Ok(lacking.or_else(|| others.first().map(|symbol| format!("the module has no kernel, and only declares {symbol}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_may_stay_undefined_only_for_a_library_or_another_module() {
        let checked = |language, symbol: &str, has_kernel| {
            let program =
                Program { language, source: Source::Text("declare void @fill()".into()), ..Program::default() };
            check(&[symbol.into()], has_kernel, &program)
        };
        assert!(checked(Language::LlvmIr, "fill", false).unwrap().unwrap().contains("only declares fill"));
        assert!(checked(Language::OpenclC, "_Z3sinf", true).unwrap().unwrap().contains("no device library"));
        for (language, symbol, has_kernel) in [
            (Language::LlvmIr, "fill", true),
            (Language::LlvmIr, "fil", false),
            (Language::LlvmIr, "__multi3", false),
            (Language::Hip, "_Z3sinf", true),
        ] {
            assert!(matches!(checked(language, symbol, has_kernel), Err(Stop::Invalid(_))), "{symbol}");
        }
    }
}
