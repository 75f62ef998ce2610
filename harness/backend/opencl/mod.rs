//! OpenCL, from version 1.1 on, through the ICD loader.

mod build;
mod clover;
mod error;
mod icd;
mod identity;
mod image;
mod language;
mod launch;
mod limits;
mod location;
mod memory;
mod oclgrind;
mod svm;

use std::path::Path;
use std::time::Instant;
use std::{env, ptr};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::context::context::CL_CONTEXT_PLATFORM;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::platform::{Platform, get_platforms};

use self::error::Call;
use self::launch::{Kernels, Resources};
use self::memory::Memory;
use super::code::Code;
use super::executor::{Executor, Opened};
use super::{ExecutorEntry, ExecutorPart, Identity, Listing, Recorder, cuda, hip, library, vulkan};
use crate::job::pipeline::Level;
use crate::job::{Command, Language, Observation, Phase, Stop, Work};

pub(super) const ENTRY: ExecutorEntry = ExecutorEntry {
    loads: &[],
    languages: &[Language::OpenclC],
    front_end: None,
    runtime_compiler: None,
    open_compiler: None,
    no_disk_cache: &[
        vulkan::NO_MESA_CACHE,
        cuda::NO_DISK_CACHE,
        hip::NO_DISK_CACHE,
        ("POCL_KERNEL_CACHE", "0"),
        ("NEO_CACHE_PERSISTENT", "0"),
    ],
    enumerate,
    open,
};

/// A device with its context and its in-order queue.
struct Session {
    identity: Identity,
    device: Device,
    queue: CommandQueue,
    context: Context,
}

struct OpenCl {
    builder: build::Builder,
    session: Session,
    compile_only: bool,
    reports: Option<oclgrind::Reports>,
}

fn enumerate(part: &ExecutorPart) -> Result<Listing, Stop> {
    let (found, broken) = devices(part)?;
    Ok(Listing { devices: found.into_iter().map(|(.., identity)| identity).collect(), broken })
}

fn open(part: &ExecutorPart) -> Opened {
    let (found, broken) = devices(part)?;
    let (platform, device, identity) =
        found.into_iter().find(|(.., identity)| part.device.fits(identity)).ok_or_else(|| {
            Stop::Error([vec![format!("no OpenCL device fits {}", part.name)], broken].concat().join("; "))
        })?;
    // Oclgrind reads its settings when a context is made.
    let reports = (identity.driver == "oclgrind").then(oclgrind::Reports::enable).transpose()?;
    let properties = [CL_CONTEXT_PLATFORM, platform.id() as isize, 0];
    let context = Context::from_devices(&[device.id()], &properties, Some(error::log), ptr::null_mut())
        .allocated("clCreateContext")?;
    #[expect(deprecated, reason = "its replacement needs OpenCL 2.0")]
    let queue = CommandQueue::create_default(&context, 0).allocated("clCreateCommandQueue")?;
    Ok(Box::new(OpenCl {
        builder: build::Builder::new(&identity)?,
        session: Session { identity, device, queue, context },
        compile_only: part.compile_only,
        reports,
    }))
}

impl Executor for OpenCl {
    fn identity(&self) -> Identity {
        self.session.identity.clone()
    }

    fn check(&self, work: &Work) -> Result<(), Stop> {
        match work.requires.iter().find(|name| !identity::offers(&self.session.identity, name)) {
            Some(feature) => Err(Stop::Unsupported(format!("the device lacks {feature}"))),
            None if self.compile_only || svm::addressed(work).is_empty() || svm::is_offered(&self.session) => Ok(()),
            None => Err(Stop::Unsupported("the device lacks shared virtual memory".into())),
        }
    }

    fn execute(&mut self, _: Vec<Code>, work: &Work, recorder: &mut Recorder) -> Result<(), Stop> {
        let programs = self.builder.build_all(&self.session, work, recorder)?;
        let kernels = Kernels::new(&self.session, work, &programs)?;
        if self.compile_only || work.commands.is_empty() {
            return Ok(());
        }
        recorder.enter(Phase::Execute);
        // Guard bytes would hide from Oclgrind the very accesses that it reports.
        let ended = execute(&self.session, work, &kernels, self.reports.is_none(), &mut recorder.seen);
        self.reports.as_mut().map_or(Ok(()), oclgrind::Reports::take).and(ended)
    }
}

