//! Vulkan's values for the stages and descriptors of a job.

use ash::vk::{self, DescriptorType as Type};

use crate::job::Stage;
use crate::job::pipeline::{Descriptor, Range};

pub(super) fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::TessellationControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::TessellationEvaluation => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        Stage::Task => vk::ShaderStageFlags::TASK_EXT,
        Stage::Mesh => vk::ShaderStageFlags::MESH_EXT,
        Stage::RayGeneration => vk::ShaderStageFlags::RAYGEN_KHR,
        Stage::Intersection => vk::ShaderStageFlags::INTERSECTION_KHR,
        Stage::AnyHit => vk::ShaderStageFlags::ANY_HIT_KHR,
        Stage::ClosestHit => vk::ShaderStageFlags::CLOSEST_HIT_KHR,
        Stage::Miss => vk::ShaderStageFlags::MISS_KHR,
        Stage::Callable => vk::ShaderStageFlags::CALLABLE_KHR,
    }
}

pub(super) fn descriptor_type(descriptor: &Descriptor) -> Type {
    match descriptor {
        Descriptor::Uniform(Range { dynamic_offset: None, .. }) => Type::UNIFORM_BUFFER,
        Descriptor::Uniform(_) => Type::UNIFORM_BUFFER_DYNAMIC,
        Descriptor::Storage(Range { dynamic_offset: None, .. }) | Descriptor::Declared { .. } => Type::STORAGE_BUFFER,
        Descriptor::Storage(_) => Type::STORAGE_BUFFER_DYNAMIC,
        Descriptor::UniformTexels { .. } => Type::UNIFORM_TEXEL_BUFFER,
        Descriptor::StorageTexels { .. } => Type::STORAGE_TEXEL_BUFFER,
        Descriptor::StorageImage(_) => Type::STORAGE_IMAGE,
        Descriptor::SampledImage(_) | Descriptor::DeclaredImage(_) => Type::SAMPLED_IMAGE,
        Descriptor::CombinedImage { .. } => Type::COMBINED_IMAGE_SAMPLER,
        Descriptor::Sampler(_) => Type::SAMPLER,
        Descriptor::AccelerationStructure(_) => Type::ACCELERATION_STRUCTURE_KHR,
    }
}
