//! The arguments of a case: buffers and values, and what is expected of them.

use super::elements::{DataFiles, Layout, listed};
use super::expect;
use super::formula::{Scope, Value};
use super::node::{Data, Fault, Node, Unlowered};
use super::rules::{choice, only};
use crate::job::{Arg, Buffer, Comparison, Scalar, ValueCheck};
use crate::scenario::MAX_BUFFER_BYTES;

const MAX_LANES: usize = 4096;
/// Keys that say how `expect` is compared.
const LEEWAY: [&str; 8] = ["ulp", "absolute", "relative", "nmse", "rmse", "any-zero", "also", "unordered"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Buffer,
    Value,
    Local,
    Null,
}

struct Argument<'a> {
    node: &'a Node,
    position: usize,
    name: Option<String>,
    role: Role,
    layout: Layout,
}

/// Each check, with the index of its buffer.
type Checks = Vec<(usize, ValueCheck)>;

/// Adds the arguments' buffers to `buffers`.
pub fn lower(
    nodes: &[Node],
    scope: &mut Scope,
    files: &DataFiles,
    buffers: &mut Vec<Buffer>,
) -> Result<(Vec<Arg>, Checks), Unlowered> {
    let (mut arguments, mut bytes) = (Vec::new(), 0);
    for (position, node) in nodes.iter().enumerate() {
        let argument = Argument::read(node, position, scope, files)?;
        bytes += argument.footprint();
        if bytes > MAX_BUFFER_BYTES {
            let limit = MAX_BUFFER_BYTES >> 20;
            return Err(node.fault(format!("the buffers take more than the limit of {limit} MiB")).into());
        }
        arguments.push(argument);
    }
    count_operations(&arguments, scope)?;
    let args: Vec<_> =
        arguments.iter().map(|argument| argument.pass(scope, files, buffers)).collect::<Result<_, _>>()?;
    let mut checks = Vec::new();
    for (argument, arg) in arguments.iter().zip(&args) {
        if let (Some(expect), &Arg::Buffer(buffer)) = (argument.node.get("expect"), arg) {
            scope.set_coordinates(argument.node.get("coordinates"));
            if argument.is_scratch(expect, scope)? {
                continue;
            }
            let check = argument.check(expect, scope, files)?;
            check.prepare(&mut buffers[buffer].bytes);
            checks.push((buffer, check));
        }
    }
    Ok((args, checks))
}

/// Refuses formulas that are past the limit only together, before the first of them takes its time.
fn count_operations(arguments: &[Argument], scope: &Scope) -> Result<(), Fault> {
    let mut scope = scope.for_counting();
    for argument in arguments {
        scope.set_coordinates(argument.node.get("coordinates"));
        let keys = ["value", "input", "expect", "also", "ulp", "absolute", "relative"];
        let formulas = keys.iter().filter_map(|key| argument.node.get(key));
        let formulas =
            formulas.flat_map(|node| if &*node.key == "also" { node.items() } else { std::slice::from_ref(node) });
        for node in formulas.filter(|node| node.text().is_some()) {
            let counted = scope.detached(node, &argument.owner(node), argument.layout.len());
            // Any other fault shows when it is evaluated.
            counted.err().filter(|_| scope.is_past_limit()).map_or(Ok(()), Err)?;
        }
    }
    Ok(())
}

impl<'a> Argument<'a> {
    fn read(node: &'a Node, position: usize, scope: &mut Scope, files: &DataFiles) -> Result<Self, Fault> {
        let name = node.get("name").map(|name| {
            let text = scope.text(name)?;
            scope.declare_argument(&text).map(|()| text).map_err(|message| name.fault(message))
        });
        let name = name.transpose()?;
        let role = if node.get("null").map_or(Ok(false), |null| scope.truth(null))? {
            only(node, "null", &["name", "type"])?;
            let layout = Layout { scalar: Scalar::U8, count: 0, lanes: 1, stride: 1 };
            return Ok(Self { node, position, name, role: Role::Null, layout });
        } else if node.get("value").is_some() {
            only(node, "value", &["name", "type", "lanes", "stride", "count"]).map(|()| Role::Value)?
        } else if node.get("local").is_some() {
            only(node, "local", &["name", "type", "lanes", "stride"]).map(|()| Role::Local)?
        } else {
            Role::Buffer
        };
        if let Some(idle) = LEEWAY.iter().find_map(|key| node.get(key)).filter(|_| node.get("expect").is_none()) {
            return Err(idle.fault("has no meaning without `expect`"));
        }
        Ok(Self { node, position, name, role, layout: layout(node, role, scope, files)? })
    }

