//! What a pipeline reads and writes: `BIND`, `VERTEX_DATA` and `INDEX_DATA`.

use super::pipeline::Draft;
use super::{Parser, RAY_TRACING};
use crate::job::pipeline::{Attribute, Constants, Descriptor, Format, Level, Range};
use crate::scenario::amber::draw;
use crate::scenario::amber::fault::{Parsed, refuse};
use crate::scenario::amber::layout::Layout;
use crate::scenario::amber::script::MAX_OBJECTS;
use crate::scenario::amber::words::unknown;

/// More colour attachments or vertex attributes than any device has.
const MAX_LOCATION: u32 = 255;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Colour,
    DepthStencil,
    Resolve,
    PushConstant,
    Memory { storage: bool, dynamic: bool },
    Texels { storage: bool },
    StorageImage,
    SampledImage,
    CombinedImage,
}

const ROLES: &[(&str, Role)] = &[
    ("color", Role::Colour),
    ("depth_stencil", Role::DepthStencil),
    ("resolve", Role::Resolve),
    ("push_constant", Role::PushConstant),
    ("uniform", Role::Memory { storage: false, dynamic: false }),
    ("uniform_dynamic", Role::Memory { storage: false, dynamic: true }),
    ("storage", Role::Memory { storage: true, dynamic: false }),
    ("storage_dynamic", Role::Memory { storage: true, dynamic: true }),
    ("uniform_texel_buffer", Role::Texels { storage: false }),
    ("storage_texel_buffer", Role::Texels { storage: true }),
    ("storage_image", Role::StorageImage),
    ("sampled_image", Role::SampledImage),
    ("combined_image_sampler", Role::CombinedImage),
];

