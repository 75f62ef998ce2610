//! Installs the pins of some targets in a thread, so that the first of them can run meanwhile.

use std::panic::catch_unwind;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use super::fetch::install;
use crate::pins::Cache;
use crate::run::Prepare;
use crate::targets::Target;
use crate::worker::{Incomplete, interrupted};

/// Installs what `targets` need, in one go. Returns what says whether each of them is ready, or why not.
pub fn all_of<'a, 't>(cache: &Cache, targets: impl IntoIterator<Item = &'t Target>, offline: bool) -> Prepare<'a> {
    let downloads = Downloads::start(cache, targets, offline);
    downloads.failure.wait();
    Box::new(move |target| downloads.wait_for(target))
}

/// Installs what a target needs only when that target starts.
pub fn on_demand(cache: &Cache, offline: bool) -> Prepare<'_> {
    Box::new(move |target| install(cache, &target.parts.pins(), offline).map_err(|error| Incomplete(error.to_string())))
}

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
