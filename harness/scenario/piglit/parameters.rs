//! Finds the parameters that a kernel may only read. piglit's header does not say: an `arg_in` may be scratch memory.

use std::sync::LazyLock;

use regex::Regex;

/// A kernel's name and its parameters, where no macro call, comment or directive is among them.
static KERNEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"kernel\s+void\s+(\w+)\s*\(([^()/#]*)\)\s*\{").expect("a valid pattern"));

/// For each parameter of `kernel`, whether it points to `const` or `constant` data. Empty if the source is not plain
/// enough to tell.
pub fn read_only(source: &str, kernel: &str) -> Vec<bool> {
    // Any other mention of the name may be another definition, which the preprocessor picks instead.
    let mentions = source.match_indices(kernel).filter(|&(at, _)| {
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        !source[..at].ends_with(is_word) && source[at + kernel.len()..].trim_start().starts_with('(')
    });
    let found = KERNEL.captures_iter(source).find(|found| &found[1] == kernel).filter(|_| mentions.count() == 1);
    let is_read_only = |parameter: &str| {
        let pointee = parameter.split_once('*').filter(|(_, rest)| !rest.contains('*'));
        pointee.is_some_and(|(words, _)| {
            words.split_whitespace().any(|word| matches!(word, "const" | "constant" | "__constant"))
        })
    };
    found.map(|found| found[2].split(',').map(is_read_only).collect()).unwrap_or_default()
}
