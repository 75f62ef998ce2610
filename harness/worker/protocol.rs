//! What the parent and a worker say to each other on their socket.

use std::borrow::Cow;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use crate::backend::{ExecutorPart, Listing, Parts};
use crate::job::{Observation, Part, Phase, Stop, Work};
use crate::process::message::{receive, receive_bytes};

/// The first argument of a process that is to be a worker.
pub const MARKER: &str = "--gauntlet-worker";
/// The files in its temporary folder that take the socket's place under `gauntlet debug`.
pub const REQUESTS: &str = "requests";
pub const REPLIES: &str = "replies";

#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    Enumerate(Cow<'a, ExecutorPart>),
    Open(Cow<'a, Parts>),
    Perform(Cow<'a, Work>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Any number of these come before the answer.
    Entered(Phase, Part),
    /// The next of [`Observation::readbacks`]. Its bytes, this many, follow the message.
    Readback(usize),
    /// Answers `Enumerate`, and `Open` with the one device that was opened.
    Devices(Result<Listing, Stop>),
    /// Answers `Perform`, after its readbacks.
    Performed(Box<Observation>),
    /// The worker ran out of memory or threads, and exits.
    Shortage(String),
}

/// Waits for the answer to a request. `entered` hears of each phase before it.
pub fn receive_answer<R: Read>(socket: &mut R, mut entered: impl FnMut(&mut R, Phase, Part)) -> io::Result<Reply> {
    let mut readbacks = Vec::new();
    loop {
        match receive(socket)? {
            Reply::Entered(phase, part) => entered(socket, phase, part),
            Reply::Readback(length) => readbacks.push(receive_bytes(socket, length)?.into()),
            Reply::Performed(seen) => return Ok(Reply::Performed(Box::new(Observation { readbacks, ..*seen }))),
            answer => return Ok(answer),
        }
    }
}
