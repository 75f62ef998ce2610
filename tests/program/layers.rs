//! The module graph is one-way, in the order that the manual gives.

use std::fs;

use crate::support::repository;

#[test]
fn a_module_uses_only_those_above_it() {
    let manual = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let order: Vec<_> = manual.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0)).collect();
    let place = |module: &str| {
        order.iter().position(|listed| *listed == module).unwrap_or_else(|| panic!("{module} is not in the manual"))
    };
    let used = regex::Regex::new(r"\bcrate::(\{|\w+)").unwrap();
    let root = repository("harness");
    for file in walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let module = file
            .strip_prefix(&root)
            .unwrap()
            .iter()
            .next()
            .map_or("", |first| first.to_str().unwrap().trim_end_matches(".rs"));
        if file.extension().is_some_and(|ending| ending == "rs") && !["lib", "main", "fuzzing"].contains(&module) {
            for found in used.captures_iter(&fs::read_to_string(&file).unwrap()) {
                assert!(place(&found[1]) <= place(module), "{} uses {}", file.display(), &found[1]);
            }
        }
    }
}
