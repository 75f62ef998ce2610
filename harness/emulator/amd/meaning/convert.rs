//! Conversions. One to an integer saturates, and makes 0 of a NaN.

use super::integer::saturate_pair;
use super::{Context, F16, F32, Meaning, Name, Type, U32, extend};
use crate::emulator::float::{Format, Round};

pub(super) fn meaning(name: Name) -> Option<Meaning> {
    use Type::{Float, Pair, Signed, Unsigned};
    Some(match (name.stem, name.to, name.from) {
        ("cvt", Float(_), Float(_)) => name.of(1, |e, a, _, _| reformat(a, e.format, e.to.format(), e.round)),
        ("cvt", Float(_), _) => name.of(1, |e, a, _, _| e.to.format().round(a as i64 as f64, e.round)),
        ("cvt", _, Float(_)) => name.of(1, |e, a, _, _| integer(e, e.format.value(a))),
        ("cvt", _, _) => name.of(1, |_, a, _, _| a),
        ("cvt_hi", F32, F16) => {
            name.of(1, |e, a, _, _| reformat(a >> 16, Format::Half, Format::Single, e.round)).sources(&[U32])
        }
        ("cvt_flr" | "cvt_floor", ..) => name.of(1, |e, a, _, _| integer(e, e.format.value(a).floor())),
        ("cvt_rpi" | "cvt_nearest", ..) => name.of(1, |e, a, _, _| integer(e, (e.format.value(a) + 0.5).floor())),
        ("cvt_off", ..) => {
            name.of(1, |_, a, _, _| (extend(a, 4) as i64 as f32 / 16.0).to_bits().into()).sources(&[U32])
        }
        ("cvt_norm", ..) => name.of(1, |e, a, _, _| normalized(e, a)),
        ("cvt_pknorm" | "cvt_pk_norm", ..) => {
            name.of(2, |e, a, b, _| saturate_pair(e, normalized(e, a), normalized(e, b))).result(U32)
        }
        ("cvt_pkrtz" | "cvt_pk_rtz", F16, F32) => {
            name.of(2, |e, a, b, _| pair(e, a, b, Round::TowardZero)).result(Pair(Format::Half))
        }
        ("cvt_pk", Float(format), F32) if format.bits() == 16 => {
            name.of(2, |e, a, b, _| pair(e, a, b, Round::NearestTiesToEven)).result(Pair(format))
        }
        ("cvt_pk", Unsigned(8), F32) => name.of(3, insert_byte).sources(&[F32, U32, U32]).result(U32),
        ("cvt_pk", Unsigned(16) | Signed(16), F32) => name
            .of(2, |e, a, b, _| saturate_pair(e, integer(e, e.format.value(a)), integer(e, e.format.value(b))))
            .result(U32),
        ("cvt_pk", Unsigned(16) | Signed(16), _) => name.of(2, |e, a, b, _| saturate_pair(e, a, b)).result(U32),
        _ => return None,
    })
}

/// A NaN keeps its sign and the top of its payload.
pub fn reformat(x: u64, from: Format, to: Format, round: Round) -> u64 {
    if !from.is_nan(x) {
        return to.round(from.value(x), round);
    }
    let payload = x << (64 - from.fraction_bits()) >> (64 - to.fraction_bits());
    to.nan() | payload | if x & from.sign() == 0 { 0 } else { to.sign() }
}

fn integer(e: &Context, value: f64) -> u64 {
    let (least, greatest) = e.to.range();
    (value as i64).max(least).min(greatest) as u64
}

fn normalized(e: &Context, x: u64) -> u64 {
    integer(e, (e.format.value(x).clamp(-1.0, 1.0) * e.to.range().1 as f64).round_ties_even())
}

fn pair(e: &Context, low: u64, high: u64, round: Round) -> u64 {
    let [low, high] = [low, high].map(|x| reformat(x, e.format, e.to.format(), round));
    high << 16 | low
}

/// The manuals do not say how it rounds. Cards round to nearest even.
fn insert_byte(e: &mut Context, x: u64, byte: u64, others: u64) -> u64 {
    let at = 8 * (byte & 3);
    others & !(0xff << at) | integer(e, e.format.value(x).round_ties_even()) << at
}
