fn main() -> std::process::ExitCode {
    gpu_gauntlet::Tests::new("suite").expectations("expectations").run()
}
