//! What single lines of a source declare, and where flags say that its headers are.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The flags that name a folder to search for headers.
pub const SEARCH: [&str; 4] = ["-I", "-isystem", "-iquote", "-idirafter"];

/// A source in a language like C, with a space for each comment. Every line keeps its number.
pub fn without_comments(text: &str) -> String {
    // A comment that never ends takes the rest, so that no text is searched twice.
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)/\*.*?(\*/|$)|//[^\n]*").expect("it is valid"));
    COMMENT.replace_all(text, |found: &Captures| format!(" {}", "\n".repeat(found[0].matches('\n').count()))).into()
}

/// What follows a directive of the preprocessor, if `line` is that directive.
pub fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start().strip_prefix(name)?.trim())
}

/// The file that a line includes, and whether it is in quotes.
pub fn included(line: &str) -> Option<(&str, bool)> {
    let rest = directive(line, "include")?;
    let between = |open, close| Some(rest.strip_prefix(open)?.split_once(close)?.0);
    between('"', '"').map(|name| (name, true)).or_else(|| Some((between('<', '>')?, false)))
}

/// The folders in which `flags` have a compiler search for headers, and the other flags.
pub fn include_folders(flags: &[String]) -> (Vec<PathBuf>, Vec<String>) {
    let (mut folders, mut others, mut flags) = (Vec::new(), Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        match SEARCH.iter().find_map(|search| flag.strip_prefix(search)) {
            Some("") => folders.extend(flags.next().map(PathBuf::from)),
            Some(folder) => folders.push(folder.into()),
            None => others.push(flag.clone()),
        }
    }
    (folders, others)
}

/// The triple that a line of LLVM IR declares.
pub fn target_triple(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix("target")?.trim_start().strip_prefix("triple")?;
    rest.split('"').nth(1).filter(|triple| !triple.is_empty())
}
