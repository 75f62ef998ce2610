//! Tests through the real program.
//!
//! A test that needs a package says so with `#[cfg_attr(lacks = "NAME", ignore = "needs ...")]`. `needs.rs` has the
//! names, and `ci/install-packages` installs the packages. A slow test has `#[ignore = "slow: ..."]`.

mod accept;
mod amber;
mod attached;
mod baseline;
mod blame;
mod cards;
mod cargo_test;
mod compare;
mod component;
mod cuda;
mod data;
mod deqp;
mod devices;
mod docs;
mod doubles;
mod emulator;
mod fake_llc;
mod faults;
mod fetch;
mod files;
mod fuzz;
mod gate;
mod hip;
mod html;
mod inputs;
mod lab;
mod layers;
mod libraries;
mod loadable;
mod made_up;
mod mesa;
mod mutation;
mod opencl;
mod pack;
mod parts;
mod piglit;
mod radv;
mod reports;
mod resident;
mod resume;
mod runners;
mod scenario_files;
mod selection;
mod steps;
mod stored;
mod suite;
mod support;
mod throughput;
mod toolchain;
mod triage;
mod triage_kinds;
mod vulkan;
