//! A folder with which a maintainer can repeat a failure without this program.

mod amber;

mod private;
mod script;

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::{Subject, claim_empty};
use crate::input::{Problem, write_new};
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
    /// The flags that define the user's own targets.
    pub own: Vec<String>,
}

impl Failure<'_> {
    /// Returns the names of the files that mention the user. Those are the test's own, which are never rewritten.
    pub fn write(&self, folder: &Path) -> Result<Vec<String>, Problem> {
        let private = Private::of_this_user();
        let Subject { root, scenario, case, job } = self.subject;
        // The one case with every value spelled out. Where a scenario cannot say that, the files that it reads.
        let stem = case.name.split('.').next().unwrap_or_default();
        let (test, filter) = match scenario::write(job, stem, &scenario.title, &scenario.bugs) {
            Ok(files) => (files, None),
            // A piglit file comes with all of its subtests.
            Err(_) => (scenario::extract(root.files, scenario, case)?, case.recipe.is_none().then_some(&*case.name)),
        };
        let script = Script::of(self, filter, &private);
        let log = private.hide_in_prose(&log_of(std::slice::from_ref(&self.attempt)));
        let identity = serde_json::to_string_pretty(&self.record).expect("a record has only strings for keys");
        // The report is the last, so that a folder which has one is whole.
        let texts = [
            ("identity.json", private.hide_in_prose(&identity)),
            ("log.txt", log.clone()),
            ("repro.sh", script.text(self, &private)),
            ("report.md", self.report(&script, &log, &private)),
        ];
        let mut files: Vec<_> = test.into_iter().map(|(name, bytes)| (format!("scenario/{name}"), bytes)).collect();
        files.extend(self.attempt.finding.images.iter().map(|(role, png)| (format!("{role}.png"), png.clone())));
        let texts = script.files.into_iter().chain(texts.map(|(name, text)| (name.to_owned(), text)));
        files.extend(texts.map(|(name, text)| (name, text.into_bytes())));

        let _claimed = claim_empty(folder)?;
        files.iter().try_for_each(|(name, bytes)| write_new(&folder.join(name), bytes))?;
        let path = folder.join("repro.sh");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))
            .map_err(|error| Problem::unwritable(&path, &error))?;
        let mentions_user = |bytes: &[u8]| {
            let text = String::from_utf8_lossy(bytes);
            private.hide_in_prose(&text) != text
        };
        Ok(files.into_iter().filter(|(_, bytes)| mentions_user(bytes)).map(|(name, _)| name).collect())
    }

    fn report(&self, script: &Script, log: &str, private: &Private) -> String {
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

        let mut report = private.hide_in_prose(&report);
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
