//! Links AMDGPU objects into code objects, and reads them by "User Guide for AMDGPU Backend" in LLVM's documentation.

use std::collections::BTreeSet;
use std::path::Path;

use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, RelocationTarget, elf};
use serde::Deserialize;

use super::{Code, Parameter, Signature, symbols};
use crate::backend::CompilerPart;
use crate::backend::tool::{self, Stdout, args};
use crate::job::{Program, Stop, Takes};

/// The pin of the linker.
pub const LLD: &str = "lld";
/// The pin of ROCm's device libraries.
pub const DEVICE_LIBS: &str = "device-libs";
/// `ELFOSABI_AMDGPU_HSA`.
const HSA: u8 = 64;
/// `NT_AMDGPU_METADATA`, the note that holds MessagePack from code object version 3 on.
const METADATA_NOTE: u32 = 32;

pub type Elf<'a> = ElfFile64<'a, Endianness>;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<Kernel>,
}

/// A kernel's entry in the metadata.
#[derive(Deserialize)]
pub struct Kernel {
    #[serde(rename = ".name")]
    pub name: String,
    /// The symbol of its descriptor.
    #[serde(rename = ".symbol")]
    pub descriptor: String,
    #[serde(rename = ".vgpr_count")]
    pub vgprs: u64,
    #[serde(rename = ".sgpr_count")]
    pub sgprs: u64,
    #[serde(rename = ".private_segment_fixed_size")]
    pub scratch_bytes: u64,
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_bytes: u64,
    #[serde(rename = ".reqd_workgroup_size")]
    group_size: Option<[u32; 3]>,
    #[serde(rename = ".args", default)]
    arguments: Vec<Argument>,
}

#[derive(Deserialize)]
struct Argument {
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
    #[serde(rename = ".value_kind")]
    kind: String,
    #[serde(rename = ".pointee_align")]
    pointee_alignment: Option<usize>,
    #[serde(rename = ".type_name")]
    type_name: Option<String>,
}

impl Kernel {
    pub fn signature(&self) -> Signature {
        // The runtime supplies the hidden ones.
        let explicit = self.arguments.iter().filter(|argument| !argument.kind.starts_with("hidden_"));
        let parameters = explicit.map(|argument| Parameter {
            offset: argument.offset as usize,
            size: argument.size as usize,
            local_alignment: (argument.kind == "dynamic_shared_pointer")
                .then(|| argument.pointee_alignment.unwrap_or(1)),
            takes: match argument.kind.as_str() {
                "global_buffer" => Some(Takes::Pointer),
                _ => argument.type_name.as_deref().and_then(Takes::in_opencl),
            },
        });
        Signature {
            symbol: self.name.clone(),
            parameters: parameters.collect(),
            group_size: self.group_size,
            dynamic_shared_start: self.lds_bytes as usize,
        }
    }
}

pub fn parse(image: &[u8]) -> Result<Elf<'_>, String> {
    let elf = Elf::parse(image).map_err(|error| format!("the code object is not an ELF file: {error}"))?;
    let is_amdgpu = elf.elf_header().e_machine(elf.endian()) == elf::EM_AMDGPU;
    is_amdgpu.then_some(elf).ok_or_else(|| "the code object is not for an AMD GPU".into())
}

/// The kernels that the metadata lists.
pub fn kernels(elf: &Elf) -> Result<Vec<Kernel>, String> {
    let unreadable = |error: &dyn std::fmt::Display| format!("the code object's metadata cannot be read: {error}");
    let mut kernels = Vec::new();
    for section in elf.sections() {
        let notes = section.elf_section_header().notes(elf.endian(), elf.data()).map_err(|error| unreadable(&error))?;
        for note in notes.into_iter().flatten() {
            let note = note.map_err(|error| unreadable(&error))?;
            if note.name() == b"AMDGPU" && note.n_type(elf.endian()).0 == METADATA_NOTE {
                let metadata: Metadata = rmp_serde::from_slice(note.desc()).map_err(|error| unreadable(&error))?;
                kernels.extend(metadata.kernels);
            }
        }
    }
    Ok(kernels)
}

/// The symbols that an object's relocations need and that it does not define. A weak one may be null.
pub fn undefined(elf: &Elf) -> Vec<String> {
    let relocations = elf.sections().flat_map(|section| section.relocations());
    let needed = relocations.filter_map(|(_, relocation)| match relocation.target() {
        RelocationTarget::Symbol(index) => elf.symbol_by_index(index).ok(),
        _ => None,
    });
    let undefined = needed.filter(|symbol| symbol.is_undefined() && !symbol.is_weak());
    let names: BTreeSet<_> = undefined.filter_map(|symbol| symbol.name().ok()).collect();
    names.into_iter().map(String::from).collect()
}

pub(super) fn linker(lld: &Path, object: &str, output: &str) -> Vec<String> {
    args![lld.display(), "-shared", "--no-undefined", "--threads=1", object, "-o", output]
}

/// Links the compiler's object. Returns why that could not be tried, if it could not.
pub(super) fn link(code: &mut Code, compiler: &CompilerPart, program: &Program) -> Result<Option<String>, Stop> {
    let object = std::mem::take(&mut code.object);
    let elf = parse(&object).map_err(Stop::Invalid)?;
    // Mesa and PAL load the object as it is, and define symbols of their own.
    if elf.elf_header().e_ident().os_abi.0 != HSA {
        return Ok(None);
    }
    let kernels = kernels(&elf).map_err(Stop::Invalid)?;
    if let why @ Some(_) = symbols::check(&undefined(&elf), !kernels.is_empty(), program)? {
        return Ok(why);
    }
    // Starting the linker takes as long as a compile, and no card would be given this module.
    if kernels.is_empty() {
        return Ok(None);
    }
    let Some(lld) = compiler.installed_validator(LLD, "ld.lld") else {
        return Ok(Some("ld.lld is not installed".into()));
    };
    let ended = tool::run(&linker(&lld, "/dev/stdin", "-"), &object, Stdout::Output)?;
    match tool::judge(&ended, &[]) {
        Ok(()) => {}
        Err(Stop::Rejected(message))
            if message.contains("unknown ABI version") || message.contains("unknown relocation") =>
        {
            return Ok(Some("ld.lld is older than the code".into()));
        }
        Err(Stop::Rejected(message)) => return Err(Stop::Invalid(message)),
        Err(Stop::Crashed { how, .. }) => return Err(Stop::Invalid(format!("ld.lld ended by {how} on the output"))),
        Err(stop) => return Err(stop),
    }
    code.image = ended.output;
    code.kernels = kernels.iter().map(Kernel::signature).collect();
    Ok(None)
}
