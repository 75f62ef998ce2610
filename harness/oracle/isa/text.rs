//! Assembly as text.

use std::time::Duration;

use crate::job::CodeKind;

/// Directives that open a block of metadata, which `.end_` and the same name closes.
const METADATA: &[&str] = &["amdgpu_metadata", "amdgpu_pal_metadata", "amd_amdgpu_hsa_metadata", "amd_kernel_code_t"];
/// The most lines of a difference that a finding carries.
const SHOWN_LINES: usize = 200;

/// Each line up to its comment.
pub fn without_comments(kind: CodeKind, code: &str) -> impl Iterator<Item = &str> {
    code.lines().map(move |line| {
        let (mut quoted, mut escaped) = (false, false);
        let comment = line.bytes().enumerate().position(|(at, byte)| {
            quoted ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            // Elsewhere a semicolon may end a statement, or be part of an operand.
            let has_semicolon_comments = matches!(kind, CodeKind::Amdgcn | CodeKind::R600 | CodeKind::Spirv);
            !quoted && (byte == b';' && has_semicolon_comments || byte == b'/' && line[at..].starts_with("//"))
        });
        line[..comment.unwrap_or(line.len())].trim_end()
    })
}

/// The lines that say what the program does, trimmed. In AMD's assembly those are the labels and the instructions.
pub fn statements(kind: CodeKind, code: &str) -> impl Iterator<Item = &str> {
    let mut in_metadata = false;
    without_comments(kind, code).map(str::trim_start).filter(move |line| match (kind, line.strip_prefix('.')) {
        (CodeKind::Amdgcn | CodeKind::R600, Some(directive)) => {
            in_metadata = METADATA.contains(&directive) || in_metadata && !directive.starts_with("end_");
            !in_metadata && directive.ends_with(':')
        }
        _ => !in_metadata && !line.is_empty(),
    })
}

/// The start of a unified diff.
pub fn difference(old: &str, new: &str, names: [&str; 2]) -> String {
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
    let text = diff.unified_diff().missing_newline_hint(false).header(names[0], names[1]).to_string();
    text.lines().take(SHOWN_LINES).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_does_not_start_inside_a_string() {
        let plain = |kind, line| without_comments(kind, line).next().unwrap();
        assert_eq!(plain(CodeKind::Amdgcn, r#".ascii "a\";b" ; é"#), r#".ascii "a\";b""#);
        assert_eq!(plain(CodeKind::Ptx, "ret; // done"), "ret;");
        assert_eq!(plain(CodeKind::Other, "mov(8) g2<1>F g4<8;8,1>F"), "mov(8) g2<1>F g4<8;8,1>F");
    }

    #[test]
    fn metadata_is_no_statement() {
        let code = "\t.text\nf: ; @f\n.LBB0_1:\n\ts_endpgm\n\t.amdgpu_metadata\n---\n  .args:\nkernels:\n\t.end_amdgpu_metadata\ng:";
        assert_eq!(statements(CodeKind::Amdgcn, code).collect::<Vec<_>>(), ["f:", ".LBB0_1:", "s_endpgm", "g:"]);
    }
}
