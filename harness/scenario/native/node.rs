//! A TOML file as a tree in which every value knows its key and line.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::input::{Problem, toml_problem};
use crate::job::Number;

/// The largest `scenario.toml`. Parsing takes about a hundred times a file's size in memory.
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Node {
    /// The items of a list have the list's key.
    pub key: Arc<str>,
    pub line: usize,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub enum Data {
    Number(Number),
    /// An integer in hexadecimal, octal or binary.
    Bits(i128),
    Flag(bool),
    Text(Arc<str>),
    List(Arc<[Node]>),
    Table(Arc<[Node]>),
}

/// Something wrong at a line of the scenario's file.
#[derive(Clone, Debug)]
pub struct Fault {
    pub line: usize,
    pub message: String,
}

impl Fault {
    pub fn in_file(self, file: &Path) -> Problem {
        Problem::at_line(file, self.line, self.message)
    }
}

/// Why a case has no job.
pub enum Unlowered {
    Fault(Fault),
    /// There was no memory for the argument at that line.
    NoMemory(Fault),
}

impl From<Fault> for Unlowered {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl Unlowered {
    /// For what goes wrong after the case was lowered, where the test's name stands for the file.
    pub fn into_message(self) -> String {
        let (Self::Fault(Fault { line, message }) | Self::NoMemory(Fault { line, message })) = self;
        format!("line {line} of its scenario: {message}")
    }

    pub fn in_file(self, file: &Path) -> Problem {
        match self {
            Self::Fault(fault) => fault.in_file(file),
            Self::NoMemory(fault) => Problem { is_shortage: true, ..fault.in_file(file) },
        }
    }
}

impl Node {
    /// For an allocation that this key asks for, and that failed.
    pub fn no_memory(&self) -> Unlowered {
        Unlowered::NoMemory(self.fault("out of memory"))
    }

    /// `count` copies of `item`, which this key asks for.
    pub fn repeated<T: Clone>(&self, item: T, count: usize) -> Result<Vec<T>, Unlowered> {
        let mut items = Vec::new();
        items.try_reserve_exact(count).map_err(|_| self.no_memory())?;
        items.resize(count, item);
        Ok(items)
    }

    pub fn parse(file: &Path, text: &str) -> Result<Self, Vec<Problem>> {
        if text.len() > MAX_BYTES {
            let advice = "give long lists as formulas, or as `{ file = \"values.bin\" }`";
            return Err(vec![Problem::in_file(
                file,
                format!("is larger than the limit of {} MiB; {advice}", MAX_BYTES >> 20),
            )]);
        }
        let (table, errors) = DeTable::parse_recoverable(text);
        let mut problems: Vec<_> = errors.iter().take(20).map(|error| toml_problem(file, text, error)).collect();
        // One mistake often trips the parser several times.
        problems.sort_by_key(|problem| problem.line);
        problems.dedup_by_key(|problem| problem.line);
        if !problems.is_empty() {
            return Err(problems);
        }
        let mut reader = Reader { line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), faults: Vec::new() };
        let root = reader.node("".into(), 0, DeValue::Table(table.into_inner()));
        if reader.faults.is_empty() {
            Ok(root)
        } else {
            Err(reader.faults.into_iter().map(|fault| fault.in_file(file)).collect())
        }
    }

    /// A value that no file holds.
    pub fn given(key: &str, data: Data) -> Self {
        Self { key: key.into(), line: 1, data }
    }

    pub fn fault(&self, message: impl fmt::Display) -> Fault {
        Fault { line: self.line, message: format!("`{}`: {message}", self.key) }
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    /// The entries of a table. Anything else has none.
    pub fn entries(&self) -> &[Self] {
        if let Data::Table(entries) = &self.data { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| *entry.key == *key)
    }

    /// The items of a list. Anything else is a list of itself.
    pub fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    /// Of a table by extension, the entry for `extension`. Anything else holds for every extension.
    pub fn for_extension(&self, extension: &str) -> Option<Self> {
        let Data::Table(entries) = &self.data else { return Some(self.clone()) };
        let entry = entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(extension))?;
        Some(Self { key: self.key.clone(), ..entry.clone() })
    }
}

struct Reader {
    line_ends: Vec<usize>,
    faults: Vec<Fault>,
}

impl Reader {
    fn node(&mut self, key: Arc<str>, offset: usize, value: DeValue<'_>) -> Node {
        let line = 1 + self.line_ends.partition_point(|&end| end < offset);
        let data = match value {
            DeValue::String(text) => Ok(Data::Text(text.into())),
            DeValue::Boolean(flag) => Ok(Data::Flag(flag)),
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .map(|value| if integer.radix() == 10 { Data::Number(Number::Int(value)) } else { Data::Bits(value) })
                .map_err(|_| "the integer is too large"),
            DeValue::Float(float) => (float.as_str().parse().ok())
                .filter(|value: &f64| !value.is_infinite() || float.as_str().contains("inf"))
                .map(|value| Data::Number(Number::Float(value)))
                .ok_or("the float is too large"),
            DeValue::Datetime(_) => Err("no key takes a date; put it in quotes"),
            DeValue::Array(items) => {
                let item = |item: Spanned<_>| self.node(key.clone(), item.span().start, item.into_inner());
                Ok(Data::List(items.into_iter().map(item).collect()))
            }
            DeValue::Table(table) => {
                let entries = table
                    .into_iter()
                    .map(|(key, value)| self.node((**key.get_ref()).into(), key.span().start, value.into_inner()));
                Ok(Data::Table(entries.collect()))
            }
        };
        let node = Node { key, line, data: Data::Flag(false) };
        match data {
            Ok(data) => Node { data, ..node },
            Err(message) => {
                self.faults.push(node.fault(message));
                node
            }
        }
    }
}
