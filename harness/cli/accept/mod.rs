//! `gauntlet accept`.

mod baseline;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use super::select::{not_blank, roots};
use super::{Error, Exit};
use crate::expectation::edit::{self, Editor, NewEntry};
use crate::expectation::{
    Entry, EntryRef, Expectations, Expected, Facts, Failure, File, Kind, TargetExpectations, Verdict,
};
use crate::input::{Files, Problem, write_whole};
use crate::job::Outcome;
use crate::journal::{Record, Run, TargetRecord};
use crate::oracle::{signature, snapshot};
use crate::plan::{Filter, case_of};
use crate::report::text::line;
use crate::targets::without_card_number;

/// Record a run's failures, snapshots and the tests that ran as the new baseline, and remove what is fixed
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
    /// Also take first snapshots on the machine's installed drivers, whose code changes with each update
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
    let _lock = edit::lock(folder)?;
    let mut by_target = BTreeMap::<&str, Vec<&Record>>::new();
    let is_chosen =
        |record: &&Record| args.filters.is_empty() || args.filters.iter().any(|filter| filter.matches(&record.test));
    run.records.iter().filter(is_chosen).for_each(|record| by_target.entry(&record.target).or_default().push(record));
    let (faulty, mut targets): (Vec<_>, Vec<_>) = run.manifest.targets.iter().partition(|target| target.is_faulty);
    faulty.iter().for_each(|target| drop(by_target.remove(&*target.name)));
    // A composed target inherits from its parts, and a further card from the first, so those are written first.
    targets.sort_by_key(|target| (target.name.contains('+'), target.name.contains(':')));

    let mut said = Vec::new();
    let mut expectations = Expectations::load(&roots)?;
    for target in targets {
        let records = by_target.get(&*target.name).map_or(&[][..], Vec::as_slice);
        // An entry that is removed may lay bare a more general one, which the second pass overrides.
        for _ in 0..2 {
            let changes = Acceptance { args: &args, run: &run, folder, target, records }.write(&expectations)?;
            if changes.is_empty() {
                break;
            }
            said.extend(changes);
            expectations = Expectations::load(&roots)?;
        }
    }
    said.extend(baseline::record(&run, &by_target, folder, &expectations)?);
    if said.is_empty() {
        said.push(format!("Nothing to accept: {} already says what the run found", folder.display()));
    }
    said.extend(
        faulty.iter().map(|target| format!("not accepted, since the target failed outside its tests: {}", target.name)),
    );
    let errors = run.records.iter().filter(|record| record.outcome == Outcome::Error);
    said.extend(
        errors.map(|record| format!("not accepted, since the test or the harness is at fault: {}", record.test)),
    );
    let mut out = io::BufWriter::new(io::stdout().lock());
    said.iter().try_for_each(|text| writeln!(out, "{}", line(text)))?;
    out.flush()?;
    Ok(Exit::Pass)
}

/// A run may come from another machine, so its names are not trusted as paths.
fn inside(run: &Run, folder: &Path, name: impl AsRef<Path>) -> Result<PathBuf, Problem> {
    let name = name.as_ref();
    if name.components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(folder.join(name));
    }
    Err(Problem::in_file(&run.folder, format!("names {}, which is outside {}", name.display(), folder.display())))
}

/// The results of one target, on their way into the folder.
struct Acceptance<'a> {
    args: &'a Args,
    run: &'a Run,
    folder: &'a Path,
    target: &'a TargetRecord,
    records: &'a [&'a Record],
}

/// The target's own file.
struct Own<'a> {
    /// `None` if there is none yet.
    file: Option<&'a File>,
    editor: Editor,
    /// By position, whether the run shows that all the tests of a `[[known]]` entry now pass.
    all_fixed: HashMap<usize, bool>,
}

impl Own<'_> {
    fn holds(&self, placed: &EntryRef) -> bool {
        self.file.is_some_and(|own| std::ptr::eq(own, placed.file))
    }

    fn names_test(&self, placed: &EntryRef) -> bool {
        self.holds(placed) && placed.entry.names_one_test()
    }
}

