//! Source files, with what they include.

use std::path::{Path, PathBuf};

use super::name_from;
use crate::input::{Files, MAX_FILE_BYTES, Problem, line_of};
use crate::job::{EXTENSIONS, Language, Program, Stage};

const MAX_INCLUDE_DEPTH: usize = 16;
const MAX_INCLUDES: usize = 1000;

/// What an extension stands for.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub extension: &'static str,
    pub language: Language,
    stage: Stage,
}

impl Kind {
    pub const OPENCL_C: Self = Self { extension: "cl", language: Language::OpenclC, stage: Stage::Compute };

    pub fn named(extension: &str) -> Option<Self> {
        let found = EXTENSIONS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(extension));
        found.map(|&(extension, language, stage)| Self { extension, language, stage })
    }
}

/// What becomes of an `#include "file"` when there is no such file.
#[derive(Clone, Copy, PartialEq)]
pub enum Missing {
    Refuse,
    /// The compiler may have it, or the line may be switched off.
    Leave,
}

/// A file's text, in which each `#include "file"` is replaced by that file.
pub struct Source {
    pub text: String,
    /// Where each stretch of the text starts, and the file and line that it comes from.
    stretches: Vec<(usize, PathBuf, usize)>,
}

/// The file that a line includes in quotes.
fn included(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    rest.trim_start().strip_prefix('"')?.split_once('"').map(|(name, _)| name)
}

impl Source {
    pub fn read(files: Files, path: &Path, missing: Missing) -> Result<Self, Problem> {
        Self::from_text(files, path, &files.source(path)?, missing)
    }

    /// `text` is the contents of `path`.
    pub fn from_text(files: Files, path: &Path, text: &str, missing: Missing) -> Result<Self, Problem> {
        let mut source = Self { text: String::new(), stretches: Vec::new() };
        source.append(files, path, text, missing, 0)?;
        Ok(source)
    }

    fn append(&mut self, files: Files, path: &Path, text: &str, missing: Missing, depth: usize) -> Result<(), Problem> {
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
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let Some(name) = included(line) else {
                self.text += line;
                continue;
            };
            let here = |message: String| Problem::at_line(path, number, message);
            if depth == MAX_INCLUDE_DEPTH {
                return Err(here(format!(
                    "includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}; does a file include itself?"
                )));
            }
            if self.stretches.len() > 2 * MAX_INCLUDES {
                return Err(here(format!("the source has more than the limit of {MAX_INCLUDES} includes")));
            }
            let header = path.with_file_name(name);
            match files.source(&header) {
                Ok(text) => {
                    self.append(files, &header, &text, missing, depth + 1)?;
                    self.text += if self.text.ends_with('\n') { "" } else { "\n" };
                    self.stretches.push((self.text.len(), path.to_owned(), number + 1));
                }
                Err(problem) if problem.line.is_some() || problem.is_shortage => return Err(problem),
                Err(_) if missing == Missing::Leave => self.text += line,
                Err(problem) => {
                    return Err(here(format!("{problem}; a header of the compiler's is included as <{name}>")));
                }
            }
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
        Program {
            name: format!("{stem}.{}", kind.extension),
            language: kind.language,
            stage: kind.stage,
            source: text.into(),
            ..Program::default()
        }
    }
}
