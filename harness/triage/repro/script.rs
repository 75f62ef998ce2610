//! The commands that repeat a failure, and the files that they read.

use std::path::Path;

use super::private::Private;
use super::{Failure, amber};
use crate::backend::Api;
use crate::backend::CompilerPart;
use crate::job::{Check, CodeKind, EXTENSIONS, IsaCheck, Language, Outcome, Part, Phase, Program};
use crate::pins::Pin;
use crate::report::text::line;
use crate::targets::Target;

/// Marks where the shell is to put the home folder, and the user's name, in a word that is quoted.
const HOME: &str = "\u{1}";
const USER: &str = "\u{2}";

#[derive(Default)]
pub struct Script {
    /// How to get the tools, and where they are.
    pub setup: Vec<String>,
    pub commands: Vec<String>,
    /// The inputs of the commands.
    pub files: Vec<(String, String)>,
}

impl Script {
    /// `filter` picks the test, where `scenario/` holds others too.
    pub fn of(failure: &Failure, filter: Option<&str>, private: &Private) -> Self {
        let mut script = Self::default();
        let (target, attempt) = (failure.target, &failure.attempt);
        let in_compiler = target.parts.api() == Api::Toolchain
            || attempt.seen.stop.is_some()
                && attempt.seen.part != Part::Executor
                && target.parts.compilers.iter().all(|part| part.kind.entry().invocation.is_some())
            || target.parts.is_composed() && attempt.finding.outcome == Outcome::Accepted;
        if in_compiler {
            script.compile(failure, private);
        } else {
            script.on_driver(failure, filter, private);
        }
        script
    }

    pub fn text(&self, failure: &Failure, private: &Private) -> String {
        let expected = private.hide_in_prose(&line(&failure.attempt.finding.to_string()));
        let [setup, commands] = [&self.setup, &self.commands].map(|lines| lines.join("\n"));
        format!("#!/bin/sh\n# Expect {expected}\ncd \"$(dirname \"$0\")\" || exit\n\n{setup}\n\nset -ex\n{commands}\n")
    }

    /// Sets a variable to a tool: the user's choice, or else the one that was used, or else the one on the search path.
    fn tool(&mut self, path: &Path, private: &Private) -> String {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let variable = name.to_uppercase().replace('-', "_");
        let used = quoted(&path.to_string_lossy(), private);
        let choice = format!("[ -n \"${variable}\" ] || {variable}=$(command -v {used} || echo {name})");
        if !self.setup.contains(&choice) {
            self.setup.push(choice);
        }
        format!("\"${variable}\"")
    }

    fn command(&mut self, argv: &[String], input: &str, prefix: &str, private: &Private) {
        let words = std::iter::once(self.tool(Path::new(&argv[0]), private))
            .chain(argv[1..].iter().map(|word| quoted(word, private)));
        self.commands.push(format!("{prefix}{} <{input}", words.collect::<Vec<_>>().join(" ")));
    }

    fn compile(&mut self, failure: &Failure, private: &Private) {
        let (job, identity, parts) = (&failure.subject.job, failure.record.identity.as_ref(), &failure.target.parts);
        self.setup.extend(packages(failure.target));
        let mut work = job.work.clone();
        parts.add_flags(&mut work);
        let arch = identity.and_then(|identity| identity.arch.as_deref()).or(parts.arch()).or(job.work.arch.as_deref());
        for (index, program) in work.programs.iter().enumerate() {
            let Some((_, part)) = parts.compiler_for(program) else { continue };
            // An LLVM of the user's has told its version by now.
            let asked = identity.and_then(|identity| identity.llvm_version).map(|major| format!("{major}.0"));
            let part = CompilerPart { version: part.version.clone().or(asked), ..part.clone() };
            let Some((compiler, validators)) = part.commands(&work, index, arch) else { continue };
            let input = self.add_source(program, index, compiler.input.clone());
            let output = if compiler.makes == CodeKind::Spirv { "output.spv" } else { "output.s" };
            self.command(&compiler.argv(output), &input, deadline(failure), private);
            validators.iter().for_each(|argv| self.command(argv, output, "", private));
        }
        if matches!(failure.attempt.finding.outcome, Outcome::Wrong | Outcome::Accepted) {
            self.commands.extend(job.checks.iter().filter_map(rule));
        }
    }

