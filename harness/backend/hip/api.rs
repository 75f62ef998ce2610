//! The C functions of HIP, hiprtc and comgr, as declared in the headers of HIP 5 and 6, and where they come from.
//!
//! Every result is a plain integer: a Rust enum would be undefined behaviour for a code that it does not list.

use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::Library;

use crate::backend::hip_cuda::Handle;
use crate::backend::library::{self, functions};

/// As `functions!`, for a table that a build with `hip-linked` fills at link time.
macro_rules! linked_functions {
    (any $argument:ty) => { _ };
    ($table:ident { $($name:ident($($argument:ty),*) -> $result:ty;)* }) => {
        functions! { $table { $($name($($argument),*) -> $result;)* } }

        #[cfg(feature = "hip-linked")]
        impl $table {
            fn linked() -> Self {
                Self { $($name: {
                    let declared: unsafe extern "C" fn($(linked_functions!(any $argument)),*) -> _ = hip_runtime_sys::$name;
                    // SAFETY: both types describe the same C function, and ours has integers for its enums.
                    unsafe { std::mem::transmute::<*const (), unsafe extern "C" fn($($argument),*) -> $result>(declared as _) }
                },)* }
            }
        }
    };
}

linked_functions! {
    Runtime {
        hipInit(c_uint) -> c_uint;
        hipRuntimeGetVersion(*mut c_int) -> c_uint;
        hipGetErrorName(c_uint) -> *const c_char;
        hipGetDeviceCount(*mut c_int) -> c_uint;
        hipGetDeviceProperties(*mut Properties, c_int) -> c_uint;
        hipDeviceGetPCIBusId(*mut c_char, c_int, c_int) -> c_uint;
        hipSetDevice(c_int) -> c_uint;
        hipModuleLoadData(*mut Handle, *const c_void) -> c_uint;
        hipModuleUnload(Handle) -> c_uint;
        hipModuleGetFunction(*mut Handle, Handle, *const c_char) -> c_uint;
        hipFuncGetAttribute(*mut c_int, c_uint, Handle) -> c_uint;
        hipMalloc(*mut *mut c_void, usize) -> c_uint;
        hipFree(*mut c_void) -> c_uint;
        hipMemcpyHtoD(*mut c_void, *const c_void, usize) -> c_uint;
        hipMemcpyDtoH(*mut c_void, *mut c_void, usize) -> c_uint;
        hipModuleLaunchKernel(
            Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
        ) -> c_uint;
        hipDeviceSynchronize() -> c_uint;
    }
}

functions! {
    Rtc {
        hiprtcGetErrorString(c_uint) -> *const c_char;
        hiprtcCreateProgram(
            *mut Handle, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char
        ) -> c_uint;
        hiprtcDestroyProgram(*mut Handle) -> c_uint;
        hiprtcCompileProgram(Handle, c_int, *const *const c_char) -> c_uint;
        hiprtcGetProgramLogSize(Handle, *mut usize) -> c_uint;
        hiprtcGetProgramLog(Handle, *mut c_char) -> c_uint;
        hiprtcGetCodeSize(Handle, *mut usize) -> c_uint;
        hiprtcGetCode(Handle, *mut c_char) -> c_uint;
    }
}

functions! {
    Comgr {
        amd_comgr_get_isa_count(*mut usize) -> c_uint;
        amd_comgr_get_isa_name(usize, *mut *const c_char) -> c_uint;
        amd_comgr_create_data(c_uint, *mut Object) -> c_uint;
        amd_comgr_release_data(Object) -> c_uint;
        amd_comgr_set_data(Object, usize, *const c_char) -> c_uint;
        amd_comgr_get_data_isa_name(Object, *mut usize, *mut c_char) -> c_uint;
        amd_comgr_create_disassembly_info(*const c_char, ReadMemory, PrintInstruction, PrintAddress, *mut Object) -> c_uint;
        amd_comgr_destroy_disassembly_info(Object) -> c_uint;
        amd_comgr_disassemble_instruction(Object, u64, *mut c_void, *mut u64) -> c_uint;
    }
}

type ReadMemory = unsafe extern "C" fn(u64, *mut c_char, u64, *mut c_void) -> u64;
type PrintInstruction = unsafe extern "C" fn(*const c_char, *mut c_void);
type PrintAddress = unsafe extern "C" fn(u64, *mut c_void);

/// Any handle of comgr's.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(super) struct Object(u64);

