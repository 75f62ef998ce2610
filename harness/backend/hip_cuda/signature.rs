//! Holds a launch's arguments against a kernel's parameters, which neither API does.

use crate::backend::code::{Code, Parameter, Signature};
use crate::job::{Arg, Launch, Scalar, Stop, Takes, Work};

/// A launch's arguments, in the layout of the kernel's parameters.
pub struct Packed {
    pub bytes: Vec<u8>,
    pub offsets: Vec<usize>,
    /// The bytes of dynamic shared memory that the launch needs.
    pub dynamic_shared_bytes: usize,
}

/// The kernel that a launch runs, if it takes the launch's arguments.
pub fn kernel_of<'a>(work: &Work, launch: &Launch, code: &'a Code) -> Result<&'a Signature, Stop> {
    if launch.offset.iter().any(|&offset| offset != 0) {
        return Err(Stop::Unsupported("only OpenCL has a global offset".into()));
    }
    let entry = launch.entry.as_deref().or(work.programs[launch.program].entry.as_deref());
    let kernel = find(&code.kernels, entry)?;
    kernel.pack(&launch.args, |_| 0)?;
    Ok(kernel)
}

fn find<'a>(kernels: &'a [Signature], entry: Option<&str>) -> Result<&'a Signature, Stop> {
    let is = |kernel: &Signature, name: &str| {
        kernel.symbol == name || kernel.symbol.starts_with(&format!("_Z{}{name}", name.len()))
    };
    // clang 21 marks the body of an OpenCL kernel as a second kernel.
    let kernels = kernels.iter().filter(|kernel| !kernel.symbol.starts_with("__clang_ocl_kern_imp_"));
    let found: Vec<_> = kernels.filter(|kernel| entry.is_none_or(|name| is(kernel, name))).collect();
    match (found.as_slice(), entry) {
        ([only], _) => Ok(only),
        (_, None) => Err(Stop::Error(format!("the source has {} kernels; name one with `entry`", found.len()))),
        ([], Some(name)) => Err(Stop::Error(format!("the source has no kernel named {name:?}"))),
        (_, Some(name)) => Err(Stop::Error(format!("several kernels are named {name:?}; give the mangled name"))),
    }
}

/// What the parameters of a C++ kernel take, by the Itanium ABI's rules for its symbol. The list ends at the first
/// type that is more than a name or a pointer to one, and is empty for a template or a kernel in a namespace.
fn mangled_types<'a>(symbol: &'a str) -> Vec<Option<Takes>> {
    use Scalar::{Bf16, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    /// A name that follows its length, and what follows the name.
    fn split_name(text: &str) -> Option<(&str, &str)> {
        let name = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
        name.split_at_checked(text[..text.len() - name.len()].parse().ok()?)
    }
    let codes = "c a h s t i j l m x y f d Dh DF16_ DF16b".split(' ');
    let numbers = codes.zip([I8, I8, U8, I16, U16, I32, U32, I64, U64, I64, U64, F32, F64, F16, F16, Bf16]);
    // `S_`, `S0_` and so on stand for the types in `earlier`.
    let innermost = |text: &'a str, earlier: &mut Vec<Option<Takes>>| match text.as_bytes() {
        _ if let Some((code, scalar)) = numbers.clone().find(|(code, _)| text.starts_with(code)) => {
            Some((Some(Takes::Numbers(scalar)), &text[code.len()..]))
        }
        [b'v' | b'b', ..] => Some((None, &text[1..])),
        [b'S', b'_', ..] => Some((*earlier.first()?, &text[2..])),
        [b'S', digit @ b'0'..=b'9', b'_', ..] => Some((*earlier.get(usize::from(digit - b'0') + 1)?, &text[3..])),
        _ => {
            let (name, rest) = split_name(text)?;
            let scalar = match name.strip_suffix('2').unwrap_or(name) {
                "__half" => Some(F16),
                "__hip_bfloat16" | "hip_bfloat16" | "__nv_bfloat16" => Some(Bf16),
                _ => None,
            };
            earlier.push(scalar.map(Takes::Numbers));
            Some((scalar.map(Takes::Numbers), rest))
        }
    };
    let (mut types, mut earlier) = (Vec::new(), Vec::new());
    let mut text = symbol.strip_prefix("_Z").and_then(split_name).map_or("", |(_, rest)| rest);
    loop {
        let named = text.trim_start_matches(['P', 'K', 'V', 'r']);
        let Some((mut takes, rest)) = innermost(named, &mut earlier) else { return types };
        // Each pointer is a type, and so is each run of qualifiers.
        for (at, letter) in text[..text.len() - named.len()].char_indices().rev() {
            if letter == 'P' {
                takes = Some(Takes::Pointer);
            }
            earlier.extend((letter == 'P' || !text[..at].ends_with(['K', 'V', 'r'])).then_some(takes));
        }
        types.push(takes);
        text = rest;
    }
}

