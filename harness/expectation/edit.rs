//! Changes an expectation file in place, keeping its comments, order and line endings.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value, value};

use super::{Failure, Kind};
use crate::input::{Files, Problem, write_whole};

/// Makes a folder of expectations if need be, and waits until no other command edits it. Dropping the result lets the next one in.
pub fn lock(folder: &Path) -> Result<fs::File, Problem> {
    let locked = || {
        fs::create_dir_all(folder)?;
        let handle = fs::File::open(folder)?;
        handle.lock().map(|()| handle)
    };
    locked().map_err(|error| Problem::unwritable(folder, &error))
}

/// An entry to be written.
#[derive(Clone, Debug, Default)]
pub struct NewEntry {
    /// A test's name without `@target`, or a glob.
    pub test: String,
    /// Whether `test` is a regular expression instead.
    pub is_pattern: bool,
    pub failure: Failure,
    pub bug: Option<String>,
    pub reason: Option<String>,
}

impl NewEntry {
    fn write_into(&self, table: &mut Table) {
        let one_or_list = |words: Vec<&str>| match words[..] {
            [] => None,
            [one] => Some(Value::from(one)),
            _ => Some(words.into_iter().collect()),
        };
        let Failure { outcomes, signatures, exact, max_wrong } = &self.failure;
        let text = |text: &Option<String>| text.as_deref().map(Value::from);
        let key = if self.is_pattern { "pattern" } else { "test" };
        for (key, new) in [
            (key, Some(Value::from(&self.test))),
            ("outcome", one_or_list(outcomes.iter().map(|outcome| outcome.word()).collect())),
            ("signature", one_or_list(signatures.iter().map(String::as_str).collect())),
            ("exact", exact.then(|| true.into())),
            ("max-wrong", max_wrong.map(|most| (most as i64).into())),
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
    removed: HashSet<(Kind, usize)>,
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
        Ok(Self { path: path.to_owned(), document, heading, crlf, removed: HashSet::new() })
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
        self.removed.insert((kind, position));
    }

    fn tables(&mut self, kind: Kind) -> &mut ArrayOfTables {
        let item = &mut self.document[kind.word()];
        *item = Item::ArrayOfTables(std::mem::take(item).into_array_of_tables().unwrap_or_default());
        item.as_array_of_tables_mut().expect("it was just made one")
    }

    /// Removes the entries, and hands the comments above each to whatever follows it.
    fn apply_removals(&mut self) {
        let removed = std::mem::take(&mut self.removed);
        // By each removed table's place in the file.
        let mut orphans = BTreeMap::new();
        for kind in removed.iter().map(|(kind, _)| *kind).collect::<HashSet<_>>() {
            let mut positions = 0..;
            self.tables(kind).retain(|table| {
                let stays = positions.next().is_none_or(|position| !removed.contains(&(kind, position)));
                if !stays && comments_above(table).contains('#') {
                    orphans.insert(table.position(), comments_above(table));
                }
                stays
            });
        }
        let tables = self.document.iter_mut().flat_map(|(_, item)| match item {
            Item::Table(table) => vec![table],
            Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
            _ => Vec::new(),
        });
        let mut tables: Vec<_> = tables.collect();
        tables.sort_by_key(|table| table.position());
        let mut orphans = orphans.into_iter().peekable();
        for table in tables {
            let before = std::iter::from_fn(|| orphans.next_if(|(place, _)| *place < table.position()));
            let comments: String = before.map(|(_, comments)| comments).collect();
            if !comments.is_empty() {
                let joined = comments + &comments_above(table);
                table.decor_mut().set_prefix(joined);
            }
        }
        let trailing: String = orphans.map(|(_, comments)| comments).collect();
        self.document.set_trailing(trailing + self.document.trailing().as_str().unwrap_or_default());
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
