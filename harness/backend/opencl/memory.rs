//! Buffers on the device. Data moves by explicit copies, which suits cards with memory of their own.

use std::ptr;

use opencl3::error_codes::ClError;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer as ClBuffer, CL_MAP_READ, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_BLOCKING;

use super::error::Call;
use super::{Session, svm};
use crate::backend::guard::GuardedBuffer;
use crate::job::{Buffer, Observation, Stop};

pub(super) struct Memory<'a> {
    session: &'a Session,
    guarded: GuardedBuffer,
    /// The sub-buffer between the guards, where there are any.
    contents: Option<ClBuffer<u8>>,
    allocation: Allocation<'a>,
}

enum Allocation<'a> {
    Object(ClBuffer<u8>),
    Shared(svm::Allocation<'a>),
}

impl<'a> Memory<'a> {
    pub(super) fn new(session: &'a Session, buffer: &Buffer, guard: bool, is_shared: bool) -> Result<Self, Stop> {
        if buffer.bytes.is_empty() {
            return Err(Stop::Error(format!("{} is empty, which OpenCL does not allow", buffer.name)));
        }
        let alignment = session.device.mem_base_addr_align().call("clGetDeviceInfo")? as usize / 8;
        let guarded = match guard {
            true => GuardedBuffer::new(buffer, alignment),
            false => GuardedBuffer::bare(buffer),
        };
        let limit = session.device.max_mem_alloc_size().call("clGetDeviceInfo")?;
        if guarded.size() as u64 > limit {
            return Err(Stop::Unsupported(format!("{} exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE ({limit})", buffer.name)));
        }
        let allocation = if is_shared {
            Allocation::Shared(svm::Allocation::new(session, guarded.size())?)
        } else {
            // SAFETY: no host pointer is given.
            let made =
                unsafe { ClBuffer::create(&session.context, CL_MEM_READ_WRITE, guarded.size(), ptr::null_mut()) };
            Allocation::Object(made.allocated("clCreateBuffer")?)
        };
        let mut made = Self { session, guarded, contents: None, allocation };
        // Many drivers allocate only now.
        guarded.fill(&buffer.bytes, |at, bytes| made.write_at(at, bytes).allocated(made.writer()))?;
        if let (Allocation::Object(whole), true) = (&made.allocation, guarded.size() > guarded.length) {
            // SAFETY: the region lies inside the allocation, at a multiple of the device's alignment.
            let contents = unsafe { whole.create_sub_buffer(CL_MEM_READ_WRITE, guarded.offset, guarded.length) };
            made.contents = Some(contents.allocated("clCreateSubBuffer")?);
        }
        Ok(made)
    }

    pub(super) fn shared(&self) -> Option<&svm::Allocation<'_>> {
        if let Allocation::Shared(shared) = &self.allocation { Some(shared) } else { None }
    }

    /// Makes the contents argument `index` of a kernel.
    ///
    /// # Safety
    ///
    /// That parameter must be a pointer, and the memory must outlive the launch.
    pub(super) unsafe fn pass(&self, kernel: &Kernel, index: u32) -> Result<(), ClError> {
        // SAFETY: the handle or the address is live, and the caller answers for the rest.
        unsafe {
            match &self.allocation {
                Allocation::Object(whole) => kernel.set_arg(index, &self.contents.as_ref().unwrap_or(whole).get()),
                Allocation::Shared(shared) => {
                    kernel.set_arg_svm_pointer(index, shared.at(self.guarded.offset, self.guarded.length))
                }
            }
        }
    }

    pub(super) fn readback(&self) -> Result<Vec<u8>, Stop> {
        self.guarded.readback()
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.write_at(self.guarded.offset, bytes).waited(self.writer())
    }

    pub(super) fn read(&self, into: &mut [u8]) -> Result<(), Stop> {
        self.read_at(self.guarded.offset, into)
    }

    pub(super) fn read_mapped(&self, into: &mut [u8]) -> Result<(), Stop> {
        let Allocation::Object(whole) = &self.allocation else { return self.read(into) };
        let (queue, offset, mut mapped) = (&self.session.queue, self.guarded.offset, ptr::null_mut());
        // SAFETY: the map blocks and succeeds before its bytes are copied, and nothing uses them after the unmap.
        unsafe {
            queue
                .enqueue_map_buffer(whole, CL_BLOCKING, CL_MAP_READ, offset, into.len(), &mut mapped, &[])
                .waited("clEnqueueMapBuffer")?;
            into.copy_from_slice(std::slice::from_raw_parts(mapped.cast(), into.len()));
            queue.enqueue_unmap_mem_object(whole.get(), mapped, &[]).call("clEnqueueUnmapMemObject")?;
        }
        queue.finish().waited("clFinish")
    }

    /// Records stray writes. This is buffer `index` of the job.
    pub(super) fn inspect(&self, index: usize, buffer: &Buffer, seen: &mut Observation) -> Result<(), Stop> {
        self.guarded.inspect(index, buffer, seen, |offset, into| self.read_at(offset, into))
    }

    fn read_at(&self, offset: usize, into: &mut [u8]) -> Result<(), Stop> {
        match &self.allocation {
            Allocation::Object(whole) => {
                // SAFETY: the read blocks, so the driver is done with `into` when it returns.
                let read = unsafe { self.session.queue.enqueue_read_buffer(whole, CL_BLOCKING, offset, into, &[]) };
                read.waited("clEnqueueReadBuffer").map(drop)
            }
            Allocation::Shared(shared) => shared.read(offset, into).waited(svm::COPY),
        }
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) -> Result<(), ClError> {
        let queue = &self.session.queue;
        match &mut self.allocation {
            Allocation::Object(whole) => {
                // SAFETY: the write blocks, so the driver is done with `bytes` when it returns.
                unsafe { queue.enqueue_write_buffer(whole, CL_BLOCKING, offset, bytes, &[]) }?;
            }
            Allocation::Shared(shared) => shared.write(offset, bytes)?,
        }
        // A blocking write may return as soon as the driver has a copy of its own.
        queue.finish()
    }

    /// The function that [`Self::write_at`] calls.
    fn writer(&self) -> &'static str {
        if self.shared().is_some() { svm::COPY } else { "clEnqueueWriteBuffer" }
    }
}
