//! Builds the job of one case.

use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::draw::Picture;
use super::elements::DataFiles;
use super::formula::{Scope, Value, in_word};
use super::node::{Data, Fault, Node, Unlowered};
use super::steps::{self, Programs, Steps};
use super::template::{Template, Variant};
use super::{parameter, rules, specialize};
use crate::input::{Problem, toml_problem};
use crate::job::pipeline::Place;
use crate::job::{Check, Command, Job, Language, Program, Requirement, Standard, ValueCheck, feature};
use crate::scenario::source::{Kind, Source};

const MAX_REPEAT: u32 = 1000;

/// All that it takes to build one job. Nearly all of it is shared with the other cases of the file.
pub struct Recipe {
    pub file: Arc<Path>,
    pub template: Arc<Template>,
    pub combination: usize,
    pub variant: Variant,
    /// Those of the case, which end with the test's own, and then those that only steps name.
    pub sources: Vec<(Arc<Source>, Kind)>,
    pub programs: Programs,
    pub data: DataFiles,
}

impl Recipe {
    pub fn lower(&self) -> Result<Job, Problem> {
        let located = |fault: Fault| fault.in_file(&self.file);
        let (mut scope, _) = self.template.combination(self.combination, 0);
        self.variant.enter(&mut scope);
        if let Some(seed) = self.template.get("seed") {
            let seed = scope.whole(seed, 0..=u64::MAX).map_err(located)?;
            scope.set_seed(seed);
        }
        let mut job = Job::default();
        job.work.arch = self.variant.arch.as_deref().map(str::to_owned);
        for (source, kind) in &self.sources {
            let program = if self.template.get("verbatim").is_some() {
                Ok(source.program(*kind, source.text.clone()))
            } else {
                scope.set_extension(kind.extension);
                let text = scope.substitute_at(&source.text).map_err(|(at, message)| source.problem_at(at, message))?;
                with_macros(text.into_owned(), kind.language, &mut scope).map(|text| source.program(*kind, text))
            };
            job.work.programs.push(program.and_then(|program| self.configure(program, &mut scope)).map_err(located)?);
        }
        scope.set_extension(self.variant.extension);
        job.work.is_strict = true;
        add_work(self, &mut scope, &mut job).map_err(|why| why.in_file(&self.file))?;
        Ok(job)
    }

    fn configure(&self, program: Program, scope: &mut Scope) -> Result<Program, Fault> {
        let template = &self.template;
        let standard = word(template, "standard", scope)?.zip(template.get("standard"));
        let standard = standard.map(|(word, node)| word.parse::<Standard>().map_err(|error| node.fault(error)));
        Ok(Program {
            entry: word(template, "entry", scope)?.or(program.entry),
            opt: self.variant.opt,
            standard: standard.transpose()?.or(program.standard),
            flags: texts(template, "flags", scope)?,
            compiles: template.get("repeat").map_or(Ok(1), |node| scope.whole(node, 1..=MAX_REPEAT))?,
            ..program
        })
    }
}

/// A key that a compiler is given, and so must not look like a flag or a path.
pub fn word(template: &Template, key: &str, scope: &mut Scope) -> Result<Option<String>, Fault> {
    let Some(node) = template.pick(key, scope) else { return Ok(None) };
    let text = scope.text(&node)?;
    if text.is_empty() {
        return Ok(None);
    }
    if !text.starts_with(in_word) || !text.chars().all(|letter| in_word(letter) || ".+$".contains(letter)) {
        return Err(node.fault(format!("{text:?} must be one word, of letters, digits and `_.+$`")));
    }
    Ok(Some(text))
}

/// The strings of a key, without the empty ones.
fn texts(template: &Template, key: &str, scope: &mut Scope) -> Result<Vec<String>, Fault> {
    Ok(template.list(key, scope, Scope::text)?.into_iter().filter(|text| !text.is_empty()).collect())
}

