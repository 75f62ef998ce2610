//! Guard bytes, which show a write outside a buffer.

use crate::job::{Buffer, Stop};

/// The least length of a fence, in bytes.
const LENGTH: usize = 256;
const BYTE: u8 = 0xa7;

/// Where a buffer's contents lie within its allocation.
#[derive(Clone, Copy, Debug)]
pub struct Fenced {
    /// The bytes before the contents, at which the kernel's pointer or binding starts.
    pub offset: usize,
    pub length: usize,
    after: usize,
}

impl Fenced {
    /// `alignment` is that of an offset into an allocation.
    pub fn new(buffer: &Buffer, alignment: usize) -> Self {
        let fence = if buffer.guarded { LENGTH } else { 0 };
        let offset = fence.next_multiple_of(alignment.max(1));
        Self { offset, length: buffer.bytes.len(), after: fence }
    }

    /// A buffer with no fences, whatever it asks for.
    pub fn bare(buffer: &Buffer) -> Self {
        Self { offset: 0, length: buffer.bytes.len(), after: 0 }
    }

    /// The size of the allocation.
    pub fn size(self) -> usize {
        self.offset + self.length + self.after
    }

    /// The initial bytes of the allocation.
    pub fn wrap(self, contents: &[u8]) -> Vec<u8> {
        let mut bytes = vec![BYTE; self.size()];
        bytes[self.offset..][..self.length].copy_from_slice(contents);
        bytes
    }

    /// Room for the contents. It is filled so that its pages exist before a transfer is timed.
    pub fn room(self) -> Vec<u8> {
        vec![0xcd; self.length]
    }

    /// The offset and length of each fence.
    pub fn fences(self) -> [(usize, usize); 2] {
        [(0, self.offset), (self.offset + self.length, self.after)]
    }

    /// Whether bytes that were read from fences are as they were written.
    pub fn untouched(bytes: &[u8]) -> bool {
        bytes.iter().all(|&byte| byte == BYTE)
    }

    /// Whether both fences are whole. `read` fills a slice from an offset into the allocation.
    pub fn is_whole(self, read: impl Fn(usize, &mut [u8]) -> Result<(), Stop>) -> Result<bool, Stop> {
        for (offset, length) in self.fences() {
            let mut fence = vec![0; length];
            if length > 0 {
                read(offset, &mut fence)?;
            }
            if !Self::untouched(&fence) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
