//! Executes the instructions that move values between lanes.

use super::wave::{Row, Wave};
use super::{Stop, Unit};
use crate::emulator::amd::instruction::{Counter, Exchange, Lanes};

impl Unit<'_> {
    pub(super) fn exchange(&mut self, wave: &mut Wave, lanes: &Lanes) -> Result<(), Stop> {
        let (to, sources) = (lanes.to as usize, &lanes.sources);
        let selected = |wave: &Wave| wave.read(&sources[1], 0) as usize % wave.lanes;
        match lanes.kind {
            Exchange::Read => wave.scalars[to] = wave.read(&sources[0], selected(wave)) as u32,
            Exchange::ReadFirst => wave.scalars[to] = wave.read(&sources[0], wave.first_lane()) as u32,
            Exchange::Write => {
                let lane = selected(wave);
                wave.vectors[to][lane] = wave.read(&sources[0], 0);
            }
            Exchange::Swap { span, other } => {
                // The manual does not say what becomes of a lane whose partner is not active.
                let (active, pairs) = (wave.exec(), (0..wave.lanes).filter(|lane| lane % span < span / 2));
                for (low, high) in pairs.map(|lane| (lane, lane + span / 2)) {
                    match (active >> low & 1, active >> high & 1) {
                        (0, 0) => {}
                        (1, 1) => {
                            let moved = wave.vectors[to][high];
                            wave.vectors[to][high] = std::mem::replace(&mut wave.vectors[other as usize][low], moved);
                        }
                        _ => return Err(Stop::Unimplemented),
                    }
                }
            }
            Exchange::Halves if wave.lanes == 32 => {}
            kind => {
                sources.iter().zip(&mut self.sources).for_each(|(source, row)| wave.gather(source, row));
                self.permute(wave, kind, to, sources.len());
            }
        }
        if lanes.loaded.is_some() {
            wave.counters.issue(Counter::Shared, lanes.loaded);
        }
        Ok(())
    }

    fn permute(&self, wave: &mut Wave, kind: Exchange, to: usize, sources: usize) {
        let [values, selectors, upper_selectors] = &self.sources;
        let exec = wave.exec();
        let is_active = |lane: usize| exec >> lane & 1 != 0;
        // The LDS of GFX10 and GFX11 permutes each half of a wave of 64 by itself.
        let span = if matches!(self.code.processor.generation, 10 | 11) { 32 } else { wave.lanes };
        let addressed =
            |lane: usize, offset: u64| lane / span * span + ((selectors[lane] + offset) / 4) as usize % span;
        let mut scattered: Row = [0; 64];
        if let Exchange::Scatter { offset } = kind {
            (0..wave.lanes)
                .filter(|&lane| is_active(lane))
                .for_each(|lane| scattered[addressed(lane, offset)] = values[lane]);
        }
        let fetch = |from: usize, reads_inactive: bool| (reads_inactive || is_active(from)).then(|| values[from]);
        for lane in (0..wave.lanes).filter(|&lane| is_active(lane)) {
            wave.vectors[to][lane] = match kind {
                Exchange::Rows { crosses, reads_inactive, reads_zero } => {
                    let selector = match sources {
                        2 => selectors[lane],
                        _ => (upper_selectors[lane] << 32 | selectors[lane]) >> (4 * (lane % 16)),
                    };
                    let from = (lane & !15 ^ if crosses { 16 } else { 0 }) + selector as usize % 16;
                    fetch(from, reads_inactive).unwrap_or(if reads_zero { 0 } else { wave.vectors[to][lane] })
                }
                Exchange::Swizzle(pattern) => fetch(lane & 32 | swizzle(pattern, lane as u32 % 32), false).unwrap_or(0),
                Exchange::Gather { offset, reads_inactive } => {
                    fetch(addressed(lane, offset), reads_inactive).unwrap_or(0)
                }
                Exchange::Scatter { .. } => scattered[lane],
                _ => values[lane ^ 32],
            };
        }
    }
}

/// The lane that `ds_swizzle_b32` reads, among 32.
fn swizzle(pattern: u32, lane: u32) -> usize {
    let (mask, middle, top) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    let from = match pattern {
        // The order of an FFT.
        0xe000.. => lane.reverse_bits() >> 27 >> mask.count_ones() | lane & mask,
        // A rotation to the left or the right, within the bits that the mask leaves.
        0xc000.. => lane & mask | (if top & 1 == 0 { lane + middle } else { lane + 32 - middle }) & !mask,
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => (lane & mask | middle) ^ top,
    };
    from as usize % 32
}
