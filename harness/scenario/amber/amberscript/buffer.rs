//! `BUFFER`, `IMAGE` and `SAMPLER`.

use super::Parser;
use super::state::switch;
use super::types::Strides;
use crate::input::Files;
use crate::job::pipeline::{CompareOp, Format, Sampler};
use crate::job::{Number, Scalar};
use crate::scenario::amber::fault::{Fault, Parsed, refuse};
use crate::scenario::amber::layout::{Layout, Rules};
use crate::scenario::amber::number::{self, Dialect};
use crate::scenario::amber::resource::{Contents, Resource};
use crate::scenario::amber::words::{Words, unknown};
use crate::scenario::png;

const OPTIONS: &[&str] = &[
    "DATA_TYPE",
    "FORMAT",
    "STD140",
    "STD430",
    "SIZE",
    "WIDTH",
    "HEIGHT",
    "DEPTH",
    "DIM_1D",
    "DIM_2D",
    "DIM_3D",
    "MIP_LEVELS",
    "SAMPLES",
    "DATA",
    "FILL",
    "SERIES_FROM",
    "FILE",
];

impl Parser<'_, '_, '_> {
    pub(super) fn buffer(&mut self, is_image: bool) -> Parsed {
        let (line, name) = (self.words.line, self.buffers.declare(&mut self.words)?);
        let (mut kind, mut rules, mut count, mut dimensions) = (None, Rules::Std430, None, None);
        let (mut sides, mut levels, mut samples, mut initializer) = ([None; 3], 1, 1, None);
        while initializer.is_none()
            && let Some(option) = self.words.next()
        {
            match option {
                "DATA_TYPE" | "FORMAT" => kind = Some(self.words.word("the type")?),
                "STD140" => rules = Rules::Std140,
                "STD430" => rules = Rules::Std430,
                "SIZE" if !is_image => count = Some(self.words.positive(option)? as usize),
                "WIDTH" => sides[0] = Some(self.words.positive(option)?),
                "HEIGHT" => sides[1] = Some(self.words.positive(option)?),
                "DEPTH" => sides[2] = Some(self.words.positive(option)?),
                "DIM_1D" | "DIM_2D" | "DIM_3D" => dimensions = Some(usize::from(option.as_bytes()[4] - b'0')),
                "MIP_LEVELS" => levels = self.words.positive(option)?,
                "SAMPLES" => samples = self.words.positive(option)?,
                "DATA" | "FILL" | "SERIES_FROM" | "FILE" => initializer = Some(option),
                _ => return Err(unknown("option", option, OPTIONS.iter().copied().filter(|&known| known != option))),
            }
        }
        let Some(kind) = kind else { refuse!("`{name}` needs a DATA_TYPE or a FORMAT") };
        if !samples.is_power_of_two() || samples > 64 || levels > 17 {
            refuse!("SAMPLES is 1, 2, 4, 8, 16, 32 or 64, and MIP_LEVELS is at most 17");
        }
        let mut resource = Resource::new(name, line, self.layout(kind, rules, Strides::default())?);
        (resource.levels, resource.samples, resource.count) = (levels, samples, count.unwrap_or(0));
        if is_image || sides != [None; 3] {
            let dimensions = dimensions.unwrap_or(if sides[2].is_some() { 3 } else { 2 });
            let (used, unused) = sides.split_at(dimensions);
            let size: Vec<_> = used.iter().flatten().copied().collect();
            if size.len() < dimensions || unused.iter().any(|side| side.is_some_and(|side| side > 1)) || count.is_some()
            {
                refuse!(
                    "an image of {dimensions} dimensions takes just {}",
                    ["WIDTH", "HEIGHT", "DEPTH"][..dimensions].join(" and ")
                );
            }
            resource.set_size(&size)?;
        }
        if is_image {
            resource.texels()?;
        }
        if let Some(initializer) = initializer {
            self.initialize(&mut resource, kind, initializer)?;
        }
        self.buffers.define(name, self.script.add(resource));
        Ok(())
    }

    fn initialize(&mut self, resource: &mut Resource, kind: &str, initializer: &str) -> Parsed {
        let takes_floats = self.takes_floats(kind, &resource.layout);
        let (layout, words) = (&resource.layout, &mut self.words);
        match initializer {
            "FILL" | "SERIES_FROM" if resource.count == 0 => refuse!("{initializer} needs a SIZE"),
            "FILL" => {
                let (value, mut element) = (term(words, takes_floats)?, Vec::new());
                for slot in layout.slots.iter() {
                    number::append(number::stored(kept(value, slot.scalar), slot.scalar), slot.scalar, &mut element);
                }
                resource.contents = Contents::Fill(element)
            }
            "SERIES_FROM" => {
                let [slot] = layout.slots[..] else { refuse!("SERIES_FROM needs a scalar type") };
                let start = kept(term(words, takes_floats)?, slot.scalar);
                words.keyword("INC_BY")?;
                resource.contents = Contents::Series { start, step: kept(term(words, takes_floats)?, slot.scalar) };
            }
            "DATA" => {
                let elements = elements(layout, || words.in_block("DATA"))?;
                let count = elements.len() / layout.used();
                if resource.count != 0 && count != resource.count {
                    refuse!("DATA lists {count} elements, but `{}` has {}", resource.name, resource.count);
                }
                (resource.count, resource.contents) = (count, Contents::Elements(elements));
            }
            _ => self.data_file(resource)?,
        }
        Ok(())
    }

    /// Whether Amber takes `FILL` and `SERIES_FROM` for floats. It does not for a struct, a `float16`, or a format
    /// with any other channel than red.
    fn takes_floats(&self, kind: &str, layout: &Layout) -> bool {
        let is_red = |format: Format| format.has('R') && !format.has('G');
        matches!(layout.slots[0].scalar, Scalar::F32 | Scalar::F64)
            && !self.structs.known.contains_key(kind.trim_end_matches("[]"))
            && (!kind.contains('_') || layout.format.is_some_and(is_red))
    }

    /// As in Amber, the file decides the size.
    fn data_file(&mut self, resource: &mut Resource) -> Parsed {
        let kind = ["TEXT", "BINARY", "PNG"].into_iter().find(|kind| self.words.eat(kind)).unwrap_or("PNG");
        let name = self.words.word("the name of the file")?;
        let declared = resource.count;
        if kind == "TEXT" {
            let text = self.script.read(name, Files::text)?;
            let mut words = Words::new(&text, 1);
            let elements = elements(&resource.layout, || Ok(words.further())).map_err(|fault| match fault {
                Fault::Wrong(message) => Fault::Wrong(format!("{name}:{}: {message}", words.line)),
                other => other,
            })?;
            (resource.count, resource.contents) =
                (elements.len() / resource.layout.used(), Contents::Elements(elements));
        } else if kind == "BINARY" {
            let bytes = self.script.read(name, Files::bytes)?;
            if !bytes.len().is_multiple_of(resource.layout.stride) {
                refuse!("the {} bytes of {name} do not make whole elements of {}", bytes.len(), resource.layout.stride);
            }
            (resource.count, resource.contents) = (bytes.len() / resource.layout.stride, Contents::Raw(bytes));
        } else {
            if resource.texels()?.components().iter().map(|component| component.bits).ne([8; 4]) {
                refuse!("a PNG file needs a format of four components of 8 bits");
            }
            let bytes = self.script.read(name, Files::bytes)?;
            return self.png(name, &bytes, resource);
        }
        if !resource.size.is_empty() && resource.count != declared {
            refuse!("{name} holds {} elements, but `{}` has {declared}", resource.count, resource.name);
        }
        Ok(())
    }

    fn png(&mut self, name: &str, file: &[u8], resource: &mut Resource) -> Parsed {
        let unreadable = |why: String| Fault::Wrong(format!("{name}: {why}"));
        let (sample, shape) = png::header(file).map_err(unreadable)?;
        resource.set_size(&[shape[1] as u32, shape[0] as u32])?;
        self.script.spend(resource.bytes())?;
        let samples = png::pixels(file, 4, vec![0; resource.count * 4 * sample.size()]).map_err(unreadable)?;
        // Of 16 bits, the high ones are kept.
        resource.contents = Contents::Raw(samples.into_iter().skip(sample.size() - 1).step_by(sample.size()).collect());
        Ok(())
    }

    pub(super) fn sampler(&mut self) -> Parsed {
        const OPTIONS: [&str; 12] = [
            "MAG_FILTER",
            "MIN_FILTER",
            "ADDRESS_MODE_U",
            "ADDRESS_MODE_V",
            "ADDRESS_MODE_W",
            "BORDER_COLOR",
            "MIN_LOD",
            "MAX_LOD",
            "NORMALIZED_COORDS",
            "UNNORMALIZED_COORDS",
            "COMPARE",
            "COMPARE_OP",
        ];
        let name = self.samplers.declare(&mut self.words)?;
        let (mut sampler, words) = (Sampler::default(), &mut self.words);
        let (mut compares, mut compare) = (false, CompareOp::from(ash::vk::CompareOp::NEVER));
        while let Some(option) = words.next() {
            match option {
                "MAG_FILTER" => sampler.mag_filter = words.named("filter")?,
                "MIN_FILTER" => sampler.min_filter = words.named("filter")?,
                "ADDRESS_MODE_U" => sampler.address[0] = words.named("address mode")?,
                "ADDRESS_MODE_V" => sampler.address[1] = words.named("address mode")?,
                "ADDRESS_MODE_W" => sampler.address[2] = words.named("address mode")?,
                "BORDER_COLOR" => sampler.border = words.named("border colour")?,
                "MIN_LOD" => sampler.min_lod = words.real(option)?,
                "MAX_LOD" => sampler.max_lod = words.real(option)?,
                "NORMALIZED_COORDS" | "UNNORMALIZED_COORDS" => sampler.normalized = option == "NORMALIZED_COORDS",
                "COMPARE" => compares = switch(words)?,
                "COMPARE_OP" => compare = words.named("comparison")?,
                _ => return Err(unknown("option", option, OPTIONS)),
            }
        }
        if sampler.normalized && sampler.min_lod > sampler.max_lod {
            refuse!("MIN_LOD is greater than MAX_LOD");
        }
        if !sampler.normalized && (compares || sampler.mag_filter != sampler.min_filter) {
            refuse!("a sampler with UNNORMALIZED_COORDS cannot COMPARE, and needs the same MAG_FILTER and MIN_FILTER");
        }
        self.samplers.define(name, self.script.samplers.len());
        self.script.samplers.push(Sampler { compare: compares.then_some(compare), ..sampler });
        Ok(())
    }
}

