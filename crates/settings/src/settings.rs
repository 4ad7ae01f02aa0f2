//! Each setting, and its default.

use std::time::Duration;

use pifold_session::Tokens;
use serde::{Deserialize, Serialize};

use crate::advisors::Scorer;

/// The settings. Where one is `None`, the fold's default for the model's window applies.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "docs/settings.md describes each")]
pub struct Settings {
    pub override_default_compaction: bool,
    pub skip_for_providers: Vec<String>,
    pub skip_custom_types: Vec<String>,
    pub summary_tokens: Option<Tokens>,
    pub keep_tokens: Option<Tokens>,
    pub track_commands: Vec<String>,
    pub cut_at: Option<Share>,
    pub cut_at_tokens: Option<Tokens>,
    pub prune: bool,
    pub prune_at: Option<Share>,
    pub prune_min_chars: Option<usize>,
    pub protect_tokens: Option<Tokens>,
    pub prune_after_turns: Option<usize>,
    pub exclude_tools: Vec<String>,
    pub payback_turns: Option<u64>,
    pub recap_model: Option<String>,
    pub scorer: Option<Scorer>,
    pub roots: Vec<String>,
    pub exclude: Vec<String>,
    pub keep_deleted: bool,
    pub erase_after: Duration,
    pub agent_scope: AgentScope,
    pub semantic: bool,
    pub embedding_model: Option<String>,
    pub device: Device,
    pub sync: Option<String>,
    pub sync_key_file: Option<String>,
    pub machine_name: Option<String>,
    /// What was wrong with the file.
    pub notices: Vec<String>,
}

/// A share of the room, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share(pub(crate) u64);

/// The widest that the agent may search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentScope {
    /// Every branch of its own session.
    Session,
    /// Every session of its project.
    Project,
    /// Every session.
    All,
}

/// Where the embedding model runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    /// On a real GPU if there is one, and else on the CPU.
    Auto,
    /// On the GPU.
    Gpu,
    /// On the CPU.
    Cpu,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            override_default_compaction: true,
            skip_for_providers: Vec::new(),
            skip_custom_types: Vec::new(),
            summary_tokens: None,
            keep_tokens: None,
            track_commands: Vec::new(),
            cut_at: None,
            cut_at_tokens: None,
            prune: true,
            prune_at: None,
            prune_min_chars: None,
            protect_tokens: None,
            prune_after_turns: None,
            exclude_tools: Vec::new(),
            payback_turns: None,
            recap_model: None,
            scorer: None,
            roots: Vec::new(),
            exclude: Vec::new(),
            keep_deleted: true,
            erase_after: Duration::from_secs(3600),
            agent_scope: AgentScope::Project,
            semantic: true,
            embedding_model: None,
            device: Device::Auto,
            sync: None,
            sync_key_file: None,
            machine_name: None,
            notices: Vec::new(),
        }
    }
}
