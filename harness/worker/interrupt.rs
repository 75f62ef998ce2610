//! Ctrl-C and its kin.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Once this is set, every wait for a worker ends at once.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// The first signal ends the run in good order, and a second ends the program.
pub fn catch_signals() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only writes the old one.
        let ignored = unsafe {
            let mut old: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut old) == 0 && old.sa_sigaction == libc::SIG_IGN
        };
        // Under nohup a hang-up must stay ignored.
        if signal != SIGHUP || !ignored {
            signal_hook::flag::register_conditional_default(signal, INTERRUPTED.clone())?;
            signal_hook::flag::register(signal, INTERRUPTED.clone())?;
        }
    }
    Ok(())
}
