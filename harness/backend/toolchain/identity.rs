//! What a toolchain is.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::child;
use crate::input::digest;
use crate::job::Stop;
use crate::targets::pins::Pin;
use crate::targets::{Api, Identity, Target};

/// How long a tool may take to say its version. One that does not say is still tested.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) fn of(target: &Target) -> Result<Identity, Stop> {
    let tools = tools(target);
    let main = tools.first().ok_or_else(|| Stop::Error(format!("the compilers of {} are gone", target.name)))?;
    let driver = if target.llvm.is_some() { "llvm" } else { "glslang" };
    let mut identity = Identity { api: Api::Toolchain, driver: driver.into(), ..Identity::default() };
    // No other target may take a pin's name, and a composed target's starts with its toolchain's.
    if let Some(pin) = target.name.split('+').next().and_then(Pin::named) {
        identity.version.clone_from(&pin.version);
    } else {
        identity.version = version(main)?.unwrap_or_else(|| "unknown".into());
        for tool in &tools {
            let name = tool.file_name().unwrap_or_default().display();
            let build = fingerprint(tool).map_err(|error| Stop::from_io(&tool.display().to_string(), &error))?;
            identity.details.insert(format!("{name} build"), build);
        }
    }
    identity.llvm_version = major(&identity.version).filter(|_| target.llvm.is_some());
    identity.description = format!("{} {}", if target.llvm.is_some() { "LLVM" } else { "glslang" }, identity.version);
    Ok(identity)
}

/// The major version of a composed target's clang. A worker has one target, so it asks once.
pub(super) fn llvm_version(target: &Target) -> Result<Option<u32>, Stop> {
    static ASKED: OnceLock<Option<u32>> = OnceLock::new();
    if let Some(known) = target.llvm_version.map(Some).or(ASKED.get().copied()) {
        return Ok(known);
    }
    let answer = tools(target).first().map(|tool| version(tool)).transpose()?.flatten();
    Ok(*ASKED.get_or_init(|| major(&answer?)))
}

/// The compilers under test.
fn tools(target: &Target) -> Vec<PathBuf> {
    let glslang = if target.llvm.is_some() {
        target.glslang.as_ref()
    } else {
        target.glslang.as_ref().or(target.spirv_tools.as_ref())
    };
    let places = [(target.llvm.as_ref(), "llc"), (target.llvm.as_ref(), "clang"), (glslang, "glslangValidator")];
    places
        .into_iter()
        .filter_map(|(folder, name)| Some(folder?.join("bin").join(name)))
        .filter(|tool| tool.exists())
        .collect()
}

fn version(tool: &Path) -> Result<Option<String>, Stop> {
    Ok(child::answer(&[tool.display().to_string(), "--version".into()], PATIENCE)?.as_deref().and_then(version_in))
}

/// `LLVM version 21.1.8`, `AMD clang version 19.0.0git (...)` or `Glslang Version: 11:16.6.0`.
fn version_in(answer: &str) -> Option<String> {
    let (_, rest) = answer.split_once("version ").or_else(|| answer.split_once("Version: "))?;
    let version = rest.split_whitespace().next()?.rsplit(':').next()?;
    version.starts_with(|first: char| first.is_ascii_digit()).then(|| version.to_owned())
}

fn major(version: &str) -> Option<u32> {
    version.split_once('.')?.0.parse().ok()
}

/// Tells two builds of one version apart without reading all of either: the first pages hold the linker's build id.
fn fingerprint(tool: &Path) -> io::Result<String> {
    let file = File::open(tool)?;
    let mut start = file.metadata()?.len().to_le_bytes().to_vec();
    file.take(64 << 10).read_to_end(&mut start)?;
    Ok(digest(start)[..16].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_says_its_version_in_its_own_way() {
        for (answer, version) in [
            ("LLVM (http://llvm.org/):\n  LLVM version 9.0.0\n  Optimized build.", Some("9.0.0")),
            ("AMD clang version 19.0.0git (roc-6.4.0)\nTarget: x86_64", Some("19.0.0git")),
            ("Glslang Version: 11:16.6.0\nESSL Version: OpenGL ES", Some("16.6.0")),
            ("no version here", None),
        ] {
            assert_eq!(version_in(answer).as_deref(), version);
        }
    }
}
