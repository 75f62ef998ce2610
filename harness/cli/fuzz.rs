//! `gauntlet fuzz`.

use std::io::{self, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use indicatif::{ProgressBar, ProgressStyle};

use super::select::{TargetFlags, WorkFlags, seconds};
use super::{Error, Exit, downloads};
use crate::backend::{CompilerKind, emulated};
use crate::expectation::Expectations;
use crate::fuzz::{Campaign, Finding, Findings, State, emit, languages, report, seed_of};
use crate::input::{Problem, write_whole};
use crate::job::CodeKind;
use crate::journal::Folder;
use crate::process::locked;
use crate::report::terminal::table;
use crate::report::text::{count, line};
use crate::run::{Runner, Settings, default_jobs};
use crate::targets::Target;
use crate::targets::catalog::Catalog;
use crate::worker::{catch_signals, interrupted};

const BUDGET: Duration = Duration::from_secs(600);
/// How often progress is printed where there is no terminal.
const HEARTBEAT: Duration = Duration::from_secs(30);
const REPORT: &str = "report.md";
/// The software drivers that confirm findings, if they are installed or can be fetched.
const WITNESSES: [&str; 4] = ["oclgrind", "lavapipe-26", "pocl-7", "swiftshader"];

/// Look for new bugs with generated programs, and reduce what fails to small scenarios
#[derive(Debug, clap::Args)]
#[command(
    mut_arg("reference", |reference| reference.hide(true)),
    after_help = "Examples:
  gauntlet fuzz --target llvm-19+emulator --budget 300
  gauntlet fuzz --toolchain mine=build --target mine+emulator --arch gfx942 --budget 28800
  gauntlet fuzz --mesa dev=build --target dev-lavapipe --output nightly"
)]
pub struct Args {
    /// Start no program after this time [default: 600, unless there is a --count]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    /// Try only this many programs on each target
    #[arg(long, value_name = "N")]
    count: Option<NonZeroU64>,
    /// Names the first program, and all that follow [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The processors for compilers and the emulator [default: ten, from gfx900 to gfx1201 and from sm_70 to sm_120]
    #[arg(long, value_name = "PROCESSOR", value_delimiter = ',', value_parser = processor)]
    arch: Vec<String>,
    /// The folder for the findings. Those that it holds already are not reported again
    #[arg(long, value_name = "DIR", default_value = "gauntlet-fuzz")]
    output: PathBuf,
    /// How many programs are tried at a time [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run nothing, and write each program to DIR/programs as a scenario in every language
    #[arg(long, requires = "count", conflicts_with_all = ["target", "arch", "budget"])]
    emit: bool,
    #[command(flatten)]
    work: WorkFlags,
    #[command(flatten)]
    targets: TargetFlags,
}

