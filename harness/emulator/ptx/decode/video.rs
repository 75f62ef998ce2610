//! The video instructions, which work on the bytes and halves of a register.

use super::integer::is_word;
use super::{Decoder, UNKNOWN, require};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::special;
use crate::emulator::ptx::read::tokens::is_dotted;
use crate::emulator::ptx::types::{B32, Type, U32, ones};

type Operation = fn(i128, i128) -> i128;

const COMPARISONS: [(&str, Operation); 6] = [
    (".eq", |a, b| (a == b).into()),
    (".ne", |a, b| (a != b).into()),
    (".lt", |a, b| (a < b).into()),
    (".le", |a, b| (a <= b).into()),
    (".gt", |a, b| (a > b).into()),
    (".ge", |a, b| (a >= b).into()),
];

/// The types of a video instruction, and what it does to each pair of elements.
#[derive(Clone, Copy)]
struct Video {
    result: Type,
    left: Type,
    right: Type,
    operation: Operation,
    saturates: bool,
}

impl Video {
    /// Works on the lowest elements of `a` and `b`, with these widths for the result and for each of them.
    fn apply(self, [result, left, right]: [u32; 3], a: u64, b: u64) -> i128 {
        let exact =
            (self.operation)(Type { bits: left, ..self.left }.value(a), Type { bits: right, ..self.right }.value(b));
        let result = Type { bits: result, ..self.result };
        if self.saturates { result.value(result.saturate(exact)) } else { exact }
    }
}

impl Decoder<'_, '_> {
    pub(super) fn video(&mut self, opcode: &str) -> Result<()> {
        let (name, count) = match opcode.split_at(opcode.len() - 1) {
            (name, "2") => (name, 2),
            (name, "4") => (name, 4),
            _ => (opcode, 1),
        };
        let operation: Operation = match name {
            "vadd" => |a, b| a + b,
            "vsub" => |a, b| a - b,
            "vabsdiff" => |a, b| (a - b).abs(),
            "vmin" => i128::min,
            "vmax" => i128::max,
            "vavrg" if count > 1 => |a, b| (a + b + i128::from(a + b >= 0)) >> 1,
            "vset" => self.choose(&COMPARISONS).ok_or(UNKNOWN)?,
            "vshl" if count == 1 && self.flag(".clamp") => |a, b| a << b.clamp(0, 32),
            "vshl" if count == 1 && self.flag(".wrap") => |a, b| a << (b & 31),
            "vshr" if count == 1 && self.flag(".clamp") => |a, b| a >> b.clamp(0, 32),
            "vshr" if count == 1 && self.flag(".wrap") => |a, b| a >> (b & 31),
            _ => return Err(UNKNOWN),
        };
        let result = if name == "vset" { U32 } else { self.ty(is_word)? };
        let (left, right, saturates) = (self.ty(is_word)?, self.ty(is_word)?, self.flag(".sat"));
        let video = Video { result, left, right, operation, saturates };
        if count == 1 { self.scalar_video(video) } else { self.simd_video(video, count) }
    }

    /// Takes a selector such as `.b3210`, as the width of its elements and their numbers from the lowest up.
    fn selector(&mut self) -> Result<Option<(u32, Vec<u32>)>> {
        if !is_dotted(self.reader.tokens.peek()) {
            return Ok(None);
        }
        let (bits, digits) = match self.reader.tokens.take().split_at_checked(2) {
            Some((".b", digits)) => (8, digits),
            Some((".h", digits)) => (16, digits),
            _ => return Err(UNKNOWN),
        };
        let numbers: Option<_> = digits.chars().rev().map(|digit| digit.to_digit(64 / bits)).collect();
        Ok(Some((bits, numbers.ok_or(UNKNOWN)?)))
    }

    /// Takes a selector of one element, as its width and its position.
    fn part(&mut self) -> Result<(u32, u32)> {
        let (bits, numbers) = self.selector()?.unwrap_or((32, vec![0]));
        require(numbers.len() == 1 && numbers[0] * bits < 32)?;
        Ok((bits, numbers[0] * bits))
    }

    fn scalar_video(&mut self, video: Video) -> Result<()> {
        let second = self.choose::<Operation>(&[(".add", |a, b| a + b), (".min", i128::min), (".max", i128::max)]);
        let (to, (bits, position)) = (self.destination(B32)?, self.part()?);
        let (a, left, b, right) = (self.source(B32)?, self.part()?, self.source(B32)?, self.part()?);
        require(second.is_none() || bits == 32)?;
        let c = if second.is_some() || bits < 32 { self.source(B32)? } else { special::ZERO };
        self.emit(to, &[a, b, c], move |[a, b, c, _]| {
            let (value, mask) =
                (video.apply([bits, left.0, right.0], a >> left.1, b >> right.1), ones(bits) << position);
            match second {
                Some(second) => second(value, video.result.value(c)) as u64,
                None => c & !mask | (value as u64) << position & mask,
            }
        });
        Ok(())
    }

    fn simd_video(&mut self, video: Video, count: u32) -> Result<()> {
        let (bits, accumulates) = (32 / count, self.flag(".add"));
        let elements = |decoder: &mut Self, first: u32| {
            let (found, numbers) = decoder.selector()?.unwrap_or((bits, (first..first + count).collect()));
            require(found == bits).map(|()| numbers)
        };
        let (to, written) = (self.destination(B32)?, elements(self, 0)?);
        let (a, left, b, right) = (self.source(B32)?, elements(self, 0)?, self.source(B32)?, elements(self, count)?);
        require([&left, &right].iter().all(|numbers| numbers.len() == count as usize))?;
        require(written.is_sorted_by(|low, high| low < high) && written.iter().all(|index| *index < count))?;
        let c = self.source(B32)?;
        self.emit(to, &[a, b, c], move |[a, b, c, _]| {
            let both = b << 32 | B32.extend(a);
            written.iter().fold(c, |result, &index| {
                let (a, b) = (both >> (left[index as usize] * bits), both >> (right[index as usize] * bits));
                let (value, mask) = (video.apply([bits; 3], a, b) as u64, ones(bits) << (index * bits));
                if accumulates { result.wrapping_add(value) } else { result & !mask | value << (index * bits) & mask }
            })
        });
        Ok(())
    }
}
