//! OpenCL on real drivers: PoCL, Oclgrind, and Mesa's with and without a device that executes.

use crate::doubles::build;
use crate::support::{Ran, Results, Scratch};

const KERNELS: &str = "#warning built
kernel void fill(global int *out, int from, int to) { for (int at = from; at < to; at++) out[at] = at; }
kernel void spin(volatile global int *flag) { while (*flag == 0) {} }
kernel void race(global int *out) { out[0] = get_local_id(0) + 1; }
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void four(global int *out) { *out = 1; }
kernel void table(constant int *from, global int *out) { *out = *from; }
kernel void reverse(global int *data, local int *staged) {
    staged[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = staged[get_local_size(0) - 1 - get_local_id(0)];
}";

/// A case that writes `from..to` of a buffer of 8.
fn fill(name: &str, from: i32, to: i32, expect: &str) -> String {
    format!(
        "[[case]]\nname = '{name}'\nentry = 'fill'\narg = [{{ name = 'out', type = 'i32', count = 8, expect = '{expect}' }},
        {{ type = 'i32', value = {from} }}, {{ type = 'i32', value = {to} }}]\n"
    )
}

const REVERSE: &str = "[[case]]\nname = 'reverse'\nentry = 'reverse'\ngroups = [2]\nthreads = [8]
    arg = [{ type = 'i32', count = 16, input = 'i', expect = 'i ^ 7' }, { type = 'i32', local = 8 }]\n";

/// Runs cases of [`KERNELS`] one at a time.
fn run(cases: &[&str], targets: &[&str], code: i32) -> Results {
    let scratch = Scratch::new();
    let scenario = format!("title = 'a'\n[defaults]\nsource = 'kernels.cl'\n{}", cases.concat());
    scratch.write("suite/a/kernels.cl", KERNELS).write("suite/a/scenario.toml", scenario);
    let mut command = vec!["run", "--suite", "suite", "--output", "run", "--jobs", "1"];
    command.extend(targets.iter().flat_map(|target| ["--target", target]));
    scratch.gauntlet(&command).exits(code);
    scratch.results("run")
}

#[test]
fn a_kernel_that_spins_is_a_hang_on_time_and_the_next_test_passes() {
    let spin =
        "[[case]]\nname = 'b-spin'\nentry = 'spin'\ntimeout = 1\narg = [{ type = 'i32', input = [0], expect = 1 }]\n";
    let results = run(&[&fill("a-before", 0, 8, "i"), spin, &fill("c-next", 0, 8, "i")], &["pocl-7"], 1);
    let hung = results.has("c-next", "pass").has("b-spin", "hang").of("b-spin");
    assert_eq!(hung["phase"], "execute");
    // The case before it built the program, so all of this time is the wait.
    assert!((1.0..2.0).contains(&hung["seconds"].as_f64().unwrap()), "{hung:#}");
}

#[test]
#[cfg_attr(lacks = "pocl-opencl-icd", ignore = "needs pocl-opencl-icd")]
fn wrong_unwritten_and_stray_writes_are_wrong() {
    let cases = [
        ("a-right", 0, 8, "i", ""),
        ("b-other", 0, 8, "i + (i == 5)", "out"),
        ("c-unwritten", 0, 7, "i", "out"),
        ("d-before", -1, 8, "i", "write outside"),
        ("e-after", 0, 9, "i", "write outside"),
    ];
    let texts = cases.map(|(name, from, to, expect, _)| fill(name, from, to, expect));
    // Debian's PoCL starts faster, and each failure is repeated in a new worker.
    let results = run(&texts.each_ref().map(String::as_str), &["pocl-system"], 1);
    for (name, .., signature) in cases {
        let result = results.has(name, if signature.is_empty() { "pass" } else { "wrong" }).of(name);
        assert!(result["signature"].as_str().unwrap().contains(signature), "{result:#}");
    }
    assert_eq!(results.of("b-other")["mismatches"][0]["actual"], "5 (0x00000005)");
}

#[test]
#[cfg_attr(any(lacks = "oclgrind", lacks = "mesa-opencl-icd"), ignore = "needs oclgrind and mesa-opencl-icd")]
fn each_driver_executes_and_builds_a_source_once_for_all_its_cases() {
    let targets = ["pocl-7", "oclgrind", "clover-llvmpipe", "rusticl-llvmpipe"];
    let results = run(&[&fill("first", 0, 8, "i"), REVERSE], &targets, 0);
    assert_eq!(results.0.len(), 2 * targets.len());
    assert!(results.0.iter().all(|result| result["outcome"] == "pass" && result["depth"] == "executed"));
    // The compiler's warning is in the log of the test that built it.
    assert!(results.of("first.cl@pocl-7")["files"]["log"].is_string());
    assert!(results.of("reverse.cl@pocl-7")["files"]["log"].is_null());
}

#[test]
#[cfg_attr(lacks = "oclgrind", ignore = "needs oclgrind")]
fn oclgrinds_reports_are_errors_of_the_test_that_caused_them() {
    let race =
        "[[case]]\nname = 'a-race'\nentry = 'race'\nthreads = [2]\narg = [{ type = 'i32', expect = [2], also = 1 }]\n";
    let results = run(&[race, &fill("b-after", 0, 9, "i"), REVERSE], &["oclgrind"], 1);
    for (case, words) in [("a-race", "data race"), ("b-after", "Invalid write")] {
        let result = results.has(case, "error").of(case);
        assert!(result["signature"].as_str().unwrap().contains(words), "{result:#}");
    }
    results.has("reverse", "pass");
}

