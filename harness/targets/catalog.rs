//! The targets that have a name before any driver is asked.

use std::path::{Path, PathBuf};

use super::config::Config;
use super::pins::{Cache, LOCK};
use super::{Api, DeviceChoice, Identity, Origin, Target, pinned, system};
use crate::input::Problem;
use crate::job::Language;

/// The words that `--target` takes for sets.
pub const SETS: [&str; 4] = ["hardware", "software", "history", "all"];

/// A named target, and whether this machine can have it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub target: Target,
    /// Set when something that cannot be fetched is absent.
    pub missing: Option<Missing>,
}

#[derive(Clone, Debug)]
pub struct Missing {
    pub why: String,
    /// The command that installs it.
    pub install: String,
}

/// Pinned, system and absent-chip targets, and the user's own. Making one only looks at files.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub cache: Cache,
    pub entries: Vec<Entry>,
    config: Config,
    /// Those of `--env`.
    variables: Vec<(String, String)>,
}

impl Catalog {
    /// `toolchains` are the `--toolchain NAME=DIR` pairs, and `config` is the `--config` file.
    pub fn new(cache: Cache, toolchains: &[(String, PathBuf)], config: Option<&Path>) -> Result<Self, Vec<Problem>> {
        let mut entries = pinned::entries(&cache);
        entries.extend(system::entries(&cache));
        let config = Config::read(&cache, toolchains, config, &entries)?;
        entries.extend(config.targets.iter().map(|target| Entry { target: target.clone(), missing: None }));
        for entry in &mut entries {
            config.add_reset(&mut entry.target);
        }
        Ok(Self { cache, entries, config, variables: Vec::new() })
    }

    /// Gives every target the variables of `--env`.
    pub fn with_variables(mut self, variables: &[(String, String)]) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.target.add_variables(variables));
        Self { variables: variables.to_vec(), ..self }
    }

    /// The names of the `history` set, which may be composed (`llvm-21+lavapipe-26`).
    pub fn history(&self) -> Vec<String> {
        LOCK.history.clone()
    }

    /// The toolchain of a run without `--target`.
    pub fn default_toolchain(&self) -> String {
        LOCK.default_toolchain.clone()
    }

    /// The pinned software drivers that stand in where there is no hardware.
    pub fn software_fallbacks(&self) -> Vec<String> {
        LOCK.software_fallbacks.clone()
    }

    /// The target through which a worker lists the machine's devices of one API.
    pub fn probe(&self, api: Api) -> Target {
        // Listing compiles nothing, so it must not wait for a download.
        Target { pins: Vec::new(), ..self.of_machine(api.word(), api) }
    }

    /// The target for a device that [`Self::probe`] found. Identical cards get the same name.
    pub fn discovered(&self, identity: &Identity) -> Target {
        let Identity { api, driver, device, arch, .. } = identity;
        let name = match api {
            Api::Hip | Api::Cuda => format!("{api}-{}", arch.as_ref().unwrap_or(device)),
            _ => format!("{api}-{driver}-{device}"),
        };
        let name = name.replace(|letter| !is_name_letter(letter), "-");
        Target { device: DeviceChoice::of(identity), arch: arch.clone(), ..self.of_machine(&name, *api) }
    }

    fn of_machine(&self, name: &str, api: Api) -> Target {
        let mut target = Target::of_api(name, api, Origin::Discovered, &self.cache);
        target.add_variables(&self.variables);
        target
    }

    /// Gives a card its name as the `number`th of its kind, counted from 0, and the reset command for that name.
    pub fn number(&self, card: &mut Target, number: usize) {
        if number > 0 {
            card.name = format!("{}:{number}", card.name);
        }
        self.config.add_reset(card);
    }

    /// HLSL through `toolchain`'s clang, run on `device`. The error says why the two do not compose.
    pub fn compose(&self, toolchain: &Target, device: &Target) -> Result<Target, String> {
        if toolchain.api != Api::Toolchain || !toolchain.languages.contains(&Language::Hlsl) {
            let oldest = pinned::FIRST_WITH_HLSL;
            return Err(format!("{} does not compile HLSL; that takes clang {oldest} or later", toolchain.name));
        }
        if device.api != Api::Vulkan || device.llvm.is_some() {
            return Err(format!(
                "{} is not a Vulkan device, so it cannot run {}'s SPIR-V",
                device.name, toolchain.name
            ));
        }
        let mut pins = [toolchain.pins.as_slice(), &device.pins].concat();
        pins.sort();
        pins.dedup();
        Ok(Target {
            name: format!("{}+{}", toolchain.name, device.name),
            pins,
            languages: vec![Language::Hlsl],
            llvm: toolchain.llvm.clone(),
            llvm_version: toolchain.llvm_version,
            ..device.clone()
        })
    }
}

/// `+` and `@` join the names of targets and tests, and `/` would make a folder.
pub(super) fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._-".contains(letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog() -> Catalog {
        Catalog::new(Cache { root: "/cache".into() }, &[], None).unwrap()
    }

    fn target(catalog: &Catalog, name: &str) -> Target {
        catalog.entries.iter().find(|entry| entry.target.name == name).expect(name).target.clone()
    }

    #[test]
    fn the_sets_of_the_lock_name_real_targets() {
        let catalog = catalog();
        for name in [catalog.history(), catalog.software_fallbacks(), vec![catalog.default_toolchain()]].concat() {
            let found = match name.split_once('+') {
                Some((first, second)) => catalog.compose(&target(&catalog, first), &target(&catalog, second)).unwrap(),
                None => target(&catalog, &name),
            };
            assert_eq!(found.name, name);
        }
    }

    #[test]
    fn only_a_clang_with_hlsl_composes_and_only_with_vulkan() {
        let catalog = catalog();
        let compose = |first, second| catalog.compose(&target(&catalog, first), &target(&catalog, second));
        assert_eq!(compose("llvm-21", "lavapipe-26").unwrap().pins, ["lavapipe-26", "llvm-21", "spirv-tools"]);
        assert!(compose("llvm-15", "lavapipe-26").unwrap_err().contains("does not compile HLSL"));
        assert!(compose("llvm-21", "pocl-7").unwrap_err().contains("not a Vulkan device"));
    }

    #[test]
    fn a_discovered_device_is_named_by_api_driver_and_chip() {
        let name = |api, driver: &str, device: &str, arch: Option<&str>| {
            let arch = arch.map(Into::into);
            let identity = Identity { api, driver: driver.into(), device: device.into(), arch, ..Default::default() };
            catalog().discovered(&identity).name
        };
        assert_eq!(name(Api::Vulkan, "radv", "navi21", Some("gfx1030")), "vulkan-radv-navi21");
        assert_eq!(name(Api::Opencl, "a/b", "c+d", None), "opencl-a-b-c-d");
        assert_eq!(name(Api::Cuda, "nvidia", "2330", Some("sm_90")), "cuda-sm_90");
    }
}
