//! Buffers on the device. Data moves by explicit copies, which suits cards with memory of their own.

use std::ptr;

use opencl3::error_codes::ClError;
use opencl3::memory::{Buffer as ClBuffer, CL_MAP_READ, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};

use super::Session;
use super::error::Call;
use crate::backend::guard::GuardedBuffer;
use crate::job::{Buffer, Observation, Stop};

pub(super) struct Memory<'a> {
    session: &'a Session,
    guarded: GuardedBuffer,
    /// The sub-buffer between the guards, where there are any.
    contents: Option<ClBuffer<u8>>,
    allocation: ClBuffer<u8>,
}

impl<'a> Memory<'a> {
    pub(super) fn new(session: &'a Session, buffer: &Buffer, guard: bool) -> Result<Self, Stop> {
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
        // SAFETY: no host pointer is given.
        let mut allocation =
            unsafe { ClBuffer::create(&session.context, CL_MEM_READ_WRITE, guarded.size(), ptr::null_mut()) }
                .allocated("clCreateBuffer")?;
        // Many drivers allocate only now.
        guarded.fill(&buffer.bytes, |at, bytes| write(session, &mut allocation, at, bytes).allocated(WRITE))?;
        let contents = (guarded.size() > guarded.length)
            // SAFETY: the region lies inside the allocation, at a multiple of the device's alignment.
            .then(|| unsafe { allocation.create_sub_buffer(CL_MEM_READ_WRITE, guarded.offset, guarded.length) })
            .transpose()
            .allocated("clCreateSubBuffer")?;
        Ok(Self { session, guarded, contents, allocation })
    }

    /// What a kernel is given.
    pub(super) fn handle(&self) -> cl_mem {
        self.contents.as_ref().unwrap_or(&self.allocation).get()
    }

    pub(super) fn readback(&self) -> Result<Vec<u8>, Stop> {
        self.guarded.readback()
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        write(self.session, &mut self.allocation, self.guarded.offset, bytes).waited(WRITE)
    }

    pub(super) fn read(&self, into: &mut [u8]) -> Result<(), Stop> {
        self.read_at(self.guarded.offset, into)
    }

    pub(super) fn read_mapped(&self, into: &mut [u8]) -> Result<(), Stop> {
        let (queue, offset, mut mapped) = (&self.session.queue, self.guarded.offset, ptr::null_mut());
        // SAFETY: the map blocks and succeeds before its bytes are copied, and nothing uses them after the unmap.
        unsafe {
            queue
                .enqueue_map_buffer(&self.allocation, CL_BLOCKING, CL_MAP_READ, offset, into.len(), &mut mapped, &[])
                .waited("clEnqueueMapBuffer")?;
            into.copy_from_slice(std::slice::from_raw_parts(mapped.cast(), into.len()));
            queue.enqueue_unmap_mem_object(self.allocation.get(), mapped, &[]).call("clEnqueueUnmapMemObject")?;
        }
        queue.finish().waited("clFinish")
    }

    /// Records stray writes. This is buffer `index` of the job.
    pub(super) fn inspect(&self, index: usize, buffer: &Buffer, seen: &mut Observation) -> Result<(), Stop> {
        self.guarded.inspect(index, buffer, seen, |offset, into| self.read_at(offset, into))
    }

    fn read_at(&self, offset: usize, into: &mut [u8]) -> Result<(), Stop> {
        // SAFETY: the read blocks, so the driver is done with `into` when it returns.
        unsafe { self.session.queue.enqueue_read_buffer(&self.allocation, CL_BLOCKING, offset, into, &[]) }
            .waited("clEnqueueReadBuffer")
            .map(drop)
    }
}

const WRITE: &str = "clEnqueueWriteBuffer";

fn write(session: &Session, allocation: &mut ClBuffer<u8>, offset: usize, bytes: &[u8]) -> Result<(), ClError> {
    // SAFETY: the write blocks, so the driver is done with `bytes` when it returns.
    unsafe { session.queue.enqueue_write_buffer(allocation, CL_BLOCKING, offset, bytes, &[]) }?;
    // A blocking write may return as soon as the driver has a copy of its own.
    session.queue.finish()
}