/// Puts a `#define` for each upper-case name before the source, or after its `#version`. The name of a
/// specialisation constant sets that constant instead.
fn with_macros(mut text: String, language: Language, scope: &mut Scope) -> Result<String, Fault> {
    if matches!(language, Language::LlvmIr | Language::Mir | Language::SpirvAsm) {
        return Ok(text);
    }
    let mut macros = String::new();
    let constants = specialize::declared(&text);
    let is_macro = |node: &&Node| {
        !(node.key.contains(char::is_lowercase)
            || specialize::is_shader(language) && constants.iter().any(|(_, name)| **name == *node.key))
    };
    for node in scope.definitions().iter().filter(is_macro) {
        match scope.text(node) {
            Ok(value) => macros.extend(["#define ", &node.key, " ", &value.trim_end().replace('\n', " \\\n"), "\n"]),
            // An inherited definition need not make sense for a source that never uses it.
            Err(_) if !text.split(|letter| !in_word(letter)).any(|word| *word == *node.key) => {}
            Err(fault) => return Err(fault),
        }
    }
    let is_version =
        |line: &str| line.trim_start().strip_prefix('#').is_some_and(|rest| rest.trim_start().starts_with("version"));
    let lines = text.split_inclusive('\n');
    let preamble = lines.clone().position(is_version).filter(|_| language == Language::Glsl).map_or(0, |line| line + 1);
    text.insert_str(lines.take(preamble).map(str::len).sum(), &macros);
    Ok(text)
}

fn add_work(recipe: &Recipe, scope: &mut Scope, job: &mut Job) -> Result<(), Unlowered> {
    let Recipe { template, programs, data: files, .. } = recipe;
    let spelled = |scope: &mut Scope, node: &Node| match scope.text(node)? {
        word if word.is_empty() => Ok(None),
        word => feature(&word).map(|name| Some(Requirement::Feature(name))).map_err(|message| node.fault(message)),
    };
    for feature in template.list("requires", scope, spelled)?.into_iter().flatten() {
        if !job.work.requires.contains(&feature) {
            job.work.requires.push(feature);
        }
    }
    job.measure = template.get("measure").map(|node| deserialize(node, scope)).transpose()?;

    let nodes = template.get("arg").map_or(&[][..], Node::items);
    let (parameters, values) = parameter::lower(nodes, scope, files, &mut job.work)?;
    let draw = template.get("draw");
    if nodes.is_empty() && draw.is_none() {
        if let Some(node) = ["measure", "step", "times", "indirect"].iter().find_map(|key| template.get(key)) {
            return Err(node
                .fault("a case without arguments is not launched, so there is nothing to measure or repeat")
                .into());
        }
        steps::only_compiled(template, scope, &mut job.work)?;
        return Ok(rules::lower(template, scope, job)?);
    }
    let picture = draw.map(|table| Picture::clear(table, scope, &mut job.work)).transpose()?;
    let steps = Steps { case: template, programs, parameters: &parameters, files, picture: picture.as_ref() };
    steps.lower(scope, &mut job.work)?;
    let is_plain = matches!(&job.work.commands[..], [Command::Launch(launch)] if launch.indirect.is_none());
    if let Some(node) = template.get("measure").filter(|_| !is_plain || !job.work.images.is_empty()) {
        return Err(node.fault("only one direct launch over buffers can be measured").into());
    }
    if let Some((picture, table)) = picture.zip(draw) {
        picture.check(table, scope, files, job)?;
    } else if values.iter().all(|(_, check)| check.checked().next().is_none()) {
        return Err(nodes[0].fault("no element has an `expect`, so the launch could not fail").into());
    }
    for (readback, (place, check)) in (usize::from(draw.is_some())..).zip(values) {
        job.work.commands.push(match place {
            Place::Buffer(buffer) => Command::Read { buffer },
            Place::Image(level) => Command::ReadImage(level),
        });
        job.checks.push(Check::Values(ValueCheck { readback, ..check }));
    }
    Ok(rules::lower(template, scope, job)?)
}

/// Reads a key that has a type of its own.
fn deserialize<T: DeserializeOwned>(node: &Node, scope: &mut Scope) -> Result<T, Fault> {
    substituted(node, scope)?.try_into().map_err(|error| node.fault(toml_problem(Path::new(""), "", &error).message))
}

fn substituted(node: &Node, scope: &mut Scope) -> Result<toml::Value, Fault> {
    Ok(match &node.data {
        Data::Flag(flag) => (*flag).into(),
        Data::List(items) => items.iter().map(|item| substituted(item, scope)).collect::<Result<Vec<_>, _>>()?.into(),
        Data::Table(entries) => {
            let entries = entries.iter().map(|entry| Ok((entry.key.to_string(), substituted(entry, scope)?)));
            entries.collect::<Result<toml::Table, Fault>>()?.into()
        }
        _ => match scope.plain(node).map_err(|message| node.fault(message))? {
            Value::Int(value) => i64::try_from(value).map_err(|_| node.fault("the integer is too large"))?.into(),
            Value::Float(value) => value.into(),
            text => text.to_string().into(),
        },
    })
}
