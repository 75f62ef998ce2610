//! What is expected of a run's tests, as deqp-runner's lists.

use std::collections::BTreeMap;
use std::path::Path;

use crate::expectation::deqp::{failure_status, field, list};
use crate::expectation::{Entry, EntryRef, Expectations, TestMatcher};
use crate::input::Problem;
use crate::journal::{GONE_TARGET, Record, Run};
use crate::report::overview::Column;
use crate::report::text;

/// The first line of each list. A file that lacks it was written by someone else.
pub const HEADING: &str = "# Written by `gauntlet export`. Change the expectations, not this file.";

/// The tests that each entry decides, by the entry's file and line.
type Decided<'a> = BTreeMap<(&'a Path, usize), (&'a Entry, Vec<&'a Record>)>;

/// The name and the text of three lists for each target of `run`.
pub fn lists(run: &Run, expectations: &Expectations) -> Result<Vec<(String, String)>, Problem> {
    let mut lists = Vec::new();
    for column in Column::all(run) {
        let target = &column.label;
        if column.records.iter().all(|record| record.signature == GONE_TARGET) && column.target.identity.is_none() {
            continue;
        }
        let identity = column.target.identity.as_ref();
        let identity = identity.ok_or_else(|| {
            Problem::in_file(&run.folder, format!("{target} never started, so its driver and version are unknown"))
        })?;
        let listed = expectations.about(&column.target.name, identity);
        let [mut fails, mut flakes, mut skips] = [(); 3].map(|()| Decided::new());
        for &record in &column.records {
            let expected = listed.expected(record.test.case()).of_part(record.part());
            let known = expected
                .known_as(record.outcome, &record.signature)
                .filter(|_| record.outcome.is_failure())
                .or(expected.known_failure());
            for (decided, cited) in
                [(&mut fails, known), (&mut flakes, expected.flaky.first().copied()), (&mut skips, expected.skip)]
            {
                if let Some(EntryRef { file, entry, .. }) = cited {
                    decided.entry((&file.path, entry.line)).or_insert((entry, Vec::new())).1.push(record);
                }
            }
        }
        let patterns = |entry: &Entry, records: &[&Record]| patterns(entry, records, &column.records);
        let name = |kind| format!("{}-{kind}.txt", field(target).replace('/', "%2F"));
        lists.push((name("fails"), written(&fails, &baseline)));
        lists.push((name("flakes"), written(&flakes, &patterns)));
        lists.push((name("skips"), written(&skips, &patterns)));
    }
    Ok(lists)
}

fn written(decided: &Decided, lines: &dyn Fn(&Entry, &[&Record]) -> Vec<String>) -> String {
    let mut all = vec![HEADING.to_owned()];
    for (entry, records) in decided.values() {
        all.push(String::new());
        for why in [&entry.reason, &entry.bug].into_iter().flatten().map(|why| text::line(why)) {
            all.push(format!("# {why}{}", if list::is_include(&why) { "." } else { "" }));
        }
        all.extend(lines(entry, records));
    }
    all.join("\n") + "\n"
}

/// A line holds one status. Of an entry's several outcomes it takes the one that the run met.
fn baseline(entry: &Entry, records: &[&Record]) -> Vec<String> {
    let outcomes = &entry.failure.outcomes;
    let line = |record: &&Record| {
        let outcome = if outcomes.contains(&record.outcome) { record.outcome } else { outcomes[0] };
        format!("{},{}", field(&record.test), failure_status(outcome))
    };
    records.iter().map(line).collect()
}

/// The entry's own pattern, if deqp-runner finds just these tests by it. Otherwise a line for each.
fn patterns(entry: &Entry, records: &[&Record], all: &[&Record]) -> Vec<String> {
    if let [TestMatcher::Pattern(own)] = &entry.tests[..]
        && let line = own.as_str()
        && line == text::line(line).trim()
        && !line.is_empty()
        && !line.starts_with('#')
        && let Some(pattern) = list::as_pattern(line)
        && all.iter().filter(|record| pattern.is_match(&field(&record.test))).eq(records)
    {
        return vec![line.to_owned()];
    }
    records.iter().map(|record| format!("^{}$", field(&record.test).replace('.', r"\.").replace('+', r"\+"))).collect()
}
