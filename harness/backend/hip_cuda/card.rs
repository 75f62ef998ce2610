//! The calls that run a module, and what their error codes say about a job.

use std::ffi::{CStr, c_void};

use super::Packed;
use crate::job::Stop;

/// A module, or a function of one.
pub type Handle = *mut c_void;

/// One card, which is the current device of the calling thread.
///
/// # Safety
/// Each unsafe method needs its handles and addresses to have come from this card and not to have been
/// released, and each copy to lie within an allocation.
pub trait Card {
    fn limits(&self) -> &Limits;
    /// `image` must be whole, and of a kind that this API loads: the call takes no length.
    unsafe fn load(&self, image: &[u8]) -> Result<Handle, Stop>;
    unsafe fn unload(&self, module: Handle);
    unsafe fn function(&self, module: Handle, symbol: &CStr) -> Result<Function, Stop>;
    fn allocate(&self, size: usize) -> Result<u64, Stop>;
    unsafe fn free(&self, address: u64);
    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Stop>;
    unsafe fn read(&self, address: u64, into: &mut [u8]) -> Result<(), Stop>;
    /// `arguments` must have been packed for this kernel.
    unsafe fn launch(&self, function: Handle, shape: &Shape, arguments: &mut Packed) -> Result<(), Stop>;
    /// Returns when the card has finished all that it was given.
    fn wait(&self) -> Result<(), Stop>;
}

/// A kernel of a loaded module.
pub struct Function {
    pub handle: Handle,
    /// The most threads that a group of it may have.
    pub most_threads: u32,
    pub static_shared_bytes: u32,
}

pub struct Limits {
    pub memory_bytes: u64,
    /// Of a group, static and dynamic together.
    pub shared_bytes: u64,
    pub threads: [u32; 3],
    pub groups: [u32; 3],
    /// Threads of all groups along one dimension.
    pub grid_threads: u64,
    /// OpenCL's `__local` pointers among the parameters of a kernel.
    pub local_arguments: u64,
}

pub struct Shape {
    pub groups: [u32; 3],
    pub threads: [u32; 3],
    pub dynamic_shared_bytes: u32,
}

/// Why work stops when a call returns `code`, which is called `name`. HIP numbers its errors as CUDA does.
pub fn failure(function: &str, name: &str, code: u32) -> Stop {
    let text = format!("{function} failed with {name} ({code})");
    match code {
        // Uncorrectable memory; a bad address; the watchdog; a context that is gone; an assertion; faults of the
        // stack, an instruction or the alignment, and a trap; an error that the driver cannot name.
        214 | 700 | 702 | 709 | 710 | 714..=719 | 999 => Stop::DeviceLost(text),
        // The driver does not take what the compiler made.
        200 | 209 | 218 | 302 | 303 => Stop::Invalid(text),
        222 => Stop::Unsupported(format!("the driver is older than the version of the PTX: {text}")),
        // The card's size was checked beforehand, so its memory is in use now.
        2 => Stop::Incomplete(format!("the card is out of memory: {text}")),
        // Another process has a card in exclusive-process mode, or its MPS server is not ready or is full.
        46 | 807..=809 => Stop::Incomplete(format!("the card is busy: {text}")),
        // Registers ran out, although the kernel's own limit on threads was checked.
        701 => Stop::Rejected(text),
        // A wait has no arguments to get wrong.
        _ if function.ends_with("Synchronize") => Stop::DeviceLost(text),
        _ => Stop::Error(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_says_whose_fault_it_is() {
        assert!(matches!(failure("hipMemcpyDtoH", "", 700), Stop::DeviceLost(_)));
        assert!(matches!(failure("cuCtxSynchronize", "", 1234), Stop::DeviceLost(_)));
        assert!(matches!(failure("hipModuleLoadData", "", 209), Stop::Invalid(_)));
        assert!(matches!(failure("cuCtxSynchronize", "", 2), Stop::Incomplete(_)));
        assert!(matches!(failure("cuLaunchKernel", "", 701), Stop::Rejected(_)));
        assert_eq!(
            failure("hipMalloc", "hipErrorInvalidValue", 1),
            Stop::Error("hipMalloc failed with hipErrorInvalidValue (1)".into())
        );
    }
}
