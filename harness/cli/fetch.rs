//! `gauntlet fetch`.

use std::io::Write;
use std::panic::catch_unwind;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};

use super::{Error, Exit};
use crate::discover::pins_of;
use crate::pins::{Cache, FetchError, Pin, Progress, Restriction};
use crate::report::terminal::BARS;
use crate::run::Prepare;
use crate::targets::Target;
use crate::targets::catalog::Catalog;
use crate::worker::{Incomplete, interrupted};

/// Download and install pinned toolchains and software drivers, without root
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet fetch                  what a run without --target can need
  gauntlet fetch llvm-20 pocl-7   two targets
  gauntlet fetch history          the targets that prove the suite")]
pub struct Args {
    /// Targets, or the sets `hardware`, `software`, `history` and `all`
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Install only from archives that are already on this machine
    #[arg(long)]
    offline: bool,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let catalog = Catalog::new(Cache::locate()?, Default::default())?;
    let pins = pins_of(&catalog, &args.targets)?;
    install(&catalog.cache, &pins, args.offline)?;
    let mut out = std::io::stdout();
    for pin in pins.iter().filter_map(|pin| Pin::named(pin)) {
        writeln!(out, "{:<12} {:<8} {}", pin.name, pin.version, catalog.cache.prefix(pin).display())?;
    }
    Ok(Exit::Pass)
}

/// Installs what is absent of `pins`. It says the size first and shows progress, on standard error.
pub fn install(cache: &Cache, pins: &[String], offline: bool) -> Result<(), FetchError> {
    cache.install(pins, offline, &mut show_progress())
}

/// A line for each step, and on a terminal a bar.
pub(super) fn show_progress() -> impl FnMut(Progress) {
    let mut bar = ProgressBar::hidden();
    move |progress| {
        // A closed standard error is no reason to stop installing.
        let say = |line: String| drop(BARS.suspend(|| writeln!(std::io::stderr(), "{line}")));
        match progress {
            Progress::Restricted(pin, Restriction { licence, variable }) => {
                say(format!("{pin} is not open source: it is under {licence}."));
                say(format!("To do without it and what needs it, set {variable}=1."));
            }
            Progress::Planned { bytes: 0, .. } => {}
            Progress::Planned { pins, bytes } => {
                say(format!("Downloading {} for {}", DecimalBytes(bytes), pins.join(", ")));
                let style =
                    ProgressStyle::with_template("{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left");
                bar = BARS.add(ProgressBar::new(bytes).with_style(style.expect("the template is valid")));
            }
            Progress::Received(bytes) => bar.inc(bytes),
            Progress::Waiting(pin) => say(format!("Waiting for another process that is fetching {pin}")),
            Progress::Installing(pin) => say(format!("Installing {pin}")),
            Progress::Done => bar.finish_and_clear(),
        }
    }
}

/// Installs what `targets` need, in one go. Returns what says whether each of them is ready, or why not.
pub fn all_of<'a, 't>(cache: &Cache, targets: impl IntoIterator<Item = &'t Target>, offline: bool) -> Prepare<'a> {
    let downloads = Downloads::start(cache, targets, offline);
    downloads.failure.wait();
    Box::new(move |target| downloads.wait_for(target))
}

/// The installation of what some targets need, which goes on in a thread while the first of them run.
#[derive(Clone)]
pub struct Downloads {
    cache: Cache,
    /// Set when it is over.
    failure: Arc<OnceLock<Option<String>>>,
}

impl Downloads {
    /// The targets arrive in the order given.
    pub fn start<'t>(cache: &Cache, targets: impl IntoIterator<Item = &'t Target>, offline: bool) -> Self {
        let mut pins: Vec<_> = targets.into_iter().flat_map(|target| target.parts.pins()).collect();
        let downloads = Self { cache: cache.clone(), failure: Arc::default() };
        pins.retain(|pin| !cache.is_installed(pin));
        let (own, is_needed) = (downloads.clone(), !pins.is_empty());
        let work = move || {
            // A panic must not leave the run waiting.
            let installed = catch_unwind(|| install(&own.cache, &pins, offline).map_err(|error| error.to_string()));
            own.failure.get_or_init(|| installed.unwrap_or_else(|_| Err("the installer panicked".into())).err());
        };
        if !is_needed || thread::Builder::new().spawn(work.clone()).is_err() {
            work();
        }
        downloads
    }

    pub fn is_over(&self) -> bool {
        self.failure.get().is_some()
    }

    fn is_installed(&self, target: &Target) -> bool {
        target.parts.pins().iter().all(|pin| self.cache.is_installed(pin))
    }

    /// Whether there is no more to wait for.
    fn has_arrived(&self, target: &Target) -> bool {
        self.is_over() || interrupted() || self.is_installed(target)
    }

    /// Waits until at least `least` of `targets` have arrived or cannot, and returns all those.
    pub fn arrived<'t>(&self, targets: &[&'t Target], least: usize) -> Vec<&'t Target> {
        loop {
            let arrived: Vec<_> = targets.iter().copied().filter(|target| self.has_arrived(target)).collect();
            if arrived.len() >= least.min(targets.len()) {
                return arrived;
            }
            thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits for one target. The error says why it is not installed.
    pub fn wait_for(&self, target: &Target) -> Result<(), Incomplete> {
        self.arrived(&[target], 1);
        match self.failure.get() {
            Some(None) => Ok(()),
            _ if self.is_installed(target) => Ok(()),
            Some(Some(why)) => Err(Incomplete(why.clone())),
            None => Err(Incomplete("its download was interrupted".into())),
        }
    }
}
