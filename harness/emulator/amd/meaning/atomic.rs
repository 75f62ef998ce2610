//! What an atomic leaves in memory, as a function of what was there and of its data.

use super::float::add;
use super::{Context, Meaning, Name, Type, U32, vector};

/// The meaning of an operation in the words of GFX11 (`max_i64`) or of the generations before it (`smax_x2`).
pub fn meaning(operation: &str) -> Option<Meaning> {
    let name = Name::parse(operation).or_else(|| {
        let (stem, bits) = operation.strip_suffix("_x2").map_or((operation, 32), |stem| (stem, 64));
        let (stem, kind) = match stem {
            "smin" | "smax" => (&stem[1..], Type::Signed(bits)),
            "umin" | "umax" => (&stem[1..], Type::Unsigned(bits)),
            "fmin" | "fmax" | "fcmpswap" => (&stem[1..], Type::parse(&format!("f{bits}"))?),
            _ => (stem, Type::Unsigned(bits)),
        };
        Some(Name { stem, to: kind, from: kind })
    })?;
    if name.to != name.from || (name.from.bits() < 32) != (name.stem == "pk_add") {
        return None;
    }
    Some(match (name.stem, name.from) {
        ("add", Type::Float(_)) => name.of(2, add),
        ("pk_add", Type::Float(_)) => name.of(2, add_pair).result(U32),
        ("min" | "min_num", Type::Float(_)) => vector(&format!("min_num_f{}", name.from.bits()))?,
        ("max" | "max_num", Type::Float(_)) => vector(&format!("max_num_f{}", name.from.bits()))?,
        ("cmpswap" | "cmpstore", Type::Float(_)) => {
            name.of(3, |e, old, new, wanted| if e.format.value(old) == e.format.value(wanted) { new } else { old })
        }
        ("cmpst", Type::Float(_)) => {
            name.of(3, |e, old, wanted, new| if e.format.value(old) == e.format.value(wanted) { new } else { old })
        }
        (_, Type::Float(_)) => return None,
        ("swap" | "wrxchg" | "storexchg", _) => name.of(2, |_, _, new, _| new),
        ("cmpswap" | "cmpstore", _) => name.of(3, |_, old, new, wanted| if old == wanted { new } else { old }),
        ("cmpst", _) => name.of(3, |_, old, wanted, new| if old == wanted { new } else { old }),
        ("add" | "sub" | "and" | "or" | "xor", _) => super::integer::meaning(name)?,
        ("rsub", _) => name.of(2, |_, old, x, _| x.wrapping_sub(old)),
        ("min", Type::Signed(_)) => name.of(2, |_, old, x, _| (old as i64).min(x as i64) as u64),
        ("max", Type::Signed(_)) => name.of(2, |_, old, x, _| (old as i64).max(x as i64) as u64),
        ("min", _) => name.of(2, |_, old, x, _| old.min(x)),
        ("max", _) => name.of(2, |_, old, x, _| old.max(x)),
        ("inc", _) => name.of(2, |_, old, limit, _| if old >= limit { 0 } else { old + 1 }),
        ("dec", _) => name.of(2, |_, old, limit, _| if old == 0 || old > limit { limit } else { old - 1 }),
        ("csub" | "sub_clamp", _) => name.of(2, |_, old, x, _| old.saturating_sub(x)),
        ("cond_sub", _) => name.of(2, |_, old, x, _| old.checked_sub(x).unwrap_or(old)),
        ("mskor", _) => name.of(3, |_, old, clear, set| old & !clear | set),
        ("wrap", _) => name.of(3, |_, old, x, y| old.checked_sub(x).unwrap_or(old.wrapping_add(y))),
        _ => return None,
    })
}

fn add_pair(e: &mut Context, old: u64, x: u64, _: u64) -> u64 {
    add(e, old >> 16, x >> 16, 0) << 16 | add(e, old & 0xffff, x & 0xffff, 0)
}
