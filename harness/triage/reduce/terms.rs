//! The built-in reducer's finer step, for languages like C: it deletes names, operands and what parentheses hold.
//! That frees the lines that define them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Reduction;

pub fn reduce(reduction: &mut Reduction) {
    // From the end, so that a deletion moves nothing that is still to be tried.
    for start in (0..reduction.text().len()).rev() {
        for find in [term_at, head_at] {
            if let Some(term) = find(reduction.text(), start).filter(|_| !reduction.is_over()) {
                let mut text = reduction.text().to_owned();
                text.replace_range(term, "");
                reduction.attempt("deleting terms", text);
            }
        }
    }
}

/// The first item of a list in parentheses, with its comma, or a first operand that is a name, with its operator.
fn head_at(text: &str, start: usize) -> Option<Range<usize>> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[^(),;\n]+, ").expect("the pattern is valid"));
    static OPERAND: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\w+ [-+*/&|^] ").expect("the pattern is valid"));
    let (before, rest) = text.split_at_checked(start)?;
    let is_first = ["(", "= ", "return "].iter().any(|end| before.ends_with(end));
    let head = is_first.then(|| OPERAND.find(rest).or_else(|| ITEM.find(rest).filter(|_| before.ends_with('('))))??;
    Some(start..start + head.end())
}

/// What could be deleted from `start` on: the name of a call, a group in parentheses, or an operator and the rest of its expression.
fn term_at(text: &str, start: usize) -> Option<Range<usize>> {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let (before, rest) = text.split_at_checked(start)?;
    let rest = rest.lines().next()?;
    let mut depth = 0;
    let mut depths = rest.char_indices().map(|(at, c)| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        (at, c, depth)
    });
    let length = match rest.chars().next()? {
        '(' => depths.find(|&(_, _, depth)| depth == 0)?.0 + 1,
        '+' | '-' | '*' | '/' | '&' | '|' | '^' | ',' if rest[1..].starts_with(' ') => depths
            .skip(1)
            .find(|&(_, c, depth)| depth < 0 || depth == 0 && ",;".contains(c))
            .map_or(rest.len(), |(at, ..)| at),
        c if in_name(c) && !before.ends_with(in_name) => {
            rest.find(|c| !in_name(c)).filter(|&end| rest[end..].starts_with('('))?
        }
        _ => return None,
    };
    Some(start..start + length)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_term_ends_with_its_expression() {
        let text = "é = f(a + g(b), c);";
        let terms: Vec<_> = (0..text.len()).filter_map(|start| Some(&text[super::term_at(text, start)?])).collect();
        assert_eq!(terms, ["f", "(a + g(b), c)", "+ g(b)", "g", "(b)", ", c"]);
        let text = "f(int a, int b) { return a * b; }";
        let heads: Vec<_> = (0..text.len()).filter_map(|start| Some(&text[super::head_at(text, start)?])).collect();
        assert_eq!(heads, ["int a, ", "a * "]);
    }
}
