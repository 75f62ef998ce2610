//! Runs the commands of the manual as a reader would type them.
//!
//! In a block that opens with `console test`, a line that starts with `$ ` is a command, and it goes on
//! while it ends in a backslash. The lines below it must occur in its output in that order; `...` stands
//! for anything. A command must succeed unless `echo $?` follows. A block with `file=PATH` after its
//! language is saved there. A page has one shell and one empty folder. `DOCS_PAGE=gating` picks a page.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Ran, Scratch, repository};

const STATUS: &str = "echo $?";
/// Ends the output of each step, and is followed by its status.
const END: &str = "\n@@ step ended with ";

#[derive(Default)]
struct Step {
    line: usize,
    command: String,
    shown: Vec<String>,
}

fn steps(page: &str) -> Vec<Step> {
    let mut steps = Vec::<Step>::new();
    let mut lines = (1..).zip(page.lines());
    while let Some((line, text)) = lines.next() {
        let Some(info) = text.trim_start().strip_prefix("```") else { continue };
        let indent = &text[..text.len() - text.trim_start().len()];
        let block = lines.by_ref().take_while(|(_, text)| text.trim() != "```");
        let block: Vec<_> = block.map(|(line, text)| (line, text.strip_prefix(indent).unwrap_or(text))).collect();
        if let Some((_, path)) = info.split_once(" file=") {
            let contents: String = block.iter().map(|(_, text)| format!("{text}\n")).collect();
            let command = format!("install -D -m 644 /dev/stdin '{path}' <<'END OF FILE'\n{contents}END OF FILE");
            steps.push(Step { line, command, ..Step::default() });
        } else if info == "console test" {
            assert!(block.first().is_some_and(|(_, text)| text.starts_with("$ ")), "line {line}: no command");
            for (line, text) in block {
                match (text.strip_prefix("$ "), steps.last_mut()) {
                    (None, Some(step)) if step.command.ends_with('\\') => step.command += &format!("\n{text}"),
                    (None, Some(step)) => step.shown.push(text.to_owned()),
                    (command, _) => steps.push(Step { line, command: command.unwrap().to_owned(), ..Step::default() }),
                }
            }
        }
    }
    steps
}

/// The first line of `shown` that `output` lacks.
fn absent<'a>(shown: &'a [String], output: &str) -> Option<&'a String> {
    let spaced = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut lines = output.lines().map(spaced);
    shown.iter().filter(|line| !matches!(line.trim(), "" | "...")).find(|line| {
        let parts: Vec<_> = line.split("...").map(spaced).collect();
        !lines.any(|line| parts.iter().try_fold(&*line, |rest, part| Some(rest.split_once(part)?.1)).is_some())
    })
}

/// The number of steps, or the first that does not do what the page says.
fn follow(page: &str) -> Result<usize, String> {
    let steps = steps(page);
    let ending = format!("status=$?; printf '{END}%s\\n' $status; (exit $status)");
    let script: String = steps.iter().map(|step| format!("{}\n{ending}\n", step.command)).collect();
    let ran = Ran::from(&mut Scratch::new().shell(&format!("exec 2>&1\n{script}")));
    let mut rest = ran.stdout.as_str();
    for (place, Step { line, command, shown }) in steps.iter().enumerate() {
        let fault = |what: &str, output: &str| format!("{line}: `{command}` {what}:\n{output}");
        let (output, after) = rest.split_once(END).ok_or_else(|| fault("ended the shell", rest))?;
        let (status, after) = after.split_once('\n').unwrap();
        rest = after;
        let next = steps.get(place + 1).filter(|next| next.command == STATUS);
        if status != next.and_then(|next| next.shown.first()).map_or("0", |shown| shown.trim()) {
            return Err(fault(&format!("exited with {status}"), output));
        }
        if let Some(wanted) = absent(shown, output) {
            return Err(fault(&format!("did not print `{wanted}`"), output));
        }
    }
    Ok(steps.len())
}

#[test]
fn the_manual_works_as_typed() {
    let mut pages: Vec<PathBuf> =
        fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    pages.push(repository("README.md").into());
    let only = std::env::var_os("DOCS_PAGE");
    let wanted = |page: &Path| only.as_deref().is_none_or(|only| page.file_stem() == Some(only));
    pages.retain(|page| page.is_file() && page.extension().is_some_and(|ending| ending == "md") && wanted(page));
    let (mut followed, mut faults) = (0, Vec::new());
    for page in pages {
        match follow(&fs::read_to_string(&page).unwrap()) {
            Ok(steps) => followed += steps,
            Err(fault) => faults.push(format!("{}:{fault}", page.display())),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(followed > 0, "no page has a `console test` block");
}

#[test]
fn a_page_that_is_wrong_is_caught() {
    let page =
        |block: &str| follow(&format!("```text file=a/b\none  two\nthree\n```\n```console test\n{block}\n```\n"));
    assert_eq!(page("$ cd a\n$ cat \\\n  b\no... two\nthree\n$ false\n$ echo $?\n1"), Ok(5));
    for (block, fault) in [
        ("$ cat a/b\nthree\none", "6: `cat a/b` did not print `one`"),
        ("$ false", "6: `false` exited with 1"),
        ("$ true\n$ echo $?\n1", "6: `true` exited with 0"),
        ("$ exit\n$ false", "6: `exit` ended the shell"),
    ] {
        assert!(page(block).unwrap_err().starts_with(fault), "{block}");
    }
}
