//! The suite under `cargo test`: one test for each case and target.

fn main() -> std::process::ExitCode {
    gpu_gauntlet::Tests::new("suite").expectations("expectations").run()
}
