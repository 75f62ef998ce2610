//! A `[[case]]` with what it inherits, and the combinations that it stands for.

use std::sync::Arc;

use super::formula::{Scope, name_of};
use super::node::{Data, Fault, Node};
use crate::job::Number;

/// The most names that one case may have in each of `matrix`, `define` and `let`.
const MAX_NAMES: usize = 1000;

#[derive(Clone, Default)]
pub struct Template {
    pub line: usize,
    keys: Vec<Node>,
    axes: Vec<Node>,
    defines: Vec<Node>,
    lets: Vec<Node>,
}

/// What sets one test apart from the others of its combination.
#[derive(Clone, Default)]
pub struct Variant {
    pub extension: &'static str,
    pub arch: Option<Arc<str>>,
    pub opt: Option<u8>,
}

impl Variant {
    pub fn enter(&self, scope: &mut Scope) {
        let none = || Data::Text("".into());
        scope.set_extension(self.extension);
        scope.set("arch", self.arch.clone().map_or_else(none, Data::Text));
        scope.set("opt", self.opt.map_or_else(none, |level| Data::Number(Number::Int(level.into()))));
    }
}

/// Replaces each entry of the same name in its place, and appends the others.
fn merge(inherited: &mut Vec<Node>, own: &[Node]) {
    for entry in own {
        match inherited.iter_mut().find(|old| name_of(&old.key) == name_of(&entry.key)) {
            Some(old) => *old = entry.clone(),
            None => inherited.push(entry.clone()),
        }
    }
}

fn rows(axis: &Node) -> &[Node] {
    if let Data::Table(rows) = &axis.data { rows } else { axis.items() }
}

impl Template {
    /// This template with the keys of `table` over it.
    pub fn overlaid(&self, table: &Node) -> Result<Self, Fault> {
        let mut new = Self { line: table.line, ..self.clone() };
        for entry in table.entries() {
            let names = match &*entry.key {
                "name" | "like" => continue,
                "matrix" => &mut new.axes,
                "define" => &mut new.defines,
                "let" => &mut new.lets,
                _ => {
                    merge(&mut new.keys, std::slice::from_ref(entry));
                    continue;
                }
            };
            if names.len() + entry.entries().len() > MAX_NAMES {
                return Err(entry.fault(format!("has more than the limit of {MAX_NAMES} names")));
            }
            merge(names, entry.entries());
        }
        new.axes.retain(|axis| !matches!(axis.data, Data::Flag(false)));
        Ok(new)
    }

    /// Every key but `name`, `like`, `matrix`, `define` and `let`.
    pub fn keys(&self) -> &[Node] {
        &self.keys
    }

    pub fn lets(&self) -> &[Node] {
        &self.lets
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.keys.iter().find(|node| *node.key == *key)
    }

    /// A key that may be a table by extension.
    pub fn pick(&self, key: &str, scope: &Scope) -> Option<Node> {
        self.get(key)?.for_extension(scope.extension())
    }

    /// A key that is true or false, if it is set.
    pub fn flag(&self, key: &str, scope: &mut Scope) -> Result<Option<bool>, Fault> {
        self.pick(key, scope).map(|node| scope.truth(&node)).transpose()
    }

    /// Reads each item of a key that is a list. One that is not set has none.
    pub fn list<T>(
        &self,
        key: &str,
        scope: &mut Scope,
        read: impl Fn(&mut Scope, &Node) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        self.pick(key, scope).iter().flat_map(Node::items).map(|item| read(scope, item)).collect()
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { line: self.line, message: message.into() }
    }

    pub fn combinations(&self) -> usize {
        self.axes.iter().map(|axis| rows(axis).len()).fold(1, usize::saturating_mul)
    }

    /// The names of a combination, and what it adds to the case's name. The last axis varies fastest.
    pub fn combination(&self, mut index: usize, spent: u64) -> (Scope, String) {
        let (mut names, mut suffix) = (Vec::new(), String::new());
        let mut stride = self.combinations();
        for axis in &self.axes {
            stride /= rows(axis).len();
            let row = &rows(axis)[index / stride];
            index %= stride;
            let label = match &row.data {
                Data::Number(number) => number.to_string(),
                Data::Bits(bits) => format!("{bits:#x}"),
                Data::Flag(flag) => flag.to_string(),
                Data::Text(text) => text.to_string(),
                Data::Table(_) | Data::List(_) => row.key.to_string(),
            };
            suffix.extend(["-", &label]);
            names.extend_from_slice(row.entries());
            let data = if let Data::Table(_) = row.data { Data::Text(row.key.clone()) } else { row.data.clone() };
            names.push(Node { key: axis.key.clone(), line: row.line, data });
        }
        names.extend_from_slice(&self.defines);
        (Scope::new(names, self.lets.clone(), spent), suffix)
    }
}
