//! Schedules tests and emits events. It prints nothing.

mod measure;
