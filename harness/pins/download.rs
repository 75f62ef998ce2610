//! Gets archives, and holds each against its SHA-256 before it is used.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use super::install::create_parent;
use super::{Cache, FetchError, LOCK, Package, Pin, Progress, mirror};
use crate::input::hex;

/// How often each mirror is asked for a file that arrives cut or corrupt.
const ATTEMPTS: usize = 3;
/// How long a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(60);

static AGENT: LazyLock<ureq::Agent> = LazyLock::new(|| {
    #[allow(deprecated, reason = "it lacks post-quantum key exchange, and every download is checked by its hash")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("gpu-gauntlet/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .build()
        .new_agent()
});

/// Why a transfer failed.
enum Fault {
    /// Asking again would give the same answer.
    Refused(String),
    /// Asking again may help.
    Spoiled(String),
    /// The copy cannot be written.
    Disk(io::Error),
}

impl Cache {
    pub(super) fn checked_archives(
        &self,
        pin: &'static Pin,
        offline: bool,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<PathBuf>, FetchError> {
        let checked = |package| {
            let sound = |path: &PathBuf| {
                File::open(path).is_ok_and(|file| transfer(package, file, &mut io::sink(), &mut |_| {}).is_ok())
            };
            self.copies(package).find(sound)
        };
        let get = |package: Package| {
            if let Some(archive) = checked(package) {
                return Ok(archive);
            }
            if offline {
                return Err(FetchError::Offline(pin.name.clone()));
            }
            // Pins share packages, so another process may be getting this one for another pin.
            let _lock = self.lock(package.file_name(), &mut || progress(Progress::Waiting(pin.name.clone())))?;
            checked(package).map_or_else(|| self.download(package, progress), Ok)
        };
        pin.packages().map(get).collect()
    }

    fn download(&self, package: Package, progress: &mut dyn FnMut(Progress)) -> Result<PathBuf, FetchError> {
        let archive = self.archive(package);
        // The name is fixed, so what a killed download leaves is overwritten by the next.
        let draft = archive.with_extension("part");
        create_parent(&archive).map_err(FetchError::writing(&archive))?;
        let mut causes = Vec::new();
        for mirror in mirror::addresses(&LOCK.channel)? {
            for attempt in 1..=ATTEMPTS {
                let Err(fault) = save(package, &mirror, &draft, progress) else {
                    fs::rename(&draft, &archive).map_err(FetchError::writing(&archive))?;
                    return Ok(archive);
                };
                // The fault itself is the news, whether or not its remains can be removed.
                let _ = fs::remove_file(&draft);
                match fault {
                    Fault::Disk(cause) => return Err(FetchError::writing(&draft)(cause)),
                    Fault::Spoiled(_) if attempt < ATTEMPTS => {}
                    Fault::Spoiled(cause) | Fault::Refused(cause) => {
                        causes.push(format!("{}: {cause}", mirror::without_secrets(&mirror)));
                        break;
                    }
                }
            }
        }
        Err(FetchError::Download { file: package.file_name().to_owned(), cause: causes.join("; ") })
    }
}

fn save(package: Package, mirror: &str, path: &Path, progress: &mut dyn FnMut(Progress)) -> Result<(), Fault> {
    let address = format!("{mirror}/{}", package.path);
    let source: Box<dyn Read> = match address.strip_prefix("file://") {
        Some(local) => Box::new(File::open(local).map_err(|error| Fault::Refused(error.to_string()))?),
        None => match AGENT.get(&address).call() {
            Ok(response) => Box::new(response.into_body().into_reader()),
            Err(error @ ureq::Error::StatusCode(..500)) => return Err(Fault::Refused(error.to_string())),
            // Its message repeats the address, which may hold a password.
            Err(ureq::Error::BadUri(_)) => return Err(Fault::Refused("not a valid address".into())),
            Err(error) => return Err(Fault::Spoiled(error.to_string())),
        },
    };
    let mut file = File::create(path).map_err(Fault::Disk)?;
    transfer(package, source, &mut file, &mut |bytes| progress(Progress::Received(bytes)))
}

/// Copies `source` to `sink`, and succeeds only if it is the package.
fn transfer(
    package: Package,
    source: impl Read,
    sink: &mut dyn Write,
    moved: &mut dyn FnMut(u64),
) -> Result<(), Fault> {
    // One byte too many is enough to spoil the hash of an endless answer.
    let mut source = source.take(package.size + 1);
    let mut hash = Sha256::new();
    let mut chunk = vec![0; 1 << 16];
    loop {
        match source.read(&mut chunk) {
            Ok(0) => break,
            Ok(length) => {
                hash.update(&chunk[..length]);
                sink.write_all(&chunk[..length]).map_err(Fault::Disk)?;
                moved(length as u64);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Fault::Spoiled(format!("the transfer was cut: {error}"))),
        }
    }
    match hex(&hash.finalize()) {
        found if found == package.sha256 => Ok(()),
        found => Err(Fault::Spoiled(format!("its SHA-256 is {found}, but the lock file says {}", package.sha256))),
    }
}
