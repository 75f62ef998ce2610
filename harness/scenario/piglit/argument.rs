//! Reads an `arg_in` or an `arg_out`.

use std::io;
use std::iter::Peekable;
use std::str::SplitWhitespace;

use ash::vk::{Filter, SamplerAddressMode as Address};

use super::tolerance::accepts_anything;
use crate::job::pipeline::{Format, Image, Named, Sampler, Swizzle};
use crate::job::{Comparison, ElementSet, Number, POISON, Scalar, allocate};
use crate::scenario::number::{Type, hex_float, mix};
use crate::scenario::{MAX_BUFFER_BYTES, unknown};

pub const TYPES: [(&str, Scalar); 11] = [
    ("char", Scalar::I8),
    ("uchar", Scalar::U8),
    ("short", Scalar::I16),
    ("ushort", Scalar::U16),
    ("int", Scalar::I32),
    ("uint", Scalar::U32),
    ("long", Scalar::I64),
    ("ulong", Scalar::U64),
    ("half", Scalar::F16),
    ("float", Scalar::F32),
    ("double", Scalar::F64),
];

/// Each with the components of its format, in the order of memory.
const CHANNEL_ORDERS: [(&str, (&str, Swizzle)); 13] = [
    ("r", ("R", Swizzle::Identity)),
    ("rg", ("RG", Swizzle::Identity)),
    ("rgb", ("RGB", Swizzle::Identity)),
    ("rgba", ("RGBA", Swizzle::Identity)),
    ("bgra", ("BGRA", Swizzle::Identity)),
    ("a", ("R", Swizzle::Alpha)),
    ("ra", ("RG", Swizzle::Alpha)),
    ("argb", ("RGBA", Swizzle::AlphaFirst)),
    ("intensity", ("R", Swizzle::Intensity)),
    ("luminance", ("R", Swizzle::Luminance)),
    ("rx", ("R", Swizzle::Padded)),
    ("rgx", ("RG", Swizzle::Padded)),
    ("rgbx", ("RGB", Swizzle::Padded)),
];
/// Each with the bits and the kind of a component, or with no bits and the whole name of a packed format.
const CHANNEL_TYPES: [(&str, (u32, &str)); 15] = [
    ("snorm_int8", (8, "SNORM")),
    ("snorm_int16", (16, "SNORM")),
    ("unorm_int8", (8, "UNORM")),
    ("unorm_int16", (16, "UNORM")),
    ("unorm_short_565", (0, "R5G6B5_UNORM_PACK16")),
    ("unorm_short_555", (0, "A1R5G5B5_UNORM_PACK16")),
    ("unorm_int_101010", (0, "A2R10G10B10_UNORM_PACK32")),
    ("signed_int8", (8, "SINT")),
    ("signed_int16", (16, "SINT")),
    ("signed_int32", (32, "SINT")),
    ("unsigned_int8", (8, "UINT")),
    ("unsigned_int16", (16, "UINT")),
    ("unsigned_int32", (32, "UINT")),
    ("half_float", (16, "SFLOAT")),
    ("float", (32, "SFLOAT")),
];
const ADDRESSING_MODES: [(&str, Option<Address>); 5] = [
    ("none", None),
    ("clamp_to_edge", Some(Address::CLAMP_TO_EDGE)),
    ("clamp", Some(Address::CLAMP_TO_BORDER)),
    ("repeat", Some(Address::REPEAT)),
    ("mirrored_repeat", Some(Address::MIRRORED_REPEAT)),
];

#[derive(Clone, Debug)]
pub enum Kind {
    Value,
    Buffer,
    Image(Image),
    Sampler(Sampler),
}

#[derive(Debug)]
pub enum Contents {
    Null,
    Random,
    /// The bits of elements, repeated until the argument is full.
    Cycle(Vec<u64>),
}

#[derive(Debug)]
pub struct Argument {
    pub index: usize,
    pub kind: Kind,
    pub scalar: Scalar,
    lanes: usize,
    /// Vectors.
    count: usize,
    pub contents: Contents,
    pub tolerance: Option<Comparison>,
}

