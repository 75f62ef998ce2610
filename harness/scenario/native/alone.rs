//! Writes one test of a `scenario.toml` as a scenario of its own, with its formulas as they are.

use std::path::Path;

use super::formula::Scope;
use super::lower::Recipe;
use super::node::{Data, Node};
use crate::job::{Check, Job};
use crate::scenario::name_from;
use crate::scenario::record::{Inexpressible, Record, TestFiles};

/// The keys that choose among the tests of a case, and those whose stored files stay behind.
const CHOICES: [&str; 6] = ["source", "as", "arch", "opt", "when", "snapshot"];
/// The keys that a job's own program replaces.
const PROGRAM: [&str; 6] = ["verbatim", "entry", "standard", "flags", "requires", "expect"];
/// The keys that a test which only compiles has no use for.
const EXECUTION: [&str; 9] = ["arg", "draw", "groups", "threads", "offset", "measure", "step", "times", "indirect"];

/// The record of a program that is only compiled, and that no `scenario.toml` describes.
pub struct CompileOnly;

impl Record for CompileOnly {
    fn with_program(&self, job: &Job, title: &str, bugs: &[String]) -> Result<TestFiles, Inexpressible> {
        if !job.work.commands.is_empty() || !job.work.programs[0].passes.is_empty() {
            return Inexpressible::because("it takes more than compiling one source, and is no scenario.toml");
        }
        with_keys(job, None, Vec::new(), title, bugs)
    }
}

impl Record for Recipe {
    fn with_program(&self, job: &Job, title: &str, bugs: &[String]) -> Result<TestFiles, Inexpressible> {
        let (mut scope, _) = self.template.combination(self.combination, 0);
        self.variant.enter(&mut scope);
        let mut data = TestFiles::new();
        let is_replaced =
            |key: &str| PROGRAM.contains(&key) || job.work.commands.is_empty() && EXECUTION.contains(&key);
        let keys = self.keys(&[self.variant.extension]).into_iter().filter(|node| !is_replaced(&node.key));
        let keys =
            keys.map(without_step_sources).map(|node| self.with_local_files(&node, &mut scope, &mut data)).collect();
        let mut files = with_keys(job, Some(self.variant.extension), keys, title, bugs)?;
        files.splice(1..1, data);
        Ok(files)
    }

    fn alone(&self, name: &str, title: &str, bugs: &[String]) -> Option<String> {
        let folder = self.file.parent().unwrap_or(Path::new(""));
        let paths = self.sources[..self.programs.own].iter().map(|(source, _)| source.path());
        let mut extensions: Vec<_> = self.sources.iter().map(|(_, kind)| kind.extension).collect();
        let mut keys = vec![
            text("name", &name_from(name.split('.').next().unwrap_or_default())),
            list("source", paths.map(|path| path.strip_prefix(folder).unwrap_or(path).to_string_lossy())),
            text("as", extensions.remove(self.programs.own - 1)),
        ];
        extensions.push(self.variant.extension);
        extensions.sort_unstable();
        extensions.dedup();
        keys.extend(self.variant.arch.as_ref().map(|arch| text("arch", arch)));
        keys.extend(self.variant.opt.map(|level| text("opt", &level.to_string())));
        Some(document(title, bugs, &[keys, self.keys(&extensions)].concat()))
    }
}

