//! `gauntlet accept`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use super::select::{not_blank, roots};
use super::{Error, Exit};
use crate::expectation::edit::{Editor, NewEntry};
use crate::expectation::{Expectations, File, Kind, Knowledge, Placed, Tests, Verdict};
use crate::input::{Files, Problem, write_whole};
use crate::job::Outcome;
use crate::journal::{Record, Run, TargetRecord};
use crate::oracle::snapshot;
use crate::plan::{Filter, case_of};
use crate::report::text::line;

/// Write a run's failures and snapshots down as known, and remove what is fixed
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("why").required(true).multiple(true), after_help = "Examples:
  gauntlet accept run --expectations mine --reason 'as in release 24.1'
  gauntlet accept run stack-array --expectations builtin --expectations mine --bug https://example.org/bugs/7")]
pub struct Args {
    /// The folder of a run
    run: PathBuf,
    /// Only tests whose names hold this substring or match this glob
    #[arg(value_name = "FILTER")]
    filters: Vec<Filter>,
    /// The folder to edit. Given several times, the last is edited to say what the others do not
    #[arg(long, value_name = "DIR", required = true)]
    expectations: Vec<PathBuf>,
    /// Why the failures are accepted
    #[arg(long, value_name = "TEXT", group = "why", value_parser = not_blank)]
    reason: Option<String>,
    /// A link to their bug report
    #[arg(long, value_name = "URL", group = "why", value_parser = not_blank)]
    bug: Option<String>,
    /// Also take snapshots on targets that are not pinned, which then compare them too
    #[arg(long)]
    snapshots: bool,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let run = Run::open(&args.run)?;
    let roots = roots(&args.expectations, "expectations");
    let Some(folder) = roots.last().filter(|root| matches!(root.files, Files::Disk)).map(|root| &root.path) else {
        return Err(Error::usage(
            "the shipped expectations cannot be edited; name a folder with a last --expectations",
        ));
    };
    if let Some(idle) =
        args.filters.iter().find(|filter| !run.records.iter().any(|record| filter.matches(&record.test)))
    {
        return Err(Error::usage(format!("`{}` selects no test of the run", idle.text)));
    }
    std::fs::create_dir_all(folder).map_err(|error| Problem::unwritable(folder, &error))?;
    let mut said = Vec::new();
    // A composed target inherits from its parts, so they are written first.
    let mut targets: Vec<_> = run.manifest.targets.iter().collect();
    targets.sort_by_key(|target| target.name.contains('+'));
    let mut expectations = Expectations::load(&roots)?;
    for target in targets {
        // An entry that is removed may lay bare a more general one, which the second pass overrides.
        for _ in 0..2 {
            let changes = Acceptance { args: &args, run: &run, folder, target }.write(&expectations)?;
            if changes.is_empty() {
                break;
            }
            said.extend(changes);
            expectations = Expectations::load(&roots)?;
        }
    }
    if said.is_empty() {
        said.push(format!("Nothing to accept: {} already says what the run found", folder.display()));
    }
    let errors = run.records.iter().filter(|record| record.outcome == Outcome::Error);
    said.extend(
        errors.map(|record| format!("not accepted, since the test or the harness is at fault: {}", record.test)),
    );
    said.iter().try_for_each(|text| writeln!(io::stdout(), "{}", line(text)))?;
    Ok(Exit::Pass)
}

/// The results of one target, on their way into the folder.
struct Acceptance<'a> {
    args: &'a Args,
    run: &'a Run,
    folder: &'a Path,
    target: &'a TargetRecord,
}

