//! Rules for compiled code.

mod export;
mod instruction;
pub(super) mod text;
mod wave;

use regex::RegexBuilder;

use super::{Checked, Finding};
use crate::job::{Artifact, CodeKind, IsaCheck, Observation, Outcome, Stage};

/// `None` if the target shows no code of the rule's instruction set.
pub(super) fn check(check: &IsaCheck, seen: &Observation) -> Option<Checked> {
    let mut code = shown(seen);
    match check {
        IsaCheck::Pattern { pattern, code: kind, min, max } => {
            code.retain(|artifact| kind.is_none_or(|kind| kind == artifact.kind));
            (!code.is_empty()).then(|| occurs(pattern, *min, *max, &code))
        }
        IsaCheck::FinalExport => {
            // LLVM IR has no stage of its own, so it comes as the default one.
            let has_fragment = code.iter().any(|artifact| artifact.stage == Stage::Fragment);
            let stage = if has_fragment { Stage::Fragment } else { Stage::Compute };
            code.retain(|artifact| artifact.kind == CodeKind::Amdgcn && artifact.stage == stage);
            (!code.is_empty()).then(|| code.iter().try_for_each(|artifact| export::check(&artifact.text)))
        }
    }
}

/// Whether a rule is about the code of a device with this processor.
pub(super) fn is_for(check: &IsaCheck, arch: Option<&str>) -> bool {
    let kind = arch.and_then(CodeKind::of_processor);
    match check {
        IsaCheck::Pattern { code, .. } => code.is_none() || *code == kind,
        IsaCheck::FinalExport => kind == Some(CodeKind::Amdgcn),
    }
}

/// `None` if the target does not give two outputs to compare.
pub(super) fn deterministic(seen: &Observation) -> Option<Checked> {
    let mut compared = false;
    for (index, later) in seen.artifacts.iter().enumerate().filter(|(_, artifact)| !artifact.digest.is_empty()) {
        let Some(first) = seen.artifacts[..index].iter().find(|first| same_source(first, later)) else { continue };
        if first.digest != later.digest {
            let finding = Finding::checked(Outcome::Wrong, "repeated compiles gave different output");
            return Some(Err(finding
                .with_detail(text::difference(&first.text, &later.text, ["first", "later"]))
                .into()));
        }
        compared = true;
    }
    compared.then_some(Ok(()))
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
    let signature = if count > 0 { format!("{signature} [{count} found]") } else { signature };
    let detail = regex.find(&text).map_or_else(String::new, |first| {
        let start = text[..first.start()].rfind('\n').map_or(0, |end| end + 1);
        format!("the first match is at: {}", text[start..].lines().next().unwrap_or_default().trim())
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

    /// A check that did not run is shown as a skip.
    fn outcome(checked: Option<Checked>) -> Outcome {
        checked.map_or(Outcome::Skip, |checked| checked.map_or_else(|finding| finding.outcome, |()| Outcome::Pass))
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
            ("v_mul", Some(CodeKind::Ptx), 1, None, Outcome::Skip),
            ("(", None, 1, None, Outcome::Error),
        ] {
            let rule = IsaCheck::Pattern { pattern: pattern.into(), code: kind, min, max };
            assert_eq!(outcome(check(&rule, &code)), expected, "{rule:?}");
        }
    }

    #[test]
    fn determinism_takes_two_compiles_that_agree() {
        assert_eq!(outcome(deterministic(&seen(&["a", "a", "a"]))), Outcome::Pass);
        assert_eq!(outcome(deterministic(&seen(&["a", "a", "b"]))), Outcome::Wrong);
        assert_eq!(outcome(deterministic(&seen(&["a"]))), Outcome::Skip);
    }
}
