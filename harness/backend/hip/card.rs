//! An AMD card, through the HIP runtime.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int, c_uint, c_void};
use std::ptr;

use super::api::{Properties, Runtime, static_text};
use crate::backend::Identity;
use crate::backend::hip_cuda::{Card, Function, Handle, Limits, Packed, Shape, failure, text_of};
use crate::job::Stop;

/// The key of [`Identity::details`] that holds the processor with its options.
pub(super) const TARGET_ID: &str = "target-id";

/// `hipErrorInsufficientDriver`, `hipErrorNoDevice` and `hipErrorInvalidDevice`: how versions say that there is no card.
const NO_CARD: [c_uint; 3] = [35, 100, 101];
/// `HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK`.
const MAX_THREADS_PER_BLOCK: c_uint = 0;
/// `HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES`.
const SHARED_SIZE_BYTES: c_uint = 1;
/// The features that a card reports, with their bits of `hipDeviceArch_t`: 64-bit atomics on global and shared
/// memory; doubles; and votes, ballots and shuffles within a wave.
const ARCH_FLAGS: [(&str, c_uint); 3] = [("atomic-i64", 0b11 << 5), ("f64", 1 << 7), ("subgroups", 0b111 << 8)];
/// `HIP_LAUNCH_PARAM_BUFFER_POINTER`, `HIP_LAUNCH_PARAM_BUFFER_SIZE` and `HIP_LAUNCH_PARAM_END`.
const LAUNCH_PARAM: [usize; 3] = [1, 2, 3];

/// Calls a function of the runtime, and turns its error code into the reason why work stops.
macro_rules! call {
    ($hip:expr, $function:ident($($argument:expr),*)) => {
        match ($hip.$function)($($argument),*) {
            0 => Ok(()),
            code => Err(failure(stringify!($function), &static_text(($hip.hipGetErrorName)(code)), code)),
        }
    };
}

pub(super) struct Device {
    hip: Runtime,
    ordinal: c_int,
    properties: Box<Properties>,
    location: String,
    limits: Limits,
}

impl Device {
    pub(super) fn all(hip: Runtime) -> Result<Vec<Self>, Stop> {
        let mut count = 0;
        // SAFETY: the flags must be zero, and the count is one integer.
        unsafe {
            if NO_CARD.contains(&(hip.hipInit)(0)) || NO_CARD.contains(&(hip.hipGetDeviceCount)(&raw mut count)) {
                return Ok(Vec::new());
            }
            call!(hip, hipInit(0))?;
            call!(hip, hipGetDeviceCount(&raw mut count))?;
        }
        (0..count).map(|ordinal| Self::new(hip, ordinal)).collect()
    }

    fn new(hip: Runtime, ordinal: c_int) -> Result<Self, Stop> {
        let mut location = [0u8; 64];
        // SAFETY: `Properties` holds only integers and is larger than the runtime's, and the length is the buffer's.
        let properties = unsafe {
            let mut properties: Box<Properties> = Box::new(std::mem::zeroed());
            call!(hip, hipGetDeviceProperties(&raw mut *properties, ordinal))?;
            call!(hip, hipDeviceGetPCIBusId(location.as_mut_ptr().cast(), location.len() as c_int, ordinal))?;
            properties
        };
        let limits = Limits {
            memory_bytes: properties.total_global_memory as u64,
            shared_bytes: properties.shared_memory_per_block as u64,
            threads: properties.max_threads.map(c_int::cast_unsigned),
            groups: properties.max_grid_size.map(c_int::cast_unsigned),
            grid_threads: u32::MAX.into(),
            // The runtime places these itself, and HIP cannot tell it their sizes. Only the first has room to grow.
            local_arguments: 1,
        };
        Ok(Self { hip, ordinal, properties, location: text_of(&location).to_ascii_lowercase(), limits })
    }

    /// The processor and its modes, such as `gfx90a:sramecc+:xnack-`.
    pub(super) fn target_id(&self) -> String {
        text_of(&self.properties.gcn_arch_name)
    }

