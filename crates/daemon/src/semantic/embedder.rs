//! A running `pifold-embed`. It ends when this is dropped, or when the daemon dies and its pipes close.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use rustix::process::{Pid, setpriority_pgrp};
use serde::Deserialize;
use serde_json::json;

use super::launch::{Job, Launch};
use super::{Download, Trouble};

const LOWEST_PRIORITY: i32 = 19;
const TICK: Duration = Duration::from_millis(100);

/// A line from the program.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Event {
    Downloading(Download),
    Missing,
    Loaded,
    Ready(Ready),
    Vectors(Vec<Vec<f32>>),
    Failed(String),
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ready {
    pub fingerprint: String,
    pub dimensions: usize,
    pub device: String,
    pub is_gpu: bool,
}

/// How long to wait for the program.
#[derive(Clone, Copy)]
pub(super) struct Patience<'a> {
    /// For each line of it.
    pub limit: Duration,
    pub is_unwanted: &'a dyn Fn() -> bool,
}

pub(super) struct Embedder {
    child: Child,
    requests: Sender<String>,
    events: Receiver<Event>,
    /// The model is sound, so whatever goes wrong from here on is the device's.
    pub is_loaded: bool,
}

impl Embedder {
    pub fn spawn(launch: &Launch, job: Job, may_download: bool) -> Result<Self, Trouble> {
        let mut command = launch.command(job, may_download);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
        let mut child = command.spawn().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Trouble::NoProgram,
            _ => Trouble::Failed(format!("cannot start {}: {cause}", launch.program.display())),
        })?;
        if job == Job::Background {
            // On Linux only the call for a group reaches every thread. If it fails, the work is merely less polite.
            let _ = setpriority_pgrp(Some(Pid::from_child(&child)), LOWEST_PRIORITY);
        }
        // Each pipe has a thread, so that a program which hangs holds up nobody past their patience.
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (requests, lines) = crossbeam_channel::bounded::<String>(1);
        thread::spawn(move || lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (sender, events) = crossbeam_channel::bounded(1);
        thread::spawn(move || {
            let lines = BufReader::new(stdout).lines().map_while(Result::ok);
            // A GPU's driver may print lines of its own.
            lines.filter_map(|line| serde_json::from_str(&line).ok()).try_for_each(|event| sender.send(event))
        });
        Ok(Self { child, requests, events, is_loaded: false })
    }

    /// Waits until the program can embed.
    pub fn ready(&mut self, patience: Patience, on_download: &dyn Fn(Download)) -> Result<Ready, Trouble> {
        loop {
            match self.next(patience)? {
                Event::Downloading(download) => on_download(download),
                Event::Ready(ready) => return Ok(ready),
                _ => self.is_loaded = true,
            }
        }
    }

    /// A vector for each text. After an error, the embedder is of no further use.
    pub fn embed(
        &mut self,
        texts: &[&str],
        ready: &Ready,
        patience: Patience,
    ) -> Result<Vec<Vec<f32>>, Trouble> {
        // If the program has ended, the wait for its answer says how.
        let _ = self.requests.try_send(format!("{}\n", json!(texts)));
        let fits =
            |all: &[Vec<f32>]| all.len() == texts.len() && all.iter().all(|it| it.len() == ready.dimensions);
        match self.next(patience)? {
            Event::Vectors(vectors) if fits(&vectors) => Ok(vectors),
            _ => {
                Err(Trouble::Failed("pifold-embed is not of pifold's version; install both again".to_owned()))
            }
        }
    }

    fn next(&mut self, patience: Patience) -> Result<Event, Trouble> {
        let deadline = Instant::now() + patience.limit;
        loop {
            return match self.events.recv_timeout(TICK) {
                Ok(Event::Missing) => Err(Trouble::NoModel),
                Ok(Event::Failed(why)) => Err(Trouble::Failed(why)),
                _ if (patience.is_unwanted)() => Err(Trouble::Interrupted),
                Ok(event) => Ok(event),
                Err(RecvTimeoutError::Disconnected) => Err(Trouble::Crashed(self.end())),
                Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => continue,
                Err(RecvTimeoutError::Timeout) => Err(Trouble::Silent),
            };
        }
    }

    /// Ends the program if it has not ended, and says how it did.
    fn end(&mut self) -> String {
        let _ = self.child.kill();
        self.child.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string())
    }
}

impl Drop for Embedder {
    fn drop(&mut self) {
        self.end();
    }
}
