//! Reads a code object with comgr, AMD's library for them: its processor, its metadata and its instructions.

use std::ffi::{CStr, CString, c_char, c_uint, c_void};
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

    /// The name of a code object's instruction set, from its ELF header, and the root of its metadata.
    pub(super) fn open(&self, image: &[u8]) -> Option<(String, Node<'_>)> {
        // SAFETY: the length is that of the bytes, which are copied. The metadata holds a copy of its own.
        unsafe {
            let data = Owned::new(self.amd_comgr_release_data, |out| (self.amd_comgr_create_data)(EXECUTABLE, out))?;
            ((self.amd_comgr_set_data)(data.object, image.len(), image.as_ptr().cast()) == 0).then_some(())?;
            let isa = string(data.object, self.amd_comgr_get_data_isa_name)?;
            Some((isa, self.node(|out| (self.amd_comgr_get_data_metadata)(data.object, out))?))
        }
    }

    fn node(&self, make: impl FnOnce(*mut Object) -> c_uint) -> Option<Node<'_>> {
        Some(Node { comgr: self, owned: Owned::new(self.amd_comgr_destroy_metadata, make)? })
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

/// A map, list or scalar of the metadata. Asking one for what it is not gives nothing.
pub(super) struct Node<'a> {
    comgr: &'a Comgr,
    owned: Owned,
}

impl Node<'_> {
    fn get(&self, key: &CStr) -> Option<Self> {
        // SAFETY: the node is live, and the key is a C string.
        self.comgr.node(|out| unsafe { (self.comgr.amd_comgr_metadata_lookup)(self.owned.object, key.as_ptr(), out) })
    }

    pub(super) fn text(&self, key: &CStr) -> Option<String> {
        // SAFETY: the node lives until the end of the statement.
        unsafe { string(self.get(key)?.owned.object, self.comgr.amd_comgr_get_metadata_string) }
    }

    pub(super) fn number(&self, key: &CStr) -> Option<u64> {
        self.text(key)?.parse().ok()
    }

    pub(super) fn list(&self, key: &CStr) -> Vec<Self> {
        let Some(list) = self.get(key) else { return Vec::new() };
        let (comgr, object, mut length) = (self.comgr, list.owned.object, 0);
        // SAFETY: the list is live, and each call writes one value.
        unsafe {
            (comgr.amd_comgr_get_metadata_list_size)(object, &raw mut length);
            (0..length)
                .filter_map(|at| comgr.node(|out| (comgr.amd_comgr_index_list_metadata)(object, at, out)))
                .collect()
        }
    }
}

/// # Safety
/// `object` is live, and of the kind that `get` takes.
unsafe fn string(
    object: Object,
    get: unsafe extern "C" fn(Object, *mut usize, *mut c_char) -> c_uint,
) -> Option<String> {
    let mut size = 0;
    // SAFETY: without a buffer it gives the size, and with one it writes no more than that.
    unsafe {
        (get(object, &raw mut size, ptr::null_mut()) == 0).then_some(())?;
        let mut bytes = vec![0u8; size];
        (get(object, &raw mut size, bytes.as_mut_ptr().cast()) == 0).then(|| text_of(&bytes))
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
