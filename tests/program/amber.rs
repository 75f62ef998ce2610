//! AmberScript and VkScript on lavapipe.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Mutex;

use regex::Regex;

use crate::support::{PROGRAM, Ran, Results, Scratch, repository};

const TARGET: &str = "lavapipe-26";

/// Why a Khronos file may be a skip. Each was checked against what lavapipe itself reports.
const EXCUSES: &[&str] = &[
    "ray tracing is not supported",
    "a template for other scripts",
    "only on devices without computeFullSubgroups",
    "lacks VK_KHR_shader_subgroup_uniform_control_flow",
    "lacks VK_AMD_shader_early_and_late_fragment_tests",
    "lacks depthClampZeroOne",
    "lacks longVector",
    "lacks R8_SRGB images",
    "lacks B8G8R8_SRGB images",
    "lacks B8G8R8_SNORM images",
    "lacks R16G16B16_SNORM images",
];

/// The file of each script that passed and expects something, below its suite.
fn passing(results: &Results) -> Vec<String> {
    let passed = results.0.iter().filter(|result| result["outcome"] == "pass" && result["unchecked"].is_null());
    passed.map(|result| result["test"].as_str().unwrap().split('@').next().unwrap().replace("/script.", ".")).collect()
}

/// A number that `tolerance` does not bring near `word`.
fn other_number(word: &str, tolerance: f64) -> String {
    let whole = word.strip_prefix("0x").map_or_else(|| word.parse().ok(), |hex| i128::from_str_radix(hex, 16).ok());
    match whole {
        Some(whole) if tolerance == 0.0 => (whole ^ 1).to_string(),
        _ => match word.parse::<f64>().unwrap() {
            real if real.is_finite() => {
                (real + (1.0 + 4.0 * tolerance + real.abs() / 2.0).copysign(-real)).round().to_string()
            }
            _ => "1".into(),
        },
    }
}

/// Each pattern is compiled once, which takes longer than all its searches.
fn find<'t>(pattern: &str, text: &'t str) -> Option<regex::Captures<'t>> {
    static COMPILED: Mutex<BTreeMap<String, Regex>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap();
    compiled.entry(pattern.into()).or_insert_with(|| Regex::new(pattern).unwrap()).captures(text)
}

/// Changes an expected value in `line`, if it has one. `script` may gain a buffer at its top.
fn change(line: &str, script: &str) -> Option<(String, String)> {
    let with = |found: regex::Match, new: String| format!("{}{new}{}", &line[..found.start()], &line[found.end()..]);
    let line = line.split('#').next().unwrap().trim_end();
    if let Some(found) = find(r"^\s*EXPECT .* EQ_RGBA?\s+([0-9]+)", line) {
        let steps = if line.contains('%') { 64 } else { 4 };
        return Some((with(found.get(1)?, (found[1].parse::<u8>().unwrap() ^ steps).to_string()), String::new()));
    }
    if let Some(found) = find(r"probe .*rgba? *\([^)]*\) *\(([0-9.]+)", line) {
        return Some((
            with(found.get(1)?, ((found[1].parse::<f32>().unwrap() + 0.25) % 1.0).to_string()),
            String::new(),
        ));
    }
    if let Some(found) = find(r"^\s*(?:EXPECT .* EQ|probe ssbo .*==)\s(?:.*\s)?([^ \t]+)$", line) {
        let tolerance = find(r"TOLERANCE +([-+0-9.e]+)", line).map_or(0.0, |found| found[1].parse().unwrap());
        return Some((with(found.get(1)?, other_number(&found[1], tolerance)), String::new()));
    }
    // The expected values are those of another buffer, so one like it that holds others takes its place.
    let found = find(r"^\s*EXPECT [^ ]+ +EQ_BUFFER +([^ ]+)", line)?;
    let declared = find(
        &format!(r"(?m)^(BUFFER|IMAGE) +{} +(.*?)(?:(FILL|SERIES_FROM).*|DATA(\s[\s\S]*?)END)?$", &found[1]),
        script,
    )?;
    let fill = if find("(?i)float|double", &declared[2]).is_some() { "FILL 77.0" } else { "FILL 77" };
    let contents = match declared.get(4) {
        Some(data) => {
            let mut values: Vec<_> =
                data.as_str().lines().flat_map(|line| line.split('#').next().unwrap().split_whitespace()).collect();
            let last = other_number(values.pop()?, 0.0);
            format!("DATA {} {last} END", values.join(" "))
        }
        None if declared[2].contains("SIZE") || declared[2].contains("WIDTH") => fill.into(),
        None => {
            let size = find(r"FRAMEBUFFER_SIZE +([0-9]+) +([0-9]+)", script)?;
            format!("WIDTH {} HEIGHT {} {fill}", &size[1], &size[2])
        }
    };
    Some((with(found.get(1)?, "changed".into()), format!("{} changed {} {contents}\n", &declared[1], &declared[2])))
}

