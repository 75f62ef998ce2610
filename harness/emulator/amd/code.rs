//! The instructions of a code object, read from its listing.

use super::instruction::{Instruction, Operation};
use super::{Processor, decode, malformed};
use crate::emulator::Error;

pub struct Code {
    pub processor: Processor,
    /// The address at which the code object lies.
    pub base: u64,
    /// Each stretch of code ends in one that faults, so that every other instruction has a next one.
    pub instructions: Vec<Instruction>,
    /// The offset and the text of each instruction.
    lines: Vec<(u64, String)>,
}

impl Code {
    pub fn read(listing: &str, base: u64, processor: Processor) -> Result<Self, Error> {
        let mut code = Self { processor, base, instructions: Vec::new(), lines: Vec::new() };
        let mut end = 0;
        for (number, line) in listing.lines().enumerate() {
            let Some((text, comment)) = line.strip_prefix('\t').and_then(|line| line.split_once("//")) else {
                continue;
            };
            let Some((offset, word, size)) = encoding(comment).filter(|&(offset, ..)| offset >= end) else {
                return Err(malformed(format!("line {} of the disassembly cannot be read: {line}", number + 1)));
            };
            if offset != end {
                code.end_stretch(end);
            }
            code.instructions.push(decode::instruction(text.trim(), word, offset, processor));
            code.lines.push((offset, text.trim().into()));
            end = offset + size;
        }
        code.end_stretch(end);
        // A branch out of the code faults only if it is taken.
        let outside = code.instructions.len() - 1;
        for index in 0..outside {
            if let Operation::Branch { condition, target } = code.instructions[index].operation {
                let target = code.index(target as u64).unwrap_or(outside);
                code.instructions[index].operation = Operation::Branch { condition, target };
            }
        }
        Ok(code)
    }

    fn end_stretch(&mut self, offset: u64) {
        self.instructions.push(Instruction::bare(Operation::Fault("a wave leaves the code")));
        self.lines.push((offset, "no instruction".into()));
    }

    /// The instruction that starts at an offset in the code object.
    pub fn index(&self, offset: u64) -> Option<usize> {
        self.lines.binary_search_by_key(&offset, |line| line.0).ok()
    }

    pub fn address(&self, index: usize) -> u64 {
        self.base + self.lines[index].0
    }

    pub fn text(&self, index: usize) -> &str {
        &self.lines[index].1
    }

    pub fn describe(&self, index: usize) -> String {
        format!("`{}` at offset {:#x}", self.text(index), self.lines[index].0)
    }
}

/// Reads `OFFSET: WORD...` as the offset, the first word and the size.
fn encoding(comment: &str) -> Option<(u64, u32, u64)> {
    let (offset, rest) = comment.split_once(':')?;
    let words = || rest.split_whitespace().take_while(|word| word.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let size = words().map(|word| word.len().div_ceil(2) as u64).sum();
    Some((u32::from_str_radix(offset.trim(), 16).ok()?.into(), u32::from_str_radix(words().next()?, 16).ok()?, size))
}
