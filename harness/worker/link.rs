//! The parent's end of a worker's socket during one request. Every wait collects the log and obeys the deadline.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::PollFlags;

use super::{Deadlines, Worker, interrupted};
use crate::backend::memory_limit;
use crate::job::{Part, Phase};
use crate::process;

/// How often a wait looks for an interruption, and for a worker that died with its socket left open.
const TICK: Duration = Duration::from_millis(100);

/// Why the parent stopped waiting for a worker that is still running.
#[derive(Clone, Copy)]
pub enum Cutoff {
    Deadline,
    MemoryLimit,
    Interrupted,
}

/// How far a request has got.
#[derive(Default)]
pub struct Progress {
    pub phase: Phase,
    pub part: Part,
    pub cutoff: Option<Cutoff>,
    /// The most that the resident memory of the worker and its children has grown, in bytes.
    pub growth: u64,
    /// The time spent in this phase.
    spent: Duration,
    /// Their memory when it was first sampled.
    first_sample: Option<u64>,
    /// The worker's own memory when it was first sampled in this phase.
    phase_sample: Option<u64>,
}

impl Progress {
    pub fn enter(&mut self, phase: Phase, part: Part) {
        (self.phase, self.part, self.spent, self.phase_sample) = (phase, part, Duration::ZERO, None);
    }
}

pub struct Link<'a> {
    pub worker: &'a mut Worker,
    pub progress: &'a mut Progress,
    pub deadlines: Deadlines,
}

impl Link<'_> {
    /// Waits until `transfer` does not block.
    fn when_ready(
        &mut self,
        event: PollFlags,
        mut transfer: impl FnMut(&UnixStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            let left = self.deadlines.of(self.progress.phase).saturating_sub(self.progress.spent);
            if interrupted() {
                self.progress.cutoff = Some(Cutoff::Interrupted);
            } else if left.is_zero() {
                self.progress.cutoff = Some(Cutoff::Deadline);
            }
            if self.progress.cutoff.is_some() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            let start = Instant::now();
            let output = self.worker.output.as_ref().map(AsFd::as_fd);
            let watched = [(Some(self.worker.socket.as_fd()), event), (output, PollFlags::IN)];
            let [socket, output] = process::poll(watched, Some(left.min(TICK)));
            if output {
                self.worker.read_log();
            }
            // A wait that took much longer means that the job was suspended, which is not the test's doing.
            self.progress.spent += start.elapsed().min(3 * TICK);
            let is_alive = socket || self.worker.is_alive();
            match transfer(&self.worker.socket) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && is_alive => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Err(io::ErrorKind::BrokenPipe.into()),
                done => return done,
            }
            if event == PollFlags::IN && self.progress.spent >= TICK {
                self.sample_memory();
            }
        }
    }

    /// A driver's compiler lives in the worker, and may take no more memory than an offline compiler may.
    fn sample_memory(&mut self) {
        let Some(pid) = self.worker.child.as_ref().map(std::process::Child::id) else { return };
        let Some(own) = process::resident_bytes(pid) else { return };
        let all = own + process::descendants(pid).into_iter().filter_map(process::resident_bytes).sum::<u64>();
        let progress = &mut *self.progress;
        progress.growth = progress.growth.max(all.saturating_sub(*progress.first_sample.get_or_insert(all)));
        let taken = own.saturating_sub(*progress.phase_sample.get_or_insert(own));
        if progress.phase == Phase::Compile && memory_limit().is_ok_and(|limit| taken >> 20 >= limit) {
            progress.cutoff = Some(Cutoff::MemoryLimit);
        }
    }
}

impl Read for Link<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::IN, |mut socket| socket.read(into))
    }
}

impl Write for Link<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::OUT, |mut socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
