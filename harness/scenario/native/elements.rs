//! Turns a formula, a list or a file into the elements of an argument.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::formula::{Scope, Value};
use super::node::{Data, Fault, Node};
use crate::job::{Number, POISON, Scalar};
use crate::scenario::number::Type;

/// The files of elements that a case names, with their contents.
pub type DataFiles = BTreeMap<String, Arc<[u8]>>;

/// How an argument's elements lie in memory.
#[derive(Clone, Copy)]
pub struct Layout {
    pub scalar: Scalar,
    /// Vectors, which may have one lane.
    pub count: usize,
    pub lanes: usize,
    pub stride: usize,
}

/// Elements without padding.
pub struct Elements {
    pub bytes: Vec<u8>,
    /// The indices of those that are `any`.
    pub open: Vec<usize>,
}

/// The contents of `{ file = "..." }`.
fn file<'a>(node: &Node, scope: &mut Scope, files: &'a DataFiles) -> Result<Option<&'a [u8]>, Fault> {
    let Some(name) = node.get("file").map(|name| scope.text(name)).transpose()? else { return Ok(None) };
    let found = files.get(&name).map(|bytes| Some(&**bytes));
    found.ok_or_else(|| node.fault("the file's name cannot depend on arguments or on the seed"))
}

/// How many elements a list or a file has. A formula has any number.
pub fn listed(node: &Node, scalar: Scalar, scope: &mut Scope, files: &DataFiles) -> Result<Option<usize>, Fault> {
    match (&node.data, file(node, scope, files)?) {
        (Data::List(items), _) => Ok(Some(items.len())),
        (_, Some(bytes)) if bytes.len() % scalar.size() != 0 => Err(node.fault(format!(
            "the file's {} bytes are not a whole number of {} elements",
            bytes.len(),
            scalar.name()
        ))),
        (_, bytes) => Ok(bytes.map(|bytes| bytes.len() / scalar.size())),
    }
}

/// The bits of a plain number, which must fit.
fn literal(node: &Node, scalar: Scalar) -> Option<Result<u64, String>> {
    let of = Type::from(scalar);
    let fitting = |number: Number| {
        let bits = of.encode(number).ok()?;
        let fits = match of.decode(bits) {
            Number::Float(rounded) => rounded.is_finite() == number.to_f64().is_finite(),
            whole => whole.compare(number).is_some_and(std::cmp::Ordering::is_eq),
        };
        fits.then_some(bits as u64)
    };
    match node.data {
        Data::Bits(bits) if bits >> of.width() == 0 => Some(Ok(bits as u64)),
        Data::Bits(bits) => Some(Err(format!("{bits:#x} has more bits than {of}"))),
        Data::Number(number) => Some(fitting(number).ok_or_else(|| format!("{number} does not fit in {of}"))),
        _ => None,
    }
}

impl Layout {
    /// Elements, without padding.
    pub fn len(self) -> usize {
        self.count * self.lanes
    }

    pub fn padded_len(self) -> usize {
        self.count * self.stride
    }

    /// Where element `index` lies among the padded ones.
    pub fn place(self, index: usize) -> usize {
        index / self.lanes * self.stride + index % self.lanes
    }

    pub fn poisoned(self) -> Vec<u8> {
        vec![POISON as u8; self.padded_len() * self.scalar.size()]
    }

    pub fn padded(self, bytes: &[u8]) -> Vec<u8> {
        if self.lanes == self.stride {
            return bytes.to_vec();
        }
        let mut padded = self.poisoned();
        let size = self.scalar.size();
        for (to, from) in padded.chunks_mut(self.stride * size).zip(bytes.chunks(self.lanes * size)) {
            to[..from.len()].copy_from_slice(from);
        }
        padded
    }

    /// Each `owner` has its own random numbers.
    pub fn fill(self, node: &Node, owner: &str, scope: &mut Scope, files: &DataFiles) -> Result<Elements, Fault> {
        if let Some(listed) = listed(node, self.scalar, scope, files)?.filter(|listed| *listed != self.len()) {
            return Err(node.fault(format!("lists {listed} values, but the argument has {}", self.len())));
        }
        if let Some(bytes) = file(node, scope, files)? {
            return Ok(Elements { bytes: bytes.to_vec(), open: Vec::new() });
        }
        let mut elements = Elements { bytes: Vec::new(), open: Vec::new() };
        let each = self.len() / node.items().len();
        for (at, item) in node.items().iter().enumerate() {
            self.append(item, at * each..(at + 1) * each, owner, scope, &mut elements)?;
        }
        Ok(elements)
    }

    /// Appends the elements that one number or formula gives.
    fn append(
        self,
        node: &Node,
        range: std::ops::Range<usize>,
        owner: &str,
        scope: &mut Scope,
        to: &mut Elements,
    ) -> Result<(), Fault> {
        let (of, size) = (Type::from(self.scalar), self.scalar.size());
        let encode = |value: &Value| of.encode(value.number()?).map(|bits| bits as u64);
        let same = match literal(node, self.scalar) {
            Some(bits) => bits,
            None => {
                let formula = scope.formula(node, owner, range.len())?;
                match formula.constant().filter(|value| !matches!(value, Value::Any)) {
                    Some(value) => encode(value),
                    None => {
                        to.bytes.resize(range.end * size, 0);
                        for index in range {
                            let here = |message| node.fault(format!("{message}, at i = {index}"));
                            match scope.element(&formula, index).map_err(here)? {
                                Value::Any => to.open.push(index),
                                value => self.scalar.set_element(&mut to.bytes, index, encode(&value).map_err(here)?),
                            }
                        }
                        return Ok(());
                    }
                }
            }
        };
        to.bytes.append(&mut same.map_err(|message| node.fault(message))?.to_le_bytes()[..size].repeat(range.len()));
        Ok(())
    }
}
