//! `summary.md`, for a CI job's page. It stays short however large the run is.

use std::io::{self, Write};

use super::compare::Comparison;
use super::overview::{Overview, total_headings};
use super::text::{code_block, code_cell, code_span, count, excerpt};

const MAX_GROUPS: usize = 20;
const MAX_LISTED: usize = 10;
/// GitHub drops a step's summary that is over 1 MiB.
const MAX_TEXT_BYTES: usize = 1 << 10;

pub fn write(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## {} (exit {})\n", overview.headline(), overview.gate.exit.code())?;
    list(out, overview.caveats().into_iter())?;
    list(out, overview.gate.reasons.iter().cloned())?;
    list(out, overview.gate.coverage.iter().cloned())?;

    match overview.comparison {
        Some(comparison) => changes(comparison, out)?,
        None => unexpected(overview, out)?,
    }

    let headings = total_headings();
    writeln!(out, "### Targets\n\n| target | kind | version | {} |", headings.join(" | "))?;
    writeln!(out, "| --- | --- | --- |{}", " ---: |".repeat(headings.len()))?;
    for column in &overview.columns {
        let totals: String = column.totals().iter().map(|total| format!(" {total} |")).collect();
        writeln!(
            out,
            "| {} | {} | {} |{totals}",
            code_cell(&column.label),
            column.kind(),
            code_cell(column.version())
        )?;
    }

    let notes = overview.notes();
    if !notes.is_empty() {
        writeln!(out, "\n### Notes\n")?;
    }
    list(out, notes.into_iter())
}

fn unexpected(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    let groups = overview.unexpected();
    for group in groups.iter().take(MAX_GROUPS) {
        let (column, first) = group.results[0];
        let outcome = if group.outcome.is_failure() { format!(": {}", group.outcome) } else { String::new() };
        let component = group.component.map(|name| format!(" in {}", code_span(name))).unwrap_or_default();
        writeln!(out, "### {}{outcome}{component} ({})\n", group.verdict, count(group.results.len(), "test"))?;
        if !group.signature.is_empty() {
            writeln!(out, "{}\n", code_span(&excerpt(group.signature, MAX_TEXT_BYTES)))?;
        }
        list(out, group.results.iter().map(|(column, record)| column.name_of(record).to_string()))?;
        if first.ran() {
            writeln!(out, "{}\n", code_block("sh", &column.run.manifest.repeat_command(first)))?;
        }
    }
    if groups.len() > MAX_GROUPS {
        writeln!(out, "The report has {} more.\n", count(groups.len() - MAX_GROUPS, "signature"))?;
    }
    Ok(())
}

fn changes(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    for group in comparison.groups.iter().take(MAX_GROUPS) {
        let outcome = group.outcome.map(|outcome| format!(": {outcome}")).unwrap_or_default();
        writeln!(out, "### {}{outcome} ({})\n", group.change.title(), count(group.tests.len(), "test"))?;
        if !group.signature.is_empty() {
            writeln!(out, "{}\n", code_span(&excerpt(group.signature, MAX_TEXT_BYTES)))?;
        }
        list(out, group.tests.iter().map(|changed| changed.test.to_owned()))?;
    }
    if comparison.groups.len() > MAX_GROUPS {
        writeln!(out, "The report has {} more.\n", count(comparison.groups.len() - MAX_GROUPS, "group"))?;
    }
    Ok(())
}

fn list(out: &mut dyn Write, items: impl ExactSizeIterator<Item = String>) -> io::Result<()> {
    let length = items.len();
    for item in items.take(MAX_LISTED) {
        writeln!(out, "- {}", code_span(&excerpt(&item, MAX_TEXT_BYTES)))?;
    }
    if length > MAX_LISTED {
        writeln!(out, "- and {} more", length - MAX_LISTED)?;
    }
    if length > 0 { writeln!(out) } else { Ok(()) }
}
