//! Reads the declarations of PTX, by the PTX ISA, and makes of it what CUDA's driver loads.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::signature::{Parameter, Signature};
use crate::job::{Scalar, Takes};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"//.*|(?s:/\*.*?\*/)"));
static TARGET: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*\.target\s.*?(sm_\w+)"));
/// A kernel's name, its parameters, and its directives up to the body.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.entry\s+([\w$%]+)\s*(?:\(([^)]*)\))?([^{;]*)(\{)?"));
/// The bits of the type, and the length of an array of it.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.[bfsu](\d{1,3})\s[^\[]*(?:\[(\d{1,6})\])?"));
/// One of OpenCL's `__local` pointers: the alignment of what it points to, and its name.
static LOCAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.ptr\s*\.shared\s*(?:\.align\s+(\d{1,6}))?\s+([\w$%]+)"));
static GROUP_SIZE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.reqntid\s+(\d+)(?:\s*,\s*(\d+))?(?:\s*,\s*(\d+))?"));
/// A function's name, and `;` for a declaration or `{` for a definition. PTX for OpenCL marks none as `.extern`.
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.func\s*(?:\([^)]*\))?\s*([\w$%]+)[^{;]*([{;])"));
static ALIAS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.alias\s+([\w$%]+)"));
/// A variable that another module must define. An external `.shared` array is dynamic shared memory.
static EXTERNAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\.extern\s+\.(?:global|const)\s[^;\[]*?([\w$%]+)\s*[;\[]"));

/// The system calls of "PTX Writer's Guide to Interoperability", which the driver defines.
const SYSTEM_CALLS: &[&str] = &["vprintf", "malloc", "free", "__assertfail"];
/// The dynamic shared memory that `__local` parameters point into.
const LOCAL_ARGUMENTS: &str = "__local_arguments";

pub(super) fn target(ptx: &str) -> Option<&str> {
    Some(TARGET.captures(ptx)?.get(1)?.as_str())
}

pub(super) fn has_kernel(ptx: &str) -> bool {
    ENTRY.is_match(&COMMENT.replace_all(ptx, ""))
}

/// The symbols that it uses and does not define.
pub(super) fn undefined(ptx: &str) -> Vec<String> {
    let ptx = COMMENT.replace_all(ptx, "");
    let words = || ptx.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c));
    let functions = FUNCTION.captures_iter(&ptx).map(|found| found.extract::<2>().1);
    let (declared, defined): (Vec<_>, Vec<_>) = functions.partition(|[_, end]| *end == ";");
    let names = |of: &Regex| of.captures_iter(&ptx).map(|found| found.extract::<1>().1[0]).collect::<Vec<_>>();
    let defined: Vec<_> = defined.into_iter().map(|[name, _]| name).chain(names(&ALIAS)).collect();
    let declared =
        declared.into_iter().map(|[name, _]| name).filter(|name| !defined.contains(name)).chain(names(&EXTERNAL));
    let used = declared.filter(|name| !SYSTEM_CALLS.contains(name) && words().filter(|word| word == name).count() > 1);
    used.map(String::from).collect()
}

/// Arguments are passed one by one, so the parameters are simply laid end to end.
pub fn kernels(ptx: &str) -> Result<Vec<Signature>, String> {
    let ptx = COMMENT.replace_all(ptx, "");
    let kernels = ENTRY.captures_iter(&ptx).filter(|entry| entry.get(4).is_some()).map(|entry| {
        let declarations = entry.get(2).map_or("", |list| list.as_str()).split(',').map(str::trim);
        let (mut parameters, mut offset) = (Vec::new(), 0);
        for declaration in declarations.filter(|declaration| !declaration.is_empty()) {
            // CUDA cannot bind a buffer to the constant space, nor pass OpenCL's images and samplers.
            let parts = PARAMETER.captures(declaration).filter(|_| !declaration.contains(".const"));
            let parts = parts.ok_or_else(|| format!("CUDA cannot pass `{declaration}`"))?;
            let size = number(&parts, 1).unwrap_or(0) / 8 * number(&parts, 2).unwrap_or(1);
            let local_alignment = LOCAL.captures(declaration).map(|local| number(&local, 1).unwrap_or(4));
            // A `.b` type has no kind, and a `.u64` may be a pointer.
            let is_declared = |scalar: &Scalar| {
                let name = format!(".{}", scalar.name().replace('i', "s"));
                !declaration.contains('[') && declaration.split_whitespace().any(|word| word == name)
            };
            let takes = Scalar::ALL.into_iter().find(is_declared).map(Takes::Numbers);
            parameters.push(Parameter { offset, size, local_alignment, takes });
            offset += usize::next_multiple_of(size, 16);
        }
        let group_size =
            GROUP_SIZE.captures(&entry[3]).map(|sizes| [1, 2, 3].map(|axis| number(&sizes, axis).unwrap_or(1)));
        Ok(Signature { symbol: entry[1].to_owned(), parameters, group_size, dynamic_shared_start: 0 })
    });
    kernels.collect()
}

fn number<T: std::str::FromStr>(found: &Captures, group: usize) -> Option<T> {
    found.get(group)?.as_str().parse().ok()
}

/// CUDA cannot pass an address in shared memory, and does not say where dynamic shared
/// memory starts. So each `__local` parameter becomes an offset, to which the kernel adds that start as it loads it.
pub(super) fn to_load(ptx: &str) -> String {
    let mut text = ptx.to_owned();
    for local in LOCAL.captures_iter(ptx) {
        let load = pattern(&format!(r"ld\.param\.[bsu](32|64)\s+([\w$%]+),\s*\[{}\];", regex::escape(&local[2])));
        let add = format!("$0 {{ .reg .u$1 start; mov.u$1 start, {LOCAL_ARGUMENTS}; add.u$1 $2, $2, start; }}");
        text = load.replace_all(&text, add).into_owned();
    }
    if LOCAL.is_match(ptx) {
        // `long16` has the largest alignment of OpenCL's types.
        let declare = format!("$0\n.extern .shared .align 128 .b8 {LOCAL_ARGUMENTS}[];");
        text = pattern(r"\.address_size\s+\d+").replace(&LOCAL.replace_all(&text, "$2"), declare).into_owned();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_pointers_and_structures_have_their_sizes() {
        let ptx = "// .entry not_this\n.func helper(.param .b32 x)\n.visible .entry none()\n{}\n\
            .visible .entry _Z1kPf(\n\t.param .u64 .ptr .global .align 4 p0,\n\t.param .u8 p1, // a, (b)\n\
            \t.param .align 8 .b8 p2[24],\n\t.param .f32 p3\n)\n.reqntid 64, 2\n{}";
        let sizes = |kernel: &Signature| (kernel.symbol.clone(), kernel.parameters.iter().map(|p| p.size).collect());
        let found: Vec<(String, Vec<usize>)> = kernels(ptx).unwrap().iter().map(sizes).collect();
        assert_eq!(found, [("none".into(), vec![]), ("_Z1kPf".into(), vec![8, 1, 24, 4])]);
        assert_eq!(kernels(ptx).unwrap()[1].group_size, Some([64, 2, 1]));
        assert!(kernels(".entry k(.param .texref t) {}").unwrap_err().contains(".texref"));
    }

    #[test]
    fn only_what_is_used_and_is_not_the_drivers_is_undefined() {
        let ptx = ".extern .func (.param .b32 r) f\n(.param .b32 x);\n.extern .func vprintf();\n\
            .extern .global .align 4 .b8 table[16];\n.extern .global .u32 unused; // unused\n\
            .func plain();\n.func later();\n.func later() { call plain; }\n\
            .extern .shared .b8 dynamic[];\ncall f; call vprintf; mov.u64 a, table; mov.u64 a, dynamic;";
        assert_eq!(undefined(ptx), ["f", "plain", "table"]);
    }
}
