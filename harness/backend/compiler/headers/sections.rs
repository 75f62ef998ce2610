//! Chooses the sections of the prelude that a source needs.
//!
//! In a heading, `name*` stands for every name that starts so, `namef?` for `name` and `namef`, and `@Name` for
//! `hipName` and `cudaName`. A heading may have several lines. In each file a name belongs to the first section that
//! has it. A section with `$0` in it is added once for each of its names that is used, without the optional `f`.
//! A header is a name too, `<<<` is a launch, and `<whole>` is used by a source that has the standard library.

use std::collections::{BTreeSet, HashMap, HashSet};

/// The identifiers of a text.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty())
}

/// The sections of one file.
#[derive(Default)]
struct Index<'a> {
    texts: Vec<&'a str>,
    /// The section of each name, and what `$0` is if that is not the name itself.
    names: HashMap<&'a str, (usize, Option<&'a str>)>,
    starts: Vec<(&'a str, usize)>,
}

impl<'a> Index<'a> {
    fn of(file: &'a str) -> Self {
        let mut index = Self::default();
        for part in file.split("\n//:").skip(1) {
            let (heading, text) = part.split_once('\n').unwrap_or((part, ""));
            let section = index.texts.len();
            for name in heading.split_whitespace() {
                match (name.strip_suffix('*'), name.strip_suffix("f?")) {
                    (Some(start), _) => index.starts.push((start, section)),
                    (_, Some(plain)) => {
                        index.names.extend([plain, &name[..name.len() - 1]].map(|name| (name, (section, Some(plain)))));
                    }
                    _ => drop(index.names.insert(name, (section, None))),
                }
            }
            index.texts.extend((!text.is_empty()).then_some(text));
        }
        index
    }

    /// The section that a word needs, and its `$0`.
    fn find(&self, word: &str) -> Option<(usize, String)> {
        let shared = word.strip_prefix("hip").or(word.strip_prefix("cuda")).map(|rest| format!("@{rest}"));
        let found = [Some(word), shared.as_deref()].into_iter().flatten().flat_map(|name| {
            let starts = self.starts.iter().filter(move |(start, _)| name.starts_with(start));
            starts.map(|&(_, section)| (section, None)).chain(self.names.get(name).copied())
        });
        let (section, plain) = found.min()?;
        Some((section, if self.texts[section].contains("$0") { plain.unwrap_or(word).into() } else { String::new() }))
    }
}

/// The sections that these words need, and those that they need in turn, in the order of the files.
pub(super) fn needed<'a>(files: &[&str], used: impl Iterator<Item = &'a str>) -> String {
    let files: Vec<_> = files.iter().map(|file| Index::of(file)).collect();
    let mut waiting: Vec<_> = used.collect::<HashSet<_>>().into_iter().map(String::from).collect();
    let mut chosen = BTreeSet::new();
    let text = |(file, section, name): &(usize, usize, String)| files[*file].texts[*section].replace("$0", name) + "\n";
    while let Some(word) = waiting.pop() {
        for (file, index) in files.iter().enumerate() {
            let Some(found) = index.find(&word).map(|(section, name)| (file, section, name)) else { continue };
            if !chosen.contains(&found) {
                let text = text(&found);
                waiting.extend(text.lines().filter(|line| !line.starts_with("//")).flat_map(words).map(String::from));
                chosen.insert(found);
            }
        }
    }
    chosen.iter().map(text).collect()
}
