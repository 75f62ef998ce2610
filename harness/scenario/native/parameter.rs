//! How the arguments of a case reach a kernel or a shader. [`super::arguments`] gives their contents.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::arguments;
use super::array::DataFiles;
use super::formula::Scope;
use super::image::{self, made};
use super::node::{Data, Fault, Node, Unlowered};
use super::rays;
use super::rules::{choice, only};
use crate::job::pipeline::{Attribute, Binding, Descriptor, Format, Image, Indices, Level, Place};
use crate::job::{Arg, Scalar, ValueCheck, Work};
use crate::scenario::unknown;

/// Each key that is read here, with the keys of which an argument that has it may have none.
const EXCLUDES: [(&str, &[&str]); 11] = [
    ("size", &["value", "local", "null", "count", "shape", "pointer", "location", "indices"]),
    ("levels", &[]),
    ("format", &[]),
    ("sampler", &[]),
    ("instance", &[]),
    ("set", &["value", "local", "null", "pointer"]),
    ("binding", &["value", "local", "null", "pointer"]),
    ("pointer", &["value", "local", "null", "location", "indices"]),
    ("location", &["value", "local", "null", "indices"]),
    ("per-instance", &[]),
    ("indices", &["value", "local", "null", "lanes", "stride"]),
];
/// Keys that mean nothing without one of some others.
const NEEDS: [(&str, &[&str]); 3] =
    [("levels", &["size"]), ("format", &["size", "location"]), ("per-instance", &["location"])];
const MAX_BINDING: u32 = 65_535;

#[derive(Clone)]
pub struct Parameter {
    pub node: Node,
    pub name: Option<String>,
    pub arg: Arg,
    /// That of an image.
    sampler: Option<usize>,
    /// The acceleration structure that it is.
    structure: Option<usize>,
    set: u32,
    binding: Option<u32>,
    is_pointer: bool,
    pub attribute: Option<Attribute>,
    pub indices: Option<Indices>,
}

/// Each check, with what it reads.
pub type Checks = Vec<(Place, ValueCheck)>;

/// Adds the buffers, images, samplers and acceleration structures of the arguments to `work`.
pub fn lower(
    nodes: &[Node],
    scope: &mut Scope,
    files: &DataFiles,
    work: &mut Work,
) -> Result<(Vec<Parameter>, Checks), Unlowered> {
    let mut files = files.clone();
    let (plain, images): (Vec<_>, Vec<_>) =
        nodes.iter().map(|node| as_plain(node, scope, &mut files)).collect::<Result<_, _>>()?;
    let mut buffers = Vec::new();
    let (args, checks) = arguments::lower(&plain, scope, &files, &mut buffers)?;
    scope.set_coordinates(None);

    let (mut parameters, mut places) = (Vec::new(), BTreeMap::new());
    for (((node, plain), image), mut arg) in nodes.iter().zip(&plain).zip(images).zip(args) {
        let sampler = node.get("sampler").map(|table| image::sampler(table, image.as_ref(), scope)).transpose()?;
        let mut sampler = sampler.map(|sampler| {
            work.samplers.push(sampler);
            work.samplers.len() - 1
        });
        if let Arg::Buffer(index) = arg {
            let buffer = std::mem::take(&mut buffers[index]);
            arg = if let Some(image) = image {
                places.insert(index, Place::Image(Level { image: work.images.len(), level: 0 }));
                work.images.push(Image { name: buffer.name, bytes: buffer.bytes, ..image });
                Arg::Image(work.images.len() - 1)
            } else {
                places.insert(index, Place::Buffer(work.buffers.len()));
                work.buffers.push(buffer);
                Arg::Buffer(work.buffers.len() - 1)
            };
        } else if let Some(sampler) = sampler.take() {
            arg = Arg::Sampler(sampler);
        }
        parameters.push(Parameter::read(node, plain, arg, sampler, scope)?);
    }
    // Only now, since a structure may name a later argument.
    for (position, node) in nodes.iter().enumerate() {
        let Some(instances) = node.get("instance") else { continue };
        work.structures.push(rays::read(instances, &parameters, &work.buffers, scope)?);
        parameters[position].structure = Some(work.structures.len() - 1);
    }
    let placed = |(buffer, mut check): (usize, ValueCheck)| {
        if let Place::Image(Level { image, .. }) = places[&buffer] {
            let Image { format, size, .. } = &work.images[image];
            check.picture = (size.len() > 1).then_some((*format, size[0]));
        }
        (places[&buffer], check)
    };
    Ok((parameters, checks.into_iter().map(placed).collect()))
}

