//! Splits a header into its sections and their `key: value` entries.

use crate::input::line_of;

/// A line of the file, and what is wrong there.
pub type Fault = (usize, String);

pub struct Entry {
    pub line: usize,
    pub key: String,
    pub value: String,
}

pub struct Section {
    pub line: usize,
    pub name: String,
    pub entries: Vec<Entry>,
    /// The lines as they are, in a section that holds a program.
    pub text: String,
}

impl Section {
    /// Its heading and entries, but for those that give the program and its flags.
    pub fn written(&self) -> String {
        let entries =
            self.entries.iter().filter(|entry| !matches!(&*entry.key, "program_source_file" | "build_options"));
        entries.fold(format!("[{}]\n", self.name), |text, entry| format!("{text}{}: {}\n", entry.key, entry.value))
    }
}

/// A source with this header. piglit's header reaches to the last `!*/` of the file.
pub fn before(header: &str, source: &str) -> String {
    format!("/*!\n{}\n!*/\n\n{}", header.trim_end(), source.replace("!*/", " */"))
}

/// The `/*! ... !*/` comment of a source, and the line on which it starts. Doxygen's comments open in
/// the same way, so it takes a `[config]` or the closing `!*/` to make one a header.
pub fn in_comment(text: &str) -> Option<(&str, usize)> {
    let mut rest = text;
    loop {
        let (_, opened) = rest.split_once("/*!")?;
        let (comment, after) = opened.split_once("*/").unwrap_or((opened, ""));
        if comment.ends_with('!') || comment.lines().any(|line| section_name(line).is_some_and(|name| name == "config"))
        {
            return Some((comment.trim_end_matches('!'), line_of(text, text.len() - opened.len())));
        }
        rest = after;
    }
}

fn uncommented(line: &str) -> &str {
    line.split_once('#').map_or(line, |(before, _)| before).trim()
}

fn section_name(line: &str) -> Option<String> {
    let name = uncommented(line).strip_prefix('[')?.strip_suffix(']')?;
    name.chars().all(|letter| letter.is_ascii_alphabetic() || letter == ' ').then(|| name.trim().to_lowercase())
}

pub fn sections(header: &str, first_line: usize, faults: &mut Vec<Fault>) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut lines = header.lines().zip(first_line..);
    while let Some((raw, line)) = lines.next() {
        if let Some(name) = section_name(raw) {
            sections.push(Section { line, name, entries: Vec::new(), text: String::new() });
            continue;
        }
        if let Some(program) = sections.last_mut().filter(|section| section.name.starts_with("program ")) {
            program.text.extend([raw, "\n"]);
            continue;
        }
        let mut joined = uncommented(raw).to_owned();
        while joined.ends_with('\\') {
            joined.pop();
            // The next line's indent stays, since it may be all that separates two values.
            joined += lines.next().map_or("", |(raw, _)| raw.split('#').next().unwrap_or_default().trim_end());
        }
        match (joined.split_once(':'), sections.last_mut()) {
            _ if joined.trim().is_empty() => {}
            (Some((key, value)), Some(section)) => {
                section.entries.push(Entry { line, key: key.trim().to_lowercase(), value: value.trim().to_owned() });
            }
            (Some(_), None) => faults.push((line, "this entry comes before any section; start with [config]".into())),
            (None, _) => faults.push((
                line,
                "this line is neither a [section] nor `key: value`; does the one before lack its `\\`?".into(),
            )),
        }
    }
    sections
}
