//! Images and samplers on the device.

use std::ptr;

use ash::vk::{BorderColor as Border, Filter, Format as Packed, SamplerAddressMode as Address};
use opencl3::memory::{self as cl, CL_MEM_READ_WRITE, cl_image_desc, cl_image_format};
use opencl3::types::{CL_BLOCKING, cl_channel_order, cl_channel_type, cl_mem_object_type};

use super::Session;
use super::error::Call;
use super::limits::within;
use crate::job::pipeline::{Image, Numeric, Sampler, Swizzle};
use crate::job::{Stop, allocate};

pub(super) fn create(session: &Session, image: &Image) -> Result<cl::Image, Stop> {
    require_images(session)?;
    // Clover has `clCreateImage` although it reports 1.1. Another such driver has no entry to call.
    if !session.identity.features.contains("opencl-1.2") && session.identity.driver != "clover" {
        return Err(Stop::Unsupported("the device lacks opencl-1.2, through which images are made".into()));
    }
    if image.levels > 1 || image.samples > 1 {
        return Err(Stop::Unsupported("an OpenCL image has one mip level and one sample".into()));
    }
    let device = &session.device;
    let limits = match image.size.len() {
        3 => vec![
            ("CL_DEVICE_IMAGE3D_MAX_WIDTH", device.image3d_max_width()),
            ("CL_DEVICE_IMAGE3D_MAX_HEIGHT", device.image3d_max_height()),
            ("CL_DEVICE_IMAGE3D_MAX_DEPTH", device.image3d_max_depth()),
        ],
        _ => vec![
            ("CL_DEVICE_IMAGE2D_MAX_WIDTH", device.image2d_max_width()),
            ("CL_DEVICE_IMAGE2D_MAX_HEIGHT", device.image2d_max_height()),
        ],
    };
    for ((&size, what), (name, limit)) in image.size.iter().zip(["texels in a row", "rows", "slices"]).zip(limits) {
        within(what, size.into(), name, limit.call("clGetDeviceInfo")? as u64)?;
    }
    let offered = session
        .context
        .get_supported_image_formats(CL_MEM_READ_WRITE, object_type(image))
        .call("clGetSupportedImageFormats")?;
    let wanted = order_and_type(image);
    let format = offered.iter().find(|f| Some((f.image_channel_order, f.image_channel_data_type)) == wanted);
    let format = format.ok_or_else(|| {
        let order = match image.swizzle {
            Swizzle::Identity => "",
            Swizzle::Alpha => " whose last channel is alpha",
            Swizzle::AlphaFirst => " whose first channel is alpha",
            Swizzle::Intensity => " of intensity",
            Swizzle::Luminance => " of luminance",
            Swizzle::Padded => " with a padding channel",
        };
        Stop::Unsupported(format!("the device lacks {} images{order}", image.format))
    })?;
    // A driver reads and writes as many bytes as its own size of a texel says.
    let texels: usize = image.size.iter().map(|&size| size as usize).product();
    let needed = make(session, format, image, None)?.element_size().call("clGetImageInfo")? * texels;
    if needed != image.bytes.len() {
        return Err(Stop::Error(format!("an image of {needed} bytes is given {}", image.bytes.len())));
    }
    make(session, format, image, Some(&image.bytes))
}

fn object_type(image: &Image) -> cl_mem_object_type {
    match image.size.len() {
        1 => cl::CL_MEM_OBJECT_IMAGE1D,
        2 => cl::CL_MEM_OBJECT_IMAGE2D,
        _ => cl::CL_MEM_OBJECT_IMAGE3D,
    }
}

