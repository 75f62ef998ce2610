//! Builds acceleration structures on the device.
//!
//! Each build is a submission of its own, so the barrier that ends it covers later builds and every shader.

use std::collections::btree_map::{BTreeMap, Entry};

use ash::khr::acceleration_structure::Device as Api;
use ash::vk::{self, AccelerationStructureTypeKHR as Level, BufferUsageFlags as Usage};

use super::error::{Call, within};
use super::memory::{self, DeviceBuffer, Staging};
use super::plan::Plan;
use crate::job::pipeline::{Geometries, Instance, Primitive};
use crate::job::{Buffer, Stop};

/// What a buffer needs so that a build can read it.
pub(super) const INPUT: Usage = Usage::from_raw(
    Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR.as_raw() | Usage::SHADER_DEVICE_ADDRESS.as_raw(),
);

/// A geometry, and the number of its primitives.
type Counted = (vk::AccelerationStructureGeometryKHR<'static>, u32);

/// The structures that a pipeline binds, by their index in the job. The scope owns them.
pub(super) fn build_all(
    staging: &Staging,
    plan: &Plan,
    buffers: &[DeviceBuffer],
) -> Result<BTreeMap<usize, vk::AccelerationStructureKHR>, Stop> {
    let (scope, mut built) = (staging.queue.scope, BTreeMap::new());
    for (index, structure) in plan.structures() {
        let api = Api::new(&scope.adapter.instance.raw, &scope.raw);
        built.insert(index, Builder { api, staging, buffers }.top_level(&structure.instances)?);
    }
    Ok(built)
}

struct Builder<'a> {
    api: Api,
    staging: &'a Staging<'a>,
    buffers: &'a [DeviceBuffer],
}

