//! What every report starts from: the gate, and the results of each target.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use crate::expectation::Verdict;
use crate::job::{Depth, Outcome};
use crate::journal::{Exit, Gate, Record, Run, TargetRecord};
use crate::plan::TestName;
use crate::targets::TargetKind;

/// One or more runs, side by side.
pub struct Overview<'a> {
    pub runs: &'a [Run],
    /// The worst of the runs' gates, with the reasons of all.
    pub gate: Gate,
    pub columns: Vec<Column<'a>>,
}

/// One target of one run.
pub struct Column<'a> {
    /// The target's name. If several runs have that target, `~` and the run's number follow.
    pub label: String,
    pub run: &'a Run,
    pub target: Cow<'a, TargetRecord>,
    pub records: Vec<&'a Record>,
}

/// Unexpected results that have the same cause.
pub struct Cause<'a> {
    pub verdict: Verdict,
    pub outcome: Outcome,
    pub signature: &'a str,
    pub component: Option<&'a str>,
    pub results: Vec<(&'a Column<'a>, &'a Record)>,
}

impl<'a> Overview<'a> {
    pub fn new(runs: &'a [Run]) -> Self {
        let mut gate = Gate::default();
        let mut columns = Vec::new();
        let mut numbers = Vec::new();
        for (number, run) in (1..).zip(runs) {
            let own = run.gate();
            let prefix = if runs.len() > 1 { format!("{}: ", run.folder.display()) } else { String::new() };
            own.reasons.iter().for_each(|reason| gate.add(own.exit, format!("{prefix}{reason}")));
            gate.coverage.extend(own.coverage.iter().map(|said| format!("{prefix}{said}")));
            columns.extend(Column::all(run));
            numbers.resize(columns.len(), number);
        }
        let mut uses = HashMap::<String, usize>::new();
        for column in &columns {
            *uses.entry(column.label.clone()).or_default() += 1;
        }
        for (column, number) in columns.iter_mut().zip(numbers).filter(|(column, _)| uses[&column.label] > 1) {
            column.label = format!("{}~{number}", column.label);
        }
        Self { runs, gate, columns }
    }

    pub fn results(&self) -> impl Iterator<Item = (&Column<'a>, &'a Record)> {
        self.columns.iter().flat_map(|column| column.records.iter().map(move |record| (column, *record)))
    }

    /// The unexpected results, gravest first and then by how many tests share it.
    pub fn unexpected(&self) -> Vec<Cause<'_>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (column, record) in self.results().filter(|(_, record)| record.is_unexpected()) {
            groups
                .entry((
                    record.verdict,
                    record.outcome,
                    record.signature.as_str(),
                    record.evidence.component.as_deref(),
                ))
                .or_default()
                .push((column, record));
        }
        let mut causes: Vec<_> = groups
            .into_iter()
            .map(|((verdict, outcome, signature, component), results)| Cause {
                verdict,
                outcome,
                signature,
                component,
                results,
            })
            .collect();
        let gravity = |verdict| VERDICTS.iter().position(|listed| *listed == verdict);
        causes.sort_by_key(|group| (gravity(group.verdict), std::cmp::Reverse(group.results.len())));
        causes
    }

    /// What a reader must know before trusting the results, besides the gate's reasons.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for manifest in self.runs.iter().map(|run| &run.manifest) {
            if manifest.software_fallback {
                notes.push("no GPU was found: the run fell back to software drivers".to_owned());
            }
            if let Some([shard, shards]) = manifest.plan.shard {
                notes.push(format!("this is shard {shard}/{shards} only; `gauntlet merge` gates the whole plan"));
            }
            if !manifest.plan.filters.is_empty() {
                notes.push(format!("only tests that match a filter ran: {}", manifest.plan.filters.join(" ")));
            }
            notes.extend(manifest.warnings.iter().cloned());
        }
        notes
    }
}

impl<'a> Column<'a> {
    /// The targets of `run`, in the order of its manifest.
    pub fn all(run: &'a Run) -> Vec<Self> {
        let column =
            |target: Cow<'a, TargetRecord>| Self { label: target.name.to_string(), run, target, records: Vec::new() };
        let mut columns: Vec<_> = run.manifest.targets.iter().map(Cow::Borrowed).map(column).collect();
        let mut places: HashMap<&str, usize> =
            run.manifest.targets.iter().map(|target| &*target.name).zip(0..).collect();
        for record in &run.records {
            let place = *places.entry(&record.target).or_insert_with(|| {
                columns.push(column(Cow::Owned(TargetRecord { name: record.target.clone(), ..Default::default() })));
                columns.len() - 1
            });
            columns[place].records.push(record);
        }
        columns
    }

    /// The name of a test, unique within the overview.
    pub fn name_of(&self, record: &Record) -> TestName {
        TestName::new(record.test.case(), &self.label)
    }

    pub fn version(&self) -> &str {
        self.target.identity.as_ref().map_or("", |identity| &identity.version)
    }

    pub fn is_hardware(&self) -> bool {
        self.target.kind() == Some(TargetKind::Hardware)
    }

    pub fn kind(&self) -> &'static str {
        self.target.kind().map_or("not started", TargetKind::word)
    }

    /// The counts that [`total_headings`] names.
    pub fn totals(&self) -> Vec<usize> {
        self.counts(VERDICTS)
    }

    /// How many tests were executed, how many only compiled, and how many have each of `verdicts`.
    pub fn counts(&self, verdicts: impl IntoIterator<Item = Verdict>) -> Vec<usize> {
        let count = |wanted: &dyn Fn(&Record) -> bool| self.records.iter().filter(|record| wanted(record)).count();
        let depths =
            [Depth::Executed, Depth::Compiled].map(|depth| count(&|record| record.ran() && record.depth == depth));
        depths
            .into_iter()
            .chain(verdicts.into_iter().map(|verdict| count(&|record| record.verdict == verdict)))
            .collect()
    }
}

/// Every verdict, gravest first.
pub const VERDICTS: [Verdict; 7] = {
    use Verdict::*;
    [Regressed, Missing, Flaky, Fixed, Known, Ok, Skipped]
};

pub fn total_headings() -> Vec<&'static str> {
    ["executed", "compiled only"].into_iter().chain(VERDICTS.map(Verdict::word)).collect()
}

pub fn headline(exit: Exit) -> &'static str {
    match exit {
        Exit::Pass => "The gate passes",
        Exit::Fixed => "No regression, and known failures now pass",
        Exit::Incomplete => "No regression, but the results are incomplete",
        Exit::Fail | Exit::Usage => "The gate fails",
    }
}
