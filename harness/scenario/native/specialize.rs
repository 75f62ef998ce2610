//! What a case sets in a shader when its pipeline is created: specialisation constants and the size of subgroups.

use std::sync::LazyLock;

use regex::Regex;

use super::formula::Scope;
use super::node::{Fault, Node};
use super::template::Template;
use crate::job::pipeline::{SubgroupSize, Subgroups};
use crate::job::{Language, Number, Program};

/// Vulkan allows no larger subgroup.
const MAX_SUBGROUP: u32 = 128;

/// Whether programs in `language` take descriptors, and not parameters.
pub fn is_shader(language: Language) -> bool {
    matches!(language, Language::Glsl | Language::Hlsl | Language::SpirvAsm)
}

/// The id and the name of each specialisation constant that a source declares with a name that a macro could have.
pub fn declared(text: &str) -> impl Iterator<Item = (u32, &str)> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        let start = r"(?:layout\s*\(\s*constant_id\s*=|\[\[\s*vk::constant_id\s*\()";
        let pattern = format!(r"(?m-u)(?:^|;)[ \t]*{start}\s*(\d+)u?\s*\)[\]\w\s]*?\s([A-Z_][A-Z0-9_]*)\s*=");
        Regex::new(&pattern).expect("a valid pattern")
    });
    let found = text.contains("constant_id").then(|| DECLARATION.captures_iter(text)).into_iter().flatten();
    found.map(|found| found.extract().1).filter_map(|[id, name]| Some((id.parse().ok()?, name)))
}

/// The constants of `program` that have the name of an axis or a `define`.
pub fn by_name(program: &Program, scope: &mut Scope) -> Result<Vec<(u32, Number)>, Fault> {
    let definitions = scope.definitions();
    let set =
        declared(program.text()).filter_map(|(id, name)| Some((id, definitions.iter().find(|it| *it.key == *name)?)));
    set.map(|(id, node)| Ok((id, number(node, scope)?))).collect()
}

/// The constants of the key `specialize`.
pub fn by_id(template: &Template, scope: &mut Scope) -> Result<Vec<(u32, Number)>, Fault> {
    let set = template.get("specialize").into_iter().flat_map(Node::entries);
    set.filter_map(|node| Some((node.key.parse().ok()?, node)))
        .map(|(id, node)| Ok((id, number(node, scope)?)))
        .collect()
}

fn number(node: &Node, scope: &mut Scope) -> Result<Number, Fault> {
    let formula = scope.formula(node, &node.key, 1)?;
    scope.element(&formula, 0).and_then(|value| value.number()).map_err(|message| node.fault(message))
}

pub fn subgroups(template: &Template, language: Language, scope: &mut Scope) -> Result<Subgroups, Fault> {
    let (size, full) = (template.pick("subgroup-size", scope), template.pick("full-subgroups", scope));
    if let Some(node) = size.as_ref().or(full.as_ref()).filter(|_| !is_shader(language)) {
        return Err(node.fault("only a Vulkan shader can ask for this; give it by extension, as in `{ comp = ... }`"));
    }
    let size = size.map(|node| match scope.text(&node)?.as_str() {
        "min" => Ok(SubgroupSize::Min),
        "max" => Ok(SubgroupSize::Max),
        _ => match scope.whole(&node, 1..=MAX_SUBGROUP)? {
            size if size.is_power_of_two() => Ok(SubgroupSize::Exactly(size)),
            size => Err(node.fault(format!("{size} is not a power of two"))),
        },
    });
    Ok(Subgroups { size: size.transpose()?, full: full.map_or(Ok(false), |node| scope.truth(&node))?, varying: false })
}

#[cfg(test)]
mod tests {
    #[test]
    fn declarations_are_found_in_glsl_and_hlsl_but_not_in_a_comment() {
        let text = "layout(constant_id = 0) const uint A = 1; layout (constant_id=7) const highp float B_2=1.;\n\
            // layout(constant_id = 1) const int C = 1;\n[[vk::constant_id(2)]] const bool D = true;\n\
            layout(constant_id = 3) const int lower = 1;";
        assert_eq!(super::declared(text).collect::<Vec<_>>(), [(0, "A"), (7, "B_2"), (2, "D")]);
    }
}
