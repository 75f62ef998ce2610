//! Storage buffers, uniform buffers and push constants.

use super::Parser;
use crate::job::pipeline::{Binding, Descriptor, Range};
use crate::job::{Arg, Comparison, Scalar};
use crate::scenario::amber::check::Expectation;
use crate::scenario::amber::fault::{Parsed, refuse};
use crate::scenario::amber::layout::{Layout, Rules};
use crate::scenario::amber::number::Dialect;
use crate::scenario::amber::resource::Resource;
use crate::scenario::amber::script::MAX_OBJECTS;
use crate::scenario::amber::words::{Words, unknown};

/// More bytes of push constants than any device has.
const MAX_CONSTANTS: usize = 4096;

/// The name of each scalar, and what stands before `vec` or `mat` for it.
const SCALARS: &[(&str, &str, Scalar)] = &[
    ("float", "", Scalar::F32),
    ("double", "d", Scalar::F64),
    ("float16_t", "f16", Scalar::F16),
    ("int", "i", Scalar::I32),
    ("uint", "u", Scalar::U32),
    ("int8_t", "i8", Scalar::I8),
    ("uint8_t", "u8", Scalar::U8),
    ("int16_t", "i16", Scalar::I16),
    ("uint16_t", "u16", Scalar::U16),
    ("int64_t", "i64", Scalar::I64),
    ("uint64_t", "u64", Scalar::U64),
];

