//! Small kernels with known results.
