//! The script and the preprocessed source that clang leaves when it crashes.

use std::path::{Path, PathBuf};

use super::command::{Compile, words};
use crate::input::{Files, Problem};
use crate::job::Language;

const FIRST_WORDS: &str = "# Crash reproducer for";

/// A tracker may have made the reporter add `.txt` to either file.
fn without_txt(file: &Path) -> PathBuf {
    if file.extension().is_some_and(|ending| ending == "txt") { file.with_extension("") } else { file.into() }
}

fn with_and_without_txt(file: PathBuf) -> impl Iterator<Item = PathBuf> {
    let longer = file.with_added_extension("txt");
    [file, longer].into_iter()
}

pub fn is_script(file: &Path, text: &str) -> bool {
    text.starts_with(FIRST_WORDS) || without_txt(file).extension().is_some_and(|ending| ending == "sh")
}

/// The script that clang wrote beside a source, and its text.
pub fn script_beside(files: Files, source: &Path) -> Option<(PathBuf, String)> {
    with_and_without_txt(without_txt(source).with_extension("sh")).find_map(|script| {
        files.source(&script).ok().filter(|text| text.starts_with(FIRST_WORDS)).map(|text| (script, text))
    })
}

/// The line of the command, its source, and how it compiles that.
pub fn read(files: Files, script: &Path, text: &str) -> Result<(usize, PathBuf, Compile), Problem> {
    let found = text.lines().zip(1..).find(|(line, _)| !line.starts_with('#') && line.contains("-cc1"));
    let (command, line) = found.ok_or_else(|| {
        Problem::in_file(script, "has no `clang -cc1` command; only the script that clang writes on a crash is read")
    })?;
    let here = |message: &str| Problem::at_line(script, line, message);
    let words = words(command).map_err(|why| here(&why))?;
    // The source has the script's own stem, unless someone renamed the script.
    let has_stem = |word: &String| Path::new(word).file_stem() == without_txt(script).file_stem();
    let input = words.iter().rposition(has_stem).unwrap_or(words.len().saturating_sub(1));
    let name = words.get(input).filter(|word| input > 0 && !word.starts_with('-'));
    let name = name.and_then(|word| Path::new(word).file_name()).ok_or_else(|| here("the command names no source"))?;
    let source = with_and_without_txt(script.with_file_name(name)).find(|path| files.bytes(path).is_ok());
    let source = source.ok_or_else(|| here(&format!("its source {} cannot be read beside it", name.display())))?;
    let arguments = [&words[1..input], &words[input + 1..]].concat();
    let compile = Compile::of(&words[0], &arguments, Language::C, "").map_err(|why| here(&why))?;
    Ok((line, source, compile))
}