/// An integer as C's `strtoull` reads it.
pub fn integer(word: &str) -> Option<i128> {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", rest)) => (rest, 16),
        _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Some(if word.starts_with('-') { -magnitude } else { magnitude })
}

fn float(word: &str) -> Option<f64> {
    let magnitude = word.strip_prefix(['-', '+']).unwrap_or(word);
    match magnitude.strip_prefix("0x") {
        Some(digits) => hex_float(digits).map(|value| if word.starts_with('-') { -value } else { value }),
        None => word.parse().ok(),
    }
}

pub fn truth(word: &str) -> Result<bool, String> {
    match &*word.to_lowercase() {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err(format!("`{word}` is neither true nor false")),
    }
}

struct Words<'a>(Peekable<SplitWhitespace<'a>>);

impl<'a> Words<'a> {
    fn take(&mut self, word: &str) -> bool {
        self.0.next_if_eq(&word).is_some()
    }

    fn next(&mut self, what: &str) -> Result<&'a str, String> {
        self.0.next().ok_or_else(|| format!("the argument ends where {what} is needed"))
    }

    /// The word after `key`.
    fn property(&mut self, key: &str) -> Result<&'a str, String> {
        match self.next(key)? {
            word if word == key => self.next("its value"),
            word => Err(format!("the argument has `{word}` where `{key}` is needed")),
        }
    }

    fn constant<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> Result<T, String> {
        let word = self.property(key)?;
        let found = choices.iter().find(|(name, _)| *name == word).map(|(_, value)| *value);
        found.ok_or_else(|| unknown(key, word, choices.iter().map(|(name, _)| *name)))
    }

    fn contents(&mut self, scalar: Scalar) -> Result<Contents, String> {
        if self.take("null") {
            return Ok(Contents::Null);
        }
        if self.take("random") {
            return Ok(Contents::Random);
        }
        let of = Type::from(scalar);
        let mut elements = Vec::new();
        while let Some(word) = self.0.next_if(|word| !matches!(*word, "tolerance" | "image_type")) {
            let number =
                if let Type::Float(_) = of { float(word).map(Number::Float) } else { integer(word).map(Number::Int) };
            elements.push(of.encode(number.ok_or_else(|| format!("`{word}` is not a value of type {of}"))?)? as u64);
        }
        Ok(Contents::Cycle(elements))
    }

    fn image(&mut self) -> Result<Image, String> {
        self.constant("image_type", &[("2d", ())])?;
        let size = [length(self.property("image_width")?)? as u32, length(self.property("image_height")?)? as u32];
        let (channels, swizzle) = self.constant("image_channel_order", &CHANNEL_ORDERS)?;
        let (bits, kind) = self.constant("image_channel_data_type", &CHANNEL_TYPES)?;
        let components: String = channels.chars().map(|channel| format!("{channel}{bits}")).collect();
        let name = if (bits, channels) == (0, "RGB") { kind.to_owned() } else { format!("{components}_{kind}") };
        let format = Format::named(&name).ok_or("no image has this channel order with this data type")?;
        Ok(Image { swizzle, ..Image::new("", format, &size) })
    }

    fn sampler(&mut self) -> Result<Sampler, String> {
        let normalized = truth(self.property("normalized_coords")?)?;
        let mode = self.constant("addressing_mode", &ADDRESSING_MODES)?;
        let filter = self.constant("filter_mode", &[("nearest", Filter::NEAREST), ("linear", Filter::LINEAR)])?.into();
        let (address, in_bounds) = ([mode.unwrap_or(Address::CLAMP_TO_EDGE).into(); 3], mode.is_none());
        Ok(Sampler { normalized, address, in_bounds, mag_filter: filter, min_filter: filter, ..Sampler::default() })
    }

    fn tolerance(&mut self) -> Result<Option<Comparison>, String> {
        if !self.take("tolerance") {
            return Ok(None);
        }
        let word = self.next("a tolerance")?;
        let most = float(word).filter(|most| *most >= 0.0).ok_or_else(|| format!("`{word}` is not a tolerance"))?;
        Ok(Some(if self.take("ulp") { Comparison::Ulp(most.floor()) } else { Comparison::Absolute(most) }))
    }
}

