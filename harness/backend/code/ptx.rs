//! The kernels that PTX declares, by "Kernel Function Parameters" in the PTX ISA.

use std::sync::LazyLock;

use regex::Regex;

use super::signature::{Parameter, Signature};

static ENTRY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[^/\n]*\.entry\s+([\w$%]+)\s*(?:\(([^)]*)\))?").expect("a valid pattern"));
/// The bits of the type, and the length of an array of it.
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.[bfsu](\d{1,3})\s[^\[]*(?:\[(\d{1,6})\])?").expect("a valid pattern"));

/// Arguments are passed one by one, so the parameters are simply laid end to end.
pub fn kernels(ptx: &str) -> Result<Vec<Signature>, String> {
    let kernels = ENTRY.captures_iter(ptx).map(|entry| {
        let declarations = entry.get(2).map_or("", |list| list.as_str()).split(',').map(str::trim);
        let (mut parameters, mut offset) = (Vec::new(), 0);
        for declaration in declarations.filter(|declaration| !declaration.is_empty()) {
            let parts =
                PARAMETER.captures(declaration).ok_or_else(|| format!("cannot read `{declaration}` in the PTX"))?;
            let number = |group| parts.get(group).and_then(|digits| digits.as_str().parse::<usize>().ok());
            let size = number(1).unwrap_or(0) / 8 * number(2).unwrap_or(1);
            parameters.push(Parameter { offset, size });
            offset += size.next_multiple_of(16);
        }
        Ok(Signature { symbol: entry[1].to_owned(), parameters })
    });
    kernels.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_pointers_and_structures_have_their_sizes() {
        let ptx = "// .entry not_this\n.func helper(.param .b32 x)\n.visible .entry none()\n{}\n\
            .visible .entry _Z1kPf(\n\t.param .u64 .ptr .global .align 4 p0,\n\t.param .u8 p1,\n\
            \t.param .align 8 .b8 p2[24],\n\t.param .f32 p3\n)\n.maxntid 64, 1, 1\n{}";
        let sizes = |kernel: &Signature| (kernel.symbol.clone(), kernel.parameters.iter().map(|p| p.size).collect());
        let found: Vec<(String, Vec<usize>)> = kernels(ptx).unwrap().iter().map(sizes).collect();
        assert_eq!(found, [("none".into(), vec![]), ("_Z1kPf".into(), vec![8, 1, 24, 4])]);
        assert!(kernels(".entry k(.param .texref t)").unwrap_err().contains(".texref"));
    }
}
