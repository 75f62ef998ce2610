//! The one test or file that `repro`, `bisect` and `reduce` are about.

use std::path::Path;
use std::time::Duration;

use super::select::{SuiteFlags, TargetFlags, WorkFlags, roots};
use super::{Error, downloads};
use crate::backend::emulated;
use crate::expectation::Expectations;
use crate::job::Check;
use crate::plan::TestName;
use crate::plan::case_name;
use crate::run::{Runner, Settings};
use crate::targets::Target;
use crate::targets::catalog::Catalog;
use crate::triage::Subject;

/// How many cases are named when a name fits several.
const NAMED: usize = 20;

#[derive(Debug, clap::Args)]
pub struct SubjectFlags {
    /// A test's name, with or without its target, or a part that fits one; or a source file or a scenario with one case
    #[arg(value_name = "TEST-or-FILE")]
    pub name: TestName,
    #[command(flatten)]
    pub work: WorkFlags,
    #[command(flatten)]
    pub targets: TargetFlags,
    #[command(flatten)]
    pub suite: SuiteFlags,
}

impl SubjectFlags {
    fn is_file(&self) -> bool {
        self.suite.suite.is_empty() && Path::new(&*self.name).exists()
    }

    /// The target in the test's name.
    pub fn named_target(&self) -> Option<String> {
        Some(self.name.target().to_string()).filter(|target| !target.is_empty() && !self.is_file())
    }

    pub fn has_arch(&self) -> bool {
        !self.suite.lone.arch.is_empty()
    }

    /// `--arch` and compiler flags apply to a test of a scenario too.
    pub fn load(&self) -> Result<Subject, Error> {
        let (paths, wanted) = if self.is_file() {
            (vec![self.name.to_string().into()], "")
        } else {
            (self.suite.suite.clone(), self.name.case())
        };
        let lone = &self.suite.lone;
        if lone.arch.len() > 1 {
            return Err(Error::usage("give one --arch"));
        }
        let for_files = if paths.is_empty() { Default::default() } else { lone.clone() };
        let suite = SuiteFlags { suite: paths.clone(), lone: for_files }.load()?;
        let all = || {
            suite
                .scenarios
                .iter()
                .flat_map(|scenario| scenario.cases.iter().map(move |case| (case_name(scenario, case), scenario, case)))
        };
        // The name of a test on the emulator ends in a processor, even if its case names none.
        let emulated =
            wanted.rsplit_once('.').filter(|(_, last)| emulated::processors().any(|(name, _)| name == *last));
        let named = |wanted: &str| all().find(|(name, ..)| name == wanted);
        let exact = named(wanted).or_else(|| named(emulated?.0));
        let fits = |(name, ..): &(String, _, _)| {
            name.contains(wanted) || emulated.is_some_and(|(case, _)| name.ends_with(case))
        };
        let found: Vec<_> = exact.map_or_else(|| all().filter(fits).collect(), |one| vec![one]);
        let (scenario, case) = match found[..] {
            [(_, scenario, case)] => (scenario, case),
            [] if !suite.problems.is_empty() => return Err(suite.problems.clone().into()),
            [] => {
                return Err(Error::usage(format!(
                    "`{}` is neither a file nor a test; `gauntlet list` shows the tests",
                    self.name
                )));
            }
            _ => {
                let names: String = found.iter().take(NAMED).map(|(name, ..)| format!("\n  {name}")).collect();
                let suite = if self.is_file() { format!(", with --suite {}", self.name) } else { String::new() };
                return Err(Error::usage(format!(
                    "`{}` fits {} cases; name one of them{suite}:{names}",
                    self.name,
                    found.len()
                )));
            }
        };
        let mut job = (case.lower)()?;
        // A changed snapshot is no bug to look into.
        job.checks.retain(|check| !matches!(check, Check::Snapshot));
        job.work.arch = lone
            .arch
            .first()
            .map(|arch| arch.to_lowercase())
            .or(job.work.arch)
            .or(emulated.map(|(_, processor)| processor.to_owned()));
        for program in job.work.programs.iter_mut().filter(|_| !case.is_lone) {
            program.flags.extend(lone.flags.iter().cloned());
        }
        let root = roots(&paths, "suite").into_iter().find(|root| scenario.file.starts_with(&root.path));
        let root = root.ok_or_else(|| Error::usage(format!("{} is outside the suite", scenario.file.display())))?;
        Ok(Subject { root, scenario: scenario.clone(), case: case.clone(), job })
    }

