//! Resource use, as a compiler's output states it.

use std::collections::BTreeMap;

use crate::job::{CodeKind, statistics};

/// The comments with which LLVM ends each AMDGPU function.
const COMMENTS: &[(&str, &str)] = &[
    ("; NumVgprs: ", "vgprs"),
    ("; NumAgprs: ", "agprs"),
    ("; NumSgprs: ", "sgprs"),
    ("; TotalNumSgprs: ", "sgprs"),
    ("; ScratchSize: ", "scratch-bytes"),
    ("; LDSByteSize: ", "lds-bytes"),
    ("; Occupancy: ", "waves-per-simd"),
    ("; codeLenInByte = ", "code-bytes"),
];

/// Those of all functions together. A figure that is left for the linker to work out is absent.
pub fn of(kind: CodeKind, code: &[u8]) -> BTreeMap<String, u64> {
    let text = match kind {
        CodeKind::Spirv => return [("code-bytes".to_owned(), code.len() as u64)].into(),
        CodeKind::Amdgcn | CodeKind::Ptx => String::from_utf8_lossy(code),
        CodeKind::R600 | CodeKind::Other => return BTreeMap::new(),
    };
    let stated = text.lines().filter_map(if kind == CodeKind::Ptx { ptx_stack } else { amdgpu_comment });
    let instructions = text.lines().filter(|line| is_instruction(kind, line)).map(|_| ("instructions", 1));
    statistics::joined(stated.chain(instructions))
}

/// LLVM and NVRTC indent an instruction by a tab. In PTX it ends in a semicolon, perhaps some lines later.
fn is_instruction(kind: CodeKind, line: &str) -> bool {
    let Some(statement) = line.strip_prefix('\t').map(str::trim_start) else { return false };
    let mnemonic = statement.split([' ', '\t', ';']).next().unwrap_or_default();
    match kind {
        CodeKind::Ptx => {
            mnemonic.starts_with('@')
                || mnemonic.starts_with(char::is_lowercase) && (mnemonic.contains('.') || statement.ends_with(';'))
        }
        _ => mnemonic.starts_with(char::is_lowercase) && mnemonic.contains('_') && !statement.contains(" = "),
    }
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
        let amd = b"f:\n\t.p2align 8\n\ts_nop 0 ; s_x\n.LBB0_1:\n\t; wave barrier\n\ts_endpgm\n    .name: f_g";
        let ptx = b"\t.reg .b32 %r<2>;\n\t@%p1 bra L;\n\tcall.uni (a),\n\tcallee,\n\t(\n\tparam0\n\t);\n\tret;";
        assert_eq!((of(CodeKind::Amdgcn, amd)["instructions"], of(CodeKind::Ptx, ptx)["instructions"]), (2, 3));
    }
}
