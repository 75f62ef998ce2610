//! Compiles CUDA, and HIP as CUDA, with NVRTC.

use std::ffi::{c_char, c_int, c_uint};
use std::path::{Path, PathBuf};
use std::ptr;

use super::release::Release;
use crate::backend::Recorder;
use crate::backend::code::{Code, ptx_kernels, stats};
use crate::backend::compiler::headers;
use crate::backend::hip_cuda::{Handle, Rtc, c_string, compile_failure, text_of};
use crate::backend::library::{self, functions};
use crate::input::digest;
use crate::job::{Artifact, CodeKind, Program, Stop};

/// The toolkit's own, then the newest first. 11.2 is the first that lists its processors, and lends its name to 11.8.
const LIBRARIES: [&str; 4] = ["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"];
/// `NVRTC_ERROR_OUT_OF_MEMORY` and `NVRTC_ERROR_INTERNAL_ERROR`.
const OUT_OF_MEMORY: c_uint = 1;
const INTERNAL_ERROR: c_uint = 11;

functions! {
    Functions {
        nvrtcVersion(*mut c_int, *mut c_int) -> c_uint;
        nvrtcGetNumSupportedArchs(*mut c_int) -> c_uint;
        nvrtcGetSupportedArchs(*mut c_int) -> c_uint;
        nvrtcCreateProgram(
            *mut Handle, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char
        ) -> c_uint;
        nvrtcDestroyProgram(*mut Handle) -> c_uint;
        nvrtcCompileProgram(Handle, c_int, *const *const c_char) -> c_uint;
        nvrtcGetProgramLogSize(Handle, *mut usize) -> c_uint;
        nvrtcGetProgramLog(Handle, *mut c_char) -> c_uint;
        nvrtcGetPTXSize(Handle, *mut usize) -> c_uint;
        nvrtcGetPTX(Handle, *mut c_char) -> c_uint;
        nvrtcGetCUBINSize(Handle, *mut usize) -> c_uint;
        nvrtcGetCUBIN(Handle, *mut c_char) -> c_uint;
    }
}

pub(super) struct Nvrtc {
    functions: Functions,
    release: Release,
    /// Whether a card's driver is there to compile PTX for a processor that this release lacks.
    has_card: bool,
}

fn called(function: &str, status: c_uint) -> Result<(), Stop> {
    match status {
        0 => Ok(()),
        OUT_OF_MEMORY => Err(Stop::Incomplete(format!("{function} ran out of memory"))),
        _ => Err(Stop::Error(format!("{function} failed with error {status}"))),
    }
}

impl Nvrtc {
    /// The library at `path`, or the first in that folder, or else the first that is installed.
    pub(super) fn offline(path: Option<&Path>) -> Result<Self, String> {
        let libraries = match path {
            Some(file) if file.is_file() => vec![file.to_owned()],
            _ => LIBRARIES.map(|name| path.unwrap_or(Path::new("")).join(name)).into(),
        };
        Self::find(libraries, false, |_| Ok(()))
    }

    /// The first whose code runs on a card of this processor, under a driver for this major version of CUDA.
    pub(super) fn for_card(arch: &str, driver_major: c_int) -> Result<Self, String> {
        Self::find(LIBRARIES.map(PathBuf::from).into(), true, |release| release.serves(arch, driver_major))
    }

    fn find(
        libraries: Vec<PathBuf>,
        has_card: bool,
        fits: impl Fn(&Release) -> Result<(), String>,
    ) -> Result<Self, String> {
        let mut reasons = Vec::new();
        for library in library::installed(libraries) {
            let functions = Functions::of(library?).map_err(|why| format!("NVRTC 11.2 or later is needed: {why}"))?;
            let release = functions.release().ok_or("NVRTC does not give its version and its processors")?;
            match fits(&release) {
                Ok(()) => return Ok(Self { functions, release, has_card }),
                Err(why) => reasons.push(why),
            }
        }
        reasons.dedup();
        reasons.push("put the folder of a suitable libnvrtc.so, 11.2 or later, in LD_LIBRARY_PATH".into());
        Err(reasons.join("; "))
    }

    pub(super) fn version(&self) -> String {
        self.release.to_string()
    }
}

impl Functions {
    fn release(&self) -> Option<Release> {
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: each pointer is to one integer, and the list has room for the count that was just given.
        unsafe {
            ((self.nvrtcVersion)(&raw mut major, &raw mut minor) == 0).then_some(())?;
            ((self.nvrtcGetNumSupportedArchs)(&raw mut count) == 0).then_some(())?;
            let mut processors = vec![0; usize::try_from(count).ok()?];
            let listed = (self.nvrtcGetSupportedArchs)(processors.as_mut_ptr()) == 0;
            listed.then_some(Release { version: [major, minor], processors })
        }
    }
}

