//! Keeps what compilers print, and what users name their tests, from being read as anything but text.

use std::sync::LazyLock;

use regex::Regex;

/// `text` without colour sequences. Other characters that steer a terminal, reorder text or are
/// illegal in XML are spelled out. Line feeds and tabs stay.
pub fn plain(text: &str) -> String {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]|\r(\n)").expect("a valid pattern"));
    if !text.contains(is_hidden) {
        return text.to_owned();
    }
    let mut shown = String::with_capacity(text.len());
    for c in COLOUR.replace_all(text, "$1").chars() {
        if is_hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

fn is_hidden(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t'
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// [`plain`], on one line.
pub fn line(text: &str) -> String {
    plain(text).replace(['\n', '\t'], " ")
}

/// `text` as a Markdown code span. Only there is nothing a link, a mention, an emoji or markup.
pub fn code_span(text: &str) -> String {
    let text = line(text);
    match longest_backticks(&text) {
        _ if text.is_empty() => text,
        0 => format!("`{text}`"),
        run => format!("{0} {text} {0}", "`".repeat(run + 1)),
    }
}

/// [`code_span`], for a table, where a bar would end the cell even inside code.
pub fn code_cell(text: &str) -> String {
    code_span(text).replace('|', r"\|")
}

/// `text` as a fenced Markdown block that it cannot close.
pub fn code_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", plain(text).trim_end())
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// The start and the end of `text`, about `limit` bytes in all.
pub fn excerpt(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    elided(&text[..head], (tail - head) as u64, &text[tail..])
}

/// The two ends of a text, and how much lay between them.
pub fn elided(head: &str, left_out: u64, tail: &str) -> String {
    format!("{head}\n[{left_out} bytes left out]\n{tail}")
}

/// `1 test` or `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_go_and_other_controls_are_spelled_out() {
        assert_eq!(plain("\x1b[1;31merror\x1b[0m:\ta\r\nb"), "error:\ta\nb");
        assert_eq!(plain("\x1b]0;title\x07 \0 \r \u{202e}\u{ffff}"), r"\u{1b}]0;title\u{7} \u{0} \r \u{202e}\u{ffff}");
    }

    #[test]
    fn text_cannot_end_its_markdown_code() {
        assert_eq!(code_span("a\n# b"), "`a # b`");
        assert_eq!(code_span("`x`` <b>"), "``` `x`` <b> ```");
        assert_eq!(code_cell("a|b"), r"`a\|b`");
        assert_eq!(code_block("diff", "```\n<b>"), "````diff\n```\n<b>\n````");
    }

    #[test]
    fn an_excerpt_keeps_both_ends_and_whole_characters() {
        assert_eq!(excerpt("short", 10), "short");
        assert_eq!(excerpt("aééééééz", 4), "a\n[12 bytes left out]\nz");
    }
}
