//! Why a statement of a script was not understood.

/// Whoever catches it knows the line.
#[derive(Debug)]
pub enum Fault {
    Wrong(String),
    /// The script is valid, but needs this, which cannot be run.
    Unsupported(&'static str),
    /// It only follows from a fault that has been reported.
    Follows,
}

pub type Parsed<T = ()> = Result<T, Fault>;

/// Returns a [`Fault::Wrong`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::scenario::amber::fault::Fault::Wrong(format!($($message)*)))
    };
}
pub(super) use refuse;
