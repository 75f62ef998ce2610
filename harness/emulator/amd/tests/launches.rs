//! Whole launches, with a descriptor that is written by hand.

use super::{code, what};
use crate::emulator::amd::dispatch;
use crate::emulator::amd::object::{Argument, Descriptor, Kernel, Metadata};
use crate::emulator::{Error, Launch, Memory};

/// Launches 2 groups of 40 by 2 threads on a buffer of 7 words, and returns the first. The scratch descriptor is in
/// `s[0:3]`, the buffer in `s[6:7]`, and the group's id and the scratch offset are in `s8` and `s9`.
fn launch(processor: &str, lines: &str) -> Result<u32, Error> {
    let arguments = [(0, 8, "global_buffer"), (8, 2, "hidden_group_size_y")];
    let arguments = arguments.map(|(offset, size, kind)| Argument { offset, size, kind: kind.into() }).into();
    let descriptor = Descriptor {
        group_segment_size: 4,
        private_segment_size: 16,
        rsrc1: 3,
        rsrc2: 1 | 8 << 1 | 1 << 7 | 1 << 11,
        properties: 1 | 1 << 3 | 1 << 10,
        preload: 2,
        ..Descriptor::default()
    };
    let kernel = Kernel { metadata: Metadata { argument_bytes: 12, arguments, ..Metadata::default() }, descriptor };
    let mut memory = Memory::default();
    let buffer = memory.allocate(28).unwrap();
    memory.bytes_mut(buffer, 28).unwrap().fill(0);
    let arguments = &[&buffer.to_le_bytes()[..]];
    let launch = Launch { kernel: "", groups: [2, 1, 1], threads: [40, 2, 1], dynamic_shared_bytes: 0, arguments };
    // The first 256 bytes are skipped, since the arguments are preloaded.
    let lines = format!("{}v_mov_b32_e32 v7, 0;{lines}", "s_trap 2@2;".repeat(64));
    dispatch::run(&code(processor, &lines), &kernel, &launch, &mut memory)?;
    Ok(u32::from_le_bytes(memory.bytes(buffer, 4).unwrap().try_into().unwrap()))
}

#[test]
fn kernels_start_with_what_the_descriptor_asks_for() {
    let sum = |lines: &str| format!("{lines}; s_waitcnt vmcnt(0) lgkmcnt(0); global_atomic_add v7, v2, s[6:7]");
    let through_scratch = "s_add_u32 s0, s0, s9; s_addc_u32 s1, s1, 0; s_movk_i32 s32, 0x100@100;
        buffer_store_dword v1, off, s[0:3], s32 offset:8; buffer_load_dword v2, v7, s[0:3], 0 offen offset:12";
    let through_aperture = "scratch_store_b32 off, v0, off offset:4; s_mov_b64 s[0:1], src_private_base;
        v_mov_b32_e32 v8, s1; flat_load_u8 v2, v[7:8] offset:5";
    for (processor, lines, expected) in [
        ("gfx900", "v_mov_b32_e32 v2, v0", 4 * 780),
        ("gfx900", "v_mov_b32_e32 v2, v1", 80),
        ("gfx1100", "v_lshrrev_b32_e32 v2, 10, v0", 80),
        ("gfx900", "v_mov_b32_e32 v2, s8", 80),
        ("gfx1201", "v_mov_b32_e32 v2, ttmp9", 80),
        ("gfx900", "global_load_ushort v2, v7, s[4:5] offset:8", 320),
        ("gfx900", through_scratch, 80),
        ("gfx1100", through_aperture, 80 * 4),
        ("gfx900", "ds_read_u8 v2, v7", 160 * 0xfb),
        // Each wave sees the last thread's store only after the barrier.
        ("gfx900", "ds_write_b32 v7, v1; s_barrier; ds_read_b32 v2, v7", 160),
        (
            "gfx1201",
            "ds_store_b32 v7, v0; s_barrier_signal -1; s_barrier_wait 0xffff@ffff; ds_load_u8 v2, v7",
            160 * 39,
        ),
        // A load that is aligned to its size may end past the buffer.
        (
            "gfx900",
            "global_load_dwordx4 v[8:11], v7, s[6:7] offset:16; s_waitcnt vmcnt(0); v_and_b32_e32 v2, 1, v11",
            160,
        ),
    ] {
        assert_eq!(launch(processor, &sum(lines).replace('\n', "")), Ok(expected), "{lines}");
    }
}

#[test]
fn a_wave_that_spins_lets_the_others_run() {
    let lines = "v_readfirstlane_b32 s0, v1; s_cmp_eq_u32 s0, 0; s_cbranch_scc1 2@2; global_store_dword v7, v1, s[6:7];
        s_endpgm; s_load_dword s0, s[6:7], 0x0; s_waitcnt lgkmcnt(0); s_cmp_eq_u32 s0, 0; s_cbranch_scc1 65532@fffc";
    assert_eq!(launch("gfx900", &lines.replace('\n', "")), Ok(1));
}

#[test]
fn a_fault_names_its_thread_and_its_instruction() {
    let lines = "v_mul_u32_u24_e32 v2, v0, v1; v_mul_u32_u24_e32 v2, s8, v2; global_store_byte v2, v0, s[6:7]";
    let Err(Error::Fault(fault)) = launch("gfx900", lines) else { panic!("no fault") };
    assert_eq!((fault.group, fault.thread, fault.address.unwrap() as u16), ([1, 0, 0], [28, 1, 0], 28));
    assert_eq!(fault.instruction, "`global_store_byte v2, v0, s[6:7]` at offset 0x10c");

    let unordered = "s_load_b32 s0, s[6:7], null; s_load_b32 s1, s[6:7], 0x4; s_waitcnt lgkmcnt(1); s_mov_b32 s2, s0";
    let uncounted =
        "global_load_b32 v1, v7, s[6:7]; global_store_b32 v7, v7, s[6:7]; s_waitcnt vmcnt(1); v_not_b32 v2, v1";
    assert_eq!(launch("gfx900", uncounted), Ok(0));
    let barrier = "s_barrier_signal -1; s_barrier_wait 0xffff@ffff";
    assert_eq!(launch("gfx1201", &format!("s_mov_b32 exec_lo, 0; {barrier}")), Ok(0));
    for (lines, expected) in [
        (unordered, "a register is used before its load was waited for"),
        (uncounted, "a register is used before its load was waited for"),
        ("s_load_b32 s0, s[6:7], 0x2", "a scalar load of 4 bytes is misaligned"),
        ("global_load_b128 v[0:3], v7, s[6:7] offset:20", "a load of 16 bytes is out of bounds"),
        ("scratch_store_b32 off, v0, off offset:16", "a store of 4 bytes in scratch is out of bounds"),
        ("s_barrier_wait 0xffff@ffff", "a wave waits at a barrier that some never signal"),
        (&format!("s_bitset0_b32 exec_lo, 3; {barrier}"), "some threads never reach a barrier"),
        (&format!("s_cmp_eq_u32 exec_lo, -1; s_cbranch_scc1 2@2; {barrier}"), "some threads never reach a barrier"),
    ] {
        assert_eq!(launch("gfx1201", lines).map_err(what), Err(expected.into()), "{lines}");
    }
}
