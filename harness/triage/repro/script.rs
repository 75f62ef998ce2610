//! The commands that repeat a failure, and the files that they read.

use std::path::Path;

use super::private::Private;
use super::{Failure, amber};
use crate::backend::{Api, CompilerPart, Linking, Parts, SPIRV_TOOLS};
use crate::job::{Check, CodeKind, IsaCheck, Language, Outcome, Phase, Program, Source};
use crate::pins::Pin;
use crate::report::text::line;
use crate::run::Runner;
use crate::scenario::{self, Inexpressible};

#[derive(Default)]
pub struct Script {
    /// How to get the tools, and where they are.
    pub setup: Vec<String>,
    pub commands: Vec<String>,
    /// The inputs of the commands.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Script {
    pub fn of(failure: &Failure, runner: &Runner, private: &Private) -> Self {
        let mut script = Self::default();
        match failure.compiler().filter(|compiler| compiler.kind.entry().invocation.is_some()) {
            Some(compiler) => script.compile(failure, compiler, private),
            None => script.on_driver(failure, runner, private),
        }
        script
    }

    pub fn text(&self, failure: &Failure, private: &Private) -> String {
        let expected = private.hide(&line(&failure.attempt.finding.to_string()));
        let [setup, commands] = [&self.setup, &self.commands].map(|lines| lines.join("\n"));
        format!("#!/bin/sh\n# Expect {expected}\ncd \"$(dirname \"$0\")\" || exit\n\n{setup}\n\nset -ex\n{commands}\n")
    }

    /// Sets a variable to a tool: the user's choice, or else the one that was used, or else the one on the search path.
    fn tool(&mut self, path: &Path, private: &Private) -> String {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let variable = name.to_uppercase().replace(['-', '.'], "_");
        let used = private.quote(&path.to_string_lossy());
        let choice = format!("[ -n \"${variable}\" ] || {variable}=$(command -v {used} || echo {name})");
        if !self.setup.contains(&choice) {
            self.setup.push(choice);
        }
        format!("\"${variable}\"")
    }

    fn command(&mut self, argv: &[String], input: &str, prefix: &str, private: &Private) {
        let words = std::iter::once(self.tool(Path::new(&argv[0]), private))
            .chain(argv[1..].iter().map(|word| private.quote(word)));
        self.commands.push(format!("{prefix}{} <{input}", words.collect::<Vec<_>>().join(" ")));
    }

    fn compile(&mut self, failure: &Failure, at_fault: &CompilerPart, private: &Private) {
        let (job, identity, parts) = (&failure.subject.job, failure.record.identity.as_ref(), &failure.target.parts);
        self.setup.extend(packages(&Parts { compilers: vec![at_fault.clone()], executor: None }));
        let mut work = job.work.clone();
        parts.add_flags(&mut work);
        let arch = identity.and_then(|identity| identity.arch.as_deref()).or(parts.arch()).or(job.work.arch.as_deref());
        for (index, program) in work.programs.iter().enumerate() {
            let Some((_, part)) = parts.compiler_for(program) else { continue };
            // An LLVM of the user's has told its version by now.
            let asked = identity.and_then(|identity| identity.llvm_version).map(|major| format!("{major}.0"));
            let part = CompilerPart { version: part.version.clone().or(asked), ..part.clone() };
            let Some((compiler, validators)) = part.commands(&work, index, arch) else { continue };
            if program.flags.iter().any(|flag| flag.starts_with("-I") || flag.starts_with("-i")) {
                self.setup
                    .push("# The flags name headers that are not in this folder. Add them before you send it.".into());
            }
            let mut output = if compiler.makes == CodeKind::Spirv { "output.spv" } else { "output.s" }.to_owned();
            if let Source::Spirv(module) = &program.source {
                output = self.add_input("input", index, "spv", module.clone());
            } else {
                let input = self.add_source(program, index, &compiler.input);
                self.command(&compiler.argv(&output), &input, deadline(failure), private);
                let (undefined, bitcode) = (&failure.attempt.seen.linked_symbols, "library.bc");
                if let Some(Linking { library, program }) = part.linking(&work, index, arch, undefined, bitcode) {
                    if let Some(library) = library {
                        let source = self.add_input("library", index, "cl", library.input.clone().into());
                        self.command(&library.argv(bitcode), &source, deadline(failure), private);
                    }
                    self.command(&program.argv(&output), &input, deadline(failure), private);
                }
            }
            if failure.attempt.finding.outcome == Outcome::Invalid || compiler.makes == CodeKind::Spirv {
                validators.iter().for_each(|argv| self.command(argv, &output, "", private));
            }
            if !program.passes.is_empty() {
                let optimiser = part.program("spirv-opt").unwrap_or_else(|| part.validator(SPIRV_TOOLS, "spirv-opt"));
                let start = [optimiser.display().to_string(), format!("--target-env={}", compiler.environment)];
                let argv = [&start[..], &program.passes, &["-", "-o", "optimised.spv"].map(String::from)].concat();
                self.command(&argv, &output, deadline(failure), private);
                validators.iter().for_each(|argv| self.command(argv, "optimised.spv", "", private));
            }
        }
        if matches!(failure.attempt.finding.outcome, Outcome::Wrong | Outcome::Accepted) {
            self.commands.extend(job.checks.iter().filter_map(rule));
        }
    }

