//! The targets that have a name before any driver is asked.

use std::path::{Path, PathBuf};

use super::pins::Cache;
use super::{Api, Identity, Target};
use crate::input::Problem;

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
}

impl Catalog {
    /// `toolchains` are the `--toolchain NAME=DIR` pairs, and `config` is the `--config` file.
    pub fn new(_cache: Cache, _toolchains: &[(String, PathBuf)], _config: Option<&Path>) -> Result<Self, Vec<Problem>> {
        todo!()
    }

    /// The names of the `history` set, which may be composed (`llvm-21+lavapipe-26`).
    pub fn history(&self) -> Vec<String> {
        todo!()
    }

    /// The toolchain of a run without `--target`.
    pub fn default_toolchain(&self) -> String {
        todo!()
    }

    /// The pinned software drivers that stand in where there is no hardware.
    pub fn stand_ins(&self) -> Vec<String> {
        todo!()
    }

    /// The target through which a worker lists the machine's devices of one API.
    pub fn probe(&self, _api: Api) -> Target {
        todo!()
    }

    /// The target for a device that [`Self::probe`] found.
    pub fn discovered(&self, _identity: &Identity) -> Target {
        todo!()
    }

    /// HLSL through `toolchain`'s clang, run on `device`. The error says why the two do not compose.
    pub fn compose(&self, _toolchain: &Target, _device: &Target) -> Result<Target, String> {
        todo!()
    }
}

/// Whether an environment variable steers a GPU driver or its loader. Such variables are recorded
/// for targets that inherit the environment, and cleared for the others.
pub fn is_driver_variable(_name: &str) -> bool {
    todo!()
}
