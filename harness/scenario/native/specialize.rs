//! What a case sets in a shader when its pipeline is created: specialisation constants and the size of subgroups.

use std::sync::LazyLock;

use regex::Regex;

use super::formula::Scope;
use super::node::{Fault, Node};
use super::template::Template;
use crate::input::{directive, without_comments};
use crate::job::pipeline::{SubgroupSize, Subgroups};
use crate::job::{Language, Number, Program};

/// Vulkan allows no larger subgroup.
const MAX_SUBGROUP: u32 = 128;
/// The names that a scope has from the harness, and not from the case.
const GIVEN: [&str; 4] = ["arch", "ext", "opt", "turn"];

/// Whether programs in `language` take descriptors, and not parameters.
pub fn is_shader(language: Language) -> bool {
    matches!(language, Language::Glsl | Language::Hlsl | Language::SpirvAsm)
}

/// The name of each specialisation constant that a source declares, after its id if that is plain to see.
pub fn declared(text: &str) -> Vec<(Option<u32>, String)> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        let start = r"(?:layout\s*\(\s*constant_id\s*=|\[\[\s*vk::constant_id\s*\()";
        Regex::new(&format!(r"(?-u){start}([\w\s()+*/<|-]+?)\)[\]\w\s]*?\s(\w+)\s*=")).expect("a valid pattern")
    });
    if !text.contains("constant_id") {
        return Vec::new();
    }
    let text = without_comments(text);
    let found = DECLARATION.captures_iter(&text).map(|found| found.extract().1);
    found.map(|[id, name]| (id_of(id.trim(), &text), name.to_owned())).collect()
}

/// The value of a decimal number, or of a macro that `text` defines once as such a number.
fn id_of(word: &str, text: &str) -> Option<u32> {
    let decimal = |word: &str| {
        let digits = word.trim().trim_end_matches(['u', 'U']);
        digits.parse().ok().filter(|id: &u32| id.to_string() == digits)
    };
    decimal(word).or_else(|| {
        let macros = text.lines().filter_map(|line| directive(line, "define")?.split_once(char::is_whitespace));
        let mut values = macros.filter(|(name, _)| *name == word).map(|(_, value)| value);
        decimal(values.next().filter(|_| values.next().is_none())?)
    })
}

/// The constants of `program` that have the name of an axis or a `define`.
pub fn by_name(program: &Program, scope: &mut Scope) -> Result<Vec<(u32, Number)>, Fault> {
    let (definitions, mut numbers) = (scope.definitions(), Vec::new());
    for (id, name) in declared(program.text()).into_iter().filter(|(_, name)| !GIVEN.contains(&name.as_str())) {
        let Some(node) = definitions.iter().find(|it| *it.key == *name) else { continue };
        let advice = "this constant's id is no decimal number or macro for one; use `specialize` in place of its name";
        numbers.push((id.ok_or_else(|| node.fault(advice))?, number(node, scope)?));
    }
    Ok(numbers)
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
            layout(constant_id = 3) /* c */ const int lower = 1;\n#define ID 4u // d\n\
            layout(constant_id = ID) const int E = 1; layout(constant_id = (ID + 1)) const int F = 1;";
        let expected =
            [(Some(0), "A"), (Some(7), "B_2"), (Some(2), "D"), (Some(3), "lower"), (Some(4), "E"), (None, "F")];
        assert_eq!(super::declared(text), expected.map(|(id, name)| (id, name.to_owned())));
    }
}
