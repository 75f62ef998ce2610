//! PNG files. A palette is looked up, a transparent colour becomes alpha, and samples of fewer than 8 bits are
//! stretched to 8. Gamma and colour profiles are ignored.

use std::io::Cursor;

use crate::job::Scalar;

const MAX_PIXELS: u64 = if cfg!(fuzzing) { 1 << 12 } else { 1 << 24 };

fn reader(file: &[u8]) -> Result<png::Reader<Cursor<&[u8]>>, String> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("{width}x{height} is more than the limit of {MAX_PIXELS} pixels"));
    }
    decoder.read_info().map_err(unreadable)
}

fn unreadable(error: png::DecodingError) -> String {
    format!("it cannot be read as a PNG file: {error}")
}

/// The type of a sample, and the rows, columns and channels.
pub fn header(file: &[u8]) -> Result<(Scalar, Vec<usize>), String> {
    let reader = reader(file)?;
    let ((width, height), (colour, depth)) = (reader.info().size(), reader.output_color_type());
    let scalar = if depth == png::BitDepth::Sixteen { Scalar::U16 } else { Scalar::U8 };
    Ok((scalar, vec![height as usize, width as usize, colour.samples()]))
}

/// Fills `to` with little-endian samples, `lanes` for each pixel. The file has no more channels than that.
pub fn pixels(file: &[u8], lanes: usize, mut to: Vec<u8>) -> Result<Vec<u8>, String> {
    let frame = reader(file)?.next_frame(&mut to).map_err(unreadable)?;
    let (channels, size) = (frame.color_type.samples(), frame.bit_depth as usize / 8);
    if size == 2 {
        to.chunks_mut(2).for_each(<[u8]>::reverse);
    }
    // Where each lane comes from. `OPAQUE` is past every channel that is copied.
    const OPAQUE: usize = 3;
    let sources = match (channels, lanes) {
        _ if channels == lanes => return Ok(to),
        (1, 2) => [0, OPAQUE, 0, 0],
        (1, _) => [0, 0, 0, OPAQUE],
        (2, _) => [0, 0, 0, 1],
        _ => [0, 1, 2, OPAQUE],
    };
    // From the end, so that no pixel is overwritten before it has moved.
    for index in (0..to.len() / (lanes * size)).rev() {
        let mut pixel = [u8::MAX; 8];
        pixel[..channels * size].copy_from_slice(&to[index * channels * size..][..channels * size]);
        for (sample, source) in to[index * lanes * size..][..lanes * size].chunks_mut(size).zip(sources) {
            sample.copy_from_slice(&pixel[source * size..][..size]);
        }
    }
    Ok(to)
}
