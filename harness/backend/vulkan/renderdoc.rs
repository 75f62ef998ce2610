//! A test presents no frame, so RenderDoc has to be told what to capture.

use std::ffi::{c_int, c_void};
use std::ptr;

use libloading::os::unix::{Library, RTLD_NOW};

/// The start of `RENDERDOC_API_1_1_2`. Null pointers mean the only device, and no window.
#[repr(C)]
struct Api {
    others: [*const c_void; 19],
    start: unsafe extern "C" fn(*const c_void, *const c_void),
    is_capturing: *const c_void,
    end: unsafe extern "C" fn(*const c_void, *const c_void) -> u32,
}

const VERSION: c_int = 10102;

/// One frame, which ends when this is dropped.
pub(super) struct Capture(&'static Api);

impl Capture {
    /// `None` unless RenderDoc started this process.
    pub fn start() -> Option<Self> {
        // SAFETY: `RTLD_NOLOAD` runs no initialiser. The function has this signature in `renderdoc_app.h`, and its
        // table lives as long as the library, which whoever loaded it still holds.
        unsafe {
            let library = Library::open(Some("librenderdoc.so"), RTLD_NOW | libc::RTLD_NOLOAD).ok()?;
            let get = library.get::<unsafe extern "C" fn(c_int, *mut *const Api) -> c_int>(b"RENDERDOC_GetAPI").ok()?;
            let mut api = ptr::null();
            get(VERSION, &raw mut api);
            let api = api.as_ref()?;
            (api.start)(ptr::null(), ptr::null());
            Some(Self(api))
        }
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        // SAFETY: `start` began a capture with the same arguments.
        unsafe { (self.0.end)(ptr::null(), ptr::null()) };
    }
}
