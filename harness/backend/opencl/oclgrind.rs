//! Oclgrind's reports of races and invalid accesses. It only logs them: every call still succeeds.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::fd::AsRawFd;

use super::set_variable;
use crate::job::Stop;

/// How much of a job's reports is kept. A faulty kernel gets one for each work-item.
const KEPT_BYTES: u64 = 4096;

pub(super) struct Reports {
    log: File,
}

impl Reports {
    /// Turns on the checks that the user has not set, for contexts made from now on.
    pub(super) fn enable() -> Result<Self, Stop> {
        let log = tempfile::tempfile().map_err(unreadable)?;
        set_variable("OCLGRIND_LOG", format!("/proc/self/fd/{}", log.as_raw_fd()));
        // The count runs for the life of the process, and the default would silence a warm worker.
        set_variable("OCLGRIND_MAX_ERRORS", i32::MAX.to_string());
        // The optimiser can remove the very access that is undefined, and emits intrinsics that the simulator
        // lacks. The check for uninitialised values stays off: it misjudges every built-in that writes through a pointer.
        for (name, value) in [("OCLGRIND_DATA_RACES", "1"), ("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable")] {
            if std::env::var_os(name).is_none() {
                set_variable(name, value);
            }
        }
        Ok(Self { log })
    }

    /// Fails with what was reported since the last call.
    pub(super) fn take(&mut self) -> Result<(), Stop> {
        let mut bytes = Vec::new();
        (&self.log).take(KEPT_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        self.log.seek(SeekFrom::End(0)).map_err(unreadable)?;
        let text = String::from_utf8_lossy(&bytes).trim().to_owned();
        if text.is_empty() {
            return Ok(());
        }
        eprintln!("{text}");
        // The simulator gave up, which says nothing about the kernel.
        if let Some(fatal) = text.strip_prefix("OCLGRIND FATAL ERROR") {
            let output = fatal.lines().skip(1).collect::<Vec<_>>().join("\n");
            return Err(Stop::Crashed { how: format!("Oclgrind: {}", output.lines().next().unwrap_or("")), output });
        }
        Err(Stop::Error(format!("Oclgrind: {text}")))
    }
}

fn unreadable(error: std::io::Error) -> Stop {
    Stop::from_io("cannot keep Oclgrind's log", &error)
}
