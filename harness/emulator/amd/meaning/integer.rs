//! The vector ALU's integer and bit instructions.

use super::{Context, Flag, I32, Meaning, Name, Type, U16, U32, U64, extend, ones};

pub(super) fn meaning(name: Name) -> Option<Meaning> {
    let Name { stem, to, from } = name;
    let signed = matches!(from, Type::Signed(_));
    let bits = from.bits();
    let amount = if bits == 64 { U32 } else { Type::Unsigned(bits) };
    Some(match stem {
        "mov" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => name.of(1, |_, a, _, _| a),
        "cndmask" => name.of(2, |e, a, b, _| if e.flag { b } else { a }).flag(Flag::In),

        "add" | "add_nc" => name.of(2, |_, a, b, _| a.wrapping_add(b)),
        "sub" | "sub_nc" => name.of(2, |_, a, b, _| a.wrapping_sub(b)),
        "subrev" | "subrev_nc" => name.of(2, |_, a, b, _| b.wrapping_sub(a)),
        "add_co" => name.of(2, |e, a, b, _| carry(e, a.wrapping_add(b))).flag(Flag::Out),
        "sub_co" => name.of(2, |e, a, b, _| carry(e, a.wrapping_sub(b))).flag(Flag::Out),
        "subrev_co" => name.of(2, |e, a, b, _| carry(e, b.wrapping_sub(a))).flag(Flag::Out),
        "addc_co" | "add_co_ci" => name.of(2, add_with_carry).flag(Flag::InOut),
        "subb_co" | "sub_co_ci" => name.of(2, subtract_with_borrow).flag(Flag::InOut),
        "subbrev_co" | "subrev_co_ci" => name.of(2, |e, a, b, c| subtract_with_borrow(e, b, a, c)).flag(Flag::InOut),
        "add3" => name.of(3, |_, a, b, c| a.wrapping_add(b).wrapping_add(c)),
        "xad" => name.of(3, |_, a, b, c| (a ^ b).wrapping_add(c)),
        "add_lshl" => name.of(3, |_, a, b, c| a.wrapping_add(b) << (c & 31)),
        "lshl_add" if bits == 64 => name.of(3, |_, a, b, c| (a << (b & 7)).wrapping_add(c)).sources(&[U64, U32, U64]),
        "lshl_add" => name.of(3, |_, a, b, c| (a << (b & 31)).wrapping_add(c)),

        "mul" | "mul_lo" => name.of(2, |_, a, b, _| a.wrapping_mul(b)),
        "mul_hi" => name.of(2, |_, a, b, _| a.wrapping_mul(b) >> 32),
        "mad" | "mad_co" if to.bits() == 64 => {
            let meaning = if signed { name.of(3, signed_wide_mad) } else { name.of(3, wide_mad) };
            meaning.sources(&[from, from, to]).flag(Flag::Out)
        }
        "mad" | "mad_legacy" => name.of(3, |_, a, b, c| a.wrapping_mul(b).wrapping_add(c)).sources(&[from, from, to]),

        "min" => name.of(2, |_, a, b, _| min(a, b)),
        "max" => name.of(2, |_, a, b, _| max(a, b)),
        "min3" => name.of(3, |_, a, b, c| min(min(a, b), c)),
        "max3" => name.of(3, |_, a, b, c| max(max(a, b), c)),
        "med3" => name.of(3, |_, a, b, c| max(min(a, b), min(max(a, b), c))),
        "minmax" => name.of(3, |_, a, b, c| max(min(a, b), c)),
        "maxmin" => name.of(3, |_, a, b, c| min(max(a, b), c)),

        "not" => name.of(1, |_, a, _, _| !a),
        "and" => name.of(2, |_, a, b, _| a & b),
        "or" => name.of(2, |_, a, b, _| a | b),
        "xor" => name.of(2, |_, a, b, _| a ^ b),
        "xnor" => name.of(2, |_, a, b, _| !(a ^ b)),
        "or3" => name.of(3, |_, a, b, c| a | b | c),
        "xor3" => name.of(3, |_, a, b, c| a ^ b ^ c),
        "and_or" => name.of(3, |_, a, b, c| a & b | c),
        "lshl_or" => name.of(3, |_, a, b, c| a << (b & 31) | c),
        "bfi" => name.of(3, |_, a, b, c| a & b | !a & c),
        "bitop3" => name.of(3, truth_table),

        "lshlrev" => name.of(2, |e, a, b, _| b << (a as u32 & (e.bits - 1))).sources(&[amount, from]),
        "lshrrev" => name.of(2, |e, a, b, _| b >> (a as u32 & (e.bits - 1))).sources(&[amount, from]),
        "ashrrev" => name.of(2, |e, a, b, _| (b as i64 >> (a as u32 & (e.bits - 1))) as u64).sources(&[amount, from]),
        "alignbit" => name.of(3, |_, a, b, c| (a << 32 | b) >> (c & 31)).sources(&[U32, U32, U16]),
        "alignbyte" => name.of(3, |_, a, b, c| (a << 32 | b) >> (8 * (c & 3))).sources(&[U32, U32, U16]),
        "bfe" if signed => name.of(3, |_, a, b, c| extend((a as i64 >> (b & 31)) as u64, c as u32 & 31)),
        "bfe" => name.of(3, |_, a, b, c| a >> (b & 31) & ones(c as u32 & 31)),
        "bfm" => name
            .of(2, |e, a, b, _| ones(a as u32 & (e.bits - 1)) << (b as u32 & (e.bits - 1)))
            .sources(&[amount, amount]),
        "bfrev" => name.of(1, |e, a, _, _| a.reverse_bits() >> (64 - e.bits)),
        "perm" => name.of(3, permute),

        "bcnt" => name.of(2, |_, a, b, _| b.wrapping_add(a.count_ones().into())),
        "mbcnt_lo" => name.of(2, |e, a, b, _| b.wrapping_add((a & ones(e.lane as u32)).count_ones().into())),
        "mbcnt_hi" => name.of(2, |e, a, b, _| b.wrapping_add((a << 32 & ones(e.lane as u32)).count_ones().into())),
        "ffbh" | "cls" if signed => name.of(1, |e, a, _, _| leading_zeros(e, if (a as i64) < 0 { !a } else { a })),
        "ffbh" | "clz" => name.of(1, |e, a, _, _| leading_zeros(e, a)),
        "ffbl" | "ctz" => name.of(1, |_, a, _, _| if a == 0 { u64::MAX } else { a.trailing_zeros().into() }),

        "dot2" | "dot4" | "dot8" | "dot2c" | "dot4c" | "dot8c" => {
            name.of(3, dot).sources(&[U32, U32, to]).extra(if signed { 3 } else { 0 }).accumulates(stem.ends_with('c'))
        }
        "sad" => name.of(3, |e, a, b, c| c + differences(e, a, b, false)).sources(&[U32; 3]).result(U32),
        "sad_hi" => name.of(3, |e, a, b, c| c + (differences(e, a, b, false) << 16)).sources(&[U32; 3]).result(U32),
        "msad" => name.of(3, |e, a, b, c| c + differences(e, a, b, true)).sources(&[U32; 3]).result(U32),
        "qsad_pk" | "mqsad_pk" => {
            name.of(3, sliding_differences).sources(&[U64, U32, U64]).result(U64).extra((stem == "mqsad_pk").into())
        }
        "lerp" => name.of(3, average_bytes).sources(&[U32; 3]).result(U32),
        "sat_pk" => {
            name.of(1, |e, a, _, _| saturate_pair(e, extend(a, 16), extend(a >> 16, 16))).sources(&[U32]).result(U16)
        }
        "ashr_pk" => name
            .of(3, |e, a, b, c| saturate_pair(e, (a as i64 >> (c & 31)) as u64, (b as i64 >> (c & 31)) as u64))
            .sources(&[I32, I32, U32])
            .result(U16),
        "prng" => name.of(1, |_, a, _, _| a << 1 ^ if a >> 31 == 0 { 0 } else { 197 }),
        _ => return None,
    })
}

