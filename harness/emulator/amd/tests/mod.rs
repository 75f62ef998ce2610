//! Runs instructions as the disassembler prints them, with no tool and no code object.

mod alu;
mod launches;
mod waves;

use super::Processor;
use super::code::Code;
use super::execute::{self, Mode, Wave};
use super::instruction::EXEC;
use super::meaning::ones;
use crate::emulator::{Error, Memory};

/// Lines are parted by `;` and have 4 bytes each. One whose encoding matters ends in `@` and that word.
fn code(processor: &str, lines: &str) -> Code {
    let processor = (0..256).filter_map(Processor::of_machine).find(|known| known.name == processor).unwrap();
    let line = |(index, line): (usize, &str)| {
        let (text, word) = line.split_once('@').unwrap_or((line, "0"));
        format!("\t{text} // {:012X}: {word:0>8}\n", 4 * index)
    };
    let listing: String = lines.split(';').chain(["s_endpgm"]).enumerate().map(line).collect();
    Code::read(&listing, 0, processor).unwrap()
}

/// Runs one wave, in which `prepare` has set registers. It has a compiler's default mode, and 64 bytes of LDS.
fn run(processor: &str, lines: &str, prepare: impl FnOnce(&mut Wave)) -> Result<Wave, Error> {
    let code = code(processor, lines);
    let mut wave = Wave::new(if code.processor.generation == 9 { 64 } else { 32 }, 16, 0);
    wave.mode = Mode(0x3f0);
    wave.set_pair(EXEC, ones(wave.lanes as u32));
    prepare(&mut wave);
    let mut waves = [wave];
    execute::group(&code, &mut waves, &mut [0; 64], &mut Memory::default())
        .map_err(|stopped| stopped.error(&code, [0; 3], |thread| [thread, 0, 0]))?;
    let [wave] = waves;
    Ok(wave)
}

/// The kind of a fault, or the whole of another error.
fn what(error: Error) -> String {
    if let Error::Fault(fault) = error { fault.what } else { error.to_string() }
}

#[test]
fn each_listed_processor_has_a_machine_number() {
    let mut known: Vec<_> = (0..256).filter_map(Processor::of_machine).map(|processor| processor.name).collect();
    known.sort_by_key(|name| (name.len(), *name));
    assert_eq!(known, super::PROCESSORS);
}

#[test]
fn what_is_not_understood_is_an_error_once_it_is_reached() {
    for line in [
        "v_frobnicate_b32 v0, v1",
        ".long 0xffffffff",
        "v_add_f32_e64 v0, v1, v2 wobble",
        "v_add_f32_e64 v0, v1, v2, v3",
        "v_add_f32_e64 v0, v1, src_lds_direct",
        "v_add_f32_e64 v0, v1, v2 op_sel:[1,0,0]",
        "v_add_f64 v[0:1], v2, v[4:5]",
        "v_mad_u64_u32 v[0:1], null, v2, v3, 0 clamp",
        "v_pk_add_u16 v0, v1, v2 neg_lo:[1,0]",
        "v_mov_b32_dpp v0, v1 row_bcast:7 row_mask:0xf bank_mask:0xf",
        "ds_add_u32 v0, v1 gds",
        "global_load_b32 v0, v[0:1], off lds",
        "s_mov_b32 s0, v0",
    ] {
        assert_eq!(run("gfx1100", line, |_| ()).err(), Some(Error::Unimplemented(format!("`{line}`"))));
        assert!(run("gfx1100", &format!("s_branch 1@1;{line}"), |_| ()).is_ok());
    }
    let matrix = run("gfx942", "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, a[0:3]", |_| ());
    assert_eq!(matrix.err(), Some(Error::Unsupported("v_mfma_f32_4x4x1_16b_f32".into())));
}

#[test]
fn malformed_input_is_an_error() {
    for image in [&b""[..], b"\x7fELF\x02\x01\x01\x40\x02", &[0xff; 200]] {
        assert!(matches!(super::load(image, "", &mut Memory::default()), Err(Error::Malformed(_))));
    }
    let processor = code("gfx900", "").processor;
    for listing in ["\ts_nop 0 // 10", "\ts_nop 0 // 10:", "\ts_nop 0 // 10: BF800000\n\ts_nop 0 // 12: BF800000"] {
        assert!(matches!(Code::read(listing, 0, processor), Err(Error::Malformed(_))), "{listing}");
    }
}
