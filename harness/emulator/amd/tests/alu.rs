//! The edge values of ALU instructions and their modifiers.

use super::run;

const ONE: u32 = 0x3f80_0000;
const MINUS: u32 = 0x8000_0000;
const INFINITY: u32 = 0x7f80_0000;
const NAN: u32 = 0x7fc0_0000;
const ALL: u32 = u32::MAX;

/// Each row has its lines, what `v1` and those after it start as, and what `v0` becomes from `0xaaaabbbb`.
fn check(processor: &str, rows: &[(&str, &[u32], u32)]) {
    for &(lines, sources, expected) in rows {
        let wave = run(processor, lines, |wave| {
            let values = [0xaaaa_bbbb].iter().chain(sources);
            wave.vectors.iter_mut().zip(values).for_each(|(row, &value)| row.fill(value.into()));
        });
        let found = wave.unwrap().vectors[0][5];
        assert_eq!(found, u64::from(expected), "{lines} of {sources:x?} gives {found:#x}");
    }
}

#[test]
fn integers() {
    check(
        "gfx1100",
        &[
            ("v_add_nc_u32_e64 v0, v1, v2 clamp", &[ALL, 2], ALL),
            ("v_sub_nc_u32_e64 v0, v1, v2 clamp", &[1, 2], 0),
            ("v_sub_nc_i32 v0, v1, v2 clamp", &[MINUS, 1], MINUS),
            ("v_add_co_u32 v0, s0, v1, v1; v_add_co_ci_u32_e64 v0, null, 0, 5, s0", &[MINUS], 6),
            ("v_sub_co_u32 v0, s0, 0, v1; v_subrev_co_ci_u32_e64 v0, null, 1, 5, s0", &[1], 3),
            ("v_mul_i32_i24_e32 v0, v1, v2", &[0x0180_0000, 2], 0xff00_0000),
            ("v_mul_hi_i32 v0, v1, v2", &[MINUS, 2], ALL),
            ("v_mul_hi_u32 v0, v1, v1", &[ALL], ALL - 1),
            ("v_mad_i64_i32 v[2:3], null, v1, 2, -1; v_mov_b32_e32 v0, v3", &[MINUS], ALL - 1),
            ("v_lshlrev_b32_e32 v0, 33, v1", &[3], 6),
            ("v_ashrrev_i64 v[0:1], 36, v[1:2]", &[0, MINUS], 0xf800_0000),
            ("v_bfe_i32 v0, v1, 4, 4", &[0x80], 0xffff_fff8),
            ("v_bfe_i32 v0, v1, 28, 8", &[MINUS], 0xffff_fff8),
            ("v_bfe_u32 v0, v1, 0, 32", &[ALL], 0),
            ("v_alignbyte_b32 v0, v1, v2, 5", &[0x11, 0x2233_4455], 0x1122_3344),
            ("v_perm_b32 v0, v1, v2, 0xd0c0804", &[0x12, 0x8000], 0xff00_ff12),
            ("v_perm_b32 v0, v1, v2, 0xb0a0908", &[MINUS, 0x8000], 0xff00_00ff),
            ("v_clz_i32_u32_e32 v0, v1", &[0], ALL),
            ("v_cls_i32_e32 v0, v1", &[0xffff_0000], 16),
            ("v_cls_i32_e32 v0, v1", &[ALL], ALL),
            ("v_med3_i32 v0, v1, -4, 9", &[MINUS], -4i32 as u32),
            ("v_med3_u32 v0, v1, 4, 9", &[MINUS], 9),
            ("v_mbcnt_lo_u32_b32 v0, -1, 2", &[], 7),
            ("v_dot4_i32_iu8 v0, v1, v1, 0 neg_lo:[1,0,0]", &[0xff], -255i32 as u32),
            ("v_dot4_u32_u8 v0, v1, v1, -2 clamp", &[2], ALL),
            ("v_dot8_i32_iu4 v0, v1, v1, 1 neg_lo:[1,1,0]", &[0x8000_000f], 66),
            ("v_msad_u8 v0, v1, v2, 1", &[0x0909, 0x0200], 8),
            ("v_lerp_u8 v0, v1, v2, 1", &[0x01ff, 0x02fe], 0x01ff),
            ("v_sat_pk_u8_i16_e32 v0.l, v1", &[0x0100_8000], 0xaaaa_ff00),
            ("v_cvt_pk_i16_i32 v0, v1, v2", &[MINUS, 0x8000], 0x7fff_8000),
            ("v_dual_mov_b32 v1, v0 :: v_dual_add_nc_u32 v0, 1, v1", &[7], 8),
            ("v_swap_b32 v1, v0", &[7], 7),
            ("s_mov_b32 m0, 2; v_movrels_b32_e32 v0, v1", &[1, 2, 3], 3),
        ],
    );
    check(
        "gfx950",
        &[
            ("v_bitop3_b32 v0, v1, v2, v3 bitop3:0x6c", &[0xf0, 0xcc, 0xaa], 0x6c),
            ("v_ashr_pk_u8_i32 v0, v1, v2, 2", &[MINUS, 520], 0x8200),
            ("v_ashr_pk_i8_i32 v0, v1, v2, 2 op_sel:[0,0,0,1]", &[MINUS, 520], 0x7f80_bbbb),
            ("v_dot2c_i32_i16_e32 v0, v1, v2", &[0xffff_0001, 0x0003_0001], 0xaaaa_bbb9),
            ("v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", &[0, 2, 3], 3),
            ("s_set_gpr_idx_on 1, gpr_idx(SRC0)@100; v_mov_b32_e32 v0, v1; s_set_gpr_idx_off", &[1, 2], 2),
        ],
    );
}

