//! One physical card, which several APIs and processes share: whose turn it is, and its faults and resets.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::thread;
use std::time::{Duration, Instant};

use super::card_lock;
use super::kernel_log::KernelLog;
use crate::process::{Log, is_readable, locked};
use crate::worker::Incomplete;
use crate::worker::interrupted;

const RESET_DEADLINE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(5);
/// The most workers on one card. Each has up to three Vulkan devices, and NVIDIA's driver has refused the twentieth.
const MAX_WORKERS: usize = 6;

/// What the cards of one run share.
#[derive(Default)]
pub struct Host {
    cards: AtomicUsize,
    /// Read by every turn, and written by one that needs all other cards idle.
    busy: RwLock<()>,
    suspects: Mutex<Vec<Suspect>>,
}

/// A test during which a card faulted, while other tests ran too.
pub struct Suspect {
    pub test: String,
    pub ran: Range<Instant>,
    pub signature: String,
}

impl Host {
    pub fn suspect(&self, suspect: Suspect) {
        locked(&self.suspects).push(suspect);
    }

    /// Notes that `test` made a card fault by itself, which clears the tests that ran beside it.
    pub fn convict(&self, test: &str) {
        let mut suspects = locked(&self.suspects);
        let own: Vec<_> = suspects.iter().filter(|own| own.test == test).map(|own| own.ran.clone()).collect();
        suspects.retain(|other| !own.iter().any(|own| own.start <= other.ran.end && other.ran.start <= own.end));
    }

    /// The faults that no test has repeated alone.
    pub fn take_unexplained(&self) -> Vec<String> {
        let describe = |Suspect { test, signature, .. }| {
            format!("a card faulted while {test} and other tests ran, and none did it again alone: {signature}")
        };
        locked(&self.suspects).drain(..).map(describe).collect()
    }
}

pub struct SharedCard {
    pub location: String,
    pub host: Arc<Host>,
    /// File locks are not fair, so this process's threads queue here first.
    turn: RwLock<()>,
    users: Mutex<usize>,
    user_left: Condvar,
    resets: AtomicU64,
    /// How many reset commands are waiting or running.
    resetting: AtomicUsize,
    /// Whether its turns need all other cards idle.
    wants_host: AtomicBool,
    /// `None` where the user may not read it.
    log: Mutex<Option<KernelLog>>,
}

/// The right to use a card, until it is dropped.
pub struct Turn<'a> {
    card: &'a SharedCard,
    /// Whether no other card of the run is in use.
    pub has_host: bool,
    _host: Guard<'a>,
    _file: File,
    _card: Guard<'a>,
}

struct Guard<'a> {
    _shared: Option<RwLockReadGuard<'a, ()>>,
    _alone: Option<RwLockWriteGuard<'a, ()>>,
}

fn guard(lock: &RwLock<()>, alone: bool) -> Guard<'_> {
    Guard {
        _shared: (!alone).then(|| lock.read().unwrap_or_else(PoisonError::into_inner)),
        _alone: alone.then(|| lock.write().unwrap_or_else(PoisonError::into_inner)),
    }
}

impl SharedCard {
    pub fn new(location: String, host: Arc<Host>) -> Self {
        host.cards.fetch_add(1, SeqCst);
        let (turn, users, user_left, resets, resetting, wants_host) = Default::default();
        let log = Mutex::new(KernelLog::from_now().ok());
        Self { location, host, turn, users, user_left, resets, resetting, wants_host, log }
    }

    /// Waits for the card, outside any deadline. The error says why it cannot be had.
    pub fn turn(&self, alone: bool) -> Result<Turn<'_>, Incomplete> {
        let card = guard(&self.turn, alone);
        let file = card_lock::take(&self.location, alone)?;
        let users = self.user_left.wait_while(locked(&self.users), |users| *users >= MAX_WORKERS);
        *users.unwrap_or_else(PoisonError::into_inner) += 1;
        let wants_host = alone && self.wants_host.load(SeqCst);
        let (host, has_host) = (guard(&self.host.busy, wants_host), wants_host || self.host.cards.load(SeqCst) == 1);
        Ok(Turn { card: self, has_host, _host: host, _file: file, _card: card })
    }

    /// Sets whether a turn that has this card alone also waits until the other cards are idle.
    pub fn ask_for_host(&self, wanted: bool) {
        self.wants_host.store(wanted, SeqCst);
    }

    /// How often the card has faulted, hung or been lost. Each may have made the kernel reset it.
    pub fn resets(&self) -> u64 {
        self.resets.load(SeqCst)
    }

    /// Counts what the kernel has logged about the card since the last call, which may be another job's doing.
    pub fn note_logged_faults(&self) {
        if locked(&self.log).as_mut().is_some_and(|log| !log.faults(&self.location).is_empty()) {
            self.resets.fetch_add(1, SeqCst);
        }
    }

    /// Counts a fault, and calls `reset` with the card to itself. No canary starts in between.
    pub fn recover(&self, turn: Turn, alone: bool, reset: impl FnOnce() -> String) -> String {
        self.resetting.fetch_add(1, SeqCst);
        self.resets.fetch_add(1, SeqCst);
        let turn = if alone {
            Ok(turn)
        } else {
            drop(turn);
            self.turn(true)
        };
        let log = turn.map_or_else(|why| why.to_string(), |_turn| reset());
        self.resetting.fetch_sub(1, SeqCst);
        log
    }

    pub fn is_resetting(&self) -> bool {
        self.resetting.load(SeqCst) > 0
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *locked(&self.card.users) -= 1;
        self.card.user_left.notify_one();
    }
}

/// Runs the user's reset command, if there is one, and returns what belongs in the log.
pub fn reset(command: &[String], location: Option<&str>) -> String {
    let Some((program, arguments)) = command.split_first() else { return String::new() };
    let run = || -> io::Result<String> {
        // A pipe works on a full disk too.
        let (mut output, printed) = io::pipe()?;
        let mut command = Command::new(program);
        command.args(arguments).env("GAUNTLET_DEVICE", location.unwrap_or_default()).stdin(Stdio::null());
        let mut child = command.stdout(printed.try_clone()?).stderr(printed).spawn()?;
        let (start, mut log, mut chunk) = (Instant::now(), Log::default(), vec![0; 64 << 10]);
        loop {
            let status = child.try_wait()?;
            // `command` keeps the pipe open, so there is no end of file.
            if is_readable(&output, PAUSE) {
                let length = output.read(&mut chunk)?;
                log.push(&chunk[..length]);
            }
            if let Some(status) = status {
                return Ok(format!("{status}\n{}", log.text()));
            }
            if start.elapsed() > RESET_DEADLINE || interrupted() {
                child.kill()?;
                let _ = thread::Builder::new().spawn(move || child.wait());
                return Ok(format!("it did not end, and was killed\n{}", log.text()));
            }
        }
    };
    format!("reset command `{}`: {}\n", command.join(" "), run().unwrap_or_else(|error| error.to_string()))
}
