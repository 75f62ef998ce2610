//! A product of cooperative matrices that a device must offer.

use ash::vk;
use serde::{Deserialize, Serialize};

/// A pattern for the products that a device lists. `None` matches anything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatrixProduct {
    /// As the test gave it, for messages.
    pub written: String,
    /// M, N and K.
    pub sizes: [Option<u32>; 3],
    /// The `VkComponentTypeKHR` of A, B, C and the result.
    pub components: [Option<i32>; 4],
    pub saturates: Option<bool>,
    /// A `VkScopeKHR`.
    pub scope: Option<i32>,
}

impl MatrixProduct {
    /// This type is newer than `ash`.
    pub const BFLOAT16: vk::ComponentTypeKHR = vk::ComponentTypeKHR::from_raw(1_000_141_000);

    pub fn matches(&self, listed: &vk::CooperativeMatrixPropertiesKHR) -> bool {
        fn agree<T: PartialEq + Copy>(wanted: &[Option<T>], found: &[T]) -> bool {
            wanted.iter().zip(found).all(|(wanted, found)| wanted.is_none_or(|wanted| wanted == *found))
        }
        let components = [listed.a_type, listed.b_type, listed.c_type, listed.result_type];
        agree(&self.sizes, &[listed.m_size, listed.n_size, listed.k_size])
            && agree(&self.components, &components.map(vk::ComponentTypeKHR::as_raw))
            && agree(&[self.saturates], &[listed.saturating_accumulation == vk::TRUE])
            && agree(&[self.scope], &[listed.scope.as_raw()])
    }
}
