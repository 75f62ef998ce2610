//! The lines in which the kernel reports a GPU's faults and resets.

use std::env;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::LazyLock;

use regex::Regex;

const MAX_LINES: usize = 100;
const MAX_BYTES: usize = 1 << 20;

/// The kernel's log from the moment that this was made.
pub struct KernelLog(File);

impl KernelLog {
    /// The error is a warning for the user.
    pub fn from_now() -> Result<Self, String> {
        let path = env::var_os("GAUNTLET_KERNEL_LOG").unwrap_or_else(|| "/dev/kmsg".into());
        let opened = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&path);
        opened.and_then(|mut file| file.seek(SeekFrom::End(0)).map(|_| Self(file))).map_err(|error| {
            format!(
                "{} cannot be read: {error}. A GPU fault or reset that the driver does not report will not be seen. \
                 Set the sysctl kernel.dmesg_restrict to 0, or name a copy of the kernel's log in GAUNTLET_KERNEL_LOG",
                path.display()
            )
        })
    }

    pub fn lines_about(mut self, location: &str) -> Vec<String> {
        let mut bytes = Vec::new();
        // `/dev/kmsg` gives one record a read, and refuses a buffer that is too small for it.
        let mut record = [0; 8192];
        while bytes.len() < MAX_BYTES {
            match self.0.read(&mut record) {
                Ok(length @ 1..) => bytes.extend(&record[..length]),
                // Some records were overwritten; the next read gives the oldest that is left.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
                _ => break,
            }
        }
        about(&String::from_utf8_lossy(&bytes), location)
    }
}

fn about(log: &str, location: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"^\d+,\d+,\d+,[^;]*;",
            r"(?i)\b(amdgpu|radeon|nvrm|nouveau|i915|xe|drm|kfd|gpu)\b",
            r"(?i)reset|fault|timeout|timed out|hang|hung|lockup|xid|recover|wedged|fallen off",
            r"[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}",
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [header, driver, trouble, address] = &*PATTERNS;
    let is_ours = |line: &str| {
        !address.is_match(location) || address.find(line).is_none_or(|found| location.starts_with(found.as_str()))
    };
    let lines = log.lines().map(|line| header.replace(line, "").into_owned());
    lines.filter(|line| driver.is_match(line) && trouble.is_match(line) && is_ours(line)).take(MAX_LINES).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_troubles_of_this_card_are_kept() {
        let log = "3,901,5140900,-;[drm:amdgpu_job_timedout] *ERROR* ring gfx timeout\n\
            6,902,5140901,-;amdgpu 0000:03:00.0: amdgpu: GPU reset begin!\n SUBSYSTEM=pci\n\
            6,903,5140902,-;amdgpu 0000:04:00.0: amdgpu: GPU reset begin!\n\
            6,904,5140903,-;usb 1-1: reset high-speed USB device\n\
            6,905,5140904,-;amdgpu 0000:03:00.0: amdgpu: SMU is resumed\n\
            NVRM: Xid (PCI:0000:03:00): 31, pid=7\n";
        let expected = [
            "[drm:amdgpu_job_timedout] *ERROR* ring gfx timeout",
            "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!",
            "NVRM: Xid (PCI:0000:03:00): 31, pid=7",
        ];
        assert_eq!(super::about(log, "0000:03:00.0"), expected);
    }
}