/// Both kinds of 32-bit integer keep their order as 64-bit signed ones.
fn min(a: u64, b: u64) -> u64 {
    if (a as i64) < b as i64 { a } else { b }
}

fn max(a: u64, b: u64) -> u64 {
    if (a as i64) < b as i64 { b } else { a }
}

pub(super) fn carry(e: &mut Context, exact: u64) -> u64 {
    e.flag = exact >> 32 != 0;
    exact
}

pub(super) fn add_with_carry(e: &mut Context, a: u64, b: u64, _: u64) -> u64 {
    carry(e, a.wrapping_add(b).wrapping_add(e.flag as u64))
}

pub(super) fn subtract_with_borrow(e: &mut Context, a: u64, b: u64, _: u64) -> u64 {
    carry(e, a.wrapping_sub(b).wrapping_sub(e.flag as u64))
}

fn wide_mad(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let sum = a.wrapping_mul(b).wrapping_add(c);
    e.flag = sum < c;
    sum
}

/// The flag is bit 64 of the exact sum.
fn signed_wide_mad(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let sum = a.wrapping_mul(b) as i64 as i128 + c as i64 as i128;
    e.flag = sum < 0;
    sum as u64
}

fn leading_zeros(e: &Context, x: u64) -> u64 {
    if x == 0 { u64::MAX } else { (x.leading_zeros() - (64 - e.bits)).into() }
}

