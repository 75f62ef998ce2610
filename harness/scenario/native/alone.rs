//! Writes one test of a `scenario.toml` as a scenario of its own, with its formulas as they are.

use std::path::Path;

use super::lower::Recipe;
use super::node::{Data, Node};
use super::write::escaped;
use crate::scenario::{Scenario, name_from};

/// The keys that choose among the tests of a case, and those whose stored files stay behind.
const CHOICES: [&str; 6] = ["source", "as", "arch", "opt", "when", "snapshot"];

impl Recipe {
    /// The text of a scenario whose only test is this one. It takes the place of the file that it came from.
    pub fn alone(&self, scenario: &Scenario, test: &str) -> String {
        let text = |key: &str, text: &str| Node::given(key, Data::Text(escaped(text).into()));
        let folder = self.file.parent().unwrap_or(Path::new(""));
        let (mut scope, _) = self.template.combination(self.combination, 0);
        let (mut sources, mut defines) = (Vec::new(), Vec::<(_, Vec<Node>)>::new());
        for (source, kind) in &self.sources {
            let path = source.path();
            sources.push(text("source", &path.strip_prefix(folder).unwrap_or(path).to_string_lossy()));
            scope.set_extension(kind.extension);
            for node in scope.definitions().into_iter().filter(|node| *node.key != *"ext") {
                let value = Node::given(kind.extension, node.data);
                match defines.iter_mut().find(|(name, _)| *name == node.key) {
                    Some((_, values)) => values.push(value),
                    None => defines.push((node.key, vec![value])),
                }
            }
        }
        let defines = defines.into_iter().map(|(name, values)| Node::given(&name, Data::Table(values.into())));

        let mut keys = vec![
            text("name", &name_from(test.split('.').next().unwrap_or_default())),
            Node::given("source", Data::List(sources.into())),
            text("as", self.variant.extension),
        ];
        keys.extend(self.variant.arch.as_ref().map(|arch| text("arch", arch)));
        keys.extend(self.variant.opt.map(|level| text("opt", &level.to_string())));
        keys.extend(self.template.keys().iter().filter(|node| !CHOICES.contains(&&*node.key)).cloned());
        for (key, names) in [("define", defines.collect()), ("let", self.template.lets().to_vec())] {
            keys.extend((!names.is_empty()).then(|| Node::given(key, Data::Table(names.into()))));
        }
        let lines: String = keys.iter().map(|node| entry(node) + "\n").collect();
        format!("title = {}\n\n[[case]]\n{lines}", toml_edit::Value::from(&scenario.title))
    }
}

fn entry(node: &Node) -> String {
    format!("{} = {}", toml_edit::Key::new(&*node.key), value(node))
}

/// TOML libraries hold no integer beyond 63 bits, and forget whether one was a bit pattern.
fn value(node: &Node) -> String {
    let joined = |nodes: &[Node], spell: fn(&Node) -> String| nodes.iter().map(spell).collect::<Vec<_>>().join(", ");
    match &node.data {
        Data::Number(number) => number.to_string(),
        Data::Bits(bits) => format!("{bits:#x}"),
        Data::Flag(flag) => flag.to_string(),
        Data::Text(text) => toml_edit::Value::from(&**text).to_string(),
        Data::List(items) => format!("[{}]", joined(items, value)),
        Data::Table(entries) => format!("{{ {} }}", joined(entries, entry)),
    }
}
