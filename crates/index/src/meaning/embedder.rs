//! A running `pifold-embed`. It ends when this is dropped, or when the daemon dies and its pipes close.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use regex::Regex;
use serde::Deserialize;
use serde_json::json;

use super::choice::{EmbedderChoice, Job};
use super::failure::Failure;
use super::status::Download;

const TICK: Duration = Duration::from_millis(100);

static PLACE_OF_PANIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^thread '[^']*' (\(\d+\) )?panicked at \S+\.rs:\d+:\d+:$").expect("the pattern is valid")
});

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
pub(crate) struct Ready {
    pub fingerprint: String,
    pub dimensions: usize,
    pub device: String,
    pub is_gpu: bool,
}

/// How long to wait for the program.
#[derive(Clone, Copy)]
pub(crate) struct Patience<'a> {
    /// For each line of it.
    pub limit: Duration,
    pub is_unwanted: &'a dyn Fn() -> bool,
}

pub(crate) struct Embedder {
    child: Child,
    requests: Sender<String>,
    events: Receiver<Event>,
    /// Whether it has been sent any text of a session, or a query.
    has_seen_text: Arc<AtomicBool>,
    /// The model is sound, so whatever goes wrong from here on is the device's.
    pub is_loaded: bool,
}

impl Embedder {
    pub fn spawn(choice: &EmbedderChoice, job: Job, may_download: bool) -> Result<Self, Failure> {
        let mut command = choice.command(job, may_download);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut child = command.spawn().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Failure::NoProgram,
            _ => Failure::Reported(format!("cannot start {}: {cause}", choice.program.display())),
        })?;
        if job == Job::Background {
            pifold_priority::lower_process(&child);
        }
        // Each pipe has a thread, so that a program which hangs holds up nobody past their patience.
        let (requests, unsent) = crossbeam_channel::bounded(1);
        let (heard, events) = crossbeam_channel::bounded(1);
        let has_seen_text = Arc::new(AtomicBool::new(false));
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three are piped") };
        thread::spawn(move || send_requests(&unsent, stdin));
        thread::spawn(move || receive_events(stdout, &heard));
        thread::spawn({
            let has_seen_text = has_seen_text.clone();
            move || log_errors(stderr, &has_seen_text)
        });
        Ok(Self { child, requests, events, has_seen_text, is_loaded: false })
    }

    /// Waits until the program can embed.
    pub fn ready(&mut self, patience: Patience, on_download: &dyn Fn(Download)) -> Result<Ready, Failure> {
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
    ) -> Result<Vec<Vec<f32>>, Failure> {
        self.has_seen_text.store(true, Ordering::SeqCst);
        // If the program has ended, the wait for its answer says how.
        let _ = self.requests.try_send(format!("{}\n", json!(texts)));
        let fits =
            |all: &[Vec<f32>]| all.len() == texts.len() && all.iter().all(|it| it.len() == ready.dimensions);
        match self.next(patience)? {
            Event::Vectors(vectors) if fits(&vectors) => Ok(vectors),
            _ => Err(Failure::Reported(
                "pifold-embed is not of pifold's version; install both again".to_owned(),
            )),
        }
    }

    fn next(&mut self, patience: Patience) -> Result<Event, Failure> {
        let deadline = Instant::now() + patience.limit;
        loop {
            match self.events.recv_timeout(TICK) {
                Ok(Event::Missing) => return Err(Failure::NoModel),
                Ok(Event::Failed(why)) => return Err(Failure::Reported(why)),
                _ if (patience.is_unwanted)() => return Err(Failure::Interrupted),
                Ok(event) => return Ok(event),
                Err(RecvTimeoutError::Disconnected) => return Err(Failure::Crashed(self.end())),
                Err(RecvTimeoutError::Timeout) if Instant::now() >= deadline => return Err(Failure::Silent),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// Ends the program if it has not ended, and says how it did.
    fn end(&mut self) -> String {
        let _ = self.child.kill();
        match self.child.wait() {
            Ok(status) => status.to_string(),
            Err(cause) => cause.to_string(),
        }
    }
}

impl Drop for Embedder {
    fn drop(&mut self) {
        self.end();
    }
}

fn send_requests(requests: &Receiver<String>, mut stdin: ChildStdin) {
    for line in requests {
        if stdin.write_all(line.as_bytes()).is_err() {
            return;
        }
    }
}

fn receive_events(stdout: ChildStdout, events: &Sender<Event>) {
    for line in BufReader::new(stdout).lines().map_while(Result::ok) {
        // A GPU's driver may print lines of its own.
        let Ok(event) = serde_json::from_str(&line) else { continue };
        if events.send(event).is_err() {
            return;
        }
    }
}

/// Once the program has had text, a message may quote it, so only the place of a panic is kept.
fn log_errors(stderr: ChildStderr, has_seen_text: &AtomicBool) {
    for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let is_safe = !has_seen_text.load(Ordering::SeqCst) || PLACE_OF_PANIC.is_match(&line);
        if is_safe && !line.trim().is_empty() {
            tracing::warn!("pifold-embed: {line:.500}");
        }
    }
}
