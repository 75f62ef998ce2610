//! Images and samplers as kernel arguments.

use std::ptr;

use opencl3::memory::{CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_WRITE, Image, Sampler};
use opencl3::memory::{cl_image_desc, cl_image_format};
use opencl3::types::CL_BLOCKING;

use super::Session;
use super::error::Call;
use super::limits::within;
use super::memory::Memory;
use crate::job::{ImageArg, SamplerArg, Stop};

/// Makes an image from what `memory` holds now.
pub(super) fn create(session: &Session, arg: &ImageArg, memory: &Memory) -> Result<Image, Stop> {
    require_images(session)?;
    // Clover has `clCreateImage` although it reports 1.1. Another such driver has no entry to call.
    if !session.identity.features.contains("opencl-1.2") && session.identity.driver != "clover" {
        return Err(Stop::Unsupported("the device lacks opencl-1.2, through which images are made".into()));
    }
    let [width, height] = [session.device.image2d_max_width(), session.device.image2d_max_height()];
    within("texels in a row", arg.width as u64, "CL_DEVICE_IMAGE2D_MAX_WIDTH", width.call("clGetDeviceInfo")? as u64)?;
    within("rows", arg.height as u64, "CL_DEVICE_IMAGE2D_MAX_HEIGHT", height.call("clGetDeviceInfo")? as u64)?;
    let offered = session
        .context
        .get_supported_image_formats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D)
        .call("clGetSupportedImageFormats")?;
    let wanted = (arg.channel_order, arg.channel_type);
    let format = offered.iter().find(|f| (f.image_channel_order, f.image_channel_data_type) == wanted);
    let format = format.ok_or_else(|| {
        Stop::Unsupported(format!("the device lacks images of order {:#x} and type {:#x}", wanted.0, wanted.1))
    })?;
    let mut texels = memory.readback()?;
    memory.read(&mut texels)?;
    // Only the driver knows the size of a texel, and it reads as many bytes as it thinks right.
    let needed = make(session, format, arg, None)?.element_size().call("clGetImageInfo")? * arg.width * arg.height;
    if needed != texels.len() {
        return Err(Stop::Error(format!("an image of {needed} bytes is given {}", texels.len())));
    }
    make(session, format, arg, Some(&mut texels))
}

fn make(session: &Session, format: &cl_image_format, arg: &ImageArg, texels: Option<&mut [u8]>) -> Result<Image, Stop> {
    let description = cl_image_desc {
        image_type: CL_MEM_OBJECT_IMAGE2D,
        image_width: arg.width,
        image_height: arg.height,
        image_depth: 1,
        image_array_size: 1,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: ptr::null_mut(),
    };
    let (copy, host) = texels.map_or((0, ptr::null_mut()), |texels| (CL_MEM_COPY_HOST_PTR, texels.as_mut_ptr()));
    // SAFETY: `create` gives texels only after checking their size, and they are copied during the call.
    unsafe { Image::create(&session.context, CL_MEM_READ_WRITE | copy, format, &description, host.cast()) }
        .allocated("clCreateImage")
}

/// Copies an image back into the memory that it was made from.
pub(super) fn store(session: &Session, arg: &ImageArg, image: &Image, memory: &mut Memory) -> Result<(), Stop> {
    let mut texels = memory.readback()?;
    let (origin, region, into) = ([0; 3], [arg.width, arg.height, 1], texels.as_mut_ptr().cast());
    // SAFETY: `create` checked that the memory is as large as the image, and the read blocks.
    unsafe { session.queue.enqueue_read_image(image, CL_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, into, &[]) }
        .waited("clEnqueueReadImage")?;
    memory.write(&texels)
}

pub(super) fn sampler(session: &Session, arg: &SamplerArg) -> Result<Sampler, Stop> {
    require_images(session)?;
    #[expect(deprecated, reason = "its replacement needs OpenCL 2.0")]
    Sampler::create(&session.context, arg.normalized.into(), arg.addressing, arg.filter).call("clCreateSampler")
}

fn require_images(session: &Session) -> Result<(), Stop> {
    match session.identity.features.contains("images") {
        true => Ok(()),
        false => Err(Stop::Unsupported("the device lacks images".into())),
    }
}
