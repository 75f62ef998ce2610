//! The report's data, as `model.js` reads it. A result is a short row, and repeated text is stored once.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use super::evidence::{self, Shown};
use super::texts::Texts;
use crate::expectation::Verdict;
use crate::job::{Depth, Outcome, Phase, Rate};
use crate::journal::{Run, ScenarioRecord, TargetRecord};
use crate::report::overview::{Overview, VERDICTS, headline, total_headings};
use crate::report::{text, versions};

/// Stands for the case in a repeat command, so that a target's commands are stored as one.
const CASE: &str = "\0";

#[derive(Serialize)]
pub struct Data<'a> {
    exit: u8,
    headline: &'static str,
    reasons: Vec<String>,
    coverage: Vec<String>,
    notes: Vec<String>,
    verdicts: [Verdict; 7],
    headings: Vec<&'static str>,
    runs: Vec<RunData<'a>>,
    targets: Vec<TargetData<'a>>,
    scenarios: BTreeMap<&'a str, &'a ScenarioRecord>,
    states: Vec<State>,
    results: Vec<Row>,
    /// These two are keyed by an index into `results`.
    rates: BTreeMap<usize, &'a Rate>,
    evidence: BTreeMap<usize, Shown<'a>>,
    texts: Vec<Rc<str>>,
}

#[derive(Serialize)]
struct RunData<'a> {
    /// Given only to tell several runs apart.
    folder: Option<String>,
    started: u64,
    gauntlet: &'a str,
    suite: &'a str,
}

#[derive(Serialize)]
struct TargetData<'a> {
    label: &'a str,
    kind: &'static str,
    series: String,
    /// Its place among all targets, from old to new.
    age: usize,
    totals: Vec<usize>,
    #[serde(flatten)]
    record: &'a TargetRecord,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
struct State {
    verdict: Verdict,
    outcome: Outcome,
    phase: Phase,
    depth: Depth,
    unexpected: bool,
}

/// Indices of the target and the state, the milliseconds, and then indices into `texts`: the case, the
/// signature, the component, the repeat command, and the expectation as JSON.
#[derive(Serialize)]
struct Row(usize, usize, u64, usize, usize, usize, usize, usize);

impl<'a> Data<'a> {
    pub fn new(overview: &'a Overview) -> Self {
        let mut texts = Texts::default();
        let (mut states, mut results, mut rates) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (target, column) in overview.columns.iter().enumerate() {
            for record in &column.records {
                let (verdict, outcome, phase, depth) = (record.verdict, record.outcome, record.phase, record.depth);
                let state = State { verdict, outcome, phase, depth, unexpected: record.is_unexpected() };
                let state = states.iter().position(|seen| *seen == state).unwrap_or_else(|| {
                    states.push(state);
                    states.len() - 1
                });
                let repeat = text::plain(&column.run.manifest.repeat_command(record));
                let repeat = repeat.replacen(&*record.test, &format!("{CASE}@{}", record.target), 1);
                let cited = serde_json::to_string(&record.evidence.expectation).expect("strings and numbers");
                rates.extend(record.evidence.rate.as_ref().map(|rate| (results.len(), rate)));
                results.push(Row(
                    target,
                    state,
                    (record.seconds * 1000.0).round() as u64,
                    texts.add(&text::line(record.test.case())),
                    texts.add(&text::line(&record.signature)),
                    texts.add(&text::line(record.evidence.component.as_deref().unwrap_or_default())),
                    texts.add(&repeat),
                    texts.add(&cited),
                ));
            }
        }
        let evidence = evidence::gather(overview, &mut texts);
        let manifests = overview.runs.iter().map(|run| &run.manifest);
        let runs = overview.runs.iter().map(|Run { folder, manifest, .. }| RunData {
            folder: (overview.runs.len() > 1).then(|| folder.display().to_string()),
            started: manifest.started,
            gauntlet: &manifest.gauntlet,
            suite: &manifest.suite_digest,
        });
        Self {
            exit: overview.gate.exit.code(),
            headline: headline(overview.gate.exit),
            reasons: overview.gate.reasons.iter().map(|reason| text::line(reason)).collect(),
            coverage: overview.gate.coverage.iter().map(|said| text::line(said)).collect(),
            notes: overview.notes().iter().map(|note| text::line(note)).collect(),
            verdicts: VERDICTS,
            headings: total_headings(),
            runs: runs.collect(),
            targets: targets(overview),
            scenarios: manifests
                .flat_map(|manifest| &manifest.scenarios)
                .map(|(name, about)| (&**name, about))
                .collect(),
            states,
            results,
            rates,
            evidence,
            texts: texts.all,
        }
    }
}

fn targets<'a>(overview: &'a Overview) -> Vec<TargetData<'a>> {
    let mut ages: Vec<_> = overview.columns.iter().map(versions::age).collect();
    ages.sort();
    let targets = overview.columns.iter().map(|column| TargetData {
        label: &column.label,
        kind: column.kind(),
        series: versions::series(column),
        age: ages.binary_search(&versions::age(column)).unwrap_or_default(),
        totals: column.totals(),
        record: &column.target,
    });
    targets.collect()
}
