//! Runs a test's commands in one process group, which ends with the test.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError, RwLock, RwLockWriteGuard};

use super::{Ending, Transcript};
use crate::language::masked;

/// Leads the group, and kills it once its input closes, which also happens if Pintail is killed.
const KEEPER: &str = "trap '' HUP INT TERM; read line; kill -s KILL 0";
/// Of a longer output, only the end is shown.
const SHOWN_BYTES: u64 = 16 << 10;

static SPAWNING: RwLock<()> = RwLock::new(());

/// To be held while a program is written. A child that starts meanwhile has the file open for a
/// moment, and the system refuses to run a file that is open for writing.
pub(super) fn pause_spawning() -> RwLockWriteGuard<'static, ()> {
    SPAWNING.write().unwrap_or_else(PoisonError::into_inner)
}

fn spawn(command: &mut Command) -> io::Result<Child> {
    let _spawning = SPAWNING.read();
    command.spawn()
}

pub(super) struct Shell {
    /// None once the group is stopped.
    keeper: Mutex<Option<Child>>,
}

impl Shell {
    pub fn start() -> io::Result<Self> {
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER]).process_group(0);
        keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { keeper: Mutex::new(Some(spawn(&mut keeper)?)) })
    }

    /// Runs `command` with just these variables, and keeps its output in the file `log`.
    pub fn run(
        &self,
        command: &str,
        folder: &Path,
        variables: &[(OsString, OsString)],
        log: &Path,
    ) -> io::Result<Transcript> {
        let output = File::options().append(true).create(true).open(log)?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command]).current_dir(folder);
        shell.env_clear().envs(variables.iter().map(|(name, value)| (name, value)));
        shell.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        // The lock keeps the group from being stopped just before the command joins it.
        let child = (self.keeper.lock().unwrap_or_else(PoisonError::into_inner).as_ref())
            .map(|keeper| spawn(shell.process_group(keeper.id().cast_signed())));
        let status = child.map(|child| child?.wait()).transpose()?;
        let ending = match status.map(|status| (status.code(), status.signal())) {
            Some((Some(code), _)) => Ending::Status(code),
            Some((_, signal)) => Ending::Signal(signal.unwrap_or_default()),
            None => Ending::NotStarted,
        };
        Ok(Transcript { command: masked(command), ending, output: end_of(log)? })
    }

    /// Kills all that the commands have started.
    pub fn stop(&self) {
        let keeper = self.keeper.lock().unwrap_or_else(PoisonError::into_inner).take();
        // Waiting closes its input. A failure means that it is gone already.
        let _ = keeper.map(|mut keeper| keeper.wait());
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.stop();
    }
}

fn end_of(log: &Path) -> io::Result<String> {
    let mut file = File::open(log)?;
    let start = file.metadata()?.len().saturating_sub(SHOWN_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(SHOWN_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(match text.split_once('\n').filter(|_| start > 0) {
        Some((_, whole_lines)) => format!("...\n{whole_lines}"),
        None => text.into_owned(),
    })
}
