//! Decodes loads, stores and atomics.

use super::Decoder;
use super::syntax::Value;
use crate::emulator::amd::instruction::{
    Access, Counter, DISCARD, Operation, Place, ScalarLoad, Source, Space, Transfer, Use,
};
use crate::emulator::amd::meaning::{Denormals, F32, Meaning, U32, U64, atomic};

/// What a load or a store moves.
#[derive(Clone, Copy)]
struct Shape {
    bytes: usize,
    signed: bool,
    /// The shift of the half that a `d16` form uses.
    half: Option<u32>,
}

impl Shape {
    /// Reads the words after `load` or `store`, in the spelling of any generation.
    fn parse(words: &str) -> Option<Self> {
        let half = words.contains("d16").then_some(if words.contains("d16_hi") { 16 } else { 0 });
        let (bytes, signed) = match words.replace("d16_hi", "").replace("d16", "").trim_matches('_') {
            "ubyte" | "byte" | "u8" | "b8" => (1, false),
            "sbyte" | "i8" => (1, true),
            "ushort" | "short" | "u16" | "b16" => (2, false),
            "sshort" | "i16" => (2, true),
            "dword" | "b32" => (4, false),
            "dwordx2" | "b64" => (8, false),
            "dwordx3" | "b96" => (12, false),
            "dwordx4" | "b128" => (16, false),
            "dwordx8" | "b256" => (32, false),
            "dwordx16" | "b512" => (64, false),
            _ => return None,
        };
        (half.is_none() || bytes <= 2).then_some(Self { bytes, signed, half })
    }

    fn registers(self) -> u16 {
        self.bytes.div_ceil(4) as u16
    }
}

