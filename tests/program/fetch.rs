//! Fetching pins, from a mirror on this machine that misbehaves on demand.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, mpsc};
use std::thread;

use crate::fake_llc::eventually;
use crate::support::{Ran, Scratch};

/// The smallest pin, and the number of its packages.
const PIN: &str = "spirv-tools";
const PACKAGES: usize = 4;

/// The folder of the usual cache that holds the real archives.
static ARCHIVES: LazyLock<PathBuf> =
    LazyLock::new(|| folder_of(Scratch::new().gauntlet(&["fetch", PIN]).exits(0)).join("../../archives"));

/// The folder in which a `fetch` says that its first pin lies.
pub fn folder_of(fetch: &Ran) -> PathBuf {
    let line = fetch.stdout.lines().next().unwrap();
    line[line.find('/').unwrap()..].into()
}

struct Mirror {
    address: String,
    requests: Arc<AtomicUsize>,
}

impl Mirror {
    /// `answer` is given the number of the request, from 0, the file, and the connection after the header.
    fn new(answer: impl Fn(usize, Vec<u8>, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mirror = Self { address: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (archives, requests) = (ARCHIVES.clone(), Arc::clone(&mirror.requests));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let name = request[0].split(' ').nth(1).unwrap().strip_prefix("/conda-forge/linux-64/");
                let file = name.and_then(|name| fs::read(archives.join(name)).ok());
                let status = if file.is_some() { "200 OK" } else { "404 Not Found" };
                let file = file.unwrap_or_default();
                write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", file.len())
                    .unwrap();
                answer(requests.fetch_add(1, Ordering::SeqCst), file, &mut stream);
            }
        });
        mirror
    }

    fn sound() -> Self {
        Self::new(|_, file, stream| send(&file, stream))
    }

    fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }

    /// Makes `command` use this mirror and the cache of `scratch`.
    fn serve(&self, scratch: &Scratch, mut command: Command) -> Command {
        command.env("GAUNTLET_CACHE", scratch.path("cache")).env("CONDA_CHANNEL_ALIAS", &self.address);
        command.env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1");
        command
    }

    fn fetch(&self, scratch: &Scratch) -> Command {
        self.serve(scratch, scratch.command(&["fetch", PIN]))
    }
}

/// The other end may have been killed.
fn send(bytes: &[u8], stream: &mut TcpStream) {
    let _ = stream.write_all(bytes);
}

