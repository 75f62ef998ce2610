//! The shipped suite and its expectations. The tests that are ignored as slow take minutes, and CI runs them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{Ran, Scratch, repository, trixie};

/// Each core bug: its scenario, how it fails and where, and where that test passes.
const CORE: [(&str, &str, &str, &str); 4] = [
    ("memory/stack-array", "crash", "llvm-20", "llvm-21"),
    ("throughput/clpeak", "crash", "llvm-15", "llvm-21"),
    ("control-flow/kill-loop", "wrong", "llvm-9", "llvm-10"),
    ("hlsl/add-uint64", "invalid", "llvm-21", "llvm-22"),
];

fn scenarios() -> Vec<Value> {
    let listed = Scratch::new().gauntlet(&["list", "--scenarios", "--json"]);
    listed.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The number of scenarios that the README says are proven, and how many of them by a wrong value.
fn proofs_in_readme() -> [usize; 2] {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let claim = regex::Regex::new(r"(\d+)\s+scenarios\s+are\s+\*proven\*,\s+(\d+)\s+of\s+them").unwrap();
    claim
        .captures(&readme)
        .expect("the README says how many scenarios are proven")
        .extract()
        .1
        .map(|it| it.parse().unwrap())
}

fn proven() -> Vec<Value> {
    scenarios().into_iter().filter(|scenario| scenario["status"] == "proven").collect()
}

#[test]
fn the_readme_states_the_number_of_proven_scenarios() {
    let proven = proven();
    let by_value = proven.iter().filter(|scenario| scenario["symptom"] == "wrong-value").count();
    assert_eq!([proven.len(), by_value], proofs_in_readme());
}

#[test]
fn the_quick_subset_touches_every_family() {
    let families = |only_quick: bool| -> BTreeSet<_> {
        let is_quick = |scenario: &Value| scenario["tags"].as_array().unwrap().contains(&"quick".into());
        let chosen = scenarios().into_iter().filter(|scenario| !only_quick || is_quick(scenario));
        chosen.map(|scenario| scenario["scenario"].as_str().unwrap().split('/').next().unwrap().to_owned()).collect()
    };
    assert_eq!(families(true), families(false));
}

#[test]
fn only_a_trigger_that_fails_with_the_symptom_and_is_fixed_later_proves_a_scenario() {
    let scratch = Scratch::new();
    scratch.write("suite/s/k.ll", "");
    for (keys, version, outcome, signature, status) in [
        ("symptom = 'crash'", "20", "crash", "Cannot select", "proven (crash)"),
        ("symptom = 'crash'\ntrigger = 'a.*'", "18", "crash", "Cannot select", "proven (crash)"),
        ("symptom = 'isa-rule'", "20", "wrong", "the code lacks", "proven (isa-rule)"),
        ("", "20", "crash", "Cannot select", "guard"),
        ("symptom = 'crash'\ntrigger = 'b.*'", "20", "crash", "Cannot select", "guard"),
        ("symptom = 'wrong-value'", "20", "crash", "Cannot select", "guard"),
        ("symptom = 'crash'", "20", "crash", "aliases are not supported", "guard"),
        ("symptom = 'crash'", ">=20", "crash", "Cannot select", "guard"),
    ] {
        let cases = "[[case]]\nname = 'a'\nsource = 'k.ll'\n[[case]]\nname = 'b'\nlike = 'a'\n";
        scratch.write("suite/s/scenario.toml", format!("title = 't'\n{keys}\n{cases}"));
        let entry = format!("test = 's/a.ll'\nversion = '{version}'\noutcome = '{outcome}'\nsignature = '{signature}'");
        scratch.write("known/llvm.toml", format!("[match]\ntarget = 'llvm-*'\n[[known]]\n{entry}\nreason = 'r'\n"));
        scratch
            .gauntlet(&["list", "--scenarios", "--suite", "suite", "--expectations", "known"])
            .says(&format!("s  {status},"));
    }
    scratch.write(
        "suite/s/scenario.toml",
        "title = 't'\nsymptom = 'crash'\ntrigger = 'z*'\n[[case]]\nname = 'a'\nsource = 'k.ll'\n",
    );
    scratch.gauntlet(&["check", "--suite", "suite"]).exits(2).says("scenario.toml:3").says("`z*` matches no case");
}

#[test]
fn the_shipped_files_have_no_error_and_no_stale_entry() {
    Scratch::new().gauntlet(&["check"]).exits(0).says("0 errors, 0 warnings");
}

#[test]
fn the_page_of_open_failures_is_current() {
    let page = std::fs::read_to_string(repository("docs/open-failures.md")).unwrap();
    let made = Scratch::new().gauntlet(&["list", "--known"]);
    assert!(made.exits(0).stdout == page, "run `gauntlet list --known > docs/open-failures.md`");
}

#[test]
fn proven_is_derived_from_the_expectations() {
    let scratch = Scratch::new();
    let list =
        |more: &[&str]| scratch.gauntlet(&[&["list", "--scenarios", "stack-array", "fract-local"], more].concat());
    list(&[]).says("memory/stack-array  proven").says("math/fract-local  guard");
    scratch.write("none/README", "");
    list(&["--expectations", "none"]).says("memory/stack-array  guard");
    scratch
        .gauntlet(&["run", "stack-array/flat", "--target", "llvm-20", "--expectations", "none"])
        .exits(1)
        .says("FrameIndex");
}

/// The results of both tests of each proof. They run without the validation layers, which hide some features.
fn run_proofs(scratch: &Scratch) -> Vec<Value> {
    let mut list = String::new();
    for scenario in proven() {
        let proof = |key: &str| scenario["proof"][key].as_str().unwrap();
        let name = |side| format!("{}/{}@{}\n", scenario["scenario"].as_str().unwrap(), proof("case"), proof(side));
        list.extend(["fails", "passes"].map(name));
    }
    let targets: BTreeSet<_> = list.lines().map(|test| test.rsplit_once('@').unwrap().1).collect();
    let targets = Vec::from_iter(targets).join(",");
    scratch.write("proofs.txt", &list);
    scratch
        .gauntlet(&["run", "--output", "proofs", &trixie(), "--test-list", "proofs.txt", "--target", &targets])
        .exits(0);
    scratch.results("proofs").0
}

#[test]
#[ignore = "slow: runs every proof, the whole suite on the default compiler and drivers, and a sample on the rest of `history`"]
fn history_shows_every_proof_and_that_every_executed_case_can_fail() {
    let scratch = Scratch::new();
    let run = |output: &str, args: &[&str]| {
        let mut run = scratch.command(&["run", "--target", "history", "--output", output]);
        Ran::from(run.args(args).env("GAUNTLET_VALIDATE", "1")).exits(0);
        scratch.results(output).0
    };
    // A case that can fail on the emulator can do so with any compiler, so it is mutated with one of them.
    let mutated =
        run("mutated", &["--mutate", "*@{llvm-22,llvm-22+emulator,*lavapipe-26,pocl-7,glslang-13,spirv-tools}"]);
    // All of the suite on the other versions would take a quarter of an hour.
    let sample =
        run("sample", &["--fraction", "12", "*@llvm-{9,10,15,20,21,23}", "*@llvm-{9,10,15,20,21,23}+emulator"]);
    let core = CORE.map(|(scenario, _, broken, fixed)| format!("{scenario}/*@{{{broken},{fixed}}}"));
    let results = [run_proofs(&scratch), mutated, sample, run("core", &core.each_ref().map(String::as_str))].concat();
    let mut cases = BTreeMap::<_, Vec<_>>::new();
    for result in &results {
        cases.entry(result["test"].as_str().unwrap().rsplit_once('@').unwrap().0).or_default().push(result);
    }
    // A failure in executing is proven only by a pass that was executed too.
    let is_proof = |failure: &Value, pass: &Value| {
        failure["verdict"] == "known"
            && pass["outcome"] == "pass"
            && (failure["depth"] == "compiled" || pass["depth"] == "executed")
    };
    let proofs = |scenario: &str| -> Vec<(&Value, &Value)> {
        let own =
            cases.iter().filter(|(case, _)| case.rsplit_once('/').unwrap().0 == scenario).map(|(_, results)| results);
        let pairs = own.flat_map(|results| results.iter().flat_map(|&a| results.iter().map(move |&b| (a, b))));
        pairs.filter(|(failure, pass)| is_proof(failure, pass)).collect()
    };

    for (scenario, outcome, broken, fixed) in CORE {
        let is_it = |(failure, pass): &(&Value, &Value)| {
            failure["outcome"] == outcome && failure["target"] == broken && pass["target"] == fixed
        };
        assert!(proofs(scenario).iter().any(is_it), "{scenario} is not {outcome} on {broken} and pass on {fixed}");
        let is_control = |result: &Value| {
            result["test"].as_str().unwrap().starts_with(scenario)
                && result["target"] == broken
                && result["outcome"] == "pass"
        };
        assert!(results.iter().any(is_control), "{scenario} has no control that passes on {broken}");
    }
    for scenario in proven() {
        let (name, proof) = (scenario["scenario"].as_str().unwrap(), &scenario["proof"]);
        let is_named = |result: &Value, side: &str| {
            result["test"] == format!("{name}/{}@{}", proof["case"].as_str().unwrap(), proof[side].as_str().unwrap())
        };
        let shown =
            proofs(name).into_iter().find(|(failure, pass)| is_named(failure, "fails") && is_named(pass, "passes"));
        let (failure, _) =
            shown.unwrap_or_else(|| panic!("{name} is listed as proven, and the run does not show {proof}"));
        let signature = failure["signature"].as_str().unwrap().to_lowercase();
        let symptom = match failure["outcome"].as_str().unwrap() {
            _ if ["unsupported", "not support", "not implemented"].iter().any(|words| signature.contains(words)) => {
                "none"
            }
            "wrong" if failure["depth"] == "executed" && !signature.starts_with("the code ") => "wrong-value",
            "wrong" => "isa-rule",
            "invalid" => "invalid-code",
            "device-lost" => "crash",
            other => other,
        };
        assert_eq!(scenario["symptom"], symptom, "{failure:#}");
    }
    let executed = cases.values().filter(|results| results.iter().any(|result| result["depth"] == "executed"));
    assert!(cases.len() >= 2000 && executed.count() >= 1200);
}

#[test]
#[ignore = "slow: runs every OpenCL case"]
fn opencl_cases_are_free_of_races_and_stray_accesses() {
    Scratch::new().gauntlet(&["run", "--target", "oclgrind", "--require", "executed"]).exits(0);
}

#[test]
#[cfg_attr(any(lacks = "mesa-vulkan-drivers", lacks = "debian-12"), ignore = "needs mesa-vulkan-drivers and Debian 12")]
fn mesa_22_ends_a_long_loop_early_and_lavapipe_26_does_not() {
    let scratch = Scratch::new();
    let run =
        scratch.gauntlet(&["run", "long-loop/single", "--target", "lavapipe-system,lavapipe-26", "--output", "out"]);
    run.exits(0).says("software 22.3");
    let results = scratch.results("out");
    results.has("single-100000.comp@lavapipe-26", "pass").has("single-60000.comp@lavapipe-system", "pass");
    results.has("single-100000.comp@lavapipe-system", "wrong");
}

#[test]
#[ignore = "slow: compiles every HIP case"]
fn hiprtc_compiles_every_hip_case() {
    let scratch = Scratch::new();
    scratch.gauntlet(&["run", "--target", "hiprtc-6", "--output", "out"]).exits(0);
    let results = scratch.results("out").0;
    // hiprtc 6 has LLVM 19. What needs a later one, or names a processor that it lacks, is compiled by clang in `history`.
    let is_too_new = |result: &Value| result["signature"] == "needs LLVM 20 or later";
    let is_for_another = |result: &Value| {
        let processor = result["test"].as_str().unwrap().split(['.', '@']).nth_back(1).unwrap();
        result["signature"] == format!("hiprtc does not know {processor}")
    };
    let skipped = results.iter().filter(|result| result["outcome"] == "skip" && !is_for_another(result));
    assert!(skipped.clone().all(is_too_new) && skipped.count() <= 2);
    let cases: BTreeSet<_> =
        results.iter().map(|result| result["test"].as_str().unwrap().rsplit_once('@').unwrap().0).collect();
    // A card takes the cases that are kept from offline compilers too.
    scratch.write("card.toml", "[[target]]\nname = 'card'\napi = 'hip'");
    let listed = scratch.gauntlet(&["list", "--config", "card.toml", "--target", "card"]);
    let on_a_card: Vec<_> = listed.exits(0).stdout.lines().filter_map(|line| line.strip_suffix("@card")).collect();
    assert!(on_a_card.len() >= 150);
    assert_eq!(Vec::from_iter(on_a_card.into_iter().filter(|case| !cases.contains(case))), [""; 0]);
}
