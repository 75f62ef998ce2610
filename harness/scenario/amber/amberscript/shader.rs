//! `SHADER` and `VIRTUAL_FILE`.

use std::rc::Rc;

use super::{Parser, RAY_TRACING};
use crate::input::Files;
use crate::job::{Language, Program, Stage};
use crate::scenario::amber::fault::{Fault, Parsed, refuse};
use crate::scenario::amber::shader::{environment, from_binary, from_hex, passthrough};
use crate::scenario::amber::words::Words;

const MAX_INCLUDE_DEPTH: usize = 16;
const RAY_STAGES: [&str; 6] = ["ray_generation", "any_hit", "closest_hit", "miss", "intersection", "callable"];

#[derive(Clone)]
pub struct Source {
    pub program: Rc<Program>,
    /// `None` in a module that holds shaders of several stages.
    pub stage: Option<Stage>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Passthrough,
    Text(Language),
    Hex,
    Binary,
}

/// Reads a shader type; `multi` is `None`.
pub fn stage(words: &mut Words) -> Parsed<Option<Stage>> {
    if words.peek().is_some_and(|word| RAY_STAGES.contains(&word)) {
        return Err(RAY_TRACING);
    }
    let stages = [
        ("vertex", Some(Stage::Vertex)),
        ("tessellation_control", Some(Stage::TessellationControl)),
        ("tessellation_evaluation", Some(Stage::TessellationEvaluation)),
        ("geometry", Some(Stage::Geometry)),
        ("fragment", Some(Stage::Fragment)),
        ("compute", Some(Stage::Compute)),
        ("multi", None),
    ];
    words.choice("shader type", &stages)
}

impl<'t> Parser<'t, '_, '_> {
    pub(super) fn shader(&mut self) -> Parsed {
        // The name is declared even after a wrong type, so that using it is no second problem.
        let stage = stage(&mut self.words);
        let name = self.shaders.declare(&mut self.words);
        let (stage, name) = (stage?, name?);
        let forms = [
            ("PASSTHROUGH", Form::Passthrough),
            ("GLSL", Form::Text(Language::Glsl)),
            ("HLSL", Form::Text(Language::Hlsl)),
            ("OPENCL-C", Form::Text(Language::OpenclC)),
            ("SPIRV-ASM", Form::Text(Language::SpirvAsm)),
            ("SPIRV-HEX", Form::Hex),
            ("SPIRV-BIN", Form::Binary),
        ];
        let program = match self.words.choice("shader format", &forms)? {
            Form::Passthrough if stage == Some(Stage::Vertex) => passthrough(name),
            Form::Passthrough => refuse!("only a vertex shader can be PASSTHROUGH"),
            Form::Text(Language::OpenclC) => {
                return Err(Fault::Unsupported("OPENCL-C, which Amber compiles with clspv,"));
            }
            Form::Text(Language::Glsl | Language::Hlsl) if stage.is_none() => refuse!("a multi shader must be SPIR-V"),
            form => Program { name: name.into(), ..self.program(form)? },
        };
        self.script.spend(program.source.bytes().len())?;
        self.shaders.define(name, Source { program: Rc::new(program), stage });
        Ok(())
    }

    fn program(&mut self, form: Form) -> Parsed<Program> {
        let standard = self.words.eat("TARGET_ENV").then(|| self.words.word("the target environment")).transpose()?;
        let standard = standard.map(environment).transpose()?;
        // A binary module says its own version.
        let module = |source| Program { language: Language::SpirvAsm, source, ..Program::default() };
        let (mut path, mut text) = ("", String::new());
        if form == Form::Binary {
            self.words.keyword("FILE")?;
            return from_binary(&self.script.read(self.words.word("the name of the file")?, Files::bytes)?).map(module);
        } else if self.words.eat("FILE") {
            path = self.words.word("the name of the file")?;
            text = self.script.read(path, Files::source)?;
        } else if self.words.eat("VIRTUAL_FILE") {
            path = self.words.word("the name of the file")?;
            text.push_str(self.files.get(path.trim_start_matches("./"))?);
        } else {
            text.push_str(self.words.verbatim("SHADER")?);
        }
        if text.trim().is_empty() {
            refuse!("the shader is empty");
        }
        let Form::Text(language) = form else { return from_hex(&text).map(module) };
        let text = if language == Language::Hlsl { self.with_includes(&text, path, 0)? } else { text };
        Ok(Program { language, source: text.into(), standard, ..Program::default() })
    }

    /// Replaces each `#include` of the file `path` by a virtual file, or else by a real one.
    fn with_includes(&mut self, text: &str, path: &str, depth: usize) -> Parsed<String> {
        if depth > MAX_INCLUDE_DEPTH {
            refuse!("#include nests deeper than the limit of {MAX_INCLUDE_DEPTH}, at {path}");
        }
        // The fixed part bounds how many files are included, however small they are.
        self.script.spend(text.len() + (64 << 10))?;
        let mut whole = String::new();
        for line in text.lines() {
            match line.trim().strip_prefix("#include").and_then(|rest| rest.split(['"', '<', '>']).nth(1)) {
                Some(name) => {
                    let name = name.trim_start_matches("./");
                    let beside =
                        path.rsplit_once('/').map_or_else(|| name.to_owned(), |(folder, _)| format!("{folder}/{name}"));
                    let found =
                        [&beside, name].into_iter().find_map(|path| Some((path, (*self.files.known.get(path)?)?)));
                    whole += &match found {
                        Some((path, text)) => self.with_includes(text, path, depth + 1)?,
                        None => {
                            let text = self.script.read(&beside, Files::source)?;
                            self.with_includes(&text, &beside, depth + 1)?
                        }
                    };
                }
                None => whole.extend([line, "\n"]),
            }
        }
        Ok(whole)
    }

    pub(super) fn virtual_file(&mut self) -> Parsed {
        let name = self.files.declare(&mut self.words)?;
        let text = self.words.verbatim("VIRTUAL_FILE")?;
        self.files.define(name.trim_start_matches("./"), text);
        Ok(())
    }
}
