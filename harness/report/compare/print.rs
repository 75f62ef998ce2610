//! A comparison as text, Markdown, JSON or HTML.

use std::io::{self, Write};

use super::statistics::{Moved, Statistic};
use super::{Changed, Comparison, Group, Kind, Side};
use crate::report::html;
use crate::report::overview::{Overview, headline};
use crate::report::terminal::table;
use crate::report::text::{code_block, code_span, count, line, plain};

/// How many tests of a group, and how many groups of a kind, are listed unless all are asked for.
const MAX_LISTED: usize = 10;
const MAX_GROUPS: usize = 20;
/// How many of the tests that a statistic is worse for are listed.
const MAX_HURT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Html,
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
        Format::Html => {
            // The template library hides the cause of a failed write.
            let mut page = Vec::new();
            html::write(&Overview::of_comparison(comparison), &mut page)?;
            out.write_all(&page)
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
            Some(side) => {
                let facts = [&side.version, side.kind, &side.label].into_iter().filter(|fact| !fact.is_empty());
                (self.span)(&format!("{} ({})", side.target, Vec::from_iter(facts).join(", ")))
            }
            None => "no counterpart".to_owned(),
        };
        for pair in &comparison.pairs {
            writeln!(out, "{}{} -> {}", self.item, side(&pair.old), side(&pair.new))?;
            pair.variables.iter().try_for_each(|change| writeln!(out, "  {}{}", self.item, (self.span)(change)))?;
        }
        let (most_groups, most_tests) = if all { (usize::MAX, usize::MAX) } else { (MAX_GROUPS, MAX_LISTED) };
        // The statistics below tell of the tests whose resources changed, and in a better order.
        let kinds = comparison.groups.chunk_by(|a, b| a.change == b.change);
        for groups in kinds.filter(|groups| all || groups[0].change != Kind::ResourcesChanged) {
            for group in groups.iter().take(most_groups) {
                self.group(group, most_tests, out)?;
            }
            if groups.len() > most_groups {
                let more = count(groups.len() - most_groups, "more signature");
                writeln!(out, "\n{}: {more}; --all lists them", groups[0].change.title())?;
            }
        }
        for of_target in comparison.statistics.chunk_by(|a, b| a.target == b.target) {
            self.statistics(of_target, all, out)?;
        }
        writeln!(out)
    }

    fn statistics(&self, statistics: &[Statistic], all: bool, out: &mut dyn Write) -> io::Result<()> {
        let tests = count(statistics.iter().map(|statistic| statistic.tests).max().unwrap_or(0), "test");
        let heading = format!("\n{}code statistics of {} ({tests})", self.heading, (self.span)(&statistics[0].target));
        let changed: Vec<_> = statistics.iter().filter(|statistic| statistic.has_changed()).collect();
        if changed.is_empty() {
            return writeln!(out, "{heading}: no change");
        }
        let rows = changed.iter().map(|it| {
            let name = format!("{}{}", it.name, if it.more_is_better { " (more is better)" } else { "" });
            vec![
                name,
                it.total.to_string(),
                it.affected.to_string(),
                it.helped.len().to_string(),
                it.hurt.len().to_string(),
            ]
        });
        let columns = ["", "total", "in affected tests", "helped", "hurt"].map(String::from).into();
        writeln!(
            out,
            "{heading}\n{}",
            (self.block)("text", table([columns].into_iter().chain(rows).collect(), 3).trim_end())
        )?;
        for statistic in changed {
            let lists = [("hurt", &statistic.hurt), ("helped", &statistic.helped)];
            for (word, list) in lists.into_iter().filter(|(word, _)| all || *word == "hurt") {
                for Moved { test, step } in list.iter().take(if all { usize::MAX } else { MAX_HURT }) {
                    writeln!(
                        out,
                        "{}{word}: {}",
                        self.item,
                        (self.span)(&format!("{} {step}  {test}", statistic.name))
                    )?;
                }
            }
        }
        Ok(())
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
