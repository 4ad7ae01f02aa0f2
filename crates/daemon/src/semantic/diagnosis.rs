//! For `pifold doctor`: starts `pifold-embed` once, to see how far it gets.

use std::time::Duration;

use super::embedder::{Embedder, Patience};
use super::launch::Job;
use super::{Launch, Trouble};
use crate::{Config, Settings};

/// A GPU compiles its kernels at the first call.
const PATIENCE: Patience = Patience { limit: Duration::from_secs(90), is_unwanted: &|| false };

/// What each part is, or else what is wrong with it and what to do.
#[derive(Debug)]
pub struct Diagnosis {
    /// `pifold-embed`.
    pub program: Result<String, String>,
    /// The model.
    pub model: Result<String, String>,
    /// The GPU or the CPU.
    pub device: Result<String, String>,
}

/// This needs no daemon, and downloads nothing.
pub fn diagnose(config: &Config, settings: &Settings) -> Diagnosis {
    let untried = |why: &str| Ok(format!("not tried, as {why}"));
    let Some(launch) = Launch::of(config, settings) else {
        let off = untried("search by meaning is off");
        return Diagnosis { program: off.clone(), model: off.clone(), device: off };
    };
    let (program, model) = (Ok(launch.program.display().to_string()), Ok(launch.model.clone()));
    let no_program = |trouble: Trouble| {
        let rest = untried("pifold-embed does not run");
        Diagnosis { program: Err(trouble.to_string()), model: rest.clone(), device: rest }
    };
    let mut embedder = match Embedder::spawn(&launch, Job::Rush, false) {
        Ok(embedder) => embedder,
        Err(trouble) => return no_program(trouble),
    };
    match embedder.ready(PATIENCE, &|_| ()) {
        Ok(ready) => Diagnosis { program, model, device: Ok(ready.device) },
        Err(trouble) if embedder.is_loaded => {
            let advice = "set \"device\" to \"cpu\" in pifold.json to leave it alone";
            Diagnosis { program, model, device: Err(format!("the GPU failed: {trouble}; {advice}")) }
        }
        Err(trouble @ (Trouble::NoModel | Trouble::Failed(_))) => {
            Diagnosis { program, model: Err(trouble.to_string()), device: untried("there is no model") }
        }
        Err(trouble) => no_program(trouble),
    }
}
