//! Runs a program to its end, for its output or for what it cost.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Result;

/// `ru_maxrss` counts bytes on macOS and kibibytes elsewhere.
const PEAK_UNIT: f64 = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };

pub struct Usage {
    pub seconds: f64,
    pub peak_megabytes: f64,
}

pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot start {program}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// The program's output goes to `log`.
pub fn time(command: &mut Command, log: &Path) -> Result<Usage> {
    let file = File::create(log)?;
    command.stdout(file.try_clone()?).stderr(file);
    let began = Instant::now();
    let child = command.spawn()?.id() as libc::pid_t;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers outlive the call.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child, &mut status, 0, &mut usage), usage)
    };
    let seconds = began.elapsed().as_secs_f64();
    if waited != child {
        return Err(io::Error::last_os_error().into());
    }
    if status != 0 {
        return Err(format!("{command:?} failed:\n{}", fs::read_to_string(log)?).into());
    }
    Ok(Usage { seconds, peak_megabytes: usage.ru_maxrss as f64 * PEAK_UNIT / 1e6 })
}
