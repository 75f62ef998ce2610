//! The headers of a test: those that must go with a report, and those that would only clutter it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::input::{Files, MAX_FILE_BYTES, directive, include_folders, without_dots};
use crate::job::Job;
use crate::scenario::TestFiles;

/// Where the headers lie in a report's folder.
pub const FOLDER: &str = "include";
/// A header with more lines is not quoted in a report.
const QUOTED_LINES: usize = 20;

/// The headers that the compiler finds through the flags of `job`, which are changed to find the copies.
///
/// A macro may choose a header, and a driver does not tell which files it read. So a file counts if a directive or a
/// flag has its name.
pub fn take_along(job: &mut Job) -> TestFiles {
    let (mut copies, mut room) = (BTreeMap::<PathBuf, Vec<u8>>::new(), MAX_FILE_BYTES as usize);
    for program in &mut job.work.programs {
        let (mut folders, mut flags) = include_folders(&program.flags);
        for at in 1..flags.len() {
            let file = PathBuf::from(&flags[at]);
            if flags[at - 1] == "-include" && file.is_file() {
                folders.push(file.with_file_name("."));
                flags[at] = file.file_name().unwrap_or_default().display().to_string();
            }
        }
        let mut wanted = names(program.text());
        wanted.extend(flags.iter().flat_map(|flag| words(flag)));
        let mut is_used = false;
        while let Some(name) = wanted.pop().map(|name| without_dots(&name)) {
            let is_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
            let path = folders.iter().map(|folder| folder.join(&name)).find(|path| is_inside && path.is_file());
            is_used |= path.is_some();
            let bytes = path.filter(|_| !copies.contains_key(&name)).and_then(|path| Files::Disk.bytes(&path).ok());
            if let Some(bytes) = bytes.filter(|bytes| bytes.len() <= room) {
                let nested = names(&String::from_utf8_lossy(&bytes));
                wanted.extend(nested.into_iter().flat_map(|nested| [name.with_file_name(&nested), nested]));
                room -= bytes.len();
                copies.insert(name, bytes);
            }
        }
        if is_used {
            program.flags = [flags, vec![format!("-I{FOLDER}")]].concat();
        }
    }
    copies.into_iter().map(|(name, bytes)| (format!("{FOLDER}/{}", name.display()), bytes)).collect()
}

/// What may be the name of a file in the `#include` and `#define` lines of a source.
fn names(source: &str) -> Vec<PathBuf> {
    source.lines().filter_map(|line| directive(line, "include").or(directive(line, "define"))).flat_map(words).collect()
}

fn words(text: &str) -> impl Iterator<Item = PathBuf> {
    text.split(|letter: char| letter.is_whitespace() || "\"'<>=(),\\".contains(letter)).map(PathBuf::from)
}

/// A program's `text` with an `#include` line in place of each long header among `files`, and the names of those.
pub fn folded(text: &str, files: &TestFiles) -> (String, Vec<String>) {
    let texts: Vec<_> = files.iter().map(|(name, bytes)| (Path::new(name), String::from_utf8_lossy(bytes))).collect();
    let included: Vec<_> = texts.iter().flat_map(|(_, text)| names(text)).collect();
    let (mut lines, mut left_out): (Vec<_>, _) = (text.lines().map(str::to_owned).collect(), Vec::new());
    for (path, header) in texts.iter().filter(|(_, header)| header.lines().count() > QUOTED_LINES) {
        let Some(name) = included.iter().find(|name| name.file_name() == path.file_name()) else { continue };
        // The loader has replaced its formulas and its own includes.
        let literal =
            header.lines().filter(|line| !line.is_empty() && !line.contains("${") && !line.contains("#include"));
        let mut rest = lines.iter().enumerate();
        let places = literal.map(|wanted| Some(rest.find(|(_, line)| *line == wanted)?.0)).collect::<Option<Vec<_>>>();
        if let Some(&[first, .., last]) = places.as_deref() {
            lines.splice(first..=last, [format!("#include \"{}\"", name.display())]);
            left_out.push(name.display().to_string());
        }
    }
    (if left_out.is_empty() { text.to_owned() } else { lines.join("\n") }, left_out)
}
