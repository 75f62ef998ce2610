//! piglit's OpenCL program tests. `docs/piglit.md` says how they differ from piglit's own tester.

mod argument;
mod config;
mod header;
mod parameters;
mod subtest;
#[cfg(test)]
mod tests;
mod tolerance;
mod write;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::native::CompileOnly;
use super::record::{Inexpressible, Record, TestFiles};
use super::source::{Kind, Missing, Source};
use super::{Case, Fingerprint, Needs, Scenario, name_from, unknown};
use crate::input::{Files, Problem, is_shortage};
use crate::job::{Check, Job, Language, Program};
use config::Config;
use header::{Fault, Section};
use subtest::Subtest;
pub(super) use write::write;

/// Where a subtest's name is cut.
const MAX_NAME_BYTES: usize = 120;

/// Whether an OpenCL C source is a test of piglit's.
pub(super) fn has_header(text: &str) -> bool {
    header::in_comment(text).is_some()
}

/// The scenario of a `.cl` or `.program_test` file, whose contents are `text`.
pub(super) fn load(
    files: Files,
    file: &Path,
    text: &str,
    fingerprint: &mut Fingerprint,
) -> Result<Scenario, Vec<Problem>> {
    let is_source = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl"));
    let (header, first_line) = header::in_comment(text).filter(|_| is_source).unwrap_or((text, 1));
    let mut faults = Vec::new();
    let sections = header::sections(header, first_line, &mut faults);
    // The program keeps its line numbers, and is no piglit test by itself.
    let bare = text.replacen(&format!("/*!{header}"), &format!("/* {}", "\n".repeat(header.matches('\n').count())), 1);
    let (mut config, mut tests, mut inline) = (None::<Config>, Vec::new(), Vec::from_iter(is_source.then_some(&*bare)));
    let mut is_binary = false;
    for section in &sections {
        match (section.name.as_str(), &config) {
            ("config", None) => config = Some(Config::read(section, &mut faults)),
            ("test", Some(config)) if !config.must_be_rejected => {
                tests.push((section, Subtest::read(section, &config.settings, &mut faults)))
            }
            ("program source", _) => inline.push(&section.text),
            ("program binary", _) => is_binary = true,
            _ => faults.push(misplaced(section, config.is_some())),
        }
    }
    let mut problems: Vec<_> =
        faults.into_iter().map(|(line, message)| Problem::at_line(file, line, message)).collect();
    let Some(config) = config else {
        problems.push(Problem::at_line(file, first_line, "there is no [config] section"));
        return Err(problems);
    };
    is_binary |= config.is_binary;
    let source = match (&inline[..], &config.source_file) {
        _ if is_binary => Source::from_text(files, file, "", Missing::Leave),
        ([text], None) => Source::from_text(files, file, text, Missing::Leave),
        ([], Some((line, name))) => Source::read(files, &file.with_file_name(name), Missing::Leave)
            .map_err(|problem| Problem::at_line(file, *line, problem)),
        _ => Err(Problem::at_line(
            file,
            first_line,
            "there must be one program: the .cl file itself, a `program_source_file` or a [program source]",
        )),
    };
    let source = match source {
        Ok(source) if problems.is_empty() => source,
        source => return Err(problems.into_iter().chain(source.err()).collect()),
    };
    fingerprint.add(&source.text);

    let mut shared = Job::default();
    let program = source.program(Kind::OPENCL_C, source.text.clone());
    shared.work.programs.push(Program { standard: config.standard(), flags: config.flags, ..program });
    shared.work.requires = config.requires;
    shared.checks.extend(config.must_be_rejected.then_some(Check::Rejected { diagnostic: None }));
    let needs = Needs {
        language: Some(Language::OpenclC),
        driver: config.names_a_driver,
        launches: !tests.is_empty(),
        skip: is_binary.then(|| "a program in binary form cannot be loaded".into()),
        ..Needs::default()
    };
    Ok(Scenario {
        title: config.title.unwrap_or_default(),
        cases: cases(file, shared, &needs, &sections, tests),
        ..Scenario::default()
    })
}

/// The sections that make one subtest.
struct Header {
    config: Arc<str>,
    test: String,
}

impl Record for Header {
    fn with_program(&self, job: &Job, title: &str, bugs: &[String]) -> Result<TestFiles, Inexpressible> {
        let program = &job.work.programs[0];
        if job.work.commands.is_empty() || program.language != Language::OpenclC {
            return CompileOnly.with_program(job, title, bugs);
        }
        let options = if program.flags.is_empty() {
            String::new()
        } else {
            format!("build_options: {}\n", program.flags.join(" "))
        };
        let text = header::before(&format!("{}{options}\n{}", self.config, self.test), program.text());
        Ok(vec![(format!("{}.cl", program.name.trim_end_matches(".cl")), text.into())])
    }
}

fn misplaced(section: &Section, after_config: bool) -> Fault {
    let message = match section.name.as_str() {
        "config" => "there is a second [config] section".into(),
        "test" if after_config => "a program that must fail to build can have no [test]".into(),
        "test" => "[config] must come before the first [test]".into(),
        name => unknown("section", name, ["config", "test", "program source", "program binary"].into_iter()),
    };
    (section.line, message)
}

/// A case for each subtest, in the file's order so that a back end builds their program once.
fn cases(file: &Path, shared: Job, needs: &Needs, sections: &[Section], tests: Vec<(&Section, Subtest)>) -> Vec<Case> {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if tests.is_empty() {
        let case = Case::new(format!("build.{extension}"), needs.clone(), move || Ok(shared.clone()));
        return vec![Case { record: Some(Arc::new(CompileOnly)), ..case }];
    }
    let config: String = sections.iter().filter(|section| section.name == "config").map(Section::written).collect();
    let config: Arc<str> = config.into();
    let (shared, file): (_, Arc<Path>) = (Arc::new(shared), file.into());
    let mut taken = HashMap::new();
    let case = |(section, test): (&Section, Subtest)| {
        let mut name = name_from(&test.name);
        name.truncate(MAX_NAME_BYTES);
        // piglit lets subtests share a name.
        while let uses @ 2.. = *taken.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            name += &format!("-{uses}");
        }
        let (shared, file, line) = (shared.clone(), file.clone(), section.line);
        let case = Case::new(format!("{name}.{extension}"), needs.clone(), move || {
            let mut job = Job::clone(&shared);
            test.lower(&mut job)
                .map(|()| job)
                .map_err(|error| Problem { is_shortage: is_shortage(&error), ..Problem::at_line(&file, line, error) })
        });
        Case { record: Some(Arc::new(Header { config: config.clone(), test: section.written() })), ..case }
    };
    tests.into_iter().map(case).collect()
}
