//! Compiles HIP to a code object with hiprtc.

use std::ffi::{c_char, c_int, c_uint};
use std::ptr;

use super::api::{Comgr, Rtc, static_text};
use super::code_object;
use crate::backend::Recorder;
use crate::backend::code::Code;
use crate::backend::compiler::headers;
use crate::backend::hip_cuda::{self, Handle, c_string, compile_failure, text_of};
use crate::job::{Phase, Program, Stop};

/// That of the other offline compilers.
const DEFAULT_ARCH: &str = "gfx900";

pub(super) struct Hiprtc {
    rtc: Rtc,
    comgr: Comgr,
    processors: Vec<String>,
}

impl Hiprtc {
    pub(super) fn new(rtc: Rtc, comgr: Comgr) -> Self {
        Self { rtc, comgr, processors: comgr.processors() }
    }
}

impl hip_cuda::Rtc for Hiprtc {
    fn compile(&self, source: &Program, arch: Option<&str>, recorder: &mut Recorder) -> Result<Code, Stop> {
        let target_id = arch.unwrap_or(DEFAULT_ARCH);
        let processor = target_id.split(':').next().unwrap_or_default();
        // hiprtc would crash on it.
        if !self.processors.iter().any(|known| known == processor) {
            return Err(Stop::Unsupported(format!("hiprtc does not know {processor}")));
        }
        if arch.is_none() {
            recorder.seen.assumed_processor = Some(DEFAULT_ARCH.into());
        }
        // The host's headers may play no part.
        let mut options = vec![format!("--offload-arch={target_id}"), "-nostdlibinc".into()];
        options.extend(source.opt.map(|level| format!("-O{level}")));
        options.extend(source.flags.iter().cloned());
        let image = Unit::new(&self.rtc, source)?.compile(source, &options)?;
        recorder.enter(Phase::Validate);
        code_object::read(&self.comgr, image, processor).map_err(Stop::Invalid)
    }
}

/// An `hiprtcProgram`.
struct Unit<'a> {
    rtc: &'a Rtc,
    handle: Handle,
}

impl<'a> Unit<'a> {
    fn new(rtc: &'a Rtc, source: &Program) -> Result<Self, Stop> {
        let (text, mut handle) = (c_string(&headers::for_hiprtc(source))?, ptr::null_mut());
        // hiprtc makes a file of this name, so it is not the scenario's.
        let (name, none) = (c"kernel.hip".as_ptr(), ptr::null());
        // SAFETY: the strings outlive the call, which copies them, and there are no headers.
        let code = unsafe { (rtc.hiprtcCreateProgram)(&raw mut handle, text.as_ptr(), name, 0, none, none) };
        check(rtc, "hiprtcCreateProgram", code).map(|()| Self { rtc, handle })
    }

    fn compile(&self, source: &Program, options: &[String]) -> Result<Vec<u8>, Stop> {
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>, _>>()?;
        let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the program is live, and the count is that of the list.
        let code = unsafe { (self.rtc.hiprtcCompileProgram)(self.handle, pointers.len() as c_int, pointers.as_ptr()) };
        let log = self.output("hiprtcGetProgramLog", self.rtc.hiprtcGetProgramLogSize, self.rtc.hiprtcGetProgramLog)?;
        let log = text_of(&log);
        if !log.is_empty() {
            eprintln!("{log}");
        }
        if let Some(stop) = compile_failure(code, &log, source) {
            return Err(stop);
        }
        check(self.rtc, "hiprtcCompileProgram", code)?;
        self.output("hiprtcGetCode", self.rtc.hiprtcGetCodeSize, self.rtc.hiprtcGetCode)
    }

    fn output(
        &self,
        name: &str,
        get_size: unsafe extern "C" fn(Handle, *mut usize) -> c_uint,
        get: unsafe extern "C" fn(Handle, *mut c_char) -> c_uint,
    ) -> Result<Vec<u8>, Stop> {
        let mut size = 0;
        // SAFETY: the program is live, and one size is written.
        check(self.rtc, name, unsafe { get_size(self.handle, &raw mut size) })?;
        // Versions differ on whether the size of a log counts its terminator.
        let mut bytes = vec![0u8; size + 1];
        if size > 0 {
            // SAFETY: the buffer is larger than the size that was just given.
            check(self.rtc, name, unsafe { get(self.handle, bytes.as_mut_ptr().cast()) })?;
        }
        bytes.truncate(size);
        Ok(bytes)
    }
}

impl Drop for Unit<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the handle.
        unsafe { (self.rtc.hiprtcDestroyProgram)(&raw mut self.handle) };
    }
}

fn check(rtc: &Rtc, function: &str, code: c_uint) -> Result<(), Stop> {
    if code == 0 {
        return Ok(());
    }
    // SAFETY: the code is one that hiprtc returned, and its name is a static string.
    let name = unsafe { static_text((rtc.hiprtcGetErrorString)(code)) };
    Err(Stop::Error(format!("{function} failed with {name} ({code})")))
}
