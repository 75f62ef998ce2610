//! Compiles CUDA, and HIP as CUDA, with NVRTC.

use std::ffi::{c_char, c_int};
use std::ptr;

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys::{self, nvrtcProgram, nvrtcResult};

use super::ptx;
use crate::backend::Recorder;
use crate::backend::module::{Code, Compiler, RUNTIME_HEADER, c_string, text_of};
use crate::backend::toolchain::stats;
use crate::input::digest;
use crate::job::{Artifact, CodeKind, Program, Stop};

/// The first version that lists its processors.
const OLDEST: [c_int; 2] = [11, 2];
/// That of the other offline compilers. A version that has dropped it takes the next.
const DEFAULT_ARCH: c_int = 70;

pub(super) struct Nvrtc {
    version: [c_int; 2],
    /// The processors that it compiles for, by number, in rising order.
    processors: Vec<c_int>,
    /// Whether a processor that is newer than those gets PTX, for the card's driver to compile.
    leaves_newer_to_driver: bool,
}

fn called(function: &str, status: nvrtcResult) -> Result<(), Stop> {
    status.result().map_err(|NvrtcError(code)| Stop::Error(format!("{function} failed with error {}", code as u32)))
}

impl Nvrtc {
    pub(super) fn find() -> Result<Self, Stop> {
        let absent = || Stop::Unsupported("CUDA needs NVRTC 11.2 or later; put libnvrtc.so in LD_LIBRARY_PATH".into());
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: running driver code is what a worker is for. The list has room for the count that was just given.
        unsafe {
            if !sys::is_culib_present() {
                return Err(absent());
            }
            called("nvrtcVersion", sys::nvrtcVersion(&raw mut major, &raw mut minor))?;
            if [major, minor] < OLDEST {
                return Err(absent());
            }
            called("nvrtcGetNumSupportedArchs", sys::nvrtcGetNumSupportedArchs(&raw mut count))?;
            let mut processors = vec![0; count.max(0) as usize];
            called("nvrtcGetSupportedArchs", sys::nvrtcGetSupportedArchs(processors.as_mut_ptr()))?;
            Ok(Self { version: [major, minor], processors, leaves_newer_to_driver: false })
        }
    }

    pub(super) fn for_card(self) -> Self {
        Self { leaves_newer_to_driver: true, ..self }
    }

    pub(super) fn version(&self) -> String {
        format!("{}.{}", self.version[0], self.version[1])
    }

    /// The value of `--gpu-architecture`. Machine code is preferred: a driver refuses the PTX of a newer NVRTC.
    fn architecture(&self, arch: Option<&str>) -> Result<String, Stop> {
        let newest = self.processors.last().copied().unwrap_or_default();
        let default = self.processors.iter().find(|&&number| number >= DEFAULT_ARCH).unwrap_or(&newest);
        let Some(arch) = arch else { return Ok(format!("sm_{default}")) };
        match arch.strip_prefix("sm_").and_then(|number| number.trim_end_matches(['a', 'f']).parse().ok()) {
            Some(number) if self.processors.contains(&number) => Ok(arch.to_owned()),
            Some(number) if self.leaves_newer_to_driver && number > newest => Ok(format!("compute_{newest}")),
            _ => Err(Stop::Unsupported(format!("NVRTC {} does not know {arch}", self.version()))),
        }
    }
}

