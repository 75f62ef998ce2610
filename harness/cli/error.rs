//! Why a command could not do its job.

use std::fmt;
use std::io::Write;

use crate::discover::{Absent, Cause};
use crate::input::Problem;
use crate::journal::Exit;
use crate::pins::FetchError;
use crate::report::text::plain;

/// A message for the user, and the exit status that goes with it.
#[derive(Debug)]
pub struct Error {
    pub exit: Exit,
    pub message: String,
}

impl Error {
    /// Tells the user, if standard error is still open.
    pub fn report(self) -> Exit {
        let _ = writeln!(std::io::stderr(), "error: {}", plain(&self.message));
        self.exit
    }

    /// A usage error.
    pub fn usage(message: impl fmt::Display) -> Self {
        Self { exit: Exit::Usage, message: message.to_string() }
    }

    /// The command was valid, and could not be completed.
    pub fn incomplete(message: impl fmt::Display) -> Self {
        Self { exit: Exit::Incomplete, message: message.to_string() }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        if problem.is_shortage { Self::incomplete(problem) } else { Self::usage(problem) }
    }
}

impl From<Vec<Problem>> for Error {
    fn from(problems: Vec<Problem>) -> Self {
        let message = problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n");
        if problems.iter().any(|problem| problem.is_shortage) {
            Self::incomplete(message)
        } else {
            Self::usage(message)
        }
    }
}

impl From<Absent> for Error {
    fn from(Absent { message, cause }: Absent) -> Self {
        let exit = match cause {
            Cause::Usage => Exit::Usage,
            Cause::Driver => Exit::Fail,
            Cause::Shortage => Exit::Incomplete,
        };
        Self { exit, message }
    }
}

impl From<FetchError> for Error {
    fn from(error: FetchError) -> Self {
        Self::incomplete(error)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::incomplete(error)
    }
}
