//! A physical device, and all that it says about itself.

use std::cell::Cell;
use std::rc::Rc;

use ash::vk;

use super::error::Call;
use super::features::Offer;
use super::instance::{self, Instance};
use crate::job::{GRAPHICS_QUEUE, Stop};

pub(super) struct Adapter {
    pub instance: Rc<Instance>,
    pub physical: vk::PhysicalDevice,
    pub offer: Offer,
    pub properties: vk::PhysicalDeviceProperties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub driver: vk::PhysicalDeviceDriverProperties<'static>,
    pub uuid: [u8; vk::UUID_SIZE],
    pub pci: Option<vk::PhysicalDevicePCIBusInfoPropertiesEXT<'static>>,
    pub subgroup_sizes: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    /// The size of a subgroup in a shader that does not choose one.
    pub subgroup_size: u32,
    pub floats: vk::PhysicalDeviceFloatControlsProperties<'static>,
    pub meshes: vk::PhysicalDeviceMeshShaderPropertiesEXT<'static>,
    pub rays: vk::PhysicalDeviceAccelerationStructurePropertiesKHR<'static>,
    /// The cooperative matrices that it can multiply, and the stages that can use them.
    pub matrices: Vec<vk::CooperativeMatrixPropertiesKHR<'static>>,
    pub matrix_stages: vk::ShaderStageFlags,
    /// Its `maxMemoryAllocationSize`, and its `maxBufferSize` if it declares one.
    pub largest_allocation: u64,
    pub largest_buffer: Option<u64>,
    /// A queue family that computes, and that also draws if the device offers [`GRAPHICS_QUEUE`].
    pub family: u32,
    /// Whether it has been seen to execute a command.
    pub has_executed: Cell<bool>,
}

impl Adapter {
    pub fn new(instance: &Rc<Instance>, physical: vk::PhysicalDevice) -> Result<Self, Stop> {
        let raw = &instance.raw;
        // SAFETY: these only read, and `physical` belongs to the instance.
        let (properties, memory, families, extensions) = unsafe {
            (
                raw.get_physical_device_properties(physical),
                raw.get_physical_device_memory_properties(physical),
                raw.get_physical_device_queue_family_properties(physical),
                raw.enumerate_device_extension_properties(physical),
            )
        };
        let extensions = instance::names(&extensions.call("vkEnumerateDeviceExtensionProperties")?);
        let mut offer = Offer::query(instance, physical, vk::api_version_minor(properties.api_version), extensions);
        let family = |flags| families.iter().position(|family| family.queue_flags.contains(flags));
        let drawing = family(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE);
        offer.names.extend(drawing.map(|_| GRAPHICS_QUEUE.to_owned()));

        let mut adapter = Self {
            instance: Rc::clone(instance),
            physical,
            offer,
            properties,
            memory,
            driver: Default::default(),
            uuid: Default::default(),
            pci: None,
            subgroup_sizes: Default::default(),
            subgroup_size: 0,
            floats: Default::default(),
            meshes: Default::default(),
            rays: Default::default(),
            matrices: Vec::new(),
            matrix_stages: Default::default(),
            largest_allocation: 0,
            largest_buffer: None,
            has_executed: Cell::new(false),
            family: drawing.or_else(|| family(vk::QueueFlags::COMPUTE)).unwrap_or(0) as u32,
        };
        adapter.driver = adapter.ask("VK_KHR_driver_properties").unwrap_or_default();
        adapter.uuid = adapter.ask::<vk::PhysicalDeviceIDProperties>("vulkan1.1").unwrap_or_default().device_uuid;
        adapter.pci = adapter.ask("VK_EXT_pci_bus_info");
        adapter.subgroup_sizes = adapter.ask("VK_EXT_subgroup_size_control").unwrap_or_default();
        let subgroups: vk::PhysicalDeviceSubgroupProperties = adapter.ask("vulkan1.1").unwrap_or_default();
        adapter.subgroup_size = subgroups.subgroup_size;
        adapter.floats = adapter.ask("VK_KHR_shader_float_controls").unwrap_or_default();
        adapter.meshes = adapter.ask("VK_EXT_mesh_shader").unwrap_or_default();
        adapter.rays = adapter.ask("VK_KHR_acceleration_structure").unwrap_or_default();
        adapter.offer.add_properties(&subgroups, &adapter.floats);
        let sizes: vk::PhysicalDeviceMaintenance3Properties = adapter.ask("vulkan1.1").unwrap_or_default();
        adapter.largest_allocation = sizes.max_memory_allocation_size;
        let sizes = adapter.ask::<vk::PhysicalDeviceMaintenance4Properties>("VK_KHR_maintenance4");
        adapter.largest_buffer = sizes.map(|sizes| sizes.max_buffer_size);
        if let Some(matrices) =
            adapter.ask::<vk::PhysicalDeviceCooperativeMatrixPropertiesKHR>("VK_KHR_cooperative_matrix")
        {
            adapter.matrix_stages = matrices.cooperative_matrix_supported_stages;
            adapter.matrices = instance.cooperative_matrices(physical)?;
        }
        Ok(adapter)
    }

    /// The same device, the one at `position`, as another instance lists it.
    pub fn through(self, instance: Rc<Instance>, position: usize) -> Result<Self, Stop> {
        let physical = instance.physical_devices()?.get(position).copied();
        let physical = physical.ok_or_else(|| Stop::Error("the Vulkan device went away".into()))?;
        Ok(Self { instance, physical, ..self })
    }

    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.properties.limits
    }

    pub fn format(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: it only reads.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.physical, format) }
    }

    /// A structure of properties, if the device offers the version or extension that has it.
    fn ask<T: Default + vk::ExtendsPhysicalDeviceProperties2>(&self, from: &str) -> Option<T> {
        (self.offer.minor > 0 && self.offer.names.contains(from)).then(|| {
            let mut answer = T::default();
            let mut head = vk::PhysicalDeviceProperties2::default().push_next(&mut answer);
            // SAFETY: the device has Vulkan 1.1 and knows the structure, which ends the chain.
            unsafe { self.instance.raw.get_physical_device_properties2(self.physical, &mut head) };
            answer
        })
    }
}