    pub(super) fn identity(&self, of_compiler: Identity) -> Identity {
        let target_id = self.target_id();
        let arch = target_id.split(':').next().unwrap_or_default().to_owned();
        let mut features = of_compiler.features.clone();
        for (feature, bits) in ARCH_FLAGS {
            if self.properties.arch_flags & bits != bits {
                features.remove(feature);
            }
        }
        Identity {
            features,
            device: arch.clone(),
            description: text_of(&self.properties.name),
            hardware: true,
            location: Some(self.location.clone()),
            arch: Some(arch),
            details: BTreeMap::from([
                (TARGET_ID.into(), target_id),
                ("compute-units".into(), self.properties.multiprocessors.to_string()),
                ("wave-size".into(), self.properties.warp_size.to_string()),
            ]),
            ..of_compiler
        }
    }

    pub(super) fn make_current(&self) -> Result<(), Stop> {
        // SAFETY: it takes no pointer.
        unsafe { call!(self.hip, hipSetDevice(self.ordinal)) }
    }
}

fn pointer(address: u64) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Card for Device {
    fn limits(&self) -> &Limits {
        &self.limits
    }

    unsafe fn load(&self, image: &[u8]) -> Result<Handle, Stop> {
        let mut module = ptr::null_mut();
        // SAFETY: the image is a whole code object, whose header gives its length.
        unsafe { call!(self.hip, hipModuleLoadData(&raw mut module, image.as_ptr().cast())) }.map(|()| module)
    }

    unsafe fn unload(&self, module: Handle) {
        // SAFETY: the caller gives a loaded module.
        unsafe { (self.hip.hipModuleUnload)(module) };
    }

    unsafe fn function(&self, module: Handle, symbol: &CStr) -> Result<Function, Stop> {
        let (mut function, mut threads, mut shared) = (ptr::null_mut(), 0, 0);
        // SAFETY: the caller gives a loaded module, and each call writes one value.
        unsafe {
            call!(self.hip, hipModuleGetFunction(&raw mut function, module, symbol.as_ptr()))?;
            call!(self.hip, hipFuncGetAttribute(&raw mut threads, MAX_THREADS_PER_BLOCK, function))?;
            call!(self.hip, hipFuncGetAttribute(&raw mut shared, SHARED_SIZE_BYTES, function))?;
        }
        Ok(Function {
            handle: function,
            most_threads: threads.cast_unsigned(),
            static_shared_bytes: shared.cast_unsigned(),
        })
    }

    fn allocate(&self, size: usize) -> Result<u64, Stop> {
        let mut address = ptr::null_mut();
        // SAFETY: it writes one pointer.
        unsafe { call!(self.hip, hipMalloc(&raw mut address, size)) }.map(|()| address.expose_provenance() as u64)
    }

    unsafe fn free(&self, address: u64) {
        // SAFETY: the caller gives a live allocation.
        unsafe { (self.hip.hipFree)(pointer(address)) };
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        // SAFETY: the caller vouches for the range, and the source is only read, before the call returns.
        unsafe { call!(self.hip, hipMemcpyHtoD(pointer(address), bytes.as_ptr().cast(), bytes.len())) }
    }

    unsafe fn read(&self, address: u64, into: &mut [u8]) -> Result<(), Stop> {
        // SAFETY: the caller vouches for the range, and the copy ends before the call returns.
        unsafe { call!(self.hip, hipMemcpyDtoH(into.as_mut_ptr().cast(), pointer(address), into.len())) }
    }

    unsafe fn launch(&self, function: Handle, shape: &Shape, arguments: &mut Packed) -> Result<(), Stop> {
        // HIP 5's header allows arguments only in this form.
        let mut size = arguments.bytes.len();
        let [buffer, length, end] = LAUNCH_PARAM.map(ptr::without_provenance_mut::<c_void>);
        let mut extra = [buffer, arguments.bytes.as_mut_ptr().cast(), length, (&raw mut size).cast(), end];
        let Shape { groups: [gx, gy, gz], threads: [tx, ty, tz], dynamic_shared_bytes: shared } = *shape;
        let (stream, list, extra) = (ptr::null_mut(), ptr::null_mut(), extra.as_mut_ptr());
        // SAFETY: the caller vouches for the kernel and its arguments, which are copied during the call.
        unsafe { call!(self.hip, hipModuleLaunchKernel(function, gx, gy, gz, tx, ty, tz, shared, stream, list, extra)) }
    }

    fn wait(&self) -> Result<(), Stop> {
        // SAFETY: it takes no argument.
        unsafe { call!(self.hip, hipDeviceSynchronize()) }
    }
}
