//! Parses TOML, with errors that say what was meant.

use std::path::Path;

use super::{Problem, nearest};

/// Parses a TOML file into `T`. An unknown key is reported with the nearest known one.
pub fn parse_toml<T: serde::de::DeserializeOwned>(file: &Path, text: &str) -> Result<T, Problem> {
    toml::from_str(text).map_err(|error| toml_problem(file, text, &error))
}

/// Turns a TOML error into a [`Problem`].
pub fn toml_problem(file: &Path, text: &str, error: &toml::de::Error) -> Problem {
    let mut message = error.message().trim().replace('\n', ": ").replace("unknown field", "unknown key");
    if matches!(&*message, "recursion limit" | "cannot recurse further; max recursion depth met") {
        message = "this is nested deeper than the limit of 80".into();
    } else if message.starts_with("unknown ") {
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        if let Some(known) = quoted.next().and_then(|word| nearest(word, quoted)) {
            let (unknown, _) = message.split_once(", expected").unwrap_or((&message, ""));
            message = format!("{unknown}; did you mean `{known}`?");
        }
    }
    // Text that is pasted from a page or a word processor brings these.
    let at = error.span().and_then(|span| text.get(span.start..)).unwrap_or_default();
    let before = text[..text.len() - at.len()].chars().next_back();
    if let Some(odd) =
        at.chars().take(1).chain(before).find(|odd| matches!(odd, '\u{a0}' | '\u{2000}'..='\u{202f}' | '\u{3000}'))
    {
        message += &format!("; the character here is U+{:04X}, not a plain space, dash or quote", u32::from(odd));
    }
    match error.span() {
        Some(span) => Problem::at_offset(file, text, span.start, message),
        None => Problem::in_file(file, message),
    }
}