impl Compiler for Nvrtc {
    fn compile(&self, source: &Program, arch: Option<&str>, _: &mut Recorder) -> Result<Code, Stop> {
        let architecture = self.architecture(arch)?;
        let mut options = vec![format!("--gpu-architecture={architecture}")];
        // nvcc and hiprtc need no flag for `__int128`.
        options.extend((self.version >= [11, 5]).then(|| "--device-int128".to_owned()));
        // It has no levels, and optimises unless it compiles for a debugger.
        options.extend((source.opt == Some(0)).then(|| "--device-debug".to_owned()));
        options.extend(source.flags.iter().cloned());
        let unit = Unit::new(source)?;
        unit.compile(&options)?;
        let ptx = unit.output("nvrtcGetPTX", sys::nvrtcGetPTXSize, sys::nvrtcGetPTX)?;
        let text = text_of(&ptx);
        let image = match architecture.starts_with("sm_") {
            true => unit.output("nvrtcGetCUBIN", sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN)?,
            false => ptx,
        };
        if image.is_empty() {
            return Err(Stop::Invalid("NVRTC gave no code".into()));
        }
        let kernels = ptx::kernels(&text).map_err(Stop::Invalid)?;
        let stats = stats::of(CodeKind::Ptx, text.as_bytes());
        let artifact = Artifact { kind: CodeKind::Ptx, text, stats, digest: digest(&image), ..Artifact::default() };
        Ok(Code { image, kernels, artifact })
    }
}

/// An `nvrtcProgram`.
struct Unit(nvrtcProgram);

impl Unit {
    fn new(source: &Program) -> Result<Self, Stop> {
        let (text, name, mut handle) = (c_string(&source.text)?, c_string(&source.name)?, ptr::null_mut());
        let (header, header_name) = ([c"".as_ptr()], [RUNTIME_HEADER.as_ptr()]);
        // SAFETY: the strings outlive the call, which copies them, and each list has one entry.
        let status = unsafe {
            sys::nvrtcCreateProgram(
                &raw mut handle,
                text.as_ptr(),
                name.as_ptr(),
                1,
                header.as_ptr(),
                header_name.as_ptr(),
            )
        };
        called("nvrtcCreateProgram", status).map(|()| Self(handle))
    }

    fn compile(&self, options: &[String]) -> Result<(), Stop> {
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>, _>>()?;
        // SAFETY: the program is live, and no option holds a NUL.
        let status = unsafe { result::compile_program(self.0, &options) };
        let log = text_of(&self.output("nvrtcGetProgramLog", sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog)?);
        if !log.is_empty() {
            eprintln!("{log}");
        }
        match status {
            Ok(()) => Ok(()),
            Err(NvrtcError(nvrtcResult::NVRTC_ERROR_COMPILATION | nvrtcResult::NVRTC_ERROR_INVALID_OPTION)) => {
                Err(Stop::Rejected(log))
            }
            Err(NvrtcError(nvrtcResult::NVRTC_ERROR_INTERNAL_ERROR)) => {
                Err(Stop::Crashed { how: "NVRTC_ERROR_INTERNAL_ERROR".into(), output: log })
            }
            Err(NvrtcError(status)) => called("nvrtcCompileProgram", status),
        }
    }

    fn output(
        &self,
        name: &str,
        get_size: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>, Stop> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the size that was just given.
        unsafe {
            called(name, get_size(self.0, &raw mut size))?;
            let mut bytes = vec![0u8; size];
            if size > 0 {
                called(name, get(self.0, bytes.as_mut_ptr().cast()))?;
            }
            Ok(bytes)
        }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the handle.
        unsafe { sys::nvrtcDestroyProgram(&raw mut self.0) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_card_that_is_newer_than_the_compiler_gets_ptx() {
        let offline = || Nvrtc { version: [12, 0], processors: vec![70, 90], leaves_newer_to_driver: false };
        assert_eq!(offline().architecture(Some("sm_90a")), Ok("sm_90a".into()));
        assert_eq!(offline().for_card().architecture(Some("sm_70")), Ok("sm_70".into()));
        assert_eq!(offline().for_card().architecture(Some("sm_120")), Ok("compute_90".into()));
        for (nvrtc, arch) in [(offline(), "sm_120"), (offline(), "gfx942"), (offline().for_card(), "sm_35")] {
            assert_eq!(
                nvrtc.architecture(Some(arch)),
                Err(Stop::Unsupported(format!("NVRTC 12.0 does not know {arch}")))
            );
        }
    }
}