#[test]
fn halves_of_registers() {
    let sdwa = |rest: &str| format!("v_add_u32_sdwa v0, sext(v1), v1 {rest} src0_sel:BYTE_1 src1_sel:WORD_1");
    check(
        "gfx900",
        &[
            ("v_add_u16_e32 v0, v1, v1", &[0x1_8001], 2),
            ("v_mad_legacy_u16 v0, v1, v1, 1", &[3], 10),
            ("v_mad_u16 v0, v1, v1, 1 op_sel:[1,0,0,1]", &[0x2_0003], 0x0007_bbbb),
            ("v_fma_f16 v0, 2.0, 2.0, 0", &[], 0xaaaa_4400),
            (&sdwa("dst_sel:DWORD dst_unused:UNUSED_PAD"), &[0x1_8000], -127i32 as u32),
            (&sdwa("dst_sel:BYTE_1 dst_unused:UNUSED_PAD"), &[0x1_8000], 0x8100),
            (&sdwa("dst_sel:BYTE_1 dst_unused:UNUSED_SEXT"), &[0x1_8000], 0xffff_8100),
            (&sdwa("dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE"), &[0x1_8000], 0xaaaa_81bb),
            ("v_mad_mixhi_f16 v0, -v1, v2, 0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", &[0x4000_0000, ONE], 0xc000_bbbb),
        ],
    );
    check(
        "gfx1100",
        &[
            ("v_add_nc_u16 v0.l, v1.l, v1.l", &[0x1_8001], 0xaaaa_0002),
            ("v_mov_b16_e32 v0.h, v1.h", &[0x1234_0000], 0x1234_bbbb),
            ("v_ashrrev_i16 v0.l, 17, v1.l", &[0x8000], 0xaaaa_c000),
            ("v_pk_add_u16 v0, v1, -2", &[0x5_0005], 0x4_0003),
            ("v_pk_sub_i16 v0, v1, 2 op_sel:[1,0] op_sel_hi:[0,0] clamp", &[0x8001_0005], 0x3_8000),
            ("v_pk_add_f16 v0, v1, 1.0", &[0x4000_4000], 0x4000_4200),
            ("v_pk_mul_f16 v0, v1, 2.0 op_sel_hi:[1,0] neg_hi:[1,0]", &[0x3c00_3c00], 0xc000_4000),
            ("v_dot2_f32_f16 v0, v1, v1, 1.0 neg_lo:[1,0,0]", &[0x4200_4000], 0x40c0_0000),
        ],
    );
}

