//! Coarse-grained shared virtual memory, in which a buffer keeps its address from one launch to the next.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr;

use opencl3::device::CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
use opencl3::error_codes::{CL_MEM_OBJECT_ALLOCATION_FAILURE, ClError};
use opencl3::kernel::{CL_KERNEL_EXEC_INFO_SVM_PTRS, Kernel, set_kernel_exec_info};
use opencl3::memory::{CL_MEM_READ_WRITE, svm_alloc, svm_free};
use opencl3::types::CL_BLOCKING;

use super::Session;
use super::error::Call;
use crate::job::{Arg, Command, Stop, Work};

pub(super) const COPY: &str = "clEnqueueSVMMemcpy";

/// The buffers whose addresses a kernel is given.
pub(super) fn addressed(work: &Work) -> BTreeSet<usize> {
    let args = work.commands.iter().flat_map(|command| match command {
        Command::Launch(launch) => &launch.args[..],
        _ => &[],
    });
    args.filter_map(|arg| if let Arg::Address(buffer) = arg { Some(*buffer) } else { None }).collect()
}

pub(super) fn is_offered(session: &Session) -> bool {
    session.identity.features.contains("opencl-2.0")
        && session.device.svm_mem_capability() & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0
}

/// Lets a kernel follow pointers into allocations that are not among its arguments.
pub(super) fn announce<'a>(kernel: &Kernel, all: impl Iterator<Item = &'a Allocation<'a>>) -> Result<(), Stop> {
    let starts: Vec<_> = all.map(|allocation| allocation.start).collect();
    if starts.is_empty() {
        return Ok(());
    }
    let (size, list) = (size_of_val(&starts[..]), starts.as_ptr().cast());
    // SAFETY: the list has this size, and each of its pointers is a live allocation.
    unsafe { set_kernel_exec_info(kernel.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, size, list) }.call("clSetKernelExecInfo")
}

/// The host never dereferences it, so it need not be mapped.
pub(super) struct Allocation<'a> {
    session: &'a Session,
    start: *mut c_void,
    size: usize,
}

impl<'a> Allocation<'a> {
    /// The device must [offer](is_offered) it.
    pub(super) fn new(session: &'a Session, size: usize) -> Result<Self, Stop> {
        // SAFETY: the context is live. An alignment of 0 is that of the largest type.
        let start = unsafe { svm_alloc(session.context.get(), CL_MEM_READ_WRITE, size, 0) };
        // It gives no cause, and the size is within the device's limit.
        let start = start.map_err(|_| CL_MEM_OBJECT_ALLOCATION_FAILURE).allocated("clSVMAlloc")?;
        Ok(Self { session, start, size })
    }

    /// The address of `length` bytes from `offset` on.
    pub(super) fn at(&self, offset: usize, length: usize) -> *mut c_void {
        assert!(offset + length <= self.size);
        self.start.wrapping_byte_add(offset)
    }

    pub(super) fn write(&self, offset: usize, bytes: &[u8]) -> Result<(), ClError> {
        let (to, from) = (self.at(offset, bytes.len()), bytes.as_ptr().cast());
        // SAFETY: both ranges have this length, and the copy blocks, so the driver is done with `bytes` when it returns.
        unsafe { self.session.queue.enqueue_svm_mem_cpy(CL_BLOCKING, to, from, bytes.len(), &[]) }.map(drop)
    }

    pub(super) fn read(&self, offset: usize, into: &mut [u8]) -> Result<(), ClError> {
        let (length, from) = (into.len(), self.at(offset, into.len()));
        // SAFETY: as in `write`.
        unsafe { self.session.queue.enqueue_svm_mem_cpy(CL_BLOCKING, ptr::from_mut(into).cast(), from, length, &[]) }
            .map(drop)
    }
}

impl Drop for Allocation<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and every command that used the memory has been waited for.
        let _ = unsafe { svm_free(self.session.context.get(), self.start) };
    }
}
