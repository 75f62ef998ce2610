//! Which installed drivers do not load. The loader leaves them out, and says so only in its messages.

use std::ffi::c_void;
use std::fs::File;
use std::io::Read;
use std::sync::Mutex;

use ash::vk;

use crate::process::locked;

/// What the loader has said since [`broken_drivers`] was last called.
static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// In the chain of `vkCreateInstance`, it hears the loader's search for drivers.
pub(super) fn messenger() -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::ERROR | Severity::WARNING)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::GENERAL)
        .pfn_user_callback(Some(note))
}

/// The name of each driver that did not load, with the cause.
pub(super) fn broken_drivers() -> Vec<String> {
    failures(&std::mem::take(&mut *locked(&MESSAGES)))
}

fn failures(messages: &[String]) -> Vec<String> {
    let mut failures = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        let library = message.strip_prefix("loader_icd_scan: Failed loading library associated with ICD JSON ");
        let failure = match library.and_then(|rest| rest.rsplit_once(". Ignoring")) {
            // The message before this one is the cause.
            Some((library, _)) => (messages[..index].last())
                .filter(|cause| !is_failure(cause) && !cause.contains("wrong ELF class") && !is_foreign(library))
                .map(|cause| format!("{library}: {}", cause.trim_start_matches(&format!("{library}: ")))),
            None => is_failure(message).then(|| message.clone()),
        };
        failures.extend(failure.filter(|failure| !failures.contains(failure)));
    }
    failures
}

/// Whether a message by itself names a driver and why it is left out.
fn is_failure(message: &str) -> bool {
    let Some((function, text)) = message.split_once(": ") else { return false };
    match function {
        "loader_get_json" => !text.contains("_layer.d/"),
        "loader_parse_icd_manifest" => text.contains("Skipping ICD JSON") && !text.contains("variant"),
        "loader_scanned_icd_add" => !text.contains("deprecated") && !text.contains("Policy"),
        // A driver that has no device here answers VK_ERROR_INCOMPATIBLE_DRIVER (-9). Venus answers with other codes too.
        "terminator_CreateInstance" => {
            text.starts_with("Received return code") && !text.contains(" -9 ") && !text.contains("libvulkan_virtio")
        }
        _ => false,
    }
}

/// Whether a library is built for another processor. The dynamic linker then says that it does not exist.
fn is_foreign(library: &str) -> bool {
    let machine = |path: &str| {
        let mut header = [0; 20];
        File::open(path).and_then(|mut file| file.read_exact(&mut header)).ok()?;
        header.starts_with(b"\x7fELF").then_some([header[18], header[19]])
    };
    machine(library).zip(machine("/proc/self/exe")).is_some_and(|(its, ours)| its != ours)
}

unsafe extern "system" fn note(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader passes a valid structure, whose message is null or ends in NUL.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy();
    locked(&MESSAGES).push(message.trim().to_owned());
    vk::FALSE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_that_has_no_device_is_not_broken() {
        let refusal = |code: i32, library: &str| {
            format!(
                "terminator_CreateInstance: Received return code {code} from call to vkCreateInstance in ICD {library}. \
                 Skipping this driver."
            )
        };
        let harmless = [
            refusal(-9, "libvulkan_dzn.so"),
            refusal(-3, "/usr/lib/libvulkan_virtio.so"),
            "loader_get_json: Invalid JSON file /etc/vulkan/implicit_layer.d/overlay.json.".into(),
        ];
        assert_eq!(failures(&harmless), [""; 0]);
        assert_eq!(failures(&[refusal(-3, "libGLX_nvidia.so.0")]), [refusal(-3, "libGLX_nvidia.so.0")]);
    }

    #[test]
    fn a_driver_without_its_entry_points_is_named_once() {
        let messages = [
            "loader_scanned_icd_add: Could not get 'vkCreateInstance' via 'vk_icdGetInstanceProcAddr' for ICD libGLX_nvidia.so.0",
            "loader_icd_scan: Failed loading library associated with ICD JSON libGLX_nvidia.so.0. Ignoring this JSON",
        ];
        assert_eq!(failures(&messages.map(String::from)), messages[..1]);
    }
}
