//! Finds the scenarios below some roots, and hands each file to its format.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::fingerprint::Fingerprint;
use super::{Case, LoneSource, Needs, Root, Scenario, Suite, amber, name_from, native, piglit};
use crate::input::{Files, Problem, source_text};

/// The most problems that are reported for one file.
const MAX_PROBLEMS: usize = 100;

/// A file that may be a scenario.
struct Candidate {
    name: String,
    files: Files,
    file: PathBuf,
    /// Whether the user named this very file.
    named: bool,
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension that gives a file's format. A tracker may have made the reporter add `.txt`.
fn format(file: &Path) -> String {
    if extension(file) == "txt" { extension(&file.with_extension("")) } else { extension(file) }
}

fn is_scenario_file(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("scenario.toml"))
}

fn may_be_test(format: &str) -> bool {
    matches!(format, "toml" | "amber" | "vkscript" | "vk_shader_test" | "program_test" | "cl")
}

/// The first line that is one of these section headings, also in a comment, and whatever the file's encoding.
fn heading_line(bytes: &[u8], headings: &[&str]) -> Option<usize> {
    let text = String::from_utf8_lossy(bytes).replace('\0', "").replace("\r\n", "\n");
    let is_heading = |line: &str| {
        let line = line.split('#').next().unwrap_or_default();
        let line = line.trim_matches(|letter: char| letter.is_whitespace() || "/*!".contains(letter));
        headings.iter().any(|heading| line.eq_ignore_ascii_case(heading))
    };
    text.split(['\n', '\r']).position(is_heading).map(|index| index + 1)
}

/// The path of a scenario below its root, or else the name of its own folder or file.
fn name_of(root: &Path, file: &Path) -> String {
    let own = if is_scenario_file(file) { file.with_file_name("") } else { file.with_extension("") };
    let below = own.strip_prefix(root).ok().filter(|below| !below.as_os_str().is_empty());
    let path = below.map(Path::to_owned).unwrap_or_else(|| {
        let whole =
            if own.file_name().is_some() { own.clone() } else { own.join(".").canonicalize().unwrap_or_default() };
        whole.file_name().unwrap_or("scenario".as_ref()).into()
    });
    path.iter().map(|part| name_from(&part.to_string_lossy())).collect::<Vec<_>>().join("/")
}

fn candidates(root: &Root) -> Result<Vec<Candidate>, Problem> {
    let found = root.files.walk(&root.path)?;
    let chosen = found.iter().filter(|file| **file == root.path || may_be_test(&extension(file)));
    let candidate = |file: &PathBuf| Candidate {
        name: name_of(&root.path, file),
        files: root.files,
        file: file.clone(),
        named: *file == root.path,
    };
    Ok(chosen.map(candidate).collect())
}

/// The scenario of `file`, whose contents are `text`. A source that is no test by itself is one only with `lone`.
pub(super) fn parse(
    files: Files,
    file: &Path,
    text: &str,
    lone: Option<&LoneSource>,
    fingerprint: &mut Fingerprint,
) -> Result<Option<Scenario>, Vec<Problem>> {
    let untitled = |cases| Scenario { cases, ..Scenario::default() };
    Ok(Some(match (&*format(file), lone) {
        ("toml", _) => native::load(files, file, text, fingerprint)?,
        ("amber" | "vkscript" | "vk_shader_test", _) => untitled(amber::load(files, file, text, fingerprint)?),
        (extension, _) if extension == "program_test" || extension == "cl" && piglit::has_header(text) => {
            piglit::load(files, file, text, fingerprint)?
        }
        (_, Some(lone)) => untitled(lone.cases(files, file, fingerprint).map_err(|problem| vec![problem])?),
        (_, None) => return Ok(None),
    }))
}

impl Candidate {
    /// Its text, or `None` if it does not look like a test. One that looks like a test and is none is refused.
    fn text(&self) -> Result<Option<String>, Problem> {
        let (files, file) = (self.files, self.file.as_path());
        match &*format(file) {
            "toml" if self.named || is_scenario_file(file) => files.text(file).map(Some),
            "toml" => match files.bytes(file).ok().and_then(|bytes| heading_line(&bytes, &["[[case]]"])) {
                Some(line) => {
                    Err(Problem::at_line(file, line, "this looks like a scenario; name the file scenario.toml"))
                }
                None => Ok(None),
            },
            "cl" => {
                let bytes = files.bytes(file)?;
                match (source_text(file, &bytes), heading_line(&bytes, &["[config]", "[test]"])) {
                    (Ok(text), Some(line)) if !piglit::has_header(&text) => Err(Problem::at_line(
                        file,
                        line,
                        "this looks like a piglit test, but it is not in a comment from `/*!` to `!*/`",
                    )),
                    (Err(_), None) if !self.named => Ok(None),
                    (text, _) => text.map(Some),
                }
            }
            // A lone source, which may be binary, is read later.
            other if !may_be_test(other) => Ok(Some(String::new())),
            _ => files.source(file).map(Some),
        }
    }

