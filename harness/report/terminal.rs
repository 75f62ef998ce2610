//! A run in the terminal: progress, then the unexpected results, then a row for each target.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anstyle::AnsiColor::{self, Green, Red, Yellow};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::describe;
use super::overview::Column;
use super::text::{count, line, plain};
use crate::expectation::Verdict;
use crate::job::Outcome;
use crate::job::Role;
use crate::journal::{CitationKind, Exit, GONE_TARGET, Gate, Manifest, Record, Run, unmet};
use crate::oracle::notes::NOTE;

pub const SOFTWARE_FALLBACK: &str = "No GPU was found: falling back to software drivers.";
/// How often progress is printed where there is no bar, so that a CI job is not taken for stuck.
const HEARTBEAT: Duration = Duration::from_secs(30);
/// How many unexpected results of each kind are shown in full.
const SHOWN: usize = 50;

/// The bars on the terminal: a download may go on while tests run.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub struct Terminal {
    bar: ProgressBar,
    began: Instant,
    last_heartbeat: Instant,
    /// Of the tests that have finished since it was made.
    pub regressions: usize,
    all_written: bool,
}

impl Terminal {
    pub fn new(software_fallback: bool) -> Self {
        let now = Instant::now();
        let mut terminal =
            Self { bar: ProgressBar::hidden(), began: now, last_heartbeat: now, regressions: 0, all_written: true };
        if software_fallback {
            terminal.say(SOFTWARE_FALLBACK);
        }
        terminal
    }

    pub fn say(&mut self, text: &str) {
        self.all_written &= BARS.suspend(|| writeln!(anstream::stdout(), "{text}")).is_ok();
    }

    /// Of the plan's tests, `gone` are only in a baseline, and `done` have a result from an earlier run.
    pub fn begin(&mut self, manifest: &Manifest, gone: usize, done: usize) {
        let total = manifest.plan.tests.len() - gone;
        let resumed = if done > 0 { format!("; {done} were finished before") } else { String::new() };
        self.say(&format!("Running {} on {}{resumed}", count(total, "test"), count(manifest.targets.len(), "target")));
        for why in unmet(manifest) {
            self.say(&format!("The gate will fail, whatever the results: {}", line(&why)));
        }
        let style =
            ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed} {msg}").expect("the template is valid");
        self.bar = BARS.add(ProgressBar::new(total as u64).with_style(style).with_position(done as u64));
    }

    pub fn finished(&mut self, record: &Record) {
        self.bar.inc(1);
        if record.is_regression() {
            self.regressions += 1;
            self.bar.set_message(format!("{} regressed", self.regressions));
            if self.regressions <= SHOWN {
                self.say(&format!("{} {}", paint(Red, &format!("{:>11}", record.outcome)), line(&record.test)));
            }
        }
        if self.bar.is_hidden() && self.last_heartbeat.elapsed() > HEARTBEAT {
            self.last_heartbeat = Instant::now();
            self.say(&format!("{} of {} tests are done", self.bar.position(), self.bar.length().unwrap_or(0)));
        }
    }

    /// Prints the result. Returns whether all could be written.
    pub fn end(mut self, run: &Run, gate: &Gate) -> bool {
        self.bar.finish_and_clear();
        // A download may still be going on.
        let _ = BARS.clear();
        BARS.set_draw_target(ProgressDrawTarget::hidden());
        let mut text = String::new();
        let regressions = run.records.iter().filter(|record| record.is_regression() && record.signature != GONE_TARGET);
        text += &first_few(regressions, |record| {
            let heading = paint(Red, &record.verdict.word().to_uppercase());
            let roles = [Role::Log].into_iter().chain(Role::ARRAYS).chain(Role::PICTURES);
            let files = roles.filter_map(|role| {
                let (label, name) =
                    (if role == Role::Log { "log:" } else { "saved:" }, record.evidence.files.get(&role)?);
                Some(format!("  {label:7} {}\n", run.folder.join(name).display()))
            });
            let repeat = format!("  repeat: {}\n", run.manifest.repeat_command(record));
            let bisect = (!record.evidence.after.is_empty())
                .then(|| format!("  bisect: {}\n", run.manifest.bisect_command(record, &run.folder)));
            let places = plain(&files.chain([repeat]).chain(bisect).collect::<String>());
            format!("\n{heading} {}\n{}{places}", line(&record.test), failure(record))
        });
        let fixed = run.records.iter().filter(|record| record.verdict == Verdict::Fixed);
        text += &first_few(fixed, |record| {
            format!("\n{} {}\n{}", paint(Yellow, "FIXED"), line(&record.test), failure(record))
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
                Some(file) => (paint(Red, "REGRESSED"), format!("{why}, and {file} has what ran on it")),
                None => (paint(Yellow, "MISSING"), (*why).clone()),
            };
            format!("\n{heading} {} on {}\n  {}\n", count(*tests, "test"), line(target), line(&why))
        });
        text += &first_few(run.manifest.warnings.iter(), |warning| format!("warning: {}\n", line(warning)));
        // The suite's own cases are written for the default processors, so only a run of a few tests lists its notes.
        let noted = run.records.iter().filter(|record| run.records.len() <= SHOWN && !record.is_regression());
        for (record, note) in noted.flat_map(|record| notes(record).map(move |note| (record, note))) {
            let _ = writeln!(text, "{}: {}", line(&record.test), line(note));
        }
        let rates = run.records.iter().filter_map(|record| Some((record, record.evidence.rate.as_ref()?)));
        let rates = rates.map(|(record, rate)| {
            vec![record.test.to_string(), format!("{:.2} ± {:.2} {}", rate.median, rate.spread, rate.unit)]
        });
        text += &table(rates.collect(), 1);
        text += &failure_rates(run);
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
            Exit::Pass => Green,
            Exit::Fixed | Exit::Incomplete => Yellow,
            Exit::Fail | Exit::Usage => Red,
        };
        text += &paint(colour, &describe(gate));
        self.say(&text);
        if run.manifest.software_fallback {
            self.say(SOFTWARE_FALLBACK);
        }
        self.all_written
    }
}

