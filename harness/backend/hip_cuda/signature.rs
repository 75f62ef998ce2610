//! Holds a launch's arguments against a kernel's parameters, which neither API does.

use crate::backend::code::{Code, Parameter, Signature};
use crate::job::{Arg, Launch, Stop, Work};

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
                Arg::Buffer(buffer) => address(*buffer).to_le_bytes().to_vec(),
                Arg::Null => 0u64.to_le_bytes().to_vec(),
                Arg::Value(bytes) => bytes.clone(),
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
        for (&Parameter { offset, size, .. }, (index, value)) in self.parameters.iter().zip(values) {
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
