//! Does what the runtime and the command processor do for a launch: lays out the arguments and starts the waves.

use super::code::Code;
use super::execute::{self, Mode, POISON_WORD, SCRATCH_BASE, Wave};
use super::instruction::{ACCUMULATORS, EXEC, FLAT_SCRATCH, PRIVATE_APERTURE, SHARED_APERTURE, TTMP};
use super::meaning::ones;
use super::object::{Descriptor, Kernel};
use super::{Processor, malformed};
use crate::emulator::{Error, Launch, Memory, POISON};

/// The dispatch packet, the queue and the arguments lie in one allocation, at these offsets.
const PACKET: u64 = 0;
const QUEUE: u64 = 64;
const ARGUMENTS: u64 = 512;
const MOST_ARGUMENT_BYTES: u32 = 1 << 20;
/// What a thread gets beyond its fixed size if the compiler could not bound the stack.
const DYNAMIC_STACK: u32 = 16 << 10;
const MOST_SCRATCH_BYTES: u32 = 256 << 10;

pub fn run(code: &Code, kernel: &Kernel, launch: &Launch, memory: &mut Memory) -> Result<(), Error> {
    let Kernel { metadata, descriptor } = kernel;
    let threads = launch.threads.iter().fold(1u32, |product, &count| product.saturating_mul(count));
    let shared_bytes = u64::from(descriptor.group_segment_size) + u64::from(launch.dynamic_shared_bytes);
    let limits = [
        ("threads in a group", threads.into(), metadata.most_threads.unwrap_or(1024).min(1024).into()),
        ("bytes of LDS", shared_bytes, code.processor.most_shared_bytes()),
        ("bytes of scratch", descriptor.private_segment_size.into(), MOST_SCRATCH_BYTES.into()),
        ("bytes of arguments", metadata.argument_bytes.into(), MOST_ARGUMENT_BYTES.into()),
    ];
    if let Some((what, needed, most)) = limits.iter().find(|(_, needed, most)| needed > most) {
        return Err(malformed(format!("the launch needs {needed} {what}, and {most} is the most")));
    } else if threads == 0 {
        return Err(malformed("a group has no threads"));
    }
    // A load may be widened to the end of a cache line.
    let size = ARGUMENTS as usize + metadata.argument_bytes.next_multiple_of(64) as usize;
    let address = memory.allocate(size).map_err(|error| malformed(format!("the arguments do not fit: {error}")))?;
    let dispatch = Dispatch { code, kernel, launch, address, threads, shared_bytes };
    let result = dispatch.run(size, memory);
    memory.free_last();
    result
}

struct Dispatch<'a> {
    code: &'a Code,
    kernel: &'a Kernel,
    launch: &'a Launch<'a>,
    address: u64,
    threads: u32,
    shared_bytes: u64,
}