#[test]
fn floats() {
    check(
        "gfx1100",
        &[
            ("v_add_f32_e64 v0, -|v1|, neg(1.0)", &[ONE], 0xc000_0000),
            ("v_add_f32_e64 v0, v1, v1 clamp", &[NAN], 0),
            ("v_add_f32_e32 v0, v1, v2", &[ONE, INFINITY | 1], NAN | 1),
            ("v_mul_f32_e32 v0, 0, v1", &[INFINITY], MINUS | NAN),
            ("v_mul_dx9_zero_f32_e32 v0, 0, v1", &[INFINITY], 0),
            ("v_mul_f32_e32 v0, 0.5, v1", &[0x0080_0000], 0x0040_0000),
            ("s_denorm_mode 12@c; v_mul_f32_e32 v0, 0.5, v1", &[0x0080_0000], 0),
            ("s_denorm_mode 14@e; v_mul_f32_e32 v0, 4.0, v1", &[0x0040_0000], 0),
            ("s_round_mode 1@1; v_add_f32_e32 v0, 1.0, v1", &[1], ONE + 1),
            ("s_round_mode 12@c; v_cvt_f16_f32_e32 v0.l, v1", &[0x4f00_0000], 0xaaaa_7bff),
            ("v_mul_f32_e64 v0, 1.0, v1 mul:2", &[ONE], ONE),
            ("s_setreg_imm32_b32 hwreg(HW_REG_MODE), 0@f801; v_mul_f32_e64 v0, 1.0, v1 div:2", &[ONE], 0x3f00_0000),
            ("v_min_f32_e32 v0, 0, v1", &[MINUS], MINUS),
            ("v_max_f32_e32 v0, v1, v2", &[NAN, ONE], ONE),
            ("v_max_f32_e32 v0, v1, v2", &[INFINITY | 1, ONE], NAN | 1),
            ("v_med3_f32 v0, v1, 2.0, 1.0", &[NAN], ONE),
            ("v_fract_f32_e32 v0, v1", &[MINUS | 1], ONE - 1),
            ("v_rndne_f32_e32 v0, -0.5", &[], MINUS),
            ("v_frexp_exp_i32_f32_e32 v0, v1", &[1], -148i32 as u32),
            ("v_ldexp_f32 v0, v1, v2", &[3, ALL], 2),
            ("v_ldexp_f32 v0, 1.0, v1", &[ALL >> 1], INFINITY),
            ("v_rcp_f32_e32 v0, v1", &[0x007f_ffff], INFINITY),
            ("v_sin_f32_e32 v0, 0.5", &[], 0),
            ("v_cos_f32_e32 v0, 0.5", &[], MINUS | ONE),
            ("v_cvt_i32_f32_e32 v0, v1", &[INFINITY], ALL >> 1),
            ("v_cvt_u32_f32_e32 v0, -1.0", &[], 0),
            ("v_cvt_i32_f32_e32 v0, v1", &[NAN], 0),
            ("v_cvt_f32_u32_e32 v0, v1", &[ALL], 0x4f80_0000),
            ("v_cvt_f32_ubyte2_e32 v0, v1", &[0x0201_0000], ONE),
            ("v_cvt_pk_rtz_f16_f32_e32 v0, v1, v2", &[ONE | 0x1fff, NAN], 0x7e00_3c00),
            ("v_cvt_f32_f64_e32 v0, 0x3ff80000", &[], 0x3fc0_0000),
            ("v_cmp_nlt_f32_e32 vcc_lo, v1, v1; v_cndmask_b32_e64 v0, 0, -v2, vcc_lo", &[NAN, 1], MINUS | 1),
            ("v_cmp_lg_f32_e32 vcc_lo, 0, v1; v_cndmask_b32_e64 v0, 2, 3, vcc_lo", &[MINUS], 2),
            ("v_cmp_class_f32_e64 s0, v1, 16; v_mov_b32_e32 v0, s0", &[MINUS | 1], ALL),
            ("v_cmpx_gt_i32_e32 0, v1; v_mov_b32_e32 v0, 1", &[1], 0xaaaa_bbbb),
            // The first 53 bits of 2/π are those of 0x3fe45f306dc9c882.
            ("v_trig_preop_f64 v[0:1], 1.0, 0", &[], 0x6dc9_c882),
        ],
    );
    check(
        "gfx1201",
        &[("v_max_num_f32_e32 v0, v1, v2", &[INFINITY | 1, ONE], ONE), ("v_maximum_f32 v0, 1.0, v1", &[NAN], NAN)],
    );
    check("gfx900", &[("v_mad_f32 v0, 0.5, v1, v1", &[0x0080_0000], 0x0080_0000)]);
}

