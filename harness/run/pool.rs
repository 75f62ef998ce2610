//! Idle workers, kept between tests because loading a driver costs many times a small test.

use std::sync::Mutex;
use std::thread::{self, ThreadId};

use super::card::SharedCard;
use crate::backend::Identity;
use crate::job::{Phase, Stop};
use crate::oracle;
use crate::process::locked;
use crate::targets::Target;
use crate::worker::{Deadlines, Worker, interrupted};

/// Drivers leak, so a worker is replaced after this many tests.
const LIFETIME: usize = 2000;
/// On drm-shim, Mesa 25.0 can allocate no more buffers after about 570 tests, and RADV then crashes.
const LIFETIME_ON_SHIM: usize = 400;

/// A worker with its target open.
pub struct PooledWorker {
    pub worker: Worker,
    pub identity: Identity,
    /// The tests that it has run.
    pub history: Vec<String>,
    tests_left: usize,
    target: String,
    /// How often its card had been reset when it started.
    resets: u64,
    last_user: ThreadId,
}

impl PooledWorker {
    /// On failure, also gives what the worker printed.
    pub fn start(target: &Target, resets: u64, deadlines: Deadlines) -> Result<Self, (Stop, String)> {
        let mut worker = Worker::spawn(target).map_err(|stop| (stop, String::new()))?;
        let identity = worker.open(target, deadlines).map_err(|stop| (stop, worker.take_log()))?;
        worker.take_log();
        let only_compiles = target.parts.executor.is_some() && !target.parts.executes();
        let tests_left = if only_compiles { LIFETIME_ON_SHIM } else { LIFETIME };
        let (target, last_user) = (target.name.to_string(), thread::current().id());
        Ok(Self { worker, identity, history: Vec::new(), tests_left, target, resets, last_user })
    }

    pub fn remember(&mut self, test: &str) {
        self.tests_left = self.tests_left.saturating_sub(1);
        if self.history.last().is_none_or(|last| last != test) {
            self.history.push(test.to_owned());
        }
    }
}

pub struct Pool {
    /// The most recently used comes last.
    idle: Mutex<Vec<PooledWorker>>,
    capacity: usize,
    pub faults: Mutex<Vec<String>>,
}

impl Pool {
    pub fn new(capacity: usize) -> Self {
        Self { idle: Mutex::default(), capacity, faults: Mutex::default() }
    }

    /// Starts a new worker, after ending the idle ones on its card. A card in exclusive-process mode allows one
    /// context, and any card has only so much memory.
    pub fn start(
        &self,
        target: &Target,
        card: Option<&SharedCard>,
        deadlines: Deadlines,
    ) -> Result<PooledWorker, (Stop, String)> {
        if let Some(card) = card {
            let is_on_card = |pooled: &mut PooledWorker| pooled.identity.location.as_ref() == Some(&card.location);
            let ended: Vec<_> = locked(&self.idle).extract_if(.., is_on_card).collect();
            // A reset may have killed those that started before it.
            ended
                .into_iter()
                .filter(|pooled| pooled.resets == card.resets())
                .for_each(|mut pooled| _ = self.is_alive(&mut pooled));
        }
        PooledWorker::start(target, card.map_or(0, SharedCard::resets), deadlines)
    }

    /// An idle worker of `target` that has seen no reset of its card: this thread's own, if there is one.
    pub fn take(&self, target: &str, resets: u64) -> Option<PooledWorker> {
        let thread = thread::current().id();
        loop {
            let mut pooled = {
                let mut idle = locked(&self.idle);
                let fitting = idle.iter().enumerate().filter(|(_, pooled)| pooled.target == target);
                let (index, _) = fitting.max_by_key(|(_, pooled)| pooled.last_user == thread)?;
                idle.remove(index)
            };
            if pooled.resets == resets && self.is_alive(&mut pooled) {
                return Some(PooledWorker { last_user: thread, ..pooled });
            }
        }
    }

    pub fn put(&self, pooled: PooledWorker) {
        if pooled.tests_left == 0 {
            return;
        }
        let mut idle = locked(&self.idle);
        idle.push(pooled);
        let oldest = (idle.len() > self.capacity).then(|| idle.remove(0));
        drop(idle);
        oldest.into_iter().for_each(|mut pooled| _ = self.is_alive(&mut pooled));
    }

    /// Ends every idle worker.
    pub fn close(&self) {
        std::mem::take(&mut *locked(&self.idle)).iter_mut().for_each(|pooled| _ = self.is_alive(pooled));
    }

    /// A worker that has died is a fault, unless it was ended from outside: the next test is innocent, and the last
    /// has been judged.
    fn is_alive(&self, pooled: &mut PooledWorker) -> bool {
        if pooled.worker.is_alive() {
            return true;
        }
        let stop = pooled.worker.died_idle();
        if !matches!(stop, Stop::Incomplete(_)) && !interrupted() {
            let how = oracle::stopped(&stop, Phase::Init).signature;
            let after =
                pooled.history.last().map_or_else(|| format!("on {}", pooled.target), |test| format!("after {test}"));
            locked(&self.faults).push(format!("a worker died between tests, {after}: {how}"));
        }
        false
    }
}
