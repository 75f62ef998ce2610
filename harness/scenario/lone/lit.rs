//! The `RUN` lines of a test for LLVM's lit, by "LLVM Testing Infrastructure Guide".

use std::path::Path;

use super::command::{Compile, words};
use crate::input::Problem;
use crate::job::Language;

const MAX_RUN_LINES: usize = 1000;

/// Each compile, with the number of its line.
pub type Compiles = Vec<(usize, Compile)>;

/// The different compiles that the lines ask for, and a note on each other line. If they ask for none, there is one
/// for the first triple or processor that they name.
pub fn read(file: &Path, text: &str, language: Language) -> Result<(Compiles, Vec<String>), Problem> {
    let (mut compiles, mut notes) = (Compiles::new(), Vec::new());
    let mut named = None;
    for (line, command) in commands(file, text)? {
        let words = words(&command).map_err(|why| Problem::at_line(file, line, why))?;
        if words.first().is_some_and(|program| program == "split-file") {
            let advice = "the test is several files in one; run `split-file` on it, and name one of the parts";
            return Err(Problem::at_line(file, line, advice));
        }
        if named.is_none() && matches!(language, Language::LlvmIr | Language::Mir) {
            named = Compile::for_target_in(&words, text).map(|compile| (line, compile));
        }
        match compile(&words, language, text) {
            Ok(compile) if compiles.iter().any(|(_, earlier)| *earlier == compile) => {}
            Ok(compile) => compiles.push((line, compile)),
            Err(why) => notes.push(format!("The RUN line at line {line} is not used: {why}")),
        }
    }
    if compiles.is_empty() {
        notes.extend(named.iter().map(|(line, _)| format!("Only the triple and the processor come from line {line}")));
        compiles.push(named.unwrap_or_default());
    }
    Ok((compiles, notes))
}

/// Each command, with the line that it starts on. One that ends in a backslash goes on in the next `RUN` line.
fn commands(file: &Path, text: &str) -> Result<Vec<(usize, String)>, Problem> {
    let mut commands = Vec::<(usize, String)>::new();
    let is_comment = |before: &str| before.chars().all(|letter| letter.is_whitespace() || ";#/*".contains(letter));
    let lines = text.lines().zip(1..).filter_map(|(line, number)| {
        line.split_once("RUN:").filter(|(before, _)| is_comment(before)).map(|(_, command)| (number, command.trim()))
    });
    for (count, (number, command)) in lines.enumerate() {
        if count == MAX_RUN_LINES {
            return Err(Problem::at_line(file, number, format!("more than the limit of {MAX_RUN_LINES} RUN lines")));
        }
        match commands.last_mut().filter(|(_, last)| last.ends_with('\\')) {
            Some((_, last)) => last.replace_range(last.len() - 1.., &format!(" {command}")),
            None => commands.push((number, command.to_owned())),
        }
    }
    match commands.last() {
        Some((line, last)) if last.ends_with('\\') => {
            Err(Problem::at_line(file, *line, "this RUN line ends in a backslash, and none follows it"))
        }
        _ => Ok(commands),
    }
}

/// The compile of a pipeline's first command.
fn compile(words: &[String], language: Language, text: &str) -> Result<Compile, String> {
    let (mut first, mut reads_file) = (Vec::new(), false);
    let end = words.iter().position(|word| word.ends_with(';')).map_or(words.len(), |last| last + 1);
    let mut words = words[..end].iter().map(|word| word.trim_end_matches(';'));
    while let Some(word) = words.next().filter(|word| !word.starts_with(['|', '&'])) {
        match word {
            "%s" | "<%s" => reads_file = true,
            "<" | "" => {}
            ">" | ">>" | "2>" => drop(words.next()),
            _ if word.starts_with('>') || word.starts_with("2>") => {}
            _ => first.push(word.to_owned()),
        }
    }
    let (is_rejected, command) = match &first[..] {
        [not, crash, command @ ..] if not == "not" && crash == "--crash" => (false, command),
        [not, command @ ..] if not == "not" => (true, command),
        command => (false, command),
    };
    let (program, arguments) = command.split_first().ok_or("it is empty")?;
    let compile = Compile::of(program, arguments, language, text)?;
    if !reads_file {
        return Err("it does not compile the file itself".into());
    }
    Ok(Compile { is_rejected, ..compile })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_line_gives_the_processor_and_the_flags_that_touch_no_file() {
        for (line, arch, flags) in [
            ("llc -march=amdgcn --mcpu gfx90a -O=0 <%s 2>&1 | FileCheck %s", "gfx90a", "-mtriple=amdgcn-- -O0"),
            ("llc -mtriple=r600 \\\n; RUN: -run-pass none %s -o - > %t", "", "-mtriple=r600 -mcpu= -run-pass=none"),
            ("llc -mcpu=sm_70 -load a.so -pass-remarks-output=x -stats %s; touch x", "sm_70", ""),
            ("llc -mcpu=sm_70 %s -load a.so -info-output-file x -o %t && touch x", "sm_70", ""),
            ("opt -O1 -S %s | llc -mtriple=nvptx64 -mcpu=sm_70 | FileCheck %s", "sm_70", "-mtriple=nvptx64"),
            ("opt -mtriple r600 -S %s", "", "-mtriple=r600"),
            ("llc -march=r600 %s\n; target triple = \"a-b-c\"", "", "-mtriple=r600-- -mcpu="),
            ("%clang_cc1 -triple amdgcn -target-feature -xnack %s", "", "-cc1 -mtriple=amdgcn -target-feature -xnack"),
        ] {
            let (compiles, _) = read(Path::new("a.ll"), &format!("; RUN: {line}\n"), Language::LlvmIr).unwrap();
            let found = compiles.iter().map(|(_, it)| (it.arch.as_deref().unwrap_or_default(), it.flags.join(" ")));
            assert_eq!(found.collect::<Vec<_>>(), [(arch, flags.to_owned())], "{line}");
        }
    }
}
