//! The commands that repeat a failure, and the files that they read.

use super::private::Private;
use super::tools::{GET_AMBER, GET_GAUNTLET, GET_PIGLIT, Tools};
use super::{Failure, amber};
use crate::backend::{Api, CompilerPart, Linking, SPIRV_TOOLS};
use crate::job::{Check, CodeKind, IsaCheck, Job, Language, Outcome, Phase, Program, Source};
use crate::report::text::line;
use crate::run::Runner;
use crate::scenario::{self, Inexpressible};
use crate::targets::user_variables;

pub struct Script<'a> {
    /// The subject's job, with flags that hold in the report's folder.
    job: &'a Job,
    tools: Tools<'a>,
    pub commands: Vec<String>,
    /// The inputs of the commands.
    pub files: Vec<(String, Vec<u8>)>,
}

impl<'a> Script<'a> {
    pub fn of(failure: &Failure, job: &'a Job, runner: &Runner, private: &'a Private) -> Self {
        let parts = &failure.target.parts;
        let tools = Tools::new(parts, failure.cache, private);
        let mut script = Self { job, tools, commands: Vec::new(), files: Vec::new() };
        if failure.compiler().is_some_and(|compiler| compiler.kind.entry().invocation.is_some()) {
            script.compile(failure);
            if failure.attempt.finding.outcome == Outcome::Wrong {
                script.run_scenario(failure, "no other tool checks that rule");
            }
        } else if parts.is_emulated() {
            // The code that went wrong is what a maintainer reads first, but gauntlet can do without it.
            script.compile(failure);
            script.commands.iter_mut().for_each(|command| *command += " || true");
            script.run_scenario(failure, "it holds the emulator");
        } else {
            script.on_driver(failure, runner);
        }
        script
    }

    pub fn text(&self, failure: &Failure) -> String {
        let expected = self.tools.private.hide(&line(&failure.attempt.finding.to_string()));
        let [setup, commands] = [&self.tools.lines, &self.commands].map(|lines| lines.join("\n"));
        format!("#!/bin/sh\n# Expect {expected}\ncd \"$(dirname \"$0\")\" || exit\n\n{setup}\n\nset -ex\n{commands}\n")
    }

    fn command(&mut self, argv: &[String], input: &str, prefix: &str) {
        let mut words = vec![self.tools.tool(&argv[0])];
        words.extend(argv[1..].iter().map(|word| self.tools.word(word)));
        self.commands.push(format!("{prefix}{} <{input}", words.join(" ")));
    }

    fn run_scenario(&mut self, failure: &Failure, why: &str) {
        self.commands.extend([
            format!("# This needs gpu-gauntlet, since {}.", self.tools.private.hide(&line(why))),
            format!("command -v gauntlet >/dev/null || {{ echo '{GET_GAUNTLET}' >&2; exit 127; }}"),
            scenario_command(failure, self.tools.private),
        ]);
    }

    fn compile(&mut self, failure: &Failure) {
        let (job, identity, parts) = (self.job, failure.record.identity.as_ref(), &failure.target.parts);
        let mut work = job.work.clone();
        parts.add_flags(&mut work);
        work.programs.iter_mut().for_each(|program| program.remove_flags(&failure.attempt.seen.unknown_flags));
        let arch = identity.and_then(|identity| identity.arch.as_deref()).or(parts.arch()).or(job.work.arch.as_deref());
        for (index, program) in work.programs.iter().enumerate() {
            let Some((_, part)) = parts.compiler_for(program) else { continue };
            // An LLVM of the user's has told its version by now.
            let asked = identity.and_then(|identity| identity.llvm_version).map(|major| format!("{major}.0"));
            let part = CompilerPart { version: part.version.clone().or(asked), ..part.clone() };
            let Some((compiler, validators)) = part.commands(&work, index, arch) else { continue };
            let mut output = if compiler.makes == CodeKind::Spirv { "output.spv" } else { "output.s" }.to_owned();
            if let Source::Spirv(module) = &program.source {
                output = self.add_input("input", index, "spv", module.clone());
            } else {
                let input = self.add_source(program, index, &compiler.input);
                self.command(&compiler.argv(&output), &input, deadline(failure));
                let (undefined, bitcode) = (&failure.attempt.seen.linked_symbols, "library.bc");
                if let Some(Linking { library, program }) = part.linking(&work, index, arch, undefined, bitcode) {
                    if let Some(library) = library {
                        let source = self.add_input("library", index, "cl", library.input.clone());
                        self.command(&library.argv(bitcode), &source, deadline(failure));
                    }
                    self.command(&program.argv(&output), &input, deadline(failure));
                }
            }
            if failure.attempt.finding.outcome == Outcome::Invalid || compiler.makes == CodeKind::Spirv {
                validators.iter().for_each(|argv| self.command(argv, &output, ""));
            }
            if !program.passes.is_empty() {
                let optimiser = part.program("spirv-opt").unwrap_or_else(|| part.validator(SPIRV_TOOLS, "spirv-opt"));
                let start = [optimiser.display().to_string(), format!("--target-env={}", compiler.environment)];
                let argv = [&start[..], &program.passes, &["-", "-o", "optimised.spv"].map(String::from)].concat();
                self.command(&argv, &output, deadline(failure));
                validators.iter().for_each(|argv| self.command(argv, "optimised.spv", ""));
            }
        }
        if matches!(failure.attempt.finding.outcome, Outcome::Wrong | Outcome::Accepted) {
            self.commands.extend(job.checks.iter().filter_map(rule));
        }
    }