/// The value of `FILL`, `SERIES_FROM` or `INC_BY`. Amber does not convert it, so one of the other kind counts as zero.
fn term(words: &mut Words, takes_floats: bool) -> Parsed<Number> {
    Ok(match (words.number("the value")?, takes_floats) {
        (float @ Number::Float(_), true) => float,
        (Number::Int(_), true) => Number::Float(0.0),
        (integer @ Number::Int(_), false) => Number::Int(number::stored(integer, Scalar::U64).into()),
        (Number::Float(_), false) => Number::Int(0),
    })
}

/// What a component keeps of a [`term`]. A float keeps nothing of an integer.
fn kept(term: Number, scalar: Scalar) -> Number {
    if scalar.is_float() && matches!(term, Number::Int(_)) { Number::Int(0) } else { term }
}

/// Encodes the numbers that `next` gives, one by one, so that a fault is found on its own line.
fn elements<'w>(layout: &Layout, mut next: impl FnMut() -> Parsed<Option<&'w str>>) -> Parsed<Vec<u8>> {
    let (mut bytes, mut numbers) = (Vec::new(), 0);
    while let Some(word) = next()? {
        Dialect::Amber.encode(word, layout.slots[numbers % layout.slots.len()].scalar, &mut bytes)?;
        numbers += 1;
    }
    layout.count(numbers)?;
    Ok(bytes)
}
