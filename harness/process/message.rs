//! `postcard` messages between processes.
//!
//! They are encoded and decoded as they travel, so neither side holds a second copy of a case's buffers.

use std::io::{self, BufWriter, Read, Write};

use postcard::de_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn send(socket: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    // A large slice bypasses the buffer.
    postcard::to_io(message, BufWriter::new(socket)).map_err(io::Error::other)?.flush()
}

/// Waits for one message.
pub fn receive<T: DeserializeOwned>(socket: &mut impl Read) -> io::Result<T> {
    let mut failure = None;
    let source = Source { socket, field: Vec::new(), failure: &mut failure };
    let message = T::deserialize(&mut postcard::Deserializer::from_flavor(source));
    message.map_err(|error| failure.unwrap_or_else(|| io::Error::other(error)))
}

/// Waits for `length` bytes. It fails if there is no memory for them.
pub fn receive_bytes(socket: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;
    if socket.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}

/// Feeds `postcard` from a socket. Its own reader needs a buffer that was sized beforehand, and drops the cause of an error.
struct Source<'a, R> {
    socket: &'a mut R,
    /// The string or buffer that is being decoded.
    field: Vec<u8>,
    failure: &'a mut Option<io::Error>,
}

impl<R> Source<'_, R> {
    fn fail(&mut self, error: io::Error) -> postcard::Error {
        *self.failure = Some(error);
        postcard::Error::DeserializeUnexpectedEnd
    }
}

impl<'de, R: Read> Flavor<'de> for Source<'de, R> {
    type Remainder = ();
    type Source = &'de mut R;

    fn pop(&mut self) -> postcard::Result<u8> {
        // Each field's length comes first, so the last field is freed before the next is allocated.
        self.field = Vec::new();
        let mut byte = [0];
        self.socket.read_exact(&mut byte).map_err(|error| self.fail(error))?;
        Ok(byte[0])
    }

    /// No message borrows from the socket.
    fn try_take_n(&mut self, _: usize) -> postcard::Result<&'de [u8]> {
        Err(postcard::Error::WontImplement)
    }

    fn try_take_n_temp<'a>(&'a mut self, length: usize) -> postcard::Result<&'a [u8]>
    where
        'de: 'a,
    {
        self.field = receive_bytes(self.socket, length).map_err(|error| self.fail(error))?;
        // Serde copies the field, and would abort if there were no room for the copy.
        let mut room = Vec::<u8>::new();
        room.try_reserve_exact(length).map_err(|error| self.fail(error.into()))?;
        std::hint::black_box(room);
        Ok(&self.field)
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_arrive_in_turn_and_a_cut_one_is_an_error() {
        let message = (String::from("name"), serde_bytes::ByteBuf::from(vec![7; 100_000]), 0.25);
        let mut sent = Vec::new();
        send(&mut sent, &message).unwrap();
        send(&mut sent, &message).unwrap();
        let mut socket = &sent[..sent.len() - 100];
        assert_eq!(receive::<(String, serde_bytes::ByteBuf, f64)>(&mut socket).unwrap(), message);
        let cut = receive::<(String, serde_bytes::ByteBuf, f64)>(&mut socket);
        assert_eq!(cut.unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    }

    #[test]
    fn a_field_that_does_not_fit_in_memory_is_a_shortage() {
        let mut length = Vec::new();
        send(&mut length, &(usize::MAX / 4)).unwrap();
        assert!(crate::input::is_shortage(&receive::<String>(&mut length.as_slice()).unwrap_err()));
    }
}
