//! numpy's file format: <https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html>.

use std::sync::LazyLock;

use regex::Regex;

use crate::job::Scalar;

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// numpy itself reads no longer header unless it is told to.
const MAX_HEADER_BYTES: usize = 10_000;

/// The three entries of the header, which is a Python dictionary.
static ENTRIES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [("descr", r#"['"]([^'"]*)['"]"#), ("fortran_order", "(True|False)"), ("shape", r"\(([^()]*)\)")]
        .map(|(key, value)| Regex::new(&format!(r#"['"]{key}['"] *: *{value}"#)).expect("the pattern is valid"))
});

/// The elements as the file has them.
pub struct Body<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
    /// Whether the first dimension is the fastest.
    is_fortran: bool,
}

/// The type, the shape and the elements, whose number has been checked.
pub fn header(file: &[u8]) -> Result<(Scalar, Vec<usize>, Body<'_>), String> {
    let cut = || "the file ends inside its header".to_owned();
    let (length, rest) = match file.strip_prefix(MAGIC).ok_or("it is no `.npy` file; write it with `numpy.save`")? {
        [1, 0, rest @ ..] => rest.split_at_checked(2).ok_or_else(cut)?,
        [2 | 3, 0, rest @ ..] => rest.split_at_checked(4).ok_or_else(cut)?,
        [major, minor, ..] => return Err(format!("version {major}.{minor} of the `.npy` format is unknown")),
        _ => return Err(cut()),
    };
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > MAX_HEADER_BYTES {
        return Err(format!("its header is longer than the limit of {MAX_HEADER_BYTES} bytes"));
    }
    let (text, bytes) = rest.split_at_checked(length).ok_or_else(cut)?;
    let text = String::from_utf8_lossy(text);
    let [dtype, order, sides] = ENTRIES.each_ref().map(|entry| Some(entry.captures(&text)?.get(1)?.as_str()));
    let (order, sides) = order.zip(sides).ok_or("its header lacks `fortran_order` or `shape`")?;
    let dtype = dtype.ok_or("its elements are not plain numbers; save each field as an array of its own")?;

    let code = dtype.strip_prefix(['<', '>', '|', '=']).unwrap_or(dtype);
    let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.dtype() == code).or((code == "b1").then_some(Scalar::U8));
    let scalar = scalar.ok_or_else(|| format!("its dtype {dtype:?} is no integer or float of up to 64 bits"))?;
    // Python 2 writes an `L` after a long integer.
    let shape = sides.trim().split_terminator(',').map(|side| side.trim().trim_end_matches('L').parse().ok());
    let shape: Vec<usize> = shape.collect::<Option<_>>().ok_or_else(|| format!("({sides}) is no shape"))?;
    if shape.iter().try_fold(scalar.size(), |bytes, side| bytes.checked_mul(*side)) != Some(bytes.len()) {
        return Err(format!("its {} bytes are not the {} elements of the shape ({sides})", bytes.len(), scalar.name()));
    }
    Ok((scalar, shape, Body { bytes, is_big_endian: dtype.starts_with('>'), is_fortran: order == "True" }))
}

impl<'a> Body<'a> {
    /// The elements, if they are little-endian and in C's order already.
    pub fn plain(&self) -> Option<&'a [u8]> {
        (!self.is_big_endian && !self.is_fortran).then_some(self.bytes)
    }

    /// Fills `to` with the elements of `size` bytes, little-endian and in C's order.
    pub fn reordered(&self, size: usize, shape: &[usize], mut to: Vec<u8>) -> Vec<u8> {
        let sides: Vec<_> = shape.iter().copied().filter(|side| *side > 1).collect();
        for (index, element) in to.chunks_mut(size).enumerate() {
            let transposed = |(rest, place), side: &usize| (rest / side, place * side + rest % side);
            let place = if self.is_fortran { sides.iter().rev().fold((index, 0), transposed).1 } else { index };
            element.copy_from_slice(&self.bytes[place * size..][..size]);
            if self.is_big_endian {
                element.reverse();
            }
        }
        to
    }
}