impl Dispatch<'_> {
    fn run(&self, size: usize, memory: &mut Memory) -> Result<(), Error> {
        let bytes = memory.bytes_mut(self.address, size).map_err(|_| malformed("the arguments do not fit"))?;
        let (runtime, arguments) = bytes.split_at_mut(ARGUMENTS as usize);
        self.write_packet_and_queue(runtime);
        self.write_arguments(arguments)?;
        let first = self.first_wave(arguments)?;
        let [width, height, depth] = self.launch.groups;
        for group in (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z]))) {
            let count = self.threads.div_ceil(first.lanes as u32);
            let mut waves: Vec<_> = (0..count).map(|index| self.wave(first.clone(), group, index)).collect();
            let mut shared = vec![POISON; self.shared_bytes as usize];
            execute::group(self.code, &mut waves, &mut shared, memory)
                .map_err(|stopped| stopped.error(self.code, group, |thread| self.thread_id(thread)))?;
        }
        Ok(())
    }

    fn thread_id(&self, thread: u32) -> [u32; 3] {
        let [width, height, _] = self.launch.threads;
        [thread % width, thread / width % height, thread / width / height]
    }

    fn dimensions(&self) -> u64 {
        (1..3).rfind(|&axis| self.launch.groups[axis] > 1 || self.launch.threads[axis] > 1).unwrap_or(0) as u64 + 1
    }

    /// Writes an `hsa_kernel_dispatch_packet_t`, and the apertures of an `amd_queue_t`.
    fn write_packet_and_queue(&self, bytes: &mut [u8]) {
        let mut put = |at: u64, size: usize, value: u64| {
            bytes[at as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        };
        const KERNEL_DISPATCH: u64 = 2;
        put(PACKET, 2, KERNEL_DISPATCH);
        put(PACKET + 2, 2, self.dimensions());
        for (axis, (threads, groups)) in (0..).zip(self.launch.threads.into_iter().zip(self.launch.groups)) {
            put(PACKET + 4 + 2 * axis, 2, threads.into());
            put(PACKET + 12 + 4 * axis, 4, u64::from(threads) * u64::from(groups));
        }
        put(PACKET + 10, 2, 0);
        put(PACKET + 24, 4, self.kernel.descriptor.private_segment_size.into());
        put(PACKET + 28, 4, self.shared_bytes);
        put(PACKET + 32, 8, self.code.base + self.kernel.descriptor.offset);
        put(PACKET + 40, 8, self.address + ARGUMENTS);
        put(PACKET + 48, 8, 0);
        put(PACKET + 56, 8, 0);
        put(QUEUE + 64, 4, SHARED_APERTURE >> 32);
        put(QUEUE + 68, 4, PRIVATE_APERTURE >> 32);
    }

    fn write_arguments(&self, bytes: &mut [u8]) -> Result<(), Error> {
        let (name, all) = (&self.kernel.metadata.name, &self.kernel.metadata.arguments);
        let (wanted, given) = (all.iter().filter(|a| !a.kind.starts_with("hidden_")).count(), self.launch.arguments);
        if wanted != given.len() {
            return Err(malformed(format!("{name} takes {wanted} arguments, and {} are given", given.len())));
        }
        let mut given = given.iter();
        for (index, argument) in all.iter().enumerate() {
            let place =
                bytes.get_mut(argument.offset as usize..).and_then(|rest| rest.get_mut(..argument.size as usize));
            let place = place.ok_or_else(|| malformed(format!("argument {index} of {name} is outside its segment")))?;
            let hidden;
            let value = match argument.kind.strip_prefix("hidden_") {
                Some("none") => continue,
                Some(kind) => {
                    let unknown = || Error::Unimplemented(format!("the argument {}", argument.kind));
                    hidden = self.hidden(kind).ok_or_else(unknown)?.to_le_bytes();
                    &hidden[..place.len().min(8)]
                }
                None => given.next().copied().unwrap_or_default(),
            };
            if value.len() != place.len() {
                let (wanted, given) = (place.len(), value.len());
                return Err(malformed(format!("argument {index} of {name} has {wanted} bytes, and {given} are given")));
            }
            place.copy_from_slice(value);
        }
        Ok(())
    }

    fn hidden(&self, kind: &str) -> Option<u64> {
        let axis = ["_x", "_y", "_z"].iter().zip(0..).find_map(|(end, axis)| Some((kind.strip_suffix(end)?, axis)));
        Some(match axis.unwrap_or((kind, 0)) {
            ("block_count", axis) => self.launch.groups[axis].into(),
            ("group_size", axis) => self.launch.threads[axis].into(),
            ("remainder" | "global_offset", _) => 0,
            ("grid_dims", _) => self.dimensions(),
            ("dynamic_lds_size", _) => self.launch.dynamic_shared_bytes.into(),
            ("shared_base", _) => SHARED_APERTURE >> 32,
            ("private_base", _) => PRIVATE_APERTURE >> 32,
            ("queue_ptr", _) => self.address + QUEUE,
            // No host serves these, so a kernel that uses one faults at a null pointer.
            ("printf_buffer" | "hostcall_buffer" | "heap_v1", _) => 0,
            ("default_queue" | "completion_action" | "multigrid_sync_arg", _) => 0,
            _ => return None,
        })
    }

    /// The state that all waves start with.
    fn first_wave(&self, arguments: &[u8]) -> Result<Wave, Error> {
        let (processor, descriptor) = (self.code.processor, &self.kernel.descriptor);
        let Descriptor { rsrc1, rsrc2, properties, preload, .. } = *descriptor;
        let lanes = if processor.generation >= 10 && properties >> 10 & 1 != 0 { 32 } else { 64 };
        let (vgprs, agprs) = vector_registers(processor, descriptor, lanes);
        let mut wave = Wave::new(lanes, vgprs, agprs);

        // Firmware that preloads arguments skips the 256 bytes of code that would load them.
        let (preloaded, first_preloaded) = (preload as usize & 127, preload as usize >> 7);
        let entry = self.code.index(descriptor.entry.wrapping_add(if preloaded == 0 { 0 } else { 256 }));
        wave.next = entry.ok_or_else(|| malformed("the kernel's descriptor points to no instruction"))?;
        wave.mode = Mode::of_descriptor(rsrc1, processor.generation)
            .ok_or_else(|| Error::Unimplemented("the FP16_OVFL mode".into()))?;
        if rsrc2 & 1 != 0 {
            let dynamic = if properties >> 11 & 1 != 0 { DYNAMIC_STACK } else { 0 };
            wave.scratch_bytes = (descriptor.private_segment_size + dynamic).next_multiple_of(4) as usize;
        }

        let pair = |value: u64| vec![value as u32, (value >> 32) as u32];
        let index_stride = if lanes == 32 { 2 } else { 3 };
        let scratch_descriptor = [pair(SCRATCH_BASE | 1 << 63), vec![u32::MAX, 1 << 23 | index_stride << 21]].concat();
        let offered = [
            scratch_descriptor,
            pair(self.address + PACKET),
            pair(self.address + QUEUE),
            pair(self.address + ARGUMENTS),
            // The dispatch's id.
            pair(0),
            pair(SCRATCH_BASE),
            vec![descriptor.private_segment_size.next_multiple_of(4)],
        ];
        let enabled = offered.into_iter().zip(0..).filter(|(_, bit)| properties >> bit & 1 != 0);
        let words = arguments.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let words = words.chain(std::iter::repeat(POISON_WORD)).skip(first_preloaded).take(preloaded);
        let user: Vec<_> = enabled.flat_map(|(values, _)| values).chain(words).collect();
        let (needed, counted) = (user.len(), user_registers(descriptor));
        if needed > counted {
            return Err(malformed(format!(
                "the kernel's descriptor enables {needed} user SGPRs, and counts {counted}"
            )));
        }
        wave.scalars[..needed].copy_from_slice(&user);
        Ok(wave)
    }

    /// Gives a wave what is its own: its system SGPRs, its threads and their ids.
    fn wave(&self, mut wave: Wave, group: [u32; 3], index: u32) -> Wave {
        let (processor, rsrc2) = (self.code.processor, self.kernel.descriptor.rsrc2);
        let enabled = |bit: u32| rsrc2 >> bit & 1 != 0;
        let first_thread = index * wave.lanes as u32;
        let scratch_offset = (index + 1) << 26;
        wave.scratch_address = SCRATCH_BASE + u64::from(scratch_offset);
        let information = u32::from(index == 0) << 31 | index << 20 | self.threads.div_ceil(wave.lanes as u32);
        let offered = [
            (enabled(7), group[0]),
            (enabled(8), group[1]),
            (enabled(9), group[2]),
            (enabled(10), information),
            (enabled(0) && !processor.architects_scratch(), scratch_offset),
        ];
        let system = offered.into_iter().filter_map(|(enabled, value)| enabled.then_some(value));
        for (register, value) in wave.scalars[user_registers(&self.kernel.descriptor)..].iter_mut().zip(system) {
            *register = value;
        }
        if processor.architects_scratch() {
            wave.set_pair(FLAT_SCRATCH, wave.scratch_address);
        }
        if processor.generation >= 12 {
            let ids = [group[1] & 0xffff | if enabled(9) { group[2] << 16 } else { 0 }, index << 25, group[0]];
            wave.scalars[usize::from(TTMP) + 7..][..3].copy_from_slice(&ids);
        }
        let active = (self.threads - first_thread).min(wave.lanes as u32);
        wave.launched = ones(active);
        wave.set_pair(EXEC, wave.launched);
        let axes = (rsrc2 as usize >> 11 & 3).min(2) + 1;
        for lane in 0..active as usize {
            let id = self.thread_id(first_thread + lane as u32);
            if processor.packs_ids() {
                wave.vectors[0][lane] = (0..axes).map(|axis| u64::from(id[axis]) << (10 * axis)).sum();
            } else {
                (0..axes).for_each(|axis| wave.vectors[axis][lane] = id[axis].into());
            }
        }
        wave
    }
}

fn user_registers(descriptor: &Descriptor) -> usize {
    descriptor.rsrc2 as usize >> 1 & 31
}

/// How many VGPRs and AGPRs the descriptor asks for.
fn vector_registers(processor: Processor, descriptor: &Descriptor, lanes: usize) -> (u16, u16) {
    let granule = if lanes == 32 || processor.has_accumulators() { 8 } else { 4 };
    let all = ((descriptor.rsrc1 as u16 & 63) + 1) * granule;
    if !processor.has_accumulators() {
        return (all.min(ACCUMULATORS), 0);
    }
    let first_accumulator = (((descriptor.rsrc3 as u16 & 63) + 1) * 4).min(all);
    (first_accumulator, (all - first_accumulator).min(256))
}
