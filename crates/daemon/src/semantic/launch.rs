//! How `pifold-embed` is started.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::settings::Device;
use crate::{Config, Settings};

const PROGRAM: &str = "pifold-embed";
const DEFAULT_MODEL: &str = "ibm-granite/granite-embedding-30m-english";

/// What the settings ask for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Launch {
    pub program: PathBuf,
    /// A name on Hugging Face, or an absolute path.
    pub model: String,
    pub device: Device,
}

/// Who the program works for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Job {
    /// Queries, which are too short to gain from a second thread.
    Queries,
    /// The log, on half of the cores, and only when nothing else wants them.
    Background,
    /// The log, while somebody waits.
    Rush,
}

impl Launch {
    /// `None` if search by meaning is off.
    pub fn of(config: &Config, settings: &Settings) -> Option<Self> {
        let named = settings.embedding_model.as_deref().unwrap_or(DEFAULT_MODEL);
        let folder = config.resolve(named);
        let is_folder = folder.is_dir() || named.starts_with(['/', '.', '~']);
        let model = if is_folder { folder.to_string_lossy().into_owned() } else { named.to_owned() };
        // A bare name is looked for on PATH.
        let beside = Some(config.program.with_file_name(PROGRAM)).filter(|path| Path::exists(path));
        settings.semantic.then(|| Self {
            program: beside.unwrap_or(PROGRAM.into()),
            model,
            device: settings.device,
        })
    }

    pub fn on_cpu(&self) -> Self {
        Self { device: Device::Cpu, ..self.clone() }
    }

    pub fn command(&self, job: Job, may_download: bool) -> Command {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = match job {
            Job::Queries => 1,
            Job::Background => cores.div_ceil(2),
            Job::Rush => cores,
        };
        let device = match self.device {
            Device::Auto => "auto",
            Device::Gpu => "gpu",
            Device::Cpu => "cpu",
        };
        let mut command = Command::new(&self.program);
        command.args(["--device", device, "--threads", &threads.to_string()]);
        command.args(may_download.then_some("--download")).args(["--", &self.model]);
        command
    }
}