/// Changes one expected value in each file, and requires that very line to fail. Returns the files that expect nothing.
fn each_fails_when_changed(scratch: &Scratch, suite: &str, files: &[String]) -> Vec<String> {
    let (mut changed, mut without) = (Vec::new(), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let script = fs::read_to_string(Path::new(suite).join(file)).unwrap();
        let mut lines: Vec<_> = script.lines().map(str::to_owned).collect();
        let is_check =
            |line: &str| ["EXPECT ", "probe ", "relative "].iter().any(|start| line.trim_start().starts_with(start));
        let mut checks: Vec<_> = (0..lines.len()).filter(|&at| is_check(&lines[at])).collect();
        if checks.is_empty() {
            without.push(file.clone());
            continue;
        }
        let turn = index % checks.len();
        checks.rotate_left(turn);
        let (at, (line, buffer)) = checks.iter().find_map(|&at| Some((at, change(&lines[at], &script)?))).expect(file);
        changed.push((file.rsplit_once('.').unwrap(), at + 1 + buffer.lines().count()));
        lines[at] = format!("{buffer}{line}");
        scratch.write(&format!("changed/{file}"), lines.join("\n"));
    }
    // A known failure is not run a second time.
    scratch.write(
        &format!("known/{TARGET}.toml"),
        "[[known]]\ntest = '*'\noutcome = 'wrong'\nsignature = 'at line'\nreason = 'changed'\n",
    );
    let ran = scratch.gauntlet(&[
        "run",
        "--suite",
        "changed",
        "--expectations",
        "known",
        "--target",
        TARGET,
        "--output",
        "changed-run",
    ]);
    let results = scratch.results("changed-run");
    for ((stem, extension), line) in changed {
        let result =
            results.0.iter().find(|result| result["test"] == format!("{stem}/script.{extension}@{TARGET}")).unwrap();
        assert!(
            result["outcome"] == "wrong" && result["signature"].as_str().unwrap().contains(&format!("at line {line} ")),
            "{line}: {result:#}"
        );
    }
    ran.exits(0);
    without
}

#[test]
#[cfg_attr(lacks = "khronos-sample", ignore = "needs the Khronos Amber scripts in ../shared/amber")]
fn the_khronos_files_pass_and_each_fails_when_an_expected_value_changes() {
    let (scratch, suite) = (Scratch::new(), repository("../shared/amber"));
    let skip = "[[skip]]\ntest = 'ldexp/template/*'\nreason = 'It is a template for other scripts'\n";
    scratch.write(&format!("mine/{TARGET}.toml"), skip);
    let expectations = ["--expectations=builtin", "--expectations=mine"];
    scratch
        .gauntlet(&[&["run", "--suite", &suite, "--target", TARGET, "--output", "run"][..], &expectations].concat())
        .exits(0);
    let results = scratch.results("run");
    assert_eq!(results.of("mixedrelaxedprecisionoperands")["unchecked"], serde_json::json!(["values"]));
    for result in results.0.iter().filter(|result| result["outcome"] != "pass") {
        assert!(EXCUSES.iter().any(|excuse| result["signature"].as_str().unwrap().contains(excuse)), "{result:#}");
    }
    let files = passing(&results);
    assert_eq!((results.0.len(), files.len()), (298, 194));
    assert_eq!(each_fails_when_changed(&scratch, &suite, &files), [""; 0]);
}

#[test]
#[cfg_attr(lacks = "vulkan-validationlayers", ignore = "needs vulkan-validationlayers")]
fn the_rest_of_both_languages_runs_cleanly_under_the_validation_layers() {
    let (scratch, suite) = (Scratch::new(), repository("tests/amber"));
    let mut run = scratch.command(&["run", "--suite", &suite, "--target", TARGET, "--output", "run"]);
    Ran::from(run.env("GAUNTLET_VALIDATE", "1")).exits(0);
    let files = passing(&scratch.results("run"));
    assert_eq!(files.len(), 10);
    for name in ["data/numbers.txt", "data/increment.comp"] {
        scratch.write(&format!("changed/{name}"), fs::read(Path::new(&suite).join(name)).unwrap());
    }
    assert_eq!(each_fails_when_changed(&scratch, &suite, &files), [""; 0]);
}

