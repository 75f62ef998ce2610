//! Resource use, as a compiler's output states it.

use std::collections::BTreeMap;

use crate::job::CodeKind;

/// The comments with which LLVM ends each AMDGPU function.
const COMMENTS: &[(&str, &str)] = &[
    ("; NumVgprs: ", "vgprs"),
    ("; NumAgprs: ", "agprs"),
    ("; NumSgprs: ", "sgprs"),
    ("; TotalNumSgprs: ", "sgprs"),
    ("; ScratchSize: ", "scratch-bytes"),
    ("; LDSByteSize: ", "lds-bytes"),
    ("; codeLenInByte = ", "code-bytes"),
];

/// The size of all functions together, and of each other resource the most that one of them uses.
/// A figure that is left for the linker to work out is absent.
pub fn of(kind: CodeKind, code: &[u8]) -> BTreeMap<String, u64> {
    let mut stats = BTreeMap::new();
    let text = match kind {
        CodeKind::Spirv => return [("code-bytes".to_owned(), code.len() as u64)].into(),
        CodeKind::Amdgcn | CodeKind::Ptx => String::from_utf8_lossy(code),
        CodeKind::R600 | CodeKind::Other => return stats,
    };
    for (name, value) in text.lines().filter_map(if kind == CodeKind::Ptx { ptx_stack } else { amdgpu_comment }) {
        let total: &mut u64 = stats.entry(name.to_owned()).or_default();
        *total = if name == "code-bytes" { total.saturating_add(value) } else { value.max(*total) };
    }
    stats
}

fn amdgpu_comment(line: &str) -> Option<(&'static str, u64)> {
    if !line.starts_with(';') {
        return None;
    }
    COMMENTS.iter().find_map(|(start, name)| Some((*name, line.strip_prefix(start)?.split(' ').next()?.parse().ok()?)))
}

/// PTX's registers are virtual, so only its stack counts: `.local .align 4 .b8 __local_depot0[36];`.
fn ptx_stack(line: &str) -> Option<(&'static str, u64)> {
    let size = line.trim_start().strip_prefix(".local")?.split(['[', ']']).nth(1)?;
    Some(("scratch-bytes", size.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_adds_up_and_registers_do_not() {
        let code = "; codeLenInByte = 8\n; NumVgprs: 7\n; ScratchSize: f.private_seg_size\n\
                    ; codeLenInByte = 40\n; NumVgprs: 3\n; LDSByteSize: 64 bytes/workgroup (compile time only)";
        let expected = [("code-bytes", 48), ("lds-bytes", 64), ("vgprs", 7)].map(|(name, n)| (name.to_owned(), n));
        assert_eq!(of(CodeKind::Amdgcn, code.as_bytes()), expected.into());
        assert_eq!(of(CodeKind::Ptx, b"\t.local .align 4 .b8 \t__local_depot0[36];")["scratch-bytes"], 36);
    }
}