impl Acceptance<'_> {
    /// Makes the edits, and returns a line for each.
    fn write(&self, expectations: &Expectations) -> Result<Vec<String>, Problem> {
        let Some(identity) = &self.target.identity else { return Ok(Vec::new()) };
        let knowledge = expectations.about(&self.target.name, identity);
        let file = knowledge.own_file();
        let (path, editor) = match file {
            Some(file) => (file.path.clone(), Editor::open(&file.path)?),
            None => self.new_file()?,
        };
        let all_fixed = file.map(|file| self.all_fixed(file, &knowledge)).unwrap_or_default();
        let mut own = Own { file, editor, all_fixed };
        let (mut said, mut edited) = (Vec::new(), false);
        for record in self.records.iter().filter(|record| record.reach().is_some()) {
            if self.wants_snapshot(record) {
                said.extend(self.take_snapshot(record, expectations)?);
            }
            let expected = Expected { ran: None, ..knowledge.expected(case_of(&record.test)) };
            if let Some(what) = self.edit(record, &expected, &mut own) {
                edited = true;
                said.push(format!("{}: {what}: {}", path.display(), case_of(&record.test)));
            }
        }
        if edited {
            own.editor.save()?;
        }
        Ok(said)
    }

    /// A file that has the target's name may be about other targets or versions, and is then left alone.
    fn new_file(&self) -> Result<(PathBuf, Editor), Problem> {
        let name = &self.target.name;
        let plain = inside(self.run, self.folder, format!("{name}.toml"))?;
        let numbered = (2..).map(|number| self.folder.join(format!("{name}.{number}.toml")));
        let path = std::iter::once(plain.clone()).chain(numbered).find(|path| !path.exists()).unwrap_or_default();
        let editor = Editor::open(&path)?;
        Ok((path.clone(), if path == plain { editor } else { editor.about(name) }))
    }

    /// Returns what it did.
    fn edit(&self, record: &Record, expected: &Expected, own: &mut Own) -> Option<String> {
        let facts = with_new_snapshot(record);
        let mut entry = NewEntry {
            test: case_of(&record.test).to_owned(),
            failure: Failure::of(&facts.attempts),
            bug: self.args.bug.clone(),
            reason: self.args.reason.clone(),
            ..NewEntry::default()
        };
        let is_spent = |placed: &EntryRef| {
            own.names_test(placed) || own.holds(placed) && own.all_fixed.get(&placed.entry.position) == Some(&true)
        };
        let mut what = entry.failure.outcomes.iter().map(|outcome| outcome.word()).collect::<Vec<_>>().join(" or ");
        match expected.judge(&facts) {
            _ if entry.failure.outcomes.contains(&Outcome::Error) => return None,
            (Verdict::Flaky, None) => {
                own.editor.append(Kind::Flaky, &entry);
                return Some(format!("flaky {what}"));
            }
            (Verdict::Fixed, _) if expected.known.iter().all(is_spent) => {
                expected.known.iter().for_each(|placed| own.editor.remove(Kind::Known, placed.entry.position));
                return Some("removed as fixed".into());
            }
            (Verdict::Fixed, _) => {
                (entry.failure, what) = (Failure { outcomes: vec![Outcome::Pass], ..Failure::default() }, "pass".into())
            }
            (Verdict::Regressed, _) => {}
            (Verdict::Known, _) => {
                let (outcome, signature) = facts.attempts[0];
                let wide =
                    expected.known_as(outcome, signature).filter(|placed| is_wide(placed.entry, outcome, signature))?;
                (entry.bug, entry.reason) = (wide.entry.bug.clone(), wide.entry.reason.clone());
                what = format!("narrowed to this {what}");
            }
            _ => return None,
        }
        let named: Vec<_> = expected.known.iter().filter(|placed| own.names_test(placed)).collect();
        match named.first() {
            Some(first) => own.editor.replace(Kind::Known, first.entry.position, &entry),
            None => own.editor.append(Kind::Known, &entry),
        }
        named.iter().skip(1).for_each(|placed| own.editor.remove(Kind::Known, placed.entry.position));
        Some(what)
    }

    /// The run can show that every test of an entry passes only if it ran all of them.
    fn all_fixed(&self, file: &File, knowledge: &TargetExpectations) -> HashMap<usize, bool> {
        let (plan, scenarios) = (&self.run.manifest.plan, &self.run.manifest.scenarios);
        let mut fixed = HashMap::new();
        if !plan.filters.is_empty() || plan.tests.len() < plan.total || !self.args.filters.is_empty() {
            return fixed;
        }
        let is_in_suite = |text: &str| text.match_indices('/').any(|(end, _)| scenarios.contains_key(&text[..end]));
        for record in self.records {
            let case = case_of(&record.test);
            let expected = Expected { ran: None, ..knowledge.expected(case) };
            let passes = matches!(expected.judge(&record.facts()).0, Verdict::Ok | Verdict::Fixed);
            for entry in file.entries_for(case).into_iter().filter(|entry| entry.kind == Kind::Known) {
                *fixed
                    .entry(entry.position)
                    .or_insert_with(|| entry.tests.iter().all(|tests| is_in_suite(tests.text()))) &= passes;
            }
        }
        fixed
    }

    fn wants_snapshot(&self, record: &Record) -> bool {
        let has_changed = |(outcome, signature): &(Outcome, &str)| {
            *outcome == Outcome::Changed || signature.ends_with(snapshot::DIFFERS)
        };
        let takes_first = self.args.snapshots || self.target.is_own() || self.target.is_pinned();
        record.counted().iter().all(has_changed)
            || takes_first && record.evidence.has_snapshot && !record.outcome.is_failure()
    }

    fn take_snapshot(&self, record: &Record, expectations: &Expectations) -> Result<Option<String>, Problem> {
        // Identical cards share the first one's.
        let code = record.evidence.files.get("code").filter(|_| without_card_number(&record.test) == record.test);
        let Some(code) = code else { return Ok(None) };
        let code = Files::Disk.text(&inside(self.run, &self.run.folder, code)?)?;
        if expectations
            .snapshot(&record.test)
            .is_some_and(|stored| snapshot::code_of(&stored).trim_end() == code.trim_end())
        {
            return Ok(None);
        }
        let path = inside(self.run, self.folder, snapshot::path(&record.test))?;
        write_whole(&path, snapshot::file_text(&code))?;
        Ok(Some(format!("{}: snapshot", path.display())))
    }
}

