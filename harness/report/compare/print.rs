//! A comparison as text, Markdown or JSON.

use std::io::{self, Write};

use super::{Changed, Comparison, Group, Side};
use crate::report::overview::headline;
use crate::report::text::{code_block, code_span, count, line, plain};

/// How many tests of a group, and how many groups of a kind, are listed unless all are asked for.
const MAX_LISTED: usize = 10;
const MAX_GROUPS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

/// What sets the two formats for people apart.
struct Style {
    heading: &'static str,
    item: &'static str,
    /// For what came from a run, on one line and on several.
    span: fn(&str) -> String,
    block: fn(&str, &str) -> String,
}

const TEXT: Style = Style {
    heading: "",
    item: "    ",
    span: line,
    block: |_, text| plain(text).lines().map(|line| format!("      {line}")).collect::<Vec<_>>().join("\n"),
};
const MARKDOWN: Style = Style { heading: "### ", item: "- ", span: code_span, block: code_block };

pub fn print(comparison: &Comparison, format: Format, all: bool, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Json => {
            serde_json::to_writer_pretty(&mut *out, comparison)?;
            writeln!(out)
        }
        // A terminal is read from its end, and a page from its start.
        Format::Text => {
            TEXT.changes(comparison, all, out)?;
            TEXT.gate(comparison, out)
        }
        Format::Markdown => {
            MARKDOWN.gate(comparison, out)?;
            writeln!(out)?;
            MARKDOWN.changes(comparison, all, out)
        }
    }
}

impl Style {
    fn gate(&self, comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}{} (exit {})", self.heading, headline(comparison.exit), comparison.exit.code())?;
        comparison.reasons.iter().try_for_each(|reason| writeln!(out, "{}{}", self.item, (self.span)(reason)))
    }

    fn changes(&self, comparison: &Comparison, all: bool, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}Compared {}", self.heading, count(comparison.compared, "test"))?;
        let side = |side: &Option<Side>| match side {
            Some(side) => (self.span)(&format!("{} ({}, {})", side.target, side.version, side.kind)),
            None => "no counterpart".to_owned(),
        };
        for pair in &comparison.pairs {
            writeln!(out, "{}{} -> {}", self.item, side(&pair.old), side(&pair.new))?;
        }
        let (most_groups, most_tests) = if all { (usize::MAX, usize::MAX) } else { (MAX_GROUPS, MAX_LISTED) };
        for groups in comparison.groups.chunk_by(|a, b| a.change == b.change) {
            for group in groups.iter().take(most_groups) {
                self.group(group, most_tests, out)?;
            }
            if groups.len() > most_groups {
                let more = count(groups.len() - most_groups, "more signature");
                writeln!(out, "\n{}: {more}; --all lists them", groups[0].change.title())?;
            }
        }
        writeln!(out)
    }

    fn group(&self, group: &Group, most_tests: usize, out: &mut dyn Write) -> io::Result<()> {
        let cause =
            group.outcome.map(|outcome| format!(": {}", (self.span)(&format!("{outcome}: {}", group.signature))));
        let size = count(group.tests.len(), "test");
        writeln!(out, "\n{}{} ({size}){}", self.heading, group.change.title(), cause.unwrap_or_default())?;
        for Changed { test, note, diff, .. } in group.tests.iter().take(most_tests) {
            let note = if note.is_empty() { String::new() } else { format!("  {}", (self.span)(note)) };
            writeln!(out, "{}{}{note}", self.item, (self.span)(test))?;
            if let Some(diff) = diff {
                writeln!(out, "{}", (self.block)("diff", diff))?;
            }
        }
        if group.tests.len() > most_tests {
            writeln!(out, "{}and {} more; --all lists them", self.item, group.tests.len() - most_tests)?;
        }
        match &group.tests[0].repeat {
            Some(command) => writeln!(out, "{}repeat: {}", self.item, (self.span)(command)),
            None => Ok(()),
        }
    }
}
