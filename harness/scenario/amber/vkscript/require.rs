//! The lines of `[require]`.

use std::time::Duration;

use ash::vk::{ComponentTypeKHR as Component, ScopeKHR};

use super::Parser;
use crate::job::pipeline::{Format, SubgroupSize};
use crate::job::{MatrixProduct, VULKAN_MINOR};
use crate::scenario::amber::fault::{Fault, Parsed, refuse};
use crate::scenario::amber::layout::Layout;
use crate::scenario::amber::resource::Resource;
use crate::scenario::amber::words::{Words, unknown};

/// Each type of a matrix's components, with VkRunner's names for it.
const COMPONENTS: [(&[&str], Component); 12] = [
    (&["float16", "float16_t"], Component::FLOAT16),
    (&["float32", "float"], Component::FLOAT32),
    (&["float64", "double"], Component::FLOAT64),
    (&["bfloat16", "bfloat16_t"], MatrixProduct::BFLOAT16),
    (&["sint8", "int8_t"], Component::SINT8),
    (&["sint16", "int16_t"], Component::SINT16),
    (&["sint32", "int"], Component::SINT32),
    (&["sint64", "int64_t"], Component::SINT64),
    (&["uint8", "uint8_t"], Component::UINT8),
    (&["uint16", "uint16_t"], Component::UINT16),
    (&["uint32", "uint"], Component::UINT32),
    (&["uint64", "uint64_t"], Component::UINT64),
];
const SCOPES: [(&str, ScopeKHR); 4] = [
    ("device", ScopeKHR::DEVICE),
    ("workgroup", ScopeKHR::WORKGROUP),
    ("subgroup", ScopeKHR::SUBGROUP),
    ("queue_family", ScopeKHR::QUEUE_FAMILY),
];

impl Parser<'_, '_> {
    pub(super) fn requirement(&mut self, word: &str, words: &mut Words) -> Parsed {
        match word {
            "framebuffer" | "depthstencil" => {
                let format: Format = words.named("format")?;
                if (format.has('D') || format.has('S')) != (word == "depthstencil") {
                    refuse!("{format} is not a format for the {word}");
                }
                let resource = Resource::new(word, words.line, Layout::of_format(format));
                match (word, self.depth) {
                    ("framebuffer", _) => self.script.resources[self.colour] = resource,
                    (_, None) => self.depth = Some(self.script.add(resource)),
                    (_, Some(_)) => refuse!("there is already a depthstencil"),
                }
            }
            "fbsize" => self.size = words.several(|words| words.positive(word))?,
            "fence_timeout" => {
                self.script.fence_timeout = Some(Duration::from_millis(words.whole::<u32>(word)?.into()))
            }
            "vulkan" => self.version(minor_version(words.word("the version")?)?)?,
            "cooperative_matrix" => self.script.require_matrices(matrix_product(words)?)?,
            "subgroup_size" => match words.whole::<u32>(word)? {
                size if size.is_power_of_two() => {
                    self.subgroup_size = Some(SubgroupSize::Exactly(size));
                    self.version(1)?;
                }
                size => refuse!("the size of a subgroup is a power of two, and {size} is none"),
            },
            _ => self.script.require(word)?,
        }
        Ok(())
    }

    fn version(&mut self, minor: u8) -> Parsed {
        if u32::from(minor) > VULKAN_MINOR {
            return Err(Fault::Unsupported("this version of Vulkan"));
        }
        self.script.vulkan = self.script.vulkan.max(Some(minor));
        self.script.require(&format!("vulkan1.{minor}"))
    }
}

fn minor_version(version: &str) -> Parsed<u8> {
    match version.split('.').take(4).map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
        Ok([1]) => Ok(0),
        Ok(&([1, minor] | [1, minor, _])) if minor < 10 => Ok(minor as u8),
        _ => refuse!("expected a version like `1.2` or `1.2.131`, not `{version:.80}`"),
    }
}

/// Items such as `m=16` and `a=float16_t`.
fn matrix_product(words: &mut Words) -> Parsed<MatrixProduct> {
    const ITEMS: [&str; 9] = ["m", "n", "k", "a", "b", "c", "result", "saturating_accumulation", "scope"];
    let (mut product, mut written) = (MatrixProduct::default(), [""; ITEMS.len()]);
    while words.peek().is_some() {
        let item = words.word("an item")?;
        let Some((key, value)) = item.split_once('=') else {
            refuse!("expected an item like `m=16`, not `{item:.80}`")
        };
        let Some(index) = ITEMS.iter().position(|known| *known == key) else { return Err(unknown("item", key, ITEMS)) };
        let mut value = Words::new(value, 0).in_dialect(words.dialect);
        match index {
            0..3 => product.sizes[index] = Some(value.positive(key)?),
            3..7 => product.components[index - 3] = Some(component(value.word("the type")?)?.as_raw()),
            7 => product.saturates = Some(value.choice("truth value", &[("true", true), ("false", false)])?),
            _ => product.scope = Some(value.choice("scope", &SCOPES)?.as_raw()),
        }
        written[index] = item;
    }
    product.written = written.into_iter().filter(|item| !item.is_empty()).collect::<Vec<_>>().join(" ");
    Ok(product)
}

fn component(name: &str) -> Parsed<Component> {
    let found = COMPONENTS.iter().find(|(names, _)| names.contains(&name));
    let all = COMPONENTS.iter().flat_map(|(names, _)| names.iter().copied());
    found.map(|&(_, component)| component).ok_or_else(|| unknown("component type", name, all))
}
