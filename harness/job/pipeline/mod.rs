//! Pipelines with explicit state, and the images that they work on.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Objects {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {}

#[derive(Clone, Debug)]
pub struct PixelCheck {}
