//! The logs, sources, images and diffs that the report holds: as many as fit, unexpected results first.

use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use serde::Serialize;

use super::changes::Changes;
use super::texts::Texts;
use crate::expectation::Verdict;
use crate::job::Role;
use crate::job::{Mismatch, Outcome};
use crate::journal::{AttemptRecord, Exit, Record};
use crate::report::overview::{Column, Overview};
use crate::report::versions::Strip;
use crate::report::{files, text};

/// The most evidence in one report, and in one text or image, in bytes.
const MAX_TOTAL_BYTES: usize = 16 << 20;
const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_IMAGE_BYTES: u64 = 1 << 20;
/// The least that one result counts against the total, which bounds the time spent on small or shared files.
const MIN_BYTES: usize = 2 << 10;

/// What a test's page shows besides its row.
#[derive(Serialize)]
pub struct Shown<'a> {
    /// Indices into the report's texts, by role. An image is a `data:` address.
    texts: BTreeMap<&'static str, usize>,
    /// What the `diff` starts from: the snapshot, the old side of a comparison, or a target on which the case passes.
    diff_from: String,
    reference: Option<&'a str>,
    files: &'a BTreeMap<Role, String>,
    mismatches: &'a [Mismatch],
    attempts: &'a [AttemptRecord],
    after: &'a [String],
    stats: &'a BTreeMap<String, u64>,
}

/// The evidence by each result's place in [`Overview::results`].
pub fn gather<'a>(
    overview: &'a Overview,
    strips: &[Strip],
    changes: Option<&Changes>,
    texts: &mut Texts,
) -> BTreeMap<usize, Shown<'a>> {
    let results: Vec<_> = overview.results().collect();
    let passes = Passes::new(overview, strips);
    // For each result that changed: whether that alters the answer, and the result that it was before.
    let mut changed = HashMap::<usize, (bool, Option<usize>)>::new();
    for group in changes.iter().flat_map(|changes| &changes.groups) {
        for &(old, new, _) in &group.tests {
            let matters = group.exit != Exit::Pass.code();
            changed.extend(old.filter(|_| matters).map(|old| (old, (true, None))));
            new.into_iter().for_each(|new| _ = changed.entry(new).or_insert((matters, old)));
        }
    }
    let unusual = |record: &Record| !matches!(record.verdict, Verdict::Ok | Verdict::Skipped | Verdict::Missing);
    let wanted = results.iter().copied().enumerate();
    let mut wanted: Vec<_> = wanted.filter(|(place, (_, it))| unusual(it) || changed.contains_key(place)).collect();
    // Every signature gets its first result in before any gets its second.
    let mut seen = HashMap::<&str, usize>::new();
    wanted.sort_by_cached_key(|(place, (_, record))| {
        let turn = seen.entry(&record.signature).or_default();
        *turn += 1;
        (!changed.get(place).is_some_and(|change| change.0), !record.is_unexpected(), !unusual(record), *turn)
    });
    let mut gathered = BTreeMap::new();
    let mut room = MAX_TOTAL_BYTES;
    for (place, (column, record)) in wanted {
        let before = texts.bytes;
        let old = changed.get(&place).and_then(|change| change.1).map(|old| results[old]);
        let shown = show(column, record, old, &passes, texts);
        let size = texts.bytes - before + serde_json::to_vec(&shown).map_or(0, |json| json.len());
        gathered.insert(place, shown);
        let Some(left) = room.checked_sub(size.max(MIN_BYTES)) else { break };
        room = left;
    }
    gathered
}

fn show<'a>(
    column: &Column,
    record: &'a Record,
    old: Option<(&Column, &Record)>,
    passes: &Passes,
    texts: &mut Texts,
) -> Shown<'a> {
    let (run, evidence) = (column.run, &record.evidence);
    let short = |text: &str| text::plain(&text::excerpt(text, MAX_TEXT_BYTES));
    let mut found = vec![("detail", short(&evidence.detail)), ("kernel_log", short(&evidence.kernel_log.join("\n")))];
    for role in [Role::Source, Role::Log, Role::Code, Role::Linked] {
        found.extend(files::excerpt(run, record, role, MAX_TEXT_BYTES as u64).map(|text| (role.word(), text)));
    }
    // A plain pass keeps no source, so a test that was fixed shows the one that failed.
    if let Some((other, failure)) = old.filter(|_| !evidence.files.contains_key(&Role::Source)) {
        let source = files::excerpt(other.run, failure, Role::Source, MAX_TEXT_BYTES as u64);
        found.extend(source.map(|text| (Role::Source.word(), text)));
    }
    for role in Role::PICTURES {
        let encode = |png| format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(png));
        found.extend(files::bytes(run, record, role, MAX_IMAGE_BYTES).map(|png| (role.word(), encode(png))));
    }
    let base = match evidence.files.contains_key(&Role::Snapshot) {
        true => Some(("the snapshot", (run, record, Role::Snapshot))),
        false => old
            .filter(|(_, old)| old.evidence.files.contains_key(&Role::Code))
            .or_else(|| passes.nearest(column, record))
            .map(|(other, base)| (&*other.label, (other.run, base, Role::Code))),
    };
    found.extend(
        base.and_then(|(_, old)| files::diff(old, (run, record, Role::Code))).map(|diff| ("diff", short(&diff))),
    );
    Shown {
        texts: found.iter().filter(|(_, text)| !text.is_empty()).map(|(role, text)| (*role, texts.add(text))).collect(),
        diff_from: base.map(|(name, _)| name.to_owned()).unwrap_or_default(),
        reference: evidence.reference.as_deref(),
        files: &evidence.files,
        mismatches: &evidence.mismatches,
        attempts: &evidence.attempts,
        after: &evidence.after,
        stats: &evidence.stats,
    }
}

struct Passes<'a> {
    columns: &'a [Column<'a>],
    strips: &'a [Strip],
    /// The passing results that kept their code, by case and by the index of their column.
    results: HashMap<(&'a str, usize), &'a Record>,
}

impl<'a> Passes<'a> {
    fn new(overview: &'a Overview, strips: &'a [Strip]) -> Self {
        let mut results = HashMap::new();
        for (index, column) in overview.columns.iter().enumerate() {
            let passes = column.records.iter().filter(|record| record.outcome == Outcome::Pass);
            let with_code = passes.filter(|record| record.evidence.files.contains_key(&Role::Code));
            results.extend(with_code.map(|&record| ((record.test.case(), index), record)));
        }
        Self { columns: &overview.columns, strips, results }
    }

    /// For a failure that left code: the last earlier version on which its case passes, or else the first later one.
    fn nearest(&self, column: &Column, record: &Record) -> Option<(&'a Column<'a>, &'a Record)> {
        if !record.outcome.is_failure() || !record.evidence.files.contains_key(&Role::Code) {
            return None;
        }
        self.strips.iter().find_map(|Strip { steps, .. }| {
            let place = steps.iter().position(|step| self.columns[step.target].label == column.label)?;
            let mut others = steps[..place].iter().rev().chain(&steps[place + 1..]).map(|step| step.target);
            others.find_map(|other| Some((&self.columns[other], *self.results.get(&(record.test.case(), other))?)))
        })
    }
}
