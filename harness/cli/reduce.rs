//! `gauntlet reduce`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::repro::does_not_fail;
use super::select::seconds;
use super::subject::SubjectFlags;
use super::{Error, Exit};
use crate::report::text::{count, line};
use crate::triage::reduce::{Goal, Guards, Progress, Reduction, Refusal};
use crate::triage::{is_bug, require_empty};
use crate::worker::catch_signals;

/// How often progress is told where there is no terminal.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// Shrink a failing input while its signature holds, and write it as a scenario
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet reduce crash.ll --arch gfx942 --target llvm-20 --output small
  gauntlet reduce my/test.cl@pocl-7 --suite my-suite --good pocl-6 --output small")]
pub struct Args {
    /// The folder to make. It always holds the smallest input so far
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// A target on which the result must still pass [default: the newest version at hand that does]
    #[arg(long, value_name = "TARGET", help_heading = "Targets")]
    good: Option<String>,
    /// When to stop with the best so far
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "600")]
    budget: Duration,
    #[command(flatten)]
    subject: SubjectFlags,
}

pub fn run(Args { output, good, budget, subject: flags }: Args) -> Result<Exit, Error> {
    require_empty(&output)?;
    let (mut subject, catalog) = (flags.load()?, flags.targets.own.load()?);
    let target = &flags.target(&catalog)?;
    let named = flags.resolve(&catalog, good.as_slice())?.pop();
    let guards = Guards::at_hand(&catalog, &subject, target, named, flags.targets.references(&catalog)?);
    let runner = flags.runner(&catalog, guards.all().into_iter().chain([target]), &mut subject)?;

    let failure = subject.find_failure(&runner, target).map_err(Error::incomplete)?;
    if !is_bug(&failure.finding) {
        return Err(does_not_fail(&subject.name(), &target.name, &failure));
    }
    let mut goal = Goal::new(&subject, &runner, target, failure, &guards)?;
    let start = goal.start().map_err(|refusal| match refusal {
        Refusal::Usage(why) => Error::usage(why),
        Refusal::Incomplete(why) => Error::incomplete(why),
    })?;
    let mut out = io::stdout();
    start.terms.iter().try_for_each(|text| writeln!(out, "{}", line(text)))?;

    catch_signals()?;
    let (bar, mut told) = (ProgressBar::new_spinner(), Instant::now());
    let mut show = |Progress { stage, lines, tries }| {
        let text = format!("{stage}: {} after {}", count(lines, "line"), count(tries, "attempt"));
        if bar.is_hidden() && told.elapsed() > HEARTBEAT {
            told = Instant::now();
            let _ = writeln!(io::stderr(), "{text}");
        }
        bar.set_message(text);
    };
    let ended = Reduction::run(goal, start, &output, budget, &mut show);
    bar.finish_and_clear();
    let ended = ended?;
    let stopped = if ended.stopped { " It was stopped early; this is the best so far." } else { "" };
    let good = ended.good.map(|good| format!(", whose test passes on {good}")).unwrap_or_default();
    let (before, source) = (count(ended.before, "line"), ended.source.display());
    writeln!(out, "Reduced {before} to {}: {source}{good}.{stopped}", ended.after)?;
    Ok(Exit::Pass)
}
