//! Where numbers lie in memory. The rules are those of "Offset and Stride Assignment" in the
//! Vulkan specification.

use std::rc::Rc;

use super::fault::{Parsed, refuse};
use crate::job::Scalar;
use crate::job::pipeline::{Format, Numeric};

/// The most numbers in one element.
pub const MAX_SLOTS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Std430,
    Std140,
}

impl Rules {
    /// The alignment of an array or a struct.
    fn widen(self, align: usize) -> usize {
        if self == Self::Std140 { align.max(16) } else { align }
    }
}

/// One number of an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub offset: usize,
    pub scalar: Scalar,
    /// Which component of its vector it is.
    pub lane: usize,
}

/// One element of a buffer.
#[derive(Clone, Debug)]
pub struct Layout {
    /// At least one, in the order in which a script lists them. Offsets rise, except in a row-major matrix.
    pub slots: Rc<[Slot]>,
    /// Where the next member of a struct may start.
    size: usize,
    align: usize,
    /// Where the next element starts.
    pub stride: usize,
    /// How a device reads it as a texel or a vertex attribute, if it can.
    pub format: Option<Format>,
}

impl Layout {
    pub fn vector(scalar: Scalar, lanes: usize) -> Self {
        let slots = (0..lanes).map(|lane| Slot { offset: lane * scalar.size(), scalar, lane }).collect();
        let align = lanes.next_power_of_two() * scalar.size();
        Self { slots, size: lanes * scalar.size(), align, stride: align, format: Format::of(scalar, lanes) }
    }

    /// Components are given as they are stored: a packed format takes one integer for all of them, and
    /// one with depth and stencil takes the depth.
    pub fn of_format(format: Format) -> Self {
        let components = format.components();
        let plain = !format.has('D') && components.iter().all(|component| component.bits == components[0].bits);
        let packed = !plain || format.to_string().contains("_PACK");
        let (lanes, size) =
            if packed { (1, format.planes()[0]) } else { (components.len(), components[0].bits as usize / 8) };
        let widths = match components[0].numeric {
            Numeric::Sfloat => [Scalar::F16, Scalar::F16, Scalar::F32, Scalar::F64],
            Numeric::Snorm | Numeric::Sscaled | Numeric::Sint if !packed => {
                [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]
            }
            _ => [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64],
        };
        Self { format: Some(format), ..Self::vector(widths[size.ilog2() as usize], lanes) }
    }

    /// As an element of an array, whose stride the rules give unless `stride` does.
    pub fn in_array(self, rules: Rules, stride: Option<usize>) -> Parsed<Self> {
        let align = rules.widen(self.align);
        let stride = stride.unwrap_or(self.size.next_multiple_of(align));
        if stride < self.size {
            refuse!("a stride of {stride} is less than the {} bytes that it must hold", self.size);
        }
        Ok(Self { size: stride, align, stride, ..self })
    }

    /// An array of columns.
    pub fn matrix(column: Self, columns: usize, rules: Rules, stride: Option<usize>) -> Parsed<Self> {
        let column = column.in_array(rules, stride)?;
        let size = columns * column.stride;
        let slots = (0..columns).flat_map(|index| column.slots_at(index * column.stride)).collect();
        Ok(Self { slots, size, stride: size, format: None, ..column })
    }

    /// An array of rows, whose numbers are still listed column by column.
    pub fn row_major(scalar: Scalar, columns: usize, rows: usize, rules: Rules) -> Parsed<Self> {
        let stored = Self::matrix(Self::vector(scalar, columns), rows, rules, None)?;
        let slot = |index: usize| Slot { lane: index % rows, ..stored.slots[index % rows * columns + index / rows] };
        Ok(Self { slots: (0..columns * rows).map(slot).collect(), ..stored })
    }

    /// A struct of members, each at its own offset or else where the rules put it.
    pub fn structure(members: &[(Self, Option<usize>)], rules: Rules, stride: Option<usize>) -> Parsed<Self> {
        let (mut slots, mut size, mut align) = (Vec::new(), 0usize, 1);
        for (member, offset) in members {
            let offset = offset.unwrap_or(size.next_multiple_of(member.align));
            if offset < size {
                refuse!("a member at offset {offset} overlaps the one before it, which ends at {size}");
            }
            slots.extend(member.slots_at(offset));
            (size, align) = (offset + member.size, align.max(member.align));
            if slots.len() > MAX_SLOTS || size > u32::MAX as usize {
                refuse!("the struct is past the limit of {MAX_SLOTS} numbers or of 4 GiB");
            }
        }
        if slots.is_empty() {
            refuse!("a struct needs a member");
        }
        Self { slots: slots.into(), size, align, stride: size, format: None }.in_array(rules, stride)
    }

    fn slots_at(&self, start: usize) -> impl Iterator<Item = Slot> {
        self.slots.iter().map(move |slot| Slot { offset: start + slot.offset, ..*slot })
    }

    /// The slots of one element after another, from `start` on.
    pub fn slots_from(&self, start: usize) -> impl Iterator<Item = Slot> {
        (0..).flat_map(move |index| self.slots_at(start + index * self.stride))
    }

    /// The bytes of an element's numbers, without padding.
    pub fn used(&self) -> usize {
        self.slots.iter().map(|slot| slot.scalar.size()).sum()
    }

    /// How many elements `numbers` numbers make.
    pub fn count(&self, numbers: usize) -> Parsed<usize> {
        if !numbers.is_multiple_of(self.slots.len()) {
            refuse!("{numbers} values do not make whole elements of {} values each", self.slots.len());
        }
        Ok(numbers / self.slots.len())
    }

    /// Puts the padding into encoded elements.
    pub fn spread(&self, mut encoded: &[u8]) -> Vec<u8> {
        if self.used() == self.stride {
            return encoded.to_vec();
        }
        let mut bytes = vec![0; encoded.len() / self.used() * self.stride];
        for slot in self.slots_from(0) {
            let Some(number) = encoded.split_off(..slot.scalar.size()) else { break };
            bytes[slot.offset..][..number.len()].copy_from_slice(number);
        }
        bytes
    }
}
