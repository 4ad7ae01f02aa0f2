//! The worker's `pifold-embed`: started when there is work, moved to the CPU if the GPU fails, ended when idle.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use pifold_search::meaning::{Index, Model};

use crate::daemon::Daemon;
use crate::semantic::embedder::{Embedder, Patience, Ready};
use crate::semantic::launch::Job;
use crate::semantic::{Launch, Trouble};
use crate::settings::Device;

const IDLE: Duration = Duration::from_secs(60);
/// Long, since at the lowest priority a busy machine leaves it little time.
const SILENCE_LIMIT: Duration = Duration::from_secs(900);
/// A second or two of work, which is all that a crash or a stop can lose.
const CPU_BATCH_TEXTS: usize = 64;
const GPU_BATCH_TEXTS: usize = 256;

/// They have nothing in common, so their cosines show what a model gives for that.
const UNRELATED: [&str; 8] = [
    "The train to the coast leaves at noon on Sundays.",
    "Add two eggs, and stir until the batter is smooth.",
    "The compiler rejects the call because a type is missing.",
    "She sold her violin to pay the rent.",
    "Glaciers carved these valleys long ago.",
    "Please restart the server after you change its port.",
    "The court will hear the appeal in spring.",
    "Our team lost the final by a single point.",
];

pub(super) struct Engine<'a> {
    daemon: &'a Daemon,
    running: Option<Running>,
    /// Once there is one, the CPU is used for the rest of the daemon's life.
    gpu_failure: Option<Trouble>,
}

struct Running {
    embedder: Embedder,
    ready: Ready,
    launch: Launch,
    job: Job,
    last_used: Instant,
}

impl<'a> Engine<'a> {
    pub fn new(daemon: &'a Daemon) -> Self {
        Self { daemon, running: None, gpu_failure: None }
    }

    pub fn batch_texts(&self) -> usize {
        if self.running.as_ref().is_some_and(|it| it.ready.is_gpu) {
            GPU_BATCH_TEXTS
        } else {
            CPU_BATCH_TEXTS
        }
    }

    /// Has the program run as `launch` says, and gives the index of its model.
    pub fn start(&mut self, launch: &Launch) -> Result<Arc<Index>, Trouble> {
        let state = &self.daemon.semantic;
        let job = if state.waiting.load(Ordering::Relaxed) > 0 { Job::Rush } else { Job::Background };
        let running = self.running.take().filter(|it| it.launch == *launch && it.job == job);
        let running = running.map_or_else(|| self.spawn(launch, job), Ok)?;
        let Ready { fingerprint, dimensions, .. } = self.running.insert(running).ready.clone();
        if let Some(index) = state.index_of(launch).filter(|index| index.model().fingerprint == fingerprint) {
            return Ok(index);
        }
        let baseline = mean_cosine(&self.embed(launch, &UNRELATED)?);
        let model = Model { name: launch.model.clone(), fingerprint, dimensions, baseline };
        let mut slot = state.index.lock();
        *slot = None;
        let index = Arc::new(Index::open_for(&state.folder, model)?);
        *slot = Some(Some(index.clone()));
        Ok(index)
    }

    fn spawn(&mut self, launch: &Launch, job: Job) -> Result<Running, Trouble> {
        let (daemon, shared) = (self.daemon, &self.daemon.semantic.shared);
        let actual = if self.gpu_failure.is_some() { launch.on_cpu() } else { launch.clone() };
        let may_download = shared.lock().may_download;
        let mut embedder = Embedder::spawn(&actual, job, may_download)?;
        let on_download = |download| shared.lock().download = Some(download);
        let ready = patiently(daemon, launch, |patience| embedder.ready(patience, &on_download));
        let is_on_gpu = embedder.is_loaded && actual.device != Device::Cpu;
        let ready = ready.map_err(|trouble| self.blame(trouble, is_on_gpu))?;
        shared.lock().device = Some(match &self.gpu_failure {
            Some(failure) => format!("the CPU, as the GPU failed: {failure}"),
            None if launch.device == Device::Cpu => "the CPU, as the settings ask".to_owned(),
            None => ready.device.clone(),
        });
        Ok(Running { embedder, ready, launch: launch.clone(), job, last_used: Instant::now() })
    }

    /// It has been started.
    pub fn embed(&mut self, launch: &Launch, texts: &[&str]) -> Result<Vec<Vec<f32>>, Trouble> {
        let mut running = self.running.take().ok_or(Trouble::Interrupted)?;
        let vectors = patiently(self.daemon, launch, |patience| {
            running.embedder.embed(texts, &running.ready, patience)
        });
        let vectors = vectors.map_err(|trouble| self.blame(trouble, running.ready.is_gpu))?;
        self.running = Some(Running { last_used: Instant::now(), ..running });
        Ok(vectors)
    }

    /// Trouble on the GPU only interrupts the work.
    fn blame(&mut self, trouble: Trouble, is_on_gpu: bool) -> Trouble {
        if !is_on_gpu || trouble == Trouble::Interrupted {
            return trouble;
        }
        self.gpu_failure = Some(trouble);
        Trouble::Interrupted
    }

    /// Ends the program if it has been idle for long enough, or `at_once`. If it stays, says until when.
    pub fn end_if_idle(&mut self, at_once: bool) -> Option<Instant> {
        self.running.take_if(|it| at_once || it.last_used.elapsed() >= IDLE);
        self.running.as_ref().map(|it| it.last_used + IDLE)
    }
}

/// Keeps the daemon while `wait` runs, and has it give up if the daemon stops or the settings change.
fn patiently<T>(daemon: &Daemon, launch: &Launch, wait: impl FnOnce(Patience) -> T) -> T {
    let _busy = daemon.activity.busy();
    let is_unwanted = || {
        daemon.activity.is_stopping()
            || Launch::of(&daemon.config, &daemon.settings()).as_ref() != Some(launch)
    };
    wait(Patience { limit: SILENCE_LIMIT, is_unwanted: &is_unwanted })
}

fn mean_cosine(vectors: &[Vec<f32>]) -> f32 {
    let pairs =
        vectors.iter().enumerate().flat_map(|(at, one)| vectors[..at].iter().map(move |other| (one, other)));
    let cosines: Vec<f32> =
        pairs.map(|(one, other)| one.iter().zip(other).map(|(a, b)| a * b).sum()).collect();
    cosines.iter().sum::<f32>() / cosines.len() as f32
}
