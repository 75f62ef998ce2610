//! The arguments of a case: buffers and values, and what is expected of them.

use super::elements::{DataFiles, Layout, listed};
use super::formula::{Scope, Value};
use super::node::{Fault, Node, Unlowered};
use super::rules::{choice, only};
use crate::job::{Arg, Buffer, Comparison, ElementSet, Scalar, ValueCheck};
use crate::scenario::MAX_BUFFER_BYTES;

const MAX_LANES: usize = 4096;
/// Keys that say how `expect` is compared.
const LEEWAY: [&str; 6] = ["ulp", "absolute", "relative", "any-zero", "also", "unordered"];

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
    let args: Vec<_> =
        arguments.iter().map(|argument| argument.pass(scope, files, buffers)).collect::<Result<_, _>>()?;
    let mut checks = Vec::new();
    for (argument, arg) in arguments.iter().zip(&args) {
        if let (Some(expect), &Arg::Buffer(buffer)) = (argument.node.get("expect"), arg) {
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
        let varying = ["ulp", "absolute", "relative"].iter().filter_map(|key| self.node.get(key)?.text()).count();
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
            return Ok(Arg::Value(bytes));
        }
        let read_only = self.node.get("input").is_some() && self.node.get("expect").is_none();
        buffers.push(Buffer { name: self.label(), bytes, guarded: true, read_only });
        Ok(Arg::Buffer(buffers.len() - 1))
    }

    /// Whether every element may end as anything, so that the buffer need not be read back.
    fn is_scratch(&self, expect: &Node, scope: &mut Scope) -> Result<bool, Fault> {
        let formula = expect.text().map(|_| scope.formula(expect, &self.owner(expect), 0)).transpose()?;
        Ok(formula.is_some_and(|formula| matches!(formula.constant(), Some(Value::Any))))
    }

    fn check(&self, expect: &Node, scope: &mut Scope, files: &DataFiles) -> Result<ValueCheck, Unlowered> {
        let layout = self.layout;
        let mut unchecked = ElementSet::default();
        unchecked.reserve(layout.padded_len()).map_err(|_| expect.no_memory())?;
        if layout.stride > layout.lanes {
            unchecked.extend((0..layout.padded_len()).filter(|place| place % layout.stride >= layout.lanes));
        }
        let mut answers = Vec::new();
        for node in std::iter::once(expect).chain(self.node.get("also").into_iter().flat_map(Node::items)) {
            let elements = layout.fill(node, &self.owner(node), scope, files)?;
            unchecked.extend(elements.open.iter());
            answers.push(elements.bytes);
        }

        let mut flag = |key| self.node.get(key).map_or(Ok(false), |node| scope.truth(node));
        let (any_zero, unordered) = (flag("any-zero")?, flag("unordered")?);
        let mut tolerances = Vec::from_iter(any_zero.then(|| vec![Comparison::Absolute(0.0)]));
        let kinds = [
            ("ulp", Comparison::Ulp as fn(f64) -> Comparison),
            ("absolute", Comparison::Absolute),
            ("relative", Comparison::Relative),
        ];
        for (key, kind) in kinds {
            tolerances
                .extend(self.node.get(key).map(|node| self.tolerance(node, kind, &unchecked, scope)).transpose()?);
        }
        let comparison = tolerances.pop_if(|last| last.len() == 1).map_or(Comparison::Exact, |last| last[0]);
        Ok(ValueCheck {
            label: self.label(),
            scalar: layout.scalar,
            expected: answers.remove(0),
            unchecked,
            comparison,
            tolerances,
            also: answers,
            unordered,
            poisoned: self.node.get("input").is_none(),
            ..ValueCheck::default()
        })
    }

    /// One comparison for all elements, or one for each.
    fn tolerance(
        &self,
        node: &Node,
        kind: fn(f64) -> Comparison,
        unchecked: &ElementSet,
        scope: &mut Scope,
    ) -> Result<Vec<Comparison>, Unlowered> {
        let layout = self.layout;
        let formula = scope.formula(node, &self.owner(node), layout.len())?;
        if let Some(value) = formula.constant() {
            return match value.float().map_err(|message| node.fault(message))? {
                most if most >= 0.0 && most.is_finite() => Ok(vec![kind(most)]),
                most => Err(node.fault(format!("a tolerance is finite and not negative, unlike {most}")).into()),
            };
        }
        let mut each = node.repeated(Comparison::Exact, layout.padded_len())?;
        for index in (0..layout.len()).filter(|index| !unchecked.contains(layout.place(*index))) {
            let here = |message| node.fault(format!("{message}, at i = {index}"));
            match scope.element(&formula, index).as_ref().map_err(String::clone).and_then(Value::float).map_err(here)? {
                most if most < 0.0 => return Err(here(format!("the tolerance {most} is negative")).into()),
                most if most.is_finite() => each[layout.place(index)] = kind(most),
                // A NaN or an infinity among the inputs gives no tolerance.
                _ => {}
            }
        }
        Ok(each)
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
