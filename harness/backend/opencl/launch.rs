//! Finds kernels, gives them their arguments and runs them.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ptr;
use std::rc::Rc;
use std::time::Instant;

use opencl3::error_codes::{CL_INVALID_KERNEL_NAME, ClError};
use opencl3::kernel::{Kernel, create_program_kernels, set_kernel_arg};
use opencl3::memory::{ClMem, Image, Sampler};
use opencl3::types::cl_mem;

use super::build::Built;
use super::error::Call;
use super::memory::Memory;
use super::{Session, limits, svm};
use crate::job::pipeline::Subgroups;
use crate::job::{Arg, Command, Launch, Stop, Work};

/// The buffers, images and samplers of a job, on the device.
pub(super) struct Resources<'a> {
    pub buffers: Vec<Memory<'a>>,
    pub images: Vec<Image>,
    pub samplers: Vec<Sampler>,
}

/// The kernels that a job launches, by program and by the launch's own entry.
pub(super) struct Kernels<'a>(BTreeMap<(usize, Option<&'a str>), Kernel>);

impl<'a> Kernels<'a> {
    pub(super) fn new(session: &Session, work: &'a Work, programs: &[Rc<Built>]) -> Result<Self, Stop> {
        let mut kernels = BTreeMap::new();
        for command in &work.commands {
            let Command::Launch(launch) = command else { continue };
            let key = (launch.program, launch.entry.as_deref());
            let entry = key.1.or(work.programs[launch.program].entry.as_deref());
            let kernel = match kernels.entry(key) {
                Entry::Occupied(found) => found.into_mut(),
                Entry::Vacant(slot) => slot.insert(find(&programs[launch.program], entry)?),
            };
            limits::check_arguments(session, kernel, launch, work)?;
        }
        Ok(Self(kernels))
    }

    /// Runs a launch to its end, and returns the seconds that it took.
    pub(super) fn run(&self, session: &Session, launch: &Launch, resources: &Resources) -> Result<f64, Stop> {
        let kernel = &self.0[&(launch.program, launch.entry.as_deref())];
        if launch.subgroups != Subgroups::default() {
            return Err(Stop::Error("OpenCL cannot choose the size of a subgroup".into()));
        }
        let direct = launch.direct(|buffer, into| resources.buffers[buffer].read(into))?;
        // Before OpenCL 2.1 an empty range is an error.
        let Some(launch) = direct.as_deref().filter(|direct| launch.indirect.is_none() || !direct.groups.contains(&0))
        else {
            return Ok(0.0);
        };
        for (index, arg) in (0..).zip(&launch.args) {
            // SAFETY: each value has the size that is given with it, and each object outlives the launch.
            unsafe {
                match arg {
                    Arg::Buffer(buffer) | Arg::Address(buffer) => resources.buffers[*buffer].pass(kernel, index),
                    // Of the two ways to say null, this one also gives a `__local` pointer a few bytes, as piglit expects.
                    Arg::Null => kernel.set_arg_local_buffer(index, size_of::<cl_mem>()),
                    Arg::Local(size) => kernel.set_arg_local_buffer(index, *size),
                    Arg::Value(bytes, _) => {
                        set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast()).map_err(ClError)
                    }
                    Arg::Image(image) => kernel.set_arg(index, &resources.images[*image].get()),
                    Arg::Sampler(sampler) => kernel.set_arg(index, &resources.samplers[*sampler].get()),
                    Arg::Binding(_) | Arg::PushConstants(_) | Arg::Specialisation(..) => {
                        return Err(Stop::Error("OpenCL takes arguments only by position".into()));
                    }
                }
            }
            .call(&format!("clSetKernelArg for argument {index}"))?;
        }
        svm::announce(kernel, resources.buffers.iter().filter_map(Memory::shared))?;
        let required = kernel.get_compile_work_group_size(session.device.id()).call(limits::GROUP_INFO)?;
        let range = Range::new(launch, &required);
        limits::check_range(session, kernel, &range, &required)?;

        let pointer = |sizes: &[usize]| if sizes.is_empty() { ptr::null() } else { sizes.as_ptr() };
        let (offset, global, local) = (pointer(&range.offset), pointer(&range.global), pointer(&range.local));
        let start = Instant::now();
        // SAFETY: every argument is set, and each of the three lists is null or has an entry for each dimension.
        let event = unsafe {
            session.queue.enqueue_nd_range_kernel(kernel.get(), range.global.len() as u32, offset, global, local, &[])
        }
        .call("clEnqueueNDRangeKernel")?;
        session.queue.finish().waited("clFinish")?;
        let seconds = start.elapsed().as_secs_f64();
        // A command that ended abnormally still lets the queue finish.
        if let status @ ..0 = event.command_execution_status().waited("clGetEventInfo")?.0 {
            return Err(ClError(status)).waited("the kernel");
        }
        Ok(seconds)
    }
}

fn find(built: &Built, entry: Option<&str>) -> Result<Kernel, Stop> {
    let Some(name) = entry else {
        let kernels = create_program_kernels(&built.program).call("clCreateKernelsInProgram")?;
        return <[Kernel; 1]>::try_from(kernels).map(|[only]| only).map_err(|kernels| {
            Stop::Error(format!("the source has {} kernels; name one with `entry`", kernels.len()))
        });
    };
    let absent = || Stop::Error(format!("the source has no kernel named {name:?}"));
    if name.contains('\0') {
        return Err(absent());
    }
    match Kernel::create(&built.program, name) {
        Err(ClError(CL_INVALID_KERNEL_NAME)) => Err(absent()),
        other => other.call("clCreateKernel"),
    }
}

/// The sizes of `clEnqueueNDRangeKernel`. `local` and `offset` are empty or as long as `global`.
#[derive(Debug, PartialEq)]
pub(super) struct Range {
    pub global: Vec<usize>,
    pub local: Vec<usize>,
    pub offset: Vec<usize>,
}

impl Range {
    /// `required` is the kernel's `reqd_work_group_size`, or zeros.
    fn new(launch: &Launch, required: &[usize]) -> Self {
        let widen = |sizes: &[u32]| sizes.iter().map(|&size| size as usize).collect::<Vec<_>>();
        let (mut global, mut local, mut offset) =
            (widen(&launch.groups), widen(&launch.threads), widen(&launch.offset));
        if local.is_empty() && !required.contains(&0) {
            let used = required.iter().rposition(|&size| size > 1).map_or(1, |last| last + 1);
            local.extend(required.iter().take(used));
        }
        let dimensions = global.len().max(local.len()).max(offset.len());
        global.resize(dimensions, 1);
        for (sizes, filler) in [(&mut local, 1), (&mut offset, 0)] {
            if !sizes.is_empty() {
                sizes.resize(dimensions, filler);
            }
        }
        global.iter_mut().zip(&local).for_each(|(groups, threads)| *groups *= threads);
        Self { global, local, offset }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_become_threads_wherever_the_size_of_a_group_is_known() {
        let range = |groups: &[u32], threads: &[u32], required: [usize; 3]| {
            let launch = Launch { groups: groups.into(), threads: threads.into(), ..Default::default() };
            let Range { global, local, .. } = Range::new(&launch, &required);
            (global, local)
        };
        assert_eq!(range(&[4], &[64], [0; 3]), (vec![256], vec![64]));
        assert_eq!(range(&[4], &[], [0; 3]), (vec![4], vec![]));
        assert_eq!(range(&[4], &[], [8, 2, 1]), (vec![32, 2], vec![8, 2]));
        assert_eq!(range(&[4, 3], &[], [1, 1, 1]), (vec![4, 3], vec![1, 1]));
    }
}
