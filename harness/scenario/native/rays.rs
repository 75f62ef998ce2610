//! Arguments that are acceleration structures. Their triangles and boxes are other arguments, which are plain buffers.

use ash::vk::GeometryInstanceFlagsKHR as Flags;

use super::formula::Scope;
use super::node::{Fault, Node};
use super::parameter::{self, Parameter};
use super::rules::choice;
use crate::job::pipeline::{AccelerationStructure, Geometries, Instance, Primitive};
use crate::job::{Arg, Buffer, Scalar};

const MAX_24_BITS: u32 = (1 << 24) - 1;
const IDENTITY: [f32; 12] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0.];
const FLAGS: [(&str, Flags); 5] = [
    ("triangle_facing_cull_disable", Flags::TRIANGLE_FACING_CULL_DISABLE),
    ("triangle_flip_facing", Flags::TRIANGLE_FLIP_FACING),
    ("force_opaque", Flags::FORCE_OPAQUE),
    ("force_no_opaque", Flags::FORCE_NO_OPAQUE),
    ("", Flags::empty()),
];

/// The structure whose key `instance` is `list`.
pub fn read(
    list: &Node,
    parameters: &[Parameter],
    buffers: &[Buffer],
    scope: &mut Scope,
) -> Result<AccelerationStructure, Fault> {
    let instance = |table: &Node| {
        let geometries = geometries(table, parameters, buffers, scope)?;
        let mut field = |key| table.get(key).map_or(Ok(0), |node| scope.whole(node, 0..=MAX_24_BITS));
        Ok(Instance {
            geometries,
            custom_index: field("custom-index")?,
            record_offset: field("record-offset")?,
            mask: table.get("mask").map_or(Ok(u8::MAX), |node| scope.whole(node, 0..=u8::MAX))?,
            transform: table.get("transform").map_or(Ok(IDENTITY), |node| transform(node, scope))?,
            flags: table.get("flags").map_or(Ok(0), |node| flags(node, scope))?,
        })
    };
    Ok(AccelerationStructure { instances: list.items().iter().map(instance).collect::<Result<_, Fault>>()? })
}

fn geometries(
    table: &Node,
    parameters: &[Parameter],
    buffers: &[Buffer],
    scope: &mut Scope,
) -> Result<Geometries, Fault> {
    let (names, primitive) = match (table.get("triangles"), table.get("boxes")) {
        (Some(names), None) => (names, Primitive::Triangle),
        (None, Some(names)) => (names, Primitive::Box),
        _ => return Err(table.fault("needs either `triangles` or `boxes`")),
    };
    let count = names.items().len();
    if count == 0 {
        return Err(names.fault("names no buffer"));
    }
    let opaque = table.get("opaque");
    if let Some(node) = opaque.filter(|node| ![1, count].contains(&node.items().len())) {
        return Err(node.fault(format!("takes one value, or one for each buffer of `{}`", names.key)));
    }
    let mut found = Vec::new();
    for (at, name) in names.items().iter().enumerate() {
        let parameter = &parameters[parameter::position(parameters, &scope.text(name)?, name)?];
        let buffer = points(parameter, scope)?
            .ok_or_else(|| name.fault("must name a buffer of f32 that has an `input`, and no `lanes` or `stride`"))?;
        check_primitives(name, primitive, &buffers[buffer])?;
        let is_opaque = opaque.map_or(Ok(true), |node| scope.truth(&node.items()[at % node.items().len()]))?;
        found.push((buffer, is_opaque));
    }
    Ok(Geometries { primitive, buffers: found })
}

/// The buffer of an argument, if it starts as floats without padding.
fn points(Parameter { node, arg, .. }: &Parameter, scope: &mut Scope) -> Result<Option<usize>, Fault> {
    let (&Arg::Buffer(buffer), Some(named)) = (arg, node.get("type")) else { return Ok(None) };
    let is_plain = node.get("input").is_some() && node.get("lanes").or(node.get("stride")).is_none();
    Ok((is_plain && scope.text(named)?.eq_ignore_ascii_case(Scalar::F32.name())).then_some(buffer))
}

fn check_primitives(name: &Node, primitive: Primitive, buffer: &Buffer) -> Result<(), Fault> {
    let (floats, each) = (buffer.bytes.as_chunks::<4>().0, primitive.size() / size_of::<f32>());
    if !floats.len().is_multiple_of(each) {
        return Err(name.fault(format!("each takes {each} floats, but {} has {}", buffer.name, floats.len())));
    }
    // VUIDs 03546 to 03548. A NaN makes a box inactive.
    let is_inverted =
        |corners: &[[u8; 4]]| (0..3).any(|at| f32::from_le_bytes(corners[at]) > f32::from_le_bytes(corners[at + 3]));
    match floats.chunks(each).position(|corners| primitive == Primitive::Box && is_inverted(corners)) {
        Some(at) => Err(name.fault(format!("box {at} of {} must have its lowest corner first", buffer.name))),
        None => Ok(()),
    }
}

fn transform(node: &Node, scope: &mut Scope) -> Result<[f32; 12], Fault> {
    let numbers = node.items().iter().map(|item| Ok(scope.float(item)? as f32)).collect::<Result<Vec<_>, Fault>>()?;
    let matrix = <[f32; 12]>::try_from(numbers)
        .map_err(|numbers| node.fault(format!("takes 12 values, in three rows of four, not {}", numbers.len())))?;
    let at = |row: usize, column: usize| f64::from(matrix[4 * row + column % 3]);
    let determinant: f64 = (0..3).map(|k| at(0, k) * (at(1, k + 1) * at(2, k + 2) - at(1, k + 2) * at(2, k + 1))).sum();
    // VUID 03799.
    if determinant == 0.0 || !matrix.iter().all(|number| number.is_finite()) {
        return Err(node.fault("must be finite and invertible"));
    }
    Ok(matrix)
}

fn flags(node: &Node, scope: &mut Scope) -> Result<u8, Fault> {
    let mut all = Flags::empty();
    for item in node.items() {
        all |= choice(item, scope, &FLAGS)?;
    }
    if all.contains(Flags::FORCE_OPAQUE | Flags::FORCE_NO_OPAQUE) {
        return Err(node.fault("force_opaque and force_no_opaque exclude each other"));
    }
    Ok(all.as_raw() as u8)
}
