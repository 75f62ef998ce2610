//! `gauntlet list --scenarios`.

use crate::expectation::proof::{PinnedTarget, Proof};
use crate::report::text::{count, line};
use crate::scenario::Scenario;

pub fn describe(chosen: &[&Scenario], pinned_targets: &[PinnedTarget], json: bool) -> String {
    let (mut text, mut scenarios, mut proven, mut cases) = (String::new(), 0, 0, 0);
    for scenario in chosen {
        let proof = Proof::of(scenario, pinned_targets);
        (scenarios, proven, cases) =
            (scenarios + 1, proven + usize::from(proof.example.is_some()), cases + scenario.cases.len());
        let status = if proof.example.is_some() { "proven" } else { "guard" };
        if json {
            let object = serde_json::json!({
                "scenario": scenario.name, "title": scenario.title, "bugs": scenario.bugs, "tags": scenario.tags,
                "cases": scenario.cases.len(), "status": status, "fails": proof.fails, "passes": proof.passes,
                "proof": proof.example,
            });
            text += &format!("{object}\n");
            continue;
        }
        text += &format!("{}  {status}, {}\n", scenario.name, count(scenario.cases.len(), "case"));
        let on = |what, targets: &[String]| (!targets.is_empty()).then(|| format!("{what} on {}", targets.join(", ")));
        let title = Some(scenario.title.clone()).filter(|title| !title.is_empty());
        for detail in
            title.iter().chain(&scenario.bugs).chain(&on("fails", &proof.fails)).chain(&on("passes", &proof.passes))
        {
            text += &format!("    {}\n", line(detail));
        }
    }
    if !json {
        text += &format!("\n{}, {proven} proven; {}\n", count(scenarios, "scenario"), count(cases, "case"));
    }
    text
}
