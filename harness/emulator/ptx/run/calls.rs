//! Calls and returns, with their frames of registers and their variables on the stack.

use super::access::{element, set_element};
use super::warp::{Path, Place, Warp};
use crate::emulator::Error;
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{Control, Effect, LANES, POISON_WORD, Passed, Slot, for_lanes};
use crate::emulator::ptx::spaces::{FUNCTIONS, Segments};

const DEEPEST_CALL: usize = 4096;
/// The most values in a warp's register file.
const LARGEST_FILE: usize = 1 << 22;
const OVERFLOW: &str = "the stack overflows";
const MISMATCH: &str = "a call does not match the parameters of its function";

impl Warp<'_> {
    /// Puts `size` bytes on a thread's stack.
    pub fn allocate(&mut self, size: usize, at: Place, lane: usize) -> Result<u64> {
        let stack = &mut self.stacks[lane];
        let address = if stack.size().saturating_add(size) <= Segments::LARGEST { stack.push(size, 0) } else { None };
        address.ok_or_else(|| self.fault(at, lane, OVERFLOW, None))
    }

    /// Gives `lanes` the registers and the variables of the function at `entry`.
    pub fn open_frame(&mut self, entry: Place, lanes: u32, caller: Place) -> Result<()> {
        let function = &self.program.functions[entry.function];
        let end = entry.base + function.rows * LANES;
        if end > LARGEST_FILE {
            return Err(self.fault(caller, lanes.trailing_zeros() as usize, OVERFLOW, None));
        }
        self.file.resize(self.file.len().max(end), POISON_WORD);
        for row in self.file[entry.base..end].as_chunks_mut::<LANES>().0 {
            // The other lanes of these rows may belong to threads in another function.
            if lanes == self.live {
                *row = [POISON_WORD; LANES];
            } else {
                for_lanes!(lane in lanes => row[lane] = POISON_WORD);
            }
        }
        for_lanes!(lane in lanes => {
            self.set(Slot::CALLER_STACK, entry, lane, self.stacks[lane].top());
            for &(pointer, size) in &function.variables {
                let address = self.allocate(size, caller, lane)?;
                self.set(pointer, entry, lane, address);
            }
        });
        Ok(())
    }

    pub fn call(&mut self, mut rest: Path, callee: Slot, arguments: &[Passed]) -> Result<()> {
        let (functions, caller) = (&self.program.functions, rest.at);
        while rest.lanes != 0 {
            let (mut path, address) = self.take_agreeing(&mut rest, callee, u64::MAX);
            let fault = |what, address| self.fault(caller, path.first_lane(), what, address);
            let index = address.wrapping_sub(FUNCTIONS) as usize;
            let is_kernel = self.program.kernels.iter().any(|kernel| kernel.function == index);
            let function = functions.get(index).filter(|_| !is_kernel);
            let function =
                function.ok_or_else(|| fault("a call is to an address that is no function", Some(address)))?;
            let step = match (function.entry, function.name.as_str()) {
                (Some(_), _) if path.callers.len() == DEEPEST_CALL => return Err(fault(OVERFLOW, None)),
                (Some(step), _) => step,
                (None, "__assertfail") => return Err(fault("an assertion fails", None)),
                (None, name @ ("vprintf" | "malloc" | "free")) => {
                    return Err(Error::Unimplemented(format!("the system call `{name}`")));
                }
                (None, name) => {
                    let line = self.program.steps[caller.step].line;
                    return Err(Error::Malformed(format!("line {line} of the PTX: nothing defines `{name}`")));
                }
            };
            path.at = Place { step, function: index, base: caller.base + functions[caller.function].rows * LANES };
            path.callers.push(caller);
            self.open_frame(path.at, path.lanes, caller)?;
            self.pass((arguments, caller), (&function.parameters, path.at), path.lanes, caller)?;
            self.paths.push(path);
        }
        Ok(())
    }

    pub fn return_from_call(&mut self, mut path: Path) -> Result<()> {
        let (callee, caller) = (path.at, path.callers.pop().expect("a function has a caller"));
        if let Effect::Control(Control::Call { results, .. }) = &self.program.steps[caller.step].effect
            && !results.is_empty()
        {
            self.pass(
                (&self.program.functions[callee.function].results, callee),
                (results, caller),
                path.lanes,
                caller,
            )?;
        }
        for_lanes!(lane in path.lanes => {
            let top = self.get(Slot::CALLER_STACK, callee, lane);
            self.stacks[lane].pop_to(top);
        });
        path.at = caller;
        path.resume();
        self.paths.push(path);
        Ok(())
    }

    /// Copies arguments or results from one frame to another.
    fn pass(&mut self, from: (&[Passed], Place), to: (&[Passed], Place), lanes: u32, call: Place) -> Result<()> {
        let omits_variable_arguments = matches!(to.0.get(from.0.len()..), Some([Passed::Unsized { .. }]));
        if from.0.len() != to.0.len() && !omits_variable_arguments {
            return Err(self.fault(call, lanes.trailing_zeros() as usize, MISMATCH, None));
        }
        let mut bytes = Vec::new();
        for (source, destination) in from.0.iter().zip(to.0) {
            for_lanes!(lane in lanes => {
                self.fetch(source, destination, from.1, lane, &mut bytes)
                    .and_then(|()| self.deliver(destination, to.1, lane, &bytes))
                    .ok_or_else(|| self.fault(call, lane, MISMATCH, None))?;
            });
        }
        Ok(())
    }

    fn fetch(&self, source: &Passed, destination: &Passed, at: Place, lane: usize, bytes: &mut Vec<u8>) -> Option<()> {
        bytes.clear();
        match *source {
            Passed::Registers { ref slots, bytes_each } => {
                bytes.resize(slots.len() * bytes_each, 0);
                for (index, slot) in slots.iter().enumerate() {
                    set_element(bytes, index, bytes_each, self.get(*slot, at, lane));
                }
            }
            Passed::Immediate(value) => bytes.extend_from_slice(value.to_le_bytes().get(..destination.size()?)?),
            Passed::Stack { pointer, offset, size } => {
                bytes.extend_from_slice(
                    self.stacks[lane].bytes(self.get(pointer, at, lane).wrapping_add(offset), size)?,
                );
            }
            Passed::Unsized { .. } => return None,
        }
        Some(())
    }

    fn deliver(&mut self, destination: &Passed, at: Place, lane: usize, bytes: &[u8]) -> Option<()> {
        if destination.size().is_some_and(|size| size != bytes.len()) {
            return None;
        }
        let address = match *destination {
            Passed::Registers { ref slots, bytes_each } => {
                for (index, slot) in slots.iter().enumerate() {
                    self.set(*slot, at, lane, element(bytes, index, bytes_each));
                }
                return Some(());
            }
            Passed::Immediate(_) => return None,
            Passed::Stack { pointer, offset, .. } => self.get(pointer, at, lane).wrapping_add(offset),
            Passed::Unsized { pointer } => {
                let address = self.allocate(bytes.len(), at, lane).ok()?;
                self.set(pointer, at, lane, address);
                address
            }
        };
        self.stacks[lane].bytes_mut(address, bytes.len())?.copy_from_slice(bytes);
        Some(())
    }
}