#[test]
#[cfg_attr(any(lacks = "mesa-opencl-icd", lacks = "mesa-drm-shim"), ignore = "needs mesa-opencl-icd and mesa-drm-shim")]
fn clover_crashes_on_a_vector_of_ids_for_cayman_alone_and_executes_nothing() {
    let scratch = Scratch::new();
    let tests = ["run", "clpeak/splat-", "clpeak/int-1.", "clpeak/int-4.", "--output", "run"];
    scratch.gauntlet(&[&tests[..], &["--target", "clover-cayman", "--target", "clover-bonaire"]].concat()).exits(0);
    let results = scratch.results("run");
    for (case, on_cayman) in [("splat-id", "crash"), ("int-4", "crash"), ("splat-control", "pass"), ("int-1", "pass")] {
        results.has(&format!("{case}.cl@clover-cayman"), on_cayman).has(&format!("{case}.cl@clover-bonaire"), "pass");
    }
    assert!(results.0.iter().all(|result| result["depth"] == "compiled"));
    assert!(results.of("int-4.cl@clover-bonaire")["stats"]["vgprs"].as_u64().unwrap() >= 4);
    scratch.gauntlet(&["run", "clpeak/int-1.", "--target", "clover-bonaire", "--require", "executed"]).exits(1);
}

/// Under a shim every call succeeds, so only the canary can tell.
#[test]
#[cfg_attr(any(lacks = "mesa-opencl-icd", lacks = "mesa-drm-shim"), ignore = "needs mesa-opencl-icd and mesa-drm-shim")]
fn a_shim_that_is_passed_off_as_a_card_does_not_count_as_executing() {
    let scratch = Scratch::new();
    scratch.write(
        "own.toml",
        "[[target]]\nname = 'card'\napi = 'opencl'\nicd = '/etc/OpenCL/vendors/mesa.icd'
        [target.env]
        LD_PRELOAD = 'libamdgpu_noop_drm_shim.so'
        MESA_LOADER_DRIVER_OVERRIDE = 'radeonsi'
        AMDGPU_GPU_ID = 'BONAIRE'",
    );
    let ran =
        scratch.gauntlet(&["run", "clpeak/int-1.", "--config", "own.toml", "--target", "card", "--output", "run"]);
    ran.exits(1).says("card does not execute");
    assert_eq!(scratch.results("run").of("int-1")["depth"], "compiled");
}

#[test]
fn a_launch_that_does_not_fit_its_kernel_or_the_device_never_reaches_the_driver() {
    let out = "{ type = 'i32', expect = [1] }";
    let cases = [
        (
            "number",
            "table",
            format!("{{ type = 'u64', value = 16 }}, {out}"),
            "error",
            "takes a buffer, but the case gives a value",
        ),
        ("pointer", "fill", format!("{out}, {out}, {out}"), "error", "1 takes a value, but the case gives a buffer"),
        ("global", "reverse", format!("{out}, {out}"), "error", "takes local memory, but the case gives a buffer"),
        ("group", "four", out.into(), "error", "requires groups of [4, 1, 1], but the case gives [2, 1, 1]"),
        ("local", "reverse", format!("{out}, {{ type = 'i32', local = 0x4000000 }}"), "skip", "LOCAL_MEM_SIZE"),
    ];
    let texts = cases.each_ref().map(|(name, entry, args, ..): &(_, _, String, _, _)| {
        format!("[[case]]\nname = '{name}'\nentry = '{entry}'\nthreads = [2]\narg = [{args}]\n")
    });
    let results = run(&texts.each_ref().map(String::as_str), &["pocl-7"], 1);
    for (name, _, _, outcome, cause) in cases {
        let result = results.has(name, outcome).of(name);
        assert!(result["signature"].as_str().unwrap().contains(cause), "{result:#}");
    }
}

#[test]
#[cfg_attr(lacks = "oclgrind", ignore = "needs oclgrind")]
fn a_table_beyond_the_limit_on_constant_buffers_is_a_skip() {
    let case = |count| {
        let args = format!("{{ type = 'i32', count = {count}, input = 1 }}, {{ type = 'i32', expect = [1] }}");
        format!("[[case]]\nname = 'of-{count}'\nentry = 'table'\narg = [{args}]\n")
    };
    run(&[&case(16384), &case(16385)], &["oclgrind"], 0).has("16384", "pass").has("16385", "skip");
}

#[test]
#[cfg_attr(any(lacks = "g++", lacks = "pocl-opencl-icd"), ignore = "needs g++ and pocl-opencl-icd")]
fn each_driver_that_fails_is_named_and_the_others_are_still_listed() {
    let scratch = Scratch::new();
    let failing = scratch.path("libfailing.so");
    build("opencl.cpp", &failing, &scratch.path(""), &[]);
    scratch.write("vendors/pocl.icd", std::fs::read("/etc/OpenCL/vendors/pocl.icd").unwrap());
    scratch.write("vendors/failing.icd", format!("{}\n", failing.display()));
    scratch.write("vendors/gone.icd", "libgone.so.1\n").write("vendors/other.icd", "libm.so.6\n");
    let ran = Ran::from(scratch.command(&["targets"]).env("OCL_ICD_VENDORS", scratch.path("vendors")));
    ran.says("opencl-pocl-cpu").says("Failing test double: clGetDeviceIDs failed with CL_OUT_OF_RESOURCES");
    ran.says("gone.icd: libgone.so.1: cannot open").says("other.icd: libm.so.6 is not an OpenCL driver");
    assert!(!ran.stderr.contains("pocl.icd"), "{}", ran.stderr);
}
