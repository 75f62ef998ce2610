//! Holds what a job gives its shaders against what they declare. A driver checks none of it, and would be blamed for
//! the wrong values.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rspirv::spirv::{Dim, ImageFormat, Op};

use super::plan::Plan;
use super::spirv::Module;
use crate::job::pipeline::{Attribute, Constants, Descriptor, Format, Image, Named, Numeric, Pipeline, Shader};
use crate::job::{Arg, Number, Scalar, Stage, Stop, Takes};

impl Plan<'_> {
    pub fn name(&self, shader: &Shader) -> &str {
        self.work.programs.get(shader.program).map_or("", |program| &program.name)
    }

    /// The buffers whose addresses a shader is given.
    pub fn addressed(&self) -> impl Iterator<Item = usize> {
        let members = self.runs.values().flat_map(|(_, constants)| match constants {
            Constants::Members(members) => &members[..],
            _ => &[],
        });
        members.filter_map(|member| if let Arg::Address(buffer) = member { Some(*buffer) } else { None })
    }

    /// The shader, the offset and the type of each push constant. Stages may declare different ranges, whose members
    /// then come in the order of their offsets.
    fn push_members<'p>(&self, pipeline: &'p Pipeline) -> Vec<(&'p Shader, u32, u32)> {
        let block = |shader: &'p Shader| Some((shader, self.modules[shader.program].push_members()?));
        let mut blocks: Vec<_> = pipeline.shaders.iter().filter_map(block).collect();
        blocks.sort_by_key(|(_, members)| Reverse(members.len()));
        let mut all = Vec::<(&Shader, u32, u32)>::new();
        for (shader, mut members) in blocks {
            let is_first = all.is_empty();
            members.retain(|&(offset, _)| {
                !all.iter().any(|&(other, start, of_type)| {
                    let size = self.modules[other.program].bytes(of_type).max(1);
                    offset.checked_sub(start).is_some_and(|into| u64::from(into) < size)
                })
            });
            all.extend(members.iter().map(|&(offset, of_type)| (shader, offset, of_type)));
            if !is_first && !members.is_empty() {
                all.sort_by_key(|&(_, offset, _)| offset);
            }
        }
        all
    }

    /// Puts each value where the shaders' push constant blocks have that member.
    pub fn lay_out(
        &self,
        pipeline: &Pipeline,
        values: &[Arg],
        address: impl Fn(usize) -> u64,
    ) -> Result<Vec<u8>, Stop> {
        let members = self.push_members(pipeline);
        if members.is_empty() {
            return Ok(Vec::new());
        }
        if members.len() != values.len() {
            let mut names: Vec<_> = members.iter().map(|(shader, ..)| self.name(shader)).collect();
            names.sort_unstable();
            names.dedup();
            let (name, members, given) = (names.join(" and "), members.len(), values.len());
            return Err(Stop::Error(format!(
                "the push constant block of {name} has {members} members, but {given} values are given"
            )));
        }
        let mut placed = BTreeMap::new();
        for (index, ((shader, offset, of_type), value)) in members.into_iter().zip(values).enumerate() {
            let (name, module) = (self.name(shader), &self.modules[shader.program]);
            check_member(module, of_type, value, &format!("member {index} of the push constant block of {name}"))?;
            match value {
                Arg::Value(bytes, _) => placed.insert(offset, bytes.clone()),
                Arg::Address(buffer) => placed.insert(offset, address(*buffer).to_le_bytes().into()),
                _ => None,
            };
        }
        let mut bytes = Vec::new();
        // In rising order, since a member may lie in the padding of the vector before it.
        for (offset, value) in placed {
            let range = offset as usize..offset as usize + value.len();
            bytes.resize(bytes.len().max(range.end), 0);
            bytes[range].copy_from_slice(&value);
        }
        Ok(bytes)
    }

    /// Turns the numbers of a shader into constants of the types that it declares.
    pub fn specialise(&self, shader: &mut Shader) -> Result<(), Stop> {
        for (id, number) in std::mem::take(&mut shader.numbers) {
            let Some(scalar) = self.modules[shader.program].specialisation_type(id) else {
                // An optimiser drops a constant that nothing uses.
                let optimises = self.work.programs.iter().any(|program| program.opt.is_some_and(|level| level > 0));
                if optimises || self.modules.iter().any(|module| module.specialisation_type(id).is_some()) {
                    continue;
                }
                return Err(Stop::Error(format!("no shader has a specialisation constant with the id {id}")));
            };
            let bits = encode(scalar, number).ok_or_else(|| {
                let (name, takes) = (self.name(shader), scalar.name());
                Stop::Error(format!(
                    "specialisation constant {id} of {name} takes {takes}, but the case gives {number}"
                ))
            })?;
            shader.constants.push((id, bits.to_le_bytes()[..scalar.size()].into()));
        }
        Ok(())
    }

    /// Sets the constants that give the size of a work-group.
    pub fn set_group_size(&self, shader: &mut Shader, threads: &[u32]) -> Result<(), Stop> {
        for (axis, (default, id)) in self.group_size(shader).into_iter().enumerate() {
            let Some(id) = id else { continue };
            let fault = match (threads.get(axis), shader.constant(id)) {
                (Some(threads), Some(set)) if *threads != set => {
                    format!("which the case sets to {set}, while `threads` gives {threads}")
                }
                (Some(threads), _) => {
                    shader.constants.push((id, threads.to_le_bytes().into()));
                    continue;
                }
                // A size that the source does not give is 1.
                (None, None) if self.work.is_strict && threads.is_empty() && default == 1 => {
                    "which is unset; give `threads`".into()
                }
                (None, _) => continue,
            };
            let (name, axis) = (self.name(shader), ["x", "y", "z"][axis]);
            return Err(Stop::Error(format!(
                "{name} takes local_size_{axis} from specialisation constant {id}, {fault}"
            )));
        }
        Ok(())
    }

    fn inputs<'p>(&self, pipeline: &'p Pipeline) -> impl Iterator<Item = (&'p Shader, u32, Scalar)> {
        let vertex = pipeline.shaders.iter().filter(|shader| shader.stage == Stage::Vertex);
        vertex.flat_map(|shader| {
            self.modules[shader.program].attributes().into_iter().map(move |(at, scalar)| (shader, at, scalar))
        })
    }

    /// Gives a pipeline that is only compiled the attributes that its vertex shader reads.
    pub fn add_attributes(&self, pipeline: &mut Pipeline) {
        let attribute = |(_, location, scalar): (_, _, Scalar)| {
            let format = Format::of(scalar, 2)?;
            Some(Attribute { location, buffer: 0, format, offset: 0, stride: 16, per_instance: false })
        };
        let attributes = self.inputs(pipeline).filter_map(attribute).collect();
        if let Some(graphics) = pipeline.graphics.as_mut().filter(|graphics| graphics.attributes.is_empty()) {
            graphics.attributes = attributes;
        }
    }

    /// Refuses attributes, images and samplers that are not what the shaders declare.
    pub fn check_types(&self, pipeline: &Pipeline) -> Result<(), Stop> {
        if !self.work.is_strict {
            return Ok(());
        }
        for (shader, location, scalar) in self.inputs(pipeline) {
            let mut attributes = pipeline.graphics.iter().flat_map(|graphics| &graphics.attributes);
            let given = attributes.find(|attribute| attribute.location == location).map(|attribute| attribute.format);
            if !given.is_some_and(|format| is_read_as(format, scalar)) {
                let given =
                    given.map_or_else(|| "no argument with that `location`".into(), |format| format.to_string());
                let (name, takes) = (self.name(shader), scalar.name());
                return Err(Stop::Error(format!(
                    "{name} takes {takes} at location {location}, but the case gives {given}"
                )));
            }
        }
        for shader in &pipeline.shaders {
            let module = &self.modules[shader.program];
            for resource in module.resources().into_iter().filter(|it| it.used && module.entries().len() == 1) {
                let (set, binding) = (resource.set, resource.binding);
                let bound = pipeline.bindings.iter().filter(|bound| (bound.set, bound.binding) == (set, binding));
                for descriptor in bound.flat_map(|bound| &bound.descriptors) {
                    let (Descriptor::StorageImage(level)
                    | Descriptor::SampledImage(level)
                    | Descriptor::CombinedImage { image: level, .. }) = descriptor
                    else {
                        continue;
                    };
                    let image = &self.work.images[level.image];
                    if let Some(takes) = other_image(module, resource.of_type, image) {
                        let (name, dimensions, format) = (self.name(shader), image.size.len(), image.format);
                        return Err(Stop::Error(format!(
                            "{name} takes {takes} at binding {binding} of set {set}, \
                             but the case gives a {dimensions}D image of {format}"
                        )));
                    }
                }
            }
        }
        self.check_sampling(pipeline)
    }
}

