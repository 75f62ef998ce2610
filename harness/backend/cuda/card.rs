//! An NVIDIA card, through the driver API.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int};
use std::path::Path;
use std::ptr;

use cudarc::driver::DriverError;
use cudarc::driver::result::{self, ctx, device, function, module, primary_ctx};
use cudarc::driver::sys::CUdevice_attribute_enum::*;
use cudarc::driver::sys::CUfunction_attribute_enum::*;
use cudarc::driver::sys::{self, CUdevice, CUresult};

use crate::backend::Identity;
use crate::backend::hip_cuda::{Card, Function, Handle, Limits, Packed, Shape, failure, text_of};
use crate::backend::library;
use crate::backend::library::loader_message;
use crate::job::Stop;

/// Turns the result of a call into the reason why work stops.
fn called<T>(function: &str, result: Result<T, DriverError>) -> Result<T, Stop> {
    result.map_err(|error| {
        failure(function, &error.error_name().map(CStr::to_string_lossy).unwrap_or_default(), error.0 as u32)
    })
}

pub(super) struct Device {
    handle: CUdevice,
    name: String,
    /// Major and minor.
    capability: [u32; 2],
    location: String,
    /// The newest CUDA that the driver supports, as 1000 * major + 10 * minor.
    driver_version: c_int,
    multiprocessors: u32,
    limits: Limits,
}

impl Device {
    /// The cards of the driver that [`load_driver`] found.
    pub(super) fn all() -> Result<Vec<Self>, Stop> {
        match result::init() {
            Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE | CUresult::CUDA_ERROR_STUB_LIBRARY)) => return Ok(vec![]),
            other => called("cuInit", other)?,
        }
        (0..called("cuDeviceGetCount", device::get_count())?).map(Self::new).collect()
    }

    fn new(ordinal: c_int) -> Result<Self, Stop> {
        let handle = called("cuDeviceGet", device::get(ordinal))?;
        // SAFETY: the handle came from `cuDeviceGet`.
        let get = |which| called("cuDeviceGetAttribute", unsafe { device::get_attribute(handle, which) });
        let get = |which| get(which).map(c_int::cast_unsigned);
        let (mut location, mut driver_version) = ([0u8; 64], 0);
        // SAFETY: the handle came from `cuDeviceGet`, the length is the buffer's, and the version is one integer.
        let memory_bytes = unsafe {
            let status = sys::cuDeviceGetPCIBusId(location.as_mut_ptr().cast(), location.len() as c_int, handle);
            called("cuDeviceGetPCIBusId", status.result())?;
            called("cuDriverGetVersion", sys::cuDriverGetVersion(&raw mut driver_version).result())?;
            called("cuDeviceTotalMem", device::total_mem(handle))? as u64
        };
        let limits = Limits {
            memory_bytes,
            shared_bytes: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?.into(),
            threads: [
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ],
            groups: [
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
            grid_threads: u64::MAX,
            local_arguments: u64::MAX,
        };
        Ok(Self {
            handle,
            name: called("cuDeviceGetName", device::get_name(handle))?,
            capability: [
                get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ],
            location: text_of(&location).to_ascii_lowercase(),
            driver_version,
            multiprocessors: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            limits,
        })
    }

    pub(super) fn arch(&self) -> String {
        format!("sm_{}{}", self.capability[0], self.capability[1])
    }

    /// The major version of the newest CUDA that the driver supports.
    pub(super) fn driver_major(&self) -> c_int {
        self.driver_version / 1000
    }

    pub(super) fn location(&self) -> &str {
        &self.location
    }

    /// The name and the number of multiprocessors tell models of one architecture apart. The size of memory is left
    /// out, since it differs between cards of one model.
    pub(super) fn identity(&self, of_compiler: Identity) -> Identity {
        let arch = self.arch();
        let mut features = of_compiler.features.clone();
        // Half-precision arithmetic came with compute capability 5.3.
        features.retain(|name| self.capability >= [5, 3] || !name.ends_with("f16"));
        let mut details = BTreeMap::from([
            ("nvrtc".into(), of_compiler.version.clone()),
            ("compute-units".into(), self.multiprocessors.to_string()),
        ]);
        let release = std::fs::read_to_string("/sys/module/nvidia/version");
        details.extend(release.map(|release| ("kernel-module".into(), release.trim().into())));
        Identity {
            device: arch.clone(),
            version: format!("{}.{}", self.driver_version / 1000, self.driver_version % 1000 / 10),
            description: self.name.clone(),
            hardware: true,
            location: Some(self.location.clone()),
            arch: Some(arch),
            features,
            details,
            ..of_compiler
        }
    }

    /// The context is kept until the worker ends.
    pub(super) fn make_current(&self) -> Result<(), Stop> {
        // SAFETY: the handle came from `cuDeviceGet`, and the context is never released.
        unsafe {
            let context = called("cuDevicePrimaryCtxRetain", primary_ctx::retain(self.handle))?;
            called("cuCtxSetCurrent", ctx::set_current(context))
        }
    }
}