impl Acceptance<'_> {
    fn records(&self) -> impl Iterator<Item = &Record> {
        self.run.records.iter().filter(|record| record.target == self.target.name)
    }

    /// Makes the edits, and returns a line for each.
    fn write(&self, expectations: &Expectations) -> Result<Vec<String>, Problem> {
        let Some(identity) = &self.target.identity else { return Ok(Vec::new()) };
        let knowledge = expectations.about(&self.target.name, identity);
        let own = knowledge.own_file(expectations.layers.len() - 1, self.target.name.contains('+'));
        let (path, mut editor) = match own {
            Some(file) => (file.path.clone(), Editor::open(&file.path)?),
            None => self.new_file()?,
        };
        let (mut said, mut edited) = (Vec::new(), false);
        let filters = &self.args.filters;
        let chosen = |record: &&Record| {
            record.ran() && (filters.is_empty() || filters.iter().any(|filter| filter.matches(&record.test)))
        };
        for record in self.records().filter(chosen) {
            let steady = record.counted().iter().all(|attempt| attempt.0 == record.outcome);
            let wanted = self.args.snapshots && record.evidence.has_snapshot && record.outcome == Outcome::Pass;
            if steady && (record.outcome == Outcome::Changed || wanted) {
                said.extend(self.take_snapshot(record, expectations)?);
            }
            if let Some(what) = self.edit(record, &knowledge, own, &mut editor) {
                edited = true;
                said.push(format!("{}: {what}: {}", path.display(), case_of(&record.test)));
            }
        }
        if edited {
            editor.save()?;
        }
        Ok(said)
    }

    /// A file that has the target's name may be about other targets or versions, and is then left alone.
    fn new_file(&self) -> Result<(PathBuf, Editor), Problem> {
        let name = &self.target.name;
        let plain = self.inside(self.folder, format!("{name}.toml"))?;
        let numbered = (2..).map(|number| self.folder.join(format!("{name}.{number}.toml")));
        let path = std::iter::once(plain.clone()).chain(numbered).find(|path| !path.exists()).unwrap_or_default();
        let editor = Editor::open(&path)?;
        Ok((path.clone(), if path == plain { editor } else { editor.about(name) }))
    }

    /// Returns what it did.
    fn edit(&self, record: &Record, knowledge: &Knowledge, own: Option<&File>, editor: &mut Editor) -> Option<String> {
        let case = case_of(&record.test);
        let expected = knowledge.expected(case);
        let mut attempts = record.counted();
        // With its new snapshot it passes.
        if attempts.iter().all(|attempt| attempt.0 == Outcome::Changed) {
            attempts = vec![(Outcome::Pass, "")];
        }
        let is_own = |placed: &Placed| own.is_some_and(|own| std::ptr::eq(own, placed.file));
        let is_exact = |placed: &Placed| is_own(placed) && matches!(placed.entry.tests, Tests::Name(_));
        let mut entry = NewEntry {
            test: case.to_owned(),
            bug: self.args.bug.clone(),
            reason: self.args.reason.clone(),
            ..NewEntry::default()
        };
        match expected.judge(&attempts) {
            (Verdict::Flaky, None) => {
                editor.append(Kind::Flaky, &entry);
                return Some("flaky".into());
            }
            (Verdict::Fixed, _)
                if expected.known.iter().all(|placed| is_exact(placed) || is_own(placed) && self.all_fixed(placed)) =>
            {
                expected.known.iter().for_each(|placed| editor.remove(Kind::Known, placed.entry.position));
                return Some("removed as fixed".into());
            }
            (Verdict::Fixed, _) => entry.outcomes = vec![Outcome::Pass],
            (Verdict::Regressed, _) if attempts.iter().all(|attempt| attempt.0 != Outcome::Error) => {
                attempts.retain(|attempt| attempt.0.is_failure());
                entry.outcomes =
                    attempts.iter().map(|attempt| attempt.0).collect::<BTreeSet<_>>().into_iter().collect();
                entry.signature =
                    attempts.iter().all(|attempt| attempt.1 == record.signature).then(|| record.signature.clone());
            }
            _ => return None,
        }
        let mut exact = expected.known.iter().filter(|placed| is_exact(placed)).map(|placed| placed.entry.position);
        match exact.next() {
            Some(position) => editor.replace(Kind::Known, position, &entry),
            None => editor.append(Kind::Known, &entry),
        }
        exact.for_each(|position| editor.remove(Kind::Known, position));
        Some(entry.outcomes.iter().map(|outcome| outcome.word()).collect::<Vec<_>>().join(" or "))
    }

    /// Whether the run shows that every test of a glob now passes. It can only if it ran all of them.
    fn all_fixed(&self, Placed { file, entry }: &Placed) -> bool {
        let (plan, scenarios) = (&self.run.manifest.plan, &self.run.manifest.scenarios);
        let is_whole = plan.filters.is_empty() && plan.tests.len() == plan.total && self.args.filters.is_empty();
        let covered =
            |record: &&Record| file.entries_for(case_of(&record.test)).any(|other| std::ptr::eq(other, *entry));
        is_whole
            && scenarios.keys().any(|scenario| entry.tests.text().starts_with(&format!("{scenario}/")))
            && self.records().filter(covered).all(|record| record.outcome == Outcome::Pass)
    }

    fn take_snapshot(&self, record: &Record, expectations: &Expectations) -> Result<Option<String>, Problem> {
        let Some(code) = record.evidence.files.get("code") else { return Ok(None) };
        let code = Files::Disk.text(&self.inside(&self.run.folder, code)?)?;
        if expectations
            .snapshot(&record.test)
            .is_some_and(|stored| snapshot::code_of(&stored).trim_end() == code.trim_end())
        {
            return Ok(None);
        }
        let path = self.inside(self.folder, snapshot::path(&record.test))?;
        write_whole(&path, snapshot::file_text(&code))?;
        Ok(Some(format!("{}: snapshot", path.display())))
    }

    /// A run may come from another machine, so its names are not trusted as paths.
    fn inside(&self, folder: &Path, name: impl AsRef<Path>) -> Result<PathBuf, Problem> {
        let name = name.as_ref();
        if name.components().all(|part| matches!(part, Component::Normal(_))) {
            return Ok(folder.join(name));
        }
        Err(Problem::in_file(
            &self.run.folder,
            format!("names {}, which is outside {}", name.display(), folder.display()),
        ))
    }
}