/// What would have happened, had the test's code been its snapshot.
fn with_new_snapshot(record: &Record) -> Facts<'_> {
    let mut facts = record.facts();
    if facts.attempts.iter().all(|attempt| attempt.0 == Outcome::Changed) && record.evidence.files.contains_key("code")
    {
        facts.attempts = vec![(Outcome::Pass, "")];
    }
    for (_, signature) in &mut facts.attempts {
        *signature =
            signature.strip_suffix(snapshot::DIFFERS).and_then(|rest| rest.strip_suffix("; ")).unwrap_or(signature);
    }
    facts
}

/// Whether an entry would cover other failures than this one, and nothing shows that its author meant it to.
/// A hang has only one signature, and may be a lost device the next time.
fn is_wide(entry: &Entry, outcome: Outcome, signature: &str) -> bool {
    let Failure { signatures, exact, max_wrong, .. } = &entry.failure;
    let has_counts = |text: &str| signature::wrong_elements(text) > 0;
    let counts_nothing =
        has_counts(signature) && max_wrong.is_none() && !signatures.iter().any(|part| has_counts(part));
    let is_whole = entry.names_one_test() && *signatures == [signature];
    !exact
        && !matches!(outcome, Outcome::Hang | Outcome::DeviceLost)
        && (signatures.is_empty() && max_wrong.is_none() || counts_nothing || is_whole)
}
