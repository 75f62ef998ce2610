//! What Amber calls a buffer: memory that a device may see as a buffer, as an image, or as both.

use std::io;

use super::fault::{Parsed, refuse};
use super::layout::Layout;
use super::number;
use crate::job::pipeline::{Format, Image};
use crate::job::{Number, allocate};

/// The most pixels along one side of an image.
const MAX_SIDE: u32 = 1 << 16;

pub enum Contents {
    Zero,
    /// One encoded element, for all of them.
    Fill(Vec<u8>),
    Series {
        start: Number,
        step: Number,
    },
    /// Every element, encoded.
    Elements(Vec<u8>),
    /// The bytes of a file, padding and all.
    Raw(Vec<u8>),
}

pub struct Resource {
    pub name: String,
    pub line: usize,
    pub layout: Layout,
    pub count: usize,
    /// Its width, height and depth, as far as it has them.
    pub size: Vec<u32>,
    pub levels: u32,
    pub samples: u32,
    pub contents: Contents,
    /// Whether something relies on its size.
    pub settled: bool,
    /// Its index among the job's buffers, once it is used as one.
    pub buffer: Option<usize>,
    /// Its index among the job's images, once it is used as one.
    pub image: Option<usize>,
}

impl Resource {
    pub fn new(name: &str, line: usize, layout: Layout) -> Self {
        Self {
            name: name.to_owned(),
            line,
            layout,
            count: 0,
            size: Vec::new(),
            levels: 1,
            samples: 1,
            contents: Contents::Zero,
            settled: false,
            buffer: None,
            image: None,
        }
    }

    /// How many bytes it holds; of an image, the first level.
    pub fn bytes(&self) -> usize {
        let planes = self.layout.format.map_or(0, Format::size);
        self.count.saturating_mul(self.layout.stride.max(planes))
    }

    pub fn set_size(&mut self, size: &[u32]) -> Parsed {
        if size.iter().any(|&side| side > MAX_SIDE) {
            refuse!("`{}` is larger than the limit of {MAX_SIDE} pixels a side", self.name);
        }
        self.count = size.iter().map(|&side| side as usize).product();
        self.size = size.to_vec();
        Ok(())
    }

    pub fn format(&self) -> Parsed<Format> {
        let Some(format) = self.layout.format else {
            refuse!("`{}` needs a format, a scalar or a vector as its type", self.name)
        };
        Ok(format)
    }

    /// Its format, for use as texels. Those are never padded, as a `vec3` in a buffer is.
    pub fn texels(&mut self) -> Parsed<Format> {
        let format = self.format()?;
        if self.layout.stride != self.layout.used() {
            if self.settled || self.buffer.is_some() {
                refuse!("`{}` is already in use with padded elements, and texels have no padding", self.name);
            }
            self.layout.stride = self.layout.used();
        }
        Ok(format)
    }

    /// Gives a mip level the size of a framebuffer.
    pub fn fit(&mut self, framebuffer: [u32; 2], level: u32) -> Parsed {
        let present: Vec<_> = self.size.iter().map(|side| (side >> level).max(1)).collect();
        if present != framebuffer {
            let size = framebuffer.map(|side| side.saturating_mul(1 << level));
            let listed = matches!(self.contents, Contents::Elements(_) | Contents::Raw(_));
            if self.settled || (listed && self.count != size[0] as usize * size[1] as usize) {
                let [width, height] = framebuffer;
                refuse!("`{}` already has another size than this framebuffer of {width} by {height}", self.name);
            }
            self.set_size(&size)?;
        }
        self.settled = true;
        Ok(())
    }

    /// It as an image, without its contents.
    pub fn as_image(&self) -> Parsed<Image> {
        let Some(longest) = self.size.iter().max() else {
            refuse!("`{}` is used as an image, but has no width and is attached to no framebuffer", self.name)
        };
        if self.levels > longest.ilog2() + 1 || (self.levels > 1 && self.samples > 1) {
            refuse!("`{}` cannot have {} mip levels", self.name, self.levels);
        }
        let is_blank = match &self.contents {
            Contents::Zero => true,
            Contents::Series { .. } => false,
            Contents::Fill(bytes) | Contents::Elements(bytes) | Contents::Raw(bytes) => {
                bytes.iter().all(|&byte| byte == 0)
            }
        };
        if self.samples > 1 && !is_blank {
            refuse!("`{}` has several samples, so it can only start as zero", self.name);
        }
        Ok(Image { levels: self.levels, samples: self.samples, ..Image::new(&self.name, self.format()?, &self.size) })
    }

    /// Its first contents.
    pub fn fill(&self) -> io::Result<Vec<u8>> {
        let mut bytes = allocate(self.bytes(), 0)?;
        // Of depth and stencil, the elements are the depths, and the stencil values follow them.
        let elements = bytes.chunks_exact_mut(self.layout.stride).take(self.count);
        match &self.contents {
            Contents::Zero => {}
            Contents::Fill(element) => {
                repeat(&self.layout.spread(element), &mut bytes[..self.count * self.layout.stride])
            }
            &Contents::Series { start, step } => {
                let (mut next, slot) = (start, self.layout.slots[0]);
                for element in elements {
                    slot.scalar.set_element(&mut element[slot.offset..], 0, number::stored(next, slot.scalar));
                    next = match (next, step) {
                        (Number::Int(next), Number::Int(step)) => Number::Int((next + step) % (1 << 64)),
                        _ => Number::Float(next.to_f64() + step.to_f64()),
                    };
                }
            }
            Contents::Elements(encoded) if self.layout.stride != self.layout.used() => {
                for (element, encoded) in elements.zip(encoded.chunks(self.layout.used())) {
                    element.copy_from_slice(&self.layout.spread(encoded));
                }
            }
            Contents::Elements(given) | Contents::Raw(given) => {
                let length = given.len().min(bytes.len());
                bytes[..length].copy_from_slice(&given[..length]);
            }
        }
        Ok(bytes)
    }

    /// The first contents of its `image`. As in Amber, every mip level gets the start of the same data.
    pub fn fill_levels(&self, image: &Image) -> io::Result<Vec<u8>> {
        let mut bytes = self.fill()?;
        let texels = |level| image.level_bytes(level) / image.format.size();
        bytes.try_reserve_exact((1..image.levels).map(|level| image.level_bytes(level)).sum())?;
        for level in 1..image.levels {
            let mut plane = 0;
            for size in image.format.planes() {
                bytes.extend_from_within(plane..plane + texels(level) * size);
                plane += texels(0) * size;
            }
        }
        Ok(bytes)
    }
}

/// Fills `bytes` with copies of `element`, doubling the filled part each time.
fn repeat(element: &[u8], bytes: &mut [u8]) {
    let mut filled = element.len().min(bytes.len());
    bytes[..filled].copy_from_slice(&element[..filled]);
    while (1..bytes.len()).contains(&filled) {
        let more = filled.min(bytes.len() - filled);
        bytes.copy_within(..more, filled);
        filled += more;
    }
}