    /// The flags that define the user's own targets, with paths that hold in any folder.
    pub fn own_targets(&self) -> Vec<String> {
        TargetFlags { device: None, ..self.targets.clone() }.spelled()
    }

    /// The targets of these names and sets, in the order given.
    pub fn resolve(&self, catalog: &Catalog, names: &[String]) -> Result<Vec<Target>, Error> {
        let mut targets = Vec::<Target>::new();
        for name in names {
            let selection = TargetFlags { target: vec![name.clone()], ..self.targets.clone() }.select(catalog, &[])?;
            // One of identical cards is enough.
            let is_wanted = |new: &Target| new.name == *name || new.name == new.name.model();
            let new = selection.targets.into_iter().filter(is_wanted);
            let mut new: Vec<_> = new.filter(|new| targets.iter().all(|old| old.name != new.name)).collect();
            // The versions that a glob names go from old to new.
            new.sort_by_cached_key(|target| {
                let parts = target.name.split(['-', '+']);
                parts.map(|part| part.parse::<u32>().map_err(|_| part.to_owned())).collect::<Vec<_>>()
            });
            targets.extend(new);
        }
        Ok(targets)
    }

    /// The one target: that of `--target`, of the test's name, or of `--toolchain` or `--mesa`; or else the default toolchain.
    pub fn target(&self, catalog: &Catalog) -> Result<Target, Error> {
        let own = self.targets.own.builds().next().map(|(_, name, _)| name.clone());
        let other = || self.named_target().or(own).unwrap_or_else(|| catalog.default_toolchain());
        let names = if self.targets.target.is_empty() { vec![other()] } else { self.targets.target.clone() };
        let targets: [_; 1] = self.resolve(catalog, &names)?.try_into().map_err(|several: Vec<Target>| {
            let names: Vec<_> = several.iter().map(|target| target.name.as_str()).collect();
            Error::usage(format!("name one target of these with --target: {}", names.join(", ")))
        })?;
        Ok(targets.into_iter().next().expect("there is one"))
    }

    /// As [`Self::runner_for`]. The subject gets the values that it awaits from `--reference`.
    pub fn runner<'a>(
        &self,
        catalog: &'a Catalog,
        targets: impl IntoIterator<Item = &'a Target> + Clone,
        subject: &mut Subject,
    ) -> Result<Runner<'a>, Error> {
        let runner = self.runner_for(catalog, targets, self.work.timeout.or(subject.case.timeout))?;
        runner.complete(&mut subject.job, None).map_err(Error::incomplete)?;
        Ok(runner)
    }

    /// Fetches what `targets` need, saying the size first. One that cannot be fetched does not start.
    pub fn runner_for<'a>(
        &self,
        catalog: &'a Catalog,
        targets: impl IntoIterator<Item = &'a Target> + Clone,
        timeout: Option<Duration>,
    ) -> Result<Runner<'a>, Error> {
        static NONE: Expectations = Expectations { layers: Vec::new() };
        let references = self.targets.references(catalog)?;
        let needed = [Vec::from_iter(targets.clone()), references.iter().collect()].concat();
        let prepare = downloads::all_of(&catalog.cache, needed, self.work.offline);
        Ok(Runner::new(targets, &NONE, Settings { timeout, ..Settings::default() }, prepare)
            .with_references(&references))
    }
}
