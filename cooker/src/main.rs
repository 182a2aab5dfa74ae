//! The `hmd8` command.

fn main() -> std::process::ExitCode {
    hmd8_cooker::cli::run(std::env::args_os())
}
