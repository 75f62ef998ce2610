//! Checks a code object against "User Guide for AMDGPU Backend" in LLVM's documentation, and describes it.

use std::collections::BTreeMap;

use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, SymbolKind};

use super::api::Comgr;
use super::comgr::processor_of;
use crate::backend::code::Code;
use crate::backend::code::amdgpu::{self, Elf};
use crate::input::digest;
use crate::job::{Artifact, CodeKind};

/// The error says what is wrong with it.
pub(super) fn read(comgr: &Comgr, image: Vec<u8>, processor: &str) -> Result<Code, String> {
    let elf = amdgpu::parse(&image)?;
    if elf.kind() != ObjectKind::Dynamic {
        return Err("the code object is not a shared object".into());
    }
    let isa = comgr.isa_of(&image).ok_or("the code object names no processor")?;
    if processor_of(&isa) != processor {
        return Err(format!("the code object is for {}, not {processor}", processor_of(&isa)));
    }

    let mut functions: Vec<_> = elf.symbols().filter(|s| s.kind() == SymbolKind::Text && s.is_definition()).collect();
    functions.sort_by_key(ObjectSymbol::address);
    let mut listings = Vec::new();
    for function in &functions {
        let name = function.name().unwrap_or_default();
        let code = bytes_of(&elf, function).ok_or_else(|| format!("{name} lies outside its section"))?;
        let listing = comgr.disassemble(&isa, code).map_err(|_| format!("{name} holds an undefined instruction"))?;
        listings.push((name, listing));
    }

    let mut stats = BTreeMap::from([("code-bytes".to_owned(), functions.iter().map(ObjectSymbol::size).sum())]);
    let mut kernels = Vec::new();
    for kernel in amdgpu::kernels(&elf)? {
        let name = kernel.name.as_str();
        let descriptor = elf.symbol_by_name(&kernel.descriptor).and_then(|symbol| bytes_of(&elf, &symbol));
        let descriptor = descriptor.and_then(|bytes| bytes.try_into().ok());
        let descriptor = descriptor.ok_or_else(|| format!("{name} has no kernel descriptor"))?;
        let listing = listings.iter().find(|(function, _)| *function == name);
        let (_, listing) = listing.ok_or_else(|| format!("{name} has no code"))?;
        check_scratch(descriptor, kernel.scratch_bytes, listing).map_err(|fault| format!("{name} {fault}"))?;
        // An artifact has the most that any kernel needs.
        for (stat, value) in [
            ("vgprs", kernel.vgprs),
            ("sgprs", kernel.sgprs),
            ("scratch-bytes", kernel.scratch_bytes),
            ("lds-bytes", kernel.lds_bytes),
        ] {
            let most = stats.entry(stat.to_owned()).or_insert(0);
            *most = value.max(*most);
        }
        kernels.push(kernel.signature());
    }

    // The symbol table holds a name that differs from one compile to the next.
    let loaded = [".note", ".rodata", ".text", ".data"].map(|name| elf.section_by_name(name)?.data().ok());
    let artifact = Artifact {
        kind: CodeKind::Amdgcn,
        text: listings.iter().map(|(name, listing)| format!("{name}:\n{listing}")).collect(),
        digest: digest(loaded.map(Option::unwrap_or_default).concat()),
        stats,
        ..Artifact::default()
    };
    Ok(Code { image, kernels, artifact, ..Code::default() })
}

fn bytes_of<'a>(elf: &Elf<'a>, symbol: &impl ObjectSymbol<'a>) -> Option<&'a [u8]> {
    elf.section_by_index(symbol.section_index()?).ok()?.data_range(symbol.address(), symbol.size()).ok()?
}

/// The runtime sizes a kernel's scratch memory by its descriptor, and the card sets it up only if a bit
/// there is set. `declared` is the size in the metadata.
fn check_scratch(descriptor: &[u8; 64], declared: u64, listing: &str) -> Result<(), &'static str> {
    let size = u32::from_le_bytes([descriptor[4], descriptor[5], descriptor[6], descriptor[7]]);
    // ENABLE_PRIVATE_SEGMENT is bit 0 of COMPUTE_PGM_RSRC2.
    let enabled = descriptor[52] & 1 != 0;
    if u64::from(size) != declared {
        return Err("has one scratch size in its descriptor and another in its metadata");
    }
    if !enabled && (size > 0 || listing.contains("\tscratch_")) {
        return Err("uses scratch memory, which its descriptor does not enable");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scratch_that_is_used_must_be_declared_and_enabled() {
        let check = |size: u8, enabled: u8, declared, listing| {
            let mut descriptor = [0; 64];
            (descriptor[4], descriptor[52]) = (size, enabled);
            check_scratch(&descriptor, declared, listing).is_ok()
        };
        let store = "\tscratch_store_b32 off, v0, off\n";
        assert!(check(0, 0, 0, "\ts_endpgm\n") && check(16, 1, 16, store));
        assert!(!check(16, 0, 16, "") && !check(0, 0, 0, store) && !check(16, 1, 32, store));
    }
}
