//! The targets that have a name before any driver is asked.

use super::config::{Config, OwnBuilds};
use super::mesa::Build;
use super::{Origin, Target, TargetName, pinned, system};
use crate::backend::{Api, DeviceChoice, ExecutorPart, Identity};
use crate::input::Problem;
use crate::job::words;
use crate::pins::{Cache, LOCK};

words! {
    /// A set of targets, as `--target` names it.
    Set {
        Hardware = "hardware",
        Software = "software",
        History = "history",
        All = "all",
    }
}

impl Set {
    pub const EACH: [Self; 4] = [Self::Hardware, Self::Software, Self::History, Self::All];

    pub fn named(word: &str) -> Option<Self> {
        Self::EACH.into_iter().find(|set| set.word() == word)
    }
}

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

/// Pinned and system targets, and the user's own. Making one only looks at files.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub cache: Cache,
    pub entries: Vec<Entry>,
    config: Config,
    /// Those of `--env`.
    variables: Vec<(String, String)>,
}

impl Catalog {
    pub fn new(cache: Cache, own: OwnBuilds) -> Result<Self, Vec<Problem>> {
        let mut entries = pinned::entries(&cache);
        entries.extend(system::entries(&cache));
        let config = Config::read(&cache, own, &entries)?;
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

    /// Those of `--mesa`.
    pub fn builds(&self) -> &[Build] {
        &self.config.builds
    }

    pub fn build(&self, name: &str) -> Option<&Build> {
        self.builds().iter().find(|build| build.name == name)
    }

    pub fn is_set(&self, name: &str) -> bool {
        Set::named(name).is_some() || self.build(name).is_some() || TargetName::is_glob(name)
    }

    /// The members of a set that are known before any driver is asked, and that this machine can have.
    pub fn members(&self, set: Set) -> Vec<String> {
        let present = self.entries.iter().filter(|entry| entry.missing.is_none()).map(|entry| &entry.target);
        let name = |target: &Target| target.name.to_string();
        match set {
            Set::Hardware => Vec::new(),
            Set::Software => {
                let system = present.filter(|target| target.origin == Origin::System && target.parts.executes());
                self.software_fallbacks().into_iter().chain(system.map(name)).collect()
            }
            Set::History => self.history(),
            Set::All => present.map(name).collect(),
        }
    }

    /// The names of the `history` set, which may be composed (`llvm-21+lavapipe-26`).
    pub fn history(&self) -> Vec<String> {
        LOCK.history.clone()
    }

    /// The toolchain of a run without `--target`.
    pub fn default_toolchain(&self) -> String {
        LOCK.default_toolchain.clone()
    }

    /// The target of a name whose parts are all in the catalog.
    pub fn get(&self, name: &TargetName) -> Option<Target> {
        let named = |name: &str| self.entries.iter().map(|entry| &entry.target).find(|target| target.name == name);
        let last = named(name.last_part())?;
        name.compiler().map_or_else(|| Some(last.clone()), |compiler| named(compiler)?.compose(last).ok())
    }

    /// The pinned software drivers that run where there is no hardware.
    pub fn software_fallbacks(&self) -> Vec<String> {
        LOCK.software_fallbacks.iter().filter(|_| self.cache.has_pins).cloned().collect()
    }

    /// The target through which a worker lists the machine's devices of one API.
    pub fn probe(&self, api: Api) -> Target {
        self.of_machine(api.word(), ExecutorPart { api, ..ExecutorPart::default() })
    }

    /// The target for a device that [`Self::probe`] found. Identical cards get the same name.
    pub fn discovered(&self, identity: &Identity) -> Target {
        let Identity { api, driver, device, arch, .. } = identity;
        let name = match api {
            Api::Hip | Api::Cuda => format!("{api}-{}", arch.as_ref().unwrap_or(device)),
            _ => format!("{api}-{driver}-{device}"),
        };
        let name = name.replace(|letter| !TargetName::is_letter(letter), "-");
        let (device, arch) = (DeviceChoice::of(identity), arch.clone());
        self.of_machine(&name, ExecutorPart { api: *api, device, arch, ..ExecutorPart::default() })
    }

    fn of_machine(&self, name: &str, part: ExecutorPart) -> Target {
        let mut target = Target::of_executor(name, Origin::Discovered, part, &self.cache);
        target.add_variables(&self.variables);
        target
    }

    /// Gives a card its name as the `number`th of its kind, counted from 0, and the reset command for that name.
    pub fn number(&self, card: &mut Target, number: usize) {
        if number > 0 {
            card.rename(TargetName::of_card(&card.name, number));
        }
        self.config.add_reset(card);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog() -> Catalog {
        Catalog::new(Cache { root: "/cache".into(), has_pins: true }, Default::default()).unwrap()
    }

    #[test]
    fn the_sets_of_the_lock_name_real_targets() {
        let catalog = catalog();
        for name in [catalog.history(), catalog.software_fallbacks(), vec![catalog.default_toolchain()]].concat() {
            assert_eq!(catalog.get(&name.as_str().into()).unwrap().name, name);
        }
    }

    #[test]
    fn a_compiler_composes_with_an_executor_that_loads_its_code() {
        use crate::job::Language::{C, Cuda, Glsl, Hip, Hlsl, LlvmIr, Mir, OpenclC};
        let catalog = catalog();
        let target = |name: &str| match name {
            "cuda" => catalog.probe(Api::Cuda),
            _ => catalog.get(&name.into()).unwrap(),
        };
        let compose = |first, second| target(first).compose(&target(second));
        let languages = |first, second| compose(first, second).unwrap().parts.compilers.remove(0).languages;
        assert_eq!(languages("llvm-21", "lavapipe-26"), [Hlsl]);
        assert_eq!(languages("glslang-13", "lavapipe-26"), [Glsl]);
        assert_eq!(languages("llvm-22", "cuda"), [LlvmIr, Mir, OpenclC, Hip, Cuda, C]);
        for (first, second) in [("llvm-15", "lavapipe-26"), ("llvm-21", "pocl-7"), ("hiprtc-6", "cuda")] {
            assert!(compose(first, second).unwrap_err().to_string().contains("makes no code"));
        }
        assert!(compose("pocl-7", "cuda").unwrap_err().to_string().contains("not a compiler"));
        assert!(compose("llvm-21", "llvm-22").unwrap_err().to_string().contains("not a device"));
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