/// The scalar, columns and rows of a GLSL type.
pub fn shape(name: &str) -> Parsed<(Scalar, usize, usize)> {
    let lower = name.to_ascii_lowercase();
    let found = SCALARS.iter().find_map(|&(own, prefix, scalar)| {
        let (columns, rows) = match *lower.strip_prefix(prefix).unwrap_or_default().as_bytes() {
            _ if lower == own => (b'1', b'1'),
            [b'v', b'e', b'c'] => (b'1', b'1'),
            [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (b'1', rows),
            [b'm', b'a', b't', side @ b'2'..=b'4'] => (side, side),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => (columns, rows),
            _ => return None,
        };
        Some((scalar, usize::from(columns - b'0'), usize::from(rows - b'0')))
    });
    found.ok_or_else(|| unknown("data type", name, SCALARS.iter().map(|(own, ..)| *own).chain(["vec4", "mat4"])))
}

/// How the values of one kind of memory are laid out.
#[derive(Clone, Copy)]
struct Packing {
    rules: Rules,
    row_major: bool,
}

impl Packing {
    /// Reads a type.
    fn layout(self, words: &mut Words) -> Parsed<Layout> {
        match shape(words.word("the type")?)? {
            // Amber does not widen the elements of an array for std140.
            (scalar, 1, rows) if words.dialect == Dialect::Amber => Ok(Layout::vector(scalar, rows)),
            (scalar, 1, rows) => Layout::vector(scalar, rows).in_array(self.rules, None),
            (scalar, columns, rows) if self.row_major => Layout::row_major(scalar, columns, rows, self.rules),
            (scalar, columns, rows) => Layout::matrix(Layout::vector(scalar, rows), columns, self.rules, None),
        }
    }
}

pub struct Layouts {
    push: Packing,
    ssbo: Packing,
    ubo: Packing,
}

impl Default for Layouts {
    /// Those of GLSL.
    fn default() -> Self {
        let [push, ssbo, ubo] =
            [Rules::Std430, Rules::Std430, Rules::Std140].map(|rules| Packing { rules, row_major: false });
        Self { push, ssbo, ubo }
    }
}

impl Layouts {
    /// Reads a `layout` command. What it leaves out goes back to its default.
    pub fn set(&mut self, kind: &str, words: &mut Words) -> Parsed {
        let (packing, default) = match kind {
            "push" => (&mut self.push, Self::default().push),
            "ssbo" => (&mut self.ssbo, Self::default().ssbo),
            _ => (&mut self.ubo, Self::default().ubo),
        };
        *packing = default;
        while let Some(word) = words.next() {
            match word {
                "std140" => packing.rules = Rules::Std140,
                "std430" => packing.rules = Rules::Std430,
                "row_major" | "column_major" => packing.row_major = word == "row_major",
                _ => return Err(unknown("layout", word, ["std140", "std430", "row_major", "column_major"])),
            }
        }
        Ok(())
    }
}

/// An offset, and the bytes of the values after it. Amber writes the padding after the last value too.
fn data(words: &mut Words, layout: &Layout) -> Parsed<(usize, Vec<u8>)> {
    let (offset, values) = (words.whole::<u32>("the offset")? as usize, words.values()?);
    let (mut bytes, mut end) = (vec![0; layout.count(values.len())? * layout.stride], 0);
    for (word, slot) in values.into_iter().zip(layout.slots_from(0)) {
        slot.scalar.set_element(&mut bytes[slot.offset..], 0, words.dialect.bits(word, slot.scalar)?);
        end = end.max(slot.offset + slot.scalar.size());
    }
    if words.dialect == Dialect::VkRunner {
        bytes.truncate(end);
    }
    Ok((offset, bytes))
}

/// The buffer of one binding. Its resource counts bytes.
pub struct Bound {
    resource: usize,
    storage: bool,
    /// What a command gave as its size, in elements of `stride` bytes.
    elements: usize,
    /// In Amber, an ssbo has elements of the first type that it is used with. All other sizes count bytes.
    stride: Option<usize>,
}

impl Parser<'_, '_> {
    /// Reads a binding, as `binding` or `set:binding`.
    fn bound(&mut self, words: &mut Words, storage: bool) -> Parsed<&mut Bound> {
        let word = words.word("the binding")?;
        let (set, binding) = word.split_once(':').unwrap_or(("0", word));
        let (Ok(set), Ok(binding)) = (set.parse(), binding.parse()) else {
            refuse!("expected a binding like `1` or `0:1`, not `{word:.80}`")
        };
        if self.memory.len() > MAX_OBJECTS {
            refuse!("the script has more than the limit of {MAX_OBJECTS} buffers");
        }
        let bound = self.memory.entry((set, binding)).or_insert_with(|| {
            let name = format!("{} {set}:{binding}", if storage { "ssbo" } else { "ubo" });
            let resource = self.script.add(Resource::new(&name, words.line, Layout::vector(Scalar::U8, 1)));
            let counts_bytes = !storage || words.dialect == Dialect::VkRunner;
            Bound { resource, storage, elements: 0, stride: counts_bytes.then_some(1) }
        });
        if bound.storage != storage {
            refuse!("{set}:{binding} cannot be both an ssbo and a ubo");
        }
        Ok(bound)
    }

    /// The binding is followed by `subdata` or by a size.
    pub(super) fn buffer(&mut self, words: &mut Words, storage: bool) -> Parsed {
        let packing = if storage { self.layouts.ssbo } else { self.layouts.ubo };
        let bound = self.bound(words, storage)?;
        if !words.eat("subdata") {
            bound.elements = bound.elements.max(words.positive("the size")? as usize);
            return Ok(());
        }
        let layout = packing.layout(words)?;
        bound.stride.get_or_insert(layout.stride);
        let (resource, (offset, bytes)) = (bound.resource, data(words, &layout)?);
        self.script.update(words.line, resource, offset, bytes)
    }

    pub(super) fn uniform_ubo(&mut self, words: &mut Words) -> Parsed {
        let (resource, layout) = (self.bound(words, false)?.resource, self.layouts.ubo.layout(words)?);
        let (offset, bytes) = data(words, &layout)?;
        self.script.update(words.line, resource, offset, bytes)
    }

    pub(super) fn push(&mut self, words: &mut Words) -> Parsed {
        let layout = self.layouts.push.layout(words)?;
        let (offset, bytes) = data(words, &layout)?;
        let end = offset + bytes.len();
        if end > MAX_CONSTANTS {
            refuse!("push constants end at byte {end}, past the limit of {MAX_CONSTANTS}");
        }
        self.constants.resize(self.constants.len().max(end.next_multiple_of(4)), 0);
        self.constants[offset..end].copy_from_slice(&bytes);
        Ok(())
    }

    pub(super) fn probe_ssbo(&mut self, words: &mut Words) -> Parsed {
        let layout = self.layouts.ssbo.layout(words)?;
        let bound = self.bound(words, true)?;
        bound.stride.get_or_insert(layout.stride);
        let (resource, offset) = (bound.resource, words.whole("the offset")?);
        let tolerances = if words.peek() == Some("~=") { &self.tolerances[..] } else { &[] };
        let relations = [
            ("==", None),
            ("~=", None),
            ("!=", Some(Comparison::NotEqual)),
            ("<", Some(Comparison::Less)),
            ("<=", Some(Comparison::LessOrEqual)),
            (">", Some(Comparison::Greater)),
            (">=", Some(Comparison::GreaterOrEqual)),
        ];
        let relation = words.choice("comparison", &relations)?;
        Expectation { script: self.script, line: words.line, resource }
            .values(&layout, offset, relation, tolerances, words)
    }

    /// Sizes every buffer, and binds it in every launch and draw, even one that ran before the buffer was named.
    pub(super) fn bind_memory(&mut self) {
        let launches = self.script.launches().count();
        let size = (self.script.pipelines.len() + launches) * self.memory.len() * 128;
        let result = self.script.spend(size);
        if self.script.problems.is_empty() && self.script.note(1, result) {
            for (&place, bound) in &self.memory {
                let count = &mut self.script.resources[bound.resource].count;
                *count = (*count).max(bound.elements * bound.stride.unwrap_or(1));
                let range = Range { buffer: self.script.buffer(bound.resource), ..Range::default() };
                let descriptor = if bound.storage { Descriptor::Storage(range) } else { Descriptor::Uniform(range) };
                self.script.pipelines.iter_mut().for_each(|pipeline| pipeline.bind(place, vec![descriptor]));
                let binding = Arg::Binding(Binding { set: place.0, binding: place.1, descriptors: vec![descriptor] });
                self.script.launches().for_each(|launch| launch.args.push(binding.clone()));
            }
        }
    }
}
