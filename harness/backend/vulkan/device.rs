//! A logical device, and the objects that one job makes on it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::CString;
use std::ops::Deref;
use std::rc::Rc;

use ash::prelude::VkResult;
use ash::vk;

use super::adapter::Adapter;
use crate::job::Stop;

pub(super) struct Device {
    pub raw: ash::Device,
    pub adapter: Rc<Adapter>,
    /// What was turned on beyond the usual.
    pub extras: BTreeSet<String>,
}

impl Device {
    pub fn new(adapter: &Rc<Adapter>, extras: BTreeSet<String>) -> Result<Self, Stop> {
        let (extensions, mut features) = adapter.offer.enable(&extras);
        let extensions: Vec<_> = extensions.into_iter().flat_map(CString::new).collect();
        let pointers: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.family).queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&pointers);
        info.p_next = features.head();
        // SAFETY: all that `info` points at outlives the call, and asks only for what the device offers.
        let raw =
            unsafe { adapter.instance.raw.create_device(adapter.physical, &info, None) }.call("vkCreateDevice")?;
        Ok(Self { raw, adapter: Rc::clone(adapter), extras })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every scope holds its device, so the device has no objects left.
        unsafe { self.raw.destroy_device(None) }
    }
}

/// Owns the objects of one job, and destroys them last to first. Every submission is waited for,
/// so none is in use by then.
pub(super) struct Scope {
    device: Rc<Device>,
    destructors: RefCell<Vec<Destructor>>,
    /// The heap and the size of each of the job's allocations.
    pub allocations: RefCell<Vec<(u32, u64)>>,
}

type Destructor = Box<dyn FnOnce(&ash::Device)>;
type Allocator<'a> = Option<&'a vk::AllocationCallbacks<'a>>;

impl Scope {
    pub fn new(device: Rc<Device>) -> Self {
        Self { device, destructors: RefCell::default(), allocations: RefCell::default() }
    }

    /// Takes an object that was just made on this device, with the function that destroys its kind.
    pub fn own<H: Copy + 'static>(&self, handle: H, destroy: unsafe fn(&ash::Device, H, Allocator)) -> H {
        // SAFETY: this runs once, after all that was made from the object is gone.
        self.destructors.borrow_mut().push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }
}

impl Deref for Scope {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        self.destructors.take().into_iter().rev().for_each(|destroy| destroy(&self.device.raw));
    }
}

/// Says what the failure of a Vulkan function means for a test.
pub(super) trait Call<T> {
    fn call(self, function: &str) -> Result<T, Stop>;
}

impl<T> Call<T> for VkResult<T> {
    fn call(self, function: &str) -> Result<T, Stop> {
        self.map_err(|error| {
            let message = format!("{function} returned VK_{error:?}");
            match error {
                vk::Result::ERROR_DEVICE_LOST => Stop::DeviceLost(message),
                // The job is within the device's limits, so something else has used up what it needs.
                vk::Result::ERROR_OUT_OF_HOST_MEMORY
                | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
                | vk::Result::ERROR_MEMORY_MAP_FAILED
                | vk::Result::ERROR_TOO_MANY_OBJECTS => Stop::Incomplete(message),
                // The shaders have passed their validator.
                _ if function.ends_with("Pipelines") || function == "vkCreateShaderModule" => Stop::Rejected(message),
                _ => Stop::Error(message),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_call_is_blamed_on_the_right_party() {
        let failed = |error, function| VkResult::<()>::Err(error).call(function).unwrap_err();
        let lost = failed(vk::Result::ERROR_DEVICE_LOST, "vkWaitForFences");
        assert_eq!(lost, Stop::DeviceLost("vkWaitForFences returned VK_ERROR_DEVICE_LOST".into()));
        assert!(matches!(failed(vk::Result::ERROR_UNKNOWN, "vkCreateComputePipelines"), Stop::Rejected(_)));
        assert!(matches!(failed(vk::Result::ERROR_UNKNOWN, "vkQueueSubmit"), Stop::Error(_)));
        for function in ["vkAllocateMemory", "vkQueueSubmit", "vkCreateComputePipelines", "vkCreateDevice"] {
            for error in [vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, vk::Result::ERROR_OUT_OF_HOST_MEMORY] {
                assert!(matches!(failed(error, function), Stop::Incomplete(_)));
            }
        }
    }
}
