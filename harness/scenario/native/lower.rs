//! Builds the job of one case.

use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::arguments;
use super::draw;
use super::elements::DataFiles;
use super::formula::{Scope, Value, in_word};
use super::node::{Data, Fault, Node, Unlowered};
use super::rules;
use super::template::{Template, Variant};
use crate::input::{Problem, toml_problem};
use crate::job::{Check, Command, Job, Language, Launch, Program, Requirement, Stage, Standard, ValueCheck, feature};
use crate::scenario::source::{Kind, Source};

const MAX_REPEAT: u32 = 1000;

/// All that it takes to build one job. Nearly all of it is shared with the other cases of the file.
pub struct Recipe {
    pub file: Arc<Path>,
    pub template: Arc<Template>,
    pub combination: usize,
    pub variant: Variant,
    /// The case's own source is the last.
    pub sources: Vec<(Arc<Source>, Kind)>,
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
        add_work(&self.template, &mut scope, &self.data, &mut job).map_err(|why| why.in_file(&self.file))?;
        Ok(job)
    }

    fn configure(&self, program: Program, scope: &mut Scope) -> Result<Program, Fault> {
        let template = &self.template;
        let standard = word(template, "standard", scope)?.zip(template.get("standard"));
        let standard = standard.map(|(word, node)| word.parse::<Standard>().map_err(|error| node.fault(error)));
        Ok(Program {
            entry: word(template, "entry", scope)?,
            opt: self.variant.opt,
            standard: standard.transpose()?,
            flags: texts(template, "flags", scope)?,
            compiles: template.get("repeat").map_or(Ok(1), |node| scope.whole(node, 1..=MAX_REPEAT))?,
            ..program
        })
    }
}

/// A key that a compiler is given, and so must not look like a flag or a path.
fn word(template: &Template, key: &str, scope: &mut Scope) -> Result<Option<String>, Fault> {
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

/// Puts a `#define` for each upper-case name before the source, or after its `#version`.
fn with_macros(mut text: String, language: Language, scope: &mut Scope) -> Result<String, Fault> {
    if matches!(language, Language::LlvmIr | Language::SpirvAsm) {
        return Ok(text);
    }
    let mut macros = String::new();
    for node in scope.definitions().iter().filter(|node| !node.key.contains(char::is_lowercase)) {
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

fn add_work(template: &Template, scope: &mut Scope, data: &DataFiles, job: &mut Job) -> Result<(), Unlowered> {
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
    let (args, values) = arguments::lower(nodes, scope, data, &mut job.work.buffers)?;
    if let Some(node) = template.get("draw") {
        draw::lower(node, scope, data, &args, job)?;
    } else if let Some(first) = nodes.first() {
        if job.work.programs.iter().any(|program| program.stage != Stage::Compute) {
            return Err(first.fault("only a kernel can be launched; a fragment shader needs `draw`").into());
        }
        if values.iter().all(|(_, check)| check.checked().next().is_none()) {
            return Err(first.fault("no element has an `expect`, so the launch could not fail").into());
        }
        job.work.commands.push(Command::Launch(Launch { args, ..grid(template, scope)? }));
    } else if let Some(node) = template.get("measure") {
        return Err(node.fault("a case without arguments is not launched, so there is nothing to measure").into());
    }
    let reads = |command: &&Command| matches!(command, Command::ReadImage(_));
    let pictures = job.work.commands.iter().filter(reads).count();
    for (readback, (buffer, check)) in (pictures..).zip(values) {
        job.work.commands.push(Command::Read { buffer });
        job.checks.push(Check::Values(ValueCheck { readback, ..check }));
    }
    Ok(rules::lower(template, scope, job)?)
}

/// A launch with its sizes, all in the same number of dimensions.
fn grid(template: &Template, scope: &mut Scope) -> Result<Launch, Fault> {
    let mut sizes = |key, least| match template.list(key, scope, |scope, node| scope.whole(node, least..=u32::MAX))? {
        sizes if sizes.len() <= 3 => Ok(sizes),
        _ => Err(template
            .get(key)
            .map_or_else(|| template.fault(key), |node| node.fault("there are at most 3 dimensions"))),
    };
    let (mut groups, mut threads, mut offset) = (sizes("groups", 1)?, sizes("threads", 1)?, sizes("offset", 0)?);
    let dimensions = groups.len().max(threads.len()).max(offset.len()).max(1);
    groups.resize(dimensions, 1);
    for (sizes, filler) in [(&mut threads, 1), (&mut offset, 0)] {
        sizes.resize(if sizes.is_empty() { 0 } else { dimensions }, filler);
    }
    Ok(Launch { groups, threads, offset, ..Launch::default() })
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
