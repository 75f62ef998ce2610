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

fn proofs_in_readme() -> usize {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let claim = regex::Regex::new(r"(\d+)\s+scenarios\s+are\s+\*proven\*").unwrap();
    claim.captures(&readme).expect("the README says how many scenarios are proven")[1].parse().unwrap()
}

#[test]
fn the_readme_states_the_number_of_proven_scenarios() {
    assert_eq!(scenarios().iter().filter(|scenario| scenario["status"] == "proven").count(), proofs_in_readme());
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

/// The results of both tests of each proof that has a target outside `history`.
fn proofs_on_mesas_releases(scratch: &Scratch) -> Vec<Value> {
    let history = scratch.gauntlet(&["list", "--target", "history"]).stdout;
    let mut words = ["run", "--output", "mesa", &trixie()].map(String::from).to_vec();
    for scenario in scenarios().iter().filter(|scenario| scenario["status"] == "proven") {
        let proof = |key: &str| scenario["proof"][key].as_str().unwrap();
        for target in
            [proof("fails"), proof("passes")].iter().filter(|target| !history.contains(&format!("@{target}\n")))
        {
            words.push(format!("{}/{}@{target}", scenario["scenario"].as_str().unwrap(), proof("case")));
            words.push(format!("--target={target}"));
        }
    }
    scratch.gauntlet(&words.iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
    scratch.results("mesa").0
}

#[test]
#[ignore = "slow: runs the whole suite on every target of `history`"]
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
    let results =
        [mutated, run("others", &["*@llvm-{9,10,15,20,21,23}", "*@llvm-{9,10,15,20,21,23}+emulator"])].concat();
    assert_eq!(results.len(), scratch.gauntlet(&["list", "--target", "history"]).stdout.lines().count());
    let results = [results, proofs_on_mesas_releases(&scratch)].concat();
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
    let (mut proven, mut silent, mut by_value) = (0, 0, 0);
    for scenario in scenarios().iter().filter(|scenario| scenario["status"] == "proven") {
        let proofs = proofs(scenario["scenario"].as_str().unwrap());
        assert!(!proofs.is_empty(), "{} is listed as proven, and the run does not show it", scenario["scenario"]);
        proven += 1;
        let is_wrong_value = |failure: &Value| {
            let signature = failure["signature"].as_str().unwrap();
            failure["depth"] == "executed"
                && (signature.contains("wrong values") || signature.contains("never written"))
        };
        by_value += usize::from(proofs.iter().any(|(failure, _)| is_wrong_value(failure)));
        silent += usize::from(
            proofs.iter().any(|(failure, _)| failure["outcome"] == "wrong" || failure["outcome"] == "hang"),
        );
    }
    let executed: BTreeSet<_> = cases
        .iter()
        .filter(|(_, results)| results.iter().any(|result| result["depth"] == "executed"))
        .map(|(case, _)| case)
        .collect();
    eprintln!(
        "{proven} proven, {silent} of them by wrong code or a hang, {by_value} by a wrong value; {} cases, {} executed",
        cases.len(),
        executed.len()
    );
    assert_eq!(proven, proofs_in_readme());
    assert!(by_value >= 40, "only {by_value} scenarios are proven by a wrong value");
    assert!(silent >= 8 && cases.len() >= 1500 && executed.len() >= 600);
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
    // hiprtc 6 has LLVM 19. What needs a later one is compiled by clang in `history`.
    let is_too_new = |result: &Value| result["signature"] == "needs LLVM 20 or later";
    assert!(results.iter().all(|result| result["outcome"] == "pass" || is_too_new(result)));
    assert!(results.iter().filter(|result| is_too_new(result)).count() <= 2);
    let cases: BTreeSet<_> =
        results.iter().map(|result| result["test"].as_str().unwrap().rsplit_once('@').unwrap().0).collect();
    // A card takes the cases that are kept from offline compilers too.
    scratch.write("card.toml", "[[target]]\nname = 'card'\napi = 'hip'");
    let listed = scratch.gauntlet(&["list", "--config", "card.toml", "--target", "card"]);
    let on_a_card: Vec<_> = listed.exits(0).stdout.lines().filter_map(|line| line.strip_suffix("@card")).collect();
    assert!(on_a_card.len() >= 150);
    assert_eq!(Vec::from_iter(on_a_card.into_iter().filter(|case| !cases.contains(case))), [""; 0]);
}
