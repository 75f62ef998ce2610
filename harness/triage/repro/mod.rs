//! A folder with which a maintainer can repeat a failure without this program.

mod amber;

mod private;
mod script;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Subject, write_files};
use crate::input::{Problem, without_dots};
use crate::job::Depth;
use crate::journal::TargetRecord;
use crate::report::text::{code_block, code_span, excerpt, line};
use crate::run::{Attempt, log_of};
use crate::scenario;
use crate::targets::Target;
use private::Private;
use script::Script;

/// The most of a source or a log that goes into the report, in bytes. A tracker takes about 64 kB in all.
const QUOTED: usize = 16 << 10;

pub struct Failure<'a> {
    pub subject: &'a Subject,
    pub target: &'a Target,
    pub record: TargetRecord,
    pub attempt: Attempt,
}

impl Failure<'_> {
    pub fn write(&self, folder: &Path) -> Result<(), Problem> {
        let private = Private::of_this_user();
        let script = Script::of(self, &private);
        let log = log_of(std::slice::from_ref(&self.attempt));
        let identity = serde_json::to_string_pretty(&self.record).expect("a record has only strings for keys");
        let texts = [
            ("report.md", self.report(&script, &log)),
            ("repro.sh", script.text(self)),
            ("log.txt", log),
            ("identity.json", identity),
        ];
        let texts = texts.into_iter().map(|(name, text)| (name.to_owned(), text)).chain(script.files);
        let mut files: Vec<_> = texts.map(|(name, text)| (name, text.into_bytes())).collect();
        files.extend(self.scenario().into_iter().map(|(name, bytes)| (format!("scenario/{name}"), bytes)));
        for (_, bytes) in files.iter_mut().filter(|(name, _)| !name.ends_with(".bin")) {
            if let Ok(text) = str::from_utf8(bytes) {
                *bytes = private.hide(text, "~", "user").into_bytes();
            }
        }
        files.extend(self.attempt.finding.images.iter().map(|(role, png)| (format!("{role}.png"), png.clone())));
        write_files(folder, &files)?;
        let path = folder.join("repro.sh");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))
            .map_err(|error| Problem::unwritable(&path, &error))
    }

    /// The one case, with every value spelled out. Where a scenario cannot say that, the files that it came from.
    fn scenario(&self) -> Vec<(String, Vec<u8>)> {
        let Subject { scenario, case, job, .. } = self.subject;
        let name = case.name.split('.').next().unwrap_or_default();
        scenario::write(job, name, &scenario.title, &scenario.bugs).unwrap_or_else(|_| self.original_files())
    }

    /// The scenario's file and, in turn, each file that a word in one names, laid out as they were.
    fn original_files(&self) -> Vec<(String, Vec<u8>)> {
        let files = self.subject.root.files;
        let first = without_dots(&self.subject.scenario.file);
        let (mut seen, mut waiting, mut found) =
            (BTreeSet::from([first.clone()]), vec![first], Vec::<(PathBuf, _)>::new());
        while let Some(path) = waiting.pop() {
            let Ok(bytes) = files.bytes(&path) else { continue };
            let words =
                str::from_utf8(&bytes).unwrap_or_default().split(|c: char| c.is_whitespace() || "\"',[]".contains(c));
            let named = words
                .filter(|word| word.contains('.') && !word.starts_with('/'))
                .map(|word| without_dots(&path.with_file_name(word)));
            waiting.extend(named.filter(|other| seen.insert(other.clone())));
            found.push((path, bytes));
        }
        let holds_all = |folder: &&Path| {
            found.iter().all(|(path, _)| path.strip_prefix(folder).is_ok_and(|rest| !rest.starts_with("..")))
        };
        let top = found.first().and_then(|(first, _)| first.ancestors().skip(1).find(holds_all)).map(Path::to_owned);
        let below = |path: &Path| Some(path.strip_prefix(top.as_ref()?).ok()?.display().to_string());
        found.into_iter().filter_map(|(path, bytes)| Some((below(&path)?, bytes))).collect()
    }

    fn report(&self, script: &Script, log: &str) -> String {
        let Attempt { finding, depth, .. } = &self.attempt;
        let identity = self.record.identity.clone().unwrap_or_default();
        let mut report = format!("# {}: {}\n\n", line(&identity.description), code_span(&finding.to_string()));
        let kind = match (depth, identity.hardware) {
            (Depth::Compiled, _) => "compiled, not executed",
            (Depth::Executed, true) => "executed on hardware",
            (Depth::Executed, false) => "executed on a software driver",
        };
        let driver = format!("{} {}", identity.driver, identity.version);
        let arch = self.subject.job.work.arch.as_ref().or(identity.arch.as_ref());
        let facts = [
            ("Test", &self.subject.name()),
            ("Title", &self.subject.scenario.title),
            ("Version", &driver),
            ("Device", &identity.device),
        ];
        let facts = facts
            .into_iter()
            .chain(arch.map(|arch| ("Processor", arch)))
            .chain(identity.details.iter().map(|(key, value)| (key.as_str(), value)));
        for (what, fact) in facts.filter(|(_, fact)| !fact.is_empty()) {
            let _ = writeln!(report, "- {what}: {}", code_span(fact));
        }
        let _ = writeln!(report, "- It ended in the {} phase: {kind}", finding.phase);
        for bug in &self.subject.scenario.bugs {
            let _ = writeln!(report, "- Perhaps related: <{}>", line(bug));
        }

        report += "\n## To repeat it\n\nRun `repro.sh`, which comes to this:\n\n";
        report += &code_block("sh", &script.commands.join("\n"));
        for program in &self.subject.job.work.programs {
            let input =
                script.files.iter().find(|(name, text)| name.starts_with("input") && text.ends_with(&program.text));
            let name = code_span(input.map_or(&program.name, |(name, _)| name));
            let prelude = if input.is_some_and(|(_, text)| *text != program.text) {
                ", after its prelude of built-ins"
            } else {
                ""
            };
            let _ = write!(report, "\n\n{name}{prelude}:\n\n{}", code_block("", &excerpt(&program.text, QUOTED)));
        }
        let _ = writeln!(report, "\n\n## What happens\n\n{}", code_block("text", &excerpt(log, QUOTED)));
        report
            + "\n`scenario/` holds the test, with its inputs and expected values, for `gauntlet run --suite scenario` of gpu-gauntlet.\n"
    }
}
