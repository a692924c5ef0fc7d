//! Child processes, which keep a crashing or hanging driver away from the tally.
//!
//! A request is a line of JSON that names a file and the first case to run. The child answers with
//! the build's outcome and then, if it built, with each case's. It stops after a crash.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use ferry::Device;

use crate::outcome::{How, Outcome};
use crate::test_file::TestFile;
use crate::{Options, Result, execute};

/// Sets an answer apart from what kernels and drivers print.
const MARK: &str = "ferry-piglit answers ";

fn is_crash(outcome: &Outcome) -> bool {
    outcome.as_ref().is_some_and(|failure| failure.how == How::Crashed)
}

/// The child's side.
pub fn serve(device: &Device, spare_room: bool) -> Result<()> {
    let answer = |outcome: Outcome| -> Result<()> {
        Ok(writeln!(io::stdout(), "{MARK}{}", serde_json::to_string(&outcome)?)?)
    };
    for request in io::stdin().lines() {
        let (path, first_case): (PathBuf, usize) = serde_json::from_str(&request?)?;
        let file = TestFile::read(&path)?.ok_or("the file is out of scope")?;
        let built = execute::build(device, &file);
        answer(built.as_ref().err().cloned())?;
        if let Ok(Some(program)) = built {
            for case in &file.cases[first_case..] {
                answer(execute::run(&program, case, spare_room).err())?;
            }
        }
    }
    Ok(())
}

/// The parent's side: one child at a time, replaced after each crash.
pub struct Worker<'a> {
    options: &'a Options,
    process: Option<Process>,
}

struct Process {
    child: Child,
    requests: ChildStdin,
    answers: Receiver<String>,
}

impl<'a> Worker<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, process: None }
    }

    /// An outcome for each of the file's cases; or the build's, if it has none.
    pub fn run(&mut self, path: &Path, cases: usize) -> Result<Vec<Outcome>> {
        let (mut outcomes, timeout) = (Vec::new(), Duration::from_secs(self.options.timeout));
        while outcomes.len() < cases.max(1) {
            let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
            writeln!(process.requests, "{}", serde_json::to_string(&(path, outcomes.len()))?)?;
            let built = process.answer(timeout)?;
            if built.is_some() || cases == 0 {
                outcomes.resize(cases.max(1), built);
            }
            while outcomes.len() < cases {
                outcomes.push(process.answer(timeout)?);
                if outcomes.last().is_some_and(is_crash) {
                    break;
                }
            }
            if !outcomes.last().is_some_and(is_crash) {
                self.process = Some(process);
            }
        }
        Ok(outcomes)
    }

    fn start(&self) -> Result<Process> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(["--serve", "--device", &self.options.device])
            .args(self.options.spare_room.then_some("--spare-room"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (requests, output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(io::Result::ok) {
                if let Some((_, answer)) = String::from_utf8_lossy(&line).split_once(MARK) {
                    _ = sender.send(answer.to_owned());
                }
            }
        });
        Ok(Process { child, requests, answers })
    }
}

impl Process {
    fn answer(&mut self, timeout: Duration) -> Result<Outcome> {
        let why = match self.answers.recv_timeout(timeout) {
            Ok(answer) => return Ok(serde_json::from_str(&answer)?),
            Err(RecvTimeoutError::Timeout) => format!("no answer in {} s", timeout.as_secs()),
            Err(RecvTimeoutError::Disconnected) => self.child.wait()?.to_string(),
        };
        Ok(Some(How::Crashed.because(why)))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
