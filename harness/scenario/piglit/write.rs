//! Writes the job of a `scenario.toml` as a `.cl` file that piglit's own tester runs.

use std::collections::BTreeSet;

use regex::Regex;

use super::argument::TYPES;
use super::header;
use crate::job::{
    Arg, Check, Command, Comparison, Job, Language, Launch, Number, Program, Scalar, Standard, ValueCheck,
};
use crate::scenario::record::Inexpressible;

/// piglit takes quadratic time to read a list.
const MAX_LISTED: usize = 4096;

/// Fails, with the reason, for a job that piglit would judge in another way.
pub fn write(job: &Job) -> Result<String, Inexpressible> {
    let [program @ Program { language: Language::OpenclC, .. }] = &job.work.programs[..] else {
        return Inexpressible::because("it is not one program in OpenCL C");
    };
    let mut lines = vec!["[config]".to_owned(), format!("name: {}", program.name)];
    let standard =
        program.standard.iter().filter(|name| **name != Standard::NewestOpenclC1).map(|name| format!("-cl-std={name}"));
    let options =
        program.flags.iter().cloned().chain(standard).chain((program.opt == Some(0)).then(|| "-cl-opt-disable".into()));
    let extensions = job.work.features().filter_map(|feature| match feature {
        "f16" => Some("cl_khr_fp16"),
        "f64" => Some("cl_khr_fp64"),
        name => name.starts_with("cl_").then_some(name),
    });
    let lists = [
        ("build_options", options.collect::<Vec<_>>().join(" ")),
        ("require_device_extensions", extensions.collect::<Vec<_>>().join(" ")),
    ];
    for (key, value) in lists.iter().filter(|(_, value)| !value.is_empty()) {
        if value.contains(['#', '\n', '\\']) || value.contains("*/") {
            return Inexpressible::because(format!("piglit's `{key}` cannot hold {value:?}"));
        }
        lines.push(format!("{key}: {value}"));
    }
    if job.checks.iter().any(|check| matches!(check, Check::Rejected { .. })) {
        lines.push("expect_build_fail: true".into());
    }
    let is_launch = |command: &Command| matches!(command, Command::Launch(_));
    match &job.work.commands[..] {
        [] => {}
        [Command::Launch(launch), reads @ ..] if launch.indirect.is_none() && !reads.iter().any(is_launch) => {
            lines.extend(["".into(), "[test]".into(), "name: launch".into()]);
            lines.extend(grid(launch, program)?);
            lines.extend(arguments(job, launch, reads)?);
        }
        _ => return Inexpressible::because("it is not one launch of a kernel"),
    }
    Ok(header::before(&lines.join("\n"), program.text()))
}

fn grid(launch: &Launch, program: &Program) -> Result<Vec<String>, Inexpressible> {
    let declaration = Regex::new(r"kernel\s+(?:__attribute__\s*\(\(.*\)\)\s*)*void\s+(\w+)").expect("a valid pattern");
    let declared: BTreeSet<_> = declaration.captures_iter(program.text()).map(|found| found[1].to_owned()).collect();
    let only = declared.first().filter(|_| declared.len() == 1);
    let kernel = launch
        .entry
        .as_ref()
        .or(program.entry.as_ref())
        .or(only)
        .ok_or_else(|| Inexpressible("the kernel's name cannot be told from the source".into()))?;
    if launch.threads.is_empty() && program.text().contains("reqd_work_group_size") {
        return Inexpressible::because("only the compiler knows the size of a group");
    }
    let size = |sizes: &[u32], axis: usize, default| u64::from(sizes.get(axis).copied().unwrap_or(default));
    let three = |size: &dyn Fn(usize) -> u64| format!("{} {} {}", size(0), size(1), size(2));
    let optional = |sizes: &[u32], default| {
        if sizes.is_empty() { "NULL".into() } else { three(&|axis| size(sizes, axis, default)) }
    };
    Ok(vec![
        format!("kernel_name: {kernel}"),
        format!("dimensions: {}", launch.groups.len().max(launch.threads.len())),
        format!("global_size: {}", three(&|axis| size(&launch.groups, axis, 1) * size(&launch.threads, axis, 1))),
        format!("local_size: {}", optional(&launch.threads, 1)),
        format!("global_offset: {}", optional(&launch.offset, 0)),
    ])
}

