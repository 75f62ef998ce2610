//! Finds every key and value of a file that has the wrong shape.

use super::formula::{is_name, parse, signature};
use super::keys::{CASE, DATA_FILE, DEFINITIONS, Key, Shape};
use super::node::{Data, Fault, Node};
use crate::input::nearest;
use crate::job::{EXTENSIONS, Number, feature};
use crate::scenario::{is_plain, unknown};

/// Names that the harness sets.
const RESERVED: [&str; 4] = ["i", "ext", "arch", "opt"];
/// The highest `min-llvm`. LLVM has two major releases a year, so a higher number is a typing error.
pub const MAX_LLVM: u32 = 40;

pub fn check(node: &Node, shape: Shape, faults: &mut Vec<Fault>) {
    let mut each = |nodes: &[Node], shape| nodes.iter().for_each(|node| check(node, shape, faults));
    match (shape, &node.data) {
        (Shape::Measure, _)
        | (Shape::Text | Shape::Word(_) | Shape::Plain, Data::Text(_))
        | (Shape::Axis, Data::Flag(false))
        | (Shape::Plain | Shape::Formula, Data::Number(_) | Data::Bits(_) | Data::Flag(_)) => {}
        (Shape::Formula, Data::Text(text)) => {
            if !text.contains("${") {
                faults.extend(parse(text).err().map(|message| node.fault(message)));
            }
        }
        (Shape::Formulas, Data::List(items)) => each(items, shape),
        (Shape::Elements, Data::Table(_)) => check(node, DATA_FILE, faults),
        (Shape::Formulas | Shape::Elements, _) => each(node.items(), Shape::Formula),
        (Shape::Many(inner), _) => each(node.items(), *inner),
        (Shape::ByExtension(inner), Data::Table(entries)) => {
            each(entries, *inner);
            let known = EXTENSIONS.iter().map(|(extension, ..)| *extension);
            let unknown_keys =
                entries.iter().filter(|entry| !known.clone().any(|known| entry.key.eq_ignore_ascii_case(known)));
            faults.extend(
                unknown_keys
                    .map(|entry| Fault { line: entry.line, message: unknown("extension", &entry.key, known.clone()) }),
            );
        }
        (Shape::Case, _) => check(node, Shape::Table(CASE), faults),
        (Shape::ByExtension(inner), _) => check(node, *inner, faults),
        (Shape::Table(keys), Data::Table(_)) => check_table(node, keys, faults),
        (Shape::Names(inner), Data::Table(entries)) => {
            each(entries, *inner);
            faults.extend(entries.iter().filter_map(|entry| name_fault(entry, is_name(&entry.key))));
        }
        (Shape::Ids, Data::Table(entries)) => {
            each(entries, Shape::Formula);
            let named = entries.iter().filter(|entry| entry.key.parse::<u32>().is_err());
            faults.extend(named.map(|entry| entry.fault("a constant's id is needed here; `define` sets one by name")));
        }
        (Shape::Lets, Data::Table(entries)) => {
            each(entries, Shape::Formulas);
            faults.extend(entries.iter().filter_map(|entry| name_fault(entry, signature(&entry.key).is_some())));
        }
        (Shape::Axis, Data::List(rows) | Data::Table(rows)) if rows.is_empty() => {
            faults.push(node.fault("the axis is empty"))
        }
        (Shape::Axis, Data::Table(rows)) => {
            each(rows, DEFINITIONS);
            faults.extend(
                rows.iter()
                    .filter(|row| !is_plain(&row.key))
                    .map(|row| row.fault("a row's name is made of A-Za-z0-9._+-")),
            );
        }
        (Shape::Axis, _) => {
            each(node.items(), Shape::Plain);
            let odd = node.items().iter().filter_map(|item| Some((item, item.text().filter(|text| !is_plain(text))?)));
            faults.extend(odd.map(|(item, text)| {
                let row = format!("matrix.{0}.NAME = {{ {0} = {text:?} }}", item.key);
                item.fault(format!("{text:?} cannot be part of a test's name; give it a named row: `{row}`"))
            }));
        }
        (Shape::Text | Shape::Word(_), _) => faults.push(node.fault("a string is needed here")),
        (Shape::Plain | Shape::Formula, _) => {
            faults.push(node.fault("one value is needed here, not a list or a table"))
        }
        (Shape::Table(_) | Shape::Names(_) | Shape::Ids | Shape::Lets, _) => {
            faults.push(node.fault("a table is needed here"))
        }
    }
}

fn check_table(table: &Node, keys: &[Key], faults: &mut Vec<Fault>) {
    let names = keys.iter().map(|key| key.name);
    let mut meant = Vec::new();
    for entry in table.entries() {
        match keys.iter().find(|key| *key.name == *entry.key) {
            Some(key) => {
                check(entry, key.shape, faults);
                check_literals(key.name, entry, faults);
            }
            None => {
                meant.extend(nearest(&entry.key, names.clone()));
                faults.push(Fault { line: entry.line, message: unknown("key", &entry.key, names.clone()) });
            }
        }
    }
    let missing = keys.iter().filter(|key| key.required && table.get(key.name).is_none() && !meant.contains(&key.name));
    faults.extend(missing.map(|key| Fault { line: table.line, message: format!("`{}` is missing", key.name) }));
}

/// Finds the values that would skip a case on every target. Those that depend on a formula are checked with the case.
fn check_literals(key: &str, node: &Node, faults: &mut Vec<Fault>) {
    match (key, &node.data) {
        ("requires" | "min-llvm", Data::List(nodes) | Data::Table(nodes)) => {
            nodes.iter().for_each(|node| check_literals(key, node, faults))
        }
        ("requires", Data::Text(word)) if !word.is_empty() && !word.contains("${") => {
            faults.extend(feature(word).err().map(|message| node.fault(message)))
        }
        ("min-llvm", &Data::Number(Number::Int(version))) if version > MAX_LLVM.into() => {
            faults.push(node.fault(format!("there is no LLVM {version}; give a major version, such as 20")))
        }
        _ => {}
    }
}

fn name_fault(entry: &Node, well_formed: bool) -> Option<Fault> {
    if RESERVED.contains(&&*entry.key) {
        return Some(entry.fault("this name is set by the harness; choose another"));
    }
    (!well_formed).then(|| entry.fault("a name is made of letters, digits and `_`, and starts with no digit"))
}
