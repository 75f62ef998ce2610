//! The C interface of SPIRV-Tools, called as `spirv-as`, `spirv-val` and `spirv-dis` call it.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;

use libloading::os::unix::Library;

use super::{Owned, bytes_of};
use crate::backend::library::{self, functions};
use crate::job::SpirvEnv;

/// `spv_binary_t` for words, and `spv_text_t` for bytes.
#[repr(C)]
pub(super) struct Span<T>(*const T, usize);

type Handle = *mut c_void;

const FRIENDLY_NAMES: u32 = 1 << 6;

functions!(Functions {
    spvParseTargetEnv(*const c_char, *mut c_int) -> bool;
    spvContextCreate(c_int) -> Handle;
    spvContextDestroy(Handle) -> ();
    spvDiagnosticDestroy(Handle) -> ();
    spvTextToBinary(Handle, *const c_char, usize, *mut *mut Span<u32>, *mut Handle) -> c_int;
    spvBinaryDestroy(*mut Span<u32>) -> ();
    spvBinaryToText(Handle, *const u32, usize, u32, *mut *mut Span<u8>, *mut Handle) -> c_int;
    spvTextDestroy(*mut Span<u8>) -> ();
    spvValidatorOptionsCreate() -> Handle;
    spvValidatorOptionsSetFriendlyNames(Handle, bool) -> ();
    spvValidatorOptionsDestroy(Handle) -> ();
    spvValidateWithOptions(Handle, Handle, *const Span<u32>, *mut Handle) -> c_int;
});

pub(super) struct SpirvTools {
    library: &'static Library,
    api: Functions,
}

impl SpirvTools {
    pub(super) fn load(folder: &Path) -> Option<Self> {
        let library = library::open(&folder.join("libSPIRV-Tools.so")).ok()?;
        Some(Self { library, api: Functions::of(library).ok()? })
    }

    pub(super) fn assemble(&self, text: &str, environment: SpirvEnv) -> Option<Vec<u8>> {
        let mut binary = Owned(ptr::null_mut(), self.api.spvBinaryDestroy);
        // SAFETY: the length is the text's.
        self.silently(environment, |context, diagnostic| unsafe {
            (self.api.spvTextToBinary)(context, text.as_ptr().cast(), text.len(), &raw mut binary.0, diagnostic)
        })?;
        // SAFETY: on success the library has made the binary.
        Some(unsafe { bytes_of((*binary.0).0, (*binary.0).1) })
    }

    /// `switches` name functions of the kind of `spvValidatorOptionsSetScalarBlockLayout`.
    pub(super) fn validate(&self, module: &[u8], environment: SpirvEnv, switches: &[String]) -> Option<()> {
        let (api, words) = (self.api, words_of(module)?);
        // SAFETY: each switch has this type, and the options and the words outlive the calls.
        unsafe {
            let options = Owned((api.spvValidatorOptionsCreate)(), api.spvValidatorOptionsDestroy);
            // The names serve only its messages.
            (api.spvValidatorOptionsSetFriendlyNames)(options.0, false);
            for name in switches {
                self.library.get::<unsafe extern "C" fn(Handle, bool)>(name.as_str()).ok()?(options.0, true);
            }
            let binary = Span(words.as_ptr(), words.len());
            self.silently(environment, |context, diagnostic| {
                (api.spvValidateWithOptions)(context, options.0, &raw const binary, diagnostic)
            })
        }
    }

    pub(super) fn disassemble(&self, module: &[u8]) -> Option<Vec<u8>> {
        let (words, mut text) = (words_of(module)?, Owned(ptr::null_mut(), self.api.spvTextDestroy));
        // SAFETY: the count is that of the words.
        self.silently(SpirvEnv::Spirv(6), |context, diagnostic| unsafe {
            (self.api.spvBinaryToText)(
                context,
                words.as_ptr(),
                words.len(),
                FRIENDLY_NAMES,
                &raw mut text.0,
                diagnostic,
            )
        })?;
        // SAFETY: on success the library has made the text.
        Some(unsafe { std::slice::from_raw_parts((*text.0).0, (*text.0).1) }.to_vec())
    }

    /// Gives `call` a context and the place for a diagnostic. It must succeed and leave none.
    fn silently(&self, environment: SpirvEnv, call: impl FnOnce(Handle, *mut Handle) -> c_int) -> Option<()> {
        let (name, mut number) = (CString::new(environment.to_string()).ok()?, 0);
        // SAFETY: the name is terminated, and one number is written.
        let context = unsafe {
            (self.api.spvParseTargetEnv)(name.as_ptr(), &raw mut number).then(|| (self.api.spvContextCreate)(number))?
        };
        let context = Owned(context, self.api.spvContextDestroy);
        let mut diagnostic = Owned(ptr::null_mut(), self.api.spvDiagnosticDestroy);
        (!context.0.is_null() && call(context.0, &raw mut diagnostic.0) == 0 && diagnostic.0.is_null()).then_some(())
    }
}

fn words_of(module: &[u8]) -> Option<Vec<u32>> {
    let (words, rest) = module.as_chunks();
    rest.is_empty().then(|| words.iter().copied().map(u32::from_ne_bytes).collect())
}
