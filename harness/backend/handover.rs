//! Hands a compiler's code from one worker of a run to another: between `llvm-22` and `llvm-22+emulator`, so that they
//! do not both compile it, and to a card from a worker that compiled while the card was busy. Nothing outlasts the
//! run, and nothing is used more than twice.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use super::Recorder;
use super::code::Code;
use super::compiler::Request;
use crate::input::digest;
use crate::job::Stop;

/// The code that the other worker left in `folder`, or else that of `build`, which is then left for the other.
/// A folder that cannot be used only costs the time.
pub(super) fn once(
    folder: &Path,
    compiler: &str,
    &Request { work, program, arch }: &Request,
    recorder: &mut Recorder,
    build: impl FnOnce(&mut Recorder) -> Result<Code, Stop>,
) -> Result<Code, Stop> {
    // A prelude is made for the work: for its requirements, and for the dimensions of its launches.
    let key = postcard::to_stdvec(&(compiler, program, arch, &work.requires, &work.commands)).map(digest);
    let open = |key| File::options().read(true).append(true).create(true).open(folder.join(key)).ok();
    // While the other worker holds the lock it is compiling, and waiting could outlast this test's deadline.
    let Some(mut file) = key.ok().and_then(open).filter(|file| file.try_lock().is_ok()) else { return build(recorder) };
    let mut bytes = Vec::new();
    let left = file.read_to_end(&mut bytes).ok().and_then(|_| postcard::from_bytes::<Left>(&bytes).ok());
    let _ = file.set_len(0);
    if let Some(Left { code, linked_symbols, assumed_processor, unknown_flags }) = left {
        eprintln!("{compiler} has compiled this program in another worker of the run");
        let seen = &mut recorder.seen;
        seen.load_unchecked = seen.load_unchecked.take().or_else(|| code.unchecked.clone());
        (seen.linked_symbols, seen.assumed_processor) = (linked_symbols, assumed_processor);
        seen.unknown_flags = unknown_flags;
        return Ok(code);
    }
    let code = build(recorder)?;
    let left = Left {
        code,
        linked_symbols: recorder.seen.linked_symbols.clone(),
        assumed_processor: recorder.seen.assumed_processor.clone(),
        unknown_flags: recorder.seen.unknown_flags.clone(),
    };
    drop(postcard::to_stdvec(&left).map(|bytes| file.write_all(&bytes)));
    Ok(left.code)
}

/// The code, and what its compiler noted in the observation.
#[derive(serde::Serialize, serde::Deserialize)]
struct Left {
    code: Code,
    linked_symbols: Vec<String>,
    assumed_processor: Option<String>,
    unknown_flags: Vec<String>,
}
