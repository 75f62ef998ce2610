//! What every report starts from: the gate, and the results of each target.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::compare::Comparison;
use super::history::History;
use crate::expectation::Verdict;
use crate::job::{Depth, Outcome};
use crate::journal::{Exit, Gate, Record, Run, TargetRecord};
use crate::plan::TestName;
use crate::targets::TargetKind;

/// One or more runs, side by side.
pub struct Overview<'a> {
    pub runs: Vec<&'a Run>,
    /// That of the comparison, or else the worst of the runs' gates, with the reasons of all.
    pub gate: Gate,
    pub columns: Vec<Column<'a>>,
    pub comparison: Option<&'a Comparison<'a>>,
    pub history: Option<&'a History>,
    /// Whether each target is here only as it was in its latest run.
    pub is_latest: bool,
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
        let numbered =
            (1..).zip(runs).flat_map(|(number, run)| Column::all(run).into_iter().map(move |it| (number, it)));
        Self::of_columns(runs.iter().collect(), told_apart(numbered.collect()), runs.len() > 1)
    }

    /// Each target once.
    pub fn of_latest(runs: &'a [Run]) -> Self {
        Self { is_latest: true, ..Self::of_columns(runs.iter().collect(), Column::latest(runs), true) }
    }

    /// The targets that were compared.
    pub fn of_comparison(comparison: &'a Comparison<'a>) -> Self {
        let mut numbered = Vec::new();
        for (side, run) in comparison.runs.into_iter().enumerate() {
            let sides = || comparison.pairs.iter().filter_map(|pair| [&pair.old, &pair.new][side].as_ref());
            let compared = Column::all(run).into_iter().filter(|column| sides().any(|it| it.target == column.label));
            numbered.extend(compared.map(|column| (side + 1, column)));
        }
        let new = comparison.runs[1];
        let shown: HashSet<_> = comparison.pairs.iter().filter_map(|pair| Some(&*pair.new.as_ref()?.target)).collect();
        let own = Gate::of_some(&new.manifest, &new.records, |record| shown.contains(&*record.target));
        // A failure that both runs have is no change, so nothing else would tell of it.
        let failing = (own.exit == Exit::Fail && comparison.exit != Exit::Fail)
            .then(|| format!("It fails its own gate: {}.", own.reasons.join("; ")));
        let coverage =
            failing.into_iter().chain(own.coverage.into_iter().take(1)).map(|said| format!("New run: {said}"));
        let gate = Gate { exit: comparison.exit, reasons: comparison.reasons.clone(), coverage: coverage.collect() };
        let (runs, columns) = (comparison.runs.to_vec(), told_apart(numbered));
        Self { runs, gate, columns, comparison: Some(comparison), history: None, is_latest: false }
    }

    fn of_columns(runs: Vec<&'a Run>, columns: Vec<Column<'a>>, names_runs: bool) -> Self {
        let mut gate = Gate::default();
        for &run in &runs {
            let own = columns.iter().filter(|column| std::ptr::eq(column.run, run));
            let shown: HashSet<_> = own.map(|column| &*column.target.name).collect();
            let own = Gate::of_some(&run.manifest, &run.records, |record| shown.contains(&*record.target));
            let prefix = if names_runs { format!("{}: ", run_name(run)) } else { String::new() };
            own.reasons.iter().for_each(|reason| gate.add(own.exit, format!("{prefix}{reason}")));
            gate.coverage.extend(own.coverage.iter().map(|said| format!("{prefix}{said}")));
        }
        Self { runs, gate, columns, comparison: None, history: None, is_latest: false }
    }

    pub fn results(&self) -> impl Iterator<Item = (&Column<'a>, &'a Record)> {
        self.columns.iter().flat_map(|column| column.records.iter().map(move |record| (column, *record)))
    }

    /// The unexpected results, by verdict, then with wrong values first, and then by how many tests share a cause.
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
        causes.sort_by_key(|group| {
            (gravity(group.verdict), group.outcome != Outcome::Wrong, std::cmp::Reverse(group.results.len()))
        });
        causes
    }

    pub fn is_partial(&self) -> bool {
        self.runs.iter().any(|run| !run.manifest.plan.restrictions().is_empty())
    }

    /// The gate's answer, which never claims the whole suite for a part of it.
    pub fn headline(&self) -> String {
        format!("{}{}", headline(self.gate.exit), if self.is_partial() { ", on a partial run" } else { "" })
    }

    /// What limits the answer, and so stands beside it.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        for run in &self.runs {
            let (name, plan) =
                (if self.runs.len() > 1 { run_name(run) } else { "This run".into() }, &run.manifest.plan);
            let restrictions = plan.restrictions();
            if !restrictions.is_empty() {
                let merge = if plan.shard.is_some() { " `gauntlet merge` gates the whole plan." } else { "" };
                caveats.push(format!("{name} is partial: {}.{merge}", restrictions.join(", ")));
            }
            if run.manifest.software_fallback {
                caveats.push(format!("{name} fell back to software drivers, since no GPU was found."));
            }
        }
        caveats
    }

    /// The runs' warnings, each once.
    pub fn notes(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.runs.iter().flat_map(|run| &run.manifest.warnings).filter(|note| seen.insert(*note)).cloned().collect()
    }
}

/// Adds the number of its run to the label of each target that is there more than once.
fn told_apart(numbered: Vec<(usize, Column)>) -> Vec<Column> {
    let mut uses = HashMap::<String, usize>::new();
    for (_, column) in &numbered {
        *uses.entry(column.label.clone()).or_default() += 1;
    }
    let columns = numbered.into_iter().map(|(number, column)| match uses[&column.label] {
        1 => column,
        _ => Column { label: format!("{}~{number}", column.label), ..column },
    });
    columns.collect()
}

/// Its label, or else its folder.
pub fn run_name(run: &Run) -> String {
    if run.manifest.label.is_empty() { run.folder.display().to_string() } else { run.manifest.label.clone() }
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

    /// Each target of `runs`, from the last run that has it.
    pub fn latest(runs: &'a [Run]) -> Vec<Self> {
        let mut columns: Vec<_> = runs.iter().flat_map(Self::all).collect();
        let mut seen = HashSet::new();
        columns.reverse();
        columns.retain(|column| seen.insert(column.label.clone()));
        columns.reverse();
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