fn processor(text: &str) -> Result<String, &'static str> {
    let name = text.to_lowercase();
    let is_known = matches!(CodeKind::of_processor(&name), Some(CodeKind::Amdgcn | CodeKind::Ptx));
    if is_known && name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric()) {
        Ok(name)
    } else {
        Err("name a processor such as gfx942 or sm_90")
    }
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let seed = args.seed.unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64));
    let count = args.count.map_or(u64::MAX, Into::into);
    if args.emit {
        for seed in (0..count).map(|number| seed_of(seed, number)) {
            let folder = args.output.join("programs").join(seed.to_string());
            emit(seed, &folder)?;
            writeln!(io::stdout(), "{}", folder.display())?;
        }
        return Ok(Exit::Pass);
    }
    let catalog = args.targets.own.load()?;
    let (targets, witnesses) = (targets(&args, &catalog)?, witnesses(&catalog));
    let findings = Findings::open(Folder::claim(&args.output)?)?;
    let report_file = args.output.join(REPORT);
    if std::fs::read(&report_file).is_ok_and(|text| !text.starts_with(b"# Findings of gauntlet fuzz")) {
        return Err(Problem::in_file(
            &report_file,
            "was not written by `fuzz` and would be lost; choose another --output",
        )
        .into());
    }

    // A witness is fetched only once a finding needs it.
    drop(downloads::all_of(&catalog.cache, &targets, args.work.offline));
    let install = downloads::on_demand(&catalog.cache, args.work.offline);
    let (jobs, expectations) = (args.jobs.map_or_else(default_jobs, Into::into), Expectations::default());
    let settings = Settings { timeout: args.work.timeout, jobs: jobs * targets.len(), ..Settings::default() };
    let runner = Runner::new(targets.iter().chain(&witnesses), &expectations, settings, install);
    let faults: Vec<_> = targets.iter().flat_map(|target| runner.start(target).1).collect();
    if !faults.is_empty() {
        return Err(Error { exit: Exit::Fail, message: faults.join("\n") });
    }

    catch_signals()?;
    let names: Vec<_> = targets.iter().map(|target| target.name.as_str()).collect();
    writeln!(io::stdout(), "Fuzzing {} with --seed {seed}", names.join(", "))?;
    let progress = Progress::new(&args.output);
    let campaign = Campaign {
        runner: &runner,
        targets: &targets,
        witnesses: &witnesses,
        processors: &args.arch,
        seed,
        count,
        end: args
            .budget
            .or(args.count.is_none().then_some(BUDGET))
            .and_then(|budget| Instant::now().checked_add(budget)),
        state: Mutex::new(State::new(findings)),
        listener: &|state, finding| progress.show(state, finding),
    };
    campaign.run(jobs);
    progress.bar.finish_and_clear();
    let state = campaign.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    let (summary, exit) = conclude(&state, &targets, runner.close());
    write_whole(
        &report_file,
        report(&state, &format!("--seed {seed}\n\n{summary}"), &[args.targets.spelled(), args.work.spelled()].concat()),
    )?;
    writeln!(io::stdout(), "\n{summary}Report: {}", report_file.display())?;
    Ok(exit)
}

fn targets(args: &Args, catalog: &Catalog) -> Result<Vec<Target>, Error> {
    let selection = args.targets.select(catalog, &[])?;
    if !selection.faults.is_empty() {
        return Err(Error { exit: Exit::Fail, message: selection.faults.join("\n") });
    }
    let (named, all) = (args.targets.names(), selection.targets);
    let is_named = |target: &Target| named.iter().any(|name| target.name == *name);
    if let Some(Target { name, .. }) = all.iter().find(|target| languages(target).is_empty() && is_named(target)) {
        return Err(Error::usage(format!("{name} takes none of OpenCL C, HIP, GLSL and LLVM IR")));
    }
    // On the emulator, a compiler shows all that it shows alone.
    let is_covered =
        |target: &Target| all.iter().any(|other| other.name == format!("{}+{}", target.name, emulated::NAME));
    let targets = all.iter().filter(|target| is_named(target) || !languages(target).is_empty() && !is_covered(target));
    let targets: Vec<_> = targets.cloned().collect();
    if !args.arch.is_empty() && !targets.iter().any(|target| target.parts.is_offline() || target.parts.is_emulated()) {
        return Err(Error::usage("--arch is for a compiler or the emulator, and none is among the targets"));
    }
    Ok(targets)
}

/// The software drivers, and then each LLVM that is fetched, newest first, on the emulator.
fn witnesses(catalog: &Catalog) -> Vec<Target> {
    let present = || catalog.entries.iter().filter(|entry| entry.missing.is_none()).map(|entry| &entry.target);
    let drivers = WITNESSES.iter().filter_map(|name| present().find(|target| target.name == *name).cloned());
    let llvms =
        present().filter(|it| it.parts.compiler(CompilerKind::Llvm).is_some() && catalog.cache.is_installed(&it.name));
    let llvms = llvms.filter_map(|llvm| catalog.get(&format!("{}+{}", llvm.name, emulated::NAME).into()));
    drivers.chain(Vec::from_iter(llvms).into_iter().rev()).collect()
}

struct Progress {
    bar: ProgressBar,
    folder: PathBuf,
    last_line: Mutex<Instant>,
}

