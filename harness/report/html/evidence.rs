//! The logs, sources, images and diffs that the report holds: as many as fit, unexpected results first.

use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use serde::Serialize;

use super::texts::Texts;
use crate::expectation::Verdict;
use crate::job::Role;
use crate::job::{Mismatch, Outcome};
use crate::journal::{AttemptRecord, Record};
use crate::report::overview::{Column, Overview};
use crate::report::{files, text, versions};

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
    /// What the `diff` starts from: the snapshot, or a target on which the case passes.
    diff_from: String,
    reference: Option<&'a str>,
    files: &'a BTreeMap<Role, String>,
    mismatches: &'a [Mismatch],
    attempts: &'a [AttemptRecord],
    after: &'a [String],
    stats: &'a BTreeMap<String, u64>,
}

/// The evidence by each result's place in [`Overview::results`].
pub fn gather<'a>(overview: &'a Overview, texts: &mut Texts) -> BTreeMap<usize, Shown<'a>> {
    let passes = Passes::new(overview);
    let unusual = |record: &Record| !matches!(record.verdict, Verdict::Ok | Verdict::Skipped | Verdict::Missing);
    let mut wanted: Vec<_> = overview.results().enumerate().filter(|(_, (_, record))| unusual(record)).collect();
    // Every signature gets its first result in before any gets its second.
    let mut seen = HashMap::<&str, usize>::new();
    wanted.sort_by_cached_key(|(_, (_, record))| {
        let turn = seen.entry(&record.signature).or_default();
        *turn += 1;
        (!record.is_unexpected(), *turn)
    });
    let mut gathered = BTreeMap::new();
    let mut room = MAX_TOTAL_BYTES;
    for (place, (column, record)) in wanted {
        let before = texts.bytes;
        let shown = show(column, record, &passes, texts);
        let size = texts.bytes - before + serde_json::to_vec(&shown).map_or(0, |json| json.len());
        gathered.insert(place, shown);
        let Some(left) = room.checked_sub(size.max(MIN_BYTES)) else { break };
        room = left;
    }
    gathered
}

fn show<'a>(column: &Column, record: &'a Record, passes: &Passes, texts: &mut Texts) -> Shown<'a> {
    let (run, evidence) = (column.run, &record.evidence);
    let short = |text: &str| text::plain(&text::excerpt(text, MAX_TEXT_BYTES));
    let mut found = vec![("detail", short(&evidence.detail)), ("kernel_log", short(&evidence.kernel_log.join("\n")))];
    for role in [Role::Source, Role::Log, Role::Code, Role::Linked] {
        found.extend(files::excerpt(run, record, role, MAX_TEXT_BYTES as u64).map(|text| (role.word(), text)));
    }
    for role in Role::PICTURES {
        let encode = |png| format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(png));
        found.extend(files::bytes(run, record, role, MAX_IMAGE_BYTES).map(|png| (role.word(), encode(png))));
    }
    let base = match evidence.files.contains_key(&Role::Snapshot) {
        true => Some(("the snapshot", (run, record, Role::Snapshot))),
        false => passes.nearest(column, record).map(|(other, pass)| (&*other.label, (other.run, pass, Role::Code))),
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

/// The passing results that kept their code, by case.
struct Passes<'a>(HashMap<&'a str, Vec<(&'a Column<'a>, &'a Record)>>);

impl<'a> Passes<'a> {
    fn new(overview: &'a Overview) -> Self {
        let mut passes = HashMap::<_, Vec<_>>::new();
        for (column, record) in overview.results() {
            if record.outcome == Outcome::Pass && record.evidence.files.contains_key(&Role::Code) {
                passes.entry(record.test.case()).or_default().push((column, record));
            }
        }
        Self(passes)
    }

    /// For a failure that left code: the last earlier version on which its case passes, or else the first later one.
    fn nearest(&self, column: &Column, record: &Record) -> Option<(&'a Column<'a>, &'a Record)> {
        if !record.outcome.is_failure() || !record.evidence.files.contains_key(&Role::Code) {
            return None;
        }
        let series = versions::series(column);
        let passes = self.0.get(record.test.case())?.iter().copied();
        let mut passes: Vec<_> = passes.filter(|(other, _)| versions::series(other) == series).collect();
        passes.sort_by_cached_key(|(other, _)| versions::age(other));
        let earlier = passes.partition_point(|(other, _)| versions::age(other) < versions::age(column));
        passes.get(earlier.saturating_sub(1)).copied()
    }
}