/// The argument as a buffer or a value, and the image that it is.
fn as_plain(node: &Node, scope: &mut Scope, files: &mut DataFiles) -> Result<(Node, Option<Image>), Unlowered> {
    for (key, others) in EXCLUDES.iter().filter(|(key, _)| node.get(key).is_some()) {
        if let Some(other) = others.iter().find_map(|other| node.get(other)) {
            return Err(other.fault(format!("has no meaning together with `{key}`")).into());
        }
    }
    for (key, others) in NEEDS {
        if let Some(alone) = node.get(key).filter(|_| others.iter().all(|other| node.get(other).is_none())) {
            return Err(alone.fault(format!("has no meaning without `{}`", others.join("` or `"))).into());
        }
    }
    let (image, more) = if node.get("instance").is_some() {
        only(node, "instance", &["name", "set", "binding"])?;
        (None, vec![made(node, "null", Data::Flag(true))])
    } else if let Some(size) = node.get("size") {
        image::read(node, size, scope).map(|(image, keys)| (Some(image), keys))?
    } else if node.get("sampler").is_some() {
        only(node, "sampler", &["name", "set", "binding"])?;
        (None, vec![made(node, "null", Data::Flag(true))])
    } else {
        (None, image::format(node, scope)?.map(|format| image::element_keys(node, format)).unwrap_or_default())
    };
    let kept = node.entries().iter().filter(|entry| EXCLUDES.iter().all(|(key, _)| **key != *entry.key));
    let kept = kept.map(|entry| match (&image, &*entry.key) {
        (Some(image), "input" | "expect" | "also" | "absolute") => image::with_texels(entry, image, scope, files),
        _ => Ok(entry.clone()),
    });
    let entries = kept.chain(more.into_iter().map(Ok)).collect::<Result<_, _>>()?;
    Ok((Node { data: Data::Table(entries), ..node.clone() }, image))
}

impl Parameter {
    /// `plain` is `node` as [`as_plain`] gives it.
    fn read(node: &Node, plain: &Node, arg: Arg, sampler: Option<usize>, scope: &mut Scope) -> Result<Self, Fault> {
        let mut number = |key| node.get(key).map(|node| scope.whole(node, 0..=MAX_BINDING)).transpose();
        let (set, binding, location) = (number("set")?.unwrap_or(0), number("binding")?, number("location")?);
        let mut flag = |key| node.get(key).map_or(Ok(false), |node| scope.truth(node));
        let (is_pointer, per_instance, is_indices) = (flag("pointer")?, flag("per-instance")?, flag("indices")?);
        let (mut attribute, mut indices) = (None, None);
        if let (&Arg::Buffer(buffer), Some(named), true) = (&arg, plain.get("type"), location.is_some() || is_indices) {
            let scalar = choice(named, scope, &Scalar::ALL.map(|scalar| (scalar.name(), scalar)))?;
            if let Some(location) = location {
                let mut number = |key| plain.get(key).map(|node| scope.whole(node, 1..=u32::MAX)).transpose();
                let lanes = number("lanes")?.unwrap_or(1);
                let stride = number("stride")?.unwrap_or(lanes.next_power_of_two()) * scalar.size() as u32;
                let format = image::format(node, scope)?.or(Format::of(scalar, lanes as usize));
                let format =
                    format.ok_or_else(|| node.fault(format!("no attribute has {lanes} lanes of {}", scalar.name())))?;
                attribute = Some(Attribute { location, buffer, format, offset: 0, stride, per_instance });
            } else if matches!(scalar, Scalar::U8 | Scalar::U16 | Scalar::U32) {
                indices = Some(Indices { buffer, size: scalar.size(), vertex_offset: 0 });
            } else {
                return Err(named.fault("indices are u8, u16 or u32"));
            }
        }
        let name = node.get("name").map(|name| scope.text(name)).transpose()?;
        Ok(Self {
            node: node.clone(),
            name,
            arg,
            sampler,
            structure: None,
            set,
            binding,
            is_pointer,
            attribute,
            indices,
        })
    }

