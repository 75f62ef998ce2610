//! The built-in reducer, for any language: it deletes lines, and blocks in braces.

use std::ops::Range;

use super::Reduction;

const STAGE: &str = "deleting lines";

pub fn reduce(reduction: &mut Reduction) {
    let comment = if reduction.is_assembly() { ";" } else { "//" };
    let text = reduction.text().to_owned();
    shrink(&text, comment, &mut |text| (!reduction.is_over()).then(|| reduction.attempt(STAGE, text)));
}

/// `holds` gives `None` when it is time to stop.
fn shrink(text: &str, comment: &str, holds: &mut dyn FnMut(String) -> Option<bool>) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    let mut without = |lines: &mut Vec<&str>, gone: &dyn Fn(usize, &str) -> bool| {
        let kept: Vec<_> =
            lines.iter().enumerate().filter(|(index, line)| !gone(*index, line)).map(|(_, line)| *line).collect();
        let held = kept.len() < lines.len() && holds(kept.join("\n") + "\n")?;
        if held {
            *lines = kept;
        }
        Some(held)
    };
    let mut rounds = || {
        without(&mut lines, &|_, line| line.trim().is_empty() || line.trim_start().starts_with(comment))?;
        loop {
            let before = lines.len();
            // From the end, since a later line tends to need an earlier one.
            for start in (0..lines.len()).rev() {
                if let Some(block) = block_at(&lines, start) {
                    let _ = without(&mut lines, &|index, _| block.contains(&index))?
                        || without(&mut lines, &|index, _| index == block.start || index == block.end - 1)?;
                }
            }
            let mut width = lines.len().next_power_of_two() / 2;
            while width > 0 {
                // Pairs are tried at every offset, for a definition and its one use.
                for start in (0..lines.len()).step_by(if width == 2 { 1 } else { width }).rev() {
                    without(&mut lines, &|index, _| (start..start + width).contains(&index))?;
                }
                width /= 2;
            }
            if lines.len() == before {
                return Some(());
            }
        }
    };
    rounds();
    lines.join("\n") + "\n"
}

/// The lines from one that opens a brace or an `#if` to the one that closes it.
fn block_at(lines: &[&str], start: usize) -> Option<Range<usize>> {
    let mut depth = 0;
    for (index, line) in lines.iter().enumerate().skip(start) {
        let count = |brace, directive| {
            line.matches(brace).count().cast_signed() + isize::from(line.trim_start().starts_with(directive))
        };
        depth += count('{', "#if") - count('}', "#endif");
        if depth <= 0 {
            return (index > start).then_some(start..index + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_the_failure_needs_is_left() {
        let text =
            "// A comment\nint unused() {\n  return 1;\n}\n\nvoid k() {\n  if (x) {\n    a;\n    bug;\n  }\n  b;\n}\n";
        let holds = |text: &str| {
            text.contains("bug") && text.contains("k()") && text.matches('{').count() == text.matches('}').count()
        };
        let shortest = super::shrink(text, "//", &mut |text| Some(holds(&text)));
        assert_eq!(shortest.split_whitespace().collect::<Vec<_>>(), ["void", "k()", "{", "bug;", "}"]);
    }
}
