//! What changed between two runs. It goes by outcomes, so it needs no expectations.

mod change;
mod pair;
mod print;
mod statistics;

use std::collections::BTreeMap;

use serde::Serialize;

use super::overview::Column;
use super::{files, text};
use crate::expectation::Verdict;
use crate::job::Outcome;
use crate::job::Role;
use crate::journal::{Exit, Gate, Record, Run};
use change::Kind;
pub use pair::{UnknownTarget, is_successor};
pub use print::{Format, print};
use statistics::Statistic;
pub use statistics::Threshold;

/// The most of one diff that is kept, in bytes.
const MAX_DIFF_BYTES: usize = 64 << 10;

pub struct Options {
    /// The targets to compare, old and new. If there are none, they are found.
    pub pairs: Vec<(String, String)>,
    /// The least change of a rate that counts, as a fraction.
    pub noise: f64,
    /// Whether to work out the diff of changed code.
    pub diffs: bool,
    pub thresholds: Vec<Threshold>,
}

impl Default for Options {
    fn default() -> Self {
        Self { pairs: Vec::new(), noise: 0.05, diffs: false, thresholds: Vec::new() }
    }
}

/// The JSON that `compare` prints.
#[derive(Serialize)]
pub struct Comparison<'a> {
    /// The old run and the new one.
    #[serde(skip)]
    pub runs: [&'a Run; 2],
    #[serde(rename = "exit", serialize_with = "exit_code")]
    pub exit: Exit,
    pub reasons: Vec<String>,
    pub pairs: Vec<Pair>,
    /// The number of tests that ran on both sides.
    pub compared: usize,
    /// The number of tests with each kind of change.
    counts: BTreeMap<Kind, usize>,
    pub groups: Vec<Group<'a>>,
    /// By pair, and then worst first.
    pub statistics: Vec<Statistic<'a>>,
}

/// A side is `None` where a target has no counterpart.
#[derive(Serialize)]
pub struct Pair {
    pub old: Option<Side>,
    pub new: Option<Side>,
    /// The driver variables that differ, each as `NAME: old -> new`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variables: Vec<String>,
}

#[derive(Serialize)]
pub struct Side {
    pub target: String,
    version: String,
    kind: &'static str,
    /// That of its run.
    #[serde(skip_serializing_if = "String::is_empty")]
    label: String,
}

/// Changes of one kind with one signature: the new one, or the old one of a fixed test.
#[derive(Serialize)]
pub struct Group<'a> {
    pub change: Kind,
    pub outcome: Option<Outcome>,
    pub signature: &'a str,
    pub tests: Vec<Changed<'a>>,
}

#[derive(Serialize)]
pub struct Changed<'a> {
    /// Its name in the new run, or else in the old one.
    pub test: &'a str,
    /// The change in words.
    pub note: String,
    pub old: Option<&'a Record>,
    pub new: Option<&'a Record>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeat: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

fn exit_code<S: serde::Serializer>(exit: &Exit, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_u8(exit.code())
}