#[test]
fn one_file_s_trouble_is_its_own() {
    let blend = fs::read_to_string(repository("tests/amber/blend-stencil.amber")).unwrap();
    let scratch = Scratch::new();
    scratch.write("-my tests/good.AMBER", &blend);
    scratch.write("-my tests/unknown.amber", blend.replace("CLEAR mark", "WIPE mark"));
    scratch.write("-my tests/lacking.amber", format!("{blend}DEVICE_FEATURE sparseResidency16Samples\n"));
    scratch.write("-my tests/bad-shader.amber", blend.replace("vec4(1.0", "vec5(1.0"));
    scratch.write("-my tests/rmse.amber", blend.replace("TOLERANCE 32", "TOLERANCE 30"));
    scratch.write("-my tests/histogram.amber", blend.replace("TOLERANCE 0.11", "TOLERANCE 0.09"));
    let line = blend.lines().position(|line| line == "CLEAR mark").unwrap() + 1;
    let problem = format!("unknown.amber:{line}: unknown command `WIPE`");
    scratch.gauntlet(&["check", "--suite=-my tests"]).exits(2).says(&problem);
    scratch.gauntlet(&["run", "--suite=-my tests", "--target", TARGET, "--output", "run"]).exits(1).says(&problem);
    let results = scratch.results("run");
    results.has("good", "pass").has("unknown", "error").has("lacking", "skip").has("bad-shader", "rejected");
    results.has("rmse", "wrong").has("histogram", "wrong");
    assert!(results.of("lacking")["signature"].as_str().unwrap().contains("sparseResidency16Samples"));
}

#[test]
#[cfg_attr(any(lacks = "g++", lacks = "mesa-vulkan-drivers"), ignore = "needs g++ and mesa-vulkan-drivers")]
fn a_case_that_is_written_as_amberscript_passes_and_can_fail() {
    let cases = [
        "arguments/by-value/mixed.comp",
        "control-flow/kill-loop/drawn-switch-kill.frag",
        "layout/blocks/vectors-std140.comp",
        "math/vulkan-precision/divide-f32.comp",
        "memory/colour-outputs/unsigned-rgba8.frag",
    ];
    let scratch = crate::vulkan::with_faulty_loader(&[]);
    for (index, case) in cases.into_iter().enumerate() {
        let (scenario, name) = case.rsplit_once('/').unwrap();
        let (suite, output) = (repository(&format!("suite/{scenario}")), index.to_string());
        // The driver crashes, so there is a failure to report.
        let mut repro = scratch.command(&["repro", &format!("/{name}@faulty"), "--suite", &suite, "--output", &output]);
        Ran::from(repro.args(["--config", "faulty.toml", "--env", &format!("ONLY_CANARY=canary-{index}")])).exits(0);
        scratch.write(&format!("written/{index}.amber"), scratch.read(&format!("{index}/repro.amber")));
    }
    scratch.gauntlet(&["run", "--suite", "written", "--target", TARGET, "--output", "run"]).exits(0);
    let written = scratch.path("written").display().to_string();
    let files = passing(&scratch.results("run"));
    assert_eq!(files.len(), cases.len());
    assert_eq!(each_fails_when_changed(&scratch, &written, &files), [""; 0]);
}

#[test]
fn a_script_that_asks_for_too_much_is_refused_in_little_memory() {
    let scratch = Scratch::new();
    let start = "#!amber\nSHADER vertex v PASSTHROUGH\nPIPELINE graphics p\nATTACH v\nEND\n";
    let scripts = [
        "BUFFER b DATA_TYPE double SIZE 2000000000 FILL 1\nEXPECT b IDX 0 EQ 1",
        "BUFFER b DATA_TYPE uint8 SIZE 900000000 FILL 1\nREPEAT 1000\nCLEAR p\nEXPECT b IDX 0 EQ 1\nEND",
        "REPEAT 100000\nRUN p DRAW_GRID POS 0 0 SIZE 9 9 CELLS 1000 1100\nEND",
        "REPEAT 1000000\nCLEAR p\nEND",
    ];
    for (index, script) in scripts.iter().enumerate() {
        scratch.write(&format!("suite/{index}.amber"), format!("{start}{script}\n"));
    }
    let mut capped = scratch.program("sh", &["-c", "ulimit -v 600000 && exec \"$0\" check --suite suite", PROGRAM]);
    let ran = Ran::from(&mut capped);
    ran.exits(2).says("4 errors");
    assert_eq!(format!("{}{}", ran.stdout, ran.stderr).matches("the limit of").count(), scripts.len());
}