/// Performs the commands in order, then looks for stray writes.
fn execute(session: &Session, work: &Work, kernels: &Kernels, guard: bool, seen: &mut Observation) -> Result<(), Stop> {
    limits::check_memory(session, &work.buffers)?;
    let addressed = svm::addressed(work);
    let allocate = |(index, buffer)| Memory::new(session, buffer, guard, addressed.contains(&index));
    let mut resources = Resources {
        buffers: work.buffers.iter().enumerate().map(allocate).collect::<Result<_, _>>()?,
        images: work.images.iter().map(|image| image::create(session, image)).collect::<Result<_, _>>()?,
        samplers: work.samplers.iter().map(|sampler| image::sampler(session, sampler)).collect::<Result<_, _>>()?,
    };
    let timed = |transfer: &mut dyn FnMut() -> Result<(), Stop>| {
        let start = Instant::now();
        transfer().map(|()| start.elapsed().as_secs_f64())
    };
    seen.submitted = true;
    for command in &work.commands {
        let seconds = match *command {
            Command::Launch(ref launch) => kernels.run(session, launch, &resources),
            Command::Write { buffer } => timed(&mut || resources.buffers[buffer].write(&work.buffers[buffer].bytes)),
            Command::Read { buffer } | Command::Map { buffer } => {
                let read = if matches!(command, Command::Map { .. }) { Memory::read_mapped } else { Memory::read };
                let bytes = seen.readbacks.push_mut(resources.buffers[buffer].readback()?.into());
                timed(&mut || read(&resources.buffers[buffer], bytes))
            }
            Command::ReadImage(Level { image, .. }) => timed(&mut || {
                image::read(session, &work.images[image], &resources.images[image])
                    .map(|texels| seen.readbacks.push(texels.into()))
            }),
            Command::Draw { .. } | Command::Clear { .. } | Command::Update { .. } | Command::Copy { .. } => {
                Err(Stop::Error("the OpenCL back end cannot draw, clear, update or copy".into()))
            }
        };
        seen.seconds.push(seconds?);
    }
    for (index, (memory, buffer)) in resources.buffers.iter().zip(&work.buffers).enumerate() {
        memory.inspect(index, buffer, seen)?;
    }
    Ok(())
}

type Found = (Platform, Device, Identity);

/// Every device that the target's loader offers, and why any installed driver offers none.
fn devices(part: &ExecutorPart) -> Result<(Vec<Found>, Vec<String>), Stop> {
    // With its cache off PoCL still works in that folder, and a worker that is killed would leave files there.
    if env::var_os("POCL_KERNEL_CACHE").is_some_and(|on| on == "0") && env::var_os("POCL_CACHE_DIR").is_none() {
        set_variable("POCL_CACHE_DIR", env::temp_dir());
    }
    let _loader = part.library.as_deref().map(choose_loader).transpose()?;
    // A loader of the target's own has its own folder of drivers, and its own search path for their libraries.
    let installed = if part.library.is_none() { icd::installed() } else { Vec::new() };
    let (mut found, mut broken) = (Vec::new(), Vec::new());
    let platforms = match get_platforms() {
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => {
            let why = library::open(Path::new("libOpenCL.so.1")).err().unwrap_or_default();
            let names =
                installed.iter().map(|driver| format!("{}: the ICD loader does not load: {why}", driver.display()));
            return Ok((found, names.collect()));
        }
        Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
        other => other.call("clGetPlatformIDs")?,
    };
    broken.extend(installed.iter().filter_map(|driver| icd::failure(driver)));
    for platform in platforms {
        for device in devices_of(platform) {
            match device {
                Ok(device) => found.push(device),
                Err(why) => broken.push(format!("{}: {why}", platform.name().as_deref().unwrap_or("a platform"))),
            }
        }
    }
    Ok((found, broken))
}

/// Each device of a platform, or why it cannot be used.
fn devices_of(platform: Platform) -> Vec<Result<Found, String>> {
    let devices = match platform.get_devices(CL_DEVICE_TYPE_ALL) {
        Ok(devices) => devices.into_iter().map(Device::new),
        Err(error) => return vec![Err(error::describe("clGetDeviceIDs", &error))],
    };
    // Some accelerators only load binaries, and so can take no test.
    let devices = devices.filter(|device| device.compiler_available().unwrap_or(true));
    let devices: Vec<_> = devices.map(|device| (device, identity::of(&platform, &device))).collect();
    let reported = devices.iter().map(|(device, identity)| {
        location::reported(device, &identity.as_ref().ok().filter(|identity| identity.hardware)?.features)
    });
    let reported: Vec<_> = reported.collect();
    let located = devices.into_iter().enumerate().map(|(index, (device, identity))| {
        let identity = identity.map_err(|error| error::describe("clGetDeviceInfo", &error))?;
        let location = location::resolve(&reported, index, Path::new(location::SYSFS))?;
        Ok((platform, device, Identity { location, ..identity }))
    });
    located.collect()
}

/// Makes `opencl3` use this library. It falls back on the system's without a word when the one that it
/// is given does not load, so the library is loaded here first, and must be held until its first call.
fn choose_loader(path: &Path) -> Result<libloading::Library, Stop> {
    let refuse = |why: String| Stop::Error(format!("cannot use {} as the OpenCL library: {why}", path.display()));
    if path.to_str().is_none_or(|path| path.contains(';')) {
        return Err(refuse("its path must be UTF-8 and hold no `;`".into()));
    }
    // SAFETY: loading runs the library's initialisers, and running driver code is what a worker is for.
    let library = unsafe { libloading::Library::new(path) }.map_err(|error| refuse(library::loader_message(&error)))?;
    // SAFETY: the symbol is only looked up.
    if unsafe { library.get::<*const ()>("clGetPlatformIDs") }.is_err() {
        return Err(refuse("it has no clGetPlatformIDs; name a vendor's driver in OCL_ICD_VENDORS instead".into()));
    }
    set_variable("OPENCL_DYLIB_PATH", path);
    Ok(library)
}

/// Some libraries take their settings from the environment alone.
fn set_variable(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    // SAFETY: this runs while a worker starts, before a context exists. Its other threads, ours and
    // those that a driver started while it was enumerated, are idle and do not read the environment.
    unsafe { env::set_var(name, value) }
}