fn order_and_type(image: &Image) -> Option<(cl_channel_order, cl_channel_type)> {
    let (components, first) = (image.format.components(), image.format.components().first()?);
    let channels: String = components.iter().map(|component| component.channel).collect();
    let (channels, kind) = match (image.format.vk(), first.numeric, first.bits) {
        (Packed::R5G6B5_UNORM_PACK16, ..) => ("RGB", cl::CL_UNORM_SHORT_565),
        (Packed::A1R5G5B5_UNORM_PACK16, ..) => ("RGB", cl::CL_UNORM_SHORT_555),
        (Packed::A2R10G10B10_UNORM_PACK32, ..) => ("RGB", cl::CL_UNORM_INT_101010),
        (_, Numeric::Snorm, 8) => (&*channels, cl::CL_SNORM_INT8),
        (_, Numeric::Snorm, 16) => (&*channels, cl::CL_SNORM_INT16),
        (_, Numeric::Unorm, 8) => (&*channels, cl::CL_UNORM_INT8),
        (_, Numeric::Unorm, 16) => (&*channels, cl::CL_UNORM_INT16),
        (_, Numeric::Sint, 8) => (&*channels, cl::CL_SIGNED_INT8),
        (_, Numeric::Sint, 16) => (&*channels, cl::CL_SIGNED_INT16),
        (_, Numeric::Sint, 32) => (&*channels, cl::CL_SIGNED_INT32),
        (_, Numeric::Uint, 8) => (&*channels, cl::CL_UNSIGNED_INT8),
        (_, Numeric::Uint, 16) => (&*channels, cl::CL_UNSIGNED_INT16),
        (_, Numeric::Uint, 32) => (&*channels, cl::CL_UNSIGNED_INT32),
        (Packed::R8G8B8A8_SRGB, ..) => return Some((cl::CL_sRGBA, cl::CL_UNORM_INT8)),
        (_, Numeric::Sfloat, 16) => (&*channels, cl::CL_HALF_FLOAT),
        (_, Numeric::Sfloat, 32) => (&*channels, cl::CL_FLOAT),
        _ => return None,
    };
    let order = match (channels, image.swizzle) {
        ("R", Swizzle::Identity) => cl::CL_R,
        ("RG", Swizzle::Identity) => cl::CL_RG,
        ("RGB", Swizzle::Identity) => cl::CL_RGB,
        ("RGBA", Swizzle::Identity) => cl::CL_RGBA,
        ("BGRA", Swizzle::Identity) => cl::CL_BGRA,
        ("R", Swizzle::Alpha) => cl::CL_A,
        ("RG", Swizzle::Alpha) => cl::CL_RA,
        ("RGBA", Swizzle::AlphaFirst) => cl::CL_ARGB,
        ("R", Swizzle::Intensity) => cl::CL_INTENSITY,
        ("R", Swizzle::Luminance) => cl::CL_LUMINANCE,
        ("R", Swizzle::Padded) => cl::CL_Rx,
        ("RG", Swizzle::Padded) => cl::CL_RGx,
        ("RGB", Swizzle::Padded) => cl::CL_RGBx,
        _ => return None,
    };
    Some((order, kind))
}

fn make(session: &Session, format: &cl_image_format, image: &Image, texels: Option<&[u8]>) -> Result<cl::Image, Stop> {
    let [image_width, image_height, image_depth] = image.extent(0).map(|size| size as usize);
    let description = cl_image_desc {
        image_type: object_type(image),
        image_width,
        image_height,
        image_depth,
        image_array_size: 1,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: ptr::null_mut(),
    };
    let (copy, host) = texels.map_or((0, ptr::null()), |texels| (cl::CL_MEM_COPY_HOST_PTR, texels.as_ptr()));
    // SAFETY: `create` gives texels only after checking their size, and the call only copies them.
    unsafe { cl::Image::create(&session.context, CL_MEM_READ_WRITE | copy, format, &description, host as *mut _) }
        .allocated("clCreateImage")
}

/// The texels of `made`, which [`create`] made from `image`.
pub(super) fn read(session: &Session, image: &Image, made: &cl::Image) -> Result<Vec<u8>, Stop> {
    let mut texels = allocate(image.bytes.len(), 0xcd)
        .map_err(|error| Stop::from_io("cannot allocate memory to read an image", &error))?;
    let (origin, region, into) = ([0; 3], image.extent(0).map(|size| size as usize), texels.as_mut_ptr().cast());
    // SAFETY: `create` checked that the image has this many bytes, and the read blocks.
    unsafe { session.queue.enqueue_read_image(made, CL_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, into, &[]) }
        .waited("clEnqueueReadImage")?;
    Ok(texels)
}

pub(super) fn sampler(session: &Session, sampler: &Sampler) -> Result<cl::Sampler, Stop> {
    require_images(session)?;
    let [u, v, w] = sampler.address;
    let is_black = [Border::FLOAT_TRANSPARENT_BLACK, Border::INT_TRANSPARENT_BLACK].contains(&sampler.border.vk());
    if u != v || u != w || sampler.mag_filter != sampler.min_filter || sampler.compare.is_some() || !is_black {
        let why = "an OpenCL sampler has one filter and one address mode, and neither a comparison nor a border colour";
        return Err(Stop::Unsupported(why.into()));
    }
    let addressing = match u.vk() {
        _ if sampler.in_bounds => cl::CL_ADDRESS_NONE,
        Address::CLAMP_TO_EDGE => cl::CL_ADDRESS_CLAMP_TO_EDGE,
        Address::CLAMP_TO_BORDER => cl::CL_ADDRESS_CLAMP,
        Address::REPEAT => cl::CL_ADDRESS_REPEAT,
        Address::MIRRORED_REPEAT => cl::CL_ADDRESS_MIRRORED_REPEAT,
        other => return Err(Stop::Unsupported(format!("OpenCL has no address mode {other:?}"))),
    };
    let filter = if sampler.mag_filter.vk() == Filter::LINEAR { cl::CL_FILTER_LINEAR } else { cl::CL_FILTER_NEAREST };
    #[expect(deprecated, reason = "its replacement needs OpenCL 2.0")]
    cl::Sampler::create(&session.context, sampler.normalized.into(), addressing, filter).call("clCreateSampler")
}

fn require_images(session: &Session) -> Result<(), Stop> {
    match session.identity.features.contains("images") {
        true => Ok(()),
        false => Err(Stop::Unsupported("the device lacks images".into())),
    }
}
