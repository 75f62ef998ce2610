//! One physical card, which several APIs and processes share: its lock and its resets.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::worker::interrupted;

const RESET_DEADLINE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(5);

pub struct Card {
    pub location: String,
    /// File locks are not fair, so this process's threads queue here first.
    turn: RwLock<()>,
    resets: AtomicU64,
}

/// The right to use a card, until it is dropped.
pub struct Turn<'a> {
    _file: Option<File>,
    _shared: Option<RwLockReadGuard<'a, ()>>,
    _alone: Option<RwLockWriteGuard<'a, ()>>,
}

impl Card {
    pub fn new(location: String) -> Self {
        Self { location, turn: RwLock::default(), resets: AtomicU64::new(0) }
    }

    /// Waits for the card, outside any deadline.
    pub fn turn(&self, alone: bool) -> Turn<'_> {
        let shared = (!alone).then(|| self.turn.read().unwrap_or_else(PoisonError::into_inner));
        let exclusive = alone.then(|| self.turn.write().unwrap_or_else(PoisonError::into_inner));
        // Another user's lock file can be opened only for reading, which is enough to lock it.
        let path = self.lock_path();
        let file = File::open(&path).or_else(|_| File::create_new(&path)).or_else(|_| File::open(&path)).ok();
        let take = |file: &File| if alone { file.try_lock() } else { file.try_lock_shared() };
        while file.as_ref().is_some_and(|file| matches!(take(file), Err(TryLockError::WouldBlock))) && !interrupted() {
            thread::sleep(PAUSE);
        }
        Turn { _file: file, _shared: shared, _alone: exclusive }
    }

    fn lock_path(&self) -> PathBuf {
        let name = self.location.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        env::temp_dir().join(format!("gauntlet-card-{name}.lock"))
    }

    /// How often a test has hung or lost the card. Either may have made the kernel reset it.
    pub fn resets(&self) -> u64 {
        self.resets.load(Ordering::SeqCst)
    }

    pub fn note_reset(&self) {
        self.resets.fetch_add(1, Ordering::SeqCst);
    }
}

/// Runs the user's reset command, if there is one, and returns what belongs in the log.
pub fn reset(command: &[String], location: Option<&str>) -> String {
    let Some((program, arguments)) = command.split_first() else { return String::new() };
    let run = || -> io::Result<String> {
        let mut output = tempfile::tempfile()?;
        let mut command = Command::new(program);
        command.args(arguments).env("GAUNTLET_DEVICE", location.unwrap_or_default()).stdin(Stdio::null());
        let mut child = command.stdout(output.try_clone()?).stderr(output.try_clone()?).spawn()?;
        let start = Instant::now();
        let ended = loop {
            match child.try_wait()? {
                Some(status) => break status.to_string(),
                None if start.elapsed() < RESET_DEADLINE && !interrupted() => thread::sleep(PAUSE),
                None => {
                    child.kill()?;
                    thread::spawn(move || child.wait());
                    break "it did not end, and was killed".to_owned();
                }
            }
        };
        let mut printed = Vec::new();
        output.rewind()?;
        output.take(64 << 10).read_to_end(&mut printed)?;
        Ok(format!("{ended}\n{}", String::from_utf8_lossy(&printed)))
    };
    format!("reset command `{}`: {}\n", command.join(" "), run().unwrap_or_else(|error| error.to_string()))
}
