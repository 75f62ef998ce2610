//! What a failed call, a limit or a missing feature means for a test.

use ash::prelude::VkResult;
use ash::vk;

use crate::job::Stop;

/// Skips a job that asks for more than one of the device's limits.
pub(super) fn within(name: &str, wanted: impl TryInto<u64>, limit: impl Into<u64>) -> Result<(), Stop> {
    let (wanted, limit) = (wanted.try_into().unwrap_or(u64::MAX), limit.into());
    if wanted <= limit {
        Ok(())
    } else {
        Err(Stop::Unsupported(format!("the device's {name} is {limit}, and {wanted} is needed")))
    }
}

/// Skips a job unless the device `has` something.
pub(super) fn offers(has: bool, what: impl std::fmt::Display) -> Result<(), Stop> {
    if has { Ok(()) } else { Err(Stop::Unsupported(format!("the device lacks {what}"))) }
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
