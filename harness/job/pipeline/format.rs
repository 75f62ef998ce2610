//! How a format lays out a texel. All of it follows from the format's name, by the rules in the
//! Formats chapter of the Vulkan specification.

use std::sync::LazyLock;

use ash::vk;

use super::{Format, Named};
use crate::job::Scalar;

/// How the bits of a component stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Ufloat,
    Sfloat,
    Srgb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component {
    /// `R`, `G`, `B` or `A`; `D` for depth, `S` for stencil, or `X` for unused bits.
    pub channel: char,
    /// Its lowest bit, counted from the start of the texel.
    pub offset: u32,
    pub bits: u32,
    pub numeric: Numeric,
}

/// The components of each format, by its number.
static COMPONENTS: LazyLock<Vec<Vec<Component>>> = LazyLock::new(|| {
    let last = Format::all().map(|format| format.vk().as_raw()).max().unwrap_or(0);
    (0..=last).map(|raw| components(&Format::from(vk::Format::from_raw(raw)).to_string()).unwrap_or_default()).collect()
});

fn components(name: &str) -> Option<Vec<Component>> {
    use Numeric::*;
    let (mut found, mut pending) = (Vec::new(), Vec::new());
    for word in name.split('_').filter(|word| !word.starts_with("PACK")) {
        let mut kinds = [Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Ufloat, Sfloat, Srgb].into_iter();
        if let Some(numeric) = kinds.find(|kind| format!("{kind:?}").eq_ignore_ascii_case(word)) {
            found.extend(pending.drain(..).map(|(channel, bits)| Component { channel, offset: 0, bits, numeric }));
        } else {
            for (channel, bits) in
                word.chars().filter(char::is_ascii_alphabetic).zip(word.split(char::is_alphabetic).skip(1))
            {
                pending.push((channel, bits.parse().ok()?));
            }
        }
    }
    // The name of a packed format starts at its highest bits.
    let total: u32 = found.iter().map(|component| component.bits).sum();
    let mut before = 0;
    for component in &mut found {
        component.offset = if name.contains("_PACK") { total - before - component.bits } else { before };
        before += component.bits;
    }
    Some(found)
}

impl Format {
    /// The format of a vector of 1 to 4 elements.
    pub fn of(scalar: Scalar, lanes: usize) -> Option<Self> {
        let numeric = match scalar {
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => "SINT",
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => "UINT",
            Scalar::F16 | Scalar::F32 | Scalar::F64 => "SFLOAT",
            Scalar::Bf16 => return None,
        };
        let channels = ["R", "G", "B", "A"].get(..lanes)?.iter().map(|name| format!("{name}{}", 8 * scalar.size()));
        Self::named(&format!("{}_{numeric}", channels.collect::<String>()))
    }

    /// In the order of its name.
    pub fn components(self) -> &'static [Component] {
        COMPONENTS.get(self.vk().as_raw() as usize).map_or(&[], Vec::as_slice)
    }

    pub fn has(self, channel: char) -> bool {
        self.components().iter().any(|component| component.channel == channel)
    }

    /// The bytes of a texel in each plane. On the host a mip level is one plane after another, with tightly
    /// packed rows. A format with both depth and stencil has a plane for each, and any other has one.
    pub fn planes(self) -> Vec<usize> {
        match self.components() {
            [depth, _] if self.has('S') => vec![depth.bits.next_power_of_two() as usize / 8, 1],
            components => vec![components.iter().map(|component| component.bits as usize).sum::<usize>() / 8],
        }
    }

    /// The bytes of a texel in all planes together.
    pub fn size(self) -> usize {
        self.planes().iter().sum()
    }

    /// Red, green, blue and alpha of a texel of the first plane, as a shader reads them. Depth, or else
    /// stencil, counts as red. A channel that the format lacks is `None`.
    pub fn decode(self, texel: &[u8]) -> [Option<f64>; 4] {
        let mut colour = [None; 4];
        for component in self.components() {
            let slot = if matches!(component.channel, 'D' | 'S') { Some(0) } else { "RGBA".find(component.channel) };
            if let Some(slot) = slot {
                colour[slot].get_or_insert_with(|| component.value(texel));
            }
        }
        colour
    }
}