    /// The bytes that count against the limit: the buffer's, and those of what its check holds besides `expect`.
    fn footprint(&self) -> usize {
        let Layout { scalar, .. } = self.layout;
        let answers = 1 + self.node.get("also").map_or(0, |also| also.items().len());
        let varying = ["ulp", "absolute", "relative"].iter().filter_map(|key| self.node.get(key));
        let varying = varying.filter(|node| !matches!(node.data, Data::Number(_) | Data::Bits(_))).count();
        let each = scalar.size() * answers + size_of::<Comparison>() * varying;
        self.layout.padded_len().saturating_mul(each).min(usize::MAX / 2)
    }

    fn label(&self) -> String {
        self.name.as_ref().map_or_else(
            || format!("argument {}", self.position),
            |name| format!("argument {} ({name})", self.position),
        )
    }

    fn owner(&self, node: &Node) -> String {
        format!("{} {}", self.position, node.key)
    }

    /// What the kernel is given.
    fn pass(&self, scope: &mut Scope, files: &DataFiles, buffers: &mut Vec<Buffer>) -> Result<Arg, Unlowered> {
        let layout = self.layout;
        scope.set_coordinates(self.node.get("coordinates"));
        match self.role {
            Role::Null => return Ok(Arg::Null),
            Role::Local => return Ok(Arg::Local(layout.padded_len() * layout.scalar.size())),
            Role::Buffer | Role::Value => {}
        }
        let bytes = match self.node.get("value").or(self.node.get("input")) {
            None => layout.poisoned(self.node)?,
            Some(node) => {
                let elements = layout.fill(node, &self.owner(node), scope, files)?;
                if let Some(place) = elements.open.iter().next() {
                    let index = place / layout.stride * layout.lanes + place % layout.stride;
                    return Err(node.fault(format!("`any` can only be an expected value, at i = {index}")).into());
                }
                if let Some(name) = &self.name {
                    scope.set_argument(name, layout.scalar, layout.unpadded(node, &elements.bytes)?);
                }
                elements.bytes
            }
        };
        if self.role == Role::Value {
            return Ok(Arg::Value(bytes, Some(layout.scalar)));
        }
        let read_only = self.node.get("input").is_some() && self.node.get("expect").is_none();
        buffers.push(Buffer { name: self.label(), bytes, guarded: true, read_only });
        Ok(Arg::Buffer(buffers.len() - 1))
    }

    /// Whether every element may end as anything, so that the buffer need not be read back.
    fn is_scratch(&self, expect: &Node, scope: &mut Scope) -> Result<bool, Fault> {
        let text = expect.text().filter(|_| !scope.is_reference(expect));
        let formula = text.map(|_| scope.formula(expect, &self.owner(expect), 0)).transpose()?;
        Ok(formula.is_some_and(|formula| matches!(formula.constant(), Some(Value::Any))))
    }

    fn check(&self, expect: &Node, scope: &mut Scope, files: &DataFiles) -> Result<ValueCheck, Unlowered> {
        let check = expect::check(self.node, expect, self.layout, &self.position.to_string(), scope, files)?;
        Ok(ValueCheck { label: self.label(), poisoned: self.node.get("input").is_none(), ..check })
    }
}

fn layout(node: &Node, role: Role, scope: &mut Scope, files: &DataFiles) -> Result<Layout, Fault> {
    let named = node.get("type").ok_or_else(|| node.fault("`type` is missing"))?;
    let scalar = choice(named, scope, &Scalar::ALL.map(|scalar| (scalar.name(), scalar)))?;
    let lanes = node.get("lanes").map_or(Ok(1), |lanes| scope.whole(lanes, 1..=MAX_LANES))?;
    let stride = node
        .get("stride")
        .map_or(Ok(if lanes == 3 { 4 } else { lanes }), |stride| scope.whole(stride, lanes..=MAX_LANES))?;
    let mut count =
        node.get("count").or(node.get("local")).map(|count| scope.whole(count, 1..=MAX_BUFFER_BYTES)).transpose()?;
    count = count.or(expect::sides(node, scope)?.map(|sides| sides.iter().product()));
    for list in ["value", "input", "expect"].iter().filter_map(|key| node.get(key)) {
        match listed(list, scalar, lanes, scope, files)?.filter(|_| count.is_none()) {
            Some(0) => return Err(list.fault("lists no values")),
            Some(length) if length % lanes != 0 => {
                return Err(list.fault(format!("lists {length} values, but a vector has {lanes} lanes")));
            }
            Some(length) => count = Some(length / lanes),
            None => {}
        }
    }
    let count = count
        .or((role == Role::Value).then_some(1))
        .ok_or_else(|| node.fault("`count` is missing, and no list gives it"))?;
    Ok(Layout { scalar, count, lanes, stride })
}