impl Builder<'_> {
    fn top_level(&self, instances: &[Instance]) -> Result<vk::AccelerationStructureKHR, Stop> {
        within("maxInstanceCount", instances.len(), self.staging.queue.scope.adapter.rays.max_instance_count)?;
        let (mut addresses, mut bytes) = (BTreeMap::new(), Vec::new());
        for instance in instances {
            let address = match addresses.entry(&instance.geometries) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(slot) => *slot.insert(self.bottom_level(&instance.geometries)?),
            };
            // The layout of `VkAccelerationStructureInstanceKHR`.
            bytes.extend(instance.transform.iter().flat_map(|number| number.to_le_bytes()));
            bytes.extend((instance.custom_index | u32::from(instance.mask) << 24).to_le_bytes());
            bytes.extend((instance.record_offset | u32::from(instance.flags) << 24).to_le_bytes());
            bytes.extend(address.to_le_bytes());
        }
        let list = DeviceBuffer::with_usage(self.staging, &Buffer { bytes, ..Buffer::default() }, INPUT)?;
        let data = vk::AccelerationStructureGeometryInstancesDataKHR::default()
            .data(vk::DeviceOrHostAddressConstKHR { device_address: list.address });
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances: data });
        self.build(Level::TOP_LEVEL, vec![(geometry, instances.len() as u32)])
    }

    /// Returns its device address.
    fn bottom_level(&self, Geometries { primitive, buffers }: &Geometries) -> Result<u64, Stop> {
        let each = buffers.iter().map(|&(buffer, is_opaque)| geometry(*primitive, &self.buffers[buffer], is_opaque));
        let (geometries, most): (Vec<_>, _) = (each.collect(), &self.staging.queue.scope.adapter.rays);
        within("maxGeometryCount", geometries.len(), most.max_geometry_count)?;
        let primitives: u64 = geometries.iter().map(|&(_, count)| u64::from(count)).sum();
        within("maxPrimitiveCount", primitives, most.max_primitive_count)?;
        let handle = self.build(Level::BOTTOM_LEVEL, geometries)?;
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(handle);
        // SAFETY: the structure is live, and its buffer was made to have an address.
        Ok(unsafe { self.api.get_acceleration_structure_device_address(&info) })
    }

    fn build(&self, level: Level, counted: Vec<Counted>) -> Result<vk::AccelerationStructureKHR, Stop> {
        let (scope, (geometries, counts)): (_, (Vec<_>, Vec<_>)) =
            (self.staging.queue.scope, counted.into_iter().unzip());
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(level)
            .flags(vk::BuildAccelerationStructureFlagsKHR::PREFER_FAST_TRACE)
            .mode(vk::BuildAccelerationStructureModeKHR::BUILD)
            .geometries(&geometries);
        let (mut sizes, on) = (Default::default(), vk::AccelerationStructureBuildTypeKHR::DEVICE);
        // SAFETY: the device has the feature, and there is a count for each geometry, within the device's limits.
        unsafe { self.api.get_acceleration_structure_build_sizes(on, &info, &counts, &mut sizes) };

        let handle = self.create(level, sizes.acceleration_structure_size)?;
        let alignment = u64::from(scope.adapter.rays.min_acceleration_structure_scratch_offset_alignment).max(1);
        let usage = Usage::STORAGE_BUFFER | Usage::SHADER_DEVICE_ADDRESS;
        let scratch = memory::on_device(scope, (sizes.build_scratch_size + alignment) as usize, usage)?;
        let device_address = memory::address(scope, scratch).next_multiple_of(alignment);
        let info = info.dst_acceleration_structure(handle).scratch_data(vk::DeviceOrHostAddressKHR { device_address });
        let range = |&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
        let ranges: Vec<_> = counts.iter().map(range).collect();
        // SAFETY: the structure and the scratch memory have the sizes that the device gave for these counts, and
        // earlier submissions have filled the buffers and built the structures that the geometries point at.
        self.staging.queue.submit(|_, commands| unsafe {
            self.api.cmd_build_acceleration_structures(commands, &[info], &[&ranges])
        })?;
        Ok(handle)
    }

    /// An empty structure, in a buffer of its own.
    fn create(&self, level: Level, size: u64) -> Result<vk::AccelerationStructureKHR, Stop> {
        let (scope, api) = (self.staging.queue.scope, self.api.clone());
        let usage = Usage::ACCELERATION_STRUCTURE_STORAGE_KHR | Usage::SHADER_DEVICE_ADDRESS;
        let buffer = memory::on_device(scope, size as usize, usage)?;
        let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(buffer).size(size).ty(level);
        // SAFETY: the buffer has this size and was made for this use.
        let handle =
            unsafe { api.create_acceleration_structure(&info, None) }.call("vkCreateAccelerationStructureKHR")?;
        // SAFETY: this runs once, when the device is idle, and before the buffer is destroyed.
        scope.at_end(move |_| unsafe { api.destroy_acceleration_structure(handle, None) });
        Ok(handle)
    }
}

fn geometry(primitive: Primitive, buffer: &DeviceBuffer, is_opaque: bool) -> Counted {
    let count = (buffer.guarded.length / primitive.size()) as u32;
    let start = vk::DeviceOrHostAddressConstKHR { device_address: buffer.address };
    let (kind, data) = match primitive {
        Primitive::Triangle => {
            let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                .vertex_format(vk::Format::R32G32B32_SFLOAT)
                .vertex_data(start)
                .vertex_stride(Primitive::POINT as u64)
                .max_vertex((3 * count).saturating_sub(1))
                .index_type(vk::IndexType::NONE_KHR);
            (vk::GeometryTypeKHR::TRIANGLES, vk::AccelerationStructureGeometryDataKHR { triangles })
        }
        Primitive::Box => {
            let aabbs =
                vk::AccelerationStructureGeometryAabbsDataKHR::default().data(start).stride(primitive.size() as u64);
            (vk::GeometryTypeKHR::AABBS, vk::AccelerationStructureGeometryDataKHR { aabbs })
        }
    };
    // Without the second flag, a query may be given the same candidate several times.
    let flags =
        if is_opaque { vk::GeometryFlagsKHR::OPAQUE } else { vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION };
    (vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(data).flags(flags), count)
}
