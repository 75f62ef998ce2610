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

    /// The least value of a normalised component. The greatest is 1.
    pub fn least(self) -> f64 {
        if self.is_signed() { -1.0 } else { 0.0 }
    }

    /// The two values that it may hold after a shader wrote `value`. They are one if it can hold `value` itself.
    ///
    /// Vulkan's "Conversion From Floating-Point to Normalized Fixed-Point" clamps, and then "returns one of the two"
    /// closest integers. Its "Floating-Point Format Conversions" leave the rounding mode undefined.
    pub fn neighbours(self, value: f64) -> [f64; 2] {
        /// In steps. It is far more than the error of scaling a double, and far less than that of a float.
        const NOISE: f64 = 1e-9;
        if self.is_normalised() {
            let units = self.units(value.clamp(self.least(), 1.0));
            return [(units + NOISE).floor(), (units - NOISE).ceil()].map(|units| self.of_units(units));
        }
        let value = if self.numeric == Numeric::Ufloat && value < 0.0 { 0.0 } else { value };
        if !self.is_float() || !(10..=16).contains(&self.bits) || !value.is_finite() {
            return [value; 2];
        }
        // These floats have five bits of exponent.
        let (fraction, size) = (self.bits as i32 - 5 - i32::from(self.is_signed()), f64::from(value.abs() as f32));
        let step = |exponent: i32| 2f64.powi(exponent - fraction);
        let (own, most) = (step(((size.to_bits() >> 52) as i32 - 1023).clamp(-14, 15)), 65536.0 - step(15));
        let above = if size > most { f64::INFINITY } else { (size / own).ceil() * own };
        [((size / own).floor() * own).min(most), above].map(|size| size.copysign(value))
    }

    /// The bits that hold the value nearest to `value`, which is not negative. `None` if an integer does not fit.
    pub fn encode(self, value: f64) -> Option<u64> {
        let [below, above] = self.neighbours(value);
        let nearest = if value - below < above - value { below } else { above };
        match (self.is_float(), self.bits) {
            (false, _) => Some(self.units(nearest).round()).filter(|it| *it <= self.greatest()).map(|it| it as u64),
            (true, 64) => Some(value.to_bits()),
            (true, 32) => Some((value as f32).to_bits().into()),
            (true, bits) => Some(u64::from(half::f16::from_f64(nearest).to_bits() >> 15u32.saturating_sub(bits))),
        }
    }
}
