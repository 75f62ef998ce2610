//! A failure names the part of its target that is at fault, and is listed under that part.

use crate::doubles::Machine;
use crate::support::Scratch;

const SHADER: &str = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() { BODY }\n";

#[test]
fn a_failure_of_the_front_end_stays_out_of_the_drivers_file_and_baseline() {
    let scratch = Scratch::new();
    scratch
        .write("s/good.comp", SHADER.replace("BODY", ""))
        .write("s/bad.comp", SHADER.replace("BODY", "undeclared();"));
    scratch.write("known/.keep", "");
    let run = || {
        let suite = ["--suite", "s/good.comp", "--suite", "s/bad.comp", "--expectations", "known"];
        scratch.gauntlet(&[&["run", "--target", "lavapipe-26", "--output", "out", "--overwrite"][..], &suite].concat())
    };
    let accept = || scratch.gauntlet(&["accept", "out", "--expectations", "known", "--reason", "r"]);
    run().exits(1).says("component: spirv-tools");
    assert_eq!(scratch.results("out").of("bad")["component"], "spirv-tools");
    assert!(scratch.results("out").of("good")["component"].is_null());
    assert!(scratch.read("out/junit.xml").contains(r#"<property name="component" value="spirv-tools"/>"#));
    assert!(scratch.read("out/summary.md").contains("rejected in `spirv-tools`"));

    accept().exits(0).says("known/spirv-tools.toml: rejected");
    assert!(!scratch.path("known/lavapipe-26.toml").exists());
    let baseline = scratch.read("known/baseline/lavapipe-26.txt");
    assert!(baseline.contains("good") && !baseline.contains("bad"), "{baseline}");
    assert!(!run().exits(0).stdout.contains("Not in the baseline"));

    // The same entry covers nothing in the driver's file.
    let rename = |from, to| std::fs::rename(scratch.path(from), scratch.path(to)).unwrap();
    rename("known/spirv-tools.toml", "known/lavapipe-26.toml");
    run().exits(1);
    rename("known/lavapipe-26.toml", "known/spirv-tools.toml");

    scratch.write("s/bad.comp", SHADER.replace("BODY", ""));
    run().exits(3);
    accept().exits(0).says("known/spirv-tools.toml: removed as fixed");
    run().exits(0);
}

#[test]
fn the_shipped_entries_of_a_packaged_compiler_hold_under_any_folder() {
    let scratch = Scratch::new();
    scratch.write("none/.keep", "");
    let targets = "lavapipe-26,glslang-13+lavapipe-26,glslang-13";
    let test = "constants/specialized-logic/condition-and.comp";
    scratch.gauntlet(&["run", test, "--target", targets, "--expectations", "none", "--output", "out"]).exits(1);
    let results = scratch.results("out");
    let judged = |target: &str| {
        let result = results.0.iter().find(|result| result["target"] == target).unwrap();
        [&result["component"], &result["verdict"]].map(|field| field.as_str().unwrap())
    };
    assert_eq!(judged("lavapipe-26"), ["spirv-tools", "known"]);
    assert_eq!(judged("glslang-13+lavapipe-26"), ["glslang-13", "known"]);
    assert_eq!(judged("glslang-13"), ["glslang-13", "regressed"]);
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn an_entry_about_a_compilers_default_processor_is_not_fixed_by_a_card() {
    let machine = Machine::with("sm_90@0000:03:00.0");
    let case = |name, arch| format!("[[case]]\nname = '{name}'\nsource = 'k.cu'\n{arch}\n");
    let cases = case("any", "") + &case("named", "arch = 'sm_90'");
    machine.scratch.write("suite/s/scenario.toml", format!("title = 't'\n{cases}"));
    machine.scratch.write("suite/s/k.cu", "extern \"C\" __global__ void k() {}\n");
    machine.scratch.write("known/llvm-22.toml", "[[known]]\ntest = 's/*'\noutcome = 'crash'\nreason = 'r'\n");
    machine.run("run", &["--target", "llvm-22+cuda-sm_90"]).exits(3);
    let results = machine.scratch.results("run");
    assert_eq!([&results.of("s/any")["verdict"], &results.of("s/named")["verdict"]], ["ok", "fixed"]);
}

/// The optimiser of glslang 13 moves the negation into the unsigned divisor.
const NEGATED_QUOTIENT: &str = "#!amber
SHADER compute shader GLSL
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint value; };
void main() { value = -(value / 5u); }
END
BUFFER data DATA_TYPE uint32 DATA 11 END
PIPELINE compute pipeline
  ATTACH shader
  SHADER_OPTIMIZATION shader
    -O
  END
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
EXPECT data IDX 0 EQ 4294967294
";

#[test]
fn bisect_tries_each_compiler_on_one_executor_and_names_the_one_at_fault() {
    let scratch = Scratch::new();
    scratch.write("q.amber", NEGATED_QUOTIENT);
    for test in [&["q.amber"][..], &["q@glslang-13+lavapipe-26", "--suite", "q.amber"]] {
        let ran = scratch.gauntlet(&[&["bisect"], test].concat());
        ran.exits(0).says("Fails on glslang-13+lavapipe-26\nPasses on glslang-15+lavapipe-26");
        ran.says("Component at fault: glslang-13\n");
    }
}