fn check_member(module: &Module, of_type: u32, value: &Arg, member: &str) -> Result<(), Stop> {
    let (op, size) = (module.definition(of_type).map(|(op, _)| op), module.bytes(of_type) as usize);
    let takes =
        if op == Some(Op::TypePointer) { Some(Takes::Pointer) } else { module.scalar(of_type).map(Takes::Numbers) };
    match (value, takes) {
        (Arg::Address(_), Some(Takes::Numbers(scalar))) if size != 8 || scalar.is_float() => {
            Err(Stop::Error(format!("{member} takes {}, but the case gives a pointer", scalar.name())))
        }
        (Arg::Value(bytes, Some(given)), _) => {
            takes.map_or(Ok(()), |takes| takes.check(*given, member))?;
            // A vector of three is padded to four, and an array or a structure may be padded anywhere.
            let is_plain = matches!(op, Some(Op::TypeInt | Op::TypeFloat | Op::TypeVector));
            match bytes.len() {
                length if length < size || is_plain && length > size.next_power_of_two() => {
                    Err(Stop::Error(format!("{member} takes {size} bytes, but the case gives {length}")))
                }
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// The bits of `number`, unless it is no value of an integer type.
fn encode(scalar: Scalar, number: Number) -> Option<u64> {
    match (scalar, number) {
        (Scalar::F16, _) => Some(half::f16::from_f64(number.to_f64()).to_bits().into()),
        (Scalar::F32, _) => Some((number.to_f64() as f32).to_bits().into()),
        (Scalar::F64, _) => Some(number.to_f64().to_bits()),
        (_, Number::Int(value)) => {
            Some(value as u64 & u64::MAX >> (64 - 8 * scalar.size())).filter(|&bits| scalar.number(bits) == number)
        }
        (_, Number::Float(_)) => None,
    }
}

/// Whether a shader reads the components of `format` as numbers of the kind of `scalar`.
pub(super) fn is_read_as(format: Format, scalar: Scalar) -> bool {
    let first = |format: Format| format.components().first().map(|it| (it.numeric, it.bits == 64));
    let kind = |(numeric, is_wide)| (Some(numeric).filter(|it| matches!(it, Numeric::Uint | Numeric::Sint)), is_wide);
    first(format).map(kind) == Format::of(scalar, 1).and_then(first).map(kind)
}

/// What a descriptor of this type takes, if `image` is something else.
fn other_image(module: &Module, of_type: u32, image: &Image) -> Option<String> {
    let (element, dimension, arrayed, multisampled, format) = match module.definition(of_type)? {
        (Op::TypeSampledImage, &[_, inner]) => return other_image(module, inner, image),
        (Op::TypeImage, &[_, element, dimension, _, arrayed, multisampled, _, format, ..]) => {
            (module.scalar(element)?, Dim::from_u32(dimension)?, arrayed, multisampled, ImageFormat::from_u32(format)?)
        }
        _ => return None,
    };
    if arrayed == 1 || multisampled == 1 {
        Some("a layered or multisampled image".into())
    } else if dimension as usize + 1 != image.size.len() {
        Some(format!("a {} image", format!("{dimension:?}").trim_start_matches("Dim")))
    } else if !is_read_as(image.format, element) {
        Some(format!("an image of {}", element.name()))
    } else {
        declared_format(format).filter(|own| *own != image.format).map(|own| format!("an image of {own}"))
    }
}

/// The format that a storage image declares. The few packed ones are left unchecked.
fn declared_format(format: ImageFormat) -> Option<Format> {
    let name = format!("{format:?}").to_uppercase();
    let (channels, rest) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
    let suffix = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let kinds = [("", "UNORM"), ("SNORM", "SNORM"), ("F", "SFLOAT"), ("I", "SINT"), ("UI", "UINT")];
    let (_, numeric) = kinds.into_iter().find(|(known, _)| *known == suffix)?;
    let components: String = channels.chars().map(|it| format!("{it}{}", &rest[..rest.len() - suffix.len()])).collect();
    Format::named(&format!("{components}_{numeric}"))
}
