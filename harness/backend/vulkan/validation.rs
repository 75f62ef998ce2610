//! Khronos's validation layers, which judge the back end's and the test's use of Vulkan.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};
use std::sync::Mutex;

use ash::vk;

use crate::job::Stop;
use crate::process::locked;

const VARIABLE: &str = "GAUNTLET_VALIDATE";
pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
/// A missing barrier does no harm on a software driver, so only this check can show one there.
pub(super) const CHECKS: &[vk::ValidationFeatureEnableEXT] =
    &[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];

/// What the layers have said since [`findings`] was last asked. They may speak from any thread.
static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub(super) fn is_wanted() -> bool {
    std::env::var_os(VARIABLE).is_some_and(|value| !value.is_empty() && value != "0")
}

pub(super) fn absent() -> Stop {
    let install = "sudo apt-get install vulkan-validationlayers";
    Stop::Error(format!("{VARIABLE} is set, but the validation layers are not installed; run `{install}`"))
}

pub(super) fn messenger() -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::ERROR | Severity::WARNING)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(note))
}

/// Fails if the layers have said anything since the last call.
pub(super) fn findings() -> Result<(), Stop> {
    let messages = std::mem::take(&mut *locked(&MESSAGES));
    if messages.is_empty() { Ok(()) } else { Err(Stop::Error(messages.join("\n"))) }
}

/// As [`findings`], just after a device was made with some `extras`. Layers that do not know one of them
/// cannot judge a job that uses it.
pub(super) fn understood(extras: &BTreeSet<String>) -> Result<(), Stop> {
    findings().map_err(|stop| match stop {
        Stop::Error(text)
            if text.contains("unknown VkStructureType") || text.contains("not supported by this layer") =>
        {
            let extras: Vec<_> = extras.iter().map(String::as_str).collect();
            Stop::Unsupported(format!("the validation layers are too old for {}", extras.join(", ")))
        }
        other => other,
    })
}

unsafe extern "system" fn note(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader passes a valid structure, whose strings are null or end in NUL.
    let [rule, message] = unsafe { [(*data).message_id_name_as_c_str(), (*data).message_as_c_str()] }
        .map(|text| text.unwrap_or_default().to_string_lossy());
    eprintln!("{message}");
    locked(&MESSAGES).push(format!("the validation layers object: {rule}\n{message}"));
    vk::FALSE
}
