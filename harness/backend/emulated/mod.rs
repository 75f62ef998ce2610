//! The built-in emulator as an executor.

mod disassembler;

use std::path::PathBuf;
use std::time::Instant;

use super::code::Code;
use super::executor::{Executor, Opened};
use super::guard::GuardedBuffer;
use super::hip_cuda::{self, within};
use super::{Api, ExecutorEntry, ExecutorPart, Identity, Listing, Recorder};
use crate::emulator::{self, Error, Memory, Module, amd, ptx};
use crate::job::{CodeKind, Command, Language, Launch, Phase, Program, Stop, Work};

pub(super) const ENTRY: ExecutorEntry = ExecutorEntry {
    loads: &[CodeKind::Ptx, CodeKind::Amdgcn],
    languages: &[Language::Ptx],
    front_end: None,
    runtime_compiler: None,
    open_compiler: None,
    no_disk_cache: &[],
    enumerate: |_| Ok(Listing::default()),
    open,
};

pub const NAME: &str = "emulator";
/// The pin whose llvm-objdump decodes AMD's instructions, which gives one syntax for the code of every compiler.
pub const DISASSEMBLER_PIN: &str = "llvm-22";
pub const DISASSEMBLER: &str = "llvm-objdump";
/// The processors of a case that names none.
pub const DEFAULT_PROCESSORS: [&str; 2] = ["gfx1100", "sm_90"];

const NVIDIA_PROCESSORS: &str = "sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 sm_89 \
    sm_90 sm_90a sm_100 sm_100a sm_103 sm_103a sm_110 sm_110a sm_120 sm_120a";
/// The limits of a group that the cards of both vendors share.
const MOST_THREADS: u64 = 1024;
const MOST_SHARED_BYTES: u64 = 64 << 10;

/// Each processor that it emulates, with the kind of its code.
pub fn processors() -> impl Iterator<Item = (&'static str, CodeKind)> {
    let amd = amd::PROCESSORS.iter().map(|&name| (name, CodeKind::Amdgcn));
    amd.chain(NVIDIA_PROCESSORS.split_whitespace().map(|name| (name, CodeKind::Ptx)))
}

fn open(part: &ExecutorPart) -> Opened {
    let identity = Identity {
        api: Api::Emulator,
        driver: NAME.into(),
        device: "cpu".into(),
        version: env!("CARGO_PKG_VERSION").into(),
        description: "The built-in emulator of PTX and AMDGCN".into(),
        features: hip_cuda::features(),
        ..Identity::default()
    };
    Ok(Box::new(Emulator { identity, disassembler: part.library.clone().unwrap_or_else(|| DISASSEMBLER.into()) }))
}

struct Emulator {
    identity: Identity,
    disassembler: PathBuf,
}

impl Executor for Emulator {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn check(&self, work: &Work) -> Result<(), Stop> {
        match work.arch.as_deref().filter(|arch| processors().all(|(known, _)| known != *arch)) {
            Some(arch) => Err(Stop::Unsupported(format!("the emulator has no {arch}"))),
            None => hip_cuda::check_features(&self.identity, work),
        }
    }

