//! The lines in which the kernel reports a GPU's faults and resets.

use std::env;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

const MAX_LINES: usize = 100;
const MAX_BYTES: usize = 1 << 20;

/// What a line reports, and how kernel drivers word it. A cause comes before the reset that follows it.
const FAULTS: &[(&str, &str)] = &[
    ("Xid $1", r"NVRM: Xid \([^)]*\): (\d+)"),
    (
        "a page fault",
        r"(?i)\bpage fault\b|\bgpu fault\b|PROTECTION_FAULT|\b(fifo:|mmu|js) fault\b|CAT error|Fault response",
    ),
    ("a shader exception", r"\bgr: TRAP\b|\bchannel \d+ killed|Illegal (opcode|register access) in command stream"),
    (
        "a hang",
        r"(?i)\bring \S+ (timeout|stalled)|\bgpu (hang|lockup)\b|timedout job|\b(job|sched) timeout\b|fence wait loop timeout|fence expiration time out",
    ),
    ("the loss of the card", r"fallen off the bus|\bwedged\b|VRAM is lost|device lost from bus"),
    ("a reset", r"(?i)\b(gpu|engine|ring \S+|gt\d+:) (soft)?reset\b|\bresetting (chip|gpu|\w+ for)\b"),
];
/// NVIDIA's codes for cleaning up after a killed process, and for memory errors that were corrected.
const HARMLESS: [&str; 3] = ["Xid 45", "Xid 63", "Xid 92"];

/// One line about a fault.
#[derive(Debug, PartialEq)]
pub struct KernelFault {
    pub line: String,
    /// What it reports, in words that hold no address or number of this run.
    pub what: String,
    /// False if it does not say which card it is about.
    pub names_card: bool,
}

/// The kernel's log from the moment that this was made.
pub struct KernelLog(File);

impl KernelLog {
    pub fn path() -> PathBuf {
        env::var_os("GAUNTLET_KERNEL_LOG").map_or_else(|| "/dev/kmsg".into(), PathBuf::from)
    }

    pub fn from_now() -> io::Result<Self> {
        let mut file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(Self::path())?;
        file.seek(SeekFrom::End(0))?;
        Ok(Self(file))
    }

    /// The faults since the last call that may be those of the card at `location`.
    pub fn faults(&mut self, location: &str) -> Vec<KernelFault> {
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
        if bytes.is_empty() { Vec::new() } else { faults_in(&String::from_utf8_lossy(&bytes), location) }
    }
}

fn faults_in(log: &str, location: &str) -> Vec<KernelFault> {
    fn compile(pattern: &str) -> Regex {
        Regex::new(pattern).expect("the pattern is valid")
    }
    static KINDS: LazyLock<Vec<(&str, Regex)>> =
        LazyLock::new(|| FAULTS.iter().map(|&(what, pattern)| (what, compile(pattern))).collect());
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"^\d+,\d+,\d+,[^;]*;",
            r"(?i)\b(amdgpu|radeon|nvrm|nouveau|i915|xe|drm|kfd|msm|adreno|panfrost|panthor|v3d)\b",
            r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}(\.[0-7])?",
        ]
        .map(compile)
    });
    let [header, driver, address] = &*PATTERNS;
    let fault = |line: &str| {
        let line = header.replace(line, "");
        driver.find(&line)?;
        let (kind, found) = KINDS.iter().find_map(|(what, pattern)| Some((what, pattern.captures(&line)?)))?;
        let mut what = String::new();
        found.expand(kind, &mut what);
        // A card that is known by its UUID cannot be matched with an address.
        let named = address.find(&line).filter(|_| address.is_match(location));
        let is_ours = named.is_none_or(|named| location.starts_with(named.as_str()));
        (is_ours && !HARMLESS.contains(&what.as_str())).then(|| KernelFault {
            names_card: named.is_some(),
            line: line.to_string(),
            what,
        })
    };
    log.lines().filter_map(fault).take(MAX_LINES).collect()
}

#[cfg(test)]
mod tests {
    use super::faults_in;

    const CARD: &str = "0000:03:00.0";

    #[test]
    fn each_drivers_faults_are_recognised() {
        for (line, what, names_card) in [
            (
                "3,901,5140900,-;[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx timeout, but soft recovered",
                "a hang",
                false,
            ),
            ("6,902,5140901,-;amdgpu 0000:03:00.0: amdgpu: GPU reset begin!", "a reset", true),
            ("amdgpu 0000:03:00.0: amdgpu: [gfxhub0] retry page fault (src_id:0 ring:0 vmid:5)", "a page fault", true),
            ("radeon 0000:03:00.0: ring 0 stalled for more than 10248msec", "a hang", true),
            ("NVRM: Xid (PCI:0000:03:00): 31, pid=7", "Xid 31", true),
            ("i915 0000:03:00.0: [drm] GPU HANG: ecode 12:1:85dffffb, in gauntlet [7]", "a hang", true),
            ("xe 0000:03:00.0: [drm] GT0: Engine reset: engine_class=ccs", "a reset", true),
            ("nouveau 0000:03:00.0: fifo: fault 01 [WRITE] at 0000000000215000", "a page fault", true),
            ("panfrost ff9a0000.gpu: gpu sched timeout, js=1", "a hang", false),
        ] {
            let faults = faults_in(line, CARD);
            assert_eq!(
                faults.iter().map(|fault| (&*fault.what, fault.names_card)).collect::<Vec<_>>(),
                [(what, names_card)]
            );
            assert!(line.ends_with(&faults[0].line) && !faults[0].line.contains(';'));
        }
    }

    #[test]
    fn other_cards_and_harmless_lines_are_left_out() {
        let log = "amdgpu 0000:04:00.0: amdgpu: GPU reset begin!\n\
            amdgpu 0000:03:00.1: amdgpu: GPU reset begin!\n\
            usb 1-1: reset high-speed USB device\n\
            amdgpu 0000:03:00.0: amdgpu: using the default power profile\n\
            amdgpu 0000:03:00.0: [drm] mode change on DP-1\n\
            i915 0000:03:00.0: [drm] *ERROR* flip_done timed out\n\
            gauntlet[7]: segfault at 0 ip 00007f00 error 4 in libdrm_amdgpu.so.1\n\
            NVRM: Xid (PCI:0000:03:00): 45, pid=7, Ch 00000010\n";
        assert_eq!(faults_in(log, CARD), []);
    }
}
