//! Hands a compiler's code from one target of a run to another, so that `llvm-22` and `llvm-22+emulator` do not both
//! compile it. Nothing outlasts the run, and nothing is used more than twice.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use super::code::Code;
use super::compiler::Request;
use super::{CompilerPart, Recorder};
use crate::input::digest;
use crate::job::Stop;

/// The code that the other target left in `folder`, or else that of `build`, which is then left for the other.
/// A folder that cannot be used only costs the time.
pub(super) fn once(
    folder: &Path,
    compiler: &CompilerPart,
    &Request { work, program, arch }: &Request,
    recorder: &mut Recorder,
    build: impl FnOnce(&mut Recorder) -> Result<Code, Stop>,
) -> Result<Code, Stop> {
    // A prelude is made for the work: for its requirements, and for the dimensions of its launches.
    let key = postcard::to_stdvec(&(&compiler.name, program, arch, &work.requires, &work.commands)).map(digest);
    let open = |key| File::options().read(true).append(true).create(true).open(folder.join(key)).ok();
    // While the other target holds the lock it is compiling, and waiting could outlast this test's deadline.
    let Some(mut file) = key.ok().and_then(open).filter(|file| file.try_lock().is_ok()) else { return build(recorder) };
    let mut bytes = Vec::new();
    let left = file.read_to_end(&mut bytes).ok().and_then(|_| postcard::from_bytes::<Code>(&bytes).ok());
    let _ = file.set_len(0);
    if let Some(code) = left {
        eprintln!("{} has compiled this program for another target of the run", compiler.name);
        recorder.seen.load_unchecked = recorder.seen.load_unchecked.take().or_else(|| code.unchecked.clone());
        return Ok(code);
    }
    build(recorder).inspect(|code| drop(postcard::to_stdvec(code).map(|bytes| file.write_all(&bytes))))
}
