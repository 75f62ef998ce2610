//! What a compiler or device says about itself.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Api;

/// The key of [`Identity::details`] that holds the version of a composed target's clang.
pub const COMPOSED_LLVM: &str = "clang";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub api: Api,
    /// A short fixed word, such as `radv`, `llvmpipe`, `pocl` or `llvm`.
    pub driver: String,
    /// The chip: its architecture, its PCI device id, or `cpu`. Empty for a toolchain.
    pub device: String,
    /// The driver's or compiler's version, starting with dotted numbers.
    pub version: String,
    /// The name that the driver displays.
    pub description: String,
    /// Whether it claims to be a real card. Only the canary shows that it executes.
    pub hardware: bool,
    /// Tells identical cards apart, and is the same through every API: the PCI address as
    /// `0000:03:00.0`, or else the device's UUID.
    pub location: Option<String>,
    /// The processor in LLVM's words, where it has one.
    pub arch: Option<String>,
    /// The major version of the LLVM that compiles for it, where that is known.
    pub llvm_version: Option<u32>,
    /// The portable features, and the API's own features and extensions, that it offers.
    pub features: BTreeSet<String>,
    /// Whatever else a bug report should say, such as the API version and the shader compiler.
    pub details: BTreeMap<String, String>,
    /// The compilers that make an executor's code, other than its own.
    pub compilers: Vec<NamedCompiler>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedCompiler {
    pub name: String,
    /// Whether it only serves the executor, and is not under test.
    pub is_front_end: bool,
    pub identity: Identity,
}

/// What the drivers of one API offer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub devices: Vec<Identity>,
    /// For each driver that is installed and does not load, its name and the cause.
    pub broken: Vec<String>,
}

impl FromIterator<Identity> for Listing {
    fn from_iter<I: IntoIterator<Item = Identity>>(devices: I) -> Self {
        Self { devices: devices.into_iter().collect(), broken: Vec::new() }
    }
}

/// Picks one of the devices that a driver lists. A field that is `None` fits any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeviceChoice {
    pub driver: Option<String>,
    pub device: Option<String>,
    pub location: Option<String>,
}

impl DeviceChoice {
    /// Picks this very device.
    pub fn of(identity: &Identity) -> Self {
        let Identity { driver, device, location, .. } = identity.clone();
        Self { driver: Some(driver), device: Some(device), location }
    }

    pub fn fits(&self, identity: &Identity) -> bool {
        self.driver.as_ref().is_none_or(|driver| *driver == identity.driver)
            && self.device.as_ref().is_none_or(|device| *device == identity.device)
            && (self.location.is_none() || self.location == identity.location)
    }
}
