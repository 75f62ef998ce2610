//! Decodes the vector ALU's instructions, in each of their encodings.

use super::syntax::{Operand, Value};
use super::{Decoder, constant};
use crate::emulator::amd::instruction::{DISCARD, Destination, M0, Operation, Part, Place, Source, Use, VCC, Vector};
use crate::emulator::amd::meaning::{self, F16, F32, Flag, Meaning, Type, U32, U64, ones};

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    /// The instruction has no other encoding.
    Only,
    /// VOP1, VOP2 or VOPC, or one of them as VOP3 or with DPP.
    Suffixed,
    Sdwa,
    Dual,
}

impl<'a> Decoder<'a> {
    pub(super) fn vector(&mut self, mnemonic: &str) -> Option<Operation> {
        let suffixes = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];
        let name = suffixes.iter().find_map(|suffix| mnemonic.strip_suffix(suffix)).unwrap_or(mnemonic);
        let encoding = match &mnemonic[name.len()..] {
            "" => Encoding::Only,
            "_sdwa" => Encoding::Sdwa,
            _ => Encoding::Suffixed,
        };
        if name == "nop" {
            return Some(Operation::Nothing);
        } else if name.contains("lane") {
            return self.lanes(name);
        } else if let Some(name) = name.strip_prefix("s_") {
            return Some(Operation::Scalar(Box::new(self.scalar_part(meaning::vector(name)?)?)));
        }
        // A comparison with DPP has no suffix.
        let has_dpp = self.modifiers.iter().any(|word| word.starts_with("row_mask:") || word.starts_with("dpp8:"));
        let dpp = if has_dpp { Some(Box::new(self.dpp()?)) } else { None };
        let (name, indexed) = match name {
            "movrels_b32" => ("mov_b32", 0b0001),
            "movreld_b32" => ("mov_b32", 0b1000),
            "movrelsd_b32" => ("mov_b32", 0b1001),
            "accvgpr_read" | "accvgpr_write" => ("mov_b32", 0),
            _ => (name, 0),
        };
        if indexed != 0 {
            self.uses.push(Use::scalar(M0, 1));
        }
        let parts = if let Some(name) = name.strip_prefix("pk_") {
            self.packed(name)?
        } else if let Some(kind) = name.strip_prefix("swap_") {
            self.operands.extend([*self.operands.get(1)?, *self.operands.front()?]);
            let name = format!("mov_{kind}");
            vec![self.ordinary(&name, encoding)?, self.ordinary(&name, encoding)?]
        } else if name.contains("_mix") {
            vec![self.mixed(name)?]
        } else {
            vec![self.ordinary(name, encoding)?]
        };
        Some(Operation::Vector(Vector { parts, dpp, indexed }))
    }

    pub(super) fn dual(&mut self, halves: [&'a str; 2]) -> Option<Operation> {
        let mut parts = Vec::new();
        for text in halves {
            let name = self.read(text)?.strip_prefix("v_dual_")?;
            parts.push(self.ordinary(name, Encoding::Dual).filter(|_| self.is_done())?);
        }
        Some(Operation::Vector(Vector { parts, dpp: None, indexed: 0 }))
    }

    fn ordinary(&mut self, name: &str, encoding: Encoding) -> Option<Part> {
        let sets_exec = name.starts_with("cmpx_");
        let mut meaning = meaning::vector(&name.replace("cmpx_", "cmp_"))?;
        if name.starts_with("bitop3") {
            meaning.context.extra = self.number("bitop3").unwrap_or(0) as u32;
        }
        let count = meaning.sources.len();
        let written = count - usize::from(meaning.accumulates);
        // A packed dot product selects two halves of each source. Otherwise the last entry is the destination's.
        let packed_dot = name.starts_with("dot") && !meaning.accumulates && meaning.result.bits() == 32;
        let mut high = if packed_dot { Vec::new() } else { self.list("op_sel").unwrap_or_default() };
        let high_result = high.len() > written && high.pop()? != 0;

        let mut target = if meaning.flag == Flag::Only { None } else { Some(self.operand()?) };
        if let (Some(target), true) = (&mut target, high_result) {
            target.half = Some(16);
        }
        let destination = match target {
            Some(target) => Some(self.destination(target, name, meaning.result, encoding)?),
            None => None,
        };
        let flag_out = match meaning.flag {
            Flag::Only if sets_exec && self.operands.len() == count => None,
            Flag::Only | Flag::Out | Flag::InOut => match self.mask_operand()? {
                Place::Scalar(register) => Some(register),
                _ => Some(DISCARD),
            },
            _ => None,
        };
        let mut sources = Vec::new();
        for (index, &kind) in meaning.sources.iter().enumerate() {
            let operand = if index < written { self.operand()? } else { target? };
            let selection = match high.get(index) {
                _ if encoding == Encoding::Sdwa && index < written => Some(self.sdwa(&format!("src{index}_sel"))?),
                Some(1..) if kind.bits() > 16 => return None,
                Some(1..) => Some((16, 16)),
                _ => operand.half.map(|shift| (shift, 16)),
            };
            sources.push(self.select(operand, kind, selection)?);
        }
        let flag_in = match meaning.flag {
            Flag::In if encoding == Encoding::Dual || name.starts_with("div_fmas") => {
                self.uses.push(Use::scalar(VCC, 1));
                Some(Place::Scalar(VCC))
            }
            Flag::In | Flag::InOut => Some(self.mask_operand()?),
            _ => None,
        };
        if packed_dot {
            self.dot_modifiers(name, &mut meaning, &mut sources)?;
        }
        let flag_in = flag_in.map(|place| Source::new(place, U64));
        Some(Part { flag_in, flag_out, sets_exec, ..self.part(meaning, sources, destination) })
    }

    fn destination(&mut self, operand: Operand, name: &str, kind: Type, encoding: Encoding) -> Option<Destination> {
        let Operand { value: Value::Vector(register, count), neg: false, abs: false, sext: false, half } = operand
        else {
            return None;
        };
        // On GFX9 the 16-bit instructions that came from GFX8 clear the upper half.
        let from_gfx8 = encoding == Encoding::Suffixed || ["legacy", "madak", "madmk"].iter().any(|s| name.contains(s));
        // So does gfx950's packing shift, in AMD's own emulator and in the code that LLVM puts around it.
        let clears = self.processor.generation == 9 && (from_gfx8 || name.contains("ashr_pk"));
        let destination = if encoding == Encoding::Sdwa {
            let (shift, bits) = self.sdwa("dst_sel")?;
            let within = Destination::within(register, shift, bits);
            let within = Destination { field: within.field & ones(kind.bits()), ..within };
            match self.setting("dst_unused", Some)? {
                "UNUSED_PAD" => Destination { keep: 0, ..within },
                "UNUSED_SEXT" => Destination { keep: 0, extends: bits < 32, ..within },
                "UNUSED_PRESERVE" => within,
                _ => return None,
            }
        } else if kind.bits() == 16 && (half.is_some_and(|shift| shift != 0) || !clears) {
            Destination::within(register, half.unwrap_or(0), 16)
        } else {
            (half.is_none() || kind.bits() == 16).then(|| Destination::whole(register, kind))?
        };
        let used = Use::vector(register, count);
        self.uses.push(if destination.keep == 0 { used } else { used.bits(destination.shift, kind.bits()) });
        (count == kind.registers()).then_some(destination)
    }

    /// Takes an SDWA selector as a shift and a width.
    fn sdwa(&mut self, name: &str) -> Option<(u32, u32)> {
        self.setting(name, |selector| match selector.split_once('_') {
            Some(("BYTE", index @ ("0" | "1" | "2" | "3"))) => Some((8 * index.parse::<u32>().ok()?, 8)),
            Some(("WORD", "0")) => Some((0, 16)),
            Some(("WORD", "1")) => Some((16, 16)),
            _ => (selector == "DWORD").then_some((0, 32)),
        })
    }

    fn dot_modifiers(&mut self, name: &str, meaning: &mut Meaning, sources: &mut [Source]) -> Option<()> {
        if name.contains("_iu") {
            meaning.context.extra = self.mask("neg_lo").unwrap_or(0);
            return (meaning.context.extra < 4).then_some(());
        } else if !name.starts_with("dot2") {
            return Some(());
        }
        let (low, high) = (self.mask("op_sel").unwrap_or(0), self.mask("op_sel_hi").unwrap_or(7));
        for (index, source) in sources.iter_mut().enumerate().take(2) {
            let halves = [low, high].map(|mask| 16 * (mask >> index & 1));
            if halves != [0, 16] {
                (source.halves, source.plain) = (Some(halves), false);
            }
        }
        if meaning.result == F32 {
            let [low, high] = ["neg_lo", "neg_hi"].map(|name| u64::from(self.mask(name).unwrap_or(0)));
            sources[0].negate((low & 1) << 15 | (high & 1) << 31);
            sources[1].negate((low >> 1 & 1) << 15 | (high >> 1 & 1) << 31);
            sources[2].negate((low >> 2 & 1) << 31);
            (high & !low & 4 == 0).then_some(())?;
        }
        (low & 4 == 0).then_some(())
    }

    /// `v_fma_mix` and its kin, whose sources are each a single or a half.
    fn mixed(&mut self, name: &str) -> Option<Part> {
        let meaning = meaning::vector(name)?;
        let half = (meaning.result == F16).then_some(if name.contains("mixhi") { 16 } else { 0 });
        let target = Operand { half, ..Operand::plain(self.value()?) };
        let destination = self.destination(target, name, meaning.result, Encoding::Only)?;
        let [high, halves] = ["op_sel", "op_sel_hi"].map(|name| self.mask(name).unwrap_or(0));
        let mut sources = Vec::new();
        for index in 0..3 {
            let operand = self.operand().filter(|operand| operand.half.is_none())?;
            sources.push(match halves >> index & 1 {
                0 => self.select(operand, F32, None)?,
                _ => Source { widens: true, ..self.select(operand, F16, Some((16 * (high >> index & 1), 16)))? },
            });
        }
        Some(self.part(meaning, sources, Some(destination)))
    }

    /// A packed instruction is its element's instruction, once for each half.
    fn packed(&mut self, name: &str) -> Option<Vec<Part>> {
        let meaning = meaning::vector(name).filter(|meaning| meaning.flag == Flag::Unused)?;
        let (bits, moves) = (meaning.result.bits(), name == "mov_b32");
        let register = self.vector_registers([16, 32].contains(&bits).then_some(bits as u16 / 16)?)?;
        let mut values = Vec::new();
        while !self.operands.is_empty() {
            values.push(self.value()?);
        }
        if meaning.accumulates {
            // What an inline constant gives the upper half of `v_pk_fmac_f16` differs by generation.
            values.iter().all(|value| !matches!(value, Value::Float(_) | Value::Integer(_))).then_some(())?;
            values.push(Value::Vector(register, 1));
        }
        (values.len() == if moves { 2 } else { meaning.sources.len() }).then_some(())?;
        let selections = [self.mask("op_sel").unwrap_or(0), self.mask("op_sel_hi").unwrap_or(7)];
        let float = matches!(meaning.result, Type::Float(_));
        let negations = ["neg_lo", "neg_hi"].map(|name| float.then(|| self.mask(name)).flatten().unwrap_or(0));
        let mut parts: Vec<Part> = Vec::new();
        for half in 0..2 {
            let mut sources = Vec::new();
            for (index, &kind) in meaning.sources.iter().enumerate() {
                // Each half of a move has a source of its own, and `op_sel` selects for both.
                let (index, selection) = if moves { (half, selections[0]) } else { (index, selections[half]) };
                let mut source = self.element(values[index], kind, selection >> index & 1)?;
                source.negate(u64::from(negations[half] >> index & 1) << (bits - 1));
                sources.push(source);
            }
            let destination = Some(match bits {
                16 => Destination::within(register, 16 * half as u32, 16),
                _ => Destination::whole(register + half as u16, U32),
            });
            parts.push(match parts.first() {
                Some(first) => Part { sources, destination, ..first.clone() },
                None => self.part(meaning.clone(), sources, destination),
            });
        }
        Some(parts)
    }

    /// One of the two elements of a packed operand. A float constant is only in the first.
    fn element(&mut self, value: Value, kind: Type, index: u32) -> Option<Source> {
        let value = match value {
            _ if kind.bits() == 16 => return self.select(Operand::plain(value), kind, Some((16 * index, 16))),
            Value::Vector(first, 2) => Value::Vector(first + index as u16, 1),
            Value::Scalar(first, 2) => Value::Scalar(first + index as u16, 1),
            Value::Integer(integer) => Value::Integer(integer >> (32 * index)),
            _ => Value::Literal((constant(value, kind)? >> (32 * index)) as i64),
        };
        self.select(Operand::plain(value), kind, None)
    }
}
