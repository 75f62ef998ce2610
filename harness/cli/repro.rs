//! `gauntlet repro`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::subject::SubjectFlags;
use super::{Error, Exit};
use crate::job::{Depth, Outcome};
use crate::report::text::line;
use crate::run::Attempt;
use crate::triage::repro::Failure;
use crate::triage::{is_bug, require_empty};

/// Write a folder with which a maintainer can repeat a failure without this program
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet repro memory/stack-array/flat-alloca.ll.gfx942@llvm-20 --output report
  gauntlet repro crash.ll --arch gfx942 --target llvm-20 --output report")]
pub struct Args {
    /// The folder to make
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    subject: SubjectFlags,
}

pub fn run(Args { output, subject: mut flags }: Args) -> Result<Exit, Error> {
    require_empty(&output)?;
    let (mut subject, catalog) = (flags.load()?, flags.targets.own.load()?);
    let target = &flags.target(&catalog)?;
    let runner = flags.runner(&catalog, [target], &mut subject)?;
    let attempt = subject.find_failure(&runner, target).map_err(Error::incomplete)?;
    if !is_bug(&attempt.finding) {
        return Err(does_not_fail(&subject.name(), &target.name, &attempt));
    }
    let said = format!("{}@{}\n  {}", subject.name(), target.name, line(&attempt.finding.to_string()));
    let (record, own) = (runner.start(target).0, flags.own_targets());
    // The deadline that shows a hang may be too short to compile the shaders for a script.
    drop(runner);
    flags.work.timeout = None;
    let runner = flags.runner(&catalog, [target], &mut subject)?;
    let failure = Failure { subject: &subject, target, record, attempt, own, cache: &catalog.cache };
    let said = failure.component().map_or(said.clone(), |component| format!("{said}\n  component: {component}"));
    for name in failure.write(&runner, &output)? {
        let file = output.join(name);
        writeln!(io::stderr(), "warning: {} holds your home folder or user name, as the test does", file.display())?;
    }
    writeln!(
        io::stdout(),
        "{said}\nThe report is {}, and repro.sh beside it repeats the failure.",
        output.join("report.md").display()
    )?;
    Ok(Exit::Pass)
}

pub(super) fn does_not_fail(test: &str, target: &str, attempt: &Attempt) -> Error {
    let ending = attempt.finding.to_string();
    let is_compiled = attempt.finding.outcome == Outcome::Pass && attempt.depth == Depth::Compiled;
    let depth = if is_compiled { ", where it is only compiled" } else { "" };
    let message = format!(
        "{test} ends in {} on {target}{depth}; name a target that fails it with --target, which `gauntlet bisect` finds. A changed snapshot is no failure here",
        ending.trim_end_matches(": ")
    );
    Error { exit: Exit::Fail, message }
}