impl Decoder<'_> {
    /// Marks the operand that was last taken as the destination of a load.
    pub(super) fn mark_loaded(&mut self, counter: Counter) -> Option<Use> {
        let used = self.uses.last_mut()?;
        used.loaded = Some(counter);
        Some(*used)
    }

    /// Takes the cache policy, which has no effect here but to say whether an atomic returns a value.
    fn policy(&mut self) -> bool {
        let [glc, sc0, ..] = ["glc", "sc0", "slc", "dlc", "scc", "sc1", "nt", "nv"].map(|name| self.flag(name));
        self.setting("scope", Some);
        self.setting("th", Some).is_some_and(|hint| hint.contains("RETURN")) || glc || sc0
    }

    pub(super) fn scalar_load(&mut self, name: &str) -> Option<Operation> {
        let buffer = name.starts_with("buffer_");
        let shape = Shape::parse(name.split_once("load_")?.1).filter(|shape| shape.half.is_none())?;
        let to = self.scalar_registers(shape.registers())?;
        let loaded = self.mark_loaded(Counter::Scalar);
        let base = self.scalar_registers(if buffer { 4 } else { 2 }).filter(|&base| base != DISCARD)?;
        let (register_offset, offset) = match self.operands.front()?.value {
            Value::Literal(offset) | Value::Integer(offset) => self.value().map(|_| (None, offset))?,
            _ => (Some(self.uniform(U32)?), self.number("offset").unwrap_or(0)),
        };
        self.policy();
        let Shape { bytes, signed, .. } = shape;
        let load = ScalarLoad { to, bytes, signed, base, buffer, register_offset, offset, loaded };
        Some(Operation::ScalarLoad(Box::new(load)))
    }

    /// Takes the destination of a load of `count` shapes.
    fn load(&mut self, shape: Shape, count: u16, counter: Counter) -> Option<(Vec<Transfer>, Option<Use>)> {
        let Shape { bytes, signed, half } = shape;
        let first = self.vector_registers(shape.registers() * count).filter(|_| bytes <= 16)?;
        if let (Some(shift), Some(used)) = (half, self.uses.last_mut()) {
            *used = used.bits(shift, 16);
        }
        let loads =
            (0..count).map(|index| Transfer::Load { to: first + index * shape.registers(), bytes, signed, half });
        Some((loads.collect(), self.mark_loaded(counter)))
    }

    fn store(&mut self, shape: Shape) -> Option<Transfer> {
        let (from, shift) = (self.vector_registers(shape.registers())?, shape.half.unwrap_or(0));
        let used = self.uses.last_mut()?;
        *used = used.bits(shift, 8 * shape.bytes as u32);
        (shape.bytes <= 16).then_some(Transfer::Store { from, bytes: shape.bytes, shift })
    }

    pub(super) fn shared(&mut self, name: &str) -> Option<Operation> {
        if name.contains("permute") || name.contains("swizzle") {
            return self.shared_lanes(name);
        }
        let strided = name.contains("st64") || name.contains("_stride64");
        let name = name.replace("st64", "").replace("_stride64", "").replace("_2addr", "2");
        let (verb, words) = name.split_once('_')?;
        let (verb, count) = verb.strip_suffix('2').map_or((verb, 1), |verb| (verb, 2));
        let (transfers, loaded, vector, bytes);
        if let "read" | "load" = verb {
            let shape = Shape::parse(words)?;
            (transfers, loaded) = self.load(shape, count, Counter::Shared)?;
            (vector, bytes) = (self.source(U32)?, shape.bytes);
        } else if let "write" | "store" = verb {
            let shape = Shape::parse(words)?;
            (vector, bytes, loaded) = (self.source(U32)?, shape.bytes, None);
            transfers = (0..count).map(|_| self.store(shape)).collect::<Option<_>>()?;
        } else {
            let meaning = atomic::meaning(&format!("{verb}_{words}").replace("_rtn", ""))?;
            let size = meaning.result.registers();
            let to = if name.contains("_rtn") { Some(self.vector_registers(size * count)?) } else { None };
            loaded = to.and_then(|_| self.mark_loaded(Counter::Shared));
            (vector, bytes) = (self.source(U32)?, 4 * usize::from(size));
            let mut atomic = |index| {
                let first = self.vector_registers(size)?;
                let second = if meaning.sources.len() == 3 { self.vector_registers(size)? } else { first };
                let to = to.map(|to| to + index * size);
                Some(Transfer::Atomic { meaning: meaning.clone(), data: [first, second], to })
            };
            transfers = (0..count).map(&mut atomic).collect::<Option<_>>()?;
        }
        let (names, unit) = match count {
            1 => (&["offset"][..], 1),
            _ => (&["offset0", "offset1"][..], bytes as i64 * if strided { 64 } else { 1 }),
        };
        let transfers = names.iter().map(|name| unit * self.number(name).unwrap_or(0)).zip(transfers).collect();
        let access = Access { space: Space::Shared, vector: Some(vector), scalar: None, transfers, loaded };
        Some(Operation::Memory(Box::new(access)))
    }

    pub(super) fn memory(&mut self, unit: &str, name: &str) -> Option<Operation> {
        let returns = self.policy();
        if let "wbinvl1" | "wbinvl1_vol" | "gl0_inv" | "gl1_inv" | "wbl2" | "invl2" | "inv" | "wb" | "wbinv" = name {
            // GFX12 counts a write-back among the stores.
            return Some(if unit == "global" && name != "inv" { Operation::Nothing } else { Operation::Cache });
        }
        // The data comes first for a buffer, and after the vector address otherwise.
        let data_first = |decoder: &mut Self| {
            let data = decoder.operands.remove(usize::from(unit != "buffer"))?;
            decoder.operands.push_front(data);
            Some(())
        };
        let (transfer, loaded) = match name.split_once('_')? {
            ("load", words) => {
                let (mut loads, loaded) = self.load(Shape::parse(words)?, 1, Counter::Memory)?;
                (loads.pop()?, loaded)
            }
            ("store", words) => {
                data_first(self)?;
                (self.store(Shape::parse(words)?)?, None)
            }
            ("atomic", operation) => {
                let meaning = self.memory_atomic(operation)?;
                let size = meaning.result.registers();
                let to = if returns && unit != "buffer" { Some(self.vector_registers(size)?) } else { None };
                let loaded = to.and_then(|_| self.mark_loaded(Counter::Memory));
                data_first(self)?;
                let extra = if meaning.sources.len() == 3 { size } else { 0 };
                let first = self.vector_registers(size + extra)?;
                let (to, loaded) = match returns && unit == "buffer" {
                    true => (Some(first), Some(Use::vector(first, size))),
                    false => (to, loaded),
                };
                (Transfer::Atomic { meaning, data: [first, first + extra], to }, loaded)
            }
            _ => return None,
        };
        let (space, vector, scalar) = self.address(unit)?;
        let transfers = vec![(self.number("offset").unwrap_or(0), transfer)];
        Some(Operation::Memory(Box::new(Access { space, vector, scalar, transfers, loaded })))
    }

    /// Atomics in memory do not follow MODE, and only gfx90a's addition of singles flushes.
    fn memory_atomic(&self, operation: &str) -> Option<Meaning> {
        let meaning = atomic::meaning(operation)?;
        let flushes = meaning.result == F32 && self.processor.name == "gfx90a";
        Some(Meaning { denormals: if flushes { Denormals::Flushed } else { Denormals::Kept }, ..meaning })
    }

    /// Takes `off`, if that is next.
    fn off(&mut self) -> bool {
        self.operands.pop_front_if(|operand| operand.value == Value::Off).is_some()
    }

    fn address(&mut self, unit: &str) -> Option<(Space, Option<Source>, Option<Source>)> {
        Some(match unit {
            "flat" => (Space::Flat, Some(self.source(U64)?), None),
            "global" if self.operands.get(1)?.value == Value::Off => {
                (Space::Global, Some(self.source(U64)?), self.off().then_some(None)?)
            }
            "global" => (Space::Global, Some(self.source(U32)?), Some(self.uniform(U64)?)),
            "scratch" => {
                let vector = if self.off() { None } else { Some(self.source(U32)?) };
                (Space::Scratch, vector, if self.off() { None } else { Some(self.uniform(U32)?) })
            }
            _ => {
                let (indexed, offset) = (self.flag("idxen"), self.flag("offen"));
                let count = u16::from(indexed) + u16::from(offset);
                let first = if count == 0 { self.off().then_some(0)? } else { self.vector_registers(count)? };
                let descriptor = self.scalar_registers(4).filter(|&first| first != DISCARD)?;
                let vector = offset.then(|| Source::new(Place::Vector(first + count - 1), U32));
                (Space::Buffer { descriptor, index: indexed.then_some(first) }, vector, Some(self.uniform(U32)?))
            }
        })
    }
}
