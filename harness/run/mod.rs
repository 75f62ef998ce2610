//! Schedules tests and emits events. It prints nothing.

mod ahead;
mod attempt;
mod canary;
mod card;
mod card_lock;
mod component;
mod debug;
mod kernel_log;
mod measure;
mod mutate;
mod pool;
mod queue;
mod reference;
mod repeat;
pub mod resume;
mod retry;
mod runner;
mod started;

pub use crate::process::in_parallel;
pub use attempt::Attempt;
pub use canary::PassedCanaries;
pub use component::component;
pub use retry::log_of;
pub use runner::{Prepare, Runner, Settings};
pub use started::unstarted;

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::input::Problem;
use crate::journal::Finished;
use crate::plan::Test;
use crate::process::{locked, on_threads};
use crate::worker::interrupted;
use queue::Queue;

pub enum Event<'a> {
    /// `hardware` is whether it is about to run on a card.
    Started {
        test: &'a str,
        hardware: bool,
    },
    Finished(Box<Finished>),
    /// Something that fails the gate and is no test's doing.
    Fault(String),
}

/// Runs `tests`, which are grouped by target, on at most `jobs` threads. It ends early when it is
/// interrupted, or `listener` fails or breaks. Tests that an interruption cut short give no event.
pub fn run(
    runner: &Runner,
    tests: &[&Test],
    jobs: usize,
    listener: &mut (dyn FnMut(Event) -> Result<ControlFlow<()>, Problem> + Send),
) -> Result<(), Problem> {
    let jobs = jobs.min(tests.len());
    let queue = Mutex::new(Queue::new(tests, jobs, |target| runner.exclusive_card(target), |test| runner.guess(test)));
    let (listener, failure, stopped) = (Mutex::new(listener), Mutex::new(None), AtomicBool::new(false));
    let emit = |event: Event| {
        let flow = locked(&listener)(event).map_err(|problem| _ = locked(&failure).get_or_insert(problem));
        stopped.fetch_or(flow != Ok(ControlFlow::Continue(())), Ordering::Relaxed);
    };
    let goes_on = || !interrupted() && !stopped.load(Ordering::Relaxed);
    let next = |slot| locked(&queue).next(slot).filter(|_| goes_on());
    let work = |slot| {
        while let Some(test) = next(slot) {
            emit(Event::Started { test: &test.name, hardware: runner.is_hardware(test.target) });
            let finished = runner.test(test);
            runner.take_faults().into_iter().for_each(|fault| emit(Event::Fault(fault)));
            // The failures that `--repeat` saw before an interruption are what the user was waiting for.
            if !interrupted() || finished.record.evidence.repeats.is_some_and(|repeats| repeats.failures > 0) {
                emit(Event::Finished(Box::new(finished)));
            }
        }
    };
    on_threads(jobs, work);
    locked(&failure).take().map_or(Ok(()), Err)
}

/// One job for each core.
pub fn default_jobs() -> usize {
    thread::available_parallelism().map_or(1, Into::into)
}
