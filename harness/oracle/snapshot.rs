//! Snapshots of normalised code, in the files of `insta`.

use std::path::PathBuf;

use super::isa::{self, text};
use super::{Checked, Finding};
use crate::job::{Observation, Outcome};
use crate::plan::TestName;

/// The signature of code that differs from its snapshot.
pub const DIFFERS: &str = "the code differs from its snapshot";
/// The signature on a pinned target that has no snapshot.
pub const ABSENT: &str = "there is no snapshot yet";

/// What is stored for a test.
#[derive(Clone, Copy, Debug)]
pub enum Stored<'a> {
    /// The whole text of its `.snap` file.
    File(&'a str),
    /// None, on a pinned target, where that is `changed`.
    Absent,
    /// None, on a target that compares only where one was accepted.
    NotWanted,
}

/// The path of a test's `.snap` file within a folder of expectations: `snapshots/<target>/<name>.snap`.
pub fn path(test: &TestName) -> PathBuf {
    // insta spells a slash so. A name from a results file then cannot lead out of the folder either.
    let flat = |part: &str| part.replace(['/', '\\'], "__");
    ["snapshots", flat(&test.target()).trim_start_matches('.'), &format!("{}.snap", flat(test.case()))].iter().collect()
}

/// The code of an observation without what changes from run to run or says nothing. `None` if there is no code.
pub fn normalised(seen: &Observation) -> Option<String> {
    let artifacts = isa::shown(seen);
    let mut code = String::new();
    for artifact in &artifacts {
        if artifacts.len() > 1 {
            code +=
                &format!("# program {}, {:?}, {:?}\n", artifact.program, artifact.stage, artifact.kind).to_lowercase();
        }
        for line in text::statements(artifact.kind, &artifact.text) {
            let indent = if line.ends_with(':') { "" } else { "  " };
            code.extend([indent, &line.split_whitespace().collect::<Vec<_>>().join(" "), "\n"]);
        }
    }
    (!artifacts.is_empty()).then_some(code)
}

/// The text of a `.snap` file that holds `code`.
pub fn file_text(code: &str) -> String {
    format!("---\nsource: gauntlet\n---\n{}\n", code.trim_end())
}

/// The code that the text of a `.snap` file holds: what follows its header.
pub fn code_of(file: &str) -> &str {
    let mut lines = file.split_inclusive('\n');
    let is_rule = |line: &str| line.trim_end() == "---";
    let header = lines.next().is_some_and(is_rule).then(|| lines.position(is_rule)).flatten();
    header.map_or(file, |inner| &file[file.split_inclusive('\n').take(inner + 2).map(str::len).sum()..])
}

/// `None` if there is nothing to compare.
pub(super) fn check(seen: &Observation, stored: Stored) -> Option<Checked> {
    let changed =
        |signature, detail: &str| Err(Finding::checked(Outcome::Changed, signature).with_detail(detail).into());
    // An editor may have changed the spaces around a line, and they say nothing.
    let plain = |code: &str| code.trim().lines().flat_map(|line| [line.trim(), "\n"]).collect::<String>();
    Some(match (stored, normalised(seen)) {
        (Stored::NotWanted, _) | (Stored::Absent, None) => return None,
        (Stored::Absent, Some(_)) => changed(ABSENT, "read the code, then record it with `gauntlet accept`"),
        (Stored::File(_), None) => changed("the target no longer shows its code", ""),
        (Stored::File(file), Some(code)) => match (plain(code_of(file)), plain(&code)) {
            (old, new) if old == new => Ok(()),
            (old, new) => changed(DIFFERS, &text::difference(&old, &new, ["snapshot", "now"])),
        },
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::job::{Artifact, CodeKind};

    fn seen(text: &str) -> Observation {
        let artifact = Artifact { kind: CodeKind::Amdgcn, text: text.into(), ..Artifact::default() };
        Observation { artifacts: vec![artifact], ..Observation::default() }
    }

    #[test]
    fn only_a_change_of_instructions_counts() {
        let file = file_text(&normalised(&seen("\t.ident \"a\"\nf:\n\ts_nop  0 ; a\n")).unwrap());
        assert!(
            check(&seen(".ident \"b\"\nf: ; @f\n\n s_nop 0"), Stored::File(&file.replace('\n', " \r\n")))
                .unwrap()
                .is_ok()
        );
        let finding = check(&seen("f:\n\ts_nop 1"), Stored::File(&file)).unwrap().unwrap_err();
        assert_eq!(finding.outcome, Outcome::Changed);
        assert!(finding.detail.ends_with("-s_nop 0\n+s_nop 1"), "{}", finding.detail);
    }

    #[test]
    fn an_absent_snapshot_counts_only_where_there_is_code() {
        assert!(check(&seen("s_nop 0"), Stored::Absent).unwrap().is_err());
        assert!(check(&seen("s_nop 0"), Stored::NotWanted).is_none());
        assert!(check(&seen(""), Stored::Absent).is_none());
        assert!(check(&seen(""), Stored::File("---\n---\ns_nop 0")).unwrap().is_err());
    }

    #[test]
    fn insta_reads_our_files() {
        let file = tempfile::Builder::new().suffix(".snap").tempfile().unwrap();
        std::fs::write(&file, file_text("f:\n  s_endpgm\n")).unwrap();
        let snapshot = insta::Snapshot::from_file(file.path()).unwrap();
        assert_eq!(snapshot.as_text().unwrap().to_string(), "f:\n  s_endpgm");
        assert_eq!(code_of("---\nsource: a.rs\nexpression: code\n---\nf:\n---\n"), "f:\n---\n");
    }

    #[test]
    fn a_path_stays_within_the_folder() {
        assert_eq!(path(&"a/b/c.ll.gfx900@llvm-22".into()), Path::new("snapshots/llvm-22/a__b__c.ll.gfx900.snap"));
        assert_eq!(path(&"../../x@..".into()), Path::new("snapshots/..__..__x.snap"));
    }
}