impl Parser<'_, '_, '_> {
    pub(super) fn bind(&mut self, draft: &mut Draft) -> Parsed {
        const KINDS: [&str; 4] = ["BUFFER", "BUFFER_ARRAY", "SAMPLER", "SAMPLER_ARRAY"];
        let kind = self.words.word("BUFFER or SAMPLER")?;
        let names = match kind {
            "BUFFER" | "BUFFER_ARRAY" => &self.buffers,
            "SAMPLER" | "SAMPLER_ARRAY" => &self.samplers,
            "ACCELERATION_STRUCTURE" => return Err(RAY_TRACING),
            _ => return Err(unknown("thing to bind", kind, KINDS)),
        };
        let mut things = vec![*names.find(&mut self.words)?];
        while kind.ends_with("_ARRAY") && !matches!(self.words.peek(), None | Some("AS" | "DESCRIPTOR_SET")) {
            things.push(*names.find(&mut self.words)?);
        }
        if draft.pipeline.bindings.len() >= MAX_OBJECTS {
            refuse!("the pipeline has more than the limit of {MAX_OBJECTS} bindings");
        }
        if kind.starts_with("SAMPLER") {
            let place = self.set_and_binding()?;
            draft.pipeline.bind(place, things.into_iter().map(Descriptor::Sampler).collect());
            return Ok(());
        }
        self.words.keyword("AS")?;
        match (self.words.choice("buffer type", ROLES)?, &things[..]) {
            (Role::PushConstant, &[resource]) => draft.constants = Constants::Buffer(self.script.buffer(resource)),
            (role @ (Role::Colour | Role::DepthStencil | Role::Resolve), &[resource]) => {
                self.attachment(role, resource, draft)?
            }
            (Role::Colour | Role::DepthStencil | Role::Resolve | Role::PushConstant, _) => {
                refuse!("only descriptors come in arrays")
            }
            (role, resources) => {
                let sampler = if role == Role::CombinedImage {
                    self.words.keyword("SAMPLER")?;
                    Some(*self.samplers.find(&mut self.words)?)
                } else {
                    None
                };
                let place = self.set_and_binding()?;
                draft.pipeline.bind(place, self.descriptors(role, resources, sampler)?);
            }
        }
        Ok(())
    }

    fn set_and_binding(&mut self) -> Parsed<(u32, u32)> {
        Ok((self.words.after("DESCRIPTOR_SET")?, self.words.after("BINDING")?))
    }

    fn base_level(&mut self) -> Parsed<u32> {
        if self.words.eat("BASE_MIP_LEVEL") { self.words.whole("BASE_MIP_LEVEL") } else { Ok(0) }
    }

    fn location(&mut self) -> Parsed<u32> {
        match self.words.after("LOCATION")? {
            location @ ..=MAX_LOCATION => Ok(location),
            _ => refuse!("LOCATION is at most {MAX_LOCATION}"),
        }
    }

    fn descriptors(&mut self, role: Role, resources: &[usize], sampler: Option<usize>) -> Parsed<Vec<Descriptor>> {
        if let Role::Memory { storage, dynamic } = role {
            let ranges = self.ranges(resources, dynamic)?;
            return Ok(ranges
                .into_iter()
                .map(if storage { Descriptor::Storage } else { Descriptor::Uniform })
                .collect());
        }
        let level = if matches!(role, Role::Texels { .. }) { 0 } else { self.base_level()? };
        let descriptor = |&resource: &usize| {
            let format = self.script.resources[resource].texels()?;
            Ok(match (role, sampler) {
                (Role::Texels { storage: true }, _) => {
                    Descriptor::StorageTexels { buffer: self.script.buffer(resource), format }
                }
                (Role::Texels { storage: false }, _) => {
                    Descriptor::UniformTexels { buffer: self.script.buffer(resource), format }
                }
                (Role::StorageImage, _) => Descriptor::StorageImage(self.script.level(resource, level)?),
                (_, Some(sampler)) => Descriptor::CombinedImage { image: self.script.level(resource, level)?, sampler },
                (_, None) => Descriptor::SampledImage(self.script.level(resource, level)?),
            })
        };
        resources.iter().map(descriptor).collect()
    }

    /// Each option lists a value for every buffer of an array.
    fn ranges(&mut self, resources: &[usize], dynamic: bool) -> Parsed<Vec<Range>> {
        let whole = |&resource: &usize| Range { buffer: self.script.buffer(resource), ..Range::default() };
        let (mut ranges, words) = (resources.iter().map(whole).collect::<Vec<_>>(), &mut self.words);
        if dynamic {
            words.keyword("OFFSET")?;
            for range in &mut ranges {
                range.dynamic_offset = Some(words.whole("OFFSET")?);
            }
        }
        while let Some(option) = words.next() {
            for range in &mut ranges {
                match option {
                    "DESCRIPTOR_OFFSET" => range.offset = words.whole::<u32>(option)?.into(),
                    "DESCRIPTOR_RANGE" if words.eat("-1") => range.length = None,
                    "DESCRIPTOR_RANGE" => range.length = Some(words.positive(option)?.into()),
                    _ => return Err(unknown("option", option, ["DESCRIPTOR_OFFSET", "DESCRIPTOR_RANGE"])),
                }
            }
        }
        for (range, &resource) in ranges.iter().zip(resources) {
            let resource = &self.script.resources[resource];
            let end = range.offset + u64::from(range.dynamic_offset.unwrap_or(0)) + range.length.unwrap_or(1);
            // A later pipeline may still give an attachment its size.
            if resource.count > 0 && end > resource.bytes() as u64 {
                refuse!("the offsets and the range reach past the {} bytes of `{}`", resource.bytes(), resource.name);
            }
        }
        Ok(ranges)
    }

    fn attachment(&mut self, role: Role, resource: usize, draft: &mut Draft) -> Parsed {
        let (found, framebuffer) = (&self.script.resources[resource], &mut draft.graphics.framebuffer);
        let format = found.format()?;
        if (format.has('D') || format.has('S')) != (role == Role::DepthStencil) {
            refuse!("`{}` has the format {format}, which does not suit this attachment", found.name);
        }
        if role == Role::Colour {
            let (location, level) = (self.location()? as usize, self.base_level()?);
            framebuffer.colours.resize(framebuffer.colours.len().max(location + 1), None);
            framebuffer.colours[location] = Some(self.script.level(resource, level)?);
        } else if role == Role::Resolve {
            framebuffer.resolves.push(self.script.level(resource, 0)?);
        } else {
            framebuffer.depth_stencil = Some(self.script.level(resource, 0)?);
        }
        Ok(())
    }

    /// Gives each attachment the size of the framebuffer. With no colour attachment, `framebuffer` is one.
    pub(super) fn size_attachments(&mut self, draft: &mut Draft) -> Parsed {
        let mut framebuffer = draft.graphics.framebuffer.clone();
        if framebuffer.colours.is_empty() && !draft.is_compute {
            if !self.buffers.known.contains_key("framebuffer") {
                self.buffers.define("framebuffer", self.script.add_framebuffer(self.words.line));
            }
            framebuffer.colours.push(Some(self.script.level(*self.buffers.get("framebuffer")?, 0)?));
            draft.default_colour = framebuffer.colours[0];
        }
        for &Level { image, level } in framebuffer.attachments() {
            self.script.resources[self.script.images[image]].fit([framebuffer.width, framebuffer.height], level)?;
        }
        // In Amber even a compute pipeline sizes that buffer, which some scripts rely on for a storage image.
        if let Some(&Some(resource)) = self.buffers.known.get("framebuffer")
            && self.script.resources[resource].count == 0
        {
            self.script.resources[resource].set_size(&[framebuffer.width, framebuffer.height])?;
        }
        Ok(())
    }

    pub(super) fn vertex_data(&mut self, draft: &mut Draft) -> Parsed {
        let resource = *self.buffers.find(&mut self.words)?;
        let (location, words) = (self.location()?, &mut self.words);
        let (mut format, mut offset, mut stride, mut per_instance) = (None::<Format>, 0, None, false);
        while let Some(option) = words.next() {
            match option {
                "RATE" => per_instance = words.choice("rate", &[("vertex", false), ("instance", true)])?,
                "FORMAT" => format = Some(words.named("format")?),
                "OFFSET" => offset = words.whole(option)?,
                "STRIDE" => stride = Some(words.positive(option)?),
                _ => return Err(unknown("option", option, ["RATE", "FORMAT", "OFFSET", "STRIDE"])),
            }
        }
        let (format, usual) = match format {
            Some(format) => (format, Layout::of_format(format).stride),
            None => (self.script.resources[resource].format()?, self.script.resources[resource].layout.stride),
        };
        let (buffer, stride) = (self.script.buffer(resource), stride.unwrap_or(usual as u32));
        draft.graphics.attributes.retain(|attribute| attribute.location != location);
        draft.graphics.attributes.push(Attribute { location, buffer, format, offset, stride, per_instance });
        Ok(())
    }

    pub(super) fn index_data(&mut self, draft: &mut Draft) -> Parsed {
        draft.indices = Some(draw::indices(self.script, *self.buffers.find(&mut self.words)?)?);
        Ok(())
    }
}
