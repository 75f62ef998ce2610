//! Arguments that are images or samplers.
//!
//! An image is read as a buffer of its stored components, so that it takes all that a buffer's contents can be.

use ash::vk::{BorderColor, SamplerAddressMode};

use super::array::{Array, DataFiles};
use super::formula::Scope;
use super::node::{Data, Fault, Node, Unlowered};
use super::rules::{each, named, vulkan_name};
use super::{expect, picture};
use crate::job::pipeline::{Filter, Format, Image, Numeric, Sampler};
use crate::job::{Number, Scalar};
use crate::scenario::MAX_BUFFER_BYTES;

const MAX_SIDE: u32 = 1 << 16;
/// `VK_LOD_CLAMP_NONE`.
const ANY_LEVEL: f32 = 1000.0;

/// The image that an argument with a `size` describes, without its contents, and the keys that make it a buffer.
pub fn read(table: &Node, size: &Node, scope: &mut Scope) -> Result<(Image, Vec<Node>), Fault> {
    let format = format(table, scope)?.ok_or_else(|| size.fault("an image needs a `format`"))?;
    let sides = size.items().iter().map(|side| scope.whole(side, 1..=MAX_SIDE)).collect::<Result<Vec<_>, _>>()?;
    let Some(longest) = sides.iter().max().filter(|_| sides.len() <= 3) else {
        return Err(size.fault("an image has 1 to 3 dimensions"));
    };
    let levels = table.get("levels").map_or(Ok(1), |node| scope.whole(node, 1..=1 + longest.ilog2()))?;
    if let Some(expect) = table.get("expect").filter(|_| levels > 1) {
        return Err(expect.fault("an image with several mip levels can only be read"));
    }
    let image = Image { levels, ..Image::new("", format, &sides) };
    if image.level_bytes(0) > MAX_BUFFER_BYTES {
        return Err(size.fault(format!("the image takes more than the limit of {} MiB", MAX_BUFFER_BYTES >> 20)));
    }
    let (mut keys, lanes) = (element_keys(table, format), elements(format).1);
    let texels: Vec<_> = (0..levels).map(|level| image.level_bytes(level) / format.size()).collect();
    keys.push(match levels {
        1 => made(
            size,
            "shape",
            Data::List(sides.iter().rev().map(|&side| whole(size, "shape", side as usize)).collect()),
        ),
        _ => whole(size, "count", texels.iter().sum()),
    });
    keys.push(made(size, "coordinates", Data::Table(coordinates(&image, &texels, lanes).into())));
    Ok((image, keys))
}

/// Holds the files in `node`, a key of `image`, against its size. A PNG file has colours and not components, so it
/// is replaced by a file of texels, which is added to `files`.
pub fn with_texels(node: &Node, image: &Image, scope: &mut Scope, files: &mut DataFiles) -> Result<Node, Unlowered> {
    if let ("also", Data::List(items)) = (&*node.key, &node.data) {
        let items = items.iter().map(|item| with_texels(item, image, scope, files)).collect::<Result<_, _>>()?;
        return Ok(Node { data: Data::List(items), ..node.clone() });
    }
    let ((scalar, lanes), [width, height, depth]) = (elements(image.format), image.extent(0));
    let Some(array) = Array::open(node, scalar, scope, files)? else { return Ok(node.clone()) };
    if !array.is_png() {
        if image.levels == 1 {
            expect::check_shape(&array, &[depth as usize, height as usize, width as usize, lanes])?;
        }
        return Ok(node.clone());
    }
    if image.levels > 1 {
        return Err(array.fault("a PNG file has no mip levels").into());
    }
    if let Some(convert) = node.get("convert")
        && scope.text(convert)? == "bits"
    {
        return Err(convert.fault("an image takes the colours of a PNG file, and not its bits").into());
    }
    let texels = picture::texels(node, array, image.format, [width, height * depth])?;
    // No file of the user's has such a name.
    let name = format!("\0{}", files.len());
    let file = made(node, "file", Data::Text(name.as_str().into()));
    files.insert(name, texels.into());
    Ok(Node { data: Data::Table([file].into()), ..node.clone() })
}

/// The `format` of an image or an attribute.
pub fn format(table: &Node, scope: &mut Scope) -> Result<Option<Format>, Fault> {
    let format = named(table, "format", scope, |format: &Format| !format.has('S'))?;
    match ["type", "lanes", "stride"].iter().find_map(|key| table.get(key)).filter(|_| format.is_some()) {
        Some(node) => Err(node.fault("has no meaning together with `format`")),
        None => Ok(format),
    }
}

