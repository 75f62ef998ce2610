//! Data, and `EXPECT` lines.

use crate::job::pipeline::{Format, Numeric, PixelCheck, PixelRule, Tolerance};
use crate::job::{Comparison, Number, Scalar, ValueCheck};
use crate::scenario::Inexpressible;

const VALUES_IN_A_LINE: usize = 8;

pub fn inexpressible<T>(what: &str) -> Result<T, Inexpressible> {
    Inexpressible::because(format!("{what} cannot be written as AmberScript"))
}

/// Amber reads a number as a float only if it has a point, and has no word for infinity.
pub fn number(number: Number) -> String {
    match number {
        Number::Float(value) if value.is_infinite() => if value > 0.0 { "1.0e999" } else { "-1.0e999" }.into(),
        Number::Float(value) if value.is_finite() && !number.to_string().contains('.') => {
            number.to_string().replace('e', ".0e")
        }
        _ => number.to_string(),
    }
}

/// The type that a buffer is declared with.
#[derive(Clone, Copy)]
pub enum Storage {
    /// Unsigned integers as wide as this, in hexadecimal. Amber would take -0.0 for 0.0.
    Bits(Scalar),
    Numbers(Scalar),
}

impl Storage {
    pub fn suiting(checks: &[&ValueCheck], bytes: usize) -> Result<Self, Inexpressible> {
        let scalar =
            checks.first().map_or(if bytes.is_multiple_of(4) { Scalar::U32 } else { Scalar::U8 }, |check| check.scalar);
        if checks.iter().any(|check| check.scalar != scalar || check.offset % scalar.size() != 0)
            || bytes == 0
            || !bytes.is_multiple_of(scalar.size())
        {
            return inexpressible("a buffer of mixed types");
        }
        let by_bits = |check: &&ValueCheck| {
            let is_nan = |index| scalar.number(scalar.element(&check.expected, index)).to_f64().is_nan();
            check.comparison == Comparison::Exact && check.tolerances.is_empty() && !check.checked().any(is_nan)
        };
        let is_float = matches!(scalar.number(0), Number::Float(_));
        Ok(if checks.is_empty() || (is_float && checks.iter().all(by_bits)) {
            Self::Bits(scalar)
        } else if scalar == Scalar::Bf16 {
            return inexpressible("a tolerance on bf16");
        } else {
            Self::Numbers(scalar)
        })
    }

    fn word(self, bytes: &[u8], index: usize) -> String {
        match self {
            Self::Bits(scalar) => format!("{:#0width$x}", scalar.element(bytes, index), width = 2 + 2 * scalar.size()),
            Self::Numbers(scalar) => number(scalar.number(scalar.element(bytes, index))),
        }
    }

    pub fn declare(self, name: &str, bytes: &[u8]) -> String {
        let (Self::Bits(scalar) | Self::Numbers(scalar)) = self;
        let kind = match self {
            Self::Numbers(Scalar::F16) => "float16".into(),
            Self::Numbers(Scalar::F32) => "float".into(),
            Self::Numbers(Scalar::F64) => "double".into(),
            Self::Numbers(Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64) => format!("int{}", 8 * scalar.size()),
            _ => format!("uint{}", 8 * scalar.size()),
        };
        let words: Vec<_> = (0..bytes.len() / scalar.size()).map(|index| self.word(bytes, index)).collect();
        // FILL takes no hexadecimal, and no float of 16 bits.
        if kind != "float16" && words.iter().all(|word| *word == words[0]) {
            let value = if let Self::Bits(_) = self { scalar.element(bytes, 0).to_string() } else { words[0].clone() };
            return format!("BUFFER {name} DATA_TYPE {kind} SIZE {} FILL {value}", words.len());
        }
        let rows: Vec<_> = words.chunks(VALUES_IN_A_LINE).map(|row| row.join(" ")).collect();
        format!("BUFFER {name} DATA_TYPE {kind} DATA\n{}\nEND", rows.join("\n"))
    }
}

/// What an element must start with.
struct Element {
    bytes: std::ops::Range<usize>,
    words: Vec<String>,
    tolerance: f64,
}

/// Neighbours with the same tolerance share a line.
fn lines(name: &str, elements: &[Element]) -> Vec<String> {
    let runs = elements.chunk_by(|one, next| one.bytes.end == next.bytes.start && one.tolerance == next.tolerance);
    let line = |run: &[Element]| {
        let words: Vec<_> = run.iter().flat_map(|element| element.words.clone()).collect();
        let tolerance = Some(run[0].tolerance)
            .filter(|&most| most > 0.0)
            .map(|most| format!(" TOLERANCE {}", number(Number::Float(most))));
        format!("EXPECT {name} IDX {}{} EQ {}", run[0].bytes.start, tolerance.unwrap_or_default(), words.join(" "))
    };
    runs.flat_map(|run| run.chunks(VALUES_IN_A_LINE.div_ceil(run[0].words.len()))).map(line).collect()
}

