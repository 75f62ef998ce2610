//! Drives `llvm-reduce` and `spirv-reduce`. Their test script only asks this process, whose workers are warm
//! and whose oracle is the one that judges tests.

use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, process};

use super::Reduction;
use crate::job::Language;
use crate::process::{has_ended, is_readable, kill_family};

/// A reducer that is absent or fails gains nothing, and the built-in one follows anyway.
pub fn reduce(reduction: &mut Reduction) {
    let _ = match reduction.part.language {
        Language::LlvmIr => with_llvm_reduce(reduction),
        Language::SpirvAsm => with_spirv_reduce(reduction),
        _ => Ok(()),
    };
}

fn with_llvm_reduce(reduction: &mut Reduction) -> io::Result<()> {
    // The target's own writes IR that the target reads. The next best is the nearest in version.
    let target = reduction.goal.target;
    let mut owners = Vec::from_iter(std::iter::once(target).chain(&reduction.goal.guards.compilers));
    owners[1..].sort_by_key(|other| {
        other.parts.llvm_version().unwrap_or(0).abs_diff(target.parts.llvm_version().unwrap_or(u32::MAX))
    });
    let mut compilers = owners.iter().flat_map(|owner| &owner.parts.compilers);
    let Some(tool) = compilers.find_map(|part| part.program("llvm-reduce")) else { return Ok(()) };
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("input.ll"), reduction.text())?;
    let mut command = Command::new(tool);
    command.args(["--test", "./ask", "input.ll"]);
    serve(reduction, "llvm-reduce", command, folder.path(), &|candidate| fs::read_to_string(candidate))
}

fn with_spirv_reduce(reduction: &mut Reduction) -> io::Result<()> {
    let parts = &reduction.goal.target.parts;
    let Some(compiler) = parts.front_end().or(parts.compilers.first()) else { return Ok(()) };
    let tool = |name| compiler.validator(crate::backend::SPIRV_TOOLS, name);
    let program = reduction.test.job.work.programs.iter().find(|program| program.language == Language::SpirvAsm);
    let environment = program.and_then(|program| program.spirv_env(Default::default()).ok());
    let environment = environment.unwrap_or_default().to_string();
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("input.spvasm"), reduction.text())?;
    let mut assemble = Command::new(tool("spirv-as"));
    assemble.args(["--target-env", &environment, "input.spvasm", "-o", "input.spv"]).current_dir(&folder).output()?;
    let disassemble = |candidate: &Path| {
        let text = Command::new(tool("spirv-dis"))
            .args(["--no-color", "--no-indent", "--no-header"])
            .arg(candidate)
            .output()?;
        String::from_utf8(text.stdout).map_err(io::Error::other)
    };
    let mut command = Command::new(tool("spirv-reduce"));
    command.args(["input.spv", "-o", "output.spv", "--step-limit=100000", "--", "./ask"]);
    serve(reduction, "spirv-reduce", command, folder.path(), &disassemble)
}

/// Runs a reducer in `folder`, and answers the script `ask` there until either it or the budget ends.
fn serve(
    reduction: &mut Reduction,
    stage: &'static str,
    mut reducer: Command,
    folder: &Path,
    read: &dyn Fn(&Path) -> io::Result<String>,
) -> io::Result<()> {
    let ((mut questions, asking), (answers, mut answering)) = (io::pipe()?, io::pipe()?);
    // If this process dies these paths go with it, so the reducer finds nothing interesting and ends.
    let [asking_path, answers_path] =
        [asking.as_raw_fd(), answers.as_raw_fd()].map(|fd| format!("/proc/{}/fd/{fd}", process::id()));
    let script =
        format!("#!/bin/sh\nprintf %s \"$1\" >{asking_path} && read -r status <{answers_path} && exit \"$status\"\n");
    fs::write(folder.join("ask"), script)?;
    fs::set_permissions(folder.join("ask"), fs::Permissions::from_mode(0o700))?;

    reducer.current_dir(folder).env("TMPDIR", folder).process_group(0);
    let mut child = reducer.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let mut answer_all = || {
        while !has_ended(child.id()) && !reduction.is_over() {
            if is_readable(&questions, Duration::from_millis(50)) {
                // A path is short enough to be written to a pipe in one piece.
                let mut path = [0; libc::PIPE_BUF];
                let length = questions.read(&mut path)?;
                let path = PathBuf::from(&*String::from_utf8_lossy(&path[..length]));
                let holds = read(&folder.join(path)).is_ok_and(|text| reduction.attempt(stage, text));
                answering.write_all(if holds { b"0\n" } else { b"1\n" })?;
            }
        }
        Ok(())
    };
    let served = answer_all();
    kill_family(child.id());
    child.wait().and(served)
}