impl Recipe {
    /// The case's keys but for [`CHOICES`], with what its combination defines for these extensions.
    fn keys(&self, extensions: &[&'static str]) -> Vec<Node> {
        let (mut scope, _) = self.template.combination(self.combination, 0);
        let mut defines = Vec::<(_, Vec<Node>)>::new();
        for extension in extensions {
            scope.set_extension(extension);
            for node in scope.definitions().into_iter().filter(|node| *node.key != *"ext") {
                let value = Node::given(extension, node.data);
                match defines.iter_mut().find(|(name, _)| *name == node.key) {
                    Some((_, values)) => values.push(value),
                    None => defines.push((node.key, vec![value])),
                }
            }
        }
        let defines = defines.into_iter().map(|(name, values)| Node::given(&name, Data::Table(values.into())));
        let mut keys: Vec<_> =
            self.template.keys().iter().filter(|node| !CHOICES.contains(&&*node.key)).cloned().collect();
        for (key, names) in [("define", defines.collect()), ("let", self.template.lets().to_vec())] {
            keys.extend((!names.is_empty()).then(|| Node::given(key, Data::Table(names.into()))));
        }
        keys
    }

    /// `node` with each data file that it names moved beside the scenario, and added to `files`.
    fn with_local_files(&self, node: &Node, scope: &mut Scope, files: &mut TestFiles) -> Node {
        let mut each = |nodes: &[Node]| nodes.iter().map(|node| self.with_local_files(node, scope, files)).collect();
        let data = match &node.data {
            Data::List(items) => Data::List(each(items)),
            Data::Table(entries) => Data::Table(each(entries)),
            other => match (*node.key == *"file").then(|| self.data.get(&scope.text(node).ok()?)).flatten() {
                Some(bytes) => {
                    let extension = scope.text(node).map_or("bin", |name| super::array::extension(&name));
                    let name = format!("data-{}.{extension}", files.len());
                    files.push((name.clone(), bytes.to_vec()));
                    Data::Text(name.into())
                }
                None => other.clone(),
            },
        };
        Node { data, ..node.clone() }
    }
}

/// In a test with one program, a step can only name that, which is written under another name.
fn without_step_sources(node: Node) -> Node {
    let bare = |step: &Node| {
        let kept = step.entries().iter().filter(|entry| *entry.key != *"source");
        Node { data: Data::Table(kept.cloned().collect()), ..step.clone() }
    };
    if *node.key == *"step" { Node { data: Data::List(node.items().iter().map(bare).collect()), ..node } } else { node }
}

/// The program of `job`, and a scenario that has `others` beside the keys that say how it is compiled.
fn with_keys(
    job: &Job,
    extension: Option<&str>,
    others: Vec<Node>,
    title: &str,
    bugs: &[String],
) -> Result<TestFiles, Inexpressible> {
    let program = &job.work.programs[0];
    let Some(own) = program.extension() else {
        return Inexpressible::because("no extension stands for its shader stage");
    };
    let stem = name_from(program.name.rsplit_once('.').map_or(&program.name, |(stem, _)| stem));
    let source = format!("{stem}.{own}");
    let is_rejected = job.checks.iter().any(|check| matches!(check, Check::Rejected { .. }));
    let words = [
        ("name", Some(stem)),
        ("source", Some(source.clone())),
        ("verbatim", Some(extension.unwrap_or(own).into())),
        ("arch", job.work.arch.clone()),
        ("entry", program.entry.clone()),
        ("opt", program.opt.map(|level| level.to_string())),
        ("standard", program.standard.map(|standard| standard.to_string())),
        ("expect", is_rejected.then(|| "rejected".into())),
    ];
    let mut keys: Vec<_> = words.into_iter().filter_map(|(key, word)| Some(text(key, &word?))).collect();
    let lists = [list("flags", program.flags.iter()), list("requires", job.work.features())];
    keys.extend(lists.into_iter().filter(|list| !list.items().is_empty()));
    keys.extend(others.into_iter().filter(|node| is_rejected || *node.key != *"diagnostic"));
    Ok(vec![(source, program.source.bytes().into()), ("scenario.toml".into(), document(title, bugs, &keys).into())])
}

fn text(key: &str, text: &str) -> Node {
    Node::given(key, Data::Text(text.replace("${", "$${").into()))
}

fn list(key: &str, items: impl Iterator<Item = impl AsRef<str>>) -> Node {
    Node::given(key, Data::List(items.map(|item| text(key, item.as_ref())).collect()))
}

fn document(title: &str, bugs: &[String], case: &[Node]) -> String {
    let bugs = if bugs.is_empty() { String::new() } else { format!("bugs = {}\n", toml_edit::Array::from_iter(bugs)) };
    let lines: String = case.iter().map(|node| entry(node) + "\n").collect();
    format!("title = {}\n{bugs}\n[[case]]\n{lines}", toml_edit::Value::from(title))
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