pub fn values(name: &str, storage: Storage, check: &ValueCheck) -> Result<Vec<String>, Inexpressible> {
    let scalar = check.scalar;
    if !check.aggregates.is_empty() || check.pending.is_some() {
        return inexpressible("an error of a whole buffer, or the values of a reference target");
    }
    if check.unordered || check.also.iter().any(|other| *other != check.expected) {
        return inexpressible("a check with several right answers");
    }
    let element = |index: usize| {
        let bits = scalar.element(&check.expected, index);
        let value = scalar.number(bits).to_f64();
        let mut tolerance = 0f64;
        for comparison in check.comparisons(index).filter(|_| value.is_finite()) {
            tolerance = tolerance.max(match comparison {
                Comparison::Exact => 0.0,
                Comparison::Absolute(most) => most,
                Comparison::Relative(fraction) => fraction * value.abs(),
                // Steps are widest away from zero, unless infinity lies that way.
                Comparison::Ulp(steps) => {
                    [bits.wrapping_add(steps.ceil() as u64), bits.saturating_sub(steps.ceil() as u64)]
                        .map(|other| (scalar.number(other).to_f64() - value).abs())
                        .into_iter()
                        .find(|distance| distance.is_finite())
                        .unwrap_or(0.0)
                }
                _ => return inexpressible("a check that is no equality"),
            });
        }
        let start = check.offset + index * scalar.size();
        Ok(Element {
            bytes: start..start + scalar.size(),
            words: vec![storage.word(&check.expected, index)],
            tolerance,
        })
    };
    Ok(lines(name, &check.checked().map(element).collect::<Result<Vec<_>, _>>()?))
}

/// A component of a texel.
pub struct Channel {
    /// Its place in a colour.
    pub slot: usize,
    /// What it stores for a colour of 1, unless it stores floats.
    scale: Option<f64>,
}

impl Channel {
    pub fn stored(&self, colour: f64) -> Number {
        self.scale.map_or(Number::Float(colour), |scale| Number::Int((colour * scale).round() as i128))
    }
}

/// In the order of memory.
pub fn channels(format: Format) -> Result<Vec<Channel>, Inexpressible> {
    let plain = !format.to_string().contains("_PACK") && format.components().len() != 3;
    let channels = format.components().iter().map(|component| {
        let scale = match component.numeric {
            Numeric::Sfloat => None,
            Numeric::Uint | Numeric::Sint => Some(1.0),
            Numeric::Unorm => Some(f64::from(component.bits).exp2() - 1.0),
            _ => return None,
        };
        Some(Channel { slot: "RGBA".find(component.channel).filter(|_| plain)?, scale })
    });
    channels.collect::<Option<_>>().map_or_else(|| inexpressible(&format!("a picture in {format}")), Ok)
}

/// Amber's colours have 8 bits, so a picture is checked as a buffer of texels.
pub fn pixels(name: &str, check: &PixelCheck) -> Result<Vec<String>, Inexpressible> {
    let PixelRule::Colours { rect, colours, tolerance } = &check.rule else {
        return inexpressible("its comparison of pictures");
    };
    let (channels, size) = (channels(check.format)?, check.format.size());
    let places = (rect.y..rect.y + rect.height)
        .flat_map(|y| (rect.x..rect.x + rect.width).map(move |x| (y * check.width + x) as usize));
    let mut elements = Vec::new();
    for (place, colour) in places.zip(colours.iter().cycle()) {
        let checked: Vec<_> = channels.iter().map_while(|channel| Some((channel, colour[channel.slot]?))).collect();
        if channels[checked.len()..].iter().any(|channel| colour[channel.slot].is_some()) {
            return inexpressible("a pixel whose first channels are not checked");
        }
        let widest = checked.iter().map(|&(channel, value)| {
            let most = match tolerance[channel.slot] {
                Tolerance::Absolute(most) => most,
                Tolerance::Relative(fraction) | Tolerance::OfActual(fraction) => fraction * value.abs(),
            };
            channel
                .scale
                .map_or(most, |scale| (most * scale + (value * scale - channel.stored(value).to_f64()).abs()).floor())
        });
        let words: Vec<_> = checked.iter().map(|&(channel, value)| number(channel.stored(value))).collect();
        let bytes = place * size..place * size + size / channels.len() * checked.len();
        elements.extend((!words.is_empty()).then(|| Element { bytes, words, tolerance: widest.fold(0.0, f64::max) }));
    }
    Ok(lines(name, &elements))
}
