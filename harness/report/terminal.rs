//! A run in the terminal: progress, then the news, then a row for each target.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::describe;
use super::text::{count, line, plain};
use crate::expectation::Verdict;
use crate::job::{Depth, Outcome};
use crate::journal::{Citation, Exit, GONE_TARGET, Gate, Manifest, Record, Run, TargetRecord};

pub const SOFTWARE_FALLBACK: &str = "No GPU was found: software drivers stand in for hardware.";
/// How often progress is told where there is no bar, so that a CI job is not taken for stuck.
const HEARTBEAT: Duration = Duration::from_secs(30);
/// How many of each kind of news are shown in full.
const SHOWN: usize = 50;

const RED: u8 = 31;
const GREEN: u8 = 32;
const YELLOW: u8 = 33;

pub struct Terminal {
    bar: ProgressBar,
    colour: bool,
    began: Instant,
    last_heartbeat: Instant,
    regressions: usize,
    /// Whether all that was said could be written.
    heard: bool,
}

impl Terminal {
    pub fn new(software_fallback: bool) -> Self {
        let colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let now = Instant::now();
        let mut terminal =
            Self { bar: ProgressBar::hidden(), colour, began: now, last_heartbeat: now, regressions: 0, heard: true };
        if software_fallback {
            terminal.say(SOFTWARE_FALLBACK);
        }
        terminal
    }

    pub fn say(&mut self, text: &str) {
        self.heard &= self.bar.suspend(|| writeln!(io::stdout(), "{text}")).is_ok();
    }