/// `hipDeviceProp_t` of HIP 5. HIP 6 has another, which its header asks for by another name; the
/// function with the plain name still fills this one.
#[repr(C)]
pub(super) struct Properties {
    pub name: [u8; 256],
    pub total_global_memory: usize,
    pub shared_memory_per_block: usize,
    registers_per_block: c_int,
    pub warp_size: c_int,
    max_threads_per_block: c_int,
    pub max_threads: [c_int; 3],
    pub max_grid_size: [c_int; 3],
    clocks_and_bus_width: [c_int; 3],
    total_constant_memory: usize,
    capability: [c_int; 2],
    pub multiprocessors: c_int,
    from_l2_size_to_instruction_clock: [c_int; 4],
    /// The bits of `hipDeviceArch_t`.
    pub arch_flags: c_uint,
    from_concurrent_kernels_to_pci_device: [c_int; 4],
    shared_memory_per_multiprocessor: usize,
    from_multi_gpu_to_gcn_arch: [c_int; 3],
    pub gcn_arch_name: [u8; 256],
    /// The rest, with room to spare.
    rest: [u8; 2048],
}

#[cfg(feature = "hip-linked")]
const _: () = {
    use std::mem::offset_of;

    use hip_runtime_sys::hipDeviceProp_t as Declared;
    assert!(size_of::<Properties>() >= size_of::<Declared>());
    assert!(offset_of!(Properties, max_grid_size) == offset_of!(Declared, maxGridSize));
    assert!(offset_of!(Properties, multiprocessors) == offset_of!(Declared, multiProcessorCount));
    assert!(offset_of!(Properties, arch_flags) == offset_of!(Declared, arch));
    assert!(offset_of!(Properties, gcn_arch_name) == offset_of!(Declared, gcnArchName));
};

/// An installation of HIP. Each error says why one of its libraries does not load.
pub(super) struct Installation {
    pub runtime: Runtime,
    /// Major, minor and patch.
    pub version: [c_int; 3],
    library: &'static Library,
}

impl Installation {
    /// The runtime at `path`, or else the system's, if it has one.
    pub(super) fn find(path: Option<&Path>) -> Result<Option<Self>, String> {
        let found = match path {
            Some(path) => Some(library::open(path).and_then(|l| Ok((Runtime::of(l)?, l)))?),
            None => of_system()?,
        };
        let Some((runtime, library)) = found else { return Ok(None) };
        let mut number = 0;
        // SAFETY: it writes one integer, and needs no device.
        unsafe { (runtime.hipRuntimeGetVersion)(&raw mut number) };
        Ok(Some(Self { runtime, version: [number / 10_000_000, number / 100_000 % 100, number % 100_000], library }))
    }

    /// hiprtc is part of the runtime until HIP 7.
    pub(super) fn rtc(&self) -> Result<Rtc, String> {
        Rtc::of(self.library).or_else(|_| Rtc::of(self.beside(&format!("libhiprtc.so.{}", self.version[0]))?))
    }

    /// comgr, which is hiprtc's compiler, and the major version of its LLVM if that is a shared library.
    pub(super) fn comgr(&self) -> Result<(Comgr, Option<u32>), String> {
        let name = if self.version < [6, 4, 0] { "libamd_comgr.so.2" } else { "libamd_comgr.so.3" };
        let library = if Comgr::of(self.library).is_ok() { self.library } else { self.beside(name)? };
        type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
        // SAFETY: the type is the one in `llvm-c/Core.h`, and it writes only the numbers that it is asked for.
        let llvm = unsafe { library.get::<GetVersion>("LLVMGetVersion") }.ok().map(|get_version| unsafe {
            let mut major = 0;
            get_version(&raw mut major, std::ptr::null_mut(), std::ptr::null_mut());
            major
        });
        Ok((Comgr::of(library)?, llvm))
    }

    /// Another library of the installation: from the runtime's folder, or else from the search path.
    fn beside(&self, name: &str) -> Result<&'static Library, String> {
        // SAFETY: all zeroes are a valid `Dl_info`, and the name that `dladdr` gives lives as long as the library.
        let runtime = unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(self.runtime.hipInit as *const c_void, &raw mut info) != 0)
                .then(|| Path::new(OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes())))
        };
        let near = runtime.map(|path| path.with_file_name(name)).filter(|path| path.is_file());
        library::open(&near.unwrap_or_else(|| PathBuf::from(name)))
    }
}

#[cfg(not(feature = "hip-linked"))]
fn of_system() -> Result<Option<(Runtime, &'static Library)>, String> {
    let rocm = PathBuf::from(std::env::var_os("ROCM_PATH").unwrap_or_else(|| "/opt/rocm".into())).join("lib");
    let names = ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];
    let paths = names.map(PathBuf::from).into_iter().chain(names.map(|name| rocm.join(name)));
    let library = library::installed(paths).next().transpose()?;
    library.map(|library| Ok((Runtime::of(library)?, library))).transpose()
}

#[cfg(feature = "hip-linked")]
fn of_system() -> Result<Option<(Runtime, &'static Library)>, String> {
    Ok(Some((Runtime::linked(), Box::leak(Box::new(Library::this())))))
}

/// A name that a function of these libraries returned.
///
/// # Safety
/// `name` is null or a C string.
pub(super) unsafe fn static_text(name: *const c_char) -> String {
    // SAFETY: it is not null, so it is a C string.
    if name.is_null() { String::new() } else { unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned() }
}
