//! Work to observation, by a compiler, an executor, or one of each. All calls to drivers and compilers are here,
//! and are made only inside a worker.
//!
//! Whatever a driver or a child process prints is the test's log.

pub mod code;
mod compiler;
mod cuda;
pub mod emulated;
mod executor;
mod guard;
mod handover;
mod hip;
mod hip_cuda;
mod identity;
mod library;
mod messages;
mod opencl;
mod part;
mod recorder;
pub mod resident;
mod session;
mod tool;
mod vulkan;

pub use compiler::glslang::SPIRV_TOOLS;
pub use compiler::{CompilerEntry, Linking, Source};
pub use executor::ExecutorEntry;
pub use identity::*;
pub use part::{CompilerPart, ExecutorPart, Parts};
pub use recorder::Recorder;
pub use session::{Session, enumerate};
pub use tool::{Invocation, memory_limit};
pub use vulkan::Explicit;

use crate::job::words;

/// Defines the words for the compilers and the executors, and the way from each word to its entry.
macro_rules! register {
    (
        compilers { $($compiler:ident = $compiler_word:literal => $compiler_entry:path,)* }
        executors { $($executor:ident = $executor_word:literal => $executor_entry:path,)* }
    ) => {
        words! {
            /// A family of compilers.
            CompilerKind { $($compiler = $compiler_word,)* }
        }

        words! {
            /// A family of executors, or `toolchain` for an offline compiler.
            #[derive(Default)]
            Api { #[default] Toolchain = "toolchain", $($executor = $executor_word,)* }
        }

        impl CompilerKind {
            pub const ALL: &[Self] = &[$(Self::$compiler,)*];

            pub fn entry(self) -> &'static CompilerEntry {
                match self { $(Self::$compiler => &$compiler_entry,)* }
            }
        }

        impl Api {
            pub const EXECUTORS: &[Self] = &[$(Self::$executor,)*];

            pub fn entry(self) -> Option<&'static ExecutorEntry> {
                match self { Self::Toolchain => None, $(Self::$executor => Some(&$executor_entry),)* }
            }
        }
    };
}

register! {
    compilers {
        Llvm = "llvm" => compiler::llvm::ENTRY,
        Glslang = "glslang" => compiler::glslang::ENTRY,
        Hiprtc = "hiprtc" => hip::COMPILER,
        Nvrtc = "nvrtc" => cuda::COMPILER,
    }
    executors {
        Vulkan = "vulkan" => vulkan::ENTRY,
        Opencl = "opencl" => opencl::ENTRY,
        Hip = "hip" => hip::ENTRY,
        Cuda = "cuda" => cuda::ENTRY,
        Emulator = "emulator" => emulated::ENTRY,
    }
}