/// Loads the driver at `path`, or else the system's. Returns whether there is one.
pub(super) fn load_driver(path: Option<&Path>) -> Result<bool, String> {
    if let Some(path) = path {
        return choose_library(path).map(|()| true);
    }
    // `cudarc` asks for these names in this order, and takes a library that does not load for an absent one.
    let Some(driver) = library::installed(["libcuda.so", "libcuda.so.1"]).next().transpose()? else { return Ok(false) };
    // SAFETY: the symbol is only looked up.
    unsafe { driver.get::<*const ()>("cuInit") }.map(|_| true).map_err(|error| loader_message(&error))
}

/// Makes `cudarc` use this library. It asks for `libcuda` by name, which gives one that is already
/// loaded under that name, so the library is loaded here first and the result is checked.
fn choose_library(path: &Path) -> Result<(), String> {
    let refuse = |why: &str| format!("cannot use {} as the CUDA driver: {why}", path.display());
    // SAFETY: running driver code is what a worker is for, and the symbol is only looked up.
    unsafe {
        let chosen = libloading::Library::new(path).map_err(|error| refuse(&loader_message(&error)))?;
        let ours = chosen.get::<*const ()>("cuInit").map(|symbol| *symbol).map_err(|_| refuse("it has no cuInit"))?;
        std::mem::forget(chosen);
        if sys::is_culib_present() && sys::culib().get::<*const ()>(b"cuInit").is_ok_and(|used| *used == ours) {
            return Ok(());
        }
    }
    Err(refuse("it is not the one that the search path gives; put its folder in LD_LIBRARY_PATH, under `env`"))
}

impl Card for Device {
    fn limits(&self) -> &Limits {
        &self.limits
    }

    unsafe fn load(&self, image: &[u8]) -> Result<Handle, Stop> {
        // SAFETY: the image is a whole cubin, or PTX with its terminator.
        called("cuModuleLoadData", unsafe { module::load_data(image.as_ptr().cast()) }).map(<*mut _>::cast)
    }

    unsafe fn unload(&self, module: Handle) {
        // SAFETY: the caller gives a loaded module.
        let _ = unsafe { module::unload(module.cast()) };
    }

    unsafe fn function(&self, module: Handle, symbol: &CStr) -> Result<Function, Stop> {
        // SAFETY: the caller gives a loaded module.
        unsafe {
            let kernel = called("cuModuleGetFunction", module::get_function(module.cast(), symbol.to_owned()))?;
            let get = |which| called("cuFuncGetAttribute", function::get_function_attribute(kernel, which));
            Ok(Function {
                handle: kernel.cast(),
                most_threads: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?.cast_unsigned(),
                static_shared_bytes: get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?.cast_unsigned(),
            })
        }
    }

    fn allocate(&self, size: usize) -> Result<u64, Stop> {
        // SAFETY: the memory is written before it is used.
        called("cuMemAlloc", unsafe { result::malloc_sync(size) })
    }

    unsafe fn free(&self, address: u64) {
        // SAFETY: the caller gives a live allocation.
        let _ = unsafe { result::free_sync(address) };
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        // SAFETY: the caller vouches for the range.
        called("cuMemcpyHtoD", unsafe { result::memcpy_htod_sync(address, bytes) })
    }

    unsafe fn read(&self, address: u64, into: &mut [u8]) -> Result<(), Stop> {
        // SAFETY: the caller vouches for the range.
        called("cuMemcpyDtoH", unsafe { result::memcpy_dtoh_sync(into, address) })
    }

    unsafe fn launch(&self, function: Handle, shape: &Shape, arguments: &mut Packed) -> Result<(), Stop> {
        let start = arguments.bytes.as_mut_ptr();
        let mut list: Vec<_> = arguments.offsets.iter().map(|&offset| start.wrapping_add(offset).cast()).collect();
        let (groups, threads, shared) = (shape.groups.into(), shape.threads.into(), shape.dynamic_shared_bytes);
        // SAFETY: the caller vouches for the kernel and its arguments, which are copied during the call.
        let launched =
            unsafe { result::launch_kernel(function.cast(), groups, threads, shared, ptr::null_mut(), &mut list) };
        called("cuLaunchKernel", launched)
    }

    fn wait(&self) -> Result<(), Stop> {
        called("cuCtxSynchronize", ctx::synchronize())
    }
}
