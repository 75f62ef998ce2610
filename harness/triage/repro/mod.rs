//! A folder with which a maintainer can repeat a failure without this program.

mod amber;
mod headers;
mod private;
mod script;
mod tools;

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::{Subject, claim_empty};
use crate::backend::CompilerPart;
use crate::input::{Problem, write_new};
use crate::job::Depth;
use crate::journal::TargetRecord;
use crate::pins::Cache;
use crate::report::text::{code_block, code_span, excerpt, line};
use crate::run::{Attempt, Runner, component, log_of};
use crate::scenario::{self, TestFiles};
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
    pub cache: &'a Cache,
}

impl Failure<'_> {
    /// The part of the target that is at fault, where that is known.
    pub fn component(&self) -> Option<&str> {
        component(&self.target.parts, &self.attempt.finding, &self.attempt.seen)
    }

    /// The compiler that is at fault, unless that is the driver's own.
    fn compiler(&self) -> Option<&CompilerPart> {
        let (parts, component) = (&self.target.parts, self.component());
        let mut compilers = parts.compilers.iter().chain(parts.front_end());
        compilers.find(|compiler| parts.executor.is_none() || Some(&*compiler.name) == component)
    }

    /// Returns the names of the files that mention the user. Those are the test's own, which are never rewritten.
    pub fn write(&self, runner: &Runner, folder: &Path) -> Result<Vec<String>, Problem> {
        let private = Private::of_this_user();
        let Subject { root, scenario, case, job } = self.subject;
        let mut job = job.clone();
        let headers = headers::take_along(&mut job);
        let test = scenario::extract(root.files, scenario, case, &job)?;
        // With other flags, `test` has its headers within its source.
        let as_written = (case.lower)().and_then(|own| scenario::extract(root.files, scenario, case, &own));
        let script = Script::of(self, &job, runner, &private);
        let log = private.hide(&log_of(std::slice::from_ref(&self.attempt)));
        let identity = serde_json::to_string_pretty(&self.record).expect("a record has only strings for keys");
        // The report is the last, so that a folder which has one is whole.
        let texts = [
            ("identity.json", private.hide(&identity)),
            ("log.txt", log.clone()),
            ("repro.sh", script.text(self)),
            ("report.md", self.report(&script, &as_written.unwrap_or_default(), &log, &private)),
        ];
        let mut files: Vec<_> = test.into_iter().map(|(name, bytes)| (format!("scenario/{name}"), bytes)).collect();
        files.extend(script.files.into_iter().chain(headers));
        files.extend(self.attempt.finding.images.iter().map(|(role, png)| (role.file_name(), png.clone())));
        for array in &self.attempt.finding.arrays {
            files.push((array.role.file_name(), array.bytes().map_err(|error| Problem::unwritable(folder, &error))?));
        }
        files.extend(texts.map(|(name, text)| (name.to_owned(), text.into_bytes())));

        let _claimed = claim_empty(folder)?;
        files.iter().try_for_each(|(name, bytes)| write_new(&folder.join(name), bytes))?;
        let path = folder.join("repro.sh");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))
            .map_err(|error| Problem::unwritable(&path, &error))?;
        let mentions_user = |bytes: &[u8]| {
            let text = String::from_utf8_lossy(bytes);
            private.hide(&text) != text
        };
        Ok(files.into_iter().filter(|(_, bytes)| mentions_user(bytes)).map(|(name, _)| name).collect())
    }

    fn report(&self, script: &Script, test: &TestFiles, log: &str, private: &Private) -> String {
        let Attempt { finding, depth, .. } = &self.attempt;
        let whole = self.record.identity.clone().unwrap_or_default();
        // What goes wrong on the emulator is reported to those who make the compiler.
        let parts = &self.target.parts;
        let suspect = self.compiler().or(parts.compilers.first().filter(|_| parts.is_emulated()));
        let at_fault = whole.compilers.iter().find(|named| suspect.is_some_and(|part| part.name == named.name));
        let identity = at_fault.map_or(&whole, |named| &named.identity);
        let mut report = format!("# {}: {}\n\n", line(&identity.description), code_span(&finding.to_string()));
        let kind = match (depth, whole.hardware) {
            (Depth::Compiled, _) => "compiled, not executed",
            (Depth::Executed, _) if parts.is_emulated() => "executed on gpu-gauntlet's emulator, not on a card",
            (Depth::Executed, true) => "executed on hardware",
            (Depth::Executed, false) => "executed on a software driver",
        };
        let driver = format!("{} {}", identity.driver, identity.version);
        let arch = self.subject.job.work.arch.as_ref().or(whole.arch.as_ref());
        let executor = if parts.is_emulated() { "emulator" } else { "driver" };
        let component =
            self.component().map_or_else(|| format!("not known: the compiler or the {executor}"), String::from);
        let programs = self.subject.job.work.programs.iter();
        let used: Vec<_> =
            programs.filter_map(|program| Some(&self.target.parts.compiler_for(program)?.1.name)).collect();
        let feeding = identity
            .compilers
            .iter()
            .filter(|named| used.contains(&&named.name))
            .map(|named| format!("{} {}", named.identity.driver, named.identity.version));
        let facts = [
            ("Component", &component),
            ("Test", &self.subject.name()),
            ("Title", &self.subject.scenario.title),
            ("Version", &driver),
            ("Device", &identity.device),
            ("Compiled by", &feeding.collect::<Vec<_>>().join(", ")),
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

        let mut report = private.hide(&report);
        report += "\n## To repeat it\n\nRun `repro.sh`, which comes to this:\n\n";
        report += &code_block("sh", &script.commands.join("\n"));
        for program in &self.subject.job.work.programs {
            let input = script
                .files
                .iter()
                .find(|(name, text)| name.starts_with("input") && text.ends_with(program.source.bytes()));
            let name = code_span(input.map_or(&program.name, |(name, _)| name));
            let prelude = if input.is_some_and(|(_, text)| text != program.source.bytes()) {
                ", after its prelude of built-ins"
            } else {
                ""
            };
            let (text, headers) = headers::folded(program.text(), test);
            let headers: String =
                headers.iter().map(|name| format!(", without the lines of {}", code_span(name))).collect();
            if !text.is_empty() {
                let _ = write!(report, "\n\n{name}{prelude}{headers}:\n\n{}", code_block("", &excerpt(&text, QUOTED)));
            }
        }
        let _ = writeln!(report, "\n\n## What happens\n\n{}", code_block("text", &excerpt(log, QUOTED)));
        report
            + "\n`scenario/` holds the test, with its inputs and expected values, for `gauntlet run --suite scenario` of gpu-gauntlet.\n"
    }
}