    fn on_driver(&mut self, failure: &Failure, runner: &Runner) {
        let (job, target) = (self.job, failure.target);
        // Without its wrapper the target's own settings load nothing, and `gauntlet` makes them again.
        let users = user_variables();
        let is_needed = |(name, _): &(&String, _)| target.wrapper.is_empty() || users.contains_key(*name);
        let settings = failure.record.environment.iter().filter(is_needed);
        let settings: Vec<_> =
            settings.map(|(name, value)| format!("export {name}={}", self.tools.word(value))).collect();
        if !settings.is_empty() {
            let comment = "# The driver's settings, as they were. Leave them out to try the machine's own driver.";
            self.tools.add(comment.into());
        }
        self.tools.lines.extend(settings);
        let seen = &failure.attempt.seen;
        let written = match target.parts.api() {
            _ if !seen.overruns.is_empty() || !seen.modified.is_empty() => {
                Inexpressible::because("neither Amber nor piglit checks for stray writes")
            }
            Api::Vulkan => {
                amber::script(runner, target, failure.subject).map(|text| ("repro.amber", text, "amber", GET_AMBER))
            }
            Api::Opencl => scenario::as_piglit(&failure.subject.case, job)
                .map(|text| ("repro.cl", text, "/usr/lib/x86_64-linux-gnu/piglit/bin/cl-program-tester", GET_PIGLIT)),
            _ => Inexpressible::because("neither Amber nor piglit runs HIP or CUDA"),
        };
        let arch = job.work.arch.as_deref().or(target.parts.arch());
        match (written, job.work.programs.as_slice()) {
            (Ok((file, text, ..)), _) if !target.wrapper.is_empty() => {
                self.files.push((file.into(), text.into()));
                let settings = failure.record.environment.iter().filter(|(name, _)| !name.starts_with("VK_"));
                let words = settings.map(|(name, value)| format!("{name}={value}")).chain(target.wrapper.clone());
                let start = self.tools.private.hide(&line(&words.collect::<Vec<_>>().join(" ")));
                self.commands.push(format!("# {file} shows the same on that driver, which was started with: {start}"));
                self.run_scenario(failure, "the driver starts only through another program");
            }
            (Ok((file, text, tool, how)), _) => {
                let tool = self.tools.tool(tool);
                self.files.push((file.into(), text.into()));
                self.commands.extend([
                    format!("if command -v {tool} >/dev/null; then"),
                    format!("  {}{tool} {file}", deadline(failure)),
                    "elif command -v gauntlet >/dev/null; then".into(),
                    format!("  {}", scenario_command(failure, self.tools.private)),
                    "else".into(),
                    format!("  echo 'One of two tools is needed. {how}' >&2"),
                    format!("  echo '{GET_GAUNTLET}' >&2"),
                    "  exit 127".into(),
                    "fi".into(),
                ]);
            }
            (Err(_), [program])
                if matches!(program.language, Language::Hip | Language::Cuda)
                    && failure.attempt.finding.phase == Phase::Compile =>
            {
                let input = self.add_source(program, 0, program.source.bytes());
                let (tool, flags, flag) = match target.parts.api() {
                    Api::Cuda => ("nvcc", "-x cu -cubin", "-arch"),
                    _ => ("hipcc", "-x hip -include hip/hip_runtime.h --genco", "--offload-arch"),
                };
                let tool = self.tools.tool(tool);
                let words = arch.map(|arch| format!("{flag}={arch}")).into_iter().chain(program.flags.iter().cloned());
                let words: String = words.map(|word| format!(" {}", self.tools.word(&word))).collect();
                self.tools
                    .add("# It failed in the run-time compiler. This is the offline one of the same toolkit.".into());
                self.commands.push(format!("{}{tool} {flags}{words} {input} -o output.bin", deadline(failure)));
            }
            (Err(why), _) => self.run_scenario(failure, &why.0),
        }
    }

    fn add_source(&mut self, program: &Program, index: usize, text: &[u8]) -> String {
        self.add_input("input", index, program.extension().unwrap_or("txt"), text.into())
    }

    fn add_input(&mut self, stem: &str, index: usize, extension: &str, contents: Vec<u8>) -> String {
        let name = if index == 0 { format!("{stem}.{extension}") } else { format!("{stem}-{index}.{extension}") };
        self.files.push((name.clone(), contents));
        name
    }
}

/// The command that runs `scenario/`. No expectation may forgive the failure, and the results stay out of the folder.
fn scenario_command(failure: &Failure, private: &Private) -> String {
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
