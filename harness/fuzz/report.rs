//! `report.md`: every finding in the output folder, and what the last run tried.

use std::fmt::Write;

use super::{Finding, State};
use crate::input::Files;
use crate::process::shell_quote;
use crate::report::text::{code_block, code_span, count, excerpt};

/// How much of a source is quoted, in bytes.
const QUOTED: usize = 6 << 10;

/// `flags` define the user's own targets.
pub fn report(state: &State, summary: &str, flags: &[String]) -> String {
    let mut page =
        format!("# Findings of gauntlet fuzz\n\n## The last run\n\n{}\n", code_block("text", summary.trim_end()));
    for (heading, is_confirmed) in [("Confirmed", true), ("Not confirmed", false)] {
        let findings: Vec<_> =
            state.findings.all.iter().filter(|finding| finding.doubt.is_none() == is_confirmed).collect();
        let _ = writeln!(page, "\n## {heading}: {}", findings.len());
        findings.iter().for_each(|finding| page += &section(state, finding, flags));
    }
    page
}

fn section(state: &State, finding: &Finding, flags: &[String]) -> String {
    let Finding { path, cause, signature, variant, targets, .. } = finding;
    let folder = state.findings.folder.path.join(path);
    let level = variant.opt.map(|level| format!("-O{level}"));
    let compiled: Vec<_> = variant.processor.iter().chain(&level).chain(&variant.flags).map(String::as_str).collect();
    let facts = [
        ("Failure", format!("{}: {signature}", cause.outcome)),
        ("Seen on", targets.iter().map(|target| target.as_str()).collect::<Vec<_>>().join(", ")),
        ("Compiled for", compiled.join(" ")),
        ("Seed", finding.seed.clone()),
        ("Pass at fault", finding.pass.clone().unwrap_or_default()),
        ("Passes on", finding.passes_on.join("; ")),
        ("Not confirmed", finding.doubt.clone().unwrap_or_default()),
        (
            "Seen again",
            Some(finding.repeats).filter(|&it| it > 0).map(|it| count(it as usize, "time")).unwrap_or_default(),
        ),
    ];
    let mut text = format!("\n### {}\n\n", code_span(&path.to_string_lossy()));
    for (name, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
        let _ = writeln!(text, "- {name}: {}", code_span(value));
    }
    let suite = std::path::absolute(&folder).unwrap_or_default().display().to_string();
    let start = ["gauntlet", "run", "--suite", &suite, "--target", targets.first().map_or("", |target| target)];
    let command: Vec<_> = start.into_iter().chain(flags.iter().map(String::as_str)).map(shell_quote).collect();
    let _ = writeln!(text, "\n{}", code_block("sh", &command.join(" ")));
    let files = Files::Disk.walk(&folder).unwrap_or_default();
    let source = files.iter().find(|file| file.extension().is_some_and(|it| it == variant.extension()));
    if let Some(source) = source.and_then(|file| Files::Disk.text(file).ok()) {
        let _ = writeln!(text, "\n{}", code_block("", excerpt(&source, QUOTED).trim_end()));
    }
    text
}
