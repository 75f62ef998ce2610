//! Edits of the test itself. An output that is no longer checked frees the code that computes it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, TableLike};

/// The longest list whose elements are tried one by one.
const SHORT_LIST: usize = 32;

/// A change that a test has any number of places for.
#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    /// Leaves out an item of a list of tables, such as a step, or a line of a script that runs or checks something.
    Remove,
    /// Keeps a buffer, but no longer checks it.
    Uncheck,
    /// No longer checks one element of a short list. Such a list often holds the results of unrelated lines.
    UncheckElement,
    /// Lets the kernel write to a buffer that is only an input.
    AllowWrites,
}

/// Counts the places for an edit, and says which of them get it.
struct Places {
    edit: Edit,
    chosen: Range<usize>,
    count: usize,
}

impl Edit {
    /// The text of the test `file` with the edit made in the `chosen` places, and how many places it has.
    pub fn apply(self, file: &str, text: &str, chosen: Range<usize>) -> (String, usize) {
        let mut places = Places { edit: self, chosen, count: 0 };
        let edited = match file.ends_with(".toml").then(|| text.parse::<DocumentMut>()) {
            Some(Ok(mut document)) => {
                places.visit_document_mut(&mut document);
                document.to_string()
            }
            _ => places.in_script(text),
        };
        (edited, places.count)
    }

    /// Makes the edit wherever `holds` accepts the result, which is then what further edits start from.
    pub fn wherever(self, file: &str, text: &str, holds: &mut dyn FnMut(&str) -> bool) {
        let mut text = text.to_owned();
        let mut waiting = Vec::from_iter(Some(0..self.apply(file, &text, 0..0).1).filter(|all| !all.is_empty()));
        // From the end, so that an edit renumbers no place that is still to be tried.
        while let Some(chosen) = waiting.pop() {
            let (edited, _) = self.apply(file, &text, chosen.clone());
            if edited != text && holds(&edited) {
                text = edited;
            } else if chosen.len() > 1 {
                let middle = chosen.start.midpoint(chosen.end);
                waiting.extend([chosen.start..middle, middle..chosen.end]);
            }
        }
    }
}

impl Places {
    fn is_chosen(&mut self) -> bool {
        self.count += 1;
        self.chosen.contains(&(self.count - 1))
    }

    /// AmberScript, VkScript and piglit have a command on each line, which a backslash continues.
    fn in_script(&mut self, text: &str) -> String {
        static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
            let words = "EXPECT |RUN |CLEAR |COPY |probe |relative probe |draw |compute |arg_out:";
            Regex::new(&format!(r"(?m)^[ \t]*({words})((?:.*\\\r?\n)*.*)\n")).expect("the pattern is valid")
        });
        let edit = self.edit;
        let edited = COMMAND.replace_all(text, |found: &Captures| match edit {
            Edit::Remove if self.is_chosen() => String::new(),
            // piglit needs some line for each argument.
            Edit::Uncheck if &found[1] == "arg_out:" && self.is_chosen() => {
                format!("arg_in:{}\n", found[2].split(" tolerance ").next().unwrap_or_default())
            }
            _ => found[0].to_owned(),
        });
        edited.into_owned()
    }
}

impl VisitMut for Places {
    fn visit_table_like_mut(&mut self, table: &mut dyn TableLike) {
        visit_mut::visit_table_like_mut(self, table);
        let list = table.get_mut("expect").and_then(Item::as_array_mut);
        if let Some(list) = list.filter(|list| self.edit == Edit::UncheckElement && list.len() <= SHORT_LIST) {
            let checked = list.iter_mut().filter(|element| element.as_str() != Some("any"));
            checked.filter(|_| self.is_chosen()).for_each(|element| *element = "any".into());
        }
        let fits = match table.get("expect") {
            Some(expect) => self.edit == Edit::Uncheck && !matches!(expect.as_str(), Some("any" | "rejected")),
            None => self.edit == Edit::AllowWrites && table.contains_key("input"),
        };
        if fits && self.is_chosen() {
            let expected = table.insert("expect", toml_edit::value("any"));
            if table.contains_key("type") && !["count", "shape", "input"].iter().any(|key| table.contains_key(key)) {
                // The expected values gave the buffer its size.
                let lanes = table.get("lanes").and_then(Item::as_integer).unwrap_or(1).max(1);
                match expected.as_ref().and_then(Item::as_array) {
                    Some(list) => table.insert("count", toml_edit::value(list.len() as i64 / lanes)),
                    None => table.insert("input", expected.unwrap_or_default()),
                };
            }
        }
    }

    // A list is numbered before what its items hold, so that removing from an item renumbers no item.
    fn visit_array_mut(&mut self, list: &mut Array) {
        if self.edit == Edit::Remove {
            list.retain(|item| !(item.is_inline_table() && self.is_chosen()));
        }
        visit_mut::visit_array_mut(self, list);
    }

    fn visit_array_of_tables_mut(&mut self, list: &mut ArrayOfTables) {
        if self.edit == Edit::Remove && list.len() > 1 {
            list.retain(|_| !self.is_chosen());
        }
        visit_mut::visit_array_of_tables_mut(self, list);
    }
}

#[cfg(test)]
mod tests {
    use super::Edit;

    #[test]
    fn only_the_check_that_fails_is_left() {
        let arguments =
            |first| format!("[[case]]\narg = [{{ expect = {first} }}, {{ expect = 'bug' }}, {{ input = 1 }}]\n");
        for (edit, file, text, left) in [
            (Edit::Uncheck, "scenario.toml", &*arguments("[1]"), &*arguments("\"any\"")),
            (
                Edit::UncheckElement,
                "a.toml",
                "x = 'bug'\nexpect = [1, 2]\n",
                "x = 'bug'\nexpect = [\"any\", \"any\"]\n",
            ),
            (Edit::Remove, "a.amber", "EXPECT a \\\n 1\nEXPECT bug\nEND\n  RUN p\n", "EXPECT bug\nEND\n"),
            (Edit::Uncheck, "a.cl", "arg_out: 0 bug\narg_out: 1 x tolerance 2\n", "arg_out: 0 bug\narg_in: 1 x\n"),
        ] {
            let mut best = String::new();
            edit.wherever(file, text, &mut |text| {
                let holds = ["= 'bug'", "EXPECT bug", "out: 0 bug"].iter().any(|bug| text.contains(bug));
                best = if holds { text.into() } else { std::mem::take(&mut best) };
                holds
            });
            assert_eq!(best.replace(' ', ""), left.replace(' ', ""));
        }
    }
}
