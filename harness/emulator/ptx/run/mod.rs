//! Runs a launch, one group after another. The warps of a group take turns.

mod access;
mod barriers;
mod calls;
mod collectives;
mod warp;

use super::Result;
use super::program::{Kernel, LANES, Program};
use super::spaces::Segments;
use crate::emulator::{Error, Launch, Memory};
use access::Spaces;
use barriers::Barriers;
use warp::Warp;

const MOST_THREADS: [u32; 3] = [1024, 1024, 64];
const MOST_GROUPS: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// What an sm_90 gives a group.
const MOST_DYNAMIC_SHARED_BYTES: u32 = 227 << 10;

pub fn launch(program: &Program, launch: &Launch, memory: &mut Memory) -> Result<()> {
    let refuse = |cause: String| Error::Malformed(format!("cannot launch `{}`: {cause}", launch.kernel));
    let kernel = program.kernels.iter().find(|kernel| kernel.name == launch.kernel);
    let kernel = kernel.ok_or_else(|| refuse("the PTX has no such kernel".into()))?;
    if kernel.has_clusters {
        return Err(Error::Unimplemented("clusters of more than one group".into()));
    }
    let threads = check_shape(kernel, launch).map_err(refuse)?;
    let parameters = parameters(kernel, launch).map_err(refuse)?;
    let mut unwritten = Segments::default();
    for size in &program.shared {
        let size = size.unwrap_or(launch.dynamic_shared_bytes as usize);
        unwritten.push(size, 0).ok_or_else(|| refuse("it has too many shared variables".into()))?;
    }
    let mut spaces = Spaces { global: memory, constant: &program.constant, parameters, shared: Segments::default() };
    let mut warps: Vec<_> = (0..threads.div_ceil(LANES)).map(|index| Warp::new(program, launch, index)).collect();
    let [width, height, depth] = launch.groups;
    for group in (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z]))) {
        spaces.shared.clone_from(&unwritten);
        warps.iter_mut().try_for_each(|warp| warp.start(kernel.function, group))?;
        run_group(&mut warps, &mut spaces)?;
    }
    Ok(())
}

/// Returns the number of threads in a group.
fn check_shape(kernel: &Kernel, launch: &Launch) -> std::result::Result<usize, String> {
    let Launch { groups, threads, dynamic_shared_bytes, .. } = *launch;
    let fits =
        |sizes: [u32; 3], limits: [u32; 3]| sizes.iter().zip(limits).all(|(size, most)| (1..=most).contains(size));
    let count = threads.into_iter().fold(1, u32::saturating_mul);
    if !fits(groups, MOST_GROUPS) || !fits(threads, MOST_THREADS) || count > MOST_THREADS[0] {
        Err(format!("no card runs {groups:?} groups of {threads:?} threads"))
    } else if let Some(most) = kernel.most_threads.filter(|most| u64::from(count) > *most) {
        Err(format!("a group has {count} threads, but `.maxntid` allows {most}"))
    } else if let Some(required) = kernel.required_threads.filter(|required| *required != threads.map(u64::from)) {
        Err(format!("a group has {threads:?} threads, but `.reqntid` asks for {required:?}"))
    } else if dynamic_shared_bytes > MOST_DYNAMIC_SHARED_BYTES {
        Err(format!("no card has {dynamic_shared_bytes} bytes of shared memory"))
    } else {
        Ok(count as usize)
    }
}

fn parameters(kernel: &Kernel, launch: &Launch) -> std::result::Result<Segments, String> {
    let (wanted, given) = (kernel.parameters.len(), launch.arguments.len());
    if wanted != given {
        return Err(format!("it takes {wanted} arguments, but got {given}"));
    }
    let mut segments = Segments::default();
    for (index, (&(offset, size), argument)) in kernel.parameters.iter().zip(launch.arguments).enumerate() {
        if size != argument.len() {
            return Err(format!("its parameter {index} has {size} bytes, but the argument has {}", argument.len()));
        }
        let place = segments.push(size, Kernel::skew(offset)).and_then(|address| segments.bytes_mut(address, size));
        place.ok_or("it has too many parameters")?.copy_from_slice(argument);
    }
    Ok(segments)
}

fn run_group(warps: &mut [Warp], spaces: &mut Spaces) -> Result<()> {
    let mut barriers = Barriers::default();
    while warps.iter().any(Warp::can_run) {
        for index in 0..warps.len() {
            if warps[index].can_run() {
                warps[index].take_turn(spaces)?;
                barriers.update(warps, index)?;
            }
        }
    }
    warps.iter().try_for_each(Warp::check_finished)
}
