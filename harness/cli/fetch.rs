//! `gauntlet fetch`.

use std::io::Write;

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};

use super::{Error, Exit};
use crate::discover::pins_of;
use crate::pins::{Cache, FetchError, Pin, Progress, Restriction};
use crate::report::terminal::BARS;
use crate::targets::catalog::Catalog;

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
