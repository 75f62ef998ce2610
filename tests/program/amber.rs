//! amber.