    /// This argument with `value` in place of its own.
    pub fn with_value(&self, value: &Node, scope: &mut Scope, files: &DataFiles) -> Result<Self, Unlowered> {
        if !matches!(self.arg, Arg::Value(..)) {
            return Err(value.fault("that argument has no `value`").into());
        }
        let kept = self.node.entries().iter().filter(|entry| !matches!(&*entry.key, "name" | "value"));
        let keys = kept.cloned().chain([made(value, "value", value.data.clone())]);
        let node = made(value, &value.key, Data::Table(keys.collect()));
        let (mut args, _) = arguments::lower(&[node], scope, files, &mut Vec::new())?;
        Ok(Self { arg: args.remove(0), ..self.clone() })
    }

    fn descriptor(&self) -> Option<Descriptor> {
        let whole = |image| Level { image, level: 0 };
        match (&self.arg, self.sampler) {
            (&Arg::Buffer(buffer), _) => Some(Descriptor::Declared { buffer }),
            (&Arg::Image(image), None) => Some(Descriptor::DeclaredImage(whole(image))),
            (&Arg::Image(image), Some(sampler)) => Some(Descriptor::CombinedImage { image: whole(image), sampler }),
            (&Arg::Sampler(sampler), _) => Some(Descriptor::Sampler(sampler)),
            _ => self.structure.map(Descriptor::AccelerationStructure),
        }
    }
}

/// The position of the argument called `name`, which `node` names.
pub fn position(parameters: &[Parameter], name: &str, node: &Node) -> Result<usize, Fault> {
    let known = parameters.iter().filter_map(|parameter| parameter.name.as_deref());
    let found = parameters.iter().position(|parameter| parameter.name.as_deref() == Some(name));
    found.ok_or_else(|| node.fault(unknown("argument", name, known)))
}

/// The arguments of a kernel. An image's own sampler follows it.
pub fn for_kernel(parameters: &[Parameter]) -> Result<Vec<Arg>, Fault> {
    let mut args = Vec::new();
    for parameter in parameters {
        if let Some(node) = parameter.node.get("instance") {
            return Err(node.fault("only a Vulkan shader takes an acceleration structure"));
        }
        args.push(match parameter.arg {
            Arg::Buffer(buffer) if parameter.is_pointer => Arg::Address(buffer),
            ref other => other.clone(),
        });
        args.extend(parameter.sampler.map(Arg::Sampler));
    }
    Ok(args)
}

/// The arguments of shaders. Those that name the same binding make an array. A draw binds no vertex data.
pub fn for_shaders(parameters: &[Parameter], draws: bool) -> Result<Vec<Arg>, Fault> {
    let (mut args, mut taken) = (Vec::new(), BTreeMap::new());
    for (position, parameter) in parameters.iter().enumerate() {
        let is_vertex_data = draws && (parameter.attribute.is_some() || parameter.indices.is_some());
        let (set, binding) = (parameter.set, parameter.binding.unwrap_or(position as u32));
        let arg = match (&parameter.arg, parameter.descriptor()) {
            _ if is_vertex_data => Arg::Null,
            (&Arg::Buffer(buffer), _) if parameter.is_pointer => Arg::Address(buffer),
            (arg, None) => arg.clone(),
            (arg, Some(descriptor)) => match *taken.entry((set, binding)).or_insert(position) {
                first if first < position => {
                    let (Some(_), Arg::Binding(array)) =
                        (parameter.binding.and(parameters[first].binding), &mut args[first])
                    else {
                        return Err(parameter.node.fault(format!(
                            "arguments {first} and {position} are both at binding {binding} of set {set}; \
                             to make an array, give `binding` in each"
                        )));
                    };
                    if discriminant(&array.descriptors[0]) != discriminant(&descriptor) {
                        return Err(parameter.node.fault("the elements of a descriptor array must be of one kind"));
                    }
                    array.descriptors.push(descriptor);
                    Arg::Null
                }
                _ if matches!(arg, Arg::Buffer(_)) && set == 0 && parameter.binding.is_none() => arg.clone(),
                _ => Arg::Binding(Binding { set, binding, descriptors: vec![descriptor] }),
            },
        };
        args.push(arg);
    }
    Ok(args)
}
