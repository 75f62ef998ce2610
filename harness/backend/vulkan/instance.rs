//! The loader, and an instance of it.

use std::collections::BTreeSet;
use std::error::Error;
use std::ffi::CStr;
use std::rc::Rc;

use ash::vk;

use super::device::Call;
use super::validation;
use crate::job::Stop;
use crate::targets::Target;

/// The newest version, 1.N, that the engine is written for.
pub(super) const MINOR_VERSION: u32 = 3;

pub(super) struct Instance {
    pub raw: ash::Instance,
    /// Those that the loader offers. No job needs one turned on.
    pub extensions: BTreeSet<String>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    entry: ash::Entry,
}

impl Instance {
    /// `None` if the machine has no loader or no driver.
    pub fn new(target: &Target, validate: bool) -> Result<Option<Rc<Self>>, Stop> {
        let Some(entry) = load(target)? else { return Ok(None) };
        let application = vk::ApplicationInfo::default()
            .application_name(c"gauntlet")
            .api_version(vk::make_api_version(0, 1, MINOR_VERSION, 0));
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(validation::CHECKS);
        let layers = [validation::LAYER.as_ptr()];
        let extensions = [ash::ext::debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()];
        if validate {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions).push_next(&mut checks);
        }
        // SAFETY: `info` points only at values that outlive the call.
        let raw = match unsafe { entry.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Ok(None),
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) if validate => return Err(validation::absent()),
            other => other.call("vkCreateInstance")?,
        };
        let mut instance = Self { raw, extensions: BTreeSet::new(), messenger: None, entry };
        // SAFETY: it takes no arguments.
        let offered = unsafe { instance.entry.enumerate_instance_extension_properties(None) };
        instance.extensions = names(&offered.call("vkEnumerateInstanceExtensionProperties")?);
        if validate {
            // SAFETY: the instance has the extension, and the callback is a plain function.
            let messenger = unsafe { instance.debug().create_debug_utils_messenger(&validation::messenger(), None) };
            instance.messenger = Some(messenger.call("vkCreateDebugUtilsMessengerEXT")?);
        }
        Ok(Some(Rc::new(instance)))
    }

    pub fn physical_devices(&self) -> Result<Vec<vk::PhysicalDevice>, Stop> {
        // SAFETY: the instance is live.
        match unsafe { self.raw.enumerate_physical_devices() } {
            // The loader's answer when drivers are installed, and none of them finds a device.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Ok(Vec::new()),
            other => other.call("vkEnumeratePhysicalDevices"),
        }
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

fn load(target: &Target) -> Result<Option<ash::Entry>, Stop> {
    // SAFETY: loading runs the library's initialisers, and running driver code is what a worker is for.
    let loaded =
        unsafe { target.library.as_ref().map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path)) };
    match (loaded, &target.library) {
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
