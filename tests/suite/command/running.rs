//! Commands that a test watches, signals or kills while they run.
#![cfg(unix)]

use std::io::Read;
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, Once};
use std::time::Duration;

use dicevm::SimulationResult;
use signal_hook::consts::SIGHUP;
pub use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::BINARY;
use super::sim::Folder;

/// Lets children receive SIGINT and SIGHUP, however the tests were started.
///
/// A shell's `&` has SIGINT ignored, and `nohup` has SIGHUP ignored. A child inherits that, so a
/// test would wait for ever for it to stop. A signal that has a handler goes back to its default
/// in a child, so the tests give both signals one.
fn stop_ignoring_signals() {
    static HANDLERS: Once = Once::new();
    HANDLERS.call_once(|| {
        // Ctrl-C still ends the tests, and they still outlive their terminal under `nohup`.
        flag::register_conditional_default(SIGINT, Arc::new(true.into())).unwrap();
        flag::register(SIGHUP, Arc::default()).unwrap();
    });
}

/// A child that does not outlive its test.
pub struct Running(Option<Child>);

impl Running {
    /// Starts the command after some shell code. The child is `dicevm` itself.
    pub fn start(folder: &Folder, before: &str, arguments: &str) -> Self {
        Self::script(folder, &format!("{before} exec \"$0\" {arguments}"))
    }

    /// Starts a shell script, in which `$0` is `dicevm`.
    pub fn script(folder: &Folder, script: &str) -> Self {
        stop_ignoring_signals();
        let mut shell = Command::new("sh");
        shell
            .args(["-c", script, BINARY])
            .current_dir(folder.path());
        Self(Some(
            shell
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        ))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn read(&mut self, bytes: usize) {
        self.child()
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut vec![0; bytes])
            .unwrap();
    }

    pub fn wait_for_a_message(&mut self) {
        self.child()
            .stderr
            .as_mut()
            .unwrap()
            .read_exact(&mut [0])
            .unwrap();
    }

    /// Waits until the results in a file are as `wanted`, and says so, or until the command ends.
    pub fn wait_for(
        &mut self,
        folder: &Folder,
        name: &str,
        wanted: impl Fn(&[SimulationResult]) -> bool,
    ) -> bool {
        while self.child().try_wait().unwrap().is_none() {
            if folder.path().join(name).exists() && wanted(&saved(folder, name)) {
                return true;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        false
    }

    /// Its id stays its own until it is waited for.
    pub fn signal(&mut self, names: &str) {
        let script = format!(
            "for name in {names}; do kill -$name {}; done",
            self.child().id()
        );
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn output(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap()
    }

    pub fn stop(mut self, signals: &str) -> Output {
        self.signal(signals);
        self.output()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

pub fn saved(folder: &Folder, name: &str) -> Vec<SimulationResult> {
    SimulationResult::from_json_lines(&folder.read(name)).unwrap()
}