    /// Of the plan's tests, `gone` are only in a baseline, and `done` have a result from an earlier run.
    pub fn begin(&mut self, manifest: &Manifest, gone: usize, done: usize) {
        let total = manifest.plan.tests.len() - gone;
        let resumed = if done > 0 { format!("; {done} were finished before") } else { String::new() };
        self.say(&format!("Running {} on {}{resumed}", count(total, "test"), count(manifest.targets.len(), "target")));
        let style =
            ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed} {msg}").expect("the template is valid");
        self.bar = ProgressBar::new(total as u64).with_style(style).with_position(done as u64);
    }

    pub fn finished(&mut self, record: &Record) {
        self.bar.inc(1);
        if record.is_regression() {
            self.regressions += 1;
            self.bar.set_message(format!("{} regressed", self.regressions));
            if self.regressions <= SHOWN {
                self.say(&format!("{} {}", self.paint(RED, &format!("{:>11}", record.outcome)), line(&record.test)));
            }
        }
        if self.bar.is_hidden() && self.last_heartbeat.elapsed() > HEARTBEAT {
            self.last_heartbeat = Instant::now();
            self.say(&format!("{} of {} tests are done", self.bar.position(), self.bar.length().unwrap_or(0)));
        }
    }

    /// Tells the result. Returns whether all could be written.
    pub fn end(mut self, run: &Run, gate: &Gate) -> bool {
        self.bar.finish_and_clear();
        let mut text = String::new();
        let regressions = run.records.iter().filter(|record| record.is_regression() && record.signature != GONE_TARGET);
        text += &first_few(regressions, |record| {
            let heading = self.paint(RED, &record.verdict.word().to_uppercase());
            let log =
                record.evidence.files.get("log").map(|log| format!("  log:    {}\n", run.folder.join(log).display()));
            let repeat = format!("  repeat: {}\n", run.manifest.repeat_command(record));
            format!(
                "\n{heading} {}\n{}{}",
                line(&record.test),
                failure(record),
                plain(&(log.unwrap_or_default() + &repeat))
            )
        });
        let fixed = run.records.iter().filter(|record| record.verdict == Verdict::Fixed);
        text += &first_few(fixed, |record| {
            format!("\n{} {}\n{}", self.paint(YELLOW, "FIXED"), line(&record.test), failure(record))
        });

        let mut absent = BTreeMap::<_, usize>::new();
        for record in
            run.records.iter().filter(|record| record.verdict == Verdict::Missing || record.signature == GONE_TARGET)
        {
            let baseline = record.evidence.expectation.as_ref().map(|cited| &cited.file);
            *absent.entry((&record.target, &record.signature, baseline)).or_default() += 1;
        }
        text += &first_few(absent.iter(), |((target, why, baseline), tests)| {
            let (heading, why) = match baseline {
                Some(file) => (self.paint(RED, "REGRESSED"), format!("{why}, and {file} has what ran on it")),
                None => (self.paint(YELLOW, "MISSING"), (*why).clone()),
            };
            format!("\n{heading} {} on {}\n  {}\n", count(*tests, "test"), line(target), line(&why))
        });
        text += &first_few(run.manifest.warnings.iter(), |warning| format!("warning: {}\n", line(warning)));
        let rates = run.records.iter().filter_map(|record| Some((record, record.evidence.rate.as_ref()?)));
        let rates = rates.map(|(record, rate)| {
            vec![record.test.clone(), format!("{:.2} ± {:.2} {}", rate.median, rate.spread, rate.unit)]
        });
        text += &table(rates.collect(), 1);
        if !run.records.is_empty() {
            let _ = write!(text, "\n{}", summary(run));
        }
        let _ = writeln!(
            text,
            "\nFinished in {:.1} s. Report: {}",
            self.began.elapsed().as_secs_f64(),
            run.folder.join("report/index.html").display()
        );
        let colour = match gate.exit {
            Exit::Pass => GREEN,
            Exit::Fixed | Exit::Incomplete => YELLOW,
            Exit::Fail | Exit::Usage => RED,
        };
        text += &self.paint(colour, &describe(gate));
        self.say(&text);
        if run.manifest.software_fallback {
            self.say(SOFTWARE_FALLBACK);
        }
        self.heard
    }

    fn paint(&self, colour: u8, text: &str) -> String {
        if self.colour { format!("\x1b[1;{colour}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

fn first_few<T>(mut items: impl Iterator<Item = T>, show: impl Fn(T) -> String) -> String {
    let shown: String = items.by_ref().take(SHOWN).map(show).collect();
    match items.count() {
        0 => shown,
        more => format!("{shown}\n... and {more} more, in the report\n"),
    }
}

/// What went wrong in a test, or what was expected to, in a few indented lines.
pub fn failure(record: &Record) -> String {
    let evidence = &record.evidence;
    let mut lines = Vec::new();
    if record.outcome.is_failure() {
        lines.push(format!("{}: {}", record.outcome, record.signature));
    } else if record.outcome == Outcome::Skip && record.verdict != Verdict::Missing {
        lines.push(format!("skip: {}", record.signature));
    } else if !record.signature.is_empty() {
        lines.push(record.signature.clone());
    }
    if record.outcome == Outcome::Wrong {
        lines.extend(evidence.detail.lines().take(3).map(str::to_owned));
    }
    lines.extend(evidence.mismatches.iter().take(4).map(ToString::to_string));
    lines.extend(evidence.kernel_log.iter().take(4).map(|entry| format!("kernel: {entry}")));
    if record.verdict == Verdict::Flaky {
        lines.push("it passed when it was tried again in a new process".into());
    }
    if let [.., last] = evidence.after.as_slice() {
        let others = evidence.after.len() - 1;
        let rest = if others > 0 { format!(" and {others} more, named in results.jsonl") } else { String::new() };
        lines.push(format!("it failed only after other tests: {last}{rest}"));
    }
    if let Some(cited) = &evidence.expectation {
        lines.push(match cited.reason.as_ref().filter(|_| cited.kind == Citation::BASELINE) {
            Some(reason) => format!("{}:{}: {reason}", cited.file, cited.line),
            None => format!("{}:{} expects otherwise", cited.file, cited.line),
        });
    }
    lines.iter().map(|text| format!("  {}\n", line(text))).collect()
}

/// A row for each target, with what was executed and what was only compiled counted apart.
fn summary(run: &Run) -> String {
    const HEADING: [&str; 10] =
        ["target", "", "executed", "compiled only", "ok", "known", "regressed", "fixed", "skipped", "missing"];
    let mut counts = BTreeMap::<&str, [usize; 9]>::new();
    for record in &run.records {
        let row = counts.entry(&record.target).or_default();
        row[usize::from(record.depth == Depth::Compiled)] += usize::from(record.ran());
        row[match record.verdict {
            Verdict::Ok => 2,
            Verdict::Known => 3,
            Verdict::Regressed => 4,
            Verdict::Fixed => 5,
            Verdict::Skipped => 6,
            Verdict::Missing => 7,
            Verdict::Flaky => 8,
        }] += 1;
    }
    let has_flakes = counts.values().any(|row| row[8] > 0);
    let heading = HEADING.into_iter().chain(has_flakes.then_some("flaky")).map(String::from).collect();
    let rows = counts.iter().map(|(name, row)| {
        let kind = run.manifest.targets.iter().find(|target| target.name == *name).map(kind).unwrap_or_default();
        let numbers = row.iter().take(8 + usize::from(has_flakes)).map(ToString::to_string);
        [(*name).to_owned(), kind].into_iter().chain(numbers).collect()
    });
    table([heading].into_iter().chain(rows).collect(), 2)
}

fn kind(target: &TargetRecord) -> String {
    let Some(identity) = &target.identity else { return "not started".into() };
    let kind = match (target.is_device, target.executes, identity.hardware) {
        (false, ..) => "compiler",
        (true, false, _) => "driver only",
        (true, true, true) => "hardware",
        (true, true, false) => "software",
    };
    format!("{kind} {}", identity.version.split_whitespace().next().unwrap_or_default())
}

/// Lines up cells: the first `left` columns to the left, and the others to the right.
pub fn table(rows: Vec<Vec<String>>, left: usize) -> String {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| line(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let mut text = String::new();
    for row in &rows {
        let cells = row.iter().zip(&widths).enumerate();
        let cells = cells.map(
            |(column, (cell, width))| if column < left { format!("{cell:<width$}") } else { format!("{cell:>width$}") },
        );
        let _ = writeln!(text, "{}", cells.collect::<Vec<_>>().join("  ").trim_end());
    }
    text
}
