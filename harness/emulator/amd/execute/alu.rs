//! Executes ALU instructions: reads the sources through their modifiers, computes, and writes the results.

use super::Unit;
use super::wave::{Mode, POISON_WORD, Row, Wave};
use crate::emulator::amd::instruction::{ACCUMULATORS, Destination, Dpp, EXEC, M0, Part, Place, Source, Vector};
use crate::emulator::amd::meaning::{Context, Denormals, Flag, Type, extend, ones, reformat};
use crate::emulator::float::{Format, Round};

impl Source {
    fn modify(&self, raw: u64) -> u64 {
        let raw = match self.halves {
            Some([low, high]) => (raw >> high & 0xffff) << 16 | raw >> low & 0xffff,
            None => raw,
        };
        (raw >> self.shift & self.field ^ self.sign).wrapping_sub(self.sign) & self.keep ^ self.flip
    }

    /// Applies what depends on the mode, after the modifiers.
    fn convert(&self, value: u64, flushed: Option<Format>) -> u64 {
        let value = if let Some(format) = flushed { format.flush(value) } else { value };
        if self.widens { reformat(value, Format::Half, Format::Single, Round::TowardZero) } else { value }
    }

    /// The source's format, if its denormals are flushed.
    fn flushed(&self, mode: Mode, denormals: Denormals) -> Option<Format> {
        match self.format {
            Some(format) if mode.flushes_source(format, denormals) => Some(format),
            _ => None,
        }
    }
}

impl Wave {
    pub(super) fn read(&self, source: &Source, lane: usize) -> u64 {
        let raw = self.raw(source.place, source.wide, lane);
        if source.plain { raw } else { source.modify(raw) }
    }

    /// Reads a source in every lane.
    pub(super) fn gather(&self, source: &Source, row: &mut Row) {
        let Place::Vector(first) = source.place else {
            *row = [self.read(source, 0); 64];
            return;
        };
        *row = self.vectors[first as usize];
        if source.wide {
            let (high, mut lane) = (&self.vectors[first as usize + 1], 0);
            while lane < self.lanes {
                row[lane] |= high[lane] << 32;
                lane += 1;
            }
        }
        let mut lane = 0;
        while !source.plain && lane < self.lanes {
            row[lane] = source.modify(row[lane]);
            lane += 1;
        }
    }

    /// Writes the results of some lanes. They have no bits beyond their type.
    pub(super) fn scatter(&mut self, to: &Destination, results: &Row, lanes: u64) {
        let Destination { register, wide, shift, field, keep, extends } = *to;
        let row = &mut self.vectors[register as usize];
        if field == 0xffff_ffff && lanes == ones(self.lanes as u32) {
            *row = *results;
            return;
        }
        let mut lane = 0;
        while lane < self.lanes {
            if lanes >> lane & 1 != 0 {
                let value = if extends { extend(results[lane], field.count_ones()) } else { results[lane] & field };
                row[lane] = row[lane] & keep | value << shift & 0xffff_ffff;
            }
            lane += 1;
        }
        if wide {
            let (row, mut lane) = (&mut self.vectors[register as usize + 1], 0);
            while lane < self.lanes {
                if lanes >> lane & 1 != 0 {
                    row[lane] = results[lane] >> 32;
                }
                lane += 1;
            }
        }
    }

    /// Adds an index to the numbers of some vector operands. As in `move_indexed`, it may be out of range.
    fn index(&self, part: &Part, operands: u32, index: u32) -> Part {
        let shifted = |register: u16, wide: bool| {
            let end = if register < ACCUMULATORS { self.vgprs } else { ACCUMULATORS + self.agprs };
            let register = u64::from(register) + u64::from(index);
            (register + u64::from(wide) < end.into()).then_some(register as u16)
        };
        let mut part = part.clone();
        for (bit, source) in part.sources.iter_mut().enumerate() {
            if let (Place::Vector(register), 1) = (source.place, operands >> bit & 1) {
                source.place =
                    shifted(register, source.wide).map_or(Place::Constant(POISON_WORD.into()), Place::Vector);
            }
        }
        if operands & 8 != 0 {
            part.destination =
                part.destination.and_then(|to| Some(Destination { register: shifted(to.register, to.wide)?, ..to }));
        }
        part
    }
}

impl Part {
    fn context(&self, mode: Mode) -> Context {
        let mut context = self.meaning.context;
        if mode.0 & 15 != 0 {
            context.round = mode.round(context.rounds_as_double());
        }
        context.ieee = mode.ieee();
        context
    }

    /// Whether [`Self::finish`] does more than to cut a result to its type.
    fn modifies_result(&self, mode: Mode) -> bool {
        match self.meaning.result {
            _ if self.clamp || self.factor.is_some() => true,
            Type::Float(format) | Type::Pair(format) => mode.flushes_result(format, self.meaning.denormals),
            _ => false,
        }
    }

    /// Applies the output modifier, the clamp and the flush.
    fn finish(&self, mut value: u64, mode: Mode, generation: u32) -> u64 {
        let format = match self.meaning.result {
            Type::Float(format) => format,
            Type::Pair(format) => return format.flush(value >> 16) << 16 | format.flush(value & 0xffff),
            integer => return (value as i64).clamp(integer.range().0, integer.range().1) as u64,
        };
        let flushes = mode.flushes_result(format, self.meaning.denormals);
        // The hardware ignores the output modifier in IEEE mode and where it keeps denormals. It makes +0 of -0.
        if let (Some(factor), true) = (self.factor, flushes && !mode.ieee() && !format.is_nan(value)) {
            let round = mode.round(format != Format::Single);
            value = format.flush(format.mul(value, format.round(factor, round), round));
            value = if value == format.sign() { 0 } else { value };
        }
        if self.clamp {
            value = match format.value(value) {
                x if x.is_nan() && !mode.clamps_nan(generation) => value,
                x if x >= 1.0 => format.round(1.0, Round::TowardZero),
                x if x > 0.0 => value,
                _ => 0,
            };
        }
        if flushes { format.flush(value) } else { value }
    }
}

