//! A command that runs while other steps do, and whose output is shown in one piece afterwards.

use std::fs::File;
use std::io::{self, Seek};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

pub struct Background {
    child: Child,
    output: File,
}

impl Background {
    pub fn start(command: &mut Command) -> Result<Self> {
        let output = tempfile::tempfile()?;
        command.stdin(Stdio::null());
        command.stdout(output.try_clone()?);
        command.stderr(output.try_clone()?);
        let child = command.spawn();
        let child = child.with_context(|| format!("cannot start {command:?}"))?;
        Ok(Self { child, output })
    }

    /// Waits for the command, shows what it printed, and fails if it did.
    pub fn finish(mut self) -> Result<()> {
        let status = self.child.wait()?;
        self.output.rewind()?;
        io::copy(&mut self.output, &mut io::stderr())?;
        ensure!(status.success(), "it ended with {status}");
        Ok(())
    }
}

/// If another step fails first, the command is stopped.
impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::{Background, Command};

    #[test]
    fn a_failure_in_the_background_is_a_failure() {
        let finish = |flag| Background::start(Command::new(env!("CARGO")).arg(flag))?.finish();
        assert!(finish("--version").is_ok());
        assert!(finish("--no-such-flag").is_err());
    }
}
