//! Warm workers, kept between tests because loading a driver costs many times a small test.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use super::card::Card;
use super::locked;
use crate::backend::Identity;
use crate::job::{Phase, Stop};
use crate::oracle;
use crate::targets::Target;
use crate::worker::{Deadlines, Worker, interrupted};

/// Drivers leak, so a worker is replaced after this many tests.
const LIFETIME: usize = 2000;
/// How many of a worker's last tests can be named.
const REMEMBERED: usize = 20;

/// A worker with its target open.
pub struct PooledWorker {
    pub worker: Worker,
    pub identity: Identity,
    /// The last tests that it ran.
    pub history: VecDeque<String>,
    served: usize,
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
        let (target, last_user) = (target.name.to_string(), thread::current().id());
        Ok(Self { worker, identity, history: VecDeque::new(), served: 0, target, resets, last_user })
    }

    pub fn remember(&mut self, test: &str) {
        self.served += 1;
        if self.history.len() == REMEMBERED {
            self.history.pop_front();
        }
        self.history.push_back(test.to_owned());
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
        card: Option<&Card>,
        deadlines: Deadlines,
    ) -> Result<PooledWorker, (Stop, String)> {
        if let Some(card) = card {
            let is_on_card = |warm: &mut PooledWorker| warm.identity.location.as_ref() == Some(&card.location);
            let ended: Vec<_> = locked(&self.idle).extract_if(.., is_on_card).collect();
            // A reset may have killed those that started before it.
            ended
                .into_iter()
                .filter(|warm| warm.resets == card.resets())
                .for_each(|mut warm| _ = self.is_alive(&mut warm));
        }
        PooledWorker::start(target, card.map_or(0, Card::resets), deadlines)
    }

    /// An idle worker of `target` that has seen no reset of its card: this thread's own, if there is one.
    pub fn take(&self, target: &str, resets: u64) -> Option<PooledWorker> {
        let thread = thread::current().id();
        loop {
            let mut warm = {
                let mut idle = locked(&self.idle);
                let fitting = idle.iter().enumerate().filter(|(_, warm)| warm.target == target);
                let (index, _) = fitting.max_by_key(|(_, warm)| warm.last_user == thread)?;
                idle.remove(index)
            };
            if warm.resets == resets && self.is_alive(&mut warm) {
                return Some(PooledWorker { last_user: thread, ..warm });
            }
        }
    }

    pub fn put(&self, warm: PooledWorker) {
        if warm.served >= LIFETIME {
            return;
        }
        let mut idle = locked(&self.idle);
        idle.push(warm);
        let oldest = (idle.len() > self.capacity).then(|| idle.remove(0));
        drop(idle);
        oldest.into_iter().for_each(|mut warm| _ = self.is_alive(&mut warm));
    }

    /// Ends every idle worker.
    pub fn close(&self) {
        std::mem::take(&mut *locked(&self.idle)).iter_mut().for_each(|warm| _ = self.is_alive(warm));
    }

    /// A worker that has died is a fault, unless it was ended from outside: the next test is innocent, and the last
    /// has been judged.
    fn is_alive(&self, warm: &mut PooledWorker) -> bool {
        if warm.worker.is_alive() {
            return true;
        }
        let stop = warm.worker.died_idle();
        if !matches!(stop, Stop::Incomplete(_)) && !interrupted() {
            let how = oracle::stopped(&stop, Phase::Init).signature;
            let after =
                warm.history.back().map_or_else(|| format!("on {}", warm.target), |test| format!("after {test}"));
            locked(&self.faults).push(format!("a worker died between tests, {after}: {how}"));
        }
        false
    }
}
