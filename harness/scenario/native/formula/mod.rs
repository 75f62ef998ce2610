//! Formulas, and the names that one combination of a case gives them. `docs/formulas.md` is the reference.

mod bind;
mod functions;
mod parse;
mod spell;
mod term;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::node::{Data, Fault, Node};
use crate::input::MAX_FILE_BYTES;
use crate::job::{Number, Scalar};
use bind::Bound;
pub use bind::{name_of, signature};
pub use parse::{in_word, is_name, parse};
use term::{Kind, Machine, Term};
pub use value::Value;

/// How deep a formula may be, with those of the names in it.
const MAX_NESTING: usize = 128;
/// What one byte of substituted text counts as, in operations.
const BYTE_COST: u64 = 4;

fn too_deep() -> String {
    format!("the formula is nested deeper than the limit of {MAX_NESTING}")
}

/// The names of one combination.
#[derive(Clone, Default)]
pub struct Scope {
    /// Of the matrix and of `define`. The first of a name counts.
    names: Vec<Node>,
    lets: Vec<Node>,
    /// How many of `lets`, the last ones, are the coordinates of an image.
    coordinates: usize,
    /// Named arguments, with their elements once those are known.
    arguments: Vec<(String, Option<Arc<Term>>)>,
    extension: &'static str,
    seed: u64,
    /// Definitions that were read, and as `None` those being read.
    bound: BTreeMap<String, Option<Bound>>,
    depth: usize,
    machine: Machine,
    /// Whether its formulas are only counted, and will not be evaluated.
    is_counting: bool,
}

/// A formula in `i`, paid for and ready to evaluate.
pub struct Formula(Term);

impl Formula {
    /// Its value, if that is the same for every element.
    pub fn constant(&self) -> Option<&Value> {
        self.0.constant()
    }
}

/// A formula in `i` and `expected`. It needs no scope, since a reference target gives the expected values later.
pub struct Detached {
    term: Term,
    /// That of `expected`.
    slot: usize,
    slots: usize,
    spent: u64,
}

impl Detached {
    pub fn constant(&self) -> Option<&Value> {
        self.term.constant()
    }

    /// Gives the value for an element's index and its expected value.
    pub fn evaluator(&self) -> impl FnMut(usize, Number) -> Result<Value, String> {
        let mut machine = Machine { slots: vec![Value::Any; self.slots], spent: self.spent, ..Machine::default() };
        move |index, expected| {
            (machine.element, machine.slots[self.slot]) = (Some(index), expected.into());
            machine.evaluate(&self.term)
        }
    }
}

impl Scope {
    /// `spent` operations count against the limit from the start.
    pub fn new(names: Vec<Node>, lets: Vec<Node>, spent: u64) -> Self {
        Self { names, lets, machine: Machine { spent, ..Machine::default() }, ..Self::default() }
    }

    pub fn spent(&self) -> u64 {
        self.machine.spent
    }

