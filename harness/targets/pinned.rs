//! The target that each pin of the lock file makes.

use std::path::PathBuf;

use super::catalog::Entry;
use super::pins::{Cache, LOCK, Pin};
use super::{Api, Origin, Target};
use crate::job::Language;

/// The first clang that compiles HLSL resources to SPIR-V.
pub const FIRST_WITH_HLSL: u32 = 20;
/// The pin that makes and validates SPIR-V for every other target.
const SPIRV_TOOLS: &str = "spirv-tools";

pub(super) fn entries(cache: &Cache) -> Vec<Entry> {
    LOCK.pins.iter().map(|pin| Entry { target: target(pin, cache), missing: None }).collect()
}

fn target(pin: &'static Pin, cache: &Cache) -> Target {
    let prefix = cache.prefix(pin);
    let of_api = |api| Target::of_api(&pin.name, api, Origin::Pinned, cache);
    let loading = |api, library| Target { library: Some(prefix.join("lib").join(library)), ..of_api(api) };
    let mut target = match pin.name.split('-').next() {
        Some("llvm") => {
            let major = pin.version.split('.').next().and_then(|major| major.parse().ok());
            of_api(Api::Toolchain).with_llvm(prefix.clone(), pin.has("clang"), major, cache)
        }
        Some("spirv") => Target { languages: vec![Language::Glsl, Language::SpirvAsm], ..of_api(Api::Toolchain) }
            .with_spirv_tools(cache),
        Some("glslang") => of_api(Api::Toolchain).with_glslang(prefix.clone(), cache),
        Some("lavapipe") => loading(Api::Vulkan, "libvulkan.so.1")
            .with_driver("llvmpipe", &prefix.join("share/vulkan/icd.d/lvp_icd.x86_64.json")),
        Some("pocl") => loading(Api::Opencl, "libOpenCL.so.1").with_driver("pocl", &prefix.join("etc/OpenCL/vendors")),
        Some("hiprtc") => Target { compile_only: true, ..loading(Api::Hip, "libamdhip64.so.6") },
        _ => unreachable!("the lock file holds {}, a pin of no known kind", pin.name),
    };
    if !target.pins.contains(&pin.name) {
        target.pins.insert(0, pin.name.clone());
    }
    target
}

impl Target {
    pub(super) fn with_spirv_tools(self, cache: &Cache) -> Self {
        let spirv_tools = Pin::named(SPIRV_TOOLS).map(|pin| cache.prefix(pin));
        Self { pins: vec![SPIRV_TOOLS.to_owned()], spirv_tools, ..self }
    }

    /// Adds the LLVM in `folder`, and the languages that it takes.
    pub(super) fn with_llvm(mut self, folder: PathBuf, clang: bool, version: Option<u32>, cache: &Cache) -> Self {
        self.languages.push(Language::LlvmIr);
        if clang {
            self.languages.extend([Language::OpenclC, Language::Hip, Language::Cuda]);
        }
        if clang && version.is_none_or(|version| version >= FIRST_WITH_HLSL) {
            self.languages.push(Language::Hlsl);
            self = self.with_spirv_tools(cache);
        }
        Self { llvm: Some(folder), llvm_version: version, ..self }
    }

    /// Adds the glslang in `folder` as a compiler under test. The newest validator judges its output.
    pub(super) fn with_glslang(mut self, folder: PathBuf, cache: &Cache) -> Self {
        self.languages.push(Language::Glsl);
        Self { glslang: Some(folder), ..self.with_spirv_tools(cache) }
    }
}