impl Signature {
    /// The groups of a launch, and the threads of each.
    pub(in crate::backend) fn grid(&self, launch: &Launch, most_threads: u32) -> ([u32; 3], [u32; 3]) {
        let in_three = |sizes: &[u32]| [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1));
        let (mut groups, mut threads) = (in_three(&launch.groups), in_three(&launch.threads));
        if launch.threads.is_empty() {
            threads = self.group_size.unwrap_or_else(|| {
                // `groups` counts threads, which any whole groups may share.
                let width = 1 << groups[0].trailing_zeros().min(most_threads.clamp(1, 64).ilog2());
                groups[0] /= width;
                [width, 1, 1]
            });
        }
        (groups, threads)
    }

    /// `address` gives each buffer's place on the card.
    pub(in crate::backend) fn pack(&self, args: &[Arg], address: impl Fn(usize) -> u64) -> Result<Packed, Stop> {
        let takes_local = self.parameters.iter().any(|parameter| parameter.local_alignment.is_some());
        let (mut values, mut shared_end) = (Vec::new(), self.dynamic_shared_start);
        for (index, arg) in args.iter().enumerate() {
            let local = self.parameters.get(values.len()).and_then(|next| Some((next.size, next.local_alignment?)));
            if takes_local && values.len() < self.parameters.len() && local.is_some() != matches!(arg, Arg::Local(_)) {
                return Err(Stop::Error(format!(
                    "argument {index} is `__local` in only one of the kernel and the case"
                )));
            }
            let bytes = match arg {
                Arg::Buffer(buffer) | Arg::Address(buffer) => address(*buffer).to_le_bytes().to_vec(),
                Arg::Null => 0u64.to_le_bytes().to_vec(),
                Arg::Value(bytes, _) => bytes.clone(),
                Arg::Local(size) => {
                    let start = shared_end.next_multiple_of(local.map_or(1, |(_, alignment)| alignment.max(1)));
                    shared_end = start.saturating_add(*size);
                    // In HIP and CUDA it takes no parameter.
                    let Some((width, _)) = local else { continue };
                    (start as u64).to_le_bytes().into_iter().take(width).collect()
                }
                Arg::Image(_) | Arg::Sampler(_) => return Err(Stop::Unsupported("only OpenCL takes images".into())),
                Arg::Binding(_) | Arg::PushConstants(_) | Arg::Specialisation(..) => {
                    return Err(Stop::Error("a kernel takes arguments only by position".into()));
                }
            };
            values.push((index, bytes));
        }
        let (takes, given) = (self.parameters.len(), values.len());
        if takes != given {
            return Err(Stop::Error(format!("the kernel takes {takes} arguments, but the case gives {given}")));
        }
        let length = self.parameters.iter().map(|parameter| parameter.offset + parameter.size).max().unwrap_or(0);
        let mut bytes = vec![0; length];
        let mut mangled = mangled_types(&self.symbol).into_iter();
        for (&Parameter { offset, size, takes, .. }, (index, value)) in self.parameters.iter().zip(values) {
            // A 16-bit float of C++ may be given as its bits.
            let is_integer = matches!(&args[index], Arg::Value(_, Some(given)) if !given.is_float());
            let is_bits = |takes: &Takes| is_integer && matches!(takes, Takes::Numbers(Scalar::F16 | Scalar::Bf16));
            match (mangled.next().flatten().filter(|takes| !is_bits(takes)).or(takes), &args[index]) {
                (Some(takes), Arg::Value(_, Some(given))) => takes.check(*given, format_args!("argument {index}"))?,
                (Some(Takes::Numbers(Scalar::F64)), Arg::Buffer(_) | Arg::Address(_)) => {
                    return Err(Stop::Error(format!("argument {index} takes f64, but the case gives a buffer")));
                }
                _ => {}
            }
            if value.len() != size {
                let given = value.len();
                return Err(Stop::Error(format!("argument {index} takes {size} bytes, but the case gives {given}")));
            }
            bytes[offset..][..size].copy_from_slice(&value);
        }
        let offsets = self.parameters.iter().map(|parameter| parameter.offset).collect();
        Ok(Packed { bytes, offsets, dynamic_shared_bytes: shared_end - self.dynamic_shared_start })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mangled_name_tells_the_types_of_plain_parameters() {
        let (pointer, float) = (Some(Takes::Pointer), Some(Takes::Numbers(Scalar::F32)));
        assert_eq!(mangled_types("_Z4axpyPKfS0_P4Pairf4Pair"), [pointer, pointer, pointer, float, None]);
        let [half, brain] = [Scalar::F16, Scalar::Bf16].map(|scalar| Some(Takes::Numbers(scalar)));
        assert_eq!(mangled_types("_Z1kPK6__halfS_15__hip_bfloat162S2_DF16_"), [pointer, half, brain, brain, half]);
        assert_eq!(mangled_types("_Z1kf3VecIiEj"), [float, None]);
        for symbol in ["axpy", "_Z1kIfEvT_", "_ZN2ns1kEf", "_Z99k"] {
            assert_eq!(mangled_types(symbol), [], "{symbol}");
        }
    }

    #[test]
    fn an_entry_names_a_plain_or_a_mangled_kernel() {
        let kernels = ["add", "_Z4add2Pi", "_Z3mulPi", "_Z3mulPf"]
            .map(|symbol| Signature { symbol: symbol.into(), ..Default::default() });
        let symbol = |entry| find(&kernels, entry).map(|kernel| kernel.symbol.as_str());
        assert_eq!(symbol(Some("add")), Ok("add"));
        assert_eq!(symbol(Some("add2")), Ok("_Z4add2Pi"));
        assert_eq!(symbol(Some("_Z3mulPf")), Ok("_Z3mulPf"));
        for (entry, why) in [(Some("mul"), "several"), (Some("ad"), "no kernel"), (None, "has 4 kernels")] {
            assert!(matches!(symbol(entry), Err(Stop::Error(text)) if text.contains(why)), "{entry:?}");
        }
    }
}
