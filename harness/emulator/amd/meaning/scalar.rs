//! The scalar ALU's instructions. Where the vector ALU has the same one, that one's meaning serves.

use super::integer::{self, add_with_carry, carry, subtract_with_borrow};
use super::{Context, Flag, Function, Meaning, Name, Type, U32, extend, ones, vector};

/// The meaning of `s_NAME`. SCC goes in as the flag, and is the flag afterwards.
pub fn scalar(mnemonic: &str) -> Option<Meaning> {
    let name = Name::parse(mnemonic)?;
    let Name { stem, from, .. } = name;
    if matches!(from, Type::Float(_)) || stem.starts_with("cvt") || stem.starts_with("cmp_") {
        return vector(mnemonic);
    }
    let signed = matches!(from, Type::Signed(_));
    let logic = |count, function: Function| name.of(count, function).flag(Flag::NonZero);
    let shift = |function: Function| logic(2, function).sources(&[from, U32]);
    let like = |stem| integer::meaning(Name { stem, ..name });
    Some(match stem {
        "mov" | "movk" | "sext" => like("mov")?,
        "cselect" => name.of(2, |e, a, b, _| if e.flag { a } else { b }),
        "cmov" | "cmovk" => name.of(2, |e, a, b, _| if e.flag { a } else { b }).accumulates(true),

        "add" | "add_co" | "addk" | "addk_co" if signed => {
            name.of(2, |e, a, b, _| overflow(e, a.wrapping_add(b))).accumulates(stem.starts_with("addk"))
        }
        "sub" | "sub_co" if signed => name.of(2, |e, a, b, _| overflow(e, a.wrapping_sub(b))),
        "add" | "add_co" => like("add_co")?,
        "sub" | "sub_co" => like("sub_co")?,
        "addc" | "add_co_ci" => name.of(2, add_with_carry),
        "subb" | "sub_co_ci" => name.of(2, subtract_with_borrow),
        "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => {
            name.of(2, |e, a, b, _| carry(e, (a << e.extra).wrapping_add(b))).extra(stem[4..5].parse().ok()?)
        }
        "add_nc" | "sub_nc" | "mul" | "mul_hi" | "bfm" => like(stem)?,
        "mulk" => like("mul")?.accumulates(true),
        "abs" => logic(1, |_, a, _, _| (a as i64).unsigned_abs()),
        "absdiff" => logic(2, |_, a, b, _| (a.wrapping_sub(b) as i32).unsigned_abs().into()),
        "min" => name.of(2, |e, a, b, _| choose(e, (a as i64) < b as i64, a, b)),
        "max" => name.of(2, |e, a, b, _| choose(e, a as i64 >= b as i64, a, b)),

        "not" | "and" | "or" | "xor" | "xnor" => like(stem)?.flag(Flag::NonZero),
        "nand" => logic(2, |_, a, b, _| !(a & b)),
        "nor" => logic(2, |_, a, b, _| !(a | b)),
        "andn1" | "and_not0" => logic(2, |_, a, b, _| !a & b),
        "andn2" | "and_not1" => logic(2, |_, a, b, _| a & !b),
        "orn1" | "or_not0" => logic(2, |_, a, b, _| !a | b),
        "orn2" | "or_not1" => logic(2, |_, a, b, _| a | !b),
        "lshl" => shift(|e, a, b, _| a << index(e, b)),
        "lshr" => shift(|e, a, b, _| a >> index(e, b)),
        "ashr" => shift(|e, a, b, _| (a as i64 >> index(e, b)) as u64),
        "bfe" if signed => shift(|e, a, b, _| extend((a as i64 >> index(e, b)) as u64, width(b))),
        "bfe" => shift(|e, a, b, _| a >> index(e, b) & ones(width(b))),

        "brev" => like("bfrev")?,
        "bcnt0" => logic(1, |e, a, _, _| (!a & ones(e.bits)).count_ones().into()),
        "bcnt1" => logic(1, |_, a, _, _| a.count_ones().into()),
        "ff0" => name.of(1, |e, a, _, _| if a == ones(e.bits) { u64::MAX } else { a.trailing_ones().into() }),
        "ff1" | "ctz" => like("ctz")?,
        "flbit" | "clz" | "cls" => like("ffbh")?,
        "bitset0" => name.of(2, |e, a, b, _| b & !(1 << index(e, a))).sources(&[U32, from]).accumulates(true),
        "bitset1" => name.of(2, |e, a, b, _| b | 1 << index(e, a)).sources(&[U32, from]).accumulates(true),
        "bitcmp0" => shift(|e, a, b, _| choose(e, a >> index(e, b) & 1 == 0, 0, 0)).flag(Flag::Only),
        "bitcmp1" => shift(|e, a, b, _| choose(e, a >> index(e, b) & 1 != 0, 0, 0)).flag(Flag::Only),
        "bitreplicate" => name.of(1, |_, a, _, _| (0..32).map(|bit| ((a >> bit & 1) * 3) << (2 * bit)).sum()),
        "wqm" => logic(1, |_, a, _, _| quads(a).map(|quad| 15 << (4 * quad)).sum()),
        "quadmask" => logic(1, |_, a, _, _| quads(a).map(|quad| 1 << quad).sum()),

        "pack_ll" => name.of(2, |_, a, b, _| a & 0xffff | b << 16).sources(&[U32; 2]),
        "pack_lh" => name.of(2, |_, a, b, _| a & 0xffff | b >> 16 << 16).sources(&[U32; 2]),
        "pack_hl" => name.of(2, |_, a, b, _| a >> 16 | b << 16).sources(&[U32; 2]),
        "pack_hh" => name.of(2, |_, a, b, _| a >> 16 | b >> 16 << 16).sources(&[U32; 2]),
        _ => return None,
    })
}

fn overflow(e: &mut Context, exact: u64) -> u64 {
    e.flag = exact as i32 as u64 != exact;
    exact
}

fn choose(e: &mut Context, first: bool, a: u64, b: u64) -> u64 {
    e.flag = first;
    if first { a } else { b }
}

/// The number of a bit, which wraps at the type's width.
fn index(e: &Context, x: u64) -> u32 {
    x as u32 & (e.bits - 1)
}

/// The width of a bit field. One that passes the top of the source ends there.
fn width(control: u64) -> u32 {
    (control as u32 >> 16 & 0x7f).min(64)
}

/// The groups of four bits that are not zero.
fn quads(x: u64) -> impl Iterator<Item = u32> {
    (0..16).filter(move |quad| x >> (4 * quad) & 15 != 0)
}
