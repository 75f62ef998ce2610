//! Several GLSL shaders of one stage. VkRunner has glslang link them, but a program is one source, so they are joined.

use std::collections::HashMap;

use super::sections::{Form, Kind, STAGES, Section};
use crate::input::without_comments;

/// For each stage with several shaders, the index of the first and the text of all. The others become comments.
pub fn stages(sections: &mut [Section]) -> Vec<(usize, String)> {
    let mut linked = Vec::new();
    for (_, stage) in STAGES {
        let is_unit = |index: &usize| sections[*index].kind == Kind::Shader(stage, Form::Glsl);
        let units: Vec<_> = (0..sections.len()).filter(is_unit).collect();
        if let [first, others @ ..] = &units[..]
            && !others.is_empty()
        {
            linked.push((*first, join(units.iter().map(|&index| sections[index].text))));
            others.iter().for_each(|&index| sections[index].kind = Kind::Comment);
        }
    }
    linked
}

/// The result has the newest `#version`, and macros end with their unit. A declaration that several units make gets
/// an include guard, since only the preprocessor knows which of them is the first that counts.
fn join<'t>(units: impl Iterator<Item = &'t str>) -> String {
    let units: Vec<_> = units.map(without_comments).collect();
    let plain = |item: &str| item.split_whitespace().collect::<String>();
    let (mut first_units, mut guards) = (HashMap::new(), HashMap::new());
    for (index, unit) in units.iter().enumerate() {
        for words in items(unit).into_iter().map(plain).filter(|words| !words.is_empty()) {
            if *first_units.entry(words.clone()).or_insert(index) < index {
                let guard = format!("GAUNTLET_DECLARED_{}", guards.len());
                guards.entry(words).or_insert(guard);
            }
        }
    }
    let (mut version, mut whole) = (String::new(), String::new());
    for unit in &units {
        let mut undefine = String::new();
        for item in items(unit) {
            let mut directive = item.trim().strip_prefix('#').unwrap_or_default().split_whitespace();
            match (directive.next(), directive.next()) {
                (Some("version"), Some(number)) => {
                    version = version.max(format!("#version {number} {}\n", directive.next().unwrap_or_default()));
                    continue;
                }
                (Some("define"), Some(name)) => {
                    undefine.extend(["#undef ", name.split('(').next().unwrap_or(name), "\n"])
                }
                (Some(_), _) => {}
                (None, _) => {
                    if let Some(guard) = guards.get(&plain(item)) {
                        whole.extend(["\n#ifndef ", guard, "\n#define ", guard, "\n", item, "\n#endif\n"]);
                        continue;
                    }
                }
            }
            whole.push_str(item);
        }
        whole.extend(["\n", &undefine]);
    }
    version + &whole
}

/// Cuts a source after each directive, declaration and function that is not inside another.
fn items(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0usize);
    let (mut first, mut previous, mut in_function) = (None, ' ', false);
    for (at, letter) in text.char_indices() {
        first = first.or(Some(letter).filter(|letter| !letter.is_whitespace()));
        let ends = match letter {
            _ if first == Some('#') => letter == '\n',
            '{' => {
                in_function |= depth == 0 && previous == ')';
                depth += 1;
                false
            }
            '}' => {
                depth = depth.saturating_sub(1);
                depth == 0 && in_function
            }
            _ => letter == ';' && depth == 0,
        };
        if ends {
            items.push(&text[start..=at]);
            (start, first, in_function) = (at + 1, None, false);
        }
        if !letter.is_whitespace() {
            previous = letter;
        }
    }
    items.push(&text[start..]);
    items
}
