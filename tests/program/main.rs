//! Tests through the real program.

mod amber;
mod compare;
mod cuda;
mod deqp;
mod docs;
mod faults;
mod fetch;
mod gate;
mod hip;
mod html;
mod lab;
mod made_up;
mod mutation;
mod opencl;
mod pack;
mod piglit;
mod radv;
mod reports;
mod scenario_files;
mod suite;
mod support;
mod throughput;
mod toolchain;
mod triage;
mod vulkan;