    fn on_driver(&mut self, failure: &Failure, runner: &Runner, private: &Private) {
        let (job, target) = (&failure.subject.job, failure.target);
        self.setup.extend(packages(&target.parts));
        self.setup
            .push("# The driver's settings, as they were. Leave them out to try the machine's own driver.".into());
        self.setup.extend(
            failure.record.environment.iter().map(|(name, value)| format!("export {name}={}", private.quote(value))),
        );
        let seen = &failure.attempt.seen;
        let written = match target.parts.api() {
            _ if !seen.overruns.is_empty() || !seen.modified.is_empty() => {
                Inexpressible::because("neither Amber nor piglit checks for stray writes")
            }
            Api::Vulkan => amber::script(runner, target, failure.subject).map(|text| ("repro.amber", text, "amber")),
            Api::Opencl => scenario::as_piglit(&failure.subject.case, job)
                .map(|text| ("repro.cl", text, "/usr/lib/x86_64-linux-gnu/piglit/bin/cl-program-tester")),
            _ => Inexpressible::because("neither Amber nor piglit runs HIP or CUDA"),
        };
        let arch = job.work.arch.as_deref().or(target.parts.arch());
        match (written, job.work.programs.as_slice()) {
            (Ok((file, text, tool)), _) => {
                let tool = self.tool(Path::new(tool), private);
                self.files.push((file.into(), text.into()));
                self.commands.extend([
                    format!("if command -v {tool} >/dev/null; then"),
                    format!("  {}{tool} {file}", deadline(failure)),
                    "else".into(),
                    format!("  {}", run_scenario(failure, private)),
                    "fi".into(),
                ]);
            }
            (Err(_), [program])
                if matches!(program.language, Language::Hip | Language::Cuda)
                    && failure.attempt.finding.phase == Phase::Compile =>
            {
                let input = self.add_source(program, 0, program.text());
                let (tool, flags, flag) = match target.parts.api() {
                    Api::Cuda => ("nvcc", "-x cu -cubin", "-arch"),
                    _ => ("hipcc", "-x hip -include hip/hip_runtime.h --genco", "--offload-arch"),
                };
                let tool = self.tool(Path::new(tool), private);
                let words = arch.map(|arch| format!("{flag}={arch}")).into_iter().chain(program.flags.iter().cloned());
                let words: String = words.map(|word| format!(" {}", private.quote(&word))).collect();
                self.setup
                    .push("# It failed in the run-time compiler. This is the offline one of the same toolkit.".into());
                self.commands.push(format!("{}{tool} {flags}{words} {input} -o output.bin", deadline(failure)));
            }
            (Err(why), _) => {
                self.setup.push(format!("# This one needs gpu-gauntlet, since {}.", private.hide(&line(&why.0))));
                self.commands.push(run_scenario(failure, private));
            }
        }
    }

    fn add_source(&mut self, program: &Program, index: usize, text: &str) -> String {
        self.add_input("input", index, program.extension().unwrap_or("txt"), text.into())
    }

    fn add_input(&mut self, stem: &str, index: usize, extension: &str, contents: Vec<u8>) -> String {
        let name = if index == 0 { format!("{stem}.{extension}") } else { format!("{stem}-{index}.{extension}") };
        self.files.push((name.clone(), contents));
        name
    }
}

/// The command that runs `scenario/`. No expectation may forgive the failure, and the results stay out of the folder.
fn run_scenario(failure: &Failure, private: &Private) -> String {
    let words = ["--target", &failure.target.name].into_iter().chain(failure.own.iter().map(String::as_str));
    let processor = failure.subject.job.work.arch.as_deref().filter(|_| failure.target.parts.is_emulated());
    let words = words.chain(processor.into_iter().flat_map(|processor| ["--arch", processor]));
    let words: String = words.map(|word| format!(" {}", private.quote(word))).collect();
    format!("gauntlet run --suite scenario{words} --expectations \"$(mktemp -d)\" --output \"$(mktemp -d)\"")
}

fn deadline(failure: &Failure) -> &'static str {
    if failure.attempt.finding.outcome == Outcome::Hang { "timeout -s KILL 60 " } else { "" }
}

/// What the compiled code is held to, as a comment or as a command that fails.
fn rule(check: &Check) -> Option<String> {
    let comment = |text: &str| Some(format!("# {text}"));
    match check {
        Check::Rejected { .. } => Some("echo 'The input is invalid, yet it was compiled' >&2; false".into()),
        Check::Isa(IsaCheck::FinalExport) => {
            comment("In the output, a wave can reach s_endpgm with no final export (exp ... done).")
        }
        Check::Isa(IsaCheck::Pattern { pattern, min, max, .. }) => {
            let times = max.map_or_else(|| format!("at least {min}"), |max| format!("{min} to {max}"));
            comment(&format!(
                "The output, without its comments, must match /{}/ {times} times.",
                pattern.replace('\n', r"\n")
            ))
        }
        Check::Deterministic => comment("Every compile must give the same output."),
        _ => None,
    }
}

/// The conda packages that hold a pinned target's tools.
fn packages(parts: &Parts) -> Vec<String> {
    const WANTED: &str = "llvm-tools clang glslang spirv-tools mesa-lavapipe pocl-cpu hip-runtime-amd lld \
        rocm-device-libs cuda-nvcc-tools cuda-nvvm-tools";
    let specification = |file: &str| {
        let mut parts = file.rsplitn(3, '-').skip(1);
        let (version, name) = (parts.next()?, parts.next()?);
        WANTED.split(' ').any(|wanted| wanted == name).then(|| format!(" {name}={version}"))
    };
    let command = |pin: &'static Pin| {
        let packages: String = pin.packages().filter_map(|package| specification(package.file_name())).collect();
        format!("# To get {0}: micromamba create --prefix ./{0} --channel conda-forge{packages}", pin.name)
    };
    parts.pins().iter().filter_map(|pin| Pin::named(pin)).map(command).collect()
}