    fn execute(&mut self, mut codes: Vec<Code>, work: &Work, recorder: &mut Recorder) -> Result<(), Stop> {
        let (mut memory, mut modules) = (Memory::default(), Vec::new());
        for (code, program) in codes.iter_mut().zip(&work.programs) {
            if program.language == Language::Ptx {
                *code = Code::of_ptx_source(program);
            }
            modules.push(self.load(code, program, &mut memory)?);
        }
        if work.commands.is_empty() {
            return Ok(());
        }
        recorder.enter(Phase::Execute);
        // Every access is checked, so guard bytes would only hide where a stray one came from.
        let mut addresses = Vec::new();
        for buffer in &work.buffers {
            within("bytes in one buffer", buffer.bytes.len() as u64, Memory::LARGEST as u64)?;
            let address = memory.allocate(buffer.bytes.len());
            let address = address.map_err(|error| Stop::from_io("cannot allocate a buffer", &error.into()))?;
            copy(&mut memory, address, &buffer.bytes);
            addresses.push(address);
        }
        let seen = &mut recorder.seen;
        seen.submitted = true;
        for command in &work.commands {
            let start = Instant::now();
            match *command {
                Command::Launch(ref launch) => {
                    let launch = launch.direct(|buffer, into| {
                        read(&memory, addresses[buffer], into);
                        Ok(())
                    })?;
                    if let Some(launch) = launch.filter(|launch| !launch.groups.contains(&0)) {
                        let (module, code) = (modules[launch.program].as_ref(), &codes[launch.program]);
                        run(module, code, work, &launch, &addresses, &mut memory)?;
                    }
                }
                Command::Write { buffer } => copy(&mut memory, addresses[buffer], &work.buffers[buffer].bytes),
                Command::Read { buffer } | Command::Map { buffer } => {
                    let mut bytes = GuardedBuffer::bare(&work.buffers[buffer]).readback()?;
                    read(&memory, addresses[buffer], &mut bytes);
                    seen.readbacks.push(bytes.into());
                }
                _ => return Err(Stop::Unsupported("the emulator has no graphics".into())),
            }
            seen.seconds.push(start.elapsed().as_secs_f64());
        }
        for (index, (buffer, address)) in work.buffers.iter().zip(addresses).enumerate() {
            GuardedBuffer::bare(buffer).inspect(index, buffer, seen, |offset, into| {
                read(&memory, address + offset as u64, into);
                Ok(())
            })?;
        }
        Ok(())
    }
}

impl Emulator {
    fn load(&self, code: &Code, program: &Program, memory: &mut Memory) -> Result<Box<dyn Module>, Stop> {
        let image = code.loadable()?;
        let loaded = match code.artifact.kind {
            // NVRTC's image is machine code, which only a card runs.
            CodeKind::Ptx => ptx::load(&code.ptx_to_load(), memory),
            _ => match amd::disassembler_arguments(image) {
                Ok(arguments) => {
                    amd::load(image, &disassembler::listing(&self.disassembler, arguments, image)?, memory)
                }
                Err(error) => Err(error),
            },
        };
        loaded.map_err(|error| match error {
            // PTX is its own code, so it is the input that was refused.
            Error::Malformed(why) if program.language == Language::Ptx => Stop::Rejected(why),
            Error::Malformed(_) | Error::Unimplemented(_) if code.unchecked.is_some() => {
                Stop::Unsupported(format!("no validator could tell whether this code is valid, and {error}"))
            }
            // The code has passed the vendor's own tools, so the emulator is the one to doubt.
            error => stop(error),
        })
    }
}

fn run(
    module: &dyn Module,
    code: &Code,
    work: &Work,
    launch: &Launch,
    addresses: &[u64],
    memory: &mut Memory,
) -> Result<(), Stop> {
    let kernel = hip_cuda::kernel_of(work, launch, code)?;
    let packed = kernel.pack(&launch.args, |buffer| addresses[buffer])?;
    let (groups, threads) = kernel.grid(launch, MOST_THREADS as u32);
    within("threads in a group", threads.iter().copied().map(u64::from).fold(1, u64::saturating_mul), MOST_THREADS)?;
    within("bytes of shared memory", packed.dynamic_shared_bytes as u64, MOST_SHARED_BYTES)?;
    let arguments: Vec<_> = kernel.parameters.iter().map(|at| &packed.bytes[at.offset..][..at.size]).collect();
    let dynamic_shared_bytes = packed.dynamic_shared_bytes as u32;
    let launch =
        emulator::Launch { kernel: &kernel.symbol, groups, threads, dynamic_shared_bytes, arguments: &arguments };
    module.launch(&launch, memory).map_err(stop)
}

fn stop(error: Error) -> Stop {
    match error {
        Error::Malformed(why) => Stop::Error(format!("the emulator cannot run the code: {why}")),
        Error::Unimplemented(_) => Stop::Error(error.to_string()),
        Error::Unsupported(_) => Stop::Unsupported(error.to_string()),
        // That is how a card that notices reports it.
        Error::Fault(fault) => Stop::DeviceLost(fault.to_string()),
        Error::Endless(_) => {
            eprintln!("{error}");
            Stop::Hung
        }
    }
}

fn copy(memory: &mut Memory, address: u64, bytes: &[u8]) {
    memory.bytes_mut(address, bytes.len()).expect("the buffer was allocated").copy_from_slice(bytes);
}

fn read(memory: &Memory, address: u64, into: &mut [u8]) {
    into.copy_from_slice(memory.bytes(address, into.len()).expect("the buffer was allocated"));
}
