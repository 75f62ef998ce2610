//! Source files, with what they include.

use std::path::{Path, PathBuf};

pub use super::kind::Kind;
use super::{declared, name_from};
use crate::input::{Files, MAX_FILE_BYTES, Problem, digest, directive, included, line_of, source_text};
use crate::job::{self, Language, Program};

const MAX_INCLUDE_DEPTH: usize = 16;
const MAX_INCLUDES: usize = 1000;
/// How the macros start that stand for `#pragma once`.
const GUARD: &str = "PRAGMA_ONCE_";

/// What becomes of an `#include "file"` when there is no such file.
#[derive(Clone, Copy, PartialEq)]
pub enum Missing {
    Refuse,
    /// The compiler may have it, or the line may be switched off.
    Leave,
}

/// A file's text, in which each `#include "file"` is replaced by that file; or a binary module, which has no text.
pub struct Source {
    pub text: String,
    module: Option<job::Source>,
    /// Where each stretch of the text starts, and the file and line that it comes from.
    stretches: Vec<(usize, PathBuf, usize)>,
}

/// Where headers are looked for.
struct Search<'a> {
    files: Files,
    missing: Missing,
    /// Those of `-I` and its kin.
    folders: &'a [PathBuf],
}

/// A header in which a guard does the work of `#pragma once`, which has no effect in a single text. Lines keep their
/// numbers up to the pragma, and are one further on after it.
fn with_guard(text: &str) -> Option<String> {
    let pragma = text.split_inclusive('\n').find(|line| directive(line, "pragma") == Some("once"))?;
    let guard = format!("{GUARD}{}", &digest(text)[..16]);
    Some(text.replacen(pragma, &format!("#ifndef {guard}\n#define {guard}\n"), 1) + "\n#endif\n")
}

impl Source {
    pub fn read(files: Files, path: &Path, missing: Missing) -> Result<Self, Problem> {
        let source = Self::of(files, path, Self::contents(files, path)?, missing, &[])?;
        Kind::of_name(path).map_or(Ok(()), |kind| source.check_form(kind)).map(|()| source)
    }

    /// A binary module is known by its magic number.
    pub fn contents(files: Files, path: &Path) -> Result<job::Source, Problem> {
        let mut bytes = files.bytes(path)?;
        match bytes[..] {
            [3, 2, 0x23, 7, ..] | [7, 0x23, 2, 3, ..] if bytes.len() % 4 != 0 || bytes.len() < 20 => {
                Err(Problem::in_file(path, format!("is a SPIR-V module that is cut short, at {} bytes", bytes.len())))
            }
            [3, 2, 0x23, 7, ..] => Ok(job::Source::Spirv(bytes)),
            [7, 0x23, 2, 3, ..] => {
                bytes.chunks_mut(4).for_each(<[u8]>::reverse);
                Ok(job::Source::Spirv(bytes))
            }
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Ok(job::Source::Bitcode(bytes)),
            _ if let Some(kind) = Kind::of_name(path).filter(|kind| kind.is_binary() && bytes.contains(&0)) => {
                Err(lacks_magic(path, kind))
            }
            _ => source_text(path, &bytes).map(job::Source::Text),
        }
    }

    /// `text` is the contents of `path`.
    pub fn from_text(files: Files, path: &Path, text: &str, missing: Missing) -> Result<Self, Problem> {
        Self::of(files, path, text.into(), missing, &[])
    }

    /// A header that is not beside the file which includes it is looked for in `folders`.
    pub fn of(
        files: Files,
        path: &Path,
        contents: job::Source,
        missing: Missing,
        folders: &[PathBuf],
    ) -> Result<Self, Problem> {
        let job::Source::Text(text) = &contents else { return Ok(Self::as_it_is(path, contents)) };
        let mut source = Self { text: String::new(), module: None, stretches: Vec::new() };
        source.append(&Search { files, missing, folders }, path, text, &[])?;
        Ok(source)
    }

    /// With its includes left as they are.
    pub fn as_it_is(path: &Path, contents: job::Source) -> Self {
        let stretches = vec![(0, path.to_owned(), 1)];
        match contents {
            job::Source::Text(text) => Self { text, module: None, stretches },
            module => Self { text: String::new(), module: Some(module), stretches },
        }
    }

