//! Keeps what the pinned glslang and spirv-as made for a device. A compiler under test never comes here.

use std::fs;
use std::path::Path;

use super::CompilerPart;
use super::code::{self, Code};
use super::compiler::Request;
use crate::input::{digest, write_unsynced};
use crate::job::{CodeKind, Stop};
use crate::pins::Cache;

/// The validated module that `build` gives, from the cache if it was built before. A tool's path holds
/// the hash of its pin. A cache that is damaged or cannot be written only costs the time.
pub(super) fn remembered(
    front_end: &CompilerPart,
    request: &Request,
    build: impl FnOnce() -> Result<Code, Stop>,
) -> Result<Code, Stop> {
    // The system's tools may change, and a flag may bring in a file that the key does not cover.
    let cache = Cache::locate().ok().filter(|_| front_end.version.is_some() && request.program.flags.is_empty());
    let (Some(cache), Some(invocation)) = (cache, front_end.kind.entry().invocation) else { return build() };
    let compiler = invocation(front_end, request)?;
    let validators = code::validator_commands(&compiler, front_end, request.work);
    let key = digest(format!(
        "{:?}{validators:?}{:?}{}",
        compiler.argv(""),
        request.program.passes,
        digest(request.program.source.bytes())
    ));
    let path = cache.root.join("spirv").join(key);
    if let Some(module) = load(&path) {
        return Ok(Code::of_kind(CodeKind::Spirv, module));
    }
    build().inspect(|code| drop(write_unsynced(&path, &[digest(&code.image).as_bytes(), &code.image].concat())))
}

/// A file is the module's hash in hexadecimal, and then the module.
fn load(path: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    let (hash, module) = bytes.split_at_checked(64)?;
    (hash == digest(module).as_bytes()).then(|| module.to_vec())
}
