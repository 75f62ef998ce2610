//! Measures how far each instruction is from the end of its function.
//!
//! An instruction is nearer to the end than any that it post-dominates, wherever the compiler put its block.

use crate::emulator::ptx::program::{Control, Effect, Step};
use std::collections::VecDeque;

/// Sets `distance` and `is_target` in a function's steps, the first of which is step `entry` of the program.
pub fn measure(steps: &mut [Step], entry: usize) {
    let mut sources = vec![Vec::new(); steps.len()];
    let (mut ends, mut stops) = (VecDeque::new(), VecDeque::new());
    for (at, step) in steps.iter().enumerate() {
        match &step.effect {
            Effect::Control(Control::Branch { targets, .. }) => {
                targets.iter().for_each(|target| sources[target - entry].push(at));
            }
            Effect::Control(Control::Return | Control::Exit) => ends.push_back(at),
            Effect::Control(Control::Trap | Control::Call { .. }) | Effect::Refuse(_) => stops.push_back(at),
            _ => {}
        }
    }
    for (step, sources) in steps.iter_mut().zip(&sources) {
        step.is_target = !sources.is_empty();
    }
    // What cannot reach the end may still stop the kernel, and is farther than all that can.
    for (mut queue, start) in [(ends, 0), (stops, Step::ENDLESS / 2)] {
        queue.retain(|&at| steps[at].distance == Step::ENDLESS);
        queue.iter().for_each(|&at| steps[at].distance = start);
        while let Some(at) = queue.pop_front() {
            let previous = at.checked_sub(1).filter(|&previous| falls_through(&steps[previous]));
            for &source in sources[at].iter().chain(&previous) {
                if steps[source].distance == Step::ENDLESS {
                    steps[source].distance = steps[at].distance + 1;
                    queue.push_back(source);
                }
            }
        }
    }
}

fn falls_through(step: &Step) -> bool {
    step.guard.is_some()
        || !matches!(
            step.effect,
            Effect::Control(Control::Branch { .. } | Control::Return | Control::Exit | Control::Trap)
        )
}