fn arguments(job: &Job, launch: &Launch, reads: &[Command]) -> Result<Vec<String>, Inexpressible> {
    let mut lines = Vec::new();
    for (index, arg) in launch.args.iter().enumerate() {
        let input = match arg {
            Arg::Null => "buffer uchar[1] NULL".into(),
            Arg::Local(size) => format!("{} NULL", of_size(size.next_power_of_two())?.0),
            Arg::Value(bytes, _) => {
                of_size(bytes.len()).map(|(name, scalar)| format!("{name} {}", words(scalar, bytes, 1).join(" ")))?
            }
            Arg::Buffer(index) => {
                let bytes = &job.work.buffers[*index].bytes;
                buffer(if bytes.len().is_multiple_of(4) { Scalar::U32 } else { Scalar::U8 }, bytes, 1)?
            }
            Arg::Address(_) => return Inexpressible::because("it uses shared virtual memory"),
            _ => return Inexpressible::because("it has an argument that is no buffer or value"),
        };
        lines.push(format!("arg_in: {index} {input}"));
    }
    for check in &job.checks {
        let Check::Values(check) = check else { continue };
        let is_checked = |arg: &Arg| match (arg, reads.get(check.readback)) {
            (Arg::Buffer(index), Some(Command::Read { buffer } | Command::Map { buffer })) => {
                index == buffer && job.work.buffers[*index].bytes.len() == check.expected.len()
            }
            _ => false,
        };
        let index = launch
            .args
            .iter()
            .position(is_checked)
            .ok_or_else(|| Inexpressible("it does not check a buffer as a whole".into()))?;
        lines.push(format!("arg_out: {index} {}", output(check)?));
    }
    Ok(lines)
}

fn output(check: &ValueCheck) -> Result<String, Inexpressible> {
    let padded = check.count().is_multiple_of(4) && check.unchecked.iter().eq((3..check.count()).step_by(4));
    let only_zeros = check.tolerances.iter().all(|list| list == &[Comparison::Absolute(0.0)]);
    let is_plain = check.aggregates.is_empty() && check.pending.is_none();
    if !is_plain || !(padded || check.unchecked.is_empty()) || !only_zeros || !check.also.is_empty() || check.unordered
    {
        return Inexpressible::because(format!("{} has several right answers", check.label));
    }
    let numbers = || check.checked().map(|index| check.scalar.number(check.scalar.element(&check.expected, index)));
    let is_float = matches!(check.scalar.number(0), Number::Float(_));
    let (scalar, tolerance) = match check.comparison {
        // As floats, piglit would not tell the zeros apart.
        Comparison::Exact if is_float && !numbers().any(|number| number.to_f64().is_nan()) => {
            (of_size(check.scalar.size())?.1, String::new())
        }
        Comparison::Exact | Comparison::Absolute(0.0) => (check.scalar, String::new()),
        Comparison::Ulp(most) if is_float => (check.scalar, format!(" tolerance {} ulp", most.ceil())),
        Comparison::Absolute(most) if !is_float => (check.scalar, format!(" tolerance {}", most.floor())),
        _ => return Inexpressible::because(format!("piglit cannot apply the tolerance of {}", check.label)),
    };
    if scalar == Scalar::Bf16 {
        return Inexpressible::because("piglit has no bf16");
    }
    Ok(buffer(scalar, &check.expected, if padded { 3 } else { 1 })? + &tolerance)
}

fn type_name(scalar: Scalar, lanes: usize) -> String {
    let name = TYPES.iter().find(|(_, known)| *known == scalar).map_or("", |(name, _)| name);
    if lanes == 1 { name.into() } else { format!("{name}{lanes}") }
}

/// An unsigned type of so many bytes, and the type of its lanes.
fn of_size(size: usize) -> Result<(String, Scalar), Inexpressible> {
    let scalar = match size {
        1 => Scalar::U8,
        2 => Scalar::U16,
        4 => Scalar::U32,
        8 | 16 | 32 | 64 | 128 => Scalar::U64,
        _ => return Inexpressible::because(format!("piglit has no type for an argument of {size} bytes")),
    };
    Ok((type_name(scalar, size / scalar.size()), scalar))
}

/// The elements, without the padding of three lanes.
fn words(scalar: Scalar, bytes: &[u8], lanes: usize) -> Vec<String> {
    let used = (0..bytes.len() / scalar.size()).filter(|index| lanes != 3 || index % 4 != 3);
    used.map(|index| scalar.number(scalar.element(bytes, index)).to_string()).collect()
}

fn buffer(scalar: Scalar, bytes: &[u8], lanes: usize) -> Result<String, Inexpressible> {
    let words = words(scalar, bytes, lanes);
    let values = match &words[..] {
        [first, rest @ ..] if rest.iter().all(|word| word == first) => format!("repeat {first}"),
        _ if words.len() > MAX_LISTED => return Inexpressible::because("its values are too many for piglit to read"),
        _ => words.chunks(8).map(|line| line.join(" ")).collect::<Vec<_>>().join(" \\\n  "),
    };
    Ok(format!("buffer {}[{}] {values}", type_name(scalar, lanes), words.len() / lanes))
}
