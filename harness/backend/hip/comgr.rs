//! Reads a code object with comgr, AMD's library for them: its processor and its instructions.

use std::ffi::{CString, c_char, c_uint, c_void};
use std::fmt::Write;
use std::ptr;

use super::api::{Comgr, Object, static_text};
use crate::backend::hip_cuda::text_of;

/// `AMD_COMGR_DATA_KIND_EXECUTABLE`.
const EXECUTABLE: c_uint = 8;

/// The processor in a name such as `amdgcn-amd-amdhsa--gfx90a:xnack-`.
pub(super) fn processor_of(isa: &str) -> &str {
    isa.split_once("--").map_or(isa, |(_, id)| id).split(':').next().unwrap_or_default()
}

impl Comgr {
    /// The processors that it compiles for.
    pub(super) fn processors(&self) -> Vec<String> {
        let (mut count, mut name) = (0, ptr::null());
        // SAFETY: each call writes one value, and the names are static strings.
        unsafe {
            (self.amd_comgr_get_isa_count)(&raw mut count);
            let names = (0..count).map(|index| {
                (self.amd_comgr_get_isa_name)(index, &raw mut name);
                processor_of(&static_text(name)).to_owned()
            });
            names.collect()
        }
    }

    /// The name of a code object's instruction set, from its ELF header.
    pub(super) fn isa_of(&self, image: &[u8]) -> Option<String> {
        let mut size = 0;
        // SAFETY: the length is that of the bytes, which are copied. Without a buffer the name's size is given, and
        // with one no more than that is written.
        unsafe {
            let data = Owned::new(self.amd_comgr_release_data, |out| (self.amd_comgr_create_data)(EXECUTABLE, out))?;
            ((self.amd_comgr_set_data)(data.object, image.len(), image.as_ptr().cast()) == 0).then_some(())?;
            let get = self.amd_comgr_get_data_isa_name;
            (get(data.object, &raw mut size, ptr::null_mut()) == 0).then_some(())?;
            let mut name = vec![0u8; size];
            (get(data.object, &raw mut size, name.as_mut_ptr().cast()) == 0).then(|| text_of(&name))
        }
    }

    /// One instruction a line. The error is the offset of bytes that are no instruction.
    pub(super) fn disassemble(&self, isa: &str, code: &[u8]) -> Result<String, u64> {
        let isa = CString::new(isa).unwrap_or_default();
        // SAFETY: the name is a C string, and the callbacks have the declared types.
        let info = Owned::new(self.amd_comgr_destroy_disassembly_info, |out| unsafe {
            (self.amd_comgr_create_disassembly_info)(isa.as_ptr(), read_code, print_instruction, print_nothing, out)
        });
        let info = info.ok_or(0u64)?;
        let (mut listing, mut offset) = (Listing { code, text: String::new() }, 0);
        while offset < code.len() as u64 {
            let (context, mut size) = ((&raw mut listing).cast(), 0);
            // SAFETY: the callbacks are given the `Listing` that they expect, and only during the call.
            if unsafe { (self.amd_comgr_disassemble_instruction)(info.object, offset, context, &raw mut size) } != 0 {
                return Err(offset);
            }
            offset += size.max(1);
        }
        Ok(listing.text)
    }
}

/// A handle, and the function that frees it.
struct Owned {
    object: Object,
    free: unsafe extern "C" fn(Object) -> c_uint,
}

impl Owned {
    fn new(free: unsafe extern "C" fn(Object) -> c_uint, make: impl FnOnce(*mut Object) -> c_uint) -> Option<Self> {
        let mut object = Object::default();
        (make(&raw mut object) == 0).then(|| Self { object, free })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the handle.
        unsafe { (self.free)(self.object) };
    }
}

struct Listing<'a> {
    code: &'a [u8],
    text: String,
}

unsafe extern "C" fn read_code(from: u64, to: *mut c_char, size: u64, context: *mut c_void) -> u64 {
    // SAFETY: the context is the caller's `Listing`, and `to` has room for `size` bytes.
    unsafe {
        let rest = (&*context.cast::<Listing>()).code.get(from as usize..).unwrap_or_default();
        let length = rest.len().min(size as usize);
        ptr::copy_nonoverlapping(rest.as_ptr(), to.cast(), length);
        length as u64
    }
}

unsafe extern "C" fn print_instruction(instruction: *const c_char, context: *mut c_void) {
    // SAFETY: the context is the caller's `Listing`, and the instruction is a C string.
    let (listing, instruction) = unsafe { (&mut *context.cast::<Listing>(), static_text(instruction)) };
    let _ = writeln!(listing.text, "\t{}", instruction.trim());
}

extern "C" fn print_nothing(_: u64, _: *mut c_void) {}
