//! Names: what may be part of a test's, and which one a misspelling means.

use std::fmt::Write;

use crate::input::nearest;

fn is_allowed(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._+-".contains(letter)
}

/// Whether `text` is made of the characters that a name may hold between its separators.
pub fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_allowed)
}

/// Any text as one part of a name. It never looks like a flag, a hidden file or a step out of a folder.
pub fn name_from(text: &str) -> String {
    let mut name = String::new();
    for letter in text.chars() {
        match letter {
            '-' | '.' if name.is_empty() => name.push('_'),
            _ if is_allowed(letter) => name.push(letter),
            _ if letter.is_ascii() => name.push('_'),
            // The code point keeps names in other scripts apart.
            _ => _ = write!(name, "u{:04x}", u32::from(letter)),
        }
    }
    if name.is_empty() { "_".into() } else { name }
}

/// A processor's name as compilers spell it.
pub fn processor(text: &str) -> Result<String, String> {
    if is_plain(text) && text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        Ok(text.to_ascii_lowercase())
    } else {
        Err(format!("{text:?} is not the name of a processor, such as gfx942, cayman or sm_70"))
    }
}

/// Says that `word` is none of `known`, and which it may be.
pub fn unknown<'a>(what: &str, word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let (near, word) = (nearest(word, known.clone()), word.escape_debug());
    match near {
        Some(near) => format!("unknown {what} `{word}`; did you mean `{near}`?"),
        None => format!("unknown {what} `{word}`; the choices are {}", known.collect::<Vec<_>>().join(", ")),
    }
}