fn length(word: &str) -> Result<usize, String> {
    let length = integer(word)
        .and_then(|length| usize::try_from(length).ok())
        .filter(|length| (1..=MAX_BUFFER_BYTES).contains(length));
    length.ok_or_else(|| format!("`{word}` is not a length within the limits, 1 to {MAX_BUFFER_BYTES}"))
}

fn vector(word: &str) -> Result<(Scalar, usize), String> {
    let (name, lanes) = word.split_at(word.find(|letter: char| letter.is_ascii_digit()).unwrap_or(word.len()));
    let scalar = TYPES.iter().find(|(known, _)| *known == name).map(|(_, scalar)| *scalar);
    let lanes =
        if lanes.is_empty() { Some(1) } else { lanes.parse().ok().filter(|lanes| [2, 3, 4, 8, 16].contains(lanes)) };
    scalar.zip(lanes).ok_or_else(|| unknown("type", word, TYPES.iter().map(|(name, _)| *name)))
}

impl Argument {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let mut words = Words(text.split_whitespace().peekable());
        let index = words.next("an index")?;
        let index = index.parse().map_err(|_| format!("`{index}` is not an argument's index"))?;
        let argument = if words.take("sampler") {
            let kind = Kind::Sampler(words.sampler()?);
            Self { index, kind, scalar: Scalar::U8, lanes: 1, count: 0, contents: Contents::Null, tolerance: None }
        } else {
            Self::with_elements(index, &mut words)?
        };
        words.0.next().map_or(Ok(argument), |word| Err(format!("`{word}` follows the end of the argument")))
    }

    fn with_elements(index: usize, words: &mut Words<'_>) -> Result<Self, String> {
        let is_buffer = words.take("buffer");
        let is_image = !is_buffer && words.take("image");
        let (mut kind, mut name, mut count) = (Kind::Value, words.next("a type")?, 1);
        if is_buffer {
            let sized = name.strip_suffix(']').and_then(|name| name.split_once('['));
            let (element, digits) = sized.ok_or_else(|| format!("`{name}` needs a length, as in `int[4]`"))?;
            (kind, name, count) = (Kind::Buffer, element, length(digits)?);
        }
        let (scalar, lanes) = vector(name)?;
        let repeats = words.take("repeat");
        let contents = words.contents(scalar)?;
        if is_image {
            let image = words.image()?;
            (count, kind) = (image.size[0] as usize * image.size[1] as usize, Kind::Image(image));
        }
        let needed = count.saturating_mul(lanes);
        match &contents {
            Contents::Cycle(listed) if listed.is_empty() || !repeats && listed.len() != needed => {
                Err(format!("the argument lists {} values, but has {needed}", listed.len()))
            }
            _ => Ok(Self { index, kind, scalar, lanes, count, contents, tolerance: words.tolerance()? }),
        }
    }

    fn stride(&self) -> usize {
        self.lanes.next_power_of_two()
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.count.saturating_mul(self.stride() * self.scalar.size())
    }

    /// The indices of the elements that may hold anything, such as those that pad three lanes to four.
    pub fn unchecked(&self) -> ElementSet {
        if self.tolerance.is_some_and(|tolerance| accepts_anything(self.scalar, tolerance)) {
            return (0..self.count * self.stride()).collect();
        }
        if self.lanes == 3 { (0..self.count).map(|vector| 4 * vector + 3).collect() } else { ElementSet::default() }
    }

    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = allocate(self.size(), POISON as u8)?;
        for element in 0..self.count * self.lanes {
            let bits = match &self.contents {
                Contents::Null => break,
                Contents::Random => mix(mix(self.index as u64) ^ element as u64),
                Contents::Cycle(listed) => listed[element % listed.len()],
            };
            self.scalar.set_element(&mut bytes, element / self.lanes * self.stride() + element % self.lanes, bits);
        }
        Ok(bytes)
    }
}
