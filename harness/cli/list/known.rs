//! `gauntlet list --known`, which makes `docs/open-failures.md`.

use std::collections::{BTreeMap, BTreeSet};

use crate::expectation::Entry;
use crate::expectation::proof::PinnedTarget;
use crate::plan::case_name;
use crate::report::text::{code_cell, line};
use crate::scenario::Scenario;
use crate::targets::Origin;

/// The cases of one scenario that fail in one way.
#[derive(Default)]
struct Row<'a> {
    cases: BTreeSet<&'a str>,
    targets: BTreeSet<&'a str>,
}

pub fn page(scenarios: &[&Scenario], pinned_targets: &[PinnedTarget]) -> String {
    let newest = newest(pinned_targets);
    let pins = newest.iter().filter(|pin| pin.target.origin != Origin::Mesa);
    let names: Vec<_> = pins.map(|pin| format!("`{}`", pin.target.name)).collect();
    let mut page = format!(
        "# Failures that remain on the newest versions\n\n\
         `gauntlet list --known` makes this page from the expectations of {}, and of [Debian sid's Mesa](mesa.md).\n\
         \"None found\" means that we know of no public report, not that there is none.\n\n\
         | input | version | symptom | public report |\n| --- | --- | --- | --- |\n",
        names.join(", ")
    );
    for scenario in scenarios {
        let mut rows = BTreeMap::<_, Row>::new();
        for case in &scenario.cases {
            for pin in newest.iter().filter(|pin| pin.fails(scenario, case) == Some(true)) {
                let entry = pin.listed.expected(&case_name(scenario, case)).known[0].entry;
                let row = rows.entry((symptom(entry), &entry.bug)).or_default();
                row.cases.insert(&case.name);
                row.targets.insert(&pin.target.name);
            }
        }
        for ((symptom, bug), Row { cases, targets }) in rows {
            let first = code_cell(&format!("{}/{}", scenario.name, cases.first().unwrap_or(&"")));
            let more = if cases.len() > 1 { format!(" and {} more", cases.len() - 1) } else { String::new() };
            let report = bug.as_ref().map_or("none found".into(), |bug| format!("<{}>", line(bug)));
            page += &format!("| {first}{more} | {} | {symptom} | {report} |\n", Vec::from_iter(targets).join(", "));
        }
    }
    page
}

/// The last of each family in the lock, but of LLVM the last two: the newest may be packaged without llc.
fn newest<'a, 'b>(pinned_targets: &'a [PinnedTarget<'b>]) -> Vec<&'a PinnedTarget<'b>> {
    let family = |pin: &PinnedTarget| {
        let is_glslang = pin.target.parts.compiler(crate::backend::CompilerKind::Glslang).is_some();
        match pin.target.origin {
            _ if is_glslang => "glslang".into(),
            Origin::Mesa => format!("mesa {} {}", pin.driver, pin.target.parts.arch().unwrap_or_default()),
            _ => pin.target.name.replace(|c: char| c.is_ascii_digit(), ""),
        }
    };
    let mut families = BTreeMap::<_, Vec<_>>::new();
    pinned_targets.iter().for_each(|pin| families.entry(family(pin)).or_default().push(pin));
    let last = |(name, mut members): (String, Vec<&'a PinnedTarget<'b>>)| {
        members.sort_by_key(|pin| pin.major);
        members.split_off(members.len().saturating_sub(if name == "llvm-" { 2 } else { 1 }))
    };
    families.into_iter().flat_map(last).collect()
}

fn symptom(entry: &Entry) -> String {
    let outcomes: Vec<_> = entry.failure.outcomes.iter().map(|outcome| outcome.word()).collect();
    let signature = entry.failure.signatures.iter().take(1).map(|signature| format!(": {}", code_cell(signature)));
    let reason =
        entry.reason.iter().map(|reason| format!(". {}", line(reason).replace('|', r"\|").replace('<', "&lt;")));
    outcomes.join(" or ") + &signature.chain(reason).collect::<String>()
}
