//! Colours in a format's own units, such as 0 to 255 for 8 normalised bits.

use super::{Component, Format, Numeric};

impl Format {
    /// The component behind each channel of [`Self::decode`].
    pub fn channels(self) -> [Option<Component>; 4] {
        ["RDS", "G", "B", "A"].map(|names| self.components().iter().find(|one| names.contains(one.channel)).copied())
    }
}

impl Component {
    pub fn is_float(self) -> bool {
        matches!(self.numeric, Numeric::Ufloat | Numeric::Sfloat)
    }

    pub fn is_signed(self) -> bool {
        matches!(self.numeric, Numeric::Snorm | Numeric::Sscaled | Numeric::Sint | Numeric::Sfloat)
    }

    pub fn is_normalised(self) -> bool {
        matches!(self.numeric, Numeric::Unorm | Numeric::Snorm | Numeric::Srgb)
    }

    /// The greatest integer that it stores.
    pub fn greatest(self) -> f64 {
        (u64::MAX >> (64 - self.bits) >> u32::from(self.is_signed())) as f64
    }

    /// The inverse of [`Self::of_units`], without rounding.
    pub fn units(self, value: f64) -> f64 {
        let encoded = match value {
            _ if self.numeric != Numeric::Srgb || self.channel == 'A' => value,
            dark @ ..=0.003_130_8 => dark * 12.92,
            bright => 1.055 * bright.powf(1.0 / 2.4) - 0.055,
        };
        if self.is_normalised() { encoded * self.greatest() } else { value }
    }
}
