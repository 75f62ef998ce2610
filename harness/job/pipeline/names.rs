//! Vulkan's enumerations, by the names that its specification gives their values.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use ash::vk;
use serde::{Deserialize, Serialize};

/// An enumeration whose values are written by name.
pub trait Named: Copy + fmt::Display {
    fn all() -> impl Iterator<Item = Self>;

    /// The value called `name` without its prefix, such as `less_or_equal`. Case and underscores do not count.
    fn named(name: &str) -> Option<Self>;
}

fn plain(name: &str) -> String {
    name.replace('_', "").to_ascii_uppercase()
}

/// Wraps each `ash` type, which cannot be serialised, with its default and the values that it may take.
macro_rules! enumerations {
    ($($(#[$doc:meta])* $name:ident = $vk:ident::$default:ident, $values:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub struct $name(i32);

        impl $name {
            pub fn vk(self) -> vk::$vk {
                vk::$vk::from_raw(self.0)
            }
        }

        impl Named for $name {
            fn all() -> impl Iterator<Item = Self> {
                ($values).map(Self)
            }

            fn named(name: &str) -> Option<Self> {
                static BY_NAME: LazyLock<HashMap<String, $name>> =
                    LazyLock::new(|| $name::all().map(|value| (plain(&value.to_string()), value)).collect());
                BY_NAME.get(&plain(name)).copied()
            }
        }

        impl From<vk::$vk> for $name {
            fn from(value: vk::$vk) -> Self {
                Self(value.as_raw())
            }
        }

        impl Default for $name {
            fn default() -> Self {
                vk::$vk::$default.into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(format!("{:?}", self.vk()).trim_end_matches("_EXT"))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

enumerations! {
    /// The uncompressed formats of Vulkan 1.0, but for the one with a shared exponent.
    Format = Format::B8G8R8A8_UNORM, (1..=122).chain(124..=130);
    Topology = PrimitiveTopology::TRIANGLE_STRIP, 0..=10;
    PolygonMode = PolygonMode::FILL, 0..=2;
    FrontFace = FrontFace::COUNTER_CLOCKWISE, 0..=1;
    CompareOp = CompareOp::ALWAYS, 0..=7;
    StencilOp = StencilOp::KEEP, 0..=7;
    LogicOp = LogicOp::CLEAR, 0..=15;
    BlendFactor = BlendFactor::ZERO, 0..=18;
    /// With those of `VK_EXT_blend_operation_advanced`.
    BlendOp = BlendOp::ADD, (0..=4).chain(1_000_148_000..=1_000_148_045);
    Filter = Filter::NEAREST, 0..=1;
    AddressMode = SamplerAddressMode::REPEAT, 0..=4;
    BorderColour = BorderColor::FLOAT_TRANSPARENT_BLACK, 0..=5;
}
