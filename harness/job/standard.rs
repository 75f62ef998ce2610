//! The version of OpenCL C, or the SPIR-V environment, that a program is compiled for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// It is displayed as `-cl-std` or `--target-env` spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Standard {
    /// In tenths: 12 is `CL1.2`.
    OpenclC(u8),
    /// The newest version 1.x of OpenCL C that the target has.
    NewestOpenclC1,
    /// C++ for OpenCL 1.0.
    OpenclCpp,
    OpenclCpp2021,
    Spirv(SpirvEnv),
}

/// A target environment of SPIRV-Tools. Each number is a minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SpirvEnv {
    Vulkan(u8),
    Vulkan11Spirv14,
    Spirv(u8),
}

impl Default for SpirvEnv {
    /// That of the oldest Vulkan that can run a job.
    fn default() -> Self {
        Self::Vulkan(1)
    }
}

impl SpirvEnv {
    /// The minor version of the first Vulkan that takes such a module.
    pub fn vulkan(self) -> u8 {
        match self {
            Self::Vulkan(minor) => minor,
            Self::Spirv(0) => 0,
            Self::Spirv(1..=4) | Self::Vulkan11Spirv14 => 1,
            Self::Spirv(5) => 2,
            Self::Spirv(_) => 3,
        }
    }

    /// The minor version of SPIR-V.
    pub fn spirv(self) -> u8 {
        match self {
            Self::Spirv(minor) => minor,
            Self::Vulkan(0) => 0,
            Self::Vulkan(1) => 3,
            Self::Vulkan11Spirv14 => 4,
            Self::Vulkan(2) => 5,
            Self::Vulkan(_) => 6,
        }
    }
}

impl fmt::Display for SpirvEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vulkan(minor) => write!(f, "vulkan1.{minor}"),
            Self::Vulkan11Spirv14 => f.write_str("vulkan1.1spv1.4"),
            Self::Spirv(minor) => write!(f, "spv1.{minor}"),
        }
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OpenclC(tenths) => write!(f, "CL{}.{}", tenths / 10, tenths % 10),
            Self::NewestOpenclC1 => f.write_str("CL1"),
            Self::OpenclCpp => f.write_str("clc++"),
            Self::OpenclCpp2021 => f.write_str("clc++2021"),
            Self::Spirv(environment) => environment.fmt(f),
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "unknown standard `{0:.80}`; use CL1.0 to CL3.1, clc++, clc++2021, spv1.0 to spv1.6, or vulkan1.0 to vulkan1.4"
)]
pub struct UnknownStandard(String);

impl FromStr for Standard {
    type Err = UnknownStandard;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let spirv =
            (0..=6).map(SpirvEnv::Spirv).chain((0..=4).map(SpirvEnv::Vulkan)).chain([SpirvEnv::Vulkan11Spirv14]);
        let opencl = [10, 11, 12, 20, 30, 31].map(Self::OpenclC);
        let others = [Self::NewestOpenclC1, Self::OpenclCpp, Self::OpenclCpp2021];
        let name = if word.eq_ignore_ascii_case("clc++1.0") { "clc++" } else { word };
        (spirv.map(Self::Spirv).chain(opencl).chain(others))
            .find(|known| known.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownStandard(word.to_owned()))
    }
}