    fn on_driver(&mut self, failure: &Failure, filter: Option<&str>, private: &Private) {
        let (job, target) = (&failure.subject.job, failure.target);
        self.setup.extend(packages(target));
        self.setup
            .push("# The driver's settings, as they were. Leave them out to try the machine's own driver.".into());
        self.setup.extend(
            failure.record.environment.iter().map(|(name, value)| format!("export {name}={}", quoted(value, private))),
        );
        let seen = &failure.attempt.seen;
        let written = match target.parts.api() {
            _ if !seen.overruns.is_empty() || !seen.modified.is_empty() => {
                Err("neither Amber nor piglit checks for stray writes".into())
            }
            Api::Vulkan => amber::script(target, failure.subject).map(|text| ("repro.amber", text, "amber")),
            Api::Opencl => crate::scenario::write_piglit(job)
                .map(|text| ("repro.cl", text, "/usr/lib/x86_64-linux-gnu/piglit/bin/cl-program-tester")),
            _ => Err("neither Amber nor piglit runs HIP or CUDA".into()),
        };
        let arch = job.work.arch.as_deref().or(target.parts.arch());
        match (written, job.work.programs.as_slice()) {
            (Ok((file, text, tool)), _) => {
                let tool = self.tool(Path::new(tool), private);
                self.files.push((file.into(), text));
                self.commands.extend([
                    format!("if command -v {tool} >/dev/null; then"),
                    format!("  {}{tool} {file}", deadline(failure)),
                    "else".into(),
                    format!("  {}", run_scenario(failure, filter, private)),
                    "fi".into(),
                ]);
            }
            (Err(_), [program])
                if matches!(program.language, Language::Hip | Language::Cuda)
                    && failure.attempt.finding.phase == Phase::Compile =>
            {
                let input = self.add_source(program, 0, program.text.clone());
                let (tool, flags, flag) = match target.parts.api() {
                    Api::Cuda => ("nvcc", "-x cu -cubin", "-arch"),
                    _ => ("hipcc", "-x hip -include hip/hip_runtime.h --genco", "--offload-arch"),
                };
                let tool = self.tool(Path::new(tool), private);
                let words = arch.map(|arch| format!("{flag}={arch}")).into_iter().chain(program.flags.iter().cloned());
                let words: String = words.map(|word| format!(" {}", quoted(&word, private))).collect();
                self.setup
                    .push("# It failed in the run-time compiler. This is the offline one of the same toolkit.".into());
                self.commands.push(format!("{}{tool} {flags}{words} {input} -o output.bin", deadline(failure)));
            }
            (Err(why), _) => {
                self.setup
                    .push(format!("# This one needs gpu-gauntlet, since {}.", private.hide_in_prose(&line(&why))));
                self.commands.push(run_scenario(failure, filter, private));
            }
        }
    }

    fn add_source(&mut self, program: &Program, index: usize, text: String) -> String {
        let fits = |(_, language, stage): &&(&str, _, _)| (*language, *stage) == (program.language, program.stage);
        let extension = EXTENSIONS.iter().find(fits).map_or("txt", |(extension, ..)| extension);
        let name = if index == 0 { format!("input.{extension}") } else { format!("input-{index}.{extension}") };
        self.files.push((name.clone(), text));
        name
    }
}

/// The command that runs `scenario/`. No expectation may forgive the failure, and the results stay out of the folder.
fn run_scenario(failure: &Failure, filter: Option<&str>, private: &Private) -> String {
    let words =
        ["--target", &failure.target.name].into_iter().chain(failure.own.iter().map(String::as_str)).chain(filter);
    let words: String = words.map(|word| format!(" {}", quoted(word, private))).collect();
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
fn packages(target: &Target) -> Vec<String> {
    const WANTED: [&str; 7] =
        ["llvm-tools", "clang", "glslang", "spirv-tools", "mesa-lavapipe", "pocl-cpu", "hip-runtime-amd"];
    let specification = |file: &str| {
        let mut parts = file.rsplitn(3, '-').skip(1);
        let (version, name) = (parts.next()?, parts.next()?);
        WANTED.contains(&name).then(|| format!(" {name}={version}"))
    };
    let command = |pin: &'static Pin| {
        let packages: String = pin.packages().filter_map(|package| specification(package.file_name())).collect();
        format!("# To get {0}: micromamba create --prefix ./{0} --channel conda-forge{packages}", pin.name)
    };
    target.parts.pins().iter().filter_map(|pin| Pin::named(pin)).map(command).collect()
}

/// One word for the shell, in which the user's home folder and name are left to the shell to fill in.
fn quoted(word: &str, private: &Private) -> String {
    let word = private.hide(word, HOME, USER);
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "._+-/=:,@".contains(c)) {
        return word;
    }
    let quoted =
        format!("'{}'", word.replace('\'', r"'\''")).replace(HOME, "'\"$HOME\"'").replace(USER, "'\"$(id -un)\"'");
    quoted.strip_prefix("''\"").map_or(quoted.clone(), |rest| format!("\"{rest}"))
}