    /// `None` for a file that turns out to be no test.
    fn load(&self, lone: &LoneSource, fingerprint: &mut Fingerprint) -> Result<Option<Scenario>, Vec<Problem>> {
        let file = self.file.as_path();
        let Some(text) = self.text().map_err(|problem| vec![problem])? else { return Ok(None) };
        let lone = self.named.then_some(lone);
        let Some(mut scenario) = parse(self.files, file, &text, lone, fingerprint)? else { return Ok(None) };
        if scenario.title.is_empty() {
            scenario.title = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        fingerprint.add(&self.name);
        fingerprint.add(&text);
        Ok(Some(scenario))
    }

    /// A scenario whose only case ends in `error`.
    fn broken(&self, problems: &[Problem]) -> Scenario {
        let mut first = problems.first().cloned().unwrap_or_else(|| Problem::in_file(&self.file, "cannot be loaded"));
        if problems.len() > 1 {
            first.message += &format!(" (and {} more, which `gauntlet check` lists)", problems.len() - 1);
        }
        let name = amber::case_name(&self.file)
            .unwrap_or_else(|| name_from(&self.file.file_name().unwrap_or_default().to_string_lossy()));
        let title = "A file that cannot be loaded".into();
        Scenario {
            title,
            cases: vec![Case::new(name, Needs::default(), move || Err(first.clone()))],
            ..Scenario::default()
        }
    }
}

/// The problem with a scenario that has a test of the same name as one of `earlier`, which are sorted by name.
fn clash(earlier: &[Scenario], candidate: &Candidate, scenario: &Scenario) -> Option<Problem> {
    earlier.iter().rev().take_while(|other| other.name == candidate.name).find_map(|other| {
        let taken: HashSet<_> = other.cases.iter().map(|case| &case.name).collect();
        let twin = scenario.cases.iter().find(|case| taken.contains(&case.name))?;
        let message =
            format!("{} also has a test `{}/{}`; rename one of them", other.file.display(), other.name, twin.name);
        Some(Problem::in_file(&candidate.file, message))
    })
}

impl Suite {
    /// Loads the scenarios whose names `wanted` accepts; others are not read. Fails only if a root cannot be read
    /// or holds no test, or if the machine runs out of something.
    pub fn load(roots: &[Root], lone: &LoneSource, wanted: &dyn Fn(&str) -> bool) -> Result<Self, Problem> {
        // Of a root that is read only in part, it is not known whether it holds a test.
        let (mut found, mut whole_roots) = (Vec::new(), Vec::new());
        for root in roots {
            let all = candidates(root)?;
            if all.iter().all(|candidate| wanted(&candidate.name)) {
                whole_roots.push(root);
            }
            found.extend(all.into_iter().filter(|candidate| wanted(&candidate.name)));
        }
        found.sort_by(|a, b| (&a.name, &a.file).cmp(&(&b.name, &b.file)));
        found.dedup_by(|a, b| a.name == b.name && a.file == b.file);

        let (mut suite, mut fingerprint) = (Self::default(), Fingerprint::default());
        for candidate in found {
            let Some(loaded) = candidate.load(lone, &mut fingerprint).transpose() else { continue };
            if let Some(shortage) = loaded.as_ref().err().into_iter().flatten().find(|problem| problem.is_shortage) {
                return Err(shortage.clone());
            }
            let loaded = loaded.and_then(|scenario| {
                clash(&suite.scenarios, &candidate, &scenario).map_or(Ok(scenario), |problem| Err(vec![problem]))
            });
            let scenario = loaded.unwrap_or_else(|mut problems| {
                problems.sort();
                problems.dedup();
                let mut broken = candidate.broken(&problems);
                while clash(&suite.scenarios, &candidate, &broken).is_some() {
                    broken.cases[0].name.push('+');
                }
                fingerprint.add(&candidate.name);
                if let Some(next) = problems.get(MAX_PROBLEMS).cloned() {
                    let message = format!("{} more problems from here on", problems.len() - MAX_PROBLEMS);
                    problems.splice(MAX_PROBLEMS.., [Problem { message, ..next }]);
                }
                suite.problems.extend(problems);
                broken
            });
            suite.scenarios.push(Scenario { name: candidate.name, file: candidate.file, ..scenario });
        }
        let holds_test = |root: &&&Root| suite.scenarios.iter().any(|scenario| scenario.file.starts_with(&root.path));
        if let Some(empty) = whole_roots.iter().find(|root| !holds_test(root)) {
            let message = "holds no test: there is no scenario.toml, AmberScript, VkScript or piglit test in it";
            return Err(Problem::in_file(&empty.path, message));
        }
        suite.digest = fingerprint.finish();
        Ok(suite)
    }
}
