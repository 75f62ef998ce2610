//! What an OpenCL error code says about a job.

use std::ffi::{CStr, c_char, c_void};

use opencl3::error_codes::*;

use crate::job::Stop;

/// Turns the result of an OpenCL call into the reason why work stopped.
pub(super) trait Call<T>: Sized {
    /// For a call that only sets work up.
    fn call(self, function: &str) -> Result<T, Stop>;

    /// For a call that makes a context or allocates memory, or is the first to use that memory. No kernel of the job
    /// has run by then, so `CL_OUT_OF_RESOURCES` is not a fault.
    fn allocated(self, function: &str) -> Result<T, Stop>;

    /// For a call that waits for the device. Its arguments were accepted by then, so any failure is the
    /// device's: NVIDIA reports a fault as `CL_OUT_OF_RESOURCES`, `CL_INVALID_COMMAND_QUEUE` or -9999.
    fn waited(self, function: &str) -> Result<T, Stop>;
}

impl<T, E: Into<ClError>> Call<T> for Result<T, E> {
    fn call(self, function: &str) -> Result<T, Stop> {
        self.map_err(|error| classify(function, error.into()))
    }

    fn allocated(self, function: &str) -> Result<T, Stop> {
        self.map_err(|error| match error.into() {
            error @ ClError(CL_OUT_OF_RESOURCES | CL_DEVICE_NOT_AVAILABLE) => {
                Stop::Incomplete(format!("the device is full or busy: {}", describe(function, &error)))
            }
            error => classify(function, error),
        })
    }

    fn waited(self, function: &str) -> Result<T, Stop> {
        self.map_err(|error| match error.into() {
            error @ ClError(CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY) => classify(function, error),
            error => Stop::DeviceLost(describe(function, &error)),
        })
    }
}

fn classify(function: &str, error: ClError) -> Stop {
    let text = describe(function, &error);
    match error.0 {
        CL_DEVICE_NOT_AVAILABLE | CL_INVALID_COMMAND_QUEUE | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => {
            Stop::DeviceLost(text)
        }
        CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => Stop::Incomplete(format!("out of memory: {text}")),
        // Limits are checked beforehand, so the driver is refusing work that it claims to take.
        CL_OUT_OF_RESOURCES | CL_MAP_FAILURE | CL_BUILD_PROGRAM_FAILURE | CL_INVALID_PROGRAM_EXECUTABLE => {
            Stop::Rejected(text)
        }
        _ => Stop::Error(text),
    }
}

pub(super) fn describe(function: &str, error: &ClError) -> String {
    format!("{function} failed with {error} ({})", error.0)
}

/// A context's error callback, which is where some drivers say what went wrong.
pub(super) unsafe extern "C" fn log(message: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
    if !message.is_null() {
        // SAFETY: the driver passes a C string that lives until this returns.
        eprintln!("{}", unsafe { CStr::from_ptr(message) }.to_string_lossy());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_code_is_a_full_device_a_refusal_or_a_lost_device_by_the_call_that_gave_it() {
        let failed = |code| Err::<(), _>(ClError(code));
        assert!(matches!(failed(CL_OUT_OF_RESOURCES).call("f"), Err(Stop::Rejected(_))));
        assert!(matches!(failed(CL_OUT_OF_RESOURCES).waited("f"), Err(Stop::DeviceLost(_))));
        assert!(matches!(failed(-9999).waited("f"), Err(Stop::DeviceLost(_))));
        assert!(matches!(failed(CL_OUT_OF_RESOURCES).allocated("f"), Err(Stop::Incomplete(_))));
        assert!(matches!(failed(CL_MEM_OBJECT_ALLOCATION_FAILURE).waited("f"), Err(Stop::Incomplete(_))));
        assert!(matches!(failed(CL_OUT_OF_HOST_MEMORY).call("f"), Err(Stop::Incomplete(_))));
        assert_eq!(
            failed(CL_INVALID_ARG_SIZE).call("clSetKernelArg"),
            Err(Stop::Error("clSetKernelArg failed with CL_INVALID_ARG_SIZE (-51)".into()))
        );
    }
}