    /// Refuses text that is named as a binary module, and a module that is named as another language.
    pub fn check_form(&self, kind: Kind) -> Result<(), Problem> {
        let (language, form) = match self.module {
            Some(job::Source::Spirv(_)) => (Language::SpirvAsm, "a SPIR-V module"),
            Some(_) => (Language::LlvmIr, "LLVM bitcode"),
            None if kind.is_binary() => return Err(lacks_magic(self.path(), kind)),
            None => return Ok(()),
        };
        let message = || format!("is {form}, and cannot be compiled as .{}", kind.extension);
        if language == kind.language { Ok(()) } else { Err(Problem::in_file(self.path(), message())) }
    }

    pub fn bytes(&self) -> &[u8] {
        self.module.as_ref().map_or(self.text.as_bytes(), job::Source::bytes)
    }

    /// `open` are the texts of the files that include this one.
    fn append(&mut self, search: &Search, path: &Path, text: &str, open: &[&str]) -> Result<(), Problem> {
        self.stretches.push((self.text.len(), path.to_owned(), 1));
        if (self.text.len() + text.len()) as u64 > MAX_FILE_BYTES {
            return Err(Problem::in_file(
                path,
                format!("makes the source larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
            ));
        }
        if !text.contains("include") {
            self.text += text;
            return Ok(());
        }
        let open = [open, &[text]].concat();
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let Some((name, is_quoted)) = included(line) else {
                self.text += line;
                continue;
            };
            let here = |message: String| Problem::at_line(path, number, message);
            let places = is_quoted.then(|| path.with_file_name(name)).into_iter();
            let places = places.chain(search.folders.iter().map(|folder| folder.join(name)));
            let is_absent = |problem: &Problem| problem.line.is_none() && !problem.is_shortage;
            let read = places.map(|header| search.files.source(&header).map(|text| (header, text)));
            let (header, text) = match read.min_by_key(|read| read.as_ref().is_err_and(is_absent)) {
                Some(Ok((header, text))) => (header, with_guard(&text).unwrap_or(text)),
                Some(Err(problem)) if !is_absent(&problem) => return Err(problem),
                Some(Err(problem)) if search.missing == Missing::Refuse => {
                    return Err(here(format!("{problem}; a header of the compiler's is included as <{name}>")));
                }
                _ => {
                    self.text += line;
                    continue;
                }
            };
            // A header with a guard is empty within itself.
            let first = text.lines().find(|line| line.trim_start().starts_with('#')).unwrap_or_default();
            if (directive(first, "ifndef").is_some() || text.contains(GUARD)) && open.contains(&text.as_str()) {
                self.text += "\n";
                continue;
            }
            if open.len() > MAX_INCLUDE_DEPTH {
                return Err(here(format!(
                    "includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}; does a file include itself?"
                )));
            }
            if self.stretches.len() > 2 * MAX_INCLUDES {
                return Err(here(format!("the source has more than the limit of {MAX_INCLUDES} includes")));
            }
            self.append(search, &header, &text, &open)?;
            self.text += if self.text.ends_with('\n') { "" } else { "\n" };
            self.stretches.push((self.text.len(), path.to_owned(), number + 1));
        }
        Ok(())
    }

    /// A problem at an offset into the text, in the file that this part of it comes from.
    pub fn problem_at(&self, offset: usize, message: String) -> Problem {
        let (start, file, line) = &self.stretches[self.stretches.partition_point(|(start, ..)| *start <= offset) - 1];
        Problem::at_line(file, line + line_of(&self.text[*start..], offset - start) - 1, message)
    }

    pub fn path(&self) -> &Path {
        &self.stretches[0].1
    }

    /// A program named after this file.
    pub fn program(&self, kind: Kind, text: String) -> Program {
        let stem = name_from(&self.path().file_stem().unwrap_or_default().to_string_lossy());
        declared::complete(Program {
            name: format!("{stem}.{}", kind.extension),
            language: kind.language,
            stage: kind.stage,
            source: self.module.clone().unwrap_or_else(|| text.into()),
            ..Program::default()
        })
    }
}

fn lacks_magic(path: &Path, kind: Kind) -> Problem {
    Problem::in_file(path, format!("does not start with the magic number of a .{} file", kind.extension))
}
