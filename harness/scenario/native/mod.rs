//! `scenario.toml`. `docs/scenarios.md` is the reference.
//!
//! A file's [`structure`] is checked against its [`keys`]. Each `[[case]]` becomes a [`template`], which
//! [`expand`] lists the cases of, and a case is [`lower`]ed to a job only when it runs.

mod alone;
mod arguments;
mod array;
mod draw;
mod elements;
mod expand;
mod expect;
mod formula;
mod image;
mod keys;
mod lower;
mod node;
mod parameter;
mod picture;
mod rays;
mod rules;
mod schema;
mod specialize;
mod steps;
mod structure;
mod template;
mod tolerance;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use globset::{Glob, GlobSet};

use super::{Case, Fingerprint, Scenario, Symptom, is_plain};
use crate::input::{Files, Problem};
use crate::job::Number;
pub(super) use alone::CompileOnly;
use expand::Expander;
use keys::Shape;
use node::{Data, Fault, Node};
pub use schema::schema;
use template::Template;

const FORMAT: i128 = 1;

/// The scenario of `file`, whose contents are `text`. Every other file that it uses goes into `fingerprint`.
pub(super) fn load(
    files: Files,
    file: &Path,
    text: &str,
    fingerprint: &mut Fingerprint,
) -> Result<Scenario, Vec<Problem>> {
    let root = Node::parse(file, text)?;
    if let Some(format) = root.get("format").filter(|format| !matches!(format.data, Data::Number(Number::Int(FORMAT))))
    {
        return Err(vec![
            format.fault(format!("must be the number {FORMAT}, the only format that this version reads")).in_file(file),
        ]);
    }
    let mut faults = Vec::new();
    structure::check(&root, Shape::Table(keys::FILE), &mut faults);
    let templates = templates(&root, &mut faults);
    let mut problems: Vec<_> = faults.into_iter().map(|fault| fault.in_file(file)).collect();

    let mut expander = Expander::new(files, file);
    let (mut cases, mut samples, mut names) = (Vec::<Case>::new(), Vec::new(), HashSet::new());
    for (name, template) in &templates {
        match expander.expand(name, template) {
            Ok(more) => {
                if let Some(twin) = more.iter().find(|case| !names.insert(case.name.clone())) {
                    problems.push(template.fault(format!("two tests are named `{}`", twin.name)).in_file(file));
                }
                samples.push(cases.len());
                cases.extend(more);
            }
            Err(problem) => problems.push(problem),
        }
    }
    if !problems.is_empty() {
        // These would otherwise show only once the rest is put right.
        problems.extend(samples.iter().filter_map(|first| (cases[*first].lower)().err()));
        return Err(problems);
    }

    expander.sources.values().for_each(|source| fingerprint.add(source.bytes()));
    expander.data.values().for_each(|bytes| fingerprint.add(bytes));
    let texts = |key| {
        root.get(key).into_iter().flat_map(Node::items).filter_map(Node::text).map(str::to_owned).collect::<Vec<_>>()
    };
    let (symptom, triggers) = bug(&root, &cases).map_err(|fault| fault.in_file(file))?;
    Ok(Scenario {
        symptom,
        triggers,
        title: texts("title").concat(),
        bugs: texts("bugs"),
        tags: texts("tags"),
        cases,
        ..Scenario::default()
    })
}

/// The keys `symptom` and `trigger`.
fn bug(root: &Node, cases: &[Case]) -> Result<(Option<Symptom>, GlobSet), Fault> {
    let symptom = root.get("symptom").map(|node| {
        let word = node.text().unwrap_or_default();
        let named = Symptom::EACH.into_iter().find(|symptom| symptom.word() == word);
        named.ok_or_else(|| node.fault(super::unknown("symptom", word, Symptom::EACH.map(Symptom::word).into_iter())))
    });
    let Some(list) = root.get("trigger") else { return Ok((symptom.transpose()?, GlobSet::empty())) };
    let symptom = symptom.ok_or_else(|| list.fault("needs a `symptom`"))??;
    let glob = |node: &Node| {
        let glob = Glob::new(node.text().unwrap_or_default()).map_err(|error| node.fault(error.to_string()))?;
        let matcher = glob.compile_matcher();
        let is_idle = !cases.iter().any(|case| matcher.is_match(&case.name));
        if is_idle {
            Err(node.fault(format!("`{glob}` matches no case; a name is like `{}`", cases[0].name)))
        } else {
            Ok(glob)
        }
    };
    let globs = list.items().iter().map(glob).collect::<Result<Vec<_>, _>>()?;
    Ok((Some(symptom), GlobSet::new(globs).map_err(|error| list.fault(error.to_string()))?))
}

/// The cases that are sound, and inherit from none that is not.
fn templates<'a>(root: &'a Node, faults: &mut Vec<Fault>) -> Vec<(&'a str, Arc<Template>)> {
    let overlay = |base: Option<&Template>, table: &Node, faults: &mut Vec<Fault>| {
        let mut own = Vec::new();
        structure::check(table, Shape::Case, &mut own);
        base.filter(|_| own.is_empty())?.overlaid(table).map_err(|fault| faults.push(fault)).ok()
    };
    let mut defaults = Some(Template::default());
    if let Some(table) = root.get("defaults") {
        faults.extend(
            ["name", "like"]
                .iter()
                .filter_map(|key| table.get(key))
                .map(|node| node.fault("belongs to one case, not to the defaults")),
        );
        defaults = overlay(defaults.as_ref(), table, faults);
    }
    faults.extend(root.get("case").filter(|cases| cases.items().is_empty()).map(|cases| cases.fault("there is none")));

    let (mut sound, mut earlier) = (Vec::new(), BTreeMap::<&str, Option<Arc<Template>>>::new());
    for table in root.get("case").into_iter().flat_map(Node::items) {
        let base = match table.get("like").and_then(|like| Some((like, like.text()?))) {
            None => defaults.as_ref(),
            Some((like, name)) => earlier.get(name).map_or_else(
                || {
                    faults.push(like.fault(super::unknown("earlier case", name, earlier.keys().copied().take(50))));
                    None
                },
                Option::as_deref,
            ),
        };
        let template = overlay(base, table, faults).map(Arc::new);
        match table.get("name").map(|node| (node, node.text())) {
            Some((_, Some(name))) if is_plain(name) && !name.starts_with(['-', '.']) => {
                sound.extend(template.clone().map(|template| (name, template)));
                earlier.insert(name, template);
            }
            Some((node, Some(name))) => {
                faults.push(node.fault(format!("{name:?} must be made of A-Za-z0-9._+-, and start with no `.` or `-`")))
            }
            None if template.is_some() => faults.push(table.fault("`name` is missing")),
            _ => {}
        }
    }
    sound
}
