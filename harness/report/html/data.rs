//! The report's data, as `model.js` reads it. A result is a short row, and repeated text is stored once.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use super::changes::Changes;
use super::evidence::{self, Shown};
use super::texts::Texts;
use crate::expectation::Verdict;
use crate::job::{Depth, Outcome, Phase, Rate};
use crate::journal::{Repeats, ScenarioRecord, TargetRecord};
use crate::report::history::{History, Timeline};
use crate::report::overview::{Overview, VERDICTS, run_name, total_headings};
use crate::report::{text, versions};

/// Stands for the case in a repeat command, so that a target's commands are stored as one.
const CASE: &str = "\0";

#[derive(Serialize)]
pub struct Data<'a> {
    exit: u8,
    headline: String,
    is_latest: bool,
    caveats: Vec<String>,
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
    /// These three are keyed by an index into `results`.
    rates: BTreeMap<usize, &'a Rate>,
    repeats: BTreeMap<usize, Repeats>,
    evidence: BTreeMap<usize, Shown<'a>>,
    strips: Vec<(String, Vec<versions::Step>)>,
    changes: Option<Changes<'a>>,
    timelines: Vec<Timeline<'a>>,
    texts: Vec<Rc<str>>,
}

#[derive(Serialize)]
struct RunData<'a> {
    /// A folder is given only to tell several runs apart.
    name: Option<String>,
    started: u64,
    gauntlet: &'a str,
    suite: &'a str,
}

#[derive(Serialize)]
struct TargetData<'a> {
    label: &'a str,
    kind: &'static str,
    series: String,
    release: Vec<u64>,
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
/// signature, the bug, the component, the repeat command, and the expectation as JSON.
#[derive(Serialize)]
struct Row(usize, usize, u64, usize, usize, usize, usize, usize, usize);

impl<'a> Data<'a> {
    pub fn new(overview: &'a Overview) -> Self {
        let mut texts = Texts::default();
        let (mut states, mut results, mut rates) = (Vec::new(), Vec::new(), BTreeMap::new());
        let mut repeats = BTreeMap::new();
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
                repeats.extend(record.evidence.repeats.map(|counted| (results.len(), counted)));
                let bug = versions::bug(record).map(|bug| format!("{outcome}: {bug}"));
                results.push(Row(
                    target,
                    state,
                    (record.seconds * 1000.0).round() as u64,
                    texts.add(&text::line(record.test.case())),
                    texts.add(&text::line(&record.signature)),
                    texts.add(&bug.unwrap_or_default()),
                    texts.add(&text::line(record.evidence.component.as_deref().unwrap_or_default())),
                    texts.add(&repeat),
                    texts.add(&cited),
                ));
            }
        }
        let strips = versions::strips(&overview.columns);
        let changes = overview.comparison.map(|comparison| Changes::new(overview, comparison, &mut texts));
        let evidence = evidence::gather(overview, &strips, changes.as_ref(), &mut texts);
        let manifests = overview.runs.iter().map(|run| &run.manifest);
        let runs = overview.runs.iter().map(|run| (run, &run.manifest)).map(|(run, manifest)| RunData {
            name: (overview.runs.len() > 1 || overview.is_latest || !manifest.label.is_empty()).then(|| run_name(run)),
            started: manifest.started,
            gauntlet: &manifest.gauntlet,
            suite: &manifest.suite_digest,
        });
        Self {
            exit: overview.gate.exit.code(),
            headline: overview.headline(),
            is_latest: overview.is_latest,
            caveats: overview.caveats().iter().map(|caveat| text::line(caveat)).collect(),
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
            repeats,
            evidence,
            strips: strips.into_iter().map(|strip| (strip.name, strip.steps)).collect(),
            changes,
            timelines: overview.history.map(History::timelines).unwrap_or_default(),
            texts: texts.all,
        }
    }
}

fn targets<'a>(overview: &'a Overview) -> Vec<TargetData<'a>> {
    let targets = overview.columns.iter().map(|column| TargetData {
        label: &column.label,
        kind: column.kind(),
        series: versions::series(column),
        release: versions::release(column.version()),
        totals: column.totals(),
        record: &column.target,
    });
    targets.collect()
}
