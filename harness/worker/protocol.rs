//! What the parent and a worker say to each other: length-prefixed `postcard` messages on a socket.

use std::borrow::Cow;
use std::io::{self, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::job::{Observation, Part, Phase, Stop, Work};
use crate::targets::{Listing, Target};

/// The first argument of a process that is to be a worker.
pub const MARKER: &str = "--gauntlet-worker";

const HEADER: usize = size_of::<u32>();

#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    Enumerate(Cow<'a, Target>),
    Open(Cow<'a, Target>),
    Perform(Cow<'a, Work>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Any number of these come before the answer.
    Entered(Phase, Part),
    /// Answers `Enumerate`, and `Open` with the one device that was opened.
    Devices(Result<Listing, Stop>),
    Performed(Observation),
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut frame = postcard::to_io(message, vec![0; HEADER]).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - HEADER).map_err(|_| io::Error::other("a message is over 4 GiB"))?;
    frame[..HEADER].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

/// Takes the first message off `received`, if all of it has arrived.
pub fn decode<T: DeserializeOwned>(received: &mut Vec<u8>) -> io::Result<Option<T>> {
    let Some((header, rest)) = received.split_first_chunk() else { return Ok(None) };
    let length = u32::from_le_bytes(*header) as usize;
    let Some(body) = rest.get(..length) else { return Ok(None) };
    let message = postcard::from_bytes(body).map_err(io::Error::other)?;
    received.drain(..HEADER + length);
    Ok(Some(message))
}

/// Waits for one message.
pub fn receive<T: DeserializeOwned>(socket: &mut impl Read) -> io::Result<T> {
    let mut header = [0; HEADER];
    socket.read_exact(&mut header)?;
    let mut body = vec![0; u32::from_le_bytes(header) as usize];
    socket.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