fn truth_table(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let choose = |x: u64, wanted: u32| if wanted == 0 { !x } else { x };
    let rows = (0..8).filter(|row| e.extra >> row & 1 != 0);
    rows.fold(0, |result, row| result | choose(a, row & 4) & choose(b, row & 2) & choose(c, row & 1))
}

fn permute(_: &mut Context, a: u64, b: u64, selectors: u64) -> u64 {
    let bytes = a << 32 | b;
    let select = |at: u32| match selectors >> at & 0xff {
        byte @ 0..8 => bytes >> (8 * byte) & 0xff,
        sign @ 8..12 => (bytes >> (16 * (sign - 8) + 15) & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    } << at;
    select(0) | select(8) | select(16) | select(24)
}

/// Bits 0 and 1 of `extra` say which sources have signed elements.
fn dot(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let element = |x: u64, signed: u32| if signed == 0 { x & ones(e.bits) } else { extend(x, e.bits) };
    let product = |at: u32| element(a >> at, e.extra & 1).wrapping_mul(element(b >> at, e.extra & 2));
    (0..32 / e.bits).fold(c, |sum, index| sum.wrapping_add(product(index * e.bits)))
}

/// The sum of absolute differences. A masked one leaves out the elements that are zero in `b`.
fn differences(e: &Context, a: u64, b: u64, masked: bool) -> u64 {
    let pairs = (0..32 / e.bits).map(|index| [a, b].map(|x| x >> (index * e.bits) & ones(e.bits)));
    pairs.filter(|&[_, y]| !masked || y != 0).map(|[x, y]| x.abs_diff(y)).sum()
}

fn sliding_differences(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let sum = |index: u32| (c >> (16 * index)).wrapping_add(differences(e, a >> (8 * index), b, e.extra != 0));
    (0..4).map(|index| (sum(index) & 0xffff) << (16 * index)).sum()
}

fn average_bytes(_: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    [0, 8, 16, 24].iter().map(|at| ((a >> at & 0xff) + (b >> at & 0xff) + (c >> at & 1)) >> 1 << at).sum()
}

/// Clamps two integers to the mnemonic's first type, and packs them.
pub(super) fn saturate_pair(e: &Context, low: u64, high: u64) -> u64 {
    let ((least, greatest), bits) = (e.to.range(), e.to.bits().min(32));
    let [low, high] = [low, high].map(|x| (x as i64).max(least).min(greatest) as u64 & ones(bits));
    high << bits | low
}
