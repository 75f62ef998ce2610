//! Users' files: reading and writing them, and errors that name their file and line.

mod directives;
mod problem;
mod read;
mod toml;
mod write;

pub use self::toml::*;
pub use directives::*;
pub use problem::*;
pub use read::*;
pub use write::*;

/// A hash, written in lower-case hexadecimal.
pub fn hex(bytes: &[u8]) -> String {
    hex::encode(bytes)
}

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&<sha2::Sha256 as sha2::Digest>::digest(bytes))
}
