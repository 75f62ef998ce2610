//! AmberScript, as `docs/amber_script.md` of the Amber project defines it.

mod bind;
mod buffer;
mod command;
mod pipeline;
mod shader;
mod state;
mod types;

use std::collections::HashMap;
use std::time::Duration;

use super::fault::{Fault, Parsed, refuse};
use super::script::{MAX_OBJECTS, Script};
use super::words::{Words, unknown};

/// Statements that declare something. Most may take several lines.
const DECLARATIONS: &[&str] =
    &["BUFFER", "DERIVE_PIPELINE", "IMAGE", "PIPELINE", "REPEAT", "SAMPLER", "SHADER", "STRUCT", "VIRTUAL_FILE"];
const SETTINGS: &[&str] = &["DEVICE_EXTENSION", "DEVICE_FEATURE", "DEVICE_PROPERTY", "INSTANCE_EXTENSION", "SET"];
const RAY_TRACING: Fault = Fault::Unsupported("ray tracing");

pub fn read(text: &str, script: &mut Script) {
    let mut parser = Parser {
        words: Words::new(text, 1),
        script,
        buffers: Names::new("buffer"),
        samplers: Names::new("sampler"),
        shaders: Names::new("shader"),
        structs: Names::new("struct"),
        files: Names::new("virtual file"),
        pipelines: Names::new("pipeline"),
        drafts: Vec::new(),
        repeated: 0,
        cells: 0,
    };
    while !parser.script.stopped()
        && let Some(word) = parser.words.further()
    {
        let result = parser.statement(word).and_then(|()| parser.words.finish());
        if !parser.script.note(parser.words.line, result) {
            parser.recover(!SETTINGS.contains(&word) && !command::COMMANDS.contains(&word));
        }
    }
    if parser.script.steps.is_empty() {
        let result = parser.compile_only();
        parser.script.note(1, result);
    }
}

/// The things of one kind, by name. One whose declaration was wrong has no value.
struct Names<'t, T> {
    kind: &'static str,
    known: HashMap<&'t str, Option<T>>,
}

impl<'t, T> Names<'t, T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, known: HashMap::new() }
    }

    /// Reads a new name.
    fn declare(&mut self, words: &mut Words<'t>) -> Parsed<&'t str> {
        let name = words.word("the name")?;
        if self.known.len() >= MAX_OBJECTS {
            refuse!("the script has more than the limit of {MAX_OBJECTS} {}s", self.kind);
        }
        if self.known.contains_key(name) {
            refuse!("there is already a {} called `{name}`", self.kind);
        }
        self.known.insert(name, None);
        Ok(name)
    }

    fn define(&mut self, name: &'t str, value: T) {
        self.known.insert(name, Some(value));
    }

    fn get(&self, name: &str) -> Parsed<&T> {
        let found = self.known.get(name).ok_or_else(|| {
            let mut known: Vec<_> = self.known.keys().copied().collect();
            known.sort_unstable();
            unknown(self.kind, name, known)
        });
        found?.as_ref().ok_or(Fault::Follows)
    }

    /// Reads the name of one that exists.
    fn find(&self, words: &mut Words) -> Parsed<&T> {
        self.get(words.word(&format!("the name of a {}", self.kind))?)
    }
}

struct Parser<'t, 's, 'a> {
    words: Words<'t>,
    script: &'s mut Script<'a>,
    /// Indices of resources.
    buffers: Names<'t, usize>,
    samplers: Names<'t, usize>,
    shaders: Names<'t, shader::Source>,
    structs: Names<'t, types::Layouts>,
    files: Names<'t, &'t str>,
    /// Indices of drafts.
    pipelines: Names<'t, usize>,
    drafts: Vec<pipeline::Draft<'t>>,
    /// How many bytes of the script have been read again for a `REPEAT`.
    repeated: usize,
    /// How many cells of grids have been drawn.
    cells: u64,
}

impl Parser<'_, '_, '_> {
    fn statement(&mut self, word: &str) -> Parsed {
        match word {
            "BUFFER" | "IMAGE" => self.buffer(word == "IMAGE"),
            "STRUCT" => self.structure(),
            "SAMPLER" => self.sampler(),
            "SHADER" => self.shader(),
            "VIRTUAL_FILE" => self.virtual_file(),
            "PIPELINE" => self.pipeline(),
            "DERIVE_PIPELINE" => self.derived_pipeline(),
            "REPEAT" => self.repeat(),
            "ACCELERATION_STRUCTURE" => Err(RAY_TRACING),
            "SET" => {
                self.words.keyword("ENGINE_DATA")?;
                self.script.fence_timeout =
                    Some(Duration::from_millis(self.words.after::<u32>("fence_timeout_ms")?.into()));
                Ok(())
            }
            _ if SETTINGS.contains(&word) => self.script.require(self.words.word("the name")?),
            _ if command::COMMANDS.contains(&word) => self.command(word),
            _ => Err(unknown("command", word, all_statements())),
        }
    }

    /// Moves on after a fault, to the next line, or to the next statement if this one may be a block.
    fn recover(&mut self, block: bool) {
        loop {
            self.words.skip_line();
            let mut ahead = self.words;
            match ahead.further() {
                Some(word) if block && !all_statements().any(|known| known == word) => self.words = ahead,
                _ => return,
            }
        }
    }
}

fn all_statements() -> impl Iterator<Item = &'static str> {
    DECLARATIONS.iter().chain(SETTINGS).chain(command::COMMANDS).copied()
}
