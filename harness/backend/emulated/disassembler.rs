//! Gets the listing of a code object from llvm-objdump.

use std::collections::BTreeSet;
use std::path::Path;

use object::{Object, ObjectSection};

use crate::backend::code::amdgpu;
use crate::backend::tool::{self, Stdout};
use crate::job::Stop;

/// The top six bits of a VOP3 instruction and of a VOP3P one, from GFX10 on.
const VOP3: [u32; 2] = [0b11_0101, 0b11_0011];
/// Where SRC2 and SRC1 lie in its second word.
const SOURCES: [u32; 2] = [18, 9];
const INLINE_ZERO: u32 = 0x80;

/// LLVM 23 fills a source field that an instruction does not use with the inline constant 0. The hardware ignores such
/// a field, but the disassembler wants it clear. So where it refuses an instruction, its last such field is cleared.
pub(super) fn listing(disassembler: &Path, arguments: Vec<String>, image: &[u8]) -> Result<String, Stop> {
    let argv = [vec![disassembler.display().to_string()], arguments, vec!["-".into()]].concat();
    let elf = amdgpu::parse(image).map_err(Stop::Invalid)?;
    let in_file = |address: u64| {
        let text = elf.section_by_name(".text")?;
        let offset = address.checked_sub(text.address()).filter(|&offset| offset < text.size())?;
        usize::try_from(text.file_range()?.0 + offset).ok()
    };
    let (mut image, mut cleared) = (image.to_vec(), BTreeSet::new());
    loop {
        let ended = tool::run(&argv, &image, Stdout::Output)?;
        if !ended.status.success() {
            return Err(Stop::Error(format!("{} failed: {}", argv[0], ended.messages)));
        }
        let listing = String::from_utf8_lossy(&ended.output).into_owned();
        let (mut starts, mut is_changed) = (BTreeSet::new(), false);
        for (text, address, word) in listing.lines().filter_map(instruction) {
            starts.insert(address);
            if text.starts_with(".long")
                && VOP3.contains(&(word >> 26))
                && let Some(second) = in_file(address + 4).and_then(|at| image.get_mut(at..)?.first_chunk_mut())
                && let Some(word) = without_last_zero(u32::from_le_bytes(*second))
            {
                (*second, is_changed) = (word.to_le_bytes(), true);
                cleared.insert(address);
            }
        }
        if !is_changed {
            // After a word that it refuses, the disassembler may have taken a literal for an instruction.
            return match cleared.difference(&starts).next() {
                Some(address) => Err(Stop::Error(format!("the instruction at {address:#x} cannot be disassembled"))),
                None => Ok(listing),
            };
        }
    }
}

/// Reads `TEXT // ADDRESS: WORD...`.
fn instruction(line: &str) -> Option<(&str, u64, u32)> {
    let (text, comment) = line.strip_prefix('\t')?.split_once("//")?;
    let (address, words) = comment.split_once(':')?;
    let word = u32::from_str_radix(words.split_whitespace().next()?, 16).ok()?;
    Some((text, u64::from_str_radix(address.trim(), 16).ok()?, word))
}

fn without_last_zero(word: u32) -> Option<u32> {
    let shift = SOURCES.into_iter().find(|shift| word >> shift & 0x1ff != 0)?;
    (word >> shift & 0x1ff == INLINE_ZERO).then_some(word ^ INLINE_ZERO << shift)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_last_source_is_cleared_and_only_if_it_is_zero() {
        let word = |sources: [u32; 3]| sources[0] | sources[1] << 9 | sources[2] << 18;
        let cleared = |sources| super::without_last_zero(word(sources));
        assert_eq!(cleared([0x101, 0x80, 0x80]), Some(word([0x101, 0x80, 0])));
        assert_eq!(cleared([0x80, 0x80, 0]), Some(word([0x80, 0, 0])));
        assert_eq!([cleared([0x101, 0x80, 0x102]), cleared([0x80, 0, 0])], [None; 2]);
    }
}
