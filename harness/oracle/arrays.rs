//! The expected and the actual elements of a failed check, as `.npy` files.

use std::ops::Range;

use super::Finding;
use crate::job::{Role, Scalar};

/// The largest array that is saved whole, in bytes.
const MAX_WHOLE: usize = 16 << 20;
/// How much of a larger one is saved. The files are held in memory beside the buffers of the next attempt.
const WINDOW: usize = 256 << 10;

/// Adds both files to `finding`. `append` gives a range of elements, which is made of whole runs of the last of
/// several `sides`, unless such a run is longer than [`WINDOW`].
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
    for role in Role::ARRAYS {
        let mut file = header(scalar, &shape);
        if file.try_reserve_exact(range.len() * scalar.size()).is_ok() {
            append(role, range.clone(), &mut file);
            finding.files.push((role, file));
        }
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
            (&[8192, 1024], 5000 * 1024, "(64,1024,)", "only [4968:5032]"),
            (&[2, 4096, 1024], 8192 * 1024 - 1, "(64,1024,)", "only .reshape(-1, 1024)[8128:8192]"),
            (&[1 << 23], 0, "(65536,)", "only [0:65536]"),
        ];
        for (sides, worst, shape, note) in table {
            let mut finding = Finding::checked(Outcome::Wrong, "");
            save(&mut finding, Scalar::F32, sides, worst, |_, range, _| assert!(range.contains(&worst)));
            let (_, header) = &finding.files[1];
            assert!(header.len() % 64 == 0 && String::from_utf8_lossy(header).contains(shape), "{sides:?}");
            assert!(
                finding.detail.contains(note) && finding.detail.is_empty() == note.is_empty(),
                "{}",
                finding.detail
            );
        }
    }
}
