//! Where a worker crashed. The worker writes its return addresses, which needs no heap, and the parent names them.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::fmt::Write;
use std::fs::{self, File};
use std::os::fd::IntoRawFd;
use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Duration;
use std::{mem, ptr, thread};

use object::{Object, ObjectSymbol, ReadCache};

use crate::input::hex;

const FILE: &str = "backtrace";
const SIGNALS: [c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP];
const MOST_FRAMES: usize = 64;
/// The stack of the handler, which must run when the main thread's own is full.
const STACK_BYTES: usize = 256 << 10;
/// How long unwinding may take. It can wait for a lock that the crashed code holds.
const SECONDS: u32 = 3;

static OUTPUT: AtomicI32 = AtomicI32::new(-1);
static WORKER: AtomicI32 = AtomicI32::new(0);
/// The first thread that crashed, and its signal.
static THREAD: AtomicI32 = AtomicI32::new(0);
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Makes this process write a backtrace into `scratch` before a signal ends it. This also replaces Rust's own handler,
/// which would swallow a signal that a driver raises itself.
pub fn write_on_crash(scratch: &Path) {
    OUTPUT.store(File::create(scratch.join(FILE)).map_or(-1, IntoRawFd::into_raw_fd), SeqCst);
    WORKER.store(std::process::id().cast_signed(), SeqCst);
    let stack = Vec::<u8>::with_capacity(STACK_BYTES).leak().as_mut_ptr();
    // SAFETY: the stack is never freed, and the array has the one element that `backtrace` is told of. Its first call
    // loads the unwinder, which a handler must not do.
    unsafe {
        libc::sigaltstack(&libc::stack_t { ss_sp: stack.cast(), ss_flags: 0, ss_size: STACK_BYTES }, ptr::null_mut());
        libc::backtrace([ptr::null_mut()].as_mut_ptr(), 1);
    }
    SIGNALS.into_iter().for_each(handle);
}

/// A driver's LLVM may have installed its own handler. That passes a fault on to ours, but lets an abort end the process.
pub fn take_back_abort() {
    handle(libc::SIGABRT);
}

/// Waits for the end of the process if another thread has crashed and is still writing its backtrace.
pub fn wait_if_crashed() {
    if SIGNAL.load(SeqCst) != 0 {
        thread::sleep(Duration::from_secs(2 * u64::from(SECONDS)));
    }
}

fn handle(signal: c_int) {
    // SAFETY: all zeroes are a valid `sigaction`, and the handler has the signature that `SA_SIGINFO` calls for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaction(signal, &raw const action, ptr::null_mut());
    }
}

/// Whatever happens meanwhile, the process ends by the first signal.
extern "C" fn on_signal(signal: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: none of these calls allocates, and `frames` has the room that they are told of.
    unsafe {
        let thread = libc::gettid();
        let _ = SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst);
        match THREAD.compare_exchange(0, thread, SeqCst, SeqCst) {
            Ok(_) if libc::getpid() == WORKER.load(SeqCst) => {
                handle(libc::SIGALRM);
                libc::alarm(SECONDS);
                let mut frames = [ptr::null_mut(); MOST_FRAMES];
                let count = libc::backtrace(frames.as_mut_ptr(), MOST_FRAMES as c_int);
                libc::backtrace_symbols_fd(frames.as_ptr(), count, OUTPUT.load(SeqCst));
            }
            // A software driver's threads often crash together.
            Err(first) if first != thread && signal != libc::SIGALRM => _ = libc::sleep(SECONDS),
            _ => {}
        }
        let first = SIGNAL.load(SeqCst);
        libc::signal(first, libc::SIG_DFL);
        libc::raise(first);
    }
}

/// A line of glibc's `FILE(SYMBOL+0xOFFSET)[0xADDRESS]`. Without a symbol, the offset is in the file.
#[derive(Debug, Default, PartialEq)]
struct Frame {
    file: String,
    symbol: String,
    offset: u64,
}

impl Frame {
    fn parse(line: &str) -> Option<Self> {
        let (file, rest) = line.rsplit_once('(')?;
        let (symbol, offset) = rest.split_once(')')?.0.rsplit_once("+0x")?;
        Some(Self { file: file.into(), symbol: symbol.into(), offset: u64::from_str_radix(offset, 16).ok()? })
    }
}

/// The backtrace that a worker left in `scratch`, as lines for its log. It is empty if there is none.
pub fn read(scratch: &Path) -> String {
    let bytes = fs::read(scratch.join(FILE)).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut frames: Vec<_> = text.lines().map(|line| Frame::parse(line).unwrap_or_default()).collect();
    // The first two are the handler and the return from it.
    let Some(harness) = frames.drain(..frames.len().min(2)).next().filter(|_| text.lines().count() > 2) else {
        return String::new();
    };
    // What called the driver is of no use to the driver's authors.
    let own = frames.iter().position(|frame| frame.file == harness.file);
    frames.truncate(own.filter(|&place| place > 0).map_or(MOST_FRAMES, |place| place + 1));

    let mut unnamed = BTreeMap::<String, Vec<&mut Frame>>::new();
    // The harness's own table of symbols is large, and would be read for every crash.
    for frame in frames.iter_mut().filter(|frame| frame.symbol.is_empty() && frame.file != harness.file) {
        unnamed.entry(frame.file.clone()).or_default().push(frame);
    }
    for (file, mut frames) in unnamed {
        let separate = name_from(Path::new(&file), &mut frames);
        separate.and_then(|file| name_from(Path::new(&file), &mut frames));
    }

    let mut lines = String::from("\nBacktrace:\n");
    for (number, Frame { file, symbol, offset }) in frames.iter().enumerate() {
        let _ = match demangled(symbol).as_deref().unwrap_or(symbol) {
            _ if file.is_empty() => {
                writeln!(lines, "  #{number:<2} code that is in no file, such as a compiled shader")
            }
            "" => writeln!(lines, "  #{number:<2} {file}+{offset:#x}"),
            name => writeln!(lines, "  #{number:<2} {name}+{offset:#x} in {file}"),
        };
    }
    lines
}

/// Mesa has drivers in Rust as well as in C++. Rust's older mangling is valid C++ too, but ends in a hash.
fn demangled(symbol: &str) -> Option<String> {
    let is_rust = symbol.starts_with("_R") || symbol.contains("17h");
    let rust = rustc_demangle::try_demangle(symbol).ok().filter(|_| is_rust).map(|name| format!("{name:#}"));
    rust.or_else(|| cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"))?.demangle().ok())
}

/// Names frames from the full symbol table of `file`, since glibc knows only the exported symbols. Returns where a
/// distribution keeps the symbols that it stripped from that file.
fn name_from(file: &Path, frames: &mut [&mut Frame]) -> Option<String> {
    let data = ReadCache::new(File::open(file).ok()?);
    let object = object::File::parse(&data).ok()?;
    for symbol in object.symbols().filter(|symbol| symbol.kind() == object::SymbolKind::Text) {
        // A call that never returns may be the last instruction, and its return address is then the function's end.
        let inside = symbol.address() + 1..=symbol.address() + symbol.size();
        for frame in frames.iter_mut().filter(|frame| frame.symbol.is_empty() && inside.contains(&frame.offset)) {
            (frame.symbol, frame.offset) = (symbol.name().ok()?.into(), frame.offset - symbol.address());
        }
    }
    let (first, rest) = object.build_id().ok()??.split_at_checked(1)?;
    Some(format!("/usr/lib/debug/.build-id/{}/{}.debug", hex(first), hex(rest)))
}
