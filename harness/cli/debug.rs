//! `gauntlet debug`.

use std::io::{self, Write};
use std::mem;

use super::subject::SubjectFlags;
use super::{Error, Exit};
use crate::job::{Depth, Outcome};
use crate::oracle;
use crate::plan::{Test, processors};
use crate::report::text::plain;

/// Run one test in the foreground, with no deadline or retry, under a debugger if you name one
#[derive(Debug, clap::Args)]
#[command(
    mut_arg("flags", |command| command.value_name("COMMAND").help_heading(None).help(COMMAND_HELP)),
    mut_arg("timeout", |timeout| timeout.hide(true)),
    after_help = "Examples:
  gauntlet debug loop-values/uniform-counter.comp@lavapipe-26
  gauntlet debug loop-values/uniform-counter.comp@dev-radv-navi21 --mesa dev=build -- gdb --args
  gauntlet debug loop-values/uniform-counter.comp@lavapipe-26 -- valgrind
  gauntlet debug loop-values/uniform-counter.comp@lavapipe-system -- renderdoccmd capture -w -d . -c frame"
)]
pub struct Args {
    /// A further compiler flag, which other commands take after `--`
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    flag: Vec<String>,
    #[command(flatten)]
    subject: SubjectFlags,
    // These are ignored, so that `debug` can take the place of `run` in the command that repeats a test.
    #[arg(long = "expectations", alias = "repeat", hide = true)]
    _valued: Vec<String>,
    #[arg(long = "measure", alias = "mutate", hide = true, action = clap::ArgAction::Count)]
    _switches: u8,
}

const COMMAND_HELP: &str = "What starts the process that holds the driver or compiler, such as `gdb --args`";

pub fn run(Args { flag, subject: mut flags, .. }: Args) -> Result<Exit, Error> {
    let wrapper = mem::replace(&mut flags.suite.lone.flags, flag);
    let (mut subject, catalog) = (flags.load()?, flags.targets.own.load()?);
    let target = flags.target(&catalog)?;
    if let Some(program) = wrapper.first() {
        which::which(program).map_err(|_| Error::usage(format!("there is no program `{program}`")))?;
    }
    let takes_it = subject.case.needs.language.is_none_or(|language| target.parts.takes(language));
    let refusal = (!takes_it).then(|| format!("{} does not take this language; name another --target", target.name));
    if let Some(why) = refusal.or_else(|| Test::new(&subject.scenario, &subject.case, &target).skip(None)) {
        return Err(Error { exit: Exit::Fail, message: format!("nothing ran: {why}") });
    }
    let runner = flags.runner(&catalog, [&target], &mut subject)?;
    let processor = processors(&subject.case.needs, &target).into_iter().flatten().next();
    let work = &mut subject.job.work;
    work.arch = work.arch.take().or(processor.map(str::to_owned));
    work.wants_code |= target.parts.keeps_code();
    let attempt = runner.debug(&target, &subject.job, &wrapper).map_err(Error::incomplete)?;

    let (finding, executed) = (&attempt.finding, attempt.depth == Depth::Executed);
    let left_out = oracle::left_out(&subject.job, &attempt.seen, finding, executed, target.parts.arch());
    let (said, exit) = match (finding.outcome, left_out) {
        (Outcome::Pass, Some(why)) => (format!("skip: {why}"), Exit::Fail),
        (Outcome::Pass, None) if executed => ("pass (executed)".into(), Exit::Pass),
        (Outcome::Pass, None) => ("pass (only compiled)".into(), Exit::Pass),
        _ => (format!("{finding} (phase {})", finding.phase), Exit::Fail),
    };
    // The detail of a crash is what the terminal has shown already.
    let detail = finding.detail.lines().filter(|_| finding.outcome != Outcome::Crash).map(str::to_owned);
    let lines: String =
        detail.chain(finding.mismatches.iter().map(ToString::to_string)).map(|it| format!("\n  {it}")).collect();
    let processor = subject.job.work.arch.as_ref().filter(|_| subject.case.needs.arch.is_none());
    let name = subject.name() + &processor.map(|processor| format!(".{processor}")).unwrap_or_default();
    writeln!(io::stdout(), "{}", plain(&format!("{name}@{}: {said}{lines}", target.name)))?;
    Ok(exit)
}
