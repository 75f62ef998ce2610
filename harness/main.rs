//! The `gauntlet` program.

fn main() -> std::process::ExitCode {
    gpu_gauntlet::program()
}
