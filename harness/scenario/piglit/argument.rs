//! Reads an `arg_in` or an `arg_out`.

use std::io;
use std::iter::Peekable;
use std::str::SplitWhitespace;

use super::tolerance::accepts_anything;
use crate::job::{Comparison, ElementSet, ImageArg, Number, POISON, SamplerArg, Scalar, allocate};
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

/// Names whose values in `cl.h` count up from the first's.
type Enumeration = (u32, &'static [&'static str]);

const CHANNEL_ORDERS: Enumeration =
    (0x10b0, &["r", "a", "rg", "ra", "rgb", "rgba", "bgra", "argb", "intensity", "luminance", "rx", "rgx", "rgbx"]);
const CHANNEL_TYPES: Enumeration = (
    0x10d0,
    &[
        "snorm_int8",
        "snorm_int16",
        "unorm_int8",
        "unorm_int16",
        "unorm_short_565",
        "unorm_short_555",
        "unorm_int_101010",
        "signed_int8",
        "signed_int16",
        "signed_int32",
        "unsigned_int8",
        "unsigned_int16",
        "unsigned_int32",
        "half_float",
        "float",
    ],
);
const ADDRESSING_MODES: Enumeration = (0x1130, &["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"]);
const FILTER_MODES: Enumeration = (0x1140, &["nearest", "linear"]);

#[derive(Clone, Debug)]
pub enum Kind {
    Value,
    Buffer,
    Image(ImageArg),
    Sampler(SamplerArg),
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

    fn constant(&mut self, key: &str, (first, names): Enumeration) -> Result<u32, String> {
        let word = self.property(key)?;
        names
            .iter()
            .zip(first..)
            .find(|(name, _)| **name == word)
            .map(|(_, value)| value)
            .ok_or_else(|| unknown(key, word, names.iter().copied()))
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

    fn image(&mut self) -> Result<ImageArg, String> {
        self.constant("image_type", (0, &["2d"]))?;
        Ok(ImageArg {
            buffer: 0,
            width: length(self.property("image_width")?)?,
            height: length(self.property("image_height")?)?,
            channel_order: self.constant("image_channel_order", CHANNEL_ORDERS)?,
            channel_type: self.constant("image_channel_data_type", CHANNEL_TYPES)?,
        })
    }

    fn sampler(&mut self) -> Result<SamplerArg, String> {
        Ok(SamplerArg {
            normalized: truth(self.property("normalized_coords")?)?,
            addressing: self.constant("addressing_mode", ADDRESSING_MODES)?,
            filter: self.constant("filter_mode", FILTER_MODES)?,
        })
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
            (count, kind) = (image.width * image.height, Kind::Image(image));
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
