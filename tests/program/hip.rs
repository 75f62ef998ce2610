//! hip.
