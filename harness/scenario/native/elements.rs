//! Turns a formula, a list or a file into the elements of an argument.

use super::array::Array;
pub use super::array::DataFiles;
use super::formula::{Formula, Scope, Value};
use super::node::{Data, Fault, Node, Unlowered};
use crate::job::{ElementSet, POISON, Scalar};
use crate::scenario::number::Type;

/// How an argument's elements lie in memory.
#[derive(Clone, Copy)]
pub struct Layout {
    pub scalar: Scalar,
    /// Vectors, which may have one lane.
    pub count: usize,
    pub lanes: usize,
    pub stride: usize,
}

/// Elements as they lie in memory, with poison for padding.
pub struct Elements {
    pub bytes: Vec<u8>,
    /// The places of those that are `any`.
    pub open: ElementSet,
}

/// How many elements a list or a file has, for vectors of `lanes`. A formula has any number.
pub fn listed(
    node: &Node,
    scalar: Scalar,
    lanes: usize,
    scope: &mut Scope,
    files: &DataFiles,
) -> Result<Option<usize>, Fault> {
    match (&node.data, Array::open(node, scalar, scope, files)?) {
        (Data::List(items), _) => Ok(Some(items.len())),
        (_, array) => array.map(|array| Ok(array.with_lanes(lanes)?.len())).transpose(),
    }
}

/// The bits of a plain number, which must fit.
fn literal(node: &Node, scalar: Scalar) -> Option<Result<u64, String>> {
    let of = Type::from(scalar);
    match node.data {
        Data::Bits(bits) if bits >> of.width() == 0 => Some(Ok(bits as u64)),
        Data::Bits(bits) => Some(Err(format!("{bits:#x} has more bits than {of}"))),
        Data::Number(number) => Some(of.fit(number).ok_or_else(|| format!("{number} does not fit in {of}"))),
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

    /// The memory of the argument `node`, before anything is written to it.
    pub fn poisoned(self, node: &Node) -> Result<Vec<u8>, Unlowered> {
        node.repeated(POISON as u8, self.padded_len() * self.scalar.size())
    }

    /// A copy of `padded` without its padding.
    pub fn unpadded(self, node: &Node, padded: &[u8]) -> Result<Vec<u8>, Unlowered> {
        let (mut bytes, size) = (Vec::new(), self.scalar.size());
        bytes.try_reserve_exact(self.len() * size).map_err(|_| node.no_memory())?;
        let (run, step) = self.runs();
        padded.chunks(step).for_each(|vector| bytes.extend_from_slice(&vector[..run]));
        Ok(bytes)
    }

    /// How many bytes of elements follow each other without padding, and how far apart such runs start.
    fn runs(self) -> (usize, usize) {
        let vectors = if self.lanes == self.stride { self.count } else { 1 };
        (vectors * self.lanes * self.scalar.size(), vectors * self.stride * self.scalar.size())
    }

    /// Each `owner` has its own random numbers.
    pub fn fill(self, node: &Node, owner: &str, scope: &mut Scope, files: &DataFiles) -> Result<Elements, Unlowered> {
        let listed = listed(node, self.scalar, self.lanes, scope, files)?;
        if let Some(listed) = listed.filter(|listed| *listed != self.len()) {
            return Err(node.fault(format!("lists {listed} values, but the argument has {}", self.len())).into());
        }
        let mut elements = Elements { bytes: Vec::new(), open: ElementSet::default() };
        if let Some(array) = Array::open(node, self.scalar, scope, files)? {
            let bytes = array.with_lanes(self.lanes)?.elements(self.scalar)?;
            elements.bytes = self.poisoned(node)?;
            let (run, step) = self.runs();
            for (to, from) in elements.bytes.chunks_mut(step).zip(bytes.chunks(run)) {
                to[..run].copy_from_slice(from);
            }
            return Ok(elements);
        }
        let each = self.len() / node.items().len();
        for (at, item) in node.items().iter().enumerate() {
            self.set(item, at * each..(at + 1) * each, owner, scope, &mut elements)?;
        }
        Ok(elements)
    }

    /// Sets the elements that one number or formula gives.
    fn set(
        self,
        node: &Node,
        range: std::ops::Range<usize>,
        owner: &str,
        scope: &mut Scope,
        to: &mut Elements,
    ) -> Result<(), Unlowered> {
        let (of, size) = (Type::from(self.scalar), self.scalar.size());
        let encode = |value: &Value| of.encode(value.number()?).map(|bits| bits as u64);
        let plain = literal(node, self.scalar);
        let formula = plain.is_none().then(|| scope.formula(node, owner, range.len())).transpose()?;
        // Only now, so that a formula that is past a limit is refused before the memory is spent.
        if to.bytes.is_empty() {
            to.bytes = self.poisoned(node)?;
        }
        let constant = formula.as_ref().and_then(Formula::constant).filter(|value| !matches!(value, Value::Any));
        if let Some(bits) = plain.or(constant.map(encode)) {
            let bits = bits.map_err(|message| node.fault(message))?;
            if self.lanes == self.stride {
                repeat_over(&mut to.bytes[range.start * size..range.end * size], &bits.to_le_bytes()[..size]);
            } else {
                range.for_each(|index| self.scalar.set_element(&mut to.bytes, self.place(index), bits));
            }
        } else if let Some(formula) = &formula {
            for index in range {
                let here = |message| node.fault(format!("{message}, at i = {index}"));
                match scope.element(formula, index).map_err(here)? {
                    Value::Any => {
                        to.open.reserve(self.padded_len()).map_err(|_| node.no_memory())?;
                        to.open.insert(self.place(index));
                        self.scalar.set_element(&mut to.bytes, self.place(index), 0);
                    }
                    value => self.scalar.set_element(&mut to.bytes, self.place(index), encode(&value).map_err(here)?),
                }
            }
        }
        Ok(())
    }
}

/// Fills `bytes` with copies of `element`, doubling the filled part each time.
fn repeat_over(bytes: &mut [u8], element: &[u8]) {
    bytes[..element.len()].copy_from_slice(element);
    let mut filled = element.len();
    while filled < bytes.len() {
        let more = filled.min(bytes.len() - filled);
        bytes.copy_within(..more, filled);
        filled += more;
    }
}