#[test]
fn scalars_and_scc() {
    let rows: &[(&str, u64, bool)] = &[
        ("s_add_co_i32 s0, 0x7fffffff, 1", 0x8000_0000, true),
        ("s_add_co_u32 s0, 0x7fffffff, 1", 0x8000_0000, false),
        ("s_sub_co_u32 s0, 0, 1; s_sub_co_ci_u32 s1, 1, 0", 0xffff_ffff, false),
        ("s_mov_b64 s[0:1], 0x80000000", 0x8000_0000, false),
        ("s_mov_b64 s[0:1], -2", u64::MAX - 1, false),
        ("s_mov_b64 s[0:1], 1.0", 0x3ff0 << 48, false),
        ("s_ashr_i64 s[0:1], 0x80000000, 63", u64::MAX, true),
        ("s_movk_i32 s0, 0x8000@8000; s_addk_co_i32 s0, 0xffff@ffff", 0xffff_7fff, false),
        ("s_lshl_b32 s0, 2, 31", 0, false),
        ("s_lshl4_add_u32 s0, 0x10000000, 3", 3, true),
        ("s_bfe_i64 s[0:1], 0x80, 0x80000", -128i64 as u64, true),
        ("s_bfe_u32 s0, -1, 0x200004", 0x0fff_ffff, true),
        ("s_bfm_b64 s[0:1], 4, 30", 15 << 30, false),
        ("s_absdiff_i32 s0, 0x80000000, 1", 0x7fff_ffff, true),
        ("s_min_u32 s0, 1, -1", 1, true),
        ("s_clz_i32_u64 s0, 1", 63, false),
        ("s_bitset1_b64 s[0:1], 33", 2 << 32, false),
        ("s_cmp_lt_i32 -1, 0; s_cselect_b32 s0, 3, 4", 3, true),
        ("s_cmp_nge_f32 1.0, 0x7fc00000; s_fmac_f32 s0, 2.0, 0.5", 0x3f80_0000, true),
        ("s_and_not1_saveexec_b32 s0, 5; s_mov_b32 s1, exec_lo", 0xffff_ffff, false),
        ("v_s_rcp_f16 s0, -2.0", 0xb800, false),
    ];
    for &(lines, value, scc) in rows {
        let wave = run("gfx1201", lines, |wave| (wave.scalars[0], wave.scalars[1], wave.scc) = (0, 0, false)).unwrap();
        assert_eq!((wave.pair(0), wave.scc), (value, scc), "{lines}");
    }
}

/// LLVM's expansion of `fdiv`, of `v[0:1]` by `v[2:3]` for doubles and of `v0` by `v2` for singles.
const DIVISIONS: [&str; 2] = [
    "v_div_scale_f32 v4, null, v2, v2, v0; v_rcp_f32_e32 v5, v4; v_fma_f32 v6, -v4, v5, 1.0; v_fmac_f32_e32 v5, v6, v5;
     v_div_scale_f32 v6, vcc_lo, v0, v2, v0; v_mul_f32_e32 v7, v6, v5; v_fma_f32 v8, -v4, v7, v6;
     v_fmac_f32_e32 v7, v8, v5; v_fma_f32 v4, -v4, v7, v6; v_div_fmas_f32 v4, v4, v5, v7;
     v_div_fixup_f32 v0, v4, v2, v0",
    "v_div_scale_f64 v[4:5], null, v[2:3], v[2:3], v[0:1]; v_rcp_f64_e32 v[6:7], v[4:5];
     v_fma_f64 v[8:9], -v[4:5], v[6:7], 1.0; v_fma_f64 v[6:7], v[6:7], v[8:9], v[6:7];
     v_div_scale_f64 v[8:9], vcc_lo, v[0:1], v[2:3], v[0:1]; v_mul_f64 v[10:11], v[8:9], v[6:7];
     v_fma_f64 v[4:5], -v[4:5], v[10:11], v[8:9]; v_div_fmas_f64 v[4:5], v[4:5], v[6:7], v[10:11];
     v_div_fixup_f64 v[0:1], v[4:5], v[2:3], v[0:1]",
];

#[test]
fn a_division_is_correctly_rounded_at_every_scale() {
    use crate::emulator::float::{Format, Round};
    let mut state = 1u64;
    for (format, lines) in [Format::Single, Format::Double].into_iter().zip(DIVISIONS) {
        let top = format.infinity() >> format.fraction_bits();
        let mut number = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let near = [0, 1, 20, top / 2 - 20, top / 2, top - 3, (state >> 20) % top, (state >> 20) % top];
            let exponent = (near[(state >> 61) as usize] + (state >> 59) % 4).min(top);
            let fraction = if state >> 56 & 7 == 0 { 0 } else { state >> 4 & ((1 << format.fraction_bits()) - 1) };
            state << 8 >> (64 - format.bits()) & format.sign() | exponent << format.fraction_bits() | fraction
        };
        for _ in 0..100 {
            let pairs: [[u64; 2]; 32] = std::array::from_fn(|_| [number(), number()]);
            let wave = run("gfx1100", &lines.replace('\n', ""), |wave| {
                for (lane, [a, b]) in pairs.into_iter().enumerate() {
                    let words = [a & 0xffff_ffff, a >> 32, b & 0xffff_ffff, b >> 32];
                    wave.vectors.iter_mut().zip(words).for_each(|(row, word)| row[lane] = word);
                }
            });
            let rows = wave.unwrap().vectors;
            for (lane, [a, b]) in pairs.into_iter().enumerate() {
                let found = rows[1][lane] << 32 | rows[0][lane];
                let found = if format.is_nan(found) { format.nan() } else { found };
                assert_eq!(found, format.div(a, b, Round::NearestTiesToEven), "{a:#x} / {b:#x}");
            }
        }
    }
}