impl Component {
    /// Its bits in `texel`.
    pub fn raw(self, texel: &[u8]) -> u64 {
        let bytes = texel.iter().skip(self.offset as usize / 8).take(8);
        let word = bytes.rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        word >> (self.offset % 8) & u64::MAX >> (64 - self.bits)
    }

    /// The number that its bits stand for, without the scaling of a normalised format.
    pub fn stored(self, texel: &[u8]) -> f64 {
        let raw = self.raw(texel);
        match (self.numeric, self.bits) {
            (Numeric::Unorm | Numeric::Uscaled | Numeric::Uint | Numeric::Srgb, _) => raw as f64,
            (Numeric::Snorm | Numeric::Sscaled | Numeric::Sint, bits) => {
                ((raw << (64 - bits)) as i64 >> (64 - bits)) as f64
            }
            // Floats of 10 and 11 bits have the exponent of a half, a shorter fraction and no sign.
            (Numeric::Ufloat, bits) => half::f16::from_bits((raw << (15 - bits)) as u16).into(),
            (Numeric::Sfloat, 16) => half::f16::from_bits(raw as u16).into(),
            (Numeric::Sfloat, 32) => f32::from_bits(raw as u32).into(),
            (Numeric::Sfloat, _) => f64::from_bits(raw),
        }
    }

    fn value(self, texel: &[u8]) -> f64 {
        self.of_units(self.stored(texel))
    }

    /// What a shader reads for the number that [`Self::stored`] gives.
    pub fn of_units(self, stored: f64) -> f64 {
        let scaled = |bits: u32| stored / (u64::MAX >> (64 - bits)) as f64;
        match self.numeric {
            Numeric::Srgb if self.channel != 'A' => match scaled(self.bits) {
                dark @ ..=0.04045 => dark / 12.92,
                bright => ((bright + 0.055) / 1.055).powf(2.4),
            },
            Numeric::Unorm | Numeric::Srgb => scaled(self.bits),
            Numeric::Snorm => scaled(self.bits - 1).max(-1.0),
            _ => stored,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_fills_whole_bytes() {
        for format in Format::all() {
            let bits: u32 = format.components().iter().map(|component| component.bits).sum();
            assert!(bits > 0 && bits.is_multiple_of(8), "{format}");
            assert_eq!(Format::named(&format.to_string()), Some(format));
        }
        assert_eq!(Format::named("d24_unorm_s8_uint").unwrap().planes(), [4, 1]);
        assert_eq!(Format::of(Scalar::F16, 3), Format::named("R16G16B16_SFLOAT"));
        assert_eq!(Format::of(Scalar::U8, 0), None);
    }

    #[test]
    fn texels_decode_as_the_specification_lays_them_out() {
        let table: [(&str, &[u8], &[f64]); 9] = [
            ("B8G8R8A8_UNORM", &[0, 51, 255, 102], &[1.0, 0.2, 0.0, 0.4]),
            ("R8G8_SNORM", &[0x80, 0x7f], &[-1.0, 1.0]),
            ("R5G6B5_UNORM_PACK16", &0xf800u16.to_le_bytes(), &[1.0, 0.0, 0.0]),
            (
                "A2B10G10R10_SINT_PACK32",
                &(1u32 << 30 | 3 << 20 | 2 << 10 | 0x3ff).to_le_bytes(),
                &[-1.0, 2.0, 3.0, 1.0],
            ),
            ("B10G11R11_UFLOAT_PACK32", &(16u32 << 27 | 14 << 17 | 15 << 6 | 32).to_le_bytes(), &[1.5, 0.5, 2.0]),
            ("R8G8B8A8_SRGB", &[0, 255, 0, 51], &[0.0, 1.0, 0.0, 0.2]),
            ("X8_D24_UNORM_PACK32", &[255, 255, 255, 7], &[1.0]),
            ("D24_UNORM_S8_UINT", &[255, 255, 255, 7], &[1.0]),
            ("R64_SFLOAT", &(-2.5f64).to_le_bytes(), &[-2.5]),
        ];
        for (name, texel, expected) in table {
            let colour: Vec<_> = Format::named(name).unwrap().decode(texel).into_iter().flatten().collect();
            assert_eq!(colour, expected, "{name}");
        }
    }
}
