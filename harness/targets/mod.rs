//! Descriptions of what tests run on. Nothing here loads a driver.

mod build;
pub mod catalog;
mod config;
mod environment;
pub mod mesa;
mod name;
mod pinned;
mod system;
mod variables;

pub use config::OwnBuilds;
pub use environment::user_variables;
pub use name::TargetName;
pub use variables::{is_recorded, picks_cards};

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::backend::{Api, CompilerPart, DeviceChoice, ExecutorPart, Parts, SPIRV_TOOLS, Source};
use crate::job::words;
use crate::pins::{Cache, Pin};

words! {
    /// How a target gets onto the machine.
    #[derive(Default)]
    Origin {
        /// Found on the machine, in the user's environment.
        #[default]
        Discovered = "discovered",
        /// A package of the system, started in an environment of ours.
        System = "system",
        /// Installed from the lock file.
        Pinned = "pinned",
        /// Named by `--toolchain` or a config file.
        Own = "own",
        /// Found in a folder of `--mesa`.
        Mesa = "mesa",
    }
}

impl Origin {
    /// Whether it is a build of the user's own.
    pub fn is_own(self) -> bool {
        matches!(self, Self::Own | Self::Mesa)
    }
}

words! {
    /// What a target is, and so how much a pass on it proves.
    TargetKind {
        Compiler = "compiler",
        /// A driver that compiles for a chip which is not there.
        DrmShim = "drm-shim",
        Emulated = "emulated",
        Software = "software",
        Hardware = "hardware",
        /// A driver that does not execute, and failed outside its tests, as in its canary.
        Faulty = "faulty",
    }
}

impl TargetKind {
    pub fn of(api: Api, is_device: bool, executes: bool, is_card: bool) -> Self {
        match (is_device, executes, is_card) {
            (false, ..) => Self::Compiler,
            (true, false, _) => Self::DrmShim,
            (true, true, _) if api == Api::Emulator => Self::Emulated,
            (true, true, false) => Self::Software,
            (true, true, true) => Self::Hardware,
        }
    }
}

/// A compiler, an executor, or one of each, and how its workers are started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: TargetName,
    /// Of a composed target, that of its executor.
    pub origin: Origin,
    pub parts: Parts,
    /// Set in its workers.
    pub env: BTreeMap<String, String>,
    /// The user's command that starts its workers: a program and its arguments, before those of the worker.
    pub wrapper: Vec<String>,
    /// The user's command that brings the device back after it was lost.
    pub reset: Vec<String>,
}

/// Why a compiler and a device do not compose.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Incompatible(String);

impl Target {
    fn of_compilers(name: &str, origin: Origin, compilers: Vec<CompilerPart>) -> Self {
        let parts = Parts { compilers, executor: None };
        Self { name: name.into(), origin, env: environment::without_disk_caches(parts.api()), parts, ..Self::default() }
    }

    /// `part` gets its name and its front end here.
    fn of_executor(name: &str, origin: Origin, part: ExecutorPart, cache: &Cache) -> Self {
        let (front_end_name, source) = match Pin::named(SPIRV_TOOLS).filter(|_| cache.has_pins) {
            Some(pin) => (SPIRV_TOOLS, Source::Pin(pin)),
            None => (system::GLSLANG, Source::System),
        };
        let kind = part.api.entry().and_then(|entry| entry.front_end);
        let front_end = kind.map(|kind| CompilerPart::new(front_end_name, kind, source, cache));
        let env = environment::without_disk_caches(part.api);
        let driver = part.device.driver.clone().unwrap_or_default();
        let parts =
            Parts { compilers: Vec::new(), executor: Some(ExecutorPart { name: name.into(), front_end, ..part }) };
        Self { name: name.into(), origin, env, parts, ..Self::default() }.with_validators(&driver)
    }

    /// Keeps to the one driver that `icd` names.
    fn with_driver(mut self, icd: &Path) -> Self {
        self.env.extend(environment::only_driver(self.parts.api(), icd));
        if self.parts.api() == Api::Vulkan {
            // The system's implicit layers are no part of the driver.
            self.env.insert("VK_LOADER_LAYERS_DISABLE".into(), "~implicit~".into());
        }
        self
    }

    /// Turns on the validators that a release build of this driver has. NIR's runs in every debug build.
    fn with_validators(mut self, driver: &str) -> Self {
        if matches!(driver, "radv" | "rusticl") {
            self.env.insert("ACO_DEBUG".into(), "validateir,validatera".into());
        }
        self
    }

    /// Which of its driver's devices it is. A compiler chooses none.
    pub fn device(&self) -> &DeviceChoice {
        const NONE: &DeviceChoice = &DeviceChoice { driver: None, device: None, location: None };
        self.parts.executor.as_ref().map_or(NONE, |executor| &executor.device)
    }

    /// The same target on another of its driver's devices.
    pub fn on(&self, device: DeviceChoice) -> Self {
        let mut target = self.clone();
        target.parts.executor = target.parts.executor.map(|executor| ExecutorPart { device, ..executor });
        target
    }

    /// Has the emulator run the cases that name no processor on these. Other targets have no such choice.
    pub fn emulate(&mut self, processors: &[String]) {
        let emulator = self.parts.executor.iter_mut().filter(|executor| executor.api == Api::Emulator);
        emulator.for_each(|emulator| {
            emulator.default_processors = processors.iter().map(|name| name.to_lowercase()).collect()
        });
    }

    /// Gives it, and its executor, another name.
    pub fn rename(&mut self, name: TargetName) {
        self.parts.executor.iter_mut().for_each(|executor| executor.name = name.last_part().into());
        self.name = name;
    }

    /// This compiler's code on `device`.
    pub fn compose(&self, device: &Self) -> Result<Self, Incompatible> {
        if self.parts.executor.is_some() {
            return Err(Incompatible(format!("{} is not a compiler, so it cannot stand before `+`", self.name)));
        }
        let entry = device.parts.executor.as_ref().and_then(|executor| executor.api.entry());
        let Some(entry) = entry.filter(|_| !device.parts.is_composed()) else {
            return Err(Incompatible(format!(
                "{} is not a device, so it cannot run {}'s code",
                device.name, self.name
            )));
        };
        let mut compilers = self.parts.compilers.clone();
        for compiler in &mut compilers {
            let makes = compiler.kind.entry().makes;
            compiler.languages.retain(|&language| makes(language).iter().any(|kind| entry.loads.contains(kind)));
        }
        compilers.retain(|compiler| !compiler.languages.is_empty());
        if compilers.is_empty() {
            return Err(Incompatible(format!("{} makes no code that {} loads", self.name, device.name)));
        }
        let mut target = device.clone();
        target.name = TargetName::composed(&self.name, &device.name);
        target.parts.compilers = compilers;
        target.env = self.env.clone().into_iter().chain(target.env).collect();
        target.wrapper = [&self.wrapper[..], &device.wrapper].concat();
        Ok(target)
    }
}
