//! AMD's assembly, as far as it steers a wave: that of llc, and the disassembly of ACO and of RADV's LLVM.

use std::collections::BTreeMap;

use super::text;
use crate::job::CodeKind;

/// Consecutive scalar registers, by their numbers in an instruction's encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Registers {
    pub first: u16,
    pub last: u16,
}

const VCC: u16 = 106;
const EXEC: u16 = 126;
pub const SCC: Registers = Registers { first: 253, last: 253 };

impl Registers {
    pub fn named(name: &str) -> Option<Self> {
        let (first, last) = match name {
            "vcc" => (VCC, VCC + 1),
            "vcc_lo" => (VCC, VCC),
            "vcc_hi" => (VCC + 1, VCC + 1),
            "exec" => (EXEC, EXEC + 1),
            "exec_lo" => (EXEC, EXEC),
            "exec_hi" => (EXEC + 1, EXEC + 1),
            _ => {
                let numbers = name.strip_prefix('s')?.trim_matches(['[', ']']);
                let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
                (first.parse().ok()?, last.parse().ok()?)
            }
        };
        Some(Self { first, last })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

pub struct Instruction<'a> {
    pub line: &'a str,
    pub name: &'a str,
    pub operands: Vec<&'a str>,
}

/// One function.
#[derive(Default)]
pub struct Shader<'a> {
    pub code: Vec<Instruction<'a>>,
    labels: BTreeMap<&'a str, usize>,
    /// Whether a lane mask takes a pair of registers.
    wave64: bool,
}

impl<'a> Shader<'a> {
    pub fn all_in(assembly: &'a str) -> Vec<Self> {
        let mut shaders = Vec::new();
        let mut shader = Self::default();
        for line in text::statements(CodeKind::Amdgcn, assembly) {
            match line.strip_suffix(':').map(plain_label) {
                Some(label) if label.starts_with("func_end") => shaders.push(std::mem::take(&mut shader)),
                Some(label) => drop(shader.labels.insert(label, shader.code.len())),
                None => {
                    let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
                    let name = words.next().unwrap_or_default();
                    let operands: Vec<_> = words.collect();
                    shader.wave64 |= operands.iter().any(|operand| matches!(*operand, "exec" | "vcc"));
                    shader.code.push(Instruction { line, name, operands });
                }
            }
        }
        shaders.push(shader);
        shaders.retain(|shader| !shader.code.is_empty());
        shaders
    }

    /// The index of the instruction that follows a label. With LLVM 19, RADV prints `""` for every label in a branch,
    /// which may then be any of them.
    pub fn places_of(&self, label: &str) -> Vec<usize> {
        match label {
            "\"\"" => self.labels.values().copied().collect(),
            _ => self.labels.get(plain_label(label)).copied().into_iter().collect(),
        }
    }

    pub fn exec(&self) -> Registers {
        Registers { first: EXEC, last: EXEC + u16::from(self.wave64) }
    }

    pub fn vcc(&self) -> Registers {
        Registers { first: VCC, last: VCC + u16::from(self.wave64) }
    }
}

/// RADV's LLVM writes `.LBB0_2` in a branch, and `BB0_2` where it leads.
fn plain_label(label: &str) -> &str {
    label.strip_prefix(".L").unwrap_or(label)
}
