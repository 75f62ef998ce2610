//! The checks of a case that concern the compiler: refusal, rules for the code, determinism and snapshots.

use super::formula::Scope;
use super::node::{Fault, Node};
use super::template::Template;
use crate::job::pipeline::Named;
use crate::job::{Check, CodeKind, IsaCheck, Job};
use crate::scenario::unknown;

const CODE_KINDS: [(&str, CodeKind); 4] =
    [("amdgcn", CodeKind::Amdgcn), ("r600", CodeKind::R600), ("ptx", CodeKind::Ptx), ("spirv", CodeKind::Spirv)];

pub fn lower(template: &Template, scope: &mut Scope, job: &mut Job) -> Result<(), Fault> {
    let on_values = job.checks.len();
    for rule in template.get("isa").into_iter().flat_map(Node::items) {
        if rule.get("when").map_or(Ok(true), |when| scope.truth(when))? {
            job.checks.push(Check::Isa(isa_check(rule, scope)?));
        }
    }
    if job.work.programs.iter().any(|program| program.compiles > 1) {
        job.checks.push(Check::Deterministic);
    }
    if template.flag("snapshot", scope)? == Some(true) {
        job.checks.push(Check::Snapshot);
    }
    job.work.wants_code = job.checks.len() > on_values;

    // An empty `expect` lets a case or a combination undo an inherited one.
    let Some(expect) = template.get("expect") else {
        return template.get("diagnostic").map_or(Ok(()), |node| Err(node.fault("needs `expect = \"rejected\"`")));
    };
    if choice(expect, scope, &[("rejected", true), ("", false)])? {
        if !job.checks.is_empty() {
            return Err(
                expect.fault("input that is refused gives nothing for `arg`, `isa`, `repeat` or `snapshot` to check")
            );
        }
        let diagnostic = template.pick("diagnostic", scope).map(|node| pattern(&node, scope)).transpose()?;
        job.checks.push(Check::Rejected { diagnostic });
    }
    Ok(())
}

/// The meaning of a word, in any case.
pub fn choice<T: Copy>(node: &Node, scope: &mut Scope, choices: &[(&str, T)]) -> Result<T, Fault> {
    let word = scope.text(node)?;
    let found = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(&word)).map(|(_, meaning)| *meaning);
    found.ok_or_else(|| {
        node.fault(unknown("value", &word, choices.iter().map(|(known, _)| *known).filter(|known| !known.is_empty())))
    })
}

/// A value that is one of Vulkan's names.
pub fn vulkan_name<T: Named>(node: &Node, scope: &mut Scope, allowed: fn(&T) -> bool) -> Result<T, Fault> {
    let word = scope.text(node)?;
    T::named(&word).filter(allowed).ok_or_else(|| {
        let known: Vec<_> = T::all().filter(allowed).map(|value| value.to_string()).collect();
        node.fault(unknown(&node.key, &word, known.iter().map(String::as_str)))
    })
}

/// A key of `table` whose value is one of Vulkan's names.
pub fn named<T: Named>(
    table: &Node,
    key: &str,
    scope: &mut Scope,
    allowed: fn(&T) -> bool,
) -> Result<Option<T>, Fault> {
    table.get(key).map(|node| vulkan_name(node, scope, allowed)).transpose()
}

/// A key with a value for each of `N` things, or one value for all of them.
pub fn each<'a, T: Copy, const N: usize>(
    table: &'a Node,
    key: &str,
    default: T,
    read: impl FnMut(&'a Node) -> Result<T, Fault>,
) -> Result<[T; N], Fault> {
    let Some(node) = table.get(key) else { return Ok([default; N]) };
    match node.items().iter().map(read).collect::<Result<Vec<_>, _>>()?[..] {
        [all] => Ok([all; N]),
        ref items => items.try_into().map_err(|_| node.fault(format!("takes 1 or {N} values, not {}", items.len()))),
    }
}

fn pattern(node: &Node, scope: &mut Scope) -> Result<String, Fault> {
    let text = scope.text(node)?;
    match regex::Regex::new(&text) {
        Ok(_) if text.is_empty() => Err(node.fault("an empty pattern matches everything")),
        Ok(_) => Ok(text),
        Err(error) => {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Err(node.fault(format!("`{text}` is not a regular expression: {cause}")))
        }
    }
}

/// Refuses each key of `table` that is not `allowed` together with the key `with`.
pub fn only(table: &Node, with: &str, allowed: &[&str]) -> Result<(), Fault> {
    let extra = table.entries().iter().find(|entry| *entry.key != *with && !allowed.contains(&&*entry.key));
    extra.map_or(Ok(()), |entry| Err(entry.fault(format!("has no meaning together with `{with}`"))))
}

fn isa_check(rule: &Node, scope: &mut Scope) -> Result<IsaCheck, Fault> {
    if let Some(name) = rule.get("rule") {
        only(rule, "rule", &["when"])?;
        return choice(name, scope, &[("final-export", ())]).map(|()| IsaCheck::FinalExport);
    }
    let code = rule.get("code").map(|node| choice(node, scope, &CODE_KINDS)).transpose()?;
    if let Some(lacks) = rule.get("lacks") {
        only(rule, "lacks", &["when", "code"])?;
        return Ok(IsaCheck::Pattern { pattern: pattern(lacks, scope)?, code, min: 0, max: Some(0) });
    }
    let has = rule.get("has").ok_or_else(|| rule.fault("a rule needs `rule`, `has` or `lacks`"))?;
    let mut count = |key| rule.get(key).map(|node| scope.whole(node, 0..=usize::MAX)).transpose();
    let (min, max) = match count("times")? {
        Some(times) => only(rule, "times", &["has", "when", "code"]).map(|()| (times, Some(times)))?,
        None => (count("min")?.unwrap_or(1), count("max")?),
    };
    if max.map_or(min == 0, |max| max < min) {
        return Err(rule.fault("with this `min` and `max`, the code makes no difference to the outcome"));
    }
    Ok(IsaCheck::Pattern { pattern: pattern(has, scope)?, code, min, max })
}