impl Rtc for Nvrtc {
    fn compile(&self, source: &Program, arch: Option<&str>, recorder: &mut Recorder) -> Result<Code, Stop> {
        let (nvrtc, version) = (&self.functions, self.release.version);
        let architecture = self.release.architecture(arch, self.has_card).map_err(Stop::Unsupported)?;
        if arch.is_none() {
            recorder.seen.assumed_processor = Some(architecture.clone());
        }
        let mut options = vec![format!("--gpu-architecture={architecture}")];
        // nvcc and hiprtc need no flag for `__int128`.
        options.extend((version >= [11, 5]).then(|| "--device-int128".to_owned()));
        // C++17 is the default from 12.0 on.
        let names_standard = source.flags.iter().any(|flag| flag.trim_start_matches('-').starts_with("std"));
        options.extend((version < [12, 0] && !names_standard).then(|| "--std=c++17".to_owned()));
        // It has no levels, and optimises unless it compiles for a debugger.
        options.extend((source.opt == Some(0)).then(|| "--device-debug".to_owned()));
        options.extend(source.flags.iter().cloned());
        let unit = Unit::new(nvrtc, source)?;
        unit.compile(source, &options)?;
        let ptx = unit.output("nvrtcGetPTX", nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)?;
        let text = text_of(&ptx);
        let image = match architecture.starts_with("sm_") {
            true => unit.output("nvrtcGetCUBIN", nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)?,
            false => ptx,
        };
        if image.is_empty() {
            return Err(Stop::Invalid("NVRTC gave no code".into()));
        }
        let kernels = ptx_kernels(&text).map_err(Stop::Invalid)?;
        let stats = stats::of(CodeKind::Ptx, text.as_bytes());
        let artifact = Artifact { kind: CodeKind::Ptx, text, stats, digest: digest(&image), ..Artifact::default() };
        Ok(Code { image, kernels, artifact, ..Code::default() })
    }
}

/// An `nvrtcProgram`.
struct Unit<'a> {
    nvrtc: &'a Functions,
    handle: Handle,
}

impl<'a> Unit<'a> {
    fn new(nvrtc: &'a Functions, source: &Program) -> Result<Self, Stop> {
        let (text, name) = (c_string(&headers::for_nvrtc(source))?, c_string(&source.name)?);
        let (mut handle, none) = (ptr::null_mut(), ptr::null());
        // SAFETY: the strings outlive the call, which copies them, and there are no headers.
        let status =
            unsafe { (nvrtc.nvrtcCreateProgram)(&raw mut handle, text.as_ptr(), name.as_ptr(), 0, none, none) };
        called("nvrtcCreateProgram", status).map(|()| Self { nvrtc, handle })
    }

    fn compile(&self, source: &Program, options: &[String]) -> Result<(), Stop> {
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>, _>>()?;
        let (nvrtc, pointers): (_, Vec<_>) = (self.nvrtc, options.iter().map(|option| option.as_ptr()).collect());
        // SAFETY: the program is live, and the count is that of the list.
        let status = unsafe { (nvrtc.nvrtcCompileProgram)(self.handle, pointers.len() as c_int, pointers.as_ptr()) };
        let log =
            text_of(&self.output("nvrtcGetProgramLog", nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)?);
        if !log.is_empty() {
            eprintln!("{log}");
        }
        match (compile_failure(status, &log, source), status) {
            (Some(stop), _) => Err(stop),
            (None, INTERNAL_ERROR) => Err(Stop::Crashed { how: "NVRTC_ERROR_INTERNAL_ERROR".into(), output: log }),
            (None, status) => called("nvrtcCompileProgram", status),
        }
    }

    fn output(
        &self,
        name: &str,
        get_size: unsafe extern "C" fn(Handle, *mut usize) -> c_uint,
        get: unsafe extern "C" fn(Handle, *mut c_char) -> c_uint,
    ) -> Result<Vec<u8>, Stop> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the size that was just given.
        unsafe {
            called(name, get_size(self.handle, &raw mut size))?;
            let mut bytes = vec![0u8; size];
            if size > 0 {
                called(name, get(self.handle, bytes.as_mut_ptr().cast()))?;
            }
            Ok(bytes)
        }
    }
}

impl Drop for Unit<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the handle.
        unsafe { (self.nvrtc.nvrtcDestroyProgram)(&raw mut self.handle) };
    }
}
