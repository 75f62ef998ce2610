//! Keeps invalid launches from the driver. One beyond a limit of the device is a skip, and one that does not fit its
//! kernel is the case's error.

use opencl3::kernel::{CL_KERNEL_ARG_ADDRESS_CONSTANT as CONSTANT, CL_KERNEL_ARG_ADDRESS_LOCAL as LOCAL};
use opencl3::kernel::{CL_KERNEL_ARG_ADDRESS_PRIVATE as PRIVATE, Kernel};
use opencl3::types::cl_mem;

use super::Session;
use super::error::Call;
use super::launch::Range;
use crate::job::{Arg, Buffer, Launch, Stop, Takes, Work};

pub(super) const GROUP_INFO: &str = "clGetKernelWorkGroupInfo";
const DEVICE_INFO: &str = "clGetDeviceInfo";

pub(super) fn within(what: &str, needed: u64, name: &str, limit: u64) -> Result<(), Stop> {
    match needed <= limit {
        true => Ok(()),
        false => Err(Stop::Unsupported(format!("{needed} {what} exceed {name} ({limit})"))),
    }
}

pub(super) fn check_memory(session: &Session, buffers: &[Buffer]) -> Result<(), Stop> {
    let needed = buffers.iter().map(|buffer| buffer.bytes.len() as u64).sum();
    within("bytes of memory", needed, "CL_DEVICE_GLOBAL_MEM_SIZE", session.device.global_mem_size().call(DEVICE_INFO)?)
}

/// `clSetKernelArg` cannot tell a handle from eight bytes of data, and drivers crash on the wrong one.
pub(super) fn check_arguments(session: &Session, kernel: &Kernel, launch: &Launch, work: &Work) -> Result<(), Stop> {
    let (takes, given) = (kernel.num_args().call("clGetKernelInfo")? as usize, launch.args.len());
    if takes != given {
        return Err(Stop::Error(format!("the kernel takes {takes} arguments, but the case gives {given}")));
    }
    if !session.identity.features.contains("opencl-1.2") {
        return Ok(());
    }
    let mut constants = 0;
    for (index, arg) in (0..).zip(&launch.args) {
        // A driver may answer `CL_KERNEL_ARG_INFO_NOT_AVAILABLE`.
        let Ok(space) = kernel.get_arg_address_qualifier(index) else { continue };
        let name = kernel.get_arg_type_name(index).unwrap_or_default();
        let is_image = name.starts_with("image") && name.ends_with("_t");
        let (is_sampler, numbers) = (name == "sampler_t", Takes::in_opencl(&name));
        // A `typedef` may hide either, so they are refused only for what is surely something else.
        let is_plain = numbers.is_some() || name.ends_with('*');
        let (fits, given) = match arg {
            Arg::Buffer(_) | Arg::Address(_) => (!matches!(space, PRIVATE | LOCAL) && !is_image, "a buffer"),
            Arg::Value(..) => (space == PRIVATE && !is_sampler && !is_image, "a value"),
            Arg::Image(image) if is_image => {
                let dimensions = work.images[*image].size.len();
                (name == format!("image{dimensions}d_t"), ["a 1D image", "a 2D image", "a 3D image"][dimensions - 1])
            }
            Arg::Image(_) => (!is_plain && !is_sampler, "an image"),
            Arg::Sampler(_) => (!is_plain && !is_image, "a sampler"),
            Arg::Null => (space != PRIVATE, "a null pointer"),
            // With a handle's size it is also how piglit gives a null pointer.
            Arg::Local(size) => (space == LOCAL || space != PRIVATE && *size == size_of::<cl_mem>(), "local memory"),
            _ => continue,
        };
        if !fits {
            let takes = match space {
                _ if is_image || is_sampler => &name,
                PRIVATE => "a value",
                LOCAL => "local memory",
                _ => "a buffer",
            };
            return Err(Stop::Error(format!("argument {index} takes {takes}, but the case gives {given}")));
        }
        if let (Arg::Value(_, Some(given)), Some(takes)) = (arg, numbers) {
            takes.check(*given, format_args!("argument {index}"))?;
        }
        if let (Arg::Buffer(buffer) | Arg::Address(buffer), CONSTANT) = (arg, space) {
            constants += 1;
            let limit = session.device.max_constant_buffer_size().call(DEVICE_INFO)?;
            let needed = work.buffers[*buffer].bytes.len() as u64;
            within("bytes of constants", needed, "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", limit)?;
            let limit = session.device.max_constant_args().call(DEVICE_INFO)?;
            within("constant buffers", constants, "CL_DEVICE_MAX_CONSTANT_ARGS", limit.into())?;
        }
    }
    Ok(())
}

/// `required` is the kernel's `reqd_work_group_size`, or zeros. Its arguments must be set.
pub(super) fn check_range(session: &Session, kernel: &Kernel, range: &Range, required: &[usize]) -> Result<(), Stop> {
    let device = &session.device;
    let local = [0, 1, 2].map(|axis| range.local.get(axis).copied().unwrap_or(1));
    if !required.contains(&0) && required != local {
        return Err(Stop::Error(format!("the kernel requires groups of {required:?}, but the case gives {local:?}")));
    }
    for (&threads, limit) in range.local.iter().zip(device.max_work_item_sizes().call(DEVICE_INFO)?) {
        within("threads in one dimension", threads as u64, "CL_DEVICE_MAX_WORK_ITEM_SIZES", limit as u64)?;
    }
    let limit = kernel.get_work_group_size(device.id()).call(GROUP_INFO)? as u64;
    within("threads in a group", range.local.iter().product::<usize>() as u64, "CL_KERNEL_WORK_GROUP_SIZE", limit)?;
    let limit = u64::MAX >> (64 - device.address_bits().call(DEVICE_INFO)?.clamp(1, 64));
    for (axis, &threads) in range.global.iter().enumerate() {
        let end = threads.saturating_add(range.offset.get(axis).copied().unwrap_or(0));
        within("threads along the grid", end as u64, "the range of CL_DEVICE_ADDRESS_BITS", limit)?;
    }
    let needed = kernel.get_local_mem_size(device.id()).call(GROUP_INFO)?;
    within("bytes of local memory", needed, "CL_DEVICE_LOCAL_MEM_SIZE", device.local_mem_size().call(DEVICE_INFO)?)
}
