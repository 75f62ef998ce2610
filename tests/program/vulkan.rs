//! vulkan.
