use png::{BitDepth, ColorType};

use super::{Array, DataFiles, Node, Scalar, Scope, Unlowered, npy::MAGIC};

/// The shape and the elements of the file `name`, or the error.
fn read(name: &str, file: &[u8], keys: &str, wanted: Scalar, lanes: usize) -> String {
    let root = Node::parse("".as_ref(), &format!("input = {{ file = '{name}'{keys} }}")).unwrap();
    let files = DataFiles::from([(name.to_owned(), file.into())]);
    let described = || -> Result<_, Unlowered> {
        let array = Array::open(&root.entries()[0], wanted, &mut Scope::default(), &files)?.unwrap();
        let array = array.with_lanes(lanes)?;
        let bytes = array.elements(wanted)?;
        let numbers = (0..array.len()).map(|index| format!(" {}", wanted.number(wanted.element(&bytes, index))));
        Ok(format!("{:?}{}", array.shape, numbers.collect::<String>()))
    };
    described().unwrap_or_else(|why| why.in_file("".as_ref()).message)
}

fn npy(version: u8, dtype: &str, order: &str, shape: &str, body: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {dtype}, 'fortran_order': {order}, 'shape': {shape}, }}  \n");
    let length = (header.len() as u32).to_le_bytes();
    [MAGIC, &[version, 0], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), body].concat()
}

#[test]
fn an_npy_file_is_read_in_any_version_and_order() {
    let counting: Vec<u8> = (0..12).collect();
    for (file, wanted, expected) in [
        (npy(1, "'<i2'", "False", "(2,)", &[1, 0, 0xfe, 0xff]), Scalar::I16, "[2] 1 -2"),
        (npy(2, "'>f4'", "False", "()", &1.5f32.to_be_bytes()), Scalar::F32, "[] 1.5"),
        (npy(3, "'|b1'", "False", "(1L, 2L)", &[0, 1]), Scalar::U8, "[1, 2] 0 1"),
        (npy(1, "'<V2'", "False", "(1,)", &[0xc0, 0x3f]), Scalar::Bf16, "[1] 1.5"),
        (npy(1, "'|u1'", "True", "(2, 3, 2)", &counting), Scalar::U8, "[2, 3, 2] 0 6 2 8 4 10 1 7 3 9 5 11"),
    ] {
        assert_eq!(read("a.NPY", &file, "", wanted, 1), expected);
        for length in 0..file.len() {
            assert!(read("a.npy", &file[..length], "", wanted, 1).starts_with("`input`: a.npy: "));
        }
    }
}

#[test]
fn another_type_is_refused_unless_it_is_converted() {
    let (double, short) =
        (npy(1, "'<f8'", "False", "(1,)", &1e5f64.to_le_bytes()), npy(1, "'<u2'", "False", "(1,)", &[0xc0, 0x3f]));
    for (name, file, keys, wanted, expected) in [
        ("a.npy", &double, "", Scalar::F32, "it holds f64 elements, not f32"),
        ("a.npy", &double, ", convert = 'values'", Scalar::Bf16, "[1] 99840.0"),
        ("a.npy", &double, ", convert = 'values'", Scalar::F16, "100000.0 does not fit in f16, at i = 0"),
        ("a.npy", &double, ", convert = 'bits'", Scalar::F32, "differ in their width"),
        ("a.npy", &short, ", convert = 'bits'", Scalar::Bf16, "[1] 1.5"),
        ("a.csv", &b"1,2\n".to_vec(), "", Scalar::F32, "it is text"),
        ("a.txt", &b"1\n".to_vec(), "", Scalar::U8, "[2] 49 10"),
        ("a.txt", &vec![7, 0], "", Scalar::U16, "[1] 7"),
        ("a.bin", &short, "", Scalar::U8, "must end in `.npy`"),
        ("a.npy", &npy(1, "'<c8'", "False", "(1,)", &[0; 8]), "", Scalar::F32, "dtype \"<c8\" is no"),
        ("a.npy", &npy(1, "[('x', '<f4')]", "False", "(1,)", &[0; 4]), "", Scalar::F32, "not plain numbers"),
        ("a.npy", &npy(1, "'<f4'", "False", "(4294967296, 4294967296)", &[]), "", Scalar::F32, "its 0 bytes are not"),
    ] {
        let found = read(name, file, keys, wanted, 1);
        assert!(found.contains(expected), "{found}");
    }
}

fn picture(colour: ColorType, depth: BitDepth, row: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[1, 2, 3, 4, 5, 6]);
        encoder.set_trns(&[7]);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    file
}

#[test]
fn a_png_file_is_read_in_any_colour_type_and_depth() {
    use {BitDepth::*, ColorType::*, Scalar::*};
    let table: [(_, _, &[u8], _, _, _); 8] = [
        (Grayscale, Two, &[0b0111_0000], U8, 1, "[1, 2, 1] 85 255"),
        (Grayscale, Sixteen, &[1, 0, 0, 2], U16, 4, "[1, 2, 4] 256 256 256 65535 2 2 2 65535"),
        (GrayscaleAlpha, Eight, &[1, 2, 3, 4], U8, 4, "[1, 2, 4] 1 1 1 2 3 3 3 4"),
        (Indexed, One, &[0b1000_0000], U8, 1, "[1, 2, 4] 4 5 6 255 1 2 3 7"),
        (Rgb, Eight, &[1, 2, 3, 4, 5, 6], U8, 4, "[1, 2, 4] 1 2 3 255 4 5 6 255"),
        (Grayscale, Eight, &[51, 255], F64, 1, "[1, 2, 1] 0.2 1.0"),
        (Grayscale, Eight, &[51, 255], I32, 1, "[1, 2, 1] 51 255"),
        (Rgba, Eight, &[0; 8], U8, 3, "`input`: a.png: a pixel has 4 channels, which do not fit 3 lanes"),
    ];
    for (colour, depth, row, wanted, lanes, expected) in table {
        assert_eq!(read("a.png", &picture(colour, depth, row), ", convert = 'values'", wanted, lanes), expected);
    }
    let whole = picture(Rgb, Sixteen, &[7; 12]);
    // The last 12 bytes only mark the end.
    for length in 0..whole.len() - 12 {
        assert!(read("a.png", &whole[..length], "", U16, 4).starts_with("`input`: a.png: it cannot be read"));
    }
    let mut huge = Vec::new();
    drop(png::Encoder::new(&mut huge, 60_000, 60_000).write_header());
    assert!(read("a.png", &huge, "", U8, 1).contains("more than the limit"));
}
