//! The loader, and an instance of it.

use std::collections::BTreeSet;
use std::error::Error;
use std::ffi::CStr;
use std::rc::Rc;

use ash::vk;

use super::error::Call;
use super::{loader, validation};
use crate::backend::ExecutorPart;
use crate::job::{Stop, VULKAN_MINOR};

pub(super) struct Instance {
    pub raw: ash::Instance,
    /// Those that the loader offers. No job needs one turned on.
    pub extensions: BTreeSet<String>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    entry: ash::Entry,
}

impl Instance {
    /// An instance without layers, if the machine has a loader and a driver, and the drivers that did not load.
    pub fn plain(part: &ExecutorPart) -> Result<(Option<Rc<Self>>, Vec<String>), Stop> {
        let Some(entry) = load(part)? else { return Ok((None, Vec::new())) };
        let (extensions, mut messenger) = ([ash::ext::debug_utils::NAME.as_ptr()], loader::messenger());
        let created = create(
            &entry,
            vk::InstanceCreateInfo::default().enabled_extension_names(&extensions).push_next(&mut messenger),
        );
        let broken = loader::broken_drivers();
        let instance = match created {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => None,
            // An old loader gives up at a manifest that is not JSON, and says that it is out of memory.
            Err(_) if !broken.is_empty() => None,
            other => Some(Rc::new(Self::new(entry, other.call("vkCreateInstance")?)?)),
        };
        Ok((instance, broken))
    }

    /// An instance under the validation layers.
    pub fn validating(part: &ExecutorPart) -> Result<Rc<Self>, Stop> {
        let entry = load(part)?.ok_or_else(|| Stop::Error("the Vulkan loader went away".into()))?;
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(validation::CHECKS);
        let layers = [validation::LAYER.as_ptr()];
        let extensions = [ash::ext::debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()];
        let info = vk::InstanceCreateInfo::default().enabled_layer_names(&layers).enabled_extension_names(&extensions);
        let raw = match create(&entry, info.push_next(&mut checks)) {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => return Err(validation::absent()),
            other => other.call("vkCreateInstance")?,
        };
        let mut instance = Self::new(entry, raw)?;
        // SAFETY: the instance has the extension, and the callback is a plain function.
        let messenger = unsafe { instance.debug().create_debug_utils_messenger(&validation::messenger(), None) };
        instance.messenger = Some(messenger.call("vkCreateDebugUtilsMessengerEXT")?);
        Ok(Rc::new(instance))
    }

    fn new(entry: ash::Entry, raw: ash::Instance) -> Result<Self, Stop> {
        let mut instance = Self { raw, extensions: BTreeSet::new(), messenger: None, entry };
        // SAFETY: it takes no arguments.
        let offered = unsafe { instance.entry.enumerate_instance_extension_properties(None) };
        instance.extensions = names(&offered.call("vkEnumerateInstanceExtensionProperties")?);
        Ok(instance)
    }

    pub fn physical_devices(&self) -> Result<Vec<vk::PhysicalDevice>, Stop> {
        // SAFETY: the instance is live.
        match unsafe { self.raw.enumerate_physical_devices() } {
            // The loader's answer when drivers are installed, and none of them finds a device.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Ok(Vec::new()),
            other => other.call("vkEnumeratePhysicalDevices"),
        }
    }

    /// The products that a device with `VK_KHR_cooperative_matrix` lists.
    pub fn cooperative_matrices(
        &self,
        physical: vk::PhysicalDevice,
    ) -> Result<Vec<vk::CooperativeMatrixPropertiesKHR<'static>>, Stop> {
        let api = ash::khr::cooperative_matrix::Instance::new(&self.entry, &self.raw);
        let list = api.fp().get_physical_device_cooperative_matrix_properties_khr;
        const FUNCTION: &str = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
        let mut count = 0;
        // SAFETY: the device has the extension, and a null array asks only for the count.
        unsafe { list(physical, &mut count, std::ptr::null_mut()) }.result().call(FUNCTION)?;
        let mut all = vec![vk::CooperativeMatrixPropertiesKHR::default(); count as usize];
        // SAFETY: the array has `count` elements.
        unsafe { list(physical, &mut count, all.as_mut_ptr()) }.result().call(FUNCTION)?;
        Ok(all)
    }

    fn debug(&self) -> ash::ext::debug_utils::Instance {
        ash::ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device holds its instance, so none is left; the loader is unloaded only afterwards.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn create(entry: &ash::Entry, info: vk::InstanceCreateInfo) -> ash::prelude::VkResult<ash::Instance> {
    let version = vk::make_api_version(0, 1, VULKAN_MINOR, 0);
    let application = vk::ApplicationInfo::default().application_name(c"gauntlet").api_version(version);
    // SAFETY: `info` points only at values that outlive the call, and its callbacks are plain functions.
    unsafe { entry.create_instance(&info.application_info(&application), None) }
}

fn load(part: &ExecutorPart) -> Result<Option<ash::Entry>, Stop> {
    // SAFETY: loading runs the library's initialisers, and running driver code is what a worker is for.
    let loaded =
        unsafe { part.library.as_ref().map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path)) };
    match (loaded, &part.library) {
        (Err(error), Some(path)) => {
            let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
            Err(Stop::Error(format!("cannot use {} as the Vulkan loader: {cause}", path.display())))
        }
        (loaded, _) => Ok(loaded.ok()),
    }
}

pub(super) fn names(extensions: &[vk::ExtensionProperties]) -> BTreeSet<String> {
    extensions.iter().map(|extension| text(extension.extension_name_as_c_str())).collect()
}

/// A string that a driver wrote into a fixed array. One without an end is empty.
pub(super) fn text<E>(string: Result<&CStr, E>) -> String {
    string.map(|string| string.to_string_lossy().into_owned()).unwrap_or_default()
}
