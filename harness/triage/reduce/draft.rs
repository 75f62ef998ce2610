//! A test as the files that hold it. Each candidate is read by the loader of its format, so any kind of case can be
//! reduced, and what is saved is exactly what was tried.

use std::collections::HashSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::input::{Files, Problem, recording_reads, without_dots, write_unsynced, write_whole};
use crate::job::{Check, Job, Language, Program};
use crate::scenario::{self, LoneSource, Root, Suite, TestFiles};
use crate::triage::Subject;

#[derive(Clone, Default)]
pub struct Draft {
    /// The file that the loader is given is the last.
    files: Vec<(Rc<str>, Rc<[u8]>)>,
}

/// A draft, and the job that it lowers to.
#[derive(Clone, Default)]
pub struct Loaded {
    pub draft: Draft,
    pub job: Job,
}

/// A stretch of one of the files that is source code.
#[derive(Clone, Default, PartialEq)]
pub struct Part {
    pub file: Rc<str>,
    pub range: Range<usize>,
    pub language: Language,
}

impl Draft {
    fn new(files: TestFiles, subject: &Subject) -> Self {
        let mut files: Vec<(Rc<str>, _)> = files.into_iter().map(|(name, bytes)| (name.into(), bytes.into())).collect();
        files.sort_by_key(|(name, _)| {
            let name = Path::new(&**name).file_name();
            (name == Some("scenario.toml".as_ref()), name == subject.scenario.file.file_name())
        });
        Self { files }
    }

    /// The subject with the program of `job` as one file, if it has one program and its format can hold that.
    pub fn of_program(subject: &Subject, job: &Job, title: &str) -> Option<Self> {
        let mut job = job.clone();
        job.work.programs.first_mut()?.name = "reduced".into();
        Some(Self::new(scenario::with_program(&subject.case, &job, title, &subject.scenario.bugs).ok()?, subject))
    }

    /// The subject's own files.
    pub fn of_case(subject: &Subject) -> Result<Self, Problem> {
        let Subject { root, scenario, case, job } = subject;
        Ok(Self::new(scenario::extract(root.files, scenario, case, job)?, subject))
    }

    /// The name of the `scenario.toml` or the script.
    pub fn test(&self) -> &str {
        self.files.last().map_or("", |(name, _)| name)
    }

    /// A binary file has no text.
    pub fn text(&self, file: &str) -> &str {
        let bytes = self.files.iter().find(|(name, _)| **name == *file).map(|(_, bytes)| bytes);
        bytes.and_then(|bytes| str::from_utf8(bytes).ok()).filter(|text| !text.contains('\0')).unwrap_or_default()
    }

    pub fn with(&self, file: &str, text: &str) -> Self {
        let mut draft = self.clone();
        draft
            .files
            .iter_mut()
            .filter(|(name, _)| **name == *file)
            .for_each(|(_, bytes)| *bytes = text.as_bytes().into());
        draft
    }

    /// Makes a folder that holds `old` hold this draft. The test comes last, so that it names no file that is not there.
    fn write(
        &self,
        folder: &Path,
        old: &Self,
        write: impl Fn(&Path, &[u8]) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let is_there = |name: &Rc<str>, bytes| old.files.iter().any(|old| old.0 == *name && Rc::ptr_eq(&old.1, bytes));
        for (name, bytes) in self.files.iter().filter(|(name, bytes)| !is_there(name, bytes)) {
            write(&folder.join(&**name), bytes)?;
        }
        let stale = old.files.iter().filter(|(name, _)| self.files.iter().all(|(kept, _)| kept != name));
        stale
            .map(|(name, _)| folder.join(&**name))
            .try_for_each(|path| fs::remove_file(&path).map_err(|error| Problem::unwritable(&path, &error)))
    }

    pub fn save(&self, folder: &Path, old: &Self) -> Result<(), Problem> {
        self.write(folder, old, |path, bytes| write_whole(path, bytes))
    }
}

/// The temporary folder in which drafts are loaded.
pub struct Loader {
    folder: tempfile::TempDir,
    holds: Draft,
}

impl Loader {
    pub fn new() -> Result<Self, Problem> {
        let folder = tempfile::tempdir().map_err(|error| Problem::unwritable(&std::env::temp_dir(), &error))?;
        Ok(Self { folder, holds: Draft::default() })
    }

    /// The result has only the files that the test still reads.
    pub fn load(&mut self, mut draft: Draft, subject: &Subject) -> Result<Loaded, Problem> {
        let folder = self.folder.path();
        draft.write(folder, &self.holds, write_unsynced)?;
        self.holds = draft.clone();
        let root = Root { files: Files::Disk, path: folder.join(draft.test()) };
        let (job, reads) = recording_reads(|| {
            let suite = Suite::load(std::slice::from_ref(&root), &LoneSource::default(), &|_| true)?;
            let cases = || suite.scenarios.iter().flat_map(|scenario| &scenario.cases);
            let case = cases().find(|case| case.name == subject.case.name).or(cases().next());
            (case.ok_or_else(|| Problem::in_file(&root.path, "holds no test"))?.lower)()
        });
        let mut job = job?;
        job.checks.retain(|check| !matches!(check, Check::Snapshot));
        job.work.arch = subject.job.work.arch.clone().or(job.work.arch);
        let reads: HashSet<PathBuf> = reads.iter().map(|path| without_dots(path)).collect();
        draft.files.retain(|(name, _)| reads.contains(&without_dots(&folder.join(&**name))));
        Ok(Loaded { draft, job })
    }
}

impl Loaded {
    /// The source code of the programs: each file that has a line of one, and each shader within a script.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for Program { language, source, .. } in &self.job.work.programs {
            let lines: HashSet<_> = str::from_utf8(source.bytes()).unwrap_or_default().lines().collect();
            for (file, _) in self.draft.files.iter().filter(|(name, _)| !name.ends_with(".toml")) {
                let text = self.draft.text(file);
                // The end of piglit's header is a line of its program too.
                let fits = |line: &str| lines.contains(line) && line != "!*/" || line.starts_with("#include");
                let is_code = |line: &str| lines.contains(line) && line.contains(char::is_alphabetic);
                let is_script = **file == *self.draft.test();
                let range = if is_script { longest_run(text, fits) } else { 0..text.len() };
                let is_new = |parts: &[Part]| !parts.iter().any(|part| part.file == *file && part.range == range);
                if text[range.clone()].lines().any(is_code) && is_new(&parts) {
                    parts.push(Part { file: file.clone(), range, language: *language });
                }
            }
        }
        parts
    }

    /// The lines of source code that are not blank, and its bytes.
    pub fn size(&self) -> (usize, usize) {
        let parts = self.parts();
        let texts = || parts.iter().map(|part| &self.draft.text(&part.file)[part.range.clone()]);
        (texts().flat_map(str::lines).filter(|line| !line.trim().is_empty()).count(), texts().map(str::len).sum())
    }

    /// The one file that holds source code, or else the test.
    pub fn main_file(&self) -> String {
        match &self.parts()[..] {
            [part] => part.file.to_string(),
            _ => self.draft.test().into(),
        }
    }
}

/// The bytes of the longest run of lines that all fit.
fn longest_run(text: &str, fits: impl Fn(&str) -> bool) -> Range<usize> {
    let (mut run, mut longest) = (0..0, 0..0);
    for line in text.split_inclusive('\n') {
        let end = run.end + line.len();
        run = if fits(line.trim_end_matches(['\r', '\n'])) { run.start..end } else { end..end };
        if run.len() > longest.len() {
            longest = run.clone();
        }
    }
    longest
}
