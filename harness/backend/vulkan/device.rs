//! A logical device, and the objects that one job makes on it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::CString;
use std::ops::Deref;
use std::rc::Rc;

use ash::vk;

use super::adapter::Adapter;
use super::error::Call;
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
        self.at_end(move |device| unsafe { destroy(device, handle, None) });
        handle
    }

    /// As [`Self::own`], for an object that an extension's function destroys.
    pub fn at_end(&self, destroy: impl FnOnce(&ash::Device) + 'static) {
        self.destructors.borrow_mut().push(Box::new(destroy));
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
