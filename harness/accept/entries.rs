//! Edits the entries of one file so that they list a run's failures.

use std::collections::HashMap;
use std::path::PathBuf;

use super::snapshots::with_new_snapshot;
use super::{Request, inside};
use crate::backend::{Identity, NamedCompiler};
use crate::expectation::edit::{Editor, NewEntry};
use crate::expectation::{
    Entry, EntryRef, Expectations, Expected, Failure, File, Ground, Kind, TargetExpectations, Verdict,
};
use crate::input::Problem;
use crate::job::{Outcome, Part};
use crate::journal::Record;
use crate::oracle::signature;
use crate::targets::TargetName;

/// The results of one target, on their way into one file.
pub struct Acceptance<'a> {
    pub request: &'a Request<'a>,
    pub name: &'a TargetName,
    pub identity: &'a Identity,
    pub records: &'a [&'a Record],
    /// The compiler whose file it is. `None` for the target's own file.
    pub compiler: Option<(Part, &'a NamedCompiler)>,
}

/// The file that is edited.
struct Own<'a> {
    /// `None` if there is none yet.
    file: Option<&'a File>,
    editor: Editor,
    /// By position, whether the run shows that all the tests of a `[[known]]` entry now pass.
    all_fixed: HashMap<usize, bool>,
}

impl Own<'_> {
    fn holds(&self, cited: &EntryRef) -> bool {
        self.file.is_some_and(|own| std::ptr::eq(own, cited.file))
    }

    fn names_test(&self, cited: &EntryRef) -> bool {
        self.holds(cited) && cited.entry.names_one_test()
    }
}