/// [`Terminal::say`] drops the colour where it is not wanted.
fn paint(colour: AnsiColor, text: &str) -> String {
    let style = colour.on_default().bold();
    format!("{style}{text}{style:#}")
}

fn first_few<T>(mut items: impl Iterator<Item = T>, show: impl Fn(T) -> String) -> String {
    let shown: String = items.by_ref().take(SHOWN).map(show).collect();
    match items.count() {
        0 => shown,
        more => format!("{shown}\n... and {more} more, in the report\n"),
    }
}

fn notes(record: &Record) -> impl Iterator<Item = &str> {
    record.evidence.detail.lines().filter(|line| line.starts_with(NOTE))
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
    let component = evidence.component.iter().filter(|name| record.target != **name);
    lines.extend(component.map(|name| format!("component: {name}")));
    if record.outcome == Outcome::Wrong {
        lines.extend(evidence.reference.iter().map(|name| format!("reference: {name}")));
        lines.extend(evidence.detail.lines().filter(|line| !line.starts_with(NOTE)).take(6).map(str::to_owned));
    }
    lines.extend(evidence.mismatches.iter().take(4).map(ToString::to_string));
    lines.extend(notes(record).take(4).map(str::to_owned));
    lines.extend(evidence.kernel_log.iter().take(4).map(|entry| format!("kernel: {entry}")));
    if let Some(repeats) = evidence.repeats {
        lines.push(format!("failure rate: {repeats}"));
    } else if record.verdict == Verdict::Flaky {
        lines.push("it passed when it was tried again in a new process".into());
    }
    if let [.., last] = evidence.after.as_slice() {
        let others = evidence.after.len() - 1;
        let rest = if others > 0 { format!(" and {others} more, named in results.jsonl") } else { String::new() };
        lines.push(format!("it failed only after other tests: {last}{rest}"));
    }
    if let Some(cited) = &evidence.expectation {
        lines.push(match cited.reason.as_ref().filter(|_| cited.kind == CitationKind::Baseline) {
            Some(reason) => format!("{}:{}: {reason}", cited.file, cited.line),
            None => format!("{}:{} expects otherwise", cited.file, cited.line),
        });
    }
    lines.iter().map(|text| format!("  {}\n", line(text))).collect()
}

/// The result of `--repeat`, with the flakiest tests first.
fn failure_rates(run: &Run) -> String {
    let repeated = run.records.iter().filter_map(|record| Some((record, record.evidence.repeats?)));
    let (mut failing, steady): (Vec<_>, Vec<_>) = repeated.partition(|(_, repeats)| repeats.failures > 0);
    failing.sort_by_key(|(_, repeats)| (repeats.failures == repeats.runs, std::cmp::Reverse(repeats.failures)));
    let rows = first_few(failing.iter(), |(record, repeats)| {
        format!("  {:>20}  {:9}  {}\n", repeats.to_string(), record.verdict.word(), line(&record.test))
    });
    match run.manifest.settings.repeat {
        Some(times) if !steady.is_empty() => {
            format!("\nFailure rates\n{rows}  {} passed all {times} times\n", count(steady.len(), "test"))
        }
        _ if rows.is_empty() => rows,
        _ => format!("\nFailure rates\n{rows}"),
    }
}

/// A row for each target, with what was executed and what was only compiled counted apart.
fn summary(run: &Run) -> String {
    use Verdict::{Fixed, Flaky, Known, Missing, Ok, Regressed, Skipped};
    let has_flakes = run.records.iter().any(|record| record.verdict == Flaky);
    let verdicts = [Ok, Known, Regressed, Fixed, Skipped, Missing].into_iter().chain(has_flakes.then_some(Flaky));
    let heading = ["target", "", "executed", "compiled only"].into_iter().chain(verdicts.clone().map(Verdict::word));
    let mut columns = Column::all(run);
    columns.retain(|column| !column.records.is_empty());
    columns.sort_by(|a, b| a.label.cmp(&b.label));
    let rows = columns.iter().map(|column| {
        let kind = format!("{} {}", column.kind(), column.version().split_whitespace().next().unwrap_or_default());
        let numbers = column.counts(verdicts.clone()).into_iter().map(|number| number.to_string());
        [column.label.clone(), kind].into_iter().chain(numbers).collect()
    });
    table([heading.map(String::from).collect()].into_iter().chain(rows).collect(), 2)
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
