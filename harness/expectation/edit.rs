//! Changes an expectation file in place, keeping its comments, order and line endings.

use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value, value};

use super::Kind;
use crate::input::{Files, Problem, write_whole};
use crate::job::Outcome;

/// An entry to be written.
#[derive(Clone, Debug, Default)]
pub struct NewEntry {
    /// A test's name without `@target`, or a glob.
    pub test: String,
    /// Whether `test` is a regular expression instead.
    pub is_pattern: bool,
    pub outcomes: Vec<Outcome>,
    pub signature: Option<String>,
    pub bug: Option<String>,
    pub reason: Option<String>,
}

impl NewEntry {
    fn write_into(&self, table: &mut Table) {
        let outcome = match self.outcomes.as_slice() {
            [] => None,
            [one] => Some(Value::from(one.word())),
            many => Some(many.iter().map(|outcome| outcome.word()).collect()),
        };
        let text = |text: &Option<String>| text.as_deref().map(Value::from);
        let key = if self.is_pattern { "pattern" } else { "test" };
        for (key, new) in [
            (key, Some(Value::from(&self.test))),
            ("outcome", outcome),
            ("signature", text(&self.signature)),
            ("bug", text(&self.bug)),
            ("reason", text(&self.reason)),
        ] {
            match (new, table.get_mut(key).and_then(Item::as_value_mut)) {
                (Some(mut new), Some(old)) => {
                    *new.decor_mut() = old.decor().clone();
                    *old = new;
                }
                (Some(new), None) => table[key] = value(new),
                (None, _) => drop(table.remove(key)),
            }
        }
    }
}

/// One file being edited. Positions are those of [`super::Entry::position`] when it was opened.
pub struct Editor {
    path: PathBuf,
    document: DocumentMut,
    /// The comments of a file that holds nothing else, which stay at its top.
    heading: String,
    crlf: bool,
    removed: Vec<(Kind, usize)>,
}

impl Editor {
    /// A file that does not exist starts empty.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let (text, crlf) = if path.exists() {
            (Files::Disk.text(path)?, Files::Disk.bytes(path)?.contains(&b'\r'))
        } else {
            (String::new(), false)
        };
        let mut document: DocumentMut = text.parse().map_err(|error| Problem::in_file(path, error))?;
        let mut heading = String::new();
        if document.is_empty() && !text.trim().is_empty() {
            heading = format!("{}\n\n", text.trim_end());
            document = DocumentMut::new();
        }
        Ok(Self { path: path.to_owned(), document, heading, crlf, removed: Vec::new() })
    }

    /// Makes a new file about one target, whatever the file is called.
    pub fn about(self, target: &str) -> Self {
        Self { heading: format!("[match]\ntarget = {}\n\n", Value::from(target)), ..self }
    }

    pub fn append(&mut self, kind: Kind, entry: &NewEntry) {
        let mut table = Table::new();
        entry.write_into(&mut table);
        self.tables(kind).push(table);
    }

    pub fn replace(&mut self, kind: Kind, position: usize, entry: &NewEntry) {
        if let Some(table) = self.tables(kind).get_mut(position) {
            entry.write_into(table);
        }
    }

    pub fn remove(&mut self, kind: Kind, position: usize) {
        self.removed.push((kind, position));
    }

    fn tables(&mut self, kind: Kind) -> &mut ArrayOfTables {
        let item = &mut self.document[kind.word()];
        *item = Item::ArrayOfTables(std::mem::take(item).into_array_of_tables().unwrap_or_default());
        item.as_array_of_tables_mut().expect("it was just made one")
    }

    /// Removes the entries, and hands the comments above each to whatever follows it.
    fn apply_removals(&mut self) {
        let mut removed = std::mem::take(&mut self.removed);
        removed.sort_unstable();
        removed.dedup();
        for (kind, position) in removed.into_iter().rev() {
            let tables = self.tables(kind);
            let Some(table) = tables.get(position) else { continue };
            let (comments, place) = (comments_above(table), table.position());
            tables.remove(position);
            if !comments.contains('#') {
                continue;
            }
            let all = self.document.iter_mut().flat_map(|(_, item)| match item {
                Item::Table(table) => vec![table],
                Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
                _ => Vec::new(),
            });
            if let Some(next) = all.filter(|table| table.position() > place).min_by_key(|table| table.position()) {
                let joined = format!("{comments}{}", comments_above(next));
                next.decor_mut().set_prefix(joined);
            } else {
                let trailing = format!("{comments}{}", self.document.trailing().as_str().unwrap_or_default());
                self.document.set_trailing(trailing);
            }
        }
    }

    /// Replaces the file in one step, so that a failure leaves the old one whole.
    pub fn save(mut self) -> Result<(), Problem> {
        self.apply_removals();
        let mut text = format!("{}{}", self.heading, self.document);
        if self.crlf {
            text = text.replace('\n', "\r\n");
        }
        write_whole(&self.path, &text)
    }
}

fn comments_above(table: &Table) -> String {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default().to_owned()
}