/// Fails if `options` names a target that a run does not have.
pub fn compare<'a>(old_run: &'a Run, new_run: &'a Run, options: &Options) -> Result<Comparison<'a>, UnknownTarget> {
    let (old_columns, new_columns) = (Column::all(old_run), Column::all(new_run));
    let pairs = match options.pairs.as_slice() {
        [] => pair::find(&old_columns, &new_columns),
        named => pair::named(&old_columns, &new_columns, named)?,
    };
    let mut compared = 0;
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for (old, new) in pairs.iter().flat_map(|&(old, new)| by_case(old, new)) {
        compared += usize::from(old.is_some_and(Record::ran) && new.is_some_and(Record::ran));
        let Some(latest) = new.or(old) else { continue };
        for (kind, note) in change::between(old, new, options.noise) {
            let cause = kind.cause(old, new);
            let key = (kind, cause.map(|record| record.outcome), cause.map_or("", |record| &record.signature));
            let repeat = new.filter(|_| kind.exit() == Exit::Fail).map(|new| new_run.manifest.repeat_command(new));
            let diff = old.zip(new).filter(|_| options.diffs && kind == Kind::CodeChanged).and_then(|(old, new)| {
                Some(text::excerpt(
                    &files::diff((old_run, old, Role::Code), (new_run, new, Role::Code))?,
                    MAX_DIFF_BYTES,
                ))
            });
            grouped.entry(key).or_default().push(Changed { test: &latest.test, note, old, new, repeat, diff });
        }
    }
    let groups =
        grouped.into_iter().map(|((change, outcome, signature), tests)| Group { change, outcome, signature, tests });
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|group| (group.change, std::cmp::Reverse(group.tests.len())));
    let mut counts = BTreeMap::new();
    for group in &groups {
        *counts.entry(group.change).or_default() += group.tests.len();
    }
    let statistics = pairs.iter().filter_map(|(old, new)| old.zip(*new)).flat_map(|(old, new)| {
        statistics::of(&new.label, by_case(Some(old), Some(new)).into_iter().filter_map(|(old, new)| old.zip(new)))
    });
    let statistics: Vec<_> = statistics.collect();
    let mut gate = gate([old_run, new_run], &pairs, &counts, compared);
    statistics::hold_to(&options.thresholds, &statistics, &mut gate);
    let Gate { exit, reasons, .. } = gate;
    let side = |column: &Column| Side {
        target: column.label.clone(),
        version: column.version().to_owned(),
        kind: column.kind(),
        label: column.run.manifest.label.clone(),
    };
    let pairs = pairs.iter().map(|&(old, new)| {
        let variables = old.zip(new).map(|(old, new)| old.target.changed_variables(&new.target));
        Pair { old: old.map(side), new: new.map(side), variables: variables.unwrap_or_default() }
    });
    Ok(Comparison {
        runs: [old_run, new_run],
        exit,
        reasons,
        pairs: pairs.collect(),
        compared,
        counts,
        groups,
        statistics,
    })
}

/// Each case's result on the two sides.
fn by_case<'a>(old: Option<&Column<'a>>, new: Option<&Column<'a>>) -> Vec<(Option<&'a Record>, Option<&'a Record>)> {
    let mut cases = BTreeMap::<&str, (Option<_>, Option<_>)>::new();
    for &record in old.iter().flat_map(|column| &column.records) {
        cases.entry(record.test.case()).or_default().0 = Some(record);
    }
    for &record in new.iter().flat_map(|column| &column.records) {
        cases.entry(record.test.case()).or_default().1 = Some(record);
    }
    cases.into_values().collect()
}

fn gate([old_run, new_run]: [&Run; 2], pairs: &[pair::Pair], counts: &BTreeMap<Kind, usize>, compared: usize) -> Gate {
    let mut gate = Gate::of_setup(&new_run.manifest, &new_run.records);
    for (kind, count) in counts.iter().filter(|(kind, _)| kind.exit() != Exit::Pass) {
        gate.add(kind.exit(), format!("{}: {}", kind.title(), text::count(*count, "test")));
    }
    let (before, now) = (old_run.manifest.plan.restrictions(), new_run.manifest.plan.restrictions());
    if counts.contains_key(&Kind::Gone) && !now.is_empty() && before != now {
        gate.add(Exit::Fail, format!("the new run is partial ({}); select the same tests in both", now.join(", ")));
    }
    for (old, new) in pairs.iter().filter_map(|(old, new)| old.zip(*new)) {
        if old.is_hardware() && !new.is_hardware() {
            gate.add(Exit::Fail, format!("{} was hardware, and {} is not", old.label, new.label));
        }
    }
    // A test that has no old result may have been lost without a trace.
    let old_records = pairs.iter().filter_map(|(old, _)| *old).flat_map(|old| &old.records);
    let lacking = old_records.filter(|record| record.verdict == Verdict::Missing).count();
    for (number, noun) in [(lacking, "result"), (old_run.manifest.plan.missing_shards.len(), "shard")] {
        if number > 0 {
            gate.add(Exit::Incomplete, format!("the old run lacks {}", text::count(number, noun)));
        }
    }
    if compared == 0 && lacking == 0 && !counts.contains_key(&Kind::Missing) {
        gate.add(Exit::Fail, "no test ran on both sides; --pair OLD=NEW says which targets to compare".to_owned());
    }
    gate
}
