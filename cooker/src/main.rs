//! The `hmd8` command.

mod embedded;

fn main() -> std::process::ExitCode {
    hmd8_cooker::cli::run_with_sources(std::env::args_os(), embedded::sources)
}