#[track_caller]
fn works(fetch: &Ran) {
    let validator = folder_of(fetch.exits(0)).join("bin/spirv-val");
    Ran::from(Command::new(validator).arg("--version")).exits(0).says("SPIRV-Tools");
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn two_fetches_at_once_download_each_file_once() {
    let (release, released) = mpsc::channel::<()>();
    let (arrive, arrived) = mpsc::channel();
    let released = std::sync::Mutex::new(released);
    let mirror = Mirror::new(move |number, file, stream| {
        if number == 0 {
            arrive.send(()).unwrap();
            let _ = released.lock().unwrap().recv();
        }
        send(&file, stream);
    });
    let scratch = Scratch::new();
    thread::scope(|scope| {
        let first = scope.spawn(|| Ran::from(&mut mirror.fetch(&scratch)));
        arrived.recv().unwrap();
        let mut second = mirror.fetch(&scratch).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(second.stderr.take().unwrap()).lines().map_while(Result::ok);
        let waited = said.any(|line| line.starts_with("Waiting for another process"));
        drop(release);
        assert!(waited && second.wait().unwrap().success());
        works(first.join().unwrap().says("Downloading ").says(" MB for spirv-tools"));
    });
    assert_eq!(mirror.requests(), PACKAGES);
}

#[test]
fn a_killed_download_and_a_cut_one_are_made_good() {
    let (halfway, reached) = mpsc::channel();
    let mirror = Mirror::new(move |number, file, stream| {
        // The second file stalls until its reader is killed, and is then cut once.
        send(&file[..if matches!(number, 1 | 2) { file.len() / 2 } else { file.len() }], stream);
        if number == 1 {
            halfway.send(()).unwrap();
            let _ = stream.read(&mut [0]);
        }
    });
    let scratch = Scratch::new();
    let mut killed = mirror.fetch(&scratch).stderr(Stdio::null()).spawn().unwrap();
    reached.recv().unwrap();
    killed.kill().and_then(|()| killed.wait()).unwrap();
    Ran::from(mirror.fetch(&scratch).arg("--offline")).exits(4).says("--offline forbids fetching");
    works(&Ran::from(&mut mirror.fetch(&scratch)));
    assert_eq!(mirror.requests(), PACKAGES + 2);
    assert_eq!(files_in(&scratch.path("cache/archives")).len(), PACKAGES);
}

#[test]
fn a_download_that_stays_cut_or_corrupt_leaves_nothing_and_no_passing_run() {
    let cut = Mirror::new(|_, file, stream| send(&file[..1000], stream));
    let corrupt = Mirror::new(|_, mut file, stream| {
        file[1000] ^= 1;
        send(&file, stream);
    });
    for (mirror, cause) in [(cut, "the transfer was cut"), (corrupt, "but the lock file says")] {
        let scratch = Scratch::new();
        let run = scratch.command(&["run", "stack-array", "--target", PIN, "--output", "run"]);
        Ran::from(&mut mirror.serve(&scratch, run)).exits(4).says("cannot download glslang-").says(cause);
        assert_eq!(
            [files_in(&scratch.path("cache/archives")), files_in(&scratch.path("cache/pins"))],
            [[], []] as [[PathBuf; 0]; 2]
        );
    }
}

#[test]
fn a_damaged_cache_is_repaired_with_the_least_download() {
    let (mirror, scratch) = (Mirror::sound(), Scratch::new());
    let folder = folder_of(Ran::from(&mut mirror.fetch(&scratch)).exits(0));
    fs::write(folder.join("bin/spirv-val"), "cut").unwrap();
    let archive = &files_in(&scratch.path("cache/archives"))[0];
    let mut bytes = fs::read(archive).unwrap();
    bytes[1000] ^= 1;
    fs::write(archive, bytes).unwrap();
    works(&Ran::from(&mut mirror.fetch(&scratch)));
    assert_eq!(mirror.requests(), PACKAGES + 1);
}

#[test]
fn an_unwritable_cache_says_how_to_move_it() {
    let (mirror, scratch) = (Mirror::sound(), Scratch::new());
    // Unlike a folder's mode, this stops root too.
    scratch.write("cache", "a file");
    Ran::from(&mut mirror.fetch(&scratch)).exits(4).says("cannot write").says("GAUNTLET_CACHE moves the cache");
    assert_eq!(mirror.requests(), 0);
}

#[test]
#[cfg_attr(lacks = "user-namespaces", ignore = "needs user namespaces")]
fn no_network_is_worth_a_retry() {
    let (mirror, scratch) = (Mirror::sound(), Scratch::new());
    let fetch = scratch.program("unshare", &["-rn", crate::support::PROGRAM, "fetch", PIN]);
    Ran::from(&mut mirror.serve(&scratch, fetch)).exits(4).says("cannot download glslang-").says(&mirror.address);
}

#[test]
fn the_mirrors_of_a_condarc_are_tried_in_turn_and_their_secrets_kept() {
    let (mirror, scratch) = (Mirror::new(|_, _, _| {}), Scratch::new());
    let fetch = |settings: &str| {
        scratch.write(".condarc", settings);
        let mut command = mirror.fetch(&scratch);
        for name in ["CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS", "CONDARC", "MAMBARC", "CONDA_PREFIX"] {
            command.env_remove(name);
        }
        Ran::from(command.env("HOME", scratch.path("")).env("MIRROR", &mirror.address))
    };
    let private = mirror.address.replace("//", "//user:hunter2@");
    let ran = fetch(&format!(
        "\u{feff}mirrored_channels:\r\n  conda-forge: ['{private}/t/hunter3/a', '${{MIRROR}}/conda-forge/']"
    ));
    ran.exits(4).says(&format!("{0}/a: http status: 404; {0}/conda-forge: the transfer was cut", mirror.address));
    assert!(!ran.stderr.contains("hunter"), "{}", ran.stderr);
    fetch("channels: [a]\nchannel_alias: [b]\n").exits(4).says(".condarc:2: channel_alias");
}

#[test]
fn with_no_thread_to_be_had_an_install_is_incomplete() {
    let scratch = Scratch::new();
    scratch.write("cache/locks/none", "");
    std::os::unix::fs::symlink(&*ARCHIVES, scratch.path("cache/archives")).unwrap();
    let mut fetch = scratch.command(&["fetch", PIN]);
    // No thread can have so large a stack.
    fetch.env("GAUNTLET_CACHE", scratch.path("cache")).env("RUST_MIN_STACK", (1u64 << 60).to_string());
    Ran::from(&mut fetch).exits(4).says("cannot install");
}

#[test]
fn a_target_that_has_arrived_runs_while_the_next_downloads() {
    let scratch = Scratch::new();
    scratch.gauntlet(&["fetch", "glslang-13"]).exits(0);
    scratch.write("s/k.comp", "#version 450\nvoid main() {}\n");
    scratch.write("s/scenario.toml", "title = 't'\n[[case]]\nname = 'a'\nsource = 'k.comp'\n");
    let results = scratch.path("run/results.jsonl");
    let mirror = Mirror::new(move |number, file, stream| {
        if number >= PACKAGES {
            eventually("the first target has a result", || fs::metadata(&results).is_ok_and(|file| file.len() > 0));
        }
        send(&file, stream);
    });
    let run = scratch.command(&["run", "--suite", "s", "--target", "glslang-13,spirv-tools", "--output", "run"]);
    Ran::from(&mut mirror.serve(&scratch, run)).exits(0).says("Running 2 tests on 2 targets").says("compiler 13.1.1");
    scratch.results("run").has("@glslang-13", "pass").has("@spirv-tools", "pass");
    assert!(mirror.requests() > PACKAGES);
}
