//! piglit's OpenCL program tests, on PoCL. `ci/compare-piglit` compares all of them; a sample is compared here.

use crate::support::{PROGRAM, Ran, Scratch, repository};

const TESTS: &str = "/*!
[config]
kernel_name: copy
platform_regex: ^Portable
[test]
name: near
arg_in: 1 float 1000.05
arg_out: 0 buffer float[1] 1000.0 tolerance 0.1
[test]
name: far
arg_in: 1 float 1.0
arg_out: 0 buffer float[1] 1000.0 tolerance 0.1
[test]
name: must differ and does
expect_test_fail: true
arg_in: 1 float 1.0
arg_out: 0 buffer float[1] 2.0
[test]
name: must differ but is the same
expect_test_fail: true
arg_in: 1 float 1.0
arg_out: 0 buffer float[1] 1.0
!*/
kernel void copy(global float *out, float x) { *out = x; }
";

#[test]
fn each_subtest_gets_its_own_outcome() {
    let scratch = Scratch::new();
    let only_config = |entries: &str, source: &str| format!("/*!\n[config]\n{entries}\n!*/\n{source}");
    scratch
        .write(
            "p/values.CL",
            format!("\u{feff}{}", TESTS.replace('\n', "\t\r\n").replace("buffer float", "buffer FLOAT")),
        )
        .write("p/refused.cl", only_config("expect_build_fail: true", "nonsense"))
        .write("p/not-refused.cl", only_config("expect_build_fail: true", "kernel void k() {}"))
        .write("p/extension.cl", only_config("require_device_extensions: cl_no_such", "nonsense"))
        .write("p/device.cl", only_config("device_regex: RV300", "nonsense"))
        .write("p/options.program_test", "[config]\nbuild_options: -D BODY={}\nprogram_source_file: body.inc")
        .write("p/body.inc", "kernel void k() BODY")
        .write("p/long.cl", only_config("require_device_features: int64", "kernel void k(long x) {}"));
    for (name, qualifier) in [("const-input", "const"), ("scratch-input", "")] {
        let kernel = format!("kernel void k(global {qualifier} int *in) {{ *(global int *)in = 2; }}");
        scratch
            .write(&format!("p/{name}.cl"), only_config("kernel_name: k\n[test]\narg_in: 0 buffer int[1] 1", &kernel));
    }
    scratch.gauntlet(&["run", "--suite", "p", "--target", "pocl-7", "--jobs", "1", "--output", "out"]).exits(1);
    let results = scratch.results("out");
    results
        .has("values/near.cl", "pass")
        .has("values/far.cl", "wrong")
        .has("and_does", "pass")
        .has("the_same", "wrong");
    results
        .has("not-refused/", "accepted")
        .has("extension/", "skip")
        .has("device/", "skip")
        .has("options/build", "pass");
    results.has("long/", "pass").has("const-input/", "wrong").has("scratch-input/", "skip");
    assert!(results.of("scratch-input/")["signature"].as_str().unwrap().contains("checks nothing"));
    assert_eq!(results.0.iter().filter(|result| result["outcome"] == "pass").count(), 5);
}

pub fn piglit() -> String {
    format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH)
}

#[test]
#[cfg_attr(lacks = "piglit", ignore = "needs piglit")]
fn every_test_of_the_package_loads() {
    let piglit = piglit();
    let (written, generated) = (format!("{piglit}/tests/cl/program"), format!("{piglit}/generated_tests/cl"));
    let ran = Scratch::new().gauntlet(&["check", "--suite", &written, "--suite", &generated]);
    let cases = ran.exits(0).stdout.split(' ').nth(4).unwrap().parse::<usize>().unwrap();
    assert!(cases > 4000, "{}", ran.stdout);
}

#[test]
#[cfg_attr(lacks = "piglit", ignore = "needs piglit")]
fn a_sample_gets_the_verdicts_that_piglit_gives() {
    let scratch = Scratch::new();
    let sample = [
        "build/fail/warnings-as-errors.cl",
        "execute/image-read-2d.cl",
        "execute/builtin/atomic/atomic_int32_or-local.cl",
        "execute/scalar-load-char.program_test",
        "execute/call-clobbers-amdgcn.cl",
    ];
    let mut compare = scratch.program(&repository("ci/compare-piglit"), &["out"]);
    compare.args(sample.map(|file| format!("tests/cl/program/{file}"))).env("GAUNTLET", PROGRAM);
    Ran::from(&mut compare).exits(0).says("subtests agree");
}

#[test]
#[cfg_attr(lacks = "piglit", ignore = "needs piglit")]
fn a_wrong_value_comes_as_a_file_that_piglit_judges_alike() {
    let piglit = piglit();
    let scratch = Scratch::new();
    let arguments = "{ name = 'x', type = 'f32', lanes = 3, count = 4, input = 'i / 7.0', expect = 'x[i] * by', ulp = 1 }, \
                     { name = 'by', type = 'i16', value = -3 }, { type = 'f32', local = 3 }";
    scratch.write(
        "s/scenario.toml",
        format!("title = 't'\n[[case]]\nname = 'a'\nsource = 'k.cl'\nthreads = 2\ngroups = 2\narg = [{arguments}]"),
    );
    scratch.write(
        "s/k.cl",
        "kernel void k(global float3 *x, short by, local float *spare) { x[get_global_id(0)] *= by + 1.0f; }",
    );
    scratch.gauntlet(&["repro", "s/a.cl@pocl-7", "--suite", "s", "--output", "report"]).exits(0);
    scratch.write("mended.cl", scratch.read("report/repro.cl").replace("+ 1.0f", "+ 0.0f"));
    for (file, verdict) in [("report/repro.cl", "fail"), ("mended.cl", "pass")] {
        let mut tester = scratch.program(&format!("{piglit}/bin/cl-program-tester"), &[file]);
        tester.env("OCL_ICD_VENDORS", "pocl.icd").env("POCL_CACHE_DIR", scratch.path("kernels"));
        Ran::from(&mut tester).says(&format!(r#"{{"subtest": {{"launch" : "{verdict}"}}}}"#));
    }
}
