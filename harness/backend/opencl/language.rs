//! Chooses the build options, and with them the version of OpenCL C.

use std::collections::BTreeSet;

use crate::job::Standard::{self, NewestOpenclC1, OpenclC};
use crate::job::{Program, Stop};

/// The parts of OpenCL C 2.0 that 3.0 made optional, each with the beginnings of the identifiers that
/// use it. Those with none are needed by any source, since their use cannot be told from its words.
pub(super) const CORE_IN_2_0: &[(&str, &[&str])] = &[
    ("__opencl_c_generic_address_space", &[]),
    ("__opencl_c_program_scope_global_variables", &[]),
    ("__opencl_c_atomic_order_acq_rel", &["memory_order_acq", "memory_order_release"]),
    ("__opencl_c_atomic_order_seq_cst", C11_ATOMICS),
    ("__opencl_c_atomic_scope_device", C11_ATOMICS),
    ("__opencl_c_atomic_scope_all_devices", &["memory_scope_all_"]),
    ("__opencl_c_device_enqueue", &["enqueue_kernel", "enqueue_marker"]),
    ("__opencl_c_pipes", &["read_pipe", "write_pipe"]),
    ("__opencl_c_read_write_images", &["read_write", "__read_write"]),
    (
        "__opencl_c_work_group_collective_functions",
        &["work_group_all", "work_group_any", "work_group_broadcast", "work_group_reduce_", "work_group_scan_"],
    ),
];

/// The beginnings of the identifiers by which a source can tell OpenCL C 3.0 from 2.0.
const NEW_IN_3_0: &[&str] = &["__opencl_c_", "__OPENCL_C_VERSION__", "CL_VERSION_3_", "memory_scope_all_devices"];

const C11_ATOMICS: &[&str] =
    &["atomic_load", "atomic_store", "atomic_exchange", "atomic_compare_", "atomic_fetch_", "atomic_flag_"];

/// The options of `clBuildProgram` on a device with these features.
pub(super) fn options(program: &Program, features: &BTreeSet<String>) -> Result<String, Stop> {
    let mut standard = program.standard;
    let mut options = Vec::new();
    for flag in &program.flags {
        // Any other value of the flag is passed on as it is, for the compiler to refuse.
        match [11, 12, 20, 30].map(OpenclC).into_iter().find(|version| *flag == format!("-cl-std={version}")) {
            Some(version) => standard = Some(version),
            None => options.push(flag.clone()),
        }
    }
    if let Some(wanted) = standard {
        let version = version(wanted, program.text(), features)?;
        // `-cl-std` has no spelling for 1.0, which every later version includes.
        options.extend((version != OpenclC(10)).then(|| format!("-cl-std={version}")));
    }
    // OpenCL has no levels: the optimiser is on or off.
    options.extend((program.opt == Some(0)).then(|| "-cl-opt-disable".to_owned()));
    // Without it a driver need not say what kind of argument each parameter takes.
    options.extend(features.contains("opencl-1.2").then(|| "-cl-kernel-arg-info".to_owned()));
    Ok(options.join(" "))
}

fn version(wanted: Standard, source: &str, features: &BTreeSet<String>) -> Result<Standard, Stop> {
    let has = |version: Standard| features.contains(&version.to_string());
    if wanted == NewestOpenclC1 {
        return Ok([OpenclC(12), OpenclC(11)].into_iter().find(|version| has(*version)).unwrap_or(OpenclC(10)));
    }
    if has(wanted) {
        return Ok(wanted);
    }
    let identifiers = || source.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let used = |starts: &[&str]| starts.is_empty() || identifiers().any(|id| starts.iter().any(|s| id.starts_with(s)));
    // ROCm has only 2.0, which is 3.0 with every optional feature but without the macros that announce them.
    if wanted == OpenclC(30) && has(OpenclC(20)) && !used(NEW_IN_3_0) {
        return Ok(OpenclC(20));
    }
    if wanted != OpenclC(20) || !has(OpenclC(30)) {
        return Err(Stop::Unsupported(format!(
            "the device lacks OpenCL C {}",
            wanted.to_string().trim_start_matches("CL")
        )));
    }
    match CORE_IN_2_0.iter().find(|(feature, starts)| !features.contains(*feature) && used(starts)) {
        Some((feature, _)) => Err(Stop::Unsupported(format!("the device lacks OpenCL C 2.0, and {feature} of 3.0"))),
        None => Ok(OpenclC(30)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options_for(standard: &str, text: &str, features: &[&str]) -> Result<String, Stop> {
        let program = Program { standard: standard.parse().ok(), source: text.into(), ..Default::default() };
        options(&program, &features.iter().map(|name| (*name).to_owned()).collect())
    }

    #[test]
    fn a_source_in_2_0_builds_as_3_0_where_the_device_has_what_it_uses() {
        let device = ["CL3.0", CORE_IN_2_0[0].0, CORE_IN_2_0[1].0];
        assert_eq!(options_for("CL2.0", "", &["CL2.0", "CL3.0"]), Ok("-cl-std=CL2.0".into()));
        assert_eq!(options_for("CL2.0", "work_group_barrier(0);", &device), Ok("-cl-std=CL3.0".into()));
        for (text, features, lacking) in [
            ("read_pipe(p, &x);", &device[..], "__opencl_c_pipes"),
            ("", &["CL3.0"], "__opencl_c_generic_address_space"),
            ("", &["CL1.2"], "OpenCL C 2.0"),
        ] {
            let found = options_for("CL2.0", text, features);
            assert!(matches!(&found, Err(Stop::Unsupported(why)) if why.contains(lacking)), "{found:?}");
        }
    }

    #[test]
    fn a_source_in_3_0_builds_as_2_0_unless_it_could_tell() {
        assert_eq!(options_for("CL3.0", "ctz(x)", &["CL2.0"]), Ok("-cl-std=CL2.0".into()));
        for (text, device) in [("#ifdef __opencl_c_pipes", "CL2.0"), ("ctz(x)", "CL1.2")] {
            assert_eq!(
                options_for("CL3.0", text, &[device]),
                Err(Stop::Unsupported("the device lacks OpenCL C 3.0".into()))
            );
        }
    }

    #[test]
    fn a_version_among_the_flags_is_checked_too() {
        let program = Program { flags: vec!["-DA".into(), "-cl-std=CL1.2".into()], opt: Some(0), ..Default::default() };
        assert_eq!(options(&program, &["CL1.2".to_owned()].into()), Ok("-DA -cl-std=CL1.2 -cl-opt-disable".into()));
        assert!(matches!(options(&program, &BTreeSet::new()), Err(Stop::Unsupported(_))));
    }
}
