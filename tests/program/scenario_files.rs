//! scenario_files.
