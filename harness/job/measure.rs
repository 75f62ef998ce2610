//! Rates: what a throughput test measures, and what it found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The `measure` table of a case.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Measure {
    pub unit: String,
}

/// A measured rate, recorded only when the output was right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    /// `GFLOPS`, `GIOPS`, `GB/s`, or `us` for a latency, where lower is better.
    pub unit: String,
    pub median: f64,
    /// The interquartile range of the samples, in `unit`.
    pub spread: f64,
    pub samples: usize,
}