impl Acceptance<'_> {
    /// Makes the edits, and returns a line for each.
    pub fn write(&self, expectations: &Expectations) -> Result<Vec<String>, Problem> {
        let listed = expectations.about(self.name, self.identity);
        let (name, identity) =
            self.compiler.map_or((self.name.clone(), self.identity), |(_, it)| (it.name.clone().into(), &it.identity));
        let file = expectations.about(&name, identity).own_file();
        let (path, editor) = match file {
            Some(file) => (file.path.clone(), Editor::open(&file.path)?),
            None => self.new_file(&name)?,
        };
        // Only some of a compiler's tests run on any one executor.
        let all_fixed = file.filter(|_| self.compiler.is_none()).map(|file| self.all_fixed(file, &listed));
        let mut own = Own { file, editor, all_fixed: all_fixed.unwrap_or_default() };
        let part = self.compiler.map(|(part, _)| part);
        let mut said = Vec::new();
        for record in self.records.iter().filter(|record| record.reach().is_some()) {
            let expected = Expected { ran: None, ..listed.expected(record.test.case()) };
            if self.compiler_at_fault(record, &expected) == part {
                let expected = expected.of_part(part.or(self.name.compiler().is_none().then_some(Part::Executor)));
                let what = self.edit(record, &expected, &mut own);
                said.extend(what.map(|what| format!("{}: {what}: {}", path.display(), record.test.case())));
            }
        }
        if !said.is_empty() {
            own.editor.save()?;
        }
        Ok(said)
    }

    /// The compiler whose file a result belongs in, if it is about that compiler wherever it is a part.
    fn compiler_at_fault(&self, record: &Record, expected: &Expected) -> Option<Part> {
        let facts = with_new_snapshot(record);
        let part = match expected.judge(&facts) {
            (Verdict::Fixed | Verdict::Known, Some(Ground::Entry(cited))) => cited.part?,
            _ => facts.part?,
        };
        let is_general = match part {
            Part::Executor => false,
            Part::FrontEnd => self.name.compiler().is_none(),
            // An entry about the composed target would override the compiler's.
            Part::Compiler => !expected.has_other_processor && expected.known.iter().all(|cited| cited.part.is_some()),
        };
        is_general.then_some(part)
    }

    /// A file that has the target's name may be about other targets or versions, and is then left alone.
    fn new_file(&self, name: &str) -> Result<(PathBuf, Editor), Problem> {
        let plain = inside(self.request.run, self.request.folder, format!("{name}.toml"))?;
        let numbered = (2..).map(|number| self.request.folder.join(format!("{name}.{number}.toml")));
        let path = std::iter::once(plain.clone()).chain(numbered).find(|path| !path.exists()).unwrap_or_default();
        let editor = Editor::open(&path)?;
        Ok((path.clone(), if path == plain { editor } else { editor.about(name) }))
    }

    /// Returns what it did.
    fn edit(&self, record: &Record, expected: &Expected, own: &mut Own) -> Option<String> {
        let facts = with_new_snapshot(record);
        let mut entry = NewEntry {
            test: record.test.case().to_owned(),
            failure: Failure::of(&facts.attempts),
            bug: self.request.bug.clone(),
            reason: self.request.reason.clone(),
            ..NewEntry::default()
        };
        let is_spent = |cited: &EntryRef| {
            own.names_test(cited) || own.holds(cited) && own.all_fixed.get(&cited.entry.position) == Some(&true)
        };
        let mut what = entry.failure.outcomes.iter().map(|outcome| outcome.word()).collect::<Vec<_>>().join(" or ");
        match expected.judge(&facts) {
            _ if entry.failure.outcomes.contains(&Outcome::Error) => return None,
            (Verdict::Flaky, None) => {
                own.editor.append(Kind::Flaky, &entry);
                return Some(format!("flaky {what}"));
            }
            (Verdict::Fixed, _) if expected.known.iter().all(is_spent) => {
                expected.known.iter().for_each(|cited| own.editor.remove(Kind::Known, cited.entry.position));
                return Some("removed as fixed".into());
            }
            (Verdict::Fixed, _) => {
                (entry.failure, what) = (Failure { outcomes: vec![Outcome::Pass], ..Failure::default() }, "pass".into())
            }
            (Verdict::Regressed, _) => {}
            (Verdict::Known, _) => {
                let (outcome, signature) = facts.attempts[0];
                let wide =
                    expected.known_as(outcome, signature).filter(|cited| is_wide(cited.entry, outcome, signature))?;
                (entry.bug, entry.reason) = (wide.entry.bug.clone(), wide.entry.reason.clone());
                what = format!("narrowed to this {what}");
            }
            _ => return None,
        }
        let named: Vec<_> = expected.known.iter().filter(|cited| own.names_test(cited)).collect();
        match named.first() {
            Some(first) => own.editor.replace(Kind::Known, first.entry.position, &entry),
            None => own.editor.append(Kind::Known, &entry),
        }
        named.iter().skip(1).for_each(|cited| own.editor.remove(Kind::Known, cited.entry.position));
        Some(what)
    }

    /// The run can show that every test of an entry passes only if it ran all of them.
    fn all_fixed(&self, file: &File, listed: &TargetExpectations) -> HashMap<usize, bool> {
        let (plan, scenarios) = (&self.request.run.manifest.plan, &self.request.run.manifest.scenarios);
        let mut fixed = HashMap::new();
        if !plan.is_whole() || !self.request.filters.is_empty() {
            return fixed;
        }
        let is_in_suite = |text: &str| text.match_indices('/').any(|(end, _)| scenarios.contains_key(&text[..end]));
        for record in self.records {
            let case = record.test.case();
            let expected = Expected { ran: None, ..listed.expected(case) };
            let passes = matches!(expected.judge(&record.facts()).0, Verdict::Ok | Verdict::Fixed);
            for entry in file.entries_for(case).into_iter().filter(|entry| entry.kind == Kind::Known) {
                *fixed
                    .entry(entry.position)
                    .or_insert_with(|| entry.tests.iter().all(|tests| is_in_suite(tests.text()))) &= passes;
            }
        }
        fixed
    }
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
