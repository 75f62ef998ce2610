//! `gauntlet list --scenarios`.

use crate::expectation::proof::{PinnedTarget, Proof};
use crate::report::text::{count, line};
use crate::scenario::{Scenario, Symptom};

pub fn describe(chosen: &[&Scenario], pinned_targets: &[PinnedTarget], json: bool) -> String {
    let (mut text, mut proven) = (String::new(), Vec::new());
    for scenario in chosen {
        let proof = Proof::of(scenario, pinned_targets);
        let symptom = scenario.symptom.filter(|_| proof.example.is_some());
        proven.extend(symptom);
        let status = if proof.example.is_some() { "proven" } else { "guard" };
        if json {
            let object = serde_json::json!({
                "scenario": scenario.name, "title": scenario.title, "bugs": scenario.bugs, "tags": scenario.tags,
                "cases": scenario.cases.len(), "status": status, "symptom": scenario.symptom, "fails": proof.fails, "passes": proof.passes,
                "proof": proof.example,
            });
            text += &format!("{object}\n");
            continue;
        }
        let by = symptom.map(|symptom| format!(" ({symptom})")).unwrap_or_default();
        text += &format!("{}  {status}{by}, {}\n", scenario.name, count(scenario.cases.len(), "case"));
        let on = |what, targets: &[String]| (!targets.is_empty()).then(|| format!("{what} on {}", targets.join(", ")));
        let title = Some(scenario.title.clone()).filter(|title| !title.is_empty());
        for detail in
            title.iter().chain(&scenario.bugs).chain(&on("fails", &proof.fails)).chain(&on("passes", &proof.passes))
        {
            text += &format!("    {}\n", line(detail));
        }
    }
    if !json {
        let cases = count(chosen.iter().map(|scenario| scenario.cases.len()).sum(), "case");
        let split =
            Symptom::EACH.map(|symptom| format!("{} {symptom}", proven.iter().filter(|it| **it == symptom).count()));
        text +=
            &format!("\n{}, {cases}; {} proven: {}\n", count(chosen.len(), "scenario"), proven.len(), split.join(", "));
    }
    text
}