impl Progress {
    fn new(folder: &std::path::Path) -> Self {
        let style = ProgressStyle::with_template("{elapsed_precise} {msg}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style);
        bar.enable_steady_tick(Duration::from_secs(1));
        Self { bar, folder: folder.to_owned(), last_line: Mutex::new(Instant::now()) }
    }

    fn show(&self, state: &State, finding: Option<&Finding>) {
        let say = |text: String| drop(self.bar.suspend(|| writeln!(io::stdout(), "{text}")));
        if let Some(Finding { path, cause, signature, targets, lines, doubt, .. }) = finding {
            let (heading, doubt) =
                doubt.as_ref().map_or(("FOUND", String::new()), |why| ("UNCONFIRMED", format!("\n  {}", line(why))));
            let (folder, size) = (self.folder.join(path), count(*lines, "line"));
            say(format!(
                "{heading} {} ({size}) on {}\n  {}: {}{doubt}",
                folder.display(),
                targets[0],
                cause.outcome,
                line(signature)
            ));
        }
        let [found, _] = new_findings(state);
        let failed: u64 = state.totals.values().map(|totals| totals.failed).sum();
        let text = format!(
            "{} programs, {failed} failed, {} being reduced, {}",
            state.programs(),
            state.reducing,
            count(found, "finding")
        );
        let mut last_line = locked(&self.last_line);
        if self.bar.is_hidden() && last_line.elapsed() > HEARTBEAT {
            *last_line = Instant::now();
            say(text.clone());
        }
        self.bar.set_message(text);
    }
}

/// How many are confirmed, and how many are not.
fn new_findings(state: &State) -> [usize; 2] {
    [true, false].map(|is_confirmed| {
        state.findings.all.iter().filter(|it| it.is_new && it.doubt.is_none() == is_confirmed).count()
    })
}

/// `faults` are failures outside any program.
fn conclude(state: &State, targets: &[Target], faults: Vec<String>) -> (String, Exit) {
    let heading = ["target", "executed", "compiled only", "failed", "skipped"].map(String::from).into();
    let rows = state.totals.iter().map(|(name, it)| {
        [name.to_string()]
            .into_iter()
            .chain([it.executed, it.compiled, it.failed, it.skipped].map(|it| it.to_string()))
            .collect()
    });
    let mut text = table([heading].into_iter().chain(rows).collect(), 1);
    let mut reasons: Vec<_> = faults.into_iter().map(|fault| (Exit::Fail, fault)).collect();
    for Target { name, .. } in targets {
        let totals = state.totals.get(name);
        match (state.lost.get(name), totals.filter(|it| it.executed + it.compiled + it.failed > 0)) {
            (Some(why), _) => reasons.push((Exit::Incomplete, format!("{name} was given up: {why}"))),
            (None, Some(totals)) if totals.executed + totals.compiled == 0 => {
                reasons.push((Exit::Fail, format!("no program passed on {name}")));
            }
            (None, None) if !interrupted() => {
                let why = totals.map(|it| format!(": {}", it.skip)).unwrap_or_default();
                reasons.push((Exit::Fail, format!("nothing ran on {name}{why}")));
            }
            _ => {}
        }
    }
    let [found, unconfirmed] = new_findings(state);
    let earlier = state.findings.all.len() - found - unconfirmed;
    let share = 100.0 * state.in_targets.as_secs_f64() / state.busy.as_secs_f64().max(f64::MIN_POSITIVE);
    text += &format!("\n{share:.0}% of the time was spent in compilers and executors.\n");
    text += &format!("{}; {unconfirmed} unconfirmed; {earlier} from earlier runs\n", count(found, "new finding"));
    if state.findings.repeats > 0 {
        text +=
            &format!("{} had the cause of a finding, or seemed to\n", count(state.findings.repeats, "further failure"));
    }
    reasons.extend(interrupted().then(|| (Exit::Incomplete, "it was interrupted".to_owned())));
    reasons.iter().for_each(|(_, reason)| text += &format!("  {}\n", line(reason)));
    let of_findings =
        [(found, Exit::Fail), (unconfirmed, Exit::Incomplete)].into_iter().filter(|(number, _)| *number > 0);
    let exits = reasons.iter().map(|(exit, _)| *exit).chain(of_findings.map(|(_, exit)| exit));
    (text, exits.max().unwrap_or_default())
}
