//! Descriptions of what tests run on. Nothing here loads a driver.

mod build;
pub mod catalog;
mod config;
mod environment;
mod identity;
mod pinned;
pub mod pins;
mod system;
mod variables;

pub use environment::user_variables;
pub use identity::*;
pub use pinned::FIRST_WITH_HLSL;
pub use variables::{is_recorded, picks_cards};

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::job::{Language, words};

words! {
    /// The back end that drives a target.
    #[derive(Default)]
    Api {
        #[default]
        Toolchain = "toolchain",
        Vulkan = "vulkan",
        Opencl = "opencl",
        Hip = "hip",
        Cuda = "cuda",
    }
}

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
    }
}

/// All that a worker needs to start a compiler or driver.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub api: Api,
    pub origin: Origin,
    /// The pins that must be installed before it starts.
    pub pins: Vec<String>,
    /// The API's loader or runtime, by absolute path. `None` takes the system's.
    pub library: Option<PathBuf>,
    /// Set in its worker.
    pub env: BTreeMap<String, String>,
    /// Which of the driver's devices it is.
    pub device: DeviceChoice,
    /// The processor, in LLVM's words, where the target is one fixed chip.
    pub arch: Option<String>,
    /// Whether it must never be given work to execute: an offline compiler, or a driver on an absent chip.
    pub compile_only: bool,
    /// The languages whose cases are its tests.
    pub languages: Vec<Language>,
    /// The folder whose `bin/` holds `llc` and `clang`: a toolchain's own, or the HLSL compiler of a composed target.
    pub llvm: Option<PathBuf>,
    /// The major version of that LLVM, where it is known without running it.
    pub llvm_version: Option<u32>,
    /// The folder whose `bin/` holds glslang and SPIRV-Tools.
    pub spirv_tools: Option<PathBuf>,
    /// The folder whose `bin/` holds the glslang under test, where that is not the one beside SPIRV-Tools.
    pub glslang: Option<PathBuf>,
    /// The user's command that brings the device back after it was lost: a program and its arguments.
    pub reset: Vec<String>,
}

/// A target's name without the `:1`, `:2`, ... that tells identical cards apart. Expectations go by this name.
pub fn without_card_number(name: &str) -> &str {
    name.split_once(':').map_or(name, |(name, _)| name)
}

impl Target {
    /// What every target of an API starts from.
    fn of_api(name: &str, api: Api, origin: Origin, cache: &pins::Cache) -> Self {
        let languages = match api {
            Api::Toolchain => vec![],
            Api::Vulkan => vec![Language::Glsl, Language::SpirvAsm],
            Api::Opencl => vec![Language::OpenclC],
            Api::Hip => vec![Language::Hip],
            Api::Cuda => vec![Language::Hip, Language::Cuda],
        };
        let target = Self {
            name: name.to_owned(),
            api,
            origin,
            env: environment::without_disk_caches(api),
            compile_only: api == Api::Toolchain,
            languages,
            ..Self::default()
        };
        if api == Api::Vulkan { target.with_spirv_tools(cache) } else { target }
    }

    /// Keeps to the one driver that `icd` names, whose identity has the word `driver`.
    fn with_driver(mut self, driver: &str, icd: &Path) -> Self {
        self.env.extend(environment::only_driver(self.api, icd));
        if self.api == Api::Vulkan {
            // The system's implicit layers are no part of the driver. Older loaders know only Mesa's own switch.
            let no_layers = [("VK_LOADER_LAYERS_DISABLE", "~implicit~"), ("NODEVICE_SELECT", "1")];
            self.env.extend(environment::variables(&no_layers));
        }
        self.device.driver = Some(driver.to_owned());
        self
    }

    /// Whether it is a compiler for any processor, rather than the driver of one device. A Vulkan or OpenCL
    /// driver always compiles for one device, even if that device is a shim.
    pub fn is_offline(&self) -> bool {
        self.compile_only && self.arch.is_none() && !matches!(self.api, Api::Vulkan | Api::Opencl)
    }
}
