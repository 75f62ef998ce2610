//! Looks for new bugs: runs generated programs, and turns those that fail into findings. It prints nothing.

mod findings;
mod investigate;
mod report;
mod trial;

pub use findings::{Finding, Findings};
pub use report::report;
pub use trial::{emit, languages};

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::generator::{self, Program, Random, Shape};
use crate::job::{Depth, Outcome};
use crate::process::{locked, on_threads};
use crate::run::Runner;
use crate::targets::{Target, TargetName};
use crate::worker::{Incomplete, interrupted};
use trial::Trial;

pub struct Campaign<'a, 'r> {
    pub runner: &'a Runner<'r>,
    pub targets: &'a [Target],
    /// The targets that may confirm a finding, in the order in which they are asked.
    pub witnesses: &'a [Target],
    /// For the targets that take any processor. With none, they get [`trial::PROCESSORS`].
    pub processors: &'a [String],
    pub seed: u64,
    /// No program is started after this many, or after this time.
    pub count: u64,
    pub end: Option<Instant>,
    pub state: Mutex<State>,
    /// Hears of each step, and of each new finding.
    pub listener: &'a (dyn Fn(&State, Option<&Finding>) + Sync),
}

pub struct State {
    pub findings: Findings,
    pub totals: BTreeMap<TargetName, Totals>,
    /// How many failures are being reduced.
    pub reducing: usize,
    /// The time of all threads, and the part of it that they waited for compilers and executors.
    pub busy: Duration,
    pub in_targets: Duration,
    /// Why a target was given up.
    pub lost: BTreeMap<TargetName, String>,
}

/// The generated programs of one target.
#[derive(Default)]
pub struct Totals {
    pub executed: u64,
    pub compiled: u64,
    pub failed: u64,
    pub skipped: u64,
    /// Why the last was skipped.
    pub skip: String,
}

impl State {
    pub fn new(findings: Findings) -> Self {
        let (totals, reducing, busy, in_targets, lost) = Default::default();
        Self { findings, totals, reducing, busy, in_targets, lost }
    }

    pub fn programs(&self) -> u64 {
        self.totals.values().map(|totals| totals.executed + totals.compiled + totals.failed).sum()
    }
}

/// The seeds of a campaign's programs. The first is its own, and two campaigns share none but by a rare chance.
pub fn seed_of(campaign: u64, number: u64) -> u64 {
    if number == 0 { campaign } else { Random::new(Random::new(campaign).bits().wrapping_add(number)).bits() }
}

impl Campaign<'_, '_> {
    pub fn run(&self, jobs: usize) {
        let next = AtomicU64::new(0);
        on_threads(jobs, |_| {
            let start = Instant::now();
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for number in numbers.take_while(|&number| number < self.count && self.goes_on()) {
                let seed = seed_of(self.seed, number);
                let program = generator::program(seed);
                for target in
                    self.targets.iter().filter(|it| self.goes_on() && !self.state().lost.contains_key(&it.name))
                {
                    if let Err(Incomplete(why)) = self.try_on(target, seed, program.clone())
                        && !interrupted()
                    {
                        self.state().lost.insert(target.name.clone(), why);
                    }
                    (self.listener)(&self.state(), None);
                }
            }
            self.state().busy += start.elapsed();
        });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    fn goes_on(&self) -> bool {
        !interrupted()
            && self.end.is_none_or(|end| Instant::now() < end)
            && self.state().lost.len() < self.targets.len()
    }

    fn try_on(&self, target: &Target, seed: u64, mut program: Program) -> Result<(), Incomplete> {
        let mut random = Random::new(!seed);
        let variant = self.variant(target, &mut random);
        let shapes = self.state().findings.shapes_for(target, &variant);
        Shape::avoid(&shapes, &mut program, &mut random);
        let trial = Trial { program, variant };
        let attempt = self.attempt(&trial, target, None)?;
        let mut state = self.state();
        let totals = state.totals.entry(target.name.clone()).or_default();
        match (attempt.finding.outcome, attempt.depth) {
            (Outcome::Pass, Depth::Executed) => totals.executed += 1,
            (Outcome::Pass, Depth::Compiled) => totals.compiled += 1,
            (Outcome::Skip, _) => (totals.skipped, totals.skip) = (totals.skipped + 1, attempt.finding.signature),
            _ => {
                totals.failed += 1;
                state.reducing += 1;
                drop(state);
                let investigated = self.investigate(target, seed, trial, attempt);
                self.state().reducing -= 1;
                return investigated;
            }
        }
        Ok(())
    }
}