impl Dpp {
    /// Moves the first source between lanes, and returns which of the `active` ones are written.
    fn apply(&self, wave: &Wave, source: &Source, row: &mut Row, active: u64) -> u64 {
        let (before, mut written, mut lane) = (*row, active & self.enabled, 0);
        while lane < wave.lanes {
            match self.from[lane] {
                Some(from) if (from as usize) < wave.lanes && (self.reads_inactive || active >> from & 1 != 0) => {
                    row[lane] = before[from as usize];
                }
                _ if self.reads_zero => row[lane] = source.modify(0),
                _ => written &= !(1 << lane),
            }
            lane += 1;
        }
        written
    }
}

impl Unit<'_> {
    /// Computes a scalar instruction's result, and sets SCC.
    fn compute_scalar(&self, wave: &mut Wave, part: &Part) -> u64 {
        let (sources, mut values, mut index) = (part.sources.as_slice(), [0; 3], 0);
        while index < sources.len() {
            let source = &sources[index];
            values[index] = source.convert(wave.read(source, 0), source.flushed(wave.mode, part.meaning.denormals));
            index += 1;
        }
        let mut context = part.context(wave.mode);
        context.flag = wave.scc;
        let mut result = (part.meaning.function)(&mut context, values[0], values[1], values[2]);
        if part.modifies_result(wave.mode) {
            result = part.finish(result, wave.mode, self.code.processor.generation);
        }
        result &= ones(part.meaning.result.bits());
        wave.scc = if let Flag::NonZero = part.meaning.flag { result != 0 } else { context.flag };
        result
    }

    pub(super) fn scalar(&self, wave: &mut Wave, part: &Part) {
        let result = self.compute_scalar(wave, part);
        if let Some(to) = &part.destination {
            wave.set_scalar(to.register, to.wide, result);
        }
    }

    pub(super) fn set_exec(&self, wave: &mut Wave, part: &Part, saves: bool) {
        let (old, new) = (wave.pair(EXEC), self.compute_scalar(wave, part));
        if let Some(to) = &part.destination {
            wave.set_scalar(EXEC, to.wide, new);
            wave.set_scalar(to.register, to.wide, if saves { old } else { new });
        }
    }

    pub(super) fn vector(&mut self, wave: &mut Wave, vector: &Vector) {
        let indexed: Vec<_>;
        let mut parts = vector.parts.as_slice();
        if vector.indexed != 0 || wave.indexing {
            let m0 = wave.scalars[M0 as usize];
            let (operands, index) = if wave.indexing { (m0 >> 12 & 15, m0 & 0xff) } else { (vector.indexed, m0) };
            indexed = parts.iter().map(|part| wave.index(part, operands, index)).collect();
            parts = &indexed;
        }
        let (mut outcomes, mut index) = ([(0, 0); 2], 0);
        while index < parts.len() {
            outcomes[index] = self.compute(wave, &parts[index], vector.dpp.as_deref(), index);
            index += 1;
        }
        index = 0;
        while index < parts.len() {
            let (part, (written, flags)) = (&parts[index], outcomes[index]);
            if let Some(to) = &part.destination {
                wave.scatter(to, &self.results[index], written);
            }
            if let Some(register) = part.flag_out {
                wave.set_mask(register, flags);
            }
            if part.sets_exec {
                wave.set_mask(EXEC, flags);
            }
            index += 1;
        }
    }

    /// Computes a part into a row of results. Returns the lanes that it ran in, and those whose flag is set.
    fn compute(&mut self, wave: &Wave, part: &Part, dpp: Option<&Dpp>, slot: usize) -> (u64, u64) {
        let (sources, lanes, mut active, mut index) = (part.sources.as_slice(), wave.lanes, wave.exec(), 0);
        while index < sources.len() && active != 0 {
            let (source, row) = (&sources[index], &mut self.sources[index]);
            wave.gather(source, row);
            if let (Some(dpp), 0) = (dpp, index) {
                active = dpp.apply(wave, source, row, active);
            }
            let (flushed, mut lane) = (source.flushed(wave.mode, part.meaning.denormals), 0);
            let converts = source.widens || flushed.is_some();
            while converts && lane < lanes {
                row[lane] = source.convert(row[lane], flushed);
                lane += 1;
            }
            index += 1;
        }

        let flags_in = if let Some(mask) = &part.flag_in { wave.read(mask, 0) } else { 0 };
        let (function, mut context) = (part.meaning.function, part.context(wave.mode));
        let (modifies, mask) = (part.modifies_result(wave.mode), ones(part.meaning.result.bits()));
        let ([a, b, c], results) = (&self.sources, &mut self.results[slot]);
        let (mut flags, mut lane, mut bit) = (0, 0, 1);
        while lane < lanes {
            if active & bit != 0 {
                context.lane = lane;
                context.flag = flags_in & bit != 0;
                let mut result = function(&mut context, a[lane], b[lane], c[lane]);
                if modifies {
                    result = part.finish(result, wave.mode, self.code.processor.generation);
                }
                results[lane] = result & mask;
                if context.flag {
                    flags |= bit;
                }
            }
            lane += 1;
            bit <<= 1;
        }
        (active, flags)
    }
}
