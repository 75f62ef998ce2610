//! Rates: what a throughput test measures, and what it found.

use std::num::NonZeroU64;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The `measure` key of a case: what is timed, and how much work the case's launch does as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum Measure {
    /// The launch does this many floating-point operations. A multiply-add is two.
    Flops(NonZeroU64),
    /// The launch does this many integer operations.
    Iops(NonZeroU64),
    /// The launch moves this many bytes of device memory.
    Bytes(NonZeroU64),
    /// Copying the checked buffers to the device.
    Write,
    /// Copying them to the host.
    Read,
    /// Mapping them and copying them out.
    Map,
    /// The time from submitting the launch until it has finished.
    Latency,
}

impl Measure {
    pub fn unit(self) -> Unit {
        match self {
            Self::Flops(_) => Unit::Gflops,
            Self::Iops(_) => Unit::Giops,
            Self::Bytes(_) | Self::Write | Self::Read | Self::Map => Unit::GigabytesPerSecond,
            Self::Latency => Unit::Microseconds,
        }
    }
}

super::words! {
    Unit {
        Gflops = "GFLOPS",
        Giops = "GIOPS",
        GigabytesPerSecond = "GB/s",
        /// Of a latency, where lower is better.
        Microseconds = "us",
    }
}

/// A measured rate, recorded only when the output was right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub unit: Unit,
    pub median: f64,
    /// The interquartile range of the samples, in `unit`.
    pub spread: f64,
    pub samples: usize,
}
