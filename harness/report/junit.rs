//! `junit.xml`, in the part of the format that both GitLab and Jenkins read.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::overview::{Column, Overview, headline};
use super::{files, text};
use crate::expectation::Verdict;
use crate::job::Outcome;
use crate::job::Role;
use crate::journal::{Exit, Gate, Record};
use crate::plan::scenario_of;

/// The most of one log or detail that a test case holds, in bytes.
const MAX_TEXT_BYTES: usize = 4 << 10;
/// The most that all cases hold together. GitLab refuses a file of 30 MB.
const MAX_EVIDENCE_BYTES: usize = 4 << 20;

pub fn write(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    let mut report = Report::new("gauntlet");
    let mut room = MAX_EVIDENCE_BYTES;
    let mut total = 0.0;
    for column in &overview.columns {
        let seconds: f64 = column.records.iter().map(|record| record.seconds).sum();
        total += seconds;
        let mut suite = TestSuite::new(xml(&column.label));
        suite.set_time(duration(seconds));
        suite.add_properties([("kind", column.kind()), ("version", &xml(column.version()))]);
        suite.add_test_cases(column.records.iter().map(|record| test_case(column, record, &mut room)));
        report.add_test_suite(suite);
    }
    if overview.gate.exit != Exit::Pass || report.tests == 0 {
        report.add_test_suite(gate_suite(&overview.gate));
    }
    report.set_time(duration(total));
    report.serialize(out).map_err(io::Error::other)
}

/// The gate can fail with no test at fault, as when nothing ran. And Jenkins fails a report without cases.
fn gate_suite(gate: &Gate) -> TestSuite {
    let mut status = match gate.exit {
        Exit::Pass => TestCaseStatus::success(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_message(headline(gate.exit)).set_description(super::describe(gate));
    let mut case = TestCase::new("gate", status);
    case.set_classname("gauntlet");
    let mut suite = TestSuite::new("gate");
    suite.add_test_case(case);
    suite
}

fn test_case(column: &Column, record: &Record, room: &mut usize) -> TestCase {
    let mut status = match record.verdict {
        Verdict::Missing => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ if record.outcome == Outcome::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ if record.is_unexpected() => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Known | Verdict::Skipped => TestCaseStatus::skipped(),
        _ => TestCaseStatus::success(),
    };
    if record.verdict != Verdict::Ok {
        let message = message(record);
        // GitLab shows only the element's text, so that repeats the message.
        let mut description = message.clone();
        if record.is_unexpected() && *room > 0 {
            description += &evidence(column, record);
            *room = room.saturating_sub(description.len());
        }
        status.set_type(record.verdict.word()).set_message(xml(&message)).set_description(xml(&description));
    }
    if record.verdict == Verdict::Flaky {
        let failed = record.evidence.attempts.iter().filter(|attempt| attempt.counted && attempt.outcome.is_failure());
        status.add_reruns(failed.map(|attempt| {
            let mut rerun = TestRerun::new(NonSuccessKind::Failure);
            rerun.set_type(attempt.outcome.word()).set_message(xml(&attempt.signature));
            rerun.set_time(duration(attempt.seconds));
            rerun
        }));
    }
    let mut case = TestCase::new(xml(&column.name_of(record)), status);
    // Jenkins takes what precedes the last dot as the package: the target, with a class for each scenario.
    case.set_classname(xml(&format!("{}.{}", column.label, scenario_of(record.test.case()).replace('.', "_"))));
    case.set_time(duration(record.seconds));
    case.add_properties(
        record.evidence.component.iter().map(|name| quick_junit::Property::new("component", xml(name))),
    );
    case
}

fn message(record: &Record) -> String {
    let Record { outcome, signature, .. } = record;
    let what = match record.verdict {
        Verdict::Known => format!("known failure: {outcome}: {signature}"),
        Verdict::Fixed => "fixed: a known failure now passes".to_owned(),
        Verdict::Skipped | Verdict::Missing => format!("{}: {signature}", record.verdict),
        verdict => format!("{verdict}: {outcome}: {signature}"),
    };
    let why = record.evidence.expectation.as_ref().map(|cited| {
        let why = cited.bug.as_ref().or(cited.reason.as_ref());
        format!(" ({}:{}{})", cited.file, cited.line, why.map(|why| format!(": {why}")).unwrap_or_default())
    });
    let component = record.evidence.component.as_ref().map(|name| format!(" [component: {name}]"));
    what + &component.unwrap_or_default() + &why.unwrap_or_default()
}

fn evidence(column: &Column, record: &Record) -> String {
    let mismatches = record.evidence.mismatches.iter();
    let mismatches =
        mismatches.map(|wrong| format!("at {}: expected {}, got {}\n", wrong.at, wrong.expected, wrong.actual));
    let parts = [
        format!("repeat: {}", column.run.manifest.repeat_command(record)),
        text::excerpt(&record.evidence.detail, MAX_TEXT_BYTES),
        text::excerpt(&mismatches.collect::<String>(), MAX_TEXT_BYTES),
        files::excerpt(column.run, record, Role::Log, MAX_TEXT_BYTES as u64).unwrap_or_default(),
    ];
    parts.iter().filter(|part| !part.is_empty()).map(|part| format!("\n\n{}", part.trim_end())).collect()
}

/// quick-junit escapes markup, but it drops tabs and lets through characters that XML forbids.
fn xml(text: &str) -> String {
    text::plain(text).replace('\t', "    ")
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