/// The type and the number of the elements of a texel. A packed format has one.
fn elements(format: Format) -> (Scalar, usize) {
    let components = format.components();
    let (kind, lanes) = match components[0].numeric {
        _ if format.to_string().contains("_PACK") => ('u', 1),
        Numeric::Sfloat => ('f', components.len()),
        Numeric::Snorm | Numeric::Sscaled | Numeric::Sint => ('i', components.len()),
        _ => ('u', components.len()),
    };
    let fits = |scalar: &Scalar| scalar.name().starts_with(kind) && scalar.size() * lanes == format.size();
    (Scalar::ALL.into_iter().find(fits).unwrap_or_default(), lanes)
}

/// The keys of a buffer that holds texels of this format.
pub fn element_keys(table: &Node, format: Format) -> Vec<Node> {
    let (scalar, lanes) = elements(format);
    vec![
        made(table, "type", Data::Text(scalar.name().into())),
        whole(table, "lanes", lanes),
        whole(table, "stride", lanes),
    ]
}

/// A key that stands for what `origin` says.
pub fn made(origin: &Node, key: &str, data: Data) -> Node {
    Node { line: origin.line, ..Node::given(key, data) }
}

fn whole(origin: &Node, key: &str, value: usize) -> Node {
    made(origin, key, Data::Number(Number::Int(value as i128)))
}

/// The formulas that say where element `i` lies. `texels` counts those of each level.
fn coordinates(image: &Image, texels: &[usize], lanes: usize) -> Vec<Node> {
    let by_level = |formula: &dyn Fn(usize, &str, [u32; 3]) -> String| {
        let (mut text, mut start) = (String::new(), 0);
        for (level, count) in texels.iter().enumerate() {
            let own = formula(level, &format!("(i / {lanes} - {start})"), image.extent(level as u32));
            start += count;
            text += &if level + 1 < texels.len() { format!("i < {} ? {own} : ", start * lanes) } else { own };
        }
        text
    };
    let formulas = [
        ("x", by_level(&|_, texel, [width, ..]| format!("{texel} % {width}"))),
        ("y", by_level(&|_, texel, [width, height, _]| format!("{texel} / {width} % {height}"))),
        ("z", by_level(&|_, texel, [width, height, _]| format!("{texel} / {width} / {height}"))),
        ("level", by_level(&|level, _, _| level.to_string())),
        ("channel", format!("i % {lanes}")),
    ];
    formulas.into_iter().map(|(name, formula)| Node::given(name, Data::Text(formula.into()))).collect()
}

/// The sampler that `table` describes, for `image` if it belongs to one.
pub fn sampler(table: &Node, image: Option<&Image>, scope: &mut Scope) -> Result<Sampler, Fault> {
    let [mag_filter, min_filter] = each(table, "filter", Filter::default(), |node| vulkan_name(node, scope, |_| true))?;
    let edge = SamplerAddressMode::CLAMP_TO_EDGE.into();
    let is_integer = image.is_some_and(|it| matches!(it.format.components()[0].numeric, Numeric::Uint | Numeric::Sint));
    let black = if is_integer { BorderColor::INT_TRANSPARENT_BLACK } else { BorderColor::FLOAT_TRANSPARENT_BLACK };
    let sampler = Sampler {
        mag_filter,
        min_filter,
        mip_filter: named(table, "mip-filter", scope, |_| true)?.unwrap_or_default(),
        address: each(table, "address", edge, |node| vulkan_name(node, scope, |_| true))?,
        border: named(table, "border", scope, |_| true)?.unwrap_or(black.into()),
        normalized: table.get("normalized").map_or(Ok(true), |node| scope.truth(node))?,
        compare: named(table, "compare", scope, |_| true)?,
        max_lod: ANY_LEVEL,
        ..Sampler::default()
    };
    if is_integer && [mag_filter, min_filter, sampler.mip_filter] != [Filter::default(); 3] {
        return Err(table.fault("an image of integers has no linear filter"));
    }
    let clamps = sampler.address.iter().all(|mode| [edge, SamplerAddressMode::CLAMP_TO_BORDER.into()].contains(mode));
    let is_simple = mag_filter == min_filter && sampler.mip_filter == Filter::default() && sampler.compare.is_none();
    let takes_texels = clamps && is_simple && image.is_none_or(|image| image.levels == 1);
    if !sampler.normalized && !takes_texels {
        return Err(
            table.fault("with `normalized = false` it must clamp, and has one filter, one level and no `compare`")
        );
    }
    Ok(sampler)
}
