//! Reads a linked code object: its segments, relocations, metadata and kernel descriptors.

use std::fmt::Display;

use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{
    Endianness, Object as _, ObjectKind, ObjectSegment, ObjectSymbol, ObjectSymbolTable, RelocationFlags,
    RelocationTarget, elf,
};
use serde::Deserialize;

use super::{Processor, malformed};
use crate::emulator::{Error, Memory};

/// `ELFOSABI_AMDGPU_HSA`.
const HSA: u8 = 64;
/// `NT_AMDGPU_METADATA`.
const METADATA_NOTE: u32 = 32;
/// The most memory that the segments may span.
const LARGEST: u64 = if cfg!(any(test, fuzzing)) { 1 << 20 } else { 1 << 30 };

pub struct Object<'a> {
    elf: ElfFile64<'a, Endianness>,
    pub processor: Processor,
}

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<Metadata>,
}

#[derive(Default, Deserialize)]
pub struct Metadata {
    #[serde(rename = ".name")]
    pub name: String,
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".kernarg_segment_size")]
    pub argument_bytes: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub most_threads: Option<u32>,
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
}

#[derive(Deserialize)]
pub struct Argument {
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

pub struct Kernel {
    pub metadata: Metadata,
    pub descriptor: Descriptor,
}

/// The fields of a kernel descriptor, by the names of LLVM's guide.
#[derive(Default)]
pub struct Descriptor {
    /// Its own offset in the code object, and that of the first instruction.
    pub offset: u64,
    pub entry: u64,
    pub group_segment_size: u32,
    pub private_segment_size: u32,
    pub rsrc1: u32,
    pub rsrc2: u32,
    pub rsrc3: u32,
    pub properties: u32,
    pub preload: u32,
}

fn unreadable(error: impl Display) -> Error {
    malformed(format!("the code object cannot be read: {error}"))
}

impl<'a> Object<'a> {
    pub fn parse(image: &'a [u8]) -> Result<Self, Error> {
        let elf = ElfFile64::<Endianness>::parse(image).map_err(unreadable)?;
        let (header, endian) = (elf.elf_header(), elf.endian());
        if header.e_machine(endian) != elf::EM_AMDGPU || header.e_ident().os_abi.0 != HSA || !elf.is_little_endian() {
            return Err(malformed("the code object is not for an AMD GPU under HSA"));
        } else if elf.kind() != ObjectKind::Dynamic {
            return Err(malformed("the code object is not linked"));
        }
        let version = u32::from(header.e_ident().abi_version) + 2;
        // LLVM 8 marks version 3 as it does version 2, which has no metadata that is read here.
        if version > 6 {
            return Err(Error::Unimplemented(format!("version {version} of code objects")));
        }
        let machine = header.e_flags(endian).0 & 0xff;
        let processor = Processor::of_machine(machine)
            .ok_or_else(|| Error::Unimplemented(format!("the processor whose EF_AMDGPU_MACH is {machine:#x}")))?;
        Ok(Self { elf, processor })
    }

    /// Copies the segments to one allocation, relocates them and returns its address.
    pub fn place(&self, memory: &mut Memory) -> Result<u64, Error> {
        let size = self.elf.segments().map(|segment| segment.address().saturating_add(segment.size())).max();
        let size =
            size.filter(|&size| size <= LARGEST).ok_or_else(|| unreadable("it has no segments, or over 1 GiB"))?;
        let base = memory.allocate(size as usize).map_err(unreadable)?;
        let outside = |_| unreadable("a segment or a relocation lies outside it");
        for segment in self.elf.segments() {
            let data = segment.data().map_err(unreadable)?;
            let bytes = memory.bytes_mut(base + segment.address(), segment.size() as usize).map_err(outside)?;
            let (stored, zeros) =
                bytes.split_at_mut_checked(data.len()).ok_or_else(|| unreadable("a segment is less than its data"))?;
            stored.copy_from_slice(data);
            zeros.fill(0);
        }
        for (offset, relocation) in self.elf.dynamic_relocations().into_iter().flatten() {
            let target = match relocation.target() {
                RelocationTarget::Symbol(index) => {
                    let table = self.elf.dynamic_symbol_table().ok_or_else(|| unreadable("it has no symbols"))?;
                    match table.symbol_by_index(index).map_err(unreadable)? {
                        symbol if !symbol.is_undefined() => base.wrapping_add(symbol.address()),
                        symbol if symbol.is_weak() => 0,
                        symbol => {
                            return Err(malformed(format!("{} is undefined", symbol.name().unwrap_or("a symbol"))));
                        }
                    }
                }
                _ => 0,
            };
            let value = target.wrapping_add_signed(relocation.addend());
            let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
            // These are R_AMDGPU_NONE, ABS32_LO, ABS32, ABS32_HI, ABS64 and RELATIVE64.
            let (value, length) = match r_type.0 {
                0 => continue,
                1 | 6 => (value, 4),
                2 => (value >> 32, 4),
                3 => (value, 8),
                13 => (base.wrapping_add_signed(relocation.addend()), 8),
                other => return Err(malformed(format!("the loader knows no dynamic relocation of type {other}"))),
            };
            let bytes = memory.bytes_mut(base + offset.min(size), length).map_err(outside)?;
            bytes.copy_from_slice(&value.to_le_bytes()[..length]);
        }
        Ok(base)
    }

    /// The kernels of the metadata, with their descriptors from the `placed` segments.
    pub fn kernels(&self, placed: &[u8]) -> Result<Vec<Kernel>, Error> {
        let (endian, mut kernels) = (self.elf.endian(), Vec::new());
        for section in self.elf.sections() {
            for note in
                section.elf_section_header().notes(endian, self.elf.data()).map_err(unreadable)?.into_iter().flatten()
            {
                let note = note.map_err(unreadable)?;
                if note.name() == b"AMD" && self.elf.elf_header().e_ident().abi_version == 0 {
                    return Err(Error::Unimplemented("version 2 of code objects".into()));
                } else if note.name() == b"AMDGPU" && note.n_type(endian).0 == METADATA_NOTE {
                    for metadata in rmp_serde::from_slice::<Note>(note.desc()).map_err(unreadable)?.kernels {
                        let descriptor = self.descriptor(&metadata.symbol, placed);
                        let descriptor =
                            descriptor.ok_or_else(|| unreadable(format!("{} is missing", metadata.symbol)))?;
                        kernels.push(Kernel { metadata, descriptor });
                    }
                }
            }
        }
        Ok(kernels)
    }

    fn descriptor(&self, name: &str, placed: &[u8]) -> Option<Descriptor> {
        let mut symbols = self.elf.dynamic_symbols().chain(self.elf.symbols());
        let offset = symbols.find(|symbol| symbol.name() == Ok(name) && !symbol.is_undefined())?.address();
        let (words, _) = placed.get(offset as usize..)?.get(..64)?.as_chunks();
        let word = |at: usize| u32::from_le_bytes(words[at / 4]);
        Some(Descriptor {
            offset,
            entry: offset.wrapping_add(u64::from(word(20)) << 32 | u64::from(word(16))),
            group_segment_size: word(0),
            private_segment_size: word(4),
            rsrc3: word(44),
            rsrc1: word(48),
            rsrc2: word(52),
            properties: word(56) & 0xffff,
            preload: word(56) >> 16,
        })
    }
}