    pub fn extension(&self) -> &'static str {
        self.extension
    }

    pub fn set_extension(&mut self, extension: &'static str) {
        self.extension = extension;
        self.set("ext", Data::Text(extension.into()));
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
        self.bound.clear();
    }

    /// Gives a name a value, in place of any that it had.
    pub fn set(&mut self, name: &str, data: Data) {
        match self.names.iter_mut().find(|node| *node.key == *name) {
            Some(node) => node.data = data,
            None => self.names.push(Node::given(name, data)),
        }
        self.bound.clear();
    }

    /// Adds to `let`, where the case's own names come first.
    pub fn set_formula(&mut self, name: &str, formula: &str) {
        self.lets.push(Node::given(name, Data::Text(formula.into())));
    }

    /// Replaces the coordinates of the last image by the formulas of `table`, unless the case defines their names.
    pub fn set_coordinates(&mut self, table: Option<&Node>) {
        if self.coordinates > 0 || table.is_some() {
            self.lets.truncate(self.lets.len() - self.coordinates);
            let names = table.into_iter().flat_map(Node::entries);
            let names: Vec<_> = names.filter(|node| !self.defines(&node.key)).cloned().collect();
            self.coordinates = names.len();
            self.lets.extend(names);
            self.bound.clear();
        }
    }

    /// Reserves a name for an argument.
    pub fn declare_argument(&mut self, name: &str) -> Result<(), String> {
        if name == "i" || self.arguments.iter().any(|(known, _)| known == name) {
            return Err(format!("`{name}` already means something else in formulas"));
        }
        self.arguments.push((name.to_owned(), None));
        Ok(())
    }

    pub fn set_argument(&mut self, name: &str, scalar: Scalar, elements: Vec<u8>) {
        if let Some((_, slot)) = self.arguments.iter_mut().find(|(known, _)| known == name) {
            *slot = Some(Term::leaf(Kind::Array(scalar, elements.into())).into());
            self.bound.remove(name);
        }
    }

    /// A copy in which formulas only count against the limit. In it, the arguments have elements that are not known.
    pub fn for_counting(&self) -> Self {
        let mut copy = Self { is_counting: true, ..self.clone() };
        let unknown = Kind::Variable(copy.declare_variables(&[""], &mut copy.frame("")));
        let unknown = Arc::new(Term::leaf(unknown));
        copy.arguments.iter_mut().for_each(|(_, elements)| _ = elements.get_or_insert_with(|| unknown.clone()));
        copy
    }

    pub fn is_past_limit(&self) -> bool {
        self.machine.spent > term::MAX_OPERATIONS
    }

    /// The definitions of the matrix and of `define`, one for each name.
    pub fn definitions(&self) -> Vec<Node> {
        let mut seen = std::collections::BTreeSet::new();
        let own = self.names.iter().filter_map(|node| node.for_extension(self.extension));
        own.filter(|node| seen.insert(node.key.clone())).collect()
    }

    /// `text` with each `${formula}` replaced by its value.
    pub fn substitute<'t>(&mut self, text: &'t str) -> Result<Cow<'t, str>, String> {
        self.substitute_at(text).map_err(|(_, message)| message)
    }

    /// As [`Self::substitute`], and an error comes with its offset in `text`.
    pub fn substitute_at<'t>(&mut self, text: &'t str) -> Result<Cow<'t, str>, (usize, String)> {
        let (mut done, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            let here = |message| (text.len() - after.len(), message);
            if let Some(before) = before.strip_suffix('$') {
                done.extend([before, "${"]);
                rest = after;
                continue;
            }
            let (formula, after) =
                split_at_brace(after).ok_or_else(|| here("a `${` is never closed; `$${` gives a plain one".into()))?;
            let value = self.evaluate_text(formula).map_err(here)?.to_string();
            self.machine.spend(BYTE_COST * value.len() as u64).map_err(here)?;
            if (done.len() + value.len()) as u64 > MAX_FILE_BYTES {
                return Err(here(format!("the text grows beyond the limit of {} MiB", MAX_FILE_BYTES >> 20)));
            }
            done.extend([before, &value]);
            rest = after;
        }
        Ok(if rest.len() == text.len() { text.into() } else { (done + rest).into() })
    }

    fn evaluate_text(&mut self, formula: &str) -> Result<Value, String> {
        let term = self.bind(&parse(formula)?, &mut self.frame(""))?;
        self.evaluate_once(&term)
    }

    fn evaluate_once(&mut self, term: &Term) -> Result<Value, String> {
        self.machine.spend(term.cost)?;
        self.machine.count(term, [None].into_iter())?;
        self.machine.element = None;
        self.machine.evaluate(term)
    }

    /// A value in which a string is text, not a formula. A string that is one `${formula}` keeps that formula's type.
    pub fn plain(&mut self, node: &Node) -> Result<Value, String> {
        match &node.data {
            Data::Number(number) => Ok((*number).into()),
            Data::Bits(bits) => Ok(Value::Int(*bits)),
            Data::Flag(flag) => Ok((*flag).into()),
            Data::Text(text) => match text.strip_prefix("${").and_then(split_at_brace) {
                Some((formula, "")) => self.evaluate_text(formula),
                _ => Ok(Value::text(&self.substitute(text)?)),
            },
            Data::List(_) | Data::Table(_) => Err("one value is needed here".into()),
        }
    }

    pub fn text(&mut self, node: &Node) -> Result<String, Fault> {
        self.plain(node).map(|value| value.to_string()).map_err(|message| node.fault(message))
    }

    fn constant<T>(&mut self, node: &Node, read: fn(&Value) -> Result<T, String>) -> Result<T, Fault> {
        let term = self.bind_node(node, &mut self.frame(""));
        term.and_then(|term| read(&self.evaluate_once(&term)?)).map_err(|message| node.fault(message))
    }

    pub fn truth(&mut self, node: &Node) -> Result<bool, Fault> {
        self.constant(node, Value::truth)
    }

    pub fn float(&mut self, node: &Node) -> Result<f64, Fault> {
        self.constant(node, Value::float)
    }

    pub fn whole<T>(&mut self, node: &Node, range: RangeInclusive<T>) -> Result<T, Fault>
    where
        T: TryFrom<i128> + PartialOrd + std::fmt::Display,
    {
        let value = self.constant(node, Value::int)?;
        let outside = || node.fault(format!("{value} is outside the limits, {} to {}", range.start(), range.end()));
        T::try_from(value).ok().filter(|value| range.contains(value)).ok_or_else(outside)
    }

    /// Prepares a formula for `count` elements. Each `owner` has its own random numbers.
    pub fn formula(&mut self, node: &Node, owner: &str, count: usize) -> Result<Formula, Fault> {
        self.paid(node, self.frame(owner), count).map(Formula)
    }

    /// As [`Self::formula`], with the name `expected`, unless the case gives that a meaning of its own.
    pub fn detached(&mut self, node: &Node, owner: &str, count: usize) -> Result<Detached, Fault> {
        let mut frame = self.frame(owner);
        let slot = self.declare_variables(&[if self.defines("expected") { "" } else { "expected" }], &mut frame);
        let term = self.paid(node, frame, count)?;
        Ok(Detached { term, slot, slots: self.machine.slots.len(), spent: self.machine.spent })
    }

    /// Whether `node` is the word `reference`, to which the case gives no meaning of its own.
    pub fn is_reference(&mut self, node: &Node) -> bool {
        let is_it = node.text().is_some_and(|text| self.substitute(text).is_ok_and(|text| text.trim() == "reference"));
        is_it && !self.defines("reference")
    }

    fn defines(&self, name: &str) -> bool {
        self.names.iter().chain(&self.lets).any(|node| *node.key == *name)
            || self.arguments.iter().any(|(known, elements)| known == name && elements.is_some())
    }

    fn paid(&mut self, node: &Node, mut frame: bind::Frame, count: usize) -> Result<Term, Fault> {
        let term = self.bind_node(node, &mut frame).map_err(|message| node.fault(message))?;
        if term.constant().is_none() {
            self.machine.spend(term.cost.saturating_mul(count as u64)).map_err(|message| node.fault(message))?;
        }
        let counted = self.machine.count(&term, (0..count).map(Some)).map_err(|message| node.fault(message))?;
        if self.is_counting {
            self.machine.spent = counted;
        }
        Ok(term)
    }

    pub fn element(&mut self, formula: &Formula, index: usize) -> Result<Value, String> {
        self.machine.element = Some(index);
        self.machine.evaluate(&formula.0)
    }
}

/// Splits at the first `}` that is not in quotes.
fn split_at_brace(text: &str) -> Option<(&str, &str)> {
    let mut quoted = false;
    let end = text.bytes().position(|byte| {
        quoted ^= byte == b'\'';
        byte == b'}' && !quoted
    })?;
    Some((&text[..end], &text[end + 1..]))
}
