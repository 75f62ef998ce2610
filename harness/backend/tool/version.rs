//! Asks a compiler that is a program for its version.

use std::path::Path;
use std::time::Duration;

use super::child;
use crate::backend::part::major;
use crate::backend::{CompilerKind, CompilerPart, Identity};
use crate::job::Stop;

/// How long a tool may take to say its version. One that does not say is still tested.
const PATIENCE: Duration = Duration::from_secs(3);

/// `title` is the compiler's name in its description.
pub fn identify(part: &CompilerPart, title: &str) -> Result<Identity, Stop> {
    let entry = part.kind.entry();
    let main = entry.programs.iter().find_map(|name| part.program(name));
    let main = main.ok_or_else(|| Stop::Error(format!("{} has no {}", part.name, entry.programs[0])))?;
    let version = match &part.version {
        Some(pinned) => pinned.clone(),
        None => version(&main)?.unwrap_or_else(|| "unknown".into()),
    };
    Ok(Identity {
        api: entry.api,
        driver: entry.driver.into(),
        llvm_version: major(&version).filter(|_| part.kind == CompilerKind::Llvm),
        description: format!("{title} {version}"),
        version,
        ..Identity::default()
    })
}

fn version(tool: &Path) -> Result<Option<String>, Stop> {
    Ok(child::answer(&[tool.display().to_string(), "--version".into()], PATIENCE)?.as_deref().and_then(version_in))
}

/// `LLVM version 21.1.8`, `AMD clang version 19.0.0git (...)` or `Glslang Version: 11:16.6.0`.
fn version_in(answer: &str) -> Option<String> {
    let (_, rest) = answer.split_once("Glslang Version: ").or_else(|| answer.split_once("version "))?;
    let version = rest.split_whitespace().next()?.rsplit(':').next()?;
    version.starts_with(|first: char| first.is_ascii_digit()).then(|| version.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_says_its_version_in_its_own_way() {
        for (answer, version) in [
            ("LLVM (http://llvm.org/):\n  LLVM version 9.0.0\n  Optimized build.", Some("9.0.0")),
            ("AMD clang version 19.0.0git (roc-6.4.0)\nTarget: x86_64", Some("19.0.0git")),
            ("Glslang Version: 11:16.6.0\nESSL Version: OpenGL ES\nGL_KHR_vulkan_glsl version 100", Some("16.6.0")),
            ("no version here", None),
        ] {
            assert_eq!(version_in(answer).as_deref(), version);
        }
    }
}
