//! opencl.
