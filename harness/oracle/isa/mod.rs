//! Rules for compiled code.

mod export;
mod instruction;
pub(super) mod text;
mod wave;

use regex::RegexBuilder;

use super::{Checked, Finding};
use crate::job::{Artifact, CodeKind, IsaCheck, Observation, Outcome, Stage};

/// A rule for another instruction set is passed over. Where the target shows no code at all, the rule
/// is passed over if the job was `executed`, and is a skip otherwise.
pub(super) fn check(check: &IsaCheck, seen: &Observation, executed: bool) -> Checked {
    let mut code = shown(seen);
    if code.is_empty() {
        return undecided(executed, "the target does not show its code");
    }
    match check {
        IsaCheck::Pattern { pattern, code: kind, min, max } => {
            code.retain(|artifact| kind.is_none_or(|kind| kind == artifact.kind));
            if code.is_empty() { Ok(()) } else { occurs(pattern, *min, *max, &code) }
        }
        IsaCheck::FinalExport => {
            // LLVM IR has no stage of its own, so it comes as the default one.
            let has_fragment = code.iter().any(|artifact| artifact.stage == Stage::Fragment);
            let stage = if has_fragment { Stage::Fragment } else { Stage::Compute };
            code.retain(|artifact| artifact.kind == CodeKind::Amdgcn && artifact.stage == stage);
            code.iter().try_for_each(|artifact| export::check(&artifact.text))
        }
    }
}

pub(super) fn deterministic(seen: &Observation, executed: bool) -> Checked {
    let mut compared = false;
    for (index, later) in seen.artifacts.iter().enumerate().filter(|(_, artifact)| !artifact.digest.is_empty()) {
        let Some(first) = seen.artifacts[..index].iter().find(|first| same_source(first, later)) else { continue };
        if first.digest != later.digest {
            let finding = Finding::checked(Outcome::Wrong, "repeated compiles gave different output");
            return Err(finding.with_detail(text::difference(&first.text, &later.text, ["first", "later"])).into());
        }
        compared = true;
    }
    if compared { Ok(()) } else { undecided(executed, "the target does not give its output to compare") }
}

/// The first compile of each shader whose code the target shows.
pub(super) fn shown(seen: &Observation) -> Vec<&Artifact> {
    let mut firsts: Vec<&Artifact> = Vec::new();
    for artifact in seen.artifacts.iter().filter(|artifact| !artifact.text.trim().is_empty()) {
        if !firsts.iter().any(|first| same_source(first, artifact)) {
            firsts.push(artifact);
        }
    }
    firsts
}

fn same_source(a: &Artifact, b: &Artifact) -> bool {
    (a.program, a.stage, a.kind) == (b.program, b.stage, b.kind)
}

fn undecided(executed: bool, why: &str) -> Checked {
    if executed { Ok(()) } else { Err(Finding::checked(Outcome::Skip, why).into()) }
}

fn occurs(pattern: &str, min: usize, max: Option<usize>, code: &[&Artifact]) -> Checked {
    let regex = RegexBuilder::new(pattern)
        .multi_line(true)
        .build()
        .map_err(|error| Finding::checked(Outcome::Error, "bad ISA pattern").with_detail(error.to_string()))?;
    let lines = code.iter().flat_map(|artifact| text::without_comments(artifact.kind, &artifact.text));
    let text = lines.collect::<Vec<_>>().join("\n");
    let count = regex.find_iter(&text).count();
    let signature = match max {
        Some(0) if count > 0 => format!("the code has `{pattern}`"),
        Some(max) if count > max => format!("the code has `{pattern}` more than {max} times"),
        _ if count >= min => return Ok(()),
        _ if min == 1 => format!("the code lacks `{pattern}`"),
        _ => format!("the code has `{pattern}` fewer than {min} times"),
    };
    let detail = regex.find(&text).map_or_else(String::new, |first| {
        let start = text[..first.start()].rfind('\n').map_or(0, |end| end + 1);
        format!("matches: {count}; the first is at: {}", text[start..].lines().next().unwrap_or_default().trim())
    });
    Err(Finding::checked(Outcome::Wrong, signature).with_detail(detail).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(texts: &[&str]) -> Observation {
        let artifact = |text: &&str| Artifact {
            kind: CodeKind::Amdgcn,
            text: (*text).into(),
            digest: (*text).into(),
            ..Artifact::default()
        };
        Observation { artifacts: texts.iter().map(artifact).collect(), ..Observation::default() }
    }

    fn outcome(checked: Checked) -> Outcome {
        checked.map_or_else(|finding| finding.outcome, |()| Outcome::Pass)
    }

    #[test]
    fn a_pattern_is_counted_in_one_compile_without_its_comments() {
        let code = seen(&["v_add v0\nv_add v1 ; v_mul"; 3]);
        for (pattern, kind, min, max, expected) in [
            ("^v_add", None, 2, Some(2), Outcome::Pass),
            ("v_add", None, 3, None, Outcome::Wrong),
            ("v_add", None, 0, Some(1), Outcome::Wrong),
            ("v_mul", None, 1, None, Outcome::Wrong),
            ("v_mul", None, 0, Some(0), Outcome::Pass),
            ("v_mul", Some(CodeKind::Ptx), 1, None, Outcome::Pass),
            ("(", None, 1, None, Outcome::Error),
        ] {
            let rule = IsaCheck::Pattern { pattern: pattern.into(), code: kind, min, max };
            assert_eq!(outcome(check(&rule, &code, false)), expected, "{rule:?}");
        }
    }

    #[test]
    fn a_rule_with_no_code_to_read_passes_only_if_something_executed() {
        assert_eq!(outcome(check(&IsaCheck::FinalExport, &seen(&[""]), false)), Outcome::Skip);
        assert_eq!(outcome(check(&IsaCheck::FinalExport, &seen(&[""]), true)), Outcome::Pass);
    }

    #[test]
    fn determinism_takes_two_compiles_that_agree() {
        assert_eq!(outcome(deterministic(&seen(&["a", "a", "a"]), false)), Outcome::Pass);
        assert_eq!(outcome(deterministic(&seen(&["a", "a", "b"]), true)), Outcome::Wrong);
        assert_eq!(outcome(deterministic(&seen(&["a"]), false)), Outcome::Skip);
    }
}
