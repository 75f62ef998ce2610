//! Validates PTX with NVIDIA's assembler.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::ptx;
use crate::backend::CompilerPart;
use crate::backend::tool::{self, Stdout, args};
use crate::job::Stop;
use crate::pins::Pin;

/// The pin of ptxas.
pub const PTXAS: &str = "ptxas";
/// The pin of NVIDIA's device library.
pub const LIBDEVICE: &str = "libdevice";
/// The oldest processor that the pin assembles for. PTX for an older one is valid for it too.
const OLDEST: u32 = 50;
/// How ptxas refuses a version of PTX, a processor or a size of pointers that came after it, or that it no longer serves.
const OUT_OF_RANGE: &[&str] = &[
    "Unsupported .version",
    "is not defined for option 'gpu-name'",
    "Unsupported .target",
    "32-Bit compilation",
    "32-Bit ABI",
];

static ERROR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^ptxas.*?(?:error|fatal) +: (.*)$").expect("a valid pattern"));

/// The command line that checks the PTX on standard input. Only for a whole program does ptxas check the limits of a
/// kernel, and only with `-c` does it take functions that no kernel calls or that are not defined.
pub(super) fn command(ptxas: &Path, processor: &str, is_whole: bool) -> Vec<String> {
    let is_older =
        processor.strip_prefix("sm_").and_then(|number| number.parse().ok()).is_some_and(|sm: u32| sm < OLDEST);
    let processor = if is_older { format!("sm_{OLDEST}") } else { processor.into() };
    let mut argv = args![ptxas.display(), "-O0", format!("-arch={processor}"), "-o", "/dev/null", "-"];
    argv.extend((!is_whole).then(|| "-c".into()));
    argv
}

/// Returns why the PTX could not be checked, if it could not.
pub(super) fn validate(text: &str, compiler: &CompilerPart) -> Result<Option<String>, Stop> {
    if let Some(variable) = Pin::named(PTXAS).and_then(Pin::declined_by) {
        return Ok(Some(format!("{variable} leaves out ptxas")));
    }
    let Some(ptxas) = compiler.installed_validator(PTXAS, "ptxas") else {
        return Ok(Some("ptxas is not installed".into()));
    };
    let processor = ptx::target(text).ok_or_else(|| Stop::Invalid("the PTX has no .target".into()))?;
    let is_whole = ptx::has_kernel(text) && ptx::undefined(text).is_empty();
    let ended = tool::run(&command(&ptxas, processor, is_whole), text.as_bytes(), Stdout::Messages)?;
    let errors = ERROR.captures_iter(&ended.messages).map(|found| found.extract::<1>().1[0]);
    let errors: Vec<_> = errors.filter(|error| !error.starts_with("Ptx assembly aborted")).collect();
    if let Some(error) = errors.iter().find(|error| OUT_OF_RANGE.iter().any(|words| error.contains(words))) {
        return Ok(Some(format!("ptxas is older or newer than the code: {error}")));
    }
    // ptxas links PTX for OpenCL even with `-c`. Whose fault an undefined symbol is, is decided elsewhere.
    if !errors.is_empty() && errors.iter().all(|error| error.starts_with("Unresolved extern")) {
        return Ok(None);
    }
    match tool::judge(&ended, &[]) {
        Ok(()) => Ok(None),
        Err(Stop::Rejected(message)) if errors.is_empty() => Err(Stop::Invalid(message)),
        Err(Stop::Rejected(_)) => {
            Err(Stop::Invalid(errors.iter().map(|error| format!("ptxas error: {error}\n")).collect()))
        }
        Err(Stop::Crashed { how, .. }) => Err(Stop::Invalid(format!("ptxas ended by {how} on the output"))),
        Err(stop) => Err(stop),
    }
}
