//! Instructions that involve other lanes, the LDS and the counters.

use super::{run, what};

/// `v0` starts as 99, `v1` as the lane's number and `v2` as four times that. Lane 2 is not active.
#[test]
fn values_move_between_lanes() {
    let dpp = |control: &str| format!("v_mov_b32_dpp v0, v1 {control}");
    let rows: &[(&str, &str, [u64; 5])] = &[
        ("gfx900", &dpp("row_shr:1 row_mask:0xf bank_mask:0xf"), [99, 0, 99, 99, 30]),
        ("gfx900", &dpp("row_shl:1 row_mask:0xf bank_mask:0xf bound_ctrl:1"), [1, 0, 4, 17, 0]),
        ("gfx900", &dpp("row_ror:1 row_mask:0x1 bank_mask:0xf"), [15, 0, 99, 99, 99]),
        ("gfx900", &dpp("row_bcast:15 row_mask:0xa bank_mask:0x1"), [99, 99, 99, 15, 99]),
        ("gfx900", &dpp("wave_ror:1 row_mask:0xf bank_mask:0xf"), [63, 0, 99, 15, 30]),
        ("gfx1030", &dpp("quad_perm:[2,3,0,1] row_mask:0xf bank_mask:0xf fi:1"), [2, 3, 1, 18, 29]),
        ("gfx1030", &dpp("row_xmask:5 row_mask:0xf bank_mask:0xf"), [5, 4, 6, 21, 26]),
        ("gfx1030", &dpp("dpp8:[7,2,0,6,0,0,0,1]"), [7, 0, 6, 23, 25]),
        (
            "gfx1100",
            "v_cmpx_gt_u32 v1, v1 row_half_mirror row_mask:0x1 bank_mask:0xf; v_mov_b32_e32 v0, 1",
            [1, 1, 1, 99, 99],
        ),
        ("gfx1030", "v_permlanex16_b32 v0, v1, 0x1232, -1", [18, 19, 17, 99, 15]),
        ("gfx1030", "v_permlane16_b32 v0, v1, 2, 0 op_sel:[1,0]", [2, 0, 0, 18, 16]),
        ("gfx1030", "v_readlane_b32 s0, v2, 34; v_writelane_b32 v0, s0, 16", [99, 99, 99, 8, 99]),
        ("gfx900", "ds_bpermute_b32 v0, v2, v1 offset:4@4", [1, 0, 4, 17, 32]),
        ("gfx1030", "ds_bpermute_b32 v0, v2, v1 offset:4@4", [1, 0, 4, 17, 0]),
        ("gfx1030", "ds_permute_b32 v0, v2, v1 offset:4@4", [31, 0, 0, 15, 30]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)@41f", [1, 0, 0, 17, 30]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,3,3,0,0)@800f", [3, 3, 0, 19, 28]),
        ("gfx900", "v_mov_b32_e32 v3, 0; ds_add_rtn_u32 v0, v3, v1", [0, 0, 1, 118, 463]),
        ("gfx900", "v_mov_b32_e32 v3, 0; ds_cmpst_rtn_b32 v0, v3, v3, v2", [0, 0, 4, 4, 4]),
        ("gfx1100", "v_mov_b32_e32 v3, 0; ds_cmpstore_rtn_b32 v0, v3, v2, v3", [0, 0, 4, 4, 4]),
    ];
    for &(processor, lines, expected) in rows {
        let wave = run(processor, lines, |wave| {
            wave.set_mask(super::EXEC, !4);
            wave.vectors[0].fill(99);
            wave.vectors[1] = std::array::from_fn(|lane| lane as u64);
            wave.vectors[2] = std::array::from_fn(|lane| 4 * lane as u64);
        });
        let row = wave.unwrap().vectors[0];
        assert_eq!([0, 1, 3, 16, 31].map(|lane| row[lane]), expected, "{lines}");
    }
}

#[test]
fn what_is_undefined_faults() {
    const EARLY: &str = "a register is used before its load was waited for";
    let two_loads = |rest: &str| format!("ds_load_b32 v1, v0; ds_load_b32 v2, v0; {rest}");
    let rows: &[(&str, Option<&str>)] = &[
        (&two_loads("s_waitcnt lgkmcnt(1); v_mov_b32_e32 v3, v1"), None),
        (&two_loads("s_waitcnt lgkmcnt(1); v_mov_b32_e32 v3, v2"), Some(EARLY)),
        (&two_loads("s_waitcnt vmcnt(0); v_mov_b32_e32 v1, 0"), Some(EARLY)),
        (&two_loads("ds_store_b32 v0, v0; s_wait_dscnt 0x1@1; v_mov_b32_e32 v3, v2"), None),
        (&two_loads("ds_load_b32 v1, v0"), None),
        ("ds_load_u16_d16 v1, v0; v_mov_b16_e32 v2.l, v1.h; ds_store_b16_d16_hi v0, v1", None),
        ("ds_load_u16_d16 v1, v0; v_mov_b16_e32 v2.l, v1.l", Some(EARLY)),
        ("ds_load_b96 v[1:3], v0 offset:53", Some("a load of 12 bytes in LDS is out of bounds")),
        ("ds_load_u8 v1, v0 offset:64", Some("a load of 1 byte in LDS is out of bounds")),
        ("ds_store_2addr_b32 v0, v0, v0 offset1:15", None),
        ("ds_store_2addr_b32 v0, v0, v0 offset1:16", Some("a store of 4 bytes in LDS is out of bounds")),
        ("ds_add_u64 v0, v[0:1] offset:4", Some("an atomic of 8 bytes in LDS is misaligned")),
        ("global_store_b8 v[0:1], v0, off", Some("a store of 1 byte is out of bounds")),
        ("v_mov_b32_e32 v16, 0", Some("a register is beyond those that the kernel's descriptor asks for")),
        ("s_trap 2@2", Some("the kernel traps")),
        ("s_branch 9@9", Some("a wave leaves the code")),
        ("s_setpc_b64 s[0:1]", Some("a jump leads to no instruction")),
        ("s_branch 65535@ffff", Some("the kernel never ends: `s_branch 65535` at offset 0x0 branches to itself")),
    ];
    for &(lines, expected) in rows {
        let error = run("gfx1100", lines, |wave| wave.vectors[0].fill(0)).err();
        assert_eq!(error.map(what).as_deref(), expected, "{lines}");
    }
}
