//! Performs a job's commands on a card.

use std::time::Instant;

use super::{Card, Function, Handle, Limits, Packed, Shape, c_string, signature};
use crate::backend::Recorder;
use crate::backend::code::{Code, Signature};
use crate::backend::guard::GuardedBuffer;
use crate::job::{Buffer, Command, Language, Launch, Phase, Program, Stop, Work};

/// Both APIs promise this alignment of an allocation, and a kernel may rely on it.
const ALIGNMENT: usize = 256;

/// Loads the modules, performs the commands in order, then looks for stray writes.
pub(super) fn perform(card: &dyn Card, work: &Work, codes: &[Code], recorder: &mut Recorder) -> Result<(), Stop> {
    let load = |(code, program): (&Code, &Program)| match Module::load(card, code) {
        // PTX is its own code, so it is the input that was refused.
        Err(Stop::Invalid(message)) if program.language == Language::Ptx => Err(Stop::Rejected(message)),
        loaded => loaded,
    };
    let modules: Vec<_> = codes.iter().zip(&work.programs).map(load).collect::<Result<_, _>>()?;
    if work.commands.is_empty() {
        return Ok(());
    }
    recorder.enter(Phase::Execute);
    let needed = work.buffers.iter().map(|buffer| GuardedBuffer::new(buffer, ALIGNMENT).size() as u64).sum();
    within("bytes of memory", needed, card.limits().memory_bytes)?;
    let memory: Vec<_> = work.buffers.iter().map(|buffer| Memory::new(card, buffer)).collect::<Result<_, _>>()?;
    let seen = &mut recorder.seen;
    seen.submitted = true;
    for command in &work.commands {
        let seconds = match *command {
            Command::Launch(ref launch) => {
                match launch.direct(|buffer, into| memory[buffer].read(memory[buffer].fenced.offset, into))? {
                    Some(launch) if !launch.groups.contains(&0) => {
                        let kernel = signature::kernel_of(work, &launch, &codes[launch.program])?;
                        modules[launch.program].run(kernel, &launch, &memory)
                    }
                    _ => Ok(0.0),
                }
            }
            Command::Write { buffer } => {
                timed(|| memory[buffer].write(memory[buffer].fenced.offset, &work.buffers[buffer].bytes))
            }
            // Neither API maps a card's memory.
            Command::Read { buffer } | Command::Map { buffer } => {
                let memory = &memory[buffer];
                let room = seen.readbacks.push_mut(memory.fenced.readback()?.into());
                timed(|| memory.read(memory.fenced.offset, room))
            }
            _ => Err(Stop::Error("a HIP or CUDA device only launches kernels, and reads and writes buffers".into())),
        };
        seen.seconds.push(seconds?);
    }
    for (index, (memory, buffer)) in memory.iter().zip(&work.buffers).enumerate() {
        memory.fenced.inspect(index, buffer, seen, |offset, into| memory.read(offset, into))?;
    }
    Ok(())
}

fn timed(step: impl FnOnce() -> Result<(), Stop>) -> Result<f64, Stop> {
    let start = Instant::now();
    step().map(|()| start.elapsed().as_secs_f64())
}

/// Work that is too large for the card is a skip, not the driver's fault.
pub fn within(what: &str, needed: u64, limit: u64) -> Result<(), Stop> {
    match needed <= limit {
        true => Ok(()),
        false => Err(Stop::Unsupported(format!("{needed} {what} exceed the device's limit ({limit})"))),
    }
}

struct Module<'a> {
    card: &'a dyn Card,
    handle: Handle,
}

impl<'a> Module<'a> {
    fn load(card: &'a dyn Card, code: &Code) -> Result<Self, Stop> {
        // SAFETY: the code is of a kind that this card loads, and has passed its validator.
        Ok(Self { card, handle: unsafe { card.load(&code.image) }? })
    }

    /// Runs one of its kernels to the end, and returns the seconds that it took.
    fn run(&self, kernel: &Signature, launch: &Launch, memory: &[Memory]) -> Result<f64, Stop> {
        // SAFETY: the module is loaded for as long as `self` lives.
        let function = unsafe { self.card.function(self.handle, &c_string(&kernel.symbol)?) }?;
        let address = |buffer: usize| memory[buffer].address + memory[buffer].fenced.offset as u64;
        let mut arguments = kernel.pack(&launch.args, address)?;
        let shape = shape(launch, kernel, &arguments, &function, self.card.limits())?;
        // SAFETY: the arguments are packed for this kernel, and its module and buffers outlive the wait.
        timed(|| unsafe { self.card.launch(function.handle, &shape, &mut arguments) }.and_then(|()| self.card.wait()))
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the handle.
        unsafe { self.card.unload(self.handle) }
    }
}

fn shape(
    launch: &Launch,
    kernel: &Signature,
    arguments: &Packed,
    function: &Function,
    limits: &Limits,
) -> Result<Shape, Stop> {
    let (groups, threads) = kernel.grid(launch, function.most_threads);
    let locals = kernel.parameters.iter().filter(|parameter| parameter.local_alignment.is_some()).count();
    within("`__local` arguments", locals as u64, limits.local_arguments)?;
    for axis in 0..3 {
        within("groups in one dimension", groups[axis].into(), limits.groups[axis].into())?;
        within("threads in one dimension", threads[axis].into(), limits.threads[axis].into())?;
        within("threads along the grid", u64::from(groups[axis]) * u64::from(threads[axis]), limits.grid_threads)?;
    }
    within("threads in a group", threads.iter().copied().map(u64::from).product(), function.most_threads.into())?;
    let dynamic = arguments.dynamic_shared_bytes as u64;
    within("bytes of shared memory", u64::from(function.static_shared_bytes) + dynamic, limits.shared_bytes)?;
    Ok(Shape { groups, threads, dynamic_shared_bytes: dynamic as u32 })
}

struct Memory<'a> {
    card: &'a dyn Card,
    address: u64,
    fenced: GuardedBuffer,
}

impl<'a> Memory<'a> {
    fn new(card: &'a dyn Card, buffer: &Buffer) -> Result<Self, Stop> {
        let fenced = GuardedBuffer::new(buffer, ALIGNMENT);
        let memory = Self { card, address: card.allocate(fenced.size().max(1))?, fenced };
        fenced.fill(&buffer.bytes, |offset, bytes| memory.write(offset, bytes))?;
        Ok(memory)
    }

    fn write(&self, offset: usize, bytes: &[u8]) -> Result<(), Stop> {
        assert!(offset + bytes.len() <= self.fenced.size());
        // SAFETY: the allocation is live, and the range lies within it.
        unsafe { self.card.write(self.address + offset as u64, bytes) }?;
        // A copy from pageable memory may return once the bytes are staged.
        self.card.wait()
    }

    fn read(&self, offset: usize, into: &mut [u8]) -> Result<(), Stop> {
        assert!(offset + into.len() <= self.fenced.size());
        // SAFETY: the allocation is live, and the range lies within it.
        unsafe { self.card.read(self.address + offset as u64, into) }
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the allocation.
        unsafe { self.card.free(self.address) }
    }
}
