//! The expected and the actual elements of a failed check, as `.npy` files.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::sync::Arc;

use super::Finding;
use crate::job::{Role, Scalar};

/// The largest array that is saved whole, in bytes.
const MAX_WHOLE: usize = 64 << 20;
/// How much of a larger one is saved.
const WINDOW: usize = 4 << 20;
/// How many elements are written at a time. They make whole pixels of any number of channels.
const CHUNK: usize = 12 << 12;

/// An array in a temporary file without a name, since the next attempt needs the memory.
#[derive(Clone, Debug)]
pub struct SavedArray {
    pub role: Role,
    pub size: u64,
    file: Arc<File>,
}

impl SavedArray {
    pub fn copy_to(&self, to: &mut impl Write) -> io::Result<()> {
        let mut file = &*self.file;
        file.rewind()?;
        io::copy(&mut file, to).map(drop)
    }

    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy_to(&mut bytes).map(|()| bytes)
    }
}

/// Adds both arrays to `finding`. `append` gives the bytes of a range of elements.
pub(super) fn save(
    finding: &mut Finding,
    scalar: Scalar,
    sides: &[usize],
    worst: usize,
    append: impl Fn(Role, Range<usize>, &mut Vec<u8>),
) {
    let count: usize = sides.iter().product();
    let (mut shape, mut range) = (sides.to_vec(), 0..count);
    if count * scalar.size() > MAX_WHOLE {
        let most = WINDOW / scalar.size();
        // The leading dimensions are joined until a row fits.
        let row_of = |joined: usize| sides[joined..].iter().product::<usize>();
        let joined = (1..sides.len()).find(|&joined| row_of(joined) <= most).unwrap_or(sides.len());
        let (row, rest) = (row_of(joined), &sides[joined..]);
        let rows = most / row;
        let first = (worst / row).saturating_sub(rows / 2).min(count / row - rows);
        (shape, range) = ([&[rows], rest].concat(), first * row..(first + rows) * row);
        let rest: String = rest.iter().map(|side| format!(", {side}")).collect();
        let reshaped = if joined > 1 { format!(".reshape(-1{rest})") } else { String::new() };
        finding.detail += &format!("\nthe .npy files hold only {reshaped}[{first}:{}], around the worst", first + rows);
    }
    let write = |role| {
        let mut file = tempfile::tempfile()?;
        let mut bytes = header(scalar, &shape);
        for start in range.clone().step_by(CHUNK) {
            append(role, start..range.end.min(start + CHUNK), &mut bytes);
            file.write_all(&bytes)?;
            bytes.clear();
        }
        Ok(SavedArray { role, size: file.stream_position()?, file: file.into() })
    };
    match Role::ARRAYS.into_iter().map(write).collect::<io::Result<_>>() {
        Ok(arrays) => finding.arrays = arrays,
        Err(error) => finding.detail += &format!("\nthe .npy files could not be written: {error}"),
    }
}

/// Version 1.0 of the format, padded so that the elements start at a multiple of 64 bytes.
fn header(scalar: Scalar, shape: &[usize]) -> Vec<u8> {
    let sides: String = shape.iter().map(|side| format!("{side},")).collect();
    let text = format!("{{'descr': '<{}', 'fortran_order': False, 'shape': ({sides})}}", scalar.dtype());
    let width = (text.len() + 11).next_multiple_of(64) - 11;
    [b"\x93NUMPY\x01\x00", &(width as u16 + 1).to_le_bytes()[..], format!("{text:width$}\n").as_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Outcome;

    #[test]
    fn of_a_large_array_the_rows_around_the_worst_element_are_saved() {
        let table: [(&[usize], _, _, _); 4] = [
            (&[2, 3], 5, "(2,3,)", ""),
            (&[32768, 1024], 5000 * 1024, "(1024,1024,)", "only [4488:5512]"),
            (&[2, 16384, 1024], (1 << 25) - 1, "(1024,1024,)", "only .reshape(-1, 1024)[31744:32768]"),
            (&[1 << 25], 0, "(1048576,)", "only [0:1048576]"),
        ];
        for (sides, worst, shape, note) in table {
            let mut finding = Finding::checked(Outcome::Wrong, "");
            save(&mut finding, Scalar::F32, sides, worst, |_, range, file| {
                file.extend(range.contains(&worst).then_some(1))
            });
            let mut header = finding.arrays[1].bytes().unwrap();
            assert_eq!(header.pop(), Some(1));
            assert!(header.len().is_multiple_of(64) && String::from_utf8_lossy(&header).contains(shape), "{sides:?}");
            assert!(
                finding.detail.contains(note) && finding.detail.is_empty() == note.is_empty(),
                "{}",
                finding.detail
            );
        }
    }
}
